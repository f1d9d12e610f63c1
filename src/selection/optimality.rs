//! The rules of optimal design, which narrow the factors' covariance `S`. Asking `q` is expected to
//! turn it into `S − information_q · w_q w_qᵀ`.

use crate::bank::Bank;
use crate::forecast::Forecast;
use crate::logistic::SIGMOID;
use crate::normal::{Evidence, Normal};
use crate::outlook::{Outlook, add_products, column, combine};
use crate::posterior::dot;
use nalgebra::DMatrix;

const MAX_SWEEPS: usize = 30;

/// The fall in the trace.
pub(super) fn trace(outlook: &Outlook, forecasts: &[Forecast], gains: &mut [f64]) {
    gains.fill(0.0);
    for factor in 0..outlook.directions.ncols() {
        let direction = column(&outlook.directions, factor);
        add_products(gains, direction, direction);
    }
    gains.iter_mut().zip(forecasts).for_each(|(gain, forecast)| *gain *= forecast.information);
}

/// The share by which the determinant falls.
pub(super) fn determinant(outlook: &Outlook, forecasts: &[Forecast], gains: &mut [f64]) {
    for ((gain, forecast), variance) in gains.iter_mut().zip(forecasts).zip(&outlook.variances) {
        *gain = forecast.information * variance;
    }
}

/// The fall in the largest eigenvalue. While several directions tie for largest no question lowers
/// it, so the trace breaks ties.
pub(super) fn largest_eigenvalue(outlook: &Outlook, forecasts: &[Forecast], gains: &mut [f64]) {
    trace(outlook, forecasts, gains);
    let axes = principal_axes(&outlook.posterior.covariance);
    let (rank, count) = (axes.ncols(), gains.len());
    let (mut values, mut reach) = (vec![0.0; rank], vec![0.0; rank * count]);
    let (mut first, mut second) = (0.0f64, 0.0f64);
    for (axis, (value, reach)) in values.iter_mut().zip(reach.chunks_exact_mut(count)).enumerate() {
        *value = dot(column(&axes, axis), column(&axes, axis)).sqrt();
        (first, second) = (first.max(*value), second.max(first.min(*value)));
        combine(reach, &outlook.directions, column(&axes, axis));
        reach.iter_mut().for_each(|reach| *reach = (*reach / *value).powi(2));
    }
    // The new largest eigenvalue lies between the old first two, at the root of the secular equation.
    for (item, (gain, forecast)) in gains.iter_mut().zip(forecasts).enumerate() {
        let (mut low, mut high) = (second, first);
        while high - low > 1e-9 * first {
            let middle = 0.5 * (low + high);
            let terms =
                values.iter().zip(reach.chunks_exact(count)).map(|(value, reach)| reach[item] / (value - middle));
            *(if forecast.information * terms.sum::<f64>() < 1.0 { &mut low } else { &mut high }) = middle;
        }
        *gain = 1e-5 * *gain + first - high;
    }
}

/// A covariance's eigenvectors as columns, each as long as its eigenvalue. One-sided Jacobi rotations add
/// far less to the download than a general eigensolver.
fn principal_axes(covariance: &DMatrix<f64>) -> DMatrix<f64> {
    let (mut axes, rank) = (covariance.clone(), covariance.nrows());
    for _ in 0..MAX_SWEEPS {
        let mut turned = false;
        for later in 1..rank {
            let (before, after) = axes.as_mut_slice().split_at_mut(later * rank);
            let right = &mut after[..rank];
            for left in before.chunks_exact_mut(rank) {
                let (shared, own, other) = (dot(left, right), dot(left, left), dot(right, right));
                if shared * shared > 1e-22 * own * other {
                    let gap = (other - own) / (2.0 * shared);
                    let tangent = 1f64.copysign(gap) / (gap.abs() + (1.0 + gap * gap).sqrt());
                    let cosine = 1.0 / (1.0 + tangent * tangent).sqrt();
                    for (a, b) in left.iter_mut().zip(right.iter_mut()) {
                        (*a, *b) = (cosine * (*a - tangent * *b), cosine * (*b + tangent * *a));
                    }
                    turned = true;
                }
            }
        }
        if !turned {
            break;
        }
    }
    axes
}

/// The fall in the trace of the Laplace approximation: the prior, plus each answer's observed information
/// and the candidate's Fisher information, all at the current estimate. `None` is an answer still to come.
pub(super) fn fisher(
    bank: &Bank,
    prior: &Outlook,
    current: &Outlook,
    answers: impl Iterator<Item = (usize, Option<f64>)>,
    gains: &mut [f64],
) {
    let at = |item: usize| Normal { mean: current.means[item], variance: 0.0 };
    let expected = |item: usize| bank.layout.shapes[item].forecast(at(item), &SIGMOID).information;
    let widened =
        |information: f64, outlook: &Outlook, item: usize| information / (1.0 + information * outlook.variances[item]);
    let mut laplace = prior.clone();
    for (item, code) in answers {
        let information =
            code.map_or_else(|| expected(item), |code| bank.items()[item].evidence(code, at(item)).curvature);
        laplace.absorb(&bank.layout, item, Evidence { slope: 0.0, curvature: widened(information, &laplace, item) });
    }
    let forecast = |item| Forecast { information: widened(expected(item), &laplace, item), ..Forecast::default() };
    trace(&laplace, &(0..gains.len()).map(forecast).collect::<Vec<_>>(), gains);
}
