//! A study's bank at work: texts get verdicts, decisions are carried out, and snapshots are published.

use super::review::{Decision, seeding};
use crate::error::Result;
use crate::ledger::queue::{self, Text};
use crate::ledger::{self, snapshots};
use crate::store::Store;
use askfew_engine::stream;
use askfew_study::crowd::{Allocation, Item, Offer, Origin, Snapshot, State, Verdict, item_id};
use askfew_study::folder::Study;
use askfew_study::survey::{Admit, Crowd};
use askfew_text::{Draft, Pipeline};
use std::path::PathBuf;
use std::sync::Arc;
use tokio::sync::OnceCell;

/// A text that has been in the hands of this many workers when they died goes to the researcher instead.
const MOST_ATTEMPTS: i64 = 4;
/// Calls to a server mostly wait, so several run at once.
const SERVER_WORKERS: usize = 4;

pub struct Moderator {
    pub(super) store: Store,
    pub(super) crowd: Crowd,
    folder: PathBuf,
    pub(super) pipeline: OnceCell<Arc<Pipeline>>,
}

/// Runs slow work on a thread that does not hold up the end of the process.
pub(super) async fn detached<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, result) = tokio::sync::oneshot::channel();
    std::thread::Builder::new().spawn(move || drop(sender.send(job())))?;
    Ok(result.await.map_err(std::io::Error::other)?)
}

impl Moderator {
    /// None if the survey has no crowd block. Its seeds join the bank, and no model is loaded yet.
    pub async fn open(study: &Study, store: &Store) -> Result<Option<Self>> {
        let Some(crowd) = study.survey.crowd.clone() else { return Ok(None) };
        let moderator = Self { store: store.clone(), crowd, folder: study.folder.clone(), pipeline: OnceCell::new() };
        let mut transaction = ledger::locked(&store.pool).await?;
        for item in seeding(&moderator.crowd, &ledger::items(&mut transaction).await?) {
            ledger::put(&mut transaction, &item).await?;
        }
        transaction.commit().await?;
        Ok(Some(moderator))
    }

    pub(super) fn workers(&self) -> usize {
        if self.crowd.pipeline.server.is_some() { SERVER_WORKERS } else { 1 }
    }

    /// Loads the models on first use.
    pub(super) async fn pipeline(&self) -> Result<Arc<Pipeline>> {
        let load = || {
            let (store, crowd, folder) = (self.store.clone(), self.crowd.clone(), self.folder.clone());
            let (runtime, most) = (tokio::runtime::Handle::current(), i64::from(crowd.pipeline.max_calls));
            let allowance = move || runtime.block_on(ledger::count_call(&store.pool)).is_ok_and(|calls| calls <= most);
            detached(move || Arc::new(Pipeline::load(&crowd, &folder, Box::new(allowance))))
        };
        self.pipeline.get_or_try_init(load).await.cloned()
    }

    /// Takes in the records that have arrived, and returns the number of texts that wait for a verdict.
    pub async fn take_in(&self) -> Result<i64> {
        while ledger::take_in(&self.store.pool).await?.1 {}
        queue::length(&self.store.pool).await
    }

    /// Works until the queue has nothing left for it, and calls `done` after each text.
    pub async fn drain(&self, done: impl Fn()) -> Result<()> {
        self.pipeline().await?;
        let work = |_| async {
            while self.step().await? {
                done();
            }
            Ok(())
        };
        futures_util::future::try_join_all((0..self.workers()).map(work)).await.map(drop)
    }

    /// Gives the next text its verdict. False if there was none to take.
    pub(super) async fn step(&self) -> Result<bool> {
        let pipeline = self.pipeline().await?;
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
            result = self.judge(pipeline, &text, attempts) => result.map(|()| true),
        }
    }

    async fn judge(&self, pipeline: Arc<Pipeline>, text: &Text, attempts: i64) -> Result<()> {
        let mut drafted = (attempts > MOST_ATTEMPTS).then(|| Draft::unread(&text.text));
        // The models run outside the lock. If the bank changes meanwhile, the draft is set against it again.
        loop {
            let revision = ledger::revision(&mut *self.store.pool.acquire().await?).await?;
            let mut bank = self.store.crowd_items().await?;
            bank.retain(|item| !item.is_erased());
            let has_room = bank.iter().filter(|item| item.state == State::Active).count() < Crowd::MAX_ITEMS;
            let admits = self.crowd.admit == Admit::Auto && has_room;
            let (pipeline, own) = (pipeline.clone(), text.clone());
            let (outcome, draft) = detached(move || {
                let draft = drafted.unwrap_or_else(|| pipeline.draft(&own.text, &own.question, None, &bank));
                (pipeline.place(&draft, &bank), draft)
            })
            .await?;
            let mut transaction = ledger::locked(&self.store.pool).await?;
            let candidate = outcome.candidate();
            if candidate.is_some() && ledger::revision(&mut transaction).await? != revision {
                drafted = Some(draft);
                continue;
            }
            let item = outcome.item.as_deref().or(outcome.unfit.as_deref()).map(item_id).unwrap_or_default();
            let details = [&outcome.reason, outcome.wording.as_deref().unwrap_or_default(), &item];
            let stands = queue::settle(&mut transaction, &text.id, outcome.verdict, details).await?;
            if let Some(candidate) = candidate.filter(|_| stands) {
                let passed = outcome.verdict == Verdict::New;
                let state = if passed && admits { State::Active } else { State::Pending };
                let (reason, author) = (if passed { "" } else { &outcome.reason }.into(), Some(text.interview.clone()));
                ledger::put(
                    &mut transaction,
                    &Item { reason, author, ..Item::new(candidate, state, Origin::Respondent) },
                )
                .await?;
            }
            return Ok(transaction.commit().await?);
        }
    }

    /// Carries out all of the decisions or none. Returns the items that changed.
    pub async fn decide(&self, decisions: &[Decision]) -> Result<std::result::Result<Vec<Item>, String>> {
        let mut transaction = ledger::locked(&self.store.pool).await?;
        let (mut bank, mut changed) = (ledger::items(&mut transaction).await?, Vec::new());
        for decision in decisions {
            let changes = match decision.changes(&bank) {
                Ok(changes) => changes,
                Err(cause) => return Ok(Err(cause)),
            };
            for item in changes {
                ledger::put(&mut transaction, &item).await?;
                bank.retain(|other| other.id != item.id);
                bank.push(item.clone());
                changed.push(item);
            }
        }
        transaction.commit().await?;
        Ok(Ok(changed))
    }

    /// The newest snapshot. A new one is made if the items on offer have changed, or, with `reweigh`, if
    /// the ratings have moved their chances.
    pub async fn publish(&self, mut reweigh: bool) -> Result<Snapshot> {
        let offered =
            |items: Vec<Item>| items.into_iter().filter(|item| item.state == State::Active).collect::<Vec<_>>();
        loop {
            let (number, published) = {
                let mut connection = self.store.pool.acquire().await?;
                let number = snapshots::newest(&mut connection).await?;
                (number, snapshots::chances(&mut connection, number).await?)
            };
            let items = offered(self.store.crowd_items().await?);
            let snapshot = |snapshot, chances: snapshots::Chances| {
                let offer = |(item, (id, chance)): (&Item, _)| Offer { id, text: item.text.clone(), chance };
                Snapshot { snapshot, items: items.iter().zip(chances).map(offer).collect() }
            };
            let same_items = published.iter().map(|(id, _)| id).eq(items.iter().map(|item| &item.id));
            let chances = if same_items && !reweigh { published.clone() } else { self.chances(&items).await? };
            if chances == published {
                return Ok(snapshot(number, chances));
            }
            let mut transaction = ledger::locked(&self.store.pool).await?;
            if snapshots::newest(&mut transaction).await? != number {
                // Another collector has just done the work.
                reweigh = false;
            } else if offered(ledger::items(&mut transaction).await?) == items {
                let number = snapshots::add(&mut transaction, &chances).await?;
                transaction.commit().await?;
                return Ok(snapshot(number, chances));
            }
        }
    }

    async fn chances(&self, items: &[Item]) -> Result<snapshots::Chances> {
        let (known, allocation) = (ledger::tallies(&self.store.pool, &self.crowd).await?, Allocation::of(&self.crowd));
        let is_drawn = |item: &Item| item.origin != Origin::Fixed;
        let tallies: Vec<_> = items
            .iter()
            .filter(|item| is_drawn(item))
            .map(|item| known.get(&item.id).copied().unwrap_or_default())
            .collect();
        // Seeded by the ratings, so that every collector finds the same chances.
        let seed = tallies.iter().map(|tally| tally.count as u64).sum();
        let mut drawn = detached(move || allocation.chances(&tallies, &mut stream(seed, 0))).await?.into_iter();
        let chance = |item: &Item| is_drawn(item).then(|| drawn.next()).flatten().unwrap_or(1.0);
        Ok(items.iter().map(|item| item.id.clone()).zip(items.iter().map(chance)).collect())
    }
}
