//! How precise the toplines will be. With `p` the prediction and `π` the chance of a check, one respondent's
//! score has the variance `Var(y) + E[unasked · (y − p)² (1/π − 1)]`.

use super::Settings;
use super::curves::own_design;
use super::folds::{Folds, Subject, gather};
use super::player::Player;
use crate::estimate::checks_needed;
use crate::spread::{Z, quantile};
use askfew_engine::{Design, Prediction, check_chances};
use rayon::prelude::*;

/// A margin of error is quoted for this share of the questions, so that one odd question does not decide it.
pub const COVERED: f64 = 0.9;

/// The toplines of one design at the planned sample size.
#[derive(Debug, Clone, Copy)]
pub struct Precision {
    /// The margin of error that nine questions in ten meet, as a share of their range. Infinite with no checks.
    pub margin: f64,
    /// The share of questions with enough checks for an interval.
    pub with_interval: f64,
}

#[derive(Debug, Clone)]
pub struct Advice {
    pub checks: usize,
    pub precision: Precision,
    /// The margin if everyone were asked everything.
    pub best_margin: f64,
    /// The length of a random split that is as precise, or meets the wanted margin.
    pub split_length: usize,
    /// The margin of a random split as long as the recommended survey.
    pub split_margin: f64,
}

/// One way to divide a fixed number of questions between the rule and the checks.
#[derive(Debug, Clone, Copy)]
pub struct Trade {
    pub checks: usize,
    /// The share of the information about individuals that it keeps.
    pub kept: f64,
    pub precision: Precision,
}

/// The subjects just before their checks.
struct Paused<'a> {
    folds: &'a Folds<'a>,
    player: Player<'a>,
    states: Vec<(Subject, Vec<Prediction>, Vec<bool>)>,
    variances: Vec<f64>,
}

impl<'a> Paused<'a> {
    fn new(folds: &'a Folds, length: usize) -> Self {
        let player = Player::new(folds, &folds.models, &own_design(folds), vec![length]);
        let state = |&subject: &Subject| {
            let (steps, bank) = (&player.paths(subject, &[])[0], player.bank(subject));
            let (mut unasked, (_, mut predictions)) = (
                vec![true; bank.items().len()],
                bank.predict(&player.covariates(subject), &player.answered(subject, steps)),
            );
            steps.iter().for_each(|step| unasked[step.question] = false);
            predictions.iter_mut().for_each(|prediction| prediction.shares = Vec::new());
            (subject, predictions, unasked)
        };
        let states = folds.for_each_question(2 * length).par_iter().map(state).collect();
        Self { folds, player, states, variances: variances(folds) }
    }

    fn precision(&self, checks: usize, respondents: usize) -> Precision {
        let items = self.folds.items();
        // For each question: its answers, the variance that checking adds, its checks, and how often it is unasked.
        let mut sums = vec![[0.0; 4]; items.len()];
        for (subject, predictions, unasked) in &self.states {
            let chances = check_chances(self.player.bank(*subject), predictions, unasked, checks);
            for (item, code) in self.folds.pilot.answered(subject.row) {
                sums[item][0] += 1.0;
                if unasked[item] {
                    let miss = (code - predictions[item].mean) / items[item].half_range();
                    sums[item][1] += miss * miss * (1.0 / chances[item] - 1.0);
                    sums[item][2] += chances[item];
                    sums[item][3] += 1.0;
                }
            }
        }
        let known = || sums.iter().zip(&self.variances).filter(|(sums, _)| sums[0] > 0.0);
        let has_interval = |&[answers, _, checked, unasked]: &[f64; 4]| {
            respondents as f64 * checked / answers >= checks_needed(unasked / answers)
        };
        Precision {
            margin: margin(known().map(|(sums, variance)| variance + sums[1] / sums[0]).collect(), respondents),
            with_interval: known().filter(|(sums, _)| has_interval(sums)).count() as f64 / known().count() as f64,
        }
    }

    /// The margin of a survey that draws this many questions at random.
    fn split_margin(&self, length: usize, respondents: usize) -> f64 {
        let thinning = (self.folds.open() as f64 / length as f64).max(1.0);
        let thinned = |(variance, term): (&f64, &askfew_engine::QuestionSettings)| {
            variance * if term.always { 1.0 } else { thinning }
        };
        margin(self.variances.iter().zip(&self.folds.design.terms).map(thinned).collect(), respondents)
    }
}

fn margin(mut variances: Vec<f64>, respondents: usize) -> f64 {
    0.5 * Z * (quantile(&mut variances, COVERED) / respondents as f64).sqrt()
}

/// Of each question's answers, on [-1, 1].
fn variances(folds: &Folds) -> Vec<f64> {
    let mut sums = vec![[0.0f64; 3]; folds.items().len()];
    for (item, code) in folds.subjects.iter().flat_map(|subject| folds.pilot.answered(subject.row)) {
        let ([count, sum, squares], value) = (sums[item], folds.items()[item].scaled(code));
        sums[item] = [count + 1.0, sum + value, squares + value * value];
    }
    sums.iter().map(|[count, sum, squares]| (squares / count - (sum / count).powi(2)).max(0.0)).collect()
}

/// The fewest checks, from the survey's own number up, that give nine questions in ten an interval and meet
/// the wanted margin. A margin that no length can meet is left aside.
pub(super) fn advise(folds: &Folds, length: usize, settings: &Settings) -> Advice {
    let (paused, respondents, open) = (Paused::new(folds, length), settings.respondents, folds.open());
    let best_margin = paused.split_margin(open, respondents);
    let wanted = settings.margin.filter(|&margin| margin >= best_margin);
    let most = open.saturating_sub(length);
    let least = if wanted.is_some() { 1 } else { folds.survey.adaptive.checks.max(1) }.min(most);
    let falls_short = |&checks: &usize| {
        let found = paused.precision(checks, respondents);
        found.with_interval < COVERED || wanted.is_some_and(|wanted| found.margin > wanted)
    };
    let checks = least + (least..most).collect::<Vec<_>>().partition_point(falls_short);
    let precision = paused.precision(checks, respondents);
    let meets = |&split: &usize| paused.split_margin(split, respondents) <= wanted.unwrap_or(precision.margin);
    Advice {
        checks,
        precision,
        best_margin,
        split_length: (1..open).find(meets).unwrap_or(open),
        split_margin: paused.split_margin(length + checks, respondents),
    }
}

pub(super) fn trades(folds: &Folds, length: usize, advised: usize, respondents: usize) -> Vec<Trade> {
    let total = length + advised;
    let trade = |checks: usize| {
        let (length, design) = (total - checks, Design { checks, ..own_design(folds) });
        let player = Player::new(folds, &folds.models, &design, vec![length]);
        let visit = |[left, all]: &mut [f64; 2], subject| {
            let steps = &player.paths(subject, &[])[0];
            (*left, *all) = (*left + player.whole_error(subject, steps), *all + player.whole_error(subject, &[]));
        };
        let merge = |sums: &mut [f64; 2], parts: [f64; 2]| *sums = [sums[0] + parts[0], sums[1] + parts[1]];
        let [left, all] = gather(folds.affordable(4 * total), [0.0; 2], visit, merge);
        Trade { checks, kept: 1.0 - left / all, precision: Paused::new(folds, length).precision(checks, respondents) }
    };
    let spacing = total.div_ceil(5).max(1);
    (0..=total)
        .filter(|&checks| checks <= 3 || checks % spacing == 0 || checks == advised || checks == total)
        .map(trade)
        .collect()
}
