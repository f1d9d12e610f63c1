//! survey.toml. The doc comments on these types become the JSON Schema's descriptions.

mod crowd;
mod entry;
mod interface;
mod items;
mod parse;
mod question;
mod settings;
mod text;
mod validate;
mod weighting;

pub use askfew_engine::{Bounds, Choices, Condition, Kind, Value};
pub use crowd::{Admit, Crowd, Mode, OpenQuestion, Pipeline, Sampler};
pub use entry::Options;
pub use parse::Mistake;
pub use question::{Grid, Image, LikelihoodName, PilotCoding, Question};
pub use settings::{Adaptive, Endpoint, EndpointKind, Fitting, Kiosk, Method, Preset};
pub use text::Text;
pub use weighting::Weighting;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const SURVEY_FILE: &str = "survey.toml";
pub const FORMAT: u32 = 1;
/// Names that no question may take, since every table has such a column.
pub const RESERVED: [&str; 1] = ["interview_id"];
pub const MAX_QUESTIONS: usize = 5000;

/// An askfew survey.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, bound = "Q: Deserialize<'de>")]
#[schemars(rename = "Survey", bound = "Q: JsonSchema")]
// `Q` is the file's `Entry` until the survey has been checked.
pub struct Survey<Q = Question> {
    /// The version of this file's format.
    pub format: u32,
    pub title: Text,
    /// Language tags, such as "en" or "pt-BR". The first is the default.
    pub languages: Vec<String>,
    /// The URL parameters to store with each interview. No others are stored.
    pub url_parameters: Vec<String>,
    /// The URL parameter or fixed question that identifies a participant, for finding repeats.
    pub participant_id: Option<String>,
    /// Whether respondents may go back.
    pub back: bool,
    /// Moves on as soon as a single choice is tapped.
    pub auto_advance: bool,
    /// A named set of settings, which fills in those that this file leaves out.
    pub preset: Option<Preset>,
    pub welcome: Option<Screen>,
    /// Nothing is stored or sent until the respondent agrees to this.
    pub consent: Option<Screen>,
    pub closing: Closing,
    /// The last screen for respondents who are screened out.
    pub screened_out: Closing,
    /// The last screen for respondents who do not consent.
    pub declined: Closing,
    /// The last screen for respondents whose quota is full.
    pub over_quota: Closing,
    /// Replaces or translates the page's own words, such as `next`.
    pub interface: IndexMap<String, Text>,
    pub endpoint: Endpoint,
    pub adaptive: Adaptive,
    pub model: Fitting,
    pub kiosk: Kiosk,
    pub weighting: Weighting,
    /// Answer options that several questions share, by name.
    pub options: IndexMap<String, Options>,
    /// Limits on the number of questions from a topic.
    pub topics: IndexMap<String, Topic>,
    /// Fixed questions, asked in order before the bank.
    pub before: Vec<Q>,
    /// The bank: the questions that the model covers.
    #[serde(rename = "question")]
    pub bank: Vec<Q>,
    /// Fixed questions, asked in order at the end.
    pub after: Vec<Q>,
    #[serde(rename = "quota")]
    pub quotas: Vec<Quota>,
    #[serde(rename = "covariate")]
    pub covariates: Vec<Covariate>,
    #[serde(rename = "scale")]
    pub scales: Vec<Scale>,
    pub crowd: Option<Crowd>,
}

impl<Q> Default for Survey<Q> {
    fn default() -> Self {
        Self {
            format: FORMAT,
            title: Text::from("Survey"),
            languages: vec!["en".into()],
            url_parameters: Vec::new(),
            participant_id: None,
            back: true,
            auto_advance: false,
            preset: None,
            welcome: None,
            consent: None,
            closing: Closing::default(),
            screened_out: Closing::default(),
            declined: Closing::default(),
            over_quota: Closing::default(),
            interface: IndexMap::new(),
            endpoint: Endpoint::default(),
            adaptive: Adaptive::default(),
            model: Fitting::default(),
            kiosk: Kiosk::default(),
            weighting: Weighting::default(),
            options: IndexMap::new(),
            topics: IndexMap::new(),
            before: Vec::new(),
            bank: Vec::new(),
            after: Vec::new(),
            quotas: Vec::new(),
            covariates: Vec::new(),
            scales: Vec::new(),
            crowd: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Screen {
    #[serde(default)]
    pub title: Option<Text>,
    /// Plain text. A blank line starts a paragraph, and web addresses become links.
    pub text: Text,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Closing {
    pub title: Option<Text>,
    pub text: Option<Text>,
    /// Where to send the respondent once the record is delivered. `{name}` stands for a URL parameter,
    /// and `{interview_id}` for the interview's id.
    pub redirect: Option<String>,
    /// Shows respondents what the model predicts for the questions that they were not asked.
    pub show_predictions: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Topic {
    pub min: usize,
    pub max: Option<usize>,
}

/// A group of respondents of which the study wants only so many. The collector counts them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Quota {
    pub id: String,
    /// The number of finished interviews at which the quota is full.
    pub limit: u32,
    /// Who is in it: a test of [[before]] questions or URL parameters.
    pub when: Condition,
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
    #[serde(default)]
    pub column: Option<String>,
    /// Values in the pilot that mean no answer.
    #[serde(default)]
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
    /// Ends the adaptive questions once the standard error of the respondent's score is this low, in the scale's units.
    pub stop_at_se: Option<f64>,
}

impl Survey {
    pub fn schema() -> serde_json::Value {
        schemars::schema_for!(Survey<entry::Entry>).into()
    }

    pub fn fixed(&self) -> impl Iterator<Item = &Question> {
        self.before.iter().chain(&self.after)
    }
}

impl Survey<entry::Entry> {
    /// The survey with no questions yet, and the entries of its blocks: before, the bank and after.
    fn without_entries(self) -> (Survey, [Vec<entry::Entry>; 3]) {
        let survey = Survey {
            format: self.format,
            title: self.title,
            languages: self.languages,
            url_parameters: self.url_parameters,
            participant_id: self.participant_id,
            back: self.back,
            auto_advance: self.auto_advance,
            preset: self.preset,
            welcome: self.welcome,
            consent: self.consent,
            closing: self.closing,
            screened_out: self.screened_out,
            declined: self.declined,
            over_quota: self.over_quota,
            interface: self.interface,
            endpoint: self.endpoint,
            adaptive: self.adaptive,
            model: self.model,
            kiosk: self.kiosk,
            weighting: self.weighting,
            options: self.options,
            topics: self.topics,
            before: Vec::new(),
            bank: Vec::new(),
            after: Vec::new(),
            quotas: self.quotas,
            covariates: self.covariates,
            scales: self.scales,
            crowd: self.crowd,
        };
        (survey, [self.before, self.bank, self.after])
    }
}
