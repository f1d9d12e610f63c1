//! The line that an estimate is drawn on.

use crate::estimate::Estimate;
use crate::page::{Mark, decimal, percent};

pub(super) struct Axis {
    ends: (f64, f64),
    pub words: [String; 2],
    is_share: bool,
}

impl Axis {
    pub fn new(ends: (f64, f64), word: impl Fn(f64) -> String) -> Self {
        Self { ends, words: [ends.0, ends.1].map(word), is_share: false }
    }

    pub fn of_shares() -> Self {
        Self { is_share: true, ..Self::new((0.0, 1.0), percent) }
    }

    pub fn figure(&self, value: f64) -> String {
        let places = [20.0, 200.0].iter().filter(|&&range| self.ends.1 - self.ends.0 < range).count();
        if self.is_share { percent(value) } else { decimal(value, places) }
    }

    pub fn mark(&self, estimate: Estimate, name: &str) -> Mark {
        let title = format!("{name} {}", self.with_interval(estimate));
        Mark::between(self.ends, [estimate.low, estimate.value, estimate.high], title.trim().into())
    }

    /// A difference between two figures, with its sign. Shares differ by points.
    pub fn change(&self, change: Estimate) -> String {
        let signed = |value: f64| {
            let figure = self.figure(value).replace('%', "");
            let is_rise = value > 0.0 && figure.contains(|digit| matches!(digit, '1'..='9'));
            if is_rise { format!("+{figure}") } else { figure }
        };
        let [low, value, high] = [change.low, change.value, change.high].map(signed);
        if change.has_interval() { format!("{value} ({low} to {high})") } else { value }
    }

    pub fn with_interval(&self, estimate: Estimate) -> String {
        let [low, value, high] = [estimate.low, estimate.value, estimate.high].map(|value| self.figure(value));
        if estimate.has_interval() { format!("{value} ({low} to {high})") } else { value }
    }
}
