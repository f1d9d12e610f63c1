//! The M step: one Newton step on a question's loadings and cutpoints together.

use super::expectation::Sums;
use super::packed::triangle;
use askfew_engine::{Item, Likelihood};
use nalgebra::{DMatrix, DVector};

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

/// What one item's step needs.
pub(super) struct Inputs<'a> {
    pub index: usize,
    pub first_edge: usize,
    /// The prior precision of the loadings.
    pub prior: DMatrix<f64>,
    pub sums: &'a Sums,
    pub fixed_noise: Option<f64>,
}

/// Moves `item`, and returns the covariance of its loadings. `None` means that the sums were not finite.
pub(super) fn step(
    item: &mut Item,
    Inputs { index, first_edge, prior, sums, fixed_noise }: Inputs,
) -> Option<DMatrix<f64>> {
    let rank = prior.nrows();
    let size = item.loadings.len();
    let offset_count = offsets(item).len();
    let mut hessian = DMatrix::zeros(size + offset_count, size + offset_count);
    let mut gradient = DVector::zeros(size + offset_count);
    for ((a, b), &sum) in triangle(size).zip(sums.curvature.row(index)) {
        let value = f64::from(sum) + if a < rank { prior[(a, b)] } else { DIRECT_RIDGE * f64::from(a == b) };
        hessian[(a, b)] = value;
        hessian[(b, a)] = value;
    }
    for a in 0..size {
        gradient[a] =
            f64::from(sums.pull.row(index)[a]) - (0..size).map(|b| hessian[(b, a)] * item.loadings[b]).sum::<f64>();
    }
    let loading_covariance = hessian.view((0, 0), (rank, rank)).cholesky()?.inverse();

    // A higher cutpoint acts as a lower η, and a higher intercept as a higher one.
    let (sign, first) =
        if matches!(item.likelihood, Likelihood::Ordinal { .. }) { (-1.0, first_edge + 1) } else { (1.0, first_edge) };
    for (place, edge) in (size..size + offset_count).zip(first..) {
        gradient[place] = sums.edges[edge].gradient;
        hessian[(place, place)] = sums.edges[edge].curvature;
        for (a, &sum) in sums.cross.row(edge)[..size].iter().enumerate() {
            hessian[(place, a)] = sign * f64::from(sum);
            hessian[(a, place)] = sign * f64::from(sum);
        }
    }
    match &mut item.likelihood {
        Likelihood::Gaussian { noise, .. } => {
            hessian[(size, size)] += 1.0;
            let squares = sums.squared_residuals[index];
            let count = sums.counts[first_edge];
            *noise = fixed_noise.unwrap_or(((squares + PRIOR_SQUARED_RESIDUAL) / (count + 1.0)).max(MIN_NOISE));
        }
        Likelihood::Ordinal { cutpoints } => {
            for (m, place) in (size..size + offset_count).enumerate() {
                let at_most = 1.0 / (1.0 + (-cutpoints[m]).exp());
                gradient[place] += PSEUDO_COUNT * (1.0 - 2.0 * at_most);
                hessian[(place, place)] += PSEUDO_COUNT * (2.0 * at_most * (1.0 - at_most) + 0.1);
                if m > 0 {
                    // The part of a middle category's likelihood that depends only on its width.
                    let count = sums.counts[first_edge + m] + PSEUDO_COUNT;
                    let width_slope = 1.0 / (cutpoints[m] - cutpoints[m - 1]).exp_m1();
                    gradient[place] += count * width_slope;
                    gradient[place - 1] -= count * width_slope;
                    for (a, b) in [(place, place), (place - 1, place - 1), (place, place - 1), (place - 1, place)] {
                        hessian[(a, b)] += count * width_slope * (1.0 + width_slope) * if a == b { 1.0 } else { -1.0 };
                    }
                }
            }
        }
    }
    let change = hessian.cholesky()?.solve(&gradient);
    let factor = (MAX_STEP / change.amax()).min(1.0);
    nudge(item, change.iter().map(|change| factor * change));
    change.iter().all(|change| change.is_finite()).then_some(loading_covariance)
}

/// The cutpoints, or the intercept.
pub(super) fn offsets(item: &Item) -> &[f64] {
    match &item.likelihood {
        Likelihood::Ordinal { cutpoints } => cutpoints,
        Likelihood::Gaussian { intercept, .. } => std::slice::from_ref(intercept),
    }
}

/// Adds `change` to the loadings and then the offsets, and keeps them within bounds and in order.
pub(super) fn nudge(item: &mut Item, mut change: impl Iterator<Item = f64>) {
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
