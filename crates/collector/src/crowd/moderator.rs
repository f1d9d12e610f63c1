//! A study's bank, its database and its models, together.

use super::seeds::seeding;
use crate::error::Result;
use crate::ledger::{self, items, placements, queue};
use crate::store::Store;
use askfew_folder::Study;
use askfew_study::crowd::{Item, Members, Submission};
use askfew_study::survey::Crowd;
use askfew_text::{Bank, Pipeline};
use std::sync::Arc;
use tokio::sync::{Mutex, OnceCell};

pub struct Moderator {
    pub(super) store: Store,
    pub(super) study: Study,
    pub(super) crowd: Crowd,
    pub(super) pipeline: OnceCell<Arc<Pipeline>>,
    /// Kept between texts, so that each costs only what has changed since the last.
    index: Mutex<Indexed>,
}

/// The bank as of one revision of the items.
#[derive(Clone, Default)]
pub(super) struct Indexed {
    pub revision: i64,
    pub bank: Arc<Bank>,
}

/// The items, and the answers that count towards them.
pub struct Themes {
    pub items: Vec<Item>,
    pub answers: Vec<Submission>,
}

impl Themes {
    /// The items that the researcher sees, with their answers, the most suggested first.
    pub fn by_size(&self) -> Vec<(&Item, Members<'_>)> {
        let mut members = Members::of_each(&self.items, &self.answers);
        let listed = self.items.iter().filter(|item| item.is_listed());
        let mut themes: Vec<_> = listed.map(|item| (item, members.remove(&*item.id).unwrap_or_default())).collect();
        themes.sort_by_cached_key(|(_, members)| std::cmp::Reverse(members.respondents()));
        themes
    }
}

/// Runs slow work on a thread that does not hold up the end of the process. It fails if the work panics.
pub(super) async fn detached<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, result) = tokio::sync::oneshot::channel();
    std::thread::Builder::new().spawn(move || drop(sender.send(job())))?;
    Ok(result.await.map_err(std::io::Error::other)?)
}

impl Moderator {
    /// None if the survey has no crowd block. Its seeds join the bank, and no model is loaded yet.
    pub async fn open(study: &Study, store: &Store) -> Result<Option<Self>> {
        let Some(crowd) = study.survey.crowd.clone() else { return Ok(None) };
        let moderator = Self {
            store: store.clone(),
            study: study.clone(),
            crowd,
            pipeline: OnceCell::new(),
            index: Mutex::default(),
        };
        moderator.require_own_bank().await?;
        let mut transaction = ledger::locked(&store.pool).await?;
        for item in seeding(&moderator.crowd, &items::all(&mut transaction).await?) {
            items::put(&mut transaction, &item).await?;
        }
        transaction.commit().await?;
        Ok(Some(moderator))
    }

    /// Loads the models on first use.
    pub async fn pipeline(&self) -> Result<Arc<Pipeline>> {
        let load = || {
            let pool = self.store.pool.clone();
            let runtime = tokio::runtime::Handle::current();
            let most = i64::from(self.crowd.pipeline.max_calls);
            let allowance = move || runtime.block_on(ledger::count_call(&pool)).is_ok_and(|calls| calls <= most);
            let crowd = self.crowd.clone();
            let study = self.study.clone();
            detached(move || {
                Arc::new(Pipeline::load(&crowd, &study.survey.languages, &study.folder, Box::new(allowance)))
            })
        };
        self.pipeline.get_or_try_init(load).await.cloned()
    }

    /// The bank as it now stands, ready for matching.
    pub(super) async fn indexed(&self) -> Result<Indexed> {
        let pipeline = self.pipeline().await?;
        let mut index = self.index.lock().await;
        let (revision, changed) = {
            let connection = &mut *self.store.pool.acquire().await?;
            let revision = items::revision(connection).await?;
            (revision, items::changed_in(connection, index.revision + 1..=revision).await?)
        };
        if !changed.is_empty() || !index.bank.is_embedded() {
            // If this is cut short, the empty index that is left behind is built afresh.
            let mut bank = std::mem::take(&mut *index).bank;
            let bank = detached(move || {
                pipeline.update(Arc::make_mut(&mut bank), changed);
                bank
            });
            *index = Indexed { revision, bank: bank.await? };
        }
        Ok(index.clone())
    }

    /// Takes in the records that have arrived, and returns the number of texts that wait for a verdict.
    pub async fn take_in(&self) -> Result<i64> {
        while ledger::take_in(&self.store.pool).await?.has_more {}
        queue::length(&self.store.pool).await
    }

    /// Interviews in exclude.csv count towards nothing.
    pub async fn themes(&self) -> Result<Themes> {
        let excluded = self.study.exclusions()?;
        let connection = &mut *self.store.pool.acquire().await?;
        let mut answers = placements::submissions(connection).await?;
        answers.iter_mut().for_each(|answer| answer.left_out = excluded.contains(&answer.interview));
        Ok(Themes { items: items::all(connection).await?, answers })
    }
}
