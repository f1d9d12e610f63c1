//! How the values in one column stand for one question's answers.

use crate::survey::{Question, Text, Value};
use crate::table::words::{self, Labels};
use crate::table::{Column, Level};

/// What one value means.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Meaning {
    /// A blank, or a value that survey.toml lists as missing.
    NoAnswer,
    /// A value that only the file, its words or custom call missing.
    ImpliedNoAnswer,
    /// One of the question's `opt_outs`, or else its "Don't know".
    OptOut(Option<u32>),
    Code(f64),
    /// A number that the question does not take.
    OffScale(f64),
    Unknown,
}

/// How a table writes the answer that was chosen.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Codes,
    Labels,
}

pub fn is_listed(values: &[Value], level: &Level) -> bool {
    place_in(values, level).is_some()
}

fn place_in(values: &[Value], level: &Level) -> Option<usize> {
    values.iter().position(|value| match value {
        Value::Number(code) => level.number == Some(*code),
        Value::Text(text) => *text == *level.text || words::folded(text) == words::folded(&level.text),
    })
}

fn in_every_language(labels: &[Text]) -> Labels {
    Labels::with_places(
        labels.iter().zip(0..).flat_map(|(label, place)| label.all().into_iter().map(move |text| (text, place))),
    )
}

pub(super) struct Key<'a> {
    question: &'a Question,
    column: &'a Column,
    labels: Labels,
    opt_outs: Labels,
    /// Where some labels are numbers, as in "0", "1", "2 or more", a number is a label like the others.
    holds_labels: bool,
    /// A file's own labels outrank its codes, if the survey knows them all.
    is_labelled: bool,
}

impl<'a> Key<'a> {
    pub fn new(question: &'a Question, column: &'a Column, spelling: Spelling) -> Self {
        let labels = in_every_language(if question.is_choice() { &question.labels } else { &[] });
        let opt_outs = in_every_language(&question.opt_outs);
        let is_stated = |level: &&Level| {
            is_listed(&question.pilot.missing, level) || is_listed(&question.pilot.opt_out_codes, level)
        };
        let answers = || column.answers().filter(|level| !is_stated(level));
        let is_label = |level: &Level| labels.find(&level.text).is_some();
        let is_code = |level: &Level| match question.pilot.codes.is_empty() {
            true => level.number.is_some_and(|code| question.accepts(code)),
            false => is_listed(&question.pilot.codes, level),
        };
        let holds_labels = answers().any(|level| level.number.is_none() && is_label(level) && !is_code(level))
            || (answers().all(is_label) && (spelling == Spelling::Labels || !answers().all(is_code)));
        let is_labelled =
            answers().all(|level| level.number.and_then(|code| labels.find(column.label(code)?)).is_some());
        Self { question, column, labels, opt_outs, holds_labels, is_labelled }
    }

    /// None unless the column shows it.
    pub fn spelling(&self) -> Option<Spelling> {
        let is_in_words = self.column.answers().any(|level| level.number.is_none());
        let is_worded = |label: &Text| words::number(label.first(), false).is_none();
        if is_in_words {
            self.holds_labels.then_some(Spelling::Labels)
        } else {
            self.question.labels.iter().all(is_worded).then_some(Spelling::Codes)
        }
    }

    pub fn meaning(&self, level: &Level) -> Meaning {
        let question = self.question;
        if level.text.is_empty() || is_listed(&question.pilot.missing, level) {
            return Meaning::NoAnswer;
        }
        if let Some(place) = self.option(level) {
            return Meaning::Code(question.codes()[place]);
        }
        let words = self.column.words_for(level);
        let by_words = || self.opt_outs.find(&level.text).or_else(|| self.opt_outs.find(words?));
        if let Some(place) = place_in(&question.pilot.opt_out_codes, level).or_else(by_words) {
            return Meaning::OptOut(Some(place as u32));
        }
        let is_missing = self.column.is_missing(level);
        // A survey may offer "Don't know" as an option with a code, but an age of 99 labelled "NA" is no age.
        let could_be_option = question.is_choice() && level.number.is_some() && !level.is_declared_missing;
        match self.code(level) {
            Some(code) if self.is_gap_among_amounts(code) => Meaning::ImpliedNoAnswer,
            Some(code) if question.accepts(code) && (!is_missing || could_be_option) => Meaning::Code(code),
            _ if question.dont_know && words.is_some_and(words::is_opt_out) => Meaning::OptOut(None),
            _ if is_missing => Meaning::ImpliedNoAnswer,
            Some(code) if words::is_conventional_gap(code) && self.is_far_off(code) => Meaning::ImpliedNoAnswer,
            Some(code) => Meaning::OffScale(code),
            None => Meaning::Unknown,
        }
    }

    /// The place of the option that a value names by its words, or by what `pilot_codes` says of it.
    fn option(&self, level: &Level) -> Option<usize> {
        let pilot_codes = &self.question.pilot.codes;
        let by_label = || self.labels.find(&level.text);
        match level.number {
            Some(_) if self.holds_labels && by_label().is_some() => by_label(),
            Some(code) => {
                let is_trusted = self.is_labelled || level.is_declared_missing;
                let by_file_label =
                    self.column.label(code).filter(|_| is_trusted).and_then(|label| self.labels.find(label));
                by_file_label.or_else(|| place_in(pilot_codes, level))
            }
            None if self.holds_labels => by_label().or_else(|| place_in(pilot_codes, level)),
            None => place_in(pilot_codes, level).or_else(by_label),
        }
    }

    /// The value as one of the survey's own codes or numbers.
    fn code(&self, level: &Level) -> Option<f64> {
        let question = self.question;
        let number = level.code()?;
        match question.pilot.codes.iter().position(|code| *code == Value::Number(number)) {
            Some(place) => Some(question.codes()[place]),
            // Once the pilot has codes of its own, the survey's mean nothing in it.
            None => (question.pilot.codes.is_empty() || !question.accepts(number)).then_some(number),
        }
    }

    /// A number with no lower limit accepts -99. Among numbers that are never negative, that is no answer.
    fn is_gap_among_amounts(&self, code: f64) -> bool {
        let is_gap = |number: f64| number < 0.0 && words::is_conventional_gap(number);
        let numbers = || self.column.answers().filter_map(|level| level.number);
        self.question.is_numeric() && is_gap(code) && numbers().all(|number| number >= 0.0 || is_gap(number))
    }

    pub fn ends(&self) -> (f64, f64) {
        let span = self.question.span();
        (span.iter().copied().fold(f64::MAX, f64::min), span.iter().copied().fold(f64::MIN, f64::max))
    }

    /// Whether a code is further from the scale than the scale is long.
    fn is_far_off(&self, code: f64) -> bool {
        let (low, high) = self.ends();
        (low - code).max(code - high) > high - low
    }

    /// The options that a cell lists, as in "1,3" or "Bus; Train", and whatever else it holds.
    pub fn listed(&self, text: &str) -> Listed {
        let mut attempts: Vec<_> =
            [';', '|', ',', ' '].into_iter().map(|separator| self.split(text, separator)).collect();
        // Spaces part whole options, and never the words of a typed answer.
        attempts.pop_if(|spaced| !spaced.rest.is_empty());
        attempts.into_iter().min_by_key(|listed| listed.rest.len()).unwrap_or_default()
    }

    /// A label may hold the separator, so the longest run of pieces that is an option goes first.
    fn split(&self, text: &str, separator: char) -> Listed {
        const MAX_PIECES_IN_LABEL: usize = 12;
        let pieces: Vec<_> = text.split(separator).collect();
        let mut listed = Listed::default();
        let mut rest = Vec::new();
        let mut start = 0;
        while start < pieces.len() {
            let option_up_to = |end: usize| {
                let text = pieces[start..end].join(&separator.to_string());
                let number = text.trim().parse().ok();
                let is_numbers =
                    end > start + 1 && pieces[start..end].iter().all(|piece| piece.trim().parse::<f64>().is_ok());
                match self.meaning(&Level { text: text.trim().into(), number, ..Level::default() }) {
                    Meaning::Code(code) if !is_numbers && (number.is_some() || self.names_option(text.trim())) => {
                        Some((code, end))
                    }
                    _ => None,
                }
            };
            let found = (start + 1..=pieces.len().min(start + MAX_PIECES_IN_LABEL)).rev().find_map(option_up_to);
            match found {
                Some((code, _)) if !listed.codes.contains(&code) => listed.codes.push(code),
                Some(_) => {}
                None => rest.push(pieces[start]),
            }
            start = found.map_or(start + 1, |(_, end)| end);
        }
        listed.rest = rest.join(&separator.to_string()).trim_matches([separator, ' ']).into();
        listed
    }

    fn names_option(&self, text: &str) -> bool {
        self.labels.find(text).is_some()
            || is_listed(&self.question.pilot.codes, &Level { text: text.into(), ..Level::default() })
    }
}

#[derive(Default)]
pub(super) struct Listed {
    pub codes: Vec<f64>,
    /// What is no option.
    pub rest: String,
}
