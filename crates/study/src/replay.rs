//! Plays rows of a table as respondents.

use crate::error::Result;
use crate::record::{self, Record};
use crate::sample::{AnswersRow, Sample};
use crate::survey::{Question, Survey};
use crate::version::{Version, outline};
use askfew_engine::{
    Answer, Applies, Bank, CovariateValue, Flow, Interview, Model, Questionnaire, Reply, hex, id_of, stream,
};
use rand::RngExt;
use sha2::{Digest, Sha256};
use std::sync::Arc;

/// A row's covariates in the order that the model wants them.
pub fn covariates_for(model: &Model, survey: &Survey, row: &[CovariateValue]) -> Vec<CovariateValue> {
    let value =
        |id: &String| survey.covariates.iter().position(|named| named.id == *id).map(|index| row[index].clone());
    model.covariates.iter().map(|covariate| value(&covariate.id).unwrap_or_default()).collect()
}

/// Each row has its own stream, so the number of threads changes nothing.
pub fn row_seed(seed: u64, row: usize) -> u32 {
    stream(seed, row as u64).random()
}

/// Runs through the bank alone, with a code for each item. A blank is a skip that uses up its turn.
pub fn play(bank: &Arc<Bank>, seed: u32, covariates: &[CovariateValue], codes: &[f64], applies: Applies) -> Interview {
    let mut interview = Interview::new(bank.clone(), seed.into(), covariates);
    while let Some(question) = interview.next_page_where(applies).first().map(|step| step.question) {
        interview.respond(question, &codes[bank.items_of(question)]).expect("a sample holds only the survey's codes");
    }
    interview
}

/// Whether a bank question applied to a row of a sample. One with a condition is taken to have if it has an answer.
pub fn applied(survey: &Survey, bank: &Bank, codes: &[f64], question: usize) -> bool {
    survey.bank[question].show_if.is_none() || codes[bank.items_of(question)].iter().any(|code| !code.is_nan())
}

/// What one row of a table would reply.
pub trait Script {
    fn reply(&self, question: &Question) -> Reply;
    /// The URL parameters that the row holds, the participant's id among them.
    fn parameters(&self) -> Vec<(String, String)>;
}

impl Script for AnswersRow<'_> {
    fn reply(&self, question: &Question) -> Reply {
        AnswersRow::reply(self, question)
    }

    fn parameters(&self) -> Vec<(String, String)> {
        AnswersRow::parameters(self)
    }
}

/// Plays the whole questionnaire as the page does: fixed questions, routing, screen-outs and the bank.
pub struct Rehearsal<'a> {
    version: &'a Version,
    questionnaire: Arc<Questionnaire>,
}

impl<'a> Rehearsal<'a> {
    /// Leaves out the crowd block, and the fixed questions that the table does not `cover`.
    pub fn new(version: &'a Version, covers: impl Fn(&Question) -> bool) -> Result<Self> {
        let mut survey = Survey { crowd: None, ..version.survey.clone() };
        for block in [&mut survey.before, &mut survey.after] {
            // A question must not join another screen when the first of its own is left out.
            let mut is_screen_open = false;
            block.retain_mut(|question| {
                is_screen_open &= question.same_screen;
                question.same_screen = is_screen_open;
                let is_kept = version.place(&question.id).is_some() && covers(question);
                is_screen_open |= is_kept;
                is_kept
            });
        }
        Ok(Self { version, questionnaire: Questionnaire::new(outline(&survey), version.bank.clone())?.into() })
    }

    /// A reply that its question does not take, such as a ranking with gaps, is played as a skip.
    pub fn play(&self, seed: u32, script: &dyn Script) -> Result<Flow> {
        let mut flow = Flow::new(self.questionnaire.clone(), seed, script.parameters(), None)?;
        while let Some(place) = flow.page().iter().position(|entry| !entry.has_reply()) {
            let question = self.version.place(&flow.page()[place].question).map(|index| &self.version.questions[index]);
            let reply = question.map_or_else(Reply::skipped, |question| script.reply(question));
            if flow.reply_freely(place, reply, None).is_err() {
                flow.reply_freely(place, Reply::skipped(), None)?;
            }
        }
        Ok(flow)
    }

    /// The record of a played row. Its key follows from its content, so replaying twice adds nothing to a store.
    pub fn record(&self, study_id: &str, seed: u64, row: usize, script: &dyn Script) -> Result<Record> {
        let flow = self.play(row_seed(seed, row), script)?;
        let arm = flow.with_pass(Interview::arm)?.name().into();
        let parameters = flow.respondent().parameters.iter().cloned().collect();
        let state = flow.into_state();
        let mut record = Record {
            format: record::FORMAT,
            revision: state.revision,
            version: self.version.id.clone(),
            study: study_id.into(),
            seed: row_seed(seed, row),
            finished: state.finished,
            screened_out: state.screened_out,
            replayed: true,
            arm,
            parameters,
            log: state.log,
            ..Record::default()
        };
        let content = serde_json::to_vec(&(seed, row, &record)).expect("a record has only string keys");
        record.key = hex(&Sha256::digest(content)[..16]);
        record.id = id_of(&record.key);
        Ok(record)
    }
}

/// A row of a sample, which covers the bank and the covariates.
pub struct SampleRow<'a> {
    pub version: &'a Version,
    pub sample: &'a Sample,
    pub row: usize,
}

impl SampleRow<'_> {
    pub fn covers(survey: &Survey, question: &Question) -> bool {
        survey.covariates.iter().any(|covariate| covariate.id == question.id)
    }

    fn covariates(&self) -> impl Iterator<Item = (&String, &CovariateValue)> {
        self.version.survey.covariates.iter().map(|covariate| &covariate.id).zip(&self.sample.covariates[self.row])
    }
}

impl Script for SampleRow<'_> {
    fn reply(&self, question: &Question) -> Reply {
        let bank = &self.version.bank;
        let answer = match self.version.place(&question.id).filter(|&place| place < bank.question_count()) {
            Some(place) => bank.coding(place).decode(&self.sample.row(self.row)[bank.items_of(place)]),
            None => self
                .covariates()
                .find(|(id, _)| **id == question.id)
                .and_then(|(_, value)| value.number)
                .map(Answer::Code),
        };
        answer.map_or_else(Reply::skipped, Reply::answered)
    }

    fn parameters(&self) -> Vec<(String, String)> {
        let known = self.covariates().filter(|(id, value)| self.version.place(id).is_none() && !value.text.is_empty());
        known.map(|(id, value)| (id.clone(), value.text.clone())).collect()
    }
}
