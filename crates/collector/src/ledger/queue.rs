//! Texts that wait for a verdict. A worker leases one, so another takes over if it dies.

use super::{now, present};
use crate::error::Result;
use askfew_text::Outcome;
use sqlx::{AnyConnection, AnyPool};
use std::collections::HashSet;
use std::time::Duration;

pub const LEASE: Duration = Duration::from_secs(6);

#[derive(Debug, Clone)]
pub struct Text {
    pub id: String,
    pub interview: String,
    pub question: String,
    pub text: String,
}

impl Text {
    /// The same text has the same id, whether it comes ahead of its record or in it.
    pub fn new(interview: &str, question: &str, text: &str) -> Self {
        // PostgreSQL cannot store a NUL.
        let text = text.replace('\0', " ").trim().to_owned();
        let id = askfew_engine::id_of(&format!("{interview}\n{question}\n{text}"));
        Self { id, interview: interview.into(), question: question.into(), text }
    }
}

#[derive(Clone, Copy)]
pub enum Urgency {
    /// It goes ahead of any backlog.
    RespondentWaits,
    Backlog,
}

/// What a respondent is to rate as their own.
pub enum OwnWording {
    /// The verdict is still to come.
    Unread,
    NoItem,
    Ready(String),
}

impl OwnWording {
    /// The respondent's own `words` stand in while the verdict is to come.
    pub fn or_words(self, words: String) -> Option<String> {
        match self {
            Self::Unread => Some(words),
            Self::NoItem => None,
            Self::Ready(wording) => Some(wording),
        }
    }
}

/// Passes over repeats and the erased.
pub async fn add(connection: &mut AnyConnection, text: &Text, received: i64, urgency: Urgency) -> Result<()> {
    let insert = "INSERT INTO crowd_texts (id, interview, question, text, received) SELECT $1, $2, $3, $4, $5 \
        WHERE NOT EXISTS (SELECT 1 FROM erased WHERE id = $2) ON CONFLICT DO NOTHING";
    let insert = sqlx::query(insert).bind(&text.id).bind(&text.interview).bind(&text.question).bind(&text.text);
    if insert.bind(received).execute(&mut *connection).await?.rows_affected() > 0 {
        let turn = match urgency {
            // The newest of those waiting goes first, since the oldest have given up.
            Urgency::RespondentWaits => -received,
            Urgency::Backlog => received,
        };
        let insert = sqlx::query("INSERT INTO crowd_queue (id, turn, lease, attempts) VALUES ($1, $2, 0, 0)");
        insert.bind(&text.id).bind(turn).execute(connection).await?;
    }
    Ok(())
}

fn lease_end() -> i64 {
    now() + LEASE.as_micros() as i64
}

/// The next text, with the number of times that it has now been taken.
pub async fn claim(pool: &AnyPool) -> Result<Option<(Text, i64)>> {
    let next = "SELECT t.id, interview, question, text FROM crowd_queue AS q JOIN crowd_texts AS t ON t.id = q.id \
        WHERE lease < $1 ORDER BY turn LIMIT 1";
    while let Some((id, interview, question, text)) = sqlx::query_as(next).bind(now()).fetch_optional(pool).await? {
        let text = Text { id, interview, question, text };
        let take = "UPDATE crowd_queue SET lease = $1, attempts = attempts + 1 WHERE id = $2 AND lease < $3 RETURNING attempts";
        let take = sqlx::query_scalar(take).bind(lease_end()).bind(&text.id).bind(now());
        if let Some(attempts) = take.fetch_all(pool).await?.pop() {
            return Ok(Some((text, attempts)));
        }
    }
    Ok(None)
}

pub async fn renew(pool: &AnyPool, id: &str) -> Result<()> {
    sqlx::query("UPDATE crowd_queue SET lease = $1 WHERE id = $2").bind(lease_end()).bind(id).execute(pool).await?;
    Ok(())
}

/// Stores the verdict, and says whether it stands: the text may have been erased, or have one already.
pub async fn settle(connection: &mut AnyConnection, id: &str, outcome: &Outcome) -> Result<bool> {
    let wording = outcome.wording.as_deref().unwrap_or_default();
    let item = outcome.mentions.first().map_or("", |mention| &mention.item);
    let insert = "INSERT INTO crowd_verdicts (id, verdict, reason, wording, item) \
        SELECT id, $2, $3, $4, $5 FROM crowd_texts WHERE id = $1 ON CONFLICT DO NOTHING";
    let insert =
        sqlx::query(insert).bind(id).bind(outcome.verdict.name()).bind(&outcome.reason).bind(wording).bind(item);
    let stands = insert.execute(&mut *connection).await?.rows_affected() > 0;
    sqlx::query("DELETE FROM crowd_queue WHERE id = $1").bind(id).execute(connection).await?;
    Ok(stands)
}

pub async fn wording(pool: &AnyPool, id: &str) -> Result<OwnWording> {
    let select = "SELECT COALESCE((SELECT wording FROM crowd_verdicts WHERE id = $1), '') \
        WHERE NOT EXISTS (SELECT 1 FROM crowd_queue WHERE id = $1)";
    let stored = sqlx::query_scalar(select).bind(id).fetch_optional(pool).await?;
    Ok(stored.map_or(OwnWording::Unread, |wording| present(wording).map_or(OwnWording::NoItem, OwnWording::Ready)))
}

pub async fn answer_ids(connection: &mut AnyConnection) -> Result<HashSet<String>> {
    Ok(HashSet::from_iter(sqlx::query_scalar("SELECT id FROM crowd_texts").fetch_all(connection).await?))
}

pub async fn length(pool: &AnyPool) -> Result<i64> {
    Ok(sqlx::query_scalar("SELECT COUNT(*) FROM crowd_queue").fetch_one(pool).await?)
}

/// An interview's texts, the oldest first.
pub async fn sent_by(pool: &AnyPool, interview: &str) -> Result<Vec<Text>> {
    let select = "SELECT id, question, text FROM crowd_texts WHERE interview = $1 ORDER BY received";
    let rows = sqlx::query_as(select).bind(interview).fetch_all(pool).await?;
    Ok(rows.into_iter().map(|(id, question, text)| Text { id, interview: interview.into(), question, text }).collect())
}
