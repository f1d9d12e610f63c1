//! Finds the headings among titles, extra header rows and empty rows.

use super::{Column, Level, Malformed, Table, Unfit, footer, tools, words};
use crate::error::{Error, Result, listed, quoted};
use rustc_hash::FxHashSet;

/// How far down the headings may stand.
pub(super) const HEAD_ROWS: usize = 40;
/// A row with more cells than this is no title, however much wider the rows below it are.
const MAX_TITLE_CELLS: usize = 8;
/// SurveyMonkey writes these under a question that has one column.
const SINGLE_RESPONSE: &str = "Response";
const OPEN_RESPONSE: &str = "Open-Ended Response";

/// The rows that stand above the answers.
struct Header {
    names: usize,
    /// Qualtrics puts wording under the names, and SurveyMonkey puts a grid's rows under its question.
    second: Option<usize>,
    /// Qualtrics's row of import ids.
    import_ids: Option<usize>,
    is_survey_monkey: bool,
}

/// Turns a grid of cells into named columns of answers. `first_widths` has the number of cells that the first
/// rows of a text file were written with, blank ones included.
pub(super) fn shape(mut table: Table, first_widths: &[usize], malformed: Malformed) -> Result<Table> {
    let mut is_used = vec![false; table.rows.len()];
    for column in &table.columns {
        is_used.iter_mut().enumerate().for_each(|(row, is_used)| *is_used |= !column.is_blank(row));
    }
    let header = find(&table, &is_used)?;
    read_headings(&mut table, &header)?;
    if let Some(row) = header.import_ids {
        tools::read_import_ids(&mut table, row);
    }

    let start = header.import_ids.or(header.second).unwrap_or(header.names) + 1;
    let last = is_used.iter().rposition(|&is_used| is_used).unwrap_or(0);
    let empty: Vec<_> = (start..last).filter(|&row| !is_used[row]).map(|row| table.rows[row]).collect();
    if !empty.is_empty() {
        table.note(format!("left out empty rows: {}", listed(empty)));
    }
    let mut keep = is_used;
    keep[..start].fill(false);
    footer::drop_asides(&mut table, &mut keep, header.names);
    table.keep_rows(&keep);
    if table.rows.is_empty() {
        return Err(Error::file(&table.path, "there are headings but no rows under them"));
    }

    let is_header_short = first_widths.get(header.names).is_some_and(|&width| width < table.columns.len());
    table.columns.retain(|column| !column.name.is_empty() || column.values().next().is_some());
    if malformed == Malformed::Refuse {
        settle_unnamed_last_column(&mut table, is_header_short)?;
    }
    if header.second.is_some() {
        tools::condense(&mut table);
    }
    Ok(table)
}

fn find(table: &Table, is_used: &[bool]) -> Result<Header> {
    let head: Vec<_> = (0..is_used.len()).filter(|&row| is_used[row]).take(HEAD_ROWS).collect();
    let widest = head.iter().map(|&row| table.filled(row)).max().unwrap_or(0);
    let starts_with_respondent_id =
        |row| table.texts(row).next().is_some_and(|first| words::plain(first).replace(' ', "") == "respondentid");
    // A column of row names may have no heading.
    let lacks_only_first =
        |row| table.filled(row) + 1 == widest && table.columns[0].is_blank(row) && table.columns.len() == widest;
    let is_wide = |row| 2 * table.filled(row) > widest || lacks_only_first(row) || table.filled(row) > MAX_TITLE_CELLS;
    let first = head.iter().position(|&row| is_wide(row) || starts_with_respondent_id(row));
    let first = first.ok_or_else(|| Error::file(&table.path, "this file is empty"))?;
    let names = head[first];

    let mut below = head[first + 1..].iter().copied().peekable();
    let is_survey_monkey = below.peek().is_some_and(|&row| {
        let is_marker = |cell: &Level| cell.count == 1 && [SINGLE_RESPONSE, OPEN_RESPONSE].contains(&&*cell.text);
        let has_no_id = starts_with_respondent_id(names) && table.columns[0].is_blank(row);
        !holds_answers(table, row) && (has_no_id || table.columns.iter().any(|column| is_marker(column.cell(row))))
    });
    let second = below.next_if(|&row| is_survey_monkey || is_second_header(table, names, row));
    let import_ids = below.next_if(|&row| table.texts(row).any(tools::is_import_id));
    Ok(Header { names, second, import_ids, is_survey_monkey })
}

/// Whether a row holds JSON, or mostly numbers.
fn holds_answers(table: &Table, row: usize) -> bool {
    let numbers = table.columns.iter().filter(|column| column.cell(row).number.is_some()).count();
    2 * numbers > table.filled(row) || table.texts(row).any(|text| text.starts_with("{\"") || tools::is_import_id(text))
}

/// A second header holds text that is found nowhere else, in columns that otherwise repeat themselves.
fn is_second_header(table: &Table, names: usize, row: usize) -> bool {
    if holds_answers(table, row) {
        return false;
    }
    if table.texts(row).any(|text| matches!(text, "ResponseID" | "Response ID")) {
        return true;
    }
    let filled = || table.columns.iter().filter(|column| !column.is_blank(row));
    let under_blanks = filled().filter(|column| column.is_blank(names)).count();
    let repeating: Vec<_> = filled().filter(|column| column.levels.len() * 3 < table.rows.len()).collect();
    let is_lone = |cell: &&Level| cell.count <= 2 && cell.number.is_none() && !words::means_missing(&cell.text);
    let lone: FxHashSet<_> =
        repeating.iter().map(|column| column.cell(row)).filter(is_lone).map(|cell| &cell.text).collect();
    let are_nearly_all_lone = lone.len() * 5 >= repeating.len() * 4;
    lone.len() >= 2 && (are_nearly_all_lone || under_blanks >= 2)
}

fn read_headings(table: &mut Table, header: &Header) -> Result<()> {
    let cells = table.columns.iter().map(|column| column.cell(header.names));
    let numbers: Vec<_> = cells.filter(|cell| cell.number.is_some()).map(|cell| &cell.text).collect();
    let repeats_a_number = numbers.iter().collect::<FxHashSet<_>>().len() < numbers.len();
    if numbers.len() * 2 > table.columns.len() && repeats_a_number {
        let place = format!("row {}", table.rows[header.names]);
        return Err(Error::place(&table.path, place, "this row holds answers; put a row of column names above it"));
    }
    let top: Vec<String> = table.texts(header.names).map(String::from).collect();
    let second: Vec<String> = header.second.map_or(Vec::new(), |row| table.texts(row).map(String::from).collect());
    let below = |place: usize| second.get(place).map(String::as_str).filter(|text| !text.is_empty());
    // A question that spans several columns is written above the first alone.
    let mut question = "";
    for (place, column) in table.columns.iter_mut().enumerate() {
        let is_continued = top[place].is_empty();
        let spans_columns = is_continued || (below(place + 1).is_some() && top[place + 1].is_empty());
        if !is_continued {
            question = &top[place];
        }
        column.name = match below(place) {
            Some(SINGLE_RESPONSE) => question.into(),
            Some(kind) if kind == OPEN_RESPONSE || kind.contains("(please specify") => {
                column.unfit = (kind != OPEN_RESPONSE).then_some(Unfit::FreeText);
                if is_continued { format!("{question} [{kind}]") } else { question.into() }
            }
            Some(row) if header.is_survey_monkey || (spans_columns && !question.is_empty()) => {
                format!("{question} [{row}]")
            }
            wording => {
                column.wording = wording.map(String::from);
                top[place].clone()
            }
        };
    }
    Ok(())
}

/// A last column with no heading is one of three things. R writes row names with no heading, which leaves the
/// headings one short. A form's question may have no title. Or a stray separator has pushed a row along.
fn settle_unnamed_last_column(table: &mut Table, is_header_short: bool) -> Result<()> {
    /// A column that is filled in no more rows than this is taken for the work of stray separators.
    const MAX_STRAY_ROWS: usize = 3;
    let rows = table.rows.len();
    let [first, .., last] = &table.columns[..] else { return Ok(()) };
    if !last.name.is_empty() {
        return Ok(());
    }
    let all_differ = |column: &Column| column.values().count() == rows;
    let is_mostly_filled = last.blanks() * 2 < rows && rows > 1;
    if is_header_short && is_mostly_filled && all_differ(first) {
        let heading = words::spaced(&first.name);
        let is_named_rightly = (heading.ends_with("id") || heading == "timestamp") && !all_differ(&table.columns[1]);
        if !is_named_rightly {
            table.note("the headings are one short, so the first column is read as R's row names");
            let mut name = String::new();
            table.columns.iter_mut().for_each(|column| std::mem::swap(&mut column.name, &mut name));
        }
        return Ok(());
    }
    if !is_header_short && (is_mostly_filled || rows - last.blanks() > MAX_STRAY_ROWS) {
        return Ok(());
    }
    let row = (0..rows).find(|&row| !last.is_blank(row)).unwrap_or(0);
    let cause = format!(
        "{} stands beyond the last heading; name its column, or put quotes round a cell that holds the separator",
        quoted(&last.cell(row).text)
    );
    Err(Error::place(&table.path, format!("row {}", table.rows[row]), cause))
}
