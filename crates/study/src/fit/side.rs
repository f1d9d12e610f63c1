//! Covariates as a regression on the factors.

use crate::error::{listed, quoted};
use crate::notice::{Notice, Subject};
use crate::outliers::plausible_range;
use crate::sample::Sample;
use crate::survey::{Survey, Usage};
use askfew_engine::{Covariate, Effect};
use indexmap::IndexMap;
use nalgebra::{DMatrix, DVector};
use std::ops::Range;

/// Rarer values teach little, and a model is public, so they stay out of it.
pub(crate) const MIN_SUBGROUP: usize = 5;
const MAX_SUBGROUPS: usize = 100;

/// Centred predictors for each row of the cells.
#[derive(Debug, Clone)]
pub(crate) struct Regressors {
    /// A column for each respondent. The first entry is the constant 1.
    pub values: DMatrix<f64>,
    /// The predictors that belong to each covariate, and so share one amount of shrinkage.
    pub blocks: Vec<Range<usize>>,
    /// Whether the predictors act on each question directly, instead of through the factors.
    pub direct: bool,
}

impl Regressors {
    /// Ridge regression of the factors, from `gram = Σ x xᵀ` and `cross = Σ x uᵀ`. Each block's penalty then
    /// moves towards what the spread of its coefficients implies.
    pub fn regress(&self, gram: &DMatrix<f64>, cross: &DMatrix<f64>, penalties: &mut DVector<f64>) -> DMatrix<f64> {
        let mut inverse = gram + DMatrix::from_diagonal(penalties);
        inverse.try_inverse_mut();
        let shifts = &inverse * cross;
        for block in self.blocks.iter().filter(|_| !self.direct) {
            let spread: f64 = block
                .clone()
                .map(|row| shifts.row(row).norm_squared() / shifts.ncols() as f64 + inverse[(row, row)])
                .sum();
            penalties.rows_range_mut(block.clone()).fill(block.len() as f64 / spread);
        }
        shifts
    }

    pub fn first_penalties(&self) -> DVector<f64> {
        DVector::from_fn(self.values.nrows(), |row, _| {
            if row == 0 {
                0.0
            } else if self.direct {
                1e-3
            } else {
                10.0
            }
        })
    }
}

/// A covariate's number in each row. An outlier counts as unknown, since it would flatten the slope for everyone.
pub(super) fn numbers(sample: &Sample, covariate: usize) -> Vec<Option<f64>> {
    let given = sample.covariates.iter().map(|row| row[covariate].number);
    let plausible = plausible_range(given.clone().flatten());
    given.map(|number| number.filter(|number| plausible.contains(number))).collect()
}

pub(super) fn outlier_notices(survey: &Survey, sample: &Sample) -> Vec<Notice> {
    let mut notices = Vec::new();
    for (index, covariate) in survey.covariates.iter().enumerate().filter(|(_, one)| one.usage != Usage::Subgroup) {
        let rows = sample.covariates.iter().zip(numbers(sample, index));
        let dropped = rows.filter(|(row, kept)| row[index].number.is_some() && kept.is_none());
        let dropped: Vec<_> = dropped.map(|(row, _)| quoted(&row[index].text)).collect();
        if !dropped.is_empty() {
            let (id, values) = (&covariate.id, listed(dropped));
            let text = format!(
                "The fit took these values of {id} as unknown, since they lie far beyond all others: {values}."
            );
            notices.push(Notice::warning(Subject::Variable(id.clone()), text));
        }
    }
    notices
}

pub(super) struct Side {
    pub regressors: Regressors,
    /// One for each block, with no shifts yet.
    covariates: Vec<Covariate>,
}

impl Side {
    pub fn new(survey: &Survey, sample: &Sample, rows: &[usize]) -> Self {
        let (mut predictors, mut blocks, mut covariates) = (vec![vec![1.0; rows.len()]], Vec::new(), Vec::new());
        for (index, covariate) in survey.covariates.iter().enumerate() {
            let values = || rows.iter().map(|&row| &sample.covariates[row][index]);
            let first = predictors.len();
            let effect = match covariate.usage {
                Usage::Answer => continue,
                Usage::Regression => {
                    let numbers = numbers(sample, index);
                    let known: Vec<_> = rows.iter().filter_map(|&row| numbers[row]).collect();
                    let centre = known.iter().sum::<f64>() / known.len() as f64;
                    let variance = known.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / known.len() as f64;
                    if known.len() < MIN_SUBGROUP || variance < 1e-12 {
                        continue;
                    }
                    // Holding values within three deviations keeps a typo from deciding a prediction.
                    let reach = 3.0 * variance.sqrt();
                    let (low, high) = (centre - reach, centre + reach);
                    let standard = |value: f64| (value.clamp(low, high) - centre) / variance.sqrt();
                    predictors.push(rows.iter().map(|&row| numbers[row].map_or(0.0, standard)).collect());
                    Effect::Regression { centre, variance, low, high, slopes: Vec::new() }
                }
                Usage::Subgroup => {
                    let mut counts = IndexMap::<String, (&str, usize)>::new();
                    for given in values().filter(|given| !given.text.is_empty()) {
                        counts.entry(given.text.to_ascii_lowercase()).or_insert((&given.text, 0)).1 += 1;
                    }
                    let mut levels: Vec<_> = counts.into_values().filter(|&(_, count)| count >= MIN_SUBGROUP).collect();
                    levels.sort_by_key(|&(level, count)| (std::cmp::Reverse(count), level));
                    levels.truncate(MAX_SUBGROUPS);
                    if levels.len() < 2 {
                        continue;
                    }
                    let total: usize = levels.iter().map(|(_, count)| count).sum();
                    let shares: Vec<_> = levels.iter().map(|&(_, count)| count as f64 / total as f64).collect();
                    let places: Vec<_> = values()
                        .map(|given| levels.iter().position(|(level, _)| level.eq_ignore_ascii_case(&given.text)))
                        .collect();
                    for (level, share) in shares.iter().enumerate() {
                        predictors.push(
                            places
                                .iter()
                                .map(|place| place.map_or(0.0, |place| f64::from(place == level) - share))
                                .collect(),
                        );
                    }
                    Effect::Subgroup {
                        levels: levels.iter().map(|(level, _)| level.to_string()).collect(),
                        shares,
                        shifts: Vec::new(),
                    }
                }
            };
            blocks.push(first..predictors.len());
            covariates.push(Covariate { id: covariate.id.clone(), effect });
        }
        let values = DMatrix::from_fn(predictors.len(), rows.len(), |predictor, row| predictors[predictor][row]);
        Self { regressors: Regressors { values, blocks, direct: false }, covariates }
    }

    /// The model's covariates, from a row of coefficients for each predictor.
    pub fn effects(mut self, coefficients: &DMatrix<f64>) -> Vec<Covariate> {
        for (covariate, block) in self.covariates.iter_mut().zip(self.regressors.blocks) {
            let rows = coefficients.rows_range(block);
            match &mut covariate.effect {
                Effect::Regression { variance, slopes, .. } => {
                    *slopes = rows.iter().map(|slope| slope / variance.sqrt()).collect()
                }
                Effect::Subgroup { shares, shifts, .. } => {
                    let mean = DVector::from_column_slice(shares).transpose() * rows;
                    *shifts = rows
                        .row_iter()
                        .map(|row| (row - &mean).iter().map(|shift| (shift * 1e4).round() / 1e4).collect())
                        .collect();
                }
                Effect::Answer(_) => {}
            }
        }
        self.covariates
    }
}
