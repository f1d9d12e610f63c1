use super::is_default;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Words for respondents: one text for every language, or a table by language tag.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "write text in quotes, or one text for each language, as in { en = \"Yes\", es = \"Sí\" }"
)]
pub enum Text {
    Plain(String),
    Translated(IndexMap<String, String>),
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "write a number, or text in quotes")]
pub enum Value {
    Number(f64),
    Text(String),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Single,
    Multiple,
    Number,
    Slider,
    Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LikelihoodName {
    /// Ordered logit.
    Ordinal,
    Gaussian,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The number stored for each answer, in rising order. 1, 2, 3… if left out.
    pub codes: Vec<f64>,
    /// What respondents read, one for each code.
    pub labels: Vec<Text>,
    /// What the pilot holds for each answer, if not its code.
    pub pilot_codes: Vec<f64>,
    /// `init` guessed the order. Check it, then delete this line.
    pub unconfirmed: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    /// The question's name in tables and records.
    pub id: String,
    pub text: Text,
    /// Smaller text under the question.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hint: Option<Text>,
    /// The bank takes single, number and slider.
    #[serde(default, rename = "type")]
    pub kind: Kind,
    /// The name of a shared `[options.NAME]` table.
    #[serde(default, skip_serializing)]
    pub options: Option<String>,
    /// The number stored for each answer. 1, 2, 3… if left out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub codes: Vec<f64>,
    /// What respondents read, one for each code. For a slider, the words at its two ends.
    #[serde(default, skip_serializing_if = "is_default")]
    pub labels: Vec<Text>,
    /// The lowest number allowed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub min: Option<f64>,
    /// The highest number allowed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max: Option<f64>,
    /// The spacing of the numbers allowed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: Option<f64>,
    /// The most characters in a text answer. 2,000 if left out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_length: Option<usize>,
    /// Offers "Don't know", which is stored apart from a skip.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dont_know: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: bool,
    /// Shows this fixed question only if the condition holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub show_if: Option<Condition>,
    /// Ends the interview after this fixed question if the condition holds.
    #[serde(default, skip_serializing_if = "is_default")]
    pub screen_out_if: Option<Condition>,
    /// Makes this fixed question an attention check, with the answer that passes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub expect: Option<f64>,
    /// Ordinal for choices and Gaussian for numbers, if left out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub likelihood: Option<LikelihoodName>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub topic: Option<String>,
    /// How much an error on this question counts. 1 if left out.
    #[serde(default, skip_serializing_if = "is_default")]
    pub importance: Option<f64>,
    /// Asks this bank question of everyone, before the adaptive ones.
    #[serde(default, skip_serializing_if = "is_default")]
    pub always: bool,
    /// The pilot's column, if its name is not the id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub column: Option<String>,
    /// What the pilot holds for each answer, if not its code.
    #[serde(default, skip_serializing)]
    pub pilot_codes: Vec<f64>,
    /// Values in the pilot that mean no answer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub missing: Vec<Value>,
    /// `init` guessed the order of the labels. Check it, then delete this line.
    #[serde(default, skip_serializing)]
    pub unconfirmed: bool,
}

pub const DEFAULT_TEXT_LENGTH: usize = 2000;

impl Question {
    pub fn is_choice(&self) -> bool {
        matches!(self.kind, Kind::Single | Kind::Multiple)
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.kind, Kind::Number | Kind::Slider)
    }

    /// The codes of a choice, or the two ends of a number's range.
    pub fn span(&self) -> Vec<f64> {
        if self.is_choice() { self.codes.clone() } else { vec![self.min.unwrap_or(-1e15), self.max.unwrap_or(1e15)] }
    }

    pub fn accepts(&self, code: f64) -> bool {
        match self.kind {
            Kind::Single | Kind::Multiple => self.codes.contains(&code),
            Kind::Number | Kind::Slider => (self.min.unwrap_or(-1e15)..=self.max.unwrap_or(1e15)).contains(&code),
            Kind::Text => false,
        }
    }

    pub fn text_limit(&self) -> usize {
        self.max_length.unwrap_or(DEFAULT_TEXT_LENGTH)
    }

    /// The label of a code, or the code itself if it has none.
    pub fn label(&self, code: f64) -> String {
        let place = self.codes.iter().position(|&other| other == code);
        let label = place.and_then(|place| self.labels.get(place)).map(Text::first).filter(|label| !label.is_empty());
        label.map_or_else(|| code.to_string(), String::from)
    }

    /// The label of each code, if there are labels.
    pub fn code_labels(&self) -> Vec<String> {
        self.codes.iter().filter(|_| !self.labels.is_empty()).map(|&code| self.label(code)).collect()
    }

    /// Wording may be mended, but an earlier label that now has another code changes what the codes mean.
    pub fn moved_label<'a>(&self, earlier: &'a [String]) -> Option<&'a str> {
        let now = self.code_labels();
        earlier.iter().zip(&now).find(|&(was, is)| was != is && now.contains(was)).map(|(was, _)| was.as_str())
    }
}

/// A test of an earlier answer or a URL parameter. Every part that is given must hold.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Condition {
    /// The question to test. In `screen_out_if` it is the question itself if left out.
    #[serde(skip_serializing_if = "is_default")]
    pub question: Option<String>,
    /// The URL parameter to test.
    #[serde(skip_serializing_if = "is_default")]
    pub parameter: Option<String>,
    /// Holds if the answer is one of these, or for multiple choice includes one.
    #[serde(skip_serializing_if = "is_default")]
    pub is: Vec<Value>,
    /// Holds if the answer is none of these, or there is no answer.
    #[serde(skip_serializing_if = "is_default")]
    pub is_not: Vec<Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub at_least: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub at_most: Option<f64>,
    /// Holds if all of these do.
    #[serde(skip_serializing_if = "is_default")]
    pub all: Vec<Condition>,
    /// Holds if one of these does.
    #[serde(skip_serializing_if = "is_default")]
    pub any: Vec<Condition>,
}
