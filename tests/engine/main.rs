//! The engine against slow, obvious references.

mod banks;
mod interviews;
mod reference;
mod selection;
mod updates;
