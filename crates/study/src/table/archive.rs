//! The zip files that Qualtrics, SurveyMonkey and Google Forms download as.

use super::{MAX_FILE_BYTES, too_large};
use crate::error::{Error, InFile, Result};
use std::io::{Cursor, Read};
use std::path::Path;

/// The kinds of table to look for, the best first.
const ENDINGS: [&str; 7] = [".csv", ".tsv", ".sav", ".dta", ".xlsx", ".xls", ".txt"];

/// The name and content of the largest table in a zip. None for other files, workbooks among them.
pub(super) fn unpack(bytes: &[u8], path: &Path) -> Result<Option<(String, Vec<u8>)>> {
    if !bytes.starts_with(b"PK\x03\x04") {
        return Ok(None);
    }
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| super::damaged(path, error))?;
    let mut entries = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(|error| super::damaged(path, error))?;
        entries.push((String::from_utf8_lossy(entry.name_raw()).into_owned(), entry.size(), index));
    }
    if entries.iter().any(|(_, size, _)| *size > MAX_FILE_BYTES) {
        return Err(too_large(path));
    }
    if entries.iter().any(|(name, ..)| ["[Content_Types].xml", "mimetype"].contains(&name.as_str())) {
        return Ok(None);
    }
    let largest = |ending: &&str| {
        entries.iter().filter(|(name, ..)| name.to_lowercase().ends_with(ending)).max_by_key(|(_, size, _)| *size)
    };
    let (name, size, index) =
        ENDINGS.iter().find_map(largest).ok_or_else(|| Error::file(path, "this zip holds no table"))?;
    let mut content = Vec::new();
    archive.by_index(*index).in_file(path)?.take(*size).read_to_end(&mut content).in_file(path)?;
    Ok(Some((name.trim_start_matches('/').into(), content)))
}
