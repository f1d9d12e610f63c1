//! The statistics of crowd questions, after Velez, "Crowdsourced adaptive surveys".
//!
//! Three things differ from the paper. The default sampler looks for the best several items instead of
//! the single best. The logged probabilities are those of being among a respondent's items, not those
//! of one draw. And items are ranked by posterior mean, because inverse-probability means are too noisy.

mod bank;
mod belief;
mod estimate;
mod factors;
mod results;
mod sampler;
mod sheets;
mod simulate;

pub use bank::{ERASED, Item, Offer, Origin, Snapshot, State, Submission, Verdict, is_item_id, item_id};
pub use belief::{Belief, Scale, Tally};
pub use estimate::{Estimate, Rating, Weighting, estimates};
pub use factors::{MIN_MODELLED_RATINGS, widen};
pub use results::{Ledger, Results, Standing, counted, standings};
pub use sampler::Allocation;
pub use sheets::{predictions_sheet, standings_sheet, submissions_sheet};
pub use simulate::{Performance, Scenario, Truth, simulate};

#[cfg(test)]
mod tests;
