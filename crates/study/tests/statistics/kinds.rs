//! Unordered choices, select-all questions, rankings, grids and follow-ups, from the fit to the exports. The
//! respondents come from random utilities, and so not from a model of askfew's own kind.

use crate::support::{column, dataset, drifted, fitted, mean, parse, resample, rows};
use askfew_engine::{Model, stream};
use askfew_study::dataset::Dataset;
use askfew_study::estimate::{Estimate, Estimator, Figure, Request, Toplines, table};
use askfew_study::fit::{Options, Provenance, fit};
use askfew_study::impute::Imputations;
use askfew_study::record::{Answer, Record, Status};
use askfew_study::sample::Sample;
use askfew_study::simulate::{Settings, Simulation};
use askfew_study::survey::Survey;
use askfew_study::{export, report};
use rand::RngExt;
use rand_distr::{Gumbel, StandardNormal};
use std::ops::Range;

const BANK: &str = r#"
[[covariate]]
id = "region"
use = "subgroup"

[[question]]
id = "party"
text = "Which party?"
ordered = false
shuffle = true
labels = ["Green", "Left", "Right", "Other"]
other = [4]
opt_outs = ["Unsure", "Prefer not to say"]

[[question]]
id = "strength"
text = "How strongly?"
codes = [1, 2, 3]
show_if = { question = "party", is = [2, 3] }

[[question]]
id = "why"
text = "Why so strongly?"
ordered = false
labels = ["Family", "Policy", "Habit"]
show_if = { question = "strength", at_least = 2 }

[[question]]
id = "news"
text = "Where do you get news?"
type = "multiple"
labels = ["TV", "Web", "Print", "Nowhere"]
exclusive = [4]

[[question]]
id = "aims"
text = "Rank these."
type = "ranking"
labels = ["Jobs", "Climate", "Health"]

[[question]]
id = "ferry"
text = "Is the ferry good?"
codes = [1, 2, 3]
show_if = { parameter = "region", is = ["coast"] }

[[question]]
id = "trust"
text = "How far do you trust"
type = "grid"
codes = [1, 2, 3, 4]
rows = [{ id = "courts", text = "courts?" }, { id = "police", text = "police?" }, { id = "banks", text = "banks?" }, { id = "press", text = "the press?" }]

[[scale]]
id = "trusting"
questions = ["courts", "police"]
"#;

/// Each question's items in a sample, in the bank's order.
const PARTY: Range<usize> = 0..4;
const STRENGTH: usize = 4;
const WHY: Range<usize> = 5..8;
const NEWS: Range<usize> = 8..12;
const AIMS: Range<usize> = 12..15;
const FERRY: usize = 15;
const TRUST: Range<usize> = 16..20;

fn survey(design: &str) -> Survey {
    parse(&format!("url_parameters = ['region']\n[adaptive]\n{design}\n{BANK}"))
}

/// `swing` moves everyone to the right, and towards the web.
fn people(count: usize, seed: u64, swing: f64) -> Sample {
    let mut random = stream(seed, 0);
    let mut sample = Sample { width: TRUST.end, ..Sample::default() };
    for _ in 0..count {
        let [right, keen]: [f64; 2] = [(); 2].map(|_| random.sample(StandardNormal));
        let is_coast = random.random_bool(0.4);
        let mut noise = || random.sample(Gumbel::new(0.0, 1.0).unwrap()) - 0.577;
        let places = |utilities: &[f64]| -> Vec<f64> {
            utilities.iter().map(|own| 1.0 + utilities.iter().filter(|&other| other > own).count() as f64).collect()
        };
        let best =
            |utilities: &[f64]| -> Vec<f64> { places(utilities).iter().map(|&place| (place == 1.0).into()).collect() };
        let rating = |latent: f64, top: f64| (0.7 * latent + 0.5 * (top + 1.0)).round().clamp(1.0, top);

        let mut row = vec![f64::NAN; TRUST.end];
        let party = [
            -0.8 - right + noise(),
            0.8 - 1.5 * right + noise(),
            0.3 + swing + 1.5 * right + noise(),
            -0.5 - keen + noise(),
        ];
        row[PARTY].copy_from_slice(&best(&party));
        if row[1] + row[2] == 1.0 {
            row[STRENGTH] = rating(1.2 * keen + noise(), 3.0);
        }
        if row[STRENGTH] >= 2.0 {
            row[WHY].copy_from_slice(&best(&[right + noise(), keen + noise(), noise()]));
        }
        let boxes =
            [right + keen + noise(), swing + keen - right + noise(), keen - 1.0 + noise()].map(|x| f64::from(x > 0.0));
        row[NEWS].copy_from_slice(&[boxes[0], boxes[1], boxes[2], f64::from(boxes == [0.0; 3])]);
        row[AIMS].copy_from_slice(&places(&[right + noise(), -1.5 * right + noise(), 0.5 + noise()]));
        if is_coast {
            row[FERRY] = rating(keen + noise(), 3.0);
        }
        for (item, lean) in TRUST.zip([0.0, 1.5, 1.0, -1.5]) {
            row[item] = rating(keen + lean * right + noise(), 4.0);
        }
        sample.answers.extend(row);
        sample.covariates.push(vec![crate::support::given(if is_coast { "coast" } else { "inland" })]);
    }
    sample
}

fn model(survey: &Survey) -> Model {
    fitted(survey, &people(1000, 1, 0.0))
}

/// A question, one of its figures, and that figure's true value.
type Truth = (usize, Figure, f64);

/// Each kind's figures.
fn truths(people: &Sample) -> Vec<(&'static str, Vec<Truth>)> {
    let mean_of = |item: usize| mean(column(people, item));
    let share_of = |item: usize, code: usize| {
        mean(column(people, item).filter(|given| !given.is_nan()).map(|given| (given == code as f64).into()))
    };
    let options = |question: usize, items: Range<usize>| -> Vec<_> {
        items.enumerate().map(|(option, item)| (question, Figure::Share(option), share_of(item, 1))).collect()
    };
    let rating = |question: usize, item: usize, points: usize| -> Vec<_> {
        let shares = (0..points).map(|option| (question, Figure::Share(option), share_of(item, option + 1)));
        shares.chain([(question, Figure::Mean, mean_of(item))]).collect()
    };
    vec![
        ("unordered", options(0, PARTY)),
        ("follow-up", rating(1, STRENGTH, 3)),
        ("unordered follow-up of a follow-up", options(2, WHY)),
        ("select all", options(3, NEWS)),
        ("ranked first", options(4, AIMS)),
        ("mean place", AIMS.enumerate().map(|(option, item)| (4, Figure::MeanPlace(option), mean_of(item))).collect()),
        ("routed by a parameter", rating(5, FERRY, 3)),
        ("grid", TRUST.zip(6..).flat_map(|(item, question)| rating(question, item, 4)).collect()),
        ("scale", vec![(10, Figure::Mean, mean_of(TRUST.start) + mean_of(TRUST.start + 1))]),
    ]
}

/// Opinion has moved since the pilot. A withheld interval counts as a miss.
#[test]
fn each_kinds_intervals_cover_the_truth_93_to_97_times_in_100() {
    const POPULATION: usize = 60_000;
    let survey = survey("length = 2\nchecks = 2");
    let people = people(POPULATION, 2, 0.7);
    for model in [Some(model(&survey)), None] {
        let dataset = dataset(&survey, model.as_ref(), &people, |_, _| {});
        let estimator = Estimator::new(&dataset);
        let cases = |seed| resample(POPULATION, 600, seed).into_iter().map(|case| (case, 1.0)).collect::<Vec<_>>();
        let surveys: Vec<_> = (0..1000).map(|seed| estimator.toplines(&cases(seed))).collect();
        let mut rates = Vec::new();
        for (kind, figures) in truths(&people) {
            let covers = |found: Estimate, truth: f64| found.low <= truth && truth <= found.high;
            let hits = figures.iter().flat_map(|&(question, figure, truth)| {
                surveys
                    .iter()
                    .map(move |all| figure.of(&all[question]).is_some_and(|found| covers(found, truth)).into())
            });
            rates.push((kind, mean(hits)));
        }
        println!("{rates:.3?}");
        assert!(rates.iter().all(|(_, rate)| (0.93..=0.97).contains(rate)), "{rates:.3?}");
    }
}

#[test]
fn toplines_state_their_base_and_give_no_mean_of_unordered_codes() {
    for design in ["length = 2\nchecks = 2", "length = 9\nchecks = 0"] {
        let survey = survey(design);
        let people = people(3000, 2, 0.0);
        let dataset = dataset(&survey, Some(&model(&survey)), &people, |_, _| {});
        let toplines = Toplines::new(&dataset, &Request::default()).unwrap();
        let means = rows(&table(&dataset, &toplines, false));
        let names: Vec<_> = means.iter().map(|row| row["question"].as_str()).collect();
        assert_eq!(names[..6], ["strength", "aims_1", "aims_2", "aims_3", "ferry", "courts"]);
        assert_eq!(means[5]["text"], "How far do you trust courts?");
        for (row, item, base) in [(0, STRENGTH, "party is Left or Right"), (4, FERRY, "region is coast")] {
            let share = mean(column(&people, item).map(|code| f64::from(!code.is_nan())));
            assert_eq!(means[row]["base"], format!("Those for whom {base}"));
            assert!((means[row]["base_share"].parse::<f64>().unwrap() - share).abs() < 0.03, "{:?}", means[row]);
            assert_eq!(means[row]["no_answer"], "0");
        }
        let party: f64 = toplines.groups[0].toplines[0].shares.iter().map(|share| share.value).sum();
        assert!((party - 1.0).abs() < 1e-9);
        let page = report::html(&dataset, &Provenance::default(), &Request::default(), 1).unwrap();
        assert!(page.contains("Those for whom party is Left or Right") && page.contains("Nowhere"));
    }
}

#[test]
fn the_fit_chains_the_commonest_first_and_a_refit_takes_the_fields_times() {
    let survey = survey("length = 2\nchecks = 2");
    let pilot = people(2000, 1, 0.0);
    let first = fit(&survey, &pilot, Options::default()).unwrap();
    let links = |model: &Model| PARTY.map(|item| model.items[item].link.unwrap()).collect::<Vec<_>>();
    let share = |item| mean(column(&pilot, item));
    let mut chain: Vec<_> = PARTY.collect();
    chain.sort_by_key(|&item| first.model.items[item].link);
    assert!(chain.is_sorted_by(|&a, &b| share(a) > share(b)) && chain[0] != 0);
    assert!(first.uninformative.is_empty() && first.model.items.iter().all(|item| item.skip_rate == 0.0));

    let time = |_, record: &mut Record| {
        record.log.iter_mut().for_each(|entry| entry.ms = Some(if entry.question == "news" { 12_000 } else { 3000 }));
    };
    let field = dataset(&survey, Some(&first.model), &people(2000, 2, 1.5), time);
    let (_, expected) = field.versions[0].bank.predict(&[Default::default()], &[]);
    assert!(PARTY.chain(NEWS).all(|item| (expected[item].mean - share(item)).abs() < 0.02));
    let flagged = drifted(&field, &Provenance { answers: first.answers, ..Provenance::default() });
    assert!(flagged.contains(&0) && flagged.contains(&3) && !flagged.contains(&4), "{flagged:?}");

    let options = Options { collected_with: Some(&first.model), field: Some(&field), ..Options::default() };
    let refit = fit(&survey, &field.sample(), options).unwrap().model;
    assert_eq!(links(&refit), links(&first.model));
    assert_eq!([NEWS.start, PARTY.start].map(|item| refit.items[item].seconds), [Some(12.0), Some(3.0)]);
}

fn field(count: usize, edit: impl Fn(usize, &mut Record) + Sync) -> (Sample, Dataset) {
    let survey = survey("length = 2\nchecks = 2");
    let people = people(count, 2, 0.7);
    let dataset = dataset(&survey, Some(&model(&survey)), &people, edit);
    (people, dataset)
}

#[test]
fn imputed_answers_could_have_been_given_and_keep_the_shares() {
    let (people, dataset) = field(3000, |_, _| {});
    let tables = Imputations::new(&dataset, &[], 3, 1, &|_| {}).unwrap();
    let filled: Vec<_> = (0..9000).map(|at| tables.completed(1 + at / 3000, at % 3000)).collect();
    for (at, row) in filled.iter().enumerate() {
        let sum = |items: Range<usize>| row[items].iter().sum::<f64>();
        assert!(sum(PARTY) == 1.0 && sum(AIMS) == 6.0 && row[AIMS].contains(&1.0), "{row:?}");
        assert!(row[NEWS.end - 1] == 0.0 || sum(NEWS) == 1.0, "{row:?}");
        assert_eq!(!row[STRENGTH].is_nan(), row[1] + row[2] == 1.0);
        assert_eq!(sum(WHY) == 1.0, row[STRENGTH] >= 2.0);
        assert_eq!(row[FERRY].is_nan(), people.row(at % 3000)[FERRY].is_nan());
    }
    for item in 0..TRUST.end {
        let gap = mean(filled.iter().map(|row| row[item])) - mean(column(&people, item));
        let is_option = PARTY.chain(WHY).chain(NEWS).any(|option| option == item);
        assert!(gap.abs() < if is_option { 0.035 } else { 0.08 }, "item {item} is off by {gap}");
    }
    let last = rows(&tables.sheet(false, None)).pop().unwrap();
    assert!(["1", "2", "3", "4"].contains(&&*last["party"]) && ["0", "1"].contains(&&*last["news_4"]));
}

#[test]
fn exports_hold_each_option_the_order_shown_other_text_and_opt_outs() {
    let (_, dataset) = field(400, |row, record| {
        let Some(party) = record.log.iter_mut().find(|entry| entry.question == "party") else { return };
        if party.answer == Some(Answer::Code(4.0)) {
            party.other = Some("Pirates".into());
        } else if party.answer == Some(Answer::Code(1.0)) && row % 2 == 0 {
            (party.answer, party.status, party.opt_out) = (None, Status::DontKnow, Some(1));
        }
    });
    let wide = rows(&export::wide(&dataset, Default::default(), None));
    for row in &wide {
        let options = || (1..=4).map(|code| row[&format!("party_{code}")].parse::<f64>().unwrap());
        match &*row["party_status"] {
            "asked" => assert!(row[&format!("party_{}", row["party"])] == "1" && row["party_order"].len() == 7),
            "predicted" => assert!(row["party"].is_empty() && (options().sum::<f64>() - 1.0).abs() < 1e-9),
            _ => assert_eq!([&row["party_opt_out"], &row["party_1"]], ["Prefer not to say", ""]),
        }
        let follow_up = match (&*row["party_status"], &*row["party"]) {
            ("predicted", _) => "not_shown",
            (_, "2" | "3") => "asked",
            _ => "not_applicable",
        };
        assert_eq!((&*row["strength_status"], row["strength"].is_empty()), (follow_up, follow_up != "asked"));
        assert_eq!(row["ferry_status"] == "not_applicable", row["region"] == "inland");
        assert_eq!(row["party_other"] == "Pirates", row["party"] == "4");
        let sum: f64 = ["courts", "police"].iter().map(|id| row[*id].parse::<f64>().unwrap()).sum();
        assert!((row["trusting"].parse::<f64>().unwrap() - sum).abs() < 1e-9);
    }
    let long = rows(&export::long(&dataset, Default::default()));
    for (column, value) in [("other", "Pirates"), ("opt_out", "Prefer not to say"), ("via", "follow_up")] {
        assert!(long.iter().any(|row| row[column] == value), "{column}");
    }
}

#[test]
fn the_design_report_counts_questions_and_not_their_options() {
    let survey = survey("");
    let settings = Settings { length: Some(3), rank: Some(2), ..Settings::default() };
    let found = Simulation::run(&survey, &people(400, 1, 0.0), None, settings, &|_| {}).unwrap();
    assert_eq!(found.questions.len(), survey.bank.len());
    let [strength, why] = [1, 2].map(|follow_up| found.questions[follow_up].asked);
    let asked: f64 = found.questions.iter().map(|result| result.asked).sum();
    assert!((asked - strength - why - 3.0).abs() < 1e-9 && strength <= found.questions[0].asked);
    assert!(found.kept[0].share == 0.0 && found.kept.last().unwrap().share == 1.0);
    assert!(found.questions[0].explained_by_all() > 0.15 && found.questions[0].explained_by_all() < 0.7);
    assert!(found.calibration.error() < 0.03 && found.precision().margin.is_finite());
    assert!(found.html().contains("Which party?") && !rows(&found.sheet()).is_empty());
}
