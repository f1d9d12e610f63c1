//! Plays rows of a table as respondents.

use crate::record::{self, Answer, Entry, Record, Status};
use crate::sample::Sample;
use crate::survey::Survey;
use crate::version::Version;
use askfew_engine::{Bank, Given, Interview, Model, hex, id_of, stream};
use rand::RngExt;
use sha2::{Digest, Sha256};
use std::sync::Arc;

/// A row's covariates in the order that the model wants them.
pub fn covariates_for(model: &Model, survey: &Survey, row: &[Given]) -> Vec<Given> {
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
pub fn play(bank: &Arc<Bank>, seed: u32, covariates: &[Given], answers: &[f64]) -> Interview {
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
        arm: interview.arm().name().into(),
        parameters,
        log,
        ..Record::default()
    }
}
