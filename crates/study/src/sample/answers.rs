//! A table's replies to a whole questionnaire.

use super::key::{Key, Meaning, is_listed};
use super::likeness::other_answers;
use super::reader::{Reader, column_of};
use super::{OffScale, Source};
use crate::error::{Error, Result, listed};
use crate::notice::{Notice, Subject};
use crate::survey::{Kind, Question, Survey, Value};
use crate::table::{Column, Table};
use askfew_engine::Reply;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub struct Answers<'a> {
    survey: &'a Survey,
    /// By question. A fixed question that the table lacks has none.
    readers: FxHashMap<&'a str, Reader<'a>>,
    parameters: Vec<(&'a str, &'a Column)>,
    pub notices: Vec<Notice>,
}

impl<'a> Answers<'a> {
    pub fn read(survey: &'a Survey, table: &'a Table, off_scale: OffScale) -> Result<Self> {
        let mut notices = Vec::new();
        let source = Source::new(survey, table, off_scale);
        let bank = bank_readers(survey, source, &mut notices)?;
        let mut readers: FxHashMap<_, _> = survey
            .bank
            .iter()
            .zip(bank)
            .filter_map(|(question, reader)| Some((question.id.as_str(), reader?)))
            .collect();
        let mut absent = Vec::new();
        for question in survey.fixed().filter(|question| question.kind != Kind::Info) {
            match fixed_reader(survey, question, source, &mut notices)? {
                Some(reader) => drop(readers.insert(&question.id, reader)),
                None => absent.push(&question.id),
            }
        }
        if !absent.is_empty() {
            let text = format!("there is no column for {}, so nobody is asked that", listed(absent));
            notices.push(Notice::warning(Subject::file(table.path.display()), text));
        }
        Ok(Self::new(survey, table, readers, notices))
    }

    /// Another wave may lack questions, or have offered other answers. Also returns the ids of all such questions.
    pub fn read_wave(survey: &'a Survey, table: &'a Table) -> Result<(Self, Vec<String>)> {
        let source = Source::new(survey, table, OffScale::Clamp);
        let mut readers = FxHashMap::default();
        let mut notices = Vec::new();
        let mut unlike = Vec::new();
        for stated in survey.bank.iter().chain(survey.fixed()) {
            let question = with_covariate(survey, stated);
            let Some(mut reader) = Reader::new(&question, source) else {
                unlike.push(question.id);
                continue;
            };
            match other_answers(&question, source) {
                Some(sign) => {
                    let text = format!("{} is not compared, as its answers were others then: {sign}", question.id);
                    notices.push(Notice::warning(Subject::file(table.path.display()), text));
                    unlike.push(question.id.clone());
                }
                None => {
                    reader.check(&question, table)?;
                    notices.append(&mut reader.notices);
                }
            }
            // Even an unlike question may still be raked or split by.
            if reader.check(&question, table).is_ok() {
                readers.insert(stated.id.as_str(), reader);
            }
        }
        if survey.bank.iter().chain(survey.fixed()).all(|question| Reader::new(question, source).is_none()) {
            return Err(Error::file(&table.path, "it has a column for none of the survey's questions"));
        }
        Ok((Self::new(survey, table, readers, notices), unlike))
    }

    fn new(
        survey: &'a Survey,
        table: &'a Table,
        readers: FxHashMap<&'a str, Reader<'a>>,
        notices: Vec<Notice>,
    ) -> Self {
        let parameter = |name: &'a String| {
            let stated = survey
                .covariates
                .iter()
                .find(|covariate| covariate.id == *name)
                .and_then(|covariate| covariate.column.as_ref());
            let as_participant = || table.participant_column().filter(|_| survey.participant_id.as_ref() == Some(name));
            Some((name.as_str(), table.column(stated.unwrap_or(name)).or_else(as_participant)?))
        };
        Self { survey, readers, parameters: survey.url_parameters.iter().filter_map(parameter).collect(), notices }
    }

    /// Whether a row can be played through this question.
    pub fn covers(&self, question: &Question) -> bool {
        question.kind == Kind::Info || self.readers.contains_key(question.id.as_str())
    }

    pub fn row(&self, row: usize) -> AnswersRow<'_> {
        AnswersRow { answers: self, row }
    }

    /// The code or number that a row gave, or all that it ticked. Empty for no answer.
    pub fn codes(&self, row: usize, question: &str) -> Vec<f64> {
        let reply = self.readers.get(question).map(|reader| reader.reply(row));
        reply.and_then(|reply| Some(reply.answer.as_ref()?.codes().to_vec())).unwrap_or_default()
    }
}

pub struct AnswersRow<'a> {
    answers: &'a Answers<'a>,
    row: usize,
}

impl AnswersRow<'_> {
    pub fn reply(&self, question: &Question) -> Reply {
        self.answers
            .readers
            .get(question.id.as_str())
            .map_or_else(Reply::skipped, |reader| reader.reply(self.row).into_owned())
    }

    /// The URL parameters that the row holds, the participant's id among them.
    pub fn parameters(&self) -> Vec<(String, String)> {
        let value = |&(name, column): &(&str, &Column)| {
            let cell = column.cell(self.row);
            let covariate = self.answers.survey.covariates.iter().find(|covariate| covariate.id == name);
            let is_missing =
                column.is_missing(cell) || covariate.is_some_and(|covariate| is_listed(&covariate.missing, cell));
            // A covariate's number is spelled as the fit read it. An id keeps its leading zeros.
            let number = cell.number.filter(|_| covariate.is_some());
            (!is_missing)
                .then(|| (name.to_string(), number.map_or_else(|| cell.as_id().into(), |number| number.to_string())))
        };
        self.answers.parameters.iter().filter_map(value).collect()
    }
}

/// A reader for each bank question. The table must have them all, unless the survey can learn a few in the field.
pub(super) fn bank_readers<'a>(
    survey: &Survey,
    source: Source<'a>,
    notices: &mut Vec<Notice>,
) -> Result<Vec<Option<Reader<'a>>>> {
    let table = source.table;
    let mut readers: Vec<_> = survey.bank.par_iter().map(|question| Reader::new(question, source)).collect();
    let absent = survey.bank.iter().zip(&readers).filter(|(_, reader)| reader.is_none());
    let absent: Vec<_> = absent.map(|(question, _)| absent_name(question, table)).collect();
    // A table that lacks most of them is probably the wrong one.
    if survey.adaptive.learn && (1..=survey.bank.len() / 2).contains(&absent.len()) {
        let text = format!("there is no column for {}, which will be learned in the field", listed(absent));
        notices.push(Notice::warning(Subject::file(table.path.display()), text));
    } else if !absent.is_empty() {
        let cause = format!(
            "there is no column for {}; add it, or set `column` on the question in survey.toml",
            listed(absent)
        );
        return Err(Error::file(&table.path, cause));
    }
    if readers
        .iter()
        .flatten()
        .any(|reader| !reader.notices.is_empty() || reader.strays.iter().any(|stray| stray.is_unknown))
    {
        check_first_code(survey, source)?;
    }
    for (question, reader) in survey.bank.iter().zip(&mut readers) {
        let Some(reader) = reader else { continue };
        reader.check(question, table)?;
        notices.append(&mut reader.notices);
    }
    Ok(readers)
}

fn absent_name(question: &Question, table: &Table) -> String {
    match question.pilot.columns.iter().find(|name| table.column(name).is_none()) {
        Some(name) => format!("{} ({name})", question.id),
        None => question.id.clone(),
    }
}

/// A covariate's `column` and `missing` count for its question too.
fn with_covariate(survey: &Survey, question: &Question) -> Question {
    let mut question = question.clone();
    if let Some(covariate) = survey.covariates.iter().find(|covariate| covariate.id == question.id) {
        question.pilot.missing.extend_from_slice(&covariate.missing);
        question.pilot.column = covariate.column.clone().or(question.pilot.column);
    }
    question
}

/// None if the table lacks the question.
pub(super) fn fixed_reader<'a>(
    survey: &Survey,
    question: &Question,
    source: Source<'a>,
    notices: &mut Vec<Notice>,
) -> Result<Option<Reader<'a>>> {
    let question = with_covariate(survey, question);
    let Some(mut reader) = Reader::new(&question, source) else { return Ok(None) };
    reader.check(&question, source.table)?;
    notices.append(&mut reader.notices);
    Ok(Some(reader))
}

/// Answers that count from 0 where the survey counts from 1 would each be read a point too low. They show it by
/// running one past an end of most scales, and reaching the other end of none.
fn check_first_code(survey: &Survey, source: Source) -> Result<()> {
    let table = source.table;
    let scales = survey
        .bank
        .iter()
        .filter(|question| matches!(question.kind, Kind::Ordinal(_)) && question.pilot.codes.is_empty());
    let held = |question: &Question| {
        let column = column_of(table, question)?;
        let key = Key::new(question, column, source.spelling);
        Some((key.ends(), column.values().map(|level| key.meaning(level)).collect::<Vec<_>>()))
    };
    let scales: Vec<_> = scales.filter_map(held).collect();
    for shift in [-1.0, 1.0] {
        let mut past_the_end = 0;
        let mut at_the_other_end = 0;
        for ((low, high), meanings) in &scales {
            let (end, other_end) = if shift < 0.0 { (low, high) } else { (high, low) };
            past_the_end += usize::from(meanings.contains(&Meaning::OffScale(end + shift)));
            at_the_other_end += usize::from(meanings.contains(&Meaning::Code(*other_end)));
        }
        if 2 * past_the_end > scales.len() && past_the_end > 1 && at_the_other_end == 0 {
            let own = scales[0].0.0;
            let first = own + shift;
            let cause = format!(
                "these answers count from {first}, and the survey's codes from {own}. For published parameters, run \
                 `askfew init` again with --first-code {first}. Otherwise list the table's codes as `pilot_codes` in survey.toml"
            );
            return Err(Error::file(&table.path, cause));
        }
    }
    Ok(())
}

/// The values in a question's columns that are none of its answers, and that its `missing` does not list.
pub struct StrayValues {
    pub question: String,
    /// Numbers that the file or custom calls missing.
    pub implied: Vec<Value>,
    /// Values that would stop a fit.
    pub unknown: Vec<Value>,
    /// How many cells hold an unknown value, and the first row that does, as a spreadsheet numbers it.
    pub cells: usize,
    pub first_row: Option<u32>,
}

pub fn stray_values(survey: &Survey, table: &Table) -> Vec<StrayValues> {
    let source = Source::new(survey, table, OffScale::Refuse);
    let of_question = |question: &&Question| {
        let reader = Reader::new(question, source).filter(|_| !question.is_text())?;
        let mut found = StrayValues {
            question: question.id.clone(),
            implied: Vec::new(),
            unknown: Vec::new(),
            cells: 0,
            first_row: None,
        };
        for stray in &reader.strays {
            let level = &stray.column.levels[stray.level];
            if stray.is_unknown {
                found.cells += level.count;
                found.first_row.get_or_insert_with(|| table.rows[stray.column.first_row(stray.level)]);
            } else if level.number.is_none() {
                continue;
            }
            let values = if stray.is_unknown { &mut found.unknown } else { &mut found.implied };
            if !is_listed(values, level) {
                values.push(level.value());
            }
        }
        Some(found)
    };
    let questions: Vec<_> = survey.bank.iter().chain(survey.fixed()).collect();
    questions.par_iter().filter_map(of_question).collect()
}
