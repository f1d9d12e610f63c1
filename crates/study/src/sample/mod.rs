//! A table's answers to a survey: as replies to its questions, and as the codes that the model is fitted to.

mod answers;
mod key;
mod likeness;
mod reader;
mod source;

pub use answers::{Answers, AnswersRow, StrayValues, stray_values};
pub use key::is_listed;
pub use reader::{Reading, column_of, readings};
pub use source::Source;

use crate::error::{Result, quoted};
use crate::notice::{Notice, Subject};
use crate::survey::{Covariate, Survey, Usage};
use crate::table::{Column, Level, Table};
use askfew_engine::CovariateValue;
use rayon::prelude::*;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sample {
    /// The number of items. A rating has one, and other kinds of question have one for each option.
    pub width: usize,
    /// A row for each respondent, with NaN for no answer.
    pub answers: Vec<f64>,
    /// For each respondent, a value for each of the survey's covariates.
    pub covariates: Vec<Vec<CovariateValue>>,
}

/// What to do with a code just beyond the end of a scale.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OffScale {
    Refuse,
    Clamp,
}

impl Sample {
    pub fn len(&self) -> usize {
        self.covariates.len()
    }

    pub fn is_empty(&self) -> bool {
        self.covariates.is_empty()
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.answers[row * self.width..][..self.width]
    }

    /// The items that a respondent answered, with their codes.
    pub fn answered(&self, row: usize) -> impl Iterator<Item = (usize, f64)> {
        self.row(row).iter().copied().enumerate().filter(|(_, code)| !code.is_nan())
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            width: self.width,
            answers: rows.iter().flat_map(|&row| self.row(row)).copied().collect(),
            covariates: rows.iter().map(|&row| self.covariates[row].clone()).collect(),
        }
    }

    pub fn append(&mut self, mut other: Self) {
        self.answers.append(&mut other.answers);
        self.covariates.append(&mut other.covariates);
    }

    /// Reads the bank and the covariates from a table.
    pub fn read(survey: &Survey, table: &Table, off_scale: OffScale) -> Result<(Self, Vec<Notice>)> {
        let mut notices = Vec::new();
        let source = Source::new(survey, table, off_scale);
        let readers = answers::bank_readers(survey, source, &mut notices)?;
        let codings: Vec<_> = survey.bank.iter().map(|question| question.kind.coding()).collect();
        let width: usize = codings.iter().map(|coding| coding.width()).sum();
        let mut answers = vec![0.0; table.rows.len() * width];
        answers.par_chunks_mut(width.max(1)).enumerate().for_each(|(row, mut codes)| {
            for (reader, coding) in readers.iter().zip(&codings) {
                let own = codes.split_off_mut(..coding.width()).unwrap_or_default();
                let reply = reader.as_ref().map(|reader| reader.reply(row));
                coding.encode(reply.as_ref().and_then(|reply| reply.answer.as_ref()), own);
            }
        });
        let mut covariates = vec![Vec::new(); table.rows.len()];
        for covariate in &survey.covariates {
            let values = covariate_values(survey, covariate, source, &mut notices)?;
            covariates.iter_mut().zip(values).for_each(|(known, value)| known.push(value));
        }
        Ok((Self { width, answers, covariates }, notices))
    }
}

/// A value for each row.
fn covariate_values(
    survey: &Survey,
    covariate: &Covariate,
    source: Source,
    notices: &mut Vec<Notice>,
) -> Result<Vec<CovariateValue>> {
    let table = source.table;
    let rows = 0..table.rows.len();
    if let Some(question) = survey.before.iter().find(|question| question.id == covariate.id) {
        if let Some(reader) = answers::fixed_reader(survey, question, source, notices)? {
            let code = |row| reader.reply(row).answer.as_ref()?.code();
            return Ok(rows.map(|row| code(row).map(CovariateValue::of_code).unwrap_or_default()).collect());
        }
    } else if let Some(column) = table.column(covariate.column.as_ref().unwrap_or(&covariate.id)) {
        let by_level = parameter_values(covariate, column, table)?;
        return Ok(rows.map(|row| by_level[column.cells[row] as usize].clone()).collect());
    }
    let text =
        format!("there is no column for the covariate {}, so it is unknown for every row", quoted(&covariate.id));
    notices.push(Notice::warning(Subject::file(table.path.display()), text));
    Ok(vec![CovariateValue::default(); rows.len()])
}

/// For a covariate that comes from the URL, the value of each of its column's levels.
fn parameter_values(covariate: &Covariate, column: &Column, table: &Table) -> Result<Vec<CovariateValue>> {
    let value = |(place, level): (usize, &Level)| match level.number {
        _ if level.count == 0 || column.is_missing(level) || is_listed(&covariate.missing, level) => {
            Ok(CovariateValue::default())
        }
        Some(number) => Ok(CovariateValue::of_code(number)),
        None if covariate.usage == Usage::Subgroup => Ok(CovariateValue::of_text(&level.text)),
        None => {
            let cause = format!(
                "{} is not a number; correct it, or give the covariate use = \"subgroup\"",
                quoted(&level.text)
            );
            Err(table.fault(column.first_row(place), column, cause))
        }
    };
    column.levels.iter().enumerate().map(value).collect()
}
