//! An interview as JSON: what a page posts, a kiosk exports and `replay` writes.

pub use askfew_engine::{Answer, Entry, Flaw, Status, Via};

use crate::version::Version;
use askfew_engine::{Respondent, id_of};
use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize};

pub const FORMAT: u32 = 1;
pub const MAX_BYTES: usize = 1 << 20;
/// The most characters kept of a date, a language, a device's name or a rule. Every row of a table may be as wide as
/// the longest, so one record must not be able to widen them all.
const MAX_NAME_LENGTH: usize = 100;
/// The most characters kept of a URL parameter. The page cuts them there too.
const MAX_PARAMETER_LENGTH: usize = 2000;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// An interview as JSON. An id and a revision together name one content.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[ts(optional_fields, rename = "StoredRecord")]
pub struct Record {
    pub format: u32,
    pub id: String,
    /// Secret. Whoever holds it can add revisions.
    pub key: String,
    pub revision: u32,
    pub version: String,
    /// The id of the study. Records of askfew 0.1 have none.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "name")]
    #[ts(as = "Option<String>")]
    pub study: String,
    pub seed: u32,
    #[serde(default)]
    pub finished: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<_>")]
    pub screened_out: bool,
    /// The full quota for which the respondent was screened out.
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "name")]
    #[ts(as = "Option<String>")]
    pub over_quota: String,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<_>")]
    pub preview: bool,
    /// Played from a table by `replay`, and not given by a respondent.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<_>")]
    pub replayed: bool,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "name")]
    #[ts(as = "Option<String>")]
    pub started: String,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "name")]
    #[ts(as = "Option<String>")]
    pub language: String,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "name")]
    #[ts(as = "Option<String>")]
    pub device: String,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "name")]
    #[ts(as = "Option<String>")]
    pub arm: String,
    #[serde(default, skip_serializing_if = "is_default", deserialize_with = "parameters")]
    #[ts(as = "Option<std::collections::HashMap<String, String>>")]
    pub parameters: IndexMap<String, String>,
    pub log: Vec<Entry>,
    /// Replies that a changed answer took out of the log. Each returns if its question comes up again.
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<_>")]
    pub displaced: Vec<Entry>,
}

fn cut_to(most: usize, text: &mut String) {
    if let Some((end, _)) = text.char_indices().nth(most) {
        text.truncate(end);
    }
}

fn name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let mut name = String::deserialize(deserializer)?;
    cut_to(MAX_NAME_LENGTH, &mut name);
    Ok(name)
}

fn parameters<'de, D: Deserializer<'de>>(deserializer: D) -> Result<IndexMap<String, String>, D::Error> {
    let mut parameters = IndexMap::<String, String>::deserialize(deserializer)?;
    parameters.values_mut().for_each(|value| cut_to(MAX_PARAMETER_LENGTH, value));
    Ok(parameters)
}

/// Whether the text has the form of an id or a key.
pub fn is_id(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
}

impl Respondent for Record {
    fn answer(&self, question: &str) -> Option<&Answer> {
        self.log.iter().find(|entry| entry.question == question)?.answer.as_ref()
    }

    fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(String::as_str)
    }
}

impl Record {
    /// Reads a record and checks what holds whatever its version.
    pub fn parse(json: &[u8]) -> Result<Self, String> {
        if json.len() > MAX_BYTES {
            return Err("a record is at most 1 MB".into());
        }
        let record: Self = serde_json::from_slice(json).map_err(|error| format!("this is not a record: {error}"))?;
        if record.format != FORMAT {
            Err(format!("this record has format {}, and this askfew reads format {FORMAT}", record.format))
        } else if !is_id(&record.key) || id_of(&record.key) != record.id {
            Err("the record's id is not the hash of its key".into())
        } else if record.version.len() > 64 || record.version.contains(char::is_control) {
            Err("the record's version is not the name of a version".into())
        } else {
            Ok(record)
        }
    }

    /// Checks that the version can read this log: its questions are the version's, with answers that they offer.
    pub fn check(&self, version: &Version) -> Result<(), String> {
        version.questionnaire.check_log(&self.log).map_err(|malformed| malformed.to_string())
    }

    /// What the version could not have done, in a log that `check` passes.
    pub fn flaw(&self, version: &Version) -> Option<Flaw> {
        version.questionnaire.flaw(&self.log, self, self.finished && !self.screened_out)
    }

    /// Puts back in the log the answers to fixed questions that were displaced and still apply. Someone who changed an
    /// earlier answer, and left before they were through again, did give them.
    pub fn reclaim_displaced(&mut self, version: &Version) {
        let questionnaire = &version.questionnaire;
        for entry in std::mem::take(&mut self.displaced).into_iter().filter(|entry| entry.via == Via::Fixed) {
            let applies =
                questionnaire.question_of(&entry).is_some_and(|question| questionnaire.applies(question, self));
            let is_logged = self.log.iter().any(|logged| logged.question == entry.question && logged.has_reply());
            if applies && !is_logged && questionnaire.check_log(std::slice::from_ref(&entry)).is_ok() {
                self.log.retain(|logged| logged.question != entry.question);
                self.log.push(entry);
            }
        }
    }
}
