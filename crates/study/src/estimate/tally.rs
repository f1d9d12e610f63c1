//! The estimator: a difference estimator, in ratio form.
//!
//! | Symbol | For one interview and one question |
//! |---|---|
//! | `w` | The interview's weight |
//! | `a` | 1 if it gives an answer, and 0 if it skips or the question does not apply |
//! | `y` | The outcome of that answer: its value, or 1 if it is the option whose share is wanted |
//! | `p` | The model's prediction of `y`, made without the answer itself |
//! | `π` | The question's chance of being drawn as a check |
//!
//! ```text
//!           Σ asked w·a·y  +  Σ unasked w·ρ(p + β)  +  Σ checked (w/π)·(a·y − ρ(p + β))
//! topline = ───────────────────────────────────────────────────────────────────────────
//!                               Σ asked w·a  +  Σ unasked w·ρ
//! ```
//!
//! "Asked" means before the checks, and "unasked" is everyone else, so it includes the checked. The checks give
//! the answer rate `ρ` and the model's bias `β`. The third sum estimates all that the second gets wrong, so the
//! topline holds whether or not the model is right. A good model only makes it more precise.
//!
//! A follow-up counts as asked or checked when its parent is, so the same formula gives a mean over its base.

use super::readings::{Estimator, Reading};
use super::roles::Role;
use crate::record::Answer;
use std::ops::AddAssign;

/// The sums that all of a question's outcomes share.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct QuestionSums {
    pub interviews: usize,
    pub asked_answers: usize,
    pub checked_answers: usize,
    /// The checks that came, and those of them to which the question applied.
    pub checks: usize,
    pub applicable_checks: usize,
    /// `Σ unasked π`
    pub expected_checks: f64,
    /// `Σ w`
    pub weight: f64,
    /// `Σ w²`
    pub squared_weight: f64,
    /// `Σ asked w·a`
    pub asked_answered: f64,
    /// `Σ asked w`, over those to whom it applies
    pub asked_applicable: f64,
    /// `Σ unasked w`
    pub unasked: f64,
    /// `Σ checked w/π`
    pub checked: f64,
    /// `Σ checked (w/π)·a`
    pub checked_answered: f64,
    /// `Σ checked w/π`, over those to whom it applies
    pub checked_applicable: f64,
}

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct OutcomeSums {
    /// `Σ asked w·a·y`
    asked: f64,
    /// `Σ unasked w·p`
    unasked_predicted: f64,
    /// `Σ checked (w/π)·a·y`
    checked: f64,
    /// `Σ checked (w/π)·p`
    checked_predicted: f64,
    /// `Σ checked (w/π)·a·(y − p)`
    checked_error: f64,
}

/// One outcome's topline, with the bias that went into it.
#[derive(Debug, Clone, Copy)]
pub(super) struct PointEstimate {
    pub value: f64,
    /// `β`: how far the checks' answers lie above their predictions, on average.
    pub bias: f64,
}

impl QuestionSums {
    pub fn has_checks(&self) -> bool {
        self.checked_answers > 0
    }

    /// `ρ`: the share of the unasked who would answer. With no checks, it is taken from those who were asked.
    pub fn answer_rate(&self) -> f64 {
        let applied_to_no_check = self.checks > 0 && self.applicable_checks == 0;
        if self.has_checks() || applied_to_no_check {
            self.checked_answered / self.checked
        } else {
            self.asked_answered / (self.weight - self.unasked)
        }
    }

    /// The denominator: the weight of all who would answer.
    pub fn answering(&self) -> f64 {
        self.asked_answered + self.unasked * self.answer_rate()
    }

    /// The weight of all to whom the question applies, found in the same way.
    pub fn base(&self) -> f64 {
        let applicable_rate = match self.checks {
            0 => self.asked_applicable / (self.weight - self.unasked),
            _ => self.checked_applicable / self.checked,
        };
        self.asked_applicable + self.unasked * applicable_rate
    }

    fn estimate(&self, sums: &OutcomeSums) -> PointEstimate {
        let rate = self.answer_rate();
        let bias = if self.has_checks() { sums.checked_error / self.checked_answered } else { 0.0 };
        let predicted = rate * (sums.unasked_predicted + bias * self.unasked);
        let predicted_for_checks = rate * (sums.checked_predicted + bias * self.checked);
        let correction = if self.has_checks() { sums.checked - predicted_for_checks } else { 0.0 };
        PointEstimate { value: (sums.asked + predicted + correction) / self.answering(), bias }
    }
}

/// The first pass over the interviews.
pub(super) struct Tally {
    pub questions: Vec<QuestionSums>,
    /// One for each outcome of each question.
    pub estimates: Vec<PointEstimate>,
}

#[derive(Clone)]
struct Sums {
    questions: Vec<QuestionSums>,
    outcomes: Vec<OutcomeSums>,
}

impl Estimator<'_> {
    pub(super) fn tally(&self, cases: &[(usize, f64)]) -> Tally {
        let empty = Sums {
            questions: vec![QuestionSums::default(); self.measures.len()],
            outcomes: vec![OutcomeSums::default(); self.outcome_count()],
        };
        let merge = |total: &mut Sums, part: Sums| {
            add_each(&mut total.questions, part.questions);
            add_each(&mut total.outcomes, part.outcomes);
        };
        let Sums { questions, outcomes } = self.sum(cases, empty, |sums, reading| self.add(sums, reading), merge);
        let mut estimates = Vec::new();
        for (measure, question) in self.measures.iter().zip(&questions) {
            estimates.extend(outcomes[measure.range.clone()].iter().map(|sums| question.estimate(sums)));
        }
        Tally { questions, estimates }
    }

    fn add(&self, sums: &mut Sums, reading: &Reading) {
        let weight = reading.weight;
        for ((measure, role), question) in self.measures.iter().zip(reading.roles).zip(&mut sums.questions) {
            if matches!(role, Role::Out) {
                continue;
            }
            let outcomes = &mut sums.outcomes[measure.range.clone()];
            let observed = |place: usize, answer: &Answer| measure.outcomes[place].observed(answer);
            question.interviews += 1;
            question.weight += weight;
            question.squared_weight += weight * weight;

            if let Role::Asked(response) = role {
                question.asked_applicable += weight * f64::from(response.applies());
                let Some(answer) = response.answer() else { continue };
                question.asked_answers += 1;
                question.asked_answered += weight;
                for (place, sums) in outcomes.iter_mut().enumerate() {
                    sums.asked += weight * observed(place, answer);
                }
                continue;
            }

            let forecast = reading.forecast(measure);
            question.unasked += weight;
            question.expected_checks += forecast.chance;
            for (sums, &predicted) in outcomes.iter_mut().zip(forecast.predictions) {
                sums.unasked_predicted += weight * f64::from(predicted);
            }

            let Role::Checked(response) = role else { continue };
            let answer = response.answer();
            let check_weight = weight / forecast.chance;
            question.checks += 1;
            question.checked += check_weight;
            if response.applies() {
                question.applicable_checks += 1;
                question.checked_applicable += check_weight;
            }
            if answer.is_some() {
                question.checked_answers += 1;
                question.checked_answered += check_weight;
            }
            for (place, sums) in outcomes.iter_mut().enumerate() {
                let predicted = f64::from(forecast.predictions[place]);
                sums.checked_predicted += check_weight * predicted;
                if let Some(observed) = answer.map(|answer| observed(place, answer)) {
                    sums.checked += check_weight * observed;
                    sums.checked_error += check_weight * (observed - predicted);
                }
            }
        }
    }
}

pub(super) fn add_each<T: AddAssign>(totals: &mut [T], parts: Vec<T>) {
    totals.iter_mut().zip(parts).for_each(|(total, part)| *total += part);
}

impl AddAssign for QuestionSums {
    fn add_assign(&mut self, other: Self) {
        self.interviews += other.interviews;
        self.asked_answers += other.asked_answers;
        self.checked_answers += other.checked_answers;
        self.checks += other.checks;
        self.applicable_checks += other.applicable_checks;
        self.expected_checks += other.expected_checks;
        self.weight += other.weight;
        self.squared_weight += other.squared_weight;
        self.asked_answered += other.asked_answered;
        self.asked_applicable += other.asked_applicable;
        self.unasked += other.unasked;
        self.checked += other.checked;
        self.checked_answered += other.checked_answered;
        self.checked_applicable += other.checked_applicable;
    }
}

impl AddAssign for OutcomeSums {
    fn add_assign(&mut self, other: Self) {
        self.asked += other.asked;
        self.unasked_predicted += other.unasked_predicted;
        self.checked += other.checked;
        self.checked_predicted += other.checked_predicted;
        self.checked_error += other.checked_error;
    }
}
