//! One interview.

use crate::record::{Answer, Entry, Status, Via};
use crate::survey::Question;
use std::sync::OnceLock;

/// One interview, at its last revision.
#[derive(Debug, Clone, Default)]
pub struct Case {
    pub id: Box<str>,
    /// An index into the dataset's versions. If the study lacks it, `unknown_version` has its name.
    pub version: Option<usize>,
    pub unknown_version: Box<str>,
    /// Why the version that it names could not have made its log. `version` is then `None`.
    pub fault: Option<Box<str>>,
    /// Microseconds since 1970.
    pub received: i64,
    pub late: bool,
    pub finished: bool,
    pub screened_out: bool,
    /// The full quota that screened it out, if one did.
    pub over_quota: Box<str>,
    pub preview: bool,
    pub replayed: bool,
    pub started: Box<str>,
    pub language: Box<str>,
    pub device: Box<str>,
    pub arm: Box<str>,
    pub parameters: Box<[(String, String)]>,
    pub log: Box<[Seen]>,
    /// The ratings of crowd items, the respondent's own included.
    pub ratings: Box<[Entry]>,
    /// The estimator's forecasts, in a dataset that `is_lasting`.
    pub forecasts: OnceLock<Box<[f32]>>,
}

/// One showing of a question.
#[derive(Debug, Clone)]
pub struct Seen {
    /// An index into the dataset's questions.
    pub question: u32,
    pub via: Via,
    pub status: Status,
    pub page: u32,
    pub ms: Option<u32>,
    pub answer: Option<Answer>,
    /// Boxed, since few showings have any.
    pub details: Option<Box<Details>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Details {
    /// What was typed beside "Other".
    pub other: Option<String>,
    /// An index into the opt-outs of the question, as the interview's version had it.
    pub opt_out: Option<u32>,
    /// The codes in the order shown.
    pub order: Option<Vec<f64>>,
}

impl Seen {
    pub fn code(&self) -> Option<f64> {
        self.answer.as_ref()?.code()
    }

    /// False if the answer is a number that lies outside the question's present limits.
    pub fn is_offered_by(&self, question: &Question) -> bool {
        self.code().is_none_or(|code| question.accepts(code))
    }
}

impl Case {
    pub fn seen(&self, question: usize) -> Option<&Seen> {
        self.log.iter().find(|seen| seen.question as usize == question)
    }

    pub fn bank_log(&self) -> impl Iterator<Item = &Seen> {
        self.log.iter().filter(|seen| seen.via.in_bank())
    }

    /// What was known when the checks were drawn.
    pub fn before_checks(&self) -> &[Seen] {
        &self.log[..self.log.iter().take_while(|seen| seen.via != Via::Check).count()]
    }

    pub fn seconds(&self) -> Option<f64> {
        let times = self.log.iter().map(|seen| seen.ms).chain(self.ratings.iter().map(|entry| entry.ms));
        times.flatten().map(f64::from).reduce(|total, ms| total + ms).map(|ms| ms / 1000.0)
    }
}
