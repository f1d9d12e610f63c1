//! What `init` makes of a column, and what the reader refuses.

use crate::support::{SURVEY, Scratch, assert_says};
use askfew_study::draft::{Settings, Source, draft};
use askfew_study::survey::{Question, Survey};
use askfew_study::table::Table;
use std::path::Path;

/// The questions drafted from these columns, in which the values come round in turn.
fn drafted(rows: usize, columns: &[&[&str]]) -> Vec<Question> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record((0..columns.len()).map(|column| format!("q{column}"))).unwrap();
    (0..rows).for_each(|row| table.write_record(columns.iter().map(|values| values[row % values.len()])).unwrap());
    let table = Table::parse(&table.into_inner().unwrap(), Path::new("pilot")).unwrap();
    Survey::parse(&draft(Source::Table(table), &Settings::default()).unwrap().survey, Path::new("draft")).unwrap().bank
}

#[test]
fn common_scales_are_put_in_order() {
    for scale in [
        "Strongly disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree|Strongly agree",
        "Disagree strongly|Disagree a little|Neutral|Agree a little|Agree strongly",
        "Strongly disagree|Disagree|Slightly disagree|Undecided|Slightly agree|Agree|Strongly agree",
        "Completely disagree|Mostly disagree|Mostly agree|Completely agree",
        "Never|Rarely|Sometimes|Often|Always",
        "Never|Seldom|Occasionally|Frequently|Very frequently",
        "Never|Sometimes|About half the time|Most of the time|Always",
        "Never|Less than once a month|Monthly|Weekly|Daily",
        "Never|Once a year|Once a month|2-3 times a month|Once a week|2-3 times a week|Daily",
        "Not at all|Several days|More than half the days|Nearly every day",
        "Strongly disapprove|Somewhat disapprove|Somewhat approve|Strongly approve",
        "Strongly oppose|Oppose|Neither favor nor oppose|Favor|Strongly favor",
        "Not at all important|Slightly important|Moderately important|Very important|Extremely important",
        "Not important at all|Not too important|Somewhat important|Very important",
        "Unimportant|Of little importance|Moderately important|Important|Very important",
        "Not important|Slightly important|Fairly important|Important|Essential",
        "Very dissatisfied|Dissatisfied|Neither satisfied nor dissatisfied|Satisfied|Very satisfied",
        "Very unsatisfied|Unsatisfied|Neutral|Satisfied|Very satisfied",
        "Not at all satisfied|Not so satisfied|Somewhat satisfied|Very satisfied|Extremely satisfied",
        "Extremely unlikely|Somewhat unlikely|Somewhat likely|Extremely likely",
        "Very inaccurate|Moderately inaccurate|Slightly inaccurate|Slightly accurate|Moderately accurate|Very accurate",
        "Not at all like me|Somewhat like me|Very much like me",
        "Very liberal|Liberal|Moderate|Conservative|Very conservative",
        "I strongly disagree|I disagree|I agree|I strongly agree",
        "Do not agree at all|Do not agree|Agree|Totally agree",
        "StronglyDisagree|Disagree|Agree|StronglyAgree",
        "d) Never|c) Rarely|b) Often|a) Always",
        "Almost never|Very infrequently|Somewhat infrequently|Somewhat frequently|Very frequently|Almost always",
        "Never|A few times a year or less|Once a month or less|Once a week|Every day",
        "Not at all|To a small extent|To some extent|To a great extent",
        "Not at all important|Low importance|Very important|Essential",
        "No, definitely not|No, probably not|Yes, probably|Yes, definitely",
        "Poor|Fair|Good|Very good|Excellent",
        "No|Yes",
        "No|Maybe|Yes",
        "False|True",
    ] {
        let labels: Vec<_> = scale.split('|').collect();
        let mut shuffled = labels.clone();
        shuffled.sort();
        shuffled.push("Don't know");
        let question = &drafted(40, &[&shuffled])[0];
        assert!(question.labels.iter().map(|label| label.first()).eq(labels), "{scale}: {:?}", question.labels);
        assert!(!question.pilot.unconfirmed, "{scale}");
    }
}

#[test]
fn true_scales_survive_and_missing_codes_do_not() {
    for (held, low, high) in [
        ("-3 -2 -1 0 1 2 3 -99", -3, 3),
        ("-3 -2 -1 0 1 2 3 -9 9", -3, 3),
        ("-1 0 1", -1, 1),
        ("0 1 2 3 4 5 6 7 8 9 10 99 98", 0, 10),
        ("0 1 2 3 5 7 9 10", 0, 10),
        ("1 2 3 4 5 6 7 8 9", 1, 9),
        ("1 2 3 4 8 9", 1, 4),
        ("1 2 3 4 5 -1 -2", 1, 5),
        ("1 2 4 5", 1, 5),
        ("0 1 9", 0, 1),
    ] {
        let question = &drafted(200, &[&held.split(' ').collect::<Vec<_>>()])[0];
        assert_eq!(question.codes(), (low..=high).map(f64::from).collect::<Vec<_>>(), "{held}");
    }
    let thermometer: Vec<_> = (0..=100).chain([999]).map(|degrees| degrees.to_string()).collect();
    let question = &drafted(300, &[&thermometer.iter().map(String::as_str).collect::<Vec<_>>()])[0];
    assert_eq!((question.span(), question.pilot.missing.len()), (vec![0.0, 100.0], 1));
}

#[test]
fn like_columns_share_a_scale_in_a_small_pilot() {
    let all = ["1", "2", "3", "4", "5"];
    let bank = drafted(20, &[&all, &all, &["2", "3", "4"], &["3"], &["0", "1"]]);
    assert_eq!(bank.iter().map(|question| question.codes().len()).collect::<Vec<_>>(), [5, 5, 5, 5, 2]);
    let bank = drafted(20, &[&["Agree", "Disagree", "Strongly agree"], &["Agree", "Neutral"]]);
    assert_eq!((bank[0].labels.len(), &bank[0].labels), (5, &bank[1].labels));
}

#[test]
fn a_well_used_short_scale_is_not_widened() {
    let five = ["1", "2", "3", "4", "5"];
    let bank = drafted(240, &[&five, &five, &five, &five[..3], &five[..4]]);
    assert_eq!([3, 4].map(|place| bank[place].codes().len()), [3, 4]);
    let sides = ["Inland", "Neither", "Coast"];
    let bank = drafted(240, &[&sides, &sides, &["Inland", "Coast"]]);
    assert_eq!(bank[2].labels.len(), 2);
}

/// What `init` says of a column in which these values come round in turn, beside two ratings.
fn fate(heading: &str, values: &str, labels: &str) -> String {
    let values: Vec<_> = values.split('|').collect();
    let rows = (0..210).map(|row| format!("{},{},{}\n", 1 + row / 42, 5 - row / 42, values[row % values.len()]));
    let source = format!("a,b,{heading}\n{}", rows.collect::<String>());
    let mut table = Table::parse(source.as_bytes(), Path::new("pilot")).unwrap();
    table.columns[2].labels = (1..).map(f64::from).zip(labels.split_terminator('|').map(String::from)).collect();
    draft(Source::Table(table), &Settings::default()).unwrap().fates.remove(2).outcome
}

#[test]
fn what_is_off_a_scale_is_told_from_what_is_on_it() {
    let satisfied = "Very dissatisfied|Dissatisfied|Satisfied|Very satisfied";
    for (heading, values, labels, expected) in [
        ("Age", "19|34|51|88|999|-1", "", "-1, 999 means no answer"),
        ("Year of birth", "1950|1971|2001|9999", "", "; 9999 means no answer"),
        ("hours", "0|5|10|20|30|35|40|45|60|99", "", "; 99 means no answer"),
        ("q", "Agree|Disagree|Neutral|-99", "", "1 (Disagree) to 3 (Agree); -99 means no answer"),
        ("cups", "0|1|2|3|4|0|1|2|3|4|5+", "", "0 to 5 (5+)"),
        ("share", "0%|5%|12%|20%|33%|50%|75%|90%", "", "any number from 0 to 100"),
        ("q", "1|2|3|4|5", &format!("{satisfied}|Have not used it"), "4 (Very satisfied); offers \"Have not used it\""),
        ("q", "1|2|3|4|5", &format!("{satisfied}|Thrilled"), "UNCONFIRMED"),
    ] {
        assert_says(&fate(heading, values, labels), &[expected]);
    }
}

#[test]
fn only_points_that_nobody_chose_are_called_so() {
    assert_eq!(fate("q", "AO01|AO02|AO04|AO05", ""), "question, 1 to 5, though nobody chose 3");
}

#[test]
fn names_and_addresses_do_not_become_options() {
    for (heading, values) in [
        ("Your manager", "first|second|third"),
        ("q", "Dr A|Dr B|Dr C"),
        ("q", "Firstname Lastname|Given Family|F. Surname"),
        ("Where do you live?", "1 Example Street|2 Sample Rd|Elsewhere"),
    ] {
        assert_says(&fate(heading, values, ""), &["left out"]);
    }
    assert_says(&fate("q", "North East|South West|East Midlands", ""), &["unordered", "South West"]);
}

#[test]
fn means_at_the_foot_are_no_respondents() {
    let source = format!("a,b\n{}\n1.5,1.5\n0.51,0.51\n", "1,2\n2,1\n".repeat(20));
    assert_eq!(Table::parse(source.as_bytes(), Path::new("pilot")).unwrap().rows.len(), 40);
}

#[test]
fn bands_follow_their_numbers() {
    let question = &drafted(60, &[&["3 to 5 times", "1 to 2 times", "11 times or more", "6 to 10 times"]])[0];
    assert!(!question.pilot.unconfirmed);
    assert_eq!([0, 3].map(|place| question.labels[place].first()), ["1 to 2 times", "11 times or more"]);
    let question = &drafted(60, &[&["None", "1", "2", "3", "4 or more"]])[0];
    assert_eq!(question.label(2.0), "2");
}

#[test]
fn an_unknown_answer_is_named_and_only_replay_clamps() {
    let scratch = Scratch::with_survey(SURVEY);
    for (cell, replays) in [("4", true), ("Hihg", false), ("2.5", false), ("40", false)] {
        scratch.write("pilot.csv", format!("Title\n\na,b,c\n{}1,{cell},3\n", "1,2,3\n".repeat(50)));
        let parts = ["pilot.csv", "row 54", "column \"b\"", &format!("\"{cell}\"")];
        assert_says(&scratch.fail("fit study pilot.csv"), &parts);
        match replays {
            true => assert_says(&scratch.run("replay study pilot.csv"), &["warning", "read 4 as 3"]),
            false => assert_says(&scratch.fail("replay study pilot.csv"), &parts),
        }
    }
}

#[test]
fn broken_and_oversized_tables_are_refused_with_the_cause() {
    let scratch = Scratch::new();
    let rows = "1,2\n2,1\n".repeat(10);
    for (content, cause) in [
        (String::new(), "empty"),
        ("a,b\n".into(), "no rows"),
        (format!("1,2,2\n{}", "2,1,3\n".repeat(9)), "column names"),
        (format!("a,a\n{rows}"), "two columns"),
        (format!("a,b\n{rows}1,2,3\n{rows}"), "row 22"),
        (format!("a,b\n1,\"2\n{rows}"), "never closes"),
        ("a\0b".into(), "not a table"),
        (format!("a,b\n1,{}\n", "x".repeat(1 << 20 | 1)), "1 MB"),
        ("a,".repeat(10_001), "10,000 columns"),
        (format!("a\n{}", "1\n".repeat(2_000_001)), "2,000,000 rows"),
    ] {
        scratch.write("pilot.csv", content);
        assert_says(&scratch.fail("init pilot.csv --out study"), &["pilot.csv", cause]);
    }
    std::fs::File::create(scratch.path("pilot.csv")).unwrap().set_len(3 << 30).unwrap();
    assert_says(&scratch.fail("init pilot.csv --out study"), &["2 GB"]);
    assert!(!scratch.path("study").exists());
}

#[test]
fn published_parameters_give_the_scores_of_plain_integration() {
    let items = [(1.5, [-1.0, 0.5]), (0.8, [-0.2, 1.4]), (2.1, [-1.3, 0.1])];
    let rows = |row: &dyn Fn(f64, [f64; 2]) -> String| -> String {
        items.iter().enumerate().map(|(place, (a, b))| format!("i{place},{}\n", row(*a, *b))).collect()
    };
    let thresholds =
        format!("Item ID,Slope,Threshold 1,Threshold 2\n{}", rows(&|a, b| format!("{a},{},{}", b[0], b[1])));
    let intercepts = format!("\"\",a1,d1,d2\n{}", rows(&|a, b| format!("{a},{},{}", -a * b[0], -a * b[1])));
    let answers = [3, 1, 2];
    let weight = |theta: f64| {
        let chance = |(&(a, b), answer): (&(f64, [f64; 2]), usize)| {
            let at_least =
                [1.0, 1.0 / (1.0 + (a * (b[0] - theta)).exp()), 1.0 / (1.0 + (a * (b[1] - theta)).exp()), 0.0];
            at_least[answer - 1] - at_least[answer]
        };
        (-theta * theta / 2.0).exp() * items.iter().zip(answers).map(chance).product::<f64>()
    };
    let grid = || (-600..=600).map(|step| f64::from(step) / 100.0);
    let expected = grid().map(|theta| theta * weight(theta)).sum::<f64>() / grid().map(weight).sum::<f64>();
    for parameters in [thresholds, intercepts] {
        let scratch = Scratch::new();
        scratch.write("parameters.csv", parameters);
        scratch.write("answers.csv", "i0,i1,i2\n3,1,2\n");
        scratch.run("init parameters.csv --out study");
        scratch.run("replay study answers.csv --length 3 --checks 0 --record records.jsonl");
        scratch.run("import study records.jsonl");
        let score: f64 = scratch.exported()[0]["factor_1"].parse().unwrap();
        assert!((score - expected).abs() < 0.01, "{score} against {expected}");
    }
}

#[test]
fn parameters_of_other_models_are_refused() {
    let scratch = Scratch::new();
    for (content, cause) in [
        ("item,a,b,g\nx,1.2,0.3,0.2\ny,0.9,0.1,0.25\n", "guessing"),
        ("item,a,b1,b2\nx,1.2,0.3,-0.4\ny,0.9,0.1,0.5\n", "row 2"),
        ("item,a1,ak0,ak1,d0,d1\nx,1.2,0,1,0,0.4\ny,0.9,0,1,0,0.5\n", "partial credit"),
    ] {
        scratch.write("parameters.csv", content);
        assert_says(&scratch.fail("init parameters.csv --out study"), &[cause]);
    }
}
