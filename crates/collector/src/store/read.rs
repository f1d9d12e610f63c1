use super::Store;
use crate::error::{Error, Result};
use crate::ledger;
use askfew_study::crowd::Item;
use askfew_study::dataset::{Dataset, Joined};
use askfew_study::folder::Study;
use askfew_study::record::Record;
use askfew_study::version::Version;
use futures_util::TryStreamExt;
use rayon::prelude::*;
use serde::Serialize;
use std::collections::BTreeMap;

const BATCH: usize = 2048;

#[derive(Debug, Default, Serialize)]
pub struct Progress {
    pub started: i64,
    pub finished: i64,
    pub screened_out: i64,
    pub previews: i64,
    pub flagged: i64,
    days: Vec<Day>,
    recent: Vec<Recent>,
}

#[derive(Debug, Serialize)]
struct Day {
    day: String,
    started: i64,
    finished: i64,
}

#[derive(Debug, Serialize)]
struct Recent {
    id: String,
    received: String,
    finished: bool,
    screened_out: bool,
    answers: i64,
    flag: String,
}

fn time(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds).unwrap_or_default().to_string()
}

impl Store {
    /// Every interview at its last revision, less the study's exclusions.
    pub async fn dataset(&self, study: &Study, keep_previews: bool) -> Result<Dataset> {
        let exclusions = study.exclusions()?;
        let mut versions = Vec::new();
        for id in
            sqlx::query_scalar::<_, String>("SELECT version FROM records GROUP BY version ORDER BY MIN(received) DESC")
                .fetch_all(&self.pool)
                .await?
        {
            versions.extend(self.version(study, &id).await?);
        }
        // An edit that still awaits its fit must not lock the researcher out of their data.
        let current = study.current().or_else(|_| Version::new(&study.survey, None))?;
        versions.retain(|version| version.id != current.id);
        versions.insert(0, current);

        let mut dataset = Dataset::new(versions);
        let mut batches = sqlx::query_as::<_, (i64, i64, String)>("SELECT received, late, body FROM latest")
            .fetch(&self.pool)
            .try_chunks(BATCH);
        while let Some(batch) = batches.try_next().await.map_err(|error| error.1)? {
            let case = |(received, late, body): &(i64, i64, String)| {
                Ok(dataset.case(serde_json::from_str::<Record>(body)?, *received, *late != 0))
            };
            let cases: serde_json::Result<Vec<_>> = batch.par_iter().map(case).collect();
            dataset
                .cases
                .extend(cases.map_err(|error| Error::Database(format!("a stored record is damaged: {error}")))?);
        }
        dataset.cases.par_sort_unstable_by(|a, b| (a.received, &a.id).cmp(&(b.received, &b.id)));
        dataset.exclude(&exclusions, keep_previews);
        let model = study.model().ok().flatten().map(|(model, _)| model);
        ledger::read_into(&self.pool, &mut dataset, model).await?;

        let mut cells =
            sqlx::query_as::<_, (String, String, String, String)>("SELECT variable, id, name, value FROM attributes")
                .fetch(&self.pool);
        let mut joined = BTreeMap::<String, Joined>::new();
        while let Some((variable, id, name, value)) = cells.try_next().await? {
            joined.entry(name).or_default().by_key.entry(variable).or_default().insert(id.into(), value.into());
        }
        dataset.join(joined);
        Ok(dataset)
    }

    pub async fn crowd_items(&self) -> Result<Vec<Item>> {
        ledger::items(&mut *self.pool.acquire().await?).await
    }

    pub async fn progress(&self) -> Result<Progress> {
        let unknown = "version NOT IN (SELECT id FROM versions)";
        let count = |test: &str| format!("COUNT(CASE WHEN {test} THEN 1 END)");
        let tests = [
            "preview = 0",
            "preview = 0 AND finished = 1 AND screened_out = 0",
            "preview = 0 AND screened_out = 1",
            "preview = 1",
            &format!("late = 1 OR {unknown}"),
        ];
        let sql =
            format!("SELECT received / 86400000000, {} FROM latest GROUP BY 1 ORDER BY 1", tests.map(count).join(", "));
        let mut progress = Progress::default();
        for (day, started, finished, screened_out, previews, flagged) in
            sqlx::query_as::<_, (i64, i64, i64, i64, i64, i64)>(sqlx::AssertSqlSafe(sql)).fetch_all(&self.pool).await?
        {
            progress.started += started;
            progress.finished += finished;
            progress.screened_out += screened_out;
            progress.previews += previews;
            progress.flagged += flagged;
            progress.days.push(Day { day: time(day * 86_400)[..10].into(), started, finished });
        }
        let flag = format!(
            "CASE WHEN {unknown} THEN 'unknown version' WHEN late = 1 THEN 'late' WHEN preview = 1 THEN 'preview' ELSE '' END"
        );
        let sql = format!(
            "SELECT id, received, finished, screened_out, answers, {flag} FROM latest ORDER BY received DESC LIMIT 20"
        );
        let recent =
            |(id, received, finished, screened_out, answers, flag): (String, i64, i64, i64, i64, String)| Recent {
                id,
                received: time(received / 1_000_000),
                finished: finished != 0,
                screened_out: screened_out != 0,
                answers,
                flag,
            };
        progress.recent =
            sqlx::query_as(sqlx::AssertSqlSafe(sql)).fetch_all(&self.pool).await?.into_iter().map(recent).collect();
        Ok(progress)
    }
}
