//! Ratings in estimates, reports and the model.

use super::*;
use crate::support::{Scratch, assert_says};

fn number(row: &std::collections::HashMap<String, String>, name: &str) -> f64 {
    row[name].parse().unwrap()
}

#[test]
fn estimates_weight_by_the_collectors_chances_and_leave_out_what_must_not_count() {
    let scratch = Scratch::with_survey(&survey("top = 1", NO_MODELS));
    let (version, first) = publish(&scratch);
    let respond = |n: usize, text, snapshot, ratings: &[(&str, f64)]| {
        let mut record = record(&version, n, text, snapshot, ratings);
        record["parameters"] = json!({"party": if n < 30 { "Red" } else { "Blue" }});
        record
    };
    scratch.write("first.jsonl", lines((0..30).map(|n| respond(n, "Bins", &first, &[("Parks", 1.0), ("Roads", 3.0)]))));
    scratch.run("import study first.jsonl");
    scratch.run("crowd approve study Bins");
    let (_, second) = publish(&scratch);
    let mut records: Vec<_> = (30..40).map(|n| respond(n, "", &second, &[("Parks", 2.0)])).collect();
    records[0]["log"][0]["probability"] = 1e-9.into();
    records[1]["log"][0]["snapshot"] = 5.into();
    // The author of "Bins" is drawn their own item.
    records.push(respond(0, "Bins", &second, &[("Bins", 3.0)]));
    records[10]["revision"] = 3.into();
    scratch.write("second.jsonl", lines(records));
    scratch.run("import study second.jsonl");

    let chances = [&first, &second].map(|snapshot| offer(snapshot, "Parks").unwrap()["chance"].as_f64().unwrap());
    assert!(chances[0] > 2.0 * chances[1]);
    for (flag, power) in [("", -0.5), ("--inverse-probability", -1.0)] {
        assert_says(
            &scratch.run(&format!("estimate study --by party --out out.csv {flag}")),
            &["1 rating of crowd items"],
        );
        let rows = scratch.table("out-crowd.csv");
        let find =
            |group: &str, text: &str| rows.iter().find(|row| row["group"] == group && row["text"] == text).unwrap();
        let [early, late] = [29.0 * chances[0].powf(power), 9.0 * chances[1].powf(power)];
        assert!((number(find("", "Parks"), "mean") - (early + 2.0 * late) / (early + late)).abs() < 1e-9);
        assert_eq!(["Red", "Blue"].map(|party| number(find(party, "Parks"), "ratings")), [29.0, 9.0]);
        assert!((number(find("Blue", "Parks"), "mean") - 2.0).abs() < 1e-9);
        assert_eq!((&*find("", "Roads")["rank"], &*find("", "Bins")["ratings"]), ("1", "0"));
    }
    scratch.run("report study");
    assert_says(&scratch.read("study/report.html"), &["Roads", "Chance of top 1"]);
}

#[test]
fn a_refit_joins_crowd_items_to_an_adaptive_bank() {
    let scratch = Scratch::with_example();
    let (_, snapshot) = publish(&scratch);
    scratch.run("replay study pilot.csv --record played.jsonl");
    // Those who want more buses rate the bus service highly, and only every other person is asked.
    let pilot = scratch.table("pilot.csv");
    let rated = |(row, line): (usize, &str)| {
        let mut played: Value = serde_json::from_str(line).unwrap();
        let rating = pilot[row]["bus_tax"].parse().ok().filter(|_| row % 2 == 0).map(|rating| ("Bus service", rating));
        let entries = record("", row, "", &snapshot, rating.as_slice())["log"].take();
        played["log"].as_array_mut().unwrap().extend(entries.as_array().unwrap().clone());
        played
    };
    scratch.write("in.jsonl", lines(scratch.read("played.jsonl").lines().take(400).enumerate().map(rated)));
    scratch.run("import study in.jsonl");
    assert_says(&scratch.run("fit study --rank 2"), &["1 crowd items"]);
    assert_says(&scratch.run("check study"), &["2 factors"]);
    scratch.run("export study --out out.csv");
    let (predicted, item) = (scratch.table("out-crowd-predicted.csv"), &offer(&snapshot, "Bus service").unwrap()["id"]);
    let mean = |answer: &str| {
        let unasked = (1..400).step_by(2).filter(|&row| pilot[row]["bus_tax"] == answer);
        let values: Vec<_> = unasked.map(|row| number(&predicted[row], item.as_str().unwrap())).collect();
        values.iter().sum::<f64>() / values.len() as f64
    };
    assert!(mean("5") > mean("1") + 0.5, "{} {}", mean("5"), mean("1"));
}

#[test]
fn ticked_boxes_predict_a_crowd_item() {
    let boxes = "[[question]]\nid = 'modes'\ntext = 'How?'\ntype = 'multiple'\nlabels = ['Foot', 'Bike', 'Car', 'Van']";
    let scratch = Scratch::with_survey(&format!("{}\n{boxes}", survey("", NO_MODELS)));
    let (_, snapshot) = publish(&scratch);
    let drives = |row: usize| row % 4 < 2;
    let ticks: Vec<_> = (0..200).map(|row| format!("{row},{}\n", if drives(row) { "3;4" } else { "1;2" })).collect();
    scratch.write("ticks.csv", format!("person,modes\n{}", ticks.concat()));
    scratch.run("replay study ticks.csv --record played.jsonl");
    let rated = |(row, line): (usize, &str)| {
        let mut played: Value = serde_json::from_str(line).unwrap();
        let rating = (row % 2 == 0).then_some(("Roads", if drives(row) { 3.0 } else { 1.0 }));
        let entries = record("", row, "", &snapshot, rating.as_slice())["log"].take();
        played["log"].as_array_mut().unwrap().extend(entries.as_array().unwrap().clone());
        played
    };
    scratch.write("in.jsonl", lines(scratch.read("played.jsonl").lines().enumerate().map(rated)));
    scratch.run("import study in.jsonl");
    scratch.run("fit study --rank 1");
    scratch.run("export study --out out.csv");
    let predicted = scratch.table("out-crowd-predicted.csv");
    let item = offer(&snapshot, "Roads").unwrap()["id"].as_str().unwrap();
    for row in (1..200).step_by(2) {
        assert_eq!(number(&predicted[row], item) > 2.0, drives(row), "{row}");
    }
}

#[test]
fn a_refit_predicts_items_for_people_who_never_saw_them() {
    let items = ["Parks", "Trees", "Ponds", "Roads", "Bridges", "Tunnels"];
    let scratch = Scratch::with_survey(&survey(&format!("seeds = {items:?}"), NO_MODELS));
    let (version, snapshot) = publish(&scratch);
    // Half like the first three items and half the others, and each person misses one.
    let taste = |n: usize, item: usize| if (item < 3) == (n / 6).is_multiple_of(2) { 3.0 } else { 1.0 };
    let respond = |n: usize| {
        let rating = |item: usize| (items[item], if (n / 12 + item).is_multiple_of(7) { 2.0 } else { taste(n, item) });
        record(&version, n, "", &snapshot, &(0..6).filter(|item| *item != n % 6).map(rating).collect::<Vec<_>>())
    };
    scratch.write("in.jsonl", lines((0..120).map(respond)));
    scratch.run("import study in.jsonl");
    assert_says(&scratch.run("fit study"), &["6 crowd items"]);
    assert_eq!(publish(&scratch).0, version);

    scratch.run("export study --out out.csv");
    let rows = scratch.table("out-crowd-predicted.csv");
    for n in 0..120 {
        let row = rows.iter().find(|row| row["interview_id"] == interview(n)).unwrap();
        let predicted = number(row, offer(&snapshot, items[n % 6]).unwrap()["id"].as_str().unwrap());
        assert!((predicted - taste(n, n % 6)).abs() < 0.6, "{n} {predicted}");
    }
}

/// Imports 30 interviews from `first` on, which rate Parks at the top of the codes or at the bottom.
fn rate_parks(scratch: &Scratch, first: usize, parks: f64) {
    let (version, snapshot) = publish(scratch);
    let respond = |n: usize| {
        let mut record = record(&version, n, "", &snapshot, &[("Parks", parks), ("Roads", 2.0)]);
        record["parameters"] = json!({"party": if n.is_multiple_of(2) { "Red" } else { "Blue" }});
        record
    };
    scratch.write("in.jsonl", lines((first..first + 30).map(respond)));
    scratch.run("import study in.jsonl");
}

fn parks(scratch: &Scratch, file: &str) -> [String; 3] {
    let row = scratch.table(file).into_iter().find(|row| row["text"] == "Parks").unwrap();
    ["rank", "ratings", "labels"].map(|name| row[name].clone())
}

#[test]
fn ratings_under_reversed_labels_are_kept_apart() {
    let labelled = |labels: &str, more: &str| survey(more, NO_MODELS).replace(r#""Low", "Middle", "High""#, labels);
    let scratch = Scratch::with_survey(&survey("", NO_MODELS));
    rate_parks(&scratch, 0, 3.0);
    scratch.write("study/survey.toml", labelled(r#""High", "Middle", "Low""#, ""));
    rate_parks(&scratch, 30, 1.0);
    assert_says(&scratch.run("estimate study --out out.csv"), &["30 respondents", "kept apart"]);
    assert_eq!(parks(&scratch, "out-crowd.csv"), ["3", "30", "1 = High; 2 = Middle; 3 = Low"]);
    assert_eq!(parks(&scratch, "out-crowd-earlier.csv"), ["1", "30", "1 = Low; 2 = Middle; 3 = High"]);
    assert_eq!(offer(&scratch.serve("").ranking(), "Parks").unwrap()["ratings"], 30);

    scratch.write("study/survey.toml", labelled(r#""Low", "Middle", "Great""#, "formerly = { High = \"Great\" }"));
    rate_parks(&scratch, 60, 3.0);
    scratch.run("estimate study --out out.csv");
    assert_eq!(parks(&scratch, "out-crowd.csv")[1], "60");
}

#[test]
fn the_report_states_the_question_and_ranks_by_subgroup() {
    let scratch = Scratch::with_survey(&survey("", NO_MODELS));
    rate_parks(&scratch, 0, 3.0);
    scratch.run("report study --by party");
    let report = scratch.read("study/report.html");
    assert_says(&report, &["“How important?”", "1 = Low; 2 = Middle; 3 = High"]);
    assert_says(report.split("By party").nth(1).unwrap(), &["1. Parks", "data-heading=\"Red\">1 (3.00)"]);
    assert!(!report.contains("<tbody></tbody>"));
}

#[test]
fn a_folder_without_its_database_is_refused_and_ranks_nothing() {
    let scratch = Scratch::with_survey(&survey("", NO_MODELS));
    scratch.run("crowd add study Trams");
    rate_parks(&scratch, 0, 3.0);
    let published = scratch.read("site/crowd.json");
    std::fs::remove_file(scratch.path("study/responses.db")).unwrap();
    assert_says(&scratch.fail("site study --out site"), &["responses.db", "crowd-bank"]);
    assert_eq!(scratch.read("site/crowd.json"), published);

    std::fs::remove_file(scratch.path("study/crowd-bank")).unwrap();
    // Snapshots are numbered by the second, and no real study loses its database within one.
    let number = serde_json::from_str::<serde_json::Value>(&published).unwrap()["snapshot"].as_u64().unwrap();
    let earlier = scratch.read("in.jsonl").replace(&format!("\"snapshot\":{number}"), "\"snapshot\":1000");
    scratch.write("in.jsonl", earlier);
    scratch.run("import study in.jsonl");
    assert_says(&scratch.run("estimate study --out out.csv"), &["60 ratings", "did not count"]);
    assert!(scratch.table("out-crowd.csv").iter().all(|row| row["rank"].is_empty() && row["score"].is_empty()));
}

#[test]
fn no_one_record_spoils_the_ranking() {
    for scratch in Scratch::on_each_database(&survey("", NO_MODELS)) {
        rate_parks(&scratch, 0, 3.0);
        let (version, snapshot) = publish(&scratch);
        let spoilers = [
            ("probability", json!(1e-300)),
            ("probability", json!(-1)),
            ("snapshot", json!(7)),
            ("answer", json!(1e308)),
            ("answer", json!("NaN")),
            ("question", json!("crowd:\u{0}")),
            ("text", json!("\u{1b}[2J")),
            ("ms", json!(u32::MAX)),
        ];
        let server = scratch.serve("");
        let parks_mean = || {
            scratch.run("estimate study --out out.csv");
            number(&scratch.table("out-crowd.csv").into_iter().find(|row| row["text"] == "Parks").unwrap(), "mean")
        };
        for (n, (field, value)) in spoilers.into_iter().enumerate() {
            let before = parks_mean();
            let mut record = record(&version, 100 + n, "\u{0}\u{1b}[2J \u{202e}İß-", &snapshot, &[("Parks", 1.0)]);
            record["log"][2][field] = value;
            server.submit(&record);
            // One ordinary respondent moves it by 2/31, and one drawn at a low chance by a few times that.
            assert!(before - parks_mean() < 3.0 * 2.0 / 31.0, "{field}");
        }
        server.submit(&record(&version, 200, "", &snapshot, &[("Parks", 1.0), ("Parks", 1.0)]));
        server.submit(&record(&version, 201, "", &snapshot, &[("Schools", 1.0)]));
        eventually("later records count", || offer(&server.ranking(), "Schools").unwrap()["ratings"] == 1);
        scratch.run("report study");
    }
}
