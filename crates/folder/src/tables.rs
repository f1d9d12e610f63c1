//! Tables on disk.

use crate::files::{folder_of, write_bytes, write_file};
use askfew_study::error::{Error, InFile, Result};
use askfew_study::project::{Content, Output, WriteTable};
use askfew_study::sheet::Format;
use askfew_study::table::{self, MAX_FILE_BYTES, Table};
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

pub fn read_table(path: &Path) -> Result<Table> {
    Table::parse(&read_bytes(path)?, path)
}

/// The REDCap dictionary in the same folder that describes most of the table's columns, if there is one.
pub fn find_dictionary(table: &Table) -> Option<PathBuf> {
    let mut paths: Vec<_> = folder_of(&table.path).read_dir().ok()?.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| starts_as_redcap_dictionary(path));
    paths.sort();
    paths.into_iter().rfind(|path| read_table(path).is_ok_and(|dictionary| table.is_described_by(&dictionary)))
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
    if ["toml", "json", "jsonl", "db"].contains(&extension.as_str())
        || path.ends_with("exclude.csv")
        || path.ends_with("study-id")
    {
        let cause = "a table cannot take this name; choose another that ends in .csv, .xlsx or .sav";
        return Err(Error::file(path, cause));
    }
    let format = Format::of(path)?;
    write_file(path, |out| table.write(format, out).in_file(path))
}
