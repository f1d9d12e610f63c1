//! The questionnaire that `init` works out from a pilot alone.

mod support;

use crate::support::{Scratch, assert_says};
use askfew_engine::{Status, stream};
use askfew_study::survey::{Kind, Value};
use rand::RngExt;
use support::{Drafted, Pilot, ROWS};

const AGREEMENT: &str = "Strongly disagree|Disagree|Agree|Strongly agree";

#[test]
fn select_all_is_found_in_every_layout() {
    let options = ["Bus", "Car, as a driver", "Tram"];
    let is_ticked = |row: usize, place: usize| (row % 7 + 1) >> place & 1 == 1;
    let ticked = |row| (0..3).filter(move |&place| is_ticked(row, place));
    let expected: Vec<_> =
        (0..ROWS).map(|row| ticked(row).map(|place| options[place]).collect::<Vec<_>>().join("+")).collect();
    for (tick, no_tick) in [("1", ""), ("1", "-1"), ("Selected", "Not selected"), ("Checked", "Unchecked"), ("@", "")] {
        let add = |pilot: Pilot, place: usize| {
            let cell = move |_: &Pilot, row| {
                if is_ticked(row, place) { tick.replace('@', options[place]) } else { no_tick.into() }
            };
            pilot.with(&format!("How do you travel? [{}]", options[place]), cell)
        };
        let drafted = (0..3).fold(Pilot::new(), add).drafted();
        assert_eq!(drafted.bank(), ["how_do_you_travel"], "{tick}");
        assert_eq!(drafted.answers("how_do_you_travel"), expected, "{tick}");
    }
    for separator in [";", ", ", ","] {
        let listed = Pilot::new().with("ways", |_, row| expected[row].replace('+', separator)).drafted();
        assert!(matches!(listed.question("ways").kind, Kind::Multiple(_)));
        assert_eq!(listed.answers("ways"), expected, "{separator}");
    }
    let separate = Pilot::new().any("use_1", "0|1").any("use_2", "0|1").any("use_3", "0|1");
    assert_eq!(separate.drafted().bank(), ["use_1", "use_2", "use_3"]);
}

#[test]
fn a_ranking_is_read_from_its_places() {
    let place = |option: usize| move |_: &Pilot, row: usize| ((row + option) % 3 + 1).to_string();
    let pilot = Pilot::new().with("Rank [Cost]", place(0)).with("Rank [Speed]", place(1)).with("Rank [Ease]", place(2));
    assert_eq!(pilot.drafted().answers("rank")[..2], ["Cost+Speed+Ease", "Ease+Cost+Speed"]);
    assert_eq!(Pilot::new().any("r_1", "1|2|3").any("r_2", "1|2|3").any("r_3", "1|2|3").drafted().bank().len(), 3);
}

#[test]
fn a_grid_offers_every_row_the_opt_out_that_one_shows() {
    let drafted = Pilot::new()
        .any("Your view [Parks]", AGREEMENT)
        .any("Your view [Trams]", &format!("{AGREEMENT}|Never tried (N/A)"))
        .drafted();
    let parks = drafted.question("parks");
    assert_eq!((parks.grid.as_ref().unwrap().text.first(), parks.text.first()), ("Your view", "Parks"));
    assert_eq!((drafted.labels("trams"), parks.opt_outs[0].first()), (AGREEMENT.into(), "Never tried (N/A)"));
    assert_eq!(drafted.replies("trams").iter().filter(|reply| reply.opt_out == Some(0)).count(), ROWS / 5);
}

#[test]
fn labels_keep_their_meaning() {
    let ordered = [
        "C+|B-|B|B+|A-|A",
        "--|-|0|+|++",
        "1 cup|2 cups|3 cups",
        "30 minutes|1 hour|2 hours",
        "5 minute drive|15 minute drive|45 minute drive",
        "Under $40k|$40-75k|$75k or more",
        "Nie|Manchmal|Immer",
        "Non|Oui",
        "Tea, with milk|Tea with milk",
        "Plan A|Plan B",
    ];
    for labels in ordered {
        let drafted = Pilot::new().any("q", labels).drafted();
        let question = drafted.question("q");
        let is_pair = question.codes().len() == 2;
        assert!(
            drafted.labels("q") == labels
                || (is_pair && labels.split('|').all(|label| drafted.labels("q").contains(label))),
            "{}",
            drafted.text
        );
        assert!(matches!(question.kind, Kind::Ordinal(_)) && !question.pilot.unconfirmed, "{labels}");
    }
    for labels in ["No|Yes|Unsure", "Bike|Bus|Walk|Other", "AS|EU|NA"] {
        let drafted = Pilot::new().any("q", labels).drafted();
        assert_eq!(drafted.labels("q"), labels);
        assert!(matches!(drafted.question("q").kind, Kind::Nominal(_)), "{labels}");
    }
    for opt_out in ["Unsure", "Not applicable to my job", "Weiß nicht", "Je ne sais pas", "No aplica"] {
        let drafted = Pilot::new().any("q", &format!("{AGREEMENT}|{opt_out}")).drafted();
        assert_eq!((drafted.labels("q"), drafted.question("q").opt_outs[0].first()), (AGREEMENT.into(), opt_out));
    }
}

#[test]
fn typed_answers_go_to_other_and_are_not_published() {
    let pet = |_: &Pilot, row: usize| {
        if row < 9 { format!("my secret {row}th pet") } else { ["Cat", "Dog", "Fish"][row % 3].into() }
    };
    let drafted = Pilot::new().with("pet", pet).drafted();
    assert_eq!((drafted.labels("pet").as_str(), drafted.text.contains("secret")), ("Cat|Dog|Fish|Other", false));
    assert_eq!(drafted.replies("pet")[0].other.as_deref(), Some("my secret 0th pet"));
}

#[test]
fn routing_is_read_from_the_blanks() {
    let pilot = Pilot::new()
        .any("owns", "Yes|No")
        .any("one", AGREEMENT)
        .only_if(|pilot, row| pilot.cell("owns", row) == "Yes" && row % 20 != 0)
        .any("deeper", "1|2|3")
        .only_if(|pilot, row| pilot.cell("one", row).starts_with("Strongly"))
        .any("both", "1|2|3")
        .only_if(|pilot, row| pilot.number("first", row) > 2 && pilot.number("second", row) < 4)
        .any("either", "1|2|3")
        .only_if(|pilot, row| pilot.number("first", row) == 1 || pilot.cell("owns", row) == "No")
        .any("older", "1|2|3")
        .only_if(|_, row| 18 + row % 60 >= 50)
        .any("patchy", "1|2|3||")
        .any("late", "1|2|3")
        .only_if(|pilot, row| !pilot.cell("patchy", row).is_empty())
        .with("age", |_, row| (18 + row % 60).to_string());
    let drafted = pilot.drafted();
    assert_eq!(drafted.show_if("one"), "{question:owns,is:[1]}");
    assert_eq!(drafted.show_if("deeper"), "{question:one,is:[1,4]}");
    assert_says(&drafted.show_if("both"), &["all", "{question:first,is:[3,4,5]}", "{question:second,is:[1,2,3]}"]);
    assert_says(&drafted.show_if("either"), &["any", "{question:first,is:[1]}", "{question:owns,is:[0]}"]);
    assert_eq!(drafted.show_if("older"), "{question:age,at_least:50}");
    assert_eq!([drafted.show_if("patchy"), drafted.show_if("late")], ["null", "null"]);
}

#[test]
fn a_gate_to_many_questions_is_asked_first() {
    let behind = |pilot: Pilot, number| {
        pilot.any(&format!("v{number}"), "1|2|3").only_if(|pilot, row| pilot.cell("gate", row) == "Yes")
    };
    let drafted = (1..=8).fold(Pilot::new().any("gate", "Yes|No"), behind).drafted();
    assert_eq!(
        (drafted.survey.before[0].id.as_str(), drafted.show_if("v8").as_str()),
        ("gate", "{question:gate,is:[1]}")
    );
}

#[test]
fn a_replay_plays_the_whole_questionnaire() {
    let pilot = Pilot::new()
        .with("RespId", |_, row| format!("00{row}"))
        .any("gender", "Female|Male")
        .any("follows", "1|2|3")
        .only_if(|pilot, row| pilot.number("first", row) > 3)
        .with("weight", |_, row| format!("1.{row}1"));
    let scratch = Scratch::new();
    scratch.write("pilot.csv", pilot.csv());
    scratch.run("init pilot.csv --out study");
    scratch.run("fit study pilot.csv --rank 1");
    scratch.run("replay study pilot.csv --record records.jsonl");
    for (row, line) in scratch.read("records.jsonl").lines().enumerate() {
        let record: serde_json::Value = serde_json::from_str(line).unwrap();
        let asked: Vec<_> =
            record["log"].as_array().unwrap().iter().map(|entry| entry["question"].as_str().unwrap()).collect();
        assert_eq!((asked[0], &record["parameters"]["RespId"]), ("gender", &pilot.cell("RespId", row).into()));
        assert_eq!(asked.contains(&"follows"), asked.contains(&"first") && pilot.number("first", row) > 3);
    }
    assert_says(
        &scratch.run("import study records.jsonl pilot.csv --columns weight"),
        &["weight is known for 300 of 300"],
    );
}

#[test]
fn demographics_are_asked_first() {
    let country = |_: &Pilot, row: usize| {
        format!("Land of {}{}", char::from(b'a' + (row % 140 / 20) as u8), char::from(b'a' + (row % 20) as u8))
    };
    let pilot = Pilot::new()
        .any("Education", "No diploma|Some college|Master's degree|High school")
        .any("Annual income", "$30,000 to $59,999|$60,000+|Less than $30,000")
        .with("country", country)
        .with("age", |_, row| if row == 5 { "1990".into() } else { (20 + row % 50).to_string() })
        .any("condition", "a|b");
    let drafted = pilot.drafted();
    let covariates: Vec<_> = drafted.survey.covariates.iter().map(|covariate| covariate.id.as_str()).collect();
    assert_eq!(covariates, ["Education", "annual_income", "country", "age", "condition"]);
    assert_eq!((drafted.survey.before.len(), drafted.bank().len()), (4, 0));
    assert_eq!(drafted.labels("Education"), "No diploma|High school|Some college|Master's degree");
    assert_eq!(drafted.labels("annual_income"), "Less than $30,000|$30,000 to $59,999|$60,000+");
    assert_eq!(drafted.question("country").codes().len(), 140);
    assert_eq!(drafted.question("age").pilot.missing, [Value::Number(1990.0)]);
}

#[test]
fn rare_zeros_are_skips_but_a_scale_from_zero_stays_whole() {
    let lowest = |counts: [usize; 6]| {
        let values: Vec<_> = (0..6).flat_map(|code| vec![code.to_string(); counts[code]]).collect();
        (1..=4)
            .fold(Pilot::new(), |pilot, number| pilot.any(&format!("v{number}"), &values.join("|")))
            .drafted()
            .question("v1")
            .codes()[0]
    };
    assert_eq!(
        [lowest([2, 40, 70, 90, 60, 38]), lowest([20, 40, 70, 90, 50, 30]), lowest([3, 12, 40, 90, 100, 55])],
        [1.0, 0.0, 0.0]
    );
}

#[test]
fn a_measurement_has_room_beyond_the_pilot_and_a_rating_has_none() {
    let numbers = |range: std::ops::RangeInclusive<i32>| range.map(|number| number.to_string()).collect::<Vec<_>>();
    let pilot = Pilot::new().any("tall", &numbers(150..=200).join("|")).any("warm", &numbers(0..=20).join("|"));
    let drafted = pilot.drafted();
    assert!(drafted.question("tall").accepts(140.0) && drafted.question("tall").accepts(210.0));
    assert!(!drafted.question("warm").accepts(21.0));
}

#[test]
fn pid_is_party_identification_unless_it_tells_people_apart() {
    let with_party = Pilot::new().with("id", |_, row| (1000 + row).to_string()).any("pid", "1|2|3|4|5|6|7").drafted();
    assert_eq!(with_party.question("pid").codes().len(), 7);
    assert_eq!(with_party.survey.participant_id.as_deref(), Some("pid_2"));
    let with_ids = Pilot::new().with("pid", |_, row| (1000 + row).to_string()).drafted();
    assert_eq!(with_ids.survey.participant_id.as_deref(), Some("pid"));
}

#[test]
fn amounts_keep_their_units_and_their_thousands() {
    for values in [
        "1 time per month|1 time per week|2 times per week|3 times per week",
        "6 meses|1 año|2 años|5 años",
        "30 Minuten|1 Stunde|2 Stunden|4 Stunden",
        "NA|EU|APAC|LATAM",
    ] {
        let drafted = Pilot::new().any("how", values).drafted();
        let answers: std::collections::BTreeSet<_> = drafted.answers("how").into_iter().collect();
        assert_eq!(answers, values.split('|').map(String::from).collect(), "{values}");
        let how = drafted.question("how");
        let is_left_to_the_author = how.pilot.unconfirmed || matches!(how.kind, Kind::Nominal(_));
        assert!(is_left_to_the_author || drafted.labels("how") == values, "{}", drafted.text);
    }
    for (values, largest) in
        [("667|54.500", 54_500.0), ("700|1,280", 1280.0), ("2|1.500|0.250", 2.0), ("100|1.125", 100.0)]
    {
        let table = Pilot::new().any("sum", values).drafted().table;
        let numbers = table.column("sum").unwrap().values().map(|level| level.number.unwrap());
        assert_eq!(numbers.fold(0.0, f64::max), largest, "{values}");
    }
}

#[test]
fn a_battery_keeps_its_own_scale() {
    let skewed = format!("{}2|3|4", "1|".repeat(57));
    let pilot = Pilot::new().any("a1", "1|2|3|4").any("a2", "1|2|3|4").any("a3", &skewed);
    let pilot = (1..=9).fold(pilot, |pilot, number| pilot.any(&format!("b{number}"), "1|2|3|4|5|6|7"));
    assert_eq!(pilot.drafted().question("a3").codes().len(), 4);
}

#[test]
fn calculated_columns_are_no_questions() {
    let pilot = Pilot::new()
        .any("third", "1|2|3|4|5")
        .with("third_r", |pilot, row| (6 - pilot.number("third", row)).to_string())
        .with("calm", |pilot, row| {
            ["first", "second", "third_r"].iter().map(|name| pilot.number(name, row)).sum::<i32>().to_string()
        })
        .with("total", |pilot, row| {
            format!("{:.2}", f64::from(pilot.number("first", row) + pilot.number("third", row)) / 2.0)
        })
        .any("n-votes", "3|9|14")
        .any("{(first > 2)}", "0|1");
    let drafted = pilot.drafted();
    assert_eq!(drafted.bank(), ["third"]);
    assert_says(
        &drafted.text,
        &["id = \"calm\"\nquestions = [\"first\", \"second\"]\nreversed = [\"third\"]\n", "\"third\"]\naverage = true"],
    );
}

#[test]
fn odd_headings_leave_the_columns_in_place() {
    let rows = |cells: &dyn Fn(usize) -> String| (0..60).map(|row| cells(row) + "\n").collect::<String>();
    let unnamed = Drafted::of(
        format!("code,a,b,\n{}", rows(&|row| format!("x{row},{},{},7", 1 + row % 2, 4 + row % 2))).as_bytes(),
    );
    assert_eq!([&unnamed.answers("a")[0], &unnamed.answers("b")[0]], ["1", "4"]);
    let monkey = Drafted::of(
        format!("Is it so?,And this?\nResponse,Response\n{}", rows(&|row| ["Yes,No", "No,Yes"][row % 2].into()))
            .as_bytes(),
    );
    assert_eq!(monkey.table.rows.len(), 60);
    let others = Drafted::of(
        format!("a,Other,b,Other\n{}", rows(&|row| format!("{0},,{0},{1}", row % 3, if row == 1 { "42" } else { "" })))
            .as_bytes(),
    );
    assert_eq!(others.survey.bank.len(), 2);
    let instance = |row: usize| match row % 3 {
        0 => format!("{},,{},", row / 3, row % 2),
        number => format!("{},{number},,{}", row / 3, number + row / 3 % 2),
    };
    let redcap = Drafted::of(format!("record_id,redcap_repeat_instance,a,b\n{}", rows(&instance)).as_bytes());
    assert_eq!((redcap.table.rows.len(), &redcap.answers("b")[..2]), (20, &["1".to_string(), "2".into()][..]));
}

#[test]
fn whole_parameters_are_parameters_and_answers_from_zero_are_refused() {
    let scratch = Scratch::new();
    scratch.write("rasch.csv", "\"\",a1,d1,d2\nx,1,1,-1\ny,1,2,0\nz,1,0,-2\n");
    assert_says(&scratch.run("init rasch.csv --out study"), &["3 items with 1 factor."]);
    scratch.write("answers.csv", "x,y,z\n0,1,2\n1,0,0\n2,2,1\n");
    assert_says(&scratch.fail("replay study answers.csv"), &["answers.csv", "--first-code 0"]);
}

#[test]
fn columns_can_be_chosen_and_scored() {
    let scratch = Scratch::new();
    let pilot = (1..=4).fold(Pilot::new(), |pilot, number| pilot.any(&format!("n_{number}"), "1|2|3"));
    scratch.write("pilot.csv", pilot.with("why", |_, row| format!("Reason {row}")).csv());
    let printed = scratch.run("init pilot.csv --out study --columns first:second,n_*,why --except n_4");
    assert_says(&printed, &["with 5 questions", "1 fixed question", "n_4     left out: not chosen"]);
    assert_says(&scratch.fail("init pilot.csv --out other --columns n_9"), &["nothing here is named \"n_9\""]);
    for key in ["item,scale,key\nn_1,worry,1\nn_2,Worry.,-1\n", "worry\nn_1\n-n_2\n", ",worry\nn_1,1\nn_2,-1\nn_3,0\n"]
    {
        scratch.write("key.csv", key);
        scratch.run("init pilot.csv --out study --force --scoring-key key.csv");
        assert_says(
            &scratch.read("study/survey.toml"),
            &["id = \"worry\"\nquestions = [\"n_1\"]\nreversed = [\"n_2\"]"],
        );
    }
    scratch.write("key.csv", "scale,question\nworry,n_1\nworry,n_7\n");
    assert_says(&scratch.fail("init pilot.csv --out other --scoring-key key.csv"), &["key.csv, row 3", "\"n_7\""]);
}

/// Whatever the columns hold, the draft parses and reads them all. A value that many gave is an answer or an
/// opt-out, unless it is listed as missing or is a word for no answer.
#[test]
fn any_draft_fits_the_table_that_it_came_from() {
    const HEADINGS: &str =
        "q#|Q5_#|age|gender|Region|income|Which? [Row #]|Tick all that apply [#]|version|score|Other|{x}#|\"#\\|id";
    const VALUES: [&str; 16] = [
        "1|2|3|4|5",
        "0|1",
        "1|",
        "-1|1",
        "1|2|3|8|9",
        "-99|1|2|2.5",
        "0|17|35|64|100|999",
        "1e20|-4|0.001",
        AGREEMENT,
        "Yes|No|Unsure|Don't know",
        "1 - Low|2|3 - High|9 - Don't know",
        "a;b|a|b|b;c|c|1,2",
        "Male|Female|Other|Prefer not to say",
        "18-24|25-34|35+|NA",
        "1 day|2 days|1 week|-|+",
        "Red|red|Red.|\u{1}|'",
    ];
    for seed in 0..150 {
        let random = &mut stream(seed, 0);
        let mut pilot = Pilot::new();
        let headings: Vec<_> = HEADINGS.split('|').collect();
        let mut heading = headings[0];
        let mut values = VALUES[0];
        for number in 0..random.random_range(1..9) {
            if number == 0 || !heading.contains('#') || random.random_bool(0.4) {
                heading = headings[random.random_range(0..headings.len())];
                values = VALUES[random.random_range(0..VALUES.len())];
            }
            let name = heading.replace('#', &number.to_string());
            if pilot.0.iter().any(|(other, _)| *other == name) {
                continue;
            }
            pilot = pilot.any(&name, values);
            let strays: Vec<_> = VALUES[random.random_range(0..VALUES.len())].split('|').collect();
            for stray in strays.into_iter().take(random.random_range(0..4)) {
                pilot.0.last_mut().unwrap().1[random.random_range(0..ROWS)] = stray.into();
            }
            if random.random_bool(0.3) {
                let parent = random.random_range(0..pilot.0.len() - 1);
                pilot = pilot.only_if(|pilot, row| pilot.0[parent].1[row] != pilot.0[parent].1[0]);
            }
        }
        let drafted = pilot.drafted();
        for question in drafted
            .survey
            .bank
            .iter()
            .chain(drafted.survey.fixed())
            .filter(|question| question.pilot.columns.is_empty())
        {
            let column = askfew_study::sample::column_of(&drafted.table, question).unwrap();
            for (row, reply) in drafted.replies(&question.id).iter().enumerate() {
                let cell = column.cell(row);
                let is_stated =
                    column.is_missing(cell) || askfew_study::sample::is_listed(&question.pilot.missing, cell);
                assert!(
                    reply.status != Status::Skipped || is_stated,
                    "seed {seed}: {} in {}\n{}",
                    cell.text,
                    question.id,
                    drafted.text
                );
            }
        }
    }
}
