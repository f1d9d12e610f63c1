use super::posterior::{MeanPosterior, rank_chances};
use super::*;
use crate::survey::Sampler;
use askfew_engine::{draw_with_chances, stream};
use rand::RngExt;
use statrs::distribution::{ContinuousCDF, Normal};

const RANGE: RatingRange = RatingRange { low: 1.0, high: 5.0 };

fn sums(items: usize) -> Vec<RatingSums> {
    let mut random = stream(3, 0);
    let tally = |item: usize| {
        let mut tally = RatingSums::default();
        (0..item % 7 * 5).for_each(|_| tally.add(random.random_range(1 + item % 3..=5) as f64));
        tally
    };
    (0..items).map(tally).collect()
}

fn chances(sampler: Sampler, items: usize, slots: usize) -> Vec<f64> {
    Allocation { sampler, slots, top: 10, range: RANGE, draws: 300 }.chances(&sums(items), &mut stream(1, 0))
}

#[test]
fn items_are_drawn_as_often_as_their_chances_say() {
    for sampler in [Sampler::Top, Sampler::Thompson] {
        let (chances, people) = (chances(sampler, 40, 8), 40_000.0);
        let (mut counts, mut random) = (vec![0.0; 40], stream(2, 0));
        for _ in 0..people as usize {
            let drawn = draw_with_chances(&chances, &mut random);
            assert_eq!(drawn.len(), 8);
            drawn.into_iter().for_each(|item| counts[item] += 1.0);
        }
        assert!(
            chances.iter().any(|high| chances.iter().any(|low| *high > 3.0 * low)),
            "{chances:?} are too even to tell"
        );
        for (count, chance) in counts.iter().zip(&chances) {
            assert!((count / people - chance).abs() <= 4.0 * (chance * (1.0 - chance) / people).sqrt() + 1e-9);
        }
    }
}

#[test]
fn any_size_of_bank_fills_the_slots_and_starves_no_item() {
    for sampler in [Sampler::Top, Sampler::Thompson, Sampler::Uniform] {
        for items in [0, 1, 3, 8, 9, 5000] {
            let chances = chances(sampler, items, 8);
            assert!((chances.iter().sum::<f64>() - items.min(8) as f64).abs() < 1e-6);
            assert!(chances.iter().all(|&chance| chance > 0.0 && chance <= 1.0));
        }
    }
}

#[test]
fn thompson_with_one_slot_is_the_papers_formula() {
    let tally = |count: f64, mean: f64| RatingSums { count, sum: count * mean, squares: count * (mean * mean + 1.0) };
    let allocation = Allocation { sampler: Sampler::Thompson, slots: 1, top: 1, range: RANGE, draws: 200_000 };
    let chances = allocation.chances(&[tally(9.0, 4.0), tally(4.0, 3.7), tally(99.0, 1.0)], &mut stream(1, 0));
    let first = Normal::standard().cdf(0.3 / (0.1f64 + 0.2).sqrt());
    for (chance, weight) in chances.iter().zip([first, 1.0 - first, 0.01]) {
        assert!((chance - weight / 1.01).abs() < 0.004, "{chances:?}");
    }
}

#[test]
fn equal_items_share_the_top_equally() {
    for one in rank_chances(&[MeanPosterior { mean: 3.0, sd: 1.0 }; 8], 3, 40_000, &mut stream(1, 0)) {
        assert!((one.top - 3.0 / 8.0).abs() < 0.01 && (one.first - 1.0 / 8.0).abs() < 0.01);
    }
}

#[test]
fn weighted_means_match_a_worked_example() {
    let rating = |value, chance, weight| Rating { item: 0, value, chance, weight };
    let ratings = [rating(5.0, 0.25, 1.0), rating(2.0, 1.0, 1.0), rating(1.0, 1.0, 3.0)];
    let mean = |weighting| estimates(&[true], &ratings, RANGE, 1, weighting)[0].mean.unwrap();
    assert!((mean(Weighting::Stabilised) - 15.0 / 6.0).abs() < 1e-12);
    assert!((mean(Weighting::InverseProbability) - 25.0 / 8.0).abs() < 1e-12);
}

#[test]
fn one_lucky_rating_does_not_win() {
    let many = |item, values: [f64; 4]| {
        (0..200).map(move |at| Rating { item, value: values[at % 4], chance: 0.5, weight: 1.0 })
    };
    let lucky = Rating { item: 3, value: 5.0, chance: 0.01, weight: 1.0 };
    let ratings: Vec<_> = many(0, [5.0, 5.0, 4.0, 2.0])
        .chain(many(1, [1.0, 3.0, 3.0, 5.0]))
        .chain(many(2, [1.0, 2.0, 4.0, 4.0]))
        .chain([lucky])
        .collect();
    let found = estimates(&[true, true, false, true], &ratings, RANGE, 1, Weighting::Stabilised);
    assert_eq!(found.iter().map(|one| one.rank).collect::<Vec<_>>(), [Some(1), Some(3), None, Some(2)]);
    assert_eq!((found[3].mean, found[3].low), (Some(5.0), None));
}

#[test]
fn half_the_respondents_find_as_good_a_top_ten_and_the_intervals_cover() {
    let scenario = |size| Scenario {
        truth: Truth::Invented { codes: vec![1.0, 2.0, 3.0, 4.0, 5.0] },
        items: 100,
        arrival: 400,
        slots: 8,
        top: 10,
        sizes: vec![size],
        refresh: 20,
        runs: 100,
        weighting: Weighting::Stabilised,
        seed: 1,
    };
    let (ours, papers) = (&simulate(&scenario(820), Sampler::Top)[0], &simulate(&scenario(1640), Sampler::Thompson)[0]);
    assert!(ours.top_shortfall <= papers.top_shortfall, "{ours:?} {papers:?}");
    for coverage in [ours.coverage, ours.late_coverage, papers.coverage, papers.late_coverage] {
        assert!((0.93..=0.97).contains(&coverage), "{ours:?} {papers:?}");
    }
}
