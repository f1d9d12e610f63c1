//! How precise the toplines will be. With `p` the prediction and `π` the chance of a check, one respondent's
//! score has the variance `Var(y) + E[unasked · (y − p)² (1/π − 1)]`.
//!
//! A question with several items counts by its least precise one. A question with a `show_if` is left out, since its
//! margin is set by the size of its base.

use super::Settings;
use super::curves::own_design;
use super::folds::{Folds, Subject, gather};
use super::player::{Player, answered};
use crate::estimate::checks_needed;
use crate::spread::{Moments, Z, quantile};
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
    states: Vec<State>,
    /// Of each item's answers, on [-1, 1].
    variances: Vec<f64>,
}

struct State {
    subject: Subject,
    /// For each item.
    predictions: Vec<Prediction>,
    /// For each question, whether it can be drawn as a check.
    unasked: Vec<bool>,
}

/// Over the subjects who answered one item in the pilot.
#[derive(Debug, Clone, Copy, Default)]
struct ItemSums {
    answers: f64,
    unasked: f64,
    /// `Σ π`
    checks: f64,
    /// `Σ (y − p)² (1/π − 1)`
    added_variance: f64,
}

impl<'a> Paused<'a> {
    fn new(folds: &'a Folds, length: usize) -> Self {
        let player = Player::new(folds, &folds.models, &own_design(folds), vec![length]);
        let state = |&subject: &Subject| {
            let steps = &player.paths(subject, &[])[0];
            let answers = player.answers(subject, answered(steps));
            let (_, mut predictions) = player.bank(subject).predict(&player.covariates(subject), &answers);
            // The shares are not needed, and would take most of the memory.
            predictions.iter_mut().for_each(|prediction| prediction.shares = Vec::new());
            let asked = player.asked(steps).into_iter().enumerate();
            let unasked = asked.map(|(question, asked)| !asked && player.applied(subject, question)).collect();
            State { subject, predictions, unasked }
        };
        let states = folds.for_each_question(2 * length).par_iter().map(state).collect();
        Self { folds, player, states, variances: variances(folds) }
    }

    /// The questions that apply to everyone and have answers.
    fn questions(&self) -> impl Iterator<Item = usize> {
        let is_counted = |&question: &usize| {
            let has_answers = !self.variances[self.folds.item_ranges[question].start].is_nan();
            has_answers && self.folds.survey.bank[question].show_if.is_none()
        };
        (0..self.folds.survey.bank.len()).filter(is_counted)
    }

    fn largest(&self, question: usize, of_item: impl Fn(usize) -> f64) -> f64 {
        self.folds.item_ranges[question].clone().map(of_item).fold(0.0, f64::max)
    }

    fn sums(&self, checks: usize) -> Vec<ItemSums> {
        let mut sums = vec![ItemSums::default(); self.folds.items().len()];
        for State { subject, predictions, unasked } in &self.states {
            let bank = self.player.bank(*subject);
            let chances = check_chances(bank, predictions, unasked, checks);
            for (item, code) in self.folds.pilot.answered(subject.row) {
                let question = bank.question_of(item);
                sums[item].answers += 1.0;
                if unasked[question] {
                    let error = (code - predictions[item].mean) / bank.items()[item].half_range();
                    sums[item].added_variance += error * error * (1.0 / chances[question] - 1.0);
                    sums[item].checks += chances[question];
                    sums[item].unasked += 1.0;
                }
            }
        }
        sums
    }

    fn precision(&self, checks: usize, respondents: usize) -> Precision {
        let sums = self.sums(checks);
        let first_item = |question: usize| sums[self.folds.item_ranges[question].start];
        let questions: Vec<_> = self.questions().filter(|&question| first_item(question).answers > 0.0).collect();
        let variance = |item: usize| self.variances[item] + sums[item].added_variance / sums[item].answers;
        let has_interval = |&&question: &&usize| {
            let ItemSums { answers, unasked, checks, .. } = first_item(question);
            respondents as f64 * checks / answers >= checks_needed(unasked / answers)
        };
        Precision {
            margin: margin(questions.iter().map(|&question| self.largest(question, variance)).collect(), respondents),
            with_interval: questions.iter().filter(has_interval).count() as f64 / questions.len() as f64,
        }
    }

    /// The margin of a survey that draws this many questions at random.
    fn split_margin(&self, length: usize, respondents: usize) -> f64 {
        let thinning = (self.folds.open() as f64 / length as f64).max(1.0);
        let variance = |question: usize| {
            let thinning = if self.folds.design.terms[question].always { 1.0 } else { thinning };
            thinning * self.largest(question, |item| self.variances[item])
        };
        margin(self.questions().map(variance).collect(), respondents)
    }
}

/// As a share of the range, which on [-1, 1] is 2.
fn margin(mut variances: Vec<f64>, respondents: usize) -> f64 {
    0.5 * Z * (quantile(&mut variances, COVERED) / respondents as f64).sqrt()
}

fn variances(folds: &Folds) -> Vec<f64> {
    let mut moments = vec![Moments::default(); folds.items().len()];
    for (item, code) in folds.subjects.iter().flat_map(|subject| folds.pilot.answered(subject.row)) {
        moments[item].add(folds.items()[item].scaled(code));
    }
    moments.iter().map(Moments::variance).collect()
}

/// The fewest checks, from the survey's own number up, that give nine questions in ten an interval and meet
/// the wanted margin. A margin that no length can meet is left aside.
pub(super) fn advise(folds: &Folds, length: usize, settings: &Settings) -> Advice {
    let paused = Paused::new(folds, length);
    let respondents = settings.respondents;
    let open = folds.open();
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
        let length = total - checks;
        let design = Design { checks, ..own_design(folds) };
        let player = Player::new(folds, &folds.models, &design, vec![length]);
        let visit = |[left, all]: &mut [f64; 2], subject| {
            let steps = &player.paths(subject, &[])[0];
            *left += player.whole_error(subject, steps);
            *all += player.whole_error(subject, &[]);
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
