//! Each item's chance of being shown to the next respondent.

use super::belief::{Belief, Scale, Tally, beliefs, prospects};
use crate::survey::{Crowd, Sampler};
use askfew_engine::{Stream, inclusion_chances};

/// The share of ratings spread evenly, which bounds the weights of the estimates.
const EVEN_SHARE: f64 = 0.2;
const THOMPSON_FLOOR: f64 = 0.01;

#[derive(Debug, Clone, Copy)]
pub struct Allocation {
    pub sampler: Sampler,
    /// The number of items that a respondent rates.
    pub slots: usize,
    pub top: usize,
    pub scale: Scale,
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
            scale: Scale::of(&crowd.codes),
            draws: 2000,
        }
    }

    /// Inclusion probabilities. They sum to the number of slots, or are all 1 in a smaller bank.
    pub fn chances(&self, tallies: &[Tally], random: &mut Stream) -> Vec<f64> {
        let even = (self.slots as f64 / tallies.len() as f64).min(1.0);
        match self.sampler {
            _ if tallies.len() <= self.slots || self.slots == 0 => vec![even; tallies.len()],
            Sampler::Uniform => vec![even; tallies.len()],
            Sampler::Thompson => {
                // The paper starts an item at its author's rating, which is nearly always the top of the scale.
                let belief = |tally: &Tally| Belief {
                    mean: tally.mean().unwrap_or(self.scale.high),
                    sd: (tally.count + 1.0).sqrt().recip(),
                };
                let prospects = prospects(&tallies.iter().map(belief).collect::<Vec<_>>(), 1, self.draws, random);
                let weights: Vec<_> = prospects.iter().map(|one| one.first.max(THOMPSON_FLOOR)).collect();
                inclusion_chances(&weights, self.slots)
            }
            Sampler::Top => {
                let doubt = |p: f64| (p * (1.0 - p)).sqrt() / 2.0 + p * (1.0 - p);
                let prospects = prospects(&beliefs(tallies, self.scale), self.top, self.draws, random);
                // No place is known more finely than one draw, and once all are settled the leaders get the slots.
                let least = |top: f64| (0.01 + top) / self.draws as f64;
                let weights: Vec<_> =
                    prospects.iter().map(|one| doubt(one.top) + doubt(one.first) + least(one.top)).collect();
                let aimed = inclusion_chances(&weights, self.slots);
                aimed.iter().map(|chance| (1.0 - EVEN_SHARE) * chance + EVEN_SHARE * even).collect()
            }
        }
    }
}
