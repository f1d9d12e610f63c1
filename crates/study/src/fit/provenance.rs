//! Where a model came from.

use askfew_engine::Item;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// What model.json says of its own fit.
#[derive(Debug, Clone, Default)]
pub struct Provenance {
    /// A sentence for the reader, and for the methods paragraph.
    pub source: String,
    /// What each item was fitted to, by id. The models of 0.1 lack it.
    pub answers: IndexMap<String, FittedAnswers>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct FittedAnswers {
    pub count: usize,
    /// Only of a pilot. Those whom an adaptive survey asks are not typical.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mean: Option<f64>,
}

impl Provenance {
    pub(crate) fn pilot_mean(&self, item: &Item) -> Option<f64> {
        self.answers.get(&item.id)?.mean
    }

    /// The size of the sample behind an item. Infinite if nothing is known, as for a model written by hand.
    pub(crate) fn answers_to(&self, item: &Item) -> f64 {
        if let Some(answers) = self.answers.get(&item.id) {
            return answers.count.max(1) as f64;
        }
        // 0.1 wrote "… to a pilot of 800 respondents and 250 interviews from the field."
        match self.source.split(' ').filter_map(|word| word.parse::<u32>().ok()).map(f64::from).sum() {
            0.0 => f64::INFINITY,
            respondents => (respondents * (1.0 - item.skip_rate)).max(1.0),
        }
    }
}
