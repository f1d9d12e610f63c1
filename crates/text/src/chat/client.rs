//! A client for OpenAI-compatible servers.

use crate::Outage;
use crate::models::agent;
use askfew_study::survey::Pipeline;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

const ATTEMPTS: u32 = 3;
const LONGEST_PAUSE: f64 = 20.0;

/// Takes one call from the study's allowance, and says whether there was one left.
pub type Allowance = Box<dyn Fn() -> bool + Send + Sync>;

pub struct Client {
    base: String,
    key: Option<String>,
    agent: ureq::Agent,
    allowance: Allowance,
    /// Set once the server has refused `max_tokens` or `temperature`, as reasoning models do.
    reasons: AtomicBool,
}

impl Client {
    pub fn new(base: &str, settings: &Pipeline, allowance: Allowance) -> Self {
        Self {
            base: base.trim_end_matches('/').into(),
            key: std::env::var(&settings.key_variable)
                .ok()
                .map(|key| key.trim().into())
                .filter(|key: &String| !key.is_empty()),
            agent: agent(Duration::from_secs_f64(settings.timeout_seconds)),
            allowance,
            reasons: AtomicBool::new(false),
        }
    }

    /// Errors never quote the server, because some servers quote the key.
    fn post(&self, route: &str, body: &Value) -> Result<Value, Outage> {
        let mut attempt = 0;
        loop {
            if !(self.allowance)() {
                return Err(Outage::Cap);
            }
            let mut request = self.agent.post(format!("{}/{route}", self.base));
            if let Some(key) = &self.key {
                request = request.header("Authorization", format!("Bearer {key}"));
            }
            let mut pause = 0.25 * 2f64.powi(attempt as i32);
            let outage = match request.send_json(body) {
                Err(ureq::Error::Timeout(_)) => Outage::Timeout,
                Err(_) => Outage::Unreachable,
                Ok(mut response) => {
                    let status = response.status().as_u16();
                    let asked = response
                        .headers()
                        .get("retry-after")
                        .and_then(|value| value.to_str().ok()?.parse::<u32>().ok());
                    pause = asked.map_or(pause, f64::from);
                    let text = response.body_mut().with_config().limit(64 << 20).read_to_string().unwrap_or_default();
                    match status {
                        200 => return serde_json::from_str(&text).map_err(|_| Outage::Malformed),
                        400 if text.contains("max_tokens") || text.contains("temperature") => {
                            return Err(Outage::Parameter);
                        }
                        429 if text.contains("insufficient_quota") => return Err(Outage::Quota),
                        408 | 409 | 429 | 500 | 502..=599 => Outage::Status(status),
                        _ => return Err(Outage::Status(status)),
                    }
                }
            };
            attempt += 1;
            if attempt == ATTEMPTS || pause > LONGEST_PAUSE {
                return Err(outage);
            }
            std::thread::sleep(Duration::from_secs_f64(pause));
        }
    }

    /// The model's reply, which the server is asked to hold to `schema`.
    pub fn chat(&self, model: &str, messages: &[Value], schema: &Value) -> Result<String, Outage> {
        let ask = |reasons: bool| {
            let format =
                json!({"type": "json_schema", "json_schema": {"name": "item", "strict": true, "schema": schema}});
            let mut body = json!({"model": model, "messages": messages, "response_format": format});
            if reasons {
                body["max_completion_tokens"] = json!(2000);
            } else {
                (body["max_tokens"], body["temperature"]) = (json!(150), json!(0));
            }
            if self.base.starts_with("https://api.openai.com/") {
                body["store"] = json!(false);
            }
            self.post("chat/completions", &body)
        };
        let reply = match ask(self.reasons.load(Relaxed)) {
            Err(Outage::Parameter) => {
                self.reasons.store(true, Relaxed);
                ask(true)
            }
            reply => reply,
        }?;
        let content = reply["choices"][0]["message"]["content"].as_str().ok_or(Outage::Malformed)?;
        if self.key.as_ref().is_some_and(|key| key.len() >= 8 && content.contains(key)) {
            return Err(Outage::Malformed);
        }
        Ok(content.into())
    }

    pub fn embed(&self, model: &str, texts: &[&str]) -> Result<Vec<Vec<f32>>, Outage> {
        let reply = self.post("embeddings", &json!({"model": model, "input": texts}))?;
        let mut vectors = vec![Vec::new(); texts.len()];
        for (place, entry) in reply["data"].as_array().into_iter().flatten().enumerate() {
            let place = entry["index"].as_u64().map_or(place, |index| index as usize);
            let vector = serde_json::from_value(entry["embedding"].clone()).map_err(|_| Outage::Malformed)?;
            *vectors.get_mut(place).ok_or(Outage::Malformed)? = vector;
        }
        if vectors.iter().any(Vec::is_empty) { Err(Outage::Malformed) } else { Ok(vectors) }
    }

    pub fn flags(&self, model: &str, text: &str) -> Result<bool, Outage> {
        let reply = self.post("moderations", &json!({"model": model, "input": text}))?;
        reply["results"][0]["flagged"].as_bool().ok_or(Outage::Malformed)
    }
}
