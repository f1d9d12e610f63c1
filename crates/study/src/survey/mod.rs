//! survey.toml. The doc comments on these types become the JSON Schema's descriptions.

mod crowd;
mod interface;
mod parse;
mod question;
mod settings;
mod validate;

pub use crowd::{Admit, Crowd, Mode, OpenQuestion, Pipeline, Sampler};
pub use question::{Condition, Kind, LikelihoodName, Options, Question, Text, Value};
pub use settings::{Adaptive, Endpoint, EndpointKind, Fitting, Kiosk, Method, Preset};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const FORMAT: u32 = 1;
pub const MAX_QUESTIONS: usize = 5000;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// An askfew survey.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Survey {
    /// The version of this file's format.
    pub format: u32,
    pub title: Text,
    /// Language tags, such as "en" or "pt-BR". The first is the default.
    pub languages: Vec<String>,
    /// The URL parameters to store with each interview. No others are stored.
    pub url_parameters: Vec<String>,
    /// The URL parameter or fixed question that identifies a participant, for finding repeats.
    #[serde(skip_serializing_if = "is_default")]
    pub participant_id: Option<String>,
    /// Whether respondents may go back.
    pub back: bool,
    /// A named set of settings, which fills in those that this file leaves out.
    #[serde(skip_serializing)]
    pub preset: Option<Preset>,
    #[serde(skip_serializing_if = "is_default")]
    pub welcome: Option<Screen>,
    /// Nothing is stored or sent until the respondent agrees to this.
    #[serde(skip_serializing_if = "is_default")]
    pub consent: Option<Screen>,
    pub closing: Closing,
    /// The last screen for respondents who are screened out.
    pub screened_out: Closing,
    /// The last screen for respondents who do not consent.
    pub declined: Closing,
    /// Replaces or translates the page's own words, such as `next`.
    pub interface: IndexMap<String, Text>,
    pub endpoint: Endpoint,
    pub adaptive: Adaptive,
    #[serde(skip_serializing_if = "is_default")]
    pub model: Fitting,
    pub kiosk: Kiosk,
    /// Answer options that several questions share, by name.
    #[serde(skip_serializing_if = "is_default")]
    pub options: IndexMap<String, Options>,
    /// Limits on the number of questions from a topic.
    #[serde(skip_serializing_if = "is_default")]
    pub topics: IndexMap<String, Topic>,
    /// Fixed questions, asked in order before the bank.
    pub before: Vec<Question>,
    /// The bank: the questions that the model covers.
    #[serde(rename = "question")]
    pub bank: Vec<Question>,
    /// Fixed questions, asked in order at the end.
    pub after: Vec<Question>,
    #[serde(rename = "covariate")]
    pub covariates: Vec<Covariate>,
    #[serde(rename = "scale")]
    pub scales: Vec<Scale>,
    #[serde(skip_serializing_if = "is_default")]
    pub crowd: Option<Crowd>,
}

impl Default for Survey {
    fn default() -> Self {
        Self {
            format: FORMAT,
            title: Text::from("Survey"),
            languages: vec!["en".into()],
            url_parameters: Vec::new(),
            participant_id: None,
            back: true,
            preset: None,
            welcome: None,
            consent: None,
            closing: Closing::default(),
            screened_out: Closing::default(),
            declined: Closing::default(),
            interface: IndexMap::new(),
            endpoint: Endpoint::default(),
            adaptive: Adaptive::default(),
            model: Fitting::default(),
            kiosk: Kiosk::default(),
            options: IndexMap::new(),
            topics: IndexMap::new(),
            before: Vec::new(),
            bank: Vec::new(),
            after: Vec::new(),
            covariates: Vec::new(),
            scales: Vec::new(),
            crowd: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Screen {
    #[serde(default, skip_serializing_if = "is_default")]
    pub title: Option<Text>,
    /// Plain text. A blank line starts a paragraph, and web addresses become links.
    pub text: Text,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Closing {
    #[serde(skip_serializing_if = "is_default")]
    pub title: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<Text>,
    /// Where to send the respondent once the record is delivered. `{name}` stands for a URL parameter,
    /// and `{interview_id}` for the interview's id.
    #[serde(skip_serializing_if = "is_default")]
    pub redirect: Option<String>,
    /// Shows respondents what the model predicts for the questions that they were not asked.
    #[serde(skip_serializing_if = "is_default")]
    pub show_predictions: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Topic {
    pub min: usize,
    pub max: Option<usize>,
}

/// Something known about a respondent that informs the predictions. Its value comes from the opening
/// question with the same id, or else from the URL parameter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Covariate {
    pub id: String,
    #[serde(rename = "use")]
    pub usage: Usage,
    /// The pilot's column, if its name is not the id.
    #[serde(default, skip_serializing_if = "is_default")]
    pub column: Option<String>,
    /// Values in the pilot that mean no answer.
    #[serde(default, skip_serializing_if = "is_default")]
    pub missing: Vec<Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Usage {
    /// Each value has its own starting point, shrunk towards the common one.
    Subgroup,
    /// The starting point moves in proportion to a number.
    Regression,
    /// The value counts as an answer that costs no question.
    Answer,
}

/// A keyed sum of bank questions, such as a personality trait.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Scale {
    pub id: String,
    /// The questions that count as they are.
    #[serde(default)]
    pub questions: Vec<String>,
    /// The questions whose scale is turned round first.
    #[serde(default)]
    pub reversed: Vec<String>,
    /// Divides the sum by the number of questions.
    #[serde(default)]
    pub average: bool,
}

impl Survey {
    pub fn schema() -> serde_json::Value {
        schemars::schema_for!(Survey).into()
    }

    pub fn fixed(&self) -> impl Iterator<Item = &Question> {
        self.before.iter().chain(&self.after)
    }

    /// What respondents may see. How the pilot is read and fitted, and how text is processed, stay at home.
    pub fn published(&self) -> Self {
        let mut public = Self { model: Fitting::default(), options: IndexMap::new(), ..self.clone() };
        for question in public.before.iter_mut().chain(&mut public.bank).chain(&mut public.after) {
            (question.column, question.missing, question.likelihood) = (None, Vec::new(), None);
        }
        public.covariates.iter_mut().for_each(|covariate| (covariate.column, covariate.missing) = (None, Vec::new()));
        if let Some(crowd) = &mut public.crowd {
            crowd.pipeline = Pipeline::default();
            crowd.open.iter_mut().for_each(|open| open.variables.clear());
        }
        // Only a digest is published, which keeps the PIN from a glance at the page's source and no more.
        public.kiosk.pin = self.kiosk.pin.as_deref().map(askfew_engine::id_of);
        public.interface = interface::complete(self);
        public
    }
}
