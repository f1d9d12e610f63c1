use super::LikelihoodName;
use askfew_engine::{Rule, Target};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// The main method of Zhang et al.: SoftImpute at rank 4, noise variance 1, one A-optimal order.
    Paper,
}

impl Preset {
    pub fn settings(self) -> &'static str {
        match self {
            Self::Paper => {
                "[model]\nmethod = 'softimpute'\nrank = 4\nnoise = 1.0\n\
                 [adaptive]\nrule = 'a-optimal'\nsame_order = true\nskip_rates = false"
            }
        }
    }
}

/// How bank questions are chosen.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Adaptive {
    /// The number of adaptive questions, or with `stop_at` the most.
    pub length: usize,
    /// The expected time of a whole interview. Adaptive questions are asked for as long as it allows.
    pub minutes: Option<f64>,
    /// Questions drawn at random at the end. Toplines need them.
    pub checks: usize,
    pub rule: Rule,
    /// Randomises respondents among these rules, in place of `rule`.
    pub arms: Vec<Rule>,
    /// Stops early once the expected squared error, with answers on [-1, 1], is this low.
    pub stop_at: f64,
    /// The fewest adaptive questions when stopping early.
    pub min_length: usize,
    /// The chance that a question is picked at random instead of by the rule.
    pub epsilon: f64,
    /// The number of bank questions on a screen.
    pub page_size: usize,
    pub target: Target,
    /// Whether a question that the pilot often skipped is asked later.
    pub skip_rates: bool,
    /// Keeps to the planned order after a skip.
    pub same_order: bool,
    /// A fixed short form: the ids of questions that everyone is asked, as if each had `always = true`.
    pub short_form: Vec<String>,
    /// The collector refits the model as interviews come in, and publishes each one that predicts better.
    pub learn: bool,
}

impl Default for Adaptive {
    fn default() -> Self {
        Self {
            length: 8,
            minutes: None,
            checks: 2,
            rule: Rule::Adaptive,
            arms: Vec::new(),
            stop_at: 0.0,
            min_length: 1,
            epsilon: 0.0,
            page_size: 1,
            target: Target::Questions,
            skip_rates: true,
            same_order: false,
            short_form: Vec::new(),
            learn: false,
        }
    }
}

/// How the model is fitted.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Fitting {
    pub method: Method,
    /// The number of factors. Chosen from the data if left out.
    pub rank: Option<usize>,
    /// The likelihood of the choice questions that name none.
    pub likelihood: Option<LikelihoodName>,
    /// Fixes the noise variance of every Gaussian question, with answers on [-1, 1].
    pub noise: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Marginal likelihood.
    #[default]
    Marginal,
    /// Matrix completion with a nuclear-norm penalty. Every question is Gaussian.
    SoftImpute,
    /// Matrix completion with a Frobenius penalty on both factors. Every question is Gaussian.
    Frobenius,
}

/// Where records go. All of this is public, since the page must read it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Endpoint {
    pub kind: EndpointKind,
    /// The address to post to. For the collector, `api/interviews` beside the page if left out.
    pub url: Option<String>,
    pub headers: IndexMap<String, String>,
    /// DataPipe's experiment id.
    pub experiment: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum EndpointKind {
    #[default]
    Collector,
    Json,
    AppsScript,
    Supabase,
    Datapipe,
    None,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Kiosk {
    /// Opens the staff screen. If left out, one is made and kept in the study's kiosk-pin file.
    pub pin: Option<String>,
    /// Starts afresh after this long without a touch.
    pub idle_seconds: u32,
    /// Starts afresh this long after the closing screen appears.
    pub closing_seconds: u32,
}

impl Default for Kiosk {
    fn default() -> Self {
        Self { pin: None, idle_seconds: 120, closing_seconds: 10 }
    }
}
