use super::{Refusal, Shared};
use crate::store::{Row, Store};
use askfew_study::record::Record;
use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

/// Beyond this many waiting records, clients are told to come back, so memory stays flat.
const QUEUE: usize = 4096;
const BATCH: usize = 512;

type Job = (Row, oneshot::Sender<Result<(), Refusal>>);

/// Commits whatever has arrived while the last commit ran, so that many records share one sync of the disk.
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

/// The reply is the same for a new record, a repeat and an erased one, so it tells nothing of what is stored.
pub(super) async fn submit(State(app): State<Shared>, body: Bytes) -> Result<Json<Value>, Refusal> {
    let record = Record::parse(&body).map_err(|cause| Refusal(StatusCode::BAD_REQUEST, cause))?;
    if let Some(version) = app.find_version(&record.version).await? {
        record.check(&version).map_err(|cause| Refusal(StatusCode::UNPROCESSABLE_ENTITY, cause))?;
    }
    let reply = json!({ "stored": true, "id": record.id, "revision": record.revision });
    app.writer.commit(Row::new(record)).await?;
    Ok(Json(reply))
}

pub(super) async fn status(State(app): State<Shared>) -> Result<Json<Value>, Refusal> {
    Ok(Json(json!({ "closed": app.store.is_closed().await? })))
}
