//! Toplines as tables.

use super::{Estimate, Group, Topline, Toplines};
use crate::cells;
use crate::dataset::Dataset;
use crate::sheet::{Cell, Heading, Sheet};
use crate::survey::{Kind, Usage};

/// A mean or a share that a table lists.
pub(crate) struct Line<'a> {
    /// An index into a group's toplines.
    pub index: usize,
    pub id: &'a str,
    pub kind: &'static str,
    pub text: &'a str,
    /// For a share, its code's place.
    pub share: Option<usize>,
}

impl Line<'_> {
    pub fn of(&self, topline: &Topline) -> Option<Estimate> {
        self.share.map_or(topline.mean, |place| topline.shares.get(place).copied())
    }

    fn cells<'a>(&self, dataset: &Dataset) -> Vec<Cell<'a>> {
        let mut cells = Vec::from(cells![self.id.to_string()]);
        if let Some(place) = self.share {
            let question = &dataset.questions[self.index];
            cells.extend(cells![question.codes()[place], question.label(question.codes()[place])]);
        }
        cells
    }
}

/// Every share, or every mean that has a meaning.
pub(crate) fn lines(dataset: &Dataset, shares: bool) -> Vec<Line<'_>> {
    let survey = &dataset.versions[0].survey;
    let mut lines = Vec::new();
    let in_bank = |index| {
        let has = |version: usize| {
            dataset.place(version, index).is_some_and(|place| place < dataset.versions[version].survey.bank.len())
        };
        (0..dataset.versions.len()).any(has)
    };
    for (index, question) in dataset.questions.iter().enumerate() {
        let kind = if in_bank(index) { "bank" } else { "fixed" };
        let line = |share| Line { index, id: &question.id, kind, text: question.text.first(), share };
        let unordered = survey.covariates.iter().any(|named| named.id == question.id && named.usage == Usage::Subgroup);
        if shares {
            lines.extend((0..question.codes().len()).map(Some).map(line));
        } else if question.is_numeric() || (matches!(question.kind, Kind::Ordinal(_)) && !unordered) {
            lines.push(line(None));
        }
    }
    let scales = survey.scales.iter().zip(dataset.questions.len()..).filter(|_| !shares);
    lines.extend(scales.map(|(scale, index)| Line { index, id: &scale.id, kind: "scale", text: "", share: None }));
    lines
}

fn numbers<'a>(estimate: Option<Estimate>) -> [Cell<'a>; 4] {
    let parts = estimate.map_or([f64::NAN; 4], |known| [known.value, known.se, known.low, known.high]);
    parts.map(Cell::from)
}

fn headings<'a>(shares: bool, rest: &[&[&'a str]]) -> Vec<&'a str> {
    let first: &[&str] = if shares { &["question", "answer", "label"] } else { &["question"] };
    [first, &rest.concat()].concat()
}

/// A row for each question, or for each of its answers, and for each group.
pub fn table(dataset: &Dataset, toplines: &Toplines, shares: bool) -> Sheet<'static> {
    let split = toplines.groups.len() > 1;
    let mut rows = Vec::new();
    for line in lines(dataset, shares) {
        for Group { variable, level, toplines, .. } in &toplines.groups {
            let topline = &toplines[line.index];
            let mut row = line.cells(dataset);
            row.extend(cells![variable.clone(), level.clone()].into_iter().filter(|_| split));
            row.extend(numbers(line.of(topline)));
            row.extend(cells![topline.interviews, topline.asked, topline.checks, topline.no_answer, line.kind]);
            row.extend(cells![topline.withheld.map(|why| why.reason()), line.text.to_string()]);
            rows.push(row);
        }
    }
    let groups: &[&str] = if split { &["by", "group"] } else { &[] };
    let figures = [if shares { "share" } else { "mean" }, "se", "low", "high"];
    Sheet::of_rows(
        &headings(shares, &[groups, &figures, &["interviews", "asked", "checks", "no_answer", "kind", "note", "text"]]),
        rows,
    )
}

/// Pairs grow with the square of the groups: 100 groups make 4,950.
pub const MAX_PAIRED_GROUPS: usize = 12;

/// Which groups of a variable are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pairs {
    /// Each two, or past `MAX_PAIRED_GROUPS`, each with the largest.
    Usual,
    All,
}

impl Pairs {
    fn among(self, groups: &[Group]) -> Vec<(&Group, &Group)> {
        if self == Self::All || groups.len() <= MAX_PAIRED_GROUPS {
            let with_earlier = |place: usize| groups[..place].iter().map(move |earlier| (&groups[place], earlier));
            return (0..groups.len()).flat_map(with_earlier).collect();
        }
        let largest = (0..groups.len()).max_by_key(|&place| groups[place].cases.len()).unwrap_or(0);
        (0..groups.len()).filter(|&place| place != largest).map(|place| (&groups[place], &groups[largest])).collect()
    }
}

/// The differences between the groups of each variable.
pub fn differences<'a>(dataset: &'a Dataset, toplines: &'a Toplines, shares: bool, pairs: Pairs) -> Sheet<'a> {
    let lines = lines(dataset, shares);
    let pairs: Vec<_> = toplines.by_variable().flat_map(|groups| pairs.among(groups)).collect();
    let names = headings(shares, &[&["by", "group", "minus", "difference", "se", "low", "high", "note"]]);
    Sheet::new(Heading::plain(&names), lines.len() * pairs.len(), move |row, cells| {
        let line = &lines[row / pairs.len()];
        let (group, other) = pairs[row % pairs.len()];
        let first = &group.toplines[line.index];
        let second = &other.toplines[line.index];
        cells.extend(line.cells(dataset));
        cells.extend(cells![&*group.variable, &*group.level, &*other.level]);
        cells.extend(numbers(line.of(first).zip(line.of(second)).map(|(first, second)| first.minus(second))));
        cells.push(first.withheld.or(second.withheld).map(|why| why.reason()).into());
    })
}
