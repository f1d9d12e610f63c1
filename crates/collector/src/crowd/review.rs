//! What the researcher's decisions do to the bank.

use super::changes::{Changes, Receipt, Refused, Revisions};
use super::seeds::DROPPED;
use super::{Moderator, Themes};
use crate::error::Result;
use crate::ledger::placements::{self, Placement};
use crate::ledger::{self, items};
use askfew_study::crowd::{Item, Members, Mention, Origin, State, Submission, current_items, item_id};
use askfew_study::survey::Crowd;
use askfew_text::{Pipeline, REMOVED, tidy};
use serde::{Deserialize, Serialize};

/// The fit of an answer that the researcher moved. It belongs, but need not be typical.
const FIT_OF_A_MOVED_ANSWER: f32 = 0.5;

/// An item is named by its id or by its wording, and an answer by its id.
#[derive(Debug, Clone, Deserialize)]
#[serde(tag = "action", rename_all = "lowercase", deny_unknown_fields)]
pub enum Decision {
    Approve {
        item: String,
    },
    Retire {
        item: String,
    },
    /// Sends an item back to the review queue.
    Reopen {
        item: String,
    },
    /// Approves new wording as a new item. The old one keeps its ratings.
    Reword {
        item: String,
        text: String,
    },
    Merge {
        item: String,
        into: String,
    },
    Add {
        text: String,
    },
    /// Takes some of an item's answers into a new one, which waits for review.
    Split {
        item: String,
        text: String,
        answers: Vec<String>,
    },
    /// Takes answers from an item to another, or to none.
    Move {
        item: String,
        into: Option<String>,
        answers: Vec<String>,
    },
}

#[derive(Debug, Serialize)]
pub struct Decided {
    /// Those that changed, as they now are.
    pub items: Vec<Item>,
    pub undo: Receipt,
}

impl Moderator {
    /// Carries out all of the decisions or none.
    pub async fn decide(&self, decisions: &[Decision]) -> Result<std::result::Result<Decided, Refused>> {
        let mut transaction = ledger::locked(&self.store.pool).await?;
        let before = Revisions::now(&mut transaction).await?;
        let mut themes = Themes { items: items::all(&mut transaction).await?, answers: Vec::new() };
        let mut changed = Vec::new();
        for decision in decisions {
            if matches!(decision, Decision::Split { .. } | Decision::Move { .. }) {
                themes.answers = placements::submissions(&mut transaction).await?;
            }
            let changes = match themes.changes(decision) {
                Ok(changes) => changes,
                Err(refused) => return Ok(Err(refused)),
            };
            changes.store(&mut transaction).await?;
            for item in changes.items {
                themes.items.retain(|other| other.id != item.id);
                themes.items.push(item.clone());
                changed.push(item);
            }
        }
        let undo = Receipt { before, after: Revisions::now(&mut transaction).await? };
        transaction.commit().await?;
        Ok(Ok(Decided { items: changed, undo }))
    }
}

fn fit_wording(text: &str) -> std::result::Result<String, Refused> {
    let text = tidy(text);
    if text.contains(REMOVED) {
        Err(Refused::HasGap)
    } else if text.is_empty() || text.chars().count() > Crowd::MAX_ITEM_LENGTH {
        Err(Refused::Length)
    } else {
        Ok(text)
    }
}

/// What wordings share if they differ only in case, spacing or a closing point.
fn folded(text: &str) -> String {
    text.trim_end_matches(['.', '!', ' ']).to_lowercase().split_whitespace().collect()
}

fn moved(item: &Item, state: State, successor: Option<&Item>) -> Item {
    let mut item = Item { state, successor: successor.map(|next| next.id.clone()), ..item.clone() };
    // Otherwise the next start would drop it again.
    if item.reason == DROPPED {
        item.origin = Origin::Researcher;
        item.reason.clear();
    }
    item
}

impl Themes {
    /// The item with this id or these very words, or else one that differs only in case or spacing.
    pub fn named(&self, name: &str) -> std::result::Result<&Item, Refused> {
        let id = item_id(name.trim());
        let exact = self.items.iter().find(|item| item.is_listed() && (item.id == name || item.id == id));
        exact.or_else(|| self.worded_like(name, None)).ok_or_else(|| Refused::NoSuchItem(name.into()))
    }

    fn worded_like(&self, text: &str, besides: Option<&Item>) -> Option<&Item> {
        let sought = folded(text);
        let alike =
            self.items.iter().filter(|item| item.is_listed() && Some(*item) != besides && folded(&item.text) == sought);
        alike.min_by_key(|item| (item.state != State::Active, item.text != text))
    }

    fn current<'a>(&'a self, item: &Item) -> std::result::Result<&'a Item, Refused> {
        let current = current_items(&self.items).get(item.id.as_str()).copied();
        current.filter(|current| current.is_listed()).ok_or_else(|| Refused::NoSuchItem(item.text.clone()))
    }

    /// The answers that count towards an item, the most typical first.
    pub fn answers_of(&self, item: &Item) -> Vec<&Submission> {
        Members::of_each(&self.items, &self.answers).remove(item.id.as_str()).unwrap_or_default().answers
    }

    /// The ids of an item's answers that would be better placed under another name.
    pub fn better_under(&self, item: &Item, name: &str, pipeline: &Pipeline) -> Vec<String> {
        let answers = self.answers_of(item);
        let texts: Vec<_> = answers.iter().map(|answer| answer.text.as_str()).collect();
        let preferring = answers.iter().zip(pipeline.prefer(&texts, name, &item.text));
        preferring.filter(|&(_, prefers)| prefers).map(|(answer, _)| answer.id.clone()).collect()
    }

    fn changes(&self, decision: &Decision) -> std::result::Result<Changes, Refused> {
        let movable = |name: &str| match self.named(name)? {
            item if item.origin == Origin::Fixed && item.state == State::Active => {
                Err(Refused::Fixed(item.text.clone()))
            }
            item => Ok(item),
        };
        Ok(match decision {
            Decision::Approve { item } => {
                let item = self.named(item)?;
                fit_wording(&item.text)?;
                vec![moved(item, State::Active, None)].into()
            }
            Decision::Retire { item } => vec![moved(movable(item)?, State::Retired, None)].into(),
            Decision::Reopen { item } => vec![moved(movable(item)?, State::Pending, None)].into(),
            Decision::Add { text } => vec![self.added(&fit_wording(text)?)?].into(),
            Decision::Reword { item, text } => self.reworded(movable(item)?, &fit_wording(text)?).into(),
            Decision::Merge { item, into } => {
                let item = movable(item)?;
                let into = self.current(self.named(into)?)?;
                if item.id == into.id {
                    return Err(Refused::IntoItself);
                }
                vec![moved(item, State::Replaced, Some(into))].into()
            }
            Decision::Split { item, text, answers } => {
                let text = fit_wording(text)?;
                let is_in_use = |known: &&Item| matches!(known.state, State::Active | State::Pending);
                let known = self.worded_like(&text, None);
                let new = match known {
                    Some(known) => moved(known, State::Pending, None),
                    None => Item::new(&text, State::Pending, Origin::Researcher),
                };
                let placements = self.moves(self.named(item)?, Some(&new), answers)?;
                Changes { items: Vec::from_iter(known.filter(is_in_use).is_none().then_some(new)), placements }
            }
            Decision::Move { item, into, answers } => {
                let into = into.as_ref().map(|into| self.current(self.named(into)?)).transpose()?;
                Changes { items: Vec::new(), placements: self.moves(self.named(item)?, into, answers)? }
            }
        })
    }

    fn added(&self, text: &str) -> std::result::Result<Item, Refused> {
        match self.worded_like(text, None) {
            Some(known) if known.state == State::Active && known.text != text => {
                Err(Refused::AlreadyThere(known.text.clone()))
            }
            Some(known) => Ok(moved(known, State::Active, None)),
            None => Ok(Item::new(text, State::Active, Origin::Researcher)),
        }
    }

    fn reworded(&self, old: &Item, text: &str) -> Vec<Item> {
        if old.text == text {
            return vec![moved(old, State::Active, None)];
        }
        // The words of an item that is in use stay as they are, and this one joins it.
        let is_taken = |known: &&Item| known.text == text || known.state == State::Active;
        let new = match self.worded_like(text, Some(old)).filter(is_taken) {
            Some(known) => moved(known, State::Active, None),
            None => {
                let origin = if old.origin == Origin::Respondent { old.origin } else { Origin::Researcher };
                Item { author: old.author.clone(), ..Item::new(text, State::Active, origin) }
            }
        };
        let replaced = moved(old, State::Replaced, Some(&new));
        vec![new, replaced]
    }

    fn moves(&self, from: &Item, into: Option<&Item>, ids: &[String]) -> std::result::Result<Vec<Placement>, Refused> {
        if ids.is_empty() {
            return Err(Refused::NoAnswers);
        }
        if into.is_some_and(|into| into.id == from.id) {
            return Err(Refused::IntoItself);
        }
        let current = current_items(&self.items);
        let is_of = |mention: &Mention, item: &Item| current.get(&*mention.item).is_some_and(|now| now.id == item.id);
        let members: std::collections::HashMap<_, _> =
            self.answers_of(from).into_iter().map(|one| (&one.id, one)).collect();
        let placement = |id: &String| {
            let unknown = || Refused::NoSuchAnswer { answer: id.clone(), item: from.text.clone() };
            let mut mentions = members.get(id).ok_or_else(unknown)?.mentions.clone();
            let place = mentions.iter().position(|mention| is_of(mention, from)).unwrap_or(0);
            mentions.retain(|mention| !is_of(mention, from));
            if let Some(into) = into.filter(|into| !mentions.iter().any(|mention| mention.item == into.id)) {
                mentions.insert(place, Mention::new(into.id.clone(), FIT_OF_A_MOVED_ANSWER));
            }
            Ok(Placement { answer: id.clone(), mentions, by_hand: true })
        };
        ids.iter().map(placement).collect()
    }
}
