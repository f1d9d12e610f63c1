//! Summaries of lists of numbers.

use statrs::distribution::{ContinuousCDF, Normal};

/// The normal distribution's 97.5% point.
pub const Z: f64 = 1.959_963_984_540_054;

/// The value that this share of `values` lies at or below, or NaN if there are none. It reorders them.
pub fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return f64::NAN };
    *values.select_nth_unstable_by((share * last as f64).round() as usize, f64::total_cmp).1
}

/// The standard errors that the largest of this many chance differences exceeds one time in twenty at most.
pub fn bonferroni(tests: usize) -> f64 {
    Normal::standard().inverse_cdf(1.0 - 0.025 / tests.max(1) as f64)
}
