//! How often each question goes unanswered by those who are shown it.

use crate::dataset::Dataset;
use crate::record::Status;
use crate::sample::Sample;

/// A question that few were shown is taken to be skipped about as often as the others, as if by this many people.
const PRIOR_SHOWINGS: f64 = 1.0;

#[derive(Debug, Clone, Copy, Default)]
struct Showings {
    shown: f64,
    skipped: f64,
}

/// One rate for each of the sample's columns. The sample's last rows are the `field`'s, and the others a pilot's.
pub(super) fn skip_rates(sample: &Sample, field: Option<&Dataset>) -> Vec<f64> {
    let pilot_rows = sample.len() - field.map_or(0, |field| field.cases.len());
    let mut showings = in_pilot(sample, pilot_rows);
    let mut usual_rate = 0.0;
    if let Some(field) = field {
        add_field(&mut showings, field);
        let shown: f64 = showings.iter().map(|one| one.shown).sum();
        usual_rate = showings.iter().map(|one| one.skipped).sum::<f64>() / shown.max(1.0);
    }
    showings.iter().map(|one| (one.skipped + PRIOR_SHOWINGS * usual_rate) / (one.shown + PRIOR_SHOWINGS)).collect()
}

/// A table does not say what was shown, and can be blank by design. So every question is taken to have been shown as
/// often as the one that was answered most.
fn in_pilot(sample: &Sample, rows: usize) -> Vec<Showings> {
    let mut answers = vec![0.0; sample.width];
    (0..rows).flat_map(|row| sample.answered(row)).for_each(|(item, _)| answers[item] += 1.0);
    let shown = answers.iter().copied().fold(0.0, f64::max);
    answers.iter().map(|answered| Showings { shown, skipped: shown - answered }).collect()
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
