//! The rules of optimal design, which narrow the factors' covariance `S`. Asking `q` is expected to
//! turn it into `S − information_q · w_q w_qᵀ`.

use super::forecast::Forecast;
use super::outlook::{Outlook, add_products, column};
use crate::bank::Bank;
use crate::likelihood::{Evidence, Normal};
use crate::logistic::SIGMOID;
use crate::posterior::Posterior;

/// Squarings of the covariance in the search for its largest eigenvalue.
const SQUARINGS: i32 = 24;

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
    let before = spectral_norm(outlook.posterior.clone());
    for (item, gain) in gains.iter_mut().enumerate().filter(|(_, gain)| **gain > 0.0) {
        let direction: Vec<f64> =
            (0..outlook.directions.ncols()).map(|factor| outlook.directions[(item, factor)]).collect();
        let mut after = outlook.posterior.clone();
        after.absorb(&direction, Evidence { slope: 0.0, curvature: forecasts[item].information });
        *gain = 1e-5 * *gain + before - spectral_norm(after);
    }
}

/// Repeated squaring, which adds far less to the download than an eigensolver.
fn spectral_norm(mut power: Posterior) -> f64 {
    let (rank, mut log_norm) = (power.mean.len(), 0.0);
    let mut squared = power.covariance.clone();
    for squaring in 0..SQUARINGS {
        let trace = power.covariance.trace().max(f64::MIN_POSITIVE);
        log_norm += trace.ln() / 2f64.powi(squaring);
        power.covariance.iter_mut().for_each(|entry| *entry /= trace);
        for (index, target) in squared.as_mut_slice().chunks_exact_mut(rank.max(1)).enumerate() {
            power.project(column(&power.covariance, index), target);
        }
        std::mem::swap(&mut power.covariance, &mut squared);
    }
    log_norm.exp()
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
