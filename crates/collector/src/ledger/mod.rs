//! The crowd block's tables. Whatever changes them holds one lock, so collectors take turns.

mod erase;
mod intake;
pub(crate) mod queue;
mod read;
pub(crate) mod snapshots;

pub(crate) use erase::erase;
pub(crate) use intake::note_arrivals;
pub(crate) use intake::take_in;
pub(crate) use read::{ranking, read_into, submissions, suggestions, tallies};

use crate::error::{Error, Result};
use askfew_study::crowd::{Item, Origin, State};
use indexmap::IndexMap;
use sqlx::{Any, AnyConnection, AnyPool, Transaction};

/// Microseconds since 1970.
pub(crate) fn now() -> i64 {
    jiff::Timestamp::now().as_microsecond()
}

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

/// Rises whenever an item is added or changed.
pub(crate) async fn revision(connection: &mut AnyConnection) -> Result<i64> {
    Ok(sqlx::query_scalar("SELECT COALESCE(MAX(revision), 0) FROM crowd_items").fetch_one(connection).await?)
}

/// Every item as it now stands, the oldest first.
pub(crate) async fn items(connection: &mut AnyConnection) -> Result<Vec<Item>> {
    let select = "SELECT id, text, state, origin, reason, successor, author FROM crowd_items ORDER BY revision";
    let rows: Vec<(String, String, String, String, String, String, String)> =
        sqlx::query_as(select).fetch_all(connection).await?;
    let mut items = IndexMap::new();
    for (id, text, state, origin, reason, successor, author) in rows {
        let (state, origin) = State::named(&state).zip(Origin::named(&origin)).ok_or_else(|| damaged("item"))?;
        let (successor, author) = (present(successor), present(author));
        items.insert(id.clone(), Item { id, text, state, origin, reason, successor, author });
    }
    Ok(items.into_values().collect())
}

/// Adds an item, or a new state of one.
pub(crate) async fn put(connection: &mut AnyConnection, item: &Item) -> Result<()> {
    let insert = "INSERT INTO crowd_items (revision, id, text, state, origin, reason, successor, author) \
        VALUES ((SELECT COALESCE(MAX(revision), 0) + 1 FROM crowd_items), $1, $2, $3, $4, $5, $6, $7)";
    let (successor, author) = (item.successor.as_deref().unwrap_or(""), item.author.as_deref().unwrap_or(""));
    let values = [&item.id, &item.text, item.state.name(), item.origin.name(), &item.reason, successor, author];
    values.into_iter().fold(sqlx::query(insert), |query, value| query.bind(value)).execute(connection).await?;
    Ok(())
}

/// Counts a call to the model server, and returns the study's total.
pub(crate) async fn count_call(pool: &AnyPool) -> Result<i64> {
    let upsert = "INSERT INTO settings (name, value) VALUES ('crowd_calls', '1') ON CONFLICT (name) \
        DO UPDATE SET value = CAST(CAST(settings.value AS BIGINT) + 1 AS TEXT) RETURNING CAST(value AS BIGINT)";
    let counts: Vec<i64> = sqlx::query_scalar(upsert).fetch_all(pool).await?;
    Ok(counts[0])
}
