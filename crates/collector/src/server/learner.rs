//! Refits the model in the background as interviews come in, and publishes each one that predicts better.

use super::app::{App, Shared};
use super::collector::Collector;
use crate::error::{Error, Result, log, remark};
use crate::store::{LastRefit, Origin};
use askfew_study::counts::Keep;
use askfew_study::learn::{FIRST_REFIT, Refit};
use askfew_study::project::MODEL_FILE;
use std::sync::Arc;
use std::time::Duration;
use tokio::time::sleep;

const POLL: Duration = Duration::from_secs(1);
const AFTER_FAILURE: Duration = Duration::from_secs(60);
/// If a collector is killed in a refit, another takes over after this long.
const LEASE: Duration = Duration::from_secs(20);
const RENEWAL: Duration = Duration::from_secs(5);
const SEED: u64 = 1;

/// None if the survey does not learn, or learning is paused.
pub(super) async fn interviews_until_refit(app: &App) -> Result<Option<usize>> {
    if !app.study.survey.adaptive.learn || app.store.is_learning_paused().await? {
        return Ok(None);
    }
    let (since, wait) = match app.store.last_refit().await? {
        None => (0, FIRST_REFIT),
        Some(last) if last.publication == app.number => (last.began, last.refit.wait),
        // An edit may have added a question, which should not wait for a large study to grow.
        Some(last) => (last.began, last.refit.wait.min(FIRST_REFIT)),
    };
    Ok(Some(wait - app.store.finished_since(since, wait).await?))
}

/// It never returns.
pub(super) async fn keep_learning(collector: Arc<Collector>) {
    loop {
        sleep(POLL).await;
        match refit_if_due(&collector).await {
            // After an edit the refit is still due, and is made on the new survey.
            Ok(()) | Err(Error::Overtaken) => {}
            Err(error) => {
                log(format!("the model could not be refitted, and will be tried again: {error}"));
                sleep(AFTER_FAILURE).await;
            }
        }
    }
}

async fn refit_if_due(collector: &Collector) -> Result<()> {
    let Some(app) = collector.live() else { return Ok(()) };
    if interviews_until_refit(&app).await? != Some(0) {
        return Ok(());
    }
    let Some(mut lease) = app.store.lease(None, LEASE).await? else { return Ok(()) };
    let keep_lease = async {
        loop {
            sleep(RENEWAL).await;
            // If it is lost, two collectors may do the work, but only one can publish.
            if let Ok(Some(renewed)) = app.store.lease(Some(lease), LEASE).await {
                lease = renewed;
            }
        }
    };
    let outcome = tokio::select! {
        outcome = refit(collector) => outcome,
        never = keep_lease => never,
    };
    app.store.release(lease).await?;
    outcome
}

async fn refit(collector: &Collector) -> Result<()> {
    // Another collector may have made this refit just before the lease was taken.
    collector.follow().await?;
    let Some(app) = collector.live() else { return Ok(()) };
    if interviews_until_refit(&app).await? != Some(0) {
        return Ok(());
    }
    let began = crate::ledger::now();
    let (model, refit) = learn(app.clone()).await?;
    if app.store.is_learning_paused().await? {
        return Ok(());
    }
    let mut publication = app.number;
    if let Some(model) = model {
        let mut files = app.study.published_files()?;
        files.insert(MODEL_FILE.into(), model);
        let published = collector.publish_after(app.number, files, Origin::Learned).await?;
        publication = published.number;
        remark(format!("{refit} Version {} is live.", published.version));
    }
    app.store.set_last_refit(&LastRefit { began, publication, refit }).await
}

/// Returns model.json too, if there is a better one.
async fn learn(app: Shared) -> Result<(Option<Vec<u8>>, Refit)> {
    let runtime = tokio::runtime::Handle::current();
    in_background(move || {
        let mut project = app.study.project()?;
        let (dataset, _) = runtime.block_on(app.store.dataset(&mut project, Keep::default()))?;
        let (outcome, refit) = project.learn(&dataset, SEED, &|_| {})?;
        let model = outcome.outputs.iter().find(|output| output.name == MODEL_FILE);
        Ok((model.map(|model| model.to_bytes()).transpose()?, refit))
    })
    .await?
}

/// Runs a job, and all of its parallel work, on one thread that gives way to the others. It does not hold up the end
/// of the process.
async fn in_background<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let builder = rayon::ThreadPoolBuilder::new().num_threads(1).start_handler(|_| lower_priority());
    // A panic drops the sender, which is reported below.
    let pool = builder.panic_handler(drop).build().map_err(std::io::Error::other)?;
    let (sender, result) = tokio::sync::oneshot::channel();
    pool.spawn(move || drop(sender.send(job())));
    Ok(result.await.map_err(std::io::Error::other)?)
}

/// Only on Linux is a priority the thread's own, and not the whole process's.
fn lower_priority() {
    // This leaves the thread about a tenth of a core that others want all of.
    // SAFETY: the call takes a number, and touches no memory.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::nice(10);
    }
}
