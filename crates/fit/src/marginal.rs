//! Marginal likelihood by EM.
//!
//! The loadings share a normal prior whose covariance is learned too, and their own uncertainty enters the
//! E step. That shrinks each factor by as much as the data warrant and empties those that are only noise,
//! so one fit from a generous rank also chooses the rank.

use crate::cells::{Block, Cells, Margin};
use crate::expectation::{Sites, pass};
use crate::lanes::{LANES, Rows, packed, triangle};
use crate::maximisation::{self, nudge, offsets};
use crate::parameters::{Parameters, Sums};
use crate::regressors::Regressors;
use crate::rotation::{principal_axes, spectral};
use crate::solution::{Convergence, Progress};
use askfew_engine::{Item, Likelihood};
use nalgebra::{DMatrix, DVector, DVectorView};
use rayon::prelude::*;

const MAX_ITERATIONS: usize = 600;
/// The likelihood has plateaus, so the fit ends when the loadings stop moving instead.
const TOLERANCE: f64 = 0.003;
const MOMENTUM: f64 = 0.8;
/// Keeps the loadings of two questions that always agree from growing without end.
const RIDGE: f64 = 0.1;
/// A tighter prior would empty a factor no further, and would swamp the others in single precision.
const MAX_PRIOR_PRECISION: f64 = 1e5;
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
pub struct Marginal<'a> {
    /// Loadings on the factors, then on the direct predictors if there are any.
    pub items: Vec<Item>,
    /// The regression of the factors on the predictors.
    pub shifts: DMatrix<f64>,
    /// How much each row counts.
    pub weights: Vec<f64>,
    /// The fit also ends once its steps are this share of the whole way that it has come.
    pub relative_tolerance: f64,
    cells: &'a Cells,
    regressors: &'a Regressors,
    fixed_noise: Option<f64>,
    /// The blocks of each run of rows, and their sites.
    runs: Vec<Vec<Block<'a>>>,
    sites: Vec<Vec<Sites>>,
    /// The covariance of each item's loadings, packed.
    loading_covariances: Rows,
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
            relative_tolerance: 0.0,
            runs: cells.runs().into_iter().map(|run| cells.blocks(run)).collect(),
            sites: Vec::new(),
            loading_covariances: Rows::new(items.len(), packed(rank)),
            units: items.iter().zip(&cells.margins).map(unit).collect(),
            penalties: regressors.first_penalties(),
            items,
            cells,
            regressors,
            fixed_noise,
        }
    }

    /// With `prune`, empty factors are dropped along the way. `None` means that the fit diverged.
    pub fn run(&mut self, prune: bool, progress: Progress) -> Option<Convergence> {
        let start = (self.items.clone(), self.shifts.clone(), self.loading_covariances.clone());
        // Momentum can diverge where plain steps do not.
        for momentum in [MOMENTUM, 0.0] {
            if let Some(outcome) = self.iterate(momentum, prune, progress) {
                return Some(outcome);
            }
            (self.items, self.shifts, self.loading_covariances) = start.clone();
            self.sites.clear();
        }
        None
    }

    fn iterate(&mut self, momentum: f64, prune: bool, progress: Progress) -> Option<Convergence> {
        let values = &self.regressors.values;
        let mut weighted = values.clone();
        weighted.column_iter_mut().zip(&self.weights).for_each(|(mut column, weight)| column *= *weight);
        let gram = weighted * values.transpose();
        if self.sites.is_empty() {
            let parameters = Parameters::new(&self.items, &self.loading_covariances, self.regressors, &self.shifts);
            self.sites = Sites::first(&parameters, &self.runs);
            // One pass lets each site allow for the respondent's other answers.
            self.e_step();
        }
        let mut last = self.parameters();
        let first_sizes = self.sizes();
        let mut last_sizes = first_sizes.clone();
        let mut steady = 0;
        let mut done: f64 = 0.0;
        let mut last_velocity = &last * 0.0;
        for iteration in 1..=MAX_ITERATIONS {
            let from = self.parameters();
            let (sums, first_edges) = self.e_step();
            self.m_step(&sums, &first_edges)?;
            self.standardise(&sums, &gram)?;

            let sizes = self.sizes();
            let step = &sizes - &last_sizes;
            let moved = step.amax();
            let is_small = moved < TOLERANCE || step.norm() < self.relative_tolerance * (&sizes - &first_sizes).norm();
            last_sizes = sizes;
            steady = if is_small { steady + 1 } else { 0 };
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
    fn sizes(&self) -> DVector<f64> {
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
        sizes.into()
    }

    fn e_step(&mut self) -> (Sums, Vec<usize>) {
        let parameters = Parameters::new(&self.items, &self.loading_covariances, self.regressors, &self.shifts);
        let runs = self.runs.par_iter().zip(&mut self.sites);
        let parts: Vec<_> = runs.map(|(blocks, sites)| pass(&parameters, blocks, sites, &self.weights)).collect();
        (parts.into_iter().reduce(Sums::add).expect("there is at least one run"), parameters.first_edge)
    }

    /// Each item counts for its `weight`.
    fn loading_moments(&self, weight: impl Fn(&Margin) -> f64) -> LoadingMoments {
        let rank = self.shifts.ncols();
        let mut squares = DMatrix::zeros(rank, rank);
        let mut uncertainty = vec![0.0; packed(rank)];
        for (index, item) in self.items.iter().enumerate() {
            let loadings = DVectorView::from(&item.loadings[..rank]);
            let unit = self.units[index] * weight(&self.cells.margins[index]);
            squares.ger(unit, &loadings, &loadings, 1.0);
            let own = self.loading_covariances.row(index);
            uncertainty.iter_mut().zip(own).for_each(|(sum, &own)| *sum += unit * f64::from(own));
        }
        LoadingMoments { squares, uncertainty: unpacked(rank, &uncertainty) }
    }

    fn m_step(&mut self, sums: &Sums, first_edge: &[usize]) -> Option<()> {
        let rank = self.shifts.ncols();
        let expected_squares = self.loading_moments(|_| 1.0).expected_squares();
        let count = self.items.len() as f64;
        let prior =
            spectral(finite(expected_squares)?, |spread| count / spread.max(count / MAX_PRIOR_PRECISION) + RIDGE);
        let prior: Vec<f64> = triangle(rank).map(|place| prior[place]).collect();
        let inputs = maximisation::Inputs {
            rank,
            prior: &prior,
            units: &self.units,
            first_edge,
            sums,
            fixed_noise: self.fixed_noise,
        };
        let covariances = self.loading_covariances.values.par_chunks_mut(LANES * self.loading_covariances.width);
        let groups = self.items.par_chunks_mut(LANES).zip(covariances).enumerate();
        // Items of low rank are too little work for a task of their own.
        groups.with_min_len(1 + 64 / rank).try_for_each(|(group, (items, covariances))| {
            maximisation::step(items, group * LANES, &inputs, covariances)
        })
    }

    /// Fits the factors' mean and covariance, then folds them into the items so that the prior is standard
    /// again. Plain EM crawls in exactly these directions.
    fn standardise(&mut self, sums: &Sums, gram: &DMatrix<f64>) -> Option<()> {
        let rank = self.shifts.ncols();
        let mut shifts = self.regressors.regress(gram, &sums.predictors_by_factors, &mut self.penalties);
        let expected_squares = self.loading_moments(|_| 1.0).expected_squares();
        let explained = shifts.transpose() * &sums.predictors_by_factors;
        let residual = unpacked(rank, &sums.factor_squares) - explained - expected_squares * RIDGE;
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
        // The root nears the identity as the fit converges, so the loadings' covariances can stay as they are.
        self.transform(&root);
        Some(())
    }

    /// Replaces each item's loadings `v` by `mapᵀ v`.
    fn transform(&mut self, map: &DMatrix<f64>) {
        let loadings =
            DMatrix::from_fn(map.nrows(), self.items.len(), |factor, item| self.items[item].loadings[factor]);
        for (item, mapped) in self.items.iter_mut().zip((map.transpose() * loadings).column_iter()) {
            item.loadings.splice(..map.nrows(), mapped.iter().copied());
        }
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
            let mut covariances = Rows::new(self.items.len(), packed(kept.len()));
            for index in 0..self.items.len() {
                let mapped = map.transpose() * unpacked(map.nrows(), self.loading_covariances.row(index)) * &map;
                covariances.set(index, triangle(kept.len()).map(|place| mapped[place]));
            }
            self.loading_covariances = covariances;
        }
        kept.len() < strengths.len()
    }
}

fn unpacked(size: usize, entries: &[impl Copy + Into<f64>]) -> DMatrix<f64> {
    DMatrix::from_fn(size, size, |a, b| entries[packed(a.max(b)) + a.min(b)].into())
}

/// The eigensolver never returns from a matrix that is not finite.
fn finite(matrix: DMatrix<f64>) -> Option<DMatrix<f64>> {
    matrix.iter().all(|value| value.is_finite()).then_some(matrix)
}
