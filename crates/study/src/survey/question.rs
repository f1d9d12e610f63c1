//! A question, once its entry in survey.toml or in a published version has been read.

use super::Text;
use askfew_engine::{Bounds, Choices, Condition, Kind, QuestionLogic, Value};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq)]
pub struct Question {
    pub id: String,
    pub kind: Kind,
    /// For a row of a grid, the row's own words.
    pub text: Text,
    pub hint: Option<Text>,
    pub image: Option<Image>,
    pub grid: Option<Grid>,
    /// One for each code, or none. For a slider, the words at its two ends.
    pub labels: Vec<Text>,
    /// Earlier labels, each with the present one that means the same.
    pub formerly: IndexMap<String, String>,
    /// Codes that results also count together, by name. None leaves it to the usual ones. They are not published.
    pub nets: Option<IndexMap<String, Vec<f64>>>,
    pub dont_know: bool,
    /// Ways to give no answer, in the author's own words.
    pub opt_outs: Vec<Text>,
    pub required: bool,
    pub same_screen: bool,
    pub show_if: Option<Condition>,
    pub screen_out_if: Option<Condition>,
    /// For an attention check, the answer that passes.
    pub expect: Option<f64>,
    /// The time that the author expects it to take.
    pub seconds: Option<f64>,
    pub always: bool,
    pub topic: Option<String>,
    pub importance: Option<f64>,
    pub likelihood: Option<LikelihoodName>,
    pub pilot: PilotCoding,
}

/// The grid that a question is a row of.
#[derive(Debug, Clone, PartialEq)]
pub struct Grid {
    pub id: String,
    pub text: Text,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Image {
    /// A web address, or a file in the study's images folder, such as "images/map.png".
    pub src: String,
    /// What the picture shows, for those who cannot see it.
    pub alt: Text,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LikelihoodName {
    /// Ordered logit.
    Ordinal,
    Gaussian,
}

/// How a pilot's table holds a question's answers. None of this is published.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PilotCoding {
    /// The heading, if it is not the id.
    pub column: Option<String>,
    /// For select-all and ranking, a heading for each option.
    pub columns: Vec<String>,
    /// The values that mean a tick in those columns.
    pub ticked: Vec<Value>,
    /// What the pilot holds for each answer, if not its code.
    pub codes: Vec<Value>,
    /// What the pilot holds for each opt-out.
    pub opt_out_codes: Vec<Value>,
    /// Values that mean no answer.
    pub missing: Vec<Value>,
    /// `init` guessed the order of the labels.
    pub unconfirmed: bool,
}

impl Question {
    /// A question with no wording and no settings.
    pub fn new(id: &str, kind: Kind) -> Self {
        Self {
            id: id.into(),
            kind,
            text: Text::default(),
            hint: None,
            image: None,
            grid: None,
            labels: Vec::new(),
            formerly: IndexMap::new(),
            nets: None,
            dont_know: false,
            opt_outs: Vec::new(),
            required: false,
            same_screen: false,
            show_if: None,
            screen_out_if: None,
            expect: None,
            seconds: None,
            always: false,
            topic: None,
            importance: None,
            likelihood: None,
            pilot: PilotCoding::default(),
        }
    }

    pub fn ordinal(id: &str, codes: Vec<f64>) -> Self {
        Self::new(id, Kind::Ordinal(Choices::of(codes)))
    }

    pub fn number(id: &str, min: f64, max: f64) -> Self {
        Self::new(id, Kind::Number(Bounds::between(min, max)))
    }

    /// Whether it offers a list of options.
    pub fn is_choice(&self) -> bool {
        self.kind.choices().is_some()
    }

    /// Whether its answer is one of its codes.
    pub fn is_single(&self) -> bool {
        matches!(self.kind, Kind::Ordinal(_) | Kind::Nominal(_))
    }

    pub fn is_numeric(&self) -> bool {
        self.kind.bounds().is_some()
    }

    pub fn is_text(&self) -> bool {
        matches!(self.kind, Kind::Text { .. })
    }

    /// The code of each option. Empty unless it is a choice.
    pub fn codes(&self) -> &[f64] {
        self.kind.choices().map_or(&[], |choices| &choices.codes)
    }

    /// The codes of a choice, or the two ends of a number's range.
    pub fn span(&self) -> Vec<f64> {
        match self.kind.bounds().map(Bounds::range) {
            Some(range) => vec![*range.start(), *range.end()],
            None => self.codes().to_vec(),
        }
    }

    /// Whether an answer could be this number, or include this code.
    pub fn accepts(&self, code: f64) -> bool {
        self.kind.bounds().map_or_else(|| self.codes().contains(&code), |bounds| bounds.range().contains(&code))
    }

    /// The wording for tables and reports. A row of a grid comes after the grid's own question.
    pub fn wording(&self) -> String {
        match &self.grid {
            Some(grid) => format!("{} {}", grid.text.first(), self.text.first()),
            None => self.text.first().into(),
        }
    }

    /// The label of a code, or the code itself if it has none.
    pub fn label(&self, code: f64) -> String {
        let place = self.codes().iter().position(|&other| other == code);
        let label = place.and_then(|place| self.labels.get(place)).map(Text::first).filter(|label| !label.is_empty());
        label.map_or_else(|| code.to_string(), String::from)
    }

    /// The label of each code, if there are labels.
    pub fn code_labels(&self) -> Vec<String> {
        self.codes().iter().filter(|_| !self.labels.is_empty()).map(|&code| self.label(code)).collect()
    }

    /// The ids of the questions that its `show_if` tests.
    pub fn tested(&self) -> Vec<&str> {
        self.show_if.as_ref().map(Condition::questions).unwrap_or_default()
    }

    /// What the engine needs of it.
    pub fn logic(&self) -> QuestionLogic {
        QuestionLogic {
            id: self.id.clone(),
            kind: self.kind.clone(),
            required: self.required,
            dont_know: self.dont_know,
            opt_outs: self.opt_outs.len() as u32,
            same_screen: self.same_screen,
            grid: self.grid.as_ref().map(|grid| grid.id.clone()),
            show_if: self.show_if.clone(),
            screen_out_if: self.screen_out_if.clone(),
        }
    }
}
