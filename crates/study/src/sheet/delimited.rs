//! CSV out.

use super::{Cell, Sheet};
use std::borrow::Cow;
use std::io::{self, Write};

const BYTE_ORDER_MARK: &str = "\u{feff}";
/// How much of a file is held back while looking for a letter beyond ASCII.
const LOOK_AHEAD_BYTES: usize = 16 << 20;

pub(super) fn write(sheet: &Sheet, out: &mut dyn Write) -> io::Result<()> {
    each_piece(sheet, |piece| out.write_all(&piece))
}

/// Excel garbles UTF-8 that has no byte order mark, and some programs take the mark for part of the first
/// heading. So only a file that needs the mark gets it.
pub(super) fn write_file(sheet: &Sheet, out: &mut dyn Write) -> io::Result<()> {
    let mut held = Some(Vec::new());
    each_piece(sheet, |piece| {
        let Some(start) = &mut held else { return out.write_all(&piece) };
        start.extend_from_slice(&piece);
        if !piece.is_ascii() {
            out.write_all(BYTE_ORDER_MARK.as_bytes())?;
        } else if start.len() < LOOK_AHEAD_BYTES {
            return Ok(());
        }
        out.write_all(&held.take().unwrap_or_default())
    })?;
    out.write_all(&held.unwrap_or_default())
}

fn each_piece(sheet: &Sheet, mut take: impl FnMut(Vec<u8>) -> io::Result<()>) -> io::Result<()> {
    let headings: Vec<Cell> = sheet.headings.iter().map(|heading| heading.name.as_str().into()).collect();
    take(encode(&headings, sheet.width())?)?;
    sheet.each_batch(|cells| encode(&cells, sheet.width()), |piece| take(piece?))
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
