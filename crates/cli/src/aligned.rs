//! A table laid out for a person at a terminal.

use askfew_study::error::printable;
use console::{Alignment, measure_text_width, pad_str};

const GAP: &str = "  ";
/// Text is cut to make the table fit, but not below this width.
const MIN_TEXT_WIDTH: usize = 14;

struct Column {
    /// The heading first.
    cells: Vec<String>,
    is_numeric: bool,
    width: usize,
}

impl Column {
    fn new(mut cells: Vec<String>) -> Self {
        let filled = cells[1..].iter().filter(|cell| !cell.is_empty());
        let numbers: Option<Vec<f64>> = filled.map(|cell| cell.parse().ok()).collect();
        let has_fractions = numbers.iter().flatten().any(|number| number.fract() != 0.0);
        for cell in &mut cells {
            *cell = match cell.parse::<f64>() {
                Ok(number) if has_fractions => rounded(number),
                _ => printable(&cell.replace(['\n', '\r', '\t'], " ")).to_string(),
            };
        }
        let width = cells.iter().map(|cell| measure_text_width(cell)).max().unwrap_or(0);
        Self { cells, is_numeric: numbers.is_some(), width }
    }

    fn padded(&self, row: usize) -> String {
        let cell = &self.cells[row];
        let alignment = if self.is_numeric { Alignment::Right } else { Alignment::Left };
        pad_str(cell, self.width, alignment, (measure_text_width(cell) > self.width).then_some("…")).into()
    }
}

/// Three decimals show a share to a tenth of a point.
fn rounded(number: f64) -> String {
    format!("{number:.3}").replace("-0.000", "0.000")
}

/// The lines of a table that is given as CSV, within `room` characters if that can be done. Empty columns are left out.
pub fn lines(csv: &[u8], room: usize) -> csv::Result<Vec<String>> {
    let rows: Vec<_> =
        csv::ReaderBuilder::new().has_headers(false).from_reader(csv).records().collect::<Result<_, _>>()?;
    let column = |place: usize| Column::new(rows.iter().map(|row| row[place].to_string()).collect());
    let mut columns: Vec<_> = (0..rows.first().map_or(0, csv::StringRecord::len)).map(column).collect();
    columns.retain(|column| rows.len() == 1 || column.cells[1..].iter().any(|cell| !cell.is_empty()));

    let width: usize = columns.iter().map(|column| column.width + GAP.len()).sum();
    for _ in room + GAP.len()..width {
        // The first column names the row, so it stays whole.
        let texts = columns.iter_mut().skip(1).filter(|column| !column.is_numeric && column.width > MIN_TEXT_WIDTH);
        let Some(widest) = texts.max_by_key(|column| column.width) else { break };
        widest.width -= 1;
    }
    let line = |row| columns.iter().map(|column| column.padded(row)).collect::<Vec<_>>().join(GAP).trim_end().into();
    Ok((0..rows.len()).map(line).collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_rounded_and_columns_line_up() {
        let csv = "id,share,n,note,text\n満足,0.123456,7,,\"One\ntwo\"\nb,1,1200,,A wording that runs on and on\n";
        let expected =
            ["id    share     n  text", "満足  0.123     7  One two", "b     1.000  1200  A wording that r…"];
        assert_eq!(super::lines(csv.as_bytes(), 36).unwrap(), expected);
    }
}
