//! Crowd questions: respondents' words become items for others to rate.
//!
//! The `askfew_text` crate reads a text, and the `ledger` is the SQL. The `moderator` joins the two, and
//! `service` keeps it at work behind the `routes`.

mod moderator;
mod review;
mod routes;
mod service;

pub use moderator::Moderator;
pub use review::{Decision, seeded};
pub(crate) use routes::Api;
