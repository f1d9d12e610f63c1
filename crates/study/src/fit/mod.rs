//! Fitting the factor model to a sample.

mod bootstrap;
mod cells;
mod completion;
mod expectation;
mod marginal;
mod maximisation;
mod packed;
mod provenance;
mod rotation;
mod side;
mod skips;
mod start;

pub(crate) use bootstrap::{Draws, draws};
pub use provenance::{FittedAnswers, Provenance};

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::notice::Notice;
use crate::sample::Sample;
use crate::survey::{LikelihoodName, Method, Question, Survey, Usage};
use crate::version::unfitted;
use askfew_engine::{Bank, Covariate, Design, Effect, Item, Likelihood, MAX_RANK, Model, stream};
use indexmap::IndexMap;
pub(crate) use side::MIN_SUBGROUP;

use cells::Cells;
use marginal::{Convergence, Marginal};
use nalgebra::DMatrix;
use rand::seq::SliceRandom;

/// The fewest respondents who must have answered two questions or more.
pub const MIN_ROWS: usize = 20;
/// The rank from which the search for one starts, unless the bank or the pilot is small.
const RANK_CEILING: usize = 32;
const PAPER_RANK: usize = 4;
/// The least that a rehearsal has.
const REHEARSAL_ANSWERS: usize = 400_000;
const REHEARSAL_ROWS: usize = 3000;

/// Called with how far a job has come, from 0 to 1.
pub type Progress<'a> = &'a (dyn Fn(f64) + Sync);

#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// Overrides the survey's setting.
    pub rank: Option<usize>,
    pub seed: u64,
    /// Set if earlier answers decided which questions were asked. The fit then starts from this model.
    pub collected_with: Option<&'a Model>,
    /// Set if the sample ends with this dataset's rows. Its logs tell a skip from a question that was never asked.
    pub field: Option<&'a Dataset>,
    pub progress: Progress<'a>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { rank: None, seed: 1, collected_with: None, field: None, progress: &|_| {} }
    }
}

#[derive(Debug, Clone)]
pub struct Fit {
    pub model: Model,
    pub iterations: usize,
    pub converged: bool,
    /// The respondents with at least one answer.
    pub rows: usize,
    /// Questions that the sample says nothing about, as nobody answered or all agreed.
    pub uninformative: Vec<String>,
    /// The answers to each item, by id, for `Provenance`.
    pub answers: IndexMap<String, FittedAnswers>,
    /// Covariates' values that were taken as unknown.
    pub notices: Vec<Notice>,
}

/// What either method of fitting finds.
struct Solution {
    model: Model,
    /// The regression of the factors on the predictors.
    shifts: DMatrix<f64>,
    convergence: Convergence,
}

pub fn fit(survey: &Survey, sample: &Sample, options: Options) -> Result<Fit> {
    let unconfirmed: Vec<_> =
        survey.bank.iter().filter(|question| question.pilot.unconfirmed).map(|question| &question.id).collect();
    if !unconfirmed.is_empty() {
        return Err(Error::UnconfirmedOrder { questions: unconfirmed.into_iter().cloned().collect() });
    }
    let (items, free) = templates(survey, sample);
    let cells = Cells::new(&items, sample, &free);
    let rank = check_size(survey, &cells, options.rank.or(survey.model.rank))?;
    let uninformative = items
        .iter()
        .zip(&cells.margins)
        .filter(|(_, margin)| margin.variance < 1e-12)
        .map(|(item, _)| item.id.clone())
        .collect();
    let side = side::Side::new(survey, sample, &cells.rows);

    let Solution { mut model, shifts, convergence } = if survey.model.method == Method::Marginal {
        let rehearsed = rehearse(survey, sample, &cells, options)?;
        let previous = rehearsed.as_ref().or(options.collected_with).filter(|model| model.rank() > 0);
        let first_rank = rank.or(rehearsed.as_ref().map(Model::rank)).unwrap_or(rank_ceiling(&cells));
        let start = start::start(items, &cells, first_rank, previous, options.seed);
        let progress = |done: f64| (options.progress)(if rehearsed.is_some() { 0.5 + 0.5 * done } else { done });
        let mut marginal = Marginal::new(start, &cells, &side.regressors, survey.model.noise);
        let convergence = marginal.run(rank.is_none(), &progress)?;
        let (items, shifts) = rotation::varimax(marginal.items, marginal.shifts);
        Solution { model: Model::standard(items), shifts, convergence }
    } else if options.collected_with.is_some() {
        return Err(Error::BiasedMethod);
    } else {
        completion::fit(
            items,
            &cells,
            &side.regressors,
            &survey.model,
            rank.unwrap_or(PAPER_RANK.min(survey.bank.len())),
            options,
        )
    };

    let free = model
        .items
        .split_off(survey.bank.len())
        .into_iter()
        .map(|item| Covariate { id: item.id.clone(), effect: Effect::Answer(item) });
    model.covariates = side.effects(&shifts).into_iter().chain(free).collect();
    let mut answers = IndexMap::new();
    for ((item, margin), skip_rate) in
        model.items.iter_mut().zip(&cells.margins).zip(skips::skip_rates(sample, options.field))
    {
        item.skip_rate = skip_rate;
        let is_pilot = options.field.is_none() && options.collected_with.is_none() && margin.count > 0.0;
        let mean = is_pilot.then(|| item.unscaled(margin.mean));
        answers.insert(item.id.clone(), FittedAnswers { count: margin.count as usize, mean });
    }
    round(&mut model);
    Bank::new(model.clone(), Design::default())?;
    let Convergence { iterations, converged } = convergence;
    let notices = side::outlier_notices(survey, sample);
    Ok(Fit { model, iterations, converged, rows: cells.len(), uninformative, answers, notices })
}

/// A fit to part of a large sample. It finds the rank, and leaves few iterations for the whole.
fn rehearse(survey: &Survey, sample: &Sample, cells: &Cells, options: Options) -> Result<Option<Model>> {
    let stride = (cells.cells.len() / REHEARSAL_ANSWERS).min(cells.len() / REHEARSAL_ROWS);
    if stride < 2 {
        return Ok(None);
    }
    let mut rows = cells.rows.clone();
    let part = sample.select(rows.partial_shuffle(&mut stream(options.seed, 1), cells.len() / stride).0);
    let progress = |done: f64| (options.progress)(0.5 * done);
    Ok(Some(fit(survey, &part, Options { field: None, progress: &progress, ..options })?.model))
}

fn rank_ceiling(cells: &Cells) -> usize {
    RANK_CEILING.min(cells.margins.len() * 2 / 3).min(cells.len() / 5).max(1)
}

fn check_size(survey: &Survey, cells: &Cells, rank: Option<usize>) -> Result<Option<usize>> {
    let usable = (0..cells.len()).filter(|&row| cells.row(row).len() >= 2).count();
    let most = MAX_RANK.min(survey.bank.len());
    match rank {
        _ if survey.bank.len() < 2 => Err(Error::BankTooSmall),
        _ if usable < MIN_ROWS => Err(Error::PilotTooSmall { usable, least: MIN_ROWS }),
        Some(rank) if !(1..=most).contains(&rank) => Err(Error::RankOutOfRange { questions: survey.bank.len(), most }),
        Some(rank) if 2 * rank > usable => Err(Error::RankTooHigh { rank, usable }),
        _ => Ok(rank),
    }
}

/// An unfitted item for each bank question and free answer, and each free answer's values.
fn templates(survey: &Survey, sample: &Sample) -> (Vec<Item>, Vec<Vec<Option<f64>>>) {
    let template = |question: &Question| {
        let named = question.likelihood.or(survey.model.likelihood);
        match unfitted(question) {
            item if named == Some(LikelihoodName::Gaussian) || survey.model.method != Method::Marginal => {
                Item { likelihood: Likelihood::Gaussian { intercept: 0.0, noise: 1.0 }, ..item }
            }
            item => item,
        }
    };
    let (mut items, mut free): (Vec<_>, _) = (survey.bank.iter().map(template).collect(), Vec::new());
    for (index, covariate) in
        survey.covariates.iter().enumerate().filter(|(_, covariate)| covariate.usage == Usage::Answer)
    {
        let numbers = side::numbers(sample, index);
        let mut seen: Vec<f64> = numbers.iter().flatten().copied().collect();
        seen.sort_by(f64::total_cmp);
        seen.dedup();
        let question = match seen[..] {
            [] | [_] => continue,
            [low, .., high] if seen.len() > 12 => Question::number(&covariate.id, low, high),
            _ => Question::ordinal(&covariate.id, seen),
        };
        items.push(template(&question));
        free.push(numbers);
    }
    (items, free)
}

/// Digits beyond these change no prediction, and every respondent would download them.
fn round(model: &mut Model) {
    let round = |value: &mut f64| *value = (*value * 1e4).round() / 1e4 + 0.0;
    for item in &mut model.items {
        item.loadings.iter_mut().chain([&mut item.skip_rate]).for_each(round);
        match &mut item.likelihood {
            Likelihood::Ordinal { cutpoints } => cutpoints.iter_mut().for_each(round),
            Likelihood::Gaussian { intercept, noise } => [intercept, noise].into_iter().for_each(round),
        }
    }
}
