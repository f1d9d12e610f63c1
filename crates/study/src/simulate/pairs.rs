//! Pairs of questions that go together more closely than the model says. Imputed answers are drawn from the model, so
//! a table completed with them understates such a pair's correlation.

use super::centred::{Centred, cross_products};
use super::folds::Folds;
use crate::replay::covariates_for;
use crate::spread::bonferroni;
use askfew_engine::{Bank, Normal, Prediction, stream};
use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::StandardNormal;

/// A smaller loss of correlation is not worth a warning.
pub const MIN_LOSS: f64 = 0.1;
/// With this many respondents drawn from the model, its correlations are good to about 0.01.
const DRAWS: usize = 3000;
/// Fewer who answered both say little of a correlation.
const MIN_RESPONDENTS: f64 = 30.0;

#[derive(Debug, Clone, Copy)]
pub struct Pair {
    /// Places in the bank.
    pub questions: [usize; 2],
    pub in_pilot: f64,
    pub by_model: f64,
}

impl Pair {
    fn loss(&self) -> f64 {
        self.in_pilot.signum() * (self.in_pilot - self.by_model)
    }
}

/// Among the ratings and numbers that apply to everyone, the worst first.
pub(super) fn understated(folds: &Folds) -> Vec<Pair> {
    let pilot = Centred::new(folds.items(), folds.pilot, &folds.rows);
    let products = cross_products(&pilot.values);
    let counts = cross_products(&pilot.is_answered);
    let observed = products.zip_map(&counts, |product, count| product / count);
    let implied = implied_covariances(folds);
    let correlation = |matrix: &DMatrix<f64>, a: usize, b: usize| {
        (matrix[(a, b)] / (matrix[(a, a)] * matrix[(b, b)]).sqrt()).clamp(-1.0, 1.0)
    };

    let is_plain = |&question: &usize| {
        folds.design.questions[question].coding.is_direct() && folds.survey.bank[question].show_if.is_none()
    };
    let plain: Vec<usize> = (0..folds.survey.bank.len()).filter(is_plain).collect();
    let by_chance = bonferroni(plain.len() * plain.len() / 2);
    let mut pairs = Vec::new();
    for (place, &later) in plain.iter().enumerate() {
        for &earlier in &plain[..place] {
            let questions = [earlier, later];
            let [a, b] = questions.map(|question| folds.item_ranges[question].start);
            let pair =
                Pair { questions, in_pilot: correlation(&observed, a, b), by_model: correlation(&implied, a, b) };
            let standard_error = (1.0 - pair.in_pilot.powi(2)) / counts[(a, b)].sqrt();
            let is_clear = pair.loss().min(pair.in_pilot.abs()) > MIN_LOSS.max(by_chance * standard_error);
            if is_clear && pair.by_model.is_finite() && counts[(a, b)] >= MIN_RESPONDENTS {
                pairs.push(pair);
            }
        }
    }
    pairs.sort_by(|a, b| b.loss().total_cmp(&a.loss()));
    pairs
}

/// The covariances of the items under the first refit, for people with the subjects' covariates.
fn implied_covariances(folds: &Folds) -> DMatrix<f64> {
    let bank = Bank::new(folds.models[0].clone(), folds.design.clone()).expect("the model was fitted to this survey");
    let mut random = stream(folds.seed, 2);
    let mut expected = DMatrix::<f64>::zeros(bank.items().len(), DRAWS);
    let mut own_variances = DVector::<f64>::zeros(bank.items().len());
    let mut prediction = Prediction::default();
    for (draw, subject) in folds.subjects.iter().cycle().take(DRAWS).enumerate() {
        let covariates = covariates_for(bank.model(), folds.survey, &folds.pilot.covariates[subject.row]);
        let prior = bank.posterior(&covariates, std::iter::empty());
        let noise = DVector::from_fn(prior.mean.len(), |_, _| random.sample::<f64, _>(StandardNormal));
        let factors = match prior.covariance.cholesky() {
            Some(root) => prior.mean + root.l() * noise,
            None => prior.mean,
        };
        for (index, item) in bank.items().iter().enumerate() {
            let mean = item.loadings.iter().zip(factors.iter()).map(|(loading, factor)| loading * factor).sum();
            item.predict_into(Normal { mean, variance: 0.0 }, &mut prediction);
            expected[(index, draw)] = prediction.mean;
            own_variances[index] += prediction.variance;
        }
    }
    let means = expected.column_mean();
    expected.column_iter_mut().for_each(|mut column| column -= &means);
    (cross_products(&expected) + DMatrix::from_diagonal(&own_variances)) / DRAWS as f64
}
