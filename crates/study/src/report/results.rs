//! The report's estimates: toplines and subgroups.

use crate::dataset::Dataset;
use crate::estimate::{Estimate, Group, Line, lines};
use crate::page::{Block, Entry, Mark, Table, decimal, grouped, percent};
use crate::spread::bonferroni;
use crate::survey::Question;

/// The line that a mean is drawn on.
struct Axis {
    ends: (f64, f64),
    words: [String; 2],
    is_share: bool,
}

impl Axis {
    fn new(ends: (f64, f64), word: impl Fn(f64) -> String) -> Self {
        Self { ends, words: [ends.0, ends.1].map(word), is_share: false }
    }

    fn of_shares() -> Self {
        Self { is_share: true, ..Self::new((0.0, 1.0), percent) }
    }

    fn figure(&self, value: f64) -> String {
        let places = [20.0, 200.0].iter().filter(|&&range| self.ends.1 - self.ends.0 < range).count();
        if self.is_share { percent(value) } else { decimal(value, places) }
    }

    fn of(dataset: &Dataset, line: &Line, groups: &[Group]) -> Self {
        let plain = |ends: (f64, f64)| Self::new(ends, |end| ((end * 100.0).round() / 100.0).to_string());
        let Some(question) = dataset.questions.get(line.index) else {
            let bank = &dataset.versions[0].bank;
            let scale = &bank.design().scales[line.index - dataset.questions.len()];
            let parts = scale.keys.iter().map(|&(item, key)| (&bank.items()[item], key));
            let [middle, reach] = parts.fold([scale.offset, 0.0], |[middle, reach], (item, key)| {
                [middle + key * item.unscaled(0.0), reach + key.abs() * item.half_range()]
            });
            return plain((middle - reach, middle + reach));
        };
        if line.share.is_some() {
            return Self::of_shares();
        }
        let means = groups.iter().filter_map(|group| line.of(&group.toplines[line.index]));
        let values: Vec<_> = match question.is_choice() {
            true => question.codes().to_vec(),
            false => means
                .flat_map(|mean| [mean.low, mean.value, mean.high])
                .chain(question.kind.bounds().into_iter().flat_map(|bounds| [bounds.min, bounds.max]).flatten())
                .collect(),
        };
        let ends = values.iter().fold((f64::NAN, f64::NAN), |ends, &value| (ends.0.min(value), ends.1.max(value)));
        if question.is_choice() { Self::new(ends, |end| question.label(end)) } else { plain(ends) }
    }

    fn mark(&self, estimate: Estimate, name: &str) -> Mark {
        let title = format!("{name} {}", self.with_interval(estimate));
        Mark::between(self.ends, [estimate.low, estimate.value, estimate.high], title.trim().into())
    }

    fn with_interval(&self, estimate: Estimate) -> String {
        let [low, value, high] = [estimate.low, estimate.value, estimate.high].map(|value| self.figure(value));
        if estimate.has_interval() { format!("{value} ({low} to {high})") } else { value }
    }
}

fn name(dataset: &Dataset, line: &Line) -> Entry {
    match (dataset.questions.get(line.index), line.share) {
        (None, _) => Entry::Name(line.id.into(), "Scale score".into()),
        (Some(question), None) => Entry::question(question),
        (Some(question), Some(place)) => {
            Entry::Name(question.id.clone(), format!("{} {}", line.text, question.label(question.codes()[place])))
        }
    }
}

/// Every mean, and the shares of the questions that have none.
fn shown(dataset: &Dataset) -> Vec<Line<'_>> {
    let mut shown = lines(dataset, false);
    let has_mean: Vec<_> = shown.iter().map(|line| line.index).collect();
    shown.extend(lines(dataset, true).into_iter().filter(|line| !has_mean.contains(&line.index)));
    shown.sort_by_key(|line| line.index);
    shown
}

fn stack(question: &Question, shares: &[Estimate]) -> Entry {
    let axis = Axis::of_shares();
    let part = |(share, &code): (&Estimate, _)| {
        (share.value, format!("{}: {}", question.label(code), axis.with_interval(*share)))
    };
    Entry::Stack(shares.iter().zip(question.codes()).map(part).collect())
}

pub(super) fn toplines(dataset: &Dataset, everyone: &Group, weight: Option<&str>) -> Vec<Block> {
    let row = |line: &Line| {
        let (topline, axis) = (&everyone.toplines[line.index], Axis::of(dataset, line, std::slice::from_ref(everyone)));
        let (estimate, blank) = (line.of(topline), || Entry::Text(String::new()));
        let single = dataset.questions.get(line.index).filter(|question| question.is_single());
        vec![
            name(dataset, line),
            estimate.map_or_else(blank, |estimate| Entry::Marks(vec![axis.mark(estimate, "")], axis.words.clone())),
            Entry::Noted(
                estimate.map(|estimate| axis.with_interval(estimate)).unwrap_or_default(),
                topline.withheld.map_or("", |why| why.reason()),
            ),
            single
                .filter(|_| line.share.is_none() && estimate.is_some())
                .map_or_else(blank, |one| stack(one, &topline.shares)),
        ]
    };
    let rows: Vec<_> = shown(dataset).iter().map(row).collect();
    if rows.is_empty() {
        return Vec::new();
    }
    vec![
        Block::Text(format!(
            "Estimates for all respondents, asked or not, {}, with 95% intervals. The checks correct them for any error in the model's predictions.",
            weight.map_or("unweighted".into(), |name| format!("weighted by {name}"))
        )),
        Block::Table(Table::new(&["Question", "Mean", "Estimate (95% interval)", "Answers, in per cent"], rows)),
    ]
}

/// What is compared between the groups of one variable.
fn comparable<'a>(dataset: &'a Dataset, groups: &[Group]) -> Vec<Line<'a>> {
    shown(dataset).into_iter().filter(|line| line.id != groups[0].variable).collect()
}

/// For each row of the comparison, whether two groups differ by more than chance, after a Bonferroni correction.
pub fn differing_groups(dataset: &Dataset, groups: &[Group]) -> Vec<bool> {
    let z_scores = |line: &Line| -> Vec<f64> {
        let estimates = groups.iter().filter_map(|group| line.of(&group.toplines[line.index]));
        let estimates: Vec<_> = estimates.filter(Estimate::has_interval).collect();
        let pairs = (0..estimates.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        pairs.map(|(a, b)| estimates[a].minus(estimates[b]).z_score()).collect()
    };
    let by_line: Vec<_> = comparable(dataset, groups).iter().map(z_scores).collect();
    let critical = bonferroni(by_line.iter().map(Vec::len).sum());
    by_line.iter().map(|z_scores| z_scores.iter().any(|&z_score| z_score > critical)).collect()
}

/// The groups of one variable side by side.
pub(super) fn compared(dataset: &Dataset, groups: &[Group]) -> Vec<Block> {
    let lines = comparable(dataset, groups);
    if lines.is_empty() {
        return Vec::new();
    }
    let row = |(line, differs): (&Line, bool)| {
        let axis = Axis::of(dataset, line, groups);
        let estimates: Vec<_> = groups.iter().map(|group| line.of(&group.toplines[line.index])).collect();
        let mark = |(lane, estimate): (usize, &Option<Estimate>)| {
            Some(Mark { lane, colour: lane, ..axis.mark((*estimate)?, &groups[lane].level) })
        };
        let mut row = vec![
            name(dataset, line),
            Entry::Marks(estimates.iter().enumerate().filter_map(mark).collect(), axis.words.clone()),
        ];
        row.extend(
            estimates.iter().map(|estimate| Entry::Number(axis.figure(estimate.map_or(f64::NAN, |one| one.value)))),
        );
        row.push(Entry::Flag(if differs { "differs" } else { "" }.into()));
        row
    };
    let headings: Vec<_> =
        ["Question", "Mean"].into_iter().chain(groups.iter().map(|group| &*group.level)).chain([""]).collect();
    let legend = groups.iter().map(|group| format!("{} ({})", group.level, grouped(group.cases.len()))).collect();
    vec![
        Block::Text(
            "A dot with no bar had too few checks for an interval. A question is marked if two groups differ by more than chance, \
             allowing for the number of comparisons."
                .into(),
        ),
        Block::Table(Table { legend, ..Table::new(&headings, lines.iter().zip(differing_groups(dataset, groups)).map(row).collect()) }.folded_if_long()),
    ]
}
