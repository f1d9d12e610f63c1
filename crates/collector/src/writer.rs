//! The one way in for records that arrive over HTTP.

use crate::reply::Refusal;
use crate::store::{Row, Store};
use axum::http::StatusCode;
use tokio::sync::{mpsc, oneshot};

/// Beyond this many waiting records, clients are told to come back, so memory stays flat.
const QUEUE: usize = 4096;
const BATCH: usize = 512;

type Job = (Row, oneshot::Sender<Result<(), Refusal>>);

/// Commits whatever has arrived while the last commit ran, so that many records share one sync of the disk.
#[derive(Clone)]
pub(crate) struct Writer(mpsc::Sender<Job>);

impl Writer {
    pub fn start(store: Store) -> Self {
        let (sender, mut queue) = mpsc::channel::<Job>(QUEUE);
        tokio::spawn(async move {
            let mut jobs = Vec::new();
            while queue.recv_many(&mut jobs, BATCH).await > 0 {
                let (rows, waiting): (Vec<_>, Vec<_>) = jobs.drain(..).unzip();
                let outcome = store.insert(rows, true).await.map(drop).map_err(Refusal::from);
                waiting.into_iter().for_each(|client| drop(client.send(outcome.clone())));
            }
        });
        Self(sender)
    }

    pub async fn commit(&self, row: Row) -> Result<(), Refusal> {
        let busy = || Refusal(StatusCode::SERVICE_UNAVAILABLE, "the collector is busy".into());
        let (done, committed) = oneshot::channel();
        self.0.try_send((row, done)).map_err(|_| busy())?;
        committed.await.map_err(|_| busy())?
    }
}
