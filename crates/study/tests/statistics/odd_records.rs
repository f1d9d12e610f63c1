//! No one record can spoil the rest.

use crate::support::{all, collect, empty_dataset, respondents, rows, survey, truth};
use askfew_engine::{Effect, stream};
use askfew_study::dataset::Dataset;
use askfew_study::estimate::{Request, Toplines};
use askfew_study::fit::{Options, Provenance, fit};
use askfew_study::impute::Imputations;
use askfew_study::record::{Answer, Entry, Record, Status, Via};
use askfew_study::{export, report};
use proptest::prelude::*;
use rand::RngExt;
use std::sync::Mutex;

const PEOPLE: usize = 300;
const QUESTIONS: usize = 6;
const DESIGNS: [&str; 3] = ["length = 2\nchecks = 2", "length = 6\nchecks = 0", "length = 2\nchecks = 0"];
const ODD_TEXTS: [&str; 9] = ["NaN", "inf", "-inf", "1e308", "1e9", "99999", "-1", "abc", "\u{1b}[2J"];

/// A study with an age that has no limits, a weight and a covariate, and one of its records.
fn study(design: &str) -> (Dataset, Record) {
    let truth = truth(QUESTIONS, 1);
    let settings = format!(
        "url_parameters = ['w', 'x']\n[adaptive]\n{design}\n[[covariate]]\nid = 'x'\nuse = 'regression'\n\
         [[after]]\nid = 'age'\ntext = 'Age?'\ntype = 'number'"
    );
    let mut people = respondents(&truth, PEOPLE, 1);
    people.covariates.fill(vec![Default::default()]);
    let mut dataset = empty_dataset(&survey(&truth, &settings), Some(&truth));
    let first = Mutex::new(Record::default());
    collect(&mut dataset, 0, &people, &all(&people), |row, record| {
        let mut random = stream(2, row as u64);
        let x = 10.0 * people.row(row)[0] + random.random_range(0.0..20.0);
        record.parameters =
            [("w".into(), random.random_range(0.5..2.0).to_string()), ("x".into(), x.to_string())].into();
        record.log.retain(|entry| entry.question != "age");
        let answer = Some(Answer::Code(random.random_range(18..90).into()));
        let page = record.log.len() as u32 + 1;
        record.log.push(Entry { question: "age".into(), status: Status::Answered, answer, page, ..Entry::default() });
        if row == 0 {
            *first.lock().unwrap() = record.clone();
        }
    });
    (dataset, Record { id: "the odd one".into(), ..first.into_inner().unwrap() })
}

fn with(design: &str, edit: impl FnOnce(&mut Record)) -> Dataset {
    let (mut dataset, mut record) = study(design);
    edit(&mut record);
    dataset.cases.push(dataset.case(record, 0, false));
    dataset
}

fn weighted(dataset: &Dataset) -> Toplines {
    Toplines::new(dataset, &Request { by: Vec::new(), weight: Some("w".into()), ..Request::default() }).unwrap()
}

fn said(dataset: &Dataset) -> String {
    dataset.notices().iter().chain(&weighted(dataset).notes).map(|notice| notice.text.as_str()).collect()
}

fn slope(dataset: &Dataset) -> f64 {
    let version = &dataset.versions[0];
    let collected_with = Some(version.bank.model());
    let options = Options { rank: Some(1), collected_with, field: Some(dataset), ..Options::default() };
    let model = fit(&version.survey, &dataset.sample(), options).unwrap().model;
    let Effect::Regression { slopes, .. } = &model.covariates[0].effect else { panic!("{model:?}") };
    slopes[0].abs()
}

#[derive(Debug, Clone)]
enum Mishap {
    Parameter(&'static str, &'static str),
    Age(f64),
    Answer(usize, Answer),
    Via(usize, Via),
    Question(usize, usize),
    Remove(usize),
    Repeat(usize),
    Truncate(usize),
    Unfinished,
    UnknownVersion,
}

impl Mishap {
    fn any() -> impl Strategy<Value = Self> {
        let place = || 0..8usize;
        let number = || {
            (-3.0..20.0f64, any::<bool>()).prop_map(|(power, minus)| 10f64.powf(power) * if minus { -1.0 } else { 1.0 })
        };
        let answer = prop_oneof![
            number().prop_map(Answer::Code),
            Just(Answer::Text("words".into())),
            Just(Answer::Codes([1.0, 2.0].into()))
        ];
        let via = prop::sample::select(&[Via::Fixed, Via::Always, Via::Rule, Via::Random, Via::Check, Via::Crowd]);
        prop_oneof![
            (prop::sample::select(&["w", "x"]), prop::sample::select(&ODD_TEXTS))
                .prop_map(|(name, text)| Self::Parameter(name, text)),
            number().prop_map(Self::Age),
            (place(), answer).prop_map(|(place, answer)| Self::Answer(place, answer)),
            (place(), via).prop_map(|(place, via)| Self::Via(place, via)),
            (place(), 0..QUESTIONS).prop_map(|(place, question)| Self::Question(place, question)),
            place().prop_map(Self::Remove),
            place().prop_map(Self::Repeat),
            place().prop_map(Self::Truncate),
            Just(Self::Unfinished),
            Just(Self::UnknownVersion),
        ]
    }

    fn befall(self, record: &mut Record) {
        let log = &mut record.log;
        let Some(last) = log.len().checked_sub(1) else { return };
        match self {
            Self::Parameter(name, text) => drop(record.parameters.insert(name.into(), text.into())),
            Self::Age(age) => log[last].answer = Some(Answer::Code(age)),
            Self::Answer(place, answer) => log[place.min(last)].answer = Some(answer),
            Self::Via(place, via) => log[place.min(last)].via = via,
            Self::Question(place, question) => log[place.min(last)].question = format!("q{question}"),
            Self::Remove(place) => drop(log.remove(place.min(last))),
            Self::Repeat(place) => log.push(log[place.min(last)].clone()),
            Self::Truncate(place) => log.truncate(place),
            Self::Unfinished => record.finished = false,
            Self::UnknownVersion => record.version = "0123456789abcdef".into(),
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn one_further_record_moves_little_blanks_nothing_and_stops_nothing(
        design in prop::sample::select(&DESIGNS),
        mishaps in prop::collection::vec(Mishap::any(), 1..4),
    ) {
        let clean = study(design).0;
        let dataset = with(design, |record| mishaps.into_iter().for_each(|mishap| mishap.befall(record)));
        let [before, after] = [&clean, &dataset].map(|dataset| weighted(dataset).groups.remove(0).toplines);
        for (question, (before, after)) in before.iter().zip(&after).enumerate() {
            let Some(mean) = before.mean else { continue };
            let range = if question < QUESTIONS { 4.0 } else { 72.0 };
            let few_respondents = 5.0 * range / (before.asked + before.checks) as f64;
            prop_assert!(after.mean.is_some_and(|now| (now.value - mean.value).abs() < few_respondents), "{after:?}");
            prop_assert_eq!(after.withheld, before.withheld);
        }
        prop_assert!((slope(&dataset) / slope(&clean) - 1.0).abs() < 0.1);
        let imputations = Imputations::new(&dataset, &[], 1, 1, &|_| {}).unwrap();
        prop_assert!(imputations.variables().any(|name| name == "x"));
        let exported = rows(&export::wide(&dataset, Default::default(), None));
        prop_assert!(exported[PEOPLE]["age"].is_empty() || exported[PEOPLE]["age"].parse::<f64>().is_ok());
        prop_assert!(rows(&export::long(&dataset, Default::default())).len() >= (PEOPLE + 1) * (QUESTIONS + 1));
        report::html(&dataset, &Provenance::default(), &Request::default(), 1).unwrap();
    }
}

#[test]
fn what_is_set_aside_is_named_and_nothing_else_is() {
    assert!(!said(&with(DESIGNS[0], |_| {})).contains("the odd one"));
    let mishaps = [
        (Mishap::Age(5_551_234_567.0), "The mean of age leaves out"),
        (Mishap::Parameter("w", "1e9"), "had a w that is no weight"),
        (Mishap::Parameter("w", "abc"), "had a w that is no weight"),
        (Mishap::Parameter("x", "NaN"), "The covariate x counts as unknown"),
        (Mishap::Parameter("x", "99999"), "The covariate x counts as unknown"),
        (Mishap::Repeat(0), "could not have come from the survey"),
    ];
    for (mishap, sentence) in mishaps {
        let said = said(&with(DESIGNS[0], |record| mishap.befall(record)));
        assert!(said.contains(sentence) && said.contains("the odd one"), "{said}");
    }
}
