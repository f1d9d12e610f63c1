use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A code or a number, the codes of a multiple choice or a ranking, or text.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Answer {
    Code(f64),
    Codes(Box<[f64]>),
    Text(Box<str>),
}

impl Answer {
    pub fn code(&self) -> Option<f64> {
        if let Self::Code(code) = self { Some(*code) } else { None }
    }

    /// Every code that the answer holds.
    pub fn codes(&self) -> &[f64] {
        match self {
            Self::Code(code) => std::slice::from_ref(code),
            Self::Codes(codes) => codes,
            Self::Text(_) => &[],
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Code(code) => code.fmt(out),
            Self::Codes(codes) => codes.iter().map(f64::to_string).collect::<Vec<_>>().join(";").fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

/// A number or a text, as survey.toml lists them.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS))]
#[serde(untagged)]
pub enum Value {
    Number(f64),
    Text(String),
}

// Deriving these for untagged enums would copy every value first, and add the code for that to the download.
impl<'de> Deserialize<'de> for Answer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnswerVisitor)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Answer::deserialize(deserializer) {
            Ok(Answer::Code(number)) => Ok(Self::Number(number)),
            Ok(Answer::Text(text)) => Ok(Self::Text(text.into())),
            _ => Err(de::Error::custom("write a number, or text in quotes")),
        }
    }
}

struct AnswerVisitor;

impl<'de> Visitor<'de> for AnswerVisitor {
    type Value = Answer;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a number, a list of numbers or text")
    }

    fn visit_f64<E>(self, number: f64) -> Result<Answer, E> {
        Ok(Answer::Code(number))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Answer, E> {
        Ok(Answer::Code(number as f64))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Answer, E> {
        Ok(Answer::Code(number as f64))
    }

    fn visit_str<E>(self, text: &str) -> Result<Answer, E> {
        Ok(Answer::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Answer, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(list)).map(|codes: Vec<f64>| Answer::Codes(codes.into()))
    }
}

/// The number that a URL parameter or a text answer spells in plain decimals, such as "-2.5" or "1e3".
pub fn number_in(text: &str) -> Option<f64> {
    let text = text.trim();
    let is_decimal = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.eE".contains(&byte));
    if !is_decimal {
        return None;
    }
    // Both round plain decimals correctly, and the browser's spares respondents 12 kB of tables.
    #[cfg(feature = "bindings")]
    let number = wasm_bindgen::JsValue::from_str(text).unchecked_into_f64();
    #[cfg(not(feature = "bindings"))]
    let number: f64 = text.parse().ok()?;
    number.is_finite().then_some(number)
}
