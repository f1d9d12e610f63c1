//! What an operation gives back.

use crate::error::{InFile, Result};
use crate::notice::Notice;
use crate::sheet::{Format, Sheet};
use std::io::{self, Write};
use std::path::Path;

#[derive(Default)]
pub struct Outcome<'a> {
    /// The main one first.
    pub outputs: Vec<Output<'a>>,
    pub notices: Vec<Notice>,
}

/// A file to keep, show or download.
pub struct Output<'a> {
    /// Its usual name, or its path within the folder that it belongs in.
    pub name: String,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Bytes(Vec<u8>),
    /// Its rows are made as it is written, so a large table is never held in memory.
    Table(Box<dyn WriteTable + 'a>),
}

/// A sheet, whatever its cells borrow from.
pub trait WriteTable {
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()>;
    /// For a terminal or a pipe.
    fn csv(&self, out: &mut dyn Write) -> io::Result<()>;
}

impl WriteTable for Sheet<'_> {
    fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        Sheet::write(self, format, out)
    }

    fn csv(&self, out: &mut dyn Write) -> io::Result<()> {
        Sheet::csv(self, out)
    }
}

impl<'a> Content<'a> {
    pub fn table(sheet: impl WriteTable + 'a) -> Self {
        Self::Table(Box::new(sheet))
    }
}

impl<'a> Output<'a> {
    pub fn bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), content: Content::Bytes(bytes.into()) }
    }

    pub fn table(name: impl Into<String>, sheet: impl WriteTable + 'a) -> Self {
        Self { name: name.into(), content: Content::table(sheet) }
    }

    /// Writes it as a file of this name, whose extension decides the format of a table.
    pub fn write_as(&self, name: &Path, out: &mut dyn Write) -> Result<()> {
        match &self.content {
            Content::Bytes(bytes) => out.write_all(bytes).in_file(name),
            Content::Table(sheet) => sheet.write(Format::of(name)?, out).in_file(name),
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.write_as(Path::new(&self.name), &mut bytes)?;
        Ok(bytes)
    }
}
