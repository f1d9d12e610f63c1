use crate::answer::{Answer, Value, number_in};
use crate::log::Entry;
use serde::{Deserialize, Serialize};

/// What is known of one respondent, from a log, a stored interview or a row of a table.
pub trait Respondent {
    fn answer(&self, question: &str) -> Option<&Answer>;
    fn parameter(&self, name: &str) -> Option<&str>;
}

/// A respondent as their log and their URL parameters show them.
#[derive(Debug, Clone, Copy)]
pub struct Logged<'a> {
    pub log: &'a [Entry],
    pub parameters: &'a [(String, String)],
}

impl Respondent for Logged<'_> {
    fn answer(&self, question: &str) -> Option<&Answer> {
        self.log.iter().find(|entry| entry.question == question)?.answer.as_ref()
    }

    fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }
}

/// A test of an earlier answer or a URL parameter. Every part that is given must hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema, ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// The question to test. In `screen_out_if` it is the question itself if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub question: Option<String>,
    /// The URL parameter to test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parameter: Option<String>,
    /// Holds if the answer is one of these, or for multiple choice includes one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub is: Vec<Value>,
    /// Holds if the answer is none of these, or there is no answer.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub is_not: Vec<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_least: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_most: Option<f64>,
    /// Holds if there is an answer, or with false if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answered: Option<bool>,
    /// Holds if all of these do.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub all: Vec<Condition>,
    /// Holds if one of these does.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub any: Vec<Condition>,
}

impl Condition {
    pub fn holds(&self, respondent: &dyn Respondent) -> bool {
        let answer = self.question.as_deref().and_then(|question| respondent.answer(question));
        let text = match answer {
            Some(Answer::Text(text)) => Some(&**text),
            _ => self.parameter.as_deref().and_then(|name| respondent.parameter(name)),
        };
        let text = text.map(str::trim).filter(|text| !text.is_empty());
        let spelled = text.and_then(number_in);
        let numbers = if text.is_some() { spelled.as_slice() } else { answer.map_or(&[][..], Answer::codes) };

        let is_given = |value: &Value| match value {
            Value::Number(number) => numbers.contains(number),
            Value::Text(wanted) => text == Some(wanted),
        };
        let range = self.at_least.unwrap_or(f64::NEG_INFINITY)..=self.at_most.unwrap_or(f64::INFINITY);
        let has_range = self.at_least.is_some() || self.at_most.is_some();
        (self.is.is_empty() || self.is.iter().any(is_given))
            && !self.is_not.iter().any(is_given)
            && (!has_range || numbers.iter().any(|number| range.contains(number)))
            && self.answered.is_none_or(|wanted| wanted == (text.is_some() || !numbers.is_empty()))
            && self.all.iter().all(|part| part.holds(respondent))
            && (self.any.is_empty() || self.any.iter().any(|part| part.holds(respondent)))
    }

    /// The ids of the questions that it tests, at any depth.
    pub fn questions(&self) -> Vec<&str> {
        let mut ids: Vec<&str> = self.question.as_deref().into_iter().collect();
        for part in self.all.iter().chain(&self.any) {
            ids.extend(part.questions());
        }
        ids
    }
}
