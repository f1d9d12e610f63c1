use super::{NAMES, first, halves, read, survey_for};
use crate::support::{collect, column, empty_dataset, fitted, mean, resample};
use askfew_engine::{Model, stream};
use askfew_study::estimate::{Estimate, Estimator, Topline};
use askfew_study::sample::Sample;
use askfew_study::survey::Survey;
use rand::RngExt;
use rayon::prelude::*;

const SURVEYS: u64 = 1000;
/// Surveys are drawn from this many played interviews. The pool's own luck costs a little coverage.
const POOL: usize = 80_000;
const SIZES: [usize; 2] = [300, 2000];

/// On every fifth question, four answers in ten move up a step.
fn shifted(survey: &Survey, people: &Sample) -> Sample {
    let (mut people, mut random) = (people.clone(), stream(1, 0));
    for (place, code) in people.answers.iter_mut().enumerate().filter(|(place, _)| place % people.width % 5 == 0) {
        *code += f64::from(survey.bank[place % people.width].accepts(*code + 1.0) && random.random::<f64>() < 0.4);
    }
    people
}

/// For each size, the toplines of each survey.
fn surveys(survey: &Survey, model: Option<&Model>, people: &Sample, count: u64) -> [Vec<Vec<Topline>>; 2] {
    let mut dataset = empty_dataset(survey, model);
    let rows: Vec<_> = (0..people.len() * POOL.div_ceil(people.len())).map(|place| place % people.len()).collect();
    collect(&mut dataset, 0, people, &rows[..if count < SURVEYS { 20_000 } else { rows.len() }], |_, _| {});
    let estimator = Estimator::with_memory(&dataset, usize::MAX);
    SIZES.map(|size| {
        let cases =
            |seed| resample(dataset.cases.len(), size, seed).into_iter().map(|case| (case, 1.0)).collect::<Vec<_>>();
        (0..count).into_par_iter().map(|seed| estimator.toplines(&cases(seed))).collect()
    })
}

fn covered(estimate: Option<&Estimate>, truth: f64) -> f64 {
    estimate.filter(|one| one.has_interval()).map_or(f64::NAN, |one| (one.low <= truth && truth <= one.high).into())
}

/// Each question's mean width of interval, on [-1, 1].
fn widths(survey: &Survey, found: &[Vec<Topline>]) -> Vec<f64> {
    let width = |(item, question): (usize, &askfew_study::survey::Question)| {
        2.0 * mean(found.iter().filter_map(|all| all[item].mean).map(|one| one.high - one.low))
            / (question.codes().len() - 1) as f64
    };
    survey.bank.iter().enumerate().map(width).collect()
}

#[test]
#[ignore = "needs the public data sets"]
fn intervals_cover() {
    println!(
        "\n| Data | Shift | Respondents | Means | Worst mean | Shares | Shares under 5% | Withheld | Width | Against a random split |"
    );
    let mut failures = Vec::new();
    for name in NAMES {
        let table = read(name);
        let (survey, [pilot, people]) = (survey_for(&table, ""), halves(&table));
        let model = fitted(&survey, &first(&pilot, 5000));
        for (shift, people) in [("no", people.clone()), ("yes", shifted(&survey, &people))] {
            let split = surveys(&survey, None, &people, 50);
            for ((size, found), split) in
                SIZES.into_iter().zip(surveys(&survey, Some(&model), &people, SURVEYS)).zip(split)
            {
                let (mut means, mut shares, mut rare, mut worst) = (Vec::new(), Vec::new(), Vec::new(), 1.0f64);
                for (item, question) in survey.bank.iter().enumerate() {
                    let truth = mean(column(&people, item));
                    let hits: Vec<_> = found.iter().map(|all| covered(all[item].mean.as_ref(), truth)).collect();
                    if hits.iter().filter(|hit| !hit.is_nan()).count() >= 200 {
                        worst = worst.min(mean(hits.iter().copied()));
                    }
                    means.extend(hits);
                    for (place, &code) in question.codes().iter().enumerate() {
                        let truth = mean(column(&people, item).filter(|y| !y.is_nan()).map(|y| (y == code).into()));
                        let hits = found.iter().map(|all| covered(all[item].shares.get(place), truth));
                        rare.extend(hits.clone().filter(|_| truth < 0.05));
                        shares.extend(hits);
                    }
                }
                let withheld = mean(means.iter().map(|hit| hit.is_nan().into()));
                let [means, shares, rare] = [means, shares, rare].map(|hits| mean(hits.into_iter()));
                let (own, split) = (widths(&survey, &found), widths(&survey, &split));
                let (width, ratio) =
                    (mean(own.iter().copied()), mean(own.iter().zip(split).map(|(own, split)| own / split)));
                let rates =
                    [means, worst, shares, rare, withheld].map(|rate| format!("{:.1}%", 100.0 * rate)).join(" | ");
                println!("| {name} | {shift} | {size} | {rates} | {width:.3} | {ratio:.2} |");
                // Written so that NaN fails. Only the rare shares may have none, and only in a small survey.
                let covers = (0.93..0.98).contains(&means) && (0.93..0.98).contains(&shares);
                let large_enough = withheld < 0.1 && worst >= 0.88 && rare >= 0.9;
                if !covers || rare < 0.9 || (size == 2000 && !large_enough) {
                    failures.push((name, shift, size));
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
#[ignore = "needs the public data sets"]
fn checks_that_predict_each_other_narrow_a_random_split() {
    println!("\n| Data | Means covered | Width against a plain random split |");
    let mut failures = Vec::new();
    for name in NAMES {
        let table = read(name);
        let survey = survey_for(&table, "[adaptive]\nlength = 0\nchecks = 10");
        let [pilot, people] = halves(&table);
        let model = fitted(&survey, &first(&pilot, 1000));
        let rows = resample(people.len(), 50_000, 0);
        let [predicted, plain] = [Some(&model), None].map(|model| {
            let mut dataset = empty_dataset(&survey, model);
            collect(&mut dataset, 0, &people, &rows, |_, _| {});
            let estimator = Estimator::new(&dataset);
            let cases: Vec<_> = (0..rows.len()).map(|case| (case, 1.0)).collect();
            cases.chunks(500).map(|cases| estimator.toplines(cases)).collect::<Vec<_>>()
        });
        let hits = (0..table.width).flat_map(|item| {
            let truth = mean(column(&people, item));
            predicted.iter().map(move |all| covered(all[item].mean.as_ref(), truth))
        });
        let coverage = mean(hits);
        let ratio =
            mean(widths(&survey, &predicted).iter().zip(widths(&survey, &plain)).map(|(own, plain)| own / plain));
        println!("| {name} | {:.1}% | {ratio:.2} |", 100.0 * coverage);
        failures.extend((!((0.93..0.98).contains(&coverage) && ratio < 1.0)).then_some(name));
    }
    assert!(failures.is_empty(), "{failures:?}");
}
