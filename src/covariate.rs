use crate::answer::number_in;
use crate::error::Error;
use crate::item::{Item, bounded};
use crate::normal::Evidence;
use crate::posterior::Posterior;
use serde::{Deserialize, Serialize};

/// Something known about a respondent before the bank's first question.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Covariate {
    pub id: String,
    pub effect: Effect,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// Each level moves the prior's mean by its own vector. `shares` are the levels' shares of the pilot.
    Subgroup { levels: Vec<String>, shares: Vec<f64>, shifts: Vec<Vec<f64>> },
    /// The mean moves along `slopes`. Values are held within the pilot's range, `low` to `high`.
    Regression { centre: f64, variance: f64, low: f64, high: f64, slopes: Vec<f64> },
    /// The value counts as the answer to a question that is never asked.
    Answer(Item),
}

/// A covariate's value as it arrived, and as a number if it is one.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CovariateValue {
    pub text: String,
    pub number: Option<f64>,
}

impl CovariateValue {
    /// The value of a URL parameter, or of a cell.
    pub fn of_text(text: &str) -> Self {
        Self { text: text.trim().into(), number: number_in(text) }
    }

    /// The answer to a question.
    pub fn of_code(code: f64) -> Self {
        // Respondents are spared the code that prints numbers, so `is_level` compares these as numbers.
        let text = if cfg!(feature = "bindings") { String::new() } else { code.to_string() };
        Self { text, number: Some(code) }
    }

    fn is_level(&self, level: &str) -> bool {
        match self.number {
            Some(code) if self.text.is_empty() => number_in(level) == Some(code),
            _ => level.eq_ignore_ascii_case(&self.text),
        }
    }
}

impl Covariate {
    /// Moves the prior. A value that is missing, or that the pilot never saw, widens it instead by the
    /// variance that the covariate would have explained.
    pub(crate) fn shift(&self, given: &CovariateValue, prior: &mut Posterior) {
        let moved = |slope| Evidence { slope, curvature: 0.0 };
        let widened = |variance: f64| Evidence { slope: 0.0, curvature: -variance };
        match &self.effect {
            Effect::Subgroup { levels, shares, shifts } => {
                match levels.iter().position(|level| given.is_level(level)) {
                    Some(level) => prior.absorb(&shifts[level], moved(1.0)),
                    None => shifts.iter().zip(shares).for_each(|(shift, &share)| prior.absorb(shift, widened(share))),
                }
            }
            Effect::Regression { centre, variance, low, high, slopes } => {
                let value = given.number.filter(|number| number.is_finite());
                prior.absorb(
                    slopes,
                    value.map_or(widened(*variance), |value| moved(value.max(*low).min(*high) - centre)),
                );
            }
            Effect::Answer(_) => {}
        }
    }

    /// The free answer that this value amounts to, if any.
    pub(crate) fn answer(&self, given: &CovariateValue) -> Option<(&Item, f64)> {
        let Effect::Answer(item) = &self.effect else { return None };
        given.number.filter(|&code| item.accepts(code)).map(|code| (item, code))
    }

    pub(crate) fn validate(&self, prior: &Posterior) -> Result<(), Error> {
        let fits = |vector: &Vec<f64>| vector.len() == prior.mean.len() && bounded(vector);
        let sound = match &self.effect {
            Effect::Subgroup { levels, shares, shifts } => {
                levels.len() == shifts.len()
                    && shifts.iter().all(fits)
                    && shares.iter().all(|share| (0.0..=1.0).contains(share))
            }
            Effect::Regression { centre, variance, low, high, slopes } => {
                fits(slopes)
                    && (0.0..1e30).contains(variance)
                    && [centre, low, high].iter().all(|value| value.abs() < 1e15)
            }
            Effect::Answer(item) => return prior.admits(item),
        };
        sound
            .then_some(())
            .ok_or_else(|| Error::Item { id: self.id.clone(), cause: "it needs one shift for each factor" })
    }
}
