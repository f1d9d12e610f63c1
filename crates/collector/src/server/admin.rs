//! What the researcher's page calls.

use super::app::App;
use super::collector::Collector;
use super::downloads;
use crate::reply::Refusal;
use askfew_study::project::Project;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{delete, get, put};
use axum::{Json, Router};
use futures_util::FutureExt;
use serde_json::{Value, json};
use std::sync::Arc;

pub(super) fn routes() -> Router<Arc<Collector>> {
    Router::new()
        .route("/progress", get(progress))
        .route("/report", get(downloads::report))
        .route("/download/{name}", get(downloads::download))
        .route("/closed", put(set_closed))
        .route("/interviews/{id}", delete(erase))
}

async fn progress(State(collector): State<Arc<Collector>>) -> Result<Json<Value>, Refusal> {
    let app = collector.app()?;
    let mut reply = counts(&collector, &app).await?;
    reply["title"] = app.version.survey.title.first().into();
    reply["version"] = app.version.id.as_str().into();
    reply["closed"] = app.store.is_closed().await?.into();
    reply["crowd"] = app.version.survey.crowd.is_some().into();
    reply["quotas"] = json!(app.quotas.counts().await?);
    reply["downloads"] = downloads::names(&app.version).into();
    reply["variables"] = downloads::variables(&app).await?.into();
    Ok(Json(reply))
}

/// Counting is slow in a large study, so it is kept ready as a page is.
async fn counts(collector: &Collector, app: &App) -> Result<Value, Refusal> {
    let exclusions = app.study.exclusions().map_err(Refusal::explained)?;
    let project =
        Project { exclusions: exclusions.clone(), ..Project::new(app.identity.clone(), app.study.survey.clone()) };
    let store = app.store.clone();
    let make = move || {
        let store = store.clone();
        let exclusions = exclusions.clone();
        async move { Ok(json!(store.progress(&exclusions).await?).to_string().into()) }.boxed()
    };
    let json = collector.results.pages.get(&app.store, "progress".into(), &project, Arc::new(make)).await?;
    Ok(serde_json::from_slice(&json).expect("it was written just above"))
}

async fn set_closed(State(collector): State<Arc<Collector>>, body: Bytes) -> Result<Json<Value>, Refusal> {
    let app = collector.app()?;
    let closed =
        serde_json::from_slice(&body).map_err(|_| Refusal(StatusCode::BAD_REQUEST, "send true or false".into()))?;
    app.store.set_closed(closed).await?;
    Ok(Json(json!({ "closed": closed })))
}

async fn erase(State(collector): State<Arc<Collector>>, Path(id): Path<String>) -> Result<Json<Value>, Refusal> {
    let app = collector.app()?;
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
