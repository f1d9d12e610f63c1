//! Two independent samples of one population as one.
//!
//! A pilot's respondents answered every question, so each says more about a question than an adaptive interview does.
//! Each sample therefore counts by its precision, and not by its size.

use super::{Estimate, Topline};

impl Topline {
    /// One weight serves all of a question's figures, so that its shares still sum to one.
    pub(super) fn pooled_with(&self, other: &Self) -> Self {
        let is_empty = |topline: &Self| topline.mean.is_none() && topline.shares.is_empty();
        if is_empty(other) {
            return self.clone();
        }
        let (own, theirs) = match (self.withheld, other.withheld) {
            _ if is_empty(self) => return other.clone(),
            (Some(_), None) => return other.clone(),
            (None, Some(_)) => return self.clone(),
            (None, None) => (self.precision(), other.precision()),
            (Some(_), Some(_)) => (self.answers(), other.answers()),
        };
        let weight = Some(own / (own + theirs)).filter(|weight| weight.is_finite()).unwrap_or(0.5);

        let number = |own: Option<f64>, theirs: Option<f64>| Some(weight * own? + (1.0 - weight) * theirs?).or(own);
        let figure = |own: Option<Estimate>, theirs: Option<Estimate>| Some(blend(own?, theirs?, weight));
        let list = |own: &[Estimate], theirs: &[Estimate]| {
            own.iter().zip(theirs).map(|(&own, &theirs)| blend(own, theirs, weight)).collect()
        };
        Self {
            interviews: self.interviews + other.interviews,
            asked: self.asked + other.asked,
            checks: self.checks + other.checks,
            base_share: number(self.base_share, other.base_share),
            no_answer: number(self.no_answer, other.no_answer),
            mean: figure(self.mean, other.mean),
            shares: list(&self.shares, &other.shares),
            places: list(&self.places, &other.places),
            nets: list(&self.nets, &other.nets),
            dont_know: figure(self.dont_know, other.dont_know),
            effective_base: self.effective_base + other.effective_base,
            ..self.clone()
        }
    }

    /// The effective base where there are shares, since their variances would favour the sample with the rarer answer.
    fn precision(&self) -> f64 {
        match self.mean {
            Some(mean) if self.shares.is_empty() => 1.0 / (mean.se * mean.se),
            _ => self.effective_base,
        }
    }

    fn answers(&self) -> f64 {
        (self.asked + self.checks) as f64
    }
}

/// A weighted mean of independent estimates. Their margins add as errors do, on each side, as in Newcombe's interval.
fn blend(first: Estimate, second: Estimate, weight: f64) -> Estimate {
    let combined = |first: f64, second: f64| (weight * first).hypot((1.0 - weight) * second);
    let value = weight * first.value + (1.0 - weight) * second.value;
    Estimate {
        value,
        se: combined(first.se, second.se),
        low: value - combined(first.value - first.low, second.value - second.low),
        high: value + combined(first.high - first.value, second.high - second.value),
    }
}
