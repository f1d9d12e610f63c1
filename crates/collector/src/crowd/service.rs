//! Keeps a moderator at work while the collector runs, and holds the newest snapshot ready to send.

use super::{Chances, Moderator};
use crate::error::{Error, Result, log};
use crate::ledger::queue::{self, OwnWording, Text, Urgency};
use crate::ledger::{self, items, snapshots};
use askfew_study::crowd::Snapshot;
use askfew_text::regrouping_is_due;
use axum::body::Bytes;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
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
/// Snapshots are kept for good, so a large bank makes them less often. These are the pauses for each item in it.
const PAUSE_BEFORE_NEW_CHANCES: Duration = Duration::from_millis(10);
const PAUSE_BEFORE_NEW_ITEMS: Duration = Duration::from_millis(1);
/// Chances are worked out again when the ratings have grown by one part in this many.
const RATINGS_GROWTH: usize = 200;
/// After a regrouping the collector rests for this many times as long, so that respondents get most of its time.
const REST_AFTER_REGROUPING: u32 = 3;
const REGROUPING_POLL: Duration = Duration::from_secs(1);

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
    /// The texts read here since the last regrouping.
    ungrouped: AtomicUsize,
}

async fn survive(error: Error) {
    log(format!("crowd questions will try again: {error}"));
    sleep(AFTER_FAILURE).await;
}

impl Service {
    /// The work stops when `tasks` is dropped.
    pub async fn start(moderator: Moderator, tasks: &mut JoinSet<()>) -> Result<Arc<Self>> {
        let published = RwLock::new(Arc::new(moderator.publish(Chances::Renew).await?.into()));
        let service = Arc::new(Self {
            moderator,
            published,
            publishing: Mutex::default(),
            queued: Notify::new(),
            judged: Notify::new(),
            ungrouped: AtomicUsize::new(0),
        });
        if !service.moderator.crowd.open.is_empty() {
            tasks.spawn(service.clone().warm_up());
            for _ in 0..service.moderator.workers() {
                tasks.spawn(service.clone().work());
            }
            tasks.spawn(service.clone().regroup());
        }
        tasks.spawn(service.clone().keep());
        Ok(service)
    }

    pub fn published(&self) -> Arc<Published> {
        self.published.read().expect("no holder panics").clone()
    }

    pub async fn publish(&self, wanted: Chances) -> Result<()> {
        let _turn = self.publishing.lock().await;
        let snapshot = self.moderator.publish(wanted).await?;
        if snapshot != self.published().snapshot {
            let published = Arc::new(snapshot.into());
            *self.published.write().expect("no holder panics") = published;
        }
        Ok(())
    }

    /// The first respondent should not wait for the bank to be indexed. A failure here shows again in `work`.
    async fn warm_up(self: Arc<Self>) {
        for outage in self.moderator.pipeline().await.map(|pipeline| pipeline.outages()).unwrap_or_default() {
            log(format!("{outage}. Suggestions are still collected, and each new one is held for review"));
        }
        drop(self.moderator.indexed().await);
    }

    async fn work(self: Arc<Self>) {
        loop {
            match self.moderator.read_next().await {
                Ok(true) => {
                    self.ungrouped.fetch_add(1, Relaxed);
                    self.judged.notify_waiters();
                }
                Ok(false) => drop(timeout(POLL, self.queued.notified()).await),
                Err(error) => survive(error).await,
            }
        }
    }

    /// Regroups when new texts have been read and the queue is empty, and from time to time during a backlog.
    async fn regroup(self: Arc<Self>) {
        let mut in_all = 0;
        loop {
            sleep(REGROUPING_POLL).await;
            let fresh = self.ungrouped.load(Relaxed);
            let is_idle = async || queue::length(&self.moderator.store.pool).await.is_ok_and(|length| length == 0);
            if fresh == 0 || !(regrouping_is_due(fresh, in_all) || is_idle().await) {
                continue;
            }
            let started = Instant::now();
            match self.moderator.regroup().await {
                Ok(true) => {
                    self.ungrouped.fetch_sub(fresh, Relaxed);
                    in_all += fresh;
                }
                Ok(false) => {}
                Err(error) => survive(error).await,
            }
            sleep(REST_AFTER_REGROUPING * started.elapsed()).await;
        }
    }

    /// Whether texts that were read here have yet to be gathered into themes.
    pub fn is_regrouping(&self) -> bool {
        self.ungrouped.load(Relaxed) > 0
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
        let pool = &self.moderator.store.pool;
        let intake = ledger::take_in(pool).await?;
        pace.fresh += intake.ratings;
        let revision = items::revision(&mut *pool.acquire().await?).await?;
        let newest = snapshots::newest(&mut *pool.acquire().await?).await?;
        let current = &self.published().snapshot;
        let has_rested = |each_item: Duration| pace.last.elapsed() >= each_item * current.items.len() as u32;
        let has_new_ratings = pace.fresh > pace.total / RATINGS_GROWTH && has_rested(PAUSE_BEFORE_NEW_CHANCES);
        let has_new_items = revision != pace.revision && has_rested(PAUSE_BEFORE_NEW_ITEMS);
        if has_new_ratings || has_new_items || newest != current.snapshot {
            self.publish(if has_new_ratings { Chances::Renew } else { Chances::Keep }).await?;
            pace.revision = revision;
            if has_new_ratings || newest != self.published().snapshot.snapshot {
                *pace = Pace { revision, fresh: 0, total: pace.total + pace.fresh, last: Instant::now() };
            }
        }
        Ok(intake.has_more)
    }

    /// Queues a text, and waits for its wording as long as a respondent would.
    pub async fn word(&self, text: &Text) -> Result<OwnWording> {
        let pool = &self.moderator.store.pool;
        let crowd = &self.moderator.crowd;
        let deadline = Instant::now() + Duration::from_secs_f64(crowd.wait_seconds);
        if queue::sent_by(pool, &text.interview).await?.len() < MOST_TRIES * crowd.open.len() {
            let mut transaction = ledger::locked(pool).await?;
            queue::add(&mut transaction, text, ledger::now(), Urgency::RespondentWaits).await?;
            transaction.commit().await?;
            self.queued.notify_one();
        }
        loop {
            let judged = self.judged.notified();
            let wording = queue::wording(pool, &text.id).await?;
            if !matches!(wording, OwnWording::Unread) || Instant::now() >= deadline {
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
