use super::Table;
use super::grid::Grid;
use crate::error::{Error, InFile, Result};
use std::path::Path;

/// Rows enough to see past a title and tell the separator.
const SAMPLE_ROWS: usize = 50;

fn reader(text: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text)
}

/// The separator that splits the most rows into the same number of cells. A comma loses ties, since it
/// may be a decimal mark.
fn delimiter(text: &[u8]) -> u8 {
    let agreement = |&delimiter: &u8| {
        let sample = reader(&text[..text.len().min(1 << 22)], delimiter).into_byte_records().take(SAMPLE_ROWS);
        let widths: Vec<_> = sample.flatten().map(|row| row.len()).filter(|&width| width > 1).collect();
        let agreeing = widths.iter().map(|width| widths.iter().filter(|other| *other == width).count()).max();
        widths.len() + agreeing.unwrap_or(0)
    };
    b"|,;\t".iter().copied().filter(|byte| agreement(byte) > 0).max_by_key(agreement).unwrap_or(b',')
}

pub(super) fn read(bytes: &[u8], path: &Path) -> Result<Table> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let text = text.as_bytes();
    if text.iter().take(4096).any(|&byte| byte == 0) {
        return Err(Error::file(
            path,
            "this is not a table that askfew reads; save it as CSV in UTF-8, Excel, SPSS or Stata",
        ));
    }
    let delimiter = delimiter(text);
    let (mut rows, mut row, mut grid) = (reader(text, delimiter), csv::StringRecord::new(), Grid::new(path));
    let (mut number, mut start) = (0, 0);
    while rows.read_record(&mut row).in_file(path)? {
        start = row.position().map_or(0, |position| position.byte() as usize);
        // The parser passes over empty lines, and a spreadsheet counts them.
        let breaks = text[start.saturating_sub(1)..].iter().take_while(|byte| b"\r\n".contains(byte));
        number += breaks.filter(|&&byte| byte == b'\n').count().max(1)
            + usize::from(start == 0 && b"\r\n".contains(&text[0]));
        grid.start_row(number)?;
        // A space after the separator hides a cell's quotes from the parser.
        row.iter().try_for_each(|cell| {
            grid.push(cell.strip_prefix(" \"").and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell))
        })?;
    }
    let last = text[start..].trim_ascii();
    if last.contains(&b'\n') && last.iter().filter(|&&byte| byte == b'"').count() % 2 == 1 {
        return Err(Error::place(
            path,
            format!("row {number}"),
            "a quote opens here and never closes; close or remove it",
        ));
    }
    Ok(grid.finish(delimiter != b','))
}
