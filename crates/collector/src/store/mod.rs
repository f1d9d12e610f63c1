//! The study's database: SQLite in its folder, or PostgreSQL. All SQL here runs on both.

mod claim;
mod connect;
mod copy;
mod erase;
mod finished;
mod kept;
mod learning;
mod merge;
mod progress;
mod publications;
mod purge;
mod read;
mod settings;
mod versions;
mod write;

pub use connect::{Address, DATABASE_FILE, IfMissing};
pub(crate) use finished::Finish;
pub(crate) use kept::{KeptDataset, Revisions, Sources};
pub(crate) use learning::LastRefit;
pub use progress::Progress;
pub(crate) use publications::{NewPublication, Origin, manifest_of};
pub use purge::Leftover;
pub use write::Row;

use crate::error::{Error, Result};
use askfew_folder::Study;
use askfew_study::notice::{Notice, Subject};
use sqlx::AnyPool;
use std::path::Path;

#[derive(Debug, Clone)]
pub struct Store {
    pub(crate) pool: AnyPool,
    pub address: Address,
    /// Whether new records are to be searched for suggestions and ratings.
    has_crowd: bool,
}

impl Store {
    /// Opens `database`, a PostgreSQL URL or a SQLite file, or else the study's own file, and migrates it as needed.
    /// It is refused if it is another study's. A study that has no id of its own yet takes the database's.
    pub async fn open(study: &mut Study, database: Option<&str>, if_missing: IfMissing) -> Result<Self> {
        let named = database.filter(|name| !name.is_empty());
        let address = named.map_or_else(|| Address::of_study(study), Address::parse)?;
        let pool = address.connect(if named.is_some() { if_missing } else { IfMissing::Create }).await?;
        let store = Self { pool, address, has_crowd: study.survey.crowd.is_some() };
        let prepared = store.prepare(study, named.is_some()).await;
        if prepared.is_err() {
            store.close().await;
        }
        prepared.map(|()| store)
    }

    /// As `open`, for a command that will write to it.
    pub async fn open_to_write(study: &mut Study, database: Option<&str>) -> Result<Self> {
        let store = Self::open(study, database, IfMissing::Create).await?;
        // From here on the new database may hold what the old one lacks.
        if let Some(old) = store.left_behind(study).await {
            old.retire().await?;
            old.close().await;
        }
        Ok(store)
    }

    /// The study as a database last published it, for a folder whose own survey is missing or unsound.
    pub(crate) async fn published_study(folder: &Path, database: Option<&str>) -> Result<Study> {
        let named = database.filter(|name| !name.is_empty());
        let address = named.map_or_else(|| Address::of_file(&folder.join(DATABASE_FILE)), Address::parse)?;
        let store = Self { pool: address.connect(IfMissing::Refuse).await?, address, has_crowd: false };
        let files = async {
            let newest = store.publication(store.newest_publication().await?).await?;
            store.files_of(&newest.map(|newest| newest.manifest).unwrap_or_default()).await
        };
        let files = files.await;
        store.close().await;
        Ok(Study::with_files(folder, files?)?)
    }

    /// The same database, for the records of this survey.
    pub(crate) fn for_study(&self, study: &Study) -> Self {
        Self { has_crowd: study.survey.crowd.is_some(), ..self.clone() }
    }

    /// A warning, if this database has been copied to another.
    pub async fn move_notice(&self) -> Result<Option<Notice>> {
        let text = |to| format!("{} was copied to {to}; set ASKFEW_DATABASE to use that", self.address.name);
        Ok(self.moved_to().await?.map(|to| Notice::warning(Subject::Study, text(to))))
    }

    async fn prepare(&self, study: &mut Study, was_named: bool) -> Result<()> {
        // Another study's database is left as it is, since an older askfew may still be using it.
        self.address.migrate(&self.pool, claim::NEEDS_MIGRATION).await?;
        self.claim(study).await?;
        self.address.migrate(&self.pool, i64::MAX).await?;
        if !was_named && self.setting(settings::RETIRED).await?.is_some() {
            let to = self.moved_to().await?.unwrap_or_default();
            return Err(Error::Moved { name: self.address.name.clone(), to });
        }
        Ok(())
    }

    /// The study's own file, if it has been moved from and this is another database.
    pub async fn left_behind(&self, study: &Study) -> Option<Self> {
        let own = Address::of_study(study).ok().filter(|own| !own.is_same(&self.address))?;
        let old = Self::open(&mut study.clone(), Some(&own.name), IfMissing::Refuse).await.ok()?;
        if old.moved_to().await.is_ok_and(|to| to.is_some()) {
            return Some(old);
        }
        old.close().await;
        None
    }

    /// Whether it is a server, which other collectors may share and which outlasts this disk.
    pub fn is_shared(&self) -> bool {
        self.address.file.is_none()
    }

    /// Folds SQLite's log into the file, so that the file alone holds everything.
    pub async fn close(&self) {
        self.pool.close().await;
    }
}
