//! Does an answer depend on how late its question comes? Its score is regressed on its place within its run.

use super::{PERMUTATIONS, Run, p_value};
use crate::spread::quantile;
use askfew_engine::stream;
use rand::seq::SliceRandom;
use rayon::prelude::*;

const MIN_ANSWERS: usize = 30;

#[derive(Debug, Clone)]
pub struct PositionEffect {
    pub question: usize,
    pub answers: usize,
    /// How many places lie between the first and last question of its usual run. Nothing is known beyond that.
    pub places: f64,
    /// The answer when asked that many places later less the answer when asked first, in standard deviations.
    pub effect: f64,
    /// The middle 95% of the effects found after shuffling each run.
    pub null: (f64, f64),
    /// The share of shuffles in which any question's effect stood out as far.
    pub p: f64,
}

/// One question's regression. `x` is a place, counted from the middle of its run, and `y` a score.
#[derive(Debug, Clone, Copy, Default)]
struct Regression {
    answers: usize,
    /// `Σ x·y`
    cross: f64,
    /// The variance of `cross` over shuffles.
    null_variance: f64,
    /// `Σ Var(x)`, to which a long run adds most.
    spread: f64,
    /// The same, with each term times the places that its run spans.
    spread_by_span: f64,
}

impl Regression {
    fn places(&self) -> f64 {
        (self.spread_by_span / self.spread).round()
    }

    fn effect(&self) -> f64 {
        self.places() * self.cross / self.spread
    }

    fn z_score(&self) -> f64 {
        self.cross.abs() / self.null_variance.sqrt()
    }
}

fn regressions(runs: &[Run], questions: usize, mut shuffle: impl FnMut(&mut [usize])) -> Vec<Regression> {
    let mut regressions = vec![Regression::default(); questions];
    let mut places = Vec::new();
    for run in runs {
        let length = run.answers.len() as f64;
        let span = length - 1.0;
        let variance_of_place = (length * length - 1.0) / 12.0;
        places.clear();
        places.extend(0..run.answers.len());
        shuffle(&mut places);
        for (answer, &place) in run.answers.iter().zip(&places).filter(|(answer, _)| answer.score.is_finite()) {
            let sums = &mut regressions[answer.question];
            sums.answers += 1;
            sums.cross += (place as f64 - 0.5 * span) * answer.score;
            sums.null_variance += variance_of_place * answer.score * answer.score;
            sums.spread += variance_of_place;
            sums.spread_by_span += variance_of_place * span;
        }
    }
    regressions
}

pub fn position_effects(runs: &[Run], questions: usize, seed: u64) -> Vec<PositionEffect> {
    let found = regressions(runs, questions, |_| {});
    let tested: Vec<_> = (0..questions).filter(|&question| found[question].answers >= MIN_ANSWERS).collect();
    let shuffled = |index: usize| {
        let mut random = stream(seed, index as u64);
        regressions(runs, questions, |places| places.shuffle(&mut random))
    };
    let nulls: Vec<_> = (0..PERMUTATIONS).into_par_iter().map(shuffled).collect();
    let largest = |null: &Vec<Regression>| tested.iter().map(|&question| null[question].z_score()).fold(0.0, f64::max);
    let largest_by_chance: Vec<_> = nulls.iter().map(largest).collect();
    let effect = |&question: &usize| {
        let mut by_chance: Vec<_> = nulls.iter().map(|null| null[question].effect()).collect();
        PositionEffect {
            question,
            answers: found[question].answers,
            places: found[question].places(),
            effect: found[question].effect(),
            null: (quantile(&mut by_chance, 0.025), quantile(&mut by_chance, 0.975)),
            p: p_value(found[question].z_score(), &largest_by_chance),
        }
    };
    tested.iter().map(effect).collect()
}
