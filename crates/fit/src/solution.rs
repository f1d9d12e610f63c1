//! What every method of fitting reports.

use askfew_engine::Model;
use nalgebra::DMatrix;

/// Called with how far a job has come, from 0 to 1.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

/// How a fit ended.
#[derive(Debug, Clone, Copy)]
pub struct Convergence {
    pub iterations: usize,
    pub converged: bool,
}

pub struct Solution {
    pub model: Model,
    /// The regression of the factors on the predictors.
    pub shifts: DMatrix<f64>,
    pub convergence: Convergence,
}
