//! Plays rows of a table as respondents.

use crate::cells;
use crate::error::{Error, Result};
use crate::record::{self, Answer, Entry, Record, Status};
use crate::sample::Sample;
use crate::sheet::Sheet;
use crate::survey::Survey;
use crate::version::Version;
use askfew_engine::{Bank, CovariateValue, Design, Interview, Item, Likelihood, Model, Posterior, hex, id_of, stream};
use rand::RngExt;
use sha2::{Digest, Sha256};
use std::sync::Arc;

/// A row's covariates in the order that the model wants them.
pub fn covariates_for(model: &Model, survey: &Survey, row: &[CovariateValue]) -> Vec<CovariateValue> {
    let given = |id: &String| {
        survey.covariates.iter().position(|covariate| covariate.id == *id).map(|index| row[index].clone())
    };
    model.covariates.iter().map(|covariate| given(&covariate.id).unwrap_or_default()).collect()
}

/// Each row has its own stream, so the number of threads changes nothing.
pub fn row_seed(seed: u64, row: usize) -> u32 {
    stream(seed, row as u64).random()
}

/// Runs a whole interview. A blank is a skip that uses up its turn.
pub fn play(bank: &Arc<Bank>, seed: u32, covariates: &[CovariateValue], answers: &[f64]) -> Interview {
    let mut interview = Interview::new(bank.clone(), seed.into(), covariates);
    while let Some(item) = interview.next_page().first().map(|step| step.item) {
        interview
            .respond(item, Some(answers[item]).filter(|code| !code.is_nan()))
            .expect("a sample holds only the survey's codes");
    }
    interview
}

/// Plays one row of a sample under `bank`, which is the version's but for its length and checks.
pub fn play_row(survey: &Survey, bank: &Arc<Bank>, sample: &Sample, seed: u64, row: usize) -> Interview {
    play(bank, row_seed(seed, row), &covariates_for(bank.model(), survey, &sample.covariates[row]), sample.row(row))
}

/// The record of a played row. Its key follows from its content, so replaying twice adds nothing to a store.
pub fn record(version: &Version, sample: &Sample, seed: u64, row: usize, interview: &Interview) -> Record {
    let (survey, page_size) = (&version.survey, version.bank.design().page_size);
    let (mut log, mut parameters) = (Vec::new(), indexmap::IndexMap::new());
    for (covariate, given) in
        survey.covariates.iter().zip(&sample.covariates[row]).filter(|(_, given)| !given.text.is_empty())
    {
        if survey.before.iter().any(|question| question.id == covariate.id) {
            let (answer, page) = (given.number.map(Answer::Code), log.len() as u32 + 1);
            log.push(Entry {
                question: covariate.id.clone(),
                status: Status::Answered,
                answer,
                page,
                ..Entry::default()
            });
        } else {
            parameters.insert(covariate.id.clone(), given.text.clone());
        }
    }
    let (mut page, mut on_page) = (log.len() as u32, 0);
    for (place, step) in interview.steps().iter().enumerate() {
        let block = |via| (via == askfew_engine::Via::Always, via == askfew_engine::Via::Check);
        if place == 0 || on_page == page_size || block(step.via) != block(interview.steps()[place - 1].via) {
            (page, on_page) = (page + 1, 0);
        }
        on_page += 1;
        log.push(Entry {
            question: survey.bank[step.item].id.clone(),
            via: step.via.into(),
            status: if step.code().is_some() { Status::Answered } else { Status::Skipped },
            answer: step.code().map(Answer::Code),
            probability: step.chance,
            page,
            ..Entry::default()
        });
    }
    let mut digest = Sha256::new().chain_update(format!("{} {seed} {row} {parameters:?}", version.id));
    for step in interview.steps() {
        digest.update(
            [step.item as f64, f64::from(step.via as u8), step.code().unwrap_or(f64::INFINITY)]
                .map(f64::to_le_bytes)
                .as_flattened(),
        );
    }
    let key = hex(&digest.finalize()[..16]);
    Record {
        format: record::FORMAT,
        id: id_of(&key),
        key,
        revision: log.len() as u32 + 1,
        version: version.id.clone(),
        seed: row_seed(seed, row),
        finished: true,
        replayed: true,
        arm: interview.arm().name().into(),
        parameters,
        log,
        ..Record::default()
    }
}

/// The order in which a Gaussian model asks everyone, with the share of the variance left after each question.
pub fn fixed_order(version: &Version) -> Result<Sheet<'_>> {
    let (items, design) = (version.bank.items(), version.bank.design());
    if !version.is_fitted() || items.iter().any(|item| matches!(item.likelihood, Likelihood::Ordinal { .. })) {
        return Err(Error::Refused(
            "only a Gaussian model asks everyone in one order. Put likelihood = \"gaussian\" under [model] in survey.toml, and run `askfew fit`".into(),
        ));
    }
    let arms = vec![version.survey.adaptive.rule];
    let whole = Design { length: items.len(), checks: 0, stop_at: 0.0, epsilon: 0.0, arms, ..design.clone() };
    let bank = Arc::new(Bank::new(version.bank.model().clone(), whole)?);
    // The order and the variances do not depend on the answers, so any will do.
    let answers: Vec<_> = items.iter().map(|item| item.codes[0]).collect();
    let unknown = vec![CovariateValue::default(); bank.model().covariates.len()];
    let mut posterior = bank.posterior(&unknown, std::iter::empty());
    let mut open: Vec<_> = items.iter().collect();
    let left = |open: &[&Item], posterior: &Posterior| -> f64 {
        open.iter()
            .map(|item| item.predict(posterior.belief(&item.loadings)).variance / item.half_range().powi(2))
            .sum()
    };
    let (total, mut rows) = (left(&open, &posterior), Vec::new());
    for step in play(&bank, 0, &unknown, &answers).steps() {
        let question = &version.survey.bank[step.item];
        posterior.update(&items[step.item], answers[step.item]);
        open.retain(|item| item.id != question.id);
        rows.push(
            cells![rows.len() + 1, &*question.id, question.text.first(), left(&open, &posterior) / total + 0.0].into(),
        );
    }
    Ok(Sheet::of_rows(&["position", "question", "text", "variance_left"], rows))
}
