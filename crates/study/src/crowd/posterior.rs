//! What the ratings so far say about each item's mean: a normal hierarchical model, fitted by empirical Bayes.

use askfew_engine::Stream;
use rand::RngExt;
use rand_distr::StandardNormal;

/// Guesses from the scale count as this many observations, which matters only in a study's first minutes.
const GUESSES: f64 = 3.0;
/// The guessed standard deviation of one item's ratings, as a share of the range: 1.2 on a scale of 1 to 5.
const GUESSED_WITHIN_SD: f64 = 0.3;
/// The same for the items' means.
const GUESSED_BETWEEN_SD: f64 = 1.0 / 7.0;
const EM_STEPS: usize = 25;

/// The ends of the rating scale.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RatingRange {
    pub low: f64,
    pub high: f64,
}

impl RatingRange {
    pub fn of(codes: &[f64]) -> Self {
        Self { low: codes.first().copied().unwrap_or(0.0), high: codes.last().copied().unwrap_or(1.0) }
    }

    fn width(self) -> f64 {
        self.high - self.low
    }
}

/// The sufficient statistics of an item's ratings.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct RatingSums {
    pub count: f64,
    pub sum: f64,
    pub squares: f64,
}

impl RatingSums {
    pub fn add(&mut self, rating: f64) {
        self.merge(Self { count: 1.0, sum: rating, squares: rating * rating });
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
    }

    /// From ratings and their weights. The count is Kish's effective one.
    pub(super) fn weighted(ratings: impl Iterator<Item = (f64, f64)>) -> Self {
        let mut sums = Self::default();
        let mut squared_weights = 0.0;
        for (rating, weight) in ratings {
            sums.merge(Self { count: weight, sum: weight * rating, squares: weight * rating * rating });
            squared_weights += weight * weight;
        }
        let unit = if squared_weights > 0.0 { sums.count / squared_weights } else { 0.0 };
        Self { count: sums.count * unit, sum: sums.sum * unit, squares: sums.squares * unit }
    }

    pub(super) fn mean(&self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }
}

/// A normal distribution for an item's mean rating.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MeanPosterior {
    pub mean: f64,
    pub sd: f64,
}

/// The variance of ratings around their item's mean.
pub(super) fn pooled_variance(sums: &[RatingSums], range: RatingRange) -> f64 {
    let rated = || sums.iter().filter(|item| item.count > 0.0);
    let within: f64 = rated().map(|item| (item.squares - item.sum * item.sum / item.count).max(0.0)).sum();
    let degrees_of_freedom: f64 = rated().map(|item| item.count - 1.0).sum();
    (within + GUESSES * (GUESSED_WITHIN_SD * range.width()).powi(2)) / (degrees_of_freedom + GUESSES)
}

/// Posteriors under a prior that is learned from the whole bank by EM.
pub(super) fn posteriors(sums: &[RatingSums], range: RatingRange) -> Vec<MeanPosterior> {
    let noise = pooled_variance(sums, range);
    let guess = MeanPosterior { mean: (range.low + range.high) / 2.0, sd: GUESSED_BETWEEN_SD * range.width() };
    let updated = |prior: MeanPosterior, item: &RatingSums| {
        let precision = prior.sd.powi(-2) + item.count / noise;
        let mean = (prior.mean * prior.sd.powi(-2) + item.sum / noise) / precision;
        MeanPosterior { mean, sd: precision.sqrt().recip() }
    };
    let mut prior = guess;
    for _ in 0..EM_STEPS {
        let rated: Vec<_> = sums.iter().filter(|item| item.count > 0.0).map(|item| updated(prior, item)).collect();
        if rated.is_empty() {
            break;
        }
        let mean = rated.iter().map(|item| item.mean).sum::<f64>() / rated.len() as f64;
        let between: f64 = rated.iter().map(|item| (item.mean - mean).powi(2) + item.sd.powi(2)).sum();
        let variance = (between + GUESSES * guess.sd.powi(2)) / (rated.len() as f64 + GUESSES);
        prior = MeanPosterior { mean, sd: variance.sqrt() };
    }
    sums.iter().map(|item| updated(prior, item)).collect()
}

/// An item's chances of being among the best and of being the very best.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct RankChances {
    pub top: f64,
    pub first: f64,
}

pub(super) fn rank_chances(
    posteriors: &[MeanPosterior],
    top: usize,
    draws: usize,
    random: &mut Stream,
) -> Vec<RankChances> {
    let top = top.min(posteriors.len());
    let mut chances = vec![RankChances::default(); posteriors.len()];
    if top == 0 {
        return chances;
    }
    let share = 1.0 / draws as f64;
    // The best so far, falling. Most items fail the first comparison, so this beats a selection.
    let mut best: Vec<(f64, usize)> = Vec::with_capacity(top + 1);
    for _ in 0..draws {
        best.clear();
        for (item, posterior) in posteriors.iter().enumerate() {
            let value = posterior.mean + posterior.sd * random.sample::<f64, _>(StandardNormal);
            if best.len() < top || value > best[top - 1].0 {
                best.insert(best.partition_point(|&(other, _)| other > value), (value, item));
                best.truncate(top);
            }
        }
        best.iter().for_each(|&(_, item)| chances[item].top += share);
        chances[best[0].1].first += share;
    }
    chances.iter().map(|one| RankChances { top: one.top.min(1.0), first: one.first.min(1.0) }).collect()
}
