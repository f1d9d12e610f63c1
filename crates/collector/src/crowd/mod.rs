//! Crowd questions: respondents' words become items for others to rate.
//!
//! The `askfew_text` crate reads a text, and the `ledger` is the SQL. The `Moderator` joins the two: it gives texts
//! their verdicts (`reading`), carries out the researcher's decisions (`review`, `undo`), and publishes snapshots
//! (`publishing`). `service` keeps it at work behind the `routes`.

mod changes;
mod moderator;
mod publishing;
mod reading;
mod review;
mod routes;
mod seeds;
mod service;
mod undo;

pub use changes::{Receipt, Refused};
pub use moderator::{Moderator, Themes};
pub use publishing::Chances;
pub use review::{Decided, Decision};
pub(crate) use routes::Api;
pub use seeds::seeded;
