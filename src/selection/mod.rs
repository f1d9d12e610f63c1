//! Choosing questions. Sums run along the bank, in columns, so a step costs `O(k r²)` with no inversion.

mod error_gain;
mod optimality;
mod selector;

pub(crate) use selector::Selector;
