//! Takes into the database the files that a browser would keep under records/. None is written to the folder, where
//! an erasure would not reach it.

use super::folder::Folder;
use crate::error::Result;
use crate::import::import;
use crate::server::Collector;
use askfew_folder::Study;
use askfew_studio::{Change, Files, JOINS_FILE, Joins, RECORDS, revision};
use askfew_study::notice::{Notice, Subject};

/// As many as `askfew import` shows.
const MOST_FAULTS_SHOWN: usize = 20;

/// `notices` gains what the database refused, unless it says so already.
pub(super) async fn import_changes(collector: &Collector, changes: &[Change], notices: &mut Vec<Notice>) -> Result<()> {
    let written = || changes.iter().filter_map(|change| Some((change.path.as_str(), change.bytes.as_deref()?)));
    let joins = joins(written().find(|(path, _)| *path == JOINS_FILE).map(|(_, bytes)| bytes));
    for (path, bytes) in written().filter(|(path, _)| path.starts_with(RECORDS) && *path != JOINS_FILE) {
        for text in import_file(collector, path, bytes, &joins).await?.into_iter().take(MOST_FAULTS_SHOWN) {
            if notices.iter().all(|notice| notice.text != text) {
                notices.push(Notice::warning(Subject::Study, text));
            }
        }
    }
    Ok(())
}

/// A study that was saved in a browser and unpacked here brings such files. Each is imported once, since a second
/// time would undo the values that were joined since.
pub(super) async fn import_folder(collector: &Collector, folder: &Folder, paths: &[&str]) -> Result<()> {
    let store = collector.store().await?;
    let joins = joins(folder.read(JOINS_FILE).ok().flatten().as_deref());
    for &path in paths.iter().filter(|path| **path != JOINS_FILE) {
        let Ok(Some(bytes)) = folder.read(path) else { continue };
        let mark = format!("imported {}", revision(Some(&bytes)));
        if store.setting(&mark).await?.is_none() {
            import_file(collector, path, &bytes, &joins).await?.into_iter().take(1).for_each(crate::error::log);
            store.set(&mark, "true").await?;
        }
    }
    Ok(())
}

fn joins(json: Option<&[u8]>) -> Joins {
    json.and_then(|json| serde_json::from_slice(json).ok()).unwrap_or_default()
}

/// Returns why each part was refused.
async fn import_file(collector: &Collector, path: &str, bytes: &[u8], joins: &Joins) -> Result<Vec<String>> {
    let store = collector.store().await?;
    let mut study = Study::open(&collector.folder)?;
    store.claim(&mut study).await?;
    let scratch = tempfile::tempdir()?;
    let numbered = path.rsplit('/').next().unwrap_or(path);
    let name =
        numbered.split_once('-').filter(|(number, name)| number.parse::<u32>().is_ok() && !name.starts_with('.'));
    let file = scratch.path().join(name.map_or(numbered, |(_, name)| name));
    tokio::fs::write(&file, bytes).await?;
    let join = joins.get(path).cloned().unwrap_or_default();
    let imported = import(&store, &study, &study.current_or_unfitted()?, &file, &join).await?;
    let folder = scratch.path().join("").display().to_string();
    Ok(imported.refused.iter().map(|error| error.to_string().replace(&folder, "")).collect())
}
