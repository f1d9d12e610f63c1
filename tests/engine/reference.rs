//! The mathematics, written plainly and with no thought for speed.

use askfew_engine::{Item, Likelihood, Model, Posterior};
use nalgebra::{DMatrix, DVector};

pub fn sigmoid(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

pub fn prior(model: &Model) -> Posterior {
    let covariance = DMatrix::from_fn(model.rank(), model.rank(), |a, b| model.prior.covariance[a][b]);
    Posterior { mean: model.prior.mean.clone().into(), covariance }
}

pub fn loadings(item: &Item) -> DVector<f64> {
    item.loadings.clone().into()
}

/// The chance of an answer, or a multiple of its density, when `η` is known.
pub fn likelihood(item: &Item, code: f64, eta: f64) -> f64 {
    match &item.likelihood {
        Likelihood::Gaussian { intercept, noise } => {
            (-0.5 * (item.scaled(code) - intercept - eta).powi(2) / noise).exp()
        }
        Likelihood::Ordinal { cutpoints } => {
            let place = item.codes.iter().position(|&other| other == code).unwrap();
            let at_most = cutpoints.get(place).map_or(1.0, |cutpoint| sigmoid(cutpoint - eta));
            at_most - if place == 0 { 0.0 } else { sigmoid(cutpoints[place - 1] - eta) }
        }
    }
}

/// The probability of the answers, and the exact mean and covariance after them, summed over an even grid.
pub fn integrate(before: &Posterior, answers: &[(&Item, f64)]) -> (f64, Posterior) {
    let rank = before.mean.len();
    let (nodes, root) = ([2001usize, 161, 57][rank - 1], before.covariance.clone().cholesky().unwrap().unpack());
    let (mut all, mut mass) = (0.0, 0.0);
    let (mut mean, mut square) = (DVector::zeros(rank), DMatrix::zeros(rank, rank));
    for index in 0..nodes.pow(rank as u32) {
        let node = |axis: usize, _| 14.0 * ((index / nodes.pow(axis as u32) % nodes) as f64 / (nodes - 1) as f64 - 0.5);
        let standard = DVector::from_fn(rank, node);
        let (density, factors) = ((-0.5 * standard.norm_squared()).exp(), &before.mean + &root * standard);
        let chance = |&(item, code): &(&Item, f64)| likelihood(item, code, loadings(item).dot(&factors));
        let weight = density * answers.iter().map(chance).product::<f64>();
        (all, mass) = (all + density, mass + weight);
        square.ger(weight, &factors, &factors, 1.0);
        mean.axpy(weight, &factors, 1.0);
    }
    mean /= mass;
    (mass / all, Posterior { covariance: square / mass - &mean * mean.transpose(), mean })
}

/// The textbook posterior of Bayesian linear regression.
pub fn batch(before: &Posterior, answers: &[(&Item, f64)]) -> Posterior {
    let mut precision = before.covariance.clone().try_inverse().unwrap();
    let mut shift = &precision * &before.mean;
    for &(item, code) in answers {
        let Likelihood::Gaussian { intercept, noise } = item.likelihood else { panic!("only for Gaussian questions") };
        precision += loadings(item) * loadings(item).transpose() / noise;
        shift += loadings(item) * (item.scaled(code) - intercept) / noise;
    }
    let covariance = precision.try_inverse().unwrap();
    Posterior { mean: &covariance * shift, covariance }
}

pub fn distance(a: &Posterior, b: &Posterior) -> f64 {
    (&a.mean - &b.mean).amax().max((&a.covariance - &b.covariance).amax())
}

/// An answer's variance on [-1, 1], the slope of its mean, and its information, by finite differences of the
/// approximation that selection uses.
pub fn forecast(item: &Item, mean: f64, variance: f64) -> [f64; 3] {
    let cutpoints = match &item.likelihood {
        Likelihood::Gaussian { noise, .. } => return [variance + noise, 1.0, 1.0 / (variance + noise)],
        Likelihood::Ordinal { cutpoints } => cutpoints,
    };
    let flattening = (1.0 + std::f64::consts::PI * variance / 8.0).sqrt();
    let flat = super::banks::ordinal(&[], &cutpoints.iter().map(|cutpoint| cutpoint / flattening).collect::<Vec<_>>());
    let (mut first, mut second, mut slope, mut information) = (0.0, 0.0, 0.0, 0.0);
    for &code in &item.codes {
        let share = |shift: f64| likelihood(&flat, code, (mean + shift) / flattening);
        let (value, change) = (item.scaled(code), (share(1e-5) - share(-1e-5)) / 2e-5);
        (first, second) = (first + share(0.0) * value, second + share(0.0) * value * value);
        (slope, information) = (slope + change * value, information + change * change / share(0.0));
    }
    [second - first * first, slope, information]
}
