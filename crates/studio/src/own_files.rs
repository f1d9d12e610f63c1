//! The study's files, one at a time or as a zip.

use crate::archive::pack;
use crate::call::{Context, Nothing};
use crate::failure::{Failure, Result};
use crate::files::revision;
use crate::paths::{RECORDS, THEME_FILE, is_picture, is_study_file};
use crate::records::forget_join;
use crate::workspace::no_study;
use askfew_study::notice::{Notice, Subject};
use askfew_study::project::{MODEL_FILE, SURVEY_FILE};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Every respondent downloads these files.
const MAX_FILE_BYTES: usize = 20 << 20;

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub(crate) struct FileRequest {
    path: String,
    /// For `write_file`, the revision that was read, or "" for no file. If left out, any file is replaced.
    base: Option<String>,
}

#[derive(Debug, Serialize, TS)]
pub(crate) struct FileRevision {
    revision: String,
}

fn require(path: &str, is_allowed: bool) -> Result<()> {
    match is_allowed && is_study_file(path) {
        true => Ok(()),
        false => Err(Failure::bad_request("The studio cannot do that with a file of this name.")),
    }
}

pub(crate) fn read_file(context: &mut Context, FileRequest { path, .. }: FileRequest) -> Result<FileRevision> {
    require(&path, true)?;
    let missing = || Failure::new("NoFile", format!("The study has no file {path}."));
    let bytes = context.files.read(&path)?.ok_or_else(missing)?.into_owned();
    context.download(path.rsplit('/').next().unwrap_or_default(), &bytes)?;
    Ok(FileRevision { revision: revision(Some(&bytes)) })
}

pub(crate) fn write_file(context: &mut Context, FileRequest { path, base }: FileRequest) -> Result<FileRevision> {
    require(&path, path == THEME_FILE || is_picture(&path))?;
    let bytes = context.take_uploads()?.remove(0).bytes;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Failure::bad_request("A picture or a stylesheet is at most 20 MB."));
    }
    let revision = revision(Some(&bytes));
    match base {
        Some(base) => context.files.replace(&path, &base, bytes),
        None => context.files.write(&path, bytes),
    }
    Ok(FileRevision { revision })
}

pub(crate) fn remove_file(context: &mut Context, FileRequest { path, .. }: FileRequest) -> Result<Nothing> {
    require(
        &path,
        [THEME_FILE, MODEL_FILE].contains(&path.as_str()) || is_picture(&path) || path.starts_with(RECORDS),
    )?;
    if path.starts_with(RECORDS) && context.call.collector.is_some() {
        return Err(Failure::bad_request("These records are in the database. Exclude or erase them there."));
    }
    context.files.remove(&path);
    forget_join(&mut context.files, &path)?;
    Ok(Nothing {})
}

pub(crate) fn export_study(context: &mut Context, _: Nothing) -> Result<Nothing> {
    if !context.files.has(SURVEY_FILE) {
        return Err(no_study());
    }
    let mut files = Vec::new();
    for file in context.files.listed() {
        files.extend(context.files.read(&file.path)?.map(|bytes| (file.path.as_str(), bytes)));
    }
    let zip = pack(files.iter().map(|(path, bytes)| (*path, &**bytes)))?;
    if context.call.collector.is_some() {
        let text = "The interviews are in the database, and not in this zip. `askfew backup` copies both.";
        context.notices.push(Notice::info(Subject::Study, text));
    }
    context.download("study.zip", &zip)?;
    Ok(Nothing {})
}
