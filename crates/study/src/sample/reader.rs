//! One question's reply in each row of a table.

use super::key::{Key, Meaning, is_listed};
use super::{OffScale, Source};
use crate::counted;
use crate::error::{Error, Result, listed, quoted};
use crate::notice::{Notice, Subject};
use crate::survey::{Kind, Question};
use crate::table::{Column, Level, Table, words};
use askfew_engine::{Answer, Reply};
use std::borrow::Cow;

/// `replay` reads a code as the end of its scale if it is within this share of the scale's length, or within 1.
const CLAMP_REACH: f64 = 0.4;
/// What more people gave, and more than one in a hundred, was on offer. It was not typed beside "Other".
const MAX_TYPED_ALIKE: usize = 2;
const MAX_OTHER_CHARACTERS: usize = 500;

/// The column that holds a question's whole answer.
pub fn column_of<'a>(table: &'a Table, question: &Question) -> Option<&'a Column> {
    match &question.pilot.column {
        Some(name) => table.column(name).or_else(|| table.column(&question.id)),
        None => table.column(&question.id).or_else(|| table.column(&question.wording())),
    }
}

/// How a question reads one of a column's values.
#[derive(Debug, Clone, PartialEq)]
pub enum Reading {
    /// With the number or the code, where the answer is just one.
    Answer(Option<f64>),
    /// With its place among the question's `opt_outs`, unless it is "Don't know".
    OptOut(Option<u32>),
    Missing,
    /// It would stop a fit.
    Unknown,
}

/// One for each of the column's levels. None if the question does not read this column.
pub fn readings(question: &Question, source: Source, column: &Column) -> Option<Vec<Reading>> {
    let reader = Reader::new(question, source)?;
    let of_reply = |reply: &Reply| match &reply.answer {
        Some(answer) => Reading::Answer(answer.code()),
        None if *reply == Reply::skipped() => Reading::Missing,
        None => Reading::OptOut(reply.opt_out),
    };
    let mut readings: Vec<_> = match &reader.layout {
        Layout::Whole { column: own, replies } => {
            (own.id == column.id).then(|| replies.iter().map(of_reply).collect())?
        }
        Layout::Boxes { options, .. } | Layout::Places { options } => {
            let marks = &options.iter().find(|option| option.column.id == column.id)?.marks;
            marks.iter().map(|mark| mark.map_or(Reading::Missing, |_| Reading::Answer(None))).collect()
        }
    };
    for stray in reader.strays.iter().filter(|stray| stray.is_unknown && stray.column.id == column.id) {
        readings[stray.level] = Reading::Unknown;
    }
    Some(readings)
}

pub(super) struct Reader<'a> {
    layout: Layout<'a>,
    /// The values that mean no answer though survey.toml does not list them, and those that mean nothing known.
    pub strays: Vec<Stray<'a>>,
    pub notices: Vec<Notice>,
}

enum Layout<'a> {
    /// A reply for each of the column's levels.
    Whole {
        column: &'a Column,
        replies: Vec<Reply>,
    },
    Boxes {
        options: Vec<OptionColumn<'a>>,
        exclusive: Vec<f64>,
    },
    Places {
        options: Vec<OptionColumn<'a>>,
    },
}

struct OptionColumn<'a> {
    code: f64,
    column: &'a Column,
    /// For each level: a place from 1, or for a box 1 or 0. None for no answer.
    marks: Vec<Option<usize>>,
}

impl OptionColumn<'_> {
    fn mark(&self, row: usize) -> Option<usize> {
        self.marks[self.column.cells[row] as usize]
    }
}

pub(super) struct Stray<'a> {
    pub column: &'a Column,
    /// Its place among the column's levels.
    pub level: usize,
    pub is_unknown: bool,
}

impl<'a> Reader<'a> {
    /// None if the table lacks the question's columns.
    pub fn new(question: &Question, source: Source<'a>) -> Option<Self> {
        let table = source.table;
        let mut builder = Builder { question, source, strays: Vec::new(), notices: Vec::new() };
        let own_columns: Option<Vec<_>> = question.pilot.columns.iter().map(|name| table.column(name)).collect();
        let layout = match (own_columns.filter(|columns| !columns.is_empty()), &question.kind) {
            (_, Kind::Info) => return None,
            (Some(columns), Kind::Multiple(choices)) => Layout::Boxes {
                options: builder.options(&columns, Builder::tick),
                exclusive: choices.exclusive.clone(),
            },
            (Some(columns), Kind::Ranking(_)) => Layout::Places { options: builder.options(&columns, Builder::place) },
            _ => builder.whole(column_of(table, question)?),
        };
        if let Layout::Places { options } = &layout {
            let is_partial = |&row: &usize| {
                ranking(options, row).is_none() && options.iter().any(|option| option.mark(row).is_some())
            };
            let partial = (0..table.rows.len()).filter(is_partial).count();
            if partial > 0 {
                builder.warn(
                    options[0].column,
                    format!("read a ranking with gaps or ties as no answer, in {}", counted(partial, "row")),
                );
            }
        }
        Some(Self { layout, strays: builder.strays, notices: builder.notices })
    }

    /// Fails at the first value that the question does not know.
    pub fn check(&self, question: &Question, table: &Table) -> Result<()> {
        match self.strays.iter().find(|stray| stray.is_unknown) {
            Some(stray) => Err(unknown_answer(question, table, stray)),
            None => Ok(()),
        }
    }

    pub fn reply(&self, row: usize) -> Cow<'_, Reply> {
        let codes = match &self.layout {
            Layout::Whole { column, replies } => return Cow::Borrowed(&replies[column.cells[row] as usize]),
            Layout::Boxes { options, exclusive } => {
                options.iter().any(|option| option.mark(row).is_some()).then(|| {
                    let ticked = options.iter().filter(|option| option.mark(row) == Some(1));
                    without_clash(ticked.map(|option| option.code).collect(), exclusive)
                })
            }
            Layout::Places { options } => ranking(options, row),
        };
        Cow::Owned(codes.map_or_else(Reply::skipped, |codes| Reply::answered(Answer::Codes(codes.into()))))
    }
}

/// "None of these" gives way to whatever was ticked with it.
fn without_clash(mut codes: Vec<f64>, exclusive: &[f64]) -> Vec<f64> {
    if codes.iter().all(|code| exclusive.contains(code)) {
        codes.truncate(1);
    } else {
        codes.retain(|code| !exclusive.contains(code));
    }
    codes
}

/// The codes from first place to last, if each option has a place of its own.
fn ranking(options: &[OptionColumn], row: usize) -> Option<Vec<f64>> {
    let mut codes = vec![None; options.len()];
    for option in options {
        codes[option.mark(row)? - 1] = Some(option.code);
    }
    codes.into_iter().collect()
}

fn unknown_answer(question: &Question, table: &Table, stray: &Stray) -> Error {
    let span = question.span();
    let known = match question.kind {
        Kind::Ranking(_) if question.pilot.columns.len() > 1 => format!("places from 1 to {}", span.len()),
        Kind::Number(_) | Kind::Slider(_) => format!("{} to {}", span[0], span[1]),
        _ => listed(span.iter().map(|&code| question.label(code))),
    };
    let cause = format!(
        "{} is not an answer to {}, which takes {known}. Correct the cell, or add the value to the question's \
         answers or to its `missing` list in survey.toml",
        quoted(&stray.column.levels[stray.level].text),
        quoted(&question.id)
    );
    table.fault(stray.column.first_row(stray.level), stray.column, cause)
}

/// What a value in an option's own column says.
enum Mark {
    Given(usize),
    NoAnswer,
    Unknown,
}

struct Builder<'a, 'q> {
    question: &'q Question,
    source: Source<'a>,
    strays: Vec<Stray<'a>>,
    notices: Vec<Notice>,
}

impl<'a> Builder<'a, '_> {
    fn warn(&mut self, column: &Column, text: String) {
        self.notices
            .push(Notice::warning(Subject::column(self.source.table.path.display(), quoted(&column.name)), text));
    }

    fn options(&mut self, columns: &[&'a Column], mark: fn(&Self, &Column, &Level) -> Mark) -> Vec<OptionColumn<'a>> {
        let mut options = Vec::new();
        for (&column, &code) in columns.iter().zip(self.question.codes()) {
            let mut marks = vec![None; column.levels.len()];
            for (place, level) in column.levels.iter().enumerate().skip(1) {
                if level.count == 0 || is_listed(&self.question.pilot.missing, level) {
                    continue;
                }
                match mark(self, column, level) {
                    Mark::Given(given) => marks[place] = Some(given),
                    other => {
                        self.strays.push(Stray { column, level: place, is_unknown: matches!(other, Mark::Unknown) })
                    }
                }
            }
            options.push(OptionColumn { code, column, marks });
        }
        options
    }

    fn tick(&self, column: &Column, level: &Level) -> Mark {
        let ticked = &self.question.pilot.ticked;
        let words = column.words_for(level);
        // The box for "Don't know" is ticked with those words.
        let is_own_label = words.is_some_and(|words| {
            self.question.labels.iter().any(|label| label.all().contains(&words)) && column.values().count() == 1
        });
        let is_gap = words.is_none() && level.number.is_some_and(words::is_conventional_gap);
        if is_listed(ticked, level) || (ticked.is_empty() && is_own_label) {
            Mark::Given(1)
        } else if (column.is_missing(level) || is_gap)
            && !words.is_some_and(|words| words::means_unticked(words) && !words::means_missing(words))
        {
            Mark::NoAnswer
        } else {
            Mark::Given(usize::from(ticked.is_empty() && column.is_tick(level)))
        }
    }

    fn place(&self, column: &Column, level: &Level) -> Mark {
        let places = 1.0..=self.question.codes().len() as f64;
        match level.code() {
            _ if column.is_missing(level) => Mark::NoAnswer,
            Some(place) if place.fract() == 0.0 && places.contains(&place) => Mark::Given(place as usize),
            Some(code) if words::is_conventional_gap(code) => Mark::NoAnswer,
            _ => Mark::Unknown,
        }
    }

    fn whole(&mut self, column: &'a Column) -> Layout<'a> {
        let key = Key::new(self.question, column, self.source.spelling);
        let mut replies = Vec::with_capacity(column.levels.len());
        let mut typed_rows = 0;
        for (place, level) in column.levels.iter().enumerate() {
            let meaning = if level.count == 0 { Meaning::NoAnswer } else { key.meaning(level) };
            let reply = match (&self.question.kind, &meaning) {
                (_, Meaning::NoAnswer) => Some(Reply::skipped()),
                (_, Meaning::ImpliedNoAnswer) => None,
                (_, Meaning::OptOut(place)) => Some(Reply::opted_out(*place)),
                (Kind::Text { max_length }, _) => {
                    Some(Reply::answered(Answer::Text(level.text.chars().take(*max_length).collect::<String>().into())))
                }
                (Kind::Multiple(_) | Kind::Ranking(_), _) => self.list(&key, level, &meaning),
                (_, Meaning::Code(code)) => Some(Reply::answered(Answer::Code(*code))),
                (Kind::Ordinal(_) | Kind::Number(_) | Kind::Slider(_), Meaning::OffScale(code)) => {
                    self.clamped(&key, column, level, *code)
                }
                _ => self.other(level, &level.text).map(|code| typed(Answer::Code(code), &level.text)),
            };
            if reply.is_none() {
                self.strays.push(Stray { column, level: place, is_unknown: meaning != Meaning::ImpliedNoAnswer });
            }
            typed_rows += if reply.as_ref().is_some_and(|reply| reply.other.is_some()) { level.count } else { 0 };
            replies.push(reply.unwrap_or_else(Reply::skipped));
        }
        if typed_rows > 0 {
            self.warn(
                column,
                format!("read words that are no option as typed beside \"Other\", in {}", counted(typed_rows, "row")),
            );
        }
        Layout::Whole { column, replies }
    }

    /// The code of "Other", if this text could have been typed beside it.
    fn other(&self, level: &Level, text: &str) -> Option<f64> {
        let is_rare = level.count <= MAX_TYPED_ALIKE.max(self.source.table.rows.len() / 100);
        self.question.kind.choices()?.other.first().copied().filter(|_| is_rare && text.parse::<f64>().is_err())
    }

    fn list(&self, key: &Key, level: &Level, meaning: &Meaning) -> Option<Reply> {
        let choices = self.question.kind.choices()?;
        let mut listed = key.listed(&level.text);
        // A lone code may have a label, or a spelling, that a list would not.
        if let (Meaning::Code(code), []) = (meaning, &listed.codes[..]) {
            listed.codes.push(*code);
            listed.rest.clear();
        }
        if !listed.rest.is_empty() {
            let other = self.other(level, &listed.rest)?;
            listed.codes.retain(|&code| code != other);
            listed.codes.push(other);
        }
        let answer = Answer::Codes(without_clash(listed.codes, &choices.exclusive).into());
        Some(match listed.rest.is_empty() {
            _ if !self.question.kind.offers(&answer) => Reply::skipped(),
            true => Reply::answered(answer),
            false => typed(answer, &listed.rest),
        })
    }

    fn clamped(&mut self, key: &Key, column: &Column, level: &Level, code: f64) -> Option<Reply> {
        let (low, high) = key.ends();
        let end = code.clamp(low, high);
        let is_near = end != code && (end - code).abs() <= (CLAMP_REACH * (high - low)).max(1.0);
        if self.source.off_scale == OffScale::Refuse || !is_near {
            return None;
        }
        self.warn(column, format!("read {code} as {end}, the end of its scale, in {}", counted(level.count, "row")));
        Some(Reply::answered(Answer::Code(end)))
    }
}

fn typed(answer: Answer, text: &str) -> Reply {
    Reply { other: Some(text.chars().take(MAX_OTHER_CHARACTERS).collect()), ..Reply::answered(answer) }
}
