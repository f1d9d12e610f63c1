//! Undoing decisions. Items and placements keep their history, so this puts back what was there, and refuses if
//! anyone has changed it since.

use super::changes::{Changes, Receipt, Refused};
use super::{Moderator, Themes};
use crate::error::Result;
use crate::ledger::placements::{self, Placement};
use crate::ledger::{self, items};
use askfew_study::crowd::{Item, Mention, State, Submission};
use std::collections::HashMap;

/// What the decisions changed, as they left it.
struct Made {
    items: Vec<Item>,
    placements: HashMap<String, Placement>,
}

impl Moderator {
    pub async fn undo(&self, Receipt { before, after }: Receipt) -> Result<std::result::Result<(), Refused>> {
        let mut transaction = ledger::locked(&self.store.pool).await?;
        let connection = &mut *transaction;
        let made = Made {
            items: items::changed_in(connection, before.items.saturating_add(1)..=after.items).await?,
            placements: placements::changed_in(connection, before.placements.saturating_add(1)..=after.placements)
                .await?,
        };
        let then = Themes {
            items: items::changed_in(connection, 0..=before.items).await?,
            answers: placements::submissions_as_of(connection, before.placements).await?,
        };
        let now = Themes { items: items::all(connection).await?, answers: placements::submissions(connection).await? };
        match reversal(&made, &then, &now) {
            Ok(changes) => changes.store(connection).await?,
            Err(refused) => return Ok(Err(refused)),
        }
        transaction.commit().await?;
        Ok(Ok(()))
    }
}

fn reversal(made: &Made, then: &Themes, now: &Themes) -> std::result::Result<Changes, Refused> {
    let mut changes = Changes::default();
    let earlier: HashMap<_, _> = then.answers.iter().map(|answer| (&answer.id, answer)).collect();
    // An answer that has been erased since is in neither list.
    let mut answers: Vec<Submission> = now.answers.clone();
    for answer in &mut answers {
        let Some((placed, was)) = made.placements.get(&answer.id).zip(earlier.get(&answer.id)) else { continue };
        if Placement::from(&*answer) != *placed {
            return Err(Refused::ChangedSince(answer.text.clone()));
        }
        *answer = (*was).clone();
        changes.placements.push(Placement::from(*was));
    }
    for item in &made.items {
        if item.is_erased() || !now.items.contains(item) {
            return Err(Refused::ChangedSince(item.text.clone()));
        }
        match then.items.iter().find(|was| was.id == item.id && was.is_listed()) {
            Some(was) => changes.items.push(was.clone()),
            None => unmake(item, made, now, &answers, &mut changes)?,
        }
    }
    Ok(changes)
}

/// Takes back an item that the decisions made. Answers that have joined it since go to the item that it replaced.
/// If there is none, it stays for them, and waits for review.
fn unmake(
    item: &Item,
    made: &Made,
    now: &Themes,
    answers: &[Submission],
    changes: &mut Changes,
) -> std::result::Result<(), Refused> {
    let is_predecessor = |other: &&Item| other.successor.as_ref() == Some(&item.id);
    if now.items.iter().filter(is_predecessor).any(|other| !made.items.contains(other)) {
        return Err(Refused::ChangedSince(item.text.clone()));
    }
    let mut joined = answers.iter().filter(|answer| answer.mentions.iter().any(|mention| mention.item == item.id));
    let state = match made.items.iter().find(is_predecessor) {
        Some(predecessor) => {
            for answer in joined {
                let mut placement = Placement::from(answer);
                let own = placement.mentions.iter_mut().filter(|mention| mention.item == item.id);
                own.for_each(|mention| *mention = Mention::new(predecessor.id.clone(), mention.fit));
                changes.placements.push(placement);
            }
            State::Withdrawn
        }
        None if joined.next().is_some() => State::Pending,
        None => State::Withdrawn,
    };
    changes.items.push(Item { state, ..item.clone() });
    Ok(())
}
