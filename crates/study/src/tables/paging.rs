//! Where the pages break, so that a table is split only if it is larger than a page.

use rust_xlsxwriter::{Worksheet, XlsxError};

/// What fits within the margins on both A4 and US Letter, lying down. Some programs draw columns a little wider.
const PAGE_PIXELS_ACROSS: u32 = 875;
const PAGE_POINTS_DOWN: f64 = 475.0;
/// Smaller type is hard to read, so a wider banner goes on to more pages.
const MIN_SCALE_PERCENT: u32 = 58;
const MAX_SCALE_PERCENT: u32 = 90;
/// Excel's limit. Past it, pages break where they fill up.
const MAX_BREAKS: usize = 1023;

pub(super) struct Paging {
    scale_percent: u32,
    /// The sheet's columns that start a new page.
    column_breaks: Vec<u32>,
    row_breaks: Vec<u32>,
    /// The height of what is on the present page.
    used_points: f64,
}

impl Paging {
    /// `widths` has the pixels of each column. The first is on every page. `starts` are where a variable begins.
    pub fn new(widths: &[u32], starts: &[usize]) -> Self {
        let fitting_percent = 100 * PAGE_PIXELS_ACROSS / widths.iter().sum::<u32>();
        let scale_percent = fitting_percent.clamp(MIN_SCALE_PERCENT, MAX_SCALE_PERCENT);
        let room = 100 * PAGE_PIXELS_ACROSS / scale_percent - widths[0];
        let mut column_breaks = Vec::new();
        let mut first = 1;
        for column in 1..widths.len() {
            while widths[first..=column].iter().sum::<u32>() > room {
                // The total is not left on a page by itself.
                let is_apt = |&start: &usize| start <= column && start > first.max(starts[0]);
                first = starts.iter().copied().rfind(is_apt).unwrap_or(column);
                column_breaks.push(first as u32);
            }
        }
        Self { scale_percent, column_breaks, row_breaks: Vec::new(), used_points: 0.0 }
    }

    /// How many of the sheet's `columns` are on the first page.
    pub fn first_page_columns(&self, columns: usize) -> usize {
        self.column_breaks.first().map_or(columns, |&column| column as usize)
    }

    /// Makes room for a table that starts at `row`.
    pub fn place(&mut self, row: u32, points: f64) {
        let room = 100.0 * PAGE_POINTS_DOWN / f64::from(self.scale_percent);
        if self.used_points > 0.0 && self.used_points + points > room {
            self.row_breaks.push(row);
            self.used_points = 0.0;
        }
        self.used_points += points;
    }

    pub fn apply(mut self, worksheet: &mut Worksheet) -> Result<(), XlsxError> {
        self.row_breaks.truncate(MAX_BREAKS);
        self.column_breaks.truncate(MAX_BREAKS);
        worksheet.set_print_scale(self.scale_percent as u16);
        worksheet.set_page_breaks(&self.row_breaks)?.set_vertical_page_breaks(&self.column_breaks)?;
        if !self.column_breaks.is_empty() {
            // Across first, so that a question's pages stay together.
            worksheet.set_repeat_columns(0, 0)?.set_page_order(false);
        }
        Ok(())
    }
}
