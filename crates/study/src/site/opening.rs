//! opening.json: a version without its questions and its model. The welcome and the consent need no more, so the
//! page can show them before the rest has loaded, at any size of bank.

use serde_json::{Value, json};

const QUESTION_LISTS: [&str; 3] = ["before", "question", "after"];

pub fn of(survey_json: &str) -> String {
    let mut published: Value = serde_json::from_str(survey_json).expect("survey.json is JSON");
    let mut survey = published["survey"].take();
    for list in QUESTION_LISTS {
        survey[list] = json!([]);
    }
    json!({ "id": published["study"], "version": published["version"], "survey": survey }).to_string()
}
