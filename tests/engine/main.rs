//! The engine against slow, obvious references.

mod banks;
mod interviews;
mod kinds;
mod reference;
mod selection;
mod updates;
