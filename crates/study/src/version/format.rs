//! A version as it is published and archived: survey.json and `versions/ID.json`.
//!
//! Studies keep these files for good, so these types are frozen. A field may be added with a default that gives
//! earlier files their meaning. None may be renamed, dropped or given another sense. survey.toml's own types are free
//! to change. The doc comments here become those of the page's TypeScript types.

use crate::survey::{Admit, EndpointKind, Mode, Sampler, Text, Usage};
use askfew_engine::{Condition, Design, KindFields, Model, Rule, Target};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Format 2 added kinds of question, follow-ups and quotas. A file of format 1 reads as one that has none.
pub const FORMAT: u32 = 2;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// All that a page needs to run an interview, and that a reader needs to understand its record.
#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Published {
    pub format: u32,
    /// The hash of the rest.
    pub version: String,
    pub survey: Survey,
    #[ts(type = "{ prior: { mean: number[] }, covariates: { id: string }[] }")]
    pub model: Model,
    #[ts(type = "{ length: number, checks: number, scales: { id: string }[] }")]
    pub design: Design,
}

/// The public part of survey.toml.
#[derive(Debug, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Survey {
    pub title: Text,
    pub languages: Vec<String>,
    pub url_parameters: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub participant_id: Option<String>,
    pub back: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<_>")]
    pub auto_advance: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub welcome: Option<Screen>,
    #[serde(skip_serializing_if = "is_default")]
    pub consent: Option<Screen>,
    pub closing: Screen,
    pub screened_out: Screen,
    pub declined: Screen,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<_>")]
    pub over_quota: Screen,
    /// The page's own words.
    #[ts(type = "{ [name: string]: Text }")]
    pub interface: IndexMap<String, Text>,
    pub endpoint: Endpoint,
    pub kiosk: Kiosk,
    #[ts(type = "unknown")]
    pub adaptive: Adaptive,
    pub before: Vec<Question>,
    /// The bank.
    pub question: Vec<Question>,
    pub after: Vec<Question>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<_>")]
    pub quota: Vec<Quota>,
    #[ts(type = "unknown[]")]
    pub covariate: Vec<Covariate>,
    #[ts(type = "unknown[]")]
    pub scale: Vec<Scale>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub crowd: Option<Crowd>,
}

/// A question as survey.toml sets it out. Each row of a grid is a question of its own.
#[derive(Debug, Serialize, Deserialize, TS)]
#[ts(optional_fields, rename = "PublishedQuestion")]
pub struct Question {
    pub id: String,
    pub text: Text,
    #[serde(skip_serializing_if = "is_default")]
    pub hint: Option<Text>,
    #[serde(flatten)]
    pub kind: KindFields,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<_>")]
    pub labels: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(skip)]
    pub formerly: IndexMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grid: Option<Grid>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<_>")]
    pub dont_know: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<_>")]
    pub opt_outs: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<_>")]
    pub required: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<_>")]
    pub same_screen: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub show_if: Option<Condition>,
    #[serde(skip_serializing_if = "is_default")]
    pub screen_out_if: Option<Condition>,
    #[serde(skip_serializing_if = "is_default")]
    pub expect: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<_>")]
    pub always: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub topic: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub importance: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Image {
    /// A web address, or a path from survey.json.
    pub src: String,
    pub alt: Text,
}

/// The grid that a question is a row of.
#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Grid {
    pub id: String,
    pub text: Text,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Screen {
    #[serde(skip_serializing_if = "is_default")]
    pub title: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    pub redirect: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(as = "Option<_>")]
    pub show_predictions: bool,
}

#[derive(Debug, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Endpoint {
    pub kind: EndpointKind,
    #[serde(skip_serializing_if = "is_default")]
    pub url: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(optional, type = "{ [name: string]: string }")]
    pub headers: IndexMap<String, String>,
    #[serde(skip_serializing_if = "is_default")]
    pub experiment: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Kiosk {
    pub idle_seconds: u32,
    pub closing_seconds: u32,
}

/// The settings as the author gave them, for the report's account of methods. The engine reads `design`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Adaptive {
    pub length: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub minutes: Option<f64>,
    pub checks: usize,
    pub rule: Rule,
    pub arms: Vec<Rule>,
    pub stop_at: f64,
    pub min_length: usize,
    pub epsilon: f64,
    pub page_size: usize,
    pub target: Target,
    pub skip_rates: bool,
    pub same_order: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub learn: bool,
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Quota {
    pub id: String,
    pub limit: u32,
    pub when: Condition,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Covariate {
    pub id: String,
    #[serde(rename = "use")]
    pub usage: Usage,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Scale {
    pub id: String,
    pub questions: Vec<String>,
    pub reversed: Vec<String>,
    pub average: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub stop_at_se: Option<f64>,
}

#[derive(Debug, Serialize, Deserialize, TS)]
pub struct Crowd {
    #[ts(type = "string")]
    pub mode: Mode,
    pub open: Vec<OpenQuestion>,
    /// The question asked about each item.
    pub text: Text,
    pub codes: Vec<f64>,
    pub labels: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    #[ts(skip)]
    pub formerly: IndexMap<String, String>,
    pub ratings: usize,
    pub seeds: Vec<String>,
    pub fixed: Vec<String>,
    #[ts(type = "string")]
    pub admit: Admit,
    #[ts(type = "string")]
    pub sampler: Sampler,
    pub top: usize,
    pub wait_seconds: f64,
}

#[derive(Debug, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct OpenQuestion {
    pub id: String,
    pub text: Text,
    #[serde(skip_serializing_if = "is_default")]
    pub hint: Option<Text>,
}
