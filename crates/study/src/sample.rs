//! Respondents' answers to the bank, as codes.

use crate::error::{Error, Result, listed, quoted};
use crate::survey::{Covariate, Question, Survey, Usage, Value};
use crate::table::{Column, Level, Table, words};
use askfew_engine::Given;
use rayon::prelude::*;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sample {
    /// The number of bank questions.
    pub width: usize,
    /// A row for each respondent, with NaN for no answer.
    pub answers: Vec<f64>,
    /// For each respondent, a value for each of the survey's covariates.
    pub covariates: Vec<Vec<Given>>,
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

/// A covariate's value from a URL or a record, read as the page reads it.
pub fn given(text: &str) -> Given {
    Given { text: text.trim().into(), number: text.trim().parse().ok() }
}

fn column_of<'a>(table: &'a Table, question: &Question) -> Option<&'a Column> {
    match &question.column {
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
        let wordings = question
            .labels
            .iter()
            .zip(&question.codes)
            .flat_map(|(label, &code)| label.all().into_iter().map(move |text| (words::plain(text), code)));
        let wordings: Vec<_> = wordings.filter(|(text, _)| !text.is_empty()).collect();
        let labelled = |text: &str| {
            let plain = words::plain(text);
            wordings.iter().find(|(text, _)| *text == plain).map(|&(_, code)| code)
        };
        // Where some labels are numbers, as in "0", "1", "2 or more", a number is a label like the others.
        let holds_labels = column.answers().any(|level| level.number.is_none() && labelled(&level.text).is_some());
        // A file's own labels outrank its codes, if the survey knows them all.
        let by_file_label = |level: &Level| labelled(column.label(level.number?)?);
        let is_labelled = column
            .answers()
            .filter(|level| !is_listed(&question.missing, level))
            .all(|level| by_file_label(level).is_some());
        let recoded = |number: f64| match question.pilot_codes.iter().position(|&code| code == number) {
            Some(place) => Some(question.codes[place]),
            None => Some(number).filter(|_| question.pilot_codes.is_empty() || !question.accepts(number)),
        };
        let span = question.span();
        let (low, high) =
            span.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), &code| (low.min(code), high.max(code)));
        let mut codes = Vec::with_capacity(column.levels.len());
        for (index, level) in column.levels.iter().enumerate() {
            let by_label = (holds_labels || level.number.is_none()).then(|| labelled(&level.text)).flatten();
            let number = level.number.or_else(|| words::embedded_code(&level.text).map(|(code, _)| code));
            let code =
                by_label.or_else(|| if is_labelled { by_file_label(level) } else { None }).or_else(|| recoded(number?));
            let distance = code.map_or(0.0, |code| (low - code).max(code - high));
            let is_gap = code.is_some_and(words::is_conventional_gap) && distance > high - low;
            codes.push(match code {
                _ if level.count == 0 || is_listed(&question.missing, level) => f64::NAN,
                _ if by_label.is_none() && level.number.is_none() && column.is_missing(level) => f64::NAN,
Some(code) if question.accepts(code) => code,
                _ if is_gap || column.is_missing(level) => f64::NAN,
                Some(code) if self.off_scale == OffScale::Clamp && distance > 0.0 && distance <= (0.4 * (high - low)).max(1.0) => {
                    let clamped = code.clamp(low, high);
                    self.warnings.push(format!("{}: read {code} as {clamped}, the end of its scale, in {} rows", column.name, level.count));
                    clamped
                }
                _ => {
                    let known = if question.is_choice() { listed(span.iter().map(|&code| question.label(code))) } else { format!("{low} to {high}") };
                    let cause = format!(
                        "{} is not an answer to {}, which takes {known}. Correct the cell, or add the value to the question's answers or to its `missing` list in survey.toml",
                        quoted(&level.text),
                        quoted(&question.id)
                    );
                    return Err(self.fault(column, index, cause));
                }
            });
        }
        Ok(codes)
    }

    /// The value of each level of the covariate's column, if the table has one.
    fn covariate(&mut self, survey: &Survey, covariate: &Covariate) -> Result<Option<(Vec<Given>, &'a Column)>> {
        let opening = survey.before.iter().find(|question| question.id == covariate.id);
        let named = self.table.column(covariate.column.as_ref().unwrap_or(&covariate.id));
        let Some(column) = named.or_else(|| column_of(self.table, opening?)) else {
            self.warnings.push(format!(
                "there is no column for the covariate {}, so it is unknown for every row",
                quoted(&covariate.id)
            ));
            return Ok(None);
        };
        let coded = |code: f64| if code.is_nan() { Given::default() } else { given(&code.to_string()) };
        if let Some(question) = opening {
            let question =
                Question { missing: [&question.missing[..], &covariate.missing].concat(), ..question.clone() };
            return Ok(Some((self.codes(&question, column)?.into_iter().map(coded).collect(), column)));
        }
        let value = |(index, level): (usize, &Level)| match level.number {
            _ if level.count == 0 || column.is_missing(level) || is_listed(&covariate.missing, level) => {
                Ok(Given::default())
            }
            Some(number) => Ok(coded(number)),
            None if covariate.usage == Usage::Subgroup => Ok(given(&level.text)),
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
