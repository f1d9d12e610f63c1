//! Rows of `f32` that fill wide registers, and symmetric matrices packed into such rows.

const LANES: usize = 8;
pub(super) const ZERO: Lane = [0.0; LANES];

pub(super) type Lane = [f32; LANES];

/// Rows of equal length, padded to whole lanes.
#[derive(Debug, Clone)]
pub(super) struct Rows {
    pub lanes: usize,
    pub values: Vec<Lane>,
}

impl Rows {
    pub fn new(count: usize, length: usize) -> Self {
        let lanes = length.div_ceil(LANES);
        Self { lanes, values: vec![[0.0; LANES]; count * lanes] }
    }

    #[inline(always)]
    pub fn at(&self, row: usize) -> &[Lane] {
        &self.values[row * self.lanes..][..self.lanes]
    }

    #[inline(always)]
    pub fn at_mut(&mut self, row: usize) -> &mut [Lane] {
        &mut self.values[row * self.lanes..][..self.lanes]
    }

    pub fn row(&self, row: usize) -> &[f32] {
        self.at(row).as_flattened()
    }

    pub fn set(&mut self, row: usize, values: impl Iterator<Item = f64>) {
        self.at_mut(row).as_flattened_mut().iter_mut().zip(values).for_each(|(target, value)| *target = value as f32);
    }
}

#[inline(always)]
pub(super) fn add_scaled(target: &mut [Lane], factor: f32, source: &[Lane]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target = std::array::from_fn(|lane| target[lane] + factor * source[lane]);
    }
}

#[inline(always)]
pub(super) fn dot(left: &[Lane], right: &[Lane]) -> f32 {
    let sums = left
        .iter()
        .zip(right)
        .fold([0.0; LANES], |sums: Lane, (a, b)| std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]));
    ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}

/// The places of a packed symmetric matrix. A smaller one's are a prefix of a larger one's.
pub(super) fn triangle(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(|a| (0..=a).map(move |b| (a, b)))
}

/// Rounds `values` into the start of a row.
#[inline(always)]
pub(super) fn store(row: &mut [Lane], values: &[f64]) {
    row.as_flattened_mut().iter_mut().zip(values).for_each(|(target, value)| *target = *value as f32);
}
