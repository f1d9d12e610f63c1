//! Giving texts their verdicts, and gathering them into themes.
//!
//! The models run outside the lock, on the bank as of one revision. What they find is stored only if it still holds.

use super::Moderator;
use super::moderator::{Indexed, detached};
use crate::error::Result;
use crate::ledger::placements::{self, Placement};
use crate::ledger::queue::{self, Text};
use crate::ledger::{self, items};
use askfew_study::crowd::{Item, State, Submission};
use askfew_study::survey::{Crowd, Mode};
use askfew_text::{Bank, Draft, Pipeline, Regrouping, regrouping_is_due};
use sqlx::AnyConnection;
use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A text that has been in the hands of this many workers when they died goes to the researcher instead.
const MOST_ATTEMPTS: i64 = 4;
/// Calls to a server mostly wait, so several run at once.
const SERVER_WORKERS: usize = 4;

impl Moderator {
    pub(super) fn workers(&self) -> usize {
        if self.crowd.pipeline.server.is_some() { SERVER_WORKERS } else { 1 }
    }

    /// Works until the queue has nothing left for it, and calls `done` after each text.
    pub async fn drain(&self, done: impl Fn()) -> Result<()> {
        let mut in_all = 0;
        loop {
            let in_round = AtomicUsize::new(0);
            let work = |_| async {
                while !regrouping_is_due(in_round.load(Relaxed), in_all) && self.read_next().await? {
                    in_round.fetch_add(1, Relaxed);
                    done();
                }
                Result::Ok(())
            };
            futures_util::future::try_join_all((0..self.workers()).map(work)).await?;
            if in_round.load(Relaxed) == 0 {
                return Ok(());
            }
            in_all += in_round.into_inner();
            self.regroup().await?;
        }
    }

    /// Gives the next text its verdict. False if there was none to take.
    pub(super) async fn read_next(&self) -> Result<bool> {
        self.pipeline().await?;
        let Some((text, attempts)) = queue::claim(&self.store.pool).await? else { return Ok(false) };
        let hold = async {
            loop {
                tokio::time::sleep(queue::LEASE / 3).await;
                // A lapsed lease costs only repeated work, since one verdict alone can stand.
                drop(queue::renew(&self.store.pool, &text.id).await);
            }
        };
        tokio::select! {
            result = hold => result,
            result = self.judge(&text, attempts) => result.map(|()| true),
        }
    }

    async fn judge(&self, text: &Text, attempts: i64) -> Result<()> {
        let pipeline = self.pipeline().await?;
        let mut drafted = (attempts > MOST_ATTEMPTS).then(|| Draft::unread(&text.text));
        loop {
            let Indexed { revision, bank } = self.indexed().await?;
            let read = {
                let pipeline = pipeline.clone();
                let bank = bank.clone();
                let text = text.clone();
                let drafted = drafted.take();
                detached(move || {
                    let draft = drafted.unwrap_or_else(|| pipeline.draft(&text.text, &text.question, None, &bank));
                    (pipeline.place(&draft, &bank), draft)
                })
            };
            // A text that makes the pipeline fail must not stop those behind it.
            let (outcome, draft) = read.await.unwrap_or_else(|_| {
                let draft = Draft::unread(&text.text);
                (pipeline.place(&draft, &bank), draft)
            });
            let mut transaction = ledger::locked(&self.store.pool).await?;
            if !outcome.mentions.is_empty() && items::revision(&mut transaction).await? != revision {
                drafted = Some(draft);
                continue;
            }
            if queue::settle(&mut transaction, &text.id, &outcome).await? {
                for item in outcome.new_items {
                    let item = Item { author: Some(text.interview.clone()), ..item };
                    items::put(&mut transaction, &admitted(item, &pipeline, &bank)).await?;
                }
                let placement = Placement { answer: text.id.clone(), mentions: outcome.mentions, by_hand: false };
                placements::put(&mut transaction, &placement).await?;
            }
            return Ok(transaction.commit().await?);
        }
    }

    /// Gathers the answers that wait for review into themes. False if that has to be tried again, because a model
    /// was out of reach or the researcher made a decision meanwhile.
    pub async fn regroup(&self) -> Result<bool> {
        if self.crowd.mode == Mode::Claim {
            return Ok(true);
        }
        let pipeline = self.pipeline().await?;
        let (placed, answers, decided) = {
            let connection = &mut *self.store.pool.acquire().await?;
            let placed = placements::revision(connection).await?;
            (placed, placements::submissions(connection).await?, items::ever_decided(connection).await?)
        };
        let Indexed { revision, bank } = self.indexed().await?;
        let found = {
            let pipeline = pipeline.clone();
            let bank = bank.clone();
            detached(move || (pipeline.regroup(&bank, &answers, &decided), answers))
        };
        let Ok((Ok(regrouping), answers)) = found.await else { return Ok(false) };

        let mut transaction = ledger::locked(&self.store.pool).await?;
        let since = Since::read(&mut transaction, revision, placed).await?;
        if since.overtakes(&regrouping, &answers, &bank) {
            return Ok(false);
        }
        let newly_mentioned: HashSet<_> =
            since.placements.iter().flat_map(|one| &one.mentions).map(|one| &one.item).collect();
        for item in regrouping.items {
            let is_in_use = newly_mentioned.contains(&item.id);
            if item.state != State::Withdrawn && !since.items.iter().any(|new| new.id == item.id) {
                items::put(&mut transaction, &admitted(item, &pipeline, &bank)).await?;
            } else if item.state == State::Withdrawn && !is_in_use {
                items::put(&mut transaction, &item).await?;
            }
        }
        for (index, mentions) in regrouping.moves {
            placements::put(
                &mut transaction,
                &Placement { answer: answers[index].id.clone(), mentions, by_hand: false },
            )
            .await?;
        }
        transaction.commit().await?;
        Ok(true)
    }
}

/// Puts a new item straight into the bank, if the study allows that and there is room.
fn admitted(item: Item, pipeline: &Pipeline, bank: &Bank) -> Item {
    let has_room = || bank.items().filter(|item| item.state == State::Active).count() < Crowd::MAX_ITEMS;
    if pipeline.admits(&item) && has_room() { Item { state: State::Active, ..item } } else { item }
}

/// What was stored while a regrouping was worked out.
struct Since {
    items: Vec<Item>,
    placements: Vec<Placement>,
    /// The answers that are still there.
    answers: HashSet<String>,
}

impl Since {
    async fn read(connection: &mut AnyConnection, item_revision: i64, placement_revision: i64) -> Result<Self> {
        Ok(Self {
            items: items::changed_in(connection, item_revision + 1..=i64::MAX).await?,
            placements: placements::changed_in(connection, placement_revision + 1..=i64::MAX)
                .await?
                .into_values()
                .collect(),
            answers: queue::answer_ids(connection).await?,
        })
    }

    /// New answers do no harm, but a decision, an erasure or another collector's regrouping may.
    fn overtakes(&self, regrouping: &Regrouping, answers: &[Submission], bank: &Bank) -> bool {
        let moved: HashSet<_> = regrouping.moves.iter().map(|&(index, _)| &answers[index].id).collect();
        self.items.iter().any(|item| bank.get(&item.id).is_some_and(Item::is_listed) || !item.is_listed())
            || self.placements.iter().any(|placement| placement.by_hand || moved.contains(&placement.answer))
            || answers.iter().any(|answer| !self.answers.contains(&answer.id))
    }
}
