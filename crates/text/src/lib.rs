//! Reads respondents' own words, with models that run here or on a server. It knows nothing of databases.
//!
//! One rule shapes all of it: an item never says what its author did not. It is a neutral topic, or their own
//! words whole.
//!
//! | Module | Job |
//! |---|---|
//! | `draft` | Screens an answer and words it. This does not depend on the bank |
//! | `matching` | Finds the items that a topic, statement or claim belongs to |
//! | `placing` | Joins an answer to those items, or makes it a new one |
//! | `naming` | Picks the topics that cover a set of answers |
//! | `regrouping` | Gathers the answers that nobody has reviewed yet under those topics |
//! | `rehearsal` | Runs all of that in memory, for `crowd try` and for ordinary text questions |

mod bank;
mod chat;
mod draft;
mod error;
mod language;
mod matching;
mod models;
mod naming;
mod pipeline;
mod placing;
mod readers;
mod regrouping;
mod rehearsal;

pub use bank::Bank;
pub use chat::prompt;
pub use draft::Draft;
pub use error::Outage;
pub use language::screen::REMOVED;
pub use language::words::tidy;
pub use pipeline::Pipeline;
pub use placing::Outcome;
pub use regrouping::{Regrouping, regrouping_is_due};
pub use rehearsal::{Rehearsed, text_themes};
