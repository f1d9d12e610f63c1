//! What the review page calls. These sit behind the researcher's token.

use super::{Shared, bad, open_question, parse, service};
use crate::crowd::moderator::detached;
use crate::crowd::{Chances, Decided, Decision, Receipt};
use crate::error::Error;
use crate::ledger::{queue, ratings};
use crate::reply::Refusal;
use askfew_study::crowd::{Item, Members, RankedItem, State as ItemState, Submission, current_items};
use askfew_text::{Outcome, Pipeline};
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use std::sync::Arc;

const TYPICAL_ANSWERS: usize = 3;
const LATEST_ANSWERS: usize = 200;

pub(super) fn routes() -> Router<Shared> {
    Router::new()
        .route("/crowd", get(overview))
        .route("/crowd/ranking", get(ranking))
        .route("/crowd/nearest/{item}", get(nearest))
        .route("/crowd/answers/{item}", get(answers))
        .route("/crowd/split/{item}", get(propose_split))
        .route("/crowd/decisions", post(decide))
        .route("/crowd/undo", post(undo))
        .route("/crowd/try", post(try_text))
}

async fn overview(State(app): State<Shared>) -> Result<Json<Value>, Refusal> {
    let service = service(&app)?;
    let moderator = &service.moderator;
    let crowd = &moderator.crowd;
    let queued = queue::length(&app.store.pool).await?;
    let is_regrouping = service.is_regrouping();
    let themes = moderator.themes().await?;
    let current = current_items(&themes.items);
    let item = |(item, members): (&Item, Members)| {
        let mut shown = json!(item);
        shown["suggested"] = members.respondents().into();
        shown["typical"] = members.quotations(TYPICAL_ANSWERS).into();
        shown
    };
    let answer = |answer: &Submission| {
        let items = answer.mentions.iter().filter_map(|mention| Some(&current.get(&*mention.item)?.id));
        let items: indexmap::IndexSet<_> = items.collect();
        let mut shown = json!(answer);
        shown["item"] = json!(items.first());
        shown["items"] = json!(Vec::from_iter(items));
        shown
    };
    Ok(Json(json!({
        "admit": crowd.admit,
        "mode": crowd.mode,
        "top": crowd.top,
        "codes": crowd.codes,
        "text": crowd.text.first(),
        "open": crowd.open.iter().map(|open| json!({"id": open.id, "text": open.text.first()})).collect::<Vec<_>>(),
        "prompt": crowd.pipeline.model.as_ref().map(|_| askfew_text::prompt(crowd)),
        "loading": !crowd.open.is_empty() && !moderator.pipeline.initialized(),
        "outages": moderator.pipeline.get().map(|pipeline| pipeline.outages()).unwrap_or_default(),
        "queued": queued,
        "regrouping": is_regrouping,
        "items": themes.by_size().into_iter().map(item).collect::<Vec<_>>(),
        "answers": themes.answers.iter().rev().take(LATEST_ANSWERS).map(answer).collect::<Vec<_>>(),
    })))
}

async fn ranking(State(app): State<Shared>) -> Result<Json<Vec<RankedItem>>, Refusal> {
    let moderator = &service(&app)?.moderator;
    let excluded = moderator.study.exclusions()?;
    let connection = &mut *app.store.pool.acquire().await.map_err(Error::from)?;
    Ok(Json(ratings::ranking(connection, &moderator.crowd, |id| excluded.contains(id)).await?))
}

fn loaded(app: &Shared) -> Result<Arc<Pipeline>, Refusal> {
    let pipeline = service(app)?.moderator.pipeline.get().cloned();
    pipeline.ok_or_else(|| Refusal(StatusCode::SERVICE_UNAVAILABLE, "the models are still loading".into()))
}

/// The ids of the items that this one is most likely to be merged into.
async fn nearest(State(app): State<Shared>, Path(id): Path<String>) -> Result<Json<Vec<String>>, Refusal> {
    let pipeline = loaded(&app)?;
    let bank = app.store.crowd_items().await?;
    let find = move || {
        let text = &bank.iter().find(|item| item.id == id)?.text;
        let is_in_use = |item: &&Item| matches!(item.state, ItemState::Active | ItemState::Pending);
        let others: Vec<_> = bank.iter().filter(is_in_use).filter(|item| item.id != id).collect();
        Some(pipeline.nearest(text, &others).iter().map(|item| item.id.clone()).collect())
    };
    Ok(Json(detached(find).await?.unwrap_or_default()))
}

/// All of an item's answers, the most typical first.
async fn answers(State(app): State<Shared>, Path(item): Path<String>) -> Result<Json<Vec<Value>>, Refusal> {
    let themes = service(&app)?.moderator.themes().await?;
    let answers = themes.answers_of(themes.named(&item).map_err(bad)?);
    Ok(Json(answers.iter().map(|answer| json!({"id": answer.id, "text": answer.text})).collect()))
}

#[derive(Deserialize)]
struct NewName {
    text: String,
}

/// The ids of the answers that a split under this name would best take.
async fn propose_split(
    State(app): State<Shared>,
    Path(item): Path<String>,
    Query(name): Query<NewName>,
) -> Result<Json<Vec<String>>, Refusal> {
    let pipeline = loaded(&app)?;
    let themes = service(&app)?.moderator.themes().await?;
    let propose = move || themes.named(&item).map(|item| themes.better_under(item, &name.text, &pipeline));
    Ok(Json(detached(propose).await?.map_err(bad)?))
}

async fn decide(State(app): State<Shared>, body: Bytes) -> Result<Json<Decided>, Refusal> {
    let service = service(&app)?;
    let decided = service.moderator.decide(&parse::<Vec<Decision>>(&body)?).await?.map_err(bad)?;
    service.publish(Chances::Keep).await?;
    Ok(Json(decided))
}

async fn undo(State(app): State<Shared>, body: Bytes) -> Result<Json<Value>, Refusal> {
    let service = service(&app)?;
    let undone = service.moderator.undo(parse::<Receipt>(&body)?).await?;
    undone.map_err(|refused| Refusal(StatusCode::CONFLICT, refused.to_string()))?;
    service.publish(Chances::Keep).await?;
    Ok(Json(json!({ "undone": true })))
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
    let pipeline = loaded(&app)?;
    let bank = service(&app)?.moderator.indexed().await?.bank;
    Ok(Json(
        detached(move || pipeline.place(&pipeline.draft(&text, &question, prompt.as_deref(), &bank), &bank)).await?,
    ))
}
