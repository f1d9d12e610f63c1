//! How precise the toplines will be. With `p` a question's prediction as the estimator makes it, and
//! `π` its chance of being a check, one respondent adds `Var(y) + E[unasked · (y − p)² (1/π − 1)]` to the variance.
//!
//! A question with a `show_if` is left out, since its margin is set by the size of its base.

use super::folds::{Folds, Subject};
use super::player::{Player, answered};
use crate::estimate::{checks_needed, checks_predict_each_other};
use crate::spread::{Z, quantile};
use askfew_engine::{Item, Prediction, Step, Via, check_chances};

/// A margin of error is quoted for this share of the questions, so that one odd question does not decide it.
pub const COVERED: f64 = 0.9;

/// The toplines of one design at one sample size.
#[derive(Debug, Clone, Copy)]
pub struct Precision {
    /// The margin of error that every share and net meets, in nine questions of ten. Infinite with no checks.
    pub margin: f64,
    /// The same for means, as a share of a question's range.
    pub margin_of_means: f64,
    /// The share of questions with enough checks for an interval.
    pub with_interval: f64,
    /// The interviews with the whole questionnaire that would give the median question as precise shares.
    pub full_interviews: f64,
}

/// What one respondent adds to the variance of each topline.
#[derive(Debug, Clone)]
pub struct Forecast(Vec<QuestionForecast>);

#[derive(Debug, Clone, Copy)]
struct QuestionForecast {
    variances: Variances,
    /// If everyone were asked it.
    in_full: Variances,
    is_always_asked: bool,
    /// The share of respondents who get it as a check.
    checked: f64,
    /// The share who are not asked it before their checks.
    unasked: f64,
}

/// Of a question's figures, each running from 0 to 1. A number has no shares, so its mean stands in for them.
#[derive(Debug, Clone, Copy, Default)]
struct Variances {
    widest_share: f64,
    sum_over_shares: f64,
    mean: f64,
}

impl Variances {
    fn times(self, factor: f64) -> Self {
        Self {
            widest_share: factor * self.widest_share,
            sum_over_shares: factor * self.sum_over_shares,
            mean: factor * self.mean,
        }
    }

    /// Counts in one item, given a variance for each of its `figures`.
    fn include(&mut self, variances: &[f64]) {
        let shares = if variances.len() > 1 { &variances[1..] } else { variances };
        self.mean = self.mean.max(variances[0]);
        self.widest_share = shares.iter().copied().fold(self.widest_share, f64::max);
        self.sum_over_shares += shares.iter().sum::<f64>();
    }
}

impl Forecast {
    pub fn at(&self, respondents: usize) -> Precision {
        let respondents = respondents as f64;
        let each = |value: &dyn Fn(&QuestionForecast) -> f64| self.0.iter().map(value).collect::<Vec<_>>();
        let margin = |mut variances: Vec<f64>| Z * (quantile(&mut variances, COVERED) / respondents).sqrt();
        let has_interval = |one: &&QuestionForecast| respondents * one.checked >= checks_needed(one.unasked);
        let mut efficiencies = each(&|one| one.in_full.sum_over_shares / one.variances.sum_over_shares);
        let of_shares = margin(each(&|one| one.variances.widest_share));
        let efficiency = if of_shares.is_finite() { quantile(&mut efficiencies, 0.5) } else { f64::NAN };
        Precision {
            margin: of_shares,
            margin_of_means: margin(each(&|one| one.variances.mean)),
            with_interval: self.0.iter().filter(has_interval).count() as f64 / self.0.len() as f64,
            full_interviews: respondents * efficiency,
        }
    }

    /// For plain means from a survey that asks this share of its questions, drawn at random.
    pub fn of_random_split(&self, share_asked: f64) -> Self {
        let in_split = |one: &QuestionForecast| {
            let share_asked = if one.is_always_asked { 1.0 } else { share_asked.min(1.0) };
            QuestionForecast { variances: one.in_full.times(1.0 / share_asked), checked: 0.0, unasked: 0.0, ..*one }
        };
        Self(self.0.iter().map(in_split).collect())
    }

    /// The width of the intervals on shares over `other`'s, as a mean over questions.
    pub fn width_against(&self, other: &Self) -> f64 {
        let ratio = |(own, other): (&QuestionForecast, &QuestionForecast)| {
            (own.variances.sum_over_shares / other.variances.sum_over_shares).sqrt()
        };
        self.0.iter().zip(&other.0).map(ratio).sum::<f64>() / self.0.len() as f64
    }
}

/// An item's mean on [0, 1], the share of each code, and each net of two or more codes at one end.
fn figures(item: &Item, prediction: &Prediction) -> impl Iterator<Item = f64> + Clone {
    let shares = &prediction.shares;
    let mean = 0.5 * (item.scaled(prediction.mean) + 1.0);
    let nets = (2..shares.len().saturating_sub(1)).map(|codes| shares[..codes].iter().sum::<f64>());
    [mean].into_iter().chain(shares.iter().copied()).chain(nets)
}

/// Sums over the subjects, for each item.
#[derive(Debug, Clone)]
pub(super) struct ToplineSums(Vec<ItemSums>);

/// Over the subjects who answered one item in the pilot.
#[derive(Debug, Clone, Default)]
struct ItemSums {
    answers: f64,
    unasked: f64,
    /// `Σ unasked π`
    checks: f64,
    /// `Σ unasked (1/π − 1)`
    odds: f64,
    /// The same, over those whose prediction was scored.
    scored_odds: f64,
    figures: Vec<FigureSums>,
}

#[derive(Debug, Clone, Copy, Default)]
struct FigureSums {
    /// `Σ y`
    sum: f64,
    /// `Σ y²`
    squares: f64,
    /// `Σ scored (y − p)² (1/π − 1)`
    errors: f64,
}

impl ToplineSums {
    pub fn new(folds: &Folds) -> Self {
        let empty = |item: &Item| ItemSums {
            figures: vec![FigureSums::default(); figures(item, &item.certain(item.codes[0])).count()],
            ..ItemSums::default()
        };
        Self(folds.items().iter().map(empty).collect())
    }

    /// Where checks predict each other, every question is scored as if it had taken the last check's place.
    pub fn add(&mut self, player: &Player, subject: Subject, steps: &[Step]) {
        let bank = player.bank(subject);
        let is_check = |step: &Step| step.via == Via::Check;
        let before_checks = &steps[..steps.iter().position(is_check).unwrap_or(steps.len())];
        let before_last = &steps[..steps.iter().rposition(is_check).unwrap_or(steps.len())];
        let design = bank.design();
        let basis = if checks_predict_each_other(design.length, design.checks) { before_last } else { before_checks };
        let predict = |steps| bank.predict(&player.covariates(subject), &player.answers(subject, answered(steps))).1;

        let asked = player.asked(before_checks).into_iter().enumerate();
        let unasked: Vec<_> = asked.map(|(question, asked)| !asked && player.applied(subject, question)).collect();
        let mut predictions = predict(before_checks);
        let chances = check_chances(bank, &predictions, &unasked, design.checks);
        if basis.len() > before_checks.len() {
            predictions = predict(basis);
        }
        let is_known = player.asked(basis);

        for (index, code) in player.answers(subject, 0..bank.question_count()) {
            let question = bank.question_of(index);
            let item = &bank.items()[index];
            let answer = item.certain(code);
            let observed = figures(item, &answer);
            let sums = &mut self.0[index];
            sums.answers += 1.0;
            for (figure, value) in sums.figures.iter_mut().zip(observed.clone()) {
                figure.sum += value;
                figure.squares += value * value;
            }
            if !unasked[question] {
                continue;
            }
            let odds = 1.0 / chances[question] - 1.0;
            sums.unasked += 1.0;
            sums.checks += chances[question];
            sums.odds += odds;
            if !is_known[question] {
                sums.scored_odds += odds;
                let errors = observed.zip(figures(item, &predictions[index])).map(|(y, p)| (y - p).powi(2));
                sums.figures.iter_mut().zip(errors).for_each(|(figure, error)| figure.errors += odds * error);
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (sums, part) in self.0.iter_mut().zip(other.0) {
            sums.answers += part.answers;
            sums.unasked += part.unasked;
            sums.checks += part.checks;
            sums.odds += part.odds;
            sums.scored_odds += part.scored_odds;
            for (figure, part) in sums.figures.iter_mut().zip(part.figures) {
                figure.sum += part.sum;
                figure.squares += part.squares;
                figure.errors += part.errors;
            }
        }
    }

    pub fn forecast(&self, folds: &Folds) -> Forecast {
        let of_question = |question: usize| {
            let items = &self.0[folds.item_ranges[question].clone()];
            let mut variances = Variances::default();
            let mut in_full = Variances::default();
            for sums in items.iter().filter(|sums| sums.answers > 0.0) {
                let plain: Vec<_> = sums.figures.iter().map(|figure| sums.variance(figure)).collect();
                let total = |(figure, plain): (&FigureSums, &f64)| plain + sums.added_variance(figure);
                in_full.include(&plain);
                variances.include(&sums.figures.iter().zip(&plain).map(total).collect::<Vec<_>>());
            }
            QuestionForecast {
                variances,
                in_full,
                is_always_asked: folds.design.questions[question].always,
                checked: items[0].checks / items[0].answers,
                unasked: items[0].unasked / items[0].answers,
            }
        };
        let of_everyone =
            (0..folds.survey.bank.len()).filter(|&question| folds.survey.bank[question].show_if.is_none());
        Forecast(of_everyone.map(of_question).filter(|one| one.in_full.sum_over_shares > 0.0).collect())
    }
}

impl ItemSums {
    fn variance(&self, figure: &FigureSums) -> f64 {
        (figure.squares / self.answers - (figure.sum / self.answers).powi(2)).max(0.0)
    }

    /// What it costs that not everyone is asked.
    fn added_variance(&self, figure: &FigureSums) -> f64 {
        if self.odds.is_infinite() {
            return f64::INFINITY;
        }
        let error = if self.scored_odds > 0.0 { figure.errors / self.scored_odds } else { self.variance(figure) };
        error * self.odds / self.answers
    }
}
