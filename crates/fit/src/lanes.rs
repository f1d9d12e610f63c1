//! Eight `f32` that are worked on as one, and tables made of them. The compiler turns each operation into one or two
//! vector instructions, natively and in wasm. None is fused or reordered, so the processor changes no result.

use bytemuck::{Pod, Zeroable};
use std::ops::{Add, AddAssign, Div, Mul, Sub};

pub(crate) const LANES: usize = 8;

#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Lanes(pub [f32; LANES]);

pub(crate) const ZERO: Lanes = Lanes::splat(0.0);
pub(crate) const ONE: Lanes = Lanes::splat(1.0);

impl Lanes {
    #[inline(always)]
    pub const fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> f32) -> Self {
        Self([value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)])
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self::from_fn(|lane| if self.0[lane] > other.0[lane] { self.0[lane] } else { other.0[lane] })
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self::from_fn(|lane| if self.0[lane] < other.0[lane] { self.0[lane] } else { other.0[lane] })
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self::from_fn(|lane| self.0[lane].sqrt())
    }

    /// Good to five digits, between -80 and 80. The standard library's takes one number at a time.
    #[inline(always)]
    pub fn exp(self) -> Self {
        /// Adding this leaves a number's nearest integer in its lowest bits.
        const ROUNDER: Lanes = Lanes::splat(1.5 * (1 << 23) as f32);
        let rounded = self * std::f32::consts::LOG2_E + ROUNDER;
        let rest = self - (rounded - ROUNDER) * std::f32::consts::LN_2;
        let mut series = Self::splat(1.0 / 120.0);
        for coefficient in [1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
            series = series * rest + Self::splat(coefficient);
        }
        // Adding to the exponent's bits multiplies by that power of two.
        Self::from_fn(|lane| f32::from_bits(series.0[lane].to_bits().wrapping_add(rounded.0[lane].to_bits() << 23)))
    }

    #[inline(always)]
    pub fn sum(self) -> f32 {
        let Self([a, b, c, d, e, f, g, h]) = self;
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }
}

macro_rules! lane_by_lane {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(|lane| self.0[lane].$method(other.0[lane]))
            }
        }
    )*};
}
lane_by_lane!(Add add, Sub sub, Mul mul, Div div);

impl Mul<f32> for Lanes {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self * Self::splat(factor)
    }
}

impl AddAssign for Lanes {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

#[inline(always)]
pub(crate) fn flat(lanes: &[Lanes]) -> &[f32] {
    bytemuck::cast_slice(lanes)
}

#[inline(always)]
pub(crate) fn flat_mut(lanes: &mut [Lanes]) -> &mut [f32] {
    bytemuck::cast_slice_mut(lanes)
}

/// Room for this many numbers.
pub(crate) fn zeros(length: usize) -> Vec<Lanes> {
    vec![ZERO; length.div_ceil(LANES)]
}

#[inline(always)]
pub(crate) fn add_scaled(target: &mut [Lanes], factor: f32, source: &[Lanes]) {
    for (target, &source) in target.iter_mut().zip(source) {
        *target += source * factor;
    }
}

/// Rows of equal length, padded with zeros to whole lanes.
#[derive(Debug, Clone)]
pub(crate) struct Rows {
    /// How many `Lanes` make a row.
    pub width: usize,
    pub values: Vec<Lanes>,
}

impl Rows {
    pub fn new(count: usize, length: usize) -> Self {
        let width = length.div_ceil(LANES);
        Self { width, values: vec![ZERO; count * width] }
    }

    #[inline(always)]
    pub fn at(&self, row: usize) -> &[Lanes] {
        &self.values[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn at_mut(&mut self, row: usize) -> &mut [Lanes] {
        &mut self.values[row * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        flat(self.at(row))
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, values: impl Iterator<Item = f64>) {
        flat_mut(self.at_mut(row)).iter_mut().zip(values).for_each(|(target, value)| *target = value as f32);
    }

    /// Reads eight rows from `first` on, each into its own lane of `columns`.
    #[inline(always)]
    pub fn read_across(&self, first: usize, columns: &mut [Lanes]) {
        let rows: [&[f32]; LANES] = std::array::from_fn(|lane| &self.row(first + lane)[..columns.len()]);
        for (place, column) in columns.iter_mut().enumerate() {
            *column = Lanes::from_fn(|lane| rows[lane][place]);
        }
    }

    /// The reverse of `read_across`.
    #[inline(always)]
    pub fn write_across(&mut self, first: usize, columns: &[Lanes]) {
        for lane in 0..LANES {
            for (target, column) in flat_mut(self.at_mut(first + lane)).iter_mut().zip(columns) {
                *target = column.0[lane];
            }
        }
    }
}

/// The places of a packed symmetric matrix, row by row. A smaller one's are a prefix of a larger one's.
pub(crate) fn triangle(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(|a| (0..=a).map(move |b| (a, b)))
}

/// The length of a packed symmetric matrix, which is also where row `size` starts in a larger one.
pub(crate) const fn packed(size: usize) -> usize {
    size * (size + 1) / 2
}

/// The sweep operator, on a packed matrix with one more row. Sweeping every pivot turns the matrix into minus its
/// inverse, and the last row into its product with the inverse.
#[inline(always)]
pub(crate) fn sweep(system: &mut [Lanes], pivot: usize, pivot_column: &mut [Lanes]) {
    let size = pivot_column.len() - 1;
    let place = |other: usize| packed(other.max(pivot)) + other.min(pivot);
    for (other, entry) in pivot_column.iter_mut().enumerate() {
        *entry = system[place(other)];
    }
    let scale = ONE / pivot_column[pivot];
    for (row, &entry) in pivot_column.iter().enumerate() {
        let factor = entry * scale;
        for (target, &other) in system[packed(row)..].iter_mut().zip(&pivot_column[..size.min(row + 1)]) {
            *target = *target - factor * other;
        }
    }
    for (other, &entry) in pivot_column.iter().enumerate() {
        system[place(other)] = entry * scale;
    }
    system[place(pivot)] = ZERO - scale;
}
