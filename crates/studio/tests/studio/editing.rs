use crate::support::Study;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const SURVEY: &str = r#"# About the study.
title = "Travel" # Shown in the tab.

[adaptive]
# Why so few.
length = 1

# The first.
[[question]]
id = "buses"
text = "Buses should be free."
labels = [
  "No", # Least.
  "Yes",
]

[[question]]
id = "trust"
text = "How far do you trust these?"
type = "grid"
labels = ["Little", "Much"]

[[question.rows]]
id = "courts"
text = "Courts"

[[question.rows]]
id = "press"
text = "Press"

[closing]
text = "Thanks."

# The last.
[[question]]
id = "roads"
text = "Roads should be wider."
codes = [1, 2, 3]
"#;

fn edit(study: &mut Study, edits: Value) -> Value {
    study.change(json!({ "op": "edit", "edits": edits })).unwrap()
}

#[test]
fn an_edit_changes_only_its_own_setting() {
    let mut study = Study::with_survey(SURVEY);
    edit(
        &mut study,
        json!([
            { "action": "set", "path": ["title"], "value": "Trips" },
            { "action": "set", "path": ["adaptive"], "value": { "length": 2 } },
            { "action": "set", "path": ["question", 0, "labels"], "value": ["No", "Aye"] },
            { "action": "remove", "path": ["welcome", "title"] },
        ]),
    );
    let expected = SURVEY.replace("Travel", "Trips").replace("length = 1", "length = 2").replace("Yes", "Aye");
    assert_eq!(study.text("survey.toml"), expected);
}

#[test]
fn a_question_moves_with_its_comment() {
    let mut study = Study::with_survey(SURVEY);
    edit(&mut study, json!([{ "action": "move", "path": ["question", 2], "to": ["before", 0] }]));
    let text = study.text("survey.toml");
    assert!(text.contains("length = 1\n\n# The last.\n[[before]]\nid = \"roads\""), "{text}");
}

#[test]
fn languages_keep_their_order() {
    let mut study = Study::with_survey(SURVEY);
    let base = study.op("survey")["revision"].take();
    let edits = r#"[{ "action": "set", "path": ["title"], "value": { "nl": "Reizen", "en": "Travel" } }]"#;
    study.send(&format!(r#"{{ "op": "edit", "base": {base}, "edits": {edits} }}"#), &[]).unwrap();
    assert!(study.text("survey.toml").contains(r#"title = { nl = "Reizen", en = "Travel" } # Shown"#));
}

#[test]
fn a_fault_is_saved_and_points_at_its_field() {
    for (path, value, at) in [
        (json!(["question", 1, "rows", 1, "id"]), json!("buses"), None),
        (json!(["question", 2, "required"]), json!("yes"), None),
        (json!(["question", 2, "lables"]), json!(["a"]), None),
        (json!(["question", 0, "id"]), Value::Null, Some(json!(["question", 0]))),
    ] {
        let mut study = Study::with_survey(SURVEY);
        let saved = edit(&mut study, json!([{ "action": "set", "path": path, "value": value }]));
        assert_eq!(saved["survey"]["fault"]["path"], at.unwrap_or(path));
        assert_eq!(study.op("overview")["title"], "Travel");
        assert_eq!(study.op("overview")["fault"], saved["survey"]["fault"]);
        assert_eq!(study.upload(json!({ "op": "preview" }), &[]).unwrap_err().kind, "BadSurvey");
    }
}

#[test]
fn a_change_from_elsewhere_is_not_overwritten() {
    let mut study = Study::with_survey(SURVEY);
    let base = study.op("survey")["revision"].take();
    study.memory.set_file("survey.toml", Some(SURVEY.replace("Travel", "Theirs").into()));
    let failure = study.upload(json!({ "op": "write", "base": base, "text": SURVEY }), &[]).unwrap_err();
    assert_eq!(failure.kind, "Conflict");
    assert!(study.text("survey.toml").contains("Theirs"));

    let write = json!({ "op": "write_file", "path": "theme.css", "base": "" });
    study.upload(write.clone(), &[("theme.css", b"a {}")]).unwrap();
    assert_eq!(study.upload(write, &[("theme.css", b"b {}")]).unwrap_err().kind, "Conflict");
}

#[test]
fn an_edit_that_would_split_results_says_so_first() {
    let mut study = Study::with_survey(SURVEY);
    let relabel = |label: &str| json!([{ "action": "set", "path": ["question", 0, "labels", 1], "value": label }]);
    assert_eq!(edit(&mut study, relabel("Always"))["is_saved"], true, "nothing is published yet");
    study.call(json!({ "op": "site", "form": "zip" }));
    assert_eq!(edit(&mut study, relabel("Alwyas"))["is_saved"], true, "a typo splits nothing");

    let refused = edit(&mut study, relabel("Maybe"));
    assert_eq!(refused["is_saved"], false);
    assert_eq!(refused["splits"][0]["formerly"], json!({ "Always": "Maybe" }));
    assert!(!study.text("survey.toml").contains("Maybe"));
    study.change(json!({ "op": "edit", "edits": relabel("Maybe"), "accept_splits": true })).unwrap();
    assert_eq!(edit(&mut study, relabel("Perhaps"))["is_saved"], true, "it is split already");
}

/// Each place in a document, with its value.
fn places(value: &Value, path: Vec<Value>, found: &mut Vec<(Vec<Value>, Value)>) {
    let inner: Vec<(Value, &Value)> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(place, item)| (place.into(), item)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.as_str().into(), field)).collect(),
        _ => Vec::new(),
    };
    for (key, item) in inner {
        let path = [&path[..], &[key]].concat();
        found.push((path.clone(), item.clone()));
        places(item, path, found);
    }
}

fn at<'a>(document: &'a mut Value, path: &[Value]) -> &'a mut Value {
    path.iter().fold(document, |value, key| match key.as_str() {
        Some(name) => &mut value[name],
        None => &mut value[key.as_u64().unwrap() as usize],
    })
}

/// A list of tables that has been emptied is not written.
fn without_empty_lists(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_empty_lists).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(_, field)| **field != json!([]));
            Value::Object(kept.map(|(key, field)| (key.clone(), without_empty_lists(field))).collect())
        }
        other => other.clone(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn edits_do_to_the_file_what_they_would_do_to_its_json(steps in prop::collection::vec((0..5, 0..1000usize, 0..1000usize), 1..7)) {
        let mut study = Study::with_survey(SURVEY);
        for (action, first, second) in steps {
            let mut expected = study.op("survey")["document"].take();
            let mut found = Vec::new();
            places(&expected, Vec::new(), &mut found);
            prop_assume!(!found.is_empty());
            let (path, own) = found[first % found.len()].clone();
            let other = found[second % found.len()].1.clone();
            let (last, parent) = path.split_last().unwrap();
            let request = match (action, last.as_u64().map(|place| place as usize), at(&mut expected, parent)) {
                (0, Some(_), Value::Array(list)) => {
                    list.insert(second % (list.len() + 1), own.clone());
                    json!({ "action": "insert", "path": ([parent, &[(second % list.len()).into()]].concat()), "value": own })
                }
                (1, Some(place), Value::Array(list)) => {
                    let to = second % list.len();
                    list.remove(place);
                    list.insert(to, own);
                    json!({ "action": "move", "path": path, "to": ([parent, &[to.into()]].concat()) })
                }
                (2, Some(place), Value::Array(list)) => {
                    list.remove(place);
                    json!({ "action": "remove", "path": path })
                }
                (_, Some(_), _) if own.is_object() != other.is_object() => continue,
                (3, None, holder) => {
                    holder["new"]["inner"] = other.clone();
                    json!({ "action": "set", "path": ([parent, &["new".into(), "inner".into()]].concat()), "value": other })
                }
                _ => {
                    *at(&mut expected, &path) = other.clone();
                    json!({ "action": "set", "path": path, "value": other })
                }
            };
            let saved = edit(&mut study, json!([request]));
            let text = study.text("survey.toml");
            prop_assert_eq!(without_empty_lists(&saved["survey"]["document"]), without_empty_lists(&expected), "{}\n{}", request, text);
        }
    }
}
