//! Does an answer depend on the question before it? A lasso has a term for each pair of questions. Each answer has
//! just one such term, so the solution is each pair's mean, soft-thresholded. The penalty is the smallest that keeps
//! no pair in 95% of shuffles (the quantile universal threshold).

use super::{FALSE_ALARMS, PERMUTATIONS, Run};
use askfew_engine::stream;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// The mean of fewer answers is ruled by any rare one, and would raise the penalty for all.
const MIN_PAIR_ANSWERS: usize = 10;

#[derive(Debug, Clone)]
pub struct PairEffect {
    pub question: usize,
    pub previous: usize,
    pub answers: usize,
    /// In standard deviations, as the lasso shrinks it.
    pub effect: f64,
    /// The mean score after this question less the mean after all others.
    pub unshrunk: f64,
}

#[derive(Debug, Clone)]
pub struct PreviousEffects {
    /// The pairs that the lasso keeps, the strongest first.
    pub kept: Vec<PairEffect>,
    /// The number of pairs with enough answers.
    pub tested: usize,
}

/// One question's scores, and the questions that came before them.
#[derive(Clone)]
struct Followers {
    question: usize,
    /// Each previous question with its number of scores, which lie together and in this order.
    previous: Vec<(usize, usize)>,
    scores: Vec<f64>,
}

/// One pair against the rest of its question's answers.
struct Contrast {
    previous: usize,
    answers: usize,
    difference: f64,
    se: f64,
}

impl Followers {
    fn contrasts(&self) -> Vec<Contrast> {
        let total: f64 = self.scores.iter().sum();
        let mut contrasts = Vec::new();
        let mut start = 0;
        for &(previous, answers) in &self.previous {
            let others = self.scores.len() - answers;
            if answers.min(others) >= MIN_PAIR_ANSWERS {
                let sum: f64 = self.scores[start..start + answers].iter().sum();
                let difference = sum / answers as f64 - (total - sum) / others as f64;
                let se = (1.0 / answers as f64 + 1.0 / others as f64).sqrt();
                contrasts.push(Contrast { previous, answers, difference, se });
            }
            start += answers;
        }
        contrasts
    }
}

fn followers(runs: &[Run]) -> Vec<Followers> {
    let mut by_question = BTreeMap::<usize, BTreeMap<usize, Vec<f64>>>::new();
    for pair in runs.iter().filter(|run| run.unselected).flat_map(|run| run.answers.windows(2)) {
        if pair[1].score.is_finite() && !pair[0].is_routed {
            by_question.entry(pair[1].question).or_default().entry(pair[0].question).or_default().push(pair[1].score);
        }
    }
    let gather = |(question, by_previous): (usize, BTreeMap<usize, Vec<f64>>)| Followers {
        question,
        previous: by_previous.iter().map(|(&previous, scores)| (previous, scores.len())).collect(),
        scores: by_previous.into_values().flatten().collect(),
    };
    by_question.into_iter().map(gather).filter(|followers| !followers.contrasts().is_empty()).collect()
}

/// In standard errors.
fn penalty(questions: &[Followers], seed: u64) -> f64 {
    let largest_by_chance = |index: usize| {
        let mut random = stream(!seed, index as u64);
        let mut largest: f64 = 0.0;
        for mut followers in questions.iter().cloned() {
            followers.scores.shuffle(&mut random);
            largest = followers.contrasts().iter().map(|one| one.difference.abs() / one.se).fold(largest, f64::max);
        }
        largest
    };
    let mut largest: Vec<_> = (0..PERMUTATIONS).into_par_iter().map(largest_by_chance).collect();
    largest.sort_by(|a, b| b.total_cmp(a));
    largest[(FALSE_ALARMS * (PERMUTATIONS + 1) as f64) as usize - 1]
}

/// None if no question followed another by chance often enough.
pub fn previous_effects(runs: &[Run], seed: u64) -> Option<PreviousEffects> {
    let questions = followers(runs);
    if questions.is_empty() {
        return None;
    }
    let penalty = penalty(&questions, seed);
    let mut found = PreviousEffects { kept: Vec::new(), tested: 0 };
    for followers in &questions {
        for Contrast { previous, answers, difference, se } in followers.contrasts() {
            found.tested += 1;
            let beyond_penalty = difference.abs() - penalty * se;
            if beyond_penalty > 0.0 {
                let effect = beyond_penalty.copysign(difference);
                found.kept.push(PairEffect {
                    question: followers.question,
                    previous,
                    answers,
                    effect,
                    unshrunk: difference,
                });
            }
        }
    }
    found.kept.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
    Some(found)
}
