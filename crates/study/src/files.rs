//! Tables on disk.

use crate::error::{Error, InFile, Result};
use crate::folder::{write_bytes, write_file};
use crate::project::{Content, Output, WriteTable};
use crate::sheet::{Format, Sheet};
use crate::table::{self, MAX_FILE_BYTES, Table};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// A file's bytes, if it is within the limit for a table.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).in_file(path)?;
    let length = file.metadata().in_file(path)?.len();
    if length > MAX_FILE_BYTES {
        return Err(table::too_large(path));
    }
    let mut bytes = Vec::with_capacity(length as usize + 1);
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).in_file(path)?;
    Ok(bytes)
}

fn starts_as_redcap_dictionary(path: &Path) -> bool {
    let mut start = Vec::new();
    let is_read = path.is_file() && File::open(path).and_then(|file| file.take(64).read_to_end(&mut start)).is_ok();
    is_read && table::starts_as_redcap_dictionary(&start)
}

impl Table {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&read_bytes(path)?, path)
    }

    /// The REDCap dictionary in the same folder that describes most of this table's columns, if there is one.
    pub fn find_dictionary(&self) -> Option<PathBuf> {
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut paths: Vec<_> = folder.read_dir().ok()?.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| starts_as_redcap_dictionary(path));
        paths.sort();
        paths.into_iter().rfind(|path| Table::read(path).is_ok_and(|dictionary| self.is_described_by(&dictionary)))
    }
}

/// Writes an output under a name of the user's choice.
pub fn save(output: &Output, path: &Path) -> Result<()> {
    match &output.content {
        Content::Bytes(bytes) => write_bytes(path, bytes),
        Content::Table(table) => save_table(&**table, path),
    }
}

/// The extension decides the format: .xlsx, .sav, or else CSV.
pub fn save_table(table: &dyn WriteTable, path: &Path) -> Result<()> {
    // A slip of the keyboard must not replace a study's survey, model, database or exclusions.
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    if ["toml", "json", "jsonl", "db"].contains(&extension.as_str()) || path.ends_with("exclude.csv") {
        let cause = "a table cannot take this name; choose another that ends in .csv, .xlsx or .sav";
        return Err(Error::file(path, cause));
    }
    let format = Format::of(path)?;
    write_file(path, |out| table.write(format, out).in_file(path))
}

impl Sheet<'_> {
    pub fn save(&self, path: &Path) -> Result<()> {
        save_table(self, path)
    }
}
