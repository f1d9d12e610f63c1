//! CSV out.

use super::{Cell, Sheet};
use std::borrow::Cow;
use std::io::{self, Write};

pub(super) fn write(sheet: &Sheet, out: &mut dyn Write) -> io::Result<()> {
    let headings: Vec<Cell> = sheet.headings.iter().map(|heading| heading.name.as_str().into()).collect();
    out.write_all(&encode(&headings, sheet.width())?)?;
    sheet.each_batch(|cells| encode(&cells, sheet.width()), |piece| out.write_all(&piece?))
}

fn encode(cells: &[Cell], width: usize) -> io::Result<Vec<u8>> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let mut digits = ryu::Buffer::new();
    for row in cells.chunks(width) {
        for cell in row {
            match cell {
                Cell::Blank => writer.write_field(""),
                Cell::Number(number) => writer.write_field(digits.format(*number).trim_end_matches(".0")),
                Cell::Text(text) => writer.write_field(&*escape_formula(text)),
            }?;
        }
        writer.write_record(None::<&[u8]>)?;
    }
    writer.into_inner().map_err(|error| error.into_error())
}

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn escape_formula(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && text.parse::<f64>().is_err();
    if is_formula || text.starts_with(['\t', '\r']) { format!("'{text}").into() } else { text.into() }
}
