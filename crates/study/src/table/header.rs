//! Finds the headings among titles, extra header rows, empty rows and footers, and names the columns.

use super::{Column, Level, Table, tools, words};
use crate::error::{Error, Result, listed, quoted};
use rustc_hash::FxHashSet;

/// How far down the headings may stand.
const HEAD_ROWS: usize = 40;
const SUMMARIES: &str =
    "total|totals|grand total|sum|count|mean|average|median|mode|min|max|sd|stdev|standard deviation";
const MAX_SUMMARY_ROWS: usize = 5;

fn filled(table: &Table, row: usize) -> usize {
    table.columns.iter().filter(|column| column.cells[row] != 0).count()
}

fn texts(table: &Table, row: usize) -> impl Iterator<Item = &str> {
    table.columns.iter().map(move |column| &*column.cell(row).text)
}

/// Turns a grid of cells into named columns of answers.
pub(super) fn shape(mut table: Table) -> Result<Table> {
    let mut used = vec![false; table.rows.len()];
    for column in &table.columns {
        used.iter_mut().zip(&column.cells).for_each(|(used, &cell)| *used |= cell != 0);
    }
    let head: Vec<_> = (0..used.len()).filter(|&row| used[row]).take(HEAD_ROWS).collect();
    let widest = head.iter().map(|&row| filled(&table, row)).max().unwrap_or(0);
    let is_survey_monkey =
        |row| texts(&table, row).next().is_some_and(|first| words::plain(first).replace(' ', "") == "respondentid");
    let is_wide = |row| 2 * filled(&table, row) > widest || filled(&table, row) > 8;
    let first = head.iter().position(|&row| is_wide(row) || is_survey_monkey(row));
    let first = first.ok_or_else(|| Error::file(&table.path, "this file is empty"))?;
    let survey_monkey = is_survey_monkey(head[first]);
    let mut headers = vec![head[first]];
    let mut below = head[first + 1..].iter().copied().peekable();
    headers.extend(below.next_if(|&row| is_second_header(&table, head[first], row, survey_monkey)));
    let tags = below
        .next_if(|&row| texts(&table, row).any(|text| text.contains("\"ImportId\"") || text.contains("'ImportId'")));
    read_headings(&mut table, &headers, survey_monkey)?;
    if let Some(row) = tags {
        tools::mark_embedded_data(&mut table, row);
    }

    let start = tags.unwrap_or(headers[headers.len() - 1]) + 1;
    let last = used.iter().rposition(|&used| used).unwrap_or(0);
    let empty: Vec<_> = (start..last).filter(|&row| !used[row]).map(|row| table.rows[row]).collect();
    if !empty.is_empty() {
        table.notes.push(format!("left out empty rows: {}", listed(empty)));
    }
    let mut keep = used;
    keep[..start].fill(false);
    drop_asides(&mut table, &mut keep, headers[0]);
    table.keep_rows(&keep);
    if table.rows.is_empty() {
        return Err(Error::file(&table.path, "there are headings but no rows under them"));
    }
    unnamed_columns(&mut table)?;
    if headers.len() > 1 {
        tools::condense(&mut table);
    }
    Ok(table)
}

/// Qualtrics puts wording under the names, and SurveyMonkey puts a grid's rows under its question. Either
/// way the row holds text that is found nowhere else in columns that otherwise repeat themselves.
fn is_second_header(table: &Table, first: usize, row: usize, survey_monkey: bool) -> bool {
    let cells =
        || table.columns.iter().map(|column| (column, column.cell(row))).filter(|(_, cell)| !cell.text.is_empty());
    if texts(table, row).any(|text| text.contains("ImportId"))
        || cells().filter(|(_, cell)| cell.number.is_some()).count() * 2 > cells().count()
    {
        return false;
    }
    let under_blanks = cells().filter(|(column, _)| column.cells[first] == 0).count();
    let qualtrics = texts(table, row).any(|text| matches!(text, "ResponseID" | "Response ID"));
    if qualtrics || (survey_monkey && table.columns[0].cells[row] == 0) {
        return true;
    }
    let repeating = || cells().filter(|(column, _)| column.levels.len() * 3 < table.rows.len());
    let lone =
        repeating().filter(|(_, cell)| cell.count <= 2 && cell.number.is_none() && !words::means_missing(&cell.text));
    let lone: FxHashSet<_> = lone.map(|(_, cell)| &cell.text).collect();
    lone.len() >= 2 && (lone.len() * 5 >= repeating().count() * 4 || under_blanks >= 2)
}

fn read_headings(table: &mut Table, headers: &[usize], survey_monkey: bool) -> Result<()> {
    let top: Vec<String> = texts(table, headers[0]).map(String::from).collect();
    let numbers = || table.columns.iter().map(|column| column.cell(headers[0])).filter(|cell| cell.number.is_some());
    let distinct: FxHashSet<_> = numbers().map(|cell| &cell.text).collect();
    if numbers().count() * 2 > top.len() && distinct.len() < numbers().count() {
        let place = format!("row {}", table.rows[headers[0]]);
        return Err(Error::place(&table.path, place, "this row holds answers; put a row of column names above it"));
    }
    let second: Vec<String> = headers.get(1).map_or(Vec::new(), |&row| texts(table, row).map(String::from).collect());
    let below = |index: usize| second.get(index).filter(|text| !text.is_empty()).cloned();
    let mut question = String::new();
    for (index, column) in table.columns.iter_mut().enumerate() {
        let is_grid = top[index].is_empty() || below(index + 1).is_some() && top[index + 1].is_empty();
        if !top[index].is_empty() {
            question = top[index].clone();
        }
        (column.name, column.wording) = match below(index) {
            Some(kind) if kind == "Response" => (question.clone(), None),
            Some(kind) if kind == "Open-Ended Response" || kind.contains("(please specify") => {
                column.unfit = (kind != "Open-Ended Response").then_some("free text");
                (if top[index].is_empty() { format!("{question} [{kind}]") } else { question.clone() }, None)
            }
            Some(row) if is_grid && !question.is_empty() => (format!("{question} [{row}]"), None),
            // A grid of one row.
            Some(row) if survey_monkey => (format!("{question} [{row}]"), None),
            wording => (top[index].clone(), wording),
        };
    }
    Ok(())
}

/// Whether a row holds mostly fractions or sums, in columns that otherwise hold small whole numbers.
fn is_summary(table: &Table, row: usize) -> bool {
    let is_odd = |level: &Level| level.number.is_some_and(|number| number.fract() != 0.0 || number > 100.0);
    let is_lone = |column: &&Column| {
        let odd = || column.levels.iter().filter(|level| is_odd(level)).map(|level| level.count).sum::<usize>();
        is_odd(column.cell(row))
            && column.cell(row).number.is_some_and(|code| !words::is_conventional_gap(code))
            && odd() <= MAX_SUMMARY_ROWS
    };
    let lone = table.columns.iter().filter(is_lone).count();
    table.rows.len() > 4 * MAX_SUMMARY_ROWS && lone > 1 && 2 * lone > filled(table, row)
}

/// Rows that are no respondent: repeated headings, a rule under them, and notes and totals at the foot.
fn drop_asides(table: &mut Table, keep: &mut [bool], header: usize) {
    let Some(lead) = table.columns.iter().find(|column| column.cells[header] != 0) else { return };
    let repeats_header = |row: usize| table.columns.iter().all(|column| column.cells[row] == column.cells[header]);
    let mut asides: Vec<_> = (0..keep.len())
        .filter(|&row| keep[row] && lead.cells[row] == lead.cells[header] && repeats_header(row))
        .collect();
    let is_dashes =
        |column: &Column, row| column.cell(row).count == 1 && !column.cell(row).text.contains(char::is_alphanumeric);
    let is_rule = |&row: &usize| table.columns.iter().all(|column| column.cells[row] != 0 && is_dashes(column, row));
    asides.extend(keep.iter().position(|&kept| kept).filter(is_rule));
    let numeric = lead.levels.iter().filter(|level| level.number.is_some()).map(|level| level.count).sum::<usize>() * 2
        > keep.len();
    let is_footer = |&row: &usize| {
        let cell = lead.cell(row);
        let heading = words::plain(&cell.text);
        let is_total = SUMMARIES.split('|').any(|name| name == heading)
            && cell.count == 1
            && 2 * table.columns.iter().filter(|column| column.cell(row).number.is_some()).count() + 1
                >= filled(table, row);
        let is_note = filled(table, row) == 1
            && table.columns.len() > 2
            && (numeric || !keep[row - 1] || !cell.text.contains(char::is_alphanumeric))
            && cell.count == 1;
        is_summary(table, row) || cell.number.is_none() && !words::means_missing(&cell.text) && (is_total || is_note)
    };
    asides.extend((0..keep.len()).rev().filter(|&row| keep[row]).take_while(is_footer));
    if !asides.is_empty() {
        asides.sort_unstable();
        asides.dedup();
        table.notes.push(format!(
            "left out rows that are headings, notes or totals: {}",
            listed(asides.iter().map(|&row| table.rows[row]))
        ));
    }
    asides.into_iter().for_each(|row| keep[row] = false);
}

/// Drops empty margins, and stops at a row that is longer than the headings.
fn unnamed_columns(table: &mut Table) -> Result<()> {
    let rows = table.rows.len();
    table.columns.retain(|column| !column.name.is_empty() || column.levels[0].count < rows);
    let all_differ =
        |column: &Column| column.levels[0].count == 0 && column.levels.iter().all(|level| level.count <= 1);
    let Some(last) = table.columns.last().filter(|column| column.name.is_empty()) else { return Ok(()) };
    if last.levels[0].count * 2 < rows && rows > 1 && all_differ(&table.columns[0]) {
        // R writes row names with no heading, which leaves the headings one short.
        let names: Vec<_> = table.columns.iter_mut().map(|column| std::mem::take(&mut column.name)).collect();
        table.columns.iter_mut().skip(1).zip(names).for_each(|(column, name)| column.name = name);
        return Ok(());
    }
    let row = last.cells.iter().position(|&cell| cell != 0).unwrap_or(0);
    let cause = format!(
        "{} stands beyond the last heading; name its column, or put quotes round a cell that holds the separator",
        quoted(&last.cell(row).text)
    );
    Err(Error::place(&table.path, format!("row {}", table.rows[row]), cause))
}
