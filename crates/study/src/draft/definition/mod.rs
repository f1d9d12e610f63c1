//! A questionnaire's own definition: a Qualtrics survey file, or an XLSForm.
//!
//! Whatever a definition has that survey.toml cannot say becomes a notice. Nothing is dropped without one.

mod binding;
mod choices;
mod qualtrics;
mod subjects;
mod xlsform;

use super::condition::{Condition, Tested};
use super::demographics::{Demographic, Subject};
use super::outline::{Block, Kind, MAX_RANKED, Outline, Question};
use super::selection::{Selection, Wish};
use crate::error::{Error, Result};
use crate::survey::Text;
use binding::Headings;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Definition {
    pub path: PathBuf,
    outline: Outline,
    /// By question, what the tool's exports call its columns.
    headings: FxHashMap<String, Headings>,
    subjects: subjects::Subjects,
    /// The questions with a text that some language lacks.
    untranslated: Vec<String>,
}

impl Definition {
    /// None for a file of another kind.
    pub(super) fn parse(bytes: &[u8], path: &Path) -> Result<Option<Self>> {
        let found =
            if qualtrics::is_qsf(bytes) { Some(qualtrics::read(bytes, path)?) } else { xlsform::read(bytes, path)? };
        let Some(mut definition) = found else { return Ok(None) };
        if definition.outline.questions.is_empty() {
            let lost: Vec<_> = definition.outline.notices.iter().map(ToString::to_string).collect();
            return Err(Error::file(
                path,
                format!("this questionnaire has no question that askfew can ask. {}", lost.join(". ")),
            ));
        }
        definition.fill_translations();
        Ok(Some(definition))
    }

    pub(super) fn alone(&self, selection: &Selection) -> Result<Outline> {
        let mut outline = self.outline.clone();
        let names: Vec<_> = outline.questions.iter().map(names_of).collect();
        let mut wishes = selection.wishes(&names, &self.path)?.into_iter();
        outline.questions.retain(|_| wishes.next() != Some(Wish::Leave));
        arrange(&mut outline);
        Ok(outline)
    }

    /// Adds a question under a free id, and returns that id. It is left out if nobody could ever be shown it.
    fn add(&mut self, mut question: Question, headings: Headings) -> Option<String> {
        if question.show_if == Some(Condition::NEVER) {
            self.outline.warn(&question.id, "left out, since its logic lets nobody see it");
            return None;
        }
        if let Kind::Ranking(options) = &mut question.kind {
            if !(2..=MAX_RANKED).contains(&options.scale.codes.len()) {
                self.outline.warn(&question.id, format!("left out, since a ranking has 2 to {MAX_RANKED} options"));
                return None;
            }
            options.exclusive.clear();
            if !std::mem::take(&mut options.other).is_empty() {
                question.remarks.push("its text boxes were not carried over".into());
            }
        }
        question.show_if.take_if(|condition| *condition == Condition::ALWAYS);
        if let Some(id) = question.show_if.as_ref().and_then(|condition| self.blurred_by(condition)) {
            question.remarks.push(format!("its logic now treats every opt-out of {id}, and a skip, alike"));
        }
        question.id = self.outline.new_id(&question.id);
        if question.text.all().iter().all(|text| text.trim().is_empty()) {
            question.text = question.id.as_str().into();
            self.outline.warn(&question.id, "it has no wording, so its name stands in");
        }
        for remark in &mut question.remarks {
            self.outline.warn(&question.id, &remark);
            *remark = format!("To check: {remark}.");
        }
        let id = question.id.clone();
        self.headings.insert(id.clone(), headings);
        self.outline.questions.push(question);
        Some(id)
    }

    /// One text from its wording in each of the survey's languages. An empty wording is a missing one.
    fn text(&self, mut wording_in: impl FnMut(usize) -> String) -> Text {
        let languages = &self.outline.languages;
        let wordings: Vec<_> = (0..languages.len().max(1)).map(&mut wording_in).collect();
        if wordings.iter().all(|wording| *wording == wordings[0]) {
            return wordings[0].as_str().into();
        }
        Text::Translated(languages.iter().cloned().zip(wordings).collect::<IndexMap<_, _>>())
    }

    /// survey.toml wants every language in each text, so the first that there is stands in for the rest.
    fn fill_translations(&mut self) {
        for question in &mut self.outline.questions {
            let id = question.grid.as_ref().map_or(&question.id, |grid| &grid.id).clone();
            let mut texts = vec![&mut question.text];
            texts.extend(question.hint.iter_mut().chain(question.grid.iter_mut().map(|grid| &mut grid.text)));
            match &mut question.kind {
                Kind::Single(options) | Kind::Multiple(options) | Kind::Ranking(options) => {
                    texts.extend(
                        options
                            .scale
                            .labels
                            .iter_mut()
                            .chain(options.opt_outs.iter_mut().map(|opt_out| &mut opt_out.label)),
                    );
                }
                Kind::Slider(_, ends) => texts.extend(ends),
                _ => {}
            }
            for text in texts {
                let Text::Translated(wordings) = text else { continue };
                let stand_in = wordings.values().find(|wording| !wording.is_empty()).cloned().unwrap_or_default();
                for wording in wordings.values_mut().filter(|wording| wording.is_empty()) {
                    wording.clone_from(&stand_in);
                    self.untranslated.push(id.clone());
                }
            }
        }
        self.untranslated.dedup();
        if !self.untranslated.is_empty() {
            self.outline
                .warn_of_all(&self.untranslated, "not translated into every language, so another's wording stands in");
        }
    }
}

fn names_of(question: &Question) -> Vec<&str> {
    [&question.id].into_iter().chain(question.grid.iter().map(|grid| &grid.id)).map(String::as_str).collect()
}

/// Settles what depends on the questionnaire as a whole, once it is known which questions stay.
fn arrange(outline: &mut Outline) {
    drop_dangling_conditions(outline);
    for question in &mut outline.questions {
        let is_single = question.grid.is_none() && matches!(question.kind, Kind::Single(_) | Kind::Number(_));
        let labels = question.options().map(|options| options.scale.words()).unwrap_or_default();
        let demographic =
            Demographic::of(&question.id, Some(question.text.first())).or_else(|| Demographic::of_labels(&labels));
        let is_amount =
            |found: &Demographic| matches!(found.subject, Subject::Age | Subject::BirthYear | Subject::Income);
        if is_single && demographic.is_some_and(|found| question.options().is_some() || is_amount(found)) {
            question.is_covariate = question.block == Block::Bank;
            question.block = Block::Before;
        }
    }
    place_texts(outline);
}

/// A condition cannot test a question that was left out.
fn drop_dangling_conditions(outline: &mut Outline) {
    let ids: FxHashSet<_> = outline.questions.iter().map(|question| question.id.clone()).collect();
    for place in 0..outline.questions.len() {
        let question = &mut outline.questions[place];
        let is_dangling = |condition: &mut Condition| condition.questions().any(|id| !ids.contains(id));
        let dropped = [question.show_if.take_if(is_dangling), question.screen_out_if.take_if(is_dangling)];
        let conditions: Vec<_> = question.show_if.iter().chain(&question.screen_out_if).cloned().collect();
        let id = question.id.clone();
        for condition in dropped.into_iter().flatten() {
            outline.warn(
                &id,
                format!("the condition \"{condition}\" was dropped, since it tests a question that is left out"),
            );
        }
        for tested in conditions.iter().flat_map(Condition::tested) {
            if let Tested::Parameter(name) = tested {
                outline.capture(name);
            }
        }
    }
}

/// The bank has no order, so a text screen or an open question that stands within it must go elsewhere. What
/// comes before the bank, or before a screen-out, stays in front.
fn place_texts(outline: &mut Outline) {
    let questions = &mut outline.questions;
    let last_screener =
        questions.iter().rposition(|question| question.screen_out_if.is_some()).map_or(0, |place| place + 1);
    let is_for_bank = |question: &Question| {
        question.block == Block::Bank && question.suits_bank() && question.screen_out_if.is_none()
    };
    let first_in_bank = questions.iter().position(is_for_bank).unwrap_or(questions.len());
    let mut folded = Vec::new();
    for place in 0..questions.len() {
        let introduces_next = questions.get(place + 1).is_some_and(|next| {
            questions[place].kind == Kind::Info
                && is_for_bank(next)
                && next.hint.is_none()
                && next.show_if == questions[place].show_if
        });
        let precedes_first_block = questions
            .get(place + 1)
            .is_some_and(|next| next.block == Block::Before && questions[place].kind == Kind::Info);
        if questions[place].suits_bank() {
            continue;
        } else if place < first_in_bank || place < last_screener || precedes_first_block {
            questions[place].block = Block::Before;
        } else if introduces_next {
            let text = questions[place].text.clone();
            let grid = questions[place + 1].grid.clone();
            let rows = questions[place + 1..]
                .iter_mut()
                .enumerate()
                .take_while(|(row, next)| *row == 0 || (grid.is_some() && next.grid == grid));
            rows.for_each(|(_, next)| next.hint = Some(text.clone()));
            folded.push(questions[place].id.clone());
        }
    }
    questions.retain(|question| !folded.contains(&question.id));
    if !folded.is_empty() {
        outline
            .warn_of_all(&folded, "the bank has no screens of text, so this is now the hint of the question after it");
    }
}
