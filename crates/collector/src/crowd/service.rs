//! Keeps a moderator at work while the collector runs, and holds the newest snapshot ready to send.

use super::Moderator;
use crate::error::{Error, Result};
use crate::ledger::queue::{self, Text};
use crate::ledger::{self, snapshots};
use askfew_study::crowd::Snapshot;
use axum::body::Bytes;
use std::io::Write;
use std::sync::{Arc, RwLock};
use std::time::Duration;
use tokio::sync::{Mutex, Notify};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

/// How often the database is asked what other collectors and commands have done.
const POLL: Duration = Duration::from_millis(200);
const AFTER_FAILURE: Duration = Duration::from_secs(2);
/// The most texts that one interview may send ahead of its record for each open question.
const MOST_TRIES: usize = 5;

pub struct Published {
    pub snapshot: Snapshot,
    pub json: Bytes,
    pub gzipped: Bytes,
}

impl From<Snapshot> for Published {
    fn from(snapshot: Snapshot) -> Self {
        let json = serde_json::to_vec(&snapshot).expect("a snapshot has only string keys");
        Self { snapshot, gzipped: crate::reply::gzip(&json).into(), json: json.into() }
    }
}

pub struct Service {
    pub moderator: Moderator,
    published: RwLock<Arc<Published>>,
    /// Keeps an older snapshot from overwriting a newer one.
    publishing: Mutex<()>,
    queued: Notify,
    judged: Notify,
}

async fn survive(error: Error) {
    let _ = writeln!(std::io::stderr(), "error: crowd questions will try again: {error}");
    sleep(AFTER_FAILURE).await;
}

impl Service {
    /// The work stops when `tasks` is dropped.
    pub async fn start(moderator: Moderator, tasks: &mut JoinSet<()>) -> Result<Arc<Self>> {
        let published = RwLock::new(Arc::new(moderator.publish(true).await?.into()));
        let service = Arc::new(Self {
            moderator,
            published,
            publishing: Mutex::default(),
            queued: Notify::new(),
            judged: Notify::new(),
        });
        for _ in 0..if service.moderator.crowd.open.is_empty() { 0 } else { service.moderator.workers() } {
            tasks.spawn(service.clone().work());
        }
        tasks.spawn(service.clone().keep());
        Ok(service)
    }

    pub fn published(&self) -> Arc<Published> {
        self.published.read().expect("no holder panics").clone()
    }

    pub async fn publish(&self, reweigh: bool) -> Result<()> {
        let _turn = self.publishing.lock().await;
        let snapshot = self.moderator.publish(reweigh).await?;
        if snapshot != self.published().snapshot {
            let published = Arc::new(snapshot.into());
            *self.published.write().expect("no holder panics") = published;
        }
        Ok(())
    }

    async fn work(self: Arc<Self>) {
        loop {
            match self.moderator.step().await {
                Ok(true) => self.judged.notify_waiters(),
                Ok(false) => drop(timeout(POLL, self.queued.notified()).await),
                Err(error) => survive(error).await,
            }
        }
    }

    async fn keep(self: Arc<Self>) {
        let mut pace = Pace { revision: -1, fresh: 0, total: 0, last: Instant::now() };
        loop {
            match self.catch_up(&mut pace).await {
                Ok(true) => {}
                Ok(false) => sleep(POLL).await,
                Err(error) => survive(error).await,
            }
        }
    }

    /// Returns whether a backlog of records remains.
    async fn catch_up(&self, pace: &mut Pace) -> Result<bool> {
        let (ratings, more) = ledger::take_in(&self.moderator.store.pool).await?;
        pace.fresh += ratings;
        let (revision, newest) = {
            let mut connection = self.moderator.store.pool.acquire().await?;
            (ledger::revision(&mut connection).await?, snapshots::newest(&mut connection).await?)
        };
        let current = &self.published().snapshot;
        // Snapshots are kept for good, so a large bank or a long study makes them less often.
        let rested =
            |each_item: u64| pace.last.elapsed() >= Duration::from_millis(each_item * current.items.len() as u64);
        let reweigh = pace.fresh > pace.total / 200 && rested(10);
        if reweigh || newest != current.snapshot || (revision != pace.revision && rested(1)) {
            self.publish(reweigh).await?;
            pace.revision = revision;
            if reweigh || newest != self.published().snapshot.snapshot {
                (pace.total, pace.fresh, pace.last) = (pace.total + pace.fresh, 0, Instant::now());
            }
        }
        Ok(more)
    }

    /// Queues a text and waits as long as a respondent would for its wording, which is none if it makes
    /// no item. The outer none means that the verdict is still to come.
    pub async fn word(&self, text: &Text) -> Result<Option<Option<String>>> {
        let (store, crowd) = (&self.moderator.store.pool, &self.moderator.crowd);
        let deadline = Instant::now() + Duration::from_secs_f64(crowd.wait_seconds);
        if queue::sent_by(store, &text.interview).await?.len() < MOST_TRIES * crowd.open.len() {
            let mut transaction = ledger::locked(store).await?;
            queue::add(&mut transaction, text, ledger::now(), true).await?;
            transaction.commit().await?;
            self.queued.notify_one();
        }
        loop {
            let judged = self.judged.notified();
            let wording = queue::wording(store, &text.id).await?;
            if wording.is_some() || Instant::now() >= deadline {
                return Ok(wording);
            }
            drop(timeout(POLL, judged).await);
        }
    }
}

/// What a collector has seen since it last published.
struct Pace {
    revision: i64,
    /// Ratings taken in since then, and before.
    fresh: usize,
    total: usize,
    last: Instant,
}
