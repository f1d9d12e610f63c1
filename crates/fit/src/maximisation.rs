//! The M step: one Newton step on a question's loadings and cutpoints together.

use crate::lanes::{LANES, Lanes, Rows, ZERO, flat_mut, packed, sweep};
use crate::parameters::Sums;
use askfew_engine::{Item, Likelihood};
use multiversion::multiversion;

/// Each category counts as chosen by this many average respondents, so one that nobody chose keeps its place.
const PSEUDO_COUNT: f64 = 0.25;
/// Far from the optimum a Newton step overshoots, so no parameter moves further than this at once.
const MAX_STEP: f64 = 1.0;
/// The longest loadings that the engine's integrals hold for.
const MAX_NORM: f64 = 25.0;
/// Cutpoints stay this far apart, and one step leaves at least this share of the gap between two.
const MIN_GAP: f64 = 1e-3;
const MIN_GAP_KEPT: f64 = 0.25;
/// A noise variance starts from one imaginary answer with this squared residual, so that few answers cannot empty it.
const PRIOR_SQUARED_RESIDUAL: f64 = 0.2;
const MIN_NOISE: f64 = 1e-3;
/// The prior precision of a predictor's direct effect: wide enough not to shrink a real one.
const DIRECT_RIDGE: f64 = 0.1;
/// A covariate's indicators sum to zero, and in a huge sample rounding would outweigh that ridge.
const ROUNDING_GUARD: f64 = 1e-5;

/// What every item's step needs.
pub(crate) struct Inputs<'a> {
    pub rank: usize,
    /// The prior precision of the loadings on the logit scale, packed.
    pub prior: &'a [f64],
    /// What puts each item's squared loadings on that scale.
    pub units: &'a [f64],
    pub first_edge: &'a [usize],
    pub sums: &'a Sums,
    pub fixed_noise: Option<f64>,
}

/// Moves up to eight `items`, which start at `first`, and writes the covariance of each one's loadings to its row of
/// `covariances`. `None` means that the sums were not finite.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn step(items: &mut [Item], first: usize, inputs: &Inputs, covariances: &mut [Lanes]) -> Option<()> {
    let unknowns = items.iter().map(|item| item.loadings.len() + offsets(item).len()).max()?;
    let mut rows = Rows::new(LANES, packed(unknowns) + unknowns);
    let mut equations = Equations { hessian: vec![0.0; packed(unknowns)], gradient: vec![0.0; unknowns] };
    for lane in 0..LANES {
        equations.clear();
        if let Some(item) = items.get_mut(lane) {
            equations.of_loadings(item, first + lane, inputs);
            equations.of_offsets(item, first + lane, inputs);
        }
        let (hessian, gradient) = flat_mut(rows.at_mut(lane)).split_at_mut(packed(unknowns));
        hessian.iter_mut().zip(&equations.hessian).for_each(|(target, &value)| *target = value as f32);
        gradient.iter_mut().zip(&equations.gradient).for_each(|(target, &value)| *target = value as f32);
    }

    let mut system = vec![ZERO; packed(unknowns) + unknowns];
    let mut pivot_column = vec![ZERO; unknowns + 1];
    rows.read_across(0, &mut system);
    for pivot in 0..unknowns {
        if !system[packed(pivot) + pivot].0.iter().all(|&value| value > 0.0) {
            return None;
        }
        sweep(&mut system, pivot, &mut pivot_column);
        if pivot + 1 == inputs.rank {
            for (lane, row) in covariances.chunks_exact_mut(covariances.len() / items.len()).enumerate() {
                let entries = flat_mut(row).iter_mut().zip(&system[..packed(inputs.rank)]);
                entries.for_each(|(target, entry)| *target = -entry.0[lane]);
            }
        }
    }
    for (lane, item) in items.iter_mut().enumerate() {
        let changes = system[packed(unknowns)..].iter().map(|change| f64::from(change.0[lane]));
        if !changes.clone().all(f64::is_finite) {
            return None;
        }
        let factor = MAX_STEP / changes.clone().map(f64::abs).fold(MAX_STEP, f64::max);
        nudge(item, changes.map(|change| factor * change));
    }
    Some(())
}

/// Newton's equations for one item's loadings and then its offsets. Any further unknowns come out as zero.
struct Equations {
    /// Minus the second derivatives, packed.
    hessian: Vec<f64>,
    gradient: Vec<f64>,
}

impl Equations {
    #[inline(always)]
    fn clear(&mut self) {
        self.hessian.fill(0.0);
        self.gradient.fill(0.0);
        (0..self.gradient.len()).for_each(|place| self.hessian[packed(place) + place] = 1.0);
    }

    #[inline(always)]
    fn of_loadings(&mut self, item: &Item, index: usize, &Inputs { rank, prior, units, sums, .. }: &Inputs) {
        let size = item.loadings.len();
        let hessian = &mut self.hessian[..packed(size)];
        hessian.iter_mut().zip(sums.curvature.row(index)).for_each(|(entry, &sum)| *entry = sum.into());
        hessian.iter_mut().zip(prior).for_each(|(entry, prior)| *entry += units[index] * prior);
        for (a, &loading) in item.loadings.iter().enumerate() {
            let (diagonal, row) = hessian[packed(a)..][..=a].split_last_mut().expect("a row ends on the diagonal");
            if a >= rank {
                *diagonal += DIRECT_RIDGE + ROUNDING_GUARD * *diagonal;
            }
            let along_row: f64 = row.iter().zip(&item.loadings).map(|(entry, other)| entry * other).sum();
            self.gradient[a] = f64::from(sums.pull.row(index)[a]) - along_row - *diagonal * loading;
            self.gradient.iter_mut().zip(&*row).for_each(|(gradient, entry)| *gradient -= entry * loading);
        }
    }

    /// Also moves a Gaussian item's noise.
    #[inline(always)]
    fn of_offsets(&mut self, item: &mut Item, index: usize, &Inputs { first_edge, sums, fixed_noise, .. }: &Inputs) {
        let Self { hessian, gradient } = self;
        let size = item.loadings.len();
        let first_edge = first_edge[index];
        let categories = &sums.categories[first_edge..];
        let at = |row: usize, column: usize| packed(row) + column;
        let set_cross = |row: &mut [f64], sign: f64, edge: usize| {
            row[..size].iter_mut().zip(sums.cross.row(edge)).for_each(|(entry, &sum)| *entry = sign * f64::from(sum));
        };
        match &mut item.likelihood {
            Likelihood::Gaussian { noise, .. } => {
                set_cross(&mut hessian[packed(size)..], 1.0, first_edge);
                gradient[size] = categories[0].gradients[0];
                hessian[at(size, size)] = categories[0].curvatures[0] + 1.0;
                let squares = sums.squared_residuals[index] + PRIOR_SQUARED_RESIDUAL;
                *noise = fixed_noise.unwrap_or((squares / (categories[0].count + 1.0)).max(MIN_NOISE));
            }
            Likelihood::Ordinal { cutpoints } => {
                for (m, place) in (size..size + cutpoints.len()).enumerate() {
                    // A higher cutpoint acts as a lower η.
                    set_cross(&mut hessian[packed(place)..], -1.0, first_edge + m + 1);
                    let under = categories[m];
                    let over = categories[m + 1];
                    let at_most = 1.0 / (1.0 + (-cutpoints[m]).exp());
                    gradient[place] = under.gradients[1] + over.gradients[0] + PSEUDO_COUNT * (1.0 - 2.0 * at_most);
                    hessian[at(place, place)] = under.curvatures[1]
                        + over.curvatures[0]
                        + PSEUDO_COUNT * (2.0 * at_most * (1.0 - at_most) + 0.1);
                    if m > 0 {
                        // The part of a middle category's likelihood that depends only on its width.
                        let per_width = 1.0 / (cutpoints[m] - cutpoints[m - 1]).exp_m1();
                        let slope = (under.count + PSEUDO_COUNT) * per_width;
                        let curvature = slope * (1.0 + per_width);
                        gradient[place] += slope;
                        gradient[place - 1] -= slope;
                        hessian[at(place, place)] += curvature;
                        hessian[at(place - 1, place - 1)] += curvature;
                        hessian[at(place, place - 1)] -= curvature;
                    }
                }
            }
        }
    }
}

/// The cutpoints, or the intercept.
pub(crate) fn offsets(item: &Item) -> &[f64] {
    match &item.likelihood {
        Likelihood::Ordinal { cutpoints } => cutpoints,
        Likelihood::Gaussian { intercept, .. } => std::slice::from_ref(intercept),
    }
}

/// Adds `change` to the loadings and then the offsets, and keeps them within bounds and in order.
pub(crate) fn nudge(item: &mut Item, mut change: impl Iterator<Item = f64>) {
    item.loadings.iter_mut().zip(&mut change).for_each(|(loading, change)| *loading += change);
    let norm = item.loadings.iter().map(|loading| loading * loading).sum::<f64>().sqrt();
    item.loadings.iter_mut().for_each(|loading| *loading *= MAX_NORM / norm.max(MAX_NORM));
    match &mut item.likelihood {
        Likelihood::Gaussian { intercept, .. } => *intercept += change.next().unwrap_or(0.0),
        Likelihood::Ordinal { cutpoints } => {
            let mut below = None;
            for (cutpoint, change) in cutpoints.iter_mut().zip(change) {
                let floor = below.map_or(f64::NEG_INFINITY, |(old, new): (f64, f64)| {
                    new + (MIN_GAP_KEPT * (*cutpoint - old)).max(MIN_GAP)
                });
                let old = std::mem::replace(cutpoint, (*cutpoint + change).max(floor));
                below = Some((old, *cutpoint));
            }
        }
    }
}
