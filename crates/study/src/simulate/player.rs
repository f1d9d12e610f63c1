//! Plays subjects under one rule at several lengths.

use super::folds::{Folds, Subject};
use super::metrics::{Errors, Scorer};
use crate::replay::{applied, covariates_for, play, row_seed};
use askfew_engine::{Bank, CovariateValue, Design, Model, Posterior, Response, Step};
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
        let plans_ahead = design.checks > 0 || design.topics.iter().any(|quota| quota.min > 0);
        let played = &lengths[if plans_ahead { 0 } else { lengths.len() - 1 }..];
        let banks = |model: &Model| {
            let mut model = model.clone();
            if !folds.survey.adaptive.skip_rates {
                model.items.iter_mut().for_each(|item| item.skip_rate = 0.0);
            }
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

    pub fn scorer(&self, subject: Subject) -> Scorer<'_> {
        Scorer::new(self.bank(subject), self.folds.pilot.row(subject.row))
    }

    /// Whether the question applied to the subject in the pilot.
    pub fn applied(&self, subject: Subject, question: usize) -> bool {
        applied(self.folds.survey, self.bank(subject), self.folds.pilot.row(subject.row), question)
    }

    /// The steps at each length. A `hidden` question is a skip that uses up its turn, and brings no follow-up.
    pub fn paths(&self, subject: Subject, hidden: &[usize]) -> Vec<Vec<Step>> {
        let mut codes = self.folds.pilot.row(subject.row).to_vec();
        hidden.iter().for_each(|&question| codes[self.bank(subject).items_of(question)].fill(f64::NAN));
        let applies = |question: usize| {
            let parent = self.folds.design.questions[question].parent;
            self.applied(subject, question) && parent.is_none_or(|parent| !hidden.contains(&parent))
        };
        let seed = row_seed(self.folds.seed, subject.row);
        let covariates = self.covariates(subject);
        let played = |bank| play(bank, seed, &covariates, &codes, &applies).steps().to_vec();
        let paths: Vec<_> = self.banks[subject.fold].iter().map(played).collect();
        if paths.len() == self.lengths.len() {
            return paths;
        }
        let longest = &paths[0];
        let picks: Vec<usize> = (0..longest.len()).filter(|&place| longest[place].via.is_adaptive()).collect();
        self.lengths.iter().map(|&length| longest[..*picks.get(length).unwrap_or(&longest.len())].to_vec()).collect()
    }

    /// The item and the code of each of the subject's answers to these questions.
    pub fn answers(&self, subject: Subject, questions: impl Iterator<Item = usize>) -> Vec<(usize, f64)> {
        let codes = self.folds.pilot.row(subject.row);
        let items = questions.flat_map(|question| self.bank(subject).items_of(question));
        items.map(|item| (item, codes[item])).filter(|(_, code)| !code.is_nan()).collect()
    }

    pub fn posterior(&self, subject: Subject, steps: &[Step]) -> Posterior {
        self.bank(subject).posterior(&self.covariates(subject), self.answers(subject, answered(steps)).into_iter())
    }

    /// Hides each mask in turn, and calls `visit` with the length's place, the hidden question and the errors on it.
    pub fn hide(&self, subject: Subject, mut masks: Vec<Vec<usize>>, mut visit: impl FnMut(usize, usize, Errors)) {
        if masks.len() > 1 {
            // Hiding what is never asked changes no path, so all such masks share one interview.
            let asked = self.asked(&self.paths(subject, &[]).concat());
            let unasked =
                masks.extract_if(.., |mask| !mask.iter().any(|&question| asked[question])).flatten().collect();
            masks.push(unasked);
        }
        let mut scorer = self.scorer(subject);
        for mask in masks.iter().filter(|mask| !mask.is_empty()) {
            for (place, steps) in self.paths(subject, mask).iter().enumerate() {
                let posterior = self.posterior(subject, steps);
                mask.iter().for_each(|&question| visit(place, question, scorer.errors(question, &posterior)));
            }
        }
    }

    /// For each of these answered questions, the errors of its prediction from the rest of them.
    pub fn leave_each_out(&self, subject: Subject, questions: &[usize]) -> Vec<Errors> {
        let bank = self.bank(subject);
        let covariates = self.covariates(subject);
        let answers = self.answers(subject, questions.iter().copied());
        let mut beliefs = vec![None; bank.items().len()];
        for (&(item, _), belief) in answers.iter().zip(bank.without_each(&covariates, &answers)) {
            beliefs[item] = Some(belief);
        }
        let mut scorer = self.scorer(subject);
        let errors = |&question: &usize| {
            let items = bank.items_of(question);
            match beliefs[items.start] {
                Some(belief) if items.len() == 1 => scorer.errors_of_rating(items.start, belief),
                // A question's options give each other away, so they are left out together.
                _ => {
                    let others = answers.iter().copied().filter(|(item, _)| !items.contains(item));
                    scorer.errors(question, &bank.posterior(&covariates, others))
                }
            }
        };
        questions.iter().map(errors).collect()
    }

    /// For each question, whether it is among these steps.
    pub fn asked(&self, steps: &[Step]) -> Vec<bool> {
        let mut asked = vec![false; self.folds.survey.bank.len()];
        steps.iter().for_each(|step| asked[step.question] = true);
        asked
    }

    /// The questions that the subject answered in the pilot, and that these steps did not ask.
    pub fn unasked(&self, subject: Subject, steps: &[Step]) -> impl Iterator<Item = usize> {
        let asked = self.asked(steps);
        self.folds.answered(subject.row).filter(move |&question| !asked[question])
    }

    /// The sum of squared errors over all of the subject's answers, after these steps.
    pub fn whole_error(&self, subject: Subject, steps: &[Step]) -> f64 {
        let posterior = self.posterior(subject, steps);
        let mut scorer = self.scorer(subject);
        self.unasked(subject, steps).map(|question| scorer.squared_error(question, &posterior)).sum()
    }
}

/// The questions that were answered at these steps.
pub(super) fn answered(steps: &[Step]) -> impl Iterator<Item = usize> {
    steps.iter().filter(|step| step.response == Response::Answered).map(|step| step.question)
}
