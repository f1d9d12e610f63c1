//! Toplines. Who is asked a question depends on their earlier answers, and a model goes stale, so neither
//! the answers nor the predictions can be averaged. The checks measure how far off the predictions are.

mod groups;
mod interval;
mod readings;
mod table;
mod tally;

pub use groups::{Group, Request, Toplines};
pub use interval::{Estimate, Withheld};
pub use readings::{Estimator, Usable};
pub use table::{differences, table};
pub use tally::Topline;

pub(crate) use table::{Line, lines};
pub(crate) use tally::checks_needed;
