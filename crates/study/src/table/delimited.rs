//! CSV and its kin.

use super::grid::Grid;
use super::{MAX_CELL_BYTES, Malformed, Table, header};
use crate::error::{Error, InFile, Result};
use std::path::Path;

/// Rows enough to see past a title and tell the separator.
const SAMPLE_ROWS: usize = 50;
const SAMPLE_BYTES: usize = 4 << 20;
/// A binary file has a zero byte this near its start.
const SNIFFED_BYTES: usize = 4096;

fn reader(text: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text)
}

/// The separator that splits the most rows into the same number of cells. A comma loses ties, since it
/// may be a decimal mark.
fn delimiter(text: &[u8]) -> u8 {
    let agreement = |&delimiter: &u8| {
        let sample = reader(&text[..text.len().min(SAMPLE_BYTES)], delimiter).into_byte_records().take(SAMPLE_ROWS);
        let widths: Vec<_> = sample.flatten().map(|row| row.len()).filter(|&width| width > 1).collect();
        let agreeing = widths.iter().map(|width| widths.iter().filter(|other| *other == width).count()).max();
        widths.len() + agreeing.unwrap_or(0)
    };
    b"|,;\t".iter().copied().filter(|byte| agreement(byte) > 0).max_by_key(agreement).unwrap_or(b',')
}

/// How far the row at `start` is below the one before. The parser passes over empty lines, and a spreadsheet
/// counts them.
fn rows_down(text: &[u8], start: usize) -> usize {
    let is_break = |byte: &&u8| b"\r\n".contains(byte);
    let breaks = text[start.saturating_sub(1)..].iter().take_while(is_break).filter(|&&byte| byte == b'\n').count();
    if start == 0 { breaks + 1 } else { breaks.max(1) }
}

pub(super) fn read(bytes: &[u8], path: &Path, malformed: Malformed) -> Result<Table> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let text = text.as_bytes();
    if text.iter().take(SNIFFED_BYTES).any(|&byte| byte == 0) {
        let cause = "this is not a table that askfew reads; save it as CSV in UTF-8, Excel, SPSS or Stata";
        return Err(Error::file(path, cause));
    }
    let delimiter = delimiter(text);
    let mut rows = reader(text, delimiter);
    let mut row = csv::StringRecord::new();
    let mut grid = Grid::new(path);
    let mut number = 0;
    let mut start = 0;
    let mut first_widths = Vec::new();
    while rows.read_record(&mut row).in_file(path)? {
        start = row.position().map_or(0, |position| position.byte() as usize);
        number += rows_down(text, start);
        if row.as_slice().len() > MAX_CELL_BYTES
            && malformed == Malformed::Refuse
            && let Some(place) = row.iter().position(|cell| cell.len() > MAX_CELL_BYTES)
        {
            let cause = format!("the cell in column {} is over the limit of 1 MB; is a quote left open?", place + 1);
            return Err(Error::place(path, format!("row {number}"), cause));
        }
        if first_widths.len() < header::HEAD_ROWS {
            first_widths.push(row.len());
        }
        grid.start_row(number)?;
        for cell in &row {
            // A space after the separator hides a cell's quotes from the parser.
            grid.push(cell.strip_prefix(" \"").and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell))?;
        }
    }
    let last = text[start..].trim_ascii();
    let is_quote_open = last.contains(&b'\n') && last.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
    if is_quote_open && malformed == Malformed::Refuse {
        let cause = "a quote opens here and never closes; close or remove it";
        return Err(Error::place(path, format!("row {number}"), cause));
    }
    header::shape(grid.finish(delimiter != b','), &first_widths, malformed)
}
