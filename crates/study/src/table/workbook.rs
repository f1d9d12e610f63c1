//! Excel and OpenDocument workbooks.

use super::grid::Grid;
use super::{Malformed, Table, archive, damaged, header};
use crate::error::{Error, Result, quoted};
use calamine::{Data, Reader, SheetType, SheetVisible, Sheets};
use std::io::Cursor;
use std::path::Path;

const OLD_EXCEL_SIGNATURE: &[u8] = &[0xd0, 0xcf, 0x11, 0xe0];

pub(crate) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(archive::SIGNATURE) || bytes.starts_with(OLD_EXCEL_SIGNATURE)
}

/// Reads the largest visible sheet, since a workbook may open with notes.
pub(super) fn read(bytes: &[u8], path: &Path, malformed: Malformed) -> Result<Table> {
    let mut workbook = Workbook::open(bytes, path)?;
    let names = workbook.visible_sheets();
    let mut largest: Option<(&str, Table)> = None;
    let filled_cells =
        |table: &Table| table.columns.iter().map(|column| column.cells.len() - column.blanks()).sum::<usize>();
    for name in &names {
        let cells = workbook.cells(name)?;
        if largest.as_ref().is_none_or(|(_, largest)| filled_cells(&cells) > filled_cells(largest)) {
            largest = Some((name, cells));
        }
    }
    let (name, cells) = largest.ok_or_else(|| Error::file(path, "this workbook has no visible sheet"))?;
    let mut table = header::shape(cells, &[], malformed)?;
    if names.len() > 1 {
        let name = quoted(name);
        let count = names.len();
        table.note(format!("read the sheet {name}, the largest of {count}; hide it to have the next one read"));
    }
    Ok(table)
}

pub(crate) struct Workbook<'a> {
    sheets: Sheets<Cursor<&'a [u8]>>,
    path: &'a Path,
}

impl<'a> Workbook<'a> {
    pub fn open(bytes: &'a [u8], path: &'a Path) -> Result<Self> {
        let sheets = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| {
            Error::file(path, "askfew cannot open this workbook; save it again as .xlsx, with no password")
        })?;
        Ok(Self { sheets, path })
    }

    pub fn visible_sheets(&self) -> Vec<String> {
        let sheets = self.sheets.sheets_metadata().iter();
        let visible =
            sheets.filter(|sheet| sheet.visible == SheetVisible::Visible && sheet.typ == SheetType::WorkSheet);
        visible.map(|sheet| sheet.name.clone()).collect()
    }

    /// A sheet as it stands, with its headings among the rows. Empty rows are left out.
    pub fn cells(&mut self, sheet: &str) -> Result<Table> {
        let path = self.path;
        let mut grid = Grid::new(path);
        let mut put = |row: usize, column: usize, cell: &Data| {
            grid.skip_to(row + 1, column)?;
            push(&mut grid, cell)
        };
        // A range is held whole, so one stray cell in a far corner would cost gigabytes.
        if let Sheets::Xlsx(workbook) = &mut self.sheets {
            let mut cells = workbook.worksheet_cells_reader(sheet).map_err(|error| damaged(path, error))?;
            while let Some(cell) = cells.next_cell().map_err(|error| damaged(path, error))? {
                let (row, column) = cell.get_position();
                let value = Data::from(cell.get_value().clone());
                if value != Data::Empty {
                    put(row as usize, column as usize, &value)?;
                }
            }
        } else {
            let range = self.sheets.worksheet_range(sheet).map_err(|error| damaged(path, error))?;
            let (top, left) = range.start().unwrap_or_default();
            for (row, column, cell) in range.used_cells() {
                put(top as usize + row, left as usize + column, cell)?;
            }
        }
        Ok(grid.finish(false))
    }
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
