//! The dataset as wide and long tables, with a codebook.

mod filled;
mod long;
mod wide;

pub use long::long;
pub use wide::wide;

use crate::cells;
use crate::dataset::Dataset;
use crate::sheet::{Heading, Sheet};
use crate::survey::{Kind, Question};
use rustc_hash::FxHashSet;

pub use crate::survey::RESERVED;

/// Where the model's predictions go, for what a respondent did not answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Predictions {
    /// In the question's own column.
    #[default]
    InPlace,
    /// In columns of their own, so that a labelled column holds only answers.
    Apart,
    Omitted,
}

/// The model that predicts an interview.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Predictor {
    /// That of the version which the respondent saw.
    #[default]
    Own,
    Newest,
}

/// What an export predicts.
#[derive(Debug, Clone, Copy, Default)]
pub struct Filling {
    pub predictions: Predictions,
    pub predictor: Predictor,
}

/// The survey weight of each of a dataset's cases.
pub struct Weights(Vec<Option<f64>>);

impl Weights {
    /// `given` has indices into the dataset's cases, with their weights.
    pub fn new(dataset: &Dataset, given: Vec<(usize, f64)>) -> Self {
        let mut weights = vec![None; dataset.cases.len()];
        given.into_iter().for_each(|(case, weight)| weights[case] = Some(weight));
        Self(weights)
    }

    pub(crate) fn heading(&self) -> Heading {
        Heading::new("weight", "The survey weight. Blank if the interview counts towards no weighted result")
    }

    pub(crate) fn of(&self, case: usize) -> Option<f64> {
        self.0[case]
    }
}

const INTERVIEW_ID: (&str, &str) = ("interview_id", "The interview's id");
const VERSION: (&str, &str) = ("version", "The version of the survey and model that the respondent saw");
const FINISHED: (&str, &str) = ("finished", "1 if the interview reached its last screen");

/// A list in one cell.
fn joined(parts: impl IntoIterator<Item = impl ToString>) -> String {
    parts.into_iter().map(|part| part.to_string()).collect::<Vec<_>>().join(";")
}

pub(crate) fn question_heading(question: &Question) -> Heading {
    let labelled = question.codes().iter().filter(|_| !question.labels.is_empty());
    Heading {
        labels: labelled.map(|&code| (code, question.label(code))).collect(),
        ..Heading::new(&question.id, question.wording())
    }
}

/// A column for each option, named by its code: `news_1`, `news_2` and so on.
pub(crate) fn option_headings(question: &Question) -> Vec<Heading> {
    let holds = if matches!(question.kind, Kind::Ranking(_)) { "its place" } else { "1 if chosen" };
    let heading = |&code: &f64| {
        // SPSS cuts a long description, and the option is the part that tells these columns apart.
        let about = format!("{} ({holds}): {}", question.label(code), question.wording());
        Heading::new(format!("{}_{code}", question.id), about)
    };
    question.codes().iter().map(heading).collect()
}

/// What each of a table's columns holds. Questions that are not columns of it follow.
pub fn codebook(dataset: &Dataset, sheet: &Sheet) -> Sheet<'static> {
    let names: FxHashSet<_> = sheet.headings.iter().map(|heading| &heading.name).collect();
    let others = dataset.questions.iter().filter(|question| !names.contains(&question.id)).map(question_heading);
    let row = |Heading { name, description, labels }| {
        let values: Vec<_> = labels.iter().map(|(code, label)| format!("{code} = {label}")).collect();
        cells![name, description, values.join("; ")].into()
    };
    Sheet::of_rows(&["name", "description", "values"], sheet.headings.iter().cloned().chain(others).map(row).collect())
}
