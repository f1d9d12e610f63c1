//! Qualtrics survey files and XLSForms, alone and as a pilot's dictionary.

use crate::support::{Scratch, assert_says};
use serde_json::{Value, json};

fn choices(labels: &[&str]) -> Value {
    labels.iter().zip(1..).map(|(label, key)| (format!("{key}"), json!({ "Display": label }))).collect()
}

fn selected(locator: &str) -> Value {
    json!({ "0": { "Type": "If", "0": { "LogicType": "Question", "Operator": "Selected", "LeftOperand": locator } } })
}

fn qsf() -> Value {
    let questions = [
        json!({ "DataExportTag": "consent", "QuestionType": "MC", "Selector": "SAVR", "QuestionText": "Go on?", "Choices": choices(&["Yes", "No"]) }),
        json!({
            "DataExportTag": "drink", "QuestionType": "MC", "Selector": "SAVR", "QuestionText": "Which <b>drink</b>?&nbsp;",
            "Choices": { "1": { "Display": "Tea" }, "4": { "Display": "Coffee" }, "2": { "Display": "Other", "TextEntry": "true" } },
            "ChoiceOrder": ["1", 4, "2"], "Randomization": { "Type": "Advanced", "Advanced": { "FixedOrder": ["{~Randomized~}", "{~Randomized~}", "2"] } },
            "Language": { "ES": { "QuestionText": "¿Qué bebida?", "Choices": { "1": { "Display": "Té" } } } },
        }),
        json!({
            "DataExportTag": "rate", "QuestionType": "Matrix", "Selector": "Likert", "SubSelector": "SingleAnswer",
            "QuestionText": "Rate ${q://QID2/ChoiceGroup/SelectedChoices}", "Choices": choices(&["Taste", "Price"]),
            "Answers": choices(&["Good", "Fair", "Poor", "No opinion"]), "RecodeValues": { "1": "3", "2": "2", "3": "1", "4": "-1" },
            "DisplayLogic": selected("q://QID2/SelectableChoice/4"),
        }),
        json!({
            "DataExportTag": "add", "QuestionType": "MC", "Selector": "MAVR", "QuestionText": "What do you add?",
            "Choices": { "1": { "Display": "Milk" }, "2": { "Display": "Sugar" }, "3": { "Display": "Nothing", "ExclusiveAnswer": true } },
        }),
        json!({ "DataExportTag": "order", "QuestionType": "RO", "Selector": "DND", "QuestionText": "Rank", "Choices": choices(&["Hot", "Iced", "Warm"]) }),
        json!({ "DataExportTag": "map", "QuestionType": "HeatMap", "Selector": "Image", "QuestionText": "Click" }),
        json!({
            "DataExportTag": "why", "QuestionType": "TE", "Selector": "ML", "QuestionText": "Why?",
            "DisplayLogic": { "0": { "0": { "LogicType": "GeoIP", "Operator": "Is" } } },
        }),
    ];
    let mut listed: Vec<_> = (1..=questions.len())
        .map(|number| json!({ "Type": "Question", "QuestionID": format!("QID{number}") }))
        .collect();
    let skip = |locator: &str, to: &str| json!([{ "ChoiceLocator": locator, "Condition": "Selected", "SkipToDestination": to }]);
    listed[0]["SkipLogic"] = skip("q://QID1/SelectableChoice/2", "ENDOFSURVEY");
    listed[3]["SkipLogic"] = skip("q://QID4/SelectableChoice/3", "QID6");
    let mut elements = vec![
        json!({ "Element": "BL", "Payload": { "0": { "ID": "BL_1", "Type": "Default", "BlockElements": listed } } }),
        json!({ "Element": "FL", "Payload": { "Flow": [{ "Type": "Block", "ID": "BL_1" }, { "Type": "WebService" }] } }),
    ];
    for (mut question, number) in questions.into_iter().zip(1..) {
        question["QuestionID"] = format!("QID{number}").into();
        elements.push(json!({ "Element": "SQ", "Payload": question }));
    }
    json!({ "SurveyEntry": { "SurveyName": "Drinks", "SurveyLanguage": "EN" }, "SurveyElements": elements })
}

#[test]
fn a_qualtrics_file_is_carried_over_and_its_losses_are_listed() {
    let scratch = Scratch::new();
    scratch.write("drinks.qsf", qsf().to_string());
    let printed = scratch.run("init drinks.qsf --out study");
    assert_says(
        &printed,
        &[
            "map: left out",
            "why: its display logic was not carried over",
            "WebService",
            "not translated into every language",
        ],
    );
    assert_says(
        &scratch.read("study/survey.toml"),
        &[
            "languages = [\"en\", \"es\"]",
            "screen_out_if = { question = \"consent\", is = [2] }",
            "text = { en = \"Which drink?\", es = \"¿Qué bebida?\" }\ncodes = [1, 4, 2]",
            "ordered = false\nshuffle = true\nanchored = [2]\nother = [2]",
            "Rate {drink}",
            "opt_outs = [",
            "opt_out_codes = [-1]\nshow_if = { question = \"drink\", is = [4] }",
            "exclusive = [3]",
            "show_if = { question = \"add\", is_not = [3] }",
        ],
    );
    scratch.run("site study --out site");
    scratch.write("cut.qsf", &qsf().to_string().as_bytes()[..900]);
    assert_says(&scratch.fail("init cut.qsf --out other"), &["cut.qsf", "cut short"]);
}

/// The whole log of the first respondent, less the order of the questions.
fn first_answers(scratch: &Scratch, pilot: &str, dictionary: &str) -> Value {
    scratch.run(&format!("init {pilot} --dictionary {dictionary} --out study --force"));
    scratch.run(&format!("replay study {pilot} --length 20 --checks 0 --record records.jsonl"));
    let record: Value = serde_json::from_str(scratch.read("records.jsonl").lines().next().unwrap()).unwrap();
    let given = |entry: &Value| {
        (entry["question"].as_str().unwrap().to_string(), entry.get("answer").unwrap_or(&entry["status"]).clone())
    };
    record["log"].as_array().unwrap().iter().map(given).collect()
}

#[test]
fn a_qualtrics_export_is_read_by_its_questionnaire_in_codes_or_labels() {
    let scratch = Scratch::new();
    scratch.write("drinks.qsf", qsf().to_string());
    let expected = json!({ "consent": 1.0, "drink": 4.0, "rate_1": 3.0, "rate_2": "dont_know", "add": [1.0, 2.0], "order": [2.0, 3.0, 1.0], "why": "Habit" });
    for (boxes, first) in [
        ("add", "1,4,3,-1,\"1,2\""),
        ("add", "Yes,Coffee,Good,No opinion,\"Milk,Sugar\""),
        ("add_1,add_2,add_3", "1,4,3,-1,1,1,"),
    ] {
        scratch.write(
            "pilot.csv",
            format!("consent,drink,rate_1,rate_2,{boxes},order_1,order_2,order_3,why\n{first},3,1,2,Habit\n"),
        );
        assert_eq!(first_answers(&scratch, "pilot.csv", "drinks.qsf"), expected, "{first}");
    }
    scratch.write("other.csv", "x,y\n1,2\n2,1\n");
    assert_says(&scratch.fail("init other.csv --dictionary drinks.qsf --out other"), &["no column belongs"]);
}

/// With one block, and no logic between its questions.
fn plain_qsf(questions: Vec<Value>) -> String {
    let ids = (1..=questions.len()).map(|number| format!("QID{number}"));
    let listed: Vec<_> = ids.clone().map(|id| json!({ "Type": "Question", "QuestionID": id })).collect();
    let mut elements = vec![
        json!({ "Element": "BL", "Payload": { "0": { "ID": "BL_1", "Type": "Default", "BlockElements": listed } } }),
        json!({ "Element": "FL", "Payload": { "Flow": [{ "Type": "Block", "ID": "BL_1" }] } }),
    ];
    for (mut question, id) in questions.into_iter().zip(ids) {
        question["QuestionID"] = id.into();
        elements.push(json!({ "Element": "SQ", "Payload": question }));
    }
    json!({ "SurveyEntry": { "SurveyName": "Poll" }, "SurveyElements": elements }).to_string()
}

fn single(tag: &str, labels: &[&str]) -> Value {
    json!({ "DataExportTag": tag, "QuestionType": "MC", "Selector": "SAVR", "QuestionText": tag, "Choices": choices(labels) })
}

#[test]
fn the_other_columns_show_whether_a_number_is_a_code_or_a_label() {
    let scratch = Scratch::new();
    let hours = json!({
        "DataExportTag": "hours", "QuestionType": "TE", "Selector": "SL", "QuestionText": "Hours?",
        "Validation": { "Settings": { "Type": "ContentType", "ContentType": "ValidNumber" } },
    });
    let questions = vec![single("rooms", &["0", "1", "2", "3"]), single("bus", &["No", "Yes"]), hours];
    scratch.write("poll.qsf", plain_qsf(questions));
    for rows in ["2,Yes,-99\n1,No,12", "3,2,-99\n2,1,12"] {
        scratch.write("pilot.csv", format!("rooms,bus,hours\n{rows}\n"));
        let expected = json!({ "rooms": 2.0, "bus": 2.0, "hours": "skipped" });
        assert_eq!(first_answers(&scratch, "pilot.csv", "poll.qsf"), expected, "{rows}");
    }
}

#[test]
fn a_repeated_export_tag_takes_no_other_column() {
    let scratch = Scratch::new();
    let labels = ["Low", "Middle", "High"];
    scratch.write("poll.qsf", plain_qsf(["Q1", "Q1", "Q1_2"].map(|tag| single(tag, &labels)).into()));
    let ids = ["_recordId", "QID1", "QID2", "QID3"].map(|id| format!(r#""{{""ImportId"":""{id}""}}""#));
    scratch.write(
        "pilot.csv",
        format!("ResponseId,Q1,Q1,Q1_2\nResponse ID,One,Two,Three\n{}\nR_1,1,2,3\n", ids.join(",")),
    );
    let answers = first_answers(&scratch, "pilot.csv", "poll.qsf");
    let mut codes: Vec<_> = answers.as_object().unwrap().values().map(Value::to_string).collect();
    codes.sort();
    assert_eq!(codes, ["1.0", "2.0", "3.0"]);
}

fn xlsform() -> Vec<u8> {
    let survey = "type|name|label::English (en)|label::Français (fr)|relevant|constraint|appearance
start|start
integer|age|How old are you?|Quel âge avez-vous ?||. >= 16 and . < 100
select_one yn|works|Do you work?|Travaillez-vous ?|${age} > 17
begin group|job|At work|Au travail|selected(${works}, 'yes') and not(${age} >= 70)||table-list
select_one often|bored|Bored|Ennui
select_one often|proud|Proud|Fierté
end group
select_multiple ways or_other|ways|How do you travel?|Comment ?
select_one often|late|Late?|En retard ?
text|since|Since when?|Depuis quand ?|${late} != ''
geopoint|where|Where?
text|mail|Any more?|Autre chose ?|regex(${age}, '1')";
    let choices = "Lists for the form
list_name|name|label::English (en)|label::Français (fr)
yn|yes|Yes|Oui
yn|no|No|Non
often|0|Never|Jamais
often|1|Sometimes|Parfois
often|2|Always|Toujours
often|98|Don't know|Je ne sais pas
ways|bus|By bus|En bus
ways|foot|On foot|À pied";
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for (name, rows) in [("survey", survey), ("choices", choices), ("settings", "form_title\nWork")] {
        workbook
            .add_worksheet()
            .set_name(name)
            .unwrap()
            .write_row_matrix(0, 0, rows.lines().map(|row| row.split('|')))
            .unwrap();
    }
    workbook.save_to_buffer().unwrap()
}

#[test]
fn an_xlsform_is_carried_over_and_reads_its_export() {
    let scratch = Scratch::new();
    scratch.write("form.xlsx", xlsform());
    assert_says(
        &scratch.run("init form.xlsx --out study"),
        &["start: left out", "where: left out", "mail: its relevance was not carried over", "every opt-out of late"],
    );
    assert_says(
        &scratch.read("study/survey.toml"),
        &[
            "title = \"Work\"\nlanguages = [\"en\", \"fr\"]",
            "min = 16\nmax = 99",
            "pilot_codes = [\"yes\", \"no\"]\nshow_if = { question = \"age\", at_least = 18 }",
            "id = \"job\"\ntext = { en = \"At work\", fr = \"Au travail\" }\ntype = \"grid\"",
            "show_if = { all = [{ question = \"works\", is = [1] }, { any = [{ question = \"age\", at_most = 69.999999 }",
        ],
    );
    scratch.write(
        "pilot.csv",
        "age,works,job/bored,job-proud,ways,late,since,mail\n40,yes,0,98,On foot By bus,98,May,Hello\n",
    );
    let expected = json!({ "age": 40.0, "works": 1.0, "bored": 0.0, "proud": "dont_know", "ways": [2.0, 1.0], "late": "dont_know", "since": "May", "mail": "Hello" });
    assert_eq!(first_answers(&scratch, "pilot.csv", "form.xlsx"), expected);
    scratch.write("pilot.csv", scratch.read("pilot.csv").replace("On foot By bus", "foot bus"));
    assert_eq!(first_answers(&scratch, "pilot.csv", "form.xlsx"), expected);
}
