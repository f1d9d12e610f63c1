//! Each column, with its distribution, what it is taken for, and why.

use super::answers::Answers;
use super::entries::BLOCKS;
use super::usage::{ColumnKind, Held, Role, Usage, usages};
use crate::call::{Context, Nothing};
use crate::editing::{Document, Path};
use crate::failure::Result;
use crate::json::Json;
use crate::paths::CHECKED_FILE;
use crate::pilot::pilot_name;
use askfew_study::draft::Fate;
use askfew_study::error::{listed, quoted};
use askfew_study::project::SURVEY_FILE;
use askfew_study::sample::{OffScale, Reading, Source, readings};
use askfew_study::survey::{Question, Survey};
use askfew_study::table::{self, Level};
use serde::Serialize;
use std::collections::{HashMap, HashSet};
use ts_rs::TS;

/// Besides a choice's own answers.
const MOST_VALUES: usize = 30;
/// Free text may run to pages.
const MOST_CHARACTERS: usize = 200;
/// Fewer different numbers than this are shown one by one.
const BINS: usize = 20;

#[derive(Debug, Serialize, TS)]
pub(crate) struct Columns {
    file: String,
    rows: usize,
    revision: String,
    columns: Vec<Column>,
}

#[derive(Debug, Serialize, TS)]
struct Column {
    id: String,
    heading: String,
    /// The question's wording, or else the file's.
    wording: Option<String>,
    /// Whether its question has other words than the pilot gave it.
    is_edited: bool,
    /// Null unless a question reads it.
    kind: Option<ColumnKind>,
    role: Role,
    question: Option<String>,
    /// Where its question stands in survey.toml.
    path: Option<Path>,
    /// Why it was taken for this, as a sentence.
    why: String,
    /// What to check, if the guess is doubtful and has not been confirmed.
    doubt: Option<String>,
    blanks: usize,
    /// The number of different values.
    distinct: usize,
    /// A choice's answers in the question's order, and then the other values. Of many values, the commonest.
    values: Vec<ColumnValue>,
    /// For a column of many numbers.
    histogram: Option<Vec<Bin>>,
}

#[derive(Debug, Serialize, TS)]
struct ColumnValue {
    value: Held,
    label: String,
    count: usize,
    meaning: Meaning,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
enum Meaning {
    Answer,
    OptOut,
    Missing,
    Unknown,
}

#[derive(Debug, Serialize, TS)]
struct Bin {
    low: f64,
    high: f64,
    count: usize,
}

pub(crate) fn columns(context: &mut Context, _: Nothing) -> Result<Columns> {
    let files = &context.files;
    let survey = files.survey()?;
    let pilot = context.pilots.get(files)?;
    let table = &pilot.table;
    let (text, revision) = files.text_to_edit(SURVEY_FILE)?;
    let paths = entry_paths(&Document::parse(&text)?.json());
    let checked = files.text(CHECKED_FILE)?.unwrap_or_default();
    let checked: HashSet<_> = checked.lines().collect();

    let draft = pilot.draft(files);
    let drafted = draft.and_then(|draft| Survey::read(&draft.survey).ok());
    let guesses = drafted.as_ref().map(|drafted| usages(drafted, table)).unwrap_or_default();
    let usages = usages(&survey, table);
    let source = Source::new(&survey, table, OffScale::Refuse);
    let describe = |(place, column): (usize, &table::Column)| {
        let usage = usages.get(&*column.id).copied().unwrap_or_default();
        let guess = guesses.get(&*column.id).copied().unwrap_or_default();
        let fate = draft.and_then(|draft| draft.fates.get(place));
        let (values, histogram) = distribution(source, column, usage.question);
        let guessed_doubt = fate.and_then(|fate| fate.doubt.clone());
        let doubt = guessed_doubt.filter(|_| is_untouched(usage, guess) && !checked.contains(&*column.id));
        Column {
            id: column.id.clone(),
            heading: column.name.clone(),
            wording: usage.question.map(Question::wording).or_else(|| column.wording.clone()),
            is_edited: usage.question.zip(guess.question).is_some_and(is_reworded),
            kind: usage.question.map(ColumnKind::of),
            role: usage.role,
            question: usage.question.map(|question| question.id.clone()),
            path: usage.question.and_then(|question| paths.get(&question.id).cloned()),
            why: why(usage, guess, fate),
            doubt: obstacle(usage, &values).or(doubt),
            blanks: column.blanks(),
            distinct: column.values().count(),
            values,
            histogram,
        }
    };
    let columns = table.columns.iter().enumerate().map(describe).collect();
    Ok(Columns { file: pilot_name(files).unwrap_or_default().into(), rows: table.rows.len(), revision, columns })
}

/// By the id of a question, or of a row in it.
fn entry_paths(document: &Json) -> HashMap<String, Path> {
    let mut paths = HashMap::new();
    for block in BLOCKS {
        for (place, entry) in document.get(block).map_or(&[][..], Json::items).iter().enumerate() {
            let rows = entry.get("rows").map_or(&[][..], Json::items);
            let ids = rows.iter().chain([entry]).filter_map(|named| named.get("id")?.text());
            paths.extend(ids.map(|id| (id.into(), Path::of(block).join(place))));
        }
    }
    paths
}

fn is_reworded((own, guessed): (&Question, &Question)) -> bool {
    own.text != guessed.text || own.labels.iter().any(|label| !guessed.labels.contains(label))
}

fn is_untouched(usage: Usage, guess: Usage) -> bool {
    let is_same = |own: &Question, other: &Question| {
        own.kind == other.kind && own.labels == other.labels && own.pilot == other.pilot
    };
    usage.role == guess.role && usage.question.zip(guess.question).is_none_or(|(own, other)| is_same(own, other))
}

fn why(usage: Usage, guess: Usage, fate: Option<&Fate>) -> String {
    let was_guessed = guess.question.is_some_and(|question| question.pilot.unconfirmed);
    let is_confirmed = was_guessed && usage.question.is_some_and(|question| !question.pilot.unconfirmed);
    let is_as_guessed =
        usage.role == guess.role && usage.question.map(ColumnKind::of) == guess.question.map(ColumnKind::of);
    match fate {
        Some(_) if is_as_guessed && is_confirmed => "You have checked its order.".into(),
        Some(fate) if is_as_guessed => fate.why.clone(),
        _ if usage.role == Role::LeftOut => "No question in the survey reads it.".into(),
        _ => "It was set this way in the survey.".into(),
    }
}

/// What would stop a fit.
fn obstacle(usage: Usage, values: &[ColumnValue]) -> Option<String> {
    let unknown: Vec<_> = values.iter().filter(|value| value.meaning == Meaning::Unknown).collect();
    if !unknown.is_empty() {
        let values = listed(unknown.iter().map(|value| quoted(&value.label)));
        return Some(format!("The question does not take {values}. Make each an answer, or mark it as missing."));
    }
    let is_unconfirmed = usage.question?.pilot.unconfirmed;
    is_unconfirmed.then(|| "Put the answers from low to high, or say that they have no order.".into())
}

fn distribution(
    source: Source,
    column: &table::Column,
    question: Option<&Question>,
) -> (Vec<ColumnValue>, Option<Vec<Bin>>) {
    let readings = question.and_then(|question| readings(question, source, column));
    let meaning = |place: usize, level: &Level| match readings.as_ref().map(|readings| &readings[place]) {
        Some(Reading::Answer(_)) => Meaning::Answer,
        Some(Reading::OptOut(_)) => Meaning::OptOut,
        Some(Reading::Unknown) => Meaning::Unknown,
        None if !column.is_missing(level) => Meaning::Answer,
        Some(Reading::Missing) | None => Meaning::Missing,
    };
    let occurring = column.levels.iter().enumerate().skip(1).filter(|(_, level)| level.count > 0);
    let mut others: Vec<_> = occurring.map(|(place, level)| (level, meaning(place, level))).collect();

    let mut values = Vec::new();
    if let Some(question) = question.filter(|question| question.is_single()) {
        others.retain(|(_, meaning)| *meaning != Meaning::Answer);
        for answer in Answers::of_questions(source, &[(question, column)]).0 {
            values.push(ColumnValue {
                label: answer.words(),
                value: answer.held,
                count: answer.count,
                meaning: Meaning::Answer,
            });
        }
    }
    let answers = others.iter().filter(|(_, meaning)| *meaning == Meaning::Answer);
    let numbers: Option<Vec<_>> = answers.map(|(level, _)| Some((level.number?, level.count))).collect();
    let histogram = numbers.as_deref().and_then(histogram);

    // A code for no answer lies at one end of the numbers, however rare it is.
    let all = || numbers.iter().flatten().map(|(number, _)| *number);
    let ends = [all().reduce(f64::min), all().reduce(f64::max)];
    let is_end = |level: &Level| level.number.is_some() && ends.contains(&level.number);
    others.sort_by_key(|(level, meaning)| {
        (*meaning != Meaning::Unknown, *meaning == Meaning::Answer && !is_end(level), std::cmp::Reverse(level.count))
    });
    others.truncate(MOST_VALUES);
    others.sort_by(|a, b| {
        let number = |level: &Level| level.number.unwrap_or(f64::INFINITY);
        (a.1 != Meaning::Answer).cmp(&(b.1 != Meaning::Answer)).then(number(a.0).total_cmp(&number(b.0)))
    });
    for (level, meaning) in others {
        let words = level.number.and_then(|code| column.label(code)).filter(|label| !label.is_empty());
        let label = words.unwrap_or(&level.text).chars().take(MOST_CHARACTERS).collect();
        values.push(ColumnValue { value: Held::of(level), label, count: level.count, meaning });
    }
    (values, histogram)
}

/// Of numbers and their counts. Whole numbers get bins of a whole width, so that each bin holds as many of them.
fn histogram(numbers: &[(f64, usize)]) -> Option<Vec<Bin>> {
    let low = numbers.iter().map(|(number, _)| *number).reduce(f64::min)?;
    let high = numbers.iter().map(|(number, _)| *number).reduce(f64::max)?;
    let are_whole = numbers.iter().all(|(number, _)| number.fract() == 0.0);
    let width = if are_whole { ((high - low + 1.0) / BINS as f64).ceil() } else { (high - low) / BINS as f64 };
    if numbers.len() <= BINS || !width.is_normal() {
        return None;
    }
    let bin_of = |number: f64| (((number - low) / width) as usize).min(BINS - 1);
    let span = if are_whole { width - 1.0 } else { width };
    let empty = |place: usize| {
        let start = low + place as f64 * width;
        Bin { low: start, high: (start + span).min(high), count: 0 }
    };
    let mut bins: Vec<_> = (0..=bin_of(high)).map(empty).collect();
    numbers.iter().for_each(|&(number, count)| bins[bin_of(number)].count += count);
    Some(bins)
}
