//! How well a model predicts the checks of interviews that it has not seen. Checks are drawn at random, so they favour
//! no model, as the questions that the present one chose would.

use crate::dataset::Dataset;
use crate::record::Via;
use crate::sample::Sample;
use askfew_engine::Bank;

/// The answers of one interview that models are judged by.
pub(super) struct HeldOut {
    /// In the dataset's cases, and in its sample.
    pub row: usize,
    /// Places in the current bank.
    pub questions: Vec<usize>,
}

impl HeldOut {
    /// Its checks, with their follow-ups. A question that is `unknown` counts if everyone is asked it, too. None if it
    /// answered no such question.
    pub fn of(dataset: &Dataset, sample: &Sample, row: usize, unknown: &[usize]) -> Option<Self> {
        let bank = &dataset.versions[0].bank;
        let case = &dataset.cases[row];
        let is_judged = |&question: &usize| {
            let via = case.seen(bank.root_of(question)).map(|seen| seen.via);
            let is_unchosen = via == Some(Via::Check) || (via == Some(Via::Always) && unknown.contains(&question));
            is_unchosen && sample.row(row)[bank.items_of(question)].iter().any(|code| !code.is_nan())
        };
        let asked = case.bank_log().map(|seen| seen.question as usize);
        let questions: Vec<_> = asked.filter(|&question| question < bank.question_count()).filter(is_judged).collect();
        (!questions.is_empty()).then_some(Self { row, questions })
    }

    /// The squared error when each is predicted from the interview's other answers.
    pub fn error(&self, bank: &Bank, dataset: &Dataset, sample: &Sample) -> f64 {
        let covariates = dataset.covariates(&dataset.cases[self.row], bank.model());
        self.error_of(bank, sample, |question| {
            // A follow-up gives away its parent's answer.
            let is_apart = |&(item, _): &(usize, f64)| bank.root_of(bank.question_of(item)) != bank.root_of(question);
            let posterior = bank.posterior(&covariates, sample.answered(self.row).filter(is_apart));
            bank.predict_question(question, &posterior).iter().map(|prediction| prediction.mean).collect()
        })
    }

    /// The sum over its questions, with each item's codes on [-1, 1]. `predict` gives a mean for each of a question's
    /// items.
    pub fn error_of(&self, bank: &Bank, sample: &Sample, predict: impl Fn(usize) -> Vec<f64>) -> f64 {
        let of_question = |&question: &usize| {
            let items = bank.items_of(question);
            let squared = |(item, mean): (usize, f64)| {
                ((sample.row(self.row)[item] - mean) / bank.items()[item].half_range()).powi(2)
            };
            let errors = items.clone().zip(predict(question)).map(squared);
            errors.filter(|error| !error.is_nan()).sum::<f64>() / items.len() as f64
        };
        self.questions.iter().map(of_question).sum()
    }
}

/// Each item's mean answer, or the middle of its codes if it has none.
pub(super) fn item_means(bank: &Bank, sample: &Sample, rows: &[usize]) -> Vec<f64> {
    let mut sums: Vec<f64> = bank.items().iter().map(|item| item.unscaled(0.0)).collect();
    let mut counts = vec![1.0; sample.width];
    for (item, code) in rows.iter().flat_map(|&row| sample.answered(row)) {
        sums[item] += code;
        counts[item] += 1.0;
    }
    sums.into_iter().zip(counts).map(|(sum, count)| sum / count).collect()
}
