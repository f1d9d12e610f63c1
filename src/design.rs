use crate::coding::Coding;
use crate::error::Error;
use crate::scoring::ScoringKey;
use serde::{Deserialize, Serialize};

/// Half of each check's chance is uniform, so that no weight in a topline is more than twice a random split's.
const UNIFORM_PART: f64 = 0.5;
/// What versions of format 1, which do not state it, drew their checks with.
const FORMAT_1_UNIFORM_PART: f64 = 0.5;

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
    /// For each scale, the standard error of its score that is low enough, or zero for none. Empty if no scale has one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stop_at_se: Vec<f64>,
    /// The expected time that the bank may take, checks included. Zero sets no limit.
    #[serde(default)]
    pub seconds: f64,
    pub checks: usize,
    /// The part of each question's chance of being a check that is uniform, whatever the model believes of it.
    #[serde(default = "format_1_uniform_part")]
    pub uniform_part: f64,
    /// Each respondent gets one of these at random.
    pub arms: Vec<Rule>,
    pub epsilon: f64,
    pub page_size: usize,
    /// Plans as if a skipped question had been answered, so that a Gaussian model keeps one order for all.
    pub same_order: bool,
    pub target: Target,
    /// One for each question. If there are none, each item is a question with the default settings.
    #[serde(rename = "terms")]
    pub questions: Vec<QuestionSettings>,
    #[serde(rename = "quotas")]
    pub topics: Vec<TopicLimit>,
    pub scales: Vec<ScoringKey>,
}

fn format_1_uniform_part() -> f64 {
    FORMAT_1_UNIFORM_PART
}

/// How one question of the bank is asked and modelled.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct QuestionSettings {
    pub importance: f64,
    pub always: bool,
    /// An index into the topics' limits.
    pub topic: Option<usize>,
    /// The time that it is expected to take.
    pub seconds: f64,
    #[serde(skip_serializing_if = "Coding::is_direct")]
    pub coding: Coding,
    /// For a follow-up, the earlier question that it comes straight after.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<usize>,
    /// A number that the rows of one grid share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grid: Option<usize>,
    /// For a question that the model has yet to learn, how many times as much the draw of checks leans towards it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub boost: Option<f64>,
}

impl QuestionSettings {
    /// Whether the rule can pick it, and a check can draw it.
    pub fn is_open(&self) -> bool {
        !self.always && self.parent.is_none()
    }
}

/// How many questions of one topic an interview holds before its checks.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct TopicLimit {
    pub min: usize,
    pub max: usize,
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
            stop_at_se: Vec::new(),
            seconds: 0.0,
            checks: 2,
            uniform_part: UNIFORM_PART,
            arms: vec![Rule::Adaptive],
            epsilon: 0.0,
            page_size: 1,
            same_order: false,
            target: Target::Questions,
            questions: Vec::new(),
            topics: Vec::new(),
            scales: Vec::new(),
        }
    }
}

impl Default for QuestionSettings {
    fn default() -> Self {
        Self {
            importance: 1.0,
            always: false,
            topic: None,
            seconds: 1.0,
            coding: Coding::Direct,
            parent: None,
            grid: None,
            boost: None,
        }
    }
}

impl Design {
    /// Whether an interview ends its adaptive part once it knows enough.
    pub(crate) fn stops_on_precision(&self) -> bool {
        self.stop_at > 0.0 || !self.stop_at_se.is_empty()
    }

    pub(crate) fn validate(&self, items: usize) -> Result<(), Error> {
        let is_sound_question = |(question, settings): (usize, &QuestionSettings)| {
            (0.0..=1e6).contains(&settings.importance)
                && (1e-3..=1e6).contains(&settings.seconds)
                && settings.boost.is_none_or(|boost| (1e-3..=1e6).contains(&boost))
                && settings.topic.is_none_or(|topic| topic < self.topics.len())
                && settings.parent.is_none_or(|parent| parent < question)
                && settings.coding.width() > 0
        };
        let is_sound_scale = |scale: &ScoringKey| {
            !scale.keys.is_empty() && scale.keys.iter().all(|&(item, key)| item < items && key.is_normal())
        };
        let width: usize = self.questions.iter().map(|settings| settings.coding.width()).sum();
        let cause = if self.arms.is_empty() || self.page_size == 0 || !(0.0..=1.0).contains(&self.uniform_part) {
            "it needs a rule, a page size and a way to draw checks"
        } else if width != items || !self.questions.iter().enumerate().all(is_sound_question) {
            "each question needs its items, an importance, a time, a known topic and an earlier parent"
        } else if !self.scales.iter().all(is_sound_scale) || (self.target == Target::Scales && self.scales.is_empty()) {
            "a scale is missing, or names no question of the bank"
        } else {
            return Ok(());
        };
        Err(Error::Design(cause))
    }
}
