//! The study's database: SQLite in its folder, or PostgreSQL. All SQL here runs on both.

mod copy;
mod erase;
mod read;
mod write;

pub use read::Progress;
pub use write::Row;

use crate::error::{Error, Result};
use askfew_study::folder::Study;
use askfew_study::version::Version;
use sqlx::AnyPool;
use sqlx::any::AnyPoolOptions;
use std::path::Path;
use std::time::Duration;

pub const DATABASE_FILE: &str = "responses.db";

/// FULL syncs each commit to the disk, and secure_delete overwrites what erasure frees.
const SQLITE_SETTINGS: &str = "PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; \
    PRAGMA secure_delete = ON; PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 8000";

#[derive(Debug, Clone)]
pub struct Store {
    pub(crate) pool: AnyPool,
    is_sqlite: bool,
    /// Whether new records are to be searched for suggestions and ratings.
    has_crowd: bool,
}

impl Store {
    /// Opens `database`, a PostgreSQL URL or a SQLite file, or else the study's own file. It is created
    /// and migrated as needed.
    pub async fn open(study: &Study, database: Option<&str>) -> Result<Self> {
        let store = match database.filter(|name| !name.is_empty()) {
            Some(url) if url.starts_with("postgres://") || url.starts_with("postgresql://") => {
                // The password stays out of messages.
                Self::connect(url, url.split('?').next().and_then(|url| url.rsplit('@').next()).unwrap_or_default())
                    .await
            }
            Some(url) if url.contains("://") => {
                let (name, cause) = (
                    url.split(':').next().unwrap_or_default().to_string() + "://…",
                    "give a postgres:// URL, or the path of a SQLite file".into(),
                );
                Err(Error::Open { name, cause })
            }
            Some(path) => Self::open_file(Path::new(path)).await,
            None => Self::open_file(&study.path(DATABASE_FILE)).await,
        }?;
        Ok(Self { has_crowd: study.survey.crowd.is_some(), ..store })
    }

    async fn open_file(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let keeps = |byte: u8| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte);
        let absolute = std::path::absolute(path)?.display().to_string();
        let escaped: String = absolute
            .bytes()
            .map(|byte| if keeps(byte) { char::from(byte).into() } else { format!("%{byte:02X}") })
            .collect();
        Self::connect(&format!("sqlite:{escaped}?mode=rwc"), &name).await
    }

    async fn connect(url: &str, name: &str) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let is_sqlite = url.starts_with("sqlite:");
        let fail = |cause: String| Error::Open { name: name.into(), cause };
        let options = AnyPoolOptions::new()
            .max_connections(8)
            .acquire_timeout(Duration::from_secs(10))
            .test_before_acquire(!is_sqlite);
        let options = options.after_connect(move |connection, _| {
            Box::pin(async move {
                sqlx::raw_sql(if is_sqlite { SQLITE_SETTINGS } else { "SET synchronous_commit = on" })
                    .execute(connection)
                    .await
                    .map(drop)
            })
        });
        let pool = options.connect(url).await.map_err(|error| fail(error.to_string()))?;
        sqlx::migrate!().run(&pool).await.map_err(|error| match error {
            sqlx::migrate::MigrateError::VersionMissing(_) => {
                fail("a later askfew has used it; upgrade to open it".into())
            }
            other => fail(other.to_string()),
        })?;
        Ok(Self { pool, is_sqlite, has_crowd: false })
    }

    /// Whether it is a server, which other collectors may share and which outlasts this disk.
    pub fn is_shared(&self) -> bool {
        !self.is_sqlite
    }

    /// Folds SQLite's log into the file, so that the file alone holds everything.
    pub async fn close(&self) {
        self.pool.close().await;
    }

    /// Keeps a version where every collector can find it, even if this disk does not last.
    pub async fn keep_version(&self, version: &Version) -> Result<()> {
        let insert = sqlx::query("INSERT INTO versions (id, json) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        insert.bind(&version.id).bind(&version.json).execute(&self.pool).await?;
        Ok(())
    }

    /// A version from the database, or from the study's archive, which then joins the database.
    pub async fn version(&self, study: &Study, id: &str) -> Result<Option<Version>> {
        if let Some(json) =
            sqlx::query_scalar("SELECT json FROM versions WHERE id = $1").bind(id).fetch_optional(&self.pool).await?
        {
            return Ok(Some(Version::parse(json)?));
        }
        let Some(version) = study.archived(id)? else { return Ok(None) };
        self.keep_version(&version).await?;
        Ok(Some(version))
    }

    /// The value that the first collector to ask gave this setting.
    pub async fn agreed(&self, name: &str, proposal: &str) -> Result<String> {
        let upsert = "INSERT INTO settings (name, value) VALUES ($1, $2) \
            ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value";
        Ok(sqlx::query_scalar(upsert).bind(name).bind(proposal).fetch_all(&self.pool).await?.remove(0))
    }

    pub async fn is_closed(&self) -> Result<bool> {
        Ok(sqlx::query("SELECT 1 FROM settings WHERE name = 'closed' AND value = 'true'")
            .fetch_optional(&self.pool)
            .await?
            .is_some())
    }

    pub async fn set_closed(&self, closed: bool) -> Result<()> {
        let upsert = "INSERT INTO settings (name, value) VALUES ('closed', $1) \
            ON CONFLICT (name) DO UPDATE SET value = excluded.value";
        sqlx::query(upsert).bind(closed.to_string()).execute(&self.pool).await?;
        Ok(())
    }
}
