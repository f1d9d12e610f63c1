//! Numbers that cannot belong with the rest, such as a phone number typed as an age.
//!
//! A value is judged by the gap between it and the next one in, and not by its distance from the middle. A true long
//! tail, such as income's, thins out gradually, and the longer it is the wider a gap must be to count.

use std::ops::RangeInclusive;

/// An outlier lies at least this many times as far from the median as any ordinary value does.
const MIN_RATIO: f64 = 5.0;
/// A rare stratum can rightly weigh several times as much as any other.
const MIN_WEIGHT_RATIO: f64 = 10.0;
/// No tail is long enough to excuse this ratio.
const MAX_RATIO: f64 = 1000.0;
/// In a Pareto tail, the logarithm of the last gap is exponential, with Hill's index as its mean. It exceeds this
/// many means about once in a thousand samples.
const TAIL_MEANS: f64 = 7.0;
/// The values from which the length of the tail is estimated, at most and at least.
const MAX_TAIL: usize = 20;
const MIN_TAIL: usize = 3;
/// Beyond this, squares and sums lose every ordinary value to rounding.
const MAX_MAGNITUDE: f64 = 1e15;

/// The range that holds every value but the outliers. No range holds NaN or infinity.
pub fn plausible_range(values: impl Iterator<Item = f64>) -> RangeInclusive<f64> {
    let values = usable(values);
    let median = lower_median(&values);
    let distances = values.iter().map(|value| (value - median).abs()).collect();
    let reach = reach(distances, median.abs().max(1.0), MIN_RATIO);
    (median - reach).max(-MAX_MAGNITUDE)..=(median + reach).min(MAX_MAGNITUDE)
}

/// As `plausible_range`, for survey weights, which are measured from zero.
pub fn plausible_weights(weights: impl Iterator<Item = f64>) -> RangeInclusive<f64> {
    0.0..=reach(usable(weights), 0.0, MIN_WEIGHT_RATIO).min(MAX_MAGNITUDE)
}

/// Whether `odd` values among `all` are few enough to be slips, and not the nature of the variable.
pub fn are_few(odd: usize, all: usize) -> bool {
    odd <= most_outliers(all) && 2 * odd < all
}

fn most_outliers(count: usize) -> usize {
    (0.5 * (count as f64).sqrt()).ceil() as usize
}

fn usable(values: impl Iterator<Item = f64>) -> Vec<f64> {
    values.filter(|value| value.abs() <= MAX_MAGNITUDE).collect()
}

fn lower_median(values: &[f64]) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.to_vec().select_nth_unstable_by(last / 2, f64::total_cmp).1
}

/// A distance inside the innermost gap that is too wide, or infinity. Where too few distances are left to show a
/// tail, only the widest gap counts, and is measured from `unit` at least.
fn reach(mut distances: Vec<f64>, unit: f64, min_ratio: f64) -> f64 {
    distances.retain(|&distance| distance > 0.0);
    distances.sort_unstable_by(|a, b| b.total_cmp(a));
    let limit_after = |outliers: usize| {
        let rest = &distances[outliers..];
        let farthest = rest.first().copied().unwrap_or(0.0);
        let limit = match tail_index(rest) {
            Some(index) => farthest * (TAIL_MEANS * index).exp().clamp(min_ratio, MAX_RATIO),
            None => farthest.max(unit) * MAX_RATIO,
        };
        (limit > 0.0 && distances[outliers - 1] > limit).then_some(limit)
    };
    (1..=most_outliers(distances.len())).rev().find_map(limit_after).unwrap_or(f64::INFINITY)
}

/// Hill's estimate from distances in falling order: near 0 for a short tail, and near 1 for a very long one.
fn tail_index(distances: &[f64]) -> Option<f64> {
    let count = (distances.len() / 2).min(MAX_TAIL);
    let log_excess = |distance: &f64| (distance / distances[count]).ln();
    (count >= MIN_TAIL).then(|| distances[..count].iter().map(log_excess).sum::<f64>() / count as f64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::RngExt;
    use rand_distr::{LogNormal, Pareto};

    #[test]
    fn slips_are_found_among_few_or_many() {
        for count in [3, 12, 40, 5000] {
            for slip in [5_551_234_567.0, 99_999.0, -99_999.0, 1e308, f64::INFINITY, f64::NAN] {
                let ages = || (0..count).map(|person| f64::from(18 + person * 37 % 70));
                let range = plausible_range(ages().chain([slip]));
                assert!(!range.contains(&slip) && ages().all(|age| range.contains(&age)), "{slip} among {count}");
            }
        }
        assert!(!plausible_range([0.0; 50].into_iter().chain([1e9])).contains(&1e9));
        assert!(!plausible_weights([1.0; 50].into_iter().chain([1e9, 1e9])).contains(&1e9));
        assert!(plausible_weights([0.8, 1.2].repeat(50).into_iter().chain([8.0])).contains(&8.0));
    }

    #[test]
    fn true_long_tails_stay() {
        let mut random = askfew_engine::stream(1, 0);
        let mut trimmed = 0;
        for survey in 0..900 {
            let draw = |_| match survey % 3 {
                0 => random.sample(LogNormal::new(10.0, 1.2).unwrap()),
                1 => random.sample(Pareto::new(20_000.0, 1.5).unwrap()),
                _ => f64::from(random.random_bool(0.2)) * random.sample(LogNormal::new(4.0, 1.5).unwrap()),
            };
            let incomes: Vec<f64> = (0..500).map(draw).collect();
            let range = plausible_range(incomes.iter().copied());
            trimmed += usize::from(!incomes.iter().all(|income| range.contains(income)));
        }
        assert!(trimmed <= 5, "{trimmed}");
    }
}
