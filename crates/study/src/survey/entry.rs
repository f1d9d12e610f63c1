//! A question as survey.toml spells it, where one table serves every kind. `validate` turns it into questions.

use super::{Image, LikelihoodName, Text};
use askfew_engine::{Condition, Value};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TypeName {
    /// One of several options.
    #[default]
    Single,
    /// Select all that apply.
    Multiple,
    /// Put the options in order.
    Ranking,
    /// Several `rows`, each rated on the same options.
    Grid,
    Number,
    Slider,
    Text,
    /// A screen of text, which takes no answer.
    Info,
}

/// Answer options that several questions share. Each key means what it does on a question.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The number stored for each answer. 1, 2, 3… if left out.
    pub codes: Vec<f64>,
    /// What respondents read, one for each code.
    pub labels: Vec<Text>,
    /// False if the options have no order, as parties have none.
    pub ordered: Option<bool>,
    pub formerly: IndexMap<String, String>,
    pub nets: Option<IndexMap<String, Vec<f64>>>,
    pub opt_outs: Vec<Text>,
    /// What the pilot holds for each answer, if not its code.
    pub pilot_codes: Vec<Value>,
    pub opt_out_codes: Vec<Value>,
    /// Values in the pilot that mean no answer.
    pub missing: Vec<Value>,
    /// `init` guessed the order. Check it, then delete this line.
    pub unconfirmed: bool,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Row {
    /// The row's name in tables and records.
    pub id: String,
    pub text: Text,
    /// The pilot's column, if its name is not the id.
    pub column: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Question")]
pub struct Entry {
    /// The question's name in tables and records.
    pub id: String,
    /// An earlier question's id in braces, as in {party}, stands for its answer.
    pub text: Text,
    /// Smaller text under the question.
    pub hint: Option<Text>,
    pub image: Option<Image>,
    /// The bank takes all but text and info.
    #[serde(default, rename = "type")]
    pub type_name: TypeName,
    /// A grid's rows.
    #[serde(default)]
    pub rows: Vec<Row>,
    /// The name of a shared `[options.NAME]` table.
    pub options: Option<String>,
    /// The number stored for each answer. 1, 2, 3… if left out.
    #[serde(default)]
    pub codes: Vec<f64>,
    /// What respondents read, one for each code. For a slider, the words at its two ends.
    #[serde(default)]
    pub labels: Vec<Text>,
    /// False if the options have no order, as parties have none.
    pub ordered: Option<bool>,
    /// Earlier labels, each with the present one that means the same, as in { "Tory" = "Conservative" }.
    #[serde(default)]
    pub formerly: IndexMap<String, String>,
    /// Answers that results also count together, as in { Agree = [4, 5] }.
    pub nets: Option<IndexMap<String, Vec<f64>>>,
    /// Shows each respondent the options in an order of their own.
    #[serde(default)]
    pub shuffle: bool,
    /// The codes that keep their place when the rest are shuffled. Those in `other` and `exclusive` always do.
    #[serde(default)]
    pub anchored: Vec<f64>,
    /// The codes that come with a box to type in.
    #[serde(default)]
    pub other: Vec<f64>,
    /// The codes that cannot be ticked along with another, such as that of "None of these".
    #[serde(default)]
    pub exclusive: Vec<f64>,
    /// The lowest number allowed.
    pub min: Option<f64>,
    /// The highest number allowed.
    pub max: Option<f64>,
    /// The spacing of the numbers allowed.
    pub step: Option<f64>,
    /// The most characters in a text answer. 2,000 if left out.
    pub max_length: Option<usize>,
    /// Offers "Don't know", which is stored apart from a skip.
    #[serde(default)]
    pub dont_know: bool,
    /// Ways to give no answer in your own words, such as ["Unsure", "Prefer not to say"].
    #[serde(default)]
    pub opt_outs: Vec<Text>,
    #[serde(default)]
    pub required: bool,
    /// Puts this fixed question on the screen of the one before it.
    #[serde(default)]
    pub same_screen: bool,
    /// Shows this question only if the condition holds.
    pub show_if: Option<Condition>,
    /// Ends the interview after this fixed question if the condition holds.
    pub screen_out_if: Option<Condition>,
    /// Makes this fixed question an attention check, with the answer that passes.
    pub expect: Option<f64>,
    /// The time that it takes, or for a grid that each row does. Guessed from its words and options if left out.
    pub seconds: Option<f64>,
    /// Ordinal for choices and Gaussian for numbers, if left out.
    pub likelihood: Option<LikelihoodName>,
    pub topic: Option<String>,
    /// How much an error on this question counts. 1 if left out.
    pub importance: Option<f64>,
    /// Asks this bank question of everyone, before the adaptive ones.
    #[serde(default)]
    pub always: bool,
    /// The pilot's column, if its name is not the id.
    pub column: Option<String>,
    /// For select-all and ranking, the pilot's column for each option.
    #[serde(default)]
    pub columns: Vec<String>,
    /// The values that mean a tick in those columns.
    #[serde(default)]
    pub ticked: Vec<Value>,
    /// What the pilot holds for each answer, if not its code.
    #[serde(default)]
    pub pilot_codes: Vec<Value>,
    /// What the pilot holds for each of the `opt_outs`.
    #[serde(default)]
    pub opt_out_codes: Vec<Value>,
    /// Values in the pilot that mean no answer.
    #[serde(default)]
    pub missing: Vec<Value>,
    /// `init` guessed the order of the labels. Check it, then delete this line.
    #[serde(default)]
    pub unconfirmed: bool,
}

impl Entry {
    /// Takes from shared options whatever the entry leaves out.
    pub(super) fn inherit(&mut self, shared: &Options) {
        fn fill<T: Clone>(own: &mut Vec<T>, shared: &[T]) {
            if own.is_empty() {
                *own = shared.to_vec();
            }
        }
        fill(&mut self.codes, &shared.codes);
        fill(&mut self.labels, &shared.labels);
        fill(&mut self.pilot_codes, &shared.pilot_codes);
        if self.opt_outs.is_empty() {
            self.opt_outs = shared.opt_outs.clone();
            fill(&mut self.opt_out_codes, &shared.opt_out_codes);
        }
        self.nets = self.nets.take().or_else(|| shared.nets.clone());
        self.ordered = self.ordered.or(shared.ordered);
        self.formerly.extend(shared.formerly.clone());
        self.missing.extend_from_slice(&shared.missing);
        self.unconfirmed |= shared.unconfirmed;
    }
}

/// The codes 1, 2, 3… for labels that have none.
pub(super) fn numbered(codes: &[f64], labels: &[Text]) -> Vec<f64> {
    if codes.is_empty() { (1..=labels.len()).map(|code| code as f64).collect() } else { codes.to_vec() }
}
