//! Where a model came from.

use askfew_engine::Item;
use indexmap::IndexMap;

/// What model.json says of its own fit.
#[derive(Debug, Clone, Default)]
pub struct Provenance {
    /// A sentence for the reader, and for the methods paragraph.
    pub source: String,
    /// The number of answers that each item was fitted to, by id. The models of 0.1 lack it.
    pub answers: IndexMap<String, usize>,
}

impl Provenance {
    /// The size of the sample behind an item. Infinite if nothing is known, as for a model written by hand.
    pub(crate) fn answers_to(&self, item: &Item) -> f64 {
        if let Some(&answers) = self.answers.get(&item.id) {
            return answers.max(1) as f64;
        }
        // 0.1 wrote "… to a pilot of 800 respondents and 250 interviews from the field."
        match self.source.split(' ').filter_map(|word| word.parse::<u32>().ok()).map(f64::from).sum() {
            0.0 => f64::INFINITY,
            respondents => (respondents * (1.0 - item.skip_rate)).max(1.0),
        }
    }
}
