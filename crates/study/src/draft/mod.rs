//! `init`: drafts survey.toml from a pilot, a questionnaire's definition, or published item parameters.
//!
//! Each of the three gives an `Outline`. Its questions are then read against the pilot, put in their blocks, and
//! written out.

mod amounts;
mod condition;
mod definition;
mod demographics;
mod grids;
mod literal;
mod outline;
mod pasted;
mod pilot;
mod placement;
mod published;
mod reasons;
mod routing;
mod scoring_key;
mod selection;
mod summary;
mod vocabulary;
mod write;

pub use definition::Definition;
pub use outline::parameter_name;
pub use selection::Selection;
pub(crate) use vocabulary::run_opposite_ways;

use crate::counted;
use crate::error::{Error, Result, listed, quoted};
use crate::notice::{Notice, Subject};
use crate::sample::{self, Answers, OffScale};
use crate::survey::{Preset, Survey};
use crate::table::{Table, Unfit};
use askfew_engine::Model;
use outline::{Order, Outline};
use rustc_hash::FxHashMap;
use std::path::Path;

/// A file that a study can start from, or that can serve as a pilot's dictionary.
pub enum Source {
    Table(Table),
    /// A Qualtrics survey file or an XLSForm.
    Definition(Box<Definition>),
}

impl Source {
    /// Goes by the content. `name` is only for messages.
    pub fn parse(bytes: &[u8], name: &Path) -> Result<Self> {
        match Definition::parse(bytes, name)? {
            Some(definition) => Ok(Self::Definition(definition.into())),
            None => Table::parse(bytes, name).map(Self::Table),
        }
    }
}

pub struct Settings {
    pub dictionary: Option<Source>,
    pub scoring_key: Option<Table>,
    pub selection: Selection,
    pub preset: Option<Preset>,
    /// For published parameters, the code of each item's lowest answer.
    pub first_code: i32,
}

impl Default for Settings {
    fn default() -> Self {
        Self { dictionary: None, scoring_key: None, selection: Selection::default(), preset: None, first_code: 1 }
    }
}

pub struct Draft {
    /// The text of survey.toml.
    pub survey: String,
    /// From published parameters.
    pub model: Option<Model>,
    /// Each column of a pilot, or each question of a definition.
    pub fates: Vec<Fate>,
    /// In the bank, with each row of a grid as one.
    pub bank_questions: usize,
    pub fixed_questions: usize,
    /// The pilot's, if there is one.
    pub rows: Option<usize>,
    pub notices: Vec<Notice>,
}

/// What became of a column or a question.
pub struct Fate {
    pub name: String,
    pub outcome: String,
    /// Why a pilot's column was taken for that, as a sentence.
    pub why: String,
    /// What to check, if the guess is doubtful.
    pub doubt: Option<String>,
}

/// A draft from questions as they stand in a document. `labels` are for those that list no options.
pub fn draft_from_text(text: &str, labels: &[String]) -> Result<Draft> {
    let mut outline = pasted::outline(text, labels)?;
    outline.learns = true;
    finish(&mut outline, &Settings::default())
}

pub fn draft(source: Source, settings: &Settings) -> Result<Draft> {
    match (source, &settings.dictionary) {
        (Source::Definition(definition), None) => from_definition(&definition, settings),
        (Source::Definition(definition), Some(_)) => Err(Error::file(
            &definition.path,
            "this is a questionnaire; name the pilot first, and this as --dictionary",
        )),
        (Source::Table(table), Some(Source::Definition(definition))) => {
            let (mut outline, left_out) = definition.with_pilot(&table, &settings.selection)?;
            outline.is_defined = true;
            from_pilot(outline, &table, &left_out, settings)
        }
        (Source::Table(mut table), dictionary) => {
            let dictionary = if let Some(Source::Table(dictionary)) = dictionary { Some(dictionary) } else { None };
            if published::is_parameters(&table) {
                let (mut outline, model) = published::read(&table, dictionary, settings.first_code)?;
                return Ok(Draft { model: Some(model), ..finish(&mut outline, settings)? });
            }
            dictionary.map(|dictionary| table.describe(dictionary)).transpose()?;
            let (outline, left_out) = pilot::outline(&table, &settings.selection)?;
            from_pilot(outline, &table, &left_out, settings)
        }
    }
}

fn from_definition(definition: &Definition, settings: &Settings) -> Result<Draft> {
    let mut outline = definition.alone(&settings.selection)?;
    outline.learns = true;
    let draft = finish(&mut outline, settings)?;
    let fate = |question: &outline::Question| Fate {
        name: question.id.clone(),
        outcome: summary::of_question(question, None),
        why: String::new(),
        doubt: None,
    };
    Ok(Draft { fates: outline.questions.iter().map(fate).collect(), ..draft })
}

/// `left_out` says, for each column, why no question reads it.
fn from_pilot(mut outline: Outline, table: &Table, left_out: &[Option<Unfit>], settings: &Settings) -> Result<Draft> {
    if !outline.questions.iter().any(|question| question.is_in_bank() && question.suits_bank()) {
        let fates = fates(&outline, table, left_out);
        let reasons = listed(fates.iter().map(|fate| format!("{} ({})", quoted(&fate.name), fate.outcome)));
        let need = "askfew needs a row for each respondent and a column for each question";
        return Err(Error::file(&table.path, format!("no column holds answers on a scale: {reasons}. {need}")));
    }
    state_stray_values(&mut outline, table)?;
    let survey = as_survey(&outline)?;
    routing::find(&mut outline, table, &Answers::read(&survey, table, OffScale::Refuse)?);
    let mut draft = finish(&mut outline, settings)?;
    draft.notices.splice(..0, table.notices.iter().cloned());
    Ok(Draft { fates: fates(&outline, table, left_out), rows: Some(table.rows.len()), ..draft })
}

fn finish(outline: &mut Outline, settings: &Settings) -> Result<Draft> {
    placement::place(outline);
    grids::split(outline);
    let fixed: Vec<_> = outline.questions.iter().filter(|question| !question.is_in_bank()).collect();
    let fixed_questions = fixed.len();
    let is_fixed = |id: &String| fixed.iter().any(|question| question.id == *id);
    outline.scales.retain(|scale| !scale.questions.iter().chain(&scale.reversed).any(is_fixed));
    if let Some(key) = &settings.scoring_key {
        scoring_key::apply(outline, key)?;
    }
    let mut notices = outline.notices.clone();
    notices.dedup();
    let is_guessed =
        |question: &&outline::Question| question.options().is_some_and(|options| options.scale.order == Order::Guessed);
    let guessed: Vec<_> = outline.questions.iter().filter(is_guessed).map(|question| &question.id).collect();
    if !guessed.is_empty() {
        let questions = counted(guessed.len(), "question");
        let text =
            format!("the order of the answers to {questions} is a guess; confirm it in survey.toml before fitting");
        notices.push(Notice::warning(Subject::Setting("unconfirmed".into()), text));
    }
    let survey = write::survey(outline, settings.preset);
    parse(&survey)?;
    let bank_questions = outline.questions.len() - fixed_questions;
    Ok(Draft { survey, model: None, fates: Vec::new(), bank_questions, fixed_questions, rows: None, notices })
}

fn parse(survey: &str) -> Result<Survey> {
    Survey::parse(survey, Path::new("the drafted survey.toml"))
}

/// The outline as it would now be written.
fn as_survey(outline: &Outline) -> Result<Survey> {
    let mut outline = outline.clone();
    placement::place(&mut outline);
    grids::split(&mut outline);
    parse(&write::survey(&outline, None))
}

/// Lists as missing each value that `fit` could not read, and says so. A draft then always fits its own pilot.
fn state_stray_values(outline: &mut Outline, table: &Table) -> Result<()> {
    for stray in sample::stray_values(&as_survey(outline)?, table) {
        let Some(place) = outline.position(&stray.question) else { continue };
        if let Some(first_row) = stray.first_row {
            let values = listed(stray.unknown.iter().map(literal::value));
            let cells = counted(stray.cells, "cell");
            let text = format!(
                "read {values} as no answer, in {cells} from row {first_row}; if that is wrong, edit `missing`"
            );
            outline.warn(&stray.question, text);
        }
        outline.questions[place].missing.extend(stray.unknown.into_iter().chain(stray.implied));
    }
    Ok(())
}

fn fates(outline: &Outline, table: &Table, left_out: &[Option<Unfit>]) -> Vec<Fate> {
    let questions = outline.questions.iter();
    let readers: FxHashMap<_, _> =
        questions.flat_map(|question| question.columns.iter().map(move |id| (id, question))).collect();
    let participant_id = outline.participant_id.as_deref().unwrap_or_default();
    let participants = table.participant_column().filter(|_| !participant_id.is_empty()).map(|column| &column.id);
    let fate = |(column, left_out): (&crate::table::Column, &Option<Unfit>)| {
        let outcome = match (readers.get(&column.id), left_out) {
            (Some(question), _) => summary::of_question(question, Some(column)),
            _ if outline.subgroup_parameters.contains(&column.id) => "a covariate from the URL, as subgroups".into(),
            _ if participants == Some(&column.id) => {
                format!("the participant's id, from the URL parameter {participant_id}")
            }
            _ if outline.url_parameters.contains(&column.id) => "a URL parameter".into(),
            _ if outline.scales.iter().any(|scale| scale.id == column.id) => {
                "a scale, worked out from its questions".into()
            }
            (None, reason) => format!("left out: {}", reason.unwrap_or(Unfit::NotChosen).reason()),
        };
        let reasons::Reason { why, doubt } = match readers.get(&column.id) {
            Some(question) => reasons::of_question(outline, question, column),
            None => reasons::of_unasked(outline, column, *left_out, participants == Some(&column.id)),
        };
        Fate { name: column.name.clone(), outcome, why, doubt }
    };
    table.columns.iter().zip(left_out).map(fate).collect()
}
