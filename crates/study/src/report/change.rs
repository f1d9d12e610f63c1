//! The report's account of what changed since an earlier wave.

use super::line::axis;
use super::toplines::{shown, titled_rows};
use crate::dataset::Dataset;
use crate::estimate::{Figure, Group, Line, lines};
use crate::page::{Block, Entry, Table};

/// The figures of the toplines that both waves have, and the nets of ratings.
pub(super) fn since(dataset: &Dataset, everyone: &Group, earlier_name: &str) -> Vec<Block> {
    let mut compared = shown(dataset);
    let with_mean: Vec<_> = compared.iter().filter(|line| line.figure == Figure::Mean).map(|line| line.index).collect();
    let is_net_of_rating = |line: &Line| matches!(line.figure, Figure::Net(_)) && with_mean.contains(&line.index);
    compared.extend(lines(dataset, true).into_iter().filter(is_net_of_rating));
    compared.retain(|line| line.change(everyone).is_some());
    compared.sort_by_key(|line| line.index);

    let figures = |_, line: &Line| {
        let Some((now, change)) = line.of(everyone).zip(line.change(everyone)) else { return Vec::new() };
        let axis = axis(dataset, line, std::slice::from_ref(everyone));
        let verdict = match (change.low > 0.0, change.high < 0.0) {
            (true, _) => "▲ Rose",
            (_, true) => "▼ Fell",
            _ => "",
        };
        vec![
            Entry::Number(axis.figure(now.value - change.value)),
            Entry::Number(axis.figure(now.value)),
            Entry::Number(axis.change(change)),
            Entry::Flag(verdict.into()),
        ]
    };
    let rows = titled_rows(dataset, &compared, None, figures);
    vec![
        Block::Text(format!(
            "Each figure beside the same one in {earlier_name}. Shares change by percentage points. A rise or a fall \
             is marked where its 95% interval leaves out zero, as one in twenty will by chance."
        )),
        Block::Table(Table::new(&["", "Before", "Now", "Change (95% interval)", ""], rows)),
    ]
}
