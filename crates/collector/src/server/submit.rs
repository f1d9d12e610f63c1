use super::app::Shared;
use crate::admission::Admission;
use crate::reply::Refusal;
use askfew_study::record::Record;
use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use serde_json::{Value, json};

/// The reply is the same for a new record, a repeat and an erased one, so it tells nothing of what is stored.
pub(super) async fn submit(State(app): State<Shared>, body: Bytes) -> Result<Json<Value>, Refusal> {
    let record = Record::parse(&body).map_err(|cause| Refusal(StatusCode::BAD_REQUEST, cause))?;
    let version = app.versions.find(&record.version).await?;
    let receipt = json!({ "stored": true, "id": record.id, "revision": record.revision });
    // A page keeps a record that is refused with this status, so a wrong address loses nothing.
    let refusal = |cause| Refusal(StatusCode::UNPROCESSABLE_ENTITY, cause);
    match Admission::of(record, version.as_deref(), &app.identity, &app.version) {
        Admission::Admitted { row, .. } => app.writer.commit(row).await?,
        Admission::Foreign(foreign) => return Err(refusal(format!("this record is {foreign}"))),
        Admission::Faulty(cause) => return Err(refusal(cause)),
    }
    Ok(Json(receipt))
}

pub(super) async fn status(State(app): State<Shared>) -> Result<Json<Value>, Refusal> {
    let full = app.quotas.counts().await?.into_iter().filter(|quota| quota.is_full());
    let full_quotas: Vec<_> = full.map(|quota| quota.id).collect();
    Ok(Json(json!({ "closed": app.store.is_closed().await?, "full_quotas": full_quotas })))
}
