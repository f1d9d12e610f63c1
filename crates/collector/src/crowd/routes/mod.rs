//! The crowd block over HTTP: two routes for pages, and others for the researcher and for Qualtrics.

mod qualtrics;
mod review;

use super::Moderator;
use super::service::Service;
use crate::ledger::queue::{OwnWording, Text};
use crate::reply::Refusal;
use crate::store::Store;
use crate::writer::Writer;
use askfew_folder::Study;
use askfew_study::survey::OpenQuestion;
use askfew_study::version::Version;
use axum::Json;
use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use std::sync::Arc;
use tokio::task::JoinSet;

/// All that the crowd's routes need. The server mounts them behind its own guards.
#[derive(Clone)]
pub(crate) struct Api {
    /// None if the survey has no crowd block.
    service: Option<Arc<Service>>,
    version: Arc<Version>,
    store: Store,
    writer: Writer,
    qualtrics_key: Option<String>,
}

type Shared = Arc<Api>;

impl Api {
    /// The background work stops when `tasks` is dropped.
    pub async fn start(
        study: &Study,
        version: &Arc<Version>,
        store: &Store,
        writer: &Writer,
        tasks: &mut JoinSet<()>,
    ) -> crate::Result<Shared> {
        let service = match Moderator::open(study, store).await? {
            Some(moderator) => Some(Service::start(moderator, tasks).await?),
            None => None,
        };
        Ok(Arc::new(Self {
            service,
            version: version.clone(),
            store: store.clone(),
            writer: writer.clone(),
            qualtrics_key: qualtrics::key()?,
        }))
    }

    /// The same service, for a version with the same crowd block.
    pub fn for_version(&self, version: &Arc<Version>) -> Shared {
        Arc::new(Self { version: version.clone(), ..self.clone() })
    }

    /// Public, and costly enough to need a limit on each address's rate.
    pub fn for_suggestions<S>(self: &Shared) -> Router<S> {
        Router::new().route("/api/crowd/text", post(text)).with_state(self.clone())
    }

    /// Public. Qualtrics calls for all of its respondents from a few addresses, so no rate limit applies.
    pub fn for_draws<S>(self: &Shared) -> Router<S> {
        let routes = Router::new().route("/api/crowd", get(snapshot)).nest("/api/qualtrics", qualtrics::routes());
        routes.with_state(self.clone())
    }

    /// To be nested under the researcher's routes.
    pub fn for_review<S>(self: &Shared) -> Router<S> {
        review::routes().with_state(self.clone())
    }
}

fn service(app: &Shared) -> Result<&Service, Refusal> {
    app.service.as_deref().ok_or_else(|| Refusal(StatusCode::NOT_FOUND, "this survey has no crowd block".into()))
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
    let found = service.moderator.crowd.open.iter().find(|open| id.is_none_or(|id| open.id == id));
    found.ok_or_else(|| bad("this survey has no such open question"))
}

async fn snapshot(State(app): State<Shared>, headers: HeaderMap) -> Result<Response, Refusal> {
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
async fn text(State(app): State<Shared>, body: Bytes) -> Result<Response, Refusal> {
    #[derive(Deserialize)]
    struct Sent {
        key: String,
        question: String,
        text: String,
    }
    let service = service(&app)?;
    let Sent { key, question, text } = parse(&body)?;
    open_question(service, Some(&question))?;
    if !askfew_study::record::is_id(&key) {
        return Err(bad("`key` is the interview's key, of 32 hexadecimal digits"));
    }
    if text.chars().count() > OpenQuestion::MAX_LENGTH {
        return Err(bad(format!("a text is at most {} characters", OpenQuestion::MAX_LENGTH)));
    }
    Ok(match service.word(&Text::new(&askfew_engine::id_of(&key), &question, &text)).await? {
        OwnWording::Ready(wording) => Json(json!({ "text": wording })).into_response(),
        OwnWording::NoItem => Json(json!({ "text": null })).into_response(),
        OwnWording::Unread => (StatusCode::ACCEPTED, Json(json!({ "queued": true }))).into_response(),
    })
}
