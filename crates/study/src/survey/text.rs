use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Words for respondents: one text for every language, or a table by language tag.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
#[serde(
    untagged,
    expecting = "write text in quotes, or one text for each language, as in { en = \"Yes\", es = \"Sí\" }"
)]
pub enum Text {
    Plain(String),
    Translated(#[ts(type = "{ [language: string]: string }")] IndexMap<String, String>),
}

impl Text {
    pub fn all(&self) -> Vec<&str> {
        match self {
            Self::Plain(text) => vec![text],
            Self::Translated(texts) => texts.values().map(String::as_str).collect(),
        }
    }

    /// The wording for tables and reports.
    pub fn first(&self) -> &str {
        self.all().first().copied().unwrap_or_default()
    }

    /// The names between braces, in any language. A question's id there stands for its answer.
    pub fn marks(&self) -> impl Iterator<Item = &str> {
        let pieces = self.all().into_iter().flat_map(|text| text.split('{').skip(1));
        pieces.filter_map(|rest| rest.split_once('}')).map(|(mark, _)| mark)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::Plain(text.into())
    }
}

impl Default for Text {
    fn default() -> Self {
        Self::from("")
    }
}
