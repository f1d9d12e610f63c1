//! Each question at the recommended length: how well it is predicted, and when it is asked.

use super::curves::{Holdout, own_design};
use super::folds::{FOLDS, Folds, Subject, gather};
use super::metrics::{Calibration, Errors};
use super::player::Player;
use crate::spread::quantile;

/// A question that all the others explain less of than this cannot be predicted.
pub const MIN_EXPLAINED: f64 = 0.2;
/// A longer interview is not played again without each of its answers. That answer is only left out of the posterior.
const MAX_REPLAYED: usize = 24;

#[derive(Debug, Clone, Default)]
pub struct QuestionResult {
    /// With the question hidden: before any answer, after the short survey, and given every other answer.
    pub errors: [Errors; 3],
    /// The share of respondents who are asked it.
    pub asked: f64,
    /// Its position from 1 in each interview that asked it, by refit.
    positions: [Vec<f64>; FOLDS],
    /// The share asked, under the refit that asks it least and the one that asks it most.
    pub asked_range: [f64; 2],
}

impl QuestionResult {
    /// The share of its error before any answer that is gone after the short survey, and with all other answers.
    pub fn explained(&self) -> [f64; 2] {
        [1, 2].map(|stage| 1.0 - self.errors[stage].squared() / self.errors[0].squared())
    }

    pub fn must_be_asked(&self) -> bool {
        self.explained().iter().all(|&share| share < MIN_EXPLAINED)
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

type Found = (Vec<QuestionResult>, Calibration);

pub(super) fn results(folds: &Folds, length: usize) -> Found {
    let player = Player::new(folds, &folds.models, &own_design(folds), vec![length]);
    let subjects = folds.for_each_question(length * length.min(MAX_REPLAYED) / 8);
    let empty = (vec![QuestionResult::default(); folds.items().len()], Calibration::default());
    let (mut results, calibration) =
        gather(subjects, empty, |found, subject| visit(folds, &player, found, subject), merge);
    for result in &mut results {
        let share = |fold: usize| {
            result.positions[fold].len() as f64 / subjects.iter().filter(|subject| subject.fold == fold).count() as f64
        };
        let mut shares: Vec<_> = (0..FOLDS).map(share).collect();
        result.asked_range = [0.0, 1.0].map(|end| quantile(&mut shares, end));
        result.asked = result.positions.iter().map(Vec::len).sum::<usize>() as f64 / subjects.len() as f64;
    }
    (results, calibration)
}

fn visit(folds: &Folds, player: &Player, (results, calibration): &mut Found, subject: Subject) {
    let (bank, answers) = (player.bank(subject), folds.pilot.answered(subject.row).collect::<Vec<_>>());
    let (items, codes, mut prediction) = (bank.items(), folds.pilot.row(subject.row), Default::default());
    let mut score = |stage: usize, item: usize, belief| {
        results[item].errors[stage].add(&items[item], belief, codes[item], &mut prediction)
    };
    let prior = player.posterior(subject, &[]);
    for (&(item, _), cavity) in answers.iter().zip(bank.without_each(&player.covariates(subject), &answers)) {
        score(0, item, prior.belief(&items[item].loadings));
        score(2, item, cavity);
    }
    let steps = &player.paths(subject, &[])[0];
    let mut masks = Holdout::Question.masks(folds, subject);
    if steps.len() > MAX_REPLAYED {
        let given = player.answered(subject, steps);
        masks.retain(|mask| given.iter().all(|answer| answer.0 != mask[0]));
        let cavities = bank.without_each(&player.covariates(subject), &given);
        given.iter().zip(cavities).for_each(|(answer, cavity)| score(1, answer.0, cavity));
    }
    player.hide(subject, masks, |_, item, belief| score(1, item, belief));

    steps.iter().zip(1..).for_each(|(step, place)| results[step.question].positions[subject.fold].push(place.into()));
    let posterior = player.posterior(subject, steps);
    for (item, code) in player.unasked(subject, steps) {
        items[item].predict_into(posterior.belief(&items[item].loadings), &mut prediction);
        calibration.add(&prediction.shares, items[item].category(code));
    }
}

fn merge((results, calibration): &mut Found, (parts, more): Found) {
    calibration.merge(more);
    for (result, part) in results.iter_mut().zip(parts) {
        result.errors.iter_mut().zip(part.errors).for_each(|(errors, more)| errors.merge(more));
        result.positions.iter_mut().zip(part.positions).for_each(|(positions, more)| positions.extend(more));
    }
}
