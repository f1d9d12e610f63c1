//! No study takes another's database or records, and none loses its own.

use crate::released::released_studies;
use crate::support::{SURVEY, Scratch, assert_says, postgres, record};
use serde_json::{Value, json};

const OTHER_SURVEY: &str = "title = 'Other'\n[[question]]\nid = 'x'\ntext = 'Why?'\ncodes = [1, 2]\n";
const REFUSAL: &str = "belongs to another study";

/// Databases that are not a study's own file.
fn outside_databases() -> Vec<String> {
    ["shared.db".to_string()].into_iter().chain(postgres()).collect()
}

/// Copies files and folders, as git or a file manager would.
fn copy(scratch: &Scratch, names: &[&str], to: &str) {
    std::fs::create_dir_all(scratch.path(to)).unwrap();
    assert!(scratch.program("cp").arg("-R").args(names).arg(to).status().unwrap().success());
}

/// Publishes a study, and returns its survey.json.
fn publish(scratch: &Scratch, study: &str) -> Value {
    scratch.run(&format!("site {study} --out site"));
    serde_json::from_str(&scratch.read("site/survey.json")).unwrap()
}

/// A record from a page of that survey.json, whose respondent has only just begun.
fn begun(published: &Value, respondent: usize) -> Value {
    let mut record = record(published["version"].as_str().unwrap(), respondent);
    record["study"] = published["study"].clone();
    record["finished"] = false.into();
    record["log"] = json!([]);
    record
}

#[test]
fn a_database_refuses_a_second_study_even_from_the_same_template() {
    for database in outside_databases() {
        let mut scratch = Scratch::new();
        scratch.env.insert("ASKFEW_DATABASE", database);
        scratch.run("init --template issues --out study");
        scratch.run("init --template issues --out twin");
        scratch.write("by_hand/survey.toml", OTHER_SURVEY);
        scratch.run("crowd list study");
        for command in ["crowd list twin", "serve twin --port 0", "export by_hand --out all.csv"] {
            assert_says(&scratch.fail(command), &[REFUSAL, "What matters most?"]);
        }
        assert!(!scratch.path("by_hand/study-id").exists());

        scratch.write("study/survey.toml", scratch.read("study/survey.toml").replace("What matters most?", "Renamed"));
        assert_says(&scratch.run("crowd list study"), &["8 in the bank"]);
    }
}

#[test]
fn a_database_of_the_first_release_refuses_others_and_takes_its_own_study_from_any_folder() {
    for mut scratch in released_studies() {
        if !scratch.env.contains_key("ASKFEW_DATABASE") {
            std::fs::rename(scratch.path("study/responses.db"), scratch.path("shared.db")).unwrap();
            scratch.env.insert("ASKFEW_DATABASE", "shared.db".into());
        }
        scratch.write("by_hand/survey.toml", OTHER_SURVEY);
        copy(&scratch, &["study/survey.toml", "study/model.json"], "second_wave");
        scratch.run("check second_wave --new-id");
        for other in ["by_hand", "second_wave"] {
            assert_says(&scratch.fail(&format!("export {other} --out all.csv")), &[REFUSAL, "Our town"]);
        }

        // An image holds only the survey and its model, and is built again after an edit.
        for (image, wording) in [("image", "How old"), ("next_image", "What age")] {
            copy(&scratch, &["study/model.json"], image);
            scratch
                .write(&format!("{image}/survey.toml"), scratch.read("study/survey.toml").replace("How old", wording));
            assert_says(&scratch.run(&format!("estimate {image}")), &["78 interviews"]);
        }
        assert_says(&scratch.run("estimate study"), &["77 interviews"]);
        assert_eq!(scratch.read("study/study-id"), scratch.read("next_image/study-id"));
    }
}

#[test]
fn clones_that_gain_their_ids_apart_take_each_others_records() {
    let scratch = Scratch::with_survey(SURVEY);
    copy(&scratch, &["study/survey.toml"], "clone");
    let first = publish(&scratch, "study");
    // The clone has never published, so it derives another id once the survey is edited.
    for folder in ["study", "clone"] {
        scratch.write(&format!("{folder}/survey.toml"), SURVEY.replace("First?", "First of all?"));
    }
    let second = publish(&scratch, "clone");
    assert_ne!(first["study"], second["study"]);
    assert_eq!(publish(&scratch, "study")["study"], first["study"]);

    let server = scratch.serve("");
    assert_eq!(server.submit(&begun(&first, 0)).status, 200);
    assert_eq!(server.submit(&begun(&second, 1)).status, 200);
    assert_eq!(scratch.exported().len(), 2);
}

#[test]
fn a_backup_is_the_same_study_and_a_rewritten_copy_is_not() {
    for database in outside_databases() {
        let mut scratch = Scratch::with_survey(SURVEY);
        scratch.env.insert("ASKFEW_DATABASE", database);
        let published = publish(&scratch, "study");
        assert_eq!(scratch.serve("").submit(&begun(&published, 0)).status, 200);
        scratch.run("backup study --out restored");
        assert_eq!(scratch.read("restored/study-id"), scratch.read("study/study-id"));

        copy(&scratch, &["study/."], "copy");
        scratch.write("copy/survey.toml", OTHER_SURVEY);
        assert_says(&scratch.fail("serve copy --port 0"), &["looks like a copy", "--new-id"]);
        scratch.run("check copy --new-id");
        assert_says(&scratch.fail("serve copy --port 0"), &[REFUSAL]);

        scratch.env.remove("ASKFEW_DATABASE");
        assert_says(&scratch.run("export restored --out all.csv"), &["1 interview"]);
        assert_says(&scratch.fail("check restored --new-id"), &["responses.db", "remove it first"]);
    }
}

#[test]
fn the_records_of_another_study_are_refused_in_a_way_that_a_page_keeps_them() {
    let scratch = Scratch::with_survey(SURVEY);
    copy(&scratch, &["study/survey.toml"], "twin");
    scratch.run("check twin --new-id");
    let with_id = begun(&publish(&scratch, "twin"), 0);
    let mut without_id = record("0123456789abcdef", 1);
    without_id["log"] = json!([{ "question": "x", "via": "check", "status": "skipped" }]);

    let server = scratch.serve("");
    for foreign in [&with_id, &without_id] {
        let reply = server.submit(foreign);
        assert_eq!(reply.status, 422);
        assert_says(reply.json()["error"].as_str().unwrap(), &["another study"]);
    }
    scratch.write("mixed.jsonl", format!("{with_id}\n{without_id}\n{}\n", record(&server.version(), 2)));
    let twin_id = with_id["study"].as_str().unwrap();
    assert_says(&scratch.fail("import study mixed.jsonl"), &["another study", twin_id, "study-id"]);
    assert_eq!(scratch.exported().len(), 1);

    // The advice for when it is one study after all.
    scratch.write("study/study-id", scratch.read("study/study-id") + twin_id);
    scratch.write("twin.jsonl", with_id.to_string());
    scratch.run("import study twin.jsonl");
    assert_eq!(scratch.exported().len(), 2);
}

#[test]
fn a_damaged_id_is_named_and_never_replaced() {
    let scratch = Scratch::with_survey(SURVEY);
    scratch.write("study/study-id", "<<<<<<< HEAD\n");
    assert_says(&scratch.fail("site study --out site"), &["study-id, line 1", "restore"]);
}

#[test]
fn replayed_interviews_count_only_until_there_is_a_real_one() {
    let scratch = Scratch::with_survey(SURVEY);
    scratch.write("pilot.csv", "a,b,c\n1,2,3\n2,3,1\n3,1,2\n");
    scratch.run("replay study pilot.csv --record played.jsonl");
    scratch.run("import study played.jsonl");
    assert_says(&scratch.run("estimate study"), &["3 interviews (3 replayed from a table)"]);

    let mut real: Value = serde_json::from_str(scratch.read("played.jsonl").lines().next().unwrap()).unwrap();
    for field in ["id", "key"] {
        real[field] = record("", 0)[field].clone();
    }
    real["replayed"] = false.into();
    assert_eq!(scratch.serve("").submit(&real).status, 200);
    assert_says(&scratch.run("estimate study"), &["1 interview, after leaving out 3 replayed"]);
    assert_eq!(scratch.exported().len(), 1);
}
