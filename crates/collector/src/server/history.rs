//! The researcher's view of what has been published and learned, with Pause and Go back.

use super::collector::Collector;
use super::learner::interviews_until_refit;
use crate::reply::Refusal;
use crate::store::Origin;
use askfew_study::project::MODEL_FILE;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::routing::{get, post, put};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;

pub(super) fn routes() -> Router<Arc<Collector>> {
    Router::new()
        .route("/versions", get(list))
        .route("/versions/{number}/restore", post(restore))
        .route("/learning/paused", put(set_paused))
}

async fn list(State(collector): State<Arc<Collector>>) -> Result<Json<Value>, Refusal> {
    let mut reply = json!({
        "learn": false, "paused": false, "refitting": false, "last_refit": null, "next_refit_in": null, "versions": []
    });
    collector.follow().await.map_err(Refusal::for_researcher)?;
    let Some(app) = collector.live() else { return Ok(Json(reply)) };
    reply["learn"] = app.study.survey.adaptive.learn.into();
    reply["paused"] = app.store.is_learning_paused().await?.into();
    reply["refitting"] = app.store.is_refitting().await?.into();
    reply["next_refit_in"] = interviews_until_refit(&app).await?.into();
    if let Some(last) = app.store.last_refit().await? {
        reply["last_refit"] = json!(last.refit);
        reply["last_refit"]["time"] = last.time().into();
    }
    let publications = app.store.publications_from(0).await?;
    let entries = publications.iter().rev().map(|publication| {
        let mut entry = json!(publication);
        entry["live"] = (publication.number == app.number).into();
        entry
    });
    reply["versions"] = entries.collect();
    Ok(Json(reply))
}

async fn set_paused(State(collector): State<Arc<Collector>>, body: Bytes) -> Result<Json<Value>, Refusal> {
    let paused =
        serde_json::from_slice(&body).map_err(|_| Refusal(StatusCode::BAD_REQUEST, "send true or false".into()))?;
    collector.app()?.store.set_learning_paused(paused).await?;
    list(State(collector)).await
}

#[derive(Deserialize)]
struct Restore {
    /// Keeps today's survey, theme and pictures.
    #[serde(default)]
    model_only: bool,
}

/// Publishes an earlier publication's files again.
async fn restore(
    State(collector): State<Arc<Collector>>,
    Path(number): Path<i64>,
    Query(Restore { model_only }): Query<Restore>,
) -> Result<Json<Value>, Refusal> {
    collector.follow().await.map_err(Refusal::for_researcher)?;
    let app = collector.app()?;
    let unknown = || Refusal(StatusCode::NOT_FOUND, format!("there is no publication {number}"));
    let mut files = app.store.files_of(&app.store.publication(number).await?.ok_or_else(unknown)?.manifest).await?;
    if model_only {
        let model = files.remove_entry(MODEL_FILE);
        files = app.study.published_files()?;
        files.remove(MODEL_FILE);
        files.extend(model);
    }
    // Otherwise the next refit would bring back what the researcher has just turned down.
    let was_paused = app.store.is_learning_paused().await?;
    app.store.set_learning_paused(was_paused || app.study.survey.adaptive.learn).await?;
    if let Err(error) = collector.publish_after(app.number, files, Origin::Restored).await {
        app.store.set_learning_paused(was_paused).await?;
        return Err(Refusal::for_researcher(error));
    }
    list(State(collector)).await
}
