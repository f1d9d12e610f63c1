//! A worksheet of tables, one under another. Words are only ever written as strings, so none can be a formula.

use super::paging::Paging;
use super::styles::{self, BODY, SMALL, TITLE, centred, height, ruled_below, ruled_left};
use super::{BaseRow, BaseSize, Cell, Crosstab, Row, RowKind, Tables};
use crate::sheet::clipped_for_excel as clipped;
use rust_xlsxwriter::{Format, Url, Worksheet, XlsxError};

const LABEL_PIXELS: u32 = 250;
const FIGURE_PIXELS: u32 = 82;
/// Titles take at least this many columns, so that they have room above a narrow banner.
const MIN_COLUMNS: usize = 7;
const MARKS_POINTS: f64 = 11.0;
const GAP_POINTS: f64 = 22.0;

type Result<T = ()> = std::result::Result<T, XlsxError>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Showing {
    Figures,
    Changes,
}

/// What one of the worksheet's columns holds, after the labels.
#[derive(Clone, Copy)]
struct Slot {
    /// An index into the banner's columns.
    column: usize,
    showing: Showing,
    starts_variable: bool,
}

pub(super) struct TableSheet<'a> {
    tables: &'a Tables,
    showing: Showing,
    slots: Vec<Slot>,
    worksheet: Worksheet,
    paging: Paging,
    /// The columns that a title spans.
    title_columns: u16,
    /// The row being written, and the height of the present table so far.
    row: u32,
    points: f64,
}

impl<'a> TableSheet<'a> {
    pub fn new(tables: &'a Tables, showing: Showing, mut worksheet: Worksheet) -> Result<Self> {
        let banner = &tables.banner;
        let starts_variable = |column| column == 0 || banner.spans.iter().any(|span| span.columns.start == column);
        let slot = |column| Slot { column, showing, starts_variable: starts_variable(column) };
        let mut slots: Vec<_> = (0..banner.columns.len()).map(slot).collect();
        if showing == Showing::Figures && tables.earlier.is_some() {
            slots.insert(1, Slot { column: 0, showing: Showing::Changes, starts_variable: false });
        }
        let mut widths = vec![FIGURE_PIXELS; MIN_COLUMNS.max(1 + slots.len())];
        widths[0] = LABEL_PIXELS;
        for (column, &width) in (0..=u16::MAX).zip(&widths) {
            worksheet.set_column_width_pixels(column, width)?;
        }
        worksheet.set_freeze_panes(0, 1)?;
        let starts: Vec<_> = (2..=slots.len()).filter(|&place| slots[place - 1].starts_variable).collect();
        let paging = Paging::new(&widths, &starts);
        let title_columns = paging.first_page_columns(widths.len()) as u16;
        Ok(Self { tables, showing, slots, worksheet, paging, title_columns, row: 0, points: 0.0 })
    }

    pub fn finish(mut self) -> Result<Worksheet> {
        self.paging.apply(&mut self.worksheet)?;
        Ok(self.worksheet)
    }

    /// Returns the row that the table starts at.
    pub fn add(&mut self, number: usize, crosstab: &Crosstab) -> Result<u32> {
        let first_row = self.row;
        self.points = 0.0;
        self.title(number, crosstab)?;
        self.banner()?;
        crosstab.bases.iter().try_for_each(|base| self.base(base))?;
        crosstab.rows.iter().try_for_each(|row| self.figures(row))?;
        self.across(&self.key(), SMALL, styles::text(SMALL).set_font_color(styles::MUTED))?;
        self.paging.place(first_row, self.points + GAP_POINTS);
        self.end_row(GAP_POINTS)?;
        Ok(first_row)
    }

    fn end_row(&mut self, points: f64) -> Result {
        self.worksheet.set_row_height(self.row, points)?;
        self.row += 1;
        self.points += points;
        Ok(())
    }

    /// A row of words, across the page.
    fn across(&mut self, words: &str, size: f64, format: Format) -> Result {
        self.worksheet.merge_range(self.row, 0, self.row, self.title_columns - 1, clipped(words), &format)?;
        self.end_row(height(words, size, LABEL_PIXELS + FIGURE_PIXELS * u32::from(self.title_columns - 1)))
    }

    fn words(&mut self, column: u16, words: &str, format: &Format) -> Result {
        match words {
            "" => self.worksheet.write_blank(self.row, column, format),
            _ => self.worksheet.write_string_with_format(self.row, column, clipped(words), format),
        }
        .map(drop)
    }

    /// A dash stands for a number that is not known.
    fn number(&mut self, column: u16, value: Option<f64>, format: &Format) -> Result {
        match value.filter(|value| value.is_finite()) {
            Some(value) => self.worksheet.write_number_with_format(self.row, column, value, format).map(drop),
            None => self.words(column, "–", format),
        }
    }

    /// Each slot with its place in the worksheet, and `format` with the rule that parts the variables.
    fn each_slot(&mut self, format: Format, write: impl Fn(&mut Self, u16, Slot, Format) -> Result) -> Result {
        let plain = centred(format);
        for (place, slot) in (1..=u16::MAX).zip(self.slots.clone()) {
            write(self, place, slot, if slot.starts_variable { ruled_left(plain.clone()) } else { plain.clone() })?;
        }
        Ok(())
    }

    fn title(&mut self, number: usize, crosstab: &Crosstab) -> Result {
        let name = match (self.showing, &self.tables.earlier) {
            (Showing::Changes, Some(earlier)) => format!("Table {number} · {} · change since {earlier}", crosstab.id),
            _ => format!("Table {number} · {}", crosstab.id),
        };
        let format = styles::text(BODY).set_bold().set_font_color(styles::ACCENT).unset_text_wrap();
        self.words(0, &name, &format)?;
        let link = centred(styles::text(SMALL).set_font_color(styles::MUTED));
        let contents = Url::new("internal:Contents!A1").set_text("↑ Contents");
        self.worksheet.write_url_with_format(self.row, self.title_columns - 1, contents, &link)?;
        self.end_row(height("", BODY, LABEL_PIXELS))?;

        self.across(&crosstab.title, TITLE, styles::heading(TITLE))?;
        let about = format!("Base: {}. {}", crosstab.base, crosstab.note);
        self.across(about.trim_end(), BODY, styles::text(BODY).set_font_color(styles::MUTED))
    }

    fn banner(&mut self) -> Result {
        let banner = &self.tables.banner;
        let has_groups = !banner.spans.is_empty();
        if has_groups {
            self.variables()?;
        }
        self.words(0, "", &styles::head())?;
        self.each_slot(styles::head(), |sheet, place, slot, format| {
            let label = if slot.showing == sheet.showing { &banner.columns[slot.column].label } else { "Change" };
            sheet.words(place, label, &format)
        })?;
        let heights = banner.columns.iter().map(|column| height(&column.label, BODY, FIGURE_PIXELS));
        self.end_row(heights.fold(0.0, f64::max))?;

        if has_groups && self.showing == Showing::Figures {
            let format = styles::text(SMALL).set_bold().set_font_color(styles::ACCENT);
            let format = format.set_background_color(styles::NET_FILL);
            self.words(0, "", &format)?;
            self.each_slot(format, |sheet, place, slot, format| {
                sheet.words(place, &banner.columns[slot.column].letter, &format)
            })?;
            self.end_row(height("", SMALL, FIGURE_PIXELS))?;
        }
        Ok(())
    }

    /// Each variable's name, over its columns.
    fn variables(&mut self) -> Result {
        let banner = &self.tables.banner;
        // The labels come first, and the change may follow the total.
        let offset = 1 + self.slots.len() - banner.columns.len();
        self.words(0, "", &styles::head())?;
        self.each_slot(styles::head(), |sheet, place, _, format| sheet.words(place, "", &format))?;
        let format = ruled_below(ruled_left(centred(styles::head())));
        let mut tallest: f64 = 0.0;
        for span in &banner.spans {
            let first = u16::try_from(offset + span.columns.start).unwrap_or(u16::MAX);
            let last = u16::try_from(offset + span.columns.end - 1).unwrap_or(u16::MAX);
            if first < last {
                self.worksheet.merge_range(self.row, first, self.row, last, "", &format)?;
            }
            self.words(first, &span.heading, &format)?;
            tallest = tallest.max(height(&span.heading, BODY, FIGURE_PIXELS * span.columns.len() as u32));
        }
        self.end_row(tallest)
    }

    fn base(&mut self, base: &BaseRow) -> Result {
        let format = styles::text(SMALL).set_font_color(styles::MUTED).set_background_color(styles::BASE_FILL);
        self.words(0, base.label, &format)?;
        self.each_slot(format, |sheet, place, slot, format| {
            let (value, size) = base.values[slot.column];
            let digits = match size {
                _ if base.is_share => "0%",
                BaseSize::Enough => "#,##0",
                BaseSize::Small => "#,##0\"*\"",
                BaseSize::VerySmall => "#,##0\"**\"",
            };
            match slot.showing == sheet.showing {
                true if value.is_nan() && size == BaseSize::VerySmall => sheet.words(place, "**", &format),
                true => sheet.number(place, Some(value), &format.set_num_format(digits)),
                false => sheet.words(place, "", &format),
            }
        })?;
        self.end_row(height(base.label, SMALL, LABEL_PIXELS))
    }

    /// The letters have a row of their own, so that figures stay numbers.
    fn figures(&mut self, row: &Row) -> Result {
        let style = |size| match row.kind {
            RowKind::Answer | RowKind::ItemMean => styles::text(size),
            RowKind::Net => styles::text(size).set_bold().set_background_color(styles::NET_FILL),
            RowKind::Aside => styles::text(size).set_italic(),
            RowKind::Mean => styles::text(size).set_bold(),
        };
        let has_marks = self.showing == Showing::Figures && row.cells.iter().any(|cell| !cell.marks.is_empty());
        let format = if has_marks { style(BODY) } else { ruled_below(style(BODY)) };
        self.words(0, &row.label, &format)?;
        self.each_slot(format, |sheet, place, slot, format| {
            let cell = &row.cells[slot.column];
            let format = if cell.size == BaseSize::VerySmall { format.set_font_color(styles::FAINT) } else { format };
            let digits = if row.kind.is_share() { "0%" } else { "#,##0.00" };
            match slot.showing {
                Showing::Figures => sheet.number(place, cell.value, &format.set_num_format(digits)),
                Showing::Changes => sheet.change(place, cell, row.kind, format),
            }
        })?;
        self.end_row(height(&row.label, BODY, LABEL_PIXELS))?;
        if has_marks { self.marks(row, ruled_below(style(SMALL)).set_font_color(styles::ACCENT)) } else { Ok(()) }
    }

    fn marks(&mut self, row: &Row, format: Format) -> Result {
        let marks: Vec<_> = row.cells.iter().map(|cell| cell.marks.join(" ")).collect();
        self.words(0, "", &format)?;
        self.each_slot(format.set_bold(), |sheet, place, slot, format| {
            sheet.words(place, if slot.showing == Showing::Figures { &marks[slot.column] } else { "" }, &format)
        })?;
        let heights = marks.iter().map(|marks| height(marks, SMALL, FIGURE_PIXELS) - height("", SMALL, FIGURE_PIXELS));
        self.end_row(MARKS_POINTS + heights.fold(0.0, f64::max))
    }

    /// A share's change is in points.
    fn change(&mut self, place: u16, cell: &Cell, kind: RowKind, format: Format) -> Result {
        let (factor, digits, last_digit) = if kind.is_share() { (100.0, "0", 1.0) } else { (1.0, "#,##0.00", 0.01) };
        let change = cell.change.map(|change| factor * change);
        let format = match change {
            Some(change) if cell.is_change_significant => format
                .set_bold()
                .set_font_color(if change > 0.0 { styles::RISE } else { styles::FALL })
                .set_num_format(format!("+{digits}\" ▲\";-{digits}\" ▼\"")),
            // What rounds to zero has no sign.
            Some(change) if change.abs() < last_digit / 2.0 => format.set_num_format(format!("{digits};{digits}")),
            _ => format.set_num_format(format!("+{digits};-{digits}")),
        };
        self.number(place, change, &format)
    }

    /// What the marks mean, under each table, since a page may be read alone.
    fn key(&self) -> String {
        let has_letters = self.showing == Showing::Figures && !self.tables.banner.spans.is_empty();
        let letters = has_letters.then(|| "Letters: significantly above that column (95%).".to_string());
        let change = self.tables.earlier.as_ref().map(|name| format!("▲▼ Significant change since {name}, in points."));
        let bases = "* Small base. ** Very small base: grey, and not tested.".to_string();
        letters.into_iter().chain(change).chain([bases]).collect::<Vec<_>>().join("   ")
    }
}
