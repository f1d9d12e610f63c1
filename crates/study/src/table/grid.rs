use super::{Column, Level, MAX_CELL_BYTES, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Table, words};
use crate::error::{Error, Result};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use std::path::Path;

/// Gathers a file's cells a row at a time, within the limits. Headings are cells like any other here.
pub(super) struct Grid<'a> {
    path: &'a Path,
    columns: Vec<Strip>,
    rows: Vec<u32>,
    place: usize,
}

struct Strip {
    texts: IndexSet<Box<str>, FxBuildHasher>,
    /// The level of each lone digit, which is nearly every cell of a survey.
    digits: [u32; 10],
    cells: Vec<u32>,
}

impl Strip {
    fn level(&mut self, text: &str) -> u32 {
        let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}' | '\u{1a}'));
        self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.into()).0) as u32
    }
}

impl<'a> Grid<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self { path, columns: Vec::new(), rows: Vec::new(), place: 0 }
    }

    fn refuse(&self, cause: String) -> Error {
        Error::place(self.path, format!("row {}", self.rows.last().unwrap_or(&1)), cause)
    }

    pub fn start_row(&mut self, number: usize) -> Result<()> {
        self.columns.iter_mut().skip(self.place).for_each(|strip| strip.cells.resize(self.rows.len(), 0));
        self.rows.push(number as u32);
        self.place = 0;
        if self.rows.len() > MAX_ROWS || self.rows.len() * self.columns.len() > MAX_CELLS {
            return Err(self
                .refuse("a table has at most 2,000,000 rows and 500,000,000 cells; use a sample of the rows".into()));
        }
        Ok(())
    }

    /// Moves on to a cell, leaving blank those before it.
    pub fn skip_to(&mut self, row: usize, column: usize) -> Result<()> {
        if self.rows.last() != Some(&(row as u32)) {
            self.start_row(row)?;
        }
        if column < self.place {
            return Err(self.refuse("this row's cells are out of order; save the file again".into()));
        }
        (self.place..column).try_for_each(|_| self.push(""))
    }

    #[inline]
    pub fn push(&mut self, text: &str) -> Result<()> {
        if self.place == self.columns.len() {
            self.widen()?;
        }
        let strip = &mut self.columns[self.place];
        let level = match *text.as_bytes() {
            [] => 0,
            [digit @ b'0'..=b'9'] => {
                let slot = usize::from(digit - b'0');
                if strip.digits[slot] == 0 {
                    strip.digits[slot] = strip.level(text);
                }
                strip.digits[slot]
            }
            _ if text.len() > MAX_CELL_BYTES => {
                return Err(self.refuse(format!(
                    "the cell in column {} is over the limit of 1 MB; is a quote left open?",
                    self.place + 1
                )));
            }
            _ => strip.level(text),
        };
        strip.cells.push(level);
        self.place += 1;
        Ok(())
    }

    pub fn push_number(&mut self, number: f64) -> Result<()> {
        match number as usize {
            digit @ 0..10 if digit as f64 == number => self.push(&"0123456789"[digit..=digit]),
            _ => self.push(&number.to_string()),
        }
    }

    fn widen(&mut self) -> Result<()> {
        if self.columns.len() == MAX_COLUMNS || self.rows.len() * self.columns.len() > MAX_CELLS {
            return Err(self.refuse("a table has at most 10,000 columns and 500,000,000 cells".into()));
        }
        let texts = std::iter::once("".into()).collect();
        self.columns.push(Strip { texts, digits: [0; 10], cells: vec![0; self.rows.len() - 1] });
        Ok(())
    }

    pub fn finish(self, decimal_commas: bool) -> Table {
        let column = |Strip { texts, mut cells, .. }| {
            cells.resize(self.rows.len(), 0);
            let level = |text: Box<str>| Level { number: words::number(&text, decimal_commas), text, count: 0 };
            let mut levels: Vec<_> = texts.into_iter().map(level).collect();
            cells.iter().for_each(|&cell| levels[cell as usize].count += 1);
            Column { levels, cells, ..Column::default() }
        };
        let columns = self.columns.into_iter().map(column).collect();
        Table { path: self.path.into(), columns, rows: self.rows, notes: Vec::new() }
    }
}
