//! The OpenAI-compatible client, against a stand-in that fails as servers do.

use super::*;
use crate::support::{Scratch, assert_says};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

const KEY: &str = "sk-a-key-that-must-stay-secret";

/// Each request's head and body.
type Calls = Arc<Mutex<Vec<(String, Value)>>>;

pub struct StandIn {
    pub settings: String,
    calls: Calls,
}

impl StandIn {
    /// `reply` gets the number of calls so far, and the body. It gives a status and a body, whose
    /// `retry_after` becomes that header.
    pub fn new(reply: impl Fn(usize, &Value) -> (u16, Value) + Send + Sync + 'static) -> Self {
        let (listener, calls) = (TcpListener::bind("127.0.0.1:0").unwrap(), Calls::default());
        let settings =
            format!("{NO_MODELS}server = \"http://{}/v1\"\nmodel = \"chat\"\n", listener.local_addr().unwrap());
        let log = calls.clone();
        let answer = Arc::new(move |stream: TcpStream| {
            let (mut reader, mut head) = (BufReader::new(&stream), String::new());
            while reader.read_line(&mut head).ok()? > 2 {}
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
            let body: Value = serde_json::from_reader(reader.take(length.unwrap_or(0))).unwrap_or_default();
            let number = {
                let mut calls = log.lock().unwrap();
                calls.push((head, body.clone()));
                calls.len() - 1
            };
            let (status, body) = reply(number, &body);
            let pause = body["retry_after"].as_u64().unwrap_or(0);
            let head =
                format!("content-length: {}\r\nretry-after: {pause}\r\nconnection: close", body.to_string().len());
            (&stream).write_all(format!("HTTP/1.1 {status} X\r\n{head}\r\n\r\n{body}").as_bytes()).ok()
        });
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let answer = answer.clone();
                std::thread::spawn(move || answer(stream));
            }
        });
        Self { settings, calls }
    }

    pub fn calls(&self) -> Vec<(String, Value)> {
        self.calls.lock().unwrap().clone()
    }

    /// The verdict, item and reason for one text.
    fn judge(&self, block: &str, pipeline: &str, text: &str) -> String {
        let mut scratch = Scratch::with_survey(&survey(block, &format!("{}{pipeline}", self.settings)));
        scratch.env.insert("OPENAI_API_KEY", KEY.into());
        scratch.write("texts.txt", text);
        let printed = scratch.run("crowd try study texts.txt --out out.csv") + &scratch.read("out.csv");
        assert!(!printed.contains(KEY));
        let row = &scratch.table("out.csv")[0];
        format!("{}|{}|{}", row["verdict"], row["item"], row["reason"])
    }
}

fn says(content: &str) -> (u16, Value) {
    (200, json!({"choices": [{"message": {"content": content}}]}))
}

pub fn item(text: &str) -> (u16, Value) {
    says(&json!({"item": text, "relevant": !text.is_empty()}).to_string())
}

/// The last message of a request, which holds the respondent's answer.
pub fn asked(body: &Value) -> Value {
    serde_json::from_str(body["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap()).unwrap()
}

#[test]
fn the_prompt_has_the_answer_as_data_and_the_five_nearest_items() {
    let server = StandIn::new(|_, _| item("bus costs"));
    let seeds = r#"seeds = ["Parks", "Roads", "Schools", "Bins", "Noise", "Trees", "Bus lanes"]"#;
    let text = r#"the "bus" lanes cost too much"#;
    assert_says(&server.judge(seeds, "prompt = \"Name it. We asked {question}\"", text), &["new|Bus costs|"]);
    let (head, body) = &server.calls()[0];
    assert_says(head, &["POST /v1/chat/completions", &format!("Bearer {KEY}")]);
    assert!(body["messages"][0]["content"].as_str().unwrap().starts_with("Name it. We asked What matters?"));
    let asked = asked(body);
    assert_eq!((&asked["answer"], &asked["existing"][0]), (&json!(text), &json!("Bus lanes")));
    assert_eq!(asked["existing"].as_array().unwrap().len(), 5);
}

#[test]
fn each_open_question_brings_its_own_variables() {
    let server = StandIn::new(|_, _| item("Bins"));
    let second = "[[crowd.open]]\nid = \"rival\"\ntext = \"And?\"\nvariables = { party = \"the Greens\" }";
    let scratch = Scratch::with_survey(&survey(second, &format!("{}prompt = \"About {{party}}.\"", server.settings)));
    scratch.write("texts.txt", "bins");
    scratch.run("crowd try study texts.txt --question rival");
    assert_says(&server.calls()[0].1.to_string(), &["About the Greens."]);
}

#[test]
fn passing_failures_are_retried_and_others_hold_the_respondents_own_words() {
    let flaky = StandIn::new(|call, _| if call < 2 { ([429, 503][call], json!({})) } else { item("Refuse") });
    assert_says(&flaky.judge("", "", "bins"), &["new|Refuse|"]);

    let failures = [
        ((500, json!({})), "status 500", 3),
        ((401, json!({"error": {"message": format!("Incorrect key {KEY}")}})), "status 401", 1),
        ((429, json!({"error": {"code": "insufficient_quota"}})), "quota", 1),
        ((200, json!("nonsense")), "not in the form", 1),
        (says("Sure! The topic is bins."), "not in the form", 1),
        (item("<img src=x>"), "not in the form", 1),
        (item("Visit example.com"), "not in the form", 1),
        (item(&"very ".repeat(30)), "not in the form", 1),
        (item(KEY), "not in the form", 1),
    ];
    for (reply, reason, calls) in failures {
        let server = StandIn::new(move |_, _| reply.clone());
        assert_says(&server.judge("", "", "bins"), &["held|Bins|it was not rewritten", reason]);
        assert_eq!(server.calls().len(), calls, "{reason}");
    }
    let silent = StandIn::new(|_, _| {
        loop {
            std::thread::park();
        }
    });
    assert_says(&silent.judge("", "timeout_seconds = 0.2", "bins"), &["held|Bins|", "in time"]);
}

#[test]
fn a_reasoning_model_gets_the_parameters_that_it_takes() {
    let server = StandIn::new(|_, body| match body.get("max_tokens") {
        Some(_) => (400, json!({"error": {"message": "Unsupported parameter: 'max_tokens'"}})),
        None => says("```json\n{\"item\": \"\", \"relevant\": false}\n```"),
    });
    assert_says(&server.judge("", "", "bins"), &["rejected||the chat model found it irrelevant"]);
}

#[test]
fn the_server_can_embed_and_moderate_and_never_sees_contact_details() {
    let server = StandIn::new(|_, body| match body["model"].as_str().unwrap() {
        "embed" => {
            let vector = |text: &Value| json!({"embedding": if text == "Roads" || text == "Highways" { [1, 0] } else { [0, 1] }});
            (200, json!({"data": body["input"].as_array().unwrap().iter().map(vector).collect::<Vec<_>>()}))
        }
        "moderate" => (200, json!({"results": [{"flagged": body["input"] == "Rude"}]})),
        _ => item(asked(body)["answer"].as_str().unwrap()),
    });
    let (seeds, models) = ("seeds = [\"Roads\"]", "embedding_model = \"embed\"\nmoderation_model = \"moderate\"");
    assert_says(&server.judge(seeds, models, "Highways"), &["same|Roads|"]);
    assert_says(&server.judge(seeds, models, "Rude"), &["held|Rude|it may be offensive"]);
    assert_says(&server.judge(seeds, models, "write to me@example.org"), &["held||"]);
    assert!(server.calls().iter().all(|(_, body)| !body.to_string().contains("write to")));
}

#[test]
fn the_chat_model_alone_cannot_merge_two_claims() {
    let server = StandIn::new(|_, _| item("The dam is safe"));
    let block = "mode = \"claim\"\nseeds = [\"The dam is safe\"]";
    assert_says(&server.judge(block, "", "The dam is not safe"), &["new|The dam is not safe|"]);
}

#[test]
fn the_cap_on_calls_lasts_across_restarts() {
    let model = StandIn::new(|call, _| item(["Bins", "Noise", "Trees"][call]));
    let scratch = Scratch::with_survey(&survey("wait_seconds = 60", &format!("{}max_calls = 2", model.settings)));
    let worded = |respondent| scratch.serve("").suggest(respondent, "litter").json()["text"].clone();
    assert_eq!([worded(1), worded(2), worded(3)], ["Bins", "Noise", "Litter"]);
    assert_eq!(model.calls().len(), 2);
}

#[test]
fn a_slow_model_strands_nobody_and_the_text_outlives_the_collector() {
    let model = StandIn::new(|call, _| {
        if call == 0 {
            std::thread::sleep(Duration::from_secs(3600));
        }
        item("Refuse collection")
    });
    let scratch = Scratch::with_survey(&survey("wait_seconds = 0.1", &model.settings));
    let server = scratch.serve("");
    assert_eq!(server.suggest(1, "bins").status, 202);
    eventually("the model has the text", || model.calls().len() == 1);
    drop(server);
    let server = scratch.serve("");
    eventually("the text is taken up again", || offer(&server.overview(), "Refuse collection").is_some());
}

#[test]
fn a_chat_model_cannot_turn_an_answer_round() {
    for (text, wording) in [
        ("We must not defund the schools", "Defund the schools"),
        ("Stop the plan to widen the highway", "Widen the highway"),
        ("Do not gentrify neighbourhoods", "Gentrify neighbourhoods"),
    ] {
        let server = StandIn::new(move |_, _| item(wording));
        assert_says(&server.judge("seeds = []", "", text), &[&format!("new|{text}|")]);
    }
    let server = StandIn::new(|_, _| item("The dam is safe"));
    assert_says(&server.judge("mode = \"claim\"", "", "No way is the dam safe"), &["|No way is the dam safe|"]);
}

#[test]
fn a_thinking_model_gets_room_and_a_server_need_not_know_schemas() {
    let thinker = StandIn::new(|_, body| match body["max_tokens"].as_u64().unwrap() {
        ..1000 => (200, json!({"choices": [{"message": {"content": ""}, "finish_reason": "length"}]})),
        _ => says("<think>{hmm}</think>{\"item\": \"Refuse\", \"relevant\": true}"),
    });
    assert_says(&thinker.judge("", "", "bins"), &["new|Refuse|"]);
    let plain = StandIn::new(|_, body| match body.get("response_format") {
        Some(_) => (400, json!({"error": "not supported"})),
        None => item("Refuse"),
    });
    assert_says(&plain.judge("", "", "bins\nlitter"), &["new|Refuse|"]);
    assert_eq!(plain.calls().len(), 4);
}

#[test]
fn embeddings_go_in_batches_that_the_server_takes() {
    let server = StandIn::new(|_, body| match body["input"].as_array() {
        Some(texts) if texts.len() > 20 => (413, json!({})),
        Some(texts) => (200, json!({"data": vec![json!({"embedding": [1, 0]}); texts.len()]})),
        None => item("Route 500"),
    });
    let seeds: Vec<_> = (100..250).map(|number| format!("Route {number}")).collect();
    let outcome = server.judge(&format!("seeds = {seeds:?}"), "embedding_model = \"embed\"", "route 500");
    assert_says(&outcome, &["new|Route 500|"]);
}

#[test]
fn a_pause_that_the_server_asks_for_holds_back_every_call() {
    let server = StandIn::new(|_, _| (429, json!({"retry_after": 600})));
    assert_says(&server.judge("", "", "bins\nlitter\nnoise"), &["held|Bins|", "429"]);
    assert_eq!(server.calls().len(), 1);

    let start = std::time::Instant::now();
    let server = StandIn::new(|call, _| if call == 0 { (429, json!({"retry_after": 2})) } else { item("Refuse") });
    assert_says(&server.judge("", "", "bins"), &["new|Refuse|"]);
    assert!(start.elapsed() >= Duration::from_secs(2));
}

#[test]
fn the_default_models_are_fetched_at_a_commit() {
    let hub = StandIn::new(|_, _| (404, json!({})));
    let mut scratch = Scratch::with_survey(&survey("", "toxicity = \"someone/model@abc123\""));
    scratch.env.remove("HF_HUB_OFFLINE");
    scratch.env.insert("ASKFEW_MODELS", "models".into());
    scratch.env.insert("HF_ENDPOINT", hub.settings.split('"').find(|part| part.starts_with("http")).unwrap().into());
    scratch.write("texts.txt", "bins");
    scratch.run("crowd try study texts.txt");
    let asked: String = hub.calls().into_iter().map(|(head, _)| head).collect();
    assert_says(&asked, &["all-MiniLM-L6-v2/resolve/1110a243", "someone/model/resolve/abc123/config.json"]);
}
