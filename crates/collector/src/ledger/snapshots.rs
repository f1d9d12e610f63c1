//! The chances that pages have drawn from. They hold no wording, so erasure has no need to touch them.

use super::{damaged, now};
use crate::error::Result;
use askfew_study::record::{Entry, Via};
use sqlx::AnyConnection;
use std::collections::{BTreeMap, HashMap};

/// Items' ids with their chances.
pub type Chances = Vec<(String, f64)>;

/// The newest snapshot's number, or 0.
pub async fn newest(connection: &mut AnyConnection) -> Result<u32> {
    let select = sqlx::query_scalar::<_, i64>("SELECT COALESCE(MAX(number), 0) FROM crowd_snapshots");
    Ok(select.fetch_one(connection).await? as u32)
}

pub async fn exists(connection: &mut AnyConnection, number: u32) -> Result<bool> {
    let select = sqlx::query("SELECT 1 FROM crowd_snapshots WHERE number = $1").bind(i64::from(number));
    Ok(number == 0 || select.fetch_optional(connection).await?.is_some())
}

/// Empty if there is no such snapshot.
pub async fn chances(connection: &mut AnyConnection, number: u32) -> Result<Chances> {
    let select = sqlx::query_scalar("SELECT chances FROM crowd_snapshots WHERE number = $1").bind(i64::from(number));
    let json: Option<String> = select.fetch_optional(connection).await?;
    json.map_or(Ok(Vec::new()), |json| serde_json::from_str(&json).map_err(|_| damaged("snapshot")))
}

/// Numbers follow the clock, so one from another database or a restored backup is not taken for one of ours.
pub async fn add(connection: &mut AnyConnection, chances: &Chances) -> Result<u32> {
    let number = (newest(connection).await? + 1).max((now() / 1_000_000) as u32);
    let insert = sqlx::query("INSERT INTO crowd_snapshots (number, chances) VALUES ($1, $2)");
    insert.bind(i64::from(number)).bind(serde_json::json!(chances).to_string()).execute(connection).await?;
    Ok(number)
}

/// Replaces the probability that each drawn item's entry claims with its snapshot's, or with none.
pub async fn verify(connection: &mut AnyConnection, entries: Vec<&mut Entry>) -> Result<()> {
    let mut by_snapshot = BTreeMap::<_, Vec<_>>::new();
    for entry in entries.into_iter().filter(|entry| entry.via == Via::Crowd) {
        by_snapshot.entry(entry.snapshot.unwrap_or(0)).or_default().push(entry);
    }
    for (number, entries) in by_snapshot {
        let known: HashMap<_, _> = chances(connection, number).await?.into_iter().collect();
        for entry in entries {
            entry.probability = known.get(&entry.question).copied().filter(|&chance| chance > 0.0);
        }
    }
    Ok(())
}
