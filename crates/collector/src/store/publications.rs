//! A publication is a study's survey, model, theme and pictures as they went live. The database keeps each one, so
//! collectors need not share a folder.

use super::Store;
use crate::error::{Error, Result};
use askfew_study::learn::Learned;
use askfew_study::site::Files;
use askfew_study::version::Version;
use base64::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;

/// The digest of each file, by its name.
pub(crate) type Manifest = BTreeMap<String, String>;

/// What made a publication.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// A collector that started on an edited folder.
    Folder,
    Studio,
    Learned,
    /// Going back to an earlier one.
    Restored,
}

impl Origin {
    fn name(self) -> &'static str {
        match self {
            Self::Folder => "folder",
            Self::Studio => "studio",
            Self::Learned => "learned",
            Self::Restored => "restored",
        }
    }
}

#[derive(Debug, Serialize)]
pub(crate) struct Publication {
    /// They count from 1.
    pub number: i64,
    pub version: String,
    pub time: String,
    origin: String,
    learned: Option<Learned>,
    #[serde(skip)]
    pub manifest: Manifest,
}

pub(crate) struct NewPublication<'a> {
    pub number: i64,
    pub files: &'a Files,
    pub version: &'a Version,
    pub origin: Origin,
    pub learned: Option<Learned>,
}

fn digest(base64: &str) -> String {
    askfew_engine::id_of(base64)
}

pub(crate) fn manifest_of(files: &Files) -> Manifest {
    files.iter().map(|(name, bytes)| (name.clone(), digest(&BASE64_STANDARD.encode(bytes)))).collect()
}

fn damaged(_: impl std::error::Error) -> Error {
    Error::Database("a stored publication is damaged".into())
}

fn json(value: impl Serialize) -> String {
    serde_json::to_string(&value).expect("it has only string keys")
}

impl Store {
    /// Zero if there is none.
    pub(crate) async fn newest_publication(&self) -> Result<i64> {
        Ok(sqlx::query_scalar("SELECT COALESCE(MAX(number), 0) FROM publications").fetch_one(&self.pool).await?)
    }

    /// Those with this number or a higher one, the oldest first.
    pub(crate) async fn publications_from(&self, number: i64) -> Result<Vec<Publication>> {
        let select = "SELECT number, published, version, origin, manifest, learned FROM publications \
            WHERE number >= $1 ORDER BY number";
        let rows = sqlx::query_as(select).bind(number).fetch_all(&self.pool).await?;
        let read = |(number, published, version, origin, manifest, learned): (_, _, _, _, String, String)| {
            Ok(Publication {
                number,
                version,
                time: super::progress::time(published),
                origin,
                learned: serde_json::from_str(&learned).map_err(damaged)?,
                manifest: serde_json::from_str(&manifest).map_err(damaged)?,
            })
        };
        rows.into_iter().map(read).collect()
    }

    pub(crate) async fn publication(&self, number: i64) -> Result<Option<Publication>> {
        Ok(self.publications_from(number).await?.into_iter().find(|publication| publication.number == number))
    }

    pub(crate) async fn files_of(&self, manifest: &Manifest) -> Result<Files> {
        let mut files = Files::new();
        // These names are written to folders.
        for (name, digest) in manifest.iter().filter(|(name, _)| askfew_folder::is_published_file(name)) {
            let select = sqlx::query_scalar("SELECT base64 FROM published_files WHERE digest = $1");
            let base64: String = select.bind(digest).fetch_one(&self.pool).await?;
            files.insert(name.clone(), BASE64_STANDARD.decode(base64).map_err(damaged)?);
        }
        Ok(files)
    }

    /// Stores all of it or none. Returns false if another collector has taken its number.
    pub(crate) async fn add_publication(&self, new: NewPublication<'_>) -> Result<bool> {
        let mut transaction = self.pool.begin().await?;
        let insert = "INSERT INTO publications (number, published, version, origin, manifest, learned) \
            VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING";
        let row = sqlx::query(insert)
            .bind(new.number)
            .bind(crate::ledger::now())
            .bind(&new.version.id)
            .bind(new.origin.name())
            .bind(json(manifest_of(new.files)))
            .bind(json(new.learned));
        if row.execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        for base64 in new.files.values().map(|bytes| BASE64_STANDARD.encode(bytes)) {
            let insert = "INSERT INTO published_files (digest, base64) VALUES ($1, $2) ON CONFLICT DO NOTHING";
            sqlx::query(insert).bind(digest(&base64)).bind(base64).execute(&mut *transaction).await?;
        }
        super::versions::keep(&mut transaction, new.version).await?;
        transaction.commit().await?;
        Ok(true)
    }
}
