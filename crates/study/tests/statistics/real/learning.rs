use super::{NAMES, read, survey_for};
use crate::learning::{Field, LEARN, error};
use crate::support::{all, column, mean, resample};
use askfew_engine::stream;
use askfew_study::estimate::{Estimate, Request, Toplines};
use askfew_study::learn::Verdict;
use askfew_study::sample::Sample;
use askfew_study::survey::Survey;
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

const RESPONDENTS: usize = 1000;

fn runs(usual: u64) -> u64 {
    std::env::var("ASKFEW_TEST_RUNS").map_or(usual, |runs| runs.parse().unwrap())
}

/// The same thousand people either answer every question as a pilot, or take a survey that learns. Other people then
/// take the version that is live.
#[test]
#[ignore = "needs the public data sets"]
fn learning_nears_a_full_pilot() {
    println!("\n| Data | Error with a full pilot | Learned | Ratio | Worst run | Ratio of squares | Versions |");
    let mut failures = Vec::new();
    for name in NAMES {
        let table = read(name);
        let run = |seed| {
            let mut rows = all(&table);
            rows.shuffle(&mut stream(seed, 0));
            let people = table.select(&rows[..RESPONDENTS]);
            let others = table.select(&rows[RESPONDENTS..rows.len().min(3 * RESPONDENTS)]);
            let piloted = Field::with_pilot(survey_for(&table, ""), people.clone());
            let mut field = Field::new(survey_for(&table, LEARN));
            field.interview(&people);
            let versions = field.refits.iter().filter(|refit| refit.verdict == Verdict::Better).count();
            [error(piloted.live(), &others).sqrt(), error(field.live(), &others).sqrt(), versions as f64]
        };
        let found: Vec<_> = (0..runs(10)).into_par_iter().map(run).collect();
        let [piloted, learned, versions] = [0, 1, 2].map(|figure| mean(found.iter().map(|run| run[figure])));
        let worst = found.iter().map(|run| run[1] / run[0]).fold(0.0, f64::max);
        let ratio = learned / piloted;
        println!(
            "| {name} | {piloted:.4} | {learned:.4} | {ratio:.3} | {worst:.3} | {:.3} | {versions:.1} |",
            ratio * ratio
        );
        failures.extend((["cces12", "bfi"].contains(&name) && ratio * ratio > 1.05).then_some(name));
    }
    assert!(failures.is_empty(), "{failures:?}");
}

/// On every third question, the chance that an answer moves up a step grows from none to six in ten over the field.
fn chance_of_moving(item: usize, respondent: usize) -> f64 {
    if item.is_multiple_of(3) { 0.6 * respondent as f64 / RESPONDENTS as f64 } else { 0.0 }
}

fn moved(survey: &Survey, item: usize, code: f64) -> f64 {
    code + f64::from(survey.bank[item].accepts(code + 1.0))
}

fn drifting(survey: &Survey, table: &Sample, seed: u64) -> Sample {
    let mut people = table.select(&resample(table.len(), RESPONDENTS, seed));
    let mut random = stream(seed, 1);
    for (place, code) in people.answers.iter_mut().enumerate() {
        let item = place % people.width;
        if random.random::<f64>() < chance_of_moving(item, place / people.width) {
            *code = moved(survey, item, *code);
        }
    }
    people
}

/// The population's mean of an outcome, averaged over the field.
fn truth(survey: &Survey, table: &Sample, item: usize, outcome: impl Fn(f64) -> f64) -> f64 {
    let chance = mean((0..RESPONDENTS).map(|respondent| chance_of_moving(item, respondent)));
    let codes = column(table, item).filter(|code| !code.is_nan());
    mean(codes.map(|code| (1.0 - chance) * outcome(code) + chance * outcome(moved(survey, item, code))))
}

fn covered(estimate: Option<&Estimate>, truth: f64) -> f64 {
    estimate.filter(|one| one.has_interval()).map_or(f64::NAN, |one| (one.low <= truth && truth <= one.high).into())
}

#[test]
#[ignore = "needs the public data sets"]
fn intervals_cover_across_learned_versions() {
    println!("\n| Data | Means | Drifting means | Shares | Withheld |");
    let mut failures = Vec::new();
    for name in ["cces12", "bfi"] {
        let table = read(name);
        let survey = survey_for(&table, LEARN);
        let run = |seed| {
            let mut field = Field::new(survey.clone());
            field.interview(&drifting(&survey, &table, seed));
            Toplines::new(&field.dataset, &Request::default()).unwrap().groups.remove(0).toplines
        };
        let found: Vec<_> = (0..runs(40)).into_par_iter().map(run).collect();
        let mut means = Vec::new();
        let mut drifting = Vec::new();
        let mut shares = Vec::new();
        for (item, question) in survey.bank.iter().enumerate() {
            let true_mean = truth(&survey, &table, item, |code| code);
            let hits = found.iter().map(|all| covered(all[item].mean.as_ref(), true_mean));
            drifting.extend(hits.clone().filter(|_| chance_of_moving(item, RESPONDENTS) > 0.0));
            means.extend(hits);
            for (place, &option) in question.codes().iter().enumerate() {
                let true_share = truth(&survey, &table, item, |code| (code == option).into());
                shares.extend(found.iter().map(|all| covered(all[item].shares.get(place), true_share)));
            }
        }
        let withheld = mean(means.iter().map(|hit| hit.is_nan().into()));
        let rates = [means, drifting, shares].map(|hits| mean(hits.into_iter()));
        let shown = rates.map(|rate| format!("{:.1}%", 100.0 * rate)).join(" | ");
        println!("| {name} | {shown} | {:.1}% |", 100.0 * withheld);
        // The aim is 93% to 97%, and so few surveys measure that to about a point.
        failures.extend((!rates.iter().all(|rate| (0.92..=0.98).contains(rate))).then_some(name));
    }
    assert!(failures.is_empty(), "{failures:?}");
}
