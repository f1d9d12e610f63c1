//! The database has a copy of each version, for collectors whose disks do not last.

use super::Store;
use crate::error::Result;
use askfew_folder::Study;
use askfew_study::notice::{Notice, Subject};
use askfew_study::version::Version;
use sqlx::AnyConnection;

pub(super) async fn keep(connection: &mut AnyConnection, version: &Version) -> Result<()> {
    let insert = sqlx::query("INSERT INTO versions (id, json) VALUES ($1, $2) ON CONFLICT DO NOTHING");
    insert.bind(&version.id).bind(&version.json).execute(connection).await?;
    Ok(())
}

impl Store {
    pub async fn keep_version(&self, version: &Version) -> Result<()> {
        keep(&mut *self.pool.acquire().await?, version).await
    }

    /// In alphabetical order.
    pub(super) async fn version_ids(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar("SELECT id FROM versions ORDER BY id").fetch_all(&self.pool).await?)
    }

    /// The versions of the real interviews that arrived since then, each with the time of its last.
    pub(crate) async fn versions_answered_since(&self, since: i64) -> Result<Vec<(String, i64)>> {
        let sql = "SELECT version, MAX(received) FROM records \
                   WHERE received >= $1 AND preview = 0 AND replayed = 0 GROUP BY version";
        Ok(sqlx::query_as(sql).bind(since).fetch_all(&self.pool).await?)
    }

    pub(super) async fn version_json(&self, id: &str) -> Result<Option<String>> {
        let select = sqlx::query_scalar("SELECT json FROM versions WHERE id = $1");
        Ok(select.bind(id).fetch_optional(&self.pool).await?)
    }

    /// Those in the database that this askfew can read.
    pub async fn versions(&self) -> Result<Vec<Version>> {
        let texts: Vec<String> = sqlx::query_scalar("SELECT json FROM versions").fetch_all(&self.pool).await?;
        Ok(texts.into_iter().filter_map(|json| Version::parse(json).ok()).collect())
    }

    /// A version from the database, or from the study's archive, which then joins the database. A damaged file counts
    /// as none, so that the records which name it are still stored.
    pub async fn version(&self, study: &Study, id: &str) -> Result<Option<Version>> {
        if let Some(json) = self.version_json(id).await? {
            return Ok(Some(Version::parse(json)?));
        }
        let Ok(Some(version)) = study.archived(id) else { return Ok(None) };
        self.keep_version(&version).await?;
        Ok(Some(version))
    }

    /// Writes each damaged file in the study's archive afresh, where the database has a copy.
    pub async fn mend_archive(&self, study: &Study) -> Result<Vec<Notice>> {
        let mut notices = Vec::new();
        for id in study.version_ids()? {
            let Err(damage) = study.archived(&id) else { continue };
            let outcome = match self.version(study, &id).await? {
                Some(version) if study.archive(&version).is_ok() => "It was written afresh from the database",
                Some(_) => "The database's copy is used",
                None => "The database has no copy, so restore it from git, a backup or the published site",
            };
            notices.push(Notice::warning(Subject::Study, format!("{damage}. {outcome}")));
        }
        Ok(notices)
    }
}
