//! A folder's file may differ from the newest publication because it was edited, or because it is out of date.
//!
//! A folder notes the last publication that it took in. A file is out of date if that publication or a later one had
//! it just so. Otherwise it is an edit. A folder with no note, such as a container's, is compared with them all.

use super::Store;
use super::publications::{Manifest, Publication, manifest_of};
use crate::error::Result;
use askfew_folder::{Study, published_files, read_text, write_bytes};
use askfew_study::error::listed;
use askfew_study::notice::{Notice, Subject};
use askfew_study::project::{MODEL_FILE, SURVEY_FILE};
use askfew_study::site::Files;
use std::collections::BTreeSet;
use std::path::Path;

/// Named so that version control ignores it along with the database. Undoing a commit is then an edit.
const NOTE_FILE: &str = "responses.db-publication";

fn noted_publication(folder: &Path) -> i64 {
    read_text(&folder.join(NOTE_FILE)).ok().and_then(|text| text.lines().last()?.trim().parse().ok()).unwrap_or(0)
}

/// The files, present or absent, in which a folder is behind the last of the publications since its note.
fn outdated(own: &Manifest, since_note: &[Publication]) -> BTreeSet<String> {
    let Some(newest) = since_note.last() else { return BTreeSet::new() };
    let was_published = |name: &str| since_note.iter().any(|past| past.manifest.get(name) == own.get(name));
    let names = own.keys().chain(newest.manifest.keys());
    names.filter(|name| own.get(*name) != newest.manifest.get(*name) && was_published(name)).cloned().collect()
}

/// What a folder lacks of the newest publication.
struct Lag {
    own: Files,
    /// Those of these that `newer` lacks have been removed.
    outdated: BTreeSet<String>,
    newer: Files,
    newest: Option<Publication>,
}

impl Store {
    async fn lag(&self, folder: &Path) -> Result<Lag> {
        let own = published_files(folder)?;
        let mut since_note = self.publications_from(noted_publication(folder)).await?;
        let outdated = outdated(&manifest_of(&own), &since_note);
        let newest = since_note.pop();
        let mut wanted = newest.as_ref().map(|newest| newest.manifest.clone()).unwrap_or_default();
        wanted.retain(|name, _| outdated.contains(name));
        Ok(Lag { newer: self.files_of(&wanted).await?, own, outdated, newest })
    }

    /// The study with the folder's edits, and the newest publication's files for those that are out of date. Nothing
    /// is written.
    pub async fn merged(&self, study: Study) -> Result<(Study, Option<Notice>)> {
        if self.newest_publication().await? == 0 {
            return Ok((study, None));
        }
        let Lag { own: mut files, outdated, newer, newest } = self.lag(&study.folder).await?;
        let Some(newest) = newest.filter(|_| !outdated.is_empty()) else { return Ok((study, None)) };
        files.retain(|name, _| !outdated.contains(name));
        files.extend(newer);
        let mut merged = Study::with_files(&study.folder, files)?;
        merged.set_identity(study.identity());

        // An edited survey that the newer model cannot serve keeps the model that it came with.
        let needs_own_model = outdated.contains(MODEL_FILE) && !outdated.contains(SURVEY_FILE);
        if needs_own_model && merged.current().is_err() && study.current().is_ok() {
            return Ok((study, None));
        }
        let text = format!(
            "This folder is behind what was published at {}, so the database's copy is used for {}.",
            newest.time,
            listed(&outdated)
        );
        Ok((merged, Some(Notice::info(Subject::Study, text))))
    }

    /// Writes the newest publication into a folder, but never over an edit.
    pub(crate) async fn update_folder(&self, folder: &Path) -> Result<()> {
        // Asked first, so that the note never runs ahead of the files.
        let newest = self.newest_publication().await?;
        let Lag { outdated, newer, .. } = self.lag(folder).await?;
        for name in &outdated {
            match newer.get(name) {
                Some(bytes) => write_bytes(&folder.join(name), bytes)?,
                None => std::fs::remove_file(folder.join(name))?,
            }
        }
        if noted_publication(folder) != newest {
            let note =
                format!("# The last publication that this folder took in from the study's database.\n{newest}\n");
            write_bytes(&folder.join(NOTE_FILE), note.as_bytes())?;
        }
        Ok(())
    }
}
