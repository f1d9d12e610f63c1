//! Toplines as tables.

use super::{Estimate, Group, Topline, Toplines};
use crate::cells;
use crate::dataset::{Dataset, Net};
use crate::sheet::{Cell, Heading, Sheet};
use crate::survey::{Kind, Question, Text, Usage};

/// Which of a topline's figures. The numbers are places in the question's list of options.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Figure {
    Mean,
    MeanPlace(usize),
    Share(usize),
    /// By its place among the question's nets.
    Net(usize),
    DontKnow,
}

impl Figure {
    pub fn of(self, topline: &Topline) -> Option<Estimate> {
        match self {
            Self::Mean => topline.mean,
            Self::MeanPlace(option) => topline.places.get(option).copied(),
            Self::Share(option) => topline.shares.get(option).copied(),
            Self::Net(net) => topline.nets.get(net).copied(),
            Self::DontKnow => topline.dont_know,
        }
    }

    pub fn option(self) -> Option<usize> {
        if let Self::MeanPlace(option) | Self::Share(option) = self { Some(option) } else { None }
    }
}

/// A figure that a table lists.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// An index into a group's toplines.
    pub index: usize,
    pub id: &'a str,
    /// None for a scale.
    pub question: Option<&'a Question>,
    pub figure: Figure,
    net: Option<&'a Net>,
}

impl<'a> Line<'a> {
    pub fn of_question(dataset: &'a Dataset, index: usize, figure: Figure) -> Self {
        let question = &dataset.questions[index];
        let net = if let Figure::Net(net) = figure { dataset.plan.nets(question).get(net) } else { None };
        Self { index, id: &question.id, question: Some(question), figure, net }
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

    /// The words for the option, the net or the opt-outs that it is about.
    pub fn label(&self) -> Option<String> {
        match self.figure {
            Figure::Mean => None,
            Figure::MeanPlace(_) | Figure::Share(_) => Some(self.option()?.1),
            Figure::Net(_) => Some(self.net?.name.clone()),
            Figure::DontKnow => {
                let question = self.question?;
                let plain = (question.dont_know || question.opt_outs.is_empty()).then_some("Don't know");
                Some(plain.into_iter().chain(question.opt_outs.iter().map(Text::first)).collect::<Vec<_>>().join(" / "))
            }
        }
    }

    /// Since the earlier wave.
    pub fn change(&self, group: &Group) -> Option<Estimate> {
        Some(self.of(group)?.minus(self.figure.of(group.earlier.get(self.index)?)?))
    }

    /// Whether `estimate` gives it a row. A question's rows then sum to one, unless its author asked for a net.
    fn has_row(&self) -> bool {
        self.figure != Figure::DontKnow && self.net.is_none_or(|net| net.is_stated)
    }

    /// The cells that name it. A table of means has one column for that.
    fn name_cells<'b>(&self) -> Vec<Cell<'b>> {
        match (self.figure, self.option()) {
            (Figure::Share(_), Some((code, label))) => cells![self.id.to_string(), code, label].into(),
            (Figure::Net(_), _) => cells![self.id.to_string(), Cell::Blank, self.label()].into(),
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
pub fn lines(dataset: &Dataset, shares: bool) -> Vec<Line<'_>> {
    let survey = &dataset.versions[0].survey;
    let mut lines = Vec::new();
    for (index, question) in dataset.questions.iter().enumerate() {
        let options = 0..question.codes().len();
        let is_grouping =
            survey.covariates.iter().any(|named| named.id == question.id && named.usage == Usage::Subgroup);
        let figures: Vec<_> = match question.kind {
            _ if shares => {
                let nets = (0..dataset.plan.nets(question).len()).map(Figure::Net);
                let dont_know = (question.is_choice() && dataset.offers_opt_out(index)).then_some(Figure::DontKnow);
                options.map(Figure::Share).chain(nets).chain(dont_know).collect()
            }
            Kind::Ordinal(_) if is_grouping => Vec::new(),
            Kind::Ordinal(_) | Kind::Number(_) | Kind::Slider(_) => vec![Figure::Mean],
            Kind::Ranking(_) => options.map(Figure::MeanPlace).collect(),
            Kind::Nominal(_) | Kind::Multiple(_) | Kind::Text { .. } | Kind::Info => Vec::new(),
        };
        lines.extend(figures.into_iter().map(|figure| Line::of_question(dataset, index, figure)));
    }
    let scales = survey.scales.iter().zip(dataset.questions.len()..).filter(|_| !shares);
    lines.extend(scales.map(|(scale, index)| Line {
        index,
        id: &scale.id,
        question: None,
        figure: Figure::Mean,
        net: None,
    }));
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
    let has_change = toplines.earlier_name.is_some();
    for line in lines(dataset, shares).into_iter().filter(Line::has_row) {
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
            let effective_base = Some(topline.effective_base.round()).filter(|&size| size > 0.0);
            row.extend(cells![topline.dont_know.map(|share| share.value), effective_base]);
            row.extend((!shares).then(|| topline.reliability.into()));
            row.extend(numbers(line.change(group)).into_iter().filter(|_| has_change));
            rows.push(row);
        }
    }
    let groups: &[&str] = if split { &["by", "group"] } else { &[] };
    let figures = [if shares { "share" } else { "mean" }, "se", "low", "high"];
    let counts = ["interviews", "asked", "checks", "no_answer"];
    let about = ["kind", "note", "text", "base", "base_share", "dont_know", "effective_base"];
    let of_scales: &[&str] = if shares { &[] } else { &["reliability"] };
    let change: &[&str] = if has_change { &["change", "change_se", "change_low", "change_high"] } else { &[] };
    Sheet::of_rows(&headings(shares, &[groups, &figures, &counts, &about, of_scales, change]), rows)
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
    let lines: Vec<_> = lines(dataset, shares).into_iter().filter(Line::has_row).collect();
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
