//! A survey on its way to survey.toml. A pilot and a questionnaire's definition both give one.

use super::condition::Condition;
use crate::error::listed;
use crate::export::RESERVED;
use crate::notice::{Notice, Subject};
use crate::sheet::unique;
use crate::survey::{Text, Value};
use crate::table::{Column, Table};
use rustc_hash::FxHashSet;

/// survey.toml takes ids of up to 200 bytes, and this leaves room for a suffix.
const MAX_ID_BYTES: usize = 180;

/// survey.toml's limits on the answers to a question, on those of a ranking, and on opt-outs.
pub(super) const MAX_OPTIONS: usize = 300;
pub(super) const MAX_RANKED: usize = 30;
pub(super) const MAX_OPT_OUTS: usize = 10;

#[derive(Debug, Clone, Default)]
pub(super) struct Outline {
    pub title: Option<Text>,
    /// Empty for English alone.
    pub languages: Vec<String>,
    pub url_parameters: Vec<String>,
    pub participant_id: Option<String>,
    /// In the questionnaire's order, with a grid's rows one by one.
    pub questions: Vec<Question>,
    /// URL parameters that are covariates, such as an experiment's arm.
    pub subgroup_parameters: Vec<String>,
    pub scales: Vec<ScoredScale>,
    pub notices: Vec<Notice>,
    /// Whether a questionnaire's definition gave the questions, so that little was guessed.
    pub is_defined: bool,
    /// Whether the model is to be learned in the field, for want of a pilot.
    pub learns: bool,
    /// Every id in use, among questions, grids and scales.
    taken_ids: FxHashSet<String>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Question {
    pub id: String,
    /// For a grid's row, the row's own words.
    pub text: Text,
    pub hint: Option<Text>,
    pub grid: Option<Grid>,
    pub kind: Kind,
    pub block: Block,
    pub is_covariate: bool,
    pub is_required: bool,
    pub show_if: Option<Condition>,
    pub screen_out_if: Option<Condition>,
    /// The ids of the pilot's columns: one, or one for each option.
    pub columns: Vec<String>,
    /// The pilot's values that mean a tick, where the usual ones would be misread.
    pub ticked: Vec<Value>,
    pub missing: Vec<Value>,
    /// What the author should know, written as comments above the question.
    pub remarks: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Grid {
    pub id: String,
    pub text: Text,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Block {
    Before,
    /// In the bank, and asked of everyone.
    Always,
    #[default]
    Bank,
    After,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) enum Kind {
    Single(Options),
    Multiple(Options),
    Ranking(Options),
    Number(Bounds),
    /// With the words at its two ends, if it has any.
    Slider(Bounds, Vec<Text>),
    #[default]
    Text,
    Info,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Bounds {
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub step: Option<f64>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Options {
    pub scale: Scale,
    pub opt_outs: Vec<OptOut>,
    pub is_shuffled: bool,
    /// Codes that keep their place in a shuffle.
    pub anchored: Vec<f64>,
    /// Codes that come with "please say".
    pub other: Vec<f64>,
    /// Codes that cannot be ticked with another.
    pub exclusive: Vec<f64>,
}

/// The part of a question's options that several questions can share.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Scale {
    pub codes: Vec<f64>,
    /// One for each code, or none.
    pub labels: Vec<Text>,
    /// What the pilot holds for each answer, if not its code.
    pub pilot_codes: Vec<Value>,
    pub order: Order,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Order {
    #[default]
    Known,
    /// The author must confirm it before a fit.
    Guessed,
    Unordered,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) struct OptOut {
    pub label: Text,
    pub pilot_code: Option<Value>,
}

/// A `[[scale]]`: a keyed sum of questions.
#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct ScoredScale {
    pub id: String,
    pub questions: Vec<String>,
    pub reversed: Vec<String>,
    pub is_average: bool,
}

impl Outline {
    /// The nearest id to `wanted` that is sound and free, which is then taken.
    pub fn new_id(&mut self, wanted: &str) -> String {
        let sound = wanted.replace(char::is_control, " ").replace(char::REPLACEMENT_CHARACTER, "");
        let stem = match sound[..sound.floor_char_boundary(MAX_ID_BYTES)].trim() {
            "" => "question".into(),
            reserved if RESERVED.contains(&reserved) => format!("{reserved}_question"),
            other => other.to_string(),
        };
        let id = unique(&stem, |id| self.taken_ids.contains(id));
        self.taken_ids.insert(id.clone());
        id
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.questions.iter().position(|question| question.id == id)
    }

    /// Takes the participant's id from a URL parameter that is named after the pilot's column.
    pub fn identify_by(&mut self, column: &Column, table: &Table) {
        let name = parameter_name(column, table);
        let name = if self.url_parameters.contains(&name) { name } else { self.new_id(&name) };
        self.capture(&name);
        self.participant_id = Some(name);
    }

    pub fn capture(&mut self, parameter: &str) {
        if !self.url_parameters.iter().any(|other| other == parameter) {
            self.url_parameters.push(parameter.into());
        }
    }

    /// Tells the author of something that the draft lacks or changed.
    pub fn warn(&mut self, name: &str, text: impl std::fmt::Display) {
        self.warn_of_all(&[name.into()], text);
    }

    pub fn warn_of_all(&mut self, names: &[String], text: impl std::fmt::Display) {
        self.notices.push(Notice::warning(Subject::questions(names), format!("{}: {text}", listed(names))));
    }
}

/// The URL parameter that stands for a pilot's column. A framed survey has a parameter `id` of its own.
pub fn parameter_name(column: &Column, table: &Table) -> String {
    let is_reserved = column.id == "id" || RESERVED.contains(&&*column.id);
    if is_reserved { unique("pid", |name| table.column(name).is_some()) } else { column.id.clone() }
}

impl Question {
    pub fn options(&self) -> Option<&Options> {
        match &self.kind {
            Kind::Single(options) | Kind::Multiple(options) | Kind::Ranking(options) => Some(options),
            _ => None,
        }
    }

    pub fn options_mut(&mut self) -> Option<&mut Options> {
        match &mut self.kind {
            Kind::Single(options) | Kind::Multiple(options) | Kind::Ranking(options) => Some(options),
            _ => None,
        }
    }

    pub fn is_in_bank(&self) -> bool {
        matches!(self.block, Block::Always | Block::Bank)
    }

    /// Whether the model can predict it.
    pub fn suits_bank(&self) -> bool {
        match &self.kind {
            Kind::Single(options) | Kind::Multiple(options) | Kind::Ranking(options) => options.scale.codes.len() > 1,
            Kind::Number(bounds) | Kind::Slider(bounds, _) => bounds.min.and(bounds.max).is_some(),
            Kind::Text | Kind::Info => false,
        }
    }
}

impl From<Scale> for Options {
    fn from(scale: Scale) -> Self {
        Self { scale, ..Self::default() }
    }
}

impl Scale {
    pub fn of_codes(codes: Vec<f64>) -> Self {
        Self { codes, ..Self::default() }
    }

    pub fn numbered(labels: &[impl AsRef<str>], first_code: usize, order: Order) -> Self {
        Self {
            codes: (first_code..first_code + labels.len()).map(|code| code as f64).collect(),
            labels: labels.iter().map(|label| label.as_ref().into()).collect(),
            pilot_codes: Vec::new(),
            order,
        }
    }

    /// The labels in the first language.
    pub fn words(&self) -> Vec<&str> {
        self.labels.iter().map(Text::first).collect()
    }

    /// Adds an answer at the end, and returns its code. That is the pilot's own code wherever it can be.
    pub fn push(&mut self, label: Text, pilot_code: Option<Value>) -> f64 {
        let highest = self.codes.iter().copied().fold(0.0, f64::max);
        let code = match pilot_code {
            Some(Value::Number(code)) if code > highest && self.pilot_codes.is_empty() => code,
            _ => highest + 1.0,
        };
        let held = pilot_code.unwrap_or(Value::Number(code));
        if !self.pilot_codes.is_empty() || held != Value::Number(code) {
            if self.pilot_codes.is_empty() {
                self.pilot_codes = self.codes.iter().copied().map(Value::Number).collect();
            }
            self.pilot_codes.push(held);
        }
        self.labels.resize(self.codes.len(), Text::default());
        self.codes.push(code);
        self.labels.push(label);
        code
    }
}

impl Options {
    /// "Unsure" beside candidates, or beside yes and no, is an answer whose share gets published. So it becomes
    /// an option like the others. Beside a longer scale it stays an opt-out.
    pub fn promote_undecided(&mut self) {
        let is_category = self.scale.order == Order::Unordered || self.scale.codes.len() == 2;
        if !is_category || self.scale.labels.is_empty() {
            return;
        }
        let is_undecided = |opt_out: &mut OptOut| super::vocabulary::is_undecided(opt_out.label.first());
        for opt_out in self.opt_outs.extract_if(.., is_undecided) {
            self.scale.push(opt_out.label, opt_out.pilot_code);
            self.scale.order = Order::Unordered;
        }
    }
}
