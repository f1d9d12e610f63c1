use super::{Refusal, Shared};
use crate::store::Row;
use askfew_study::record::Record;
use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::StatusCode;
use serde_json::{Value, json};

/// The reply is the same for a new record, a repeat and an erased one, so it tells nothing of what is stored.
pub(super) async fn submit(State(app): State<Shared>, body: Bytes) -> Result<Json<Value>, Refusal> {
    let record = Record::parse(&body).map_err(|cause| Refusal(StatusCode::BAD_REQUEST, cause))?;
    let version = app.find_version(&record.version).await?;
    // A page keeps a record that is refused with this status, so nothing is lost by a wrong address.
    if let Err(foreign) = app.identity.check(&record, version.is_some(), |id| app.version.place(id).is_some()) {
        return Err(Refusal(StatusCode::UNPROCESSABLE_ENTITY, format!("this record is {foreign}")));
    }
    if let Some(version) = version {
        record.check(&version).map_err(|cause| Refusal(StatusCode::UNPROCESSABLE_ENTITY, cause))?;
    }
    let reply = json!({ "stored": true, "id": record.id, "revision": record.revision });
    app.writer.commit(Row::new(record)).await?;
    Ok(Json(reply))
}

pub(super) async fn status(State(app): State<Shared>) -> Result<Json<Value>, Refusal> {
    Ok(Json(json!({ "closed": app.store.is_closed().await? })))
}
