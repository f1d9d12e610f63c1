//! Each item's chance of being shown to the next respondent.

use super::posterior::{MeanPosterior, RatingRange, RatingSums, posteriors, rank_chances};
use crate::survey::{Crowd, Sampler};
use askfew_engine::{Stream, inclusion_chances};

/// The share of ratings spread evenly, which bounds the weights of the estimates.
const EVEN_SHARE: f64 = 0.2;
/// The paper's least weight for an item.
const THOMPSON_FLOOR: f64 = 0.01;
const DRAWS: usize = 2000;
/// Keeps an item that was in no draw's top from a weight of zero, in units of one draw.
const LEAST_WEIGHT: f64 = 0.01;

/// What a rating is worth to an item whose place has chance `p`. The variance of that event favours close calls,
/// and its standard deviation keeps long shots in play.
fn uncertainty(p: f64) -> f64 {
    let variance = p * (1.0 - p);
    variance.sqrt() / 2.0 + variance
}

#[derive(Debug, Clone, Copy)]
pub struct Allocation {
    pub sampler: Sampler,
    /// The number of items that a respondent rates.
    pub slots: usize,
    pub top: usize,
    pub range: RatingRange,
    /// The number of draws from the posterior. Their noise costs a little efficiency and no accuracy,
    /// since items are then drawn with exactly the chances that come out.
    pub draws: usize,
}

impl Allocation {
    pub fn of(crowd: &Crowd) -> Self {
        Self {
            sampler: crowd.sampler,
            slots: crowd.ratings,
            top: crowd.top,
            range: RatingRange::of(&crowd.codes),
            draws: DRAWS,
        }
    }

    /// Inclusion probabilities. They sum to the number of slots, or are all 1 in a smaller bank.
    pub fn chances(&self, sums: &[RatingSums], random: &mut Stream) -> Vec<f64> {
        let even = (self.slots as f64 / sums.len() as f64).min(1.0);
        match self.sampler {
            _ if sums.len() <= self.slots || self.slots == 0 => vec![even; sums.len()],
            Sampler::Uniform => vec![even; sums.len()],
            Sampler::Thompson => {
                // The paper starts an item at its author's rating, which is nearly always the top of the range.
                let posterior = |item: &RatingSums| MeanPosterior {
                    mean: item.mean().unwrap_or(self.range.high),
                    sd: (item.count + 1.0).sqrt().recip(),
                };
                let chances = rank_chances(&sums.iter().map(posterior).collect::<Vec<_>>(), 1, self.draws, random);
                let weights: Vec<_> = chances.iter().map(|one| one.first.max(THOMPSON_FLOOR)).collect();
                inclusion_chances(&weights, self.slots)
            }
            Sampler::Top => {
                let chances = rank_chances(&posteriors(sums, self.range), self.top, self.draws, random);
                // No place is known more finely than one draw, and once all are settled the leaders get the slots.
                let least = |top: f64| (LEAST_WEIGHT + top) / self.draws as f64;
                let weights: Vec<_> =
                    chances.iter().map(|one| uncertainty(one.top) + uncertainty(one.first) + least(one.top)).collect();
                let aimed = inclusion_chances(&weights, self.slots);
                aimed.iter().map(|chance| (1.0 - EVEN_SHARE) * chance + EVEN_SHARE * even).collect()
            }
        }
    }
}
