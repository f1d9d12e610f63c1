//! What each interview contributes: its answers, and the predictions and chances from just before its checks.

use crate::dataset::{Case, Dataset};
use crate::record::{Answer, Via};
use crate::survey::Kind;
use askfew_engine::check_chances;
use rayon::prelude::*;
use std::borrow::Cow;

/// Forecasts are read twice for every grouping, so as many are kept as fit in this many bytes.
const KEPT_BYTES: usize = 128 << 20;

/// How an interview stands to one question.
#[derive(Debug, Clone, Copy)]
pub(super) enum Role<'a> {
    /// It says nothing about the question.
    Out,
    Asked(Option<&'a Answer>),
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
    UnknownVersion,
}

impl Usable {
    pub fn of(case: &Case) -> Self {
        match case.version {
            None => Self::UnknownVersion,
            _ if case.screened_out => Self::ScreenedOut,
            _ if case.log.iter().any(|seen| seen.via == Via::Check) => Self::Checked,
            _ if case.finished => Self::Unchecked,
            _ => Self::BrokeOff,
        }
    }
}

/// Estimates toplines for any weighted subset of a field.
pub struct Estimator<'a> {
    pub(super) dataset: &'a Dataset,
    /// Where each question's outcomes start: its mean, then the share of each code.
    pub(super) starts: Vec<usize>,
    /// For each version, its questions that have toplines, by their index in the field and their place in it.
    comparable: Vec<Vec<(usize, usize)>>,
    /// For each version and question, whether every interview that had no checks was shown it.
    shown_to_all: Vec<Vec<bool>>,
    kept: Vec<Box<[f32]>>,
}

/// For each outcome its prediction, then for each question its chance of being checked and its variance.
pub(super) struct Forecast<'a> {
    values: Cow<'a, [f32]>,
    outcomes: usize,
}

impl Forecast<'_> {
    pub fn predictions(&self, outcomes: std::ops::Range<usize>) -> impl Iterator<Item = f64> {
        self.values[outcomes].iter().map(|&value| value.into())
    }

    pub fn chance(&self, question: usize) -> f64 {
        self.values[self.outcomes + 2 * question].into()
    }

    /// Zero where there was no model.
    pub fn variance(&self, question: usize) -> f64 {
        self.values[self.outcomes + 2 * question + 1].into()
    }
}

impl<'a> Estimator<'a> {
    pub fn new(dataset: &'a Dataset) -> Self {
        Self::with_memory(dataset, KEPT_BYTES)
    }

    pub fn with_memory(dataset: &'a Dataset, bytes: usize) -> Self {
        let (versions, questions) = (0..dataset.versions.len(), 0..dataset.questions.len());
        let mut starts = vec![0];
        dataset.questions.iter().for_each(|question| starts.push(starts[starts.len() - 1] + 1 + question.codes.len()));
        let comparable = |version| {
            let place = |question| Some((question, dataset.place(version, question)?));
            questions
                .clone()
                .filter(|&question| dataset.questions[question].kind != Kind::Text)
                .filter_map(place)
                .collect()
        };
        let mut counts = vec![(0, vec![0; questions.len()]); versions.len()];
        for case in dataset.cases.iter().filter(|case| Usable::of(case) == Usable::Unchecked) {
            let (all, shown) = &mut counts[case.version.unwrap_or(0)];
            *all += 1;
            case.bank_log().for_each(|seen| shown[seen.question as usize] += 1);
        }
        let shown_to_all = counts.iter().map(|(all, shown)| shown.iter().map(|count| count == all).collect()).collect();
        let room = bytes / (4 * (starts[questions.len()] + 2 * questions.len()) + 32);
        let mut this =
            Self { dataset, starts, comparable: versions.map(comparable).collect(), shown_to_all, kept: vec![] };
        this.kept = dataset.cases.par_iter().take(room).map(|case| this.predict(case).into()).collect();
        this
    }

    pub(super) fn outcomes(&self, question: usize) -> std::ops::Range<usize> {
        self.starts[question]..self.starts[question + 1]
    }

    /// Fills in the interview's role for every question, and returns its forecast.
    pub(super) fn read(&self, index: usize, roles: &mut [Role<'a>]) -> Forecast<'_> {
        let case = &self.dataset.cases[index];
        roles.fill(Role::Out);
        let usable = Usable::of(case);
        if let Some(version) = case.version.filter(|_| usable != Usable::ScreenedOut) {
            let bank = self.dataset.versions[version].survey.bank.len();
            let counts = |question: usize, place: usize| match usable {
                _ if place >= bank => true,
                Usable::Unchecked => self.shown_to_all[version][question],
                _ => usable == Usable::Checked,
            };
            for &(question, place) in self.comparable[version].iter().filter(|pair| counts(pair.0, pair.1)) {
                roles[question] = if place < bank { Role::Unasked } else { Role::Asked(None) };
            }
            for seen in &case.log {
                let (role, answer) = (&mut roles[seen.question as usize], seen.answer.as_ref());
                if !matches!(role, Role::Out) {
                    *role = if seen.via == Via::Check { Role::Checked(answer) } else { Role::Asked(answer) };
                }
            }
        }
        let values = self.kept.get(index).map_or_else(|| self.predict(case).into(), |kept| Cow::Borrowed(&**kept));
        Forecast { values, outcomes: self.starts[roles.len()] }
    }

    /// Everything is worked out again from the version and the log, since a record could claim anything.
    fn predict(&self, case: &Case) -> Vec<f32> {
        let (Some(index), Usable::Checked) = (case.version, Usable::of(case)) else { return Vec::new() };
        let (dataset, version) = (self.dataset, &self.dataset.versions[index]);
        let (_, predictions) = dataset.predict(case, index, |seen| seen.via != Via::Check);
        let (mut unasked, mut shown) = (vec![true; predictions.len()], 0);
        for seen in case.bank_log() {
            shown += usize::from(seen.via == Via::Check);
            dataset
                .place(index, seen.question as usize)
                .into_iter()
                .for_each(|item| unasked[item] = seen.via == Via::Check);
        }
        // After a break-off, the checks shown are the first of a larger draw in random order.
        let open = unasked.iter().filter(|&&unasked| unasked).count();
        let drawn = if case.finished { shown } else { version.bank.design().checks.clamp(shown, open) };
        let chances = check_chances(&version.bank, &predictions, &unasked, drawn);

        let outcomes = self.starts[dataset.questions.len()];
        let mut values = vec![0.0; outcomes + 2 * dataset.questions.len()];
        for &(question, place) in self.comparable[index].iter().filter(|pair| pair.1 < predictions.len()) {
            let prediction = &predictions[place];
            let predicted = [&prediction.mean].into_iter().chain(&prediction.shares);
            values[self.outcomes(question)]
                .iter_mut()
                .zip(predicted)
                .for_each(|(target, &value)| *target = value as f32);
            values[outcomes + 2 * question] = (chances[place] * shown as f64 / drawn as f64) as f32;
            values[outcomes + 2 * question + 1] = if version.is_fitted() { prediction.variance as f32 } else { 0.0 };
        }
        values
    }
}
