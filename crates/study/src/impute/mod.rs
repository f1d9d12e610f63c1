//! Multiple imputation. Each completed table is drawn from its own refit of the model to the field's
//! interviews, so the spread between tables carries the model's uncertainty too.

mod answers;
mod bands;
mod variables;

use crate::cells;
use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::export::{Weights, option_headings, question_heading};
use crate::fit::{self, Chains, Draws, Options, Progress};
use crate::record::Status;
use crate::sample::Sample;
use crate::sheet::{Cell, Heading, Sheet, unique};
use crate::survey::{Covariate, Fitting, Kind, Method, Question, Survey, Usage};
use crate::version::Version;
use answers::Drawer;
use askfew_engine::{Answer, Coding, CovariateValue, Item, Likelihood, Posterior, Respondent, stream};
use bands::Bands;
use nalgebra::{DMatrix, DVector};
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
        let version = &dataset.versions[0];
        let (variables, left_out) = variables::choose(dataset, names)?;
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
        let bands_of = |question: usize| {
            bank[question].is_numeric().then(|| Bands::new(&sample, version.bank.items_of(question).start))?
        };
        let bands: Vec<_> = (0..bank.len()).map(bands_of).collect();
        // A noise variance fixed at 1, as in the paper, is more than any answer has. Draws from it would be mostly noise.
        let is_too_noisy = |item: &Item| matches!(item.likelihood, Likelihood::Gaussian { noise, .. } if noise >= 1.0);
        if version.is_fitted() && !version.bank.items().iter().any(is_too_noisy) {
            sample.append(prior_rows(version, &bands, variables.len(), seed));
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
        let model = version.is_fitted().then(|| version.bank.model());
        let rank = model.map(|model| model.rank().min(sample.width));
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

    /// A row's code for each item in table `table`, from 1. Table 0 has only what was answered.
    pub fn completed(&self, table: usize, row: usize) -> Vec<f64> {
        let mut codes = self.sample.row(row).to_vec();
        let Some(items) = table.checked_sub(1).map(|index| &self.draws.models[index]) else { return codes };
        let mut random = stream(!self.seed, (table * self.cases.len() + row) as u64);
        let predictors = self.draws.predictors.column(row);
        let posterior = self.posterior(items, row, predictors.as_slice());
        let mut drawer = Drawer::new(items, &self.draws.chains, &posterior, predictors.as_slice(), &mut random);

        let Version { bank, questionnaire, .. } = &self.dataset.versions[0];
        let case = &self.dataset.cases[self.cases[row]];
        let mut respondent = Completed {
            version: &self.dataset.versions[0],
            answers: Vec::new(),
            recorded: self.dataset.respondent(case),
        };
        let mut applied = Vec::new();
        // A follow-up comes after its parent, so it applies or not by that one's completed answer.
        for (question, settings) in bank.design().questions.iter().enumerate() {
            let range = bank.items_of(question);
            let applies =
                settings.parent.is_none_or(|parent| applied[parent]) && questionnaire.applies(question, &respondent);
            // "Don't know" is an answer, and not a gap.
            let opted_out = || case.seen(question).is_some_and(|seen| seen.status == Status::DontKnow);
            if applies && codes[range.start].is_nan() && !opted_out() {
                drawer.answer(&settings.coding, range.clone(), &mut codes);
                if let Some(bands) = &self.bands[question] {
                    codes[range.start] = bands.draw(codes[range.start], drawer.random);
                }
            }
            applied.push(applies);
            respondent.answers.push(settings.coding.decode(&codes[range]));
        }
        codes
    }

    /// Of the factors, given the row's answers and predictors.
    fn posterior(&self, items: &[Item], row: usize, predictors: &[f64]) -> Posterior {
        let rank = self.draws.rank;
        let evidence = self.draws.chains.evidence(&self.sample, row);
        let answers: Vec<_> = evidence.map(|(item, code)| (given(&items[item], predictors), code)).collect();
        let mut posterior = Posterior { mean: DVector::zeros(rank), covariance: DMatrix::identity(rank, rank) };
        posterior.settle(&answers.iter().map(|(item, code)| (item, *code)).collect::<Vec<_>>());
        posterior
    }

    /// The long form that `mice::as.mids` reads: the table with its gaps as `.imp` 0, then each completed one.
    /// SPSS reads the same form, and knows it by the name `Imputation_`.
    pub fn sheet(&self, for_spss: bool, weights: Option<Weights>) -> Sheet<'_> {
        let table_name = if for_spss { "Imputation_" } else { ".imp" };
        let dataset = self.dataset;
        let version = &self.dataset.versions[0];
        let rows = self.cases.len();
        let mut headings = vec![
            Heading::new(table_name, "The completed table, from 1. Table 0 has only the answers that were given"),
            Heading::new(".id", "The interview's row in each table"),
            Heading::new("interview_id", "The interview's id"),
        ];
        let others = self.variables().map(|name| Heading::new(name, "The imputations condition on this"));
        let scales = version.survey.scales.iter().map(|scale| Heading::new(&scale.id, "Scale score"));
        let of_question = |question: &Question| match question.kind {
            Kind::Multiple(_) | Kind::Ranking(_) => option_headings(question),
            _ => vec![question_heading(question)],
        };
        let weight = weights.as_ref().map(Weights::heading);
        for heading in version.survey.bank.iter().flat_map(of_question).chain(scales).chain(weight).chain(others) {
            let name = unique(&heading.name, |name| headings.iter().any(|taken| taken.name == name));
            headings.push(Heading { name, ..heading });
        }
        Sheet::new(headings, (self.draws.models.len() + 1) * rows, move |unit, cells| {
            let table = unit / rows;
            let row = unit % rows;
            let answers = self.completed(table, row);
            cells.extend(cells![table, row + 1, &*dataset.cases[self.cases[row]].id]);
            for question in 0..version.bank.question_count() {
                let codes = &answers[version.bank.items_of(question)];
                match version.bank.coding(question) {
                    choice @ Coding::Choice(_) => {
                        cells.push(choice.decode(codes).and_then(|answer| answer.code()).into())
                    }
                    _ => cells.extend(codes.iter().map(|&code| Cell::from(code))),
                }
            }
            for scale in &version.bank.design().scales {
                cells.push(scale.keys.iter().fold(scale.offset, |sum, &(item, key)| sum + key * answers[item]).into());
            }
            cells.extend(weights.as_ref().map(|weights| Cell::from(weights.of(self.cases[row]))));
            for known in &self.sample.covariates[row][..self.variables.len()] {
                cells.push(known.number.map_or((*known.text).into(), Cell::from));
            }
        })
    }
}

/// The item for someone with these predictors. Their effects, which are its last loadings, move into its offsets.
fn given(item: &Item, predictors: &[f64]) -> Item {
    let (loadings, effects) = item.loadings.split_at(item.loadings.len() - predictors.len());
    let effect: f64 = effects.iter().zip(predictors).map(|(effect, predictor)| effect * predictor).sum();
    let likelihood = match item.likelihood {
        Likelihood::Ordinal { ref cutpoints } => {
            Likelihood::Ordinal { cutpoints: cutpoints.iter().map(|cutpoint| cutpoint - effect).collect() }
        }
        Likelihood::Gaussian { intercept, noise } => Likelihood::Gaussian { intercept: intercept + effect, noise },
    };
    Item { continuous: item.continuous, ..Item::new("", item.codes.clone(), loadings.into(), likelihood) }
}

/// A respondent with their bank answers completed so far, as conditions see them.
struct Completed<'a, R> {
    version: &'a Version,
    answers: Vec<Option<Answer>>,
    recorded: R,
}

impl<R: Respondent> Respondent for Completed<'_, R> {
    fn answer(&self, question: &str) -> Option<&Answer> {
        match self.version.place(question).and_then(|place| self.answers.get(place)) {
            Some(answer) => answer.as_ref(),
            None => self.recorded.answer(question),
        }
    }

    fn parameter(&self, name: &str) -> Option<&str> {
        self.recorded.parameter(name)
    }
}

/// Complete interviews drawn from the model, of whom none of the `variables` is known.
fn prior_rows(Version { survey, bank, .. }: &Version, bands: &[Option<Bands>], variables: usize, seed: u64) -> Sample {
    let model = bank.model();
    let chains = Chains::new(survey, &model.items);
    let prior = bank.posterior(&vec![CovariateValue::default(); model.covariates.len()], std::iter::empty());
    let mut random = stream(seed, u64::MAX);
    let mut answers = vec![f64::NAN; PRIOR_ROWS * model.items.len()];
    for codes in answers.chunks_exact_mut(model.items.len()) {
        let mut drawer = Drawer::new(&model.items, &chains, &prior, &[], &mut random);
        (0..bank.question_count())
            .for_each(|question| drawer.answer(bank.coding(question), bank.items_of(question), codes));
    }
    let known: Vec<_> =
        std::iter::repeat_n(CovariateValue::default(), variables).chain([CovariateValue::of_text("0")]).collect();
    let mut sample = Sample { width: model.items.len(), answers, covariates: vec![known; PRIOR_ROWS] };
    bands.iter().flatten().for_each(|bands| bands.reshape(&mut sample));
    sample
}
