//! Cross-validation: each fifth of the pilot is played against a model fitted to the rest.

use super::Settings;
use crate::error::{Error, Result};
use crate::fit::{MIN_ROWS, Options, Progress, fit, item_ranges};
use crate::sample::Sample;
use crate::survey::{Fitting, Method, Survey};
use askfew_engine::{Design, Item, Model, Rule, Step, stream};
use rand::seq::SliceRandom;
use rayon::prelude::*;
use std::ops::Range;
use std::sync::{Mutex, OnceLock};

pub const FOLDS: usize = 5;
/// More answers than this hardly improve a model, and only slow the report.
const TRAINING_ANSWERS: usize = 200_000;
const MIN_TRAINING_ROWS: usize = 2000;
const MAX_SUBJECTS: usize = 4000;
/// Roughly the multiplications that one pass over the subjects may take.
const PASS_BUDGET: usize = 1_000_000_000;
/// What predicting an item costs besides the `rank²` for its variance, in multiplications.
const PREDICTION_COST: usize = 150;
/// Sums are always split this many ways, so that the number of threads changes nothing.
const PARTS: usize = 16;
/// A figure for one question needs respondents, and one for the whole bank only answers.
const MIN_SUBJECTS: usize = 250;
const FEWEST_SUBJECTS: usize = 50;
const MIN_ANSWERS: usize = 30_000;

/// A respondent who is scored.
#[derive(Debug, Clone, Copy)]
pub(super) struct Subject {
    pub row: usize,
    pub fold: usize,
    /// Its place among the subjects.
    pub place: usize,
}

/// What has been worked out of a subject, which every design would otherwise work out again.
#[derive(Debug, Default)]
pub(super) struct Memo {
    /// The longest run of steps before the checks that the survey's own rule has taken.
    pub path: Mutex<Vec<Step>>,
    /// The sum of squared errors before any answer.
    pub error_before: OnceLock<f64>,
}

pub(super) struct Folds<'a> {
    pub survey: &'a Survey,
    pub pilot: &'a Sample,
    /// The survey's design, with no checks, no early stop and no limit of time.
    pub design: Design,
    pub models: Vec<Model>,
    /// The same folds fitted as Zhang et al. do.
    pub paper_models: Vec<Model>,
    /// In random order, so that any prefix is a fair sample.
    pub subjects: Vec<Subject>,
    /// One for each subject.
    pub memos: Vec<Memo>,
    /// The pilot's usable rows.
    pub rows: Vec<usize>,
    /// For each fold, the rows that its models were fitted to.
    pub training: Vec<Vec<usize>>,
    pub seed: u64,
    /// Each question's columns in the pilot.
    pub item_ranges: Vec<Range<usize>>,
}

impl<'a> Folds<'a> {
    /// `model` is the study's own, for the times that it has from the field.
    pub fn new(
        survey: &'a Survey,
        pilot: &'a Sample,
        model: Option<&Model>,
        settings: &Settings,
        progress: Progress,
    ) -> Result<Self> {
        let mut rows: Vec<_> = (0..pilot.len()).filter(|&row| pilot.answered(row).nth(1).is_some()).collect();
        if rows.len() < 2 * MIN_ROWS {
            return Err(Error::PilotTooSmall { usable: rows.len(), least: 2 * MIN_ROWS });
        }
        rows.shuffle(&mut stream(settings.seed, 0));
        let answers: usize = rows.iter().map(|&row| pilot.answered(row).count()).sum();
        let most = (TRAINING_ANSWERS * rows.len() / answers).max(MIN_TRAINING_ROWS);
        let paper = Survey {
            model: Fitting { method: Method::SoftImpute, noise: Some(1.0), ..Fitting::default() },
            covariates: Vec::new(),
            ..survey.clone()
        };
        let training_of = |fold: usize| {
            // Each fit starts at another row, so that those of a large pilot overlap little.
            let places = (0..rows.len()).map(|place| (place + fold * rows.len() / FOLDS) % rows.len());
            places.filter(|place| place % FOLDS != fold).take(most).map(|at| rows[at]).collect::<Vec<_>>()
        };
        let training: Vec<_> = (0..FOLDS).map(training_of).collect();
        let done = Mutex::new([0.0; FOLDS]);
        let fit_fold = |(fold, rows): (usize, &Vec<usize>)| {
            let sample = pilot.select(rows);
            let options = Options { seed: settings.seed, ..Options::default() };
            let progress = |of_fold: f64| {
                let mut done = done.lock().expect("no fit panics");
                done[fold] = of_fold;
                progress(done.iter().sum::<f64>() / FOLDS as f64);
            };
            let own = fit(survey, &sample, Options { rank: settings.rank, progress: &progress, ..options })?;
            Ok((own.model, fit(&paper, &sample, options)?.model))
        };
        // Collecting every result first makes the error, if there is one, that of the first fold.
        let fits: Vec<Result<_>> = training.par_iter().enumerate().map(fit_fold).collect();
        let (models, paper_models) = fits.into_iter().collect::<Result<_>>()?;
        let subject = |(place, &row): (usize, &usize)| Subject { row, fold: place % FOLDS, place };
        let mut folds = Self {
            survey,
            pilot,
            design: Design {
                checks: 0,
                stop_at: 0.0,
                stop_at_se: Vec::new(),
                seconds: 0.0,
                ..crate::version::design(survey, model)
            },
            models,
            paper_models,
            subjects: rows.iter().enumerate().take(MAX_SUBJECTS).map(subject).collect(),
            memos: rows.iter().take(MAX_SUBJECTS).map(|_| Memo::default()).collect(),
            rows,
            training,
            seed: settings.seed,
            item_ranges: item_ranges(survey),
        };
        folds.subjects.truncate(folds.for_each_question(5).len());
        Ok(folds)
    }

    /// The design under one rule.
    pub fn under(&self, rule: Rule) -> Design {
        Design { arms: vec![rule], ..self.design.clone() }
    }

    /// The rule that the survey uses, or the first of its arms that adapts.
    pub fn own_rule(&self) -> Rule {
        let adaptive = self.design.arms.iter().find(|rule| !matches!(rule, Rule::Random | Rule::Fixed));
        *adaptive.unwrap_or(&self.design.arms[0])
    }

    /// Every fold's items have these codes.
    pub fn items(&self) -> &[Item] {
        &self.models[0].items
    }

    /// The questions that one row of the pilot answered.
    pub fn answered(&self, row: usize) -> impl Iterator<Item = usize> {
        let codes = self.pilot.row(row);
        let has_answer =
            move |&question: &usize| codes[self.item_ranges[question].clone()].iter().any(|code| !code.is_nan());
        (0..self.item_ranges.len()).filter(has_answer)
    }

    /// The number of questions that the rule can pick.
    pub fn open(&self) -> usize {
        self.design.questions.iter().filter(|settings| settings.is_open()).count()
    }

    /// As many subjects as can each be played for this many steps in good time.
    pub fn affordable(&self, steps: usize) -> &[Subject] {
        let rank = self.models[0].rank();
        let width = self.items().len();
        let count = PASS_BUDGET / (width * (rank * rank + PREDICTION_COST) * steps.max(1));
        let enough = |sum: &mut usize, subject: &Subject| {
            *sum += self.pilot.answered(subject.row).count();
            (*sum < MIN_ANSWERS).then_some(())
        };
        let least = self.subjects.iter().scan(0, enough).count().clamp(FEWEST_SUBJECTS, MIN_SUBJECTS);
        &self.subjects[..count.max(least).min(self.subjects.len())]
    }

    /// As `affordable`, but enough for a figure on each question.
    pub fn for_each_question(&self, steps: usize) -> &[Subject] {
        &self.subjects[..self.affordable(steps).len().max(MIN_SUBJECTS).min(self.subjects.len())]
    }
}

/// Adds up what `visit` finds for each subject, in an order that the number of threads does not change.
pub(super) fn gather<T: Clone + Send + Sync>(
    subjects: &[Subject],
    empty: T,
    visit: impl Fn(&mut T, Subject) + Sync,
    merge: impl Fn(&mut T, T),
) -> T {
    let part = |subjects: &[Subject]| {
        let mut found = empty.clone();
        subjects.iter().for_each(|&subject| visit(&mut found, subject));
        found
    };
    let parts: Vec<_> = subjects.par_chunks(subjects.len().div_ceil(PARTS).max(1)).map(part).collect();
    let mut total = empty;
    parts.into_iter().for_each(|part| merge(&mut total, part));
    total
}
