//! The crowd's ranking as a table: each item's mean rating in each column, with its rank there.

use super::{BaseRow, BaseSize, Cell, Crosstab, Row, RowKind};
use crate::crowd::{ItemEstimate, RankedItem, Results, Weighting};
use crate::estimate::Group;
use rustc_hash::FxHashMap;

/// None if no item has a rank yet.
pub(super) fn crosstab(results: &Results, groups: &[Group]) -> Option<Crosstab> {
    let ranking = |group: &Group| results.ranking(group.weights(results.dataset), Weighting::Stabilised);
    let by_id = |group: &Group| ranking(group).into_iter().map(|one| (one.item.id, one.estimate)).collect();
    let columns: Vec<FxHashMap<String, ItemEstimate>> = groups.iter().map(by_id).collect();
    let row = |RankedItem { item, .. }: RankedItem| Row {
        cells: columns.iter().map(|column| column.get(&item.id).map(cell).unwrap_or_default()).collect(),
        label: item.text,
        kind: RowKind::ItemMean,
    };
    let rows: Vec<_> = ranking(&groups[0]).into_iter().filter(|one| one.estimate.rank.is_some()).map(row).collect();
    let ratings = columns.iter().map(|column| column.values().map(|estimate| estimate.ratings).sum::<usize>() as f64);
    (!rows.is_empty()).then(|| Crosstab {
        id: "crowd".into(),
        title: results.crowd.text.first().into(),
        base: match results.earlier_version {
            None => "Those who rated each item".into(),
            Some(version) => format!("Those who rated each item, up to version {version}"),
        },
        note: format!("Each item's mean rating, with its rank in the column below it. {}.", results.scale_in_words()),
        bases: vec![BaseRow::counts("Ratings of all items", ratings)],
        rows,
    })
}

fn cell(estimate: &ItemEstimate) -> Cell {
    let rank = estimate.rank.filter(|_| estimate.ratings > 0);
    Cell {
        value: estimate.mean,
        size: BaseSize::of(estimate.ratings as f64),
        marks: rank.map(|rank| format!("#{rank}")).into_iter().collect(),
        ..Cell::default()
    }
}
