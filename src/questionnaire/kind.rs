//! The kinds of question, and the answers that each takes.

use crate::answer::Answer;
use crate::coding::Coding;
use serde::{Deserialize, Serialize};

/// The furthest that a number with no stated end may go. Whole numbers are exact well beyond it.
pub const MAX_NUMBER: f64 = 1e15;
pub const DEFAULT_TEXT_LENGTH: usize = 2000;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(from = "KindFields")]
pub enum Kind {
    /// One point of an ordered scale.
    Ordinal(Choices),
    /// One of several options that have no order.
    Nominal(Choices),
    /// Select all that apply.
    Multiple(Choices),
    Ranking(Choices),
    Number(Bounds),
    Slider(Bounds),
    Text {
        max_length: usize,
    },
    /// A screen of text, which takes no answer.
    Info,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Choices {
    pub codes: Vec<f64>,
    /// Whether each respondent sees the options in an order of their own.
    pub shuffle: bool,
    /// The codes that keep their place when the rest are shuffled.
    pub anchored: Vec<f64>,
    /// The codes that come with a box to type in.
    pub other: Vec<f64>,
    /// The codes that cannot be ticked along with another.
    pub exclusive: Vec<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Bounds {
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
}

impl Choices {
    pub fn of(codes: Vec<f64>) -> Self {
        Self { codes, ..Self::default() }
    }

    /// Whether these are codes of the question, with none twice.
    fn offers_all(&self, codes: &[f64]) -> bool {
        codes.iter().enumerate().all(|(place, code)| self.codes.contains(code) && !codes[..place].contains(code))
    }
}

impl Bounds {
    pub fn between(min: f64, max: f64) -> Self {
        Self { min: Some(min), max: Some(max), step: None }
    }

    pub fn range(&self) -> std::ops::RangeInclusive<f64> {
        self.min.unwrap_or(-MAX_NUMBER)..=self.max.unwrap_or(MAX_NUMBER)
    }
}

impl Kind {
    pub fn choices(&self) -> Option<&Choices> {
        match self {
            Self::Ordinal(choices) | Self::Nominal(choices) | Self::Multiple(choices) | Self::Ranking(choices) => {
                Some(choices)
            }
            Self::Number(_) | Self::Slider(_) | Self::Text { .. } | Self::Info => None,
        }
    }

    pub fn bounds(&self) -> Option<&Bounds> {
        if let Self::Number(bounds) | Self::Slider(bounds) = self { Some(bounds) } else { None }
    }

    /// Whether a respondent could give this answer.
    pub fn offers(&self, answer: &Answer) -> bool {
        match (self, answer) {
            (Self::Ordinal(choices) | Self::Nominal(choices), Answer::Code(code)) => choices.codes.contains(code),
            (Self::Multiple(choices), Answer::Codes(codes)) => {
                let has_exclusive = codes.iter().any(|code| choices.exclusive.contains(code));
                choices.offers_all(codes) && (codes.len() == 1 || !has_exclusive)
            }
            (Self::Ranking(choices), Answer::Codes(codes)) => {
                choices.offers_all(codes) && codes.len() == choices.codes.len()
            }
            (Self::Number(bounds) | Self::Slider(bounds), Answer::Code(number)) => bounds.range().contains(number),
            (Self::Text { max_length }, Answer::Text(text)) => text.chars().count() <= *max_length,
            _ => false,
        }
    }

    /// How the model sees a question of this kind.
    pub fn coding(&self) -> Coding {
        match self {
            Self::Nominal(choices) => Coding::Choice(choices.codes.clone()),
            Self::Multiple(choices) => Coding::Boxes(choices.codes.clone()),
            Self::Ranking(choices) => Coding::Places(choices.codes.clone()),
            Self::Ordinal(_) | Self::Number(_) | Self::Slider(_) | Self::Text { .. } | Self::Info => Coding::Direct,
        }
    }
}

/// A question's `type` in a published version.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum KindName {
    #[default]
    Single,
    Multiple,
    Ranking,
    Number,
    Slider,
    Text,
    Info,
}

/// A kind as a published version spells it. Studies have stored these names, so they never change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS), ts(optional_fields))]
pub struct KindFields {
    #[serde(rename = "type")]
    pub name: KindName,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub codes: Option<Vec<f64>>,
    /// False for a single choice whose options have no order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ordered: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shuffle: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchored: Option<Vec<f64>>,
    /// The codes that come with a box to type in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<Vec<f64>>,
    /// The codes that cannot be ticked along with another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exclusive: Option<Vec<f64>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_length: Option<usize>,
}

impl From<KindFields> for Kind {
    fn from(fields: KindFields) -> Self {
        let bounds = Bounds { min: fields.min, max: fields.max, step: fields.step };
        let choices = Choices {
            codes: fields.codes.unwrap_or_default(),
            shuffle: fields.shuffle.unwrap_or(false),
            anchored: fields.anchored.unwrap_or_default(),
            other: fields.other.unwrap_or_default(),
            exclusive: fields.exclusive.unwrap_or_default(),
        };
        match fields.name {
            KindName::Single if fields.ordered == Some(false) => Self::Nominal(choices),
            KindName::Single => Self::Ordinal(choices),
            KindName::Multiple => Self::Multiple(choices),
            KindName::Ranking => Self::Ranking(choices),
            KindName::Number => Self::Number(bounds),
            KindName::Slider => Self::Slider(bounds),
            KindName::Text => Self::Text { max_length: fields.max_length.unwrap_or(DEFAULT_TEXT_LENGTH) },
            KindName::Info => Self::Info,
        }
    }
}

impl From<&Kind> for KindFields {
    fn from(kind: &Kind) -> Self {
        let name = match kind {
            Kind::Ordinal(_) | Kind::Nominal(_) => KindName::Single,
            Kind::Multiple(_) => KindName::Multiple,
            Kind::Ranking(_) => KindName::Ranking,
            Kind::Number(_) => KindName::Number,
            Kind::Slider(_) => KindName::Slider,
            Kind::Text { .. } => KindName::Text,
            Kind::Info => KindName::Info,
        };
        let choices = kind.choices().cloned().unwrap_or_default();
        let bounds = kind.bounds().copied().unwrap_or_default();
        let listed = |codes: Vec<f64>| Some(codes).filter(|codes| !codes.is_empty());
        Self {
            name,
            codes: listed(choices.codes),
            ordered: matches!(kind, Kind::Nominal(_)).then_some(false),
            shuffle: choices.shuffle.then_some(true),
            anchored: listed(choices.anchored),
            other: listed(choices.other),
            exclusive: listed(choices.exclusive),
            min: bounds.min,
            max: bounds.max,
            step: bounds.step,
            max_length: if let Kind::Text { max_length } = kind { Some(*max_length) } else { None },
        }
    }
}
