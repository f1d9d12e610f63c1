use super::grid::Grid;
use super::{Table, damaged, header};
use crate::error::{Error, Result, quoted};
use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};
use std::io::Cursor;
use std::path::Path;

/// Reads the largest visible sheet, since a workbook may open with notes.
pub(super) fn read(bytes: &[u8], path: &Path) -> Result<Table> {
    let unreadable =
        |_| Error::file(path, "askfew cannot open this workbook; save it again as .xlsx, with no password");
    let mut workbook = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(unreadable)?;
    let sheets = workbook.sheets_metadata().iter();
    let visible = sheets.filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
    let names: Vec<_> = visible.map(|sheet| sheet.name.clone()).collect();
    let mut best: Option<(usize, &str, Grid)> = None;
    for name in &names {
        let (mut grid, mut size) = (Grid::new(path), 0);
        each_cell(&mut workbook, name, path, |row, column, cell| {
            size += 1;
            grid.skip_to(row + 1, column)?;
            push(&mut grid, cell)
        })?;
        if best.as_ref().is_none_or(|(largest, ..)| size > *largest) {
            best = Some((size, name, grid));
        }
    }
    let (_, name, grid) = best.ok_or_else(|| Error::file(path, "this workbook has no visible sheet"))?;
    let mut table = header::shape(grid.finish(false))?;
    if names.len() > 1 {
        table.notes.push(format!(
            "read the sheet {}, the largest of {}; hide it to have the next one read",
            quoted(name),
            names.len()
        ));
    }
    Ok(table)
}

/// Visits the cells that hold something, with their row and column.
fn each_cell(
    workbook: &mut Sheets<Cursor<&[u8]>>,
    name: &str,
    path: &Path,
    mut visit: impl FnMut(usize, usize, &Data) -> Result<()>,
) -> Result<()> {
    // A range is held whole, so one stray cell in a far corner would cost gigabytes.
    if let Sheets::Xlsx(workbook) = workbook {
        let mut cells = workbook.worksheet_cells_reader(name).map_err(|error| damaged(path, error))?;
        while let Some(cell) = cells.next_cell().map_err(|error| damaged(path, error))? {
            let ((row, column), value) = (cell.get_position(), Data::from(cell.get_value().clone()));
            if value != Data::Empty {
                visit(row as usize, column as usize, &value)?;
            }
        }
        return Ok(());
    }
    let range = workbook.worksheet_range(name).map_err(|error| damaged(path, error))?;
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().try_for_each(|(row, column, cell)| visit(top as usize + row, left as usize + column, cell))
}

fn push(grid: &mut Grid, cell: &Data) -> Result<()> {
    match cell {
        Data::String(text) => grid.push(text),
        Data::Float(number) => grid.push_number(*number),
        Data::Error(_) => grid.push(""),
        Data::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            grid.push(&format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}"))
        }
        other => grid.push(&other.to_string()),
    }
}
