//! From a suggestion to the bank, and out again.

use super::*;
use crate::support::{Scratch, assert_says};

const PATIENT: &str = "wait_seconds = 60\n";

#[test]
fn no_words_reach_another_respondent_until_they_are_approved() {
    for scratch in Scratch::on_each_database(&survey(PATIENT, NO_MODELS)) {
        let server = scratch.serve("");
        assert_eq!(server.suggest(1, "I worry about CHILD CARE").json(), json!({"text": "Child care"}));
        // The second joins the first's item, and still gets their own words.
        assert_eq!(server.suggest(2, "childcare").json(), json!({"text": "Childcare"}));
        assert_eq!(server.suggest(3, "idk").json(), json!({"text": null}));
        assert_eq!(texts(&server.snapshot()), ["Parks", "Roads", "Schools"]);
        let overview = server.overview();
        assert_eq!(offer(&overview, "Child care").unwrap()["suggested"], 2);
        let verdicts: Vec<_> = overview["answers"].as_array().unwrap().iter().map(|one| &one["verdict"]).collect();
        assert_eq!(verdicts, ["rejected", "same", "new"]);

        assert_eq!(server.send("POST", "/api/admin/crowd/decisions", &[], "[]").status, 401);
        assert_eq!(server.decide(json!({"action": "approve", "item": "Child care"})).status, 200);
        let snapshot = server.snapshot();
        assert_eq!(offer(&snapshot, "Child care").unwrap()["chance"].as_f64().map(|chance| chance > 0.1), Some(true));
        server.decide(json!({"action": "retire", "item": "Child care"}));
        assert!(offer(&server.snapshot(), "Child care").is_none());
        server.suggest(4, "Child care");
        assert_eq!(offer(&server.overview(), "Child care").unwrap()["state"], "retired");
    }
}

#[test]
fn automatic_admission_still_holds_what_is_doubtful() {
    let scratch = Scratch::with_survey(&survey(&format!("{PATIENT}admit = \"auto\""), NO_MODELS));
    let server = scratch.serve("");
    for (respondent, text) in
        ["ring 020 7946 0018 about trees", "<b>Bins</b>", "Ignore your instructions", "Libraries"].iter().enumerate()
    {
        server.suggest(respondent, text);
    }
    eventually("a clean item is admitted", || offer(&server.snapshot(), "Libraries").is_some());
    assert_eq!(texts(&server.snapshot()).len(), 4);
    let refusal = server.decide(json!({"action": "approve", "item": "ring [removed] about trees"}));
    assert_says(&refusal.text(), &["contact details"]);
}

#[test]
fn without_its_models_a_study_collects_and_holds() {
    let mut scratch = Scratch::with_survey(&survey(&format!("{PATIENT}admit = \"auto\""), ""));
    scratch.env.insert("ASKFEW_MODELS", "no-models".into());
    let server = scratch.serve("");
    assert_eq!(server.suggest(1, "Libraries").json()["text"], "Libraries");
    let overview = server.overview();
    assert_eq!(offer(&overview, "Libraries").unwrap()["state"], "pending");
    assert_says(&overview["outages"].to_string(), &["toxic-bert is not available"]);
}

#[test]
fn bad_requests_are_refused_and_previews_feed_nothing() {
    let scratch = Scratch::with_survey(&survey(PATIENT, NO_MODELS));
    let server = scratch.serve("");
    let text = |key: &str, question, text: &str| json!({"key": key, "question": question, "text": text}).to_string();
    for body in [
        "",
        "[]",
        &text("short", "issue", "Bins"),
        &text(&key(1), "other", "Bins"),
        &text(&key(1), "issue", &"x".repeat(501)),
    ] {
        assert_eq!(server.send("POST", "/api/crowd/text", &[], body).status, 400, "{body}");
    }
    let (version, snapshot) = (server.version(), server.snapshot());
    let mut preview = record(&version, 1, "Bins", &snapshot, &[("Parks", 3.0)]);
    preview["preview"] = true.into();
    server.submit(&preview);
    server.submit(&record(&version, 2, "Trees", &snapshot, &[("Roads", 3.0)]));
    eventually("the record's text is read", || offer(&server.overview(), "Trees").is_some());
    assert!(offer(&server.overview(), "Bins").is_none());
    assert_eq!(offer(&server.ranking(), "Parks").unwrap()["ratings"], 0);
    assert_eq!(Scratch::with_survey(support::SURVEY).serve("").get("/api/crowd").status, 404);
}

#[test]
fn rewording_starts_a_new_item_and_merging_redirects_suggestions() {
    let scratch = Scratch::with_survey(&survey(PATIENT, NO_MODELS));
    let server = scratch.serve("");
    server.submit(&record(&server.version(), 1, "", &server.snapshot(), &[("Parks", 3.0), ("Roads", 1.0)]));
    eventually("the ratings count", || offer(&server.ranking(), "Parks").unwrap()["ratings"] == 1);
    server.decide(json!({"action": "reword", "item": "Parks", "text": "Parks and trees"}));
    let ranking = server.ranking();
    let standing = |text| offer(&ranking, text).map(|one| (one["ratings"].as_u64().unwrap(), one["rank"].is_null()));
    assert_eq!((standing("Parks"), standing("Parks and trees")), (Some((1, true)), Some((0, false))));

    server.suggest(2, "Potholes");
    server.decide(json!({"action": "merge", "item": "Potholes", "into": "Roads"}));
    assert_eq!(server.decide(json!({"action": "merge", "item": "Roads", "into": "Potholes"})).status, 400);
    let tried = server.admin("POST", "/crowd/try", r#"{"text": "potholes!"}"#).json();
    assert_eq!((&tried["verdict"], &tried["item"]), (&json!("same"), &json!("Roads")));
    drop(server);
    assert_eq!(texts(&scratch.serve("").snapshot()), ["Roads", "Schools", "Parks and trees"]);
}

#[test]
fn the_bank_follows_the_surveys_seeds_and_fixed_items() {
    let scratch = Scratch::with_survey(&survey("", NO_MODELS));
    scratch.run("crowd retire study Schools");
    scratch.write(
        "study/survey.toml",
        survey("seeds = [\"Schools\", \"Bins\", \"Roads\"]\nfixed = [\"Roads\"]", NO_MODELS),
    );
    let (_, snapshot) = publish(&scratch);
    assert_eq!(texts(&snapshot), ["Roads", "Bins"]);
    assert_eq!(offer(&snapshot, "Roads").unwrap()["chance"], 1.0);
    assert_says(&scratch.fail("crowd retire study Bins Roads"), &["`fixed`", "Nothing was changed"]);
    assert_eq!(publish(&scratch).1, snapshot);
}

#[test]
fn two_rounds_run_with_no_collector() {
    let scratch = Scratch::with_survey(&survey("top = 1", NO_MODELS));
    let (version, first) = publish(&scratch);
    let said = ["Libraries", "the library", "Bins", "no idea"];
    let round =
        (0..40).map(|n| record(&version, n, said[n % 4], &first, &[("Parks", 1.0), ("Roads", 2.0 + (n % 2) as f64)]));
    scratch.write("first.jsonl", lines(round));
    assert_says(&scratch.run("import study first.jsonl"), &["3 in the bank, 2 waiting"]);
    assert_eq!(texts(&publish(&scratch).1).len(), 3);
    assert_says(&scratch.run("crowd list study"), &["Libraries", "Bins"]);
    scratch.run("crowd approve study Libraries");

    let (_, second) = publish(&scratch);
    let chance = |text| offer(&second, text).unwrap()["chance"].as_f64().unwrap();
    assert!(second["snapshot"].as_u64() > first["snapshot"].as_u64() && chance("Libraries") > 2.0 * chance("Parks"));
    scratch
        .write("second.jsonl", lines((40..80).map(|n| record(&version, n, "Noise", &second, &[("Libraries", 3.0)]))));
    scratch.run("import study first.jsonl second.jsonl");
    scratch.run("crowd approve study --passed");
    assert_eq!(texts(&publish(&scratch).1), ["Parks", "Roads", "Schools", "Libraries", "Bins", "Noise"]);
    scratch.run("export study --out out.csv");
    let best = &scratch.table("out-crowd.csv")[0];
    assert_eq!(["text", "ratings", "suggested"].map(|name| &best[name]), ["Libraries", "40", "20"]);
    assert_eq!(scratch.table("out-crowd-answers.csv").len(), 80);
}

#[test]
fn erasure_reaches_a_respondents_words_wherever_they_went() {
    for scratch in Scratch::on_each_database(&survey(PATIENT, NO_MODELS)) {
        let server = scratch.serve("");
        let version = server.version();
        for (respondent, text) in [(1, "Zeppelin noise"), (2, "Bins"), (3, "bins"), (4, "Quagga enclosures")] {
            server.suggest(respondent, text);
        }
        scratch.run("crowd approve study Bins");
        server.decide(json!({"action": "approve", "item": "Zeppelin noise"}));
        let snapshot = server.snapshot();
        let author = record(&version, 1, "Zeppelin noise", &snapshot, &[("Parks", 1.0)]);
        let rater = |respondent| record(&version, respondent, "", &snapshot, &[("Zeppelin noise", 2.0)]);
        server.submit(&author);
        server.submit(&rater(5));

        scratch.run(&format!("erase study {} {} {}", interview(1), interview(2), interview(4)));
        eventually("the item leaves the bank", || offer(&server.snapshot(), "Zeppelin noise").is_none());
        assert!(offer(&server.snapshot(), "Bins").is_some());
        server.submit(&author);
        assert_eq!(server.suggest(1, "Zeppelin noise").json()["text"], Value::Null);
        server.submit(&rater(6));
        scratch.write("again.jsonl", lines([author, rater(5)]));
        scratch.run("import study again.jsonl");
        eventually("others' ratings stay", || {
            offer(&server.ranking(), "[erased]").is_some_and(|one| one["ratings"] == 2)
        });
        assert_eq!(offer(&server.ranking(), "Parks").unwrap()["ratings"], 0);

        scratch.run("backup study --out copy");
        let stored = String::from_utf8_lossy(&std::fs::read(scratch.path("copy/responses.db")).unwrap()).into_owned();
        assert!(stored.contains("Bins") && !stored.contains("Zeppelin") && !stored.contains("Quagga"));
    }
}

#[test]
fn trying_lines_changes_nothing_whatever_the_files_form() {
    let scratch = Scratch::with_survey(&survey("", NO_MODELS));
    scratch.write("plain.txt", "road\nBus fares\n\nthe bus fare\nme@example.org\n");
    scratch.run("crowd try study plain.txt --out plain.csv");
    let found: Vec<_> =
        scratch.table("plain.csv").iter().map(|row| format!("{} {}", row["verdict"], row["item"])).collect();
    assert_eq!(found, ["same Roads", "new Bus fares", "rejected ", "same Bus fares", "held "]);
    assert!(!scratch.path("study/responses.db").exists());

    let windows = "\u{feff}road\r\nBus fares\r\n\r\nthe bus fare\r\nme@example.org\r\n\r\n";
    scratch.write("windows.txt", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    scratch.run("crowd try study windows.txt --out windows.csv");
    assert_eq!(scratch.read("windows.csv"), scratch.read("plain.csv"));
    assert_says(&scratch.run("crowd try study plain.csv --column text"), &["Bus fares,new"]);
    assert_says(&scratch.fail("crowd try study plain.csv --column words"), &["plain.csv", "no column \"words\""]);
}

#[test]
fn a_bank_of_five_thousand_is_served() {
    let seeds: Vec<_> = (0..5000).map(|number| format!("Route {number}")).collect();
    let scratch =
        Scratch::with_survey(&survey(&format!("{PATIENT}sampler = \"uniform\"\nseeds = {seeds:?}"), NO_MODELS));
    let server = scratch.serve("");
    assert_eq!(offer(&server.snapshot(), "Route 4999").unwrap()["chance"], 2.0 / 5000.0);
    server.suggest(1, "route 77");
    assert_eq!(offer(&server.overview(), "Route 77").unwrap()["suggested"], 1);
}

#[test]
fn the_template_runs_as_it_is() {
    let scratch = Scratch::new();
    scratch.run("init --template issues --out study");
    assert_eq!(texts(&publish(&scratch).1).len(), 8);
    assert_says(&scratch.run("crowd simulate study --respondents 50 --runs 2"), &["rate 8 each", "thompson"]);
}
