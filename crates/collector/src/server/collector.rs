//! A running collector: its database, the publication that it serves, and how another goes live.

use super::app::Shared;
use super::assets::Assets;
use super::drafts::{self, drafted_files};
use super::guard::{Guard, Limits};
use super::live::{Fixtures, Live};
use super::results::Results;
use crate::error::{Error, Result, log};
use crate::reply::Refusal;
use crate::store::{NewPublication, Origin, Store, manifest_of};
use askfew_folder::Study;
use askfew_study::counts::Keep;
use askfew_study::dataset::Dataset;
use askfew_study::notice::{Notice, Subject};
use askfew_study::project::{Project, SURVEY_FILE};
use askfew_study::site::{Bundle, Files};
use axum::body::Bytes;
use axum::http::StatusCode;
use std::path::PathBuf;
use std::sync::{Arc, RwLock};
use std::time::Duration;
use tokio::sync::{Mutex, OnceCell};

/// How often the database is asked whether another collector has published.
const POLL: Duration = Duration::from_secs(1);

pub struct Config {
    pub folder: PathBuf,
    /// A PostgreSQL URL or a SQLite file, in place of the folder's own.
    pub database: Option<String>,
    pub bundle: Bundle,
    /// Served without a token, whatever is published.
    pub files: Vec<(String, Vec<u8>)>,
    pub token: String,
    pub limits: Limits,
    /// Whether the researcher's routes answer only this server's own pages, on this machine.
    pub is_local_studio: bool,
}

/// What a collector does about its folder when it starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// Publishes the files that were edited, and keeps what was published since of the others. While the studio has a
    /// draft in the folder, it is as `Follow`.
    PublishEdits,
    /// Publishes the folder as it stands.
    PublishAll,
    /// Serves what is published, and takes the folder only if nothing is. It need hold no sound survey.
    Follow,
}

pub struct Published {
    pub number: i64,
    /// Its id.
    pub version: String,
    pub notices: Vec<Notice>,
}

pub struct Collector {
    pub folder: PathBuf,
    pub(super) is_local_studio: bool,
    pub(super) fixtures: Fixtures,
    pub(super) results: Arc<Results>,
    database: Option<String>,
    store: OnceCell<Store>,
    live: RwLock<Option<Arc<Live>>>,
    /// Held while a publication goes live.
    turn: Mutex<()>,
}

impl Collector {
    /// It serves nothing of the study until `start`.
    pub fn new(Config { folder, database, bundle, files, token, limits, is_local_studio }: Config) -> Arc<Self> {
        let guard = Arc::new(Guard::new(&token, limits));
        let assets = Arc::new(Assets::new(files, bundle.build, None));
        Arc::new(Self {
            folder,
            is_local_studio,
            fixtures: Fixtures { bundle, guard, assets },
            results: Arc::default(),
            database,
            store: OnceCell::new(),
            live: RwLock::default(),
            turn: Mutex::default(),
        })
    }

    pub async fn start(&self, start: Start) -> Result<Vec<Notice>> {
        let mut notices = Vec::new();
        let outcome = loop {
            match self.try_to_start(start, &mut notices).await {
                // Another collector has started at the same moment.
                Err(Error::Overtaken) => notices.clear(),
                outcome => break outcome,
            }
        };
        match outcome {
            Ok(()) => {}
            Err(Error::Study(_)) if start == Start::Follow && !self.folder.join(SURVEY_FILE).exists() => {}
            Err(Error::Study(error)) if start == Start::Follow => {
                notices.push(Notice::info(Subject::Study, format!("Nothing is live yet: {error}")));
            }
            Err(error) => {
                self.close().await;
                return Err(error);
            }
        }
        Ok(notices)
    }

    async fn try_to_start(&self, start: Start, notices: &mut Vec<Notice>) -> Result<()> {
        let store = self.store().await?;
        notices.extend(store.move_notice().await?);
        let newest = store.newest_publication().await?;
        let drafted = drafted_files(&self.folder);
        if start == Start::PublishEdits && newest > 0 && !drafted.is_empty() {
            let text = format!(
                "The studio's changes to {} are unpublished, so the last publication stays live. To field them, publish \
                 from the studio, or start once with --publish.",
                askfew_study::error::listed(drafted)
            );
            notices.push(Notice::warning(Subject::Study, text));
            return self.follow().await;
        }
        if start == Start::Follow && newest > 0 {
            return self.follow().await;
        }
        let mut study = Study::open(&self.folder)?;
        if start == Start::PublishEdits {
            let (merged, notice) = store.merged(study).await?;
            study = merged;
            notices.extend(notice);
        }
        notices.extend(self.publish_after(newest, study.published_files()?, Origin::Folder).await?.notices);
        drafts::forget(&self.folder);
        Ok(())
    }

    /// The database. It is opened on first use, which takes a sound survey, in the folder or already published.
    pub async fn store(&self) -> Result<Store> {
        if let Some(store) = self.store.get() {
            return Ok(store.clone());
        }
        let study = match Study::open(&self.folder) {
            Ok(study) => study,
            Err(fault) => Store::published_study(&self.folder, self.database.as_deref()).await.map_err(|_| fault)?,
        };
        self.store_for(study).await
    }

    async fn store_for(&self, mut study: Study) -> Result<Store> {
        let open = async || {
            let store = Store::open_to_write(&mut study, self.database.as_deref()).await?;
            study.keep_id();
            Ok(store)
        };
        self.store.get_or_try_init(open).await.cloned()
    }

    pub(super) fn open_store(&self) -> Option<&Store> {
        self.store.get()
    }

    pub(super) fn current(&self) -> Option<Arc<Live>> {
        self.live.read().expect("no holder panics").clone()
    }

    /// None until something is published.
    pub(super) fn live(&self) -> Option<Shared> {
        self.current().map(|live| live.app.clone())
    }

    /// As `live`, for a route that is of no use without it.
    pub(super) fn app(&self) -> std::result::Result<Shared, Refusal> {
        self.live().ok_or_else(|| Refusal(StatusCode::CONFLICT, "this study has not been published yet".into()))
    }

    pub fn kiosk_pin(&self) -> Option<String> {
        self.current().map(|live| live.kiosk_pin.clone())
    }

    pub fn is_shared(&self) -> bool {
        self.open_store().is_some_and(Store::is_shared)
    }

    /// Makes a survey, model, theme and pictures live: here at once, and on other collectors within seconds.
    pub async fn publish(&self, files: Files) -> Result<Published> {
        let store = self.store_for(Study::with_files(&self.folder, files.clone())?).await?;
        self.publish_after(store.newest_publication().await?, files, Origin::Studio).await
    }

    /// Fails as `Overtaken` unless `newest` is still the newest publication. Files that are live already stay so.
    pub(super) async fn publish_after(&self, newest: i64, mut files: Files, origin: Origin) -> Result<Published> {
        let store = self.store().await?;
        let _turn = self.turn.lock().await;
        if store.newest_publication().await? != newest {
            return Err(Error::Overtaken);
        }
        files.retain(|name, _| askfew_folder::is_published_file(name));
        let is_new = store.publication(newest).await?.is_none_or(|live| live.manifest != manifest_of(&files));
        let number = newest + i64::from(is_new);
        let live = self.prepare(number, files.clone(), &store).await?;
        let version = &live.app.version;
        let learned = live.app.study.model_file()?.and_then(|model| model.learned);
        if is_new && !store.add_publication(NewPublication { number, files: &files, version, origin, learned }).await? {
            return Err(Error::Overtaken);
        }
        let published = Published { number, version: version.id.clone(), notices: live.notices.clone() };
        self.go_live(live).await?;
        Ok(published)
    }

    /// Serves the newest publication, whoever made it.
    pub(super) async fn follow(&self) -> Result<()> {
        let Some(store) = self.open_store() else { return Ok(()) };
        let _turn = self.turn.lock().await;
        let served = self.live().map_or(0, |app| app.number);
        let Some(newest) = store.publications_from(served + 1).await?.pop() else { return Ok(()) };
        let files = store.files_of(&newest.manifest).await?;
        self.go_live(self.prepare(newest.number, files, store).await?).await
    }

    /// It never returns.
    pub(super) async fn keep_following(self: Arc<Self>) {
        let mut last_failure = None;
        loop {
            tokio::time::sleep(POLL).await;
            let failure = self.follow().await.err().map(|error| error.to_string());
            if let Some(cause) = failure.as_ref().filter(|_| failure != last_failure) {
                log(format!("cannot take in what other collectors publish, and will keep trying: {cause}"));
            }
            last_failure = failure;
        }
    }

    async fn prepare(&self, number: i64, files: Files, store: &Store) -> Result<Live> {
        let mut study = Study::with_files(&self.folder, files)?;
        store.claim(&mut study).await?;
        Live::new(&self.fixtures, number, study, store, self.current().as_deref()).await
    }

    async fn go_live(&self, live: Live) -> Result<()> {
        let app = live.app.clone();
        // Another build of askfew may make another version of the same files.
        app.store.keep_version(&app.version).await?;
        // The folder may be read-only, and the database has it all.
        drop(app.study.archive(&app.version));
        drop(app.store.update_folder(&self.folder).await);
        *self.live.write().expect("no holder panics") = Some(live.into());
        Ok(())
    }

    /// Runs a job on the interviews as they now stand. Jobs take turns, and must leave the dataset as they found it.
    pub(super) async fn with_dataset<T: Send + 'static>(
        &self,
        project: Project,
        keep: Keep,
        job: impl FnOnce(&Project, &mut Dataset, &[Notice]) -> T + Send + 'static,
    ) -> Result<T> {
        self.results.with_dataset(self.store().await?, project, keep, job).await
    }

    /// As `with_dataset`, for a page that is looked at again and again. `key` tells it from the project's other pages.
    /// In a large study it may lack the last few records, but never an erasure, an exclusion or an edit.
    pub(super) async fn page(
        &self,
        key: String,
        project: Project,
        keep: Keep,
        job: impl Fn(&Project, &mut Dataset, &[Notice]) -> std::result::Result<Vec<u8>, Refusal> + Send + Sync + 'static,
    ) -> std::result::Result<Bytes, Refusal> {
        let store = self.store().await.map_err(Refusal::for_researcher)?;
        self.results.page(store, key, project, keep, Arc::new(job)).await
    }

    pub(super) async fn close(&self) {
        self.live.write().expect("no holder panics").take();
        if let Some(store) = self.open_store() {
            store.close().await;
        }
    }
}
