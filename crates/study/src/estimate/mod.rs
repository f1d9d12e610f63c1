//! Toplines. Who is asked a question depends on their earlier answers, and a model goes stale, so neither
//! the answers nor the predictions can be averaged. The checks measure how far off the predictions are.
//!
//! | File | Job |
//! |---|---|
//! | `outcomes` | What is estimated of each kind of question |
//! | `roles`, `readings` | What one interview contributes |
//! | `tally` | The estimator |
//! | `variance` | Its variance |
//! | `topline`, `interval` | Intervals, and when they are withheld |
//! | `weights`, `groups` | Who counts, and for how much |
//! | `table` | The tables that `estimate` writes |

mod groups;
mod interval;
mod outcomes;
mod readings;
mod roles;
mod table;
mod tally;
mod topline;
mod variance;
mod weights;

pub use groups::{Group, Request, Toplines};
pub use interval::{Estimate, Withheld};
pub use readings::Estimator;
pub use roles::Usable;
pub use table::{Figure, MAX_PAIRED_GROUPS, Pairs, differences, table};
pub use topline::Topline;

pub(crate) use table::{Line, lines};
pub(crate) use topline::checks_needed;
