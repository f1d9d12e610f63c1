//! Reading and saving survey.toml.

mod document;
mod splits;
mod values;

pub(crate) use document::{Document, Path};
pub(crate) use splits::VersionCache;

use crate::call::{Context, Nothing};
use crate::failure::{Failure, Result, sentence};
use crate::files::revision;
use crate::json::Json;
use crate::workspace::{MAX_SURVEY_BYTES, no_study, read_survey};
use askfew_study::project::{SURVEY_FILE, version_file};
use askfew_study::survey::{EndpointKind, Mistake, Survey};
use askfew_study::version::Version;
use document::{Edit, Key};
use serde::{Deserialize, Serialize};
use splits::{Split, new_splits};
use std::sync::Arc;
use ts_rs::TS;

#[derive(Debug, Serialize, TS)]
pub(crate) struct SurveyFile {
    pub text: String,
    /// Names this text. Send it as `base` with the next change.
    pub revision: String,
    /// The file as it is written, with no defaults. Null if it is not TOML.
    #[ts(type = "{ [key: string]: Json } | null")]
    document: Option<Json>,
    fault: Option<Fault>,
}

/// The first error. `path` leads to its setting, which may be one that the file lacks. Lines count from 1.
#[derive(Debug, Clone, Serialize, TS)]
pub(crate) struct Fault {
    message: String,
    path: Path,
    line: Option<usize>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub(crate) struct EditSurvey {
    base: String,
    edits: Vec<Edit>,
    accept_splits: Option<bool>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub(crate) struct WriteSurvey {
    base: String,
    text: String,
    accept_splits: Option<bool>,
}

/// A survey with a fault is saved too, so that no work is lost.
#[derive(Debug, Serialize, TS)]
pub(crate) struct Saved {
    /// False if the change would split results, and `accept_splits` was not set.
    pub is_saved: bool,
    /// The file as it now stands.
    survey: SurveyFile,
    /// The questions whose results this change splits.
    splits: Vec<Split>,
}

impl From<Mistake> for Fault {
    fn from(Mistake { keys, line, cause }: Mistake) -> Self {
        // Under these, a number is a name.
        let is_name = |place: usize| {
            let holder = place.checked_sub(1).map(|before| keys[before].as_str());
            matches!(holder, Some("options" | "topics" | "nets" | "formerly" | "targets"))
        };
        let key = |(place, key): (usize, &String)| match key.parse() {
            Ok(number) if !is_name(place) => Key::Place(number),
            _ => Key::Name(key.clone()),
        };
        Self { message: sentence(&cause), path: Path(keys.iter().enumerate().map(key).collect()), line: Some(line) }
    }
}

impl SurveyFile {
    fn new(text: String, revision: String, mistake: Option<Mistake>) -> Self {
        let document = Document::parse(&text).ok().map(|document| document.json());
        Self { text, revision, document, fault: mistake.map(Fault::from) }
    }
}

pub(crate) fn survey(context: &mut Context, _: Nothing) -> Result<SurveyFile> {
    let (text, revision) = context.files.text_to_edit(SURVEY_FILE)?;
    if revision.is_empty() {
        return Err(no_study());
    }
    let mistake = read_survey(&text).err();
    Ok(SurveyFile::new(text, revision, mistake))
}

pub(crate) fn schema(_: &mut Context, _: Nothing) -> Result<Json> {
    Json::deserialize(Survey::schema()).map_err(Failure::bad_request)
}

pub(crate) fn edit(context: &mut Context, request: EditSurvey) -> Result<Saved> {
    let opened = Opened::at(context, request.base)?;
    let mut document = Document::parse(&opened.text)?;
    request.edits.iter().try_for_each(|edit| document.apply(edit))?;
    opened.save(context, document.text(), request.accept_splits)
}

pub(crate) fn write(context: &mut Context, request: WriteSurvey) -> Result<Saved> {
    Opened::at(context, request.base)?.save(context, request.text, request.accept_splits)
}

/// survey.toml, at the revision that a change was made from.
pub(crate) struct Opened {
    pub text: String,
    revision: String,
}

impl Opened {
    pub fn at(context: &Context, base: String) -> Result<Self> {
        match context.files.text_to_edit(SURVEY_FILE)? {
            (_, revision) if revision.is_empty() => Err(no_study()),
            (_, revision) if revision != base => Err(Failure::conflict(SURVEY_FILE)),
            (text, revision) => Ok(Self { text, revision }),
        }
    }

    pub fn save(self, context: &mut Context, text: String, accept_splits: Option<bool>) -> Result<Saved> {
        if text.len() > MAX_SURVEY_BYTES {
            return Err(Failure::bad_request("A survey is at most 16 MB."));
        }
        let new = read_survey(&text);
        let fielded = new.as_ref().map(|survey| fielded_versions(context, survey)).unwrap_or_default();
        let splits = match &new {
            Ok(new) if !fielded.is_empty() => new_splits(read_survey(&self.text).ok().as_ref(), new, &fielded),
            _ => Vec::new(),
        };
        if !splits.is_empty() && accept_splits != Some(true) {
            return Ok(Saved { is_saved: false, survey: survey(context, Nothing {})?, splits });
        }
        if text == self.text {
            return Ok(Saved { is_saved: true, survey: SurveyFile::new(text, self.revision, new.err()), splits });
        }
        context.files.replace(SURVEY_FILE, &self.revision, text.as_bytes());
        let revision = revision(Some(text.as_bytes()));
        Ok(Saved { is_saved: true, survey: SurveyFile::new(text, revision, new.err()), splits })
    }
}

/// The versions that may have interviews. Only a collector that takes the records itself can tell which do.
fn fielded_versions(context: &Context, survey: &Survey) -> Vec<Arc<Version>> {
    let collector = context.call.collector.as_ref();
    let mut fielded = collector.map(|collector| collector.answered_versions.clone()).unwrap_or_default();
    let collects_all =
        collector.is_some() && survey.endpoint.kind == EndpointKind::Collector && survey.endpoint.url.is_none();
    if !collects_all {
        let archived = |id| context.versions.get(id, || context.files.text(&version_file(id)).ok()?);
        fielded.extend(context.files.version_ids().filter_map(archived));
    }
    fielded
}
