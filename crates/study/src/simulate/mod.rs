//! The design report: how short a survey can be, and what that costs. Every respondent is scored by a
//! model that was fitted without them.

mod advice;
mod curves;
mod folds;
mod metrics;
mod player;
mod precision;
mod questions;
mod report;
mod table;

pub use curves::{Curve, Holdout};
pub use metrics::{Calibration, Errors};
pub use precision::{Advice, Trade};
pub use questions::QuestionResult;

use crate::error::Result;
use crate::fit::Progress;
use crate::sample::Sample;
use crate::survey::Survey;
use askfew_engine::{Likelihood, Model};
use folds::Folds;

#[derive(Debug, Clone)]
pub struct Settings {
    pub rank: Option<usize>,
    pub seed: u64,
    pub holdout: Holdout,
    /// The share of the information to keep. By default, the length goes up to the knee of the curve.
    pub keep: Option<f64>,
    /// A length to study, in place of a recommendation.
    pub length: Option<usize>,
    /// The planned sample size.
    pub respondents: usize,
    /// The wanted margin of error, as a share of a question's range.
    pub margin: Option<f64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rank: None,
            seed: 1,
            holdout: Holdout::Sparse,
            keep: None,
            length: None,
            respondents: 1000,
            margin: None,
        }
    }
}

/// How much a survey of some length knows of the whole table, with asked cells at no error.
#[derive(Debug, Clone, Copy)]
pub struct Kept {
    pub length: usize,
    pub error: f64,
    /// The share of the error before any answer that is gone.
    pub share: f64,
    pub share_at_random: f64,
}

#[derive(Debug)]
pub struct Simulation {
    pub settings: Settings,
    pub pilot_rows: usize,
    pub training_rows: usize,
    pub scored_rows: usize,
    /// The rank of each refit.
    pub ranks: Vec<usize>,
    pub kept: Vec<Kept>,
    /// The recommended number of adaptive questions.
    pub chosen: Kept,
    pub advice: Advice,
    pub trades: Vec<Trade>,
    /// The survey's own rule first, and random order second.
    pub curves: Vec<Curve>,
    pub questions: Vec<QuestionResult>,
    pub calibration: Calibration,
    /// For each item, its correlation with each factor.
    pub loadings: Vec<Vec<f64>>,
}

impl Simulation {
    /// `model` is the study's own, if it has one. Only its loadings and its times are used.
    pub fn run(
        survey: &Survey,
        pilot: &Sample,
        model: Option<&Model>,
        settings: Settings,
        progress: Progress,
    ) -> Result<Self> {
        let folds = Folds::new(survey, pilot, model, &settings, &|done| progress(0.6 * done))?;
        let kept = curves::kept(&folds, settings.length, settings.keep);
        let chosen = choose(&kept, folds.open(), &settings);
        progress(0.65);
        let curves = curves::curves(&folds, settings.holdout, chosen.length, &|done| progress(0.65 + 0.25 * done));
        let questions::Results { questions, calibration } = questions::results(&folds, chosen.length);
        let advice = precision::advise(&folds, chosen.length, &settings);
        let trades = precision::trades(&folds, chosen.length, advice.checks, settings.respondents);
        Ok(Self {
            pilot_rows: folds.pilot_rows,
            training_rows: folds.training_rows,
            scored_rows: folds.subjects.len(),
            ranks: folds.models.iter().map(Model::rank).collect(),
            loadings: correlations(model.unwrap_or(&folds.models[0])),
            settings,
            kept,
            chosen,
            advice,
            trades,
            curves,
            questions,
            calibration,
        })
    }

    /// The length at which random order is as accurate as `error`, if it gets there.
    pub fn needed_at_random(&self, error: f64) -> Option<f64> {
        let points: Vec<_> = self.curves[1].points.iter().map(|(length, at)| (*length as f64, at.squared())).collect();
        let reached = points.iter().position(|point| point.1 <= error)?;
        let (before, error_before) = points[reached.saturating_sub(1)];
        let (after, error_after) = points[reached];
        let overshoot = if reached == 0 { 0.0 } else { (error - error_after) / (error_before - error_after) };
        Some(after - (after - before) * overshoot)
    }
}

/// Past the knee, a question adds less than the average question of the whole questionnaire does.
fn choose(kept: &[Kept], open: usize, settings: &Settings) -> Kept {
    let lead = |point: &Kept| point.share - (1.0 - kept[0].share) * point.length as f64 / open.max(1) as f64;
    let chosen = match (settings.length, settings.keep) {
        (Some(length), _) => kept.iter().find(|point| point.length >= length),
        (_, Some(keep)) => kept.iter().find(|point| point.share >= keep),
        _ => kept.iter().skip(1).max_by(|a, b| lead(a).total_cmp(&lead(b))),
    };
    *chosen.unwrap_or(&kept[kept.len() - 1])
}

fn correlations(model: &Model) -> Vec<Vec<f64>> {
    let of_item = |item: &askfew_engine::Item| {
        let covariances =
            model.prior.covariance.iter().map(|row| row.iter().zip(&item.loadings).map(|(a, b)| a * b).sum());
        let covariances: Vec<f64> = covariances.collect();
        let shared: f64 = covariances.iter().zip(&item.loadings).map(|(a, b)| a * b).sum();
        let unique = match item.likelihood {
            Likelihood::Ordinal { .. } => std::f64::consts::PI.powi(2) / 3.0,
            Likelihood::Gaussian { noise, .. } => noise,
        };
        let correlation =
            |(f, covariance): (usize, &f64)| covariance / ((shared + unique) * model.prior.covariance[f][f]).sqrt();
        covariances.iter().enumerate().map(correlation).collect()
    };
    model.items.iter().map(of_item).collect()
}
