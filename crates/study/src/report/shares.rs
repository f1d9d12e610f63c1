//! Single choices as stacked bars, for everyone and for the groups of a variable.

use super::line::{axis, base_note};
use crate::dataset::Dataset;
use crate::estimate::{Figure, Group, Line, lines};
use crate::page::{Bars, Palette, Shares, Title, grouped};
use crate::shape::Shape;
use crate::survey::Question;

/// The colours of a question's bars. None if its figures are not parts of a whole, or are too many to tell apart.
pub(super) fn palette(dataset: &Dataset, line: &Line) -> Option<Palette> {
    let answers = line.question?.codes().len();
    match Shape::of(dataset, line.index) {
        Shape::TwoSided => Some(Palette::Diverging),
        Shape::OneSided => Some(Palette::Sequential),
        Shape::Categories => (answers <= Palette::MAX_DISTINCT).then_some(Palette::Distinct),
        Shape::Other => None,
    }
}

pub(super) fn labels(question: &Question) -> Vec<String> {
    question.codes().iter().map(|&code| question.label(code)).collect()
}

pub(super) struct Stacker<'a> {
    dataset: &'a Dataset,
    /// For each question, the figures that are given in words: its nets, "Don't know", and a rating's mean.
    in_words: Vec<Vec<Line<'a>>>,
}

impl<'a> Stacker<'a> {
    pub fn new(dataset: &'a Dataset) -> Self {
        let mut in_words = vec![Vec::new(); dataset.questions.len()];
        let others = lines(dataset, true).into_iter().filter(|line| !matches!(line.figure, Figure::Share(_)));
        let is_rating = |line: &Line| line.question.is_some() && Shape::of(dataset, line.index).is_rating();
        others
            .chain(lines(dataset, false).into_iter().filter(is_rating))
            .for_each(|line| in_words[line.index].push(line));
        Self { dataset, in_words }
    }

    fn bar(&self, index: usize, group: &Group, title: Title, with_intervals: bool) -> Shares {
        let topline = &group.toplines[index];
        let in_words = |line: &Line| {
            let axis = axis(self.dataset, line, &[]);
            let estimate = line.of(group)?;
            let figure = if with_intervals { axis.with_interval(estimate) } else { axis.figure(estimate.value) };
            Some(format!("{} {figure}", line.label().unwrap_or_else(|| "Mean".into())))
        };
        let withheld = topline.withheld.map(|why| why.reason().into());
        let summary: Vec<_> = self.in_words[index].iter().filter_map(in_words).chain(withheld).collect();
        Shares {
            title, values: topline.shares.iter().map(|share| share.value).collect(), summary: summary.join(" · ")
        }
    }

    /// A bar for each of these questions, which have the same answers and belong to the same grid or to none.
    pub fn of_questions(&self, lines: &[Line], everyone: &Group, palette: Palette) -> Bars {
        let bar = |line: &Line| {
            let question = &self.dataset.questions[line.index];
            let note = base_note(self.dataset, line, Some(everyone)).unwrap_or_default();
            self.bar(
                line.index,
                everyone,
                Title { text: question.text.first().into(), note, ..Title::of(question) },
                true,
            )
        };
        let first = &self.dataset.questions[lines[0].index];
        let grid = first.grid.as_ref().map(|grid| Title { text: grid.text.first().into(), ..Title::default() });
        Bars::new(grid.unwrap_or_default(), labels(first), palette, lines.iter().map(bar).collect())
    }

    /// A bar for each group.
    pub fn of_groups(&self, line: &Line, groups: &[Group], palette: Palette) -> Bars {
        let question = &self.dataset.questions[line.index];
        let bar = |group: &Group| {
            let size = group.toplines[line.index].effective_base.round() as usize;
            let base = if size > 0 { format!("base {}", grouped(size)) } else { String::new() };
            self.bar(line.index, group, Title { text: group.level.clone(), note: base, ..Title::default() }, false)
        };
        let title = Title { note: base_note(self.dataset, line, None).unwrap_or_default(), ..Title::of(question) };
        Bars::new(title, labels(question), palette, groups.iter().map(bar).collect())
    }
}
