//! Whether another wave's table offered the same answers to a question. If it did not, the two cannot be compared.

use super::key::{Key, Meaning, Spelling};
use super::reader::{Reader, column_of};
use super::{OffScale, Source};
use crate::error::quoted;
use crate::meaning::changed_label;
use crate::outliers::are_few;
use crate::survey::Question;
use crate::table::{Column, Level, words};

/// The first sign that the table offered other answers, in words.
pub(super) fn other_answers(question: &Question, source: Source) -> Option<String> {
    let column = column_of(source.table, question).filter(|_| question.is_single());
    column.and_then(|column| other_labels(question, column)).or_else(|| other_values(question, source))
}

/// More values that are no answer than slips would explain.
fn other_values(question: &Question, source: Source) -> Option<String> {
    let reader = Reader::new(question, Source { off_scale: OffScale::Refuse, ..source })?;
    let unknown = reader.strays.iter().filter(|stray| stray.is_unknown);
    let levels: Vec<_> = unknown.map(|stray| &stray.column.levels[stray.level]).collect();
    let cells = levels.iter().map(|level| level.count).sum();
    let commonest = levels.iter().max_by_key(|level| level.count)?;
    let is_changed = question.is_choice() && !are_few(cells, source.table.rows.len());
    is_changed.then(|| format!("{} is no answer now", quoted(&commonest.text)))
}

/// A file that labels its codes says what was offered, whoever chose it.
fn other_labels(question: &Question, column: &Column) -> Option<String> {
    let key = Key::new(question, column, Spelling::Codes);
    let mut offered = Vec::new();
    for (number, label) in column.labels.iter().chain(&column.missing_labels) {
        let level = Level { text: number.to_string().into(), number: Some(*number), ..Level::default() };
        let Meaning::Code(code) = key.meaning(&level) else { continue };
        let place = question.codes().iter().position(|&own| own == code)?;
        offered.push(place);
        let Some(now) = question.labels.get(place) else { continue };
        let change_from = |label: &str| changed_label(&[label.into()], std::slice::from_ref(now), &question.formerly);
        let without_code = words::embedded_code(label).map_or(label.as_str(), |(_, words)| words);
        if let Some(change) = change_from(label).and(change_from(without_code)) {
            return Some(format!("{change}. {}", change.remedy()));
        }
    }
    let labels_every_answer = column.answers().all(|level| level.number.and_then(|code| column.label(code)).is_some());
    let labels = question.labels.iter().enumerate().filter(|(_, label)| !label.first().is_empty());
    let mut new = labels.filter(|(place, _)| labels_every_answer && !offered.is_empty() && !offered.contains(place));
    new.next().map(|(_, label)| format!("{} is new", quoted(label.first())))
}
