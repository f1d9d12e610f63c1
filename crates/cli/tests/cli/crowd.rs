//! Crowd questions. The tests here need no language model, except those in `models`.

mod analysis;
mod bank;
mod chat;
mod models;
mod qualtrics;
mod scale;
mod themes;

use crate::support::{self, Server, eventually};
use askfew_engine::id_of;
use serde_json::{Value, json};
use std::time::Duration;

/// Three seeds and two slots, a scale of 1 to 3, and the open question `issue`. `block` and `pipeline` add settings.
fn survey(block: &str, pipeline: &str) -> String {
    let seeds = if block.contains("seeds") { "" } else { r#"seeds = ["Parks", "Roads", "Schools"]"# };
    format!(
        r#"url_parameters = ["party", "ResponseID"]
[crowd]
text = "How important?"
labels = ["Low", "Middle", "High"]
ratings = 2
{seeds}
{block}
[[crowd.open]]
id = "issue"
text = "What matters?"
[crowd.pipeline]
{pipeline}"#
    )
}

const NO_MODELS: &str = "embeddings = \"none\"\ntoxicity = \"none\"\n";

fn key(respondent: usize) -> String {
    support::record("", respondent)["key"].as_str().unwrap().into()
}

fn interview(respondent: usize) -> String {
    id_of(&key(respondent))
}

/// The record of a respondent who answered `issue`, if `text` is not empty, and rated items of a snapshot.
fn record(version: &str, respondent: usize, text: &str, snapshot: &Value, ratings: &[(&str, f64)]) -> Value {
    let mut log = Vec::new();
    if !text.is_empty() {
        log.push(json!({"question": "issue", "via": "fixed", "status": "answered", "answer": text}));
        log.push(json!({"question": "issue", "via": "own", "status": "answered", "answer": 3, "text": text}));
    }
    for (text, rating) in ratings {
        let item = offer(snapshot, text).unwrap_or_else(|| panic!("{text} is not in {snapshot}"));
        log.push(json!({
            "question": item["id"], "via": "crowd", "status": "answered", "answer": rating, "text": text,
            "snapshot": snapshot["snapshot"], "probability": item["chance"],
        }));
    }
    let mut record = support::record(version, respondent);
    record["log"] = log.into();
    record
}

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

fn offer<'a>(snapshot: &'a Value, text: &str) -> Option<&'a Value> {
    snapshot["items"].as_array().unwrap().iter().find(|item| item["text"] == text)
}

fn texts(snapshot: &Value) -> Vec<&str> {
    snapshot["items"].as_array().unwrap().iter().map(|item| item["text"].as_str().unwrap()).collect()
}

/// Writes a static site, and returns its version and snapshot.
fn publish(scratch: &support::Scratch) -> (String, Value) {
    scratch.run("site study --out site");
    let read = |name| serde_json::from_str::<Value>(&scratch.read(name)).unwrap();
    (read("site/survey.json")["version"].as_str().unwrap().into(), read("site/crowd.json"))
}

impl Server {
    fn snapshot(&self) -> Value {
        self.get("/api/crowd").json()
    }

    fn suggest(&self, respondent: usize, text: &str) -> support::Reply {
        self.send(
            "POST",
            "/api/crowd/text",
            &[],
            &json!({"key": key(respondent), "question": "issue", "text": text}).to_string(),
        )
    }

    fn overview(&self) -> Value {
        self.admin("GET", "/crowd", "").json()
    }

    fn decide(&self, decision: Value) -> support::Reply {
        self.admin("POST", "/crowd/decisions", &json!([decision]).to_string())
    }

    fn ranking(&self) -> Value {
        json!({"items": self.admin("GET", "/crowd/ranking", "").json()})
    }
}
