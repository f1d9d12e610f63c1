//! Measures of error. Every item is on [-1, 1], and every question counts as one, however many items it has.

use askfew_engine::{Bank, Coding, Item, Normal, Posterior, Prediction};
use std::ops::AddAssign;

const BINS: usize = 10;
/// Keeps the log loss of an answer that was thought impossible finite.
const MIN_CHANCE: f64 = 1e-9;

/// Sums over answers.
#[derive(Debug, Clone, Copy, Default)]
pub struct Errors {
    pub count: f64,
    squared: f64,
    absolute: f64,
    signed: f64,
    /// Answers off the middle of their scale, and those of them predicted on the other side.
    sided: f64,
    wrong_side: f64,
    log_loss: f64,
}

impl Errors {
    /// The names of `all`, in tables and in words.
    pub const NAMES: [(&str, &str); 5] = [
        ("squared_error", "Squared error"),
        ("absolute_error", "Absolute error"),
        ("bias", "Bias"),
        ("wrong_sign", "Share on the wrong side"),
        ("log_loss", "Log loss"),
    ];

    /// Of one item, which is this `part` of its question. The count and the log loss are the question's to add.
    fn of_item(item: &Item, prediction: &Prediction, code: f64, part: f64) -> Self {
        let predicted = item.scaled(prediction.mean);
        let answer = item.scaled(code);
        let is_sided = answer.abs() > 1e-9;
        Self {
            squared: part * (predicted - answer).powi(2),
            absolute: part * (predicted - answer).abs(),
            signed: part * (predicted - answer),
            sided: part * f64::from(is_sided),
            wrong_side: part * f64::from(is_sided && predicted * answer <= 0.0),
            ..Self::default()
        }
    }

    pub fn squared(&self) -> f64 {
        self.squared / self.count
    }

    pub fn all(&self) -> [f64; 5] {
        let mean = |sum: f64| sum / self.count;
        [self.squared(), mean(self.absolute), mean(self.signed), self.wrong_side / self.sided, mean(self.log_loss)]
    }
}

impl AddAssign for Errors {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.squared += other.squared;
        self.absolute += other.absolute;
        self.signed += other.signed;
        self.sided += other.sided;
        self.wrong_side += other.wrong_side;
        self.log_loss += other.log_loss;
    }
}

/// What each of a question's items counts for. The wrong option of an unordered choice is two wrong items, so that a
/// choice of two scores as a yes/no rating does.
pub(super) fn part_of_question(coding: &Coding, items: usize) -> f64 {
    if matches!(coding, Coding::Choice(_)) { 0.5 } else { 1.0 / items as f64 }
}

/// Scores predictions of one respondent's answers.
pub(super) struct Scorer<'a> {
    bank: &'a Bank,
    /// For each item, its code or NaN.
    codes: &'a [f64],
    /// Space for a rating's prediction, which is made millions of times.
    prediction: Prediction,
}

impl<'a> Scorer<'a> {
    pub fn new(bank: &'a Bank, codes: &'a [f64]) -> Self {
        Self { bank, codes, prediction: Prediction::default() }
    }

    pub fn errors(&mut self, question: usize, posterior: &Posterior) -> Errors {
        let range = self.bank.items_of(question);
        let coding = self.bank.coding(question);
        if coding.is_direct() {
            return self.errors_of_rating(range.start, posterior.belief(&self.bank.items()[range.start].loadings));
        }
        let is_choice = matches!(coding, Coding::Choice(_));
        let part = part_of_question(coding, range.len());
        let mut errors = Errors { count: 1.0, ..Errors::default() };
        for (index, prediction) in range.zip(self.bank.predict_question(question, posterior)) {
            let item = &self.bank.items()[index];
            let code = self.codes[index];
            if !code.is_nan() {
                errors += Errors::of_item(item, &prediction, code, part);
                let log_loss = -prediction.shares[item.category(code)].max(MIN_CHANCE).ln();
                errors.log_loss += log_loss * if is_choice { code } else { part };
            }
        }
        errors
    }

    /// As `errors`, for a rating or a number, from the belief about its item's `η`.
    pub fn errors_of_rating(&mut self, index: usize, belief: Normal) -> Errors {
        let item = &self.bank.items()[index];
        let code = self.codes[index];
        item.predict_into(belief, &mut self.prediction);
        let log_probability = match self.prediction.shares.get(item.category(code)) {
            Some(chance) => chance.max(MIN_CHANCE).ln(),
            None => item.log_probability(code, belief),
        };
        Errors { count: 1.0, log_loss: -log_probability, ..Errors::of_item(item, &self.prediction, code, 1.0) }
    }

    /// The squared error alone, which is quicker.
    pub fn squared_error(&mut self, question: usize, posterior: &Posterior) -> f64 {
        if !self.bank.coding(question).is_direct() {
            return self.errors(question, posterior).squared;
        }
        let index = self.bank.items_of(question).start;
        let item = &self.bank.items()[index];
        item.predict_into(posterior.belief(&item.loadings), &mut self.prediction);
        ((self.prediction.mean - self.codes[index]) / item.half_range()).powi(2)
    }

    pub fn calibrate(&self, question: usize, posterior: &Posterior, calibration: &mut Calibration) {
        for (index, prediction) in self.bank.items_of(question).zip(self.bank.predict_question(question, posterior)) {
            let code = self.codes[index];
            if matches!(self.bank.coding(question), Coding::Choice(_)) {
                calibration.add(prediction.mean, code == 1.0);
            } else if !code.is_nan() {
                let given = self.bank.items()[index].category(code);
                prediction
                    .shares
                    .iter()
                    .enumerate()
                    .for_each(|(category, &chance)| calibration.add(chance, category == given));
            }
        }
    }
}

/// Predicted chances of answers, in tenths.
#[derive(Debug, Clone, Default)]
pub struct Calibration([Bin; BINS]);

#[derive(Debug, Clone, Copy, Default)]
pub struct Bin {
    pub count: f64,
    sum_of_chances: f64,
    came_true: f64,
}

impl Bin {
    pub fn predicted(&self) -> f64 {
        self.sum_of_chances / self.count
    }

    pub fn observed(&self) -> f64 {
        self.came_true / self.count
    }
}

impl AddAssign for Bin {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.sum_of_chances += other.sum_of_chances;
        self.came_true += other.came_true;
    }
}

impl Calibration {
    fn add(&mut self, chance: f64, came_true: bool) {
        let bin = ((chance * BINS as f64) as usize).min(BINS - 1);
        self.0[bin] += Bin { count: 1.0, sum_of_chances: chance, came_true: came_true.into() };
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, part)| *sum += part);
    }

    /// The bins that are used, each with its number from 1.
    pub fn bins(&self) -> impl Iterator<Item = (usize, &Bin)> {
        (1..).zip(&self.0).filter(|(_, bin)| bin.count > 0.0)
    }

    /// The expected calibration error.
    pub fn error(&self) -> f64 {
        let gaps: f64 = self.0.iter().map(|bin| (bin.sum_of_chances - bin.came_true).abs()).sum();
        gaps / self.0.iter().map(|bin| bin.count).sum::<f64>()
    }
}
