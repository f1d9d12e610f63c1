//! What an answer says of its item's `η`.

use crate::item::{Item, Likelihood};
use crate::logistic::{Tilted, tilt};
use crate::normal::{Evidence, Normal};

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
