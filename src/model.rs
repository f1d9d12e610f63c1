use crate::covariate::Covariate;
use crate::error::Error;
use crate::item::{Item, bounded};
use crate::posterior::Posterior;
use nalgebra::{DMatrix, DVector};
use serde::{Deserialize, Serialize};

pub const MAX_RANK: usize = 64;

/// A fitted factor model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub prior: Prior,
    pub items: Vec<Item>,
    pub covariates: Vec<Covariate>,
}

/// The normal distribution of respondents' factors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Prior {
    pub mean: Vec<f64>,
    pub covariance: Vec<Vec<f64>>,
}

impl Model {
    /// A model with a standard normal prior and no covariates.
    pub fn standard(items: Vec<Item>) -> Self {
        let rank = items.first().map_or(0, |item| item.loadings.len());
        let covariance = (0..rank).map(|a| (0..rank).map(|b| f64::from(a == b)).collect()).collect();
        Self { prior: Prior { mean: vec![0.0; rank], covariance }, items, covariates: Vec::new() }
    }

    pub fn rank(&self) -> usize {
        self.prior.mean.len()
    }

    /// Checks everything that the arithmetic relies on, and returns the prior.
    pub(crate) fn validate(&self) -> Result<Posterior, Error> {
        let (rank, Prior { mean, covariance }) = (self.rank(), &self.prior);
        let sound = |row: &Vec<f64>| row.len() == rank && bounded(row);
        if rank > MAX_RANK || !bounded(mean) || covariance.len() != rank || !covariance.iter().all(sound) {
            return Err(Error::Prior);
        }
        let covariance = DMatrix::from_fn(rank, rank, |a, b| covariance[a.max(b)][a.min(b)]);
        covariance.clone().cholesky().ok_or(Error::Prior)?;
        let prior = Posterior { mean: DVector::from_column_slice(mean), covariance };
        self.items.iter().try_for_each(|item| prior.admits(item))?;
        self.covariates.iter().try_for_each(|covariate| covariate.validate(&prior))?;
        Ok(prior)
    }
}
