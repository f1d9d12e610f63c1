//! What each interview contributes: its answers, and the predictions and chances from just before its checks.

use super::outcomes::Outcome;
use crate::dataset::{Case, Dataset};
use crate::record::{Answer, Via};
use crate::set_aside::plausible_answers;
use askfew_engine::check_chances;
use rayon::prelude::*;
use std::borrow::Cow;
use std::ops::{Range, RangeInclusive};

/// Forecasts are read twice for every group, so as many are kept as fit in this many bytes.
const KEPT_BYTES: usize = 128 << 20;
/// Sums are always split this many ways, so that the number of threads changes nothing.
const PARTS: usize = 16;
const MIN_PART: usize = 256;

/// How an interview stands to one question. The answer is `None` after a skip or "Don't know".
#[derive(Debug, Clone, Copy)]
pub(super) enum Role<'a> {
    /// The interview does not count towards it.
    Out,
    /// It was asked before the checks.
    Asked(Option<&'a Answer>),
    /// It could have been drawn as a check, and was not.
    Unasked,
    Checked(Option<&'a Answer>),
}

/// Whether an interview can count towards the bank's toplines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Usable {
    Checked,
    /// It finished without a check, so it counts only for questions that all such interviews were shown.
    Unchecked,
    BrokeOff,
    ScreenedOut,
    /// The study lacks its version, or that version could not have made its log.
    Unreadable,
}

impl Usable {
    pub fn of(case: &Case) -> Self {
        match case.version {
            None => Self::Unreadable,
            _ if case.screened_out => Self::ScreenedOut,
            _ if case.log.iter().any(|seen| seen.via == Via::Check) => Self::Checked,
            _ if case.finished => Self::Unchecked,
            _ => Self::BrokeOff,
        }
    }
}

/// A question as the estimator sees it.
pub(super) struct Measure {
    pub outcomes: Vec<Outcome>,
    /// Where its outcomes stand among those of all questions.
    pub range: Range<usize>,
    /// Where its part of an interview's forecasts starts: the chance of a check, a prediction for each outcome, and
    /// a variance for each that is not a share.
    start: usize,
    /// For a number, the answers that count.
    plausible: Option<RangeInclusive<f64>>,
}

/// Estimates toplines for any weighted subset of a dataset.
pub struct Estimator<'a> {
    pub(super) dataset: &'a Dataset,
    /// One for each of the dataset's questions.
    pub(super) measures: Vec<Measure>,
    forecast_length: usize,
    /// For each version and question, whether the interviews that had no checks were all shown it.
    shown_to_all: Vec<Vec<bool>>,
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
        for (index, question) in dataset.questions.iter().enumerate() {
            let outcomes = Outcome::all(question);
            let range = outcome_count..outcome_count + outcomes.len();
            let start = forecast_length;
            outcome_count = range.end;
            forecast_length += 1 + outcomes.len() + outcomes.iter().filter(|outcome| !outcome.is_share()).count();
            measures.push(Measure { outcomes, range, start, plausible: plausible_answers(dataset, index) });
        }
        let shown_to_all = (0..dataset.versions.len()).map(|version| shown_to_all(dataset, version)).collect();
        let mut estimator = Self { dataset, measures, forecast_length, shown_to_all, kept: Vec::new() };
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
                self.fill_roles(case, &mut roles);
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

    fn fill_roles(&self, case: &'a Case, roles: &mut [Role<'a>]) {
        let usable = Usable::of(case);
        let Some(version) = case.version.filter(|_| usable != Usable::ScreenedOut) else {
            return roles.fill(Role::Out);
        };
        let bank_size = self.dataset.versions[version].survey.bank.len();
        for (question, role) in roles.iter_mut().enumerate() {
            *role = match self.dataset.place(version, question) {
                Some(place) if place >= bank_size => Role::Asked(None),
                Some(_) if usable == Usable::Checked => Role::Unasked,
                _ => Role::Out,
            };
        }
        for seen in &case.log {
            let question = seen.question as usize;
            let is_shown_to_all = usable == Usable::Unchecked && self.shown_to_all[version][question];
            if matches!(roles[question], Role::Out) && !is_shown_to_all {
                continue;
            }
            let plausible = self.measures[question].plausible.as_ref();
            let is_outlier = plausible.zip(seen.code()).is_some_and(|(range, number)| !range.contains(&number));
            let answer = seen.answer.as_ref().filter(|_| !is_outlier);
            roles[question] = if seen.via == Via::Check { Role::Checked(answer) } else { Role::Asked(answer) };
        }
    }

    /// Everything is worked out again from the version and the log, since a record could claim anything.
    fn forecasts(&self, case: &Case) -> Vec<f32> {
        let (Some(index), Usable::Checked) = (case.version, Usable::of(case)) else { return Vec::new() };
        let version = &self.dataset.versions[index];
        let (_, predictions) = self.dataset.predict(case, index, |seen| seen.via != Via::Check);
        let mut unasked = vec![true; predictions.len()];
        for seen in case.bank_log().filter(|seen| seen.via != Via::Check) {
            if let Some(place) = self.dataset.place(index, seen.question as usize) {
                unasked[place] = false;
            }
        }
        // After a break-off, the checks shown are the first of a larger draw in random order.
        let shown = case.log.iter().filter(|seen| seen.via == Via::Check).count();
        let open = unasked.iter().filter(|&&unasked| unasked).count();
        let drawn = if case.finished { shown } else { version.bank.design().checks.clamp(shown, open) };
        let chances = check_chances(&version.bank, &predictions, &unasked, drawn);

        let mut forecasts = vec![0.0; self.forecast_length];
        for (question, measure) in self.measures.iter().enumerate() {
            let place = self.dataset.place(index, question);
            let Some(place) = place.filter(|&place| place < predictions.len()) else { continue };
            let prediction = &predictions[place];
            let chance = chances[place] * shown as f64 / drawn as f64;
            let expected = measure.outcomes.iter().map(|outcome| outcome.predicted(prediction));
            let variances = measure.outcomes.iter().filter(|outcome| !outcome.is_share()).map(|_| prediction.variance);
            let values = [chance].into_iter().chain(expected).chain(variances);
            forecasts[measure.start..].iter_mut().zip(values).for_each(|(slot, value)| *slot = value as f32);
        }
        forecasts
    }
}

/// For each question, whether a version's interviews with no checks were all shown it. One exception among many
/// is let pass, so that no single record can blank a topline.
fn shown_to_all(dataset: &Dataset, version: usize) -> Vec<bool> {
    /// With this many shown it, the exception moves a mean by no more than any respondent does.
    const MANY: usize = 10;
    let mut interviews = 0;
    let mut shown = vec![0; dataset.questions.len()];
    for case in &dataset.cases {
        if case.version == Some(version) && Usable::of(case) == Usable::Unchecked {
            interviews += 1;
            case.bank_log().for_each(|seen| shown[seen.question as usize] += 1);
        }
    }
    shown.into_iter().map(|count| count == interviews || (count + 1 == interviews && count >= MANY)).collect()
}
