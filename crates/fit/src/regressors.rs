//! The regression of the factors on what is known of each respondent.

use nalgebra::{DMatrix, DVector};
use std::ops::Range;

/// Penalties start as if coefficients had a variance of 0.1. A direct effect is shrunk item by item instead.
const FIRST_PENALTY: f64 = 10.0;
const DIRECT_PENALTY: f64 = 1e-3;

/// Centred predictors for each row of the cells.
#[derive(Debug, Clone)]
pub struct Regressors {
    /// A column for each respondent. The first entry is the constant 1.
    pub values: DMatrix<f64>,
    /// The predictors that belong to each covariate, and so share one amount of shrinkage.
    pub blocks: Vec<Range<usize>>,
    /// Whether the predictors act on each question directly, instead of through the factors.
    pub direct: bool,
}

impl Regressors {
    /// Ridge regression of the factors, from `gram = Σ x xᵀ` and `cross = Σ x uᵀ`. Each block's penalty then
    /// moves towards what the spread of its coefficients implies.
    pub(crate) fn regress(
        &self,
        gram: &DMatrix<f64>,
        cross: &DMatrix<f64>,
        penalties: &mut DVector<f64>,
    ) -> DMatrix<f64> {
        let mut inverse = gram + DMatrix::from_diagonal(penalties);
        inverse.try_inverse_mut();
        let shifts = &inverse * cross;
        for block in self.blocks.iter().filter(|_| !self.direct) {
            let spread: f64 = block
                .clone()
                .map(|row| shifts.row(row).norm_squared() / shifts.ncols() as f64 + inverse[(row, row)])
                .sum();
            penalties.rows_range_mut(block.clone()).fill(block.len() as f64 / spread);
        }
        shifts
    }

    pub(crate) fn first_penalties(&self) -> DVector<f64> {
        let penalty = if self.direct { DIRECT_PENALTY } else { FIRST_PENALTY };
        // The constant is not shrunk.
        DVector::from_fn(self.values.nrows(), |row, _| if row == 0 { 0.0 } else { penalty })
    }
}
