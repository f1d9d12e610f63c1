//! Plays subjects under one rule at several lengths.

use super::folds::{Folds, Subject};
use crate::replay::{covariates_for, play, row_seed};
use askfew_engine::{Bank, CovariateValue, Design, Model, Normal, Posterior, Response, Step, Via};
use std::sync::Arc;

pub(super) struct Player<'a> {
    folds: &'a Folds<'a>,
    pub lengths: Vec<usize>,
    /// For each fold, a bank for each length, or only for the longest if the others are its beginnings.
    banks: Vec<Vec<Arc<Bank>>>,
}

impl<'a> Player<'a> {
    /// `lengths` rise.
    pub fn new(folds: &'a Folds, models: &[Model], design: &Design, lengths: Vec<usize>) -> Self {
        let plans_ahead = design.checks > 0 || design.quotas.iter().any(|quota| quota.min > 0);
        let played = &lengths[if plans_ahead { 0 } else { lengths.len() - 1 }..];
        let banks = |model: &Model| {
            let mut model = model.clone();
            model.items.iter_mut().filter(|_| !folds.survey.adaptive.skip_rates).for_each(|item| item.skip_rate = 0.0);
            let bank = |&length: &usize| Bank::new(model.clone(), Design { length, ..design.clone() });
            played.iter().map(|length| Arc::new(bank(length).expect("the model was fitted to this survey"))).collect()
        };
        Self { folds, banks: models.iter().map(banks).collect(), lengths }
    }

    pub fn bank(&self, subject: Subject) -> &Bank {
        &self.banks[subject.fold][0]
    }

    pub fn covariates(&self, subject: Subject) -> Vec<CovariateValue> {
        covariates_for(self.bank(subject).model(), self.folds.survey, &self.folds.pilot.covariates[subject.row])
    }

    /// The steps at each length. A hidden answer is a skip that uses up its turn.
    pub fn paths(&self, subject: Subject, hidden: &[usize]) -> Vec<Vec<Step>> {
        let mut answers = self.folds.pilot.row(subject.row).to_vec();
        hidden.iter().for_each(|&item| answers[item] = f64::NAN);
        let (seed, covariates) = (row_seed(self.folds.seed, subject.row), self.covariates(subject));
        let played = |bank| play(bank, seed, &covariates, &answers, &|_| true).steps().to_vec();
        let paths: Vec<_> = self.banks[subject.fold].iter().map(played).collect();
        if paths.len() == self.lengths.len() {
            return paths;
        }
        let always = paths[0].iter().filter(|step| step.via == Via::Always).count();
        self.lengths.iter().map(|length| paths[0].iter().take(always + length).copied().collect()).collect()
    }

    /// The items that were answered at these steps, with their codes.
    pub fn answered(&self, subject: Subject, steps: &[Step]) -> Vec<(usize, f64)> {
        let codes = self.folds.pilot.row(subject.row);
        let answered = steps.iter().filter(|step| step.response == Response::Answered);
        let items = answered.flat_map(|step| self.bank(subject).items_of(step.question));
        items.map(|item| (item, codes[item])).filter(|(_, code)| !code.is_nan()).collect()
    }

    pub fn posterior(&self, subject: Subject, steps: &[Step]) -> Posterior {
        self.bank(subject).posterior(&self.covariates(subject), self.answered(subject, steps).into_iter())
    }

    /// Hides each mask in turn, and calls `visit` with the length's place, the hidden item and the belief about it.
    pub fn hide(&self, subject: Subject, mut masks: Vec<Vec<usize>>, mut visit: impl FnMut(usize, usize, Normal)) {
        if masks.len() > 1 {
            // Hiding what is never asked changes no path, so all such masks share one interview.
            let mut asked = vec![false; self.folds.items().len()];
            self.paths(subject, &[]).iter().flatten().for_each(|step| asked[step.question] = true);
            let unasked = masks.extract_if(.., |mask| !mask.iter().any(|&item| asked[item])).flatten().collect();
            masks.push(unasked);
        }
        for mask in masks.iter().filter(|mask| !mask.is_empty()) {
            for (place, steps) in self.paths(subject, mask).iter().enumerate() {
                let (posterior, items) = (self.posterior(subject, steps), self.bank(subject).items());
                mask.iter().for_each(|&item| visit(place, item, posterior.belief(&items[item].loadings)));
            }
        }
    }

    /// The subject's answers that these steps did not ask for.
    pub fn unasked(&self, subject: Subject, steps: &[Step]) -> impl Iterator<Item = (usize, f64)> {
        let mut asked = vec![false; self.folds.items().len()];
        steps.iter().for_each(|step| asked[step.question] = true);
        self.folds.pilot.answered(subject.row).filter(move |&(item, _)| !asked[item])
    }

    /// The sum of squared errors over all of the subject's answers, after these steps.
    pub fn whole_error(&self, subject: Subject, steps: &[Step]) -> f64 {
        let (posterior, mut prediction) = (self.posterior(subject, steps), Default::default());
        let error = |(item, code): (usize, f64)| {
            let item = &self.bank(subject).items()[item];
            item.predict_into(posterior.belief(&item.loadings), &mut prediction);
            ((prediction.mean - code) / item.half_range()).powi(2)
        };
        self.unasked(subject, steps).map(error).sum()
    }
}
