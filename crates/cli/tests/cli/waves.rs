//! Change since a wave that was not asked quite the same.

use crate::support::{SURVEY, Scratch, assert_says};

/// Everyone answers `a`, `b` and `c`, from 1 to `points`.
fn fielded(survey: &str, points: usize) -> Scratch {
    let scratch = Scratch::with_survey(survey);
    let row = |row: usize| format!("{},{},{}\n", 1 + row % points, 1 + row / 2 % points, 1 + row / 3 % points);
    scratch.write("field.csv", "a,b,c\n".to_string() + &(0..120).map(row).collect::<String>());
    scratch.run("replay study field.csv --record records.jsonl");
    scratch.run("import study records.jsonl");
    scratch
}

/// What the command said, and the questions that got a change.
fn compared(scratch: &Scratch, wave: &str) -> (String, Vec<String>) {
    let said = scratch.run(&format!("estimate study --since {wave} --out change.csv"));
    let changed = scratch.table("change.csv").into_iter().filter(|row| !row["change"].is_empty());
    (said, changed.map(|row| row["question"].clone()).collect())
}

#[test]
fn a_labelled_wave_is_compared_only_where_it_offered_the_same_answers() {
    let now = fielded(SURVEY, 3);
    let since = |labels: &str, points: usize| {
        let earlier = fielded(&SURVEY.replace(r#""Low", "Middle", "High""#, labels), points);
        earlier.run("export study --answers-only --out may.sav");
        now.write("may.sav", std::fs::read(earlier.path("may.sav")).unwrap());
        compared(&now, "may.sav")
    };
    assert_eq!(since(r#""HIGH", "Middle", "Low""#, 3).1, ["a", "b", "c"]);
    for (labels, points, sign) in [
        (r#""Oppose", "Middle", "Support""#, 3, r#""Oppose" became "Low""#),
        (r#""Low", "High""#, 2, r#""Middle" is new"#),
        (r#""Low", "Middle", "High", "Top""#, 4, r#""4" is no answer now"#),
    ] {
        let (said, changed) = since(labels, points);
        assert_says(&said, &["a is not compared", sign]);
        assert!(changed.is_empty(), "{labels}");
    }
}

#[test]
fn a_question_that_a_wave_lacks_stops_nothing() {
    let scratch = fielded(SURVEY, 3);
    scratch.write("may.csv", "a,c\n".to_string() + &"1,2\n2,3\n3,1\n".repeat(30));
    let (said, changed) = compared(&scratch, "may.csv");
    assert_says(&said, &["may.csv lacks these questions"]);
    assert_eq!(changed, ["a", "c"]);
    scratch.run("estimate study --pool may.csv");
    scratch.write("other.csv", "x,y\n1,2\n");
    assert_says(&scratch.fail("estimate study --since other.csv"), &["other.csv", "none of the survey's questions"]);
}
