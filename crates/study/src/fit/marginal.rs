//! Marginal likelihood by EM.
//!
//! The loadings share a normal prior whose covariance is learned too, and their own uncertainty enters the
//! E step. That shrinks each factor by as much as the data warrant and empties those that are only noise,
//! so one fit from a generous rank also chooses the rank.

use super::Progress;
use super::cells::{Cells, Margin};
use super::covariates::Regressors;
use super::expectation::{Parameters, Site, Sums, pass};
use super::maximisation::{self, nudge, offsets};
use super::packed::triangle;
use super::rotation::{principal_axes, spectral};
use crate::error::{Error, Result};
use askfew_engine::{Item, Likelihood};
use nalgebra::{DMatrix, DVector, DVectorView};
use rayon::prelude::*;

const MAX_ITERATIONS: usize = 600;
/// The likelihood has plateaus, so the fit ends when the loadings stop moving instead.
const TOLERANCE: f64 = 0.003;
const MOMENTUM: f64 = 0.8;
/// Keeps the loadings of two questions that always agree from growing without end.
const RIDGE: f64 = 0.1;
/// A factor goes once its loadings are this small beside their own uncertainty, in squares.
const EMPTY: f64 = 1.0;
/// In a large pilot, a factor can stand out from that and still be too weak to change any prediction.
const NEGLIGIBLE: f64 = 0.25;
const PRUNE_EVERY: usize = 8;
/// The fit has converged once this many iterations running have stayed within the tolerance.
const STEADY_ITERATIONS: usize = 2;
/// A question has turned back if the cosine between its last two steps is below this.
const REVERSAL: f64 = -0.3;
/// The variance of a typical ordinal question's latent answer. A Gaussian question is stretched to it, so that one
/// prior serves the loadings of both.
const LOGIT_VARIANCE: f64 = 5.0;
/// One iteration halves or doubles a factor's variance at most.
const MAX_RESCALING: f64 = 2.0;

/// How a fit ended.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Convergence {
    pub iterations: usize,
    pub converged: bool,
}

/// Sums over the items, on the logit scale.
struct LoadingMoments {
    /// `Σ v vᵀ`
    squares: DMatrix<f64>,
    /// `Σ Cov(v)`
    uncertainty: DMatrix<f64>,
}

impl LoadingMoments {
    /// `Σ E[v vᵀ]`
    fn expected_squares(self) -> DMatrix<f64> {
        self.squares + self.uncertainty
    }
}

#[derive(Clone)]
pub(crate) struct Marginal<'a> {
    /// Loadings on the factors, then on the direct predictors if there are any.
    pub items: Vec<Item>,
    /// The regression of the factors on the predictors.
    pub shifts: DMatrix<f64>,
    /// How much each row counts.
    pub weights: Vec<f64>,
    cells: &'a Cells,
    regressors: &'a Regressors,
    fixed_noise: Option<f64>,
    sites: Vec<Site>,
    /// The covariance of each item's loadings.
    loading_covariances: Vec<DMatrix<f64>>,
    /// What puts each item's squared loadings on the logit scale.
    units: Vec<f64>,
    penalties: DVector<f64>,
}

impl<'a> Marginal<'a> {
    pub fn new(mut items: Vec<Item>, cells: &'a Cells, regressors: &'a Regressors, fixed_noise: Option<f64>) -> Self {
        let rank = items[0].loadings.len();
        let predictors = regressors.values.nrows();
        if regressors.direct {
            items.iter_mut().for_each(|item| item.loadings.resize(rank + predictors - 1, 0.0));
        }
        let unit = |(item, margin): (&Item, &Margin)| match item.likelihood {
            Likelihood::Ordinal { .. } => 1.0,
            Likelihood::Gaussian { .. } => LOGIT_VARIANCE / margin.variance.max(0.01),
        };
        Self {
            shifts: DMatrix::zeros(predictors, rank),
            weights: vec![1.0; cells.len()],
            sites: vec![Site::default(); cells.cells.len()],
            loading_covariances: vec![DMatrix::zeros(rank, rank); items.len()],
            units: items.iter().zip(&cells.margins).map(unit).collect(),
            penalties: regressors.first_penalties(),
            items,
            cells,
            regressors,
            fixed_noise,
        }
    }

    /// With `prune`, empty factors are dropped along the way.
    pub fn run(&mut self, prune: bool, progress: Progress) -> Result<Convergence> {
        let start = (self.items.clone(), self.shifts.clone(), self.loading_covariances.clone());
        // Momentum can diverge where plain steps do not.
        for momentum in [MOMENTUM, 0.0] {
            if let Some(outcome) = self.iterate(momentum, prune, progress) {
                return Ok(outcome);
            }
            (self.items, self.shifts, self.loading_covariances) = start.clone();
            self.sites.fill(Site::default());
        }
        Err(Error::Diverged)
    }

    fn iterate(&mut self, momentum: f64, prune: bool, progress: Progress) -> Option<Convergence> {
        let values = &self.regressors.values;
        let mut weighted = values.clone();
        weighted.column_iter_mut().zip(&self.weights).for_each(|(mut column, weight)| column *= *weight);
        let gram = weighted * values.transpose();
        // The sites start empty, and take two passes to come near the answers.
        self.e_step();
        self.e_step();
        let mut last = self.parameters();
        let mut last_sizes = self.sizes();
        let mut steady = 0;
        let mut done: f64 = 0.0;
        let mut last_velocity = &last * 0.0;
        for iteration in 1..=MAX_ITERATIONS {
            let from = self.parameters();
            let (sums, first_edges) = self.e_step();
            self.m_step(&sums, &first_edges)?;
            self.standardise(&sums, &gram)?;

            let sizes = self.sizes();
            let moved = sizes.iter().zip(&last_sizes).map(|(now, before)| (now - before).abs()).fold(0.0, f64::max);
            last_sizes = sizes;
            steady = if moved < TOLERANCE { steady + 1 } else { 0 };
            done = done.max((moved.ln() / TOLERANCE.ln()).clamp(0.0, 1.0).powi(3));
            progress(done);
            if prune && (steady == STEADY_ITERATIONS || iteration % PRUNE_EVERY == 0) && self.drop_empty_factors() {
                last = self.parameters();
                steady = 0;
                last_velocity = &last * 0.0;
                continue;
            }
            if steady == STEADY_ITERATIONS {
                return Some(Convergence { iterations: iteration, converged: true });
            }
            let now = self.parameters();
            let velocity = &now - std::mem::replace(&mut last, now.clone());
            // Use momentum only while the step agrees with the motion, and not at all if that is getting nowhere.
            let is_on_course = iteration > 2 && iteration < MAX_ITERATIONS * 2 / 3 && velocity.dot(&(now - from)) > 0.0;
            self.add_momentum(&velocity, &last_velocity, if is_on_course { momentum } else { 0.0 });
            last_velocity = velocity;
        }
        Some(Convergence { iterations: MAX_ITERATIONS, converged: false })
    }

    /// A question with few answers can swing from side to side for ever, so one that turns back goes halfway.
    fn add_momentum(&mut self, velocity: &DVector<f64>, before: &DVector<f64>, momentum: f64) {
        let mut start = 0;
        for item in &mut self.items {
            let size = item.loadings.len() + offsets(item).len();
            let velocity = velocity.rows(start, size);
            let before = before.rows(start, size);
            let has_turned_back = velocity.dot(&before) < REVERSAL * velocity.norm() * before.norm();
            let factor = if has_turned_back { -0.5 } else { momentum };
            nudge(item, velocity.iter().map(|velocity| factor * velocity));
            start += size;
        }
    }

    fn parameters(&self) -> DVector<f64> {
        self.items.iter().flat_map(|item| item.loadings.iter().chain(offsets(item))).copied().collect::<Vec<_>>().into()
    }

    /// What must stop moving. Factors can turn without changing the model, so loadings count by their
    /// length, and a strong question's by less, since its predictions depend on it less.
    fn sizes(&self) -> Vec<f64> {
        let rank = self.shifts.ncols();
        let mut sizes = Vec::new();
        for (item, unit) in self.items.iter().zip(&self.units) {
            let length = (unit * item.loadings[..rank].iter().map(|loading| loading * loading).sum::<f64>()).sqrt();
            let centre = offsets(item).iter().sum::<f64>() / offsets(item).len() as f64;
            sizes.push(2.0 * (0.5 * length).asinh());
            sizes.extend(
                item.loadings[rank..].iter().chain([&centre]).map(|value| value * unit.sqrt() / length.hypot(2.0)),
            );
        }
        sizes
    }

    fn e_step(&mut self) -> (Sums, Vec<usize>) {
        let parameters = Parameters::new(&self.items, &self.loading_covariances, self.regressors, &self.shifts);
        let cells = self.cells;
        let mut rest = &mut self.sites[..];
        let share = |rows: std::ops::Range<usize>| {
            let sites =
                rest.split_off_mut(..cells.starts[rows.end] - cells.starts[rows.start]).expect("runs cover the cells");
            (rows, sites)
        };
        let runs: Vec<_> = cells.runs().into_iter().map(share).collect();
        let parts: Vec<_> =
            runs.into_par_iter().map(|(rows, sites)| pass(&parameters, cells, rows, sites, &self.weights)).collect();
        (parts.into_iter().reduce(Sums::add).expect("there is at least one run"), parameters.first_edge)
    }

    /// Each item counts for its `weight`.
    fn loading_moments(&self, weight: impl Fn(&Margin) -> f64) -> LoadingMoments {
        let rank = self.shifts.ncols();
        let mut squares = DMatrix::zeros(rank, rank);
        let mut uncertainty = DMatrix::zeros(rank, rank);
        for (index, (item, own)) in self.items.iter().zip(&self.loading_covariances).enumerate() {
            let loadings = DVectorView::from(&item.loadings[..rank]);
            let unit = self.units[index] * weight(&self.cells.margins[index]);
            squares.ger(unit, &loadings, &loadings, 1.0);
            uncertainty.zip_apply(own, |sum, own| *sum += unit * own);
        }
        LoadingMoments { squares, uncertainty }
    }

    fn m_step(&mut self, sums: &Sums, first_edges: &[usize]) -> Option<()> {
        let expected_squares = self.loading_moments(|_| 1.0).expected_squares();
        let count = self.items.len() as f64;
        let prior = spectral(finite(expected_squares)?, |spread| count / spread.max(1e-6) + RIDGE);
        let step = |(index, item)| {
            let first_edge = first_edges[index];
            let prior = &prior * self.units[index];
            maximisation::step(
                item,
                maximisation::Inputs { index, first_edge, prior, sums, fixed_noise: self.fixed_noise },
            )
        };
        // An item of low rank is too little work for a task of its own.
        let batch = 1 + 200 / prior.nrows();
        self.loading_covariances =
            self.items.par_iter_mut().enumerate().with_min_len(batch).map(step).collect::<Option<_>>()?;
        Some(())
    }

    /// Fits the factors' mean and covariance, then folds them into the items so that the prior is standard
    /// again. Plain EM crawls in exactly these directions.
    fn standardise(&mut self, sums: &Sums, gram: &DMatrix<f64>) -> Option<()> {
        let rank = self.shifts.ncols();
        let mut shifts = self.regressors.regress(gram, &sums.predictors_by_factors, &mut self.penalties);
        let expected_squares = self.loading_moments(|_| 1.0).expected_squares();
        let mut residual = -(shifts.transpose() * &sums.predictors_by_factors) - expected_squares * RIDGE;
        for ((a, b), sum) in triangle(rank).zip(&sums.factor_squares) {
            residual[(a, b)] += sum;
            residual[(b, a)] = residual[(a, b)];
        }
        let root = spectral(finite(residual / gram[(0, 0)])?, |variance| {
            variance.clamp(1.0 / MAX_RESCALING, MAX_RESCALING).sqrt()
        });
        for item in &mut self.items {
            let effects = &shifts * DVectorView::from(&item.loadings[..rank]);
            item.loadings[rank..].iter_mut().zip(effects.iter().skip(1)).for_each(|(direct, effect)| *direct += effect);
            match &mut item.likelihood {
                Likelihood::Ordinal { cutpoints } => cutpoints.iter_mut().for_each(|cutpoint| *cutpoint -= effects[0]),
                Likelihood::Gaussian { intercept, .. } => *intercept += effects[0],
            }
        }
        shifts.rows_mut(0, if self.regressors.direct { shifts.nrows() } else { 1 }).fill(0.0);
        self.shifts = shifts * root.clone().try_inverse()?;
        self.transform(&root);
        Some(())
    }

    /// Replaces each item's loadings `v` by `mapᵀ v`.
    fn transform(&mut self, map: &DMatrix<f64>) {
        let back = map.transpose();
        let batch = 1 + 1000 / map.nrows();
        self.items.par_iter_mut().zip(&mut self.loading_covariances).with_min_len(batch).for_each(
            |(item, covariance)| {
                let mapped = &back * DVectorView::from(&item.loadings[..map.nrows()]);
                item.loadings.splice(..map.nrows(), mapped.iter().copied());
                *covariance = &back * &*covariance * map;
            },
        );
    }

    fn drop_empty_factors(&mut self) -> bool {
        // Questions count by their answers, or those that nobody was asked would make every factor look uncertain.
        let usual = self.cells.cells.len() as f64 / self.items.len() as f64;
        let LoadingMoments { squares, uncertainty } = self.loading_moments(|margin| margin.count / usual);
        let (axes, strengths) = principal_axes(squares);
        let uncertainties = (axes.transpose() * uncertainty * &axes).diagonal();
        let kept: Vec<_> = (0..strengths.len())
            .filter(|&axis| axis == 0 || strengths[axis] > NEGLIGIBLE.max(EMPTY * uncertainties[axis]))
            .collect();
        if kept.len() < strengths.len() {
            let map = axes.select_columns(&kept);
            self.shifts = &self.shifts * &map;
            self.transform(&map);
        }
        kept.len() < strengths.len()
    }
}

/// The eigensolver never returns from a matrix that is not finite.
fn finite(matrix: DMatrix<f64>) -> Option<DMatrix<f64>> {
    matrix.iter().all(|value| value.is_finite()).then_some(matrix)
}
