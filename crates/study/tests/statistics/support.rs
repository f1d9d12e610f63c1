//! Known models, and respondents and fields drawn from them.

use askfew_engine::{Bank, CovariateValue, Design, Item, Likelihood, Model, stream};
use askfew_study::dataset::{Dataset, Plan};
use askfew_study::estimate::{Request, Toplines};
use askfew_study::fit::{Options, Provenance, fit};
use askfew_study::record::Record;
use askfew_study::replay::{Rehearsal, SampleRow, covariates_for, play, row_seed};
use askfew_study::sample::Sample;
use askfew_study::sheet::Sheet;
use askfew_study::survey::Survey;
use askfew_study::version::Version;
use rand::RngExt;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::Arc;

/// Questions q0, q1… with these codes. `settings` opens the file.
pub fn survey_of(codes: impl Iterator<Item = Vec<f64>>, settings: &str) -> Survey {
    let question = |(index, codes)| format!("\n[[question]]\nid = 'q{index}'\ntext = 'Q'\ncodes = {codes:?}\n");
    let source = settings.to_string() + &codes.enumerate().map(question).collect::<String>();
    parse(&source)
}

pub fn parse(source: &str) -> Survey {
    Survey::parse(source, "survey.toml".as_ref()).unwrap()
}

pub fn survey(model: &Model, settings: &str) -> Survey {
    survey_of(model.items.iter().map(|item| item.codes.clone()), settings)
}

/// Ordinal questions of two, four and five points, each leaning on one factor.
pub fn truth(count: usize, rank: usize) -> Model {
    let mut random = stream(11, 0);
    let item = |index: usize| {
        let mut loadings: Vec<f64> = (0..rank).map(|_| random.random_range(-0.4..0.4)).collect();
        loadings[index % rank] = random.random_range(1.0..2.2) * if index % 4 == 3 { -1.0 } else { 1.0 };
        let (points, centre) = ([5, 4, 5, 2, 5][index % 5], random.random_range(-0.8..0.8));
        let cutpoints = (1..points).map(|m| centre + 1.4 * (m as f64 - points as f64 / 2.0)).collect();
        let codes = (1..=points).map(f64::from).collect();
        Item::new(&format!("q{index}"), codes, loadings, Likelihood::Ordinal { cutpoints })
    };
    Model::standard((0..count).map(item).collect())
}

/// `push(row, item)` is added to that answer's `η`.
pub fn pushed(model: &Model, rows: usize, seed: u64, push: impl Fn(usize, usize) -> f64) -> Sample {
    let (mut random, mut answers) = (stream(seed, 7), Vec::new());
    for row in 0..rows {
        let factors: Vec<f64> = (0..model.rank()).map(|_| random.sample(StandardNormal)).collect();
        for (index, item) in model.items.iter().enumerate() {
            let eta = push(row, index) + item.loadings.iter().zip(&factors).map(|(a, b)| a * b).sum::<f64>();
            answers.push(match &item.likelihood {
                Likelihood::Gaussian { intercept, noise } => item.unscaled(
                    (intercept + eta + noise.sqrt() * random.sample::<f64, _>(StandardNormal)).clamp(-1.0, 1.0),
                ),
                Likelihood::Ordinal { cutpoints } => {
                    let uniform: f64 = random.random();
                    item.codes
                        [cutpoints.iter().filter(|&cutpoint| uniform > 1.0 / (1.0 + (eta - cutpoint).exp())).count()]
                }
            });
        }
    }
    Sample { width: model.items.len(), answers, covariates: vec![Vec::new(); rows] }
}

pub fn respondents(model: &Model, rows: usize, seed: u64) -> Sample {
    pushed(model, rows, seed, |_, _| 0.0)
}

pub fn blank(sample: &mut Sample, share: f64) {
    let mut random = stream(5, 0);
    sample.answers.iter_mut().filter(|_| random.random::<f64>() < share).for_each(|answer| *answer = f64::NAN);
}

pub fn fitted(survey: &Survey, sample: &Sample) -> Model {
    let fit = fit(survey, sample, Options::default()).unwrap();
    assert!(fit.converged);
    fit.model
}

/// Adds an interview for each of these rows, under one of the dataset's versions. `edit` gets the row and its record.
pub fn collect(
    dataset: &mut Dataset,
    version: usize,
    sample: &Sample,
    rows: &[usize],
    edit: impl Fn(usize, &mut Record) + Sync,
) {
    let (version, first) = (&dataset.versions[version], dataset.cases.len());
    let rehearsal = Rehearsal::new(version, |question| SampleRow::covers(&version.survey, question)).unwrap();
    let case = |(place, &row): (usize, &usize)| {
        let seed = (first + place) as u64;
        let mut record = rehearsal.record("", seed, row, &SampleRow { version, sample, row }).unwrap();
        edit(row, &mut record);
        dataset.case(record, 0, false)
    };
    let cases: Vec<_> = rows.par_iter().enumerate().map(case).collect();
    assert!(cases.iter().all(|case| case.version.is_some()));
    dataset.cases.extend(cases);
}

pub fn empty_dataset(survey: &Survey, model: Option<&Model>) -> Dataset {
    let mut dataset = Dataset::new(vec![Version::new(survey, model).unwrap()]);
    dataset.plan = Plan::of(survey);
    dataset
}

/// One interview for each row.
pub fn dataset(
    survey: &Survey,
    model: Option<&Model>,
    sample: &Sample,
    edit: impl Fn(usize, &mut Record) + Sync,
) -> Dataset {
    let mut dataset = empty_dataset(survey, model);
    collect(&mut dataset, 0, sample, &all(sample), edit);
    dataset
}

pub fn all(sample: &Sample) -> Vec<usize> {
    (0..sample.len()).collect()
}

pub fn resample(rows: usize, count: usize, seed: u64) -> Vec<usize> {
    let mut random = stream(seed, 3);
    (0..count).map(|_| random.random_range(0..rows)).collect()
}

pub fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) =
        values.filter(|value| !value.is_nan()).fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    sum / count
}

pub fn column(sample: &Sample, item: usize) -> impl Iterator<Item = f64> {
    (0..sample.len()).map(move |row| sample.row(row)[item])
}

/// The mean squared error over all answers on [-1, 1], after this many adaptive questions.
pub fn whole_error(survey: &Survey, model: &Model, sample: &Sample, length: usize) -> f64 {
    let bank = Arc::new(Bank::new(model.clone(), Design { length, checks: 0, ..Design::default() }).unwrap());
    let errors = |row: usize| {
        let covariates = covariates_for(bank.model(), survey, &sample.covariates[row]);
        let predictions = play(&bank, row_seed(1, row), &covariates, sample.row(row), &|_| true).predictions();
        let error =
            |(item, code): (usize, f64)| ((predictions[item].mean - code) / bank.items()[item].half_range()).powi(2);
        sample.answered(row).map(error).collect::<Vec<_>>()
    };
    mean((0..sample.len()).into_par_iter().flat_map(errors).collect::<Vec<_>>().into_iter())
}

pub fn given(value: impl ToString) -> CovariateValue {
    askfew_engine::CovariateValue::of_text(&value.to_string())
}

/// The pairs that are both known: their count, their correlation, and the slope of the second on the first with its variance.
pub fn regress(pairs: impl Iterator<Item = (f64, f64)>) -> [f64; 4] {
    let pairs: Vec<_> = pairs.filter(|(x, y)| !(x + y).is_nan()).collect();
    let (count, x, y) =
        (pairs.len() as f64, mean(pairs.iter().map(|pair| pair.0)), mean(pairs.iter().map(|pair| pair.1)));
    let sum = |term: &dyn Fn(f64, f64) -> f64| pairs.iter().map(|pair| term(pair.0 - x, pair.1 - y)).sum::<f64>();
    let (xx, xy, yy) = (sum(&|x, _| x * x), sum(&|x, y| x * y), sum(&|_, y| y * y));
    [count, xy / (xx * yy).sqrt(), xy / xx, (yy - xy * xy / xx) / (count - 2.0) / xx]
}

/// Rubin's rules on estimates and their variances: the pooled estimate, and the reach of its 95% interval.
pub fn pool(estimates: &[(f64, f64)]) -> (f64, f64) {
    use statrs::distribution::{ContinuousCDF, StudentsT};
    let (count, centre) = (estimates.len() as f64, mean(estimates.iter().map(|one| one.0)));
    let within = mean(estimates.iter().map(|one| one.1));
    let between =
        (1.0 + 1.0 / count) * estimates.iter().map(|one| (one.0 - centre).powi(2)).sum::<f64>() / (count - 1.0);
    let freedom = ((count - 1.0) * (1.0 + within / between).powi(2)).min(1000.0);
    (centre, StudentsT::new(0.0, 1.0, freedom).unwrap().inverse_cdf(0.975) * (within + between).sqrt())
}

/// A table's rows as its CSV has them, by heading.
pub fn rows(sheet: &Sheet) -> Vec<HashMap<String, String>> {
    let mut text = Vec::new();
    sheet.csv(&mut text).unwrap();
    csv::Reader::from_reader(&text[..]).deserialize().map(Result::unwrap).collect()
}

/// The questions that the report flags as having drifted.
pub fn drifted(dataset: &Dataset, provenance: &Provenance) -> Vec<usize> {
    let toplines = Toplines::new(dataset, &Request::default()).unwrap();
    let drifts = askfew_study::report::drifts(dataset, &toplines.groups[0].toplines, provenance);
    drifts.iter().filter(|drift| drift.is_clear).map(|drift| drift.question).collect()
}
