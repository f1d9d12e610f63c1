use crate::bank::Bank;
use crate::prediction::Prediction;
use crate::random::inclusion_chances;

/// The part of each question's chance that is uniform, whatever the model believes of it.
const UNIFORM_PART: f64 = 0.5;

/// Each question's chance of being among `count` checks, which is zero unless it is `unasked`. Leaning
/// towards the least certain predictions narrows the toplines. Without a model the draw is uniform.
pub fn check_chances(bank: &Bank, predictions: &[Prediction], unasked: &[bool], count: usize) -> Vec<f64> {
    let open = || (0..unasked.len()).filter(|&item| unasked[item]);
    let doubt = |item: usize| match bank.model().rank() {
        0 => 1.0,
        _ => predictions[item].variance / bank.items()[item].half_range().powi(2),
    };
    let leaning = inclusion_chances(&open().map(doubt).collect::<Vec<_>>(), count);
    let uniform = (count as f64 / leaning.len() as f64).min(1.0);
    let mut chances = vec![0.0; unasked.len()];
    for (item, leaning) in open().zip(leaning) {
        chances[item] = UNIFORM_PART * uniform + (1.0 - UNIFORM_PART) * leaning;
    }
    chances
}
