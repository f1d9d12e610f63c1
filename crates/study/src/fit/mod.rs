//! Fitting the factor model to a sample. The arithmetic is in `askfew_fit`.

mod answering;
mod bootstrap;
mod chains;
mod covariates;
mod provenance;

pub use askfew_fit::Progress;
pub(crate) use bootstrap::{Draws, draws};
pub(crate) use chains::{Chains, item_ranges};
pub use provenance::{FittedAnswers, Provenance};

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::notice::Notice;
use crate::sample::Sample;
use crate::survey::{LikelihoodName, Method, Question, Survey, Usage};
use crate::version::unfitted;
use askfew_engine::{Bank, Covariate, Design, Effect, Item, Likelihood, MAX_RANK, Model, stream};
use askfew_fit::{Cells, Completion, Marginal, Penalty, Solution, complete, start, varimax};
use covariates::Predictors;
use indexmap::IndexMap;
use rand::seq::SliceRandom;

/// The fewest respondents who must have answered two questions or more.
pub const MIN_ROWS: usize = 20;
/// The rank from which the search for one starts, unless the bank or the pilot is small.
const RANK_CEILING: usize = 32;
/// A refit starts with this many factors more than the previous model. If it keeps most of them, there may be more to
/// find, and it starts again from the ceiling.
const SPARE_FACTORS: usize = 8;
/// The rank of matrix completion, if none is given.
const PAPER_RANK: usize = 4;
/// A free answer with more values than this is taken as a number, and not as a scale.
const MAX_SCALE_POINTS: usize = 12;
/// The fit numbers its items in 16 bits.
const MAX_ITEMS: usize = 60_000;
/// A sample with twice this many answers and rows is first fitted in part.
const SUBSAMPLE_ANSWERS: usize = 400_000;
const SUBSAMPLE_ROWS: usize = 3000;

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

pub fn fit(survey: &Survey, sample: &Sample, options: Options) -> Result<Fit> {
    check_survey(survey, sample)?;
    let Templates { items, free_answers } = templates(survey, sample, options.collected_with);
    let cells = cells(&items, sample, &Chains::new(survey, &items), &free_answers);
    let rank = check_size(survey, &cells, options.rank.or(survey.model.rank))?;
    let predictors = Predictors::new(survey, sample, &cells.rows);
    let Solution { mut model, shifts, convergence } = match survey.model.method {
        Method::Marginal => fit_marginal(survey, sample, items, &cells, &predictors, rank, options)?,
        _ if options.collected_with.is_some() => {
            return Err(Error::BiasedMethod);
        }
        Method::SoftImpute | Method::Frobenius => {
            let rank = rank.unwrap_or(PAPER_RANK.min(survey.bank.len()));
            let kind = if survey.model.method == Method::SoftImpute { Penalty::Nuclear } else { Penalty::Frobenius };
            let Options { seed, progress, .. } = options;
            let settings = Completion { kind, rank, noise: survey.model.noise, seed, progress };
            complete(items, &cells, &predictors.regressors, settings)
        }
    };

    let as_covariate = |item: Item| Covariate { id: item.id.clone(), effect: Effect::Answer(item) };
    let free_answers = model.items.split_off(sample.width).into_iter().map(as_covariate);
    model.covariates = predictors.effects(&shifts).into_iter().chain(free_answers).collect();
    answering::set_skip_rates(&mut model.items, survey, sample, options.field);
    answering::set_times(&mut model.items, &options);
    round(&mut model);
    Bank::new(model.clone(), Design::default())?;

    let mut answers = answering::answers(sample, sample.len());
    if options.field.is_some() || options.collected_with.is_some() {
        answers.iter_mut().for_each(|answers| answers.mean = None);
    }
    Ok(Fit {
        iterations: convergence.iterations,
        converged: convergence.converged,
        rows: cells.len(),
        uninformative: uninformative(survey, &cells),
        answers: model.items.iter().map(|item| item.id.clone()).zip(answers).collect(),
        notices: covariates::outlier_notices(survey, sample),
        model,
    })
}

fn fit_marginal(
    survey: &Survey,
    sample: &Sample,
    items: Vec<Item>,
    cells: &Cells,
    predictors: &Predictors,
    rank: Option<usize>,
    options: Options,
) -> Result<Solution> {
    let first_fit = fit_subsample(survey, sample, cells, options)?;
    let previous = first_fit.as_ref().or(options.collected_with).filter(|model| model.rank() > 0);
    let progress = |done: f64| (options.progress)(if first_fit.is_some() { 0.5 + 0.5 * done } else { done });
    let fit_from = |first_rank: usize| {
        let start = start(items.clone(), cells, first_rank, previous, options.seed);
        let mut marginal = Marginal::new(start, cells, &predictors.regressors, survey.model.noise);
        marginal.run(rank.is_none(), &progress).map(|convergence| (marginal, convergence)).ok_or(Error::Diverged)
    };
    let ceiling = rank_ceiling(cells);
    let with_spares = previous.map(|model| model.rank() + SPARE_FACTORS).filter(|&rank| rank < ceiling);
    let (marginal, convergence) = match (rank.or(first_fit.as_ref().map(Model::rank)), with_spares) {
        (Some(rank), _) => fit_from(rank)?,
        (None, None) => fit_from(ceiling)?,
        (None, Some(first_rank)) => match fit_from(first_rank)? {
            (marginal, _) if marginal.shifts.ncols() > first_rank - SPARE_FACTORS / 2 => fit_from(ceiling)?,
            found => found,
        },
    };
    let (items, shifts) = varimax(marginal.items, marginal.shifts);
    Ok(Solution { model: Model::standard(items), shifts, convergence })
}

/// `items` are the bank's, then one for each free answer. `free` has those answers, for each of the sample's rows.
fn cells(items: &[Item], sample: &Sample, chains: &Chains, free: &[Vec<Option<f64>>]) -> Cells {
    let answers = |row: usize| {
        let known = (sample.width..).zip(free).filter_map(move |(item, numbers)| Some((item, numbers[row]?)));
        (row, chains.evidence(sample, row).chain(known))
    };
    Cells::new(items, (0..sample.len()).filter(|&row| sample.answered(row).next().is_some()).map(answers))
}

fn check_survey(survey: &Survey, sample: &Sample) -> Result<()> {
    let unconfirmed: Vec<_> =
        survey.bank.iter().filter(|question| question.pilot.unconfirmed).map(|question| &question.id).collect();
    if !unconfirmed.is_empty() {
        return Err(Error::UnconfirmedOrder { questions: unconfirmed.into_iter().cloned().collect() });
    }
    if sample.width > MAX_ITEMS {
        return Err(Error::BankTooLarge { items: sample.width, most: MAX_ITEMS });
    }
    Ok(())
}

fn uninformative(survey: &Survey, cells: &Cells) -> Vec<String> {
    let questions = survey.bank.iter().zip(item_ranges(survey));
    let constant =
        questions.filter(|(_, items)| cells.margins[items.clone()].iter().all(|margin| margin.variance < 1e-12));
    constant.map(|(question, _)| question.id.clone()).collect()
}

/// A fit to part of a large sample. It finds the rank, and leaves few iterations for the whole.
fn fit_subsample(survey: &Survey, sample: &Sample, cells: &Cells, options: Options) -> Result<Option<Model>> {
    let stride = (cells.cells.len() / SUBSAMPLE_ANSWERS).min(cells.len() / SUBSAMPLE_ROWS);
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
    let most = MAX_RANK.min(survey.items().len());
    match rank {
        _ if survey.bank.len() < 2 => Err(Error::BankTooSmall),
        _ if usable < MIN_ROWS => Err(Error::PilotTooSmall { usable, least: MIN_ROWS }),
        Some(rank) if !(1..=most).contains(&rank) => Err(Error::RankOutOfRange { questions: survey.bank.len(), most }),
        Some(rank) if 2 * rank > usable => Err(Error::RankTooHigh { rank, usable }),
        _ => Ok(rank),
    }
}

/// What is to be fitted.
struct Templates {
    /// Unfitted: the bank's, and then one for each covariate that counts as a free answer.
    items: Vec<Item>,
    /// For each of those covariates, its number in each of the sample's rows.
    free_answers: Vec<Vec<Option<f64>>>,
}

fn templates(survey: &Survey, sample: &Sample, previous: Option<&Model>) -> Templates {
    let template = |question: &Question| {
        let named = question.likelihood.or(survey.model.likelihood);
        match unfitted(question) {
            item if named == Some(LikelihoodName::Gaussian) || survey.model.method != Method::Marginal => {
                Item { likelihood: Likelihood::Gaussian { intercept: 0.0, noise: 1.0 }, ..item }
            }
            item => item,
        }
    };
    let mut items: Vec<_> = survey.items().iter().map(template).collect();
    chains::link(&mut items, survey, sample, previous);
    let mut free_answers = Vec::new();
    for (index, covariate) in
        survey.covariates.iter().enumerate().filter(|(_, covariate)| covariate.usage == Usage::Answer)
    {
        let numbers = covariates::numbers(sample, index);
        let mut seen: Vec<f64> = numbers.iter().flatten().copied().collect();
        seen.sort_by(f64::total_cmp);
        seen.dedup();
        let question = match seen[..] {
            [] | [_] => continue,
            [low, .., high] if seen.len() > MAX_SCALE_POINTS => Question::number(&covariate.id, low, high),
            _ => Question::ordinal(&covariate.id, seen),
        };
        items.push(template(&question));
        free_answers.push(numbers);
    }
    Templates { items, free_answers }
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
