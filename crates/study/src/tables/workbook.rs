//! The workbook: contents, the tables, their change, and notes.

use super::sheet::{Showing, TableSheet};
use super::styles::{self, BODY, height, ruled_below};
use super::{Crosstab, Tables};
use crate::sheet::{clipped_for_excel as clipped, undated_workbook};
use rust_xlsxwriter::{Url, Worksheet, XlsxError};

const COVER_SIZE: f64 = 18.0;
const COVER_ROWS: u32 = 3;
const CONTENTS_COLUMNS: [(&str, u32); 4] = [("Table", 80), ("Name", 130), ("Question", 520), ("Base", 220)];
const NOTES_PIXELS: [u32; 2] = [130, 820];
/// The extra height of a row of prose.
const AIR_POINTS: f64 = 5.0;
/// Excel's limit on a header is 255, and an ampersand counts twice.
const MAX_HEADER_LETTERS: usize = 100;

type Result<T> = std::result::Result<T, XlsxError>;

pub(super) fn write(tables: &Tables) -> Result<Vec<u8>> {
    let numbered = || (1..).zip(&tables.crosstabs);
    let mut figures = TableSheet::new(tables, Showing::Figures, blank(tables, "Tables")?)?;
    let first_rows: Vec<_> = numbered().map(|(number, one)| figures.add(number, one)).collect::<Result<_>>()?;

    let mut workbook = undated_workbook()?;
    workbook.push_worksheet(contents(tables, &first_rows)?);
    workbook.push_worksheet(figures.finish()?);
    if tables.earlier.is_some() {
        let has_change = |one: &Crosstab| one.rows.iter().any(|row| row.cells[0].change.is_some());
        let mut changes = TableSheet::new(tables, Showing::Changes, blank(tables, "Change")?)?;
        for (number, one) in numbered().filter(|(_, one)| has_change(one)) {
            changes.add(number, one)?;
        }
        workbook.push_worksheet(changes.finish()?);
    }
    workbook.push_worksheet(notes(tables)?);
    workbook.save_to_buffer()
}

/// A worksheet that is set up for printing.
fn blank(tables: &Tables, name: &str) -> Result<Worksheet> {
    // An ampersand starts a command in a header, and digits straight after one would be read as a size of type.
    let title: String = tables.title.chars().filter(|letter| !letter.is_control()).take(MAX_HEADER_LETTERS).collect();
    let title = title.replace('&', "&&").replace('[', "(").replace(']', ")");
    let mut worksheet = Worksheet::new();
    worksheet.set_name(name)?.set_screen_gridlines(false).set_landscape();
    worksheet.set_margins(0.5, 0.5, 0.7, 0.7, 0.35, 0.35);
    worksheet.set_header(format!("&L&9&\"Arial,Regular\"{title}"));
    worksheet.set_footer("&L&9&\"Arial,Regular\"&A&R&9&\"Arial,Regular\"Page &P of &N");
    Ok(worksheet)
}

/// A page of prose under a large heading, with columns of these widths.
fn cover(tables: &Tables, name: &str, heading: &str, widths: &[u32]) -> Result<Worksheet> {
    let mut worksheet = blank(tables, name)?;
    worksheet.set_print_fit_to_pages(1, 0);
    for (column, &width) in (0..).zip(widths) {
        worksheet.set_column_width_pixels(column, width)?;
    }
    let last = widths.len() as u16 - 1;
    let pixels = widths.iter().sum();
    let summary = &tables.summary;
    worksheet.merge_range(0, 0, 0, last, clipped(heading), &styles::heading(COVER_SIZE))?;
    worksheet.set_row_height(0, height(heading, COVER_SIZE, pixels))?;
    worksheet.merge_range(1, 0, 1, last, clipped(summary), &styles::text(BODY).set_font_color(styles::MUTED))?;
    worksheet.set_row_height(1, height(summary, BODY, pixels))?;
    Ok(worksheet)
}

/// A row of prose, from the first column on.
fn write_prose(worksheet: &mut Worksheet, row: u32, texts: &[&str], widths: &[u32]) -> Result<()> {
    let mut tallest: f64 = 0.0;
    for ((column, text), &width) in (0..).zip(texts).zip(widths) {
        let format = ruled_below(if column == 0 { styles::heading(BODY) } else { styles::text(BODY) });
        worksheet.write_string_with_format(row, column, clipped(text), &format)?;
        tallest = tallest.max(height(text, BODY, width));
    }
    worksheet.set_row_height(row, tallest + AIR_POINTS).map(drop)
}

fn contents(tables: &Tables, first_rows: &[u32]) -> Result<Worksheet> {
    let widths = CONTENTS_COLUMNS.map(|(_, width)| width);
    let title = if tables.title.is_empty() { "Tables" } else { &tables.title };
    let mut worksheet = cover(tables, "Contents", title, &widths)?;
    worksheet.write_row_with_format(COVER_ROWS, 0, CONTENTS_COLUMNS.map(|(name, _)| name), &styles::head())?;
    worksheet.set_repeat_rows(COVER_ROWS, COVER_ROWS)?.set_freeze_panes(COVER_ROWS + 1, 0)?;
    let link = ruled_below(styles::text(BODY).set_bold().set_font_color(styles::ACCENT));
    for ((number, crosstab), first_row) in (1..).zip(&tables.crosstabs).zip(first_rows) {
        let row = COVER_ROWS + number;
        write_prose(&mut worksheet, row, &["", &crosstab.id, &crosstab.title, &crosstab.base], &widths)?;
        let url = Url::new(format!("internal:Tables!A{}", first_row + 1)).set_text(format!("Table {number}"));
        worksheet.write_url_with_format(row, 0, url, &link)?;
    }
    Ok(worksheet)
}

fn notes(tables: &Tables) -> Result<Worksheet> {
    let mut worksheet = cover(tables, "Notes", "Notes on method", &NOTES_PIXELS)?;
    for (row, note) in (COVER_ROWS..).zip(&tables.notes) {
        write_prose(&mut worksheet, row, &[note.heading, &note.text], &NOTES_PIXELS)?;
    }
    Ok(worksheet)
}
