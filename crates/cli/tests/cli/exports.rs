//! One pilot as each tool exports it. All must give the model that the plain table gives.

use crate::support::{Scratch, assert_says, repository};

const LABELS: [&str; 5] = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"];
const WIDTH: usize = 6;

/// The corner of the example's pilot that fixtures/make.py uses too.
struct Pilot {
    names: Vec<String>,
    rows: Vec<Vec<Option<usize>>>,
}

impl Pilot {
    fn new() -> Self {
        let mut table = csv::Reader::from_path(repository("examples/opinions/pilot.csv")).unwrap();
        let names = table.headers().unwrap().iter().take(WIDTH).map(String::from).collect();
        let codes = |row: csv::StringRecord| row.iter().take(WIDTH).map(|cell| cell.parse().ok()).collect();
        let rows: Vec<Vec<_>> = table.records().take(150).map(|row| codes(row.unwrap())).collect();
        assert!(rows.iter().flatten().any(Option::is_none));
        Self { names, rows }
    }

    /// A heading for each question, from a pattern in which `@` is its name and `#` its number.
    fn headings(&self, pattern: &str) -> String {
        let heading = |(place, name): (usize, &String)| pattern.replace('@', name).replace('#', &place.to_string());
        self.names.iter().enumerate().map(heading).collect::<Vec<_>>().join(",")
    }

    /// Each row between the other cells that `around` gives, where `@` stands for the answers.
    fn body(&self, around: impl Fn(usize) -> String, blank: &str, answer: impl Fn(usize) -> String) -> String {
        let line = |(number, row): (usize, &Vec<Option<usize>>)| {
            let cells: Vec<_> = row.iter().map(|code| code.map_or(blank.into(), &answer)).collect();
            around(number).replacen('@', &cells.join(","), 1) + "\n"
        };
        self.rows.iter().enumerate().map(line).collect()
    }

    fn plain(&self, blank: &str, answer: impl Fn(usize) -> String) -> String {
        format!("{}\n{}", self.headings("@"), self.body(|_| "@".into(), blank, answer))
    }
}

fn code(code: usize) -> String {
    code.to_string()
}

fn label(code: usize) -> String {
    LABELS[code - 1].into()
}

/// The replay table without its headings, and survey.toml.
fn outcome(scratch: &Scratch, file: &str, choice: &str) -> (String, String) {
    let printed = scratch.run(&format!("init {file} --out study --force {choice}"));
    assert!(printed.contains(&format!("with {WIDTH} questions, from 150 rows")), "{printed}");
    scratch.run(&format!("fit study {file} --rank 1"));
    scratch.run(&format!("replay study {file} --length {WIDTH} --checks 0 --out filled.csv"));
    (scratch.read("filled.csv").split_once('\n').unwrap().1.into(), scratch.read("study/survey.toml"))
}

/// Returns survey.toml.
#[track_caller]
fn assert_same_in(scratch: &Scratch, content: impl AsRef<[u8]>) -> String {
    assert_same_choosing(scratch, content, "")
}

/// For an export that also has one select-all question, whose columns match `boxes`.
#[track_caller]
fn assert_same_but_for(scratch: &Scratch, boxes: &str, content: impl AsRef<[u8]>) -> String {
    let survey = assert_same_choosing(scratch, content, &format!("--except {boxes}"));
    assert_says(&scratch.run("init export --out whole --force"), &["select all", "with 7 questions"]);
    scratch.run("fit whole export --rank 1");
    survey
}

#[track_caller]
fn assert_same_choosing(scratch: &Scratch, content: impl AsRef<[u8]>, choice: &str) -> String {
    static EXPECTED: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
        let scratch = Scratch::new();
        scratch.write("plain.csv", Pilot::new().plain("", code));
        outcome(&scratch, "plain.csv", "").0
    });
    scratch.write("export", content);
    let (table, survey) = outcome(scratch, "export", choice);
    assert!(table == *EXPECTED, "another table from:\n{survey}");
    survey
}

#[track_caller]
fn assert_same(content: impl AsRef<[u8]>) -> String {
    assert_same_in(&Scratch::new(), content)
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(repository("crates/cli/tests/fixtures").join(name)).unwrap()
}

fn qualtrics(header_rows: usize, blank: &str, answer: fn(usize) -> String) -> String {
    let pilot = Pilot::new();
    let tags =
        |ids: &str| ids.split(',').map(|id| format!(r#""{{""ImportId"":""{id}""}}""#)).collect::<Vec<_>>().join(",");
    let headers = [
        format!(
            "StartDate,Status,IPAddress,Duration (in seconds),ResponseId,Q0,{},Q7,Q8_First Click,Q9,SC0",
            pilot.headings("Q1_#")
        ),
        format!(
            "Start Date,Response Type,IP Address,Duration (in seconds),Response ID,Do you consent?,{},Which do you use? - Selected Choice,Timing - First Click,Why?,Score",
            pilot.headings("<b>Your view</b> - @")
        ),
        tags(&format!(
            "startDate,status,ipAddress,duration,_recordId,QID1,{},QID3,QID4_FIRST_CLICK,QID5_TEXT,SC_1",
            pilot.headings("QID2_#")
        )),
    ];
    let around = |row: usize| {
        let uses = ["1", "2", "\"1,2\"", "3", "\"2,3\""][row % 5];
        format!(
            "2026-03-01 09:15:00,0,192.0.2.{row},{},R_{row},1,@,{uses},1.{row},\"Reason {row},\nin full\",{}",
            60 + row,
            row % 4
        )
    };
    let preview = around(999).replacen(",0,", ",1,", 1).replace('@', &vec![answer(1); WIDTH].join(","));
    format!("{}\n{preview}\n{}", headers[..header_rows].join("\n"), pilot.body(around, blank, answer))
}

#[test]
fn qualtrics_in_each_form() {
    let assert_same = |content: String| assert_same_but_for(&Scratch::new(), "Q7", content);
    assert_says(
        &assert_same(qualtrics(3, "-99", code)),
        &["text = \"Your view\"\ntype = \"grid\"", "text = \"bike_lanes\""],
    );
    assert_says(&assert_same(qualtrics(3, "", label)), &LABELS);
    assert_same(qualtrics(2, "", code));
    let utf16 = format!(
        "\u{feff}{}",
        qualtrics(3, "Don’t know", label).replace(',', "\t").replace("1\t2\"", "1,2\"").replace("2\t3\"", "2,3\"")
    );
    assert_same_but_for(&Scratch::new(), "Q7", utf16.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
}

#[test]
fn qualtrics_embedded_data_is_no_question() {
    let (pilot, tag) = (Pilot::new(), r#""{""ImportId"":""QID#""}""#);
    let head = format!(
        "{},gc\n{},gc\n{},\"{{\"\"ImportId\"\":\"\"gc\"\"}}\"\n",
        pilot.headings("@"),
        pilot.headings("On @"),
        pilot.headings(tag)
    );
    assert_same(head + &pilot.body(|row| format!("@,{}", row % 3 + 1), "", code));
}

#[test]
fn survey_monkey_condensed_and_expanded() {
    let assert_same = |content| assert_same_but_for(&Scratch::new(), "*travel*", content);
    let pilot = Pilot::new();
    let around = |row: usize| {
        format!(
            "1140000{row:04},2500001,03/01/2026 09:15:00 AM,@,{},{},I think {row}",
            ["Bus", ""][row % 2],
            ["", "Car", ""][row % 3]
        )
    };
    let head = |under: String| {
        let blanks = ",".repeat(under.matches(',').count());
        format!(
            "Respondent ID,Collector ID,Start Date,Opinions{blanks},How do you travel?,,Why?\n,,,{under},Bus,Car,Open-Ended Response\n"
        )
    };
    assert_says(
        &assert_same(head(pilot.headings("On @")) + &pilot.body(around, "", label)),
        &["text = \"Opinions\"", "text = \"On bus_tax\""],
    );
    let expanded = head(pilot.headings(&LABELS.map(|label| format!("On @ - {label}")).join(",")));
    for answer in [label, code] {
        let spread = |code: usize| format!("{}{}{}", ",".repeat(code - 1), answer(code), ",".repeat(5 - code));
        assert_says(&assert_same(expanded.clone() + &pilot.body(around, ",,,,", spread)), &LABELS);
    }
    let singles = format!("Respondent ID,{}\n,{}\n", pilot.headings("What of @?"), pilot.headings("Response"));
    assert_same_in(&Scratch::new(), singles + &pilot.body(|row| format!("11400{row},@"), "N/A", label));
}

#[test]
fn google_forms() {
    let assert_same = |content| assert_same_but_for(&Scratch::new(), "*travel*", content);
    let pilot = Pilot::new();
    let head = format!(
        "Timestamp,Email Address,Your name,{},How do you travel?,Comments,Comments\n",
        pilot.headings("Your view [On @]")
    );
    let around = |row: usize| {
        let travel = ["Bus", "Bus;Car", "Car", "Walk", "Car;Walk"][row % 5];
        format!(
            "2026/03/01 9:00:00 AM GMT+1,p{row}@example.org,Person {},@,{travel},{},",
            row % 9,
            ["Fine", "Too long"][row % 2]
        )
        .replacen('@', "＠", 1)
    };
    let survey = assert_same((head + &pilot.body(around, "", label)).replace('＠', "@"));
    assert!(!survey.contains("covariate") && !survey.contains("example.org\""));
}

#[test]
fn lime_survey_with_codes_or_text() {
    let pilot = Pilot::new();
    let around = |row: usize| {
        format!(
            "{},2026-03-01 09:19:00,{},en,{},@,{}.5,{}.25,{}",
            row + 1,
            row % 2 + 1,
            7 * row,
            40 + row % 50,
            row % 30,
            row % 9
        )
    };
    let codes = format!(
        "id,submitdate,lastpage,startlanguage,seed,{},interviewtime,groupTime12,viewTime\n",
        pilot.headings("view[SQ00#]")
    );
    for prefix in ["AO0", "A", ""] {
        assert_same(codes.clone() + &pilot.body(around, "", |code| format!("{prefix}{code}")));
    }
    for pattern in ["Your view [On @]", "view[SQ00#]. Your view [On @]"] {
        let head = format!(
            "Response ID,Date submitted,Last page,Start language,Seed,{},Total time,Group time: Views,Question time: view\n",
            pilot.headings(pattern)
        );
        assert_says(
            &assert_same(head + &pilot.body(around, "N/A", label)),
            &["text = \"Your view\"", "text = \"On bus_tax\""],
        );
    }
}

#[test]
fn redcap_with_its_dictionary() {
    let (pilot, scratch) = (Pilot::new(), Scratch::new());
    let own = ["Nej", "Knappast", "Kanske", "Troligen", "Ja"];
    let choices =
        own.iter().zip(1..).map(|(label, code)| format!("{code}, {label} | ")).collect::<String>() + "6, Don't know";
    let fields: String =
        pilot.names.iter().map(|name| format!("{name},views,radio,<p>On {name}</p>,\"{choices}\",\n")).collect();
    scratch.write("codebook.csv", format!(
        "Variable / Field Name,Form Name,Field Type,Field Label,\"Choices, Calculations, OR Slider Labels\",Identifier?\n\
         nr,views,text,Record ID,,\nshoe,views,text,Shoe size,,y\n{fields}uses,views,checkbox,Uses,\"1, Bus | 2, Car\",\ntotal,views,calc,Sum,[a]+[b],\n"
    ));
    let around =
        |row: usize| format!("{},{},@,{},{},{},{}", row + 1, 36 + row % 9, row % 2, row % 3 % 2, row % 7, row % 3);
    let raw = format!("nr,shoe,{},uses___1,uses___2,total,views_complete\n", pilot.headings("@"));
    assert_says(
        &assert_same_but_for(&scratch, "uses*", raw + &pilot.body(around, "6", code)),
        &["text = \"On bus_tax\"", "Knappast"],
    );
    let worded =
        format!("Record ID,Shoe size,{},Uses (choice=Bus),Uses (choice=Car),Sum,Complete?\n", pilot.headings("On @"));
    assert_same_but_for(&scratch, "uses*", worded + &pilot.body(around, "Don't know", |code| own[code - 1].into()));
}

#[test]
fn spss_stata_excel_and_zip() {
    for name in ["pilot.zsav", "pilot.dta"] {
        assert_says(&assert_same(fixture(name)), &["Statement on bike_lanes", "Neither agree nor disagree"]);
    }
    assert_same(fixture("pilot.xlsx"));
    assert_same(fixture("pilot.zip"));
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let scratch = Scratch::new();
    for name in ["pilot.zsav", "pilot.dta", "pilot.xlsx", "pilot.zip"] {
        let bytes = fixture(name);
        scratch.write(name, &bytes[..bytes.len() * 2 / 3]);
        assert_says(&scratch.fail(&format!("init {name} --out study")), &[name, "cut short"]);
    }
}

/// Found by fuzzing.
#[test]
fn a_stata_file_that_claims_more_than_it_holds_is_refused() {
    let (scratch, mut bytes) = (Scratch::new(), fixture("pilot.dta"));
    let length = bytes.windows(5).position(|tag| tag == b"<lbl>").unwrap() + 5;
    bytes[length + 3] = 0x08;
    scratch.write("pilot.dta", bytes);
    assert_says(&scratch.fail("init pilot.dta --out study"), &["pilot.dta", "damaged"]);
}

#[test]
fn spreadsheets_as_people_save_them() {
    let pilot = Pilot::new();
    let decimals = pilot.plain("", |code| format!("{code}.0")).replace(',', ";").replace('.', ",");
    assert_same(format!(
        "sep=;\r\nPilot;;;;;\r\n;;;;;\r\n{}\r\n;;;;;\r\nSource: our panel;;;;;\r\n",
        decimals.replace('\n', "\r\n")
    ));
    assert_same(pilot.plain("", code).replace('\n', "\r"));
    assert_same(pilot.plain("", code).replacen('\n', "\n-,-,-,-,-,-\n", 1));
    // R's row names, and then pandas's.
    assert_same(format!("{}\n{}", pilot.headings("\"@\""), pilot.body(|row| format!("\"{row}\",@"), "NA", code)));
    assert_same(format!(",{}\n{}", pilot.headings("@"), pilot.body(|row| format!("{row},@"), "", code)));
    let extras = |row: usize| format!("{},@,{},{}", row / 2, 95 + row * 37 % 700, 0.5 + row as f64 / 150.0);
    assert_same(format!("household_id,{},t_total,weight\n{}", pilot.headings("@"), pilot.body(extras, "", code)));
}

#[test]
fn ways_of_writing_no_answer() {
    for blank in [
        " ",
        "NA",
        "n/a",
        "#N/A",
        ".",
        "NULL",
        "-99",
        "99",
        "-9",
        "999",
        "DON'T KNOW",
        "Not applicable",
        "Prefer not to say",
    ] {
        assert_same(Pilot::new().plain(blank, code));
    }
}

#[test]
fn ways_of_writing_an_answer() {
    let pilot = Pilot::new();
    assert_same(pilot.plain("", |code| format!("{code} - {}", label(code))));
    assert_same(pilot.plain("Don't know (9)", |code| format!("{} ({code})", label(code))));
    assert_same(pilot.plain("", |code| ["Not at all - 1", "2", "3", "4", "5 = Very much"][code - 1].into()));
    assert_same(pilot.plain("", |code| ["Njet", "2", "3", "4", "Da"][code - 1].into()));
    assert_same(pilot.plain("", |code| "１２３４５".chars().nth(code - 1).unwrap().into()));
    let turn = std::cell::Cell::new(0);
    let untidy = |code| match turn.replace(turn.get() + 1) % 7 {
        0 => label(code).to_uppercase(),
        1 => format!(" {} ", label(code).replace(' ', "  ")),
        2 => label(code).replace(' ', "\u{a0}"),
        _ => label(code),
    };
    assert_same(pilot.plain("", untidy));
}

#[test]
fn codes_in_another_order_of_columns_fit_the_same_survey() {
    let (pilot, scratch) = (Pilot::new(), Scratch::new());
    assert_same_in(&scratch, pilot.plain("", label));
    let model = scratch.read("study/model.json");
    let turned = |line: &str| line.rsplit(',').collect::<Vec<_>>().join(",") + "\n";
    scratch.write("turned.csv", pilot.plain("", code).lines().map(turned).collect::<String>());
    scratch.run("fit study turned.csv --rank 1");
    assert_eq!(scratch.read("study/model.json"), model);
}

#[test]
fn unknown_labels_are_ordered_from_the_data_and_must_be_confirmed() {
    let (pilot, scratch) = (Pilot::new(), Scratch::new());
    let own = ["Nej", "Knappast", "Kanske", "Troligen", "Ja"];
    scratch.write("pilot.csv", pilot.plain("", |code| own[code - 1].into()));
    assert_says(&scratch.run("init pilot.csv --out study"), &["UNCONFIRMED"]);
    let survey = scratch.read("study/survey.toml");
    let mut reversed = own;
    reversed.reverse();
    assert!([own, reversed].iter().any(|order| survey.contains(&format!("labels = {order:?}"))), "{survey}");
    assert_says(&scratch.fail("fit study pilot.csv --rank 1"), &["unconfirmed"]);
    scratch.write("study/survey.toml", survey.replace("unconfirmed = true", ""));
    scratch.run("fit study pilot.csv --rank 1");
}

#[test]
fn unordered_categories_are_asked_and_personal_details_stay_out() {
    let (pilot, scratch) = (Pilot::new(), Scratch::new());
    let around = |row: usize| {
        format!("@,{},{},Street {} 4,Name {}", ["Oslo", "Bergen", "Tromsø"][row % 3], row % 4 + 1, row % 5, row % 6)
    };
    scratch.write(
        "pilot.csv",
        format!("{},by,region,Address,First name\n{}", pilot.headings("@"), pilot.body(around, "", code)),
    );
    let printed = scratch.run("init pilot.csv --out study");
    assert_says(&printed, &["question, unordered: \"Bergen\", \"Oslo\"", "asked first, as a covariate, unordered"]);
    scratch.run("fit study pilot.csv --rank 1");
    scratch.run("site study --out site");
    for file in ["study/model.json", "site/survey.json"] {
        assert!(!scratch.read(file).contains("Street") && !scratch.read(file).contains("Name "));
    }
}
