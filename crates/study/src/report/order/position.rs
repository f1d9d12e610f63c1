//! Does an answer depend on how late its question comes?

use super::Run;
use crate::spread::quantile;
use askfew_engine::stream;
use rand::seq::SliceRandom;
use rayon::prelude::*;

pub const PERMUTATIONS: usize = 200;
const MIN_ANSWERS: usize = 30;

#[derive(Debug, Clone)]
pub struct PositionEffect {
    pub question: usize,
    pub answers: usize,
    /// The answer when asked last less the answer when asked first, in standard deviations.
    pub effect: f64,
    /// The middle 95% of the effects found after shuffling each run.
    pub null: (f64, f64),
    /// The share of shuffles in which any question's effect stood out as far.
    pub p: f64,
}

/// For each question, the slope of its answers on their place within the run, and that slope over its spread by chance.
fn slopes(runs: &[Run], questions: usize, mut shuffle: impl FnMut(&mut [usize])) -> Vec<[f64; 2]> {
    let (mut sums, mut places) = (vec![[0.0; 3]; questions], Vec::new());
    for run in runs {
        let size = run.answers.len() as f64;
        let variance = run.step * run.step * (size * size - 1.0) / 12.0;
        places.clear();
        places.extend(0..run.answers.len());
        shuffle(&mut places);
        for (&(question, answer), &place) in run.answers.iter().zip(&places).filter(|(answer, _)| answer.1.is_finite())
        {
            let (offset, [cross, squares, null]) = (run.step * (place as f64 - 0.5 * (size - 1.0)), sums[question]);
            sums[question] = [cross + offset * answer, squares + offset * offset, null + variance * answer * answer];
        }
    }
    sums.iter().map(|[cross, squares, null]| [cross / squares, cross.abs() / null.sqrt()]).collect()
}

pub fn position_effects(runs: &[Run], questions: usize, seed: u64) -> Vec<PositionEffect> {
    let mut counts = vec![0; questions];
    runs.iter()
        .flat_map(|run| &run.answers)
        .for_each(|&(question, answer)| counts[question] += usize::from(answer.is_finite()));
    let tested = || (0..questions).filter(|&question| counts[question] >= MIN_ANSWERS);
    let shuffled = |index: usize| {
        let mut random = stream(seed, index as u64);
        slopes(runs, questions, |places| places.shuffle(&mut random))
    };
    let (found, nulls): (_, Vec<_>) =
        (slopes(runs, questions, |_| {}), (0..PERMUTATIONS).into_par_iter().map(shuffled).collect());
    let largest: Vec<_> =
        nulls.iter().map(|null| tested().map(|question| null[question][1]).fold(0.0, f64::max)).collect();
    let effect = |question: usize| {
        let ([effect, size], mut null): (_, Vec<_>) =
            (found[question], nulls.iter().map(|null| null[question][0]).collect());
        PositionEffect {
            question,
            answers: counts[question],
            effect,
            null: (quantile(&mut null, 0.025), quantile(&mut null, 0.975)),
            p: (1 + largest.iter().filter(|&&largest| largest >= size).count()) as f64 / (1 + PERMUTATIONS) as f64,
        }
    };
    tested().map(effect).collect()
}
