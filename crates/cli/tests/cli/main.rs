//! Drives the real executable in scratch folders.

mod study;
mod support;
