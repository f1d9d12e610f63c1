//! Items, the texts that they came from, and what pages are told about them.

use askfew_engine::id_of;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// An item is named by its wording, so that new wording is a new item. No question's id has a colon.
pub fn item_id(text: &str) -> String {
    format!("crowd:{}", &id_of(text)[..12])
}

pub fn is_item_id(id: &str) -> bool {
    id.starts_with("crowd:")
}

/// Stands for the wording of an item whose author was erased.
pub const ERASED: &str = "[erased]";

/// An enum that is stored and shown by name.
macro_rules! named {
    ($name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $name { $($(#[$doc])* #[serde(rename = $text)] $variant,)* }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

named!(State {
    /// Waits for the researcher. No other respondent has seen it.
    Pending = "pending",
    Active = "active",
    Retired = "retired",
    /// Merged into its successor, or reworded as it. It keeps its own ratings.
    Replaced = "replaced",
    /// As if it had never been: its making was undone, or its answers were gathered into other themes.
    Withdrawn = "withdrawn",
});

named!(Origin {
    Seed = "seed",
    /// Rated by everyone.
    Fixed = "fixed",
    Researcher = "researcher",
    Respondent = "respondent",
});

named!(Verdict {
    Queued = "queued",
    /// Became an item, and passed every filter.
    New = "new",
    /// Became an item that needs review whatever `admit` says.
    Held = "held",
    /// Joined an item that was already there.
    Same = "same",
    Rejected = "rejected",
});

#[expect(clippy::derivable_impls, reason = "the macro derives the same traits for each enum")]
impl Default for Verdict {
    fn default() -> Self {
        Self::Queued
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Item {
    pub id: String,
    pub text: String,
    pub state: State,
    pub origin: Origin,
    /// Why it was held for review.
    pub reason: String,
    pub successor: Option<String>,
    /// The interview whose words these are.
    #[serde(skip)]
    pub author: Option<String>,
}

impl Item {
    pub fn new(text: &str, state: State, origin: Origin) -> Self {
        let text = text.trim();
        Self {
            id: item_id(text),
            text: text.into(),
            state,
            origin,
            reason: String::new(),
            successor: None,
            author: None,
        }
    }

    pub fn is_erased(&self) -> bool {
        self.text == ERASED
    }

    /// Whether the researcher sees it.
    pub fn is_listed(&self) -> bool {
        !self.is_erased() && self.state != State::Withdrawn
    }
}

/// For each id, the item that now stands for it after any merges and rewordings.
pub fn current_items(items: &[Item]) -> FxHashMap<&str, &Item> {
    let by_id: FxHashMap<_, _> = items.iter().map(|item| (item.id.as_str(), item)).collect();
    let current = |item| {
        let chain = std::iter::successors(Some(item), |item: &&Item| by_id.get(item.successor.as_deref()?).copied());
        chain.take(items.len()).last().unwrap_or(item)
    };
    items.iter().map(|item| (item.id.as_str(), current(item))).collect()
}

/// What to tell the researcher if an erasure, which turned one bank into the other, took approved items with it.
pub fn erasure_notice(before: &[Item], after: &[Item]) -> Option<String> {
    let count = |items: &[Item]| items.iter().filter(|item| item.state == State::Active).count();
    let lost = count(before).checked_sub(count(after)).filter(|&lost| lost > 0)?;
    Some(format!(
        "{} in the erased words left the bank. Anyone else's suggestions of the same wait for review again",
        crate::counted(lost, "approved crowd item")
    ))
}

/// What a page draws from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    pub snapshot: u32,
    pub items: Vec<Offer>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub id: String,
    pub text: String,
    /// The chance of being among one respondent's items.
    pub chance: f64,
}
