//! Random banks and respondents.

use askfew_engine::{Bank, Design, Interview, Item, Likelihood, Model, Stream, stream};
use proptest::test_runner::{Config, RngSeed};
use rand::RngExt;
use std::sync::Arc;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mix {
    Ordinal,
    Gaussian,
    Both,
}

pub fn ordinal(loadings: &[f64], cutpoints: &[f64]) -> Item {
    let codes = (1..=cutpoints.len() + 1).map(|code| code as f64).collect();
    Item::new("q", codes, loadings.into(), Likelihood::Ordinal { cutpoints: cutpoints.into() })
}

pub fn item(rank: usize, mix: Mix, random: &mut Stream) -> Item {
    let reach = 3.0 / (rank as f64).sqrt();
    let loadings: Vec<f64> = (0..rank).map(|_| random.random_range(-reach..reach)).collect();
    let mut cutpoint = random.random_range(-3.0..0.0);
    let mut next = |_| {
        cutpoint += random.random_range(0.2..1.5);
        cutpoint
    };
    let cutpoints: Vec<f64> = (0..1 + loadings[0].to_bits() % 6).map(&mut next).collect();
    let mut item = ordinal(&loadings, &cutpoints);
    if mix == Mix::Gaussian || (mix == Mix::Both && random.random()) {
        item.loadings.iter_mut().for_each(|loading| *loading *= 0.25);
        item.likelihood =
            Likelihood::Gaussian { intercept: random.random_range(-0.3..0.3), noise: random.random_range(0.1..0.6) };
    }
    item
}

/// Its prior has a mean and correlated factors.
pub fn model(seed: u64, count: usize, rank: usize, mix: Mix) -> Model {
    let mut random = stream(seed, 0);
    let items = (0..count).map(|index| Item { id: format!("q{index}"), ..item(rank, mix, &mut random) }).collect();
    let mut model = Model::standard(items);
    let shared: Vec<f64> = (0..rank).map(|_| random.random_range(-0.7..0.7)).collect();
    for (a, row) in model.prior.covariance.iter_mut().enumerate() {
        row.iter_mut().zip(&shared).for_each(|(entry, b)| *entry += shared[a] * b);
        row[a] -= random.random_range(0.0..0.5);
        model.prior.mean[a] = random.random_range(-0.5..0.5);
    }
    model
}

pub fn bank(model: Model, design: Design) -> Arc<Bank> {
    Bank::new(model, design).unwrap().into()
}

pub fn answers(model: &Model, seed: u64) -> Vec<f64> {
    let mut random = stream(seed, 1);
    model.items.iter().map(|item| item.codes[random.random_range(0..item.codes.len())]).collect()
}

/// NaN is a skip.
pub fn finish(mut interview: Interview, answers: &[f64]) -> Interview {
    while let Some(item) = interview.next_page().first().map(|step| step.question) {
        interview.respond(item, &[answers[item]]).unwrap();
    }
    interview
}

pub fn play(bank: &Arc<Bank>, seed: u64, answers: &[f64]) -> Interview {
    finish(Interview::new(bank.clone(), seed, &[]), answers)
}

pub fn order(interview: &Interview) -> Vec<usize> {
    interview.steps().iter().map(|step| step.question).collect()
}
