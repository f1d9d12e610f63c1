//! One question's table: its figures in each column, its bases, and the tests between columns.

use super::Banner;
use crate::dataset::Dataset;
use crate::estimate::{Estimate, Figure, Group, Line, Topline, Toplines, lines};
use crate::shape::Shape;
use crate::survey::Kind;

/// The trade's usual limits, which are here set against the effective base.
pub(super) const SMALL_BASE: f64 = 100.0;
pub(super) const VERY_SMALL_BASE: f64 = 30.0;
/// A raked share has no error, so what the raking left over would otherwise count as a difference.
const NEGLIGIBLE: f64 = 1e-4;

#[derive(Debug)]
pub struct Crosstab {
    pub id: String,
    pub title: String,
    /// Whom the figures are among.
    pub base: String,
    /// What else a reader must know. May be empty.
    pub note: String,
    pub bases: Vec<BaseRow>,
    pub rows: Vec<Row>,
}

#[derive(Debug)]
pub struct BaseRow {
    pub label: &'static str,
    pub is_share: bool,
    /// For each column, the figure and the mark that it carries.
    pub values: Vec<(f64, BaseSize)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum BaseSize {
    #[default]
    Enough,
    Small,
    /// Too small to test, or to quote.
    VerySmall,
}

#[derive(Debug)]
pub struct Row {
    pub label: String,
    pub kind: RowKind,
    /// One for each column.
    pub cells: Vec<Cell>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowKind {
    Answer,
    Net,
    /// A share that is no part of the others' 100%, such as "Don't know".
    Aside,
    Mean,
    /// One of many means in a table, such as an option's place in a ranking.
    ItemMean,
}

#[derive(Debug, Default)]
pub struct Cell {
    pub value: Option<f64>,
    pub size: BaseSize,
    /// The letters of the columns that it is significantly above, or a crowd item's rank.
    pub marks: Vec<String>,
    pub change: Option<f64>,
    pub is_change_significant: bool,
}

impl RowKind {
    pub fn is_share(self) -> bool {
        matches!(self, Self::Answer | Self::Net | Self::Aside)
    }
}

impl BaseSize {
    pub(super) fn of(effective_base: f64) -> Self {
        match effective_base.round() {
            size if size >= SMALL_BASE => Self::Enough,
            size if size >= VERY_SMALL_BASE => Self::Small,
            _ => Self::VerySmall,
        }
    }

    /// A topline whose interval is withheld cannot be tested, whatever its base.
    fn of_topline(topline: &Topline) -> Self {
        match (topline.withheld, effective_base(topline)) {
            (Some(_), _) => Self::VerySmall,
            (None, Some(size)) => Self::of(size),
            (None, None) => Self::of(topline.interviews.min(topline.asked + topline.checks) as f64),
        }
    }
}

impl BaseRow {
    pub(super) fn counts(label: &'static str, values: impl Iterator<Item = f64>) -> Self {
        Self { label, is_share: false, values: values.map(|value| (value, BaseSize::Enough)).collect() }
    }
}

impl Crosstab {
    /// In the order of the questionnaire: the opening questions, the bank, the closing ones, and then the scales.
    pub(super) fn all(dataset: &Dataset, toplines: &Toplines, banner: &Banner) -> Vec<Self> {
        let has_meaning = |line: &Line| line.question.is_none() || Shape::of(dataset, line.index) != Shape::Categories;
        let mut shown = lines(dataset, true);
        shown.extend(lines(dataset, false).into_iter().filter(has_meaning));
        let opening = &dataset.versions[0].survey.before;
        shown.sort_by_cached_key(|line| (!opening.iter().any(|question| question.id == line.id), line.index));
        let tables = shown.chunk_by(|one, next| one.index == next.index);
        tables.map(|lines| Self::new(dataset, toplines, banner, lines)).collect()
    }

    fn new(dataset: &Dataset, toplines: &Toplines, banner: &Banner, lines: &[Line]) -> Self {
        let Line { index, id, question, .. } = lines[0];
        let condition = question.and_then(|_| dataset.base(index));
        let holds = match question.map(|question| &question.kind) {
            Some(Kind::Multiple(_)) => Some("More than one answer could be chosen."),
            Some(Kind::Ranking(_)) => Some("The shares are of first choices. A mean place of 1 is the highest."),
            _ => None,
        };
        let withheld = toplines.groups[0].toplines[index].withheld.map(|why| format!("There is {}.", why.reason()));
        let ran_part_time = question.is_some() && dataset.ran_part_time(index);
        let everyone = if ran_part_time { "Those interviewed while it was asked" } else { "All respondents" };
        let has_estimated_base = condition.is_some() && dataset.is_in_bank(index);
        Self {
            id: id.into(),
            title: question.map_or_else(|| format!("Score on the scale {id}"), |question| question.wording()),
            base: condition.unwrap_or_else(|| everyone.into()),
            note: holds.map(String::from).into_iter().chain(withheld).collect::<Vec<_>>().join(" "),
            bases: bases(dataset, toplines, index, has_estimated_base),
            rows: lines.iter().map(|line| Row::new(line, &toplines.groups, banner)).collect(),
        }
    }
}

/// None for a scale, and where there is no interval.
fn effective_base(topline: &Topline) -> Option<f64> {
    Some(topline.effective_base).filter(|&size| size > 0.0)
}

fn bases(dataset: &Dataset, toplines: &Toplines, index: usize, has_estimated_base: bool) -> Vec<BaseRow> {
    let columns = || toplines.groups.iter().map(|group| &group.toplines[index]);
    let mut bases = vec![BaseRow::counts("Respondents", columns().map(|topline| topline.interviews as f64))];
    if has_estimated_base {
        let shares = columns().map(|topline| topline.base_share.unwrap_or(f64::NAN));
        bases.push(BaseRow { is_share: true, ..BaseRow::counts("Share to whom it applies", shares) });
    }
    // A scale pools the answers to several questions, so neither of the other bases applies.
    if index >= dataset.questions.len() {
        bases[0]
            .values
            .iter_mut()
            .zip(columns())
            .for_each(|((_, size), topline)| *size = BaseSize::of_topline(topline));
        return bases;
    }
    bases.push(BaseRow::counts("Unweighted base", columns().map(|topline| (topline.asked + topline.checks) as f64)));
    let values =
        columns().map(|topline| (effective_base(topline).unwrap_or(f64::NAN), BaseSize::of_topline(topline))).collect();
    bases.push(BaseRow { label: "Effective base", is_share: false, values });
    bases
}

impl Row {
    fn new(line: &Line, groups: &[Group], banner: &Banner) -> Self {
        let name = line.label().unwrap_or_default();
        let (kind, label) = match (line.figure, line.question.map_or(&[][..], |question| question.codes())) {
            (Figure::Share(_), _) => (RowKind::Answer, name),
            (Figure::Net(_), _) if name.to_lowercase().starts_with("net:") => (RowKind::Net, name),
            (Figure::Net(_), _) => (RowKind::Net, format!("Net: {name}")),
            (Figure::DontKnow, _) => (RowKind::Aside, format!("{name} (not in the 100%)")),
            (Figure::MeanPlace(_), _) => (RowKind::ItemMean, format!("Mean place: {name}")),
            (Figure::Mean, [first, .., last]) => (RowKind::Mean, format!("Mean (first answer {first}, last {last})")),
            (Figure::Mean, _) => (RowKind::Mean, "Mean".into()),
        };
        let testable: Vec<_> = groups.iter().map(|group| testable(line, &group.toplines[line.index])).collect();
        let cell = |(column, group): (usize, &Group)| {
            let now = line.of(group);
            let is_above = |&&rival: &&usize| {
                testable[column]
                    .zip(testable[rival])
                    .is_some_and(|(own, other)| own.value > other.value && is_significant(own.minus(other)))
            };
            // The groups of a question differ on that question by definition.
            let rivals = banner.columns[column].rivals.iter().filter(|_| group.variable != line.id);
            let earlier = group.earlier.get(line.index);
            let tested_change = testable[column]
                .zip(earlier.and_then(|earlier| self::testable(line, earlier)))
                .map(|(now, earlier)| now.minus(earlier));
            Cell {
                value: now.map(|now| now.value),
                size: BaseSize::of_topline(&group.toplines[line.index]),
                marks: rivals.filter(is_above).map(|&rival| banner.columns[rival].letter.clone()).collect(),
                change: line.change(group).map(|change| change.value),
                is_change_significant: tested_change.is_some_and(is_significant),
            }
        };
        Self { label, kind, cells: groups.iter().enumerate().map(cell).collect() }
    }
}

fn is_significant(difference: Estimate) -> bool {
    difference.value.abs() > NEGLIGIBLE && (difference.low > 0.0 || difference.high < 0.0)
}

fn testable(line: &Line, topline: &Topline) -> Option<Estimate> {
    line.figure.of(topline).filter(|_| BaseSize::of_topline(topline) != BaseSize::VerySmall)
}
