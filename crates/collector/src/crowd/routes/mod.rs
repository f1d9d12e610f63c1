//! The crowd block over HTTP: two routes for pages, and others for the researcher and for Qualtrics.

mod qualtrics;
mod review;

pub(crate) use qualtrics::{key as qualtrics_key, routes as for_qualtrics};
pub(crate) use review::routes as for_review;

use super::Service;
use super::ledger::queue::Text;
use crate::server::{Refusal, Shared};
use askfew_study::survey::OpenQuestion;
use axum::Json;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

fn service(app: &Shared) -> Result<&Service, Refusal> {
    app.crowd.as_deref().ok_or_else(|| Refusal(StatusCode::NOT_FOUND, "this survey has no crowd block".into()))
}

fn bad(cause: impl ToString) -> Refusal {
    Refusal(StatusCode::BAD_REQUEST, cause.to_string())
}

/// Whatever its content type, since pages send plain text to avoid a preflight.
fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    serde_json::from_slice(body).map_err(|error| bad(format!("this is not the JSON expected: {error}")))
}

/// The open question with this id, or the first if none is named.
fn open_question<'a>(service: &'a Service, id: Option<&str>) -> Result<&'a OpenQuestion, Refusal> {
    let found = service.desk.crowd.open.iter().find(|open| id.is_none_or(|id| open.id == id));
    found.ok_or_else(|| bad("this survey has no such open question"))
}

pub(crate) async fn snapshot(State(app): State<Shared>, headers: HeaderMap) -> Result<Response, Refusal> {
    let published = service(&app)?.published();
    let common = [
        (header::CONTENT_TYPE, "application/json"),
        (header::CACHE_CONTROL, "no-store"),
        (header::VARY, "accept-encoding"),
    ];
    let accepted = headers.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    Ok(match accepted.is_some_and(|encodings| encodings.contains("gzip")) {
        true => (common, [(header::CONTENT_ENCODING, "gzip")], published.gzipped.clone()).into_response(),
        false => (common, published.json.clone()).into_response(),
    })
}

/// The reply is the respondent's own words as an item, and never the item that they joined, which may be
/// someone else's and unreviewed.
pub(crate) async fn text(State(app): State<Shared>, body: Bytes) -> Result<Response, Refusal> {
    #[derive(Deserialize)]
    struct Sent {
        key: String,
        question: String,
        text: String,
    }
    let (service, Sent { key, question, text }) = (service(&app)?, parse(&body)?);
    open_question(service, Some(&question))?;
    if !askfew_study::record::is_id(&key) {
        return Err(bad("`key` is the interview's key, of 32 hexadecimal digits"));
    }
    if text.chars().count() > OpenQuestion::MAX_LENGTH {
        return Err(bad(format!("a text is at most {} characters", OpenQuestion::MAX_LENGTH)));
    }
    Ok(match service.word(&Text::new(&askfew_engine::id_of(&key), &question, &text)).await? {
        Some(wording) => Json(json!({ "text": wording })).into_response(),
        None => (StatusCode::ACCEPTED, Json(json!({ "queued": true }))).into_response(),
    })
}
