//! Pages of results that are kept ready. In a large study a page takes seconds to make, so a view gets the last one
//! made, and the next is made in the background.

use crate::error::Result;
use crate::reply::Refusal;
use crate::store::{Revisions, Sources, Store};
use askfew_study::project::{Exclusions, Project};
use axum::body::Bytes;
use futures_util::future::BoxFuture;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// With fewer records, every view is made afresh.
const MANY_RECORDS: i64 = 10_000;
/// A view waits for a new page sooner than get one that may lack records as old as this.
const MAX_LAG: Duration = Duration::from_secs(60);
/// A page is kept up to date for this long after its last view.
const WATCHED: Duration = Duration::from_secs(600);
/// A page that is not being viewed is renewed only this often.
const UNVIEWED_LAG: Duration = Duration::from_secs(30);
/// After making a page the collector rests for this many times as long, so that respondents get most of its time.
const REST: u32 = 2;
const MAX_PAGES: usize = 12;

type Made = std::result::Result<Bytes, Refusal>;
pub(super) type Make = dyn Fn() -> BoxFuture<'static, Made> + Send + Sync;

#[derive(Default)]
pub(super) struct Pages(Mutex<HashMap<String, Page>>);

/// A page is shown only while all of this stays the same.
#[derive(PartialEq)]
struct Basis {
    sources: Sources,
    exclusions: Exclusions,
}

struct Page {
    basis: Basis,
    make: Arc<Make>,
    bytes: Bytes,
    /// The number of records when it was begun. None if it can change without them, as a crowd's items do.
    records: Option<i64>,
    /// It holds all that was stored by then.
    as_of: Instant,
    viewed: Instant,
}

impl Pages {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Page>> {
        self.0.lock().expect("no holder panics")
    }

    pub async fn get(&self, store: &Store, key: String, project: &Project, make: Arc<Make>) -> Made {
        let as_of = Instant::now();
        let basis = Basis { sources: store.sources(project).await?, exclusions: project.exclusions.clone() };
        if let Some(page) =
            self.lock().get_mut(&key).filter(|page| page.basis == basis && page.as_of.elapsed() < MAX_LAG)
        {
            page.viewed = as_of;
            return Ok(page.bytes.clone());
        }
        let records = store.count().await?;
        let bytes = make().await?;
        if records >= MANY_RECORDS {
            let records = project.survey.crowd.is_none().then_some(records);
            let mut pages = self.lock();
            pages.insert(key, Page { basis, make, bytes: bytes.clone(), records, as_of, viewed: as_of });
            let oldest_view = pages.values().map(|page| page.viewed).min().filter(|_| pages.len() > MAX_PAGES);
            pages.retain(|_, page| Some(page.viewed) != oldest_view);
        }
        Ok(bytes)
    }

    /// Makes afresh the page that is furthest behind, if any is due.
    pub async fn renew_one(&self, store: &Store, revisions: &Revisions) -> Result<()> {
        self.lock().retain(|_, page| page.viewed.elapsed() < WATCHED && page.basis.sources.revisions == *revisions);
        if self.lock().is_empty() {
            return Ok(());
        }
        let as_of = Instant::now();
        let records = store.count().await?;
        let Some((key, make)) = self.most_due(records, as_of) else { return Ok(()) };
        let made = make().await;
        {
            let mut pages = self.lock();
            match (pages.get_mut(&key).filter(|page| Arc::ptr_eq(&page.make, &make)), made) {
                (Some(page), Ok(bytes)) => {
                    page.bytes = bytes;
                    page.records = page.records.and(Some(records));
                    page.as_of = as_of;
                }
                // The next view then shows the fault.
                (Some(_), Err(_)) => drop(pages.remove(&key)),
                (None, _) => {}
            }
        }
        tokio::time::sleep(REST * as_of.elapsed()).await;
        Ok(())
    }

    fn most_due(&self, records: i64, now: Instant) -> Option<(String, Arc<Make>)> {
        let mut pages = self.lock();
        pages.values_mut().filter(|page| page.records == Some(records)).for_each(|page| page.as_of = now);
        let is_viewed = |page: &Page| page.viewed > page.as_of;
        let due = pages.iter().filter(|(_, page)| is_viewed(page) || page.as_of.elapsed() > UNVIEWED_LAG);
        let (key, page) = due.min_by_key(|(_, page)| (!is_viewed(page), page.as_of))?;
        Some((key.clone(), page.make.clone()))
    }
}
