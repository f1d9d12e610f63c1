//! The studio's route, on a real folder and database.

use crate::support::{ASKFEW, SURVEY, Scratch, Server, TOKEN, assert_says, record, repository};
use serde_json::{Value, json};

fn open(scratch: &Scratch) -> Server {
    Server::start(scratch.program(ASKFEW).args(["studio", "study", "--port", "0"]))
}

/// The last message, and the download.
fn send(server: &Server, request: Value, files: &[(&str, &str)]) -> (Value, Vec<u8>) {
    let uploads: Vec<_> = files.iter().map(|(name, text)| json!({ "name": name, "size": text.len() })).collect();
    let texts: String = files.iter().map(|(_, text)| *text).collect();
    let body = format!("{}\n{texts}", json!({ "request": request, "uploads": uploads }));
    let mut rest = &server.admin("POST", "/studio/call", &body).body[..];
    loop {
        let (line, after) = rest.split_at(rest.iter().position(|&byte| byte == b'\n').unwrap() + 1);
        let message: Value = serde_json::from_slice(line).unwrap();
        if message["progress"].is_null() {
            return (message, after.into());
        }
        rest = after;
    }
}

fn upload(server: &Server, request: Value, files: &[(&str, &str)]) -> Value {
    let (mut message, _) = send(server, request, files);
    assert_eq!(message["failure"], Value::Null);
    message["answer"]["reply"].take()
}

fn op(server: &Server, op: &str) -> Value {
    upload(server, json!({ "op": op }), &[])
}

#[test]
fn an_export_becomes_a_live_survey_with_the_commands_numbers() {
    let scratch = Scratch::new();
    let server = open(&scratch);
    assert_eq!(op(&server, "overview")["exists"], false);
    let pilot = std::fs::read_to_string(repository("examples/opinions/pilot.csv")).unwrap();
    upload(&server, json!({ "op": "start", "from": "file" }), &[("pilot.csv", &pilot)]);
    upload(&server, json!({ "op": "fit", "rank": 2 }), &[]);
    scratch.run("init study/pilot/pilot.csv --out twin");
    scratch.run("fit twin study/pilot/pilot.csv --rank 2");
    for file in ["survey.toml", "model.json"] {
        assert_eq!(scratch.read(&format!("study/{file}")), scratch.read(&format!("twin/{file}")));
    }
    assert_eq!(op(&server, "publish")["version"], server.version());

    let rehearsed = op(&server, "rehearse")["records"].take();
    assert_eq!(op(&server, "fieldwork")["interviews"], rehearsed);
    assert!(!scratch.path("study/records").exists());
    scratch.run("estimate study --shares --out shares.csv");
    let (_, shares) = send(&server, json!({ "op": "download", "name": "shares.csv" }), &[]);
    assert_eq!(String::from_utf8(shares).unwrap(), scratch.read("shares.csv"));
}

#[test]
fn a_survey_with_an_error_can_be_mended() {
    let scratch = Scratch::with_survey(&format!("titel = 1\n{SURVEY}"));
    let server = open(&scratch);
    let survey = op(&server, "survey");
    assert_eq!(survey["fault"]["path"], json!(["titel"]));
    let mend =
        json!({ "op": "edit", "base": survey["revision"], "edits": [{ "action": "remove", "path": ["titel"] }] });
    upload(&server, mend.clone(), &[]);
    assert_eq!(send(&server, mend, &[]).0["failure"]["kind"], "Conflict");
    assert_eq!(op(&server, "publish")["version"], server.version());
    assert_eq!(op(&server, "overview")["has_unpublished"], false);
    upload(&server, json!({ "op": "write_file", "path": "theme.css" }), &[("theme.css", "a {}")]);
    assert_eq!(op(&server, "overview")["has_unpublished"], true);
}

#[test]
fn edits_in_the_field_disturb_neither_respondents_nor_results() {
    for scratch in Scratch::on_each_database(SURVEY) {
        let server = scratch.serve("");
        let version = server.version();
        let write = |text: &str| {
            let base = op(&server, "survey")["revision"].take();
            upload(&server, json!({ "op": "write", "base": base, "text": text }), &[])["is_saved"].take()
        };
        let recoded = SURVEY.replace("Low", "None");
        assert_eq!([write(&recoded), write(SURVEY)], [true, true], "nobody has answered yet");
        server.submit(&record(&version, 1));
        assert_eq!(write(&recoded), false);

        assert_eq!(write("not TOML"), true);
        assert_eq!(server.submit(&record(&version, 2)).status, 200);
        assert_eq!(op(&server, "fieldwork")["interviews"], 2);
    }
}

#[test]
fn a_restart_publishes_an_edit_by_hand_and_no_draft_of_the_studio() {
    let scratch = Scratch::with_survey(SURVEY);
    let published = scratch.serve("").version();
    for draft in [SURVEY.replace("First?", "Half writ"), "not TOML".into()] {
        let server = scratch.serve("");
        let base = op(&server, "survey")["revision"].take();
        upload(&server, json!({ "op": "write", "base": base, "text": draft }), &[]);
        drop(server);
        assert_eq!(scratch.serve("").version(), published, "{draft}");
    }
    scratch.write("study/survey.toml", SURVEY.replace("First?", "Whole?"));
    assert_ne!(scratch.serve("").version(), published);
}

#[test]
fn records_that_a_browser_kept_are_imported_once() {
    let scratch = Scratch::with_survey(SURVEY);
    let server = open(&scratch);
    let record = record(&server.version(), 1);
    let table = |group: &str| format!("interview_id,group\n{},{group}\n", record["id"].as_str().unwrap());
    scratch.write("study/records/0001-a.json", record.to_string());
    scratch.write("study/records/0002-b.csv", table("old"));
    assert_eq!(op(&server, "fieldwork")["interviews"], 1);
    upload(&server, json!({ "op": "add_records" }), &[("b.csv", &table("new"))]);
    drop(server);
    assert_eq!(op(&open(&scratch), "fieldwork")["variables"][0]["levels"], json!(["new"]));
}

#[test]
fn the_local_studio_answers_only_its_own_pages() {
    let scratch = Scratch::with_survey(SURVEY);
    let server = open(&scratch);
    let bearer = format!("Bearer {TOKEN}");
    let token = ("authorization", bearer.as_str());
    let status = |headers: &[(&str, &str)]| {
        server.send("POST", "/api/admin/studio/call", headers, r#"{"request":{"op":"overview"}}"#).status
    };
    assert_eq!(status(&[token, ("origin", server.url.trim_end_matches('/'))]), 200);
    assert_eq!(status(&[]), 401);
    assert_eq!(status(&[token, ("origin", "https://example.org")]), 403);
    assert_eq!(status(&[token, ("host", "example.org")]), 403);

    scratch.write("study/token", "secret");
    for path in ["token", "responses.db", "pilot/../token", "./token"] {
        let (message, download) = send(&server, json!({ "op": "read_file", "path": path }), &[]);
        assert_eq!((&message["failure"]["kind"], download.len()), (&json!("BadRequest"), 0));
    }
    let (_, zip) = send(&server, json!({ "op": "export_study" }), &[]);
    let zip = String::from_utf8_lossy(&zip);
    assert!(zip.contains("survey.toml") && !zip.contains("token") && !zip.contains("responses.db"));
}

#[test]
fn the_static_studio_and_respondents_sites_keep_apart() {
    let scratch = Scratch::with_survey(SURVEY);
    scratch.run("site study --out site");
    scratch.run("package --out package");
    for folder in ["site", "package"] {
        let names: Vec<_> = scratch.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
        assert!(names.iter().all(|name| !name.to_string_lossy().starts_with("studio")), "{names:?}");
    }
    assert_says(&scratch.fail("studio --out site"), &["another page"]);
    assert_says(&scratch.fail("studio --out study"), &["holds a study"]);
    for _ in 0..2 {
        scratch.run("studio --out app");
    }
    assert_says(
        &scratch.read("app/studio-offline.js"),
        &["\"studio-core.wasm\"", "\"studio-kit.zip\"", "\"index.html\""],
    );
}
