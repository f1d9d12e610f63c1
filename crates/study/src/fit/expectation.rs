//! The E step: each respondent's posterior from their answers' sites, fresh sites from the engine's
//! update, and the sums that the M step needs.
//!
//! Symmetric matrices are packed into vectors of `f32`, so that an answer costs three passes over
//! `r(r + 1)/2` numbers that fill wide registers.

use super::cells::{Cell, Cells};
use super::covariates::Regressors;
use super::packed::{Rows, ZERO, add_scaled, dot, store, triangle};
use askfew_engine::{Item, Likelihood, Normal, SiteApproximation, tilt};
use nalgebra::{DMatrix, DVectorView};
use std::ops::Range;

/// All of a respondent's sites move at once, which overshoots unless damped.
const DAMPING: f32 = 0.7;

/// The normal factor in `η` that stands in for one answer's likelihood.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Site {
    precision: f32,
    /// Precision times mean. The mean is measured from the question's cutpoints, so that it moves with them.
    shift: f32,
}

/// The first derivative of the log-likelihood in a cutpoint or an intercept, and minus the second.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Derivatives {
    pub gradient: f64,
    pub curvature: f64,
}

/// What one answer adds to its item's sums, as multiples of the respondent's moments.
struct Contribution {
    precision: f32,
    pull: f32,
    /// The parts of the precision that belong to the edge below the answer, and to the one above.
    below: f32,
    above: f32,
}

/// The current parameters, laid out for the pass.
pub(super) struct Parameters<'a> {
    items: &'a [Item],
    rank: usize,
    /// The rank, plus the predictors that act directly.
    size: usize,
    loadings: Rows,
    /// `v vᵀ`.
    outer: Rows,
    /// `v vᵀ` plus the loadings' own covariance.
    expected_outer: Rows,
    /// Each item's cutpoints between -∞ and ∞, one item after another.
    pub edges: Vec<f64>,
    pub first_edge: Vec<usize>,
    /// The mean of each item's cutpoints.
    origins: Vec<f32>,
    regressors: &'a Regressors,
    shifts: &'a DMatrix<f64>,
}

/// Sums over respondents. `u` is the factors, `x` the predictors, and `z` the factors followed by the direct
/// predictors. An answer's site has the precision `τ`, and its log-likelihood the slope `g` at `μ`, the mean of `η`.
pub(super) struct Sums {
    /// For each item, `Σ τ E[z zᵀ]`.
    pub curvature: Rows,
    /// For each item, `Σ (g + τ μ) E[z]`.
    pub pull: Rows,
    /// For each edge, its share of `Σ τ E[z]`.
    pub cross: Rows,
    /// For each edge, the gradient and its share of `Σ τ`. A Gaussian item keeps its intercept's at its first edge.
    pub edges: Vec<Derivatives>,
    /// For each Gaussian item, its expected squared residuals.
    pub squared_residuals: Vec<f64>,
    /// For each edge, the weight of the answers just above it.
    pub counts: Vec<f64>,
    /// `Σ E[u uᵀ]`, packed.
    pub factor_squares: Vec<f64>,
    /// `Σ x E[u]ᵀ`.
    pub predictors_by_factors: DMatrix<f64>,
}

impl Derivatives {
    #[inline(always)]
    fn add(&mut self, weight: f64, other: Self) {
        self.gradient += weight * other.gradient;
        self.curvature += weight * other.curvature;
    }
}

impl Sums {
    fn zero(model: &Parameters) -> Self {
        let &Parameters { rank, size, items, .. } = model;
        Self {
            curvature: Rows::new(items.len(), size * (size + 1) / 2),
            pull: Rows::new(items.len(), size),
            cross: Rows::new(model.edges.len(), size),
            edges: vec![Derivatives::default(); model.edges.len()],
            squared_residuals: vec![0.0; items.len()],
            counts: vec![0.0; model.edges.len()],
            factor_squares: vec![0.0; rank * (rank + 1) / 2],
            predictors_by_factors: DMatrix::zeros(model.regressors.values.nrows(), rank),
        }
    }

    pub fn add(mut self, other: Self) -> Self {
        for (rows, more) in
            [(&mut self.curvature, other.curvature), (&mut self.pull, other.pull), (&mut self.cross, other.cross)]
        {
            add_scaled(&mut rows.values, 1.0, &more.values);
        }
        self.edges.iter_mut().zip(other.edges).for_each(|(sum, part)| sum.add(1.0, part));
        super::start::add_scaled(&mut self.squared_residuals, 1.0, &other.squared_residuals);
        super::start::add_scaled(&mut self.counts, 1.0, &other.counts);
        super::start::add_scaled(&mut self.factor_squares, 1.0, &other.factor_squares);
        self.predictors_by_factors += other.predictors_by_factors;
        self
    }
}

impl<'a> Parameters<'a> {
    pub fn new(
        items: &'a [Item],
        loading_covariances: &[DMatrix<f64>],
        regressors: &'a Regressors,
        shifts: &'a DMatrix<f64>,
    ) -> Self {
        let rank = shifts.ncols();
        let size = items[0].loadings.len();
        let packed = Rows::new(items.len(), rank * (rank + 1) / 2);
        let mut loadings = Rows::new(items.len(), size);
        let mut outer = packed.clone();
        let mut expected_outer = packed;
        let mut edges = Vec::new();
        let mut first_edge = Vec::new();
        let mut origins = Vec::new();
        for (index, (item, covariance)) in items.iter().zip(loading_covariances).enumerate() {
            let v = &item.loadings;
            loadings.set(index, v.iter().copied());
            outer.set(index, triangle(rank).map(|(a, b)| v[a] * v[b]));
            expected_outer.set(index, triangle(rank).map(|(a, b)| v[a] * v[b] + covariance[(a, b)]));
            let cutpoints = if let Likelihood::Ordinal { cutpoints } = &item.likelihood { &cutpoints[..] } else { &[] };
            first_edge.push(edges.len());
            edges.extend([f64::NEG_INFINITY].iter().chain(cutpoints).chain(&[f64::INFINITY]));
            origins.push((cutpoints.iter().sum::<f64>() / cutpoints.len().max(1) as f64) as f32);
        }
        Self { items, rank, size, loadings, outer, expected_outer, edges, first_edge, origins, regressors, shifts }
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

/// One respondent's posterior, in space that the next respondent reuses.
struct Respondent {
    /// The row and column of each entry of a packed matrix.
    places: Vec<(usize, usize)>,
    /// `E[z]`, in full precision and packed.
    mean: Vec<f64>,
    packed_mean: Rows,
    /// The factors' covariance. Packed, its entries off the diagonal are doubled, so that `vᵀ S v` is a dot product.
    covariance: Vec<f64>,
    packed_covariance: Rows,
    /// `E[z zᵀ]`
    second_moments: Rows,
    /// The sums of the sites.
    precision: Rows,
    shift: Rows,
    pivot_row: Vec<f64>,
}

impl Respondent {
    fn new(&Parameters { rank, size, .. }: &Parameters) -> Self {
        Self {
            places: triangle(size).collect(),
            mean: vec![0.0; size],
            packed_mean: Rows::new(1, size),
            covariance: vec![0.0; rank * rank],
            packed_covariance: Rows::new(1, rank * (rank + 1) / 2),
            second_moments: Rows::new(1, size * (size + 1) / 2),
            precision: Rows::new(1, rank * (rank + 1) / 2),
            shift: Rows::new(1, size),
            pivot_row: vec![0.0; rank],
        }
    }

    /// Finds the mean and covariance that the prior and the answers' sites imply.
    #[inline(always)]
    fn infer(&mut self, model: &Parameters, answers: &[Cell], sites: &mut [Site], predictors: DVectorView<f64>) {
        let rank = model.rank;
        self.mean[..rank].fill(0.0);
        self.mean[rank..].iter_mut().zip(predictors.iter().skip(1)).for_each(|(target, value)| *target = *value);
        let known = self.packed_mean.at_mut(0);
        store(known, &self.mean);

        let precision = self.precision.at_mut(0);
        let shift = self.shift.at_mut(0);
        precision.fill(ZERO);
        shift.fill(ZERO);
        for (cell, site) in answers.iter().zip(sites) {
            let item = cell.item as usize;
            if let Likelihood::Gaussian { intercept, noise } = model.items[item].likelihood {
                site.precision = (1.0 / noise) as f32;
                site.shift = ((f64::from(cell.value) - intercept) / noise) as f32;
            }
            let loadings = model.loadings.at(item);
            let direct_effect = if model.size > rank { dot(loadings, known) } else { 0.0 };
            add_scaled(precision, site.precision, model.expected_outer.at(item));
            add_scaled(shift, site.shift + site.precision * (model.origins[item] - direct_effect), loadings);
        }

        for (&(a, b), &sum) in self.places[..rank * (rank + 1) / 2].iter().zip(precision.as_flattened()) {
            let with_prior = f64::from(sum) + f64::from(a == b);
            self.covariance[a * rank + b] = with_prior;
            self.covariance[b * rank + a] = with_prior;
        }
        invert(&mut self.covariance, &mut self.pivot_row);
        for (factor, (row, &shift)) in self.covariance.chunks_exact(rank).zip(shift.as_flattened()).enumerate() {
            let prior_mean = if predictors.len() > 1 { model.shifts.column(factor).dot(&predictors) } else { 0.0 };
            super::start::add_scaled(&mut self.mean, f64::from(shift) + prior_mean, row);
        }
    }

    /// Packs the posterior's moments, and adds them to the sums about the factors.
    #[inline(always)]
    fn add_moments(&mut self, rank: usize, weight: f64, predictors: DVectorView<f64>, sums: &mut Sums) {
        store(self.packed_mean.at_mut(0), &self.mean);
        let packed_covariance = self.packed_covariance.at_mut(0).as_flattened_mut();
        let second_moments = self.second_moments.at_mut(0).as_flattened_mut();
        for (place, &(a, b)) in self.places.iter().enumerate() {
            let mut moment = self.mean[a] * self.mean[b];
            if a < rank {
                let covariance = self.covariance[a * rank + b];
                packed_covariance[place] = (if a == b { covariance } else { 2.0 * covariance }) as f32;
                moment += covariance;
                sums.factor_squares[place] += weight * moment;
            }
            second_moments[place] = moment as f32;
        }
        let columns = sums.predictors_by_factors.as_mut_slice().chunks_exact_mut(predictors.len());
        for (column, factor) in columns.zip(&self.mean) {
            super::start::add_scaled(column, weight * factor, predictors.as_slice());
        }
    }

    /// The belief about an item's `η`.
    #[inline(always)]
    fn belief(&self, model: &Parameters, item: usize) -> Normal {
        Normal {
            mean: dot(model.loadings.at(item), self.packed_mean.at(0)).into(),
            variance: dot(model.outer.at(item), self.packed_covariance.at(0)).max(0.0).into(),
        }
    }
}

/// Moves an answer's site towards what the engine's update gives, and adds the answer to the sums about its edges.
#[inline(always)]
fn refresh(
    model: &Parameters,
    cell: &Cell,
    site: &mut Site,
    belief: Normal,
    weight: f64,
    sums: &mut Sums,
) -> Contribution {
    let item = cell.item as usize;
    let edge = model.first_edge[item] + cell.category as usize;
    let (slope, precision, below, above) = match model.items[item].likelihood {
        Likelihood::Gaussian { intercept, noise } => {
            let residual = f64::from(cell.value) - intercept - belief.mean;
            sums.squared_residuals[item] += weight * (residual * residual + belief.variance);
            let of_intercept = Derivatives { gradient: residual / noise, curvature: 1.0 / noise };
            (of_intercept.gradient, of_intercept.curvature, of_intercept, Derivatives::default())
        }
        Likelihood::Ordinal { .. } => {
            let origin = model.origins[item];
            let old_shift = site.shift + site.precision * origin;
            let cavity = SiteApproximation { precision: site.precision.into(), shift: old_shift.into() }.cavity(belief);
            let tilted = tilt(cavity, model.edges[edge], model.edges[edge + 1]);
            let evidence = tilted.evidence();
            let SiteApproximation { precision, shift } = SiteApproximation::matching(cavity, evidence);
            site.precision += DAMPING * (precision as f32 - site.precision);
            site.shift += DAMPING * ((shift - precision * f64::from(origin)) as f32 - site.shift);

            // The two edges share the precision in proportion to the logistic density at each.
            let density_below = tilted.below - tilted.below_squared;
            let density_above = tilted.above - tilted.above_squared;
            let per_density = precision / (density_below + density_above + 1e-30);
            let below = Derivatives { gradient: -tilted.below, curvature: density_below * per_density };
            let above = Derivatives { gradient: tilted.above, curvature: density_above * per_density };
            (evidence.slope, precision, below, above)
        }
    };
    sums.edges[edge].add(weight, below);
    sums.edges[edge + 1].add(weight, above);
    sums.counts[edge] += weight;
    Contribution {
        precision: (weight * precision) as f32,
        pull: (weight * (slope + precision * belief.mean)) as f32,
        below: (weight * below.curvature) as f32,
        above: (weight * above.curvature) as f32,
    }
}

/// The E step for some rows. `sites` are those of their answers.
#[multiversion::multiversion(targets("x86_64+avx2"))]
pub(super) fn pass(model: &Parameters, cells: &Cells, rows: Range<usize>, sites: &mut [Site], weights: &[f64]) -> Sums {
    let mut sums = Sums::zero(model);
    let mut respondent = Respondent::new(model);
    let mut beliefs = Vec::new();
    let mut contributions = Vec::new();
    let first_cell = cells.starts[rows.start];
    for row in rows {
        let answers = cells.row(row);
        let sites = &mut sites[cells.starts[row] - first_cell..][..answers.len()];
        let predictors = model.regressors.values.column(row);
        respondent.infer(model, answers, sites, predictors);
        respondent.add_moments(model.rank, weights[row], predictors, &mut sums);

        // Separate loops let the processor overlap one answer's work with the next's.
        beliefs.clear();
        for cell in answers {
            beliefs.push(respondent.belief(model, cell.item as usize));
        }
        contributions.clear();
        for ((cell, site), &belief) in answers.iter().zip(sites).zip(&beliefs) {
            contributions.push(refresh(model, cell, site, belief, weights[row], &mut sums));
        }
        let mean = respondent.packed_mean.at(0);
        for (cell, contribution) in answers.iter().zip(&contributions) {
            let item = cell.item as usize;
            let edge = model.first_edge[item] + cell.category as usize;
            add_scaled(sums.curvature.at_mut(item), contribution.precision, respondent.second_moments.at(0));
            add_scaled(sums.pull.at_mut(item), contribution.pull, mean);
            add_scaled(sums.cross.at_mut(edge), contribution.below, mean);
            add_scaled(sums.cross.at_mut(edge + 1), contribution.above, mean);
        }
    }
    sums
}
