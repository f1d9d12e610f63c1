//! Snapshots: the approved items with their chances of being drawn.

use super::Moderator;
use super::moderator::detached;
use crate::error::{Error, Result};
use crate::ledger::{self, items, ratings, snapshots};
use askfew_engine::stream;
use askfew_folder::{read_text, write_bytes};
use askfew_study::crowd::{Allocation, Item, Offer, Origin, Snapshot, State};

/// In the study's folder, and in version control: the number of a snapshot that the study's database has. A copy of
/// the folder without that database would otherwise start a new bank from the seeds, and say nothing.
const BANK_FILE: &str = "crowd-bank";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Chances {
    /// Worked out again only if the items on offer have changed.
    Keep,
    /// Worked out again from the ratings so far.
    Renew,
}

fn on_offer(items: Vec<Item>) -> Vec<Item> {
    items.into_iter().filter(|item| item.state == State::Active).collect()
}

impl Moderator {
    pub(super) async fn require_own_bank(&self) -> Result<()> {
        let path = self.study.path(BANK_FILE);
        let Some(number) = read_text(&path).ok().and_then(|text| text.lines().last()?.trim().parse().ok()) else {
            return Ok(());
        };
        if snapshots::exists(&mut *self.store.pool.acquire().await?, number).await? {
            return Ok(());
        }
        Err(Error::BankElsewhere { name: self.store.address.name.clone(), file: path.display().to_string() })
    }

    /// Notes in the folder that the study cannot do without this snapshot.
    fn note_bank(&self, snapshot: u32) -> askfew_study::Result<()> {
        let text =
            format!("# The crowd's items are in the study's database. This number says which database.\n{snapshot}\n");
        write_bytes(&self.study.path(BANK_FILE), text.as_bytes())
    }

    /// A snapshot for a static site. Its ratings will count only in a database that has it.
    pub async fn publish_for_site(&self) -> Result<Snapshot> {
        let snapshot = self.publish(Chances::Renew).await?;
        self.note_bank(snapshot.snapshot)?;
        Ok(snapshot)
    }

    /// The newest snapshot. A new one is made if any chance has changed.
    pub async fn publish(&self, mut wanted: Chances) -> Result<Snapshot> {
        loop {
            let (number, published, items) = {
                let connection = &mut *self.store.pool.acquire().await?;
                let number = snapshots::newest(connection).await?;
                (number, snapshots::chances(connection, number).await?, on_offer(items::all(connection).await?))
            };
            let has_same_items = published.iter().map(|(id, _)| id).eq(items.iter().map(|item| &item.id));
            let chances = match has_same_items && wanted == Chances::Keep {
                true => published.clone(),
                false => self.chances(&items).await?,
            };
            if chances == published {
                return Ok(self.snapshot(number, &items, chances));
            }
            let mut transaction = ledger::locked(&self.store.pool).await?;
            if snapshots::newest(&mut transaction).await? != number {
                // Another collector has just done the work.
                wanted = Chances::Keep;
            } else if on_offer(items::all(&mut transaction).await?) == items {
                let number = snapshots::add(&mut transaction, &chances).await?;
                transaction.commit().await?;
                return Ok(self.snapshot(number, &items, chances));
            }
        }
    }

    fn snapshot(&self, number: u32, items: &[Item], chances: snapshots::Chances) -> Snapshot {
        let goes_beyond_seeds = items.iter().any(|item| matches!(item.origin, Origin::Respondent | Origin::Researcher));
        if goes_beyond_seeds && !self.study.path(BANK_FILE).exists() {
            // A collector's folder may be read-only.
            drop(self.note_bank(number));
        }
        let offer = |(item, (id, chance)): (&Item, _)| Offer { id, text: item.text.clone(), chance };
        Snapshot { snapshot: number, items: items.iter().zip(chances).map(offer).collect() }
    }

    async fn chances(&self, items: &[Item]) -> Result<snapshots::Chances> {
        let known = ratings::sums(&mut *self.store.pool.acquire().await?, &self.crowd).await?;
        let is_drawn = |item: &&Item| item.origin != Origin::Fixed;
        let sums: Vec<_> =
            items.iter().filter(is_drawn).map(|item| known.get(&item.id).copied().unwrap_or_default()).collect();
        // Seeded by the ratings, so that every collector finds the same chances.
        let seed = sums.iter().map(|item| item.count as u64).sum();
        let allocation = Allocation::of(&self.crowd);
        let mut drawn = detached(move || allocation.chances(&sums, &mut stream(seed, 0))).await?.into_iter();
        let chance = |item: &Item| is_drawn(&item).then(|| drawn.next()).flatten().unwrap_or(1.0);
        Ok(items.iter().map(|item| item.id.clone()).zip(items.iter().map(chance)).collect())
    }
}
