//! 95% intervals.

use crate::spread::Z;
use statrs::distribution::{ContinuousCDF, StudentsT};
use std::sync::LazyLock;

/// How far a margin may be from the normal one, as a share of it. That of 5 answers in 100 is further.
const NEARLY_NORMAL: f64 = 0.3;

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
    RestsOnModel,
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
            Self::RestsOnModel => "no interval: with no checks, this mean rests on the model",
        }
    }
}

/// What an interval is made from.
#[derive(Debug, Clone, Copy)]
pub(super) struct Precision {
    pub variance: f64,
    pub degrees_of_freedom: f64,
    /// The number of answers, less what unequal weights cost.
    pub effective_answers: f64,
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
    /// A t interval, if there is a precision.
    pub(super) fn unbounded(value: f64, precision: Option<Precision>) -> Self {
        let Some(Precision { variance, degrees_of_freedom, .. }) = precision else {
            return Self { value, se: f64::NAN, low: f64::NAN, high: f64::NAN };
        };
        let se = variance.sqrt();
        let margin = student(degrees_of_freedom) * se;
        Self { value, se, low: value - margin, high: value + margin }
    }

    /// A mean that lies among `codes`. If all answers agree, the variance is as if one had been a step away.
    pub(super) fn mean(value: f64, precision: Option<Precision>, codes: &[f64]) -> Self {
        let step = if codes.len() > 2 { (codes[1] - codes[0]).abs() } else { 0.0 };
        let floored = |precision: Precision| {
            let floor = (step / precision.effective_answers).powi(2);
            Precision { variance: precision.variance.max(floor), ..precision }
        };
        let least = codes.iter().copied().fold(f64::MAX, f64::min);
        let most = codes.iter().copied().fold(f64::MIN, f64::max);
        let Self { value, se, low, high } = Self::unbounded(value.clamp(least, most), precision.map(floored));
        Self { value, se, low: low.clamp(least, most), high: high.clamp(least, most) }
    }

    /// Wilson's interval, at the sample size that the variance implies.
    pub(super) fn share(value: f64, precision: Option<Precision>) -> Self {
        let plain = Self::unbounded(value, precision);
        let Some(Precision { effective_answers, .. }) = precision else { return plain };
        // A share near 0 or 1 says little of its own variance, so it counts as at least one answer from the end.
        let one_answer = 1.0 / (effective_answers + 2.0);
        let inside = value.clamp(one_answer, 1.0 - one_answer);
        let binomial = inside * (1.0 - inside);
        let floor = if inside == value { 0.0 } else { binomial / effective_answers };
        let variance = ((plain.high - value) / Z).powi(2).max(floor);
        // z²/n in Wilson's formula.
        let widening = Z * Z * variance / binomial;
        let centre = (value + 0.5 * widening) / (1.0 + widening);
        let margin = (widening * value * (1.0 - value) + 0.25 * widening * widening).sqrt() / (1.0 + widening);
        Self { low: (centre - margin).clamp(0.0, value), high: (centre + margin).clamp(value, 1.0), ..plain }
    }

    /// A share of a simple random sample.
    pub fn proportion(value: f64, size: f64) -> Self {
        let variance = value * (1.0 - value) / size;
        Self::share(value, Some(Precision { variance, degrees_of_freedom: f64::INFINITY, effective_answers: size }))
    }

    /// An estimate with a normal interval.
    pub fn normal(value: f64, se: f64) -> Self {
        Self { value, se, low: value - Z * se, high: value + Z * se }
    }

    /// How far the estimate lies from zero, in standard errors as its interval implies them on that side. Unlike
    /// `value / se`, this allows for few answers and for a share near its end. NaN if there is no interval.
    pub fn z_score(&self) -> f64 {
        let margin = if self.value > 0.0 { self.value - self.low } else { self.high - self.value };
        Z * self.value.abs() / margin
    }

    /// Whether its interval is close to a normal one. It is not with few answers, or for a share near its end.
    pub fn is_nearly_normal(&self) -> bool {
        let margins = [self.value - self.low, self.high - self.value];
        margins.iter().all(|margin| (margin / (Z * self.se) - 1.0).abs() < NEARLY_NORMAL)
    }

    pub(crate) fn rescaled(self, offset: f64, factor: f64) -> Self {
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
