//! Multiple imputation. Each completed table is drawn from its own refit of the model to the field's
//! interviews, so the spread between tables carries the model's uncertainty too.

mod answers;
mod bands;
mod variables;

use crate::cells;
use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::export::question_heading;
use crate::fit::{self, Draws, Options, Progress};
use crate::record::Status;
use crate::sample::Sample;
use crate::sheet::{Cell, Heading, Sheet, unique};
use crate::survey::{Covariate, Fitting, Method, Question, Survey, Usage};
use answers::{draw_answer, draw_factors};
use askfew_engine::{Bank, CovariateValue, Item, Likelihood, Posterior, stream};
use bands::Bands;
use nalgebra::DMatrix;
use variables::Conditioned;

/// The study's model enters the refits as if it were this many complete interviews, the size of a small
/// pilot. They have their own means, so they speak only to how answers hang together.
const PRIOR_WORTH: f64 = 200.0;
/// Spreading that worth over more rows keeps their own luck out of the result.
const PRIOR_ROWS: usize = 1000;

pub struct Imputations<'a> {
    dataset: &'a Dataset,
    variables: Vec<Conditioned<'a>>,
    /// Variables that the default had no room for.
    pub left_out: Vec<&'a str>,
    /// The cases that are imputed, which are the sample's first rows.
    cases: Vec<usize>,
    sample: Sample,
    /// For each bank question, if it is a number.
    bands: Vec<Option<Bands>>,
    draws: Draws,
    seed: u64,
}

impl<'a> Imputations<'a> {
    /// `names` are the analysis variables. If there are none, every variable that is known of everyone is used.
    pub fn new(dataset: &'a Dataset, names: &'a [String], count: usize, seed: u64, progress: Progress) -> Result<Self> {
        let (version, (variables, left_out)) = (&dataset.versions[0], variables::choose(dataset, names)?);
        let all = dataset.sample();
        let counts = |&index: &usize| !dataset.cases[index].screened_out && all.answered(index).next().is_some();
        let cases: Vec<_> = (0..all.len()).filter(counts).collect();
        if cases.len() < fit::MIN_ROWS {
            return Err(Error::TooFewToImpute { found: cases.len(), least: fit::MIN_ROWS });
        }
        let mut sample = all.select(&cases);
        drop(all);
        for (known, &case) in sample.covariates.iter_mut().zip(&cases) {
            let value = |one: &Conditioned| one.value(dataset, &dataset.cases[case]);
            *known = variables.iter().map(value).chain([CovariateValue::of_text("1")]).collect();
        }
        let bank = &version.survey.bank;
        let bands: Vec<_> =
            (0..bank.len()).map(|item| bank[item].is_numeric().then(|| Bands::new(&sample, item))?).collect();
        // A noise variance fixed at 1, as in the paper, is more than any answer has. Draws from it would be mostly noise.
        let is_too_noisy = |item: &Item| matches!(item.likelihood, Likelihood::Gaussian { noise, .. } if noise >= 1.0);
        if version.is_fitted() && !version.bank.items().iter().any(is_too_noisy) {
            sample.append(prior_rows(&version.bank, &bands, variables.len(), seed));
        }

        let covariate = |id: &str, usage| Covariate { id: id.into(), usage, column: None, missing: Vec::new() };
        let covariates = variables.iter().map(|one| covariate(one.name, one.usage));
        let ordinal = |(question, bands): (&Question, &Option<Bands>)| match bands {
            Some(bands) => bands.question(&question.id),
            None => Question { likelihood: None, ..question.clone() },
        };
        let survey = Survey {
            bank: bank.iter().zip(&bands).map(ordinal).collect(),
            covariates: covariates.chain([covariate("in the field", Usage::Regression)]).collect(),
            model: Fitting { method: Method::Marginal, ..Fitting::default() },
            ..version.survey.clone()
        };
        let model = Some(version.bank.model()).filter(|_| version.is_fitted());
        let rank = model.map(|model| model.rank().min(survey.bank.len()));
        let worth = |row| if row < cases.len() { 1.0 } else { PRIOR_WORTH / PRIOR_ROWS as f64 };
        let draws = fit::draws(
            &survey,
            &sample,
            worth,
            count,
            Options { rank, seed, collected_with: model, field: None, progress },
        )?;
        Ok(Self { dataset, variables, left_out, cases, sample, bands, draws, seed })
    }

    pub fn interviews(&self) -> usize {
        self.cases.len()
    }

    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(|one| one.name)
    }

    /// A row's answers in table `table`, from 1. Table 0 has only what was answered.
    pub fn completed(&self, table: usize, row: usize) -> Vec<f64> {
        let mut answers = self.sample.row(row).to_vec();
        let Some(items) = table.checked_sub(1).map(|index| &self.draws.models[index]) else { return answers };
        let (rank, known) = (self.draws.rank, self.draws.predictors.column(row));
        let size = rank + known.len();
        let mut posterior = Posterior {
            mean: known.clone_owned().insert_rows(0, rank, 0.0),
            covariance: DMatrix::from_fn(size, size, |a, b| f64::from(a == b && a < rank)),
        };
        posterior.settle(&self.sample.answered(row).map(|(item, code)| (&items[item], code)).collect::<Vec<_>>());
        let mut random = stream(!self.seed, (table * self.cases.len() + row) as u64);
        let factors = draw_factors(&posterior, rank, &mut random);
        for (index, answer) in answers.iter_mut().enumerate().filter(|(_, answer)| answer.is_nan()) {
            let code = draw_answer(&items[index], factors.as_slice(), &mut random);
            *answer = self.bands[index].as_ref().map_or(code, |bands| bands.draw(code, &mut random));
        }
        // "Don't know" is an answer, and not a gap.
        let log = self.dataset.cases[self.cases[row]].log.iter().filter(|seen| seen.status == Status::DontKnow);
        log.filter(|seen| (seen.question as usize) < items.len())
            .for_each(|seen| answers[seen.question as usize] = f64::NAN);
        answers
    }

    /// The long form that `mice::as.mids` reads: the table with its gaps as `.imp` 0, then each completed one.
    pub fn sheet(&self) -> Sheet<'_> {
        let (dataset, version, rows) = (self.dataset, &self.dataset.versions[0], self.cases.len());
        let mut headings = vec![
            Heading::new(".imp", "The completed table, from 1. Table 0 has only the answers that were given"),
            Heading::new(".id", "The interview's row in each table"),
            Heading::new("interview_id", "The interview's id"),
        ];
        let others = self.variables().map(|name| Heading::new(name, "The imputations condition on this"));
        let scales = version.survey.scales.iter().map(|scale| Heading::new(&scale.id, "Scale score"));
        for heading in version.survey.bank.iter().map(question_heading).chain(scales).chain(others) {
            let name = unique(&heading.name, |name| headings.iter().any(|taken| taken.name == name));
            headings.push(Heading { name, ..heading });
        }
        Sheet::new(headings, (self.draws.models.len() + 1) * rows, move |unit, cells| {
            let (table, row) = (unit / rows, unit % rows);
            let answers = self.completed(table, row);
            cells.extend(cells![table, row + 1, &*dataset.cases[self.cases[row]].id]);
            cells.extend(answers.iter().map(|&answer| Cell::from(answer)));
            for scale in &version.bank.design().scales {
                cells.push(scale.keys.iter().fold(scale.offset, |sum, &(item, key)| sum + key * answers[item]).into());
            }
            for known in &self.sample.covariates[row][..self.variables.len()] {
                cells.push(known.number.map_or((*known.text).into(), Cell::from));
            }
        })
    }
}

/// Complete interviews drawn from the model, of whom none of the `variables` is known.
fn prior_rows(bank: &Bank, bands: &[Option<Bands>], variables: usize, seed: u64) -> Sample {
    let (model, mut random) = (bank.model(), stream(seed, u64::MAX));
    let prior = bank.posterior(&vec![CovariateValue::default(); model.covariates.len()], std::iter::empty());
    let mut answers = Vec::new();
    for _ in 0..PRIOR_ROWS {
        let factors = draw_factors(&prior, model.rank(), &mut random);
        answers.extend(model.items.iter().map(|item| draw_answer(item, factors.as_slice(), &mut random)));
    }
    let known: Vec<_> =
        std::iter::repeat_n(CovariateValue::default(), variables).chain([CovariateValue::of_text("0")]).collect();
    let mut sample = Sample { width: model.items.len(), answers, covariates: vec![known; PRIOR_ROWS] };
    bands.iter().flatten().for_each(|bands| bands.reshape(&mut sample));
    sample
}
