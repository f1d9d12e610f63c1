//! What the sampler, the researcher's page and the analyses read.

use super::intake::scale_name;
use super::{damaged, items, present, snapshots};
use crate::error::Result;
use askfew_engine::Model;
use askfew_study::crowd::{Ledger, Rating, Standing, Submission, Tally, Verdict, Weighting, standings};
use askfew_study::dataset::Dataset;
use askfew_study::survey::Crowd;
use futures_util::TryStreamExt;
use sqlx::{AnyPool, AssertSqlSafe};
use std::collections::HashMap;

/// Gives a field its items and texts, and gives its ratings the chances that were really in force.
pub async fn read_into(pool: &AnyPool, dataset: &mut Dataset, model: Option<Model>) -> Result<()> {
    if dataset.versions.iter().any(|version| version.survey.crowd.is_some()) {
        let entries = dataset.cases.iter_mut().flat_map(|case| &mut case.ratings).collect();
        snapshots::verify(&mut *pool.acquire().await?, entries).await?;
        let (items, submissions) =
            (items(&mut *pool.acquire().await?).await?, submissions(pool, "ORDER BY received").await?);
        dataset.crowd = Ledger { items, submissions, model };
    }
    Ok(())
}

/// `choice` is the end of a query: a condition, an order or a limit.
pub async fn submissions(pool: &AnyPool, choice: &'static str) -> Result<Vec<Submission>> {
    let sql = format!(
        "SELECT interview, question, text, COALESCE(verdict, 'queued'), COALESCE(reason, ''), COALESCE(wording, ''), \
             COALESCE(item, '') FROM crowd_texts AS t LEFT JOIN crowd_verdicts AS v ON v.id = t.id {choice}"
    );
    let submission = |(interview, question, text, verdict, reason, wording, item): (_, _, _, String, _, _, _)| {
        let verdict = Verdict::named(&verdict).ok_or_else(|| damaged("verdict"))?;
        Ok(Submission { interview, question, text, verdict, reason, wording: present(wording), item: present(item) })
    };
    sqlx::query_as(AssertSqlSafe(sql)).fetch_all(pool).await?.into_iter().map(submission).collect()
}

/// The number of texts that became or joined each item.
pub async fn suggestions(pool: &AnyPool) -> Result<HashMap<String, i64>> {
    let select = sqlx::query_as("SELECT item, COUNT(*) FROM crowd_verdicts GROUP BY item");
    Ok(select.fetch_all(pool).await?.into_iter().collect())
}

pub async fn tallies(pool: &AnyPool, crowd: &Crowd) -> Result<HashMap<String, Tally>> {
    let select =
        "SELECT item, COUNT(*), SUM(value), SUM(value * value) FROM crowd_ratings WHERE scale = $1 GROUP BY item";
    let rows: Vec<(String, i64, f64, f64)> = sqlx::query_as(select).bind(scale_name(crowd)).fetch_all(pool).await?;
    Ok(rows
        .into_iter()
        .map(|(item, count, sum, squares)| (item, Tally { count: count as f64, sum, squares }))
        .collect())
}

/// The unweighted ranking that `estimate` would give, without reading the records.
pub async fn ranking(pool: &AnyPool, crowd: &Crowd, is_excluded: impl Fn(&str) -> bool) -> Result<Vec<Standing>> {
    let items = items(&mut *pool.acquire().await?).await?;
    let places: HashMap<_, _> = items.iter().enumerate().map(|(place, item)| (&item.id, place)).collect();
    let select = "SELECT interview, item, value, chance FROM crowd_ratings WHERE scale = $1";
    let mut rows = sqlx::query_as::<_, (String, String, f64, f64)>(select).bind(scale_name(crowd)).fetch(pool);
    let mut ratings = Vec::new();
    while let Some((interview, item, value, chance)) = rows.try_next().await? {
        let place = places.get(&item).filter(|_| !is_excluded(&interview));
        ratings.extend(place.map(|&item| Rating { item, value, chance, weight: 1.0 }));
    }
    Ok(tokio::task::block_in_place(|| standings(crowd, &items, &ratings, Weighting::Stabilised)))
}
