//! What each interview contributes: its answers, and the predictions and chances from just before its checks.

use super::outcomes::Outcome;
use super::roles::{Role, Roles, Usable};
use crate::dataset::{Applies, Case, Dataset};
use crate::record::Via;
use askfew_engine::{Prediction, check_chances};
use rayon::prelude::*;
use std::borrow::Cow;
use std::ops::Range;

/// Forecasts are read twice for every group, so as many are kept as fit in this many bytes.
const KEPT_BYTES: usize = 128 << 20;
/// Sums are always split this many ways, so that the number of threads changes nothing.
const PARTS: usize = 16;
const MIN_PART: usize = 256;

/// A question as the estimator sees it.
pub(super) struct Measure {
    pub outcomes: Vec<Outcome>,
    /// Where its outcomes stand among those of all questions.
    pub range: Range<usize>,
    /// Where its part of an interview's forecasts starts: the chance of a check, a prediction for each outcome, and
    /// a variance for each that is not a share.
    start: usize,
}

/// Estimates toplines for any weighted subset of a dataset.
pub struct Estimator<'a> {
    pub(super) dataset: &'a Dataset,
    /// One for each of the dataset's questions.
    pub(super) measures: Vec<Measure>,
    forecast_length: usize,
    roles: Roles<'a>,
    /// The forecasts of the first interviews.
    kept: Vec<Box<[f32]>>,
}

/// One interview, ready to be added to the sums.
pub(super) struct Reading<'a> {
    pub weight: f64,
    /// One for each question.
    pub roles: &'a [Role<'a>],
    forecasts: Cow<'a, [f32]>,
    has_model: bool,
}

/// What was expected of one question just before the checks were drawn.
pub(super) struct Forecast<'a> {
    /// `π`, its chance of being checked.
    pub chance: f64,
    /// `p`, for each outcome.
    pub predictions: &'a [f32],
    variances: Option<&'a [f32]>,
}

impl Reading<'_> {
    /// Only for a question that is `Unasked` or `Checked`.
    #[inline]
    pub fn forecast(&self, measure: &Measure) -> Forecast<'_> {
        let (predictions, variances) = self.forecasts[measure.start + 1..].split_at(measure.outcomes.len());
        Forecast {
            chance: self.forecasts[measure.start].into(),
            predictions,
            variances: self.has_model.then_some(variances),
        }
    }
}

impl Forecast<'_> {
    /// The model's variance of the outcome at `place`. Zero where there was no model.
    #[inline]
    pub fn variance(&self, place: usize, outcome: Outcome) -> f64 {
        let prediction = f64::from(self.predictions[place]);
        match self.variances {
            None => 0.0,
            Some(_) if outcome.is_share() => prediction * (1.0 - prediction),
            Some(variances) => variances[place].into(),
        }
    }
}

impl<'a> Estimator<'a> {
    pub fn new(dataset: &'a Dataset) -> Self {
        Self::with_memory(dataset, KEPT_BYTES)
    }

    pub fn with_memory(dataset: &'a Dataset, bytes: usize) -> Self {
        let mut measures = Vec::new();
        let mut outcome_count = 0;
        let mut forecast_length = 0;
        for question in &dataset.questions {
            let outcomes = Outcome::all(question);
            let range = outcome_count..outcome_count + outcomes.len();
            let start = forecast_length;
            outcome_count = range.end;
            forecast_length += 1 + outcomes.len() + outcomes.iter().filter(|outcome| !outcome.is_share()).count();
            measures.push(Measure { outcomes, range, start });
        }
        let mut estimator = Self { dataset, measures, forecast_length, roles: Roles::new(dataset), kept: Vec::new() };
        let room = bytes / (size_of::<f32>() * forecast_length + size_of::<Box<[f32]>>());
        estimator.kept = dataset.cases.par_iter().take(room).map(|case| estimator.forecasts(case).into()).collect();
        estimator
    }

    pub(super) fn outcome_count(&self) -> usize {
        self.measures.last().map_or(0, |measure| measure.range.end)
    }

    /// Adds each of the weighted interviews to a copy of `empty`, and merges the copies.
    pub(super) fn sum<T: Clone + Send + Sync>(
        &self,
        cases: &[(usize, f64)],
        empty: T,
        add: impl Fn(&mut T, &Reading) + Sync,
        merge: impl Fn(&mut T, T),
    ) -> T {
        let sum_part = |cases: &[(usize, f64)]| {
            let mut sums = empty.clone();
            let mut roles = vec![Role::Out; self.measures.len()];
            for &(index, weight) in cases.iter().filter(|(_, weight)| *weight > 0.0) {
                let case = &self.dataset.cases[index];
                self.roles.fill(case, &mut roles);
                let kept = self.kept.get(index).map(|kept| Cow::Borrowed(&**kept));
                let forecasts = kept.unwrap_or_else(|| self.forecasts(case).into());
                let has_model = case.version.is_some_and(|version| self.dataset.versions[version].is_fitted());
                add(&mut sums, &Reading { weight, roles: &roles, forecasts, has_model });
            }
            sums
        };
        let parts: Vec<_> = cases.par_chunks(cases.len().div_ceil(PARTS).max(MIN_PART)).map(sum_part).collect();
        let mut total = empty;
        parts.into_iter().for_each(|part| merge(&mut total, part));
        total
    }

    /// Everything is worked out again from the version and the log, since a record could claim anything.
    fn forecasts(&self, case: &Case) -> Vec<f32> {
        let (Some(index), Usable::Checked) = (case.version, Usable::of(case)) else { return Vec::new() };
        let bank = &self.dataset.versions[index].bank;
        let (_, predictions) = self.dataset.predict(case, index, case.before_checks());
        let chances = self.chances(case, index, &predictions);

        let mut forecasts = vec![0.0; self.forecast_length];
        for (place, chance) in chances.into_iter().enumerate() {
            let measure = &self.measures[self.dataset.question_at(index, place)];
            let coding = bank.coding(place);
            let items = &predictions[bank.items_of(place)];
            let means = measure.outcomes.iter().map(|outcome| outcome.predicted(coding, items));
            let variances = measure.outcomes.iter().filter_map(|outcome| outcome.predicted_variance(coding, items));
            let values = [chance].into_iter().chain(means).chain(variances);
            forecasts[measure.start..].iter_mut().zip(values).for_each(|(slot, value)| *slot = value as f32);
        }
        forecasts
    }

    /// For each question of the version's bank, its chance of being among the checks that the interview showed.
    fn chances(&self, case: &Case, version: usize, predictions: &[Prediction]) -> Vec<f64> {
        let bank = &self.dataset.versions[version].bank;
        let can_be_drawn =
            |place| bank.root_of(place) == place && self.dataset.applies(case, version, place) == Applies::Yes;
        let mut candidates: Vec<bool> = (0..bank.question_count()).map(can_be_drawn).collect();
        for place in
            case.before_checks().iter().filter_map(|seen| self.dataset.bank_place(version, seen.question as usize))
        {
            candidates[place] = false;
        }
        // After a break-off, the checks shown are the first of a larger draw in random order.
        let shown = case.log.iter().filter(|seen| seen.via == Via::Check).count();
        let planned = bank.design().checks.min(candidates.iter().filter(|&&is_candidate| is_candidate).count());
        let drawn = if case.finished { shown } else { planned.max(shown) };
        let chances = check_chances(bank, predictions, &candidates, drawn);
        chances.into_iter().map(|chance| chance * shown as f64 / drawn as f64).collect()
    }
}
