use super::{Kind, Question, Text};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A block in which respondents suggest items in their own words, and rate each other's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Crowd {
    pub mode: Mode,
    /// The open questions. All feed one bank.
    pub open: Vec<OpenQuestion>,
    /// The question asked about each item.
    pub text: Text,
    /// The rating scale's codes. 1, 2, 3… if left out.
    pub codes: Vec<f64>,
    pub labels: Vec<Text>,
    /// Earlier labels, each with the present one that means the same.
    pub formerly: IndexMap<String, String>,
    /// The number of items drawn for each respondent.
    pub ratings: usize,
    /// Items that start the bank.
    pub seeds: Vec<String>,
    /// Items that everyone rates, mixed in with those drawn.
    pub fixed: Vec<String>,
    pub admit: Admit,
    pub sampler: Sampler,
    /// How many of the best items the `top` sampler tries to find.
    pub top: usize,
    /// How long a respondent waits for their item before rating their own words instead.
    pub wait_seconds: f64,
    pub pipeline: Pipeline,
}

impl Default for Crowd {
    fn default() -> Self {
        Self {
            mode: Mode::Topic,
            open: Vec::new(),
            text: Text::default(),
            codes: Vec::new(),
            labels: Vec::new(),
            formerly: IndexMap::new(),
            ratings: 4,
            seeds: Vec::new(),
            fixed: Vec::new(),
            admit: Admit::Review,
            sampler: Sampler::Top,
            top: 10,
            wait_seconds: 5.0,
            pipeline: Pipeline::default(),
        }
    }
}

impl Crowd {
    /// The most items that are admitted without review, or listed in a survey.
    pub const MAX_ITEMS: usize = 5000;
    pub const MAX_ITEM_LENGTH: usize = 600;

    /// The rating of one item, as a question.
    pub fn rating(&self, id: &str, item: &str) -> Question {
        Question {
            text: item.into(),
            hint: Some(self.text.clone()),
            labels: self.labels.clone(),
            formerly: self.formerly.clone(),
            ..Question::ordinal(id, self.codes.clone())
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Items are short topics.
    Topic,
    /// Items are one-sentence claims that can be checked.
    Claim,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Admit {
    /// The researcher approves each new item.
    Review,
    /// New items that pass every filter go straight to other respondents.
    Auto,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Sampler {
    /// Spends ratings on the items whose place in the top is in doubt.
    Top,
    /// Gaussian Thompson sampling with a floor of 0.01.
    Thompson,
    Uniform,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OpenQuestion {
    pub id: String,
    pub text: Text,
    #[serde(default)]
    pub hint: Option<Text>,
    /// Values for the `{name}` marks in the prompt.
    #[serde(default)]
    pub variables: IndexMap<String, String>,
}

impl OpenQuestion {
    pub const MAX_LENGTH: usize = 500;

    pub fn question(&self) -> Question {
        let kind = Kind::Text { max_length: Self::MAX_LENGTH };
        Question { text: self.text.clone(), hint: self.hint.clone(), ..Question::new(&self.id, kind) }
    }
}

/// How words become items. None of this is published.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pipeline {
    /// "english", "multilingual", another BERT sentence model's name on Hugging Face, a folder, or "none".
    pub embeddings: String,
    /// A BERT toxicity classifier's name on Hugging Face, a folder, or "none".
    pub toxicity: String,
    /// For claims, the classifier that tells whether two say the same: a name on Hugging Face, a folder,
    /// or "none". If left out, an English one, unless `embeddings` is "multilingual" or "none".
    pub entailment: Option<String>,
    /// The cosine at which two topics are one. It belongs to the embedding model.
    pub similarity: Option<f32>,
    /// The cosine at which a sentence is about a topic whose words it lacks. It belongs to the embedding model.
    pub theme_similarity: Option<f32>,
    /// The base address of an OpenAI-compatible server, such as "https://api.openai.com/v1".
    pub server: Option<String>,
    /// The server's chat model, which rewrites text and judges its relevance.
    pub model: Option<String>,
    /// The server's embedding model, in place of `embeddings`.
    pub embedding_model: Option<String>,
    /// The server's moderation model, in place of `toxicity`.
    pub moderation_model: Option<String>,
    /// The environment variable that holds the server's key.
    pub key_variable: String,
    /// Replaces the built-in instructions to the chat model.
    pub prompt: Option<String>,
    /// Replaces the built-in examples: pairs of an answer and its item, which is empty for none.
    pub examples: Option<Vec<(String, String)>>,
    /// The most calls to the server over the life of the study.
    pub max_calls: u32,
    pub timeout_seconds: f64,
}

impl Default for Pipeline {
    fn default() -> Self {
        Self {
            embeddings: "english".into(),
            toxicity: "unitary/toxic-bert".into(),
            entailment: None,
            similarity: None,
            theme_similarity: None,
            server: None,
            model: None,
            embedding_model: None,
            moderation_model: None,
            key_variable: "OPENAI_API_KEY".into(),
            prompt: None,
            examples: None,
            max_calls: 20_000,
            timeout_seconds: 30.0,
        }
    }
}
