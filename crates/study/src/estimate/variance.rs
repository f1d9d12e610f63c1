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

use super::readings::{Estimator, Reading, sum_in_parts};
use super::roles::{Response, Role};
use super::sampling::{DesignSums, SamplingDesign};
use super::tally::{QuestionSums, Tally, add_each};
use askfew_engine::ScoringKey;
use nalgebra::DVector;
use std::ops::AddAssign;

/// Views of one variance.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Variance {
    pub sample: f64,
    pub model: f64,
    /// The sample's, allowing for raking, strata and clusters where there are any.
    pub design: Option<DesignVariance>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct DesignVariance {
    pub value: f64,
    pub degrees_of_freedom: f64,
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

/// All that turns a reading into its influences.
struct Linearisation<'a> {
    estimator: &'a Estimator<'a>,
    tally: &'a Tally,
    scalings: Vec<Scaling>,
    scales: &'a [ScoringKey],
}

impl Estimator<'_> {
    /// One for each outcome of each measure, and then one for each scale.
    pub(super) fn variances(
        &self,
        cases: &[(usize, f64)],
        tally: &Tally,
        scales: &[ScoringKey],
        design: Option<&SamplingDesign>,
    ) -> Vec<Variance> {
        let scalings = tally.questions.iter().map(Scaling::of).collect();
        let linearisation = Linearisation { estimator: self, tally, scalings, scales };
        let add = |sums: &mut Vec<Variance>, reading: &Reading| {
            linearisation.each_influence(reading, |figure, influence| sums[figure] += influence.squared());
        };
        let empty = vec![Variance::default(); linearisation.figure_count()];
        let mut variances = self.sum(cases, empty, add, |total, part| add_each(total, part));
        if let Some(design) = design {
            let degrees_of_freedom = design.degrees_of_freedom();
            for (variance, value) in variances.iter_mut().zip(linearisation.design_variances(cases, design)) {
                variance.design = Some(DesignVariance { value, degrees_of_freedom });
            }
        }
        variances
    }
}

impl Linearisation<'_> {
    fn figure_count(&self) -> usize {
        self.estimator.outcome_count() + self.scales.len()
    }

    fn design_variances(&self, cases: &[(usize, f64)], design: &SamplingDesign) -> Vec<f64> {
        let mut cases: Vec<_> = cases.iter().copied().filter(|&(_, weight)| weight > 0.0).collect();
        cases.sort_by_key(|&(index, _)| design.cluster_of(index));
        let clusters: Vec<_> = cases.chunk_by(|a, b| design.cluster_of(a.0) == design.cluster_of(b.0)).collect();
        let add_part = |sums: &mut DesignSums, clusters: &[&[(usize, f64)]]| {
            let mut roles = self.estimator.new_roles();
            let mut influences = DVector::zeros(self.figure_count());
            let mut total = influences.clone();
            for cluster in clusters {
                total.fill(0.0);
                for &(index, weight) in *cluster {
                    influences.fill(0.0);
                    let reading = self.estimator.read(index, weight, &mut roles);
                    self.each_influence(&reading, |figure, influence| influences[figure] = influence.actual);
                    design.add_interview(sums, index, &influences);
                    total += &influences;
                }
                design.add_cluster(sums, design.cluster_of(cluster[0].0), &total);
            }
        };
        design.variances(sum_in_parts(&clusters, design.empty_sums(self.figure_count()), add_part, DesignSums::merge))
    }

    /// Hands `take` each figure that the interview counts towards, with its influence on it.
    #[inline]
    fn each_influence(&self, reading: &Reading, mut take: impl FnMut(usize, Influence)) {
        let mut on_means = vec![Influence::default(); if self.scales.is_empty() { 0 } else { self.scalings.len() }];
        for (question, measure) in self.estimator.measures.iter().enumerate() {
            self.influences(reading, question, |place, influence| {
                take(measure.range.start + place, influence);
                // The mean is a question's first outcome.
                if place == 0 && !self.scales.is_empty() {
                    on_means[question] = influence;
                }
            });
        }
        for (scale, figure) in self.scales.iter().zip(self.estimator.outcome_count()..) {
            take(figure, Influence::on_scale(scale, &on_means));
        }
    }

    /// Hands `take` the interview's influence on each of the question's outcomes, with that outcome's place.
    #[inline]
    fn influences(&self, reading: &Reading, question: usize, mut take: impl FnMut(usize, Influence)) {
        let measure = &self.estimator.measures[question];
        let scaling = &self.scalings[question];
        let outcomes = measure.outcomes.iter().zip(&self.tally.estimates[measure.range.clone()]).enumerate();
        let share = reading.weight * scaling.per_weight;
        match reading.roles[question] {
            Role::Out | Role::Asked(Response::OptedOut | Response::Unanswered | Response::NotApplicable) => {}
            Role::Asked(Response::Answered(answer)) => {
                for (place, (outcome, estimate)) in outcomes {
                    let actual = share * (outcome.observed(answer) - estimate.value);
                    take(place, Influence { actual, expected: actual, variance: 0.0 });
                }
            }
            role @ (Role::Unasked | Role::Checked(_)) => {
                let forecast = reading.forecast(measure);
                let check_weight = scaling.shortfall / forecast.chance;
                for (place, (outcome, estimate)) in outcomes {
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
        Variance {
            sample: self.actual * self.actual,
            model: self.expected * self.expected + self.variance,
            design: None,
        }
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
