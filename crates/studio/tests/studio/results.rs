use crate::support::{Study, with_id};
use serde_json::{Value, json};

/// The example, with its pilot played as interviews.
fn rehearsed() -> Study {
    let mut study = Study::default();
    study.call(json!({ "op": "start", "from": "template", "template": "opinions" }));
    let pilot = include_bytes!("../../../../examples/opinions/pilot.csv");
    study.upload(json!({ "op": "set_pilot" }), &[("pilot.csv", pilot)]).unwrap();
    assert_eq!(study.call(json!({ "op": "fit", "rank": 2 }))["model"], "current");
    study.op("rehearse");
    study
}

fn ids(study: &Study) -> Vec<String> {
    let id = |line: &str| serde_json::from_str::<Value>(line).unwrap()["id"].as_str().unwrap().into();
    study.text("records/rehearsal.jsonl").lines().map(id).collect()
}

#[test]
fn charts_have_the_numbers_of_the_downloads() {
    let mut study = rehearsed();
    let rows = ids(&study).into_iter().enumerate().map(|(row, id)| format!("{id},{},{}\n", 1 + row % 3, row % 2));
    let table = format!("who,w,half\n{}", rows.collect::<String>());
    let join = json!({ "op": "add_records", "key": "interview_id", "key_column": "who" });
    study.upload(join, &[("weights.csv", table.as_bytes())]).unwrap();
    let variables = study.op("fieldwork")["variables"].take();
    assert!(variables.as_array().unwrap().iter().any(|one| one["name"] == "w" && one["can_weight"] == true));

    let toplines = study.call(json!({ "op": "toplines", "by": ["half"], "weight": "w", "since_pilot": false }));
    // Weights of 1, 2 and 3 in equal parts.
    assert!((toplines["weights"]["design_effect"].as_f64().unwrap() - 7.0 / 6.0).abs() < 0.01);
    study.call(json!({ "op": "download", "name": "toplines.csv", "scope": { "by": ["half"], "weight": "w" } }));
    let csv = String::from_utf8(study.download.clone()).unwrap();
    let rows: Vec<Vec<_>> = csv.lines().skip(1).map(|line| line.split(',').collect()).collect();
    assert!(rows.len() > 30);
    for (place, row) in rows.iter().enumerate() {
        let figures = with_id(&toplines["questions"], row[0])["figures"].as_array().unwrap();
        let mean = &figures.iter().find(|figure| figure["kind"] == "mean").unwrap()["estimates"][place % 3];
        assert!((mean["value"].as_f64().unwrap() - row[3].parse::<f64>().unwrap()).abs() < 1e-4, "{row:?}");
    }
}

#[test]
fn an_exclusion_can_be_taken_back() {
    let mut study = rehearsed();
    let all = ids(&study);
    study.memory.set_file("exclude.csv", Some(format!("# By hand.\n{}", all[0]).into()));
    study.call(
        json!({ "op": "exclude", "add": [{ "id": all[1], "reason": "=speeder\n" }, { "id": all[0], "reason": "" }] }),
    );
    assert_eq!(study.op("fieldwork")["interviews"], all.len() - 2);
    assert_eq!(study.op("suspects")["excluded"][1]["reason"], "speeder");
    study.call(json!({ "op": "exclude", "remove": [all[0]] }));
    assert_eq!(study.op("fieldwork")["interviews"], all.len() - 1);
    assert!(study.text("exclude.csv").starts_with("# By hand.\n"));
}

#[test]
fn the_test_record_counts_in_no_result() {
    let mut study = rehearsed();
    let record = study.op("endpoint")["test_record"].to_string();
    for _ in 0..2 {
        study.upload(json!({ "op": "add_records" }), &[("test.json", record.as_bytes())]).unwrap();
    }
    let fieldwork = study.op("fieldwork");
    assert_eq!(fieldwork["left_out"]["previews"], 1);
    assert_eq!(fieldwork["interviews"], fieldwork["rehearsed"]);
    let files = study.op("overview")["files"].to_string();
    assert_eq!(files.matches("test.json").count(), 1);
}

#[test]
fn a_stale_model_stops_the_site_and_not_the_preview() {
    let mut study = rehearsed();
    assert_eq!(study.op("preview")["is_adaptive"], true);
    let edits = json!([{ "action": "remove", "path": ["question", 0] }, { "action": "remove", "path": ["scale"] }]);
    let learning = json!([{ "action": "remove", "path": ["adaptive", "learn"] }]);
    for edits in [learning, edits] {
        study.change(json!({ "op": "edit", "edits": edits })).unwrap();
    }
    assert_eq!(study.op("overview")["model"], "stale");
    assert_eq!(study.op("preview")["is_adaptive"], false);
    assert_eq!(study.upload(json!({ "op": "site", "form": "zip" }), &[]).unwrap_err().kind, "ModelMismatch");
    assert!(study.op("toplines")["questions"].as_array().unwrap().len() > 10);
}
