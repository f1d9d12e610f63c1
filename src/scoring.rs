//! Scale scores.

use crate::item::Item;
use crate::posterior::{Posterior, add_scaled};
use crate::prediction::Prediction;
use serde::{Deserialize, Serialize};

/// A score: `offset` plus each listed item's answer times its key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScoringKey {
    pub id: String,
    pub offset: f64,
    pub keys: Vec<(usize, f64)>,
}

/// A scale or factor score.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS))]
pub struct Score {
    pub value: f64,
    pub se: f64,
}

impl ScoringKey {
    /// The keyed sum of the answers and predictions. Its error counts each unanswered question's own
    /// variance, and to first order their covariance through the factors.
    pub fn score(&self, items: &[Item], posterior: &Posterior, predictions: &[Prediction]) -> Score {
        let (mut value, mut variance) = (self.offset, 0.0);
        let mut direction = vec![0.0; posterior.mean.len()];
        for &(index, key) in &self.keys {
            let (loadings, prediction) = (&items[index].loadings, &predictions[index]);
            let shared = prediction.slope * prediction.slope * posterior.belief(loadings).variance;
            value += key * prediction.mean;
            variance += key * key * (prediction.variance - shared).max(0.0);
            add_scaled(&mut direction, key * prediction.slope, loadings);
        }
        Score { value, se: (variance + posterior.belief(&direction).variance).sqrt() }
    }
}
