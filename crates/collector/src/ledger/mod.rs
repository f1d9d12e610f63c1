//! The crowd block's tables. Whatever changes them holds one lock, so collectors take turns.

mod erase;
mod intake;
pub(crate) mod items;
pub(crate) mod placements;
pub(crate) mod queue;
pub(crate) mod ratings;
pub(crate) mod snapshots;

pub(crate) use erase::erase;
pub(crate) use intake::{note_arrivals, take_in};
pub(crate) use items::all as items;

use crate::error::{Error, Result};
use askfew_engine::Model;
use askfew_study::crowd::Ledger;
use askfew_study::dataset::Dataset;
use askfew_study::version::Version;
use sqlx::{Any, AnyConnection, AnyPool, Transaction};
use std::collections::HashSet;

/// Microseconds since 1970.
pub(crate) fn now() -> i64 {
    jiff::Timestamp::now().as_microsecond()
}

/// In these tables an empty text stands for none.
fn present(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

fn damaged(what: &str) -> Error {
    Error::Database(format!("a stored {what} is damaged"))
}

/// Writing a row is the one way to take a lock that both databases share.
pub(crate) async fn lock(connection: &mut AnyConnection) -> Result<()> {
    let upsert =
        "INSERT INTO settings (name, value) VALUES ('crowd_lock', '') ON CONFLICT (name) DO UPDATE SET value = ''";
    sqlx::query(upsert).execute(connection).await?;
    Ok(())
}

pub(crate) async fn locked(pool: &AnyPool) -> Result<Transaction<'static, Any>> {
    let mut transaction = pool.begin().await?;
    lock(&mut transaction).await?;
    Ok(transaction)
}

/// None if the database lacks it or it cannot be read.
async fn version(connection: &mut AnyConnection, id: &str) -> Result<Option<Version>> {
    let json =
        sqlx::query_scalar("SELECT json FROM versions WHERE id = $1").bind(id).fetch_optional(connection).await?;
    Ok(json.and_then(|json| Version::parse(json).ok()))
}

/// Counts a call to the model server, and returns the study's total.
pub(crate) async fn count_call(pool: &AnyPool) -> Result<i64> {
    let upsert = "INSERT INTO settings (name, value) VALUES ('crowd_calls', '1') ON CONFLICT (name) \
        DO UPDATE SET value = CAST(CAST(settings.value AS BIGINT) + 1 AS TEXT) RETURNING CAST(value AS BIGINT)";
    let counts: Vec<i64> = sqlx::query_scalar(upsert).fetch_all(pool).await?;
    Ok(counts[0])
}

/// Gives a dataset its items and texts, and gives its ratings the chances that were really in force.
pub(crate) async fn read_into(pool: &AnyPool, dataset: &mut Dataset, model: Option<Model>) -> Result<()> {
    if dataset.versions.iter().all(|version| version.survey.crowd.is_none()) {
        return Ok(());
    }
    let connection = &mut *pool.acquire().await?;
    snapshots::verify(connection, dataset.cases.iter_mut().flat_map(|case| &mut case.ratings).collect()).await?;

    // A text whose record has yet to come counts, as it does on the review page.
    let recorded = "SELECT DISTINCT interview FROM crowd_texts WHERE interview IN (SELECT id FROM records)";
    let mut left_out: HashSet<String> =
        HashSet::from_iter(sqlx::query_scalar(recorded).fetch_all(&mut *connection).await?);
    for case in &dataset.cases {
        left_out.remove(&*case.id);
    }
    let mut submissions = placements::submissions(connection).await?;
    submissions.iter_mut().for_each(|answer| answer.left_out = left_out.contains(&answer.interview));
    dataset.crowd = Ledger { items: items(connection).await?, submissions, model, ..Ledger::default() };
    Ok(())
}
