//! One order of questions for everyone, for paper and telephone surveys.

use crate::cells;
use crate::error::{Error, Result};
use crate::fit::MIN_ROWS;
use crate::replay::play;
use crate::sample::Sample;
use crate::sheet::Sheet;
use crate::simulate::{ShortForm, without_short_form};
use crate::survey::Survey;
use crate::version::{Version, design};
use askfew_engine::{Bank, CovariateValue, Design, Posterior};
use std::sync::Arc;

const HEADINGS: [&str; 4] = ["position", "question", "text", "variance_left"];

/// The best fixed short form of this length, each question with the share of the pilot's variance that regression on
/// those so far leaves. A follow-up comes under its parent, whose figure counts it in.
pub fn short_form(survey: &Survey, pilot: &Sample, length: usize) -> Result<Sheet<'static>> {
    if pilot.len() < MIN_ROWS {
        return Err(Error::PilotTooSmall { usable: pilot.len(), least: MIN_ROWS });
    }
    let survey = without_short_form(survey);
    let pilot_rows: Vec<usize> = (0..pilot.len()).collect();
    let design = design(&survey, None);
    let form = ShortForm::fit(&survey, &design, pilot, &pilot_rows, length);
    let mut rows = Vec::new();
    for (picked, share_left) in form.questions().zip(form.error_left(pilot, &pilot_rows)) {
        let mut due = vec![picked];
        while let Some(place) = due.pop() {
            let question = &survey.bank[place];
            rows.push(cells![rows.len() + 1, question.id.clone(), question.wording(), share_left].into());
            due.extend((0..survey.bank.len()).rev().filter(|&other| design.questions[other].parent == Some(place)));
        }
    }
    Ok(Sheet::of_rows(&HEADINGS, rows))
}

/// The questions as the rule picks them when it plans on answers that it has not seen, each with the share of the
/// bank's variance that is expected to be left after it. A Gaussian model picks this order whatever the answers.
pub fn fixed_order(version: &Version, length: usize) -> Result<Sheet<'_>> {
    if !version.is_fitted() {
        return Err(Error::NoModel);
    }
    let whole = Design {
        length: length.min(version.bank.question_count()),
        checks: 0,
        stop_at: 0.0,
        stop_at_se: Vec::new(),
        seconds: 0.0,
        epsilon: 0.0,
        same_order: true,
        arms: vec![version.survey.adaptive.rule],
        ..version.bank.design().clone()
    };
    let bank = Arc::new(Bank::new(version.bank.model().clone(), whole)?);
    let unknown = vec![CovariateValue::default(); bank.model().covariates.len()];
    let prior = bank.posterior(&unknown, std::iter::empty());
    let mut posterior = prior.clone();
    let mut is_asked = vec![false; bank.question_count()];
    let variance_left = |posterior: &Posterior, is_asked: &[bool]| -> f64 {
        let unasked = (0..is_asked.len()).filter(|&question| !is_asked[question]);
        unasked.map(|question| expected_variance(&bank, question, &prior, posterior)).sum()
    };
    let total = variance_left(&posterior, &is_asked);

    let mut rows = Vec::new();
    for step in play(&bank, 0, &unknown, &vec![f64::NAN; bank.items().len()], &|_| true).steps() {
        bank.items()[bank.items_of(step.question)].iter().for_each(|item| posterior.anticipate(item));
        is_asked[step.question] = true;
        let question = &version.survey.bank[step.question];
        let share_left = variance_left(&posterior, &is_asked) / total + 0.0;
        rows.push(cells![rows.len() + 1, &*question.id, question.wording(), share_left].into());
    }
    Ok(Sheet::of_rows(&HEADINGS, rows))
}

/// The variance of a question's answer on [-1, 1], less the part that narrowing `prior` to `posterior` explains.
fn expected_variance(bank: &Bank, question: usize, prior: &Posterior, posterior: &Posterior) -> f64 {
    let items = &bank.items()[bank.items_of(question)];
    let variances = items.iter().map(|item| {
        let before = prior.belief(&item.loadings);
        let prediction = item.predict(before);
        let explained = prediction.slope.powi(2) * (before.variance - posterior.belief(&item.loadings).variance);
        (prediction.variance - explained).max(0.0) / item.half_range().powi(2)
    });
    variances.sum::<f64>() / items.len() as f64
}
