//! Mean ratings with intervals, and the ranking.

use super::belief::{Scale, Tally, beliefs, pooled_variance, prospects};
use askfew_engine::stream;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// The fewest ratings that get an interval.
const MIN_RATINGS: usize = 3;
/// The bank's pooled variance counts as this many of an item's own ratings. Without it, a few equal
/// ratings would give an interval of no width.
const POOLED_RATINGS: f64 = 4.0;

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
pub struct Estimate {
    /// From 1, by `score`. Items out of the contest have none.
    pub rank: Option<usize>,
    /// The posterior mean, which shrinks an item with few ratings towards the bank's mean.
    pub score: f64,
    pub top_chance: Option<f64>,
    pub ratings: usize,
    pub mean: Option<f64>,
    pub se: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

/// An estimate for each item. `ranked` says which items compete for a place.
pub fn estimates(ranked: &[bool], ratings: &[Rating], scale: Scale, top: usize, weighting: Weighting) -> Vec<Estimate> {
    let mut by_item = vec![Vec::new(); ranked.len()];
    ratings.iter().filter(|one| one.chance > 0.0 && one.weight > 0.0).for_each(|one| by_item[one.item].push(*one));
    let tallies: Vec<_> =
        by_item.iter().map(|ratings| Tally::weighted(ratings.iter().map(|one| (one.value, one.weight)))).collect();
    let (pooled, beliefs) = (pooled_variance(&tallies, scale), beliefs(&tallies, scale));
    let mut estimates: Vec<_> = by_item
        .iter()
        .zip(&beliefs)
        .map(|(ratings, belief)| Estimate { score: belief.mean, ..weighted_mean(ratings, pooled, scale, weighting) })
        .collect();

    let mut order: Vec<_> = (0..ranked.len()).filter(|&item| ranked[item]).collect();
    order.sort_by(|&a, &b| beliefs[b].mean.total_cmp(&beliefs[a].mean));
    let contest: Vec<_> = order.iter().map(|&item| beliefs[item]).collect();
    for (place, (&item, prospect)) in order.iter().zip(prospects(&contest, top, 4000, &mut stream(0, 0))).enumerate() {
        (estimates[item].rank, estimates[item].top_chance) =
            (Some(place + 1), Some((prospect.top * 1e3).round() / 1e3));
    }
    estimates
}

fn weighted_mean(ratings: &[Rating], pooled: f64, scale: Scale, weighting: Weighting) -> Estimate {
    let weight = |one: &Rating| match weighting {
        Weighting::Stabilised => one.weight / one.chance.sqrt(),
        Weighting::InverseProbability => one.weight / one.chance,
    };
    let sum = |term: &dyn Fn(f64, f64) -> f64| ratings.iter().map(|one| term(one.value, weight(one))).sum::<f64>();
    let (total, square) = (sum(&|_, w| w), sum(&|_, w| w * w));
    let mean = sum(&|y, w| w * y) / total;
    let estimate = Estimate { ratings: ratings.len(), mean: (total > 0.0).then_some(mean), ..Estimate::default() };
    if ratings.len() < MIN_RATINGS {
        return estimate;
    }
    // The sandwich variance, moderated by the pooled one.
    let effective = total * total / square;
    let freedom = effective - 1.0 + POOLED_RATINGS;
    let variance = (effective * sum(&|y, w| (w * (y - mean)).powi(2)) / square + POOLED_RATINGS * pooled) / freedom;
    let se = (variance / effective).sqrt();
    let reach = se * StudentsT::new(0.0, 1.0, freedom).map_or(f64::INFINITY, |t| t.inverse_cdf(0.975));
    Estimate {
        se: Some(se),
        low: Some((mean - reach).max(scale.low)),
        high: Some((mean + reach).min(scale.high)),
        ..estimate
    }
}
