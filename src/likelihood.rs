use crate::logistic::{Tilted, tilt};
use crate::model::Item;
use serde::{Deserialize, Serialize};

/// How an answer depends on `η`, the dot product of the question's loadings and the respondent's factors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Likelihood {
    /// Ordered logit: `P(y ≤ m) = σ(cutpoints[m] − η)`.
    Ordinal { cutpoints: Vec<f64> },
    /// The answer on [-1, 1] is normal, with mean `intercept + η` and variance `noise`.
    Gaussian { intercept: f64, noise: f64 },
}

/// A belief about one question's `η`.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Normal {
    pub mean: f64,
    pub variance: f64,
}

/// The first and (negated) second derivative of an answer's log probability in the mean of `η`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Evidence {
    pub slope: f64,
    pub curvature: f64,
}

impl Item {
    /// What the answer `code` says, given the belief held before it.
    pub fn evidence(&self, code: f64, belief: Normal) -> Evidence {
        match self.likelihood {
            Likelihood::Ordinal { ref cutpoints } => self.tilted(cutpoints, code, belief).evidence(),
            Likelihood::Gaussian { intercept, noise } => {
                let curvature = 1.0 / (belief.variance + noise);
                Evidence { slope: (self.scaled(code) - intercept - belief.mean) * curvature, curvature }
            }
        }
    }

    /// The log of the answer's probability, or of its density on [-1, 1] for a Gaussian question.
    pub fn log_probability(&self, code: f64, belief: Normal) -> f64 {
        match &self.likelihood {
            Likelihood::Ordinal { cutpoints } => self.tilted(cutpoints, code, belief).log_probability(),
            Likelihood::Gaussian { .. } => {
                let Evidence { slope, curvature } = self.evidence(code, belief);
                0.5 * ((curvature / std::f64::consts::TAU).ln() - slope * slope / curvature)
            }
        }
    }

    fn tilted(&self, cutpoints: &[f64], code: f64, belief: Normal) -> Tilted {
        let category = self.category(code);
        let lower = category.checked_sub(1).map_or(f64::NEG_INFINITY, |below| cutpoints[below]);
        tilt(belief, lower, cutpoints.get(category).copied().unwrap_or(f64::INFINITY))
    }
}
