//! The E step: each respondent's posterior from their answers' sites, fresh sites from the engine's
//! update, and the sums that the M step needs.
//!
//! Symmetric matrices are packed into vectors of `f32`, so that an answer costs three passes over
//! `r(r + 1)/2` numbers that fill wide registers.

use super::cells::Cells;
use super::side::Regressors;
use askfew_engine::{Item, Likelihood, Normal, SiteApproximation, tilt};
use nalgebra::DMatrix;
use std::ops::Range;

const LANES: usize = 8;
/// All of a respondent's sites move at once, which overshoots unless damped.
const DAMPING: f32 = 0.7;

/// A site's precision and shift. The shift is measured from the question's cutpoints, so that it moves with them.
pub(super) type Stored = [f32; 2];
type Lane = [f32; LANES];

/// Rows of equal length, padded to whole lanes.
#[derive(Debug, Clone)]
pub(super) struct Rows {
    lanes: usize,
    values: Vec<Lane>,
}

impl Rows {
    fn new(count: usize, length: usize) -> Self {
        let lanes = length.div_ceil(LANES);
        Self { lanes, values: vec![[0.0; LANES]; count * lanes] }
    }

    #[inline(always)]
    fn at(&self, row: usize) -> &[Lane] {
        &self.values[row * self.lanes..][..self.lanes]
    }

    #[inline(always)]
    fn at_mut(&mut self, row: usize) -> &mut [Lane] {
        &mut self.values[row * self.lanes..][..self.lanes]
    }

    pub fn row(&self, row: usize) -> &[f32] {
        self.at(row).as_flattened()
    }

    fn set(&mut self, row: usize, values: impl Iterator<Item = f64>) {
        self.at_mut(row).as_flattened_mut().iter_mut().zip(values).for_each(|(target, value)| *target = value as f32);
    }
}

#[inline(always)]
fn add_scaled(target: &mut [Lane], factor: f32, source: &[Lane]) {
    for (target, source) in target.iter_mut().zip(source) {
        *target = std::array::from_fn(|lane| target[lane] + factor * source[lane]);
    }
}

#[inline(always)]
fn dot(left: &[Lane], right: &[Lane]) -> f32 {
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

/// The current parameters, laid out for the pass.
pub(super) struct Prepared<'a> {
    items: &'a [Item],
    rank: usize,
    /// The rank, plus the predictors that act directly.
    size: usize,
    loadings: Rows,
    /// `v vᵀ`.
    outer: Rows,
    /// `v vᵀ` plus the loadings' own covariance.
    doubted: Rows,
    /// Each item's cutpoints between -∞ and ∞, one item after another.
    pub edges: Vec<f64>,
    pub first_edge: Vec<usize>,
    origins: Vec<f32>,
    regressors: &'a Regressors,
    shifts: &'a DMatrix<f64>,
}

/// Sums over respondents. `z` is the factors, followed by the direct predictors.
pub(super) struct Sums {
    /// For each item, `Σ τ E[z zᵀ]`.
    pub curvature: Rows,
    /// For each item, `Σ (g + τ μ) E[z]`.
    pub pull: Rows,
    /// For each edge, its share of `Σ τ E[z]`.
    pub cross: Rows,
    /// For each edge, the gradient and its share of `Σ τ`. A Gaussian item keeps these at its first edge,
    /// and its squared residuals and count at its second.
    pub edges: Vec<[f64; 2]>,
    /// For each edge, the weight of the answers just above it.
    pub counts: Vec<f64>,
    /// `Σ E[u uᵀ]`, packed.
    pub spread: Vec<f64>,
    /// `Σ x E[u]ᵀ`.
    pub predicted: DMatrix<f64>,
}

impl Sums {
    pub fn add(mut self, other: Self) -> Self {
        for (rows, more) in
            [(&mut self.curvature, other.curvature), (&mut self.pull, other.pull), (&mut self.cross, other.cross)]
        {
            add_scaled(&mut rows.values, 1.0, &more.values);
        }
        super::start::add_scaled(self.edges.as_flattened_mut(), 1.0, other.edges.as_flattened());
        super::start::add_scaled(&mut self.counts, 1.0, &other.counts);
        super::start::add_scaled(&mut self.spread, 1.0, &other.spread);
        self.predicted += other.predicted;
        self
    }
}

impl<'a> Prepared<'a> {
    pub fn new(
        items: &'a [Item],
        doubts: &[DMatrix<f64>],
        regressors: &'a Regressors,
        shifts: &'a DMatrix<f64>,
    ) -> Self {
        let (rank, size) = (shifts.ncols(), items[0].loadings.len());
        let packed = Rows::new(items.len(), rank * (rank + 1) / 2);
        let (mut loadings, mut outer, mut doubted) = (Rows::new(items.len(), size), packed.clone(), packed);
        let (mut edges, mut first_edge, mut origins) = (Vec::new(), Vec::new(), Vec::new());
        for (index, (item, doubt)) in items.iter().zip(doubts).enumerate() {
            let v = &item.loadings;
            loadings.set(index, v.iter().copied());
            outer.set(index, triangle(rank).map(|(a, b)| v[a] * v[b]));
            doubted.set(index, triangle(rank).map(|(a, b)| v[a] * v[b] + doubt[(a, b)]));
            let cutpoints = if let Likelihood::Ordinal { cutpoints } = &item.likelihood { &cutpoints[..] } else { &[] };
            first_edge.push(edges.len());
            edges.extend([f64::NEG_INFINITY].iter().chain(cutpoints).chain(&[f64::INFINITY]));
            origins.push((cutpoints.iter().sum::<f64>() / cutpoints.len().max(1) as f64) as f32);
        }
        Self { items, rank, size, loadings, outer, doubted, edges, first_edge, origins, regressors, shifts }
    }
}

/// Inverts a symmetric positive definite matrix in place. At these sizes a library's allocations would
/// cost more than the arithmetic.
#[inline(always)]
fn invert(matrix: &mut [f64], pivot_row: &mut [f64]) {
    let size = pivot_row.len();
    for pivot in 0..size {
        let scale = 1.0 / matrix[pivot * size + pivot];
        matrix[pivot * size + pivot] = 1.0;
        pivot_row.iter_mut().zip(&matrix[pivot * size..]).for_each(|(target, value)| *target = value * scale);
        for row in matrix.chunks_exact_mut(size) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&*pivot_row).for_each(|(target, value)| *target -= factor * value);
        }
        matrix[pivot * size..][..size].copy_from_slice(pivot_row);
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn pass(model: &Prepared, cells: &Cells, rows: Range<usize>, sites: &mut [Stored], weights: &[f64]) -> Sums {
    let &Prepared { rank, size, items, regressors, .. } = model;
    let (small, large) = (rank * (rank + 1) / 2, size * (size + 1) / 2);
    let mut sums = Sums {
        curvature: Rows::new(items.len(), large),
        pull: Rows::new(items.len(), size),
        cross: Rows::new(model.edges.len(), size),
        edges: vec![[0.0; 2]; model.edges.len()],
        counts: vec![0.0; model.edges.len()],
        spread: vec![0.0; small],
        predicted: DMatrix::zeros(regressors.values.nrows(), rank),
    };
    let (mut packed, mut second, mut vectors) = (Rows::new(1, small), Rows::new(1, large), Rows::new(2, size));
    let (mut matrix, mut pivot_row, mut natural, mut mean) =
        (vec![0.0; rank * rank], vec![0.0; rank], vec![0.0; rank], vec![0.0; size]);
    let (places, mut fresh) = (triangle(size).collect::<Vec<_>>(), Vec::new());
    let first_cell = cells.starts[rows.start];
    for row in rows {
        let (answers, weight, predictors) = (cells.row(row), weights[row], regressors.values.column(row));
        let sites = &mut sites[cells.starts[row] - first_cell..][..answers.len()];

        // The posterior that the sites imply.
        let (precision, (known, shift)) = (packed.at_mut(0), vectors.values.split_at_mut(vectors.lanes));
        precision.fill([0.0; LANES]);
        shift.fill([0.0; LANES]);
        mean[..rank].fill(0.0);
        mean[rank..].iter_mut().zip(predictors.iter().skip(1)).for_each(|(target, value)| *target = *value);
        known.as_flattened_mut().iter_mut().zip(&mean).for_each(|(target, value)| *target = *value as f32);
        for (cell, site) in answers.iter().zip(sites.iter_mut()) {
            let item = cell.item as usize;
            if let Likelihood::Gaussian { intercept, noise } = items[item].likelihood {
                *site = [(1.0 / noise) as f32, ((f64::from(cell.value) - intercept) / noise) as f32];
            }
            let offset = if size > rank { dot(model.loadings.at(item), known) } else { 0.0 };
            add_scaled(precision, site[0], model.doubted.at(item));
            add_scaled(shift, site[1] + site[0] * (model.origins[item] - offset), model.loadings.at(item));
        }
        for (&(a, b), &value) in places[..small].iter().zip(precision.as_flattened()) {
            let value = f64::from(value) + f64::from(a == b);
            (matrix[a * rank + b], matrix[b * rank + a]) = (value, value);
        }
        invert(&mut matrix, &mut pivot_row);
        for (factor, (target, shift)) in natural.iter_mut().zip(shift.as_flattened()).enumerate() {
            *target = f64::from(*shift)
                + if predictors.len() > 1 { model.shifts.column(factor).dot(&predictors) } else { 0.0 };
        }
        matrix
            .chunks_exact(rank)
            .zip(&natural)
            .for_each(|(row, &factor)| super::start::add_scaled(&mut mean, factor, row));

        let (z, covariance, moments) = (known, precision, second.at_mut(0));
        z.as_flattened_mut().iter_mut().zip(&mean).for_each(|(target, value)| *target = *value as f32);
        for (place, &(a, b)) in places.iter().enumerate() {
            let mut moment = mean[a] * mean[b];
            if place < small {
                let value = matrix[a * rank + b];
                covariance.as_flattened_mut()[place] = (if a == b { value } else { 2.0 * value }) as f32;
                moment += value;
                sums.spread[place] += weight * moment;
            }
            moments.as_flattened_mut()[place] = moment as f32;
        }
        for (column, factor) in sums.predicted.as_mut_slice().chunks_exact_mut(predictors.len()).zip(&mean) {
            super::start::add_scaled(column, weight * factor, predictors.as_slice());
        }

        // Separate loops let the processor overlap one answer's work with the next's.
        fresh.clear();
        for cell in answers {
            let item = cell.item as usize;
            let (mean, variance) = (dot(model.loadings.at(item), z), dot(model.outer.at(item), covariance).max(0.0));
            fresh.push([mean, variance, 0.0, 0.0]);
        }
        for ((cell, site), fresh) in answers.iter().zip(sites.iter_mut()).zip(&mut fresh) {
            let (item, belief) = (cell.item as usize, Normal { mean: fresh[0].into(), variance: fresh[1].into() });
            let (edge, origin) = (model.first_edge[item] + cell.category as usize, model.origins[item]);
            // The gradient and curvature at the edge below the answer, and at the one above.
            let (slope, precision, below, above) = match items[item].likelihood {
                Likelihood::Gaussian { intercept, noise } => {
                    let residual = f64::from(cell.value) - intercept - belief.mean;
                    let slope = residual / noise;
                    (slope, 1.0 / noise, [slope, 1.0 / noise], [residual * residual + belief.variance, 0.0])
                }
                Likelihood::Ordinal { .. } => {
                    let cavity =
                        SiteApproximation { precision: site[0].into(), shift: (site[1] + site[0] * origin).into() }
                            .cavity(belief);
                    let tilted = tilt(cavity, model.edges[edge], model.edges[edge + 1]);
                    let evidence = tilted.evidence();
                    let SiteApproximation { precision, shift } = SiteApproximation::matching(cavity, evidence);
                    site[0] += DAMPING * (precision as f32 - site[0]);
                    site[1] += DAMPING * ((shift - precision * f64::from(origin)) as f32 - site[1]);
                    let (low, high) = (tilted.below - tilted.below_squared, tilted.above - tilted.above_squared);
                    let share = precision / (low + high + 1e-30);
                    (evidence.slope, precision, [-tilted.below, low * share], [tilted.above, high * share])
                }
            };
            for (sum, part) in sums.edges[edge..edge + 2].iter_mut().zip([below, above]) {
                *sum = [sum[0] + weight * part[0], sum[1] + weight * part[1]];
            }
            sums.counts[edge] += weight;
            *fresh =
                [precision, slope + precision * belief.mean, below[1], above[1]].map(|value| (weight * value) as f32);
        }
        for (cell, &[precision, pull, below, above]) in answers.iter().zip(&fresh) {
            let item = cell.item as usize;
            let edge = model.first_edge[item] + cell.category as usize;
            add_scaled(sums.curvature.at_mut(item), precision, moments);
            add_scaled(sums.pull.at_mut(item), pull, z);
            add_scaled(sums.cross.at_mut(edge), below, z);
            add_scaled(sums.cross.at_mut(edge + 1), above, z);
        }
    }
    sums
}
