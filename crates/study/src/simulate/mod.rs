//! The design report: how short a survey can be, and what that costs. Every respondent is scored by a
//! model that was fitted without them.

mod advice;
mod centred;
mod choice;
mod choosing;
mod curves;
mod folds;
mod lengths;
mod metrics;
mod pairs;
mod plan;
mod player;
mod precision;
mod questions;
mod report;
mod scales;
mod short_form;
mod table;
mod trade;

pub use choice::{Choice, Form};
pub use curves::{Curve, Holdout};
pub use lengths::Lengths;
pub use metrics::{Calibration, Errors};
pub use pairs::Pair;
pub use plan::{Aim, Budget};
pub use precision::{Forecast, Precision};
pub use questions::QuestionResult;
pub use scales::{ScaleQuality, ScalesAtLength};
pub use short_form::{ShortForm, ShortFormResults};
pub use trade::Trade;

use crate::error::{Error, Result};
use crate::fit::Progress;
use crate::sample::Sample;
use crate::survey::Survey;
use askfew_engine::{Likelihood, Model, Target};
use folds::Folds;
use plan::Planner;

/// Unless told otherwise, a subgroup is one of this many of equal size.
const USUAL_SUBGROUPS: usize = 4;
/// The fixed short form and the scales are followed at least this far, and to twice the recommended length.
const MIN_COMPARED: usize = 20;

#[derive(Debug, Clone)]
pub struct Settings {
    pub rank: Option<usize>,
    pub seed: u64,
    pub holdout: Holdout,
    pub aim: Aim,
    /// By default, the survey's `minutes` if it has them. It takes the place of `keep` and `length`.
    pub budget: Option<Budget>,
    /// The share of the information to keep. By default, the length goes up to the knee of the curve.
    pub keep: Option<f64>,
    /// A length to study, in place of a recommendation.
    pub length: Option<usize>,
    /// The planned sample size.
    pub respondents: usize,
    /// The size of the subgroup to give margins for.
    pub subgroup: Option<usize>,
    /// The wanted margin of error on shares, such as 0.03.
    pub margin: Option<f64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rank: None,
            seed: 1,
            holdout: Holdout::Sparse,
            aim: Aim::default(),
            budget: None,
            subgroup: None,
            keep: None,
            length: None,
            respondents: 1000,
            margin: None,
        }
    }
}

impl Settings {
    /// The adaptive questions and checks that the budget allows, if there is one.
    fn room(&self, survey: &Survey, pilot: &Sample, model: Option<&Model>) -> Result<Option<usize>> {
        let is_length_given = self.length.is_some() || self.keep.is_some();
        let budget = self.budget.or(survey.adaptive.minutes.filter(|_| !is_length_given).map(Budget::Minutes));
        budget.map(|budget| budget.room(survey, pilot, model)).transpose()
    }

    pub fn subgroup_size(&self) -> usize {
        self.subgroup.unwrap_or(self.respondents.div_ceil(USUAL_SUBGROUPS))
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
    /// The survey as it was played: aimed as the settings say, and with no fixed short form.
    survey: Survey,
    pub pilot_rows: usize,
    pub training_rows: usize,
    pub scored_rows: usize,
    /// The rank of each refit.
    pub ranks: Vec<usize>,
    pub kept: Vec<Kept>,
    /// The number of adaptive questions that is studied: the recommended one, or the whole length if that is none.
    pub chosen: Kept,
    pub advised: Trade,
    /// Ways to divide as many questions, from the fewest checks up.
    pub trades: Vec<Trade>,
    pub scales: Vec<ScalesAtLength>,
    pub short_form: ShortFormResults,
    /// The pairs of questions whose correlation imputation would understate.
    pub pairs: Vec<Pair>,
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
        let survey = aimed(survey, settings.aim)?;
        let is_length_given = settings.length.is_some() || settings.keep.is_some();
        let room = settings.room(&survey, pilot, model)?;
        let folds = Folds::new(&survey, pilot, model, &settings, &|done| progress(0.55 * done))?;
        let mut kept = curves::kept(&folds, settings.length, settings.keep);
        progress(0.6);

        let length = choose(&kept, folds.open(), &settings).length;
        let subjects = folds.for_each_question(2 * room.unwrap_or(length));
        let mut planner = Planner::new(&folds, subjects, &settings);
        let advised = planner.recommend(room, length);
        let trades = planner.alternatives(&advised);
        let studied = if advised.length > 0 || is_length_given { advised.length } else { advised.total() };
        let chosen = curves::point_at(&folds, &mut kept, studied);
        progress(0.7);

        let compared = (2 * advised.total()).max(MIN_COMPARED).min(folds.open());
        let scale_lengths = curves::grid(compared.min(curves::MAX_LENGTH), studied).into_iter().skip(1).collect();
        let curves = curves::curves(&folds, settings.holdout, studied, &|done| progress(0.7 + 0.2 * done));
        let questions::Results { questions, calibration } = questions::results(&folds, studied);
        Ok(Self {
            pilot_rows: folds.rows.len(),
            training_rows: folds.training[0].len(),
            scored_rows: folds.subjects.len(),
            ranks: folds.models.iter().map(Model::rank).collect(),
            loadings: correlations(model.unwrap_or(&folds.models[0])),
            scales: scales::by_length(&folds, subjects, scale_lengths),
            short_form: ShortFormResults::new(&folds, subjects, compared),
            pairs: pairs::understated(&folds),
            survey,
            settings,
            kept,
            chosen,
            advised,
            trades,
            curves,
            questions,
            calibration,
        })
    }

    /// The recommended design's toplines at the planned sample size.
    pub fn precision(&self) -> Precision {
        self.advised.toplines.at(self.settings.respondents)
    }

    fn margin_of_whole_questionnaire(&self) -> f64 {
        self.advised.toplines.of_random_split(1.0).at(self.settings.respondents).margin
    }

    fn subgroup(&self) -> usize {
        self.settings.subgroup_size()
    }

    /// The recommendation as settings.
    pub fn choice(&self) -> Choice {
        let picks = self.short_form.questions.iter().take(self.advised.length);
        Choice {
            length: self.advised.length,
            checks: self.advised.checks,
            target: self.survey.adaptive.target,
            minutes: if let Some(Budget::Minutes(minutes)) = self.settings.budget { Some(minutes) } else { None },
            short_form: picks.map(|&question| self.survey.bank[question].id.clone()).collect(),
        }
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

/// The survey with the target that suits the aim. A short form that it has is set aside, to be chosen afresh.
fn aimed(survey: &Survey, aim: Aim) -> Result<Survey> {
    let mut survey = without_short_form(survey);
    survey.adaptive.target = match aim {
        Aim::Scales if survey.scales.is_empty() => return Err(Error::NoScales),
        Aim::Scales => Target::Scales,
        Aim::Individuals => Target::Questions,
        Aim::Toplines | Aim::Balance => survey.adaptive.target,
    };
    Ok(survey)
}

pub(crate) fn without_short_form(survey: &Survey) -> Survey {
    let mut survey = survey.clone();
    let listed = std::mem::take(&mut survey.adaptive.short_form);
    survey.bank.iter_mut().for_each(|question| question.always &= !listed.contains(&question.id));
    survey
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
