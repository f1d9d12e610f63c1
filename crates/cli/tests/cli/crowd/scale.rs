//! Several collectors, and moving between databases.

use super::chat::{StandIn, asked, item};
use super::*;
use crate::support::{Scratch, postgres};
use std::collections::HashSet;

#[test]
fn each_text_is_processed_once_when_one_of_two_collectors_is_killed() {
    const PEOPLE: usize = 240;
    let topic = |respondent: usize| format!("Route {}", 100 + respondent % 40);
    let model = StandIn::new(|_, body| {
        std::thread::sleep(Duration::from_millis(40));
        item(asked(body)["answer"].as_str().unwrap())
    });
    for scratch in Scratch::on_each_database(&survey("admit = \"auto\"\nwait_seconds = 0", &model.settings)) {
        let (doomed, survivor, earlier_calls) = (scratch.serve(""), scratch.serve(""), model.calls().len());
        let (version, snapshot) = (doomed.version(), survivor.snapshot());
        assert_eq!(doomed.snapshot(), snapshot);
        // Each text goes ahead to one collector, and its record to the other.
        let load = |servers: [&Server; 2], people: std::ops::Range<usize>| {
            let respond = |n: usize| {
                servers[n % 2].suggest(n, &topic(n));
                let record = record(&version, n, &topic(n), &snapshot, &[("Parks", 3.0), ("Roads", 1.0)]);
                assert_eq!(servers[1 - n % 2].submit(&record).status, 200);
            };
            std::thread::scope(|scope| {
                for lane in 0..15 {
                    let people = people.clone();
                    scope.spawn(move || people.skip(lane).step_by(15).for_each(respond));
                }
            });
        };
        load([&doomed, &survivor], 0..PEOPLE / 2);
        drop(doomed);
        let replacement = scratch.serve("");
        load([&replacement, &survivor], PEOPLE / 2..PEOPLE);

        eventually("the queue empties", || survivor.overview()["queued"] == 0);
        eventually("every rating counts", || offer(&survivor.ranking(), "Parks").unwrap()["ratings"] == PEOPLE);
        eventually("both serve one bank", || {
            let snapshot = survivor.snapshot();
            texts(&snapshot).len() == 43 && snapshot == replacement.snapshot()
        });
        scratch.run("export study --out out.csv");
        let answers = scratch.table("out-crowd-answers.csv");
        let count = |verdict| answers.iter().filter(|row| row["verdict"] == verdict).count();
        assert_eq!((answers.len(), count("new"), count("same")), (PEOPLE, 40, PEOPLE - 40));
        assert_eq!(answers.iter().map(|row| &row["interview_id"]).collect::<HashSet<_>>().len(), PEOPLE);
        // Only the four texts that the killed collector held may have gone to the model twice.
        assert!((PEOPLE..=PEOPLE + 4).contains(&(model.calls().len() - earlier_calls)));
    }
}

#[test]
fn moving_and_backing_up_keep_the_bank_the_texts_and_the_chances() {
    let scratch = Scratch::with_survey(&survey("", NO_MODELS));
    let (version, snapshot) = publish(&scratch);
    let said = ["Bins", "Trees", "no idea", "Zeppelins"];
    scratch.write(
        "in.jsonl",
        lines((0..4).map(|n| record(&version, n, said[n], &snapshot, &[("Parks", 1.0 + (n % 3) as f64)]))),
    );
    scratch.run("import study in.jsonl");
    let target = postgres().unwrap_or("other.db".into());
    scratch.run(&format!("move study --to {target}"));
    // A second move catches up with decisions and erasures too.
    scratch.run("crowd approve study Bins");
    scratch.run("crowd retire study Schools");
    scratch.run(&format!("erase study --database {target} {}", interview(3)));
    let published = publish(&scratch).1;
    scratch.run(&format!("move study --to {target}"));
    scratch.run(&format!("backup study --database {target} --out copy"));

    let state = |study: &str| {
        scratch.run(&format!("export {study} --out out.csv"));
        scratch.run(&format!("site {study} --out site"));
        assert_eq!(serde_json::from_str::<Value>(&scratch.read("site/crowd.json")).unwrap(), published);
        [
            scratch.read("out-crowd.csv"),
            scratch.read("out-crowd-answers.csv"),
            scratch
                .run(&format!("crowd list {study} --all"))
                .lines()
                .filter(|line| line.starts_with("crowd:"))
                .collect(),
        ]
    };
    let original = state("study");
    assert!(original[1].contains("Trees") && !original.concat().contains("Zeppelins"));
    assert_eq!(state(&format!("study --database {target}")), original);
    assert_eq!(state("copy"), original);
}
