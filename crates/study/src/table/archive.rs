//! The zip files that Qualtrics, SurveyMonkey and Google Forms download as.

use super::{MAX_FILE_BYTES, damaged, too_large};
use crate::error::{Error, InFile, Result};
use std::io::{Cursor, Read, Seek};
use std::path::Path;
use zip::ZipArchive;

pub(super) const SIGNATURE: &[u8] = b"PK\x03\x04";
/// The kinds of table to look for, the best first.
const ENDINGS: [&str; 7] = [".csv", ".tsv", ".sav", ".dta", ".xlsx", ".xls", ".txt"];
/// Excel's and OpenDocument's workbooks are zips too, and hold one of these.
const WORKBOOK_PARTS: [&str; 2] = ["[Content_Types].xml", "mimetype"];

pub(super) struct Entry {
    pub name: String,
    pub bytes: Vec<u8>,
}

struct Listing {
    index: usize,
    name: String,
    size: u64,
}

/// Whether a zip is a bundle of files, and no workbook.
pub(crate) fn is_archive(zip: &ZipArchive<impl Read + Seek>) -> bool {
    WORKBOOK_PARTS.iter().all(|part| zip.index_for_name(part).is_none())
}

/// None for any file but an archive.
pub(super) fn largest_table(bytes: &[u8], path: &Path) -> Result<Option<Entry>> {
    if !bytes.starts_with(SIGNATURE) {
        return Ok(None);
    }
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(path, error))?;
    let mut listings = Vec::new();
    for index in 0..zip.len() {
        let entry = zip.by_index_raw(index).map_err(|error| damaged(path, error))?;
        listings.push(Listing { index, name: String::from_utf8_lossy(entry.name_raw()).into(), size: entry.size() });
    }
    if listings.iter().any(|listing| listing.size > MAX_FILE_BYTES) {
        return Err(too_large(path));
    }
    if !is_archive(&zip) {
        return Ok(None);
    }
    let largest = |ending: &&str| {
        let tables = listings.iter().filter(|listing| listing.name.to_lowercase().ends_with(ending));
        tables.max_by_key(|listing| listing.size)
    };
    let chosen = ENDINGS.iter().find_map(largest).ok_or_else(|| Error::file(path, "this zip holds no table"))?;
    let mut bytes = Vec::new();
    zip.by_index(chosen.index).in_file(path)?.take(chosen.size).read_to_end(&mut bytes).in_file(path)?;
    Ok(Some(Entry { name: chosen.name.trim_start_matches('/').into(), bytes }))
}
