//! Tables in; models, simulations, estimates and reports out. Everything here takes values and returns values, and
//! touches neither the disk nor the clock, so it runs in a browser too. `project` is the way in.

pub mod counts;
pub mod crowd;
pub mod dataset;
pub mod draft;
mod edits;
pub mod error;
pub mod estimate;
pub mod export;
pub mod fit;
pub mod identity;
pub mod impute;
pub mod incoming;
pub mod learn;
mod ledger;
pub mod meaning;
pub mod notice;
pub mod order;
mod outliers;
mod page;
pub mod project;
pub mod quota;
pub mod record;
pub mod replay;
pub mod report;
pub mod sample;
mod set_aside;
mod shape;
pub mod sheet;
pub mod simulate;
pub mod site;
mod spread;
pub mod survey;
pub mod table;
pub mod tables;
pub mod version;
mod versioned;

pub use error::{Error, Result};
pub use page::counted;
