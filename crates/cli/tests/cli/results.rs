//! From a pilot to toplines, through the commands.

use crate::support::{SURVEY, Scratch, assert_says, record};
use serde_json::{Value, json};
use std::collections::HashMap;

fn number(row: &HashMap<String, String>, column: &str) -> f64 {
    row[column].parse().unwrap()
}

fn import(scratch: &Scratch, records: &[Value]) {
    scratch.write("records.jsonl", records.iter().map(|record| format!("{record}\n")).collect::<String>());
    scratch.run("import study records.jsonl");
}

/// The example's pilot, played as the field.
fn played() -> (Scratch, Vec<Value>) {
    let scratch = Scratch::with_example();
    scratch.run("replay study pilot.csv --record records.jsonl --out filled.csv");
    let records = scratch.read("records.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    (scratch, records)
}

/// The version of a study with no model.
fn version(scratch: &Scratch) -> String {
    scratch.run("check study").split("version is ").nth(1).unwrap()[..16].into()
}

#[test]
fn toplines_match_the_full_table_and_exports_match_the_replay() {
    let (scratch, records) = played();
    import(&scratch, &records);
    scratch.run("estimate study --out means.csv");
    scratch.run("estimate study --shares --out shares.csv");
    let (pilot, shares) = (scratch.table("pilot.csv"), scratch.table("shares.csv"));
    for row in scratch.table("means.csv").iter().filter(|row| row["kind"] == "bank") {
        let answers: Vec<f64> = pilot.iter().filter_map(|person| person[&row["question"]].parse().ok()).collect();
        assert!(
            (number(row, "mean") - answers.iter().sum::<f64>() / answers.len() as f64).abs() < 3.5 * number(row, "se")
        );
        let total: f64 =
            shares.iter().filter(|one| one["question"] == row["question"]).map(|one| number(one, "share")).sum();
        assert!((total - 1.0).abs() < 1e-9);
    }
    let exported = scratch.exported();
    for (record, filled) in records.iter().zip(scratch.table("filled.csv")).take(20) {
        let row = exported.iter().find(|row| row["interview_id"] == record["id"]).unwrap();
        assert!(filled.keys().all(|question| (number(row, question) - number(&filled, question)).abs() < 1e-9));
    }
}

#[test]
fn one_exclusion_list_serves_every_command_and_a_refit_keeps_old_interviews() {
    let (scratch, mut records) = played();
    records.truncate(300);
    records[0]["preview"] = true.into();
    import(&scratch, &records);
    scratch.write("study/exclude.csv", format!("interview_id,reason\n{},bot\n", records[1]["id"].as_str().unwrap()));
    let before = scratch.exported();
    for command in
        ["estimate study", "report study", "export study --out a.csv", "fit study pilot.csv --field --rank 3"]
    {
        assert_says(&scratch.run(command), &["298 interviews", "1 preview ", "1 on the exclusion list"]);
    }
    let after = scratch.exported();
    assert!(before.iter().zip(&after).all(|(before, after)| before.iter().all(|(name, value)| after[name] == *value)));
    assert_ne!(version(&scratch), after[0]["version"]);

    scratch.run("export study --imputations 2 --out imputed.csv");
    let imputed = scratch.table("imputed.csv");
    assert_eq!(imputed.len(), 3 * 298);
    assert!(imputed.iter().all(|row| row.values().any(String::is_empty) == (row[".imp"] == "0")));
}

#[test]
fn exports_tell_every_kind_of_gap_apart_and_hold_no_formula() {
    let scratch = Scratch::with_survey(&SURVEY.replace("id = \"b\"", "id = \"b\"\ndont_know = true"));
    let mut record = record(&version(&scratch), 1);
    record["log"] = json!([
        { "question": "a", "via": "check", "status": "skipped", "page": 1, "ms": 1500 },
        { "question": "b", "via": "check", "status": "dont_know", "page": 2, "ms": 500 },
        { "question": "comment", "via": "fixed", "status": "answered", "answer": "=1+1", "page": 3 },
    ]);
    import(&scratch, &[record]);
    let row = &scratch.exported()[0];
    let statuses = ["a", "b", "c", "comment"].map(|question| &*row[&format!("{question}_status")]);
    assert_eq!(statuses, ["skipped", "dont_know", "not_shown", "asked"]);
    assert_eq!((&*row["order"], &*row["seconds"], &*row["comment"]), ("a;b;comment", "2", "'=1+1"));
    scratch.run("export study --long --out long.csv");
    assert!(scratch.table("long.csv").iter().map(|row| &row["status"]).eq(statuses));
    assert_says(&scratch.read("long-codebook.csv"), &["1 = Low; 2 = Middle"]);
}

#[test]
fn the_report_flags_suspects_compares_groups_and_keeps_text_as_text() {
    let questions: String = (0..6)
        .map(|index| format!("[[question]]\nid = 'q{index}'\ntext = '<i>Q</i>'\ncodes = [1, 2, 3, 4]\n"))
        .collect();
    let attention = "[[after]]\nid = 'awake'\ntext = 'Pick 2'\ncodes = [1, 2]\nexpect = 2";
    let scratch = Scratch::with_survey(&format!(
        "url_parameters = ['pid', 'group']\nparticipant_id = 'pid'\n{questions}{attention}"
    ));
    let version = version(&scratch);
    let respondent = |index: usize| {
        let entry = |question: String, via, answer: usize| json!({ "question": question, "via": via, "status": "answered", "answer": answer, "ms": if index == 0 { 300 } else { 4000 } });
        let answer = |item: usize| {
            if index == 1 {
                3
            } else if item == 0 {
                1 + index % 2
            } else {
                1 + (index / 2 + item) % 4
            }
        };
        let bank = (0..6).map(|item| entry(format!("q{item}"), "check", answer(item)));
        let mut record = record(&version, index);
        record["log"] = bank.chain([entry("awake".into(), "fixed", if index == 2 { 1 } else { 2 })]).collect();
        record["parameters"] = json!({ "pid": index.min(58).to_string(), "group": (["<script>", "plain"][index % 2]) });
        record
    };
    let records: Vec<_> = (0..60).map(respondent).collect();
    import(&scratch, &records);
    scratch.run("report study --by group");
    let suspects = scratch.table("study/report-suspects.csv");
    let reason = |index: usize| {
        suspects.iter().find(|row| row["interview_id"] == records[index]["id"]).map(|row| &*row["reason"])
    };
    assert_eq!([0, 1, 2].map(reason), ["speeder", "straight-liner", "failed attention check"].map(Some));
    assert_eq!((suspects.len(), reason(58).or(reason(59))), (4, Some("repeated participant id")));

    let page = scratch.read("study/report.html");
    assert_says(
        &page,
        &["By group", "&lt;script&gt;", "&lt;i&gt;Q", "Drop-off", "Order effects", "We collected 60 interviews"],
    );
    assert!(!page.contains("<script") && page.matches(">differs<").count() == 1);
    scratch.run("estimate study --by group --out means.csv");
    assert!((number(&scratch.table("means-differences.csv")[0], "difference") - 31.0 / 30.0).abs() < 1e-9);
    assert_says(&scratch.fail("estimate study --weight group"), &["a weight is a number"]);
    assert_says(&scratch.fail("estimate study --by q0"), &["asked only of some"]);

    let server = scratch.serve("");
    assert_says(&server.admin("GET", "/report", "").text(), &["Toplines", "We collected 60 interviews"]);
    assert_says(&server.admin("GET", "/download/toplines.csv", "").text(), &["question,mean,se,low,high"]);
}

#[test]
fn the_design_report_has_its_numbers_beside_it_and_never_overwrites_the_pilot() {
    let scratch = Scratch::with_example();
    scratch.write("pilot.csv", scratch.read("pilot.csv").lines().take(61).collect::<Vec<_>>().join("\n"));
    assert_says(&scratch.fail("simulate study pilot.csv --out pilot.html"), &["also the input"]);
    let printed = scratch.run("simulate study pilot.csv --rank 2 --length 5 --respondents 100 --margin 1");
    assert_says(&printed, &["ask 5 adaptive questions and", "No length gives a margin of ±1.0 points", "random split"]);
    let rows = scratch.table("study/design.csv");
    let kept = number(rows.iter().find(|row| row["table"] == "recommendation").unwrap(), "value");
    assert_says(
        &scratch.read("study/design.html"),
        &[&format!("keep {:.0}% of the information", 100.0 * kept), "<svg"],
    );
    for table in ["information", "error", "question", "order", "loading", "calibration", "checks", "short_form"] {
        assert!(rows.iter().any(|row| row["table"] == table && !row["value"].is_empty()), "{table}");
    }
}

#[test]
fn a_design_is_chosen_by_budget_and_aim_and_can_be_fielded() {
    let scratch = Scratch::with_example();
    scratch.write("pilot.csv", scratch.read("pilot.csv").lines().take(61).collect::<Vec<_>>().join("\n"));
    let before = scratch.read("study/survey.toml");
    let simulate = |flags: &str| scratch.run(&format!("simulate study pilot.csv --rank 2 {flags}"));
    assert_says(&simulate("--questions 6 --aim toplines --subgroup 300"), &["ask 6 checks", "subgroup of 300"]);
    assert_eq!(scratch.read("study/survey.toml"), before);
    simulate("--questions 6 --write");
    assert_eq!(scratch.read("study/survey.toml"), before.replace("length = 8\nchecks = 2", "length = 3\nchecks = 3"));

    simulate("--questions 6 --write --short-form");
    scratch.run("order study --pilot pilot.csv --length 3 --out form.csv");
    let form: Vec<_> = scratch.table("form.csv").iter().map(|row| format!("{:?}", row["question"])).collect();
    assert_says(&scratch.read("study/survey.toml"), &["length = 0", &format!("short_form = [{}]", form.join(", "))]);
    scratch.run("replay study pilot.csv --record r.jsonl");
    for record in scratch.read("r.jsonl").lines() {
        assert!(form.len() == 3 && form.iter().all(|id| record.contains(id)), "{record}");
    }
}

#[test]
fn any_model_gives_one_order_and_a_gaussian_one_keeps_to_it() {
    let scratch = Scratch::with_example();
    scratch.run("order study --out order.csv");
    let left: Vec<f64> = scratch.table("order.csv").iter().map(|row| row["variance_left"].parse().unwrap()).collect();
    assert!(left.len() == 30 && left.is_sorted_by(|a, b| a > b) && left[29] == 0.0, "{left:?}");
    scratch.write("study/survey.toml", format!("preset = 'paper'\n{}", scratch.read("study/survey.toml")));
    for command in
        ["fit study pilot.csv", "order study --out order.csv", "replay study pilot.csv --checks 0 --record r.jsonl"]
    {
        scratch.run(command);
    }
    let order = scratch.table("order.csv");
    for record in scratch.read("r.jsonl").lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        assert!(
            record["log"]
                .as_array()
                .unwrap()
                .iter()
                .zip(&order)
                .all(|(entry, row)| entry["question"] == row["question"])
        );
    }
}

#[test]
fn edits_in_the_field_never_change_what_an_answer_meant() {
    let survey = |labels: &str, most: usize| {
        format!(
            "[[before]]\nid = 'region'\ntext = 'Where?'\nlabels = {labels}\n\
             [[before]]\nid = 'age'\ntext = 'Age?'\ntype = 'number'\nmin = 0\nmax = {most}"
        )
    };
    let scratch = Scratch::new();
    for (wave, labels) in ["['Nroth', 'South']", "['North', 'South']", "['South', 'North']"].into_iter().enumerate() {
        scratch.write("study/survey.toml", survey(labels, 120 - wave));
        let version = version(&scratch);
        let respondent = |index: usize| {
            let entry = |question, answer| json!({ "question": question, "via": "fixed", "status": "answered", "answer": answer });
            let mut record = record(&version, 100 * wave + index);
            record["log"] = json!([entry("region", 1), entry("age", 20 + 10 * wave)]);
            record
        };
        import(&scratch, &(0..10).map(respondent).collect::<Vec<_>>());
        if wave == 1 {
            assert!(!scratch.run("estimate study").contains("were changed"));
        }
    }
    assert_says(&scratch.run("estimate study --shares --out shares.csv"), &["region offers were changed"]);
    let chosen: Vec<_> = scratch.table("shares.csv").into_iter().filter(|row| row["share"] == "1").collect();
    let chosen: Vec<_> =
        chosen.iter().map(|row| (row["question"] == "region", &*row["label"], &*row["asked"])).collect();
    assert_eq!(chosen, [(true, "South", "10"), (false, "North", "20")]);
    assert_eq!(scratch.exported().iter().filter(|row| row["region"] == "1").count(), 10);

    scratch.write("outside.csv", format!("interview_id,region\n{},Mars\n", record("", 0)["id"].as_str().unwrap()));
    assert_says(&scratch.run("import study outside.csv"), &["region_2 is known for 1 of 30"]);
    scratch.run("estimate study --by region --out means.csv");
    let ages: Vec<_> = scratch.table("means.csv").into_iter().filter(|row| row["question"] == "age").collect();
    let ages: Vec<_> = ages.iter().map(|row| (&*row["group"], number(row, "mean").round())).collect();
    assert_eq!(ages, [("", 30.0), ("South", 40.0), ("North", 25.0)]);
}

#[test]
fn a_corrected_key_reaches_earlier_interviews_and_no_output_replaces_the_study() {
    let (scratch, records) = played();
    import(&scratch, &records[..5]);
    let scale = "\n[[scale]]\nid = 'gap'\nquestions = ['solar']\nreversed = ['wind']\n";
    scratch.write("study/survey.toml", scratch.read("study/survey.toml") + scale);
    for name in ["responses.db", "survey.toml", "model.json"] {
        scratch.fail(&format!("export study --out study/{name}"));
        scratch.fail(&format!("replay study pilot.csv --record study/{name}"));
    }
    for row in scratch.exported() {
        assert!((number(&row, "gap") - number(&row, "solar") - 6.0 + number(&row, "wind")).abs() < 1e-9);
    }
}

#[test]
fn change_is_measured_since_a_table_or_another_study() {
    let (scratch, records) = played();
    import(&scratch, &records);
    scratch.run("estimate study --since pilot.csv --out since-pilot.csv");
    let pilot = scratch.table("pilot.csv");
    for row in scratch.table("since-pilot.csv").iter().filter(|row| row["kind"] == "bank") {
        let answers: Vec<f64> = pilot.iter().filter_map(|person| person[&row["question"]].parse().ok()).collect();
        let then = answers.iter().sum::<f64>() / answers.len() as f64;
        assert!((number(row, "mean") - number(row, "change") - then).abs() < 1e-9);
        assert!(number(row, "change_se") > number(row, "se"));
    }
    scratch.run("estimate study --since study --out since-itself.csv");
    assert!(
        scratch.table("since-itself.csv").iter().filter(|row| row["kind"] == "bank").all(|row| row["change"] == "0")
    );
}

#[test]
fn the_report_gives_the_change() {
    let (scratch, records) = played();
    import(&scratch, &records);
    scratch.run("report study --since study --out report.html");
    let page = scratch.read("report.html");
    assert!(page.contains("Change since study"));
    assert!(page.contains(">0.00 (−0."));
    assert!(!page.contains("▲") && !page.contains("▼"));
}

#[test]
fn a_pooled_pilot_counts_as_respondents() {
    let (scratch, records) = played();
    import(&scratch, &records);
    scratch.run("estimate study --out field.csv");
    scratch.run("estimate study --pool pilot.csv --out pooled.csv");
    let pilot = scratch.table("pilot.csv");
    let field = scratch.table("field.csv");
    for (alone, pooled) in field.iter().zip(scratch.table("pooled.csv")).filter(|(row, _)| row["kind"] == "bank") {
        let answers: Vec<f64> = pilot.iter().filter_map(|person| person[&alone["question"]].parse().ok()).collect();
        let worth = number(alone, "effective_base");
        let total = answers.iter().sum::<f64>() + worth * number(alone, "mean");
        assert!((number(&pooled, "mean") - total / (answers.len() as f64 + worth)).abs() < 0.001);
        assert_eq!(number(&pooled, "interviews"), number(alone, "interviews") + pilot.len() as f64);
        assert!(number(&pooled, "se") < number(alone, "se"));
    }
    assert!(scratch.fail("estimate study --pool pilot.csv --since pilot.csv").contains("both waves"));
}

#[test]
fn a_rehearsal_of_an_earlier_design_does_not_bar_a_split_of_the_field() {
    let survey = SURVEY.replace("[options.three]", "[adaptive]\nlength = 0\nchecks = 2\n\n[options.three]");
    let scratch = Scratch::with_survey(&survey);
    scratch.write("rows.csv", "a,b,c\n".to_string() + &"1,2,3\n2,3,1\n".repeat(20));
    let play = |records: &str| {
        scratch.run("replay study rows.csv --record played.jsonl");
        scratch.write("played.jsonl", scratch.read("played.jsonl").replace("\"replayed\":true", records));
        scratch.run("import study played.jsonl");
    };
    play("\"replayed\":true");
    assert_says(&scratch.fail("estimate study --by a"), &["always = true"]);
    scratch.write("study/survey.toml", survey.replace("id = \"a\"", "id = \"a\"\nalways = true"));
    play("\"replayed\":false");
    assert_says(&scratch.run("estimate study --by a"), &["Middle"]);
}

#[test]
fn check_warns_of_a_target_that_names_no_variable() {
    let scratch = Scratch::with_survey(&format!("{SURVEY}\n[weighting.targets]\ngender = {{ F = 50, M = 50 }}"));
    assert_says(&scratch.run("check study"), &["raking will stop", "\"gender\" is not known"]);
}

#[test]
fn a_target_follows_its_label_through_formerly() {
    let sex = "[[before]]\nid = 'sex'\ntext = 'Sex?'\nlabels = ['Female', 'Man']\nformerly = { Woman = 'Female' }";
    let scratch =
        Scratch::with_survey(&format!("{SURVEY}\n{sex}\n[weighting.targets]\nsex = {{ Woman = 75, Man = 25 }}"));
    scratch.write("rows.csv", "sex,a,b,c\n".to_string() + &"1,1,2,3\n2,3,3,1\n".repeat(20));
    scratch.run("replay study rows.csv --record played.jsonl");
    scratch.run("import study played.jsonl");
    scratch.run("estimate study --out means.csv");
    assert_eq!(number(&scratch.table("means.csv")[0], "mean"), 1.5);
}

fn fitted_to_three_codes(survey: &str) -> Scratch {
    let scratch = Scratch::with_survey(survey);
    scratch.write("pilot.csv", "a,b,c\n".to_string() + &"1,1,2\n2,3,3\n3,3,1\n1,2,2\n".repeat(20));
    scratch.run("fit study pilot.csv --rank 1");
    scratch
}

#[test]
fn a_scale_that_was_fitted_as_bare_numbers_cannot_be_turned_round_unnoticed() {
    let with = |answers: &str| SURVEY.replace(r#"labels = ["Low", "Middle", "High"]"#, answers);
    let scratch = fitted_to_three_codes(&with("codes = [1, 2, 3]"));
    for turned in ["labels = ['3', '2', '1']", "labels = ['High', 'Middle', 'Low']\npilot_codes = [3, 2, 1]"] {
        scratch.write("study/survey.toml", with(turned));
        assert_says(&scratch.fail("check study"), &["was fitted with another code"]);
    }
    for kept in ["labels = ['0', '1', '2']", "labels = ['Low', 'Middle', 'High']\npilot_codes = [0, 1, 2]"] {
        scratch.write("study/survey.toml", with(kept));
        scratch.run("check study");
    }
}

#[test]
fn a_scale_that_is_reworded_and_turned_round_needs_the_pilots_codes() {
    let with = |labels: &str| SURVEY.replace(r#""Low", "Middle", "High""#, labels);
    let scratch = fitted_to_three_codes(&with("'Disagree', 'Neither agree nor disagree', 'Agree'"));
    scratch.write("study/survey.toml", with("'Mostly disagree', 'Neutral', 'Mostly agree'"));
    scratch.run("check study");
    scratch.write("study/survey.toml", with("'Mostly agree', 'Neutral', 'Mostly disagree'"));
    assert_says(&scratch.fail("fit study pilot.csv --rank 1"), &["pilot_codes"]);
}

#[test]
fn narrowing_a_number_moves_no_mean_and_a_damaged_record_is_not_stored() {
    let age = |min: usize| format!("[[before]]\nid = 'age'\ntext = 'Age?'\ntype = 'number'\nmin = {min}\nmax = 99");
    let scratch = Scratch::with_survey(&format!("{SURVEY}\n{}", age(0)));
    scratch.write("rows.csv", "age,a,b,c,comment\n".to_string() + &"14,1,2,3,café\n19,3,3,1,\n".repeat(20));
    scratch.run("replay study rows.csv --record played.jsonl");
    let quoted = |line: &str| format!("1,\"{}\"\n", line.replace('"', "\"\""));
    let sheet = "n,record\n".to_string() + &scratch.read("played.jsonl").lines().map(quoted).collect::<String>();
    scratch.write("windows.csv", sheet.chars().map(|letter| letter as u8).collect::<Vec<_>>());
    assert_says(&scratch.fail("import study windows.csv"), &["windows.csv", "UTF-8"]);
    scratch.write("intact.csv", sheet);
    assert_says(&scratch.run("import study intact.csv"), &["40 new"]);

    scratch.write("study/survey.toml", format!("{SURVEY}\n{}", age(18)));
    scratch.run("estimate study --out means.csv");
    let means = scratch.table("means.csv");
    assert_eq!(number(means.iter().find(|row| row["question"] == "age").unwrap(), "mean"), 16.5);
}
