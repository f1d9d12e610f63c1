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

/// A running mean and variance, by Welford's method.
#[derive(Debug, Clone, Copy, Default)]
pub struct Moments {
    count: f64,
    mean: f64,
    squared_deviations: f64,
}

impl Moments {
    pub fn add(&mut self, value: f64) {
        let deviation = value - self.mean;
        self.count += 1.0;
        self.mean += deviation / self.count;
        self.squared_deviations += deviation * (value - self.mean);
    }

    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// Of the values themselves, and NaN if there are none.
    pub fn variance(&self) -> f64 {
        self.squared_deviations / self.count
    }
}
