//! Removing an erased respondent's words, wherever they have gone.

use super::{items, put};
use crate::error::Result;
use askfew_study::crowd::{ERASED, Item, State};
use sqlx::AnyConnection;

/// The caller holds the lock. Returns whether the interview had sent any text.
pub(crate) async fn erase(connection: &mut AnyConnection, interview: &str) -> Result<bool> {
    let mut found = false;
    for delete in [
        "DELETE FROM crowd_queue WHERE id IN (SELECT id FROM crowd_texts WHERE interview = $1)",
        "DELETE FROM crowd_verdicts WHERE id IN (SELECT id FROM crowd_texts WHERE interview = $1)",
        "DELETE FROM crowd_texts WHERE interview = $1",
        "DELETE FROM crowd_ratings WHERE interview = $1",
    ] {
        found |= sqlx::query(delete).bind(interview).execute(&mut *connection).await?.rows_affected() > 0;
    }
    let authored = sqlx::query_as("SELECT DISTINCT id, text FROM crowd_items WHERE author = $1").bind(interview);
    let authored: Vec<(String, String)> = authored.fetch_all(&mut *connection).await?;
    let bank = if authored.is_empty() { Vec::new() } else { items(connection).await? };
    for (id, text) in authored {
        let Some(item) = bank.iter().find(|item| item.id == id) else { continue };
        // Words that someone else has given too, or that the researcher has adopted, are not this person's alone.
        let heir = "SELECT interview FROM crowd_verdicts AS v JOIN crowd_texts AS t ON t.id = v.id \
            WHERE LOWER(wording) = LOWER($1) ORDER BY received LIMIT 1";
        let heir: Option<String> = sqlx::query_scalar(heir).bind(&text).fetch_optional(&mut *connection).await?;
        let stays = heir.is_some() || (item.author.is_none() && !item.is_erased());
        let update = sqlx::query("UPDATE crowd_items SET text = $1, author = $2 WHERE id = $3 AND author = $4");
        let update = update.bind(if stays { &text } else { ERASED }).bind(heir.unwrap_or_default());
        update.bind(&id).bind(interview).execute(&mut *connection).await?;
        if !stays && !item.is_erased() {
            let (text, reason) = (ERASED.into(), "its author was erased".into());
            let state = if item.state == State::Replaced { State::Replaced } else { State::Retired };
            put(connection, &Item { text, state, reason, author: None, ..item.clone() }).await?;
        }
        let shown = sqlx::query("SELECT 1 FROM crowd_items WHERE id = $1 AND state = 'active' LIMIT 1").bind(&id);
        if !stays && shown.fetch_optional(&mut *connection).await?.is_some() {
            scrub(connection, &id, &text, None).await?;
        }
    }
    Ok(found)
}

/// Takes an item's wording out of the records that rate it, of one interview or of all. The ratings stay.
pub(super) async fn scrub(connection: &mut AnyConnection, item: &str, text: &str, only: Option<&str>) -> Result<()> {
    let update = match only {
        Some(_) => "UPDATE records SET body = REPLACE(body, $1, $2) WHERE body LIKE $3 AND id = $4",
        None => "UPDATE records SET body = REPLACE(body, $1, $2) WHERE body LIKE $3",
    };
    let field = |text: &str| format!("\"text\":{}", serde_json::json!(text));
    let update = sqlx::query(update).bind(field(text)).bind(field(ERASED)).bind(format!("%\"{item}\"%"));
    only.into_iter().fold(update, |query, id| query.bind(id)).execute(connection).await?;
    Ok(())
}
