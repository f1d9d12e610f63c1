//! What the researcher's page calls.

use super::app::Shared;
use super::downloads;
use crate::reply::Refusal;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{delete, get, put};
use axum::{Json, Router};
use serde_json::{Value, json};

pub(super) fn routes() -> Router<Shared> {
    Router::new()
        .route("/progress", get(progress))
        .route("/report", get(|app, query| downloads::download(app, Path("report.html".into()), query)))
        .route("/download/{name}", get(downloads::download))
        .route("/closed", put(set_closed))
        .route("/interviews/{id}", delete(erase))
}

async fn progress(State(app): State<Shared>) -> Result<Json<Value>, Refusal> {
    let mut reply = json!(app.store.progress(&app.study.exclusions().map_err(Refusal::explained)?).await?);
    reply["title"] = app.version.survey.title.first().into();
    reply["version"] = app.version.id.as_str().into();
    reply["closed"] = app.store.is_closed().await?.into();
    reply["crowd"] = app.version.survey.crowd.is_some().into();
    reply["quotas"] = json!(app.quotas.counts().await?);
    reply["downloads"] = downloads::names(&app.version).into();
    reply["variables"] = downloads::variables(&app).await?.into();
    Ok(Json(reply))
}

async fn set_closed(State(app): State<Shared>, body: Bytes) -> Result<Json<Value>, Refusal> {
    let closed =
        serde_json::from_slice(&body).map_err(|_| Refusal(StatusCode::BAD_REQUEST, "send true or false".into()))?;
    app.store.set_closed(closed).await?;
    Ok(Json(json!({ "closed": closed })))
}

async fn erase(State(app): State<Shared>, Path(id): Path<String>) -> Result<Json<Value>, Refusal> {
    if !askfew_study::record::is_id(&id) {
        return Err(Refusal(StatusCode::BAD_REQUEST, "an interview id is 32 hexadecimal digits".into()));
    }
    let items = app.store.crowd_items().await?;
    let found = app.store.erase(&id).await?;
    let lost_items = askfew_study::crowd::erasure_notice(&items, &app.store.crowd_items().await?);
    let mut leftover = app.store.purge().await?;
    if let Some(old) = app.store.left_behind(&app.study).await {
        old.erase(&id).await?;
        leftover = leftover.or(old.purge().await?);
        old.close().await;
    }
    let leftover = leftover.map(|leftover| leftover.to_string());
    let elsewhere =
        app.store.moved_to().await?.map(|to| format!("this database was copied to {to}; erase it there too"));
    Ok(Json(json!({ "erased": true, "found": found, "warning": elsewhere.or(leftover).or(lost_items) })))
}
