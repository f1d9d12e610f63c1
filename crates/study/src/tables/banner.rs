//! The columns that every table shares.

use crate::dataset::Dataset;
use crate::estimate::{Group, Toplines};
use std::ops::Range;

const ALPHABET: usize = 26;
/// About what fits over two columns.
const SHORT_WORDING: usize = 30;

#[derive(Debug)]
pub struct Column {
    pub label: String,
    /// Empty for the total.
    pub letter: String,
    /// The columns that it is tested against: those of its own variable that share no respondent with it.
    pub rivals: Vec<usize>,
}

/// The columns of one variable.
#[derive(Debug)]
pub(super) struct Span {
    pub heading: String,
    pub columns: Range<usize>,
}

#[derive(Debug)]
pub struct Banner {
    /// One for each group of the toplines, so the total comes first.
    pub columns: Vec<Column>,
    pub(super) spans: Vec<Span>,
}

impl Banner {
    pub(super) fn new(dataset: &Dataset, toplines: &Toplines) -> Self {
        let mut columns = vec![Column { label: "Total".into(), letter: String::new(), rivals: Vec::new() }];
        let mut spans = Vec::new();
        for groups in toplines.by_variable() {
            let first = columns.len();
            for group in groups {
                let rivals = apart_from(dataset, group, groups).into_iter().map(|place| first + place).collect();
                columns.push(Column { label: group.level.clone(), letter: letter(columns.len() - 1), rivals });
            }
            spans.push(Span { heading: heading(dataset, &groups[0].variable), columns: first..columns.len() });
        }
        Self { columns, spans }
    }
}

/// The test takes two estimates as independent, which the boxes of a select-all question are not.
fn apart_from(dataset: &Dataset, group: &Group, groups: &[Group]) -> Vec<usize> {
    let weight_in_group = group.weights(dataset);
    let is_apart = |other: &Group| other.cases.iter().all(|&(case, _)| weight_in_group(case) == 0.0);
    (0..groups.len()).filter(|&place| is_apart(&groups[place])).collect()
}

/// A to Z, then AA, AB and so on.
fn letter(place: usize) -> String {
    let last = char::from(b'A' + (place % ALPHABET) as u8);
    match place / ALPHABET {
        0 => last.into(),
        rounds => format!("{}{last}", letter(rounds - 1)),
    }
}

/// "Sex and age band" for `sex+age_band`. A question goes by its wording if that is short, or if its id is a number,
/// such as Q30.
fn heading(dataset: &Dataset, variable: &str) -> String {
    let in_words = |part: &str| {
        let name = part.split(':').next().unwrap_or(part);
        let question = dataset.questions.iter().find(|question| question.id == name);
        let is_numbered = name.contains(|letter: char| letter.is_ascii_digit());
        let is_heading = |wording: &String| is_numbered || (wording.len() <= SHORT_WORDING && !wording.contains('?'));
        question.map(|question| question.wording()).filter(is_heading).unwrap_or_else(|| name.replace('_', " "))
    };
    let words = variable.split('+').map(in_words).collect::<Vec<_>>().join(" and ");
    let mut letters = words.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
