//! Measures of error, with every question on [-1, 1].

use askfew_engine::{Item, Normal, Prediction};

const BINS: usize = 10;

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

    /// Scores one answer, and leaves its prediction in `prediction`.
    pub(super) fn add(&mut self, item: &Item, belief: Normal, code: f64, prediction: &mut Prediction) {
        item.predict_into(belief, prediction);
        let (predicted, answer) = (item.scaled(prediction.mean), item.scaled(code));
        let chance = prediction.shares.get(item.category(code));
        self.merge(Self {
            count: 1.0,
            squared: (predicted - answer).powi(2),
            absolute: (predicted - answer).abs(),
            signed: predicted - answer,
            sided: (answer.abs() > 1e-9).into(),
            wrong_side: (answer.abs() > 1e-9 && predicted * answer <= 0.0).into(),
            log_loss: -chance.map_or_else(|| item.log_probability(code, belief), |chance| chance.max(1e-9).ln()),
        });
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.squared += other.squared;
        self.absolute += other.absolute;
        self.signed += other.signed;
        self.sided += other.sided;
        self.wrong_side += other.wrong_side;
        self.log_loss += other.log_loss;
    }

    pub fn squared(&self) -> f64 {
        self.squared / self.count
    }

    pub fn all(&self) -> [f64; 5] {
        let mean = |sum: f64| sum / self.count;
        [self.squared(), mean(self.absolute), mean(self.signed), self.wrong_side / self.sided, mean(self.log_loss)]
    }
}

/// Predicted chances of answers in tenths: each bin's count, the sum of its chances, and how many came true.
#[derive(Debug, Clone, Default)]
pub struct Calibration([[f64; 3]; BINS]);

impl Calibration {
    pub(super) fn add(&mut self, shares: &[f64], given: usize) {
        for (category, &chance) in shares.iter().enumerate() {
            let [count, chances, hits] = &mut self.0[((chance * BINS as f64) as usize).min(BINS - 1)];
            (*count, *chances, *hits) = (*count + 1.0, *chances + chance, *hits + f64::from(category == given));
        }
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()).for_each(|(sum, part)| *sum += part);
    }

    /// For each bin that is used, its count, its mean chance and the share that came true.
    pub fn points(&self) -> impl Iterator<Item = [f64; 3]> {
        self.0.iter().filter(|bin| bin[0] > 0.0).map(|&[count, chances, hits]| [count, chances / count, hits / count])
    }

    /// The expected calibration error.
    pub fn error(&self) -> f64 {
        self.0.iter().map(|bin| (bin[1] - bin[2]).abs()).sum::<f64>() / self.0.iter().map(|bin| bin[0]).sum::<f64>()
    }
}
