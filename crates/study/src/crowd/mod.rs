//! The statistics of crowd questions, after Velez, "Crowdsourced adaptive surveys".
//!
//! Three things differ from the paper. The default sampler looks for the best several items instead of
//! the single best. The logged probabilities are those of being among a respondent's items, not those
//! of one draw. And items are ranked by posterior mean, because inverse-probability means are too noisy.

mod estimate;
mod factors;
mod posterior;
mod results;
mod sampler;
mod sheets;
mod simulate;
mod themes;

use crate::ledger::bank;
pub use crate::ledger::{Ledger, Mention, Submission, TextAnswer, TextTheme, TextThemes};

pub use bank::{
    ERASED, Item, Offer, Origin, Snapshot, State, Verdict, current_items, erasure_notice, is_item_id, item_id,
};
pub use estimate::{ItemEstimate, Rating, Weighting, estimates};
pub use factors::{MIN_MODELLED_RATINGS, widen};
pub use posterior::{RatingRange, RatingSums};
pub use results::{RankedItem, Results, counted, ranking, scale_change};
pub use sampler::Allocation;
pub use sheets::{predictions_sheet, ranking_sheet, submissions_sheet};
pub use simulate::{Performance, Scenario, Truth, simulate};
pub use themes::Members;

#[cfg(test)]
mod tests;
