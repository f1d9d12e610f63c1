use super::Store;
use crate::error::Result;
use crate::ledger;
use askfew_study::counts::Keep;
use askfew_study::crowd::Item;
use askfew_study::dataset::Dataset;
use askfew_study::error::listed;
use askfew_study::incoming::Attribute;
use askfew_study::notice::{Notice, Subject};
use askfew_study::project::{Arrival, DatasetBuilder, Project};
use futures_util::TryStreamExt;
use rayon::iter::Either;
use rayon::prelude::*;
use sqlx::Any;
use sqlx::any::AnyArguments;
use sqlx::query::QueryAs;
use std::collections::BTreeSet;

/// Records are parsed in parallel, this many at a time.
const BATCH: usize = 2048;

/// The columns id, received, late and body.
type StoredRecord = (String, i64, i64, String);

pub(super) fn damage_notice(ids: &BTreeSet<String>) -> Option<Notice> {
    let text = format!("these interviews are damaged in the database, and were left out: {}", listed(ids));
    (!ids.is_empty()).then(|| Notice::warning(Subject::Interviews(ids.iter().cloned().collect()), text))
}

impl Store {
    /// The interviews that count. The project gains the versions that only the database has.
    pub async fn dataset(&self, project: &mut Project, keep: Keep) -> Result<(Dataset, Vec<Notice>)> {
        let named = self.named_versions(project).await?;
        let mut builder = DatasetBuilder::new(project, &named)?;
        let damaged = self.add_all(&mut builder).await?;
        let (mut dataset, mut notices) = builder.finish(keep);
        notices.extend(damage_notice(&damaged));
        self.add_crowd(&mut dataset, project).await?;
        Ok((dataset, notices))
    }

    /// The ids of the versions that records name, the newest first. The project gains those that the database has.
    pub(super) async fn named_versions(&self, project: &mut Project) -> Result<Vec<String>> {
        let newest_first = "SELECT version FROM records GROUP BY version ORDER BY MIN(received) DESC";
        let named: Vec<String> = sqlx::query_scalar(newest_first).fetch_all(&self.pool).await?;
        for id in self.version_ids().await?.into_iter().filter(|id| named.contains(id)) {
            project.versions.extend(self.version_json(&id).await?.map(|json| (id, json)));
        }
        Ok(named)
    }

    /// Adds every record and joined cell. Returns the ids of the records that cannot be read.
    pub(super) async fn add_all(&self, builder: &mut DatasetBuilder<'_>) -> Result<BTreeSet<String>> {
        // The view saves sending the revisions that the builder would pass over.
        let damaged = self.add_records(builder, sqlx::query_as("SELECT id, received, late, body FROM latest")).await?;
        self.add_attributes(builder).await?;
        Ok(damaged)
    }

    /// Returns the ids of those that cannot be read.
    pub(super) async fn add_records(
        &self,
        builder: &mut DatasetBuilder<'_>,
        select: QueryAs<'static, Any, StoredRecord, AnyArguments>,
    ) -> Result<BTreeSet<String>> {
        let parse = |(id, received, late, body): StoredRecord| match serde_json::from_str(&body) {
            Ok(record) => Either::Left(Arrival { record, received, late: late != 0 }),
            Err(_) => Either::Right(id),
        };
        let mut batches = select.fetch(&self.pool).try_chunks(BATCH);
        let mut damaged = BTreeSet::new();
        while let Some(batch) = batches.try_next().await.map_err(|error| error.1)? {
            let (arrivals, unreadable): (Vec<_>, Vec<_>) = batch.into_par_iter().partition_map(parse);
            builder.add(arrivals);
            damaged.extend(unreadable);
        }
        Ok(damaged)
    }

    pub(super) async fn add_crowd(&self, dataset: &mut Dataset, project: &Project) -> Result<()> {
        ledger::read_into(&self.pool, dataset, project.model.as_ref().map(|file| file.model.clone())).await
    }

    async fn add_attributes(&self, builder: &mut DatasetBuilder<'_>) -> Result<()> {
        let mut cells = sqlx::query_as("SELECT variable, id, name, value FROM attributes").fetch(&self.pool);
        while let Some((key, id, name, value)) = cells.try_next().await? {
            builder.join(Attribute { key, id, name, value });
        }
        Ok(())
    }

    /// The names of the columns that outside tables have added.
    pub async fn joined_columns(&self) -> Result<Vec<String>> {
        Ok(sqlx::query_scalar("SELECT DISTINCT name FROM attributes ORDER BY name").fetch_all(&self.pool).await?)
    }

    pub async fn crowd_items(&self) -> Result<Vec<Item>> {
        ledger::items(&mut *self.pool.acquire().await?).await
    }
}
