//! The dataset that a collector keeps between requests.

use super::pages::{Make, Pages};
use crate::error::Result;
use crate::reply::Refusal;
use crate::store::{KeptDataset, Store};
use askfew_study::counts::Keep;
use askfew_study::dataset::Dataset;
use askfew_study::notice::Notice;
use askfew_study::project::Project;
use axum::body::Bytes;
use futures_util::FutureExt;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::sync::Mutex;

/// A dataset that nobody has used for this long gives back its memory.
const IDLE: Duration = Duration::from_secs(1800);

pub(super) type PageJob =
    dyn Fn(&Project, &mut Dataset, &[Notice]) -> std::result::Result<Vec<u8>, Refusal> + Send + Sync;

#[derive(Default)]
pub(super) struct Results {
    pub pages: Pages,
    kept: Mutex<Option<Kept>>,
}

struct Kept {
    dataset: KeptDataset,
    used: Instant,
}

impl Results {
    pub async fn with_dataset<T: Send + 'static>(
        self: &Arc<Self>,
        store: Store,
        mut project: Project,
        keep: Keep,
        job: impl FnOnce(&Project, &mut Dataset, &[Notice]) -> T + Send + 'static,
    ) -> Result<T> {
        let results = self.clone();
        // On a task of its own, so that the reading is not lost if the request that began it gives up.
        let task = tokio::spawn(async move {
            let mut slot = results.kept.lock().await;
            let earlier = slot.take().map(|kept| kept.dataset);
            let mut kept = store.kept_dataset(earlier, &mut project, keep).await?;
            let outcome = tokio::task::block_in_place(|| job(&project, &mut kept.dataset, &kept.notices));
            kept.dataset.earlier = None;
            kept.dataset.crowd.text_themes = Default::default();
            *slot = Some(Kept { dataset: kept, used: Instant::now() });
            Ok(outcome)
        });
        task.await.map_err(std::io::Error::from)?
    }

    pub async fn page(
        self: &Arc<Self>,
        store: Store,
        key: String,
        project: Project,
        keep: Keep,
        job: Arc<PageJob>,
    ) -> std::result::Result<Bytes, Refusal> {
        let make: Arc<Make> = Arc::new({
            let results = self.clone();
            let store = store.clone();
            let project = project.clone();
            move || results.clone().make_page(store.clone(), project.clone(), keep, job.clone()).boxed()
        });
        self.pages.get(&store, format!("{keep:?} {key}"), &project, make).await
    }

    async fn make_page(
        self: Arc<Self>,
        store: Store,
        project: Project,
        keep: Keep,
        job: Arc<PageJob>,
    ) -> std::result::Result<Bytes, Refusal> {
        let made =
            self.with_dataset(store, project, keep, move |project, dataset, notices| job(project, dataset, notices));
        Ok(made.await.map_err(Refusal::for_researcher)??.into())
    }

    /// Renews a page that has fallen behind, and lets go of what is idle or may hold an erased interview.
    pub async fn tend(&self, store: &Store) -> Result<()> {
        let revisions = store.revisions().await?;
        if let Ok(mut slot) = self.kept.try_lock() {
            slot.take_if(|kept| kept.used.elapsed() > IDLE || kept.dataset.sources.revisions != revisions);
        }
        self.pages.renew_one(store, &revisions).await
    }
}
