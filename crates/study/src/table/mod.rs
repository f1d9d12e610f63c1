//! The one reader of tables, whatever tool saved them.

mod archive;
mod delimited;
mod dictionary;
mod grid;
mod header;
mod labelled;
mod names;
mod tools;
pub mod words;
mod workbook;

use crate::error::{Error, InFile, Result};
use std::io::Read;
use std::path::{Path, PathBuf};

pub const MAX_FILE_BYTES: u64 = 2 << 30;
pub const MAX_ROWS: usize = 2_000_000;
pub const MAX_COLUMNS: usize = 10_000;
pub const MAX_CELLS: usize = 500_000_000;
pub const MAX_CELL_BYTES: usize = 1 << 20;

pub(crate) const TICK_BOX: &str = "part of a multiple choice";

#[derive(Debug)]
pub struct Table {
    pub path: PathBuf,
    pub columns: Vec<Column>,
    /// Each row's number, as a spreadsheet shows it.
    pub rows: Vec<u32>,
    /// What the reader left out, for the user to see.
    pub notes: Vec<String>,
}

/// Survey columns repeat a few values, so each is kept and understood once.
#[derive(Debug, Default)]
pub struct Column {
    /// The heading as the file has it.
    pub name: String,
    /// A short, unique name that does not depend on the order of the columns.
    pub id: String,
    pub wording: Option<String>,
    /// The labels that the file or its dictionary gives to codes.
    pub labels: Vec<(f64, String)>,
    /// Why the file itself says that this is no rating, if it does.
    pub unfit: Option<&'static str>,
    /// Whether the file says that this was recorded about the respondent, and not asked.
    pub unasked: bool,
    /// The first is the blank.
    pub levels: Vec<Level>,
    pub cells: Vec<u32>,
}

#[derive(Debug, Clone, Default)]
pub struct Level {
    pub text: Box<str>,
    pub number: Option<f64>,
    pub count: usize,
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::file(path, format!("this file is damaged or cut short: {cause}"))
}

fn too_large(path: &Path) -> Error {
    Error::file(path, "a table is at most 2 GB; a random sample of its rows will serve as well")
}

impl Table {
    pub fn read(path: &Path) -> Result<Self> {
        let file = std::fs::File::open(path).in_file(path)?;
        let details = file.metadata().in_file(path)?;
        if details.len() > MAX_FILE_BYTES {
            return Err(too_large(path));
        }
        let mut bytes = Vec::with_capacity(details.len() as usize + 1);
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).in_file(path)?;
        Self::parse(&bytes, path)
    }

    /// Goes by the content, since extensions are often wrong. `path` is only for messages.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self> {
        match archive::unpack(bytes, path)? {
            Some((name, inner)) => Self::parse_unpacked(&inner, &path.join(name)),
            None => Self::parse_unpacked(bytes, path),
        }
    }

    fn parse_unpacked(bytes: &[u8], path: &Path) -> Result<Self> {
        let mut table = match bytes {
            [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => workbook::read(bytes, path)?,
            [b'$', b'F', b'L', b'2' | b'3', ..] => labelled::spss(bytes, path)?,
            [102..=115, 1 | 2, 1, ..] => labelled::stata(bytes, path)?,
            _ if bytes.starts_with(b"<stata_dta>") => labelled::stata(bytes, path)?,
            _ => header::shape(delimited::read(bytes, path)?)?,
        };
        names::name_columns(&mut table)?;
        tools::drop_previews(&mut table);
        tools::mark_timings(&mut table);
        Ok(table)
    }

    fn keep_rows(&mut self, keep: &[bool]) {
        for column in &mut self.columns {
            let mut keep = keep.iter();
            column.cells.retain(|&cell| {
                let kept = keep.next() == Some(&true);
                column.levels[cell as usize].count -= usize::from(!kept);
                kept
            });
        }
        let mut keep = keep.iter();
        self.rows.retain(|_| keep.next() == Some(&true));
    }

    /// The column with this id or heading, or else the only one that matches but for case and spacing.
    pub fn column(&self, name: &str) -> Option<&Column> {
        let exact = |key: fn(&Column) -> &str| self.columns.iter().find(|column| key(column) == name);
        exact(|column| &column.id).or_else(|| exact(|column| &column.name)).or_else(|| {
            let plain = words::plain(name);
            let like = |column: &&Column| column.names().any(|name| words::plain(name) == plain);
            let mut found = self.columns.iter().filter(like);
            found.next().filter(|_| found.next().is_none())
        })
    }

    /// An error about one cell.
    pub fn fault(&self, row: usize, column: &Column, cause: impl ToString) -> Error {
        Error::place(
            &self.path,
            format!("row {}, column {}", self.rows[row], crate::error::quoted(&column.name)),
            cause,
        )
    }
}

impl Column {
    pub fn cell(&self, row: usize) -> &Level {
        &self.levels[self.cells[row] as usize]
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        [Some(&self.id), Some(&self.name), self.wording.as_ref()].into_iter().flatten().map(String::as_str)
    }

    pub fn label(&self, code: f64) -> Option<&str> {
        self.labels.iter().find(|(other, _)| *other == code).map(|(_, label)| label.as_str())
    }

    /// Whether the value, or the label of its code, says that there is no answer.
    pub fn is_missing(&self, level: &Level) -> bool {
        match level.number {
            Some(code) => self.label(code).is_some_and(|label| !label.is_empty() && words::means_missing(label)),
            None => {
                words::means_missing(&level.text)
                    || words::embedded_code(&level.text)
                        .is_some_and(|(_, label)| !label.is_empty() && words::means_missing(label))
            }
        }
    }

    /// The values that occur and are answers.
    pub fn answers(&self) -> impl Iterator<Item = &Level> {
        self.levels.iter().filter(|level| level.count > 0 && !self.is_missing(level))
    }
}
