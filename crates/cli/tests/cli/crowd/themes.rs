//! What answers become, how they gather, and the decisions on themes. Without a model they gather by their words.

use super::*;
use crate::support::{Scratch, assert_says};
use std::collections::BTreeMap;

const PATIENT: &str = "wait_seconds = 60\n";

/// Each text's verdict and items.
fn tried(survey: &str, texts: &[&str]) -> Vec<String> {
    let scratch = Scratch::with_survey(survey);
    scratch.write("texts.txt", texts.join("\n"));
    scratch.run("crowd try study texts.txt --out out.csv");
    scratch.table("out.csv").iter().map(|row| format!("{} {}", row["verdict"], row["items"]).trim().into()).collect()
}

/// A study that has imported these answers, one for each respondent.
fn imported(scratch: &Scratch, said: &[&str]) {
    let (version, snapshot) = publish(scratch);
    scratch
        .write("in.jsonl", lines(said.iter().enumerate().map(|(n, text)| record(&version, n, text, &snapshot, &[]))));
    scratch.run("import study in.jsonl");
}

/// Each item's state and count, by its wording.
fn review_page(server: &Server) -> BTreeMap<String, String> {
    let overview = server.overview();
    let row = |item: &Value| {
        (item["text"].as_str().unwrap().into(), format!("{} {}", item["state"].as_str().unwrap(), item["suggested"]))
    };
    overview["items"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn an_item_never_says_what_its_author_did_not() {
    let plain = survey("seeds = [\"Widen the highway\", \"Gentrify neighbourhoods\"]", NO_MODELS);
    for (text, item) in [
        ("We must not defund the schools", "We must not defund the schools"),
        ("DO NOT WIDEN THE HIGHWAY", "Do not widen the highway"),
        ("Don't gentrify neighbourhoods", "Don't gentrify neighbourhoods"),
        ("They want a new casino. Never!", "They want a new casino. Never"),
        ("No tolls, fees or fines", "No tolls, fees or fines"),
        ("Leaving the EU", "Leaving the EU"),
    ] {
        assert_eq!(tried(&plain, &[text]), [format!("new {item}")]);
    }
    let opposed = tried(&survey("", NO_MODELS), &["Build the stadium", "We don't want the stadium"]);
    assert_eq!(opposed, ["new Stadium", "same Stadium"]);
    let claims = survey("mode = \"claim\"", NO_MODELS);
    assert_eq!(tried(&claims, &["They say the dam is safe. It is not."]), ["new They say the dam is safe. It is not"]);
}

#[test]
fn real_topics_are_kept_and_the_questions_words_make_no_item() {
    let named = survey("", NO_MODELS).replace("What matters?", "What should Dunmore change (e.g. bins)?");
    let texts =
        ["Right to die", "The EU", "Testing", "IT", "Bins", "dunmore!", "I love Dunmore", "Dunmore is dull", "dunno"];
    let expected = ["new Right to die", "new EU", "new Testing", "held IT", "new Bins", "rejected"];
    let found = tried(&named, &texts);
    assert_eq!(found[..6], expected);
    assert_eq!(found[6..], ["new I love Dunmore", "new Dunmore is dull", "rejected"]);
}

#[test]
fn an_answer_counts_towards_each_subject_and_counts_agree_everywhere() {
    for scratch in Scratch::on_each_database(&survey("", NO_MODELS)) {
        let said = [
            "Fix the roads, clean the parks and add buses",
            "The buses are late",
            "We need more buses",
            "rents, litter",
        ];
        imported(&scratch, &said);
        assert!(scratch.run("crowd list study").lines().next().unwrap().ends_with("Buses  (suggested by 3)"));
        scratch.run("crowd reword study Buses Transport");
        scratch.run("crowd merge study Roads Transport");
        scratch.run("crowd merge study litter Parks");
        scratch.write("study/exclude.csv", interview(2));
        let page = review_page(&scratch.serve(""));
        assert_eq!(
            ["Transport", "Parks", "Rents", "Buses"].map(|text| &*page[text]),
            ["active 2", "active 2", "pending 1", "replaced 0"]
        );
        scratch.run("export study --out out.csv");
        for row in scratch.table("out-crowd.csv") {
            assert_eq!(page[&row["text"]], format!("{} {}", row["state"], row["suggested"]));
        }
        assert_eq!(scratch.table("out-crowd-answers.csv")[0]["items"], "Parks | Transport");
    }
}

#[test]
fn a_collector_gathers_answers_as_they_come_and_admits_only_topics() {
    let scratch = Scratch::with_survey(&survey(&format!("{PATIENT}admit = \"auto\""), NO_MODELS));
    let server = scratch.serve("");
    assert_eq!(server.suggest(1, "Do not close the library!").json()["text"], "Do not close the library");
    assert_eq!(review_page(&server)["Do not close the library"], "pending 1");
    server.suggest(2, "The library is a waste");
    eventually("a theme is admitted", || offer(&server.snapshot(), "Library").is_some());
    assert_eq!(review_page(&server).into_keys().collect::<Vec<_>>(), ["Library", "Parks", "Roads", "Schools"]);
}

#[test]
fn undo_restores_exactly_what_was_there() {
    for scratch in Scratch::on_each_database(&survey(PATIENT, NO_MODELS)) {
        imported(&scratch, &["Buses", "The buses are late", "Run more night buses", "Litter"]);
        let server = scratch.serve("");
        let late = server.admin("GET", "/crowd/answers/Buses", "").json()[1]["id"].clone();
        let state = || {
            (
                server.overview()["items"].clone(),
                server.overview()["answers"].clone(),
                texts(&server.snapshot()).join("|"),
            )
        };
        let mut history = Vec::new();
        for decision in [
            json!({"action": "add", "text": "Trams"}),
            json!({"action": "split", "item": "Buses", "text": "Timetables", "answers": [late]}),
            json!({"action": "move", "item": "Timetables", "into": "Trams", "answers": [late]}),
            json!({"action": "reword", "item": "Buses", "text": "Coaches"}),
            json!({"action": "merge", "item": "Litter", "into": "Parks"}),
            json!({"action": "retire", "item": "Parks"}),
        ] {
            let before = state();
            history.push((before, server.decide(decision).json()["undo"].to_string()));
        }
        assert_eq!(["Trams", "Coaches"].map(|text| review_page(&server)[text].clone()), ["active 1", "active 2"]);
        assert_eq!(server.admin("POST", "/crowd/undo", &history[0].1).status, 200);
        // An answer has been moved to it since, so it waits for review.
        assert_eq!(review_page(&server)["Trams"], "pending 1");
        server.decide(json!({"action": "approve", "item": "Trams"}));
        assert_eq!(server.admin("POST", "/crowd/undo", &history[1].1).status, 409);
        for (before, receipt) in history.into_iter().rev() {
            assert_eq!(server.admin("POST", "/crowd/undo", &receipt).status, 200);
            assert_eq!(state(), before);
        }
        server.suggest(9, "Coaches");
        assert_eq!(review_page(&server)["Coaches"], "pending 1");
        assert_says(&server.decide(json!({"action": "add", "text": "roads"})).text(), &["in the bank already"]);
    }
}

#[test]
fn a_split_and_a_move_outlast_later_regroupings() {
    let scratch = Scratch::with_survey(&survey("", NO_MODELS));
    let said = ["Buses", "The buses are late", "Run more night buses", "Litter", "More buses please", "Night buses"];
    imported(&scratch, &said[..4]);
    assert_says(&scratch.run("crowd split study Buses night-buses"), &["It has 1 answer."]);
    let shown = scratch.run("crowd show study Buses");
    let late = shown.lines().find(|line| line.contains("late")).unwrap().split(' ').next().unwrap();
    scratch.run(&format!("crowd move study Buses Litter {late}"));
    imported(&scratch, &said);
    let page = review_page(&scratch.serve(""));
    assert_eq!(["Buses", "night-buses", "Litter"].map(|text| &*page[text]), ["pending 2", "pending 2", "pending 2"]);
}

#[test]
fn erasing_one_author_leaves_the_others_suggestions() {
    let scratch = Scratch::with_survey(&survey(PATIENT, NO_MODELS));
    imported(&scratch, &["Libraries", "the library", "Quagga pens", "Zoo", "Zeppelins"]);
    scratch.run("crowd reword study Libraries Books");
    scratch.run("crowd approve study quaggapens");
    scratch.run("crowd merge study Zoo quaggapens");
    scratch.run("crowd reword study Zeppelins Airships");
    let printed = scratch.run(&format!("erase study {} {} {}", interview(0), interview(2), interview(4)));
    assert_says(&printed, &["2 approved crowd items"]);
    let server = scratch.serve("");
    server.suggest(7, "Zeppelins");
    let page = review_page(&server);
    assert_eq!(["Books", "Zoo", "Zeppelins"].map(|text| &*page[text]), ["active 1", "pending 1", "pending 1"]);
    assert!(!page.contains_key("Quagga pens") && !page.contains_key("Airships"));
}

#[test]
fn a_text_question_gets_themes_in_the_report() {
    let question = "[[before]]\nid = \"why\"\ntype = \"text\"\ntext = \"Why did you leave?\"";
    let mut scratch = Scratch::with_survey(&format!("url_parameters = [\"w\"]\n{question}"));
    scratch.env.insert("ASKFEW_MODELS", "no-models".into());
    scratch.run("site study --out site");
    let version = scratch.version();
    let said = ["The rent was too high", "Because of the noise and the rent", "I hated the noise", "no idea"];
    let respond = |n: usize| {
        let mut record = support::record(&version, n);
        record["log"] = json!([{"question": "why", "via": "fixed", "status": "answered", "answer": said[n % 4]}]);
        record["parameters"] = json!({"w": if n.is_multiple_of(4) { "2" } else { "1" }});
        record
    };
    scratch.write("in.jsonl", lines((0..20).map(respond)));
    scratch.run("import study in.jsonl");
    assert_says(&scratch.run("report study --weight w"), &["grouped by their words alone"]);
    let report = scratch.read("study/report.html");
    let row = |name: &str| report.split("<tr>").find(|row| row.contains(&format!(">{name}</th>"))).unwrap();
    assert_says(row("Rent"), &[">60%<", ">10<", "The rent was too high"]);
    assert_says(row("Noise"), &[">40%<"]);
    assert_says(row("No real answer"), &[">20%<"]);
    scratch.run("report study --no-themes");
    assert!(!scratch.read("study/report.html").contains("Themes of"));
}
