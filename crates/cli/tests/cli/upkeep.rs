//! Backups, moves and erasure when something else has gone wrong, and the study's files when they are damaged.

use crate::released::released_studies;
use crate::support::{ASKFEW, SURVEY, Scratch, assert_says, eventually, postgres, record, with_comment};
use sqlx::{AnyConnection, Connection};

const SECRET: &str = "A secret of my own";

/// Stores one interview that holds `SECRET`, and returns its id.
fn store_secret(scratch: &Scratch) -> String {
    let record = with_comment(record(&scratch.version(), 0), SECRET);
    scratch.write("secret.json", record.to_string());
    scratch.run("import study secret.json");
    record["id"].as_str().unwrap().into()
}

/// Another program with the study's database open.
struct Client {
    connection: AnyConnection,
    runtime: tokio::runtime::Runtime,
}

impl Client {
    fn open(scratch: &Scratch) -> Self {
        sqlx::any::install_default_drivers();
        let own_file = format!("sqlite:{}", scratch.path("study/responses.db").display());
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let connect = AnyConnection::connect(scratch.env.get("ASKFEW_DATABASE").unwrap_or(&own_file));
        Self { connection: runtime.block_on(connect).unwrap(), runtime }
    }

    fn run(&mut self, sql: &'static str) {
        self.runtime.block_on(sqlx::raw_sql(sql).execute(&mut self.connection)).unwrap();
    }

    /// Whether PostgreSQL's file of records holds `SECRET`.
    fn finds_secret_in_table_file(&mut self) -> bool {
        self.run("CHECKPOINT");
        let search = "SELECT 1 WHERE POSITION(CONVERT_TO($1, 'UTF8') IN pg_read_binary_file(pg_relation_filepath('records'))) > 0";
        self.runtime.block_on(sqlx::query(search).bind(SECRET).fetch_optional(&mut self.connection)).unwrap().is_some()
    }
}

#[test]
fn a_slip_in_the_address_makes_no_database() {
    let scratch = Scratch::with_survey(SURVEY);
    let id = store_secret(&scratch);
    for database in ["typo.db".to_string()].into_iter().chain(postgres()) {
        for command in
            ["backup study --out copy", "move study --to new.db", "estimate study", &format!("erase study {id}")]
        {
            assert_says(&scratch.fail(&format!("{command} --database {database}")), &["there is no study in"]);
        }
    }
    assert!(["typo.db", "new.db", "copy"].iter().all(|name| !scratch.path(name).exists()));
}

#[test]
fn a_backup_that_is_killed_or_fills_the_disk_is_no_study() {
    for scratch in released_studies() {
        scratch.run("crowd list study");
        // Going over a limit on the size of files kills a program, or else fails the write as a full disk does.
        for on_signal in ["-", "''"] {
            let limited =
                format!("trap {on_signal} XFSZ; ulimit -c 0; ulimit -f 200; exec \"$0\" backup study --out copy");
            assert!(!scratch.program("sh").args(["-c", &limited, ASKFEW]).output().unwrap().status.success());
            for folder in ["copy", "copy/unfinished-backup"] {
                assert_says(&scratch.fail(&format!("check {folder}")), &["no survey.toml"]);
            }
        }
        assert_says(&scratch.run("backup study --out copy"), &["its 155 records"]);
        assert!(!scratch.path("copy/unfinished-backup").exists());
    }
}

#[test]
fn a_damaged_version_is_mended_from_the_database() {
    for scratch in released_studies() {
        let version = format!("versions/{}.json", scratch.table("results/wide.csv")[0]["version"]);
        let whole = scratch.read(&format!("study/{version}"));
        for command in ["backup study --out copy", "site study --out site", "move study --to new.db"] {
            scratch.write(&format!("study/{version}"), &whole[..100]);
            scratch.write("study/versions/0123456789abcdef.json", "");
            assert_says(&scratch.run(command), &["written afresh", "0123456789abcdef.json", "has no copy"]);
        }
        for folder in ["study", "copy", "site"] {
            assert_eq!(scratch.read(&format!("{folder}/{version}")), whole);
        }
    }
}

#[test]
fn a_database_that_was_moved_says_where_to() {
    for target in ["new.db".to_string()].into_iter().chain(postgres()) {
        let mut scratch = Scratch::with_survey(SURVEY);
        let id = store_secret(&scratch);
        let place = target.rsplit('/').next().unwrap();
        scratch.run(&format!("move study --to {target}"));
        assert_says(&scratch.run("export study --out all.csv"), &["was copied to", place]);
        assert_says(&scratch.fail(&format!("erase study {}", "0".repeat(32))), &[place, "not erased"]);

        drop(scratch.serve(&format!("--database {target}")));
        assert_says(&scratch.fail("estimate study"), &["have moved to", place]);
        scratch.run(&format!("move study --database study/responses.db --to {target}"));

        scratch.env.insert("ASKFEW_DATABASE", target.clone());
        assert!(scratch.is_on_disk(SECRET));
        assert_eq!(scratch.run(&format!("erase study {id}")).matches("erased from").count(), 2);
        assert!(!scratch.is_on_disk(SECRET) && scratch.exported().is_empty());
    }
}

#[test]
fn erasure_beside_a_reader_says_what_is_left_and_the_collector_finishes_it() {
    for scratch in Scratch::on_each_database(SURVEY) {
        let server = scratch.serve("");
        let id = store_secret(&scratch);
        let mut reader = Client::open(&scratch);
        let is_postgres = scratch.env.contains_key("ASKFEW_DATABASE");
        reader.run(if is_postgres { "BEGIN ISOLATION LEVEL REPEATABLE READ" } else { "BEGIN" });
        reader.run("SELECT COUNT(*) FROM records");

        let printed = scratch.fail(&format!("erase study {id}"));
        assert!(printed.contains("still in its files") && !printed.contains(": erased"), "{printed}");
        assert_eq!(server.submit(&record(&server.version(), 1)).status, 200);
        assert_eq!(scratch.exported().len(), 1);

        reader.run("COMMIT");
        // Closing any file of a SQLite database drops this process's locks on it, so the disk is searched last.
        let reader = std::cell::RefCell::new(reader);
        eventually("the text has gone", || match is_postgres {
            true => !reader.borrow_mut().finds_secret_in_table_file(),
            false => !scratch.is_on_disk(SECRET),
        });
    }
}

#[test]
fn erasure_takes_the_text_out_of_the_files_of_postgresql() {
    let Some(scratch) = Scratch::on_each_database(SURVEY).into_iter().nth(1) else { return };
    let id = store_secret(&scratch);
    let mut client = Client::open(&scratch);
    assert!(client.finds_secret_in_table_file());
    scratch.run(&format!("erase study {id}"));
    assert!(!client.finds_secret_in_table_file());
}

#[test]
fn a_stored_record_that_is_damaged_is_named_and_stops_nothing() {
    let scratch = Scratch::with_survey(SURVEY);
    let id = store_secret(&scratch);
    Client::open(&scratch).run("UPDATE records SET body = '{'");
    assert_says(&scratch.run("export study --out all.csv"), &["damaged", &id]);
}

#[test]
fn a_mistyped_id_is_not_taken_for_the_heading_of_the_exclusions() {
    let scratch = Scratch::with_survey(SURVEY);
    let id = store_secret(&scratch);
    for slip in [&id[1..], &format!("{id}0"), &format!("O{}", &id[1..]), "3eb1bd43", "3.12E+31", "3,12E+31;bot"] {
        scratch.write("study/exclude.csv", format!("{slip}\r\n{id}\r\n"));
        assert_says(&scratch.fail("export study --out all.csv"), &["exclude.csv, line 1"]);
    }
    for heading in ["id", "Respondent;Grund", "# Checked\ninterview_id,q12,wave2024", "Left out in March 2026"] {
        scratch.write("study/exclude.csv", format!("{heading}\n{}\n", id.to_uppercase()));
        assert!(scratch.exported().is_empty());
    }
}

#[test]
fn a_damaged_model_stops_the_results_and_not_a_backup() {
    let scratch = released_studies().remove(0);
    let model = scratch.read("study/model.json");
    for damaged in [&model[..200], "", &model.replacen("\"loadings\": [", "\"loadings\": [1, 2, 3,", 1)] {
        scratch.write("study/model.json", damaged);
        for command in ["estimate study", "report study", "export study --out all.csv"] {
            assert_says(&scratch.fail(command), &["model.json"]);
        }
    }
    scratch.run("backup study --out copy");
}

#[test]
fn no_escape_character_reaches_the_terminal() {
    let escape = "\u{1b}]0;title\u{7}\u{9b}2J\r";
    let scratch = Scratch::with_survey(&SURVEY.replace("First?", "\\u001b[2JFirst?"));
    let with_escapes = |respondent| {
        let mut record = record(&scratch.version(), respondent);
        record["parameters"] = serde_json::json!({ "pid": format!("{escape}{}", respondent % 2) });
        record["device"] = escape.into();
        format!("{record}\n")
    };
    scratch.write("records.jsonl", (0..4).map(with_escapes).collect::<String>());
    scratch.write(&format!("inbox/{escape}.json"), "{");
    let printed = [
        scratch.run("import study records.jsonl"),
        scratch.fail("import study inbox"),
        scratch.run("estimate study --by pid,device"),
        scratch.fail("estimate study --weight pid"),
    ];
    assert_says(&printed[2], &["title"]);
    for text in printed {
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
    }
}

#[test]
fn the_researchers_page_erases_from_the_file_that_a_move_left_behind() {
    let scratch = Scratch::with_survey(SURVEY);
    let id = store_secret(&scratch);
    scratch.run("move study --to new.db");
    let reply = scratch.serve("--database new.db").admin("DELETE", &format!("/interviews/{id}"), "").json();
    assert!(reply["found"] == true && reply["warning"].is_null(), "{reply}");
    assert!(!scratch.is_on_disk(SECRET));
}
