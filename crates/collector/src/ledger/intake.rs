//! Taking texts and ratings out of stored records. Storing a record only notes that it came.

use super::queue::{self, Text};
use super::{damaged, erase, items, locked, snapshots};
use crate::error::Result;
use crate::sql::placeholders;
use askfew_study::crowd::{ERASED, counted};
use askfew_study::record::{Answer, Record, Via};
use askfew_study::survey::Crowd;
use askfew_study::version::Version;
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

/// What ratings on one scale are filed under.
pub(super) fn scale_name(crowd: &Crowd) -> String {
    serde_json::json!(crowd.codes).to_string()
}

/// Takes in some of the interviews that have arrived. Returns how many ratings they have, and whether
/// there may be more.
pub async fn take_in(pool: &AnyPool) -> Result<(usize, bool)> {
    if sqlx::query("SELECT 1 FROM crowd_inbox LIMIT 1").fetch_optional(pool).await?.is_none() {
        return Ok((0, false));
    }
    let mut transaction = locked(pool).await?;
    let (mut records, more) = next_records(&mut transaction).await?;
    let entries = records.iter_mut().flat_map(|(record, _)| &mut record.log).collect();
    snapshots::verify(&mut transaction, entries).await?;
    let bank = items(&mut transaction).await?;
    let bank: HashMap<_, _> = bank.iter().map(|item| (&item.id, item)).collect();

    let (mut versions, mut ratings) = (HashMap::new(), Vec::new());
    for (record, received) in &records {
        for entry in record.log.iter().filter(|entry| bank.get(&entry.question).is_some_and(|item| item.is_erased())) {
            if let Some(text) = entry.text.as_deref().filter(|&text| text != ERASED) {
                erase::scrub(&mut transaction, &entry.question, text, Some(&record.id)).await?;
            }
        }
        if !versions.contains_key(&record.version) {
            let select = sqlx::query_scalar("SELECT json FROM versions WHERE id = $1").bind(&record.version);
            let json = select.fetch_optional(&mut *transaction).await?;
            versions.insert(&record.version, json.map(Version::parse).transpose()?);
        }
        let version = versions[&record.version].as_ref().filter(|version| record.check(version).is_ok());
        let Some(crowd) = version.and_then(|version| version.survey.crowd.as_ref()).filter(|_| !record.preview) else {
            continue;
        };
        for entry in &record.log {
            let is_open = entry.via == Via::Fixed && crowd.open.iter().any(|open| open.id == entry.question);
            if let Some(Answer::Text(text)) = entry.answer.as_ref().filter(|_| is_open) {
                let text = Text::new(&record.id, &entry.question, text);
                queue::add(&mut transaction, &text, *received, false).await?;
            }
            let value = bank.get(&entry.question).and_then(|item| counted(entry, &record.id, item));
            if let Some((value, chance)) = value.zip(entry.probability).filter(|_| !record.screened_out) {
                ratings.push((&record.id, &entry.question, scale_name(crowd), value, chance));
            }
        }
    }
    for rows in ratings.chunks(ROWS_PER_STATEMENT) {
        let values = placeholders(rows.len(), 5);
        let sql = format!("INSERT INTO crowd_ratings (interview, item, scale, value, chance) VALUES {values}");
        let mut query = sqlx::query(AssertSqlSafe(sql));
        for (interview, item, scale, value, chance) in rows {
            query = query.bind(*interview).bind(*item).bind(scale).bind(value).bind(chance);
        }
        query.execute(&mut *transaction).await?;
    }
    transaction.commit().await?;
    Ok((ratings.len(), more))
}

/// Takes the oldest interviews from the inbox, forgets their ratings, and returns their last records
/// and whether the turn was full.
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
    let parse =
        |(body, received): (String, i64)| Ok((serde_json::from_str(&body).map_err(|_| damaged("record"))?, received));
    Ok((rows.into_iter().map(parse).collect::<Result<_>>()?, ids.len() == INTERVIEWS_PER_TURN))
}
