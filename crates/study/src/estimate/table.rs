//! Toplines as tables.

use super::{Estimate, Group, Topline, Toplines};
use crate::cells;
use crate::dataset::Dataset;
use crate::sheet::{Cell, Heading, Sheet};
use crate::survey::{Kind, Question, Usage};

/// Which of a topline's figures. The numbers are places in the question's list of options.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Figure {
    Mean,
    MeanPlace(usize),
    Share(usize),
}

impl Figure {
    pub fn of(self, topline: &Topline) -> Option<Estimate> {
        match self {
            Self::Mean => topline.mean,
            Self::MeanPlace(option) => topline.places.get(option).copied(),
            Self::Share(option) => topline.shares.get(option).copied(),
        }
    }

    pub fn option(self) -> Option<usize> {
        if let Self::MeanPlace(option) | Self::Share(option) = self { Some(option) } else { None }
    }
}

/// A figure that a table lists.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    /// An index into a group's toplines.
    pub index: usize,
    pub id: &'a str,
    /// None for a scale.
    pub question: Option<&'a Question>,
    pub figure: Figure,
}

impl<'a> Line<'a> {
    pub fn of_question(dataset: &'a Dataset, index: usize, figure: Figure) -> Self {
        let question = &dataset.questions[index];
        Self { index, id: &question.id, question: Some(question), figure }
    }

    pub fn of(&self, group: &Group) -> Option<Estimate> {
        self.figure.of(&group.toplines[self.index])
    }

    /// The code and the label of the option that it is about.
    pub fn option(&self) -> Option<(f64, String)> {
        let question = self.question?;
        let code = question.codes()[self.figure.option()?];
        Some((code, question.label(code)))
    }

    /// The cells that name it. A table of means has one column for that.
    fn name_cells<'b>(&self) -> Vec<Cell<'b>> {
        match (self.figure, self.option()) {
            (Figure::Share(_), Some((code, label))) => cells![self.id.to_string(), code, label].into(),
            (_, Some((code, _))) => cells![format!("{}_{code}", self.id)].into(),
            (_, None) => cells![self.id.to_string()].into(),
        }
    }

    fn text(&self) -> String {
        let wording = self.question.map(Question::wording).unwrap_or_default();
        match (self.question.map(|question| &question.kind), self.figure, self.option()) {
            (_, Figure::MeanPlace(_), Some((_, label))) => format!("{wording} (mean place of {label})"),
            (Some(Kind::Ranking(_)), ..) => format!("{wording} (ranked first)"),
            _ => wording,
        }
    }
}

/// Every share, or every mean that has a meaning.
pub(crate) fn lines(dataset: &Dataset, shares: bool) -> Vec<Line<'_>> {
    let survey = &dataset.versions[0].survey;
    let mut lines = Vec::new();
    for (index, question) in dataset.questions.iter().enumerate() {
        let options = 0..question.codes().len();
        let is_grouping =
            survey.covariates.iter().any(|named| named.id == question.id && named.usage == Usage::Subgroup);
        let figures: Vec<_> = match question.kind {
            _ if shares => options.map(Figure::Share).collect(),
            Kind::Ordinal(_) if is_grouping => Vec::new(),
            Kind::Ordinal(_) | Kind::Number(_) | Kind::Slider(_) => vec![Figure::Mean],
            Kind::Ranking(_) => options.map(Figure::MeanPlace).collect(),
            Kind::Nominal(_) | Kind::Multiple(_) | Kind::Text { .. } | Kind::Info => Vec::new(),
        };
        lines.extend(figures.into_iter().map(|figure| Line::of_question(dataset, index, figure)));
    }
    let scales = survey.scales.iter().zip(dataset.questions.len()..).filter(|_| !shares);
    lines.extend(scales.map(|(scale, index)| Line { index, id: &scale.id, question: None, figure: Figure::Mean }));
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
        let kind = match line.question {
            None => "scale",
            Some(_) if dataset.is_in_bank(line.index) => "bank",
            Some(_) => "fixed",
        };
        let base = line.question.and_then(|_| dataset.base(line.index));
        for group in &toplines.groups {
            let topline = &group.toplines[line.index];
            let mut row = line.name_cells();
            row.extend(cells![group.variable.clone(), group.level.clone()].into_iter().filter(|_| split));
            row.extend(numbers(line.of(group)));
            row.extend(cells![topline.interviews, topline.asked, topline.checks, topline.no_answer, kind]);
            row.extend(cells![topline.withheld.map(|why| why.reason()), line.text(), base.clone()]);
            row.push(topline.base_share.filter(|_| base.is_some() && kind == "bank").into());
            rows.push(row);
        }
    }
    let groups: &[&str] = if split { &["by", "group"] } else { &[] };
    let figures = [if shares { "share" } else { "mean" }, "se", "low", "high"];
    Sheet::of_rows(
        &headings(
            shares,
            &[
                groups,
                &figures,
                &["interviews", "asked", "checks", "no_answer", "kind", "note", "text", "base", "base_share"],
            ],
        ),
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
        cells.extend(line.name_cells());
        cells.extend(cells![&*group.variable, &*group.level, &*other.level]);
        cells.extend(numbers(line.of(group).zip(line.of(other)).map(|(first, second)| first.minus(second))));
        cells.push(first.withheld.or(second.withheld).map(|why| why.reason()).into());
    })
}
