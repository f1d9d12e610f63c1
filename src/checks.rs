//! Checks are the questions drawn at random at the end of the bank. Toplines rest on their known chances.

use crate::bank::Bank;
use crate::prediction::Prediction;
use crate::random::inclusion_chances;

/// Each question's chance of being among `count` checks, given the items' `predictions` from before the first.
/// A question can be drawn if it is `unasked` and applies. A follow-up has the chance of the question that it follows.
///
/// Leaning towards the least certain predictions narrows the toplines. Without a model the draw is uniform.
pub fn check_chances(bank: &Bank, predictions: &[Prediction], unasked: &[bool], count: usize) -> Vec<f64> {
    let questions = 0..bank.question_count();
    let is_candidate = |&question: &usize| unasked[question] && bank.root_of(question) == question;
    let candidates: Vec<usize> = questions.clone().filter(is_candidate).collect();
    let boost = |question: usize| bank.design().questions[question].boost.unwrap_or(1.0);
    let size = |&question: &usize| boost(question) * variance(bank, predictions, question);
    let sizes: Vec<f64> = candidates.iter().map(size).collect();

    let leaning = inclusion_chances(&sizes, count);
    let uniform = (count as f64 / candidates.len() as f64).min(1.0);
    let uniform_part = bank.design().uniform_part;
    let mut chances = vec![0.0; questions.len()];
    for (&question, leaning) in candidates.iter().zip(leaning) {
        chances[question] = uniform_part * uniform + (1.0 - uniform_part) * leaning;
    }
    for question in questions {
        chances[question] = chances[bank.root_of(question)];
    }
    chances
}

/// The mean variance of the question's items, with their codes on [-1, 1].
fn variance(bank: &Bank, predictions: &[Prediction], question: usize) -> f64 {
    if bank.model().rank() == 0 {
        return 1.0;
    }
    let items = bank.items_of(question);
    let scaled = |item: usize| predictions[item].variance / bank.items()[item].half_range().powi(2);
    items.clone().map(scaled).sum::<f64>() / items.len() as f64
}
