//! Every request. A new one is a line in the table below, and a function.

use crate::call::{Call, Context, Nothing};
use crate::columns::{self, Columns, Correct, Corrected};
use crate::editing::{self, EditSurvey, Saved, SurveyFile, VersionCache, WriteSurvey};
use crate::failure::{Failure, Result};
use crate::files::Files;
use crate::job::{Eventual, Job, Response, raw};
use crate::json::Json;
use crate::length::{self, Choose, Designs, Fit, Learnt, Simulate};
use crate::overview::{self, Overview};
use crate::own_files::{self, FileRequest, FileRevision};
use crate::pilot::PilotCache;
use crate::publishing::{self, EndpointSetup, Preview, Published, Share, Sharing, Site};
use crate::records::{self, AddRecords, Added};
use crate::results::{self, DownloadResult, Exclude, Fieldwork, Scope, Suspects, Toplines};
use crate::start::{self, Start};
use crate::workspace::Workspace;
use serde::Deserialize;

/// Keeps between requests what is slow to read. Several may run at once.
#[derive(Default)]
pub struct Studio {
    pilots: PilotCache,
    versions: VersionCache,
}

pub enum Step {
    Done(Response),
    NeedsInterviews(Box<Job>),
}

impl Studio {
    /// The name of a request's operation.
    pub fn op(request: &str) -> Result<String> {
        #[derive(Deserialize)]
        struct Named {
            op: String,
        }
        Ok(parse::<Named>(request)?.op)
    }

    /// Changes nothing itself: the front end makes the response's changes.
    pub fn call<'a>(&'a self, files: &'a dyn Files, call: Call<'a>) -> Result<Step> {
        let op = Self::op(call.request)?;
        let files = Workspace::new(files)?;
        let context = Context {
            call,
            files,
            pilots: &self.pilots,
            versions: &self.versions,
            notices: Vec::new(),
            download: None,
        };
        dispatch(&op, context)
    }
}

fn parse<'a, T: Deserialize<'a>>(request: &'a str) -> Result<T> {
    serde_json::from_str(request).map_err(|error| Failure::bad_request(format!("This request is malformed: {error}.")))
}

fn step<R: serde::Serialize + 'static>(reply: Eventual<R>, context: Context) -> Step {
    let Context { files, notices, download, .. } = context;
    match reply {
        Eventual::Now(reply) => {
            Step::Done(Response { reply: raw(&reply), notices, changes: files.into_changes(), download })
        }
        Eventual::Later(job) => Step::NeedsInterviews(job.into_json().into()),
    }
}

/// An operation, for its declaration in TypeScript.
pub(crate) struct Signature {
    pub op: &'static str,
    pub doc: &'static str,
    pub request: &'static str,
    pub reply: &'static str,
}

macro_rules! operations {
    ($($(#[doc = $doc:literal])? $op:ident: $request:ident -> $reply:ident = $function:path;)*) => {
        fn dispatch(op: &str, mut context: Context) -> Result<Step> {
            match op {
                $(stringify!($op) => {
                    let request: $request = parse(context.call.request)?;
                    let reply: Eventual<$reply> = $function(&mut context, request)?.into();
                    Ok(step(reply, context))
                })*
                _ => Err(Failure::bad_request("There is no such operation.")),
            }
        }

        pub(crate) const SIGNATURES: &[Signature] = &[$(Signature {
            op: stringify!($op),
            doc: concat!($($doc)?),
            request: stringify!($request),
            reply: stringify!($reply),
        }),*];

        pub(crate) fn visit_types(visitor: &mut impl ts_rs::TypeVisitor) {
            $(visitor.visit::<$request>(); visitor.visit::<$reply>();)*
        }
    };
}

operations! {
    /// Where the study stands. It works with no study, and with a survey.toml that has an error.
    overview: Nothing -> Overview = overview::overview;
    /// Makes a study where there is none.
    start: Start -> Overview = start::start;
    /// Keeps the upload as the study's pilot, in place of any other. survey.toml stays as it is.
    set_pilot: Nothing -> Overview = start::set_pilot;

    /// The pilot's columns, in the file's order.
    columns: Nothing -> Columns = columns::columns;
    correct: Correct -> Corrected = columns::correct;

    survey: Nothing -> SurveyFile = editing::survey;
    /// The JSON Schema of survey.toml, whose descriptions serve as help.
    schema: Nothing -> Json = editing::schema;
    /// Edits survey.toml by path, and keeps its comments.
    edit: EditSurvey -> Saved = editing::edit;
    /// Replaces the text of survey.toml. To undo, write an earlier text.
    write: WriteSurvey -> Saved = editing::write;
    /// Works with no model, and with one that no longer matches. Nothing is published.
    preview: Nothing -> Preview = publishing::preview;

    /// Plays the pilot at many lengths. It reports progress.
    simulate: Simulate -> Designs = length::simulate;
    /// Downloads design.html. It reports progress.
    design_report: Simulate -> Nothing = length::design_report;
    /// Writes a design into survey.toml.
    choose: Choose -> Saved = length::choose;
    /// Writes model.json. It reports progress.
    fit: Fit -> Overview = length::fit;

    /// Downloads the site, and keeps its version for reading its records.
    site: Site -> Published = publishing::site;
    /// Gives new respondents the survey as it stands, on every collector. It needs a collector.
    publish: Nothing -> Published = publishing::publish;
    /// Ways to reach a site at this address.
    share: Share -> Sharing = publishing::share;
    /// How to set up the survey's endpoint, and a record to try it with.
    endpoint: Nothing -> EndpointSetup = publishing::endpoint;

    /// The uploads are records, zips of them, or tables to join.
    add_records: AddRecords -> Added = records::add_records;
    /// Plays the pilot's rows as interviews, which count until a real one arrives.
    rehearse: Nothing -> Added = records::rehearse;
    fieldwork: Scope -> Fieldwork = results::fieldwork;
    toplines: Scope -> Toplines = results::toplines;
    suspects: Scope -> Suspects = results::suspects;
    /// Edits exclude.csv.
    exclude: Exclude -> Nothing = results::exclude;
    /// Downloads a result, as the commands write it. It may report progress.
    download: DownloadResult -> Nothing = results::download;
    /// Refits on the interviews, and keeps the model if it predicts held-out checks better. It reports progress.
    learn: Nothing -> Learnt = length::learn;

    /// Downloads one of the study's files.
    read_file: FileRequest -> FileRevision = own_files::read_file;
    /// Writes the upload as theme.css, or as a picture under images/.
    write_file: FileRequest -> FileRevision = own_files::write_file;
    /// Removes theme.css, model.json, a picture, or a file under records/.
    remove_file: FileRequest -> Nothing = own_files::remove_file;
    /// Downloads the study's folder as a zip.
    export_study: Nothing -> Nothing = own_files::export_study;
}
