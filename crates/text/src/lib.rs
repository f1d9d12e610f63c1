//! Reads respondents' own words, with models that run here or on a server. It knows nothing of databases.

mod chat;
mod error;
mod language;
mod models;
mod pipeline;
mod readers;
mod redundancy;

pub use chat::prompt;
pub use error::Outage;
pub use language::screen::REMOVED;
pub use language::words::tidy;
pub use pipeline::{Draft, Outcome, Pipeline};
