//! Rows that are no respondent: repeated headings, a rule under them, and notes and totals at the foot.

use super::{Column, Level, Table, words};
use crate::error::listed;

const SUMMARY_NAMES: &str =
    "total|totals|grand total|sum|count|mean|average|median|mode|min|max|sd|stdev|standard deviation";
const MAX_SUMMARY_ROWS: usize = 5;
/// A larger number among ratings is a sum.
const MAX_RATING: f64 = 100.0;

/// Clears `keep` for each such row, and notes which they were.
pub(super) fn drop_asides(table: &mut Table, keep: &mut [bool], header: usize) {
    let Some(lead) = table.columns.iter().find(|column| !column.is_blank(header)) else { return };
    let kept = || (0..keep.len()).filter(|&row| keep[row]);
    let repeats_header = |&row: &usize| {
        let is_same = |column: &Column| column.cells[row] == column.cells[header];
        is_same(lead) && table.columns.iter().all(is_same)
    };
    let numbers: usize = lead.values().filter(|level| level.number.is_some()).map(|level| level.count).sum();
    let leads_with_numbers = numbers * 2 > keep.len();
    let is_footer = |&row: &usize| {
        let cell = lead.cell(row);
        let is_lone_text = cell.count == 1 && cell.number.is_none() && !words::means_missing(&cell.text);
        let stands_out = leads_with_numbers || !keep[row - 1] || !cell.text.contains(char::is_alphanumeric);
        let is_note = table.filled(row) == 1 && table.columns.len() > 2 && stands_out;
        is_unnamed_summary(table, row) || (is_lone_text && (is_note || is_named_summary(table, row, cell)))
    };

    let mut asides: Vec<_> = kept().filter(repeats_header).collect();
    asides.extend(kept().next().filter(|&row| is_rule(table, row)));
    asides.extend(kept().rev().take_while(is_footer));
    asides.sort_unstable();
    asides.dedup();
    if !asides.is_empty() {
        let numbers = listed(asides.iter().map(|&row| table.rows[row]));
        table.note(format!("left out rows that are headings, notes or totals: {numbers}"));
    }
    asides.into_iter().for_each(|row| keep[row] = false);
}

/// A row of dashes or the like.
fn is_rule(table: &Table, row: usize) -> bool {
    let is_dashes =
        |cell: &Level| cell.count == 1 && !cell.text.is_empty() && !cell.text.contains(char::is_alphanumeric);
    table.columns.iter().all(|column| is_dashes(column.cell(row)))
}

/// A row of mostly numbers that starts with a word such as "Total".
fn is_named_summary(table: &Table, row: usize, first: &Level) -> bool {
    let heading = words::plain(&first.text);
    let numbers = table.columns.iter().filter(|column| column.cell(row).number.is_some()).count();
    SUMMARY_NAMES.split('|').any(|name| name == heading) && 2 * numbers + 1 >= table.filled(row)
}

/// A row of mostly fractions or sums, in columns that otherwise hold small whole numbers.
fn is_unnamed_summary(table: &Table, row: usize) -> bool {
    let is_statistic = |level: &Level| level.number.is_some_and(|number| number.fract() != 0.0 || number > MAX_RATING);
    let stands_out = |column: &&Column| {
        let cell = column.cell(row);
        let statistics = || column.values().filter(|level| is_statistic(level)).map(|level| level.count).sum::<usize>();
        is_statistic(cell) && !cell.number.is_some_and(words::is_conventional_gap) && statistics() <= MAX_SUMMARY_ROWS
    };
    let standing_out = table.columns.iter().filter(stands_out).count();
    table.rows.len() > 4 * MAX_SUMMARY_ROWS && standing_out > 1 && 2 * standing_out > table.filled(row)
}
