//! The studio's one route. Its core does the work, over the study's folder and database.

mod folder;
mod origin;
mod records;
mod wire;

pub(super) use origin::own_pages_only;

use super::Collector;
use super::drafts;
use crate::crowd::Moderator;
use crate::error::Error;
use crate::reply::Refusal;
use askfew_folder::{Study, published_files};
use askfew_studio::{
    Call, CollectorState, Failure, Files, Job, Listed, RECORDS, Response, Result, Step, Studio, Upload,
};
use askfew_study::crowd::TextThemes;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::post;
use axum::{Extension, Router};
use folder::Folder;
use std::collections::BTreeSet;
use std::sync::Arc;
use tokio::sync::Mutex;
use tokio::task::block_in_place;
use wire::{Line, Spool};

/// Collectors' clocks may differ by this much.
const OVERLAP_MICROSECONDS: i64 = 60_000_000;
/// The operations that go on working from the live survey while the folder's has an error.
const RESULTS: [&str; 4] = ["fieldwork", "toplines", "suspects", "download"];
/// Those that must know whether there are interviews, and on which versions.
const EDITS: [&str; 4] = ["start", "correct", "edit", "write"];
/// Those that reply with an overview.
const OVERVIEWS: [&str; 4] = ["overview", "start", "set_pilot", "fit"];

#[derive(Default)]
struct Shared {
    core: Studio,
    /// Held while a request's changes are checked and made.
    turn: Mutex<()>,
    answered: Mutex<Answered>,
    /// The files under records/ when they were last imported.
    imported: Mutex<Vec<Listed>>,
}

/// The versions on which someone has been interviewed, as far as the records have been looked at.
#[derive(Default)]
struct Answered {
    versions: BTreeSet<String>,
    /// When the last of those records arrived.
    until: i64,
}

pub(super) fn routes() -> Router<Arc<Collector>> {
    Router::new().route("/studio/call", post(call)).layer(Extension(Arc::new(Shared::default())))
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Study(error) => error.into(),
            other => Self::new("Collector", Refusal::for_researcher(other).1),
        }
    }
}

async fn call(
    State(collector): State<Arc<Collector>>,
    Extension(shared): Extension<Arc<Shared>>,
    body: Body,
) -> std::result::Result<impl IntoResponse, Refusal> {
    let (request, uploads) = wire::read(body).await?;
    let op = Studio::op(&request).map_err(|failure| Refusal(StatusCode::BAD_REQUEST, failure.message))?;
    let (line, body) = Line::new();
    let exchange = Exchange { collector, shared, op, request, line: line.clone() };
    // On a task of its own, so that changes are made whole even if the reader hangs up.
    tokio::spawn(async move {
        match exchange.run(uploads).await {
            Ok((answer, download)) => line.answer(&answer, download).await,
            Err(failure) => line.fail(failure).await,
        }
    });
    // Without the second, nginx would hold back the progress.
    Ok((
        [(header::CONTENT_TYPE, "application/octet-stream"), (HeaderName::from_static("x-accel-buffering"), "no")],
        body,
    ))
}

/// One request.
struct Exchange {
    collector: Arc<Collector>,
    shared: Arc<Shared>,
    op: String,
    request: String,
    line: Line,
}

impl Exchange {
    /// The answer's JSON, and its download.
    async fn run(self, uploads: Vec<Upload>) -> Result<(Vec<u8>, Option<std::fs::File>)> {
        let mut folder = Folder::new(&self.collector.folder);
        let mut spool = Spool::default();
        let mut step = self.ask_core(&folder, uploads, &mut spool).await;
        let is_unsound = step.as_ref().is_err_and(|failure| failure.kind == "BadSurvey");
        if let Some(app) = self.collector.live().filter(|_| is_unsound && RESULTS.contains(&&*self.op)) {
            folder.stand_ins = Some(app.study.published_files()?);
            step = self.ask_core(&folder, Vec::new(), &mut spool).await;
        }
        let mut response = match step? {
            Step::Done(response) => response,
            Step::NeedsInterviews(mut job) => {
                self.import_folder(&folder).await?;
                // The database knows of other ids that the study has gone by.
                if let Some(app) = self.collector.live() {
                    job.project.identity = app.identity.clone();
                }
                if job.is_view {
                    return Ok((self.view(*job).await?, None));
                }
                let response;
                (response, spool) = self.work(*job).await?;
                response
            }
        };
        self.commit(&folder, &mut response).await?;
        Ok((response.answer(spool.size).into(), spool.into_file().map_err(Error::from)?))
    }

    async fn ask_core(&self, folder: &Folder, uploads: Vec<Upload>, download: &mut Spool) -> Result<Step> {
        let collector = Some(self.collector_state().await?);
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| Failure::new("Collector", error))?;
        let bundle = self.collector.fixtures.bundle;
        block_in_place(|| {
            self.line.watch(|progress| {
                let call = Call { request: &self.request, uploads, bundle, collector, random, progress, download };
                self.shared.core.call(folder, call)
            })
        })
    }

    /// Only what the operation needs is looked up.
    async fn collector_state(&self) -> crate::Result<CollectorState> {
        let app = self.collector.live();
        let mut state = CollectorState {
            live_version: app.as_ref().map(|app| app.version.id.clone()),
            kiosk_pin: self.collector.kiosk_pin(),
            ..CollectorState::default()
        };
        if let Some(store) = self.collector.open_store().filter(|_| EDITS.contains(&&*self.op)) {
            let mut answered = self.shared.answered.lock().await;
            for (version, received) in store.versions_answered_since(answered.until - OVERLAP_MICROSECONDS).await? {
                answered.versions.insert(version);
                answered.until = answered.until.max(received);
            }
            state.has_interviews = !answered.versions.is_empty();
            if let Some(app) = &app {
                for id in &answered.versions {
                    state.answered_versions.extend(app.versions.find(id).await?);
                }
            }
        }
        if let Some(app) = app.as_ref().filter(|_| OVERVIEWS.contains(&&*self.op)) {
            let in_folder = block_in_place(|| published_files(&self.collector.folder));
            state.is_folder_live = in_folder.ok() == Some(app.study.published_files()?);
        }
        if let Some(app) = app.filter(|_| self.op == "fieldwork") {
            state.quota_counts = app.quotas.counts().await?.into_iter().map(|quota| (quota.id, quota.count)).collect();
        }
        if self.op == "site"
            && let Some(study) = Study::open(&self.collector.folder).ok().filter(|study| study.survey.crowd.is_some())
            && let Some(moderator) = Moderator::open(&study, &self.collector.store().await?).await?
        {
            moderator.take_in().await?;
            state.crowd_snapshot = serde_json::to_string(&moderator.publish_for_site().await?).ok();
        }
        Ok(state)
    }

    async fn import_folder(&self, folder: &Folder) -> Result<()> {
        let files: Vec<_> = folder.list()?.into_iter().filter(|file| file.path.starts_with(RECORDS)).collect();
        let mut imported = self.shared.imported.lock().await;
        if *imported != files && folder.stand_ins.is_none() {
            let paths: Vec<_> = files.iter().map(|file| file.path.as_str()).collect();
            records::import_folder(&self.collector, folder, &paths).await?;
            *imported = files;
        }
        Ok(())
    }

    /// The collector keeps such an answer ready, where it is slow to make.
    async fn view(&self, job: Job) -> Result<Vec<u8>> {
        let key = format!("{} {}", self.request, job.other_inputs);
        let page = self.collector.page(key, job.project.clone(), job.keep, move |project, dataset, notices| {
            let response = job.run(project, dataset, notices, &|_| {}, &mut std::io::sink());
            // A refusal has room for one text.
            let refusal = |failure: Failure| Refusal(StatusCode::OK, format!("{} {}", failure.kind, failure.message));
            Ok(response.map_err(refusal)?.answer(0).into())
        });
        page.await.map(Vec::from).map_err(|Refusal(status, text)| match text.split_once(' ') {
            Some((kind, message)) if status == StatusCode::OK => Failure::new(kind, message),
            _ => Failure::new("Collector", text),
        })
    }

    async fn work(&self, job: Job) -> Result<(Response, Spool)> {
        let line = self.line.clone();
        let folder = self.collector.folder.clone();
        let outcome = self.collector.with_dataset(job.project.clone(), job.keep, move |project, dataset, notices| {
            if job.wants_themes {
                let (themes, outage) =
                    askfew_text::text_themes(&project.survey, &folder, TextThemes::ungrouped(dataset), || {});
                outage.into_iter().for_each(crate::error::log);
                dataset.crowd.text_themes = themes;
            }
            let mut spool = Spool::default();
            let response = line.watch(|progress| job.run(project, dataset, notices, progress, &mut spool))?;
            Ok((response, spool))
        });
        outcome.await?
    }

    async fn commit(&self, folder: &Folder, response: &mut Response) -> Result<()> {
        if response.changes.is_empty() && self.op != "publish" {
            return Ok(());
        }
        let turn = self.shared.turn.lock().await;
        self.line.check_wanted()?;
        block_in_place(|| folder.commit(response.changes.iter().filter(|change| !change.path.starts_with(RECORDS))))?;
        drafts::note(&self.collector.folder, response.changes.iter().map(|change| change.path.as_str()))?;
        let to_publish = (self.op == "publish").then(|| published_files(&self.collector.folder)).transpose()?;
        drop(turn);
        if let Some(files) = to_publish {
            response.notices.extend(self.collector.publish(files).await?.notices);
            drafts::forget(&self.collector.folder);
        }
        Ok(records::import_changes(&self.collector, &response.changes, &mut response.notices).await?)
    }
}
