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
    /// `reply` gets the number of calls so far, and the body. It gives a status and a body.
    pub fn new(reply: impl Fn(usize, &Value) -> (u16, Value) + Send + Sync + 'static) -> Self {
        let (listener, calls) = (TcpListener::bind("127.0.0.1:0").unwrap(), Calls::default());
        let settings =
            format!("{NO_MODELS}server = \"http://{}/v1\"\nmodel = \"chat\"\n", listener.local_addr().unwrap());
        let log = calls.clone();
        let answer = Arc::new(move |stream: TcpStream| {
            let (mut reader, mut head) = (BufReader::new(&stream), String::new());
            while reader.read_line(&mut head).ok()? > 2 {}
            let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())?;
            let body: Value = serde_json::from_reader(reader.take(length)).ok()?;
            let number = {
                let mut calls = log.lock().unwrap();
                calls.push((head, body.clone()));
                calls.len() - 1
            };
            let (status, body) = reply(number, &body);
            let head = format!("content-length: {}\r\nretry-after: 0\r\nconnection: close", body.to_string().len());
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
    let calls = server.calls().len();
    assert_says(&server.judge(seeds, models, "write to me@example.org"), &["held||"]);
    assert_eq!(server.calls().len(), calls);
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
