//! Respondents' answers to the bank, as codes.

use crate::error::{Error, Result, listed, quoted};
use crate::survey::{Covariate, Question, Survey, Usage, Value};
use crate::table::{Column, Level, Table, words};
use askfew_engine::CovariateValue;
use rayon::prelude::*;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sample {
    /// The number of bank questions.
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

    /// The questions that a respondent answered, with their codes.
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

    /// Reads the survey's questions and covariates from a table. Returns warnings for the user too.
    pub fn read(survey: &Survey, table: &Table, off_scale: OffScale) -> Result<(Self, Vec<String>)> {
        let mut coder = Coder { table, off_scale, warnings: Vec::new() };
        let columns: Vec<_> = survey.bank.iter().map(|question| column_of(table, question)).collect();
        let absent: Vec<_> = survey
            .bank
            .iter()
            .zip(&columns)
            .filter(|(_, column)| column.is_none())
            .map(|(question, _)| &question.id)
            .collect();
        if !absent.is_empty() {
            let cause = format!(
                "there is no column for {}; add it, or set `column` on the question in survey.toml",
                listed(absent)
            );
            return Err(Error::file(&table.path, cause));
        }
        let coded = survey
            .bank
            .iter()
            .zip(columns.into_iter().flatten())
            .map(|(question, column)| Ok((coder.codes(question, column)?, &column.cells)));
        let coded: Vec<_> = coded.collect::<Result<_>>()?;
        let mut answers = vec![0.0; table.rows.len() * coded.len()];
        answers.par_chunks_mut(coded.len().max(1)).enumerate().for_each(|(row, answers)| {
            answers.iter_mut().zip(&coded).for_each(|(answer, (codes, cells))| *answer = codes[cells[row] as usize]);
        });
        let mut covariates = vec![Vec::new(); table.rows.len()];
        for covariate in &survey.covariates {
            let values = coder.covariate(survey, covariate)?;
            for (row, known) in covariates.iter_mut().enumerate() {
                known.push(
                    values
                        .as_ref()
                        .map(|(values, column)| values[column.cells[row] as usize].clone())
                        .unwrap_or_default(),
                );
            }
        }
        Ok((Self { width: coded.len(), answers, covariates }, coder.warnings))
    }
}

fn column_of<'a>(table: &'a Table, question: &Question) -> Option<&'a Column> {
    match &question.pilot.column {
        Some(name) => table.column(name).or_else(|| table.column(&question.id)),
        None => table.column(&question.id).or_else(|| table.column(question.text.first())),
    }
}

fn is_listed(missing: &[Value], level: &Level) -> bool {
    missing.iter().any(|value| match value {
        Value::Number(code) => level.number == Some(*code),
        Value::Text(text) => words::plain(text) == words::plain(&level.text),
    })
}

fn unknown_answer(question: &Question, level: &Level) -> String {
    let (span, value, id) = (question.span(), quoted(&level.text), quoted(&question.id));
    let known = match question.is_choice() {
        true => listed(span.iter().map(|&code| question.label(code))),
        false => span.iter().map(f64::to_string).collect::<Vec<_>>().join(" to "),
    };
    format!(
        "{value} is not an answer to {id}, which takes {known}. Correct the cell, or add the value to the \
         question's answers or to its `missing` list in survey.toml"
    )
}

/// How one column's values stand for one question's answers.
struct Key<'a> {
    question: &'a Question,
    column: &'a Column,
    wordings: Vec<(String, f64)>,
    /// Where some labels are numbers, as in "0", "1", "2 or more", a number is a label like the others.
    holds_labels: bool,
    /// A file's own labels outrank its codes, if the survey knows them all.
    is_labelled: bool,
}

impl<'a> Key<'a> {
    fn new(question: &'a Question, column: &'a Column) -> Self {
        let labels = question.labels.iter().zip(question.codes());
        let wordings =
            labels.flat_map(|(label, &code)| label.all().into_iter().map(move |text| (words::plain(text), code)));
        let wordings = wordings.filter(|(text, _)| !text.is_empty()).collect();
        let key = Self { question, column, wordings, holds_labels: false, is_labelled: false };
        let holds_labels = column.answers().any(|level| level.number.is_none() && key.code_of(&level.text).is_some());
        let mut answers = column.answers().filter(|level| !is_listed(&question.pilot.missing, level));
        Self { holds_labels, is_labelled: answers.all(|level| key.by_file_label(level).is_some()), ..key }
    }

    fn code_of(&self, label: &str) -> Option<f64> {
        let plain = words::plain(label);
        self.wordings.iter().find(|(text, _)| *text == plain).map(|&(_, code)| code)
    }

    fn by_file_label(&self, level: &Level) -> Option<f64> {
        self.code_of(self.column.label(level.number?)?)
    }

    fn by_label(&self, level: &Level) -> Option<f64> {
        (self.holds_labels || level.number.is_none()).then(|| self.code_of(&level.text))?
    }

    fn by_number(&self, level: &Level) -> Option<f64> {
        if self.is_labelled
            && let Some(code) = self.by_file_label(level)
        {
            return Some(code);
        }
        let number = level.number.or_else(|| Some(words::embedded_code(&level.text)?.0))?;
        match self.question.pilot.codes.iter().position(|code| *code == Value::Number(number)) {
            Some(place) => Some(self.question.codes()[place]),
            None => Some(number).filter(|_| self.question.pilot.codes.is_empty() || !self.question.accepts(number)),
        }
    }
}

struct Coder<'a> {
    table: &'a Table,
    off_scale: OffScale,
    warnings: Vec<String>,
}

impl<'a> Coder<'a> {
    fn fault(&self, column: &Column, level: usize, cause: String) -> Error {
        self.table.fault(column.cells.iter().position(|&cell| cell as usize == level).unwrap_or(0), column, cause)
    }

    /// The code of each of the column's levels.
    fn codes(&mut self, question: &Question, column: &Column) -> Result<Vec<f64>> {
        let (key, span) = (Key::new(question, column), question.span());
        let (low, high) = span.iter().fold((f64::MAX, f64::MIN), |(low, high), &code| (low.min(code), high.max(code)));
        let reach = if self.off_scale == OffScale::Clamp { (0.4 * (high - low)).max(1.0) } else { 0.0 };
        let mut codes = Vec::with_capacity(column.levels.len());
        for (index, level) in column.levels.iter().enumerate() {
            let by_label = key.by_label(level);
            let code = by_label.or_else(|| key.by_number(level));
            let distance = code.map_or(0.0, |code| (low - code).max(code - high));
            let is_gap = code.is_some_and(words::is_conventional_gap) && distance > high - low;
            codes.push(match code {
                _ if level.count == 0 || level.is_declared_missing || is_listed(&question.pilot.missing, level) => {
                    f64::NAN
                }
                _ if by_label.is_none() && level.number.is_none() && column.is_missing(level) => f64::NAN,
                Some(code) if question.accepts(code) => code,
                _ if is_gap || column.is_missing(level) => f64::NAN,
                Some(code) if distance > 0.0 && distance <= reach => {
                    let (name, end, rows) = (&column.name, code.clamp(low, high), level.count);
                    self.warnings.push(format!("{name}: read {code} as {end}, the end of its scale, in {rows} rows"));
                    end
                }
                _ => return Err(self.fault(column, index, unknown_answer(question, level))),
            });
        }
        Ok(codes)
    }

    /// The value of each level of the covariate's column, if the table has one.
    fn covariate(
        &mut self,
        survey: &Survey,
        covariate: &Covariate,
    ) -> Result<Option<(Vec<CovariateValue>, &'a Column)>> {
        let opening = survey.before.iter().find(|question| question.id == covariate.id);
        let named = self.table.column(covariate.column.as_ref().unwrap_or(&covariate.id));
        let Some(column) = named.or_else(|| column_of(self.table, opening?)) else {
            self.warnings.push(format!(
                "there is no column for the covariate {}, so it is unknown for every row",
                quoted(&covariate.id)
            ));
            return Ok(None);
        };
        let coded = |code: f64| if code.is_nan() { CovariateValue::default() } else { CovariateValue::of_code(code) };
        if let Some(question) = opening {
            let mut question = question.clone();
            question.pilot.missing.extend_from_slice(&covariate.missing);
            return Ok(Some((self.codes(&question, column)?.into_iter().map(coded).collect(), column)));
        }
        let value = |(index, level): (usize, &Level)| match level.number {
            _ if level.count == 0 || column.is_missing(level) || is_listed(&covariate.missing, level) => {
                Ok(CovariateValue::default())
            }
            Some(number) => Ok(coded(number)),
            None if covariate.usage == Usage::Subgroup => Ok(CovariateValue::of_text(&level.text)),
            None => Err(self.fault(
                column,
                index,
                format!(
                    "{} is not a number; correct it, or give the covariate use = \"subgroup\"",
                    quoted(&level.text)
                ),
            )),
        };
        Ok(Some((column.levels.iter().enumerate().map(value).collect::<Result<_>>()?, column)))
    }
}
