//! What the ratings so far say about each item's mean.

use askfew_engine::Stream;
use rand::RngExt;
use rand_distr::StandardNormal;

/// The ends of the rating scale.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
}

impl Scale {
    pub fn of(codes: &[f64]) -> Self {
        Self { low: codes.first().copied().unwrap_or(0.0), high: codes.last().copied().unwrap_or(1.0) }
    }
}

/// An item's ratings, summed.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub count: f64,
    pub sum: f64,
    pub squares: f64,
}

impl Tally {
    pub fn add(&mut self, rating: f64) {
        *self = Self { count: self.count + 1.0, sum: self.sum + rating, squares: self.squares + rating * rating };
    }

    /// From ratings and their weights. The count is Kish's effective one.
    pub(super) fn weighted(ratings: impl Iterator<Item = (f64, f64)>) -> Self {
        let [total, square, sum, squares] = ratings.fold([0.0; 4], |[total, square, sum, squares], (y, w)| {
            [total + w, square + w * w, sum + w * y, squares + w * y * y]
        });
        let unit = if square > 0.0 { total / square } else { 0.0 };
        Self { count: total * unit, sum: sum * unit, squares: squares * unit }
    }

    pub(super) fn mean(&self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }
}

/// A normal posterior for an item's mean rating.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Belief {
    pub mean: f64,
    pub sd: f64,
}

/// Guesses from the scale count as this many observations, which matters only in a study's first minutes.
const GUESSES: f64 = 3.0;

/// The variance of ratings around their item's mean.
pub(super) fn pooled_variance(tallies: &[Tally], scale: Scale) -> f64 {
    let rated = || tallies.iter().filter(|tally| tally.count > 0.0);
    let within: f64 = rated().map(|tally| (tally.squares - tally.sum * tally.sum / tally.count).max(0.0)).sum();
    let freedom: f64 = rated().map(|tally| tally.count - 1.0).sum();
    (within + GUESSES * (0.3 * (scale.high - scale.low)).powi(2)) / (freedom + GUESSES)
}

/// Posteriors under a prior that is learned from the whole bank by EM.
pub(super) fn beliefs(tallies: &[Tally], scale: Scale) -> Vec<Belief> {
    let noise = pooled_variance(tallies, scale);
    let guess = Belief { mean: (scale.low + scale.high) / 2.0, sd: (scale.high - scale.low) / 7.0 };
    let posterior = |prior: Belief, tally: &Tally| {
        let precision = prior.sd.powi(-2) + tally.count / noise;
        Belief { mean: (prior.mean * prior.sd.powi(-2) + tally.sum / noise) / precision, sd: precision.sqrt().recip() }
    };
    let mut prior = guess;
    for _ in 0..25 {
        let rated: Vec<_> =
            tallies.iter().filter(|tally| tally.count > 0.0).map(|tally| posterior(prior, tally)).collect();
        if rated.is_empty() {
            break;
        }
        let mean = rated.iter().map(|belief| belief.mean).sum::<f64>() / rated.len() as f64;
        let spread: f64 = rated.iter().map(|belief| (belief.mean - mean).powi(2) + belief.sd.powi(2)).sum();
        prior = Belief { mean, sd: ((spread + GUESSES * guess.sd.powi(2)) / (rated.len() as f64 + GUESSES)).sqrt() };
    }
    tallies.iter().map(|tally| posterior(prior, tally)).collect()
}

/// An item's chances of being among the best and of being the very best.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Prospect {
    pub top: f64,
    pub first: f64,
}

pub(super) fn prospects(beliefs: &[Belief], top: usize, draws: usize, random: &mut Stream) -> Vec<Prospect> {
    let (top, share) = (top.min(beliefs.len()), 1.0 / draws as f64);
    let mut prospects = vec![Prospect::default(); beliefs.len()];
    // The best so far, falling. Most items fail the first comparison, so this beats a selection.
    let mut best: Vec<(f64, usize)> = Vec::with_capacity(top + 1);
    for _ in 0..if top == 0 { 0 } else { draws } {
        best.clear();
        for (item, belief) in beliefs.iter().enumerate() {
            let value = belief.mean + belief.sd * random.sample::<f64, _>(StandardNormal);
            if best.len() < top || value > best[top - 1].0 {
                best.insert(best.partition_point(|&(other, _)| other > value), (value, item));
                best.truncate(top);
            }
        }
        best.iter().for_each(|&(_, item)| prospects[item].top += share);
        prospects[best[0].1].first += share;
    }
    prospects.iter().map(|one| Prospect { top: one.top.min(1.0), first: one.first.min(1.0) }).collect()
}
