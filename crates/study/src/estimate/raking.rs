//! Raking, or iterative proportional fitting: the weights are scaled to each variable's targets in turn, until all
//! are met at once. An interview with no value for a variable is not scaled for that one.

use super::levels::{is_band, levels};
use crate::dataset::{Dataset, Variable};
use crate::error::{Error, Result, listed, quoted};
use crate::meaning::{is_same_text, later_names};
use crate::notice::{Notice, Subject};
use crate::page::{counted, decimal};
use indexmap::IndexMap;

const MAX_ROUNDS: usize = 500;
/// Raking ends when no share is further than this from its target, or the miss has stopped shrinking.
const TOLERANCE: f64 = 1e-9;
/// A miss of less than a twentieth of a point shows in no table.
const NOTICEABLE: f64 = 5e-4;
const MIN_WEIGHT: f64 = 1e-12;

/// One variable's targets.
pub(super) struct Margin {
    name: String,
    shares: Vec<f64>,
    /// For each of the dataset's cases, the place of its value among the targets.
    pub places: Vec<Option<usize>>,
}

impl Margin {
    pub fn new(
        dataset: &Dataset,
        name: &str,
        targets: &IndexMap<String, f64>,
        cases: &[usize],
        notes: &mut Vec<Notice>,
    ) -> Result<Self> {
        let levels = levels(dataset, name, cases)?;
        let formerly = match dataset.variable(name) {
            Ok(Variable::Question(question)) => &dataset.questions[question].formerly,
            _ => &IndexMap::new(),
        };
        let names: Vec<_> = targets.keys().map(|target| later_names(target, formerly)).collect();
        let mut places = vec![None; dataset.cases.len()];
        let mut untargeted = Vec::new();
        for level in &levels {
            let named = |text: &str| names.iter().position(|names| names.iter().any(|name| is_same_text(name, text)));
            match named(&level.label).or_else(|| named(&level.value)) {
                Some(place) => level.cases.iter().for_each(|&index| places[index] = Some(place)),
                None => untargeted.push(quoted(&level.label)),
            }
        }
        let unmet = targets.keys().enumerate().filter(|(place, _)| !places.contains(&Some(*place)));
        // One band that cannot be read leaves all the others unmet too, so it is the one to name.
        if let Some((_, value)) = unmet.min_by_key(|(_, value)| is_band(value)) {
            let found = levels.into_iter().map(|level| level.label).collect();
            return Err(Error::EmptyTarget { variable: name.into(), value: value.clone(), found });
        }
        let unplaced = cases.iter().filter(|&&index| places[index].is_none()).count();
        if unplaced > 0 {
            let values =
                if untargeted.is_empty() { String::new() } else { format!(" (such as {})", listed(untargeted)) };
            let interviews = counted(unplaced, "interview");
            let text =
                format!("For {interviews}, {name} is unknown or has no target{values}, so raking passes it over.");
            notes.push(Notice::info(Subject::Variable(name.into()), text));
        }
        let total: f64 = targets.values().sum();
        Ok(Self { name: name.into(), shares: targets.values().map(|share| share / total).collect(), places })
    }

    pub fn width(&self) -> usize {
        self.shares.len()
    }

    /// The weighted share at each value, among the interviews that have one.
    fn found(&self, cases: &[(usize, f64)]) -> Vec<f64> {
        let mut sums = vec![0.0; self.width()];
        for &(index, weight) in cases {
            if let Some(place) = self.places[index] {
                sums[place] += weight;
            }
        }
        let total: f64 = sums.iter().sum();
        sums.into_iter().map(|sum| sum / total).collect()
    }

    fn largest_miss(&self, cases: &[(usize, f64)]) -> f64 {
        self.found(cases).iter().zip(&self.shares).map(|(found, target)| (found - target).abs()).fold(0.0, f64::max)
    }

    /// The share of the weight that lies with interviews that have no target.
    fn unplaced_share(&self, cases: &[(usize, f64)]) -> f64 {
        let unplaced = cases.iter().filter(|&&(index, _)| self.places[index].is_none());
        unplaced.map(|(_, weight)| weight).sum::<f64>() / cases.iter().map(|(_, weight)| weight).sum::<f64>()
    }

    /// Those with no target are scaled to the share `unplaced`, if there is one.
    fn scale(&self, cases: &mut [(usize, f64)], unplaced: Option<f64>) {
        let odds = |share: f64| share / (1.0 - share);
        let found = self.found(cases);
        let unplaced_factor = unplaced.map_or(1.0, |share| odds(share) / odds(self.unplaced_share(cases)));
        for (index, weight) in cases {
            let factor = self.places[*index].map_or(unplaced_factor, |place| self.shares[place] / found[place]);
            // Targets that contradict each other drive some weights towards zero, which they must never reach.
            *weight = (*weight * factor).max(MIN_WEIGHT);
        }
    }
}

/// Rakes positive weights, which end with a mean of 1, and from `least` to `most` times it. Returns a warning if the
/// targets could not be met.
pub(super) fn rake(cases: &mut [(usize, f64)], margins: &[Margin], least: f64, most: f64) -> Option<Notice> {
    let mut untrimmed = cases.to_vec();
    repeat_until_met(&mut untrimmed, margins, |cases| margins.iter().for_each(|margin| margin.scale(cases, None)));
    // Those with no target keep the share that they have without trimming. Otherwise a target beyond the limits would
    // be met by piling weight on them.
    let unplaced: Vec<_> = margins.iter().map(|margin| margin.unplaced_share(&untrimmed)).collect();
    repeat_until_met(cases, margins, |cases| {
        margins.iter().zip(&unplaced).for_each(|(margin, &share)| margin.scale(cases, Some(share)));
        trim(cases, least, most);
    });

    let misses = margins.iter().map(|margin| (&margin.name, margin.largest_miss(cases)));
    let missed: Vec<_> = misses
        .filter(|&(_, miss)| miss > NOTICEABLE)
        .map(|(name, miss)| format!("{name} by {} points", decimal(100.0 * miss, 1)))
        .collect();
    let text = format!(
        "Raking missed the targets of {}. Widen min_weight and max_weight under [weighting], or merge rare values.",
        listed(&missed)
    );
    (!missed.is_empty()).then(|| Notice::warning(Subject::Setting("weighting.targets".into()), text))
}

fn repeat_until_met(cases: &mut [(usize, f64)], margins: &[Margin], round: impl Fn(&mut [(usize, f64)])) {
    let mut last_miss = f64::INFINITY;
    for _ in 0..MAX_ROUNDS {
        round(cases);
        let miss = margins.iter().map(|margin| margin.largest_miss(cases)).fold(0.0, f64::max);
        if miss < TOLERANCE || (last_miss - miss).abs() < TOLERANCE * miss {
            break;
        }
        last_miss = miss;
    }
}

/// Brings the weights within the limits, and scales those in between so that the mean is 1.
fn trim(cases: &mut [(usize, f64)], least: f64, most: f64) {
    let count = cases.len() as f64;
    let mean = cases.iter().map(|(_, weight)| weight).sum::<f64>() / count;
    cases.iter_mut().for_each(|(_, weight)| *weight /= mean);
    // Each pass holds more weights at a limit, until none is beyond one.
    while cases.iter().any(|(_, weight)| !(least..=most).contains(weight)) {
        cases.iter_mut().for_each(|(_, weight)| *weight = weight.clamp(least, most));
        let is_free = |weight: f64| least < weight && weight < most;
        let weights = || cases.iter().map(|&(_, weight)| weight);
        let free: f64 = weights().filter(|&weight| is_free(weight)).sum();
        let held: f64 = weights().filter(|&weight| !is_free(weight)).sum();
        let factor = (count - held) / free;
        if !(factor > 0.0 && factor.is_finite()) {
            break;
        }
        cases.iter_mut().filter(|(_, weight)| is_free(*weight)).for_each(|(_, weight)| *weight *= factor);
    }
}
