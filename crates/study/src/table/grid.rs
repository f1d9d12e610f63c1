use super::{Column, Level, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Table, words};
use crate::error::{Error, Result};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::path::Path;

const BLANK: u32 = 0;

/// Gathers a file's cells a row at a time, within the limits. Headings are cells like any other here.
pub(super) struct Grid<'a> {
    path: &'a Path,
    columns: Vec<ColumnBuilder>,
    rows: Vec<u32>,
    next_column: usize,
}

struct ColumnBuilder {
    texts: IndexSet<Box<str>, FxBuildHasher>,
    /// The level of each lone digit, which is nearly every cell of a survey.
    digits: [u32; 10],
    cells: Vec<u32>,
}

impl ColumnBuilder {
    fn level(&mut self, text: &str) -> u32 {
        let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}' | '\u{1a}'));
        self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.into()).0) as u32
    }

    fn finish(mut self, rows: usize, decimal_commas: bool) -> Column {
        self.cells.resize(rows, BLANK);
        let thousands_mark = words::thousands_mark(self.texts.iter().map(|text| &**text));
        let number = |text: &str| match thousands_mark {
            Some(mark) => words::number(&text.replace(mark, ""), decimal_commas),
            None => words::number(text, decimal_commas),
        };
        let level = |text: Box<str>| Level { number: number(&text), text, ..Level::default() };
        let mut levels: Vec<_> = self.texts.into_iter().map(level).collect();
        for &cell in &self.cells {
            levels[cell as usize].count += 1;
        }
        Column { levels, cells: self.cells, ..Column::default() }
    }
}

impl<'a> Grid<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self { path, columns: Vec::new(), rows: Vec::new(), next_column: 0 }
    }

    fn refuse(&self, cause: &str) -> Result<()> {
        Err(Error::place(self.path, format!("row {}", self.rows.last().unwrap_or(&1)), cause))
    }

    fn has_too_many_cells(&self) -> bool {
        self.rows.len().saturating_mul(self.columns.len()) > MAX_CELLS
    }

    pub fn start_row(&mut self, number: usize) -> Result<()> {
        for column in self.columns.iter_mut().skip(self.next_column) {
            column.cells.resize(self.rows.len(), BLANK);
        }
        self.rows.push(number as u32);
        self.next_column = 0;
        if self.rows.len() > MAX_ROWS || self.has_too_many_cells() {
            return self.refuse("a table has at most 2,000,000 rows and 500,000,000 cells; use a sample of the rows");
        }
        Ok(())
    }

    /// Moves on to a cell, leaving blank those before it.
    pub fn skip_to(&mut self, row: usize, column: usize) -> Result<()> {
        if self.rows.last() != Some(&(row as u32)) {
            self.start_row(row)?;
        }
        if column < self.next_column {
            return self.refuse("this row's cells are out of order; save the file again");
        }
        (self.next_column..column).try_for_each(|_| self.push(""))
    }

    #[inline]
    pub fn push(&mut self, text: &str) -> Result<()> {
        if self.next_column == self.columns.len() {
            self.add_column()?;
        }
        let column = &mut self.columns[self.next_column];
        let level = match *text.as_bytes() {
            [] => BLANK,
            [digit @ b'0'..=b'9'] => {
                let digit = usize::from(digit - b'0');
                if column.digits[digit] == BLANK {
                    column.digits[digit] = column.level(text);
                }
                column.digits[digit]
            }
            _ => column.level(text),
        };
        column.cells.push(level);
        self.next_column += 1;
        Ok(())
    }

    pub fn push_number(&mut self, number: f64) -> Result<()> {
        match number as usize {
            digit @ 0..10 if digit as f64 == number => self.push(&"0123456789"[digit..=digit]),
            _ => self.push(&number.to_string()),
        }
    }

    fn add_column(&mut self) -> Result<()> {
        if self.columns.len() == MAX_COLUMNS || self.has_too_many_cells() {
            return self.refuse("a table has at most 10,000 columns and 500,000,000 cells");
        }
        let texts = std::iter::once("".into()).collect();
        self.columns.push(ColumnBuilder { texts, digits: [BLANK; 10], cells: vec![BLANK; self.rows.len() - 1] });
        Ok(())
    }

    pub fn finish(self, decimal_commas: bool) -> Table {
        let columns = self.columns.into_iter().map(|column| column.finish(self.rows.len(), decimal_commas)).collect();
        Table { path: self.path.into(), columns, rows: self.rows, notices: Vec::new() }
    }
}
