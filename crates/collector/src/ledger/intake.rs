//! Taking texts and ratings out of stored records. Storing a record only notes that it came.

use super::queue::{self, Text, Urgency};
use super::{erase, items, locked, snapshots, version};
use crate::error::Result;
use crate::sql::placeholders;
use askfew_study::crowd::{ERASED, Item, counted};
use askfew_study::record::{Answer, Record, Via};
use askfew_study::survey::Crowd;
use sqlx::{AnyConnection, AnyPool, AssertSqlSafe};
use std::collections::HashMap;

const ROWS_PER_STATEMENT: usize = 64;
const INTERVIEWS_PER_TURN: usize = 256;

/// Called in the transaction that stores the records, so that none is missed.
pub(crate) async fn note_arrivals(connection: &mut AnyConnection, arrivals: &[(i64, String)]) -> Result<()> {
    for rows in arrivals.chunks(ROWS_PER_STATEMENT) {
        let values = placeholders(rows.len(), 2);
        let sql = format!("INSERT INTO crowd_inbox (received, interview) VALUES {values} ON CONFLICT DO NOTHING");
        let query = rows.iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, (at, id)| query.bind(at).bind(id));
        query.execute(&mut *connection).await?;
    }
    Ok(())
}

/// What one turn took in.
#[derive(Default)]
pub struct Intake {
    pub ratings: usize,
    pub has_more: bool,
}

struct RatingRow<'a> {
    interview: &'a str,
    item: &'a str,
    version: &'a str,
    value: f64,
    chance: f64,
}

/// Takes in some of the interviews that have arrived. One that its version could not have made feeds nothing.
pub async fn take_in(pool: &AnyPool) -> Result<Intake> {
    if sqlx::query("SELECT 1 FROM crowd_inbox LIMIT 1").fetch_optional(pool).await?.is_none() {
        return Ok(Intake::default());
    }
    let mut transaction = locked(pool).await?;
    let (mut records, has_more) = next_records(&mut transaction).await?;
    let entries = records.iter_mut().flat_map(|(record, _)| &mut record.log).collect();
    snapshots::verify(&mut transaction, entries).await?;
    let bank = items(&mut transaction).await?;
    let bank: HashMap<_, _> = bank.iter().map(|item| (item.id.as_str(), item)).collect();

    let mut versions = HashMap::new();
    let mut ratings = Vec::new();
    for (record, received) in &records {
        scrub_erased_items(&mut transaction, record, &bank).await?;
        if !versions.contains_key(&record.version) {
            versions.insert(&record.version, version(&mut transaction, &record.version).await?);
        }
        let is_real = !record.preview && !record.replayed;
        let version = versions[&record.version].as_ref().filter(|version| is_real && record.check(version).is_ok());
        if let Some(crowd) = version.and_then(|version| version.survey.crowd.as_ref()) {
            queue_texts(&mut transaction, record, *received, crowd).await?;
            ratings.extend(ratings_in(record, &bank));
        }
    }
    for rows in ratings.chunks(ROWS_PER_STATEMENT) {
        let values = placeholders(rows.len(), 5);
        let sql = format!("INSERT INTO crowd_ratings (interview, item, scale, value, chance) VALUES {values}");
        let mut query = sqlx::query(AssertSqlSafe(sql + " ON CONFLICT DO NOTHING"));
        for row in rows {
            query = query.bind(row.interview).bind(row.item).bind(row.version).bind(row.value).bind(row.chance);
        }
        query.execute(&mut *transaction).await?;
    }
    transaction.commit().await?;
    Ok(Intake { ratings: ratings.len(), has_more })
}

/// A record that comes late may rate an item whose author has been erased meanwhile.
async fn scrub_erased_items(
    connection: &mut AnyConnection,
    record: &Record,
    bank: &HashMap<&str, &Item>,
) -> Result<()> {
    for entry in record.log.iter().filter(|entry| bank.get(&*entry.question).is_some_and(|item| item.is_erased())) {
        if let Some(text) = entry.text.as_deref().filter(|&text| text != ERASED) {
            erase::scrub(connection, &entry.question, text, Some(&record.id)).await?;
        }
    }
    Ok(())
}

async fn queue_texts(connection: &mut AnyConnection, record: &Record, received: i64, crowd: &Crowd) -> Result<()> {
    for entry in &record.log {
        let is_open = entry.via == Via::Fixed && crowd.open.iter().any(|open| open.id == entry.question);
        if let Some(Answer::Text(text)) = entry.answer.as_ref().filter(|_| is_open) {
            queue::add(connection, &Text::new(&record.id, &entry.question, text), received, Urgency::Backlog).await?;
        }
    }
    Ok(())
}

fn ratings_in<'a>(record: &'a Record, bank: &HashMap<&str, &Item>) -> Vec<RatingRow<'a>> {
    let entries = record.log.iter().filter(|_| !record.screened_out);
    let rows = entries.filter_map(|entry| {
        let value = counted(entry, &record.id, bank.get(&*entry.question)?)?;
        let chance = entry.probability?;
        Some(RatingRow { interview: &record.id, item: &entry.question, version: &record.version, value, chance })
    });
    rows.collect()
}

/// Takes the oldest interviews from the inbox, forgets their ratings, and returns their last records
/// and whether the turn was full. A damaged record is passed over: every command that reads it names it.
async fn next_records(connection: &mut AnyConnection) -> Result<(Vec<(Record, i64)>, bool)> {
    let take = "DELETE FROM crowd_inbox WHERE (received, interview) IN \
        (SELECT received, interview FROM crowd_inbox ORDER BY received LIMIT $1) RETURNING interview";
    let ids: Vec<String> =
        sqlx::query_scalar(take).bind(INTERVIEWS_PER_TURN as i64).fetch_all(&mut *connection).await?;
    if ids.is_empty() {
        return Ok((Vec::new(), false));
    }
    let list = placeholders(1, ids.len());
    let forget = sqlx::query(AssertSqlSafe(format!("DELETE FROM crowd_ratings WHERE interview IN {list}")));
    ids.iter().fold(forget, |query, id| query.bind(id)).execute(&mut *connection).await?;
    let select = sqlx::query_as(AssertSqlSafe(format!("SELECT body, received FROM latest WHERE id IN {list}")));
    let rows: Vec<(String, i64)> = ids.iter().fold(select, |query, id| query.bind(id)).fetch_all(connection).await?;
    let parse = |(body, received): (String, i64)| Some((serde_json::from_str(&body).ok()?, received));
    Ok((rows.into_iter().filter_map(parse).collect(), ids.len() == INTERVIEWS_PER_TURN))
}
