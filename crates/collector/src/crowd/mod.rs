//! Crowd questions: respondents' words become items for others to rate.
//!
//! `pipeline` judges a text, `ledger` is the SQL, `desk` joins the two, and `service` keeps a desk at work
//! behind the `routes`.

mod chat;
mod desk;
mod error;
mod language;
pub(crate) mod ledger;
mod models;
mod pipeline;
mod readers;
mod redundancy;
mod review;
pub(crate) mod routes;
mod service;

pub use desk::Desk;
pub use error::Outage;
pub use pipeline::{Outcome, Pipeline};
pub use review::Decision;
pub(crate) use service::Service;
