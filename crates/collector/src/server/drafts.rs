//! The studio saves each edit into the folder as it is made. A restart must not publish such half-finished work, as
//! it does an edit by hand. So the folder notes what the studio wrote, until that is published.

use askfew_folder::{read_text, write_bytes};
use askfew_studio::revision;
use std::collections::BTreeMap;
use std::path::Path;

/// Named so that version control ignores it along with the database.
const NOTE_FILE: &str = "responses.db-draft";

/// Each file's revision, by its name.
fn noted(folder: &Path) -> BTreeMap<String, String> {
    let note = read_text(&folder.join(NOTE_FILE)).unwrap_or_default();
    serde_json::from_str(&note).unwrap_or_default()
}

fn revision_of(folder: &Path, name: &str) -> String {
    revision(std::fs::read(folder.join(name)).ok().as_deref())
}

/// The files that are still as the studio left them, unpublished.
pub fn drafted_files(folder: &Path) -> Vec<String> {
    noted(folder)
        .into_iter()
        .filter(|(name, noted)| *noted == revision_of(folder, name))
        .map(|(name, _)| name)
        .collect()
}

pub(super) fn note<'a>(folder: &Path, written: impl Iterator<Item = &'a str>) -> askfew_study::Result<()> {
    let published = written.filter(|name| askfew_folder::is_published_file(name));
    let drafted: Vec<_> = published.map(|name| (name.to_string(), revision_of(folder, name))).collect();
    if drafted.is_empty() {
        return Ok(());
    }
    let mut note = noted(folder);
    note.extend(drafted);
    write_bytes(&folder.join(NOTE_FILE), serde_json::json!(note).to_string().as_bytes())
}

/// A folder that is read-only has no note.
pub(super) fn forget(folder: &Path) {
    std::fs::remove_file(folder.join(NOTE_FILE)).ok();
}
