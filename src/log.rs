//! The log of an interview: what was shown, in order, and what came of it.

use crate::answer::Answer;
use serde::{Deserialize, Serialize};

/// One showing of a question.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS), ts(optional_fields))]
pub struct Entry {
    pub question: String,
    pub via: Via,
    pub status: Status,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer: Option<Answer>,
    /// What was typed beside "Other, please say".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub other: Option<String>,
    /// Which of the question's `opt_outs` was chosen, from 0. The status is then `dont_know`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opt_out: Option<u32>,
    /// The codes in the order shown, where they were shuffled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub order: Option<Vec<f64>>,
    /// Its chance of being drawn, for readers of the record. Estimates recompute it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub probability: Option<f64>,
    /// Counts screens from 1.
    #[serde(default)]
    pub page: u32,
    /// The time spent on the screen, shared among its questions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ms: Option<u32>,
    /// For a crowd item, the snapshot that it was drawn from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<u32>,
    /// For a crowd item, its wording.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

/// Why a question was shown.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Via {
    #[default]
    Fixed,
    Always,
    Rule,
    Random,
    Check,
    /// A bank question that came straight after the one that its condition tests.
    FollowUp,
    /// The rating of a crowd item that was drawn, or that everyone rates.
    Crowd,
    /// The rating of the respondent's own suggestion. `question` is the open question's id.
    Own,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// On the screen when the record was made.
    #[default]
    Shown,
    Answered,
    Skipped,
    DontKnow,
}

/// What a respondent does with a question.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct Reply {
    pub status: Status,
    pub answer: Option<Answer>,
    pub other: Option<String>,
    pub opt_out: Option<u32>,
}

impl Reply {
    pub fn answered(answer: Answer) -> Self {
        Self { status: Status::Answered, answer: Some(answer), ..Self::default() }
    }

    pub fn skipped() -> Self {
        Self { status: Status::Skipped, ..Self::default() }
    }

    /// "Don't know", or one of the author's own opt-outs.
    pub fn opted_out(opt_out: Option<u32>) -> Self {
        Self { status: Status::DontKnow, opt_out, ..Self::default() }
    }
}

impl Entry {
    pub fn has_reply(&self) -> bool {
        self.status != Status::Shown
    }

    pub(crate) fn holds(&self, reply: &Reply) -> bool {
        self.status == reply.status
            && self.answer == reply.answer
            && self.other == reply.other
            && self.opt_out == reply.opt_out
    }

    pub(crate) fn into_reply(self) -> Reply {
        Reply { status: self.status, answer: self.answer, other: self.other, opt_out: self.opt_out }
    }

    pub(crate) fn enter(&mut self, reply: Reply, ms: Option<u32>) {
        self.status = reply.status;
        self.answer = reply.answer;
        self.other = reply.other;
        self.opt_out = reply.opt_out;
        if let Some(ms) = ms {
            self.ms = Some(self.ms.unwrap_or(0).saturating_add(ms));
        }
    }

    /// An open question and the rating of its item share an id, and are two questions.
    pub(crate) fn is_same_question(&self, other: &Self) -> bool {
        self.question == other.question && (self.via == Via::Own) == (other.via == Via::Own)
    }
}

impl Via {
    pub fn in_bank(self) -> bool {
        matches!(self, Self::Always | Self::Rule | Self::Random | Self::Check | Self::FollowUp)
    }

    /// Whether it counts towards the adaptive length.
    pub fn is_adaptive(self) -> bool {
        matches!(self, Self::Rule | Self::Random)
    }

    pub fn is_rating(self) -> bool {
        matches!(self, Self::Crowd | Self::Own)
    }

    /// As records and exports spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fixed => "fixed",
            Self::Always => "always",
            Self::Rule => "rule",
            Self::Random => "random",
            Self::Check => "check",
            Self::FollowUp => "follow_up",
            Self::Crowd => "crowd",
            Self::Own => "own",
        }
    }
}

impl Status {
    /// As exports spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Shown => "broke_off",
            Self::Answered => "asked",
            Self::Skipped => "skipped",
            Self::DontKnow => "dont_know",
        }
    }
}
