//! Crowd items in the factor model, which then predicts them for people who never saw them.

use super::{Results, State};
use crate::error::Result;
use crate::sample::Sample;
use crate::survey::{MAX_QUESTIONS, Survey};
use askfew_engine::{Bank, Design, Item, Model, QuestionSettings};
use std::cmp::Reverse;

/// With fewer ratings than this, an item's loadings are mostly noise.
pub const MIN_MODELLED_RATINGS: usize = 30;

/// Adds each well-rated item to the bank as a question, and its ratings to the sample, whose last rows
/// are the dataset's. Items are drawn without regard to a person's answers, so this biases nothing.
/// Returns the number added.
pub fn widen(survey: &mut Survey, sample: &mut Sample, results: &Results) -> usize {
    let items = &results.dataset.crowd.items;
    let mut counts = vec![0; items.len()];
    results.by_case.iter().flatten().for_each(|rating| counts[rating.item] += 1);
    let qualifies = |&item: &usize| items[item].state == State::Active && counts[item] >= MIN_MODELLED_RATINGS;
    let mut chosen: Vec<_> = (0..items.len()).filter(qualifies).collect();
    chosen.sort_by_key(|&item| Reverse(counts[item]));
    chosen.truncate(MAX_QUESTIONS.saturating_sub(sample.width));

    let mut columns = vec![None; items.len()];
    for (added, &item) in chosen.iter().enumerate() {
        columns[item] = Some(sample.width + added);
        survey.bank.push(results.crowd.rating(&items[item].id, &items[item].text));
    }
    let width = sample.width + chosen.len();
    let first = sample.len() - results.by_case.len();
    let mut answers = vec![f64::NAN; sample.len() * width];
    for (row, answers) in answers.chunks_mut(width.max(1)).enumerate() {
        answers[..sample.width].copy_from_slice(sample.row(row));
        for rating in row.checked_sub(first).into_iter().flat_map(|case| &results.by_case[case]) {
            if let Some(column) = columns[rating.item] {
                answers[column] = rating.value;
            }
        }
    }
    sample.width = width;
    sample.answers = answers;
    chosen.len()
}

/// A model that holds crowd items as a bank, and the place in that bank of each of `today`'s questions.
pub(super) fn as_bank(model: &Model, today: &Bank) -> Result<(Bank, Vec<Option<usize>>)> {
    let mut questions = Vec::new();
    let mut places = vec![None; today.question_count()];
    let mut rest = &model.items[..];
    while !rest.is_empty() {
        let starts_here = |&question: &usize| {
            let items = &today.items()[today.items_of(question)];
            let is_same = |(own, next): (&Item, &Item)| own.id == next.id && own.codes == next.codes;
            items.len() <= rest.len() && items.iter().zip(rest).all(is_same)
        };
        let mut settings = QuestionSettings::default();
        if let Some(question) = (0..today.question_count()).find(starts_here) {
            settings.coding = today.coding(question).clone();
            places[question] = Some(questions.len());
        }
        rest = &rest[settings.coding.width()..];
        questions.push(settings);
    }
    Ok((Bank::new(model.clone(), Design { questions, ..Design::default() })?, places))
}
