//! What the review page calls. These sit behind the researcher's token.

use super::{Shared, bad, open_question, parse, service};
use crate::crowd::Decision;
use crate::crowd::moderator::detached;
use crate::ledger::{self, queue};
use crate::reply::Refusal;
use askfew_study::crowd::{Item, Standing, State as ItemState};
use askfew_text::{Outcome, Pipeline};
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::sync::Arc;

pub(super) fn routes() -> Router<Shared> {
    Router::new()
        .route("/crowd", get(overview))
        .route("/crowd/ranking", get(ranking))
        .route("/crowd/nearest/{item}", get(nearest))
        .route("/crowd/decisions", post(decide))
        .route("/crowd/try", post(try_text))
}

async fn overview(State(app): State<Shared>) -> Result<Json<Value>, Refusal> {
    let (service, store) = (service(&app)?, &app.store);
    let (crowd, suggestions) = (&service.moderator.crowd, ledger::suggestions(&store.pool).await?);
    let firsts = ledger::submissions(&store.pool, "WHERE verdict IN ('new', 'held')").await?;
    let answers: HashMap<_, _> = firsts.iter().filter_map(|one| Some((one.item.as_ref()?, &one.text))).collect();
    let item = |item: &Item| {
        let mut shown = json!(item);
        (shown["suggested"], shown["answer"]) =
            (json!(suggestions.get(&item.id).unwrap_or(&0)), json!(answers.get(&item.id)));
        shown
    };
    Ok(Json(json!({
        "admit": crowd.admit,
        "top": crowd.top,
        "codes": crowd.codes,
        "text": crowd.text.first(),
        "open": crowd.open.iter().map(|open| json!({"id": open.id, "text": open.text.first()})).collect::<Vec<_>>(),
        "prompt": crowd.pipeline.model.as_ref().map(|_| askfew_text::prompt(crowd)),
        "loading": !crowd.open.is_empty() && !service.moderator.pipeline.initialized(),
        "outages": service.moderator.pipeline.get().map(|pipeline| pipeline.outages()).unwrap_or_default(),
        "queued": queue::length(&store.pool).await?,
        "items": store.crowd_items().await?.iter().filter(|item| !item.is_erased()).map(item).collect::<Vec<_>>(),
        "answers": ledger::submissions(&store.pool, "ORDER BY received DESC LIMIT 200").await?,
    })))
}

async fn ranking(State(app): State<Shared>) -> Result<Json<Vec<Standing>>, Refusal> {
    let excluded = app.study.exclusions()?;
    Ok(Json(ledger::ranking(&app.store.pool, &service(&app)?.moderator.crowd, |id| excluded.contains(id)).await?))
}

fn loaded(app: &Shared) -> Result<Arc<Pipeline>, Refusal> {
    let pipeline = service(app)?.moderator.pipeline.get().cloned();
    pipeline.ok_or_else(|| Refusal(StatusCode::SERVICE_UNAVAILABLE, "the models are still loading".into()))
}

/// The ids of the items that this one is most likely to be merged into.
async fn nearest(State(app): State<Shared>, Path(id): Path<String>) -> Result<Json<Vec<String>>, Refusal> {
    let (pipeline, bank) = (loaded(&app)?, app.store.crowd_items().await?);
    let find = move || {
        let text = &bank.iter().find(|item| item.id == id)?.text;
        let others: Vec<_> = bank.iter().filter(|item| item.state == ItemState::Active && item.id != id).collect();
        Some(pipeline.nearest(text, &others).iter().map(|item| item.id.clone()).collect())
    };
    Ok(Json(detached(find).await?.unwrap_or_default()))
}

async fn decide(State(app): State<Shared>, body: Bytes) -> Result<Json<Vec<Item>>, Refusal> {
    let service = service(&app)?;
    let changed = service.moderator.decide(&parse::<Vec<Decision>>(&body)?).await?.map_err(bad)?;
    service.publish(false).await?;
    Ok(Json(changed))
}

/// Nothing is stored.
async fn try_text(State(app): State<Shared>, body: Bytes) -> Result<Json<Outcome>, Refusal> {
    #[derive(Deserialize)]
    struct Trial {
        text: String,
        question: Option<String>,
        prompt: Option<String>,
    }
    let Trial { text, question, prompt } = parse(&body)?;
    let question = open_question(service(&app)?, question.as_deref())?.id.clone();
    let (pipeline, mut bank) = (loaded(&app)?, app.store.crowd_items().await?);
    bank.retain(|item| !item.is_erased());
    Ok(Json(
        detached(move || pipeline.place(&pipeline.draft(&text, &question, prompt.as_deref(), &bank), &bank)).await?,
    ))
}
