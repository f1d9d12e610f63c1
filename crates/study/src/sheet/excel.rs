//! Excel workbooks out.

use super::{Cell, Sheet};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Workbook, Worksheet, XlsxError};
use std::io::{self, Write};
use std::sync::mpsc::{Sender, channel};

/// Excel counts a cell's characters in UTF-16, so an emoji counts as two.
const MAX_CELL_CHARACTERS: usize = 32_767;

/// The library must own its writer. This one passes the bytes on to a writer that is only borrowed.
struct Relay(Sender<Vec<u8>>);

impl Write for Relay {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // The receiver has gone only if the export has already failed.
        let _ = self.0.send(bytes.into());
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) fn write(sheet: &Sheet, out: &mut dyn Write) -> io::Result<()> {
    let (sender, written) = channel();
    let mut pass_on = || written.try_iter().try_for_each(|bytes: Vec<u8>| out.write_all(&bytes));
    let mut workbook = undated_workbook().map_err(explain)?;
    let worksheet = start(&mut workbook, sheet, Relay(sender)).map_err(explain)?;
    let mut row_number = 0;
    sheet.each_batch(
        |cells| cells,
        |cells| {
            for row in cells.chunks(sheet.width()) {
                row_number += 1;
                write_row(worksheet, row_number, row).map_err(explain)?;
            }
            pass_on()
        },
    )?;
    workbook.save_to_writer_finish().map_err(explain)?;
    pass_on()
}

/// With a fixed date, the same table always gives the same bytes.
pub(crate) fn undated_workbook() -> Result<Workbook, XlsxError> {
    let mut workbook = Workbook::new();
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&ExcelDateTime::from_ymd(2000, 1, 1)?));
    Ok(workbook)
}

fn start<'a>(workbook: &'a mut Workbook, sheet: &Sheet, relay: Relay) -> Result<&'a mut Worksheet, XlsxError> {
    workbook.save_to_writer_start(relay)?;
    let worksheet = workbook.add_worksheet_with_streaming()?;
    worksheet.set_freeze_panes(1, 1)?;
    worksheet.write_row(0, 0, sheet.headings.iter().map(|heading| &heading.name))
}

fn write_row(worksheet: &mut Worksheet, row: u32, cells: &[Cell]) -> Result<(), XlsxError> {
    for (column, cell) in (0..=u16::MAX).zip(cells) {
        match cell {
            Cell::Blank => continue,
            Cell::Number(number) => worksheet.write_number(row, column, *number),
            Cell::Text(text) => worksheet.write_string(row, column, clipped(text)),
        }?;
    }
    Ok(())
}

pub(crate) fn clipped(text: &str) -> &str {
    if text.len() <= MAX_CELL_CHARACTERS {
        return text;
    }
    let mut characters = 0;
    let is_over = |character: char| {
        characters += character.len_utf16();
        characters > MAX_CELL_CHARACTERS
    };
    &text[..text.find(is_over).unwrap_or(text.len())]
}

pub(crate) fn explain(error: XlsxError) -> io::Error {
    match error {
        XlsxError::RowColumnLimitError => {
            io::Error::other("Excel holds 1,048,576 rows and 16,384 columns; CSV has no such limit")
        }
        other => io::Error::other(other.to_string()),
    }
}
