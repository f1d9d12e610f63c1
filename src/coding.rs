//! What is asked is a question. What the model sees is one or more items, each with a single `η`.

use crate::answer::Answer;
use crate::prediction::Prediction;
use serde::{Deserialize, Serialize};

/// How a question's answer is spread over its items. All but the first have an item for each code listed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Coding {
    /// One item, whose code is the answer: a rating or a number.
    #[default]
    Direct,
    /// An unordered choice. The chosen option's item is 1, and the others are 0.
    Choice(Vec<f64>),
    /// Select all. Each item is 1 if its box is ticked, and 0 if not.
    Boxes(Vec<f64>),
    /// A ranking. Each item is its option's place, from 1.
    Places(Vec<f64>),
}

impl Coding {
    pub fn is_direct(&self) -> bool {
        *self == Self::Direct
    }

    /// The number of items.
    pub fn width(&self) -> usize {
        match self {
            Self::Direct => 1,
            Self::Choice(options) | Self::Boxes(options) | Self::Places(options) => options.len(),
        }
    }

    /// Writes each item's code for this answer to `item_codes`, with NaN for an item that it leaves open.
    pub fn encode(&self, answer: Option<&Answer>, item_codes: &mut [f64]) {
        let Some(answer) = answer else { return item_codes.fill(f64::NAN) };
        let given = answer.codes();
        match self {
            Self::Direct => item_codes[0] = answer.code().unwrap_or(f64::NAN),
            Self::Choice(options) | Self::Boxes(options) => {
                for (code, option) in item_codes.iter_mut().zip(options) {
                    *code = f64::from(given.contains(option));
                }
            }
            Self::Places(options) => {
                for (code, option) in item_codes.iter_mut().zip(options) {
                    let place = given.iter().position(|ranked| ranked == option);
                    *code = place.map_or(f64::NAN, |place| place as f64 + 1.0);
                }
            }
        }
    }

    /// The answer that these item codes stand for. A ranking that places only some options lists only those.
    pub fn decode(&self, item_codes: &[f64]) -> Option<Answer> {
        if item_codes.iter().all(|code| code.is_nan()) {
            return None;
        }
        let coded = |options: &[f64], wanted: f64| -> Vec<f64> {
            options.iter().zip(item_codes).filter(|&(_, &code)| code == wanted).map(|(&option, _)| option).collect()
        };
        match self {
            Self::Direct => Some(Answer::Code(item_codes[0])),
            Self::Choice(options) => coded(options, 1.0).first().copied().map(Answer::Code),
            Self::Boxes(options) => Some(Answer::Codes(coded(options, 1.0).into())),
            Self::Places(options) => {
                Some(Answer::Codes((1..=options.len()).flat_map(|place| coded(options, place as f64)).collect()))
            }
        }
    }

    /// The question's prediction, from those of its items. Only a rating or a number has a mean and a variance.
    /// The shares are each option's chance of being chosen, ticked or ranked first.
    pub fn predict(&self, items: &[Prediction]) -> Prediction {
        let shares: Vec<f64> = match self {
            Self::Direct => return items[0].clone(),
            Self::Choice(_) | Self::Boxes(_) => items.iter().map(|item| item.mean).collect(),
            Self::Places(_) => {
                let first = |item: &Prediction| item.shares.first().copied().unwrap_or(0.0);
                let total = items.iter().map(first).sum::<f64>().max(f64::MIN_POSITIVE);
                items.iter().map(|item| first(item) / total).collect()
            }
        };
        Prediction { mean: f64::NAN, variance: f64::NAN, shares, slope: 0.0 }
    }
}
