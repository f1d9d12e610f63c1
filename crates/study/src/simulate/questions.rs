//! Each question at the recommended length: how well it is predicted, and when it is asked.

use super::folds::{FOLDS, Folds, Subject, gather};
use super::metrics::{Calibration, Errors};
use super::player::{Player, answered};
use crate::spread::quantile;
use crate::survey::Survey;

/// A question that all the others explain less of than this cannot be predicted.
pub const MIN_EXPLAINED: f64 = 0.2;
/// A longer interview is not played again without each of its answers. That answer is only left out of the posterior.
const MAX_REPLAYED: usize = 24;

#[derive(Debug, Clone, Default)]
pub struct QuestionResult {
    /// The errors with the question hidden: before any answer, after the short survey, and given every other answer.
    pub given_none: Errors,
    pub given_survey: Errors,
    pub given_all: Errors,
    /// The share of respondents who are asked it.
    pub asked: f64,
    /// The same, under the refit that asks it least and the one that asks it most.
    pub asked_least: f64,
    pub asked_most: f64,
    /// Its position from 1 in each interview that asked it, by refit.
    positions: [Vec<f64>; FOLDS],
}

impl QuestionResult {
    /// The share of its error before any answer that is gone after the short survey.
    pub fn explained_by_survey(&self) -> f64 {
        1.0 - self.given_survey.squared() / self.given_none.squared()
    }

    pub fn explained_by_all(&self) -> f64 {
        1.0 - self.given_all.squared() / self.given_none.squared()
    }

    pub fn must_be_asked(&self) -> bool {
        self.explained_by_survey() < MIN_EXPLAINED && self.explained_by_all() < MIN_EXPLAINED
    }

    /// The tenth, middle and ninetieth percentile of its position over respondents.
    pub fn position(&self) -> [f64; 3] {
        let mut all = self.positions.concat();
        [0.1, 0.5, 0.9].map(|share| quantile(&mut all, share))
    }

    /// The lowest, middle and highest of its median position over refits.
    pub fn position_over_refits(&self) -> [f64; 3] {
        let mut medians: Vec<_> =
            self.positions.iter().map(|positions| quantile(&mut positions.clone(), 0.5)).collect();
        medians.retain(|median| median.is_finite());
        [0.0, 0.5, 1.0].map(|share| quantile(&mut medians, share))
    }
}

/// The ids of the questions that some respondents are not asked, and that other answers say little about.
pub(super) fn unpredictable(survey: &Survey, results: &[QuestionResult]) -> Vec<String> {
    let questions = survey.bank.iter().zip(results);
    let flagged =
        questions.filter(|(one, result)| !one.always && survey.parent_of(one).is_none() && result.must_be_asked());
    flagged.map(|(question, _)| question.id.clone()).collect()
}

#[derive(Clone)]
pub(super) struct Results {
    pub questions: Vec<QuestionResult>,
    pub calibration: Calibration,
}

pub(super) fn results(folds: &Folds, length: usize) -> Results {
    let player = Player::own(folds, 0, vec![length]);
    let subjects = folds.for_each_question(length * length.min(MAX_REPLAYED) / 8);
    let empty = Results {
        questions: vec![QuestionResult::default(); folds.survey.bank.len()],
        calibration: Calibration::default(),
    };
    let mut results = gather(subjects, empty, |results, subject| results.add(folds, &player, subject), Results::merge);
    let in_fold = |fold: usize| subjects.iter().filter(|subject| subject.fold == fold).count() as f64;
    for result in &mut results.questions {
        let mut shares: Vec<_> = (0..FOLDS).map(|fold| result.positions[fold].len() as f64 / in_fold(fold)).collect();
        result.asked_least = quantile(&mut shares, 0.0);
        result.asked_most = quantile(&mut shares, 1.0);
        result.asked = result.positions.iter().map(Vec::len).sum::<usize>() as f64 / subjects.len() as f64;
    }
    results
}

impl Results {
    fn add(&mut self, folds: &Folds, player: &Player, subject: Subject) {
        let mut scorer = player.scorer(subject);
        let mut questions: Vec<_> = folds.answered(subject.row).collect();
        let prior = player.posterior(subject, &[]);
        for (&question, errors) in questions.iter().zip(player.leave_each_out(subject, &questions)) {
            self.questions[question].given_none += scorer.errors(question, &prior);
            self.questions[question].given_all += errors;
        }

        let steps = &player.paths(subject, &[])[0];
        if steps.len() > MAX_REPLAYED {
            let given: Vec<_> = answered(steps).collect();
            questions.retain(|question| !given.contains(question));
            for (&question, errors) in given.iter().zip(player.leave_each_out(subject, &given)) {
                self.questions[question].given_survey += errors;
            }
        }
        let masks = questions.into_iter().map(|question| vec![question]).collect();
        player.hide(subject, masks, |_, question, errors| self.questions[question].given_survey += errors);

        for (step, position) in steps.iter().zip(1..) {
            self.questions[step.question].positions[subject.fold].push(position.into());
        }
        let posterior = player.posterior(subject, steps);
        player
            .unasked(subject, steps)
            .for_each(|question| scorer.calibrate(question, &posterior, &mut self.calibration));
    }

    fn merge(&mut self, other: Self) {
        self.calibration.merge(other.calibration);
        for (result, part) in self.questions.iter_mut().zip(other.questions) {
            result.given_none += part.given_none;
            result.given_survey += part.given_survey;
            result.given_all += part.given_all;
            result.positions.iter_mut().zip(part.positions).for_each(|(positions, more)| positions.extend(more));
        }
    }
}
