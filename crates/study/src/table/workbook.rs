use super::grid::Grid;
use super::{Table, header};
use crate::error::{Error, InFile, Result, quoted};
use calamine::{Data, Reader, SheetVisible};
use std::path::Path;

/// Reads the largest visible sheet, since a workbook may open with notes.
pub(super) fn read(bytes: &[u8], path: &Path) -> Result<Table> {
    let unreadable = |error| {
        Error::file(
            path,
            format!("this is not a workbook that askfew can open ({error}); if it is a zip, unpack it first"),
        )
    };
    let mut workbook = calamine::open_workbook_auto_from_rs(std::io::Cursor::new(bytes)).map_err(unreadable)?;
    let visible = workbook
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == calamine::SheetType::WorkSheet);
    let names: Vec<_> = visible.map(|sheet| sheet.name.clone()).collect();
    let mut best: Option<(usize, &str, calamine::Range<Data>)> = None;
    for name in &names {
        let sheet = workbook.worksheet_range(name).in_file(path)?;
        let size = sheet.used_cells().count();
        if best.as_ref().is_none_or(|(largest, ..)| size > *largest) {
            best = Some((size, name, sheet));
        }
    }
    let (_, name, sheet) = best.ok_or_else(|| Error::file(path, "this workbook has no visible sheet"))?;
    let mut grid = Grid::new(path);
    for (row, number) in sheet.rows().zip(sheet.start().map_or(0, |(row, _)| row as usize) + 1..) {
        grid.start_row(number)?;
        for cell in row {
            match cell {
                Data::String(text) => grid.push(text),
                Data::Float(number) => grid.push_number(*number),
                Data::Empty | Data::Error(_) => grid.push(""),
                Data::DateTime(date) => {
                    let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
                    grid.push(&format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"))
                }
                other => grid.push(&other.to_string()),
            }?;
        }
    }
    let mut table = header::shape(grid.finish(false))?;
    if names.len() > 1 {
        table.notes.push(format!("read the sheet {}, the largest of {}", quoted(name), names.len()));
    }
    Ok(table)
}
