//! The store of records, and the HTTP server in front of it.

pub mod crowd;
mod error;
pub mod import;
pub mod server;
pub mod store;

pub use error::{Error, Result};
