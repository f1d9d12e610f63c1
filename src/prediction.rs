use crate::item::{Item, Likelihood};
use crate::logistic::cumulative;
use crate::normal::Normal;
use serde::Serialize;

/// The distribution of an answer, on the question's own scale.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Prediction {
    pub mean: f64,
    pub variance: f64,
    /// The chance of each code. Empty for a continuous question.
    pub shares: Vec<f64>,
    /// The derivative of `mean` in the mean of `η`.
    #[serde(skip)]
    pub slope: f64,
}

impl Prediction {
    /// The distribution of an item that is 1 with this chance, and otherwise 0.
    pub fn of_chance(chance: f64) -> Self {
        Self { mean: chance, variance: chance * (1.0 - chance), shares: vec![1.0 - chance, chance], slope: 0.0 }
    }
}

impl Item {
    /// Averages the answer's distribution over `belief`.
    pub fn predict(&self, belief: Normal) -> Prediction {
        let mut prediction = Prediction::default();
        self.predict_into(belief, &mut prediction);
        prediction
    }

    /// As `predict`, reusing the space of an earlier prediction.
    pub fn predict_into(&self, belief: Normal, prediction: &mut Prediction) {
        let Prediction { mean, variance, shares, slope } = prediction;
        shares.clear();
        shares.reserve(self.codes.len());
        match self.likelihood {
            Likelihood::Ordinal { ref cutpoints } => {
                *slope = 0.0;
                for ((at_most, density), pair) in cumulative(belief, cutpoints).zip(self.codes.windows(2)) {
                    shares.push(at_most);
                    *slope += (pair[1] - pair[0]) * density;
                }
                difference(shares);
                *mean = shares.iter().zip(&self.codes).map(|(share, code)| share * code).sum();
                *variance = shares.iter().zip(&self.codes).map(|(share, code)| share * (code - *mean).powi(2)).sum();
            }
            Likelihood::Gaussian { intercept, noise } => {
                let centre = self.unscaled(intercept + belief.mean);
                *slope = self.half_range();
                *variance = (belief.variance + noise) * *slope * *slope;
                *mean = self.unscaled((intercept + belief.mean).clamp(-1.0, 1.0));
                if !self.continuous {
                    let at_most = |edge: f64| 0.5 * libm::erfc((centre - edge) / (2.0 * *variance).sqrt());
                    shares.extend(self.codes.windows(2).map(|pair| at_most(0.5 * (pair[0] + pair[1]))));
                    difference(shares);
                }
            }
        }
    }

    /// The prediction for an answer that is known.
    pub fn certain(&self, code: f64) -> Prediction {
        let shares = self.codes.iter().filter(|_| !self.continuous).map(|&other| f64::from(other == code)).collect();
        Prediction { mean: code, variance: 0.0, shares, slope: 0.0 }
    }
}

/// Turns the chances of being at or below each code but the last into the chance of each code.
fn difference(shares: &mut Vec<f64>) {
    shares.push(1.0);
    for place in (1..shares.len()).rev() {
        shares[place] = (shares[place] - shares[place - 1]).max(0.0);
    }
}
