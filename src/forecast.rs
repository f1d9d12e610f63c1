use crate::item::{Item, Likelihood};
use crate::logistic::Sigmoid;
use crate::normal::Normal;

/// A likelihood with its codes on [-1, 1].
#[derive(Debug, Clone)]
pub(crate) enum Shape {
    /// Each cutpoint, with the code just below it.
    Ordinal(Vec<(f64, f64)>),
    Gaussian {
        noise: f64,
    },
}

/// What to expect of an answer before it is given, on [-1, 1].
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Forecast {
    pub variance: f64,
    /// The derivative of the expected answer in the mean of `η`.
    pub slope: f64,
    /// The expected curvature of the answer's evidence.
    pub information: f64,
}

impl Shape {
    pub fn of(item: &Item) -> Self {
        match item.likelihood {
            Likelihood::Gaussian { noise, .. } => Self::Gaussian { noise },
            Likelihood::Ordinal { ref cutpoints } => {
                Self::Ordinal(cutpoints.iter().zip(&item.codes).map(|(&cut, &code)| (cut, item.scaled(code))).collect())
            }
        }
    }

    /// Uses `P(y ≤ m) ≈ σ((c_m − μ) / √(1 + πs/8))`, which ranks questions as the exact integral does.
    #[inline(always)]
    pub fn forecast(&self, belief: Normal, sigmoid: &Sigmoid) -> Forecast {
        let steps = match self {
            Self::Ordinal(steps) => steps,
            Self::Gaussian { noise } => {
                let variance = belief.variance + noise;
                return Forecast { variance, slope: 1.0, information: 1.0 / variance };
            }
        };
        let flattening = 1.0 / (1.0 + std::f64::consts::FRAC_PI_8 * belief.variance).sqrt();
        let (mut before, mut mean, mut square, mut slope, mut information) = (0.0, 0.0, 0.0, 0.0, 0.0);
        let mut add = |at_most: f64, value: f64| {
            let (share, score) = (at_most - before, at_most + before - 1.0);
            let (weighted, scored) = (share * value, share * score);
            mean += weighted;
            square += weighted * value;
            slope += scored * value;
            information += scored * score;
            before = at_most;
        };
        for &(cutpoint, value) in steps {
            add(sigmoid.at((cutpoint - belief.mean) * flattening), value);
        }
        add(1.0, 1.0);
        Forecast {
            variance: square - mean * mean,
            slope: slope * flattening,
            information: information * flattening * flattening,
        }
    }
}
