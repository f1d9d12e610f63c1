//! The groups of one variable side by side.

use super::line::axis;
use super::shares::{Stacker, palette};
use super::toplines::{shown, titled_rows};
use crate::dataset::Dataset;
use crate::estimate::{Estimate, Group, Line};
use crate::page::{Block, Entry, Mark, Table, grouped};
use crate::spread::bonferroni;

const DIFFERS: &str = "differs";

fn comparable<'a>(dataset: &'a Dataset, groups: &[Group]) -> Vec<Line<'a>> {
    shown(dataset).into_iter().filter(|line| line.id != groups[0].variable).collect()
}

/// Wald's statistic where it can be trusted. The one that the intervals imply is safe everywhere, but so cautious
/// in the far tail that it misses real differences.
fn z_score_between(one: Estimate, other: Estimate) -> f64 {
    let difference = one.minus(other);
    if one.is_nearly_normal() && other.is_nearly_normal() {
        difference.value.abs() / difference.se
    } else {
        difference.z_score()
    }
}

/// For each row of the comparison, whether two groups differ by more than chance, after a Bonferroni correction.
pub fn differing_groups(dataset: &Dataset, groups: &[Group]) -> Vec<bool> {
    let z_scores = |line: &Line| -> Vec<f64> {
        let estimates: Vec<_> =
            groups.iter().filter_map(|group| line.of(group)).filter(Estimate::has_interval).collect();
        let pairs = (0..estimates.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        pairs.map(|(a, b)| z_score_between(estimates[a], estimates[b])).collect()
    };
    let by_line: Vec<_> = comparable(dataset, groups).iter().map(z_scores).collect();
    let critical = bonferroni(by_line.iter().map(Vec::len).sum());
    by_line.iter().map(|z_scores| z_scores.iter().any(|&z_score| z_score > critical)).collect()
}

/// A figure, and whether the groups differ on it.
type Tested<'a> = (Line<'a>, bool);

pub(super) fn compared(dataset: &Dataset, groups: &[Group]) -> Vec<Block> {
    let tested = comparable(dataset, groups).into_iter().zip(differing_groups(dataset, groups));
    let (stacked, others): (Vec<Tested>, Vec<Tested>) = tested.partition(|(line, _)| palette(dataset, line).is_some());
    let stacker = Stacker::new(dataset);
    let of_question = |tested: &[Tested]| {
        let (line, _) = &tested[0];
        let mut bars = stacker.of_groups(line, groups, palette(dataset, line)?);
        bars.flag = if tested.iter().any(|&(_, differs)| differs) { DIFFERS } else { "" };
        Some(bars)
    };
    let figures = stacked.chunk_by(|(one, _), (next, _)| one.index == next.index).filter_map(of_question);
    let text = "Each group's answers, in per cent. A question is marked if two groups differ by more than chance, \
                allowing for the number of comparisons. Each base is the effective one: the size of a simple random sample that \
                would be as precise.";
    let mut blocks = vec![Block::Text(text.into()), Block::Bars(figures.collect())];
    blocks.extend((!others.is_empty()).then(|| Block::Table(dot_plots(dataset, &others, groups))));
    blocks
}

/// For figures that are not parts of one whole.
fn dot_plots(dataset: &Dataset, tested: &[Tested], groups: &[Group]) -> Table {
    let (lines, differs): (Vec<_>, Vec<_>) = tested.iter().copied().unzip();
    let figures = |place: usize, line: &Line| {
        let axis = axis(dataset, line, groups);
        let mark = |(lane, group): (usize, &Group)| {
            Some(Mark { lane, colour: lane, ..axis.mark(line.of(group)?, &group.level) })
        };
        let figure = |group: &Group| Entry::Number(axis.figure(line.of(group).map_or(f64::NAN, |found| found.value)));
        let mut figures = vec![Entry::Marks(groups.iter().enumerate().filter_map(mark).collect(), axis.words.clone())];
        figures.extend(groups.iter().map(figure));
        figures.push(Entry::Flag(if differs[place] { DIFFERS } else { "" }.into()));
        figures
    };
    let rows = titled_rows(dataset, &lines, None, figures);
    let levels = groups.iter().map(|group| &*group.level);
    let headings: Vec<_> = ["Question", "Estimate and 95% interval"].into_iter().chain(levels).chain([""]).collect();
    let legend = groups.iter().map(|group| format!("{} ({})", group.level, grouped(group.cases.len()))).collect();
    Table { legend, ..Table::new(&headings, rows) }.folded_if_long()
}
