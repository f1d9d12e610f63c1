//! Mean ratings with intervals, and the ranking.

use super::posterior::{RatingRange, RatingSums, pooled_variance, posteriors, rank_chances};
use askfew_engine::stream;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The fewest ratings that get an interval.
const MIN_RATINGS: usize = 3;
/// The bank's pooled variance counts as this many of an item's own ratings. Without it, a few equal
/// ratings would give an interval of no width.
const POOLED_RATINGS: f64 = 4.0;
/// Draws from the posterior. They leave a chance of being in the top within about 0.015.
const DRAWS: usize = 4000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rating {
    pub item: usize,
    pub value: f64,
    /// The chance that this respondent had of being shown the item.
    pub chance: f64,
    /// The respondent's survey weight.
    pub weight: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Weighting {
    /// `1/√chance`, which keeps the estimate near normal under adaptive sampling.
    #[default]
    Stabilised,
    /// `1/chance`, as in the paper.
    InverseProbability,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct ItemEstimate {
    /// From 1, by `score`. Items out of the contest have none.
    pub rank: Option<usize>,
    /// The posterior mean, which shrinks an item with few ratings towards the bank's mean.
    pub score: Option<f64>,
    pub top_chance: Option<f64>,
    pub ratings: usize,
    pub mean: Option<f64>,
    pub se: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

/// An estimate for each item. `competes` says which items may have a place. Nothing has one until one of those
/// has been rated.
pub fn estimates(
    competes: &[bool],
    ratings: &[Rating],
    range: RatingRange,
    top: usize,
    weighting: Weighting,
) -> Vec<ItemEstimate> {
    let mut by_item = vec![Vec::new(); competes.len()];
    ratings.iter().filter(|one| one.chance > 0.0 && one.weight > 0.0).for_each(|one| by_item[one.item].push(*one));
    let summed = |ratings: &Vec<Rating>| RatingSums::weighted(ratings.iter().map(|one| (one.value, one.weight)));
    let sums: Vec<_> = by_item.iter().map(summed).collect();
    let pooled = pooled_variance(&sums, range);
    let mut estimates: Vec<_> =
        by_item.iter().map(|ratings| weighted_mean(ratings, pooled, range, weighting)).collect();
    let mut order: Vec<_> = (0..competes.len()).filter(|&item| competes[item]).collect();
    if order.iter().all(|&item| by_item[item].is_empty()) {
        return estimates;
    }

    let posteriors = posteriors(&sums, range);
    estimates.iter_mut().zip(&posteriors).for_each(|(estimate, posterior)| estimate.score = Some(posterior.mean));
    order.sort_by(|&a, &b| posteriors[b].mean.total_cmp(&posteriors[a].mean));
    let contest: Vec<_> = order.iter().map(|&item| posteriors[item]).collect();
    for (place, chances) in rank_chances(&contest, top, DRAWS, &mut stream(0, 0)).into_iter().enumerate() {
        estimates[order[place]].rank = Some(place + 1);
        estimates[order[place]].top_chance = Some((chances.top * 1e3).round() / 1e3);
    }
    estimates
}

fn weighted_mean(ratings: &[Rating], pooled: f64, range: RatingRange, weighting: Weighting) -> ItemEstimate {
    let weight = |one: &Rating| match weighting {
        Weighting::Stabilised => one.weight / one.chance.sqrt(),
        Weighting::InverseProbability => one.weight / one.chance,
    };
    let weights: f64 = ratings.iter().map(weight).sum();
    let mean = ratings.iter().map(|one| weight(one) * one.value).sum::<f64>() / weights;
    let estimate = ItemEstimate { ratings: ratings.len(), mean: (weights > 0.0).then_some(mean), ..Default::default() };
    if ratings.len() < MIN_RATINGS {
        return estimate;
    }
    // The sandwich variance, moderated by the pooled one.
    let squared_weights: f64 = ratings.iter().map(|one| weight(one).powi(2)).sum();
    let squared_residuals: f64 = ratings.iter().map(|one| (weight(one) * (one.value - mean)).powi(2)).sum();
    let effective_count = weights * weights / squared_weights;
    let degrees_of_freedom = effective_count - 1.0 + POOLED_RATINGS;
    let own_squares = effective_count * squared_residuals / squared_weights;
    let variance = (own_squares + POOLED_RATINGS * pooled) / degrees_of_freedom;
    let se = (variance / effective_count).sqrt();
    let margin = se * StudentsT::new(0.0, 1.0, degrees_of_freedom).map_or(f64::INFINITY, |t| t.inverse_cdf(0.975));
    ItemEstimate {
        se: Some(se),
        low: Some((mean - margin).max(range.low)),
        high: Some((mean + margin).min(range.high)),
        ..estimate
    }
}
