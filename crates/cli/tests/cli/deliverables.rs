//! What goes to a client: the workbook, the report's bars, and exports for SPSS.

use crate::support::{Scratch, assert_says};
use askfew_study::table::Table;
use std::io::Read;

const SURVEY: &str = r#"title = "=1+1 & Sons &[Picture]"

[[before]]
id = "region"
text = "Where do you live?"
labels = ["North", "=SUM(1,2)"]

[[before]]
id = "party"
text = "=HYPERLINK(\"http://example.org\")"
labels = ["Conservative", "Green", "Labour"]

[[question]]
id = "fares"
text = "Buses should be free."
labels = ["Strongly disagree", "Disagree", "Agree", "Strongly agree"]
"#;

/// The North is all Green, and the other region is split between the parties on either side of that code.
fn with_regions() -> Scratch {
    let scratch = Scratch::with_survey(SURVEY);
    let row = |row: usize| format!("{},{},{}\n", 1 + row % 2, [2, 1, 2, 3][row % 4], 1 + row / 4 % 4);
    scratch.write("field.csv", "region,party,fares\n".to_string() + &(0..160).map(row).collect::<String>());
    scratch.run("replay study field.csv --record records.jsonl");
    scratch.run("import study records.jsonl");
    scratch
}

fn part(workbook: &[u8], name: &str) -> String {
    let mut text = String::new();
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(workbook)).unwrap();
    archive.by_name(name).unwrap().read_to_string(&mut text).unwrap();
    text
}

fn read(scratch: &Scratch, name: &str) -> Table {
    Table::parse(&std::fs::read(scratch.path(name)).unwrap(), name.as_ref()).unwrap()
}

#[test]
fn the_workbook_keeps_words_as_words_and_the_collector_gives_the_same() {
    let scratch = with_regions();
    scratch.run("tables study --by region");
    let workbook = std::fs::read(scratch.path("study/tables.xlsx")).unwrap();
    let words = part(&workbook, "xl/sharedStrings.xml");
    assert_says(
        &words,
        &["=SUM(1,2)", "=HYPERLINK(", "Table 3 · fares", "Effective base", "<t>A</t>", "Notes on method"],
    );
    for sheet in 1..=3 {
        let cells = part(&workbook, &format!("xl/worksheets/sheet{sheet}.xml"));
        assert!(!cells.contains("<f>") && cells.contains("1+1 &amp;&amp; Sons"));
    }
    assert_says(&part(&workbook, "xl/styles.xml"), &["#,##0&quot;*&quot;"]);
    assert!(scratch.serve("").admin("GET", "/download/tables.xlsx?by=region", "").body == workbook);
    assert_says(&scratch.fail("tables study --out study/survey.toml"), &["must end in .xlsx"]);
}

#[test]
fn the_report_tells_apart_groups_whose_codes_have_the_same_mean() {
    let scratch = with_regions();
    scratch.run("report study --by region --no-themes");
    let page = scratch.read("study/report.html");
    assert_says(&page, &["Conservative 0%; Green 100%; Labour 0%", "Conservative 50%; Green 0%; Labour 50%"]);
    assert_eq!(page.matches(">differs<").count(), 1);
    assert!(page.contains("Mean 2.50") && !page.contains("Mean 2.00"));
}

#[test]
fn spss_files_keep_predictions_apart_and_imputations_carry_the_weight() {
    let scratch = Scratch::with_example();
    scratch.run("replay study pilot.csv --record records.jsonl");
    scratch.run("import study records.jsonl");
    let filled = scratch.exported();
    scratch.run("export study --out apart.sav");
    scratch.run("export study --answers-only --out answers.csv");
    let apart = read(&scratch, "apart.sav");
    let answers = scratch.table("answers.csv");
    for (row, both) in filled.iter().enumerate() {
        let value: Option<f64> = both["bike_lanes"].parse().ok();
        let was_asked = both["bike_lanes_status"] == "asked";
        assert_eq!(apart.column("bike_lanes").unwrap().cell(row).number, value.filter(|_| was_asked));
        assert_eq!(apart.column("bike_lanes_predicted").unwrap().cell(row).number, value.filter(|_| !was_asked));
        assert_eq!(answers[row]["bike_lanes"].parse().ok(), value.filter(|_| was_asked));
    }
    assert!(filled.iter().any(|row| row["bike_lanes_status"] == "predicted"));
    assert_says(&scratch.read("apart-codebook.csv"), &["bike_lanes_predicted"]);
    scratch.run("export study --answers-only --long --out long.csv");
    assert!(scratch.table("long.csv").iter().all(|row| row["expected"].is_empty() && row["status"] != "predicted"));

    let weights = filled.iter().enumerate().map(|(row, one)| format!("{},{}\n", one["interview_id"], 1 + row % 3));
    scratch.write("weights.csv", "interview_id,w\n".to_string() + &weights.collect::<String>());
    scratch.run("import study weights.csv");
    scratch.run("export study --imputations 1 --weight w --out imputed.sav");
    let imputed = read(&scratch, "imputed.sav");
    let number = |name: &str, row| imputed.column(name).unwrap().cell(row).number;
    assert_eq!([0, filled.len()].map(|row| number("Imputation_", row)), [Some(0.0), Some(1.0)]);
    assert!(
        (0..2 * filled.len()).all(|row| number("weight", row).is_some() && number("weight", row) == number("w", row))
    );
}

#[test]
fn the_workbook_says_whom_a_changed_question_was_put_to() {
    let scratch = with_regions();
    let routed = "show_if = { question = 'region', is = [1] }";
    let added = "[[after]]\nid = 'trams'\ntext = 'Trams?'\nlabels = ['No', 'Yes']";
    scratch.write("study/survey.toml", format!("{SURVEY}{routed}\n{added}"));
    scratch.write("later.csv", "region,party,fares,trams\n".to_string() + &"1,1,2,1\n2,3,,2\n".repeat(20));
    scratch.run("replay study later.csv --record records.jsonl");
    scratch.run("import study records.jsonl");
    assert_says(&scratch.run("tables study"), &["Who is asked fares changed"]);
    let words = part(&std::fs::read(scratch.path("study/tables.xlsx")).unwrap(), "xl/sharedStrings.xml");
    let bases = ["region is North. In earlier versions: Everyone", "Those interviewed while it was asked"];
    assert_says(&words, &bases);
    assert_says(&words, &["200 respondents replayed from a table", "0 on the exclusion list"]);
}
