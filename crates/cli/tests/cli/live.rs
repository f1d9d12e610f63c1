//! Publishing with no restart, the dataset that a collector keeps, and learning in the field.

use crate::support::{
    ASKFEW, SURVEY, Scratch, Server, assert_says, eventually, postgres, record, repository, run_sql, with_comment,
};
use serde_json::{Value, json};

const CROWD: &str = "\n[crowd]\ntext = 'How good is this?'\ncodes = [1, 2, 3]\nseeds = ['More buses', 'Fewer cars']\n";

/// Another folder of the same study, with the same database.
fn twin(scratch: &Scratch) -> Scratch {
    let mut twin = Scratch::with_survey(&scratch.read("study/survey.toml"));
    twin.write("study/study-id", scratch.read("study/study-id"));
    twin.env = scratch.env.clone();
    twin.env.entry("ASKFEW_DATABASE").or_insert(scratch.path("study/responses.db").display().to_string());
    twin
}

fn first_text(server: &Server) -> Value {
    server.get("/survey.json").json()["survey"]["question"][0]["text"].clone()
}

fn history(server: &Server) -> Value {
    server.admin("GET", "/versions", "").json()
}

fn origins(server: &Server) -> Vec<Value> {
    history(server)["versions"].as_array().unwrap().iter().map(|entry| entry["origin"].clone()).collect()
}

#[test]
fn a_publication_reaches_a_running_collector_with_its_pictures_quotas_and_crowd() {
    for scratch in Scratch::on_each_database(SURVEY) {
        let running = scratch.serve("");
        let old = running.version();
        assert_eq!(running.get("/api/crowd").status, 404);

        let other = twin(&scratch);
        let quota = "\n[[quota]]\nid = 'one'\nlimit = 1\nwhen = { parameter = 'pid', answered = true }\n";
        other.write("study/survey.toml", SURVEY.replace("First?", "First of all?") + quota + CROWD);
        other.write("study/theme.css", "b { color: red }");
        other.write("study/images/a map.png", [0x89, 0, 0xff]);
        other.write("study/images/notes.txt", "private");
        let new = other.serve("").version();

        eventually("the running collector follows", || running.version() == new);
        assert_eq!(running.get("/theme.css").text(), "b { color: red }");
        assert_eq!(running.get("/images/a%20map.png").body, [0x89, 0, 0xff]);
        assert_eq!(running.get("/images/notes.txt").status, 404);
        assert_eq!(running.get("/api/crowd").json()["items"].as_array().unwrap().len(), 2);
        let mut begun_earlier = record(&old, 1);
        begun_earlier["parameters"] = json!({ "pid": "x" });
        assert_eq!(running.submit(&begun_earlier).status, 200);
        eventually("the quota is full", || running.get("/api/status").json()["full_quotas"] == json!(["one"]));
        assert_eq!(scratch.version(), new, "its folder follows too");

        assert_eq!(running.send("POST", "/api/admin/versions/1/restore", &[], "").status, 401);
        assert_eq!(running.admin("POST", "/versions/9/restore", "").status, 404);
        assert_eq!(running.admin("POST", "/versions/1/restore", "").status, 200);
        assert_eq!(running.version(), old);
        assert_eq!([running.get("/api/crowd").status, running.get("/theme.css").status], [404, 404]);
        assert_eq!(origins(&running), ["restored", "folder", "folder"]);
    }
}

#[test]
fn a_restart_publishes_edits_and_undoes_nothing() {
    for scratch in Scratch::on_each_database(SURVEY) {
        drop(scratch.serve(""));
        let stale = twin(&scratch);
        let themed = twin(&scratch);
        let forced = twin(&scratch);
        scratch.write("study/survey.toml", SURVEY.replace("First?", "First of all?"));
        let edited = scratch.serve("").version();

        assert_says(&stale.run("site study --out site"), &["behind", "survey.toml", &edited]);
        assert_eq!(stale.read("study/survey.toml"), SURVEY);
        assert_eq!(stale.serve("").version(), edited);

        themed.write("study/theme.css", "b {}");
        let server = themed.serve("");
        assert_eq!((server.version(), server.get("/theme.css").status), (edited, 200));
        drop(server);

        // Undoing an edit is an edit, in a folder that had taken it in.
        scratch.write("study/survey.toml", SURVEY);
        let server = scratch.serve("");
        assert_eq!((first_text(&server), server.get("/theme.css").status), (json!("First?"), 200));

        // An edit that is not yet published is never written over.
        let draft = SURVEY.replace("Second?", "Next?");
        scratch.write("study/survey.toml", &draft);
        server.admin("POST", "/versions/3/restore", "");
        assert_eq!((first_text(&server), scratch.read("study/survey.toml")), (json!("First of all?"), draft));

        let server = forced.serve("--publish");
        assert_eq!((first_text(&server), server.get("/theme.css").status), (json!("First?"), 404));
    }
}

#[test]
fn the_kept_dataset_always_agrees_with_a_fresh_one() {
    for scratch in Scratch::on_each_database(SURVEY) {
        let server = scratch.serve("");
        let version = server.version();
        let id = |respondent| record(&version, respondent)["id"].as_str().unwrap().to_string();
        let agrees = |after: &str| {
            for (name, command) in [("wide", "export"), ("toplines", "estimate"), ("wide", "export")] {
                scratch.run(&format!("{command} study --out fresh.csv"));
                let kept = server.admin("GET", &format!("/download/{name}.csv"), "").text();
                assert_eq!(kept, scratch.read("fresh.csv"), "{name} after {after}");
            }
        };
        let mut begun = record(&version, 0);
        begun["finished"] = false.into();
        server.submit(&begun);
        (1..30).for_each(|respondent| drop(server.submit(&record(&version, respondent))));
        agrees("the first records");
        server.submit(&with_comment(record(&version, 0), "A later revision"));
        server.submit(&record(&version, 30));
        agrees("a revision");
        scratch.write("study/exclude.csv", id(2));
        agrees("an exclusion");
        scratch.write("study/exclude.csv", id(3));
        agrees("another in its place");
        server.admin("DELETE", &format!("/interviews/{}", id(4)), "");
        agrees("an erasure");
        for region in ["north", "south"] {
            scratch.write("regions.csv", format!("interview_id,region\n{},{region}\n", id(5)));
            scratch.run("import study regions.csv");
            agrees("a join");
        }
        server.submit(&record("0123456789abcdef", 31));
        agrees("an unknown version");
        if let Some(url) = scratch.env.get("ASKFEW_DATABASE") {
            server.submit(&record(&version, 32));
            run_sql(url, &format!("UPDATE records SET received = 1 WHERE id = '{}'", id(32)));
            agrees("a record from a clock that is far behind");
        }
    }
}

#[test]
fn a_large_studys_page_catches_up_and_never_shows_the_erased_or_excluded() {
    let scratch = Scratch::with_survey(SURVEY);
    let server = scratch.serve("");
    let version = server.version();
    let records: Vec<_> = (0..10_000).map(|respondent| record(&version, respondent)).collect();
    scratch.write("records.jsonl", records.iter().map(|record| format!("{record}\n")).collect::<String>());
    scratch.run("import study records.jsonl");
    let shows = |count: u32, written: &str| {
        let report = server.admin("GET", "/report?themes=false", "").text();
        let finished = server.admin("GET", "/progress", "").json()["finished"].clone();
        report.contains(&format!("covers {written} interviews")) && finished == count
    };
    assert!(shows(10_000, "10,000"));
    server.submit(&record(&version, 10_000));
    server.submit(&record(&version, 10_001));
    eventually("the page catches up", || shows(10_002, "10,002"));
    scratch.write("study/exclude.csv", records[0]["id"].as_str().unwrap());
    assert!(shows(10_001, "10,001"));
    server.admin("DELETE", &format!("/interviews/{}", records[1]["id"].as_str().unwrap()), "");
    assert!(shows(10_000, "10,000"));
}

/// The example with no model, and its pilot as the people who will take it.
fn learner() -> Scratch {
    let example = std::fs::read_to_string(repository("examples/opinions/survey.toml")).unwrap();
    let scratch = Scratch::with_survey(&example.replace("[adaptive]", "[adaptive]\nlearn = true"));
    std::fs::copy(repository("examples/opinions/pilot.csv"), scratch.path("pilot.csv")).unwrap();
    scratch
}

/// These rows of the pilot take the version that the folder stands at.
fn field(scratch: &Scratch, rows: std::ops::Range<usize>) {
    let pilot = scratch.read("pilot.csv");
    let lines: Vec<_> = pilot.lines().collect();
    scratch.write("people.csv", [&lines[..1], &lines[1..][rows.clone()]].concat().join("\n"));
    scratch.run(&format!("replay study people.csv --record records.jsonl --seed {}", rows.start));
    scratch.run("import study records.jsonl");
}

fn has_refitted(server: &Server, interviews: usize) -> bool {
    let history = history(server);
    history["last_refit"]["interviews"] == interviews && history["refitting"] == false
}

#[test]
fn a_collector_learns_and_can_be_paused_and_taken_back() {
    let scratch = learner();
    let server = scratch.serve("");
    let stale = twin(&scratch);
    let unfitted = server.version();
    assert_eq!(history(&server)["next_refit_in"], 50);
    field(&scratch, 0..150);
    eventually("it refits", || has_refitted(&server, 150));
    let learned = history(&server)["versions"][0].clone();
    assert_eq!([&learned["origin"], &learned["live"]], [&json!("learned"), &json!(true)]);
    assert!(learned["learned"]["gain"].as_f64().unwrap() > 0.05, "{learned}");

    let version = server.version();
    assert_ne!(version, unfitted);
    assert_eq!(scratch.version(), version);
    assert_says(&stale.run("site study --out site"), &[&version]);
    for folder in [&scratch, &stale] {
        folder.run("export study --newest-model --out newest.csv");
        assert_eq!(folder.read("newest.csv"), server.admin("GET", "/download/wide.csv?newest_model=true", "").text());
        assert!(folder.table("newest.csv").iter().all(|row| row["version"] == unfitted && !row["factor_1"].is_empty()));
    }
    assert_eq!(stale.serve("").version(), version);

    let back = server.admin("POST", "/versions/1/restore?model_only=true", "").json();
    assert_eq!([&back["paused"], &back["next_refit_in"]], [&json!(true), &Value::Null]);
    assert_eq!([server.version(), scratch.version()], [&*unfitted; 2]);
    field(&scratch, 150..300);
    assert_eq!(server.admin("PUT", "/learning/paused", "false").json()["paused"], false);
    eventually("it refits again", || has_refitted(&server, 300));
    assert_eq!(origins(&server), ["learned", "restored", "learned", "folder"]);
}

#[test]
fn collectors_make_one_refit_between_them_and_outlast_one_that_is_killed() {
    let Some(url) = postgres() else { return };
    let mut scratch = learner();
    scratch.env.insert("ASKFEW_DATABASE", url.clone());
    let doomed = scratch.serve("");
    doomed.admin("PUT", "/learning/paused", "true");
    field(&scratch, 0..200);

    // Publishing hangs, so the collector is sure to die in the middle of it.
    let hang = "CREATE FUNCTION hang() RETURNS trigger AS $$ BEGIN \
        WHILE EXISTS (SELECT 1 FROM settings WHERE name = 'hang') LOOP PERFORM pg_sleep(0.1); END LOOP; RETURN NEW; \
        END $$ LANGUAGE plpgsql; INSERT INTO settings VALUES ('hang', ''); \
        CREATE TRIGGER hang BEFORE INSERT ON published_files FOR EACH ROW EXECUTE FUNCTION hang()";
    run_sql(&url, hang);
    doomed.admin("PUT", "/learning/paused", "false");
    let until_it_hangs = "DO $$ BEGIN FOR i IN 1..1200 LOOP PERFORM pg_stat_clear_snapshot(); \
        IF EXISTS (SELECT 1 FROM pg_stat_activity WHERE datname = current_database() \
        AND query LIKE 'INSERT INTO published_files%' AND state = 'active') THEN RETURN; END IF; \
        PERFORM pg_sleep(0.1); END LOOP; RAISE 'it never published'; END $$";
    run_sql(&url, until_it_hangs);
    let unfitted = doomed.version();
    let mut earlier: Value = serde_json::from_str(scratch.read("records.jsonl").lines().next().unwrap()).unwrap();
    earlier["revision"] = 0.into();
    earlier["finished"] = false.into();
    assert_eq!(doomed.submit(&earlier).status, 200, "submissions go on meanwhile");
    drop(doomed);
    // The lease is cut short, to spare the test its wait.
    run_sql(
        &url,
        "DELETE FROM settings WHERE name = 'hang'; UPDATE settings SET value = '1' WHERE name = 'refit_lease'",
    );

    let folders = [twin(&scratch), twin(&scratch), twin(&scratch)];
    let start = |folder: &Scratch| {
        let log = std::fs::File::create(folder.path("log")).unwrap();
        Server::start(folder.program(ASKFEW).args(["serve", "study", "--port", "0"]).stderr(log))
    };
    let servers = std::thread::scope(|scope| {
        folders.each_ref().map(|folder| scope.spawn(move || start(folder))).map(|thread| thread.join().unwrap())
    });
    eventually("one refits", || has_refitted(&servers[0], 200));
    let version = servers[0].version();
    assert_ne!(version, unfitted);
    eventually("all follow", || servers.iter().all(|server| server.version() == version));
    assert_eq!(origins(&servers[1]), ["learned", "folder"]);
    assert_eq!(folders.iter().filter(|folder| folder.read("log").contains("less squared error")).count(), 1);
}

#[test]
fn a_pilot_may_lack_a_question_that_will_be_learned() {
    let scratch = learner();
    let added = "\n[[question]]\nid = 'added'\ntext = 'New?'\nlabels = ['No', 'Yes']\n";
    scratch.write("study/survey.toml", scratch.read("study/survey.toml") + added);
    let pilot = scratch.read("pilot.csv");
    scratch.write("pilot.csv", pilot.lines().take(200).collect::<Vec<_>>().join("\n"));
    assert_says(&scratch.run("fit study pilot.csv --rank 2"), &["no column for added"]);
    assert_says(&scratch.run("check study"), &["until the model knows them: added."]);
    scratch.run("simulate study pilot.csv");
    assert!(!scratch.read("study/design.csv").contains("NaN"));
}
