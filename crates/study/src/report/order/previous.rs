//! Does an answer depend on the question before it? The lasso has a term for each pair of questions. Each
//! answer has one such term, so its solution is the soft-thresholded mean.

use super::Run;
use std::collections::BTreeMap;

const FOLDS: usize = 10;
/// Penalties, as the standard errors that a pair's mean must exceed. The first keeps no pair.
const PENALTIES: [f64; 12] = [f64::INFINITY, 12.0, 8.0, 6.0, 5.0, 4.5, 4.0, 3.5, 3.0, 2.5, 2.0, 1.0];
/// The sparsest fit is taken whose error is within this many standard errors of the best one's.
const TOLERANCE: f64 = 2.0;
const MIN_ANSWERS: usize = 200;

#[derive(Debug, Clone)]
pub struct PairEffect {
    pub question: usize,
    pub previous: usize,
    pub answers: usize,
    /// In standard deviations, as the lasso shrinks it.
    pub effect: f64,
    /// The same, with no penalty on the pairs that were kept.
    pub unshrunk: f64,
}

/// The count, the sum and the sum of squares of a pair's answers, in each fold.
type Tallies = [[f64; 3]; FOLDS];
/// A held-out tally, and its prediction.
type Held = ([f64; 3], f64);

/// One question's intercept and its effect for each previous question, from their counts and sums.
fn lasso(pairs: &[[f64; 2]], penalty: f64) -> (f64, Vec<f64>) {
    let total = pairs.iter().map(|pair| pair[0]).sum::<f64>().max(1.0);
    let (mut intercept, mut effects) = (0.0, vec![0.0; pairs.len()]);
    for _ in 0..20 {
        intercept = pairs.iter().zip(&effects).map(|([count, sum], effect)| sum - count * effect).sum::<f64>() / total;
        for (effect, [count, sum]) in effects.iter_mut().zip(pairs).filter(|(_, pair)| pair[0] > 0.0) {
            let gap: f64 = sum / count - intercept;
            *effect = (gap.abs() - penalty / count.sqrt()).max(0.0).copysign(gap);
        }
    }
    (intercept, effects)
}

fn without(tallies: &Tallies, fold: usize) -> [f64; 2] {
    let kept = tallies.iter().enumerate().filter(|(index, _)| *index != fold);
    kept.fold([0.0; 2], |[count, sum], (_, tally)| [count + tally[0], sum + tally[1]])
}

/// One for each pair in each fold.
fn held_out(questions: &[Vec<&Tallies>], penalty: f64) -> Vec<Held> {
    let mut cells = Vec::new();
    for (pairs, fold) in questions.iter().flat_map(|pairs| (0..FOLDS).map(move |fold| (pairs, fold))) {
        let (intercept, effects) = lasso(&pairs.iter().map(|pair| without(pair, fold)).collect::<Vec<_>>(), penalty);
        let cell = |(pair, effect): (&&Tallies, f64)| (pair[fold], intercept + effect);
        cells.extend(pairs.iter().zip(effects).map(cell).filter(|cell| cell.0[0] > 0.0));
    }
    cells
}

fn cross_validated(questions: &[Vec<&Tallies>]) -> f64 {
    let loss = |&([count, sum, _], guess): &Held| guess * (count * guess - 2.0 * sum);
    let losses = PENALTIES.map(|penalty| held_out(questions, penalty).iter().map(loss).sum::<f64>());
    let best = (0..PENALTIES.len()).min_by(|&a, &b| losses[a].total_cmp(&losses[b])).unwrap_or(0);
    let reference = held_out(questions, PENALTIES[best]);
    let is_near = |&place: &usize| {
        // The two fits' squared errors on an answer y differ by (a − b)(a + b − 2y).
        let variance = |((tally, a), (_, b)): (Held, &Held)| {
            (a - b).powi(2) * (tally[0] * (a + b).powi(2) - 4.0 * (a + b) * tally[1] + 4.0 * tally[2])
        };
        let variance: f64 = held_out(questions, PENALTIES[place]).into_iter().zip(&reference).map(variance).sum();
        losses[place] - losses[best] <= TOLERANCE * variance.sqrt()
    };
    PENALTIES[(0..best).find(is_near).unwrap_or(best)]
}

/// The pairs that the lasso keeps, the strongest first, and the number of pairs seen. None if too few answers
/// followed a question that chance chose.
pub fn previous_effects(runs: &[Run]) -> Option<(Vec<PairEffect>, usize)> {
    let (mut tallies, mut answers) = (BTreeMap::<usize, BTreeMap<usize, Tallies>>::new(), 0);
    for (index, run) in runs.iter().filter(|run| run.unselected).enumerate() {
        for pair in run.answers.windows(2).filter(|pair| pair[1].1.is_finite()) {
            let (previous, (question, answer)) = (pair[0].0, pair[1]);
            let [count, sum, squares] =
                &mut tallies.entry(question).or_default().entry(previous).or_default()[index % FOLDS];
            (*count, *sum, *squares, answers) = (*count + 1.0, *sum + answer, *squares + answer * answer, answers + 1);
        }
    }
    if answers < MIN_ANSWERS {
        return None;
    }
    let penalty = cross_validated(&tallies.values().map(|pairs| pairs.values().collect()).collect::<Vec<_>>());
    let mut kept = Vec::new();
    for (&question, pairs) in &tallies {
        let totals: Vec<_> = pairs.values().map(|pair| without(pair, FOLDS)).collect();
        let (_, effects) = lasso(&totals, penalty);
        let rest = totals.iter().zip(&effects).filter(|(_, effect)| **effect == 0.0);
        let [count, sum] = rest.fold([0.0; 2], |sums, (total, _)| [sums[0] + total[0], sums[1] + total[1]]);
        for ((&previous, total), effect) in pairs.keys().zip(&totals).zip(effects).filter(|(_, effect)| *effect != 0.0)
        {
            let unshrunk = total[1] / total[0] - sum / count.max(1.0);
            kept.push(PairEffect { question, previous, answers: total[0] as usize, effect, unshrunk });
        }
    }
    kept.sort_by(|a, b| b.effect.abs().total_cmp(&a.effect.abs()));
    Some((kept, tallies.values().map(BTreeMap::len).sum()))
}
