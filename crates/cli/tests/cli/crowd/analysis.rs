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
