//! The command line, the server and a project in memory give the same results.

use crate::released::released_studies;
use crate::support::{SURVEY, Scratch, assert_says, record};
use askfew_folder::Study;
use askfew_study::counts::Keep;
use askfew_study::incoming::Join;
use askfew_study::project::{ResultKind, ResultSettings};
use rand::{RngExt, seq::SliceRandom};

#[test]
fn the_server_offers_what_the_commands_write() {
    let scratch = released_studies().remove(0);
    let server = scratch.serve("");
    scratch.run("estimate study --shares --by region --weight weight --out a.csv");
    scratch.run("export study --long --previews --out b.csv");
    scratch.run("export study --imputations 2 --with region --seed 3 --out c.csv");
    scratch.run("report study --by region --out d.html");
    for (file, download) in [
        ("a.csv", "shares.csv?by=region&weight=weight"),
        ("a-differences.csv", "differences.csv?by=region&weight=weight&shares=true"),
        ("a-crowd.csv", "crowd.csv?by=region&weight=weight"),
        ("b.csv", "long.csv?previews=true&by="),
        ("b-codebook.csv", "codebook.csv?long=true"),
        ("b-crowd-answers.csv", "crowd-answers.csv?previews=true"),
        ("c.csv", "imputations.csv?imputations=2&with=region&seed=3"),
        ("d.html", "report.html?by=region"),
        ("d-suspects.csv", "suspects.csv"),
    ] {
        assert_eq!(server.admin("GET", &format!("/download/{download}"), "").text(), scratch.read(file), "{download}");
    }
    let progress = server.admin("GET", "/progress", "").json();
    assert_says(&progress["downloads"].to_string(), &["toplines.csv", "crowd.csv"]);
    assert_says(&progress["variables"].to_string(), &["region", "pid", "weight"]);

    for (download, status, cause) in [
        ("toplines.xlsx", 200, ""),
        ("report.csv", 404, "no such download"),
        ("differences.csv", 404, "two groups"),
        ("toplines.csv?by=nothing", 422, "not known"),
        ("toplines.csv?wieght=weight", 400, "wieght"),
    ] {
        let reply = server.admin("GET", &format!("/download/{download}"), "");
        assert_eq!(reply.status, status, "{download}");
        assert_says(&reply.text(), &[cause]);
    }
}

/// The databases narrow the records down in SQL before the builder sees them, so the two must agree.
#[test]
fn files_and_databases_agree_on_the_last_revision() {
    for scratch in Scratch::on_each_database(SURVEY) {
        let version = scratch.version();
        let mut random = askfew_engine::stream(1, 0);
        let mut lines = Vec::new();
        for attempt in 0..300 {
            let mut record = record(&version, attempt % 60);
            record["revision"] = random.random_range(1..4).into();
            record["finished"] = random.random_bool(0.3).into();
            record["device"] = format!("attempt {attempt}").into();
            lines.push(record.to_string());
        }
        lines.shuffle(&mut random);
        let records = lines.join("\n");
        scratch.write("records.jsonl", &records);
        scratch.run("import study records.jsonl");

        let project = Study::open(&scratch.path("study")).unwrap().project().unwrap();
        let files = [("records.jsonl", records.as_bytes(), &Join::default())];
        let (dataset, _) = project.dataset(&files, Keep::default()).unwrap();
        let settings = ResultSettings::default();
        let analysis = project.results(&dataset, &settings, &|_| {});
        scratch.write("from-files.csv", analysis.make(ResultKind::Wide).unwrap().outputs[0].to_bytes().unwrap());

        let mut tables = [scratch.exported(), scratch.table("from-files.csv")];
        tables.iter_mut().flatten().for_each(|row| drop(row.remove("received")));
        assert_eq!(tables[0].len(), 60);
        assert_eq!(tables[0], tables[1]);
    }
}
