//! Which items each answer counts towards. Each change adds a row, so every earlier placement can be had again.

use super::{damaged, present};
use crate::error::Result;
use askfew_study::crowd::{Mention, Submission, Verdict};
use sqlx::AnyConnection;
use std::collections::HashMap;
use std::ops::RangeInclusive;

#[derive(Debug, Clone, PartialEq)]
pub struct Placement {
    /// The answer's id.
    pub answer: String,
    pub mentions: Vec<Mention>,
    pub by_hand: bool,
}

impl From<&Submission> for Placement {
    fn from(answer: &Submission) -> Self {
        Self { answer: answer.id.clone(), mentions: answer.mentions.clone(), by_hand: answer.moved_by_hand }
    }
}

/// Rises whenever an answer is placed.
pub async fn revision(connection: &mut AnyConnection) -> Result<i64> {
    Ok(sqlx::query_scalar("SELECT COALESCE(MAX(number), 0) FROM crowd_placements").fetch_one(connection).await?)
}

pub async fn put(connection: &mut AnyConnection, placement: &Placement) -> Result<()> {
    let insert = "INSERT INTO crowd_placements (number, answer, mentions, by_hand) \
        VALUES ((SELECT COALESCE(MAX(number), 0) + 1 FROM crowd_placements), $1, $2, $3)";
    let mentions = serde_json::to_string(&placement.mentions).expect("a mention has only string keys");
    let insert = sqlx::query(insert).bind(&placement.answer).bind(mentions).bind(i64::from(placement.by_hand));
    insert.execute(connection).await?;
    Ok(())
}

/// The answers that these revisions placed, by id, as the last of them left each.
pub async fn changed_in(
    connection: &mut AnyConnection,
    revisions: RangeInclusive<i64>,
) -> Result<HashMap<String, Placement>> {
    let select =
        "SELECT answer, mentions, by_hand FROM crowd_placements WHERE number BETWEEN $1 AND $2 ORDER BY number";
    let rows: Vec<(String, String, i64)> =
        sqlx::query_as(select).bind(revisions.start()).bind(revisions.end()).fetch_all(connection).await?;
    let placement = |(answer, mentions, by_hand): (String, String, i64)| {
        let mentions = serde_json::from_str(&mentions).map_err(|_| damaged("placement"))?;
        Ok((answer.clone(), Placement { answer, mentions, by_hand: by_hand != 0 }))
    };
    rows.into_iter().map(placement).collect()
}

/// Every answer to an open question, in order of arrival.
pub async fn submissions(connection: &mut AnyConnection) -> Result<Vec<Submission>> {
    submissions_as_of(connection, i64::MAX).await
}

/// The same, placed as they were at a revision.
pub async fn submissions_as_of(connection: &mut AnyConnection, revision: i64) -> Result<Vec<Submission>> {
    let select = "SELECT t.id, interview, question, text, COALESCE(verdict, 'queued'), COALESCE(reason, ''), \
        COALESCE(wording, ''), COALESCE(item, '') FROM crowd_texts AS t LEFT JOIN crowd_verdicts AS v ON v.id = t.id \
        ORDER BY received, t.id";
    type Row = (String, String, String, String, String, String, String, String);
    let rows: Vec<Row> = sqlx::query_as(select).fetch_all(&mut *connection).await?;
    let mut placements = changed_in(connection, 0..=revision).await?;
    let mut submissions = Vec::new();
    for (id, interview, question, text, verdict, reason, wording, item) in rows {
        let placement = placements.remove(&id);
        let moved_by_hand = placement.as_ref().is_some_and(|placement| placement.by_hand);
        let of_verdict = || Vec::from_iter(present(item).map(|item| Mention::new(item, 1.0)));
        submissions.push(Submission {
            id,
            interview,
            question,
            text,
            verdict: Verdict::named(&verdict).ok_or_else(|| damaged("verdict"))?,
            reason,
            wording: present(wording),
            mentions: placement.map_or_else(of_verdict, |placement| placement.mentions),
            moved_by_hand,
            left_out: false,
        });
    }
    Ok(submissions)
}
