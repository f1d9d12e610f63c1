use crate::error::Error;
use serde::{Deserialize, Serialize};

/// How the next question is picked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Rule {
    /// The question that most lowers the expected squared error of the predictions.
    #[default]
    Adaptive,
    /// The question that most lowers the trace of the factors' covariance.
    AOptimal,
    /// The question that most lowers its determinant.
    DOptimal,
    /// The question that most lowers its largest eigenvalue.
    EOptimal,
    /// A-optimality on the Laplace approximation, with Fisher information at the current estimate.
    Fisher,
    /// Any question, with equal chance.
    Random,
    /// The order of the questionnaire.
    Fixed,
}

/// Whose error the adaptive rule lowers, and early stopping watches.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Target {
    #[default]
    Questions,
    Scales,
}

/// What an interview asks of the bank, and when it stops.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Design {
    /// The most questions that the rule picks. Those always asked, and the checks, come on top.
    pub length: usize,
    pub min_length: usize,
    /// Stops once the expected squared error on [-1, 1] is this low. Zero never stops early.
    pub stop_at: f64,
    pub checks: usize,
    /// Each respondent gets one of these at random.
    pub arms: Vec<Rule>,
    pub epsilon: f64,
    pub page_size: usize,
    /// Plans as if a skipped question had been answered, so that a Gaussian model keeps one order for all.
    pub same_order: bool,
    pub target: Target,
    /// One for each item, or none for the defaults.
    pub terms: Vec<QuestionSettings>,
    pub quotas: Vec<TopicLimit>,
    pub scales: Vec<ScoringKey>,
}

/// The author's wishes for one question.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct QuestionSettings {
    pub importance: f64,
    pub always: bool,
    /// An index into the quotas.
    pub topic: Option<usize>,
}

/// How many questions of one topic an interview holds before its checks.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct TopicLimit {
    pub min: usize,
    pub max: usize,
}

/// A score: `offset` plus each listed item's answer times its key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScoringKey {
    pub id: String,
    pub offset: f64,
    pub keys: Vec<(usize, f64)>,
}

impl Rule {
    /// The rule as survey.toml and records spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Adaptive => "adaptive",
            Self::AOptimal => "a-optimal",
            Self::DOptimal => "d-optimal",
            Self::EOptimal => "e-optimal",
            Self::Fisher => "fisher",
            Self::Random => "random",
            Self::Fixed => "fixed",
        }
    }
}

impl Default for Design {
    fn default() -> Self {
        Self {
            length: 8,
            min_length: 1,
            stop_at: 0.0,
            checks: 2,
            arms: vec![Rule::Adaptive],
            epsilon: 0.0,
            page_size: 1,
            same_order: false,
            target: Target::Questions,
            terms: Vec::new(),
            quotas: Vec::new(),
            scales: Vec::new(),
        }
    }
}

impl Default for QuestionSettings {
    fn default() -> Self {
        Self { importance: 1.0, always: false, topic: None }
    }
}

impl Design {
    pub(crate) fn validate(&self, items: usize) -> Result<(), Error> {
        let sound_term = |term: &QuestionSettings| {
            (0.0..=1e6).contains(&term.importance) && term.topic.is_none_or(|t| t < self.quotas.len())
        };
        let sound_scale = |scale: &ScoringKey| {
            !scale.keys.is_empty() && scale.keys.iter().all(|&(item, key)| item < items && key.is_normal())
        };
        let cause = if self.arms.is_empty() || self.page_size == 0 {
            "it needs a rule and a page size"
        } else if self.terms.len() != items || !self.terms.iter().all(sound_term) {
            "each question needs an importance and a known topic"
        } else if !self.scales.iter().all(sound_scale) || (self.target == Target::Scales && self.scales.is_empty()) {
            "a scale is missing, or names no question of the bank"
        } else {
            return Ok(());
        };
        Err(Error::Design(cause))
    }
}
