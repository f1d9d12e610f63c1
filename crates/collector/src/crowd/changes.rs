//! What a decision or its undoing comes to: changes to store, or a refusal.

use crate::error::Result;
use crate::ledger::items;
use crate::ledger::placements::{self, Placement};
use askfew_study::crowd::Item;
use askfew_study::error::quoted;
use askfew_study::survey::Crowd;
use serde::{Deserialize, Serialize};
use sqlx::AnyConnection;

/// Why a decision cannot be carried out.
#[derive(Debug, thiserror::Error)]
pub enum Refused {
    #[error("there is no item {}", quoted(.0))]
    NoSuchItem(String),
    #[error("the answer {} does not count towards {}", quoted(answer), quoted(item))]
    NoSuchAnswer { answer: String, item: String },
    #[error("choose at least one answer")]
    NoAnswers,
    #[error("{} is under `fixed` in survey.toml; change it there", quoted(.0))]
    Fixed(String),
    #[error("{} is in the bank already", quoted(.0))]
    AlreadyThere(String),
    #[error("choose another item than this one")]
    IntoItself,
    #[error("contact details were cut from this text; reword it without the gap")]
    HasGap,
    #[error("an item has from 1 to {} characters", Crowd::MAX_ITEM_LENGTH)]
    Length,
    #[error("this cannot be undone, because {} has been changed since", quoted(.0))]
    ChangedSince(String),
}

#[derive(Default)]
pub(super) struct Changes {
    pub items: Vec<Item>,
    pub placements: Vec<Placement>,
}

impl From<Vec<Item>> for Changes {
    fn from(items: Vec<Item>) -> Self {
        Self { items, placements: Vec::new() }
    }
}

impl Changes {
    pub async fn store(&self, connection: &mut AnyConnection) -> Result<()> {
        for item in &self.items {
            items::put(connection, item).await?;
        }
        for placement in &self.placements {
            placements::put(connection, placement).await?;
        }
        Ok(())
    }
}

/// A moment in the bank's history.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Revisions {
    pub items: i64,
    pub placements: i64,
}

impl Revisions {
    pub async fn now(connection: &mut AnyConnection) -> Result<Self> {
        Ok(Self { items: items::revision(connection).await?, placements: placements::revision(connection).await? })
    }
}

/// Names the changes that some decisions made.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Receipt {
    pub(super) before: Revisions,
    pub(super) after: Revisions,
}
