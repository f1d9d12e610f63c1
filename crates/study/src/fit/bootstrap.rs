//! Draws of the model's parameters, by refitting under random weights (the Bayesian bootstrap).

use super::chains::Chains;
use super::covariates::Predictors;
use super::{Options, Templates, cells, check_size, rank_ceiling, templates};
use crate::error::{Error, Result};
use crate::sample::Sample;
use crate::survey::Survey;
use askfew_engine::{Item, stream};
use askfew_fit::{Marginal, start};
use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::Gamma;
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

/// A draw is only as good as its distance from the centre, which is random. Once steps are this share of that
/// distance, more of them change it by about one per cent.
const DRAW_TOLERANCE: f64 = 0.03;

/// Models in which the survey's covariates act on each question directly.
pub(crate) struct Draws {
    pub rank: usize,
    pub chains: Chains,
    /// Each item's loadings are on the factors, then on the predictors.
    pub models: Vec<Vec<Item>>,
    /// A column for each of the sample's rows that has an answer.
    pub predictors: DMatrix<f64>,
}

/// `worth` gives the number of respondents that a row of the sample counts for.
pub(crate) fn draws(
    survey: &Survey,
    sample: &Sample,
    worth: impl Fn(usize) -> f64,
    count: usize,
    options: Options,
) -> Result<Draws> {
    let Templates { items, free_answers } = templates(survey, sample, options.collected_with);
    let chains = Chains::new(survey, &items).with_exclusive_boxes(survey);
    let cells = cells(&items, sample, &chains, &free_answers);
    let rank = check_size(survey, &cells, options.rank)?;
    let mut regressors = Predictors::new(survey, sample, &cells.rows).regressors;
    regressors.direct = true;
    let start = start(items, &cells, rank.unwrap_or(rank_ceiling(&cells)), options.collected_with, options.seed);
    let mut centre = Marginal::new(start, &cells, &regressors, None);
    centre.weights = cells.rows.iter().map(|&row| worth(row)).collect();
    centre.run(rank.is_none(), &|_| {}).ok_or(Error::Diverged)?;

    centre.relative_tolerance = DRAW_TOLERANCE;
    let started = AtomicUsize::new(0);
    let draw = |index: usize| {
        (options.progress)((started.fetch_add(1, Ordering::Relaxed) + 1) as f64 / (count + 1) as f64);
        let mut refit = centre.clone();
        let mut random = stream(options.seed, index as u64 + 1);
        // The sum of n exponential weights is gamma, which also serves for a fraction of a respondent.
        for weight in &mut refit.weights {
            *weight = random.sample(Gamma::new(*weight, 1.0).expect("a row's worth is positive"));
        }
        refit.run(false, &|_| {}).ok_or(Error::Diverged)?;
        Ok(refit.items)
    };
    let models = (0..count).into_par_iter().map(draw).collect::<Result<_>>()?;
    let rank = centre.shifts.ncols();
    Ok(Draws { rank, chains, models, predictors: regressors.values.remove_row(0) })
}
