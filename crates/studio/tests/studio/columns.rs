use crate::support::{Study, with_id};
use askfew_study::sample::{Answers, OffScale};
use askfew_study::survey::Survey;
use askfew_study::table::Table;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const AGREEMENT: [&str; 4] = ["Strongly disagree", "Disagree", "Agree", "Strongly agree"];
const IDS: [&str; 11] = ["pid", "age", "a1", "a2", "a3", "g_1", "g_2", "fruit", "pet", "hours", "comment"];

fn pilot() -> String {
    let mut csv = "pid,age,a1,a2,a3,g_1,g_2,fruit,pet,hours,comment\n".to_string();
    csv += "Id,Age,One,Two,Three,How far do you agree? - Buses are good,How far do you agree? - Cars are good,Fruit,Pet,Hours,Comment\n";
    for row in 0..120usize {
        let noise = |salt: usize| (row * 7919 + salt * 104_729).pow(2) % 1013;
        let rating = |salt: usize| if noise(salt) % 40 == 0 { -99 } else { 1 + (noise(salt) % 5) as i32 };
        let words = |salt: usize| AGREEMENT[noise(salt) % 4];
        let fruit = ["apple", "pear", "plum", "fig"][noise(6) % 4];
        let ratings = format!("{},{},{},{},{}", rating(1), rating(2), rating(3), words(4), words(5));
        csv += &format!("R{row},{},{ratings},{fruit},{},{},", 18 + noise(0) % 60, 1 + noise(7) % 3, noise(8) % 45);
        csv += &format!("I think that number {row} is what I would say about it\n");
    }
    csv
}

fn correct(study: &mut Study, mut request: Value) -> Value {
    request["op"] = "correct".into();
    study.change(request).unwrap()["columns"]["columns"].take()
}

fn labels(column: &Value, meaning: &str) -> Vec<String> {
    let values = column["values"].as_array().unwrap().iter().filter(|value| value["meaning"] == meaning);
    values.map(|value| value["label"].as_str().unwrap().into()).collect()
}

#[test]
fn each_column_shows_what_it_was_taken_for() {
    let columns = Study::from_pilot(&pilot()).op("columns")["columns"].take();
    for (id, kind, role) in [("age", "number", "covariate"), ("a1", "scale", "bank"), ("fruit", "categories", "bank")] {
        let column = with_id(&columns, id);
        assert_eq!((&column["kind"], &column["role"]), (&kind.into(), &role.into()), "{column}");
    }
    assert_eq!(labels(with_id(&columns, "g_1"), "answer"), AGREEMENT);
    assert_eq!(labels(with_id(&columns, "a1"), "missing"), ["-99"]);
    assert_eq!(with_id(&columns, "comment")["why"], "Left out: free text.");
    let bins = with_id(&columns, "age")["histogram"].as_array().unwrap();
    assert_eq!(bins.iter().map(|bin| bin["count"].as_u64().unwrap()).sum::<u64>(), 120);
    let doubtful: Vec<_> = IDS.into_iter().filter(|id| !with_id(&columns, id)["doubt"].is_null()).collect();
    assert_eq!(doubtful, ["fruit", "pet", "hours"]);
}

#[test]
fn a_confirmed_guess_is_no_longer_doubtful() {
    let mut study = Study::from_pilot(&pilot());
    let before = study.text("survey.toml");
    let columns = correct(&mut study, json!({ "columns": ["pet", "g_1"] }));
    assert!(with_id(&columns, "pet")["doubt"].is_null());
    assert_eq!(study.text("survey.toml"), before);
}

#[test]
fn shared_options_stay_shared_if_all_their_users_change() {
    let mut study = Study::from_pilot(&pilot());
    correct(&mut study, json!({ "columns": ["a1", "a2", "a3"], "missing": [5] }));
    assert_eq!(study.text("survey.toml").matches("options = \"scale1\"").count(), 3);
    let columns = correct(&mut study, json!({ "columns": ["a2"], "not_missing": [5] }));
    assert_eq!(labels(with_id(&columns, "a1"), "answer"), ["1", "2", "3", "4"]);
    assert_eq!(labels(with_id(&columns, "a2"), "answer"), ["1", "2", "3", "4", "5"]);
}

#[test]
fn a_condition_follows_its_answer_to_a_new_code() {
    let mut study = Study::from_pilot(&pilot());
    correct(&mut study, json!({ "columns": ["fruit"], "role": "before", "order": ["apple", "fig", "pear", "plum"] }));
    let columns = correct(&mut study, json!({ "columns": ["comment"], "kind": "text" }));
    let fruit = |study: &mut Study| {
        let document = study.op("survey")["document"].take();
        let fruit = with_id(&document["before"], "fruit").clone();
        let place = fruit["labels"].as_array().unwrap().iter().position(|label| label == "pear").unwrap();
        (fruit["codes"][place].clone(), with_id(&document["after"], "comment")["show_if"]["is"][0].clone())
    };
    let (pear, _) = fruit(&mut study);
    let mut path = with_id(&columns, "comment")["path"].clone();
    path.as_array_mut().unwrap().push("show_if".into());
    let edits = json!([{ "action": "set", "path": path, "value": { "question": "fruit", "is": [pear] } }]);
    study.change(json!({ "op": "edit", "edits": edits })).unwrap();

    correct(&mut study, json!({ "columns": ["fruit"], "kind": "scale", "order": ["pear", "plum", "fig", "apple"] }));
    assert_eq!(fruit(&mut study), (json!(1.0), json!(1.0)));
    let refused = study.change(json!({ "op": "correct", "columns": ["fruit"], "role": "left_out" })).unwrap_err();
    assert!(refused.message.contains("nothing was changed"), "{}", refused.message);
}

fn corrections() -> impl Strategy<Value = Value> {
    let roles = ["bank", "always", "before", "covariate", "after", "parameter", "left_out"];
    let values = || prop::sample::select(vec![json!(1), json!(3), json!(-99), json!("Agree"), json!("fig")]);
    let part = prop_oneof![
        prop::sample::select(vec!["scale", "categories", "number", "text"]).prop_map(|kind| json!({ "kind": kind })),
        prop::sample::select(roles.to_vec()).prop_map(|role| json!({ "role": role })),
        Just(json!({ "reverse": true })),
        values().prop_map(|value| json!({ "order": [value] })),
        values().prop_map(|value| json!({ "missing": [value] })),
        values().prop_map(|value| json!({ "not_missing": [value] })),
    ];
    (part, prop::sample::subsequence(&IDS[1..], 1..5)).prop_map(|(mut request, columns)| {
        request["op"] = "correct".into();
        request["columns"] = columns.into();
        request
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// Whatever codes it gets, an answer is read as the option that has the cell's own words.
    #[test]
    fn after_any_corrections_each_cell_is_read_as_itself(requests in prop::collection::vec(corrections(), 1..6)) {
        let csv = pilot();
        let table = Table::parse(csv.as_bytes(), "pilot.csv".as_ref()).unwrap();
        let mut study = Study::from_pilot(&csv);
        for request in requests {
            let before = study.op("columns")["columns"].take();
            let after = match study.change(request.clone()) {
                Ok(mut reply) => reply["columns"]["columns"].take(),
                Err(failure) => {
                    prop_assert_eq!(failure.kind, "BadRequest", "{} {}", request, failure.message);
                    continue;
                }
            };
            let text = study.text("survey.toml");
            for id in IDS {
                let (old, new) = (with_id(&before, id), with_id(&after, id));
                let is_named = request["columns"].as_array().unwrap().contains(&id.into());
                for key in ["kind", "role"] {
                    let expected = if is_named { &request[key] } else { &old[key] };
                    prop_assert!(expected.is_null() || new[key] == *expected, "{} {}\n{}", id, request, text);
                }
                prop_assert!(is_named || new["values"] == old["values"], "{} {}\n{}", id, request, text);
            }
            let survey = Survey::read(&text).unwrap();
            let answers = Answers::read(&survey, &table, OffScale::Refuse).unwrap();
            for question in survey.bank.iter().chain(survey.fixed()).filter(|question| !question.is_text()) {
                for row in 0..table.rows.len() {
                    let cell = table.column(&question.id).unwrap().cell(row);
                    let is_missing = askfew_study::sample::is_listed(&question.pilot.missing, cell);
                    let read: Vec<_> = answers.codes(row, &question.id).iter().map(|&code| question.label(code)).collect();
                    prop_assert_eq!(read.join(""), if is_missing { "" } else { &*cell.text }, "{} {}\n{}", &question.id, request, text);
                }
            }
        }
    }
}
