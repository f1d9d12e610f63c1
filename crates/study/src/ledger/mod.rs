//! What a dataset holds besides its interviews: the crowd's items, and what became of each written answer. `crowd`
//! does the statistics on them.

pub(crate) mod bank;

use crate::survey::Text;
use askfew_engine::Model;
use bank::{Item, Verdict};
use serde::{Deserialize, Serialize};

/// What the collector knows of the crowd block and of written answers, beyond the records.
#[derive(Debug, Default)]
pub struct Ledger {
    pub items: Vec<Item>,
    pub submissions: Vec<Submission>,
    /// The study's model, which may cover crowd items that no version's model does.
    pub model: Option<Model>,
    /// For the report. A front end that has the models fills them in.
    pub text_themes: Vec<TextThemes>,
}

/// That an answer counts towards an item.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    pub item: String,
    /// How typical of the item the answer is, up to 1.
    pub fit: f32,
}

impl Mention {
    pub fn new(item: String, fit: f32) -> Self {
        Self { item, fit: (fit * 100.0).round() / 100.0 }
    }
}

/// An answer to an open question, and what came of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Submission {
    pub id: String,
    pub interview: String,
    pub question: String,
    pub text: String,
    /// What the pipeline made of it when it came.
    pub verdict: Verdict,
    pub reason: String,
    /// The respondent's words as an item, before any merge.
    pub wording: Option<String>,
    /// The items that it now counts towards, the main one first. They may have been merged or reworded since.
    pub mentions: Vec<Mention>,
    /// Whether the researcher chose those.
    pub moved_by_hand: bool,
    /// Whether its interview is left out of results.
    pub left_out: bool,
}

/// The answers to an ordinary text question. Grouping them takes a model, so the caller fills in the themes.
#[derive(Debug, Clone)]
pub struct TextThemes {
    /// The question's id.
    pub question: String,
    pub wording: Text,
    pub answers: Vec<TextAnswer>,
    pub themes: Vec<TextTheme>,
    /// The answers that decline, such as "no idea", by their places in `answers`.
    pub declined: Vec<usize>,
}

#[derive(Debug, Clone)]
pub struct TextAnswer {
    /// An index into the dataset's cases.
    pub case: usize,
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct TextTheme {
    pub name: String,
    /// Places in the question's answers, the most typical first.
    pub members: Vec<usize>,
}
