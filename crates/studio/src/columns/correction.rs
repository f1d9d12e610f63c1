//! What a researcher says of some columns, and how that changes a question's answers.

use super::answers::Answers;
use super::usage::{ColumnKind, Held, Role};
use crate::editing::{Document, Path};
use crate::failure::{Failure, Result};
use crate::json::Json;
use askfew_study::sample::Source;
use askfew_study::sample::is_listed;
use askfew_study::survey::{Question, Value};
use askfew_study::table::{Column, Level, words};
use serde::Deserialize;
use ts_rs::TS;

/// The settings that describe a question's answers.
const ANSWER_KEYS: [&str; 19] = [
    "type",
    "codes",
    "labels",
    "ordered",
    "pilot_codes",
    "formerly",
    "nets",
    "shuffle",
    "anchored",
    "other",
    "exclusive",
    "ticked",
    "min",
    "max",
    "step",
    "max_length",
    "likelihood",
    "expect",
    "unconfirmed",
];

/// Each part that is given is applied to every one of the columns. With no part, the guess is confirmed.
#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub(crate) struct Correct {
    pub base: String,
    /// By id.
    pub columns: Vec<String>,
    pub kind: Option<ColumnKind>,
    pub role: Option<Role>,
    /// The answers from low to high, each as a `ColumnValue`'s value.
    order: Option<Vec<Held>>,
    /// Turns the order round.
    reverse: Option<bool>,
    /// Values that are to mean no answer.
    missing: Option<Vec<Held>>,
    /// Values that are to be answers again.
    not_missing: Option<Vec<Held>>,
    pub accept_splits: Option<bool>,
}

/// A column, and what it is to become.
pub(super) struct Target<'a> {
    pub column: &'a Column,
    /// The one that reads it now.
    pub question: Option<&'a Question>,
    /// Of the question that is to read it.
    pub id: String,
    pub kind: ColumnKind,
    pub role: Role,
}

/// Targets whose answers one table of survey.toml describes: a question, a grid or shared options.
pub(super) struct Unit<'a> {
    pub owner: Path,
    /// The entries of its questions, among which may be the owner.
    pub entries: Vec<Path>,
    pub targets: Vec<&'a Target<'a>>,
}

impl Target<'_> {
    /// Whether its answers are to be described from the start.
    fn is_new_kind(&self) -> bool {
        let is_like = |old: ColumnKind| old == self.kind || (old.is_single_choice() && self.kind.is_single_choice());
        !self.question.map(ColumnKind::of).is_some_and(is_like)
    }
}

fn is_among(values: &Option<Vec<Held>>, level: &Level) -> bool {
    let is_same =
        |held: &Held| held.is_same(&level.value()) || level.code().is_some_and(|code| held.0 == Value::Number(code));
    values.iter().flatten().any(is_same)
}

impl Correct {
    fn sets_order(&self) -> bool {
        self.order.is_some() || self.reverse == Some(true)
    }

    pub fn is_confirmation(&self) -> bool {
        let has_values = self.missing.is_some() || self.not_missing.is_some();
        self.kind.is_none() && self.role.is_none() && !self.sets_order() && !has_values
    }

    pub fn settles_order(&self) -> bool {
        self.is_confirmation() || self.sets_order() || self.kind.is_some()
    }

    pub(super) fn changes_answers(&self, target: &Target) -> bool {
        let Some(question) = target.question else { return true };
        let lacks_ends = question.kind.bounds().is_some_and(|bounds| bounds.min.and(bounds.max).is_none());
        let is_offered = |held: &Held| matches!(held.0, Value::Number(code) if question.codes().contains(&code));
        target.kind != ColumnKind::of(question)
            || (self.sets_order() && target.kind.is_single_choice())
            || (lacks_ends && target.role.is_in_bank())
            || self.missing.iter().flatten().any(is_offered)
            || target.column.values().any(|level| is_among(&self.missing, level) || is_among(&self.not_missing, level))
    }

    pub(super) fn write_answers(&self, document: &mut Document, source: Source, unit: &Unit) -> Result<()> {
        let first = unit.targets[0];
        if first.is_new_kind() {
            ANSWER_KEYS.iter().try_for_each(|&key| document.remove(&unit.owner.join(key)))?;
        }
        let missing = self.write_missing(document, unit)?;
        match first.kind {
            ColumnKind::Scale | ColumnKind::Categories => self.write_choice(document, source, unit, &missing),
            ColumnKind::Number => write_number(document, unit, &missing),
            ColumnKind::Text => document.set(&unit.owner.join("type"), "text"),
            ColumnKind::Multiple | ColumnKind::Ranking => Ok(()),
        }
    }

    /// Returns all that is then listed as missing.
    fn write_missing(&self, document: &mut Document, unit: &Unit) -> Result<Vec<Value>> {
        let mut missing: Vec<_> =
            unit.targets.iter().filter_map(|one| one.question).flat_map(|one| one.pilot.missing.clone()).collect();
        for target in &unit.targets {
            for level in target.column.values() {
                let is_no_number =
                    target.kind == ColumnKind::Number && level.code().is_none() && !target.column.is_missing(level);
                let is_gap = target.question.is_none()
                    && level.number.is_some_and(|code| code < 0.0 && words::is_conventional_gap(code));
                if (is_among(&self.missing, level) || is_no_number || is_gap) && !is_listed(&missing, level) {
                    missing.push(level.value());
                    document.include(&unit.owner.join("missing"), (&level.value()).into())?;
                }
            }
        }
        let is_restored = |value: &Value| self.not_missing.iter().flatten().any(|held| held.is_same(value));
        let restored: Vec<Json> =
            missing.extract_if(.., |value| is_restored(value)).map(|value| (&value).into()).collect();
        for table in unit.entries.iter().chain([&unit.owner]) {
            document.retain(&table.join("missing"), |value| !restored.contains(value))?;
        }
        Ok(missing)
    }

    fn write_choice(&self, document: &mut Document, source: Source, unit: &Unit, missing: &[Value]) -> Result<()> {
        let first = unit.targets[0];
        let mut answers = if first.is_new_kind() {
            let is_opt_out =
                |level: &Level| first.question.is_some_and(|old| is_listed(&old.pilot.opt_out_codes, level));
            Answers::of_values(&[first.column], |level| is_listed(missing, level) || is_opt_out(level))
        } else {
            let readers: Vec<_> = unit.targets.iter().filter_map(|one| Some((one.question?, one.column))).collect();
            Answers::of_questions(source, &readers)
        };
        answers.0.retain(|answer| !self.missing.iter().flatten().any(|held| answer.is(held)));
        for target in &unit.targets {
            for level in target.column.values().filter(|level| is_among(&self.not_missing, level)) {
                answers.add(target.column, level);
                remove_opt_out(document, unit, target.column, level)?;
            }
        }
        if answers.0.len() < 2 {
            return Err(Failure::bad_request(format!("{} would be left with fewer than two answers.", first.id)));
        }
        answers.order(self.order.as_deref().unwrap_or_default());
        if self.reverse == Some(true) {
            answers.0.reverse();
        }
        answers.number(first.kind == ColumnKind::Scale);

        let owner = &unit.owner;
        document.set(&owner.join("codes"), answers.codes())?;
        document.set(&owner.join("labels"), answers.labels())?;
        document.set(&owner.join("pilot_codes"), answers.pilot_codes())?;
        document
            .set(&owner.join("ordered"), if first.kind == ColumnKind::Scale { Json::Null } else { false.into() })?;
        if first.is_new_kind() {
            return Ok(());
        }
        let changes = answers.recoded();
        let kept: Vec<_> = answers.0.iter().filter_map(|answer| answer.old_code).collect();
        for table in unit.entries.iter().filter(|entry| *entry != owner).chain([owner]) {
            document.recode_settings(table, &changes, &kept)?;
        }
        let mut moved = unit.targets.iter().filter(|_| !changes.is_empty());
        moved.try_for_each(|target| document.recode_conditions(&target.id, &changes))
    }
}

/// For a value that has become an answer.
fn remove_opt_out(document: &mut Document, unit: &Unit, column: &Column, level: &Level) -> Result<()> {
    let is_it = |label: &Json| {
        label.text().zip(column.words_for(level)).is_some_and(|(a, b)| words::plain(a) == words::plain(b))
    };
    for table in unit.entries.iter().chain([&unit.owner]) {
        let lists = [table.join("opt_outs"), table.join("opt_out_codes")];
        let by_code = document.get(&lists[1]).items().iter().position(|code| *code == Json::from(&level.value()));
        if let Some(place) = by_code.or_else(|| document.get(&lists[0]).items().iter().position(is_it)) {
            lists.iter().try_for_each(|list| document.remove(&list.join(place)))?;
        }
    }
    Ok(())
}

/// The bank needs a number's ends. They are round ones that take in every answer.
fn write_number(document: &mut Document, unit: &Unit, missing: &[Value]) -> Result<()> {
    let target = unit.targets[0];
    if target.is_new_kind() {
        document.set(&unit.owner.join("type"), "number")?;
    }
    let numbers = || target.column.answers().filter(|level| !is_listed(missing, level)).filter_map(Level::code);
    let Some((low, high)) = numbers().reduce(f64::min).zip(numbers().reduce(f64::max)) else {
        return Err(Failure::bad_request(format!("{} holds no numbers.", target.id)));
    };
    let step = if high - low >= 10.0 { 10.0 } else { 1.0 };
    let min = (low / step).floor() * step;
    let max = ((high / step).ceil() * step).max(min + step);
    for (key, end) in [("min", min), ("max", max)] {
        if target.role.is_in_bank() || document.item(&unit.owner.join(key)).is_some() {
            document.set(&unit.owner.join(key), end)?;
        }
    }
    Ok(())
}
