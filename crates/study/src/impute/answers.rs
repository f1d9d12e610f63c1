//! Random respondents and answers from a model.

use askfew_engine::{Item, Likelihood, Posterior, Stream};
use nalgebra::DVector;
use rand::RngExt;
use rand_distr::{Open01, StandardNormal};

/// A draw from the posterior. Entries past `rank` are known, and stay at their mean.
pub fn draw_factors(posterior: &Posterior, rank: usize, random: &mut Stream) -> DVector<f64> {
    let (mut factors, noise) = (posterior.mean.clone(), DVector::from_fn(rank, |_, _| random.sample(StandardNormal)));
    if let Some(root) = posterior.covariance.view((0, 0), (rank, rank)).cholesky() {
        factors.rows_mut(0, rank).gemv(1.0, &root.unpack(), &noise, 1.0);
    }
    factors
}

/// The answer of a respondent with these factors.
pub fn draw_answer(item: &Item, factors: &[f64], random: &mut Stream) -> f64 {
    let eta: f64 = item.loadings.iter().zip(factors).map(|(loading, factor)| loading * factor).sum();
    match &item.likelihood {
        Likelihood::Ordinal { cutpoints } => {
            let uniform: f64 = random.sample(Open01);
            let latent = eta + (uniform / (1.0 - uniform)).ln();
            item.codes[cutpoints.partition_point(|&cutpoint| cutpoint < latent)]
        }
        Likelihood::Gaussian { intercept, noise } => {
            let value = intercept + eta + noise.sqrt() * random.sample::<f64, _>(StandardNormal);
            let value = item.unscaled(value.clamp(-1.0, 1.0));
            let nearest = item.codes.iter().min_by(|a, b| (*a - value).abs().total_cmp(&(*b - value).abs()));
            *nearest.filter(|_| !item.continuous).unwrap_or(&value)
        }
    }
}
