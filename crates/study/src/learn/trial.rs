//! Compares candidates with the present model.

use super::graft::graft;
use super::held_out::{HeldOut, item_means};
use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::fit::{self, Options, Progress};
use crate::sample::Sample;
use crate::survey::Survey;
use crate::version::{Version, usual_answers};
use askfew_engine::{Bank, Model};
use rayon::prelude::*;

const FOLDS: usize = 3;
/// With fewer new interviews that have checks, a comparison would be a toss of a coin.
const MIN_HELD_OUT: usize = 30;
/// More than this many add time, and no certainty that matters.
const MAX_HELD_OUT: usize = 5000;
/// The fewest answers with which a new question joins the model.
const MIN_ANSWERS: usize = 20;
/// A candidate that rests on fewer answers than the present model, as it may after a pilot, is probably worse. It
/// must win by this many standard errors, or one lucky draw in many refits would throw the pilot away.
const STANDARD_ERRORS: f64 = 2.5;

/// A model is mature once the usual question has this many answers. Sooner, it would keep choosing the questions that
/// chance first favoured, and never learn that others are better.
const MATURE_ANSWERS: f64 = 240.0;
/// A large bank does not wait for that beyond this many respondents.
const MATURE_RESPONDENTS: f64 = 750.0;

/// What the present model was fitted to.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Present {
    /// The field's first so many.
    pub interviews: usize,
    /// Over all items, a pilot's included.
    pub answers: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Candidate {
    /// A model fitted to the field alone.
    Refit,
    /// The present model, with its new questions fitted.
    Graft,
}

pub(crate) struct Comparison {
    pub candidate: Candidate,
    /// The share by which it lowers the squared error.
    pub gain: f64,
    pub is_better: bool,
}

pub(crate) struct Trial<'a> {
    survey: &'a Survey,
    dataset: &'a Dataset,
    sample: Sample,
    present: Present,
    held_out: Vec<HeldOut>,
    /// The places in the bank of the questions that the model does not know, and that now have enough answers.
    pub joining: Vec<usize>,
}

impl<'a> Trial<'a> {
    /// The dataset's current version has the present model. `unknown` are the questions that it is still to learn.
    pub fn new(survey: &'a Survey, dataset: &'a Dataset, present: Present, unknown: &[usize]) -> Self {
        let sample = dataset.sample();
        let model = dataset.versions[0].bank.model();
        let has_same_model: Vec<bool> = dataset.versions.iter().map(|version| version.bank.model() == model).collect();
        // Exclusions can bring a new interview forward, but no model has seen those that it served.
        let is_new = |&row: &usize| {
            dataset.cases[row].version.is_some_and(|version| row >= present.interviews || has_same_model[version])
        };
        let new = (0..sample.len()).rev().filter(is_new);
        let held_out = new.filter_map(|row| HeldOut::of(dataset, &sample, row, unknown)).take(MAX_HELD_OUT).collect();
        let mut trial = Self { survey, dataset, sample, present, held_out, joining: unknown.into() };
        trial.joining = unknown.iter().copied().filter(|&question| trial.answers_to(question) >= MIN_ANSWERS).collect();
        trial
    }

    fn current(&self) -> &Version {
        &self.dataset.versions[0]
    }

    pub fn answers_to(&self, question: usize) -> usize {
        let items = self.current().bank.items_of(question);
        let is_answered = |&row: &usize| self.sample.row(row)[items.clone()].iter().any(|code| !code.is_nan());
        (0..self.sample.len()).filter(is_answered).count()
    }

    /// How far the field has come towards what a model needs before it chooses the questions. None once it is there.
    pub fn maturity(&self) -> Option<f64> {
        let answers: Vec<_> = (0..self.survey.bank.len()).map(|question| self.answers_to(question)).collect();
        let respondents = (0..self.sample.len()).filter(|&row| self.sample.answered(row).next().is_some()).count();
        let maturity = (usual_answers(&answers) as f64 / MATURE_ANSWERS).max(respondents as f64 / MATURE_RESPONDENTS);
        (maturity < 1.0).then_some(maturity)
    }

    pub fn checks(&self) -> usize {
        self.held_out.iter().map(|interview| interview.questions.len()).sum()
    }

    /// The graft on all of the interviews.
    pub fn grafted(&self) -> Model {
        graft(self.dataset, &self.sample, &(0..self.sample.len()).collect::<Vec<_>>(), &self.joining)
    }

    /// The candidate that is better by most, or else the one that came nearest. None if the interviews are too few.
    pub fn best(&self, seed: u64, progress: Progress) -> Result<Option<Comparison>> {
        if self.held_out.len() < MIN_HELD_OUT {
            return Ok(None);
        }
        let present = self.present_errors();
        let mut comparisons = Vec::new();
        match self.refit_errors(seed, progress) {
            Ok(errors) => comparisons.push(self.compare(Candidate::Refit, &present, &errors)),
            Err(Error::PilotTooSmall { .. } | Error::RankTooHigh { .. } | Error::BankTooSmall) => {}
            Err(error) => return Err(error),
        }
        if !self.joining.is_empty() {
            let errors = self.errors(|_, rows| Ok(graft(self.dataset, &self.sample, rows, &self.joining)))?;
            comparisons.push(self.compare(Candidate::Graft, &present, &errors));
        }
        Ok(comparisons.into_iter().max_by(|a, b| a.is_better.cmp(&b.is_better).then(a.gain.total_cmp(&b.gain))))
    }

    fn fold(&self, fold: usize) -> Vec<&HeldOut> {
        self.held_out.iter().skip(fold).step_by(FOLDS).collect()
    }

    fn rows_outside(&self, fold: usize) -> Vec<usize> {
        let mut is_outside = vec![true; self.sample.len()];
        self.fold(fold).iter().for_each(|interview| is_outside[interview.row] = false);
        (0..self.sample.len()).filter(|&row| is_outside[row]).collect()
    }

    fn errors_in(&self, fold: usize, bank: &Bank) -> Vec<f64> {
        self.fold(fold).par_iter().map(|interview| interview.error(bank, self.dataset, &self.sample)).collect()
    }

    /// One for each held-out interview, fold by fold. `fit` gets a fold, and the rows outside it.
    fn errors(&self, fit: impl Fn(usize, &[usize]) -> Result<Model>) -> Result<Vec<f64>> {
        let mut errors = Vec::new();
        for fold in 0..FOLDS {
            let version = Version::new(self.survey, Some(&fit(fold, &self.rows_outside(fold))?))?;
            errors.extend(self.errors_in(fold, &version.bank));
        }
        Ok(errors)
    }

    fn refit_errors(&self, seed: u64, progress: Progress) -> Result<Vec<f64>> {
        self.errors(|fold, rows| {
            let progress = |done: f64| progress((fold as f64 + done) / FOLDS as f64);
            let options = Options { seed, progress: &progress, ..Options::default() };
            Ok(fit::fit(self.survey, &self.sample.select(rows), options)?.model)
        })
    }

    /// With no model yet, the one to beat is each question's mean. Any fit would beat a blind guess.
    fn present_errors(&self) -> Vec<f64> {
        let bank = &self.current().bank;
        let of_fold = |fold: usize| {
            if self.current().is_fitted() {
                return self.errors_in(fold, bank);
            }
            let means = item_means(bank, &self.sample, &self.rows_outside(fold));
            let predict = |question| means[bank.items_of(question)].to_vec();
            self.fold(fold).iter().map(|interview| interview.error_of(bank, &self.sample, predict)).collect()
        };
        (0..FOLDS).flat_map(of_fold).collect()
    }

    fn compare(&self, candidate: Candidate, present: &[f64], errors: &[f64]) -> Comparison {
        let savings: Vec<f64> = present.iter().zip(errors).map(|(old, new)| old - new).collect();
        let saving: f64 = savings.iter().sum();
        let mean = saving / savings.len() as f64;
        let standard_error = savings.iter().map(|one| (one - mean).powi(2)).sum::<f64>().sqrt();

        let field_answers = self.sample.answers.iter().filter(|code| !code.is_nan()).count() as f64;
        let is_doubtful = candidate == Candidate::Refit && field_answers < self.present.answers;
        let needed = if is_doubtful { STANDARD_ERRORS * standard_error } else { 0.0 };
        let gain = saving / present.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        Comparison { candidate, gain, is_better: saving > needed }
    }
}
