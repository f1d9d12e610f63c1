//! The one reader of tables, whatever tool saved them. It takes bytes, and a name for its messages.

mod archive;
mod column;
mod delimited;
mod dictionary;
mod footer;
mod grid;
mod header;
mod names;
pub(crate) mod spss;
mod stata;
mod tools;
pub mod words;
pub(crate) mod workbook;

pub(crate) use archive::is_archive;
pub use column::{Column, Level, Measure, Unfit};
pub use dictionary::starts_as_redcap_dictionary;
pub(crate) use names::{PERSON_IDS, slug};
pub(crate) use tools::ResponseType;

use crate::error::{Error, Result, quoted};
use crate::notice::{Notice, Subject};
use std::path::{Path, PathBuf};

pub const MAX_FILE_BYTES: u64 = 2 << 30;
pub const MAX_ROWS: usize = 2_000_000;
pub const MAX_COLUMNS: usize = 10_000;
pub const MAX_CELLS: usize = 500_000_000;
pub const MAX_CELL_BYTES: usize = 1 << 20;

#[derive(Debug, Default)]
pub struct Table {
    /// The file's name, for messages.
    pub path: PathBuf,
    pub columns: Vec<Column>,
    /// Each row's number, as a spreadsheet shows it.
    pub rows: Vec<u32>,
    /// What the reader left out, for the user to see.
    pub notices: Vec<Notice>,
}

/// What to do with a cell or row that shows a file to be malformed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Malformed {
    /// Answers may have slipped into the wrong columns.
    Refuse,
    /// The cells hold records, and each of those is checked on its own.
    Keep,
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::file(path, format!("this file is damaged or cut short: {cause}"))
}

fn no_rows(path: &Path) -> Error {
    Error::file(path, "there are no rows of answers")
}

pub fn too_large(path: &Path) -> Error {
    Error::file(path, "a table is at most 2 GB; a random sample of its rows will serve as well")
}

impl Table {
    /// A row for each respondent. Goes by the content, since extensions are often wrong.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(too_large(path));
        }
        let mut table = match archive::largest_table(bytes, path)? {
            Some(entry) => Self::parse_every_row(&entry.bytes, &path.join(entry.name), Malformed::Refuse)?,
            None => Self::parse_every_row(bytes, path, Malformed::Refuse)?,
        };
        table.keep_respondents();
        Ok(table)
    }

    /// As `parse`, but with the rows that a survey tool marks as tests or repeats.
    pub(crate) fn parse_every_row(bytes: &[u8], path: &Path, malformed: Malformed) -> Result<Self> {
        let mut table = match bytes {
            _ if workbook::is_workbook(bytes) => workbook::read(bytes, path, malformed)?,
            [b'$', b'F', b'L', b'2' | b'3', ..] => spss::read(bytes, path)?,
            // An old Stata file starts with its version, its byte order and a 1.
            [102..=115, 1 | 2, 1, ..] => stata::read(bytes, path)?,
            _ if bytes.starts_with(b"<stata_dta>") => stata::read(bytes, path)?,
            _ => delimited::read(bytes, path, malformed)?,
        };
        names::name_columns(&mut table, malformed)?;
        tools::mark_timings(&mut table);
        Ok(table)
    }

    pub(crate) fn keep_respondents(&mut self) {
        tools::drop_tests(self);
        tools::fold_repeat_instances(self);
    }

    fn keep_rows(&mut self, keep: &[bool]) {
        for column in &mut self.columns {
            let mut keep = keep.iter();
            column.cells.retain(|&cell| {
                let is_kept = keep.next() == Some(&true);
                column.levels[cell as usize].count -= usize::from(!is_kept);
                is_kept
            });
        }
        let mut keep = keep.iter();
        self.rows.retain(|_| keep.next() == Some(&true));
    }

    /// The column with this id or heading, or else the only one that matches but for case and spacing.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.position(name).map(|place| &self.columns[place])
    }

    /// Where `column` finds it.
    pub fn position(&self, name: &str) -> Option<usize> {
        let by_id = self.columns.iter().position(|column| column.id == name);
        by_id.or_else(|| self.columns.iter().position(|column| column.name == name)).or_else(|| {
            let plain = words::plain(name);
            let is_like = |&place: &usize| self.columns[place].names().any(|name| words::plain(name) == plain);
            let mut found = (0..self.columns.len()).filter(is_like);
            found.next().filter(|_| found.next().is_none())
        })
    }

    /// An error about one cell.
    pub fn fault(&self, row: usize, column: &Column, cause: impl ToString) -> Error {
        Error::place(&self.path, format!("row {}, column {}", self.rows[row], quoted(&column.name)), cause)
    }

    fn note(&mut self, text: impl Into<String>) {
        self.notices.push(Notice::warning(Subject::file(self.path.display()), text));
    }

    /// The number of cells in a row that hold something.
    fn filled(&self, row: usize) -> usize {
        self.columns.iter().filter(|column| !column.is_blank(row)).count()
    }

    fn texts(&self, row: usize) -> impl Iterator<Item = &str> {
        self.columns.iter().map(move |column| &*column.cell(row).text)
    }
}
