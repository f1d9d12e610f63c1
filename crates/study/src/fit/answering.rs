//! What a model records of each question besides its loadings: how often it is skipped, how long it takes, and how
//! many answers it was fitted to.

use super::chains::item_ranges;
use super::{FittedAnswers, Options};
use crate::dataset::Dataset;
use crate::record::Status;
use crate::sample::Sample;
use crate::survey::Survey;
use askfew_engine::Item;

/// A question that few were shown is taken to be skipped about as often as the others, as if by this many people.
const PRIOR_SHOWINGS: f64 = 1.0;
/// The median of fewer times is no better than the guess from the question's words.
const MIN_TIMES: usize = 10;
/// No question is read and answered faster, whatever a log says.
const MIN_SECONDS: f64 = 0.5;

#[derive(Debug, Clone, Copy, Default)]
struct Showings {
    shown: f64,
    skipped: f64,
}

/// The answers to each item in the sample's first `rows` rows.
pub(super) fn answers(sample: &Sample, rows: usize) -> Vec<FittedAnswers> {
    let mut counts = vec![0; sample.width];
    let mut sums = vec![0.0; sample.width];
    for (item, code) in (0..rows).flat_map(|row| sample.answered(row)) {
        counts[item] += 1;
        sums[item] += code;
    }
    let summary = |(count, sum): (usize, f64)| FittedAnswers { count, mean: (count > 0).then(|| sum / count as f64) };
    counts.into_iter().zip(sums).map(summary).collect()
}

/// The sample's last rows are the `field`'s, and the others a pilot's.
pub(super) fn set_skip_rates(items: &mut [Item], survey: &Survey, sample: &Sample, field: Option<&Dataset>) {
    let pilot_rows = sample.len() - field.map_or(0, |field| field.cases.len());
    let mut showings = in_pilot(survey, &answers(sample, pilot_rows));
    let mut usual_rate = 0.0;
    if let Some(field) = field {
        add_field(&mut showings, field);
        let shown: f64 = showings.iter().map(|one| one.shown).sum();
        usual_rate = showings.iter().map(|one| one.skipped).sum::<f64>() / shown.max(1.0);
    }
    for (range, Showings { shown, skipped }) in item_ranges(survey).into_iter().zip(showings) {
        let rate = (skipped + PRIOR_SHOWINGS * usual_rate) / (shown + PRIOR_SHOWINGS);
        items[range].iter_mut().for_each(|item| item.skip_rate = rate);
    }
}

/// A table does not say what was shown, and can be blank by design. So every question is taken to have been shown as
/// often as the one that was answered most, and one with a condition only to those who answered it.
fn in_pilot(survey: &Survey, answers: &[FittedAnswers]) -> Vec<Showings> {
    let most = |answers: &[FittedAnswers]| answers.iter().map(|one| one.count).max().unwrap_or(0) as f64;
    let shown_to_all = most(answers);
    let mut showings = Vec::new();
    for (question, range) in survey.bank.iter().zip(item_ranges(survey)) {
        let answered = most(&answers[range]);
        let shown = if question.show_if.is_some() { answered } else { shown_to_all };
        showings.push(Showings { shown, skipped: shown - answered });
    }
    showings
}

/// A log does say. A question that was never asked, or was still on the screen, was not skipped.
fn add_field(showings: &mut [Showings], field: &Dataset) {
    let bank_size = field.versions[0].survey.bank.len();
    for seen in field.readable().flat_map(|case| &case.log) {
        let question = seen.question as usize;
        if question < bank_size && seen.status != Status::Shown {
            showings[question].shown += 1.0;
            showings[question].skipped += f64::from(seen.answer.is_none());
        }
    }
}

/// Gives each question's first item the question's median time in the field.
pub(super) fn set_times(items: &mut [Item], options: &Options) {
    let Some(field) = options.field else { return };
    for (range, timing) in item_ranges(&field.versions[0].survey).into_iter().zip(field.timings()) {
        let seconds = (timing.median_ms / 100.0).round() / 10.0;
        items[range.start].seconds = (timing.count >= MIN_TIMES).then(|| seconds.max(MIN_SECONDS));
    }
}
