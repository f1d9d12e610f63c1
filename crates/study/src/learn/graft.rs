//! Fits new questions to a model whose other questions stay as they are. A model from a large pilot can then take in
//! a question long before the field alone could give a better model.
//!
//! Each respondent's other answers give a normal belief about their factors. An item's loadings and cutpoints solve
//! the score equations of its answers under those beliefs, as in online calibration for adaptive tests.

use crate::dataset::Dataset;
use crate::fit::Chains;
use crate::sample::Sample;
use askfew_engine::{Item, Likelihood, Model, Posterior};
use nalgebra::{DMatrix, DVector};

const ITERATIONS: usize = 40;
/// The prior variance of `η` on the logit scale, shared among the factors. It is that of a typical survey question.
const ORDINAL_PRIOR_VARIANCE: f64 = 3.0;
/// The same for an answer on [-1, 1].
const GAUSSIAN_PRIOR_VARIANCE: f64 = 0.15;
/// Each code is taken to have this many more answers, so that no cutpoint is infinite and none coincide.
const PRIOR_ANSWERS: f64 = 0.5;
const MIN_CUTPOINT_GAP: f64 = 1e-3;
const MIN_NOISE: f64 = 1e-3;

struct Answer {
    code: f64,
    factors: Posterior,
}

/// The current version's model, with these questions fitted afresh to these rows of the dataset's sample.
pub(super) fn graft(dataset: &Dataset, sample: &Sample, rows: &[usize], questions: &[usize]) -> Model {
    let version = &dataset.versions[0];
    let bank = &version.bank;
    let chains = Chains::new(&version.survey, bank.items());
    let mut model = bank.model().clone();
    for item in questions.iter().flat_map(|&question| bank.items_of(question)) {
        let answer = |&row: &usize| {
            let code = sample.row(row)[item];
            if code.is_nan() || chains.forced(item, sample.row(row)).is_some() {
                return None;
            }
            let others = sample.answered(row).filter(|&(other, _)| bank.question_of(other) != bank.question_of(item));
            let covariates = dataset.covariates(&dataset.cases[row], bank.model());
            Some(Answer { code, factors: bank.posterior(&covariates, others) })
        };
        let answers: Vec<_> = rows.iter().filter_map(answer).collect();
        if !answers.is_empty() {
            calibrate(&mut model.items[item], &answers);
        }
    }
    model
}

fn calibrate(item: &mut Item, answers: &[Answer]) {
    for _ in 0..ITERATIONS {
        update_likelihood(item, answers);
        update_loadings(item, answers);
    }
    update_likelihood(item, answers);
}

/// One step of Newton's method.
fn update_loadings(item: &mut Item, answers: &[Answer]) {
    let rank = item.loadings.len();
    let prior_variance = match item.likelihood {
        Likelihood::Ordinal { .. } => ORDINAL_PRIOR_VARIANCE,
        Likelihood::Gaussian { .. } => GAUSSIAN_PRIOR_VARIANCE,
    };
    let precision = rank as f64 / prior_variance;
    let mut score = DVector::from_column_slice(&item.loadings) * -precision;
    let mut information = DMatrix::identity(rank, rank) * precision;
    for Answer { code, factors } in answers {
        let evidence = item.evidence(*code, factors.belief(&item.loadings));
        score += &factors.mean * evidence.slope;
        information.ger(evidence.curvature.max(0.0), &factors.mean, &factors.mean, 1.0);
    }
    let Some(factored) = information.cholesky() else { return };
    item.loadings.iter_mut().zip(&factored.solve(&score)).for_each(|(loading, step)| *loading += step);
}

/// Moves the cutpoints, or the intercept and the noise, so that the answers are predicted rightly on average.
fn update_likelihood(item: &mut Item, answers: &[Answer]) {
    let count = answers.len() as f64;
    let beliefs = answers.iter().map(|answer| answer.factors.belief(&item.loadings));
    item.likelihood = match &item.likelihood {
        Likelihood::Gaussian { .. } => {
            let residual = |answer: &Answer| item.scaled(answer.code) - answer.factors.belief(&item.loadings).mean;
            let intercept = answers.iter().map(residual).sum::<f64>() / count;
            let spread: f64 = answers.iter().map(|answer| (residual(answer) - intercept).powi(2)).sum();
            let explained: f64 = beliefs.map(|belief| belief.variance).sum();
            Likelihood::Gaussian { intercept, noise: ((spread - explained) / count).max(MIN_NOISE) }
        }
        Likelihood::Ordinal { cutpoints } => {
            let mut observed = vec![PRIOR_ANSWERS; item.codes.len()];
            answers.iter().for_each(|answer| observed[item.category(answer.code)] += 1.0);
            let mut expected = vec![f64::EPSILON; item.codes.len()];
            for belief in beliefs {
                expected.iter_mut().zip(item.predict(belief).shares).for_each(|(sum, share)| *sum += share);
            }
            let mut moved: Vec<f64> = Vec::new();
            for (below, cutpoint) in (1..).zip(cutpoints) {
                let least = moved.last().map_or(f64::NEG_INFINITY, |lower| lower + MIN_CUTPOINT_GAP);
                moved.push((cutpoint + log_odds(&observed, below) - log_odds(&expected, below)).max(least));
            }
            Likelihood::Ordinal { cutpoints: moved }
        }
    };
}

/// Of an answer being among the first `below` codes.
fn log_odds(counts: &[f64], below: usize) -> f64 {
    (counts[..below].iter().sum::<f64>() / counts[below..].iter().sum::<f64>()).ln()
}
