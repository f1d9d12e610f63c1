use crate::error::Error;
use serde::{Deserialize, Serialize};

/// The largest prior variance of `η`. No real question comes near it, and the integrals hold below it.
const MAX_VARIANCE: f64 = 1000.0;
const MAX_PARAMETER: f64 = 1e6;

/// What the model predicts: a rating or a number, or one option of a question that has an item for each.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    /// The possible answers in rising order, or the two ends of the range if `continuous`.
    pub codes: Vec<f64>,
    pub continuous: bool,
    pub loadings: Vec<f64>,
    pub likelihood: Likelihood,
    /// The chance that a respondent who is shown the question gives no answer.
    pub skip_rate: f64,
    /// For an option of an unordered choice, its place in the chain, from 0. The commonest comes first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<usize>,
    /// The median time that its question took in the field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<f64>,
}

/// How an answer depends on `η`, the dot product of the item's loadings and the respondent's factors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Likelihood {
    /// Ordered logit: `P(y ≤ m) = σ(cutpoints[m] − η)`.
    Ordinal { cutpoints: Vec<f64> },
    /// The answer on [-1, 1] is normal, with mean `intercept + η` and variance `noise`.
    Gaussian { intercept: f64, noise: f64 },
}

impl Item {
    pub fn new(id: &str, codes: Vec<f64>, loadings: Vec<f64>, likelihood: Likelihood) -> Self {
        Self {
            id: id.into(),
            codes,
            continuous: false,
            loadings,
            likelihood,
            skip_rate: 0.0,
            link: None,
            seconds: None,
        }
    }

    pub fn accepts(&self, code: f64) -> bool {
        if self.continuous { self.scaled(code).abs() <= 1.0 + 1e-12 } else { self.codes.contains(&code) }
    }

    /// The place of `code` among the codes.
    #[inline]
    pub fn category(&self, code: f64) -> usize {
        self.codes[..self.codes.len() - 1].iter().filter(|&&other| other < code).count()
    }

    /// Half the distance from the lowest code to the highest.
    #[inline]
    pub fn half_range(&self) -> f64 {
        0.5 * (self.codes[self.codes.len() - 1] - self.codes[0])
    }

    /// The answer on [-1, 1], where errors on different questions can be compared.
    #[inline]
    pub fn scaled(&self, code: f64) -> f64 {
        (code - self.codes[0]) / self.half_range() - 1.0
    }

    pub fn unscaled(&self, value: f64) -> f64 {
        self.codes[0] + (value + 1.0) * self.half_range()
    }

    /// `prior_variance` gives the variance of `η` for loadings of the right length.
    pub(crate) fn validate(&self, rank: usize, prior_variance: impl Fn(&[f64]) -> f64) -> Result<(), Error> {
        let fail = |cause| Err(Error::Item { id: self.id.clone(), cause });
        let rising = |values: &[f64]| values.windows(2).all(|pair| pair[1] - pair[0] > 1e-9);
        if self.codes.len() < 2 || !rising(&self.codes) || !self.codes.iter().all(|code| code.abs() < 1e15) {
            return fail("it needs two or more codes in rising order");
        }
        if self.loadings.len() != rank || !bounded(&self.loadings) {
            return fail("it needs one loading for each factor");
        }
        if prior_variance(&self.loadings) > MAX_VARIANCE {
            return fail("its loadings are too large");
        }
        if !(0.0..=1.0).contains(&self.skip_rate) {
            return fail("its skip rate must lie between 0 and 1");
        }
        match self.likelihood {
            Likelihood::Ordinal { cutpoints: ref cuts }
                if self.continuous || cuts.len() + 1 != self.codes.len() || !rising(cuts) || !bounded(cuts) =>
            {
                fail("it needs a rising cutpoint between each two codes")
            }
            Likelihood::Gaussian { intercept, noise } if !bounded(&[intercept, noise]) || noise < 1e-6 => {
                fail("it needs an intercept and a positive noise variance")
            }
            _ => Ok(()),
        }
    }
}

pub(crate) fn bounded(values: &[f64]) -> bool {
    values.iter().all(|value| value.abs() <= MAX_PARAMETER)
}
