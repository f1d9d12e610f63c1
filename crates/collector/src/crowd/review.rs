//! What the researcher's decisions do to the bank.

use askfew_study::crowd::{Item, Origin, State, item_id};
use askfew_study::error::quoted;
use askfew_study::survey::Crowd;
use askfew_text::{REMOVED, tidy};
use serde::Deserialize;
use std::collections::{HashMap, HashSet};

const DROPPED: &str = "it was taken out of survey.toml";

/// An item is named by its id or by its exact wording.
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
}

fn find<'a>(bank: &'a [Item], name: &str) -> Option<&'a Item> {
    let id = item_id(name.trim());
    bank.iter().find(|item| (item.id == name || item.id == id) && !item.is_erased())
}

fn fit_wording(text: &str) -> Result<String, String> {
    let text = tidy(text);
    if text.contains(REMOVED) {
        Err("contact details were cut from this text; reword it without the gap".into())
    } else if text.is_empty() || text.chars().count() > Crowd::MAX_ITEM_LENGTH {
        Err(format!("an item has from 1 to {} characters", Crowd::MAX_ITEM_LENGTH))
    } else {
        Ok(text)
    }
}

impl Decision {
    /// The items that change, as they will then be.
    pub(super) fn changes(&self, bank: &[Item]) -> Result<Vec<Item>, String> {
        let named = |name: &str| find(bank, name).ok_or_else(|| format!("there is no item {}", quoted(name)));
        let movable = |name: &str| match named(name)? {
            item if item.origin == Origin::Fixed && item.state == State::Active => {
                Err(format!("{} is under `fixed` in survey.toml; change it there", quoted(&item.text)))
            }
            item => Ok(item),
        };
        let moved = |item: &Item, state, successor: Option<&Item>| {
            // Otherwise the next start would drop it again.
            let origin = if item.reason == DROPPED { Origin::Researcher } else { item.origin };
            let reason = if item.reason == DROPPED { String::new() } else { item.reason.clone() };
            Item { state, origin, reason, successor: successor.map(|next| next.id.clone()), ..item.clone() }
        };
        let approved = |text: &str, origin, author: Option<String>| match find(bank, text) {
            Some(item) => moved(item, State::Active, None),
            None => Item { author, ..Item::new(text, State::Active, origin) },
        };
        Ok(match self {
            Self::Approve { item } => {
                let item = named(item)?;
                fit_wording(&item.text)?;
                vec![moved(item, State::Active, None)]
            }
            Self::Retire { item } => vec![moved(movable(item)?, State::Retired, None)],
            Self::Reopen { item } => vec![moved(movable(item)?, State::Pending, None)],
            Self::Add { text } => vec![approved(&fit_wording(text)?, Origin::Researcher, None)],
            Self::Reword { item, text } => {
                let old = movable(item)?;
                let origin = if old.origin == Origin::Respondent { old.origin } else { Origin::Researcher };
                let new = approved(&fit_wording(text)?, origin, old.author.clone());
                let replaced = (new.id != old.id).then(|| moved(old, State::Replaced, Some(&new)));
                [new].into_iter().chain(replaced).collect()
            }
            Self::Merge { item, into } => {
                let (item, into) = (movable(item)?, named(into)?.current(bank));
                if item.id == into.id {
                    return Err("an item cannot be merged into itself".into());
                }
                vec![moved(item, State::Replaced, Some(into))]
            }
        })
    }
}

/// The changes that bring the bank into line with the survey's seeds and fixed items. A seed that the
/// researcher has retired stays so.
pub(super) fn seeding(crowd: &Crowd, bank: &[Item]) -> Vec<Item> {
    let known: HashMap<_, _> = bank.iter().map(|item| (&item.id, item)).collect();
    let fixed = crowd.fixed.iter().map(|text| Item::new(text, State::Active, Origin::Fixed));
    let seeds = crowd.seeds.iter().map(|text| Item::new(text, State::Active, Origin::Seed));
    let mut listed = HashSet::new();
    let mut changes: Vec<_> = (fixed.chain(seeds).filter(|item| listed.insert(item.id.clone())))
        .filter(|item| known.get(&item.id).is_none_or(|old| old.origin != item.origin || old.reason == DROPPED))
        .collect();
    let dropped = |item: &&Item| {
        matches!(item.origin, Origin::Seed | Origin::Fixed) && item.state == State::Active && !listed.contains(&item.id)
    };
    let retired = |item: &Item| Item { state: State::Retired, reason: DROPPED.into(), ..item.clone() };
    changes.extend(bank.iter().filter(dropped).map(retired));
    changes
}

/// The bank as it will be once it has the survey's seeds and fixed items, less what was erased.
pub fn seeded(crowd: &Crowd, bank: Vec<Item>) -> Vec<Item> {
    let changes = seeding(crowd, &bank);
    // The last state of an item is the one in force.
    let latest: indexmap::IndexMap<_, _> =
        bank.into_iter().chain(changes).map(|item| (item.id.clone(), item)).collect();
    latest.into_values().filter(|item| !item.is_erased()).collect()
}
