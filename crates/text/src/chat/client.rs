//! A client for OpenAI-compatible servers. They differ in what they accept, so it learns from their refusals.

use crate::Outage;
use crate::models::agent;
use askfew_study::survey::Pipeline;
use serde_json::{Value, json};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant, SystemTime};

const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// Rate limits mostly lift within a minute. While a longer one lasts, texts are held without a call.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
/// Enough for a reply; for a thinking model; and for one that thinks at length.
const TOKEN_BUDGETS: [u32; 3] = [150, 2000, 8000];
const MOST_EMBEDDINGS_IN_A_CALL: usize = 96;
const LONGEST_REPLY_BYTES: u64 = 64 << 20;
/// A shorter key could be in a reply by chance.
const SHORTEST_SECRET: usize = 8;

/// Takes one call from the study's allowance, and says whether there was one left.
pub type Allowance = Box<dyn Fn() -> bool + Send + Sync>;

/// How the form of the reply is asked for, from the strictest down.
#[derive(Clone, Copy, PartialEq)]
enum ReplyFormat {
    Schema,
    AnyJson,
    PromptAlone,
}

/// What this server has been found to take.
#[derive(Clone, Copy)]
struct Dialect {
    format: ReplyFormat,
    /// Reasoning models refuse `max_tokens` and `temperature`.
    takes_sampling_settings: bool,
    /// A place in `TOKEN_BUDGETS`.
    budget: usize,
    embeddings_in_a_call: usize,
}

enum Failure {
    /// The server will not take the request as it is. Its words are read here and never shown, because some
    /// servers quote the key.
    Refused {
        status: u16,
        words: String,
    },
    Outage(Outage),
}

impl From<Outage> for Failure {
    fn from(outage: Outage) -> Self {
        Self::Outage(outage)
    }
}

impl From<Failure> for Outage {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Refused { status, .. } => Self::Status(status),
            Failure::Outage(outage) => outage,
        }
    }
}

pub struct Client {
    base: String,
    key: Option<String>,
    agent: ureq::Agent,
    allowance: Allowance,
    dialect: Mutex<Dialect>,
    /// A `Retry-After` holds back every call, and not only the one that drew it.
    resume_at: Mutex<Instant>,
}

fn held<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no holder panics")
}

/// The header gives seconds or a date.
fn retry_after(header: &str) -> Option<Duration> {
    let seconds = header.trim().parse().ok().and_then(|seconds| Duration::try_from_secs_f32(seconds).ok());
    let pause = seconds.or_else(|| httpdate::parse_http_date(header).ok()?.duration_since(SystemTime::now()).ok());
    pause.map(|pause| pause.min(Duration::from_secs(3600)))
}

impl Client {
    pub fn new(base: &str, settings: &Pipeline, allowance: Allowance) -> Self {
        let key = std::env::var(&settings.key_variable).unwrap_or_default();
        Self {
            base: base.trim_end_matches('/').into(),
            key: Some(key.trim().to_owned()).filter(|key| !key.is_empty()),
            agent: agent(Duration::from_secs_f64(settings.timeout_seconds)),
            allowance,
            dialect: Mutex::new(Dialect {
                format: ReplyFormat::Schema,
                takes_sampling_settings: true,
                budget: 0,
                embeddings_in_a_call: MOST_EMBEDDINGS_IN_A_CALL,
            }),
            resume_at: Mutex::new(Instant::now()),
        }
    }

    /// Tries again after a failure that may pass.
    fn post(&self, route: &str, body: &Value) -> Result<Value, Failure> {
        let mut outage = Outage::Status(429);
        for attempt in 0..ATTEMPTS {
            let asked = held(&self.resume_at).saturating_duration_since(Instant::now());
            if asked > LONGEST_PAUSE {
                break;
            }
            std::thread::sleep(asked.max(FIRST_PAUSE * attempt));
            match self.post_once(route, body) {
                Err(Failure::Outage(passing @ (Outage::Timeout | Outage::Unreachable | Outage::Status(_)))) => {
                    outage = passing
                }
                reply => return reply,
            }
        }
        Err(outage.into())
    }

    fn post_once(&self, route: &str, body: &Value) -> Result<Value, Failure> {
        if !(self.allowance)() {
            return Err(Outage::Cap.into());
        }
        let mut request = self.agent.post(format!("{}/{route}", self.base));
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = request.send_json(body).map_err(|error| match error {
            ureq::Error::Timeout(_) => Outage::Timeout,
            _ => Outage::Unreachable,
        })?;
        let status = response.status().as_u16();
        let pause = response.headers().get("retry-after").and_then(|value| retry_after(value.to_str().ok()?));
        let words = response.body_mut().with_config().limit(LONGEST_REPLY_BYTES).read_to_string().unwrap_or_default();
        match status {
            200 => serde_json::from_str(&words).map_err(|_| Outage::Malformed.into()),
            429 if words.contains("insufficient_quota") => Err(Outage::Quota.into()),
            408 | 409 | 429 | 500 | 502..=599 => {
                let mut resume_at = held(&self.resume_at);
                *resume_at = (*resume_at).max(Instant::now() + pause.unwrap_or_default());
                Err(Outage::Status(status).into())
            }
            _ => Err(Failure::Refused { status, words }),
        }
    }

    fn chat_request(&self, dialect: Dialect, model: &str, messages: &[Value], schema: &Value) -> Value {
        let mut body = json!({"model": model, "messages": messages});
        match dialect.format {
            ReplyFormat::Schema => {
                let schema = json!({"name": "item", "strict": true, "schema": schema});
                body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
            }
            ReplyFormat::AnyJson => body["response_format"] = json!({"type": "json_object"}),
            ReplyFormat::PromptAlone => {}
        }
        if dialect.takes_sampling_settings {
            body["max_tokens"] = json!(TOKEN_BUDGETS[dialect.budget]);
            body["temperature"] = json!(0);
        } else {
            body["max_completion_tokens"] = json!(TOKEN_BUDGETS[dialect.budget]);
        }
        if self.base.starts_with("https://api.openai.com/") {
            body["store"] = json!(false);
        }
        body
    }

    /// The model's reply, which the server is asked to hold to `schema`.
    pub fn chat(&self, model: &str, messages: &[Value], schema: &Value) -> Result<String, Outage> {
        let mut dialect = *held(&self.dialect);
        let mut reply = loop {
            match self.post("chat/completions", &self.chat_request(dialect, model, messages, schema)) {
                Ok(reply) if reply["choices"][0]["finish_reason"] != "length" => break reply,
                Ok(_) if dialect.budget + 1 < TOKEN_BUDGETS.len() => dialect.budget += 1,
                Ok(_) => return Err(Outage::Unfinished),
                Err(Failure::Refused { status: status @ (400 | 415 | 422 | 501), words }) => {
                    if dialect.takes_sampling_settings
                        && (words.contains("max_tokens") || words.contains("temperature"))
                    {
                        dialect.takes_sampling_settings = false;
                        dialect.budget = dialect.budget.max(1);
                    } else {
                        // Servers word this refusal in too many ways to tell it from others.
                        dialect.format = match dialect.format {
                            ReplyFormat::Schema => ReplyFormat::AnyJson,
                            ReplyFormat::AnyJson => ReplyFormat::PromptAlone,
                            ReplyFormat::PromptAlone => return Err(Outage::Status(status)),
                        };
                    }
                }
                Err(failure) => return Err(failure.into()),
            }
        };
        *held(&self.dialect) = dialect;
        let content = reply.pointer_mut("/choices/0/message/content").map(Value::take);
        let Some(Value::String(content)) = content else { return Err(Outage::Malformed) };
        let leaks_key = self.key.as_ref().is_some_and(|key| key.len() >= SHORTEST_SECRET && content.contains(key));
        if leaks_key { Err(Outage::Malformed) } else { Ok(content) }
    }

    /// A call that is refused is made again with half as many texts.
    pub fn embed(&self, model: &str, texts: &[&str]) -> Result<Vec<Vec<f32>>, Outage> {
        let mut size = held(&self.dialect).embeddings_in_a_call;
        let mut vectors = Vec::new();
        while vectors.len() < texts.len() {
            let batch = &texts[vectors.len()..texts.len().min(vectors.len() + size)];
            match self.post("embeddings", &json!({"model": model, "input": batch})) {
                Ok(reply) => vectors.extend(embeddings_in(&reply, batch.len())?),
                Err(Failure::Refused { status: 400 | 413 | 422, .. }) if batch.len() > 1 => size = batch.len() / 2,
                Err(failure) => return Err(failure.into()),
            }
        }
        held(&self.dialect).embeddings_in_a_call = size;
        Ok(vectors)
    }

    pub fn flags(&self, model: &str, text: &str) -> Result<bool, Outage> {
        let reply = self.post("moderations", &json!({"model": model, "input": text}))?;
        reply["results"][0]["flagged"].as_bool().ok_or(Outage::Malformed)
    }
}

fn embeddings_in(reply: &Value, count: usize) -> Result<Vec<Vec<f32>>, Outage> {
    let mut vectors = vec![Vec::new(); count];
    for (place, entry) in reply["data"].as_array().into_iter().flatten().enumerate() {
        let place = entry["index"].as_u64().map_or(place, |index| index as usize);
        let vector = serde_json::from_value(entry["embedding"].clone()).map_err(|_| Outage::Malformed)?;
        *vectors.get_mut(place).ok_or(Outage::Malformed)? = vector;
    }
    if vectors.iter().any(Vec::is_empty) { Err(Outage::Malformed) } else { Ok(vectors) }
}
