//! The collector as the open internet sees it.

use crate::support::{SURVEY, Scratch, Server, TOKEN, assert_says, record, with_comment};
use serde_json::{Value, json};

fn count(server: &Server, what: &str) -> Value {
    server.admin("GET", "/progress", "").json()[what].clone()
}

#[test]
fn repeats_are_stored_once_and_the_finished_revision_wins_in_any_order() {
    for scratch in Scratch::on_each_database(SURVEY) {
        let server = scratch.serve("");
        for (respondent, order) in [[0, 1, 1, 2], [1, 2, 0, 0], [2, 0, 1, 2]].into_iter().enumerate() {
            let finished = with_comment(record(&server.version(), respondent), "Robert'); DROP TABLE records;--\0é");
            let unfinished = |revision: u32| {
                let mut record = finished.clone();
                (record["finished"], record["revision"], record["log"][0]["answer"]) =
                    (json!(false), json!(revision), json!(1));
                record
            };
            let revisions = [unfinished(1), finished.clone(), unfinished(3)];
            order.into_iter().for_each(|revision| assert_eq!(server.submit(&revisions[revision]).status, 200));
        }
        let rows = scratch.exported();
        assert_eq!(rows.len(), 3);
        assert!(rows.iter().all(|row| row["a"] == "2" && row["finished"] == "1" && row["comment"].ends_with("--\0é")));
        assert_says(&scratch.run("backup study --out copy"), &["its 9 records"]);
    }
}

#[test]
fn bad_records_are_refused_with_the_cause() {
    let scratch = Scratch::with_survey(SURVEY);
    let server = scratch.serve("");
    let sound = record(&server.version(), 0);
    for (pointer, value, status, cause) in [
        ("/key", record("", 1)["key"].clone(), 400, "hash of its key"),
        ("/format", json!(2), 400, "format 2"),
        ("/log", json!(7), 400, "not a record"),
        ("/log/0/answer", json!(4), 422, "does not offer"),
        ("/log/0/question", json!("z"), 422, "not in this version"),
        ("/log/0/status", json!("skipped"), 422, "disagree"),
        ("/log", json!([sound["log"][0], sound["log"][0]]), 422, "twice"),
    ] {
        let mut record = sound.clone();
        *record.pointer_mut(pointer).unwrap() = value;
        let reply = server.submit(&record);
        assert_eq!(reply.status, status, "{pointer}");
        assert_says(&reply.text(), &[cause]);
    }
    assert_eq!(server.send("POST", "/api/interviews", &[], &"[".repeat(100_000)).status, 400);
    assert_eq!(server.send("POST", "/api/interviews", &[], &" ".repeat((1 << 20) + 1)).status, 413);
    assert_eq!(count(&server, "started"), 0);
}

#[test]
fn reading_and_changing_need_the_token_made_at_first_start() {
    let mut scratch = Scratch::with_survey(SURVEY);
    scratch.env.remove("ASKFEW_TOKEN");
    drop(scratch.serve(""));
    let (token, server) = (scratch.read("study/token"), scratch.serve(""));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&scratch.path("study/token").metadata().unwrap()) & 0o077, 0);
    let erase = format!("/interviews/{}", "0".repeat(32));
    for (method, path) in [("GET", "/progress"), ("GET", "/download/wide.csv"), ("PUT", "/closed"), ("DELETE", &erase)]
    {
        let with =
            |offered: &str| server.send(method, &format!("/api/admin{path}"), &[("authorization", offered)], "true");
        for wrong in ["", "Bearer ", &format!("Bearer {TOKEN}")] {
            assert_eq!(with(wrong).status, 401, "{path}");
        }
        let reply = with(&format!("Bearer {}", token.trim()));
        assert_eq!((reply.status, reply.headers["cache-control"].to_str().unwrap()), (200, "no-store"), "{path}");
        assert!(!reply.headers.contains_key("access-control-allow-origin"));
    }
    scratch.env.insert("ASKFEW_TOKEN", "short".into());
    assert_says(&scratch.fail("serve study --port 0"), &["16 characters"]);
}

#[test]
fn no_study_file_is_served() {
    let mut scratch = Scratch::with_survey(SURVEY);
    scratch.env.remove("ASKFEW_TOKEN");
    scratch.write("study/private.json", "{}");
    let server = scratch.serve("");
    assert!(server.url.starts_with("http://127.0.0.1:"));
    for file in ["token", "survey.toml", "responses.db", "responses.db-wal", "private.json"] {
        for folder in ["/", "/study/", "/../", "/versions/", "/versions/../", "/versions/..%2F"] {
            assert_eq!(server.get(&format!("{folder}{file}")).status, 404, "{folder}{file}");
        }
    }
    assert_eq!(server.get("/api/interviews").status, 405);
}

#[test]
fn the_limit_spares_a_classroom_and_counts_each_address_behind_a_proxy() {
    let scratch = Scratch::with_survey(SURVEY);
    let post = |server: &Server, from: &str, body: &str| {
        server.send("POST", "/api/interviews", &[("x-forwarded-for", from)], body)
    };
    let server = scratch.serve("");
    let version = server.version();
    for respondent in 0..300 {
        assert_eq!(post(&server, "192.0.2.77", &record(&version, respondent).to_string()).status, 200);
    }
    assert!(!scratch.is_on_disk("192.0.2.77") && !scratch.is_on_disk("127.0.0.1"));

    let (server, body) = (scratch.serve("--rate 1"), record(&version, 0).to_string());
    // Only the last address is the proxy's word.
    let mut replies = (0..200).map(|forged| post(&server, &format!("198.51.100.{forged}, 192.0.2.1"), &body));
    assert!(replies.by_ref().take(100).all(|reply| reply.status == 200));
    assert!(replies.any(|reply| reply.status == 429 && reply.headers.contains_key("retry-after")));
    let large = body + &" ".repeat(1_000_000);
    assert_eq!([0, 1].map(|_| post(&server, "192.0.2.2", &large).status), [200, 429]);
}

#[test]
fn late_records_and_unknown_versions_are_stored_and_flagged() {
    for scratch in Scratch::on_each_database(SURVEY) {
        let old = scratch.serve("").version();
        scratch.write("study/survey.toml", SURVEY.replace("First?", "First of all?"));
        let server = scratch.serve("");
        assert_ne!(server.version(), old);
        assert_eq!(server.submit(&record(&old, 0)).status, 200);
        assert_eq!(server.submit(&record("0123456789abcdef", 1)).status, 200);
        server.admin("PUT", "/closed", "true");
        assert_eq!(server.get("/api/status").json()["closed"], true);
        for respondent in [0, 2] {
            assert_eq!(server.submit(&record(&old, respondent)).status, 200);
        }
        let flags: Vec<_> = scratch.exported().iter().map(|row| format!("{} {}", row["a"], row["flag"])).collect();
        assert_eq!(flags, ["2 ", "2 unknown_version", "2 late"]);
        assert_eq!(count(&server, "flagged"), 2);
        server.admin("PUT", "/closed", "false");
        assert_eq!(server.get("/api/status").json()["closed"], false);
    }
}

#[test]
fn erasure_takes_the_text_and_survives_a_resend_and_an_import() {
    for scratch in Scratch::on_each_database(SURVEY) {
        let server = scratch.serve("");
        let mut records = ["My secret", "Stays"].map(|text| with_comment(record(&server.version(), text.len()), text));
        (records[0]["parameters"], records[1]["parameters"]) =
            (json!({ "pid": "panel-17" }), json!({ "pid": "panel-18" }));
        scratch.write("records.jsonl", format!("{}\n{}\n", records[0], records[1]));
        scratch.write("panel.csv", "pid,town\npanel-17,Smallville\npanel-18,Bigton\n");
        scratch.run("import study records.jsonl panel.csv --key pid");
        let id = records[0]["id"].as_str().unwrap();
        assert_eq!(server.admin("DELETE", &format!("/interviews/{id}"), "").json()["found"], true);
        assert_eq!(server.submit(&records[0]).status, 200);
        scratch.run("import study records.jsonl panel.csv --key pid");
        let rows = scratch.exported();
        assert_eq!((rows.len(), &*rows[0]["comment"], &*rows[0]["town"]), (1, "Stays", "Bigton"));
        assert!(["My secret", "Smallville", "panel-17"].iter().all(|text| !scratch.is_on_disk(text)));
        assert_says(&scratch.run(&format!("erase study {id}")), &["not here"]);
    }
}

#[test]
fn erasure_leaves_an_outside_row_that_others_share() {
    let scratch = Scratch::with_survey(SURVEY);
    let mut records = [0, 1].map(|respondent| record("any", respondent));
    records.iter_mut().for_each(|record| record["parameters"] = json!({ "pid": "north" }));
    scratch.write("records.json", json!(records).to_string());
    scratch.write("regions.csv", "pid,weight\nnorth,1.5\nsouth,0.5\n");
    scratch.run("import study records.json regions.csv --key pid");
    scratch.run(&format!("erase study {}", records[0]["id"].as_str().unwrap()));
    assert_eq!(scratch.exported()[0]["weight"], "1.5");
}

#[test]
fn assets_are_compressed_and_last_while_the_survey_is_always_fresh() {
    let scratch = Scratch::with_survey(SURVEY);
    let server = scratch.serve("");
    let page = server.get("/").text();
    let build = &page.split_once("?v=").unwrap().1[..8];
    let gzipped = server.send("GET", &format!("/askfew.wasm?v={build}"), &[("accept-encoding", "br, gzip")], "");
    let header = |name: &str| gzipped.headers[name].to_str().unwrap();
    assert_eq!([header("content-encoding"), header("content-type")], ["gzip", "application/wasm"]);
    assert_says(header("cache-control"), &["immutable"]);
    assert!(gzipped.body.len() < server.get("/askfew.wasm").body.len());
    assert_eq!(server.send("GET", "/askfew.wasm", &[("if-none-match", header("etag"))], "").status, 304);
    for path in ["/", &format!("/survey.json?v={build}"), "/askfew.wasm?v=older"] {
        assert_eq!(server.get(path).headers["cache-control"], "no-cache");
    }
    let asking = [("origin", "https://example.org"), ("access-control-request-method", "POST")];
    assert_eq!(server.send("OPTIONS", "/api/interviews", &asking, "").headers["access-control-allow-origin"], "*");
}

#[test]
fn a_page_is_found_with_a_slash_after_it() {
    let scratch = Scratch::with_survey(SURVEY);
    let server = scratch.serve("");
    assert_eq!(server.get("/researcher/").text(), server.get("/researcher").text());
    assert_eq!(server.get("/nowhere/").status, 404);
}

#[test]
fn the_dashboard_counts_what_the_results_count() {
    for scratch in Scratch::on_each_database(SURVEY) {
        let server = scratch.serve("");
        let mut records: Vec<_> = (0..7).map(|respondent| record(&server.version(), respondent)).collect();
        records[0]["replayed"] = true.into();
        server.submit(&records[0]);
        assert_eq!(count(&server, "finished"), 1);

        records[1]["preview"] = true.into();
        records[2]["version"] = "0123456789abcdef".into();
        records[1..6].iter().for_each(|record| drop(server.submit(record)));
        server.admin("PUT", "/closed", "true");
        server.submit(&records[6]);
        scratch.write("study/exclude.csv", records[3]["id"].as_str().unwrap());
        let totals = ["started", "finished", "excluded", "previews", "replayed", "unknown_version"];
        assert_eq!(totals.map(|total| count(&server, total)), [3, 3, 1, 1, 1, 1]);
        assert_eq!(count(&server, "days")[0]["finished"], 3);
        assert_eq!(count(&server, "recent")[3]["flag"], "excluded");

        let counts =
            ["3 interviews (1 late", "1 of an unknown version", "1 replayed", "1 preview", "1 on the exclusion"];
        assert_says(&scratch.run("report study"), &counts);
        assert_says(&scratch.read("study/report.html"), &counts);
    }
}
