//! Each test of significance in the report, on studies in which there is nothing to find: the pilot and the field
//! are random halves of one table, the groups are random, and a table's answers cannot depend on their order.

use super::{read, survey_for};
use crate::support::{all, dataset, drifted};
use askfew_engine::stream;
use askfew_study::estimate::{Request, Toplines};
use askfew_study::fit::{Options, Provenance, fit};
use askfew_study::report::differing_groups;
use askfew_study::report::order::{FALSE_ALARMS, position_effects, previous_effects, runs};
use askfew_study::sample::Sample;
use rand::seq::SliceRandom;
use rayon::prelude::*;

const STUDIES: u64 = 100;
const MAX_HALF: usize = 2000;
const TESTS: [&str; 4] = ["Drift", "Subgroups", "Position", "Previous question"];

/// Whether each test raised an alarm. Half of the studies are adaptive, and half have a random arm as well. The last
/// test needs that arm.
fn alarms(table: &Sample, seed: u64) -> [Option<bool>; 4] {
    let arms = if seed.is_multiple_of(2) { "" } else { "arms = ['adaptive', 'random']" };
    let survey = survey_for(table, &format!("url_parameters = ['group']\n[adaptive]\nlength = 7\nchecks = 3\n{arms}"));
    let mut rows = all(table);
    rows.shuffle(&mut stream(seed, 0));
    let half = MAX_HALF.min(rows.len() / 2);
    let pilot = fit(&survey, &table.select(&rows[..half]), Options { rank: Some(4), ..Options::default() }).unwrap();
    let field = dataset(&survey, Some(&pilot.model), &table.select(&rows[half..2 * half]), |row, record| {
        record.parameters.insert("group".into(), (row % 3).to_string());
    });

    let toplines = Toplines::new(&field, &Request { by: vec!["group".into()], ..Request::default() }).unwrap();
    let runs = runs(&field);
    [
        Some(!drifted(&field, &Provenance { answers: pilot.answers, ..Provenance::default() }).is_empty()),
        Some(differing_groups(&field, &toplines.groups[1..]).contains(&true)),
        Some(position_effects(&runs, table.width, seed).iter().any(|effect| effect.p <= FALSE_ALARMS)),
        previous_effects(&runs, seed).map(|found| !found.kept.is_empty()),
    ]
}

#[test]
#[ignore = "needs the public data sets"]
fn each_test_raises_a_false_alarm_in_about_one_study_in_twenty() {
    println!("\n| Data | {} |", TESTS.join(" | "));
    let count = |studies: &[[Option<bool>; 4]], test: usize| {
        let outcomes: Vec<_> = studies.iter().filter_map(|study| study[test]).collect();
        (outcomes.iter().filter(|&&alarm| alarm).count(), outcomes.len())
    };
    let print = |name: &str, studies: &[[Option<bool>; 4]]| {
        let cells = [0, 1, 2, 3].map(|test| count(studies, test)).map(|(alarms, of)| format!("{alarms} of {of}"));
        println!("| {name} | {} |", cells.join(" | "));
    };
    let mut all_studies = Vec::new();
    for name in ["cces12", "cces16", "bfi"] {
        let table = read(name);
        let studies: Vec<_> = (0..STUDIES).into_par_iter().map(|seed| alarms(&table, seed)).collect();
        print(name, &studies);
        all_studies.extend(studies);
    }
    print("All", &all_studies);
    for (test, name) in TESTS.iter().enumerate() {
        let (alarms, of) = count(&all_studies, test);
        assert!((0.01..0.09).contains(&(alarms as f64 / of as f64)), "{name}");
    }
}
