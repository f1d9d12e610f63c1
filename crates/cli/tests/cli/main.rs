//! Drives the real executable in scratch folders.

mod collector;
mod crowd;
mod definitions;
mod deliverables;
mod docs;
mod drafts;
mod durability;
mod exports;
mod front_ends;
mod identity;
mod import;
mod live;
mod pilots;
mod quotas;
mod released;
mod results;
mod studio;
mod study;
mod support;
mod upkeep;
mod waves;
