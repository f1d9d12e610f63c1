//! A pilot's answers as a matrix, ready for cross products.

use crate::sample::Sample;
use askfew_engine::Item;
use nalgebra::DMatrix;

/// More rows than these allow hardly change a correlation.
const MAX_CELLS: usize = 2_000_000;
const MIN_ROWS: usize = 2000;

pub(super) struct Centred {
    /// A row for each item and a column for each respondent, on [-1, 1] less the item's mean. A blank is zero.
    pub values: DMatrix<f64>,
    /// 1 where there is an answer.
    pub is_answered: DMatrix<f64>,
    pub means: Vec<f64>,
    /// The answers to each item, and at least 1.
    pub counts: Vec<f64>,
}

impl Centred {
    pub fn new(items: &[Item], pilot: &Sample, rows: &[usize]) -> Self {
        let most = (MAX_CELLS / items.len().max(1)).max(MIN_ROWS);
        let rows: Vec<_> = rows.iter().step_by(rows.len().div_ceil(most).max(1)).map(|&row| pilot.row(row)).collect();
        let scaled = DMatrix::from_fn(items.len(), rows.len(), |item, row| items[item].scaled(rows[row][item]));
        let is_answered = scaled.map(|value| f64::from(!value.is_nan()));
        let counts: Vec<f64> = is_answered.row_iter().map(|row| row.sum().max(1.0)).collect();
        let mean = |item: usize| scaled.row(item).iter().filter(|value| !value.is_nan()).sum::<f64>() / counts[item];
        let means: Vec<f64> = (0..items.len()).map(mean).collect();
        let values = scaled.map_with_location(|item, _, value| if value.is_nan() { 0.0 } else { value - means[item] });
        Self { values, is_answered, means, counts }
    }
}

/// The sum of products of each two rows.
pub(super) fn cross_products(matrix: &DMatrix<f64>) -> DMatrix<f64> {
    matrix * matrix.transpose()
}
