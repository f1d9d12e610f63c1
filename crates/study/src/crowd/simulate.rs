//! Whole studies with known true means, for choosing a size and a sampler.

use super::estimate::{ItemEstimate, Rating, Weighting, estimates};
use super::posterior::{RatingRange, RatingSums};
use super::sampler::Allocation;
use crate::survey::Sampler;
use askfew_engine::{Stream, draw_with_chances, stream};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde::Serialize;
use statrs::distribution::{ContinuousCDF, Normal};

/// Fewer draws from the posterior than in the field, since a simulation publishes thousands of snapshots.
const DRAWS: usize = 400;
/// The latent opinion of invented items, in shares of the rating range.
const INVENTED_CENTRE: f64 = 0.6;
const INVENTED_BETWEEN_SD: f64 = 0.125;
const INVENTED_WITHIN_SD: f64 = 0.35;

/// Where the items' true ratings come from.
#[derive(Debug, Clone)]
pub enum Truth {
    /// A normal opinion, rounded to the nearest code. On a scale of 1 to 5 the true means have a
    /// standard deviation of about 0.4, and an item's ratings one of about 1.2.
    Invented { codes: Vec<f64> },
    /// Real ratings for each item, which simulated respondents repeat at random.
    Observed(Vec<Vec<f64>>),
}

#[derive(Debug, Clone)]
pub struct Scenario {
    pub truth: Truth,
    pub items: usize,
    /// The items arrive evenly during this many respondents, but for enough seeds to fill the slots.
    pub arrival: usize,
    pub slots: usize,
    pub top: usize,
    /// The numbers of respondents at which to score, rising.
    pub sizes: Vec<usize>,
    /// The number of respondents who share a snapshot.
    pub refresh: usize,
    pub runs: usize,
    pub weighting: Weighting,
    pub seed: u64,
}

/// Averages over the runs. A shortfall is the true mean of the best items less that of those ranked best.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Performance {
    pub sampler: Sampler,
    pub respondents: usize,
    pub top_shortfall: f64,
    pub top_shortfall_se: f64,
    /// The share of the true top that the ranking finds.
    pub top_found: f64,
    pub first_shortfall: f64,
    pub first_shortfall_se: f64,
    /// The share of 95% intervals that hold the true mean.
    pub coverage: f64,
    /// The same for the last quarter of the items to arrive.
    pub late_coverage: f64,
    /// The mean half-width of the intervals of the items ranked in the top.
    pub top_margin: f64,
}

/// An item's possible ratings, with the chance of each.
struct Opinion(Vec<(f64, f64)>);

impl Opinion {
    fn mean(&self) -> f64 {
        self.0.iter().map(|(value, chance)| value * chance).sum()
    }

    fn draw(&self, random: &mut Stream) -> f64 {
        let mut left: f64 = random.random();
        let passed = self.0.iter().take_while(|(_, chance)| {
            left -= chance;
            left >= 0.0
        });
        self.0[passed.count().min(self.0.len() - 1)].0
    }
}

impl Truth {
    fn range(&self) -> RatingRange {
        match self {
            Self::Invented { codes } => RatingRange::of(codes),
            Self::Observed(items) => {
                let all = || items.iter().flatten().copied();
                RatingRange { low: all().fold(f64::INFINITY, f64::min), high: all().fold(f64::NEG_INFINITY, f64::max) }
            }
        }
    }

    fn opinions(&self, count: usize, random: &mut Stream) -> Vec<Opinion> {
        let mut opinions: Vec<_> = match self {
            Self::Invented { codes } => (0..count).map(|_| invent(codes, random)).collect(),
            Self::Observed(items) => items.sample(random, count).map(|ratings| observe(ratings)).collect(),
        };
        opinions.shuffle(random);
        opinions
    }
}

fn invent(codes: &[f64], random: &mut Stream) -> Opinion {
    let RatingRange { low, high } = RatingRange::of(codes);
    let centre = low + (high - low) * (INVENTED_CENTRE + INVENTED_BETWEEN_SD * random.sample::<f64, _>(StandardNormal));
    let below = |edge: usize| match edge {
        0 => 0.0,
        _ if edge == codes.len() => 1.0,
        _ => Normal::standard()
            .cdf(((codes[edge - 1] + codes[edge]) / 2.0 - centre) / (INVENTED_WITHIN_SD * (high - low))),
    };
    Opinion(codes.iter().enumerate().map(|(place, &code)| (code, below(place + 1) - below(place))).collect())
}

fn observe(ratings: &[f64]) -> Opinion {
    let mut sorted = ratings.to_vec();
    sorted.sort_by(f64::total_cmp);
    Opinion(sorted.chunk_by(|a, b| a == b).map(|same| (same[0], same.len() as f64 / ratings.len() as f64)).collect())
}

/// One run at one size.
struct Score {
    top: f64,
    found: f64,
    first: f64,
    margin: f64,
    /// For each item with an interval, whether it came late and whether the interval covers.
    intervals: Vec<(bool, bool)>,
}

fn score(means: &[f64], estimates: &[ItemEstimate], top: usize) -> Score {
    let top = top.min(estimates.len());
    let mut best = means.to_vec();
    best.sort_by(|a, b| b.total_cmp(a));
    let within =
        |places| estimates.iter().zip(means).filter(move |(one, _)| one.rank.is_some_and(|rank| rank <= places));
    let shortfall = |places: usize| {
        (best[..places].iter().sum::<f64>() - within(places).map(|(_, mean)| mean).sum::<f64>()).max(0.0)
            / places as f64
    };
    let margins: Vec<_> = within(top).filter_map(|(one, _)| Some((one.high? - one.low?) / 2.0)).collect();
    let interval = |(item, one): (usize, &ItemEstimate)| {
        Some((4 * item >= 3 * estimates.len(), (one.low?..=one.high?).contains(&means[item])))
    };
    Score {
        top: shortfall(top),
        found: within(top).filter(|&(_, &mean)| mean >= best[top - 1]).count() as f64 / top as f64,
        first: shortfall(1),
        margin: margins.iter().sum::<f64>() / margins.len() as f64,
        intervals: estimates.iter().enumerate().filter_map(interval).collect(),
    }
}

fn run(scenario: &Scenario, sampler: Sampler, run: u64) -> Vec<Score> {
    // Every sampler meets the same items in the same order.
    let opinions = scenario.truth.opinions(scenario.items, &mut stream(scenario.seed, 2 * run));
    let means: Vec<_> = opinions.iter().map(Opinion::mean).collect();
    let random = &mut stream(scenario.seed, 2 * run + 1);
    let &Scenario { slots, top, arrival, .. } = scenario;
    let range = scenario.truth.range();
    let allocation = Allocation { sampler, slots, top, range, draws: DRAWS };
    let seeds = slots.min(means.len());
    let mut sums = Vec::new();
    let mut ratings = Vec::new();
    let mut chances = Vec::new();
    let mut scores = Vec::new();
    for person in 0..scenario.sizes.last().copied().unwrap_or(0) {
        if person % scenario.refresh == 0 {
            let arrived = ((means.len() - seeds) * person).checked_div(arrival).unwrap_or(means.len());
            sums.resize((seeds + arrived).min(means.len()), RatingSums::default());
            chances = allocation.chances(&sums, random);
        }
        for item in draw_with_chances(&chances, random) {
            let value = opinions[item].draw(random);
            sums[item].add(value);
            ratings.push(Rating { item, value, chance: chances[item], weight: 1.0 });
        }
        if scenario.sizes.contains(&(person + 1)) {
            let estimates = estimates(&vec![true; sums.len()], &ratings, range, top, scenario.weighting);
            scores.push(score(&means, &estimates, top));
        }
    }
    scores
}

/// A row for each size. The ranking and intervals are the ones that a report prints.
pub fn simulate(scenario: &Scenario, sampler: Sampler) -> Vec<Performance> {
    let runs: Vec<_> = (0..scenario.runs as u64).into_par_iter().map(|number| run(scenario, sampler, number)).collect();
    let summarise = |(size, &respondents): (usize, &usize)| {
        let scores = || runs.iter().map(|scores| &scores[size]);
        let average = |part: fn(&Score) -> f64| {
            let count = runs.len() as f64;
            let mean = scores().map(part).sum::<f64>() / count;
            (mean, (scores().map(|one| (part(one) - mean).powi(2)).sum::<f64>() / (count * (count - 1.0))).sqrt())
        };
        let coverage = |late_only: bool| {
            let intervals = || scores().flat_map(|one| &one.intervals).filter(|(late, _)| *late || !late_only);
            intervals().filter(|(_, covers)| *covers).count() as f64 / intervals().count() as f64
        };
        let (top_shortfall, top_shortfall_se) = average(|one| one.top);
        let (first_shortfall, first_shortfall_se) = average(|one| one.first);
        Performance {
            sampler,
            respondents,
            top_shortfall,
            top_shortfall_se,
            top_found: average(|one| one.found).0,
            first_shortfall,
            first_shortfall_se,
            coverage: coverage(false),
            late_coverage: coverage(true),
            top_margin: average(|one| one.margin).0,
        }
    };
    scenario.sizes.iter().enumerate().map(summarise).collect()
}

#[cfg(test)]
#[test]
fn invented_items_have_the_stated_spread() {
    let opinions = Truth::Invented { codes: vec![1.0, 2.0, 3.0, 4.0, 5.0] }.opinions(4000, &mut stream(1, 0));
    let average = |part: &dyn Fn(&Opinion) -> f64| opinions.iter().map(part).sum::<f64>() / 4000.0;
    let between = average(&|one| one.mean().powi(2)) - average(&Opinion::mean).powi(2);
    let within = average(&|one| one.0.iter().map(|(value, chance)| chance * (value - one.mean()).powi(2)).sum());
    assert!((between.sqrt() - 0.4).abs() < 0.03 && (within.sqrt() - 1.2).abs() < 0.04, "{between} {within}");
}
