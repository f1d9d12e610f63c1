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
