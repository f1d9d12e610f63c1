//! Removing an erased respondent's words, wherever they have gone, and leaving other people's suggestions whole.

use super::{items, placements};
use crate::error::Result;
use askfew_study::crowd::{ERASED, Item, Members, Origin, State, Submission};
use sqlx::AnyConnection;

/// Shown with the item that takes over from an erased one.
const SUCCESSOR_REASON: &str = "it stands in for an item whose author was erased";

/// The caller holds the lock. Returns whether the interview had sent any text.
pub(crate) async fn erase(connection: &mut AnyConnection, interview: &str) -> Result<bool> {
    let mut found = false;
    for delete in [
        "DELETE FROM crowd_queue WHERE id IN (SELECT id FROM crowd_texts WHERE interview = $1)",
        "DELETE FROM crowd_verdicts WHERE id IN (SELECT id FROM crowd_texts WHERE interview = $1)",
        // The row stays, or its number could be given out again.
        "UPDATE crowd_placements SET answer = '', mentions = '[]' \
         WHERE answer IN (SELECT id FROM crowd_texts WHERE interview = $1)",
        "DELETE FROM crowd_texts WHERE interview = $1",
        "DELETE FROM crowd_ratings WHERE interview = $1",
    ] {
        found |= sqlx::query(delete).bind(interview).execute(&mut *connection).await?.rows_affected() > 0;
    }
    let authored = sqlx::query_as("SELECT DISTINCT id, text FROM crowd_items WHERE author = $1").bind(interview);
    let authored: Vec<(String, String)> = authored.fetch_all(&mut *connection).await?;
    if authored.is_empty() {
        return Ok(found);
    }
    let bank = items(connection).await?;
    let submissions = placements::submissions(connection).await?;
    let members = Members::of_each(&bank, &submissions);
    for (id, text) in authored {
        let Some(item) = bank.iter().find(|item| item.id == id) else { continue };
        let others = members.get(id.as_str()).map_or(&[][..], |members| &members.answers);
        let fate = fate(item, &text, others, &bank, &submissions);
        let (text_left, author_left) = match fate {
            Fate::Stays { author } => (text.as_str(), author),
            Fate::Goes => (ERASED, ""),
        };
        let update = sqlx::query("UPDATE crowd_items SET text = $1, author = $2 WHERE id = $3 AND author = $4");
        update.bind(text_left).bind(author_left).bind(&id).bind(interview).execute(&mut *connection).await?;
        if fate == Fate::Goes {
            remove(connection, item, &text, others, &bank).await?;
        }
    }
    Ok(found)
}

#[derive(Clone, Copy, PartialEq)]
enum Fate<'a> {
    /// The words are not this person's alone. `author` is empty if they are the researcher's.
    Stays {
        author: &'a str,
    },
    Goes,
}

fn fate<'a>(item: &Item, text: &str, others: &[&Submission], bank: &[Item], submissions: &'a [Submission]) -> Fate<'a> {
    let sought = text.to_lowercase();
    let wrote_it = |answer: &&Submission| {
        answer.wording.as_ref().is_some_and(|wording| wording.to_lowercase() == sought)
            || answer.text.to_lowercase().contains(&sought)
    };
    // A rewording is the researcher's, but keeps its author in case it repeats their words.
    let mut earlier = bank.iter().take_while(|old| old.id != item.id);
    let is_reworded = earlier.any(|old| old.successor.as_ref() == Some(&item.id) && old.author == item.author);
    match submissions.iter().find(wrote_it) {
        Some(heir) => Fate::Stays { author: &heir.interview },
        None if item.author.is_none() && !item.is_erased() => Fate::Stays { author: "" },
        None if is_reworded && !others.is_empty() => Fate::Stays { author: "" },
        None => Fate::Goes,
    }
}

/// Takes an item out of use. Other answers that count towards it go back for review, under the words of one of them.
async fn remove(
    connection: &mut AnyConnection,
    item: &Item,
    text: &str,
    others: &[&Submission],
    bank: &[Item],
) -> Result<()> {
    let mut erased = Item { text: ERASED.into(), reason: "its author was erased".into(), author: None, ..item.clone() };
    if matches!(item.state, State::Active | State::Pending) {
        erased.state = State::Retired;
    }
    if let Some((heir, wording)) = others.iter().find_map(|answer| Some((answer, answer.wording.as_ref()?))) {
        let state = if item.state == State::Retired { State::Retired } else { State::Pending };
        let mut successor = Item::new(wording, state, Origin::Respondent);
        successor.reason = SUCCESSOR_REASON.into();
        successor.author = Some(heir.interview.clone());
        if !bank.iter().any(|known| known.id == successor.id && known.is_listed() && known.successor.is_none()) {
            items::put(connection, &successor).await?;
        }
        erased.state = State::Replaced;
        erased.successor = Some(successor.id);
    }
    if !item.is_erased() {
        items::put(connection, &erased).await?;
    }
    let shown = sqlx::query("SELECT 1 FROM crowd_items WHERE id = $1 AND state = 'active' LIMIT 1").bind(&item.id);
    if shown.fetch_optional(&mut *connection).await?.is_some() {
        scrub(connection, &item.id, text, None).await?;
    }
    Ok(())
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
