//! The results over HTTP: the same files, with the same settings, as the commands write.

use super::app::Shared;
use super::collector::Collector;
use crate::error::{Error, Result};
use crate::reply::Refusal;
use askfew_folder::Study;
use askfew_study::crowd::TextThemes;
use askfew_study::dataset::Dataset;
use askfew_study::project::{Output, Project, ResultKind, ResultSettings};
use askfew_study::survey::Question;
use askfew_study::version::Version;
use axum::body::Body;
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value};
use std::fs::File;
use std::io::{BufWriter, Seek, Write};
use std::sync::Arc;
use tokio_util::io::ReaderStream;

const CHUNK_BYTES: usize = 1 << 16;
/// As for `askfew export`.
const MAX_IMPUTATIONS: u16 = 1000;

/// The files that this study has. A table also comes as .xlsx or .sav.
pub(super) fn names(version: &Version) -> Vec<String> {
    let is_offered = |kind: &ResultKind| !kind.needs_crowd() || version.survey.crowd.is_some();
    ResultKind::all().filter(is_offered).map(ResultKind::file_name).collect()
}

/// What `by` and `weight` may name.
pub(super) async fn variables(app: &Shared) -> Result<Vec<String>> {
    let survey = &app.version.survey;
    let choices = survey.fixed().filter(|question| Question::is_choice(question)).map(|question| question.id.clone());
    let own = ["arm", "version", "language", "device"].map(String::from);
    Ok(choices.chain(survey.url_parameters.clone()).chain(app.store.joined_columns().await?).chain(own).collect())
}

/// A query has the commands' flags, as in `?by=region,age&weight=w&shares=true`.
fn settings_of(query: Vec<(String, String)>) -> std::result::Result<ResultSettings, String> {
    let setting = |(name, text): (String, String)| {
        let value = match &*name {
            "by" | "with" => text.split(',').map(str::trim).collect(),
            "weight" => text.into(),
            _ => text.parse().unwrap_or(Value::String(text)),
        };
        (name, value)
    };
    let given: Map<_, _> = query.into_iter().filter(|(_, text)| !text.is_empty()).map(setting).collect();
    let settings: ResultSettings = serde_json::from_value(given.into()).map_err(|error| error.to_string())?;
    if settings.imputations.is_some_and(|count| !(1..=MAX_IMPUTATIONS).contains(&count)) {
        return Err(format!("imputations is from 1 to {MAX_IMPUTATIONS}"));
    }
    Ok(settings)
}

fn missing(cause: &str) -> Refusal {
    Refusal(StatusCode::NOT_FOUND, cause.into())
}

/// One result, as a request names it.
struct Wanted {
    study: Study,
    kind: ResultKind,
    settings: ResultSettings,
}

impl Wanted {
    fn new(collector: &Collector, name: &str, query: Vec<(String, String)>) -> std::result::Result<Self, Refusal> {
        let kind = ResultKind::of_file(name).ok_or_else(|| missing("there is no such download"))?;
        let mut settings = settings_of(query).map_err(|cause| Refusal(StatusCode::BAD_REQUEST, cause))?;
        settings.spss |= name.ends_with(".sav");
        Ok(Self { study: collector.app()?.study.clone(), kind, settings })
    }

    fn make<T>(
        &self,
        project: &Project,
        dataset: &mut Dataset,
        write: impl FnOnce(&Output) -> std::result::Result<T, Refusal>,
    ) -> std::result::Result<T, Refusal> {
        let Self { study, kind, settings } = self;
        if *kind == ResultKind::Report && settings.themes {
            let questions = TextThemes::ungrouped(dataset);
            let (themes, outage) = askfew_text::text_themes(&study.survey, &study.folder, questions, || {});
            outage.into_iter().for_each(crate::error::log);
            dataset.crowd.text_themes = themes;
        }
        let analysis = project.results(dataset, settings, &|_| {});
        let outcome = analysis.make(*kind).map_err(Refusal::explained)?;
        write(outcome.outputs.first().ok_or_else(|| match kind {
            ResultKind::Differences => missing("differences need two groups or more; choose a variable to split by"),
            _ => missing("this study has no such result yet"),
        })?)
    }
}

fn as_file(name: &str, body: Body) -> Response {
    let headers = [
        (header::CONTENT_TYPE, mime_guess::from_path(name).first_or_octet_stream().to_string()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
    ];
    (headers, body).into_response()
}

/// The report as a page to watch. As a download it is always made afresh.
pub(super) async fn report(
    State(collector): State<Arc<Collector>>,
    Query(query): Query<Vec<(String, String)>>,
) -> std::result::Result<Response, Refusal> {
    let name = ResultKind::Report.file_name();
    let key = format!("{name} {query:?}");
    let wanted = Wanted::new(&collector, &name, query)?;
    let project = wanted.study.project().map_err(Refusal::explained)?;
    let keep = wanted.kind.keep(wanted.settings.previews);
    let page = collector.page(key, project, keep, move |project, dataset, _| {
        wanted.make(project, dataset, |output| output.to_bytes().map_err(Refusal::explained))
    });
    Ok(as_file(&name, page.await?.into()))
}

pub(super) async fn download(
    State(collector): State<Arc<Collector>>,
    Path(name): Path<String>,
    Query(query): Query<Vec<(String, String)>>,
) -> std::result::Result<Response, Refusal> {
    let wanted = Wanted::new(&collector, &name, query)?;
    let project = wanted.study.project().map_err(Refusal::explained)?;
    let keep = wanted.kind.keep(wanted.settings.previews);
    let file = collector.with_dataset(project, keep, {
        let name = name.clone();
        move |project, dataset, _| wanted.make(project, dataset, |output| spool(output, &name))
    });
    let file = file.await.map_err(Refusal::for_researcher)??;
    let chunks = ReaderStream::with_capacity(tokio::fs::File::from_std(file), CHUNK_BYTES);
    Ok(as_file(&name, Body::from_stream(chunks)))
}

/// Writes to a scratch file, so that a large table is never held in memory and a slow download holds up no other.
fn spool(output: &Output, name: &str) -> std::result::Result<File, Refusal> {
    let mut file = tempfile::tempfile().map_err(Error::from)?;
    let mut buffered = BufWriter::with_capacity(CHUNK_BYTES, &file);
    output.write_as(name.as_ref(), &mut buffered).map_err(Refusal::explained)?;
    buffered.flush().map_err(Error::from)?;
    drop(buffered);
    file.rewind().map_err(Error::from)?;
    Ok(file)
}
