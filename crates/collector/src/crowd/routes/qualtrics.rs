//! Draw, submit and rate for Qualtrics's Web Service element, which sends a query and reads flat JSON.

use super::{Shared, bad, open_question, service};
use crate::ledger::queue::{self, OwnWording, Text};
use crate::ledger::{now, snapshots};
use crate::reply::Refusal;
use crate::store::Row;
use askfew_engine::{draw_with_chances, id_of, stream};
use askfew_study::error::quoted;
use askfew_study::record::{Answer, Entry, FORMAT, Record, Status, Via};
use askfew_study::survey::OpenQuestion;
use axum::extract::{FromRequestParts, Query, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use serde_json::{Value, json};
use std::collections::HashMap;

const KEY_VARIABLE: &str = "ASKFEW_QUALTRICS_KEY";
const MIN_KEY_LENGTH: usize = 16;

/// The routes are off unless the environment has a key for them.
pub(super) fn key() -> crate::Result<Option<String>> {
    match std::env::var(KEY_VARIABLE).map(|key| key.trim().to_owned()).ok().filter(|key| !key.is_empty()) {
        Some(key) if key.len() < MIN_KEY_LENGTH => {
            Err(crate::Error::ShortKey { variable: KEY_VARIABLE, least: MIN_KEY_LENGTH })
        }
        key => Ok(key),
    }
}

pub(super) fn routes() -> Router<Shared> {
    Router::new().route("/draw", get(draw)).route("/submit", get(submit)).route("/rate", get(rate))
}

/// A request with the right key.
struct Call {
    query: HashMap<String, String>,
    /// The interview's secret key, which cannot be had from the response's id alone.
    interview_key: String,
}

impl FromRequestParts<Shared> for Call {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &Shared) -> Result<Self, Refusal> {
        let Some(key) = &app.qualtrics_key else {
            return Err(Refusal(StatusCode::NOT_FOUND, format!("these routes are off until {KEY_VARIABLE} is set")));
        };
        let Query(mut query) = Query::<HashMap<String, String>>::try_from_uri(&parts.uri).map_err(bad)?;
        let in_query = query.remove("key");
        let offered = parts.headers.get("x-askfew-key").and_then(|value| value.to_str().ok()).or(in_query.as_deref());
        // Comparing digests gives nothing away through timing.
        if offered.map(id_of) != Some(id_of(key)) {
            return Err(Refusal(StatusCode::UNAUTHORIZED, "send the key in the header X-Askfew-Key".into()));
        }
        query.retain(|_, value| !value.trim().is_empty());
        let response = query.get("ResponseID").ok_or_else(|| bad("send Qualtrics's ResponseID as `ResponseID`"))?;
        Ok(Self { interview_key: id_of(&format!("{key}\n{}", response.trim())), query })
    }
}

impl Call {
    fn get(&self, name: &str) -> Option<&str> {
        self.query.get(name).map(|value| value.trim())
    }

    fn is_preview(&self) -> bool {
        matches!(self.get("channel"), Some("preview" | "test"))
    }

    fn seed(&self) -> u32 {
        u32::from_str_radix(&id_of(&self.interview_key)[..8], 16).expect("an id is hexadecimal")
    }

    /// The same response and snapshot always draw the same items, so `rate` need not be told them.
    fn drawn(&self, chances: impl Iterator<Item = f64>) -> Vec<usize> {
        draw_with_chances(&chances.collect::<Vec<_>>(), &mut stream(self.seed().into(), 0))
    }

    /// A blank is a skip.
    fn rating(&self, name: &str, codes: &[f64], entry: Entry) -> Result<Entry, Refusal> {
        let Some(value) = self.get(name) else { return Ok(Entry { status: Status::Skipped, ..entry }) };
        let code = value.parse().ok().filter(|code| codes.contains(code));
        let code =
            code.ok_or_else(|| bad(format!("{name} is {}, and the scale's codes are {codes:?}", quoted(value))))?;
        Ok(Entry { status: Status::Answered, answer: Some(Answer::Code(code)), ..entry })
    }
}

fn flat(reply: Value) -> impl IntoResponse {
    ([(header::CACHE_CONTROL, "no-store")], Json(reply))
}

async fn draw(State(app): State<Shared>, call: Call) -> Result<impl IntoResponse, Refusal> {
    let service = service(&app)?;
    let crowd = &service.moderator.crowd;
    let snapshot = &service.published().snapshot;
    let drawn = call.drawn(snapshot.items.iter().map(|item| item.chance));
    let mut reply = json!({ "snapshot": snapshot.snapshot, "count": drawn.len() });
    // Every slot has its fields, so that Qualtrics finds them while the bank is still small.
    for slot in 1..=drawn.len().max(crowd.ratings + crowd.fixed.len()) {
        let item = drawn.get(slot - 1).map(|&item| &snapshot.items[item]);
        reply[format!("q_{slot}")] = item.map_or(String::new(), |item| piped(&item.text)).into();
        reply[format!("pr_{slot}")] = item.map_or(json!(""), |item| json!(item.chance));
        reply[format!("id_{slot}")] = item.map_or("", |item| &item.id).into();
    }
    Ok(flat(reply))
}

/// Qualtrics pipes a field into its page as HTML, so angle brackets become their look-alikes.
fn piped(text: &str) -> String {
    text.replace('<', "‹").replace('>', "›").replace("${", "$ {")
}

async fn submit(State(app): State<Shared>, call: Call) -> Result<impl IntoResponse, Refusal> {
    let service = service(&app)?;
    let question = &open_question(service, call.get("question"))?.id;
    let input: String = call.get("input").unwrap_or_default().chars().take(OpenQuestion::MAX_LENGTH).collect();
    let wording = match input.is_empty() || call.is_preview() {
        true => OwnWording::Unread,
        false => service.word(&Text::new(&id_of(&call.interview_key), question, &input)).await?,
    };
    Ok(flat(json!({ "completion": piped(&wording.or_words(input).unwrap_or_default()) })))
}

async fn rate(State(app): State<Shared>, call: Call) -> Result<impl IntoResponse, Refusal> {
    let crowd = &service(&app)?.moderator.crowd;
    let id = id_of(&call.interview_key);
    let number = call.get("snapshot").and_then(|number| number.parse().ok());
    let number = number.ok_or_else(|| bad("send the `snapshot` that the draw returned"))?;
    let chances = snapshots::chances(&mut *app.store.pool.acquire().await.map_err(crate::Error::from)?, number).await?;
    if chances.is_empty() && number != 0 {
        return Err(bad("this collector has published no such snapshot"));
    }
    let texts = queue::sent_by(&app.store.pool, &id).await?;
    let mut log = Vec::new();
    for (place, open) in crowd.open.iter().enumerate() {
        let Some(sent) = texts.iter().rfind(|text| text.question == open.id) else { continue };
        let entry = |via| Entry { question: open.id.clone(), via, ..Entry::default() };
        let answer = Some(Answer::Text(sent.text.as_str().into()));
        log.push(Entry { status: Status::Answered, answer, ..entry(Via::Fixed) });
        if let Some(text) = queue::wording(&app.store.pool, &sent.id).await?.or_words(sent.text.clone()) {
            log.push(call.rating(
                &format!("own_{}", place + 1),
                &crowd.codes,
                Entry { text: Some(text), ..entry(Via::Own) },
            )?);
        }
    }
    let bank = app.store.crowd_items().await?;
    for (slot, drawn) in call.drawn(chances.iter().map(|&(_, chance)| chance)).into_iter().enumerate() {
        let (question, chance) = chances[drawn].clone();
        let text = bank.iter().find(|item| item.id == question).map(|item| item.text.clone());
        let entry = Entry {
            question,
            via: Via::Crowd,
            snapshot: Some(number),
            probability: Some(chance),
            text,
            ..Entry::default()
        };
        log.push(call.rating(&format!("r_{}", slot + 1), &crowd.codes, entry)?);
    }
    let parameter = |name: &String| Some((name.clone(), call.get(name)?.into()));
    let record = Record {
        format: FORMAT,
        id: id.clone(),
        // Later ratings replace earlier ones.
        revision: (now() / 1_000_000) as u32,
        version: app.version.id.clone(),
        seed: call.seed(),
        finished: true,
        preview: call.is_preview(),
        parameters: app.version.survey.url_parameters.iter().filter_map(parameter).collect(),
        log,
        key: call.interview_key.clone(),
        ..Record::default()
    };
    app.writer.commit(Row::new(record)).await?;
    Ok(flat(json!({ "stored": true, "interview_id": id })))
}
