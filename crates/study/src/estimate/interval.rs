//! 95% intervals.

use crate::spread::Z;
use statrs::distribution::{ContinuousCDF, StudentsT};
use std::sync::LazyLock;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// NaN, like the two ends, where the interval is withheld.
    pub se: f64,
    pub low: f64,
    pub high: f64,
}

/// Why there is no interval.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Withheld {
    NoChance,
    NoAnswers,
    NoChecks,
    FewChecks,
    FewAnswers,
}

impl Withheld {
    pub fn has_no_estimate(self) -> bool {
        matches!(self, Self::NoChance | Self::NoAnswers | Self::NoChecks)
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::NoChance => "no estimate: no usable interview had a chance of checking it",
            Self::NoAnswers => "no estimate: nobody answered it",
            Self::NoChecks => "no estimate: no check of it came in",
            Self::FewChecks => "no interval: too few checks",
            Self::FewAnswers => "no interval: too few answers",
        }
    }
}

/// Two views of an estimate's variance. The sample's is too small when the few checks happen to agree.
#[derive(Debug, Clone, Copy)]
pub(super) struct Spread {
    pub sample: f64,
    pub model: f64,
    /// The answers that the sample's variance rests on.
    pub answers: f64,
    /// The effective number of all answers.
    pub most: f64,
}

/// Student's 97.5% point. Past the table, its expansion in 1/freedom is good to five digits.
fn student(freedom: f64) -> f64 {
    static TABLE: LazyLock<Vec<f64>> = LazyLock::new(|| {
        let point = |freedom| StudentsT::new(0.0, 1.0, f64::from(freedom)).expect("it is positive").inverse_cdf(0.975);
        (1..=60).map(point).collect()
    });
    let expansion = Z + 2.3723 / freedom + 2.8225 / (freedom * freedom);
    TABLE.get(freedom.max(1.0) as usize - 1).copied().unwrap_or(expansion)
}

impl Estimate {
    pub(super) fn unbounded(value: f64, spread: Option<Spread>) -> Self {
        let Some(Spread { sample, model, answers, .. }) = spread else {
            return Self { value, se: f64::NAN, low: f64::NAN, high: f64::NAN };
        };
        let se = sample.max(model).sqrt();
        let reach = student(answers - 1.0) * se;
        Self { value, se, low: value - reach, high: value + reach }
    }

    /// A mean that lies among `codes`. If all answers agree, the spread is as if one had been a step away.
    pub(super) fn mean(value: f64, spread: Option<Spread>, codes: &[f64]) -> Self {
        let step = if codes.len() > 2 { (codes[1] - codes[0]).abs() } else { 0.0 };
        let floored = spread.map(|spread| Spread { model: spread.model.max((step / spread.most).powi(2)), ..spread });
        let (least, most) = codes.iter().fold((f64::MAX, f64::MIN), |ends, &code| (ends.0.min(code), ends.1.max(code)));
        let Self { se, low, high, .. } = Self::unbounded(value.clamp(least, most), floored);
        Self { value: value.clamp(least, most), se, low: low.clamp(least, most), high: high.clamp(least, most) }
    }

    /// Wilson's interval, at the sample size that the variance implies.
    pub(super) fn share(value: f64, spread: Option<Spread>) -> Self {
        let plain = Self::unbounded(value, spread);
        let Some(Spread { most, .. }) = spread else { return plain };
        // A share near 0 or 1 says little of its own variance, so it counts as at least one answer from the end.
        let inside = value.clamp(1.0 / (most + 2.0), 1.0 - 1.0 / (most + 2.0));
        let variance =
            ((plain.high - value) / Z).powi(2).max(if inside == value { 0.0 } else { inside * (1.0 - inside) / most });
        let widening = Z * Z * variance / (inside * (1.0 - inside));
        let centre = (value + 0.5 * widening) / (1.0 + widening);
        let reach = (widening * value * (1.0 - value) + 0.25 * widening * widening).sqrt() / (1.0 + widening);
        Self { low: (centre - reach).clamp(0.0, value), high: (centre + reach).clamp(value, 1.0), ..plain }
    }

    /// A share of a simple random sample.
    pub fn proportion(count: usize, of: usize) -> Self {
        let (value, of) = (count as f64 / of as f64, of as f64);
        Self::share(
            value,
            Some(Spread { sample: 0.0, model: value * (1.0 - value) / of, answers: f64::INFINITY, most: of }),
        )
    }

    pub(super) fn rescaled(self, offset: f64, factor: f64) -> Self {
        let [value, low, high] = [self.value, self.low, self.high].map(|value| offset + factor * value);
        Self { value, se: factor * self.se, low, high }
    }

    /// The difference from an independent estimate, with Newcombe's interval.
    pub fn minus(self, other: Self) -> Self {
        let value = self.value - other.value;
        Self {
            value,
            se: self.se.hypot(other.se),
            low: value - (self.value - self.low).hypot(other.high - other.value),
            high: value + (self.high - self.value).hypot(other.value - other.low),
        }
    }

    pub fn has_interval(&self) -> bool {
        self.se.is_finite()
    }
}
