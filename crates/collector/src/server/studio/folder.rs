//! A study's folder, as the studio's core sees it.

use askfew_studio::{Change, FOLDERS, Failure, Files, Listed, Result, is_study_file, revision};
use askfew_study::error::InFile;
use std::borrow::Cow;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

pub(super) struct Folder {
    root: PathBuf,
    /// What was published, to be read in place of the folder's own survey and model.
    pub stand_ins: Option<askfew_study::site::Files>,
}

impl Folder {
    pub fn new(root: &Path) -> Self {
        Self { root: root.into(), stand_ins: None }
    }

    /// `inner` is empty, or a path that ends in a slash.
    fn list_into(&self, inner: &str, listed: &mut Vec<Listed>) -> Result<()> {
        let folder = self.root.join(inner);
        let Some(entries) = if_there(folder.read_dir(), &folder)? else { return Ok(()) };
        for entry in entries.flatten() {
            let path = format!("{inner}{}", entry.file_name().to_string_lossy());
            // A link to a folder is followed only at the top, since it could lead in a circle.
            let is_own_folder = match inner.is_empty() {
                true => FOLDERS.contains(&&*format!("{path}/")) && entry.path().is_dir(),
                false => entry.file_type().is_ok_and(|kind| kind.is_dir()),
            };
            if is_own_folder {
                self.list_into(&format!("{path}/"), listed)?;
            } else if is_study_file(&path)
                && let Some(file) = entry.path().metadata().ok().filter(|file| file.is_file())
            {
                let modified = file.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
                listed.push(Listed { path, size: file.len(), stamp: modified.unwrap_or_default().as_nanos() });
            }
        }
        Ok(())
    }

    fn path(&self, name: &str) -> Result<PathBuf> {
        if is_study_file(name) {
            Ok(self.root.join(name))
        } else {
            Err(Failure::bad_request("That is no file of a study."))
        }
    }

    /// Makes no change if any file has left the revision that its change was made from.
    pub fn commit<'a>(&self, changes: impl Iterator<Item = &'a Change> + Clone) -> Result<()> {
        for Change { path, base, .. } in changes.clone() {
            if let Some(base) = base
                && *base != revision(self.read(path)?.as_deref())
            {
                return Err(Failure::conflict(path));
            }
        }
        for change in changes {
            let path = self.path(&change.path)?;
            match &change.bytes {
                Some(bytes) => askfew_folder::write_bytes(&path, bytes)?,
                None => drop(if_there(std::fs::remove_file(&path), &path)?),
            }
        }
        Ok(())
    }
}

fn if_there<T>(outcome: std::io::Result<T>, path: &Path) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => Ok(Some(other.in_file(path)?)),
    }
}

impl Files for Folder {
    fn list(&self) -> Result<Vec<Listed>> {
        let mut listed = Vec::new();
        self.list_into("", &mut listed)?;
        listed.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(listed)
    }

    fn read(&self, name: &str) -> Result<Option<Cow<'_, [u8]>>> {
        if let Some(files) = self.stand_ins.as_ref().filter(|_| askfew_folder::is_published_file(name)) {
            return Ok(files.get(name).map(Cow::from));
        }
        let path = self.path(name)?;
        Ok(if_there(std::fs::read(&path), &path)?.map(Cow::Owned))
    }
}
