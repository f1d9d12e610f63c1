//! Drives the real executable in scratch folders.

mod collector;
mod crowd;
mod docs;
mod durability;
mod exports;
mod front_ends;
mod identity;
mod import;
mod pilots;
mod quotas;
mod released;
mod results;
mod study;
mod support;
mod upkeep;
