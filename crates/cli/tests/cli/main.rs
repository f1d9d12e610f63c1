//! Drives the real executable in scratch folders.

mod exports;
mod pilots;
mod study;
mod support;
