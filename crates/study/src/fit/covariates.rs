//! Covariates as a regression on the factors.

use crate::error::{listed, quoted};
use crate::notice::{Notice, Subject};
use crate::outliers::plausible_range;
use crate::sample::Sample;
use crate::survey::{Survey, Usage};
use askfew_engine::{Covariate, Effect};
use askfew_fit::Regressors;
use indexmap::IndexMap;
use nalgebra::{DMatrix, DVector};

/// Rarer values teach little, and a model is public, so they stay out of it.
pub(crate) const MIN_SUBGROUP: usize = 5;
const MAX_SUBGROUPS: usize = 100;
/// Holding a number within this many standard deviations keeps a typo from deciding a prediction.
const MAX_DEVIATIONS: f64 = 3.0;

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
            let id = &covariate.id;
            let values = listed(dropped);
            let text = format!(
                "The fit took these values of {id} as unknown, since they lie far beyond all others: {values}."
            );
            notices.push(Notice::warning(Subject::Variable(id.clone()), text));
        }
    }
    notices
}

/// The survey's covariates as predictors, and what turns their coefficients into a model's effects.
pub(super) struct Predictors {
    pub regressors: Regressors,
    /// One for each block, with no shifts yet.
    covariates: Vec<Covariate>,
}

/// One covariate's predictors, each with a value for each row, and its effect with no coefficients yet.
struct Block {
    predictors: Vec<Vec<f64>>,
    effect: Effect,
}

/// A number, standardised. None if it hardly varies, or few have it.
fn regression_block(numbers: Vec<Option<f64>>) -> Option<Block> {
    let known: Vec<f64> = numbers.iter().flatten().copied().collect();
    let centre = known.iter().sum::<f64>() / known.len() as f64;
    let variance = known.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / known.len() as f64;
    if known.len() < MIN_SUBGROUP || variance < 1e-12 {
        return None;
    }
    let low = centre - MAX_DEVIATIONS * variance.sqrt();
    let high = centre + MAX_DEVIATIONS * variance.sqrt();
    let standardised = |value: f64| (value.clamp(low, high) - centre) / variance.sqrt();
    Some(Block {
        predictors: vec![numbers.into_iter().map(|number| number.map_or(0.0, standardised)).collect()],
        effect: Effect::Regression { centre, variance, low, high, slopes: Vec::new() },
    })
}

/// A centred indicator for each value that enough people have. None with fewer than two.
fn subgroup_block(texts: Vec<&str>) -> Option<Block> {
    let mut counts = IndexMap::<String, (&str, usize)>::new();
    for &text in texts.iter().filter(|text| !text.is_empty()) {
        counts.entry(text.to_ascii_lowercase()).or_insert((text, 0)).1 += 1;
    }
    let mut counted: Vec<_> = counts.into_values().filter(|&(_, count)| count >= MIN_SUBGROUP).collect();
    counted.sort_by_key(|&(level, count)| (std::cmp::Reverse(count), level));
    counted.truncate(MAX_SUBGROUPS);
    if counted.len() < 2 {
        return None;
    }
    let total: usize = counted.iter().map(|(_, count)| count).sum();
    let shares: Vec<_> = counted.iter().map(|&(_, count)| count as f64 / total as f64).collect();
    let levels: Vec<_> = counted.iter().map(|(level, _)| level.to_string()).collect();
    let places: Vec<_> =
        texts.iter().map(|text| levels.iter().position(|level| level.eq_ignore_ascii_case(text))).collect();
    let indicator = |(level, share): (usize, &f64)| {
        places.iter().map(|place| place.map_or(0.0, |place| f64::from(place == level) - share)).collect()
    };
    let predictors = shares.iter().enumerate().map(indicator).collect();
    Some(Block { predictors, effect: Effect::Subgroup { levels, shares, shifts: Vec::new() } })
}

impl Predictors {
    pub fn new(survey: &Survey, sample: &Sample, rows: &[usize]) -> Self {
        let mut predictors = vec![vec![1.0; rows.len()]];
        let mut blocks = Vec::new();
        let mut covariates = Vec::new();
        for (index, covariate) in survey.covariates.iter().enumerate() {
            let block = match covariate.usage {
                Usage::Answer => None,
                Usage::Regression => {
                    let numbers = numbers(sample, index);
                    regression_block(rows.iter().map(|&row| numbers[row]).collect())
                }
                Usage::Subgroup => {
                    subgroup_block(rows.iter().map(|&row| &*sample.covariates[row][index].text).collect())
                }
            };
            let Some(block) = block else { continue };
            blocks.push(predictors.len()..predictors.len() + block.predictors.len());
            predictors.extend(block.predictors);
            covariates.push(Covariate { id: covariate.id.clone(), effect: block.effect });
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
