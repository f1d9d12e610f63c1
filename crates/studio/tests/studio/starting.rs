use crate::support::{Study, with_id};
use serde_json::json;
use std::io::{Cursor, Write};

const BLANK: &str = include_str!("../../../../examples/blank/survey.toml");

fn zip(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, text) in files {
        zip.start_file(*path, zip::write::SimpleFileOptions::DEFAULT).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn pasted_questions_take_the_options_under_them() {
    let text = "1. How old are you?\n2. How satisfied are you with the bus?\n1. Very dissatisfied\n2. Dissatisfied\n\
        3. Satisfied\n4. Very satisfied\n5. Don't know\n\n3. Which do you use? (Select all that apply)\n- Bus\n- Train\n\
        - None of these\n4. Buses should be free.\n5. Fares are fair.\n6. Which party do you support?\na) Red\nb) Blue\n\
        c) Other\n7. What would you change?";
    let mut study = Study::default();
    let overview = study.call(json!({ "op": "start", "from": "questions", "text": text, "title": "Buses" }));
    assert_eq!(overview["title"], "Buses");
    assert_eq!(overview["learns"], true);
    let document = study.op("survey")["document"].take();
    assert_eq!(with_id(&document["before"], "q1")["type"], "number");
    let bank = &document["question"];
    assert_eq!(with_id(bank, "q2")["labels"].as_array().unwrap().len(), 4);
    assert_eq!(with_id(bank, "q2")["opt_outs"], json!(["Don't know"]));
    assert_eq!(with_id(bank, "q3")["exclusive"], json!([3.0]));
    assert_eq!(with_id(bank, "q4")["options"], with_id(bank, "q5")["options"]);
    assert_eq!(with_id(&document["after"], "q7")["type"], "text");
    assert!(study.text("survey.toml").contains("labels = [\"Red\", \"Blue\", \"Other\"]\nordered = false"));
}

#[test]
fn a_pasted_document_keeps_its_title_its_numbers_and_its_stated_scales() {
    let text = "Library users survey\n\nSection A: Visits\nQ2. The staff are helpful.\nQ3. The hours suit me.\n\
        Q4. The shelves are tidy.\n\nSection B: Overall\nQ7b. On a scale of 0 to 10, how likely are you to recommend us?";
    let mut study = Study::default();
    let overview = study.call(json!({ "op": "start", "from": "questions", "text": text }));
    assert_eq!(overview["title"], "Library users survey");
    let bank = study.op("survey")["document"]["question"].take();
    let ids: Vec<_> = bank.as_array().unwrap().iter().map(|question| question["id"].as_str().unwrap()).collect();
    assert_eq!(ids, ["q2", "q3", "q4", "q7b"]);
    assert_eq!(bank[2]["options"], bank[0]["options"]);
    assert_eq!(bank[3]["codes"].as_array().unwrap().len(), 11);
}

#[test]
fn a_study_comes_back_whole_from_its_zip() {
    let mut study = Study::default();
    study.call(json!({ "op": "start", "from": "template" }));
    study.upload(json!({ "op": "write_file", "path": "images/a map.png" }), &[("map.png", b"picture")]).unwrap();
    study.call(json!({ "op": "site", "form": "zip" }));
    study.op("export_study");
    let mut copy = Study::default();
    let overview = copy.upload(json!({ "op": "start", "from": "file" }), &[("study.zip", &study.download)]).unwrap();
    assert_eq!(overview, study.op("overview"));
}

#[test]
fn a_zip_gives_only_a_studys_own_files() {
    let strays = ["token", "responses.db", "../out.png", "images/../../out.png", "images/page.html", "pilot/C:x"];
    let paths: Vec<_> = strays.iter().map(|path| format!("work/{path}")).collect();
    let files: Vec<_> = paths.iter().map(|path| (path.as_str(), "x")).chain([("work/survey.toml", BLANK)]).collect();
    let mut study = Study::default();
    let overview = study.upload(json!({ "op": "start", "from": "file" }), &[("a.zip", &zip(&files))]).unwrap();
    assert_eq!(overview["files"], json!([{ "path": "survey.toml", "size": BLANK.len() }]));
    assert!(study.notices.contains("responses.db"));
    for path in strays {
        for op in ["read_file", "write_file", "remove_file"] {
            assert_eq!(study.upload(json!({ "op": op, "path": path }), &[("x", b"x")]).unwrap_err().kind, "BadRequest");
        }
    }
}

#[test]
fn a_bad_file_leaves_the_study_as_it_was() {
    let mut study = Study::with_survey(BLANK);
    let before = study.op("overview");
    let mut damaged = zip(&[("survey.toml", BLANK)]);
    damaged[60] ^= 0xff;
    for bytes in [&b""[..], b"\x00\x01\x02", b"PK\x03\x04 cut short", b"a,b\nx,y\n", &damaged] {
        for request in [
            json!({ "op": "start", "from": "file", "replace": true }),
            json!({ "op": "set_pilot" }),
            json!({ "op": "add_records" }),
        ] {
            assert!(study.upload(request.clone(), &[("file", bytes)]).is_err(), "{request} {bytes:?}");
            assert_eq!(study.op("overview"), before);
        }
    }
    assert_eq!(study.upload(json!({ "op": "start", "from": "template" }), &[]).unwrap_err().kind, "StudyExists");
}

#[test]
fn a_browser_says_that_crowd_questions_need_the_program() {
    let mut study = Study::default();
    study.call(json!({ "op": "start", "from": "template", "template": "issues" }));
    assert_eq!(study.upload(json!({ "op": "site", "form": "zip" }), &[]).unwrap_err().kind, "NeedsCollector");
}
