//! The collector's count of each quota.

use crate::support::{Scratch, Server, eventually, record};
use serde_json::{Value, json};

const QUESTION: &str = "url_parameters = ['panel']
[[before]]
id = 'region'
text = 'Where?'
labels = ['North', 'South']
";
const QUOTAS: &str = "
[[quota]]
id = 'north'
limit = 3
when = { question = 'region', is = [1] }
[[quota]]
id = 'panel'
limit = 1
when = { parameter = 'panel', is = ['b'] }
";

fn from_region(version: &str, respondent: usize, code: u32) -> Value {
    let mut record = record(version, respondent);
    record["log"] = json!([{ "question": "region", "via": "fixed", "status": "answered", "answer": code, "page": 1 }]);
    record
}

#[track_caller]
fn assert_counts(server: &Server, counts: [u32; 2], full: &[&str]) {
    let quotas = json!([
        { "id": "north", "limit": 3, "count": counts[0] },
        { "id": "panel", "limit": 1, "count": counts[1] },
    ]);
    eventually(&format!("the quotas are {quotas}"), || server.admin("GET", "/progress", "").json()["quotas"] == quotas);
    assert_eq!(server.get("/api/status").json()["full_quotas"], json!(full));
}

#[test]
fn a_quota_counts_real_finished_interviews_however_they_came() {
    for scratch in Scratch::on_each_database(&format!("{QUESTION}{QUOTAS}")) {
        let server = scratch.serve("");
        let version = server.version();
        assert_counts(&server, [0, 0], &[]);
        let changes = [("finished", false), ("preview", true), ("replayed", true), ("screened_out", true)];
        for (index, (field, value)) in changes.into_iter().enumerate() {
            let mut record = from_region(&version, 10 + index, 1);
            record[field] = value.into();
            assert_eq!(server.submit(&record).status, 200);
        }
        server.submit(&from_region("0123456789abcdef", 20, 1));
        server.submit(&from_region(&version, 21, 2));
        let mut north: Vec<_> = (0..3).map(|respondent| from_region(&version, respondent, 1)).collect();
        north[0]["parameters"] = json!({ "panel": "b" });
        for record in [&north[0], &north[1], &north[1]] {
            server.submit(record);
        }
        assert_counts(&server, [2, 1], &["panel"]);

        scratch.write("kiosk.jsonl", north[2].to_string());
        scratch.run("import study kiosk.jsonl");
        assert_counts(&server, [3, 1], &["north", "panel"]);
        assert_counts(&scratch.serve(""), [3, 1], &["north", "panel"]);

        scratch.write("study/exclude.csv", north[0]["id"].as_str().unwrap());
        assert_counts(&server, [2, 0], &[]);
        scratch.write("study/exclude.csv", "");
        scratch.run(&format!("erase study {}", north[1]["id"].as_str().unwrap()));
        assert_counts(&server, [2, 1], &["panel"]);

        let mut moved_south = from_region(&version, 2, 2);
        moved_south["revision"] = 3.into();
        server.submit(&moved_south);
        assert_counts(&server, [1, 1], &["panel"]);
    }
}

#[test]
fn a_quota_added_in_the_field_counts_earlier_answers_by_their_labels() {
    let scratch = Scratch::with_survey(&QUESTION.replace("'North', 'South'", "'South', 'Nroth'"));
    let server = scratch.serve("");
    assert_eq!(server.get("/api/status").json()["full_quotas"], json!([]));
    for (respondent, code) in [1, 2, 2].into_iter().enumerate() {
        server.submit(&from_region(&server.version(), respondent, code));
    }
    scratch.write("study/survey.toml", format!("{QUESTION}{QUOTAS}"));
    assert_counts(&scratch.serve(""), [2, 0], &[]);
}
