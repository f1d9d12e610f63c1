//! Single values that the database keeps for the study.

use super::Store;
use crate::error::Result;
use sqlx::AnyConnection;

pub(super) const STUDY_ID: &str = "study_id";
const CLOSED: &str = "closed";
/// The name of the database that this one was copied into.
pub(super) const MOVED_TO: &str = "moved_to";
/// Set once that other database has been written to, so that this one is out of date.
pub(super) const RETIRED: &str = "retired";
/// Set while erased text waits for a reader to finish.
pub(super) const PURGE_DUE: &str = "purge_due";
/// The time until which one collector has the refit to itself.
pub(super) const REFIT_LEASE: &str = "refit_lease";
/// Changes whenever an outside table's cell does.
pub(super) const JOINED_AT: &str = "joined_at";
/// These describe one database, and are not true of a copy.
pub(super) const NOT_COPIED: [&str; 4] = [MOVED_TO, RETIRED, PURGE_DUE, REFIT_LEASE];

pub(super) async fn set(connection: &mut AnyConnection, name: &str, value: &str) -> Result<()> {
    let upsert = "INSERT INTO settings (name, value) VALUES ($1, $2) \
        ON CONFLICT (name) DO UPDATE SET value = excluded.value";
    sqlx::query(upsert).bind(name).bind(value).execute(connection).await?;
    Ok(())
}

impl Store {
    pub(crate) async fn setting(&self, name: &str) -> Result<Option<String>> {
        let select = sqlx::query_scalar("SELECT value FROM settings WHERE name = $1");
        Ok(select.bind(name).fetch_optional(&self.pool).await?)
    }

    pub(crate) async fn set(&self, name: &str, value: &str) -> Result<()> {
        set(&mut *self.pool.acquire().await?, name, value).await
    }

    pub(super) async fn unset(&self, name: &str) -> Result<()> {
        sqlx::query("DELETE FROM settings WHERE name = $1").bind(name).execute(&self.pool).await?;
        Ok(())
    }

    /// The value that the first collector to ask gave this setting.
    pub async fn agreed(&self, name: &str, proposal: &str) -> Result<String> {
        let upsert = "INSERT INTO settings (name, value) VALUES ($1, $2) \
            ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value";
        Ok(sqlx::query_scalar(upsert).bind(name).bind(proposal).fetch_all(&self.pool).await?.remove(0))
    }

    pub async fn is_closed(&self) -> Result<bool> {
        Ok(self.setting(CLOSED).await?.as_deref() == Some("true"))
    }

    pub async fn set_closed(&self, closed: bool) -> Result<()> {
        self.set(CLOSED, &closed.to_string()).await
    }

    pub async fn moved_to(&self) -> Result<Option<String>> {
        self.setting(MOVED_TO).await
    }

    /// From now on it opens only when it is named.
    pub async fn retire(&self) -> Result<()> {
        self.set(RETIRED, "true").await
    }
}
