//! Records as endpoints stored them, and outside tables.

use crate::support::{SURVEY, Scratch, assert_says, record};
use serde_json::{Value, json};

fn csv(rows: &[Vec<String>]) -> Vec<u8> {
    let mut table = csv::Writer::from_writer(Vec::new());
    rows.iter().for_each(|row| table.write_record(row).unwrap());
    table.into_inner().unwrap()
}

fn with_pids(count: usize) -> Vec<Value> {
    let with_pid = |respondent| {
        let mut record = record("any", respondent);
        record["parameters"] = json!({ "pid": format!("00{respondent}") });
        record
    };
    (0..count).map(with_pid).collect()
}

#[test]
fn every_wrapping_holds_the_same_records_and_twice_changes_nothing() {
    let records = with_pids(2);
    let rows = |headings: &[&str], cells: &dyn Fn(String) -> Vec<String>| {
        let headings = headings.iter().map(|heading| heading.to_string()).collect();
        csv(&[headings].into_iter().chain(records.iter().map(|record| cells(record.to_string()))).collect::<Vec<_>>())
    };
    let utf16 = |text: String| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [
        format!("{}\r\n\r\n{}", records[0], records[1]).into_bytes(),
        utf16(format!("{}\n{}\n", records[0], records[1])),
        format!("{:#}", json!(records)).into(),
        format!("{:#}\n{:#}\n", records[0], records[1]).into(),
        json!({ "rows": [{ "record": records[0] }, { "record": records[1].to_string() }] }).to_string().into(),
        rows(&["received", "record"], &|json| vec!["2026-03-01".into(), json]),
        rows(&["ResponseId", "__js_askfew_1", "__js_askfew_2"], &|json| {
            vec!["R_1".into(), json[..70].into(), json[70..].into()]
        }),
    ] {
        for scratch in Scratch::on_each_database(SURVEY) {
            scratch.write("inbox/file", &content);
            assert_says(&scratch.run("import study inbox"), &["2 records, 2 new"]);
            let before = scratch.exported();
            scratch.write("plain.json", json!(records).to_string());
            assert_eq!(scratch.run("import study inbox/file plain.json").matches("2 records, 0 new").count(), 2);
            assert_eq!(scratch.exported(), before);
        }
    }
}

#[test]
fn a_bad_record_is_named_and_the_rest_are_kept() {
    let (scratch, records) = (Scratch::with_survey(SURVEY), with_pids(2));
    scratch.write("records.jsonl", format!("{}\n{{\"format\": 1, \"id\n{}\n", records[0], records[1]));
    assert_says(&scratch.fail("import study records.jsonl"), &["records.jsonl, line 2", "everything else was"]);
    assert_eq!(scratch.exported().len(), 2);
}

#[test]
fn outside_tables_join_by_id_or_by_a_parameter() {
    for scratch in Scratch::on_each_database(SURVEY) {
        let records = with_pids(3);
        let id = |respondent: usize| records[respondent]["id"].as_str().unwrap();
        scratch.write("weights.csv", format!("interview_id;weight\n{};0,75\n{};1,25\n", id(1), id(0)));
        scratch
            .write("panel.csv", "Panel id,arm name,note,secret\n000,treated,=1+1,x\n002,control,,y\n009,control,,z\n");
        scratch.write("records.json", json!(records).to_string());
        // A table may come before its records.
        scratch.run("import study weights.csv records.json");
        let join = "import study panel.csv --key pid=panel_id --columns arm_name,note";
        assert_says(&scratch.run(join), &["arm_name is known for 2 of 3"]);
        let rows = scratch.exported();
        let cells: Vec<_> =
            rows.iter().map(|row| ["pid", "weight", "arm_name", "note"].map(|name| &*row[name]).join("|")).collect();
        assert_eq!(cells, ["000|1.25|treated|'=1+1", "001|0.75||", "002||control|"]);
        assert!(!rows[0].contains_key("secret"));
        assert_says(&scratch.run(join), &["0 new or changed"]);
        assert_eq!(scratch.exported(), rows);

        scratch.write("weights.csv", format!("interview_id,weight\n{},2\n", id(0)));
        assert_says(&scratch.run("import study weights.csv"), &["1 new or changed"]);
        assert_eq!(scratch.exported()[0]["weight"], "2");
    }
}

#[test]
fn a_table_that_cannot_be_joined_says_why() {
    let scratch = Scratch::with_survey(SURVEY);
    scratch.write("panel.csv", "pid,age\n1,30\n2,41\n1,31\n");
    assert_says(&scratch.fail("import study panel.csv"), &["--key"]);
    assert_says(&scratch.fail("import study panel.csv --key age"), &["not in the records"]);
    assert_says(&scratch.fail("import study panel.csv --key pid"), &["row 4", "also in row 2"]);
    scratch.write("records.json", json!(with_pids(2)).to_string());
    scratch.run("import study records.json");
    scratch.exported();
    assert_says(&scratch.fail("import study exported.csv"), &["is an export", "--columns"]);
}

#[test]
fn one_bad_record_never_costs_the_rest() {
    let good: Vec<_> = with_pids(100).iter().map(Value::to_string).collect();
    let odd = |value: &str| record("any", 100).to_string().replace("\"any\"", value);
    let array = |odd: String| format!("[{},{odd},{}]", good[..50].join(","), good[50..].join(",")).into_bytes();
    let sheet = |note: &str, cell: &str| {
        let rows = good.iter().map(|json| vec![String::new(), json.clone()]);
        let head = [vec!["note".into(), "record".into()], vec![note.into(), cell.into()]];
        csv(&head.into_iter().chain(rows).collect::<Vec<_>>())
    };
    for (content, place) in [
        (array(odd(r#""\ud83d""#)), "record 51"),
        (array(odd(&format!("{}{}", "[".repeat(200), "]".repeat(200)))), "record 51"),
        (format!("{}\n{}", &good[0][40..], good.join("\n")).into(), "line 1"),
        (format!("{}\n{}", &good[0][..40], good.join("\n")).into(), "line 1"),
        (sheet("", &odd(&format!("\"{}\"", "x".repeat(2 << 20)))), "row 2"),
        (sheet(r#"{"log": 1, "key": 2}"#, "not a record"), "row 2"),
    ] {
        let scratch = Scratch::with_survey(SURVEY);
        scratch.write("file", content);
        assert_says(&scratch.fail("import study file"), &["100 records, 100 new", place, "1 could not be imported"]);
    }
}

#[test]
fn qualtrics_spam_and_previews_are_stored_and_named() {
    let (scratch, records) = (Scratch::with_survey(SURVEY), with_pids(3));
    let row = |cells: [&str; 3]| cells.map(String::from).to_vec();
    let mut rows = vec![row(["ResponseId", "Status", "__js_askfew_1"])];
    for (status, record) in ["IP Address", "Spam", "Survey Preview"].into_iter().zip(&records) {
        rows.push(row(["R_1", status, &record.to_string()]));
    }
    scratch.write("export.csv", csv(&rows));
    let spam = records[1]["id"].as_str().unwrap();
    assert_says(&scratch.run("import study export.csv"), &["3 records", "1 row as spam", spam, "1 row as preview"]);
    assert_eq!(scratch.exported().len(), 2);
}

#[test]
fn a_folder_with_no_records_is_an_error() {
    let scratch = Scratch::with_survey(SURVEY);
    scratch.write("inbox/.hidden", "x");
    assert_says(&scratch.fail("import study inbox"), &["inbox", "no records"]);
}

fn zipped(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        std::io::Write::write_all(&mut zip, &content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn datapipes_zips_and_raw_folder_are_searched() {
    let records = with_pids(10);
    let raw = |number: usize| (format!("data/raw/{number}.json"), json!([records[number]]).to_string().into_bytes());
    let mut files = vec![
        ("datapipe-batch-0001.zip".into(), zipped((0..7).map(raw))),
        ("dataset_description.json".into(), br#"{"@type": "Dataset", "name": "x"}"#.to_vec()),
        ("data/subject-1_data.csv".into(), b"trial_type,format\naskfew,1\n".to_vec()),
    ];
    files.extend((7..10).map(raw));
    let scratch = Scratch::with_survey(SURVEY);
    files.iter().for_each(|(name, content)| scratch.write(&format!("inbox/{name}"), content));
    assert_says(&scratch.run("import study inbox"), &["10 records, 10 new", "passed over 2 files"]);
    scratch.write("all.zip", zipped(files));
    assert_says(&scratch.run("import study all.zip"), &["10 records, 0 new"]);
}

#[test]
fn na_is_a_value_among_words_and_missing_among_numbers() {
    let scratch = Scratch::with_survey(SURVEY);
    scratch.write("records.json", json!(with_pids(2)).to_string());
    scratch.write("panel.csv", "pid,continent,income\n000,NA,NA\n001,EU,5\n");
    scratch.run("import study records.json panel.csv --key pid");
    let first = &scratch.exported()[0];
    assert_eq!([&first["continent"], &first["income"]], ["NA", ""]);
}
