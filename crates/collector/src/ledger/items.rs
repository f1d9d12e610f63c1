//! Items. Each change adds a row, so every earlier state can be had again.

use super::{damaged, present};
use crate::error::Result;
use askfew_study::crowd::{Item, Origin, State};
use indexmap::IndexMap;
use sqlx::AnyConnection;
use std::collections::HashSet;
use std::ops::RangeInclusive;

/// Rises whenever an item is added or changed.
pub async fn revision(connection: &mut AnyConnection) -> Result<i64> {
    Ok(sqlx::query_scalar("SELECT COALESCE(MAX(revision), 0) FROM crowd_items").fetch_one(connection).await?)
}

/// Every item as it now stands, the oldest first.
pub async fn all(connection: &mut AnyConnection) -> Result<Vec<Item>> {
    changed_in(connection, 0..=i64::MAX).await
}

/// The items that these revisions changed, as the last of them left each.
pub async fn changed_in(connection: &mut AnyConnection, revisions: RangeInclusive<i64>) -> Result<Vec<Item>> {
    let select = "SELECT id, text, state, origin, reason, successor, author FROM crowd_items \
        WHERE revision BETWEEN $1 AND $2 ORDER BY revision";
    let rows: Vec<(String, String, String, String, String, String, String)> =
        sqlx::query_as(select).bind(revisions.start()).bind(revisions.end()).fetch_all(connection).await?;
    let mut items = IndexMap::new();
    for (id, text, state, origin, reason, successor, author) in rows {
        let state = State::named(&state).ok_or_else(|| damaged("item"))?;
        let origin = Origin::named(&origin).ok_or_else(|| damaged("item"))?;
        let item = Item { id, text, state, origin, reason, successor: present(successor), author: present(author) };
        items.insert(item.id.clone(), item);
    }
    Ok(items.into_values().collect())
}

/// The ids of the items that have been approved, retired or replaced at some time.
pub async fn ever_decided(connection: &mut AnyConnection) -> Result<HashSet<String>> {
    let select = sqlx::query_scalar("SELECT DISTINCT id FROM crowd_items WHERE state NOT IN ('pending', 'withdrawn')");
    Ok(HashSet::from_iter(select.fetch_all(connection).await?))
}

/// Adds an item, or a new state of one.
pub async fn put(connection: &mut AnyConnection, item: &Item) -> Result<()> {
    let insert = "INSERT INTO crowd_items (revision, id, text, state, origin, reason, successor, author) \
        VALUES ((SELECT COALESCE(MAX(revision), 0) + 1 FROM crowd_items), $1, $2, $3, $4, $5, $6, $7)";
    let successor = item.successor.as_deref().unwrap_or_default();
    let author = item.author.as_deref().unwrap_or_default();
    let values = [&item.id, &item.text, item.state.name(), item.origin.name(), &item.reason, successor, author];
    values.into_iter().fold(sqlx::query(insert), |query, value| query.bind(value)).execute(connection).await?;
    Ok(())
}
