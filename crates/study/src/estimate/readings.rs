//! What each interview contributes: its answers, and the predictions and chances from just before its checks.

use super::outcomes::Outcome;
use super::roles::{Role, Roles, Usable};
use crate::dataset::{Applies, Case, Dataset, Seen};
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

/// Whether a design's toplines also predict each check from the others. That takes a prediction for each check,
/// which is not worth its time when adaptive questions say most of what there is, or when checks are very many.
pub fn checks_predict_each_other(length: usize, checks: usize) -> bool {
    const MAX_CHECKS: usize = 20;
    checks > length && (3..=MAX_CHECKS).contains(&checks)
}

/// Every item's prediction from part of an interview's answers.
struct Basis {
    /// The place in the bank of the check that it does without.
    left_out: Option<usize>,
    predictions: Vec<Prediction>,
}

/// A question as the estimator sees it.
pub(super) struct Measure {
    /// An index into the dataset's questions.
    pub question: usize,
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
    /// One for each of the dataset's questions, and then one for the opt-outs of each question that offers any.
    pub(super) measures: Vec<Measure>,
    forecast_length: usize,
    roles: Roles<'a>,
    /// The forecasts of the first interviews.
    kept: Vec<Cow<'a, [f32]>>,
}

/// One interview, ready to be added to the sums.
pub(super) struct Reading<'a> {
    pub weight: f64,
    /// One for each measure.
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
    pub fn variance(&self, place: usize, outcome: &Outcome) -> f64 {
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
        let questions = dataset.questions.iter().enumerate();
        let of_answers =
            questions.map(|(index, question)| (index, Outcome::all(question, dataset.plan.nets(question))));
        let with_opt_outs = (0..dataset.questions.len()).filter(|&index| dataset.offers_opt_out(index));
        for (question, outcomes) in of_answers.chain(with_opt_outs.map(|index| (index, vec![Outcome::OptedOut]))) {
            let range = outcome_count..outcome_count + outcomes.len();
            let start = forecast_length;
            outcome_count = range.end;
            forecast_length += 1 + outcomes.len() + outcomes.iter().filter(|outcome| !outcome.is_share()).count();
            measures.push(Measure { question, outcomes, range, start });
        }
        let mut estimator = Self { dataset, measures, forecast_length, roles: Roles::new(dataset), kept: Vec::new() };
        let room = bytes / (size_of::<f32>() * forecast_length + size_of::<Box<[f32]>>());
        let forecasts = |case: &'a Case| match dataset.is_lasting {
            true => Cow::Borrowed(&**case.forecasts.get_or_init(|| estimator.forecasts(case).into())),
            false => Cow::Owned(estimator.forecasts(case)),
        };
        estimator.kept = dataset.cases.par_iter().take(room).map(forecasts).collect();
        estimator
    }

    pub(super) fn outcome_count(&self) -> usize {
        self.measures.last().map_or(0, |measure| measure.range.end)
    }

    pub(super) fn new_roles(&self) -> Vec<Role<'a>> {
        vec![Role::Out; self.measures.len()]
    }

    /// Reads one of the dataset's cases, in the space of `roles`.
    pub(super) fn read<'r>(&'r self, index: usize, weight: f64, roles: &'r mut [Role<'a>]) -> Reading<'r> {
        let case = &self.dataset.cases[index];
        let (of_answers, of_opt_outs) = roles.split_at_mut(self.dataset.questions.len());
        self.roles.fill(case, of_answers);
        for (role, measure) in of_opt_outs.iter_mut().zip(&self.measures[of_answers.len()..]) {
            *role = of_answers[measure.question].about_opting_out();
        }
        let kept = self.kept.get(index).map(|kept| Cow::Borrowed(&**kept));
        let forecasts = kept.unwrap_or_else(|| self.forecasts(case).into());
        let has_model = case.version.is_some_and(|version| self.dataset.versions[version].is_fitted());
        Reading { weight, roles, forecasts, has_model }
    }

    /// Adds each of the weighted interviews to a copy of `empty`, and merges the copies.
    pub(super) fn sum<T: Clone + Send + Sync>(
        &self,
        cases: &[(usize, f64)],
        empty: T,
        add: impl Fn(&mut T, &Reading) + Sync,
        merge: impl Fn(&mut T, T),
    ) -> T {
        let add_part = |sums: &mut T, cases: &[(usize, f64)]| {
            let mut roles = self.new_roles();
            for &(index, weight) in cases.iter().filter(|(_, weight)| *weight > 0.0) {
                add(sums, &self.read(index, weight, &mut roles));
            }
        };
        sum_in_parts(cases, empty, add_part, merge)
    }

    /// Everything is worked out again from the version and the log, since a record could claim anything.
    fn forecasts(&self, case: &Case) -> Vec<f32> {
        let (Some(index), Usable::Checked) = (case.version, Usable::of(case)) else { return Vec::new() };
        let bank = &self.dataset.versions[index].bank;
        let (_, predictions) = self.dataset.predict(case, index, case.before_checks());
        let chances = self.chances(case, index, &predictions);

        let mut bases = self.without_each_check(case, index);
        if bases.is_empty() {
            bases.push(Basis { left_out: None, predictions });
        }

        let mut forecasts = vec![0.0; self.forecast_length];
        for measure in &self.measures {
            let Some(place) = self.dataset.bank_place(index, measure.question) else { continue };
            forecasts[measure.start] = chances[place] as f32;
            let own = bases.iter().find(|basis| basis.left_out == Some(bank.root_of(place)));
            let bases = own.map_or(&bases[..], std::slice::from_ref);
            for basis in bases {
                let coding = bank.coding(place);
                let items = &basis.predictions[bank.items_of(place)];
                let means = measure.outcomes.iter().map(|outcome| outcome.predicted(coding, items));
                let variances = measure.outcomes.iter().filter_map(|outcome| outcome.predicted_variance(coding, items));
                for (slot, value) in forecasts[measure.start + 1..].iter_mut().zip(means.chain(variances)) {
                    *slot += (value / bases.len() as f64) as f32;
                }
            }
        }
        forecasts
    }

    /// Where checks are most of the survey, they help to predict each other. A checked question is predicted from the
    /// other checks, and an unasked one by the mean of those predictions. Both then rest on as many answers, which
    /// keeps the estimator unbiased. Empty for any other design.
    fn without_each_check(&self, case: &Case, version: usize) -> Vec<Basis> {
        let own = &self.dataset.versions[version];
        if !own.is_fitted() || !checks_predict_each_other(own.bank.design().length, own.bank.design().checks) {
            return Vec::new();
        }
        let root_of = |seen: &Seen| Some(own.bank.root_of(self.dataset.bank_place(version, seen.question as usize)?));
        let without = |check: &Seen| {
            let left_out = root_of(check);
            let rest: Vec<_> = case.bank_log().filter(|seen| root_of(seen) != left_out).cloned().collect();
            Basis { left_out, predictions: self.dataset.predict(case, version, &rest).1 }
        };
        case.log.iter().filter(|seen| seen.via == Via::Check).map(without).collect()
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

pub(super) fn sum_in_parts<U: Sync, T: Clone + Send + Sync>(
    units: &[U],
    empty: T,
    add_part: impl Fn(&mut T, &[U]) + Sync,
    merge: impl Fn(&mut T, T),
) -> T {
    let sum_part = |units: &[U]| {
        let mut sums = empty.clone();
        add_part(&mut sums, units);
        sums
    };
    let parts: Vec<_> = units.par_chunks(units.len().div_ceil(PARTS).max(MIN_PART)).map(sum_part).collect();
    let mut total = empty;
    parts.into_iter().for_each(|part| merge(&mut total, part));
    total
}
