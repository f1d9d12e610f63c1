//! The arithmetic of fitting the factor model: answers in, and loadings and cutpoints out. It knows nothing of surveys.
//!
//! It is a crate of its own so that it can be compiled for speed where the rest is compiled for size. It needs
//! `opt-level = 3`, below which the compiler turns none of `lanes` into vector instructions.

mod cells;
mod completion;
mod expectation;
mod lanes;
mod marginal;
mod maximisation;
mod parameters;
mod posteriors;
mod products;
mod quadrature;
mod regressors;
mod rotation;
mod solution;
mod start;
#[cfg(test)]
mod tests;

pub use cells::{Cell, Cells, Margin};
pub use completion::{Completion, Penalty, complete};
pub use marginal::Marginal;
pub use regressors::Regressors;
pub use rotation::varimax;
pub use solution::{Convergence, Progress, Solution};
pub use start::start;
