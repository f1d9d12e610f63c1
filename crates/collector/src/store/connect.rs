//! Where a database is, and how it is opened.

use crate::error::{Error, Result};
use askfew_folder::Study;
use sqlx::AnyPool;
use sqlx::any::AnyPoolOptions;
use sqlx::migrate::MigrateError;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub const DATABASE_FILE: &str = "responses.db";

/// FULL syncs each commit to the disk, and secure_delete overwrites what erasure frees.
const SQLITE_SETTINGS: &str = "PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; \
    PRAGMA secure_delete = ON; PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 8000";
const POSTGRES_SETTINGS: &str = "SET synchronous_commit = on";
const MAX_CONNECTIONS: u32 = 8;
const WAIT_FOR_CONNECTION: Duration = Duration::from_secs(10);

/// What to do when a database that the user names holds no study.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IfMissing {
    Create,
    /// For commands that only read or remove, where it means a slip in the address.
    Refuse,
}

#[derive(Clone)]
pub struct Address {
    url: String,
    /// For messages. It holds no password.
    pub name: String,
    /// SQLite's file, or none for PostgreSQL.
    pub file: Option<PathBuf>,
}

impl std::fmt::Debug for Address {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.name)
    }
}

impl Address {
    /// A PostgreSQL URL, or the path of a SQLite file.
    pub fn parse(text: &str) -> Result<Self> {
        match text.split_once("://") {
            None => Self::of_file(Path::new(text)),
            Some((scheme @ ("postgres" | "postgresql"), rest)) => {
                let after_password = rest.rsplit('@').next().unwrap_or_default();
                let host_and_database = after_password.split('?').next().unwrap_or_default();
                let shown = (!rest.contains("password=") || !rest.contains('@')).then_some(host_and_database);
                Ok(Self { url: text.into(), name: format!("{scheme}://{}", shown.unwrap_or("…")), file: None })
            }
            Some((scheme, _)) => Err(Error::Open {
                name: format!("{scheme}://…"),
                cause: "give a postgres:// URL, or the path of a SQLite file".into(),
            }),
        }
    }

    pub fn of_study(study: &Study) -> Result<Self> {
        Self::of_file(&study.path(DATABASE_FILE))
    }

    pub(super) fn of_file(path: &Path) -> Result<Self> {
        let file = std::path::absolute(path)?;
        let escape = |byte: u8| match byte {
            b'/' | b'.' | b'_' | b'-' => char::from(byte).to_string(),
            _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        let escaped: String = file.display().to_string().bytes().map(escape).collect();
        Ok(Self { url: format!("sqlite:{escaped}?mode=rwc"), name: path.display().to_string(), file: Some(file) })
    }

    /// Whether the two name one database, as far as their text and the disk show.
    pub fn is_same(&self, other: &Self) -> bool {
        let real_path = |address: &Self| address.file.as_ref()?.canonicalize().ok();
        self.url == other.url || real_path(self).is_some_and(|path| Some(path) == real_path(other))
    }

    pub(super) async fn connect(&self, if_missing: IfMissing) -> Result<AnyPool> {
        let missing = || Error::NoDatabase { name: self.name.clone() };
        if if_missing == IfMissing::Refuse && self.file.as_ref().is_some_and(|file| !file.exists()) {
            return Err(missing());
        }
        sqlx::any::install_default_drivers();
        let settings = if self.file.is_some() { SQLITE_SETTINGS } else { POSTGRES_SETTINGS };
        let options = AnyPoolOptions::new()
            .max_connections(MAX_CONNECTIONS)
            .acquire_timeout(WAIT_FOR_CONNECTION)
            .test_before_acquire(self.file.is_none())
            .after_connect(move |connection, _| {
                Box::pin(async move { sqlx::raw_sql(settings).execute(connection).await.map(drop) })
            });
        let pool = options.connect(&self.url).await.map_err(|error| self.failure(error))?;
        if self.file.is_none() {
            try_two_connections(&pool).await.map_err(|error| self.failure(error))?;
        }
        if if_missing == IfMissing::Refuse && !self.has_tables(&pool).await? {
            pool.close().await;
            return Err(missing());
        }
        Ok(pool)
    }

    async fn has_tables(&self, pool: &AnyPool) -> Result<bool> {
        let find = match self.file {
            Some(_) => "SELECT 1 FROM sqlite_master WHERE name = 'crowd_items'",
            None => "SELECT 1 WHERE to_regclass('crowd_items') IS NOT NULL",
        };
        Ok(sqlx::query(find).fetch_optional(pool).await.map_err(|error| self.failure(error))?.is_some())
    }

    /// Applies the migrations up to this number.
    pub(super) async fn migrate(&self, pool: &AnyPool, last: i64) -> Result<()> {
        let mut outcome = sqlx::migrate!().run_to(last, pool).await;
        // SQLite has no lock for migrations, so two commands that start together may both try one.
        if outcome.is_err() && self.file.is_some() {
            outcome = sqlx::migrate!().run_to(last, pool).await;
        }
        let open = |cause: String| Error::Open { name: self.name.clone(), cause };
        outcome.map_err(|error| match error {
            MigrateError::VersionMissing(_) => open("a later askfew has used it; upgrade to open it".into()),
            MigrateError::Execute(error) => self.failure(error),
            other => open(other.to_string()),
        })
    }

    fn failure(&self, error: sqlx::Error) -> Error {
        match error.into() {
            Error::Database(cause) => Error::Open { name: self.name.clone(), cause },
            other => other,
        }
    }
}

/// A pooler that lends one session to several clients mixes up their prepared statements. This brings that about at
/// once, before a migration has taken a lock that such a session would keep.
async fn try_two_connections(pool: &AnyPool) -> sqlx::Result<()> {
    let mut connections = [pool.acquire().await?, pool.acquire().await?];
    for connection in &mut connections {
        sqlx::query("SELECT 1").execute(&mut **connection).await?;
    }
    Ok(())
}

/// The tables that the migrations make, which tells ours from others in a shared database.
pub(super) fn tables() -> Vec<String> {
    let sql: String = sqlx::migrate!().iter().map(|migration| migration.sql.as_str().to_string()).collect();
    let definitions = sql.split("CREATE TABLE ").skip(1);
    definitions.filter_map(|definition| definition.split_whitespace().next()).map(String::from).collect()
}
