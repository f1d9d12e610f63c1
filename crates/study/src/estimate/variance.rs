//! The variance of a topline `θ`, by linearisation. In the symbols of `tally`, and with `D` for its denominator,
//! one interview's influence on `θ` is
//!
//! ```text
//! asked:    (w/D)·a·(y − θ)
//! unasked:  (w/D)·(e + [checked]·(a·(y − θ) − e)/π),   where e = ρ(p + β − θ)
//! ```
//!
//! The sample's variance is the sum of the squared influences. It is too small when the few checks happen to agree,
//! so the model's is found too: the sum of the squares that the model expects, whichever checks are drawn.

use super::readings::{Estimator, Reading};
use super::roles::{Response, Role};
use super::tally::{QuestionSums, Tally, add_each};
use askfew_engine::ScoringKey;
use std::ops::AddAssign;

/// Two views of one variance.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Variance {
    pub sample: f64,
    pub model: f64,
}

/// The second pass over the interviews.
#[derive(Clone)]
pub(super) struct Variances {
    pub outcomes: Vec<Variance>,
    pub scales: Vec<Variance>,
}

/// How far one interview moves one topline.
#[derive(Debug, Clone, Copy, Default)]
struct Influence {
    actual: f64,
    /// Its mean over the draw of the checks and the answers to them, by the model.
    expected: f64,
    /// Its variance over the same.
    variance: f64,
}

/// What an influence needs of the question's sums.
struct Scaling {
    /// `1/D`
    per_weight: f64,
    /// `ρ`
    answer_rate: f64,
    /// The checks expected over those that came, by weight. When fewer came, each counts for more.
    shortfall: f64,
}

impl Scaling {
    fn of(sums: &QuestionSums) -> Self {
        Self {
            per_weight: 1.0 / sums.answering(),
            answer_rate: sums.answer_rate(),
            shortfall: if sums.has_checks() { sums.unasked / sums.checked } else { 1.0 },
        }
    }
}

impl Estimator<'_> {
    pub(super) fn variances(&self, cases: &[(usize, f64)], tally: &Tally, scales: &[ScoringKey]) -> Variances {
        let scalings: Vec<_> = tally.questions.iter().map(Scaling::of).collect();
        let empty = Variances {
            outcomes: vec![Variance::default(); self.outcome_count()],
            scales: vec![Variance::default(); scales.len()],
        };
        let add = |sums: &mut Variances, reading: &Reading| {
            let mut on_means = vec![Influence::default(); if scales.is_empty() { 0 } else { scalings.len() }];
            for (question, scaling) in scalings.iter().enumerate() {
                let variances = &mut sums.outcomes[self.measures[question].range.clone()];
                self.influences(reading, question, tally, scaling, |place, influence| {
                    variances[place] += influence.squared();
                    // The mean is a question's first outcome.
                    if place == 0 && !scales.is_empty() {
                        on_means[question] = influence;
                    }
                });
            }
            for (scale, variance) in scales.iter().zip(&mut sums.scales) {
                *variance += Influence::on_scale(scale, &on_means).squared();
            }
        };
        let merge = |total: &mut Variances, part: Variances| {
            add_each(&mut total.outcomes, part.outcomes);
            add_each(&mut total.scales, part.scales);
        };
        self.sum(cases, empty, add, merge)
    }

    /// Hands `take` the interview's influence on each of the question's outcomes, with that outcome's place.
    #[inline]
    fn influences(
        &self,
        reading: &Reading,
        question: usize,
        tally: &Tally,
        scaling: &Scaling,
        mut take: impl FnMut(usize, Influence),
    ) {
        let measure = &self.measures[question];
        let outcomes = measure.outcomes.iter().zip(&tally.estimates[measure.range.clone()]).enumerate();
        let share = reading.weight * scaling.per_weight;
        match reading.roles[question] {
            Role::Out | Role::Asked(Response::Unanswered | Response::NotApplicable) => {}
            Role::Asked(Response::Answered(answer)) => {
                for (place, (outcome, estimate)) in outcomes {
                    let actual = share * (outcome.observed(answer) - estimate.value);
                    take(place, Influence { actual, expected: actual, variance: 0.0 });
                }
            }
            role @ (Role::Unasked | Role::Checked(_)) => {
                let forecast = reading.forecast(measure);
                let check_weight = scaling.shortfall / forecast.chance;
                for (place, (&outcome, estimate)) in outcomes {
                    let predicted = f64::from(forecast.predictions[place]);
                    let expected = scaling.answer_rate * (predicted + estimate.bias - estimate.value);
                    let surprise = match role {
                        Role::Checked(Response::Answered(answer)) => {
                            outcome.observed(answer) - estimate.value - expected
                        }
                        Role::Checked(_) => -expected,
                        _ => 0.0,
                    };
                    let variance_of_surprise = scaling.answer_rate * forecast.variance(place, outcome);
                    let influence = Influence {
                        actual: share * (expected + check_weight * surprise),
                        expected: share * expected,
                        variance: share * share * check_weight * variance_of_surprise,
                    };
                    take(place, influence);
                }
            }
        }
    }
}

impl Influence {
    fn squared(self) -> Variance {
        Variance { sample: self.actual * self.actual, model: self.expected * self.expected + self.variance }
    }

    /// A scale is a keyed sum of means, and so is an interview's influence on it.
    fn on_scale(scale: &ScoringKey, on_means: &[Self]) -> Self {
        let mut sum = Self::default();
        for &(question, key) in &scale.keys {
            sum.actual += key * on_means[question].actual;
            sum.expected += key * on_means[question].expected;
            sum.variance += key * key * on_means[question].variance;
        }
        sum
    }
}

impl AddAssign for Variance {
    fn add_assign(&mut self, other: Self) {
        self.sample += other.sample;
        self.model += other.model;
    }
}
