//! Toplines. Who is asked a question depends on their earlier answers, and a model goes stale, so neither
//! the answers nor the predictions can be averaged. The checks measure how far off the predictions are.
//!
//! | File | Job |
//! |---|---|
//! | `outcomes` | What is estimated of each kind of question |
//! | `roles`, `readings` | What one interview contributes |
//! | `tally` | The estimator |
//! | `variance`, `sampling` | Its variance, and what raking, strata and clusters do to that |
//! | `topline`, `interval` | Intervals, and when they are withheld |
//! | `weights`, `raking` | Who counts, and for how much |
//! | `groups`, `levels` | Subgroups |
//! | `waves`, `pooling` | An earlier wave, and a pilot that counts as respondents |
//! | `scales` | Reliability, and a scale's mean where there were no checks |
//! | `table` | The tables that `estimate` writes |

mod groups;
mod interval;
mod levels;
mod outcomes;
mod pooling;
mod raking;
mod readings;
mod roles;
mod sampling;
mod scales;
mod table;
mod tally;
mod topline;
mod variance;
mod waves;
mod weights;

pub use groups::{Group, Request, Toplines};
pub use interval::{Estimate, Withheld};
pub use levels::level_sizes;
pub use readings::{Estimator, checks_predict_each_other};
pub use roles::Usable;
pub use table::{Figure, Line, MAX_PAIRED_GROUPS, Pairs, differences, lines, table};
pub use topline::Topline;
pub(crate) use weights::Weighted;

pub(crate) use topline::checks_needed;
