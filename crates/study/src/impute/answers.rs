//! Random respondents and answers from a model.

use crate::fit::Chains;
use askfew_engine::{Coding, Item, Likelihood, Posterior, Stream};
use nalgebra::DVector;
use rand::RngExt;
use rand_distr::{Open01, StandardNormal};
use std::ops::Range;

/// Draws one respondent's answers.
pub(super) struct Drawer<'a> {
    items: &'a [Item],
    chains: &'a Chains,
    factors: DVector<f64>,
    pub random: &'a mut Stream,
}

impl<'a> Drawer<'a> {
    /// Draws the factors from the posterior. The items' loadings go on past them, for the `predictors`.
    pub fn new(
        items: &'a [Item],
        chains: &'a Chains,
        posterior: &Posterior,
        predictors: &[f64],
        random: &'a mut Stream,
    ) -> Self {
        let mut factors = posterior.mean.clone();
        let noise = DVector::from_fn(factors.len(), |_, _| random.sample(StandardNormal));
        if let Some(root) = posterior.covariance.clone().cholesky() {
            factors.gemv(1.0, &root.unpack(), &noise, 1.0);
        }
        factors.extend(predictors.iter().copied());
        Self { items, chains, factors, random }
    }

    /// Writes an answer to one question into its `range` of the respondent's `codes`.
    pub fn answer(&mut self, coding: &Coding, range: Range<usize>, codes: &mut [f64]) {
        match coding {
            Coding::Direct => codes[range.start] = self.code(range.start),
            Coding::Choice(_) | Coding::Boxes(_) => {
                for item in self.chains.in_order(range) {
                    codes[item] = self.chains.forced(item, codes).unwrap_or_else(|| self.code(item));
                }
            }
            // Each option draws a place of its own. Sorting them, with ties broken at random, makes a ranking.
            Coding::Places(_) => {
                let mut drawn: Vec<_> =
                    range.map(|item| (item, self.code(item) + self.random.random::<f64>())).collect();
                drawn.sort_by(|a, b| a.1.total_cmp(&b.1));
                drawn.into_iter().zip(1..).for_each(|((item, _), place)| codes[item] = f64::from(place));
            }
        }
    }

    fn code(&mut self, item: usize) -> f64 {
        let item = &self.items[item];
        let eta: f64 =
            item.loadings.iter().zip(self.factors.as_slice()).map(|(loading, factor)| loading * factor).sum();
        match &item.likelihood {
            Likelihood::Ordinal { cutpoints } => {
                let uniform: f64 = self.random.sample(Open01);
                let latent = eta + (uniform / (1.0 - uniform)).ln();
                item.codes[cutpoints.partition_point(|&cutpoint| cutpoint < latent)]
            }
            Likelihood::Gaussian { intercept, noise } => {
                let value = intercept + eta + noise.sqrt() * self.random.sample::<f64, _>(StandardNormal);
                let value = item.unscaled(value.clamp(-1.0, 1.0));
                let nearest = item.codes.iter().min_by(|a, b| (*a - value).abs().total_cmp(&(*b - value).abs()));
                *nearest.filter(|_| !item.continuous).unwrap_or(&value)
            }
        }
    }
}
