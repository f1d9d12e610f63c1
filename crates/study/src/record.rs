//! An interview as JSON: what a page posts, a kiosk exports and `replay` writes.

use crate::error::quoted;
use crate::survey::Kind;
use crate::version::Version;
use askfew_engine::id_of;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

pub const FORMAT: u32 = 1;
pub const MAX_BYTES: usize = 1 << 20;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: u32,
    pub id: String,
    pub key: String,
    pub revision: u32,
    pub version: String,
    /// The id of the study. Records of askfew 0.1 have none.
    #[serde(default, skip_serializing_if = "is_default")]
    pub study: String,
    pub seed: u32,
    #[serde(default)]
    pub finished: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub screened_out: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub preview: bool,
    /// Played from a table by `replay`, and not given by a respondent.
    #[serde(default, skip_serializing_if = "is_default")]
    pub replayed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub started: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub language: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub device: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub arm: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub parameters: IndexMap<String, String>,
    pub log: Vec<Entry>,
}

/// One showing of a question.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub question: String,
    pub via: Via,
    pub status: Status,
    #[serde(default, skip_serializing_if = "is_default")]
    pub answer: Option<Answer>,
    /// For readers of the record. Estimates recompute it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub probability: Option<f64>,
    /// Counts screens from 1.
    #[serde(default)]
    pub page: u32,
    /// The time spent on the screen, shared among its questions.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ms: Option<u32>,
    /// For a crowd item, the snapshot that it was drawn from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub snapshot: Option<u32>,
    /// For a crowd item, its wording.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    #[default]
    Fixed,
    Always,
    Rule,
    Random,
    Check,
    /// The rating of a crowd item that was drawn, or that everyone rates.
    Crowd,
    /// The rating of the respondent's own suggestion. `question` is the open question's id.
    Own,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// On the screen when the record was made.
    #[default]
    Shown,
    Answered,
    Skipped,
    DontKnow,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "an answer is a number, a list of numbers or text")]
pub enum Answer {
    Code(f64),
    Codes(Box<[f64]>),
    Text(Box<str>),
}

impl Answer {
    pub fn code(&self) -> Option<f64> {
        if let Self::Code(code) = self { Some(*code) } else { None }
    }
}

impl std::fmt::Display for Answer {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Code(code) => code.fmt(out),
            Self::Codes(codes) => codes.iter().map(f64::to_string).collect::<Vec<_>>().join(";").fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

impl From<askfew_engine::Via> for Via {
    fn from(via: askfew_engine::Via) -> Self {
        match via {
            askfew_engine::Via::Always => Self::Always,
            askfew_engine::Via::Rule => Self::Rule,
            askfew_engine::Via::Random => Self::Random,
            askfew_engine::Via::Check => Self::Check,
        }
    }
}

impl Via {
    pub fn in_bank(self) -> bool {
        matches!(self, Self::Always | Self::Rule | Self::Random | Self::Check)
    }

    pub fn name(self) -> &'static str {
        ["fixed", "always", "rule", "random", "check", "crowd", "own"][self as usize]
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        ["broke_off", "asked", "skipped", "dont_know"][self as usize]
    }
}

/// Whether the text has the form of an id or a key.
pub fn is_id(text: &str) -> bool {
    text.len() == 32 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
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

    /// Checks that the version could have given this log.
    pub fn check(&self, version: &Version) -> Result<(), String> {
        let (mut seen, mut checking) = (FxHashSet::default(), false);
        for entry in &self.log {
            let fail = |cause: &str| Err(format!("question {} {cause}", quoted(&entry.question)));
            if !seen.insert((&entry.question, entry.via == Via::Own)) {
                return fail("appears twice in the log");
            }
            if entry.answer.is_some() != (entry.status == Status::Answered) {
                return fail("has an answer and a status that disagree");
            }
            if matches!(entry.via, Via::Crowd | Via::Own) {
                let Some(crowd) = &version.survey.crowd else {
                    return fail("is a crowd item, and this version has none");
                };
                if entry
                    .answer
                    .as_ref()
                    .is_some_and(|answer| !answer.code().is_some_and(|code| crowd.codes.contains(&code)))
                {
                    return fail("has a rating that is not on the scale");
                }
                continue;
            }
            let Some(place) = version.place(&entry.question) else {
                return fail("is not in this version of the survey");
            };
            if entry.via.in_bank() != (place < version.survey.bank.len()) {
                return fail("is logged in the wrong block");
            }
            if checking && entry.via.in_bank() && entry.via != Via::Check {
                return fail("follows a check, and checks come last");
            }
            checking |= entry.via == Via::Check;
            let question = &version.questions[place];
            let possible = match (&entry.answer, question.kind) {
                (None, _) => true,
                (Some(Answer::Text(text)), Kind::Text) => text.chars().count() <= question.text_limit(),
                (Some(Answer::Codes(codes)), Kind::Multiple) => codes.iter().all(|&code| question.accepts(code)),
                (Some(Answer::Code(code)), Kind::Single | Kind::Number | Kind::Slider) => question.accepts(*code),
                _ => false,
            };
            if !possible {
                return fail("has an answer that it does not offer");
            }
        }
        Ok(())
    }
}
