//! How full each quota is. A collector holds each quota's members in memory, and reads only the records that have
//! come since it last looked, whether through it, another collector or an import.

use super::versions::Versions;
use crate::error::Result;
use crate::store::{Finish, Store};
use askfew_folder::Study;
use askfew_study::project::Exclusions;
use askfew_study::quota::quotas_met;
use askfew_study::version::Version;
use serde::Serialize;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::Mutex;

/// A record is stamped before it is committed, and by another machine's clock, so each look goes back this far.
const OVERLAP_MICROSECONDS: i64 = 120_000_000;
const IDS_PER_STATEMENT: usize = 500;
/// A look that takes longer than this is followed by a rest, during which its counts are given.
const QUICK_LOOK: Duration = Duration::from_millis(50);
/// The rest is this many times as long as the look, so that counting takes a small share of a busy collector's time.
const REST: u32 = 10;
const LONGEST_REST: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, Serialize)]
pub(super) struct QuotaCount {
    pub id: String,
    pub limit: u32,
    pub count: usize,
}

impl QuotaCount {
    pub fn is_full(&self) -> bool {
        self.count >= self.limit as usize
    }
}

pub(super) struct Quotas {
    study: Study,
    current: Arc<Version>,
    store: Store,
    versions: Arc<Versions>,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    /// The interviews in each quota, by its id. The excluded are among them, since that list may shrink.
    members: HashMap<String, HashSet<InterviewId>>,
    /// Every record that came before this time has been read.
    read_until: i64,
    /// And so have these, which came later.
    read_since: HashSet<Finish>,
    exclusions: Exclusions,
    counts: Vec<QuotaCount>,
    /// The counts will do for any request that came before this.
    good_until: Option<Instant>,
}

/// An id as a number takes a quarter of the memory.
type InterviewId = u128;

fn number_of(id: &str) -> InterviewId {
    InterviewId::from_str_radix(id, 16).unwrap_or_default()
}

impl Quotas {
    pub fn new(study: Study, current: Arc<Version>, store: Store, versions: Arc<Versions>) -> Self {
        Self { study, current, store, versions, tally: Mutex::default() }
    }

    pub async fn counts(self: &Arc<Self>) -> Result<Vec<QuotaCount>> {
        if self.current.survey.quotas.is_empty() {
            return Ok(Vec::new());
        }
        // On a task of its own, so that a long look is finished even if the request that began it gives up.
        tokio::spawn(self.clone().counts_as_of(Instant::now())).await.map_err(std::io::Error::from)?
    }

    async fn counts_as_of(self: Arc<Self>, asked: Instant) -> Result<Vec<QuotaCount>> {
        let mut tally = self.tally.lock().await;
        if tally.good_until.is_none_or(|until| until < asked) {
            let start = Instant::now();
            self.read_new_records(&mut tally).await?;
            self.count(&mut tally).await?;
            let took = start.elapsed();
            let rest = if took > QUICK_LOOK { took + LONGEST_REST.min(took * REST) } else { Duration::ZERO };
            tally.good_until = Some(start + rest);
        }
        Ok(tally.counts.clone())
    }

    async fn read_new_records(&self, tally: &mut Tally) -> Result<()> {
        let read_until = jiff::Timestamp::now().as_microsecond() - OVERLAP_MICROSECONDS;
        let finishes = self.store.finishes_since(tally.read_until).await?;
        let new = finishes.iter().filter(|finish| !tally.read_since.contains(finish));
        let interviews: Vec<_> = new.map(|finish| &finish.interview).collect();
        for ids in interviews.chunks(IDS_PER_STATEMENT) {
            for record in self.store.last_records(ids).await? {
                let interview = number_of(&record.id);
                tally.remove(interview);
                let Some(own) = self.versions.find(&record.version).await? else { continue };
                for quota in quotas_met(record, &own, &self.current) {
                    tally.members.entry(quota.into()).or_default().insert(interview);
                }
            }
        }
        tally.read_since = finishes.into_iter().filter(|finish| finish.received > read_until).collect();
        tally.read_until = read_until;
        Ok(())
    }

    async fn count(&self, tally: &mut Tally) -> Result<()> {
        for id in self.store.erased_ids().await? {
            tally.remove(number_of(&id));
        }
        // A slip in exclude.csv must not stop the field. The researcher's page reports it.
        if let Ok(exclusions) = self.study.exclusions() {
            tally.exclusions = exclusions;
        }
        let count_of = |members: &HashSet<InterviewId>| {
            members.len() - tally.exclusions.iter().filter(|id| members.contains(&number_of(id))).count()
        };
        let counts = self.current.survey.quotas.iter().map(|quota| QuotaCount {
            id: quota.id.clone(),
            limit: quota.limit,
            count: tally.members.get(&quota.id).map_or(0, count_of),
        });
        tally.counts = counts.collect();
        Ok(())
    }
}

impl Tally {
    fn remove(&mut self, interview: InterviewId) {
        for members in self.members.values_mut() {
            members.remove(&interview);
        }
    }
}
