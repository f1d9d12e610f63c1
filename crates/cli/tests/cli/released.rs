//! What 0.1 stored opens whole. `fixtures/0.1/make.mjs` says what the study holds.

use crate::support::{Scratch, assert_says, postgres, repository, run_sql};
use serde_json::Value;

/// Tables hold nine decimals or more.
const TOLERANCE: f64 = 1e-8;

/// The study of 0.1 as `study`, with its results beside it. Once on SQLite and, if there is a server, on PostgreSQL.
pub fn released_studies() -> Vec<Scratch> {
    let copy = || {
        let scratch = Scratch::new();
        let fixtures = repository("crates/cli/tests/fixtures/0.1/.");
        assert!(scratch.program("cp").arg("-R").arg(fixtures).arg(".").status().unwrap().success());
        scratch
    };
    let on_postgres = postgres().map(|url| {
        let mut scratch = copy();
        run_sql(&url, &scratch.read("postgres.sql"));
        std::fs::remove_file(scratch.path("study/responses.db")).unwrap();
        scratch.env.insert("ASKFEW_DATABASE", url);
        scratch
    });
    [copy()].into_iter().chain(on_postgres).collect()
}

/// Every cell of 0.1's table is in today's, which may have more columns.
#[track_caller]
fn assert_same(scratch: &Scratch, name: &str) {
    let then = scratch.table(&format!("results/{name}"));
    let now = scratch.table(&format!("today/{name}"));
    assert_eq!(then.len(), now.len(), "{name}");
    for (row, (then, now)) in then.iter().zip(&now).enumerate() {
        for (column, was) in then {
            let is = now.get(column).unwrap_or_else(|| panic!("{name} has lost the column {column}"));
            let is_same = match (was.parse::<f64>(), is.parse::<f64>()) {
                (Ok(was), Ok(is)) => was == is || (was - is).abs() < TOLERANCE,
                _ => was == is,
            };
            assert!(is_same, "{name}, row {}, {column}: {was} has become {is}", row + 2);
        }
    }
}

#[test]
fn a_study_of_the_first_release_gives_the_same_results() {
    for scratch in released_studies() {
        let printed = scratch.run("estimate study --out today/means.csv");
        assert_says(&printed, &["77 interviews", "1 preview", "1 on the exclusion list"]);
        scratch.run("estimate study --shares --by region --weight weight --out today/shares.csv");
        scratch.run("export study --out today/wide.csv");
        for table in scratch.path("results").read_dir().unwrap() {
            assert_same(&scratch, table.unwrap().file_name().to_str().unwrap());
        }
        assert_says(&scratch.run("backup study --out copy"), &["its 155 records"]);
        assert_says(&scratch.run("crowd list study --all"), &["5 in the bank"]);
        scratch.run("report study");
    }
}

#[test]
fn a_page_of_the_first_release_still_delivers_and_the_erased_stay_erased() {
    for scratch in released_studies() {
        let server = scratch.serve("");
        let waiting = scratch.read("undelivered.jsonl") + &scratch.read("erased.json");
        for line in waiting.lines() {
            let reply = server.send("POST", "/api/interviews", &[("content-type", "text/plain")], line);
            assert_eq!(reply.json()["stored"], true, "{}", reply.text());

            // A page that reloads fetches the version that its interview began on.
            let record: Value = serde_json::from_str(line).unwrap();
            let version = format!("versions/{}.json", record["version"].as_str().unwrap());
            let archived: Value = serde_json::from_str(&scratch.read(&format!("study/{version}"))).unwrap();
            assert_eq!(server.get(&format!("/{version}")).json(), archived);
        }
        assert_eq!(server.get("/api/status").json()["closed"], false);

        let rows = scratch.exported();
        let delivered = rows.last().unwrap();
        assert_eq!(rows.len(), 78);
        assert_eq!(["pid", "finished", "flag"].map(|column| &*delivered[column]), ["p80", "1", ""]);
        assert!(rows.iter().all(|row| row["pid"] != "p11"));
    }
}
