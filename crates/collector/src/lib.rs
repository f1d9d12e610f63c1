//! The store of records, and the HTTP server in front of it.

mod admission;
pub mod crowd;
mod error;
pub mod import;
mod ledger;
mod reply;
pub mod server;
mod sql;
pub mod store;
mod writer;

pub use error::{Error, Result};
