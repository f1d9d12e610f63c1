//! The groups of one variable side by side.

use super::toplines::{axis, shown, titled_rows};
use crate::dataset::Dataset;
use crate::estimate::{Estimate, Group, Line};
use crate::page::{Block, Entry, Mark, Table, grouped};
use crate::spread::bonferroni;

fn comparable<'a>(dataset: &'a Dataset, groups: &[Group]) -> Vec<Line<'a>> {
    shown(dataset).into_iter().filter(|line| line.id != groups[0].variable).collect()
}

/// For each row of the comparison, whether two groups differ by more than chance, after a Bonferroni correction.
pub fn differing_groups(dataset: &Dataset, groups: &[Group]) -> Vec<bool> {
    let z_scores = |line: &Line| -> Vec<f64> {
        let estimates: Vec<_> =
            groups.iter().filter_map(|group| line.of(group)).filter(Estimate::has_interval).collect();
        let pairs = (0..estimates.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        pairs.map(|(a, b)| estimates[a].minus(estimates[b]).z_score()).collect()
    };
    let by_line: Vec<_> = comparable(dataset, groups).iter().map(z_scores).collect();
    let critical = bonferroni(by_line.iter().map(Vec::len).sum());
    by_line.iter().map(|z_scores| z_scores.iter().any(|&z_score| z_score > critical)).collect()
}

pub(super) fn compared(dataset: &Dataset, groups: &[Group]) -> Vec<Block> {
    let differs = differing_groups(dataset, groups);
    let figures = |place: usize, line: &Line| {
        let axis = axis(dataset, line, groups);
        let mark = |(lane, group): (usize, &Group)| {
            Some(Mark { lane, colour: lane, ..axis.mark(line.of(group)?, &group.level) })
        };
        let figure = |group: &Group| Entry::Number(axis.figure(line.of(group).map_or(f64::NAN, |found| found.value)));
        let mut figures = vec![Entry::Marks(groups.iter().enumerate().filter_map(mark).collect(), axis.words.clone())];
        figures.extend(groups.iter().map(figure));
        figures.push(Entry::Flag(if differs[place] { "differs" } else { "" }.into()));
        figures
    };
    let rows = titled_rows(dataset, &comparable(dataset, groups), None, figures);
    if rows.is_empty() {
        return Vec::new();
    }
    let levels = groups.iter().map(|group| &*group.level);
    let headings: Vec<_> = ["Question", "Mean or share"].into_iter().chain(levels).chain([""]).collect();
    let legend = groups.iter().map(|group| format!("{} ({})", group.level, grouped(group.cases.len()))).collect();
    vec![
        Block::Text(
            "A dot with no bar had too few checks for an interval. A question is marked if two groups differ by more than chance, \
             allowing for the number of comparisons."
                .into(),
        ),
        Block::Table(Table { legend, ..Table::new(&headings, rows) }.folded_if_long()),
    ]
}
