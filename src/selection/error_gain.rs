//! The default rule: how much each question would lower the expected squared error of the predictions.

use crate::bank::Bank;
use crate::forecast::Forecast;
use crate::model::MAX_RANK;
use crate::outlook::{Layout, Outlook, add_products, column, combine, dot_of_columns};
use crate::posterior::add_scaled;
use crate::scoring::ScoringKey;

/// `gain(q) = Var(y_q) + information_q · w_qᵀ G w_q`, where `G` sums `slope² v vᵀ` over the other
/// unanswered questions. Answered questions have empty forecasts. `scratch` holds two columns.
pub(super) fn on_questions(
    layout: &Layout,
    outlook: &Outlook,
    forecasts: &[Forecast],
    gains: &mut [f64],
    scratch: &mut [f64],
) {
    let (stakes, work) = scratch.split_at_mut(gains.len());
    for ((stake, forecast), importance) in stakes.iter_mut().zip(forecasts).zip(&layout.importance) {
        *stake = importance * forecast.slope * forecast.slope;
    }
    gains.fill(0.0);
    // G is symmetric, so each row is built and used as far as its diagonal.
    let mut row = [0.0; MAX_RANK];
    for factor in 0..layout.loadings.ncols() {
        for ((work, stake), loading) in work.iter_mut().zip(&*stakes).zip(column(&layout.loadings, factor)) {
            *work = 2.0 * stake * loading;
        }
        for (other, entry) in row[..=factor].iter_mut().enumerate() {
            *entry = dot_of_columns(work, column(&layout.loadings, other));
        }
        row[factor] *= 0.5;
        combine(work, &outlook.directions, &row[..=factor]);
        add_products(gains, work, column(&outlook.directions, factor));
    }
    let own = stakes.iter().zip(&outlook.variances).zip(&layout.importance);
    for ((gain, forecast), ((stake, variance), importance)) in gains.iter_mut().zip(forecasts).zip(own) {
        *gain = importance * forecast.variance + forecast.information * (*gain - stake * variance * variance);
    }
}

/// The mean expected squared error over the bank, weighted by importance.
pub(super) fn question_error(layout: &Layout, forecasts: &[Forecast]) -> f64 {
    let total: f64 =
        forecasts.iter().zip(&layout.importance).map(|(forecast, weight)| weight * forecast.variance).sum();
    total / layout.importance.iter().sum::<f64>().max(f64::MIN_POSITIVE)
}

/// How well the scale scores are known.
pub(super) struct ScaleErrors {
    /// The mean of their expected squared errors, each on [-1, 1].
    pub mean_error: f64,
    /// Whether every scale with a `stop_at_se` has reached it.
    pub meet_their_stops: bool,
}

/// The gain of a question is its squared covariance with each scale score, over its own variance. A scale that has
/// reached its `stop_at_se` draws no more questions, unless `stop_at` asks for more.
pub(super) fn on_scales(
    bank: &Bank,
    outlook: &Outlook,
    forecasts: &[Forecast],
    gains: &mut [f64],
    scratch: &mut [f64],
) -> ScaleErrors {
    let design = bank.design();
    let (shared, own) = scratch.split_at_mut(gains.len());
    let mut errors = ScaleErrors { mean_error: 0.0, meet_their_stops: true };
    gains.fill(0.0);
    for (scale, ScoringKey { keys, .. }) in design.scales.iter().enumerate() {
        let weight = |&(item, key): &(usize, f64)| key * bank.items()[item].half_range();
        let reach: f64 = keys.iter().map(|key| weight(key).abs()).sum();
        let direction = &mut [0.0; MAX_RANK][..bank.model().rank()];
        let mut error = 0.0;
        own.fill(0.0);
        for key @ &(item, _) in keys {
            let (weight, Forecast { variance, slope, .. }) = (weight(key) / reach, forecasts[item]);
            add_scaled(direction, weight * slope, &bank.items()[item].loadings);
            own[item] += weight * (variance - slope * slope * outlook.variances[item]);
            error += weight * own[item];
        }
        error += outlook.posterior.belief(direction).variance;
        errors.mean_error += error / design.scales.len() as f64;
        if let Some(&stop) = design.stop_at_se.get(scale).filter(|&&stop| stop > 0.0) {
            let is_met = error * reach * reach <= stop * stop;
            errors.meet_their_stops &= is_met;
            if is_met && design.stop_at == 0.0 {
                continue;
            }
        }
        combine(shared, &outlook.directions, direction);
        for (((gain, forecast), shared), own) in gains.iter_mut().zip(forecasts).zip(&*shared).zip(&*own) {
            *gain += (forecast.slope * shared + own).powi(2) / forecast.variance.max(1e-12);
        }
    }
    errors
}
