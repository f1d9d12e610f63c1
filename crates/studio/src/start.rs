//! Starting a study.

use crate::archive::unpack_study;
use crate::call::{Context, Nothing, Upload};
use crate::editing::{Document, Path};
use crate::failure::{Failure, Result};
use crate::length::fit_pilot;
use crate::overview::{Overview, overview};
use crate::paths::{PILOT, RECORDS};
use crate::pilot::keep_pilot;
use askfew_study::draft::{Draft, Settings, Source, draft, draft_from_text};
use askfew_study::identity;
use askfew_study::project::{IGNORE_FILE, MODEL_FILE, SURVEY_FILE, init, template};
use askfew_study::table::Table;
use serde::Deserialize;
use ts_rs::TS;

const EXAMPLE_SURVEY: &str = include_str!("../../../examples/opinions/survey.toml");
const EXAMPLE_PILOT: &[u8] = include_bytes!("../../../examples/opinions/pilot.csv");

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub(crate) struct Start {
    from: Origin,
    #[ts(type = "'blank' | 'opinions' | 'issues'", optional)]
    template: Option<String>,
    /// Pasted questions, one on a line, each with any options on the lines under it.
    text: Option<String>,
    /// The labels for pasted questions that have no options. Five points of agreement if left out.
    labels: Option<Vec<String>>,
    title: Option<String>,
    /// Replaces a study that has no interviews.
    replace: Option<bool>,
}

/// `file`: one upload is a pilot, a questionnaire's definition, published parameters or a study's zip, and a second is
/// the pilot's dictionary. `example` comes with its pilot, and is fitted.
#[derive(Debug, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
enum Origin {
    File,
    Template,
    Questions,
    Example,
}

pub(crate) fn start(context: &mut Context, request: Start) -> Result<Overview> {
    if context.files.has(SURVEY_FILE) {
        make_way(context, request.replace == Some(true))?;
    }
    let title = request.title.as_deref().map(str::trim).filter(|title| !title.is_empty());
    let named = |name: &str| template(name).ok_or_else(|| Failure::bad_request("There is no such template."));
    match request.from {
        Origin::File => from_files(context, title)?,
        Origin::Template => write_study(context, &named(&request.template.unwrap_or("blank".into()))?, None, title)?,
        Origin::Questions => {
            let draft = draft_from_text(&request.text.unwrap_or_default(), &request.labels.unwrap_or_default())?;
            write_draft(context, draft, title)?;
        }
        Origin::Example => {
            write_study(context, EXAMPLE_SURVEY, None, title)?;
            keep_pilot(&mut context.files, Upload { name: "pilot.csv".into(), bytes: EXAMPLE_PILOT.into() }, None);
            fit_pilot(context, None)?;
        }
    }
    overview(context, Nothing {})
}

/// The study keeps its id and its versions, since a site may be out there already.
fn make_way(context: &mut Context, may_replace: bool) -> Result<()> {
    let is_answered = context.call.collector.as_ref().is_some_and(|collector| collector.has_interviews);
    if !may_replace {
        return Err(Failure::new("StudyExists", "There is a study here already."));
    } else if is_answered || !context.files.under(RECORDS).is_empty() {
        return Err(Failure::new(
            "StudyExists",
            "This study has interviews, so start the new one in a place of its own.",
        ));
    }
    for path in context.files.under(PILOT).iter().map(String::as_str).chain([MODEL_FILE]) {
        context.files.remove(path);
    }
    Ok(())
}

fn from_files(context: &mut Context, title: Option<&str>) -> Result<()> {
    let mut uploads = context.take_uploads()?;
    if uploads.len() > 2 {
        return Err(Failure::bad_request("Choose one file, or a pilot and its dictionary."));
    }
    if let [Upload { name, bytes }] = &uploads[..]
        && let Some(mut files) = unpack_study(bytes, name.as_ref(), &mut context.notices)?
    {
        if let Some(id) = files.get(identity::FILE) {
            identity::Identity::parse(&String::from_utf8_lossy(id), identity::FILE.as_ref())?;
            if context.call.collector.is_some() && context.files.read(identity::FILE)?.is_some_and(|own| *own != **id) {
                return Err(Failure::new("StudyExists", "This folder is another study's. Open the zip in a new one."));
            }
        }
        // Without survey.toml a folder is no study, so nobody takes a part for the whole.
        let survey = files.remove_entry(SURVEY_FILE);
        files.into_iter().chain(survey).for_each(|(path, bytes)| context.files.write(&path, bytes));
        return Ok(());
    }
    let read = |upload: &Upload| Source::parse(&upload.bytes, upload.name.as_ref());
    let mut sources = uploads.iter().map(read).collect::<askfew_study::Result<Vec<_>>>()?;
    // Files that are dropped together come in any order.
    let is_dictionary_first = match &sources[..] {
        [Source::Definition(_), Source::Table(_)] => true,
        [Source::Table(first), Source::Table(second)] => second.is_described_by(first),
        _ => false,
    };
    if is_dictionary_first {
        sources.reverse();
        uploads.reverse();
    }
    let source = sources.remove(0);
    let draft = draft(source, &Settings { dictionary: sources.pop(), ..Settings::default() })?;
    if draft.rows.is_some() {
        keep_pilot(&mut context.files, uploads.remove(0), uploads.pop());
    }
    write_draft(context, draft, title)
}

fn write_draft(context: &mut Context, draft: Draft, title: Option<&str>) -> Result<()> {
    context.notices.extend(draft.notices);
    write_study(context, &draft.survey, draft.model, title)
}

fn write_study(
    context: &mut Context,
    text: &str,
    model: Option<askfew_engine::Model>,
    title: Option<&str>,
) -> Result<()> {
    let mut document = Document::parse(text)?;
    // A browser cannot publish crowd questions, and a sample survey should work all the way through.
    if context.call.collector.is_none() && document.len(&Path::of("question")) > 0 {
        document.remove(&Path::of("crowd"))?;
    }
    title.map(|title| document.set(&Path::of("title"), title)).transpose()?;
    if !context.files.has(identity::FILE) && !context.files.has(SURVEY_FILE) {
        let id = context.random_id();
        context.files.replace(identity::FILE, "", format!("{id}\n"));
    }
    let ignored = context.files.text(IGNORE_FILE)?.unwrap_or_default();
    context.files.write_all(&init(&document.text(), model, &ignored)?)
}

pub(crate) fn set_pilot(context: &mut Context, _: Nothing) -> Result<Overview> {
    let pilot = context.take_uploads()?.remove(0);
    let table = Table::parse(&pilot.bytes, pilot.name.as_ref())?;
    let survey = context.files.survey()?;
    let is_read = |question| !crate::columns::columns_of(question, &table).is_empty();
    if !survey.bank.iter().any(is_read) {
        let cause = "no column has the id or the wording of a question in this survey";
        return Err(askfew_study::Error::file(&table.path, cause).into());
    }
    context.notices.extend(table.notices.iter().cloned());
    keep_pilot(&mut context.files, pilot, None);
    overview(context, Nothing {})
}
