//! What survey.toml must satisfy beyond its types. Each fault says how to mend it.

use super::entry::Entry;
use super::{FORMAT, MAX_QUESTIONS, Question, Survey, Text};
use crate::error::quoted;
use crowd::crowd;
use delivery::{endpoint, screens};
use design::{adaptive, model, quotas, scales_and_covariates};
use questions::{bank_question, fixed_question, piping};
use std::collections::HashSet;

pub(super) struct Fault {
    /// The way from the top of the file to the setting.
    pub keys: Vec<String>,
    pub cause: String,
}

type Checked = Result<(), Fault>;

/// `require!(test, [key, ...], "cause", ...)` returns a fault at that setting unless the test holds.
macro_rules! require {
    ($test:expr, [$($key:expr),*], $($cause:tt)+) => {
        let holds: bool = $test;
        if !holds {
            return Err($crate::survey::validate::Fault { keys: vec![$($key.to_string()),*], cause: format!($($cause)+) });
        }
    };
}

// After the macro, so that they can use it.
mod crowd;
mod delivery;
mod design;
mod entries;
mod questions;
mod weighting;

/// Puts a fault's setting under these keys.
fn under<T>(checked: Result<T, Fault>, keys: &[&dyn ToString]) -> Result<T, Fault> {
    checked.map_err(|fault| Fault { keys: keys.iter().map(|key| key.to_string()).chain(fault.keys).collect(), ..fault })
}

/// The ids taken so far, by questions, grids and scales.
type Ids = HashSet<String>;

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Before,
    Bank,
    After,
}

pub(super) fn validate(file: Survey<Entry>) -> Result<Survey, Fault> {
    let (mut survey, [before, bank, after]) = file.without_entries();
    format_and_languages(&survey)?;
    let count: usize = [&before, &bank, &after].into_iter().flatten().map(|entry| entry.rows.len().max(1)).sum();
    require!(count > 0 || survey.crowd.is_some(), [], "the survey has no questions; add a [[question]]");
    require!(count <= MAX_QUESTIONS, ["question", MAX_QUESTIONS], "a survey holds at most {MAX_QUESTIONS} questions");

    let mut ids = Ids::new();
    for (block, key, entries) in
        [(Block::Before, "before", before), (Block::Bank, "question", bank), (Block::After, "after", after)]
    {
        for (index, entry) in entries.into_iter().enumerate() {
            under(add_entry(&mut survey, block, entry, &mut ids), &[&key, &index])?;
        }
    }
    screens(&survey)?;
    if let Some(block) = &survey.crowd {
        under(crowd(&survey, block, &mut ids), &[&"crowd"])?;
    }
    quotas(&survey)?;
    scales_and_covariates(&survey, &mut ids)?;
    design::short_form(&mut survey)?;
    adaptive(&survey)?;
    under(model(&survey), &[&"model"])?;
    under(endpoint(&survey), &[&"endpoint"])?;
    under(weighting::weighting(&survey), &[&"weighting"])?;
    Ok(survey)
}

/// Checks an entry against the questions before it, and adds its own to the survey.
fn add_entry(survey: &mut Survey, block: Block, entry: Entry, ids: &mut Ids) -> Checked {
    new_id(&entry.id, ids)?;
    for (row, mut question) in entries::questions_of(survey, entry)?.into_iter().enumerate() {
        if question.grid.is_some() {
            under(new_id(&question.id, ids), &[&"rows", &row])?;
        }
        if block == Block::Bank {
            // The engine decides which rows of a grid share a screen.
            question.same_screen &= row == 0;
            bank_question(survey, &question)?;
            piping(survey, &question, &[])?;
            question.always &= survey.parent_of(&question).is_none();
            survey.bank.push(question);
            continue;
        }
        let earlier = if block == Block::Before { &survey.before } else { &survey.after };
        let screen = screen_shared(earlier, &question);
        require!(
            !question.same_screen || !screen.is_empty(),
            ["same_screen"],
            "no question comes before this one in its block; remove this line"
        );
        fixed_question(survey, &question, screen)?;
        piping(survey, &question, screen)?;
        if block == Block::Before { &mut survey.before } else { &mut survey.after }.push(question);
    }
    Ok(())
}

/// The last of the `earlier` questions, as far as they are on one screen with `question`.
fn screen_shared<'a>(earlier: &'a [Question], question: &Question) -> &'a [Question] {
    let first = earlier.iter().rposition(|other| !other.same_screen).filter(|_| question.same_screen);
    &earlier[first.unwrap_or(earlier.len())..]
}

fn format_and_languages(survey: &Survey) -> Checked {
    require!(
        survey.format == FORMAT,
        ["format"],
        "this askfew reads format {FORMAT}; upgrade askfew, or correct the number"
    );
    require!(!survey.languages.is_empty(), ["languages"], "list at least one language, such as \"en\"");
    for tag in &survey.languages {
        let sound =
            tag.split('-').all(|part| (2..=8).contains(&part.len()) && part.chars().all(|c| c.is_ascii_alphanumeric()));
        require!(
            sound && tag.split('-').next().is_some_and(|base| base.len() <= 3),
            ["languages"],
            "{} is not a language tag; write one such as \"en\" or \"pt-BR\"",
            quoted(tag)
        );
    }
    Ok(())
}

fn new_id(id: &str, ids: &mut Ids) -> Checked {
    let sound = !id.trim().is_empty() && id.len() <= 200 && !id.contains(char::is_control);
    require!(sound, ["id"], "an id needs 1 to 200 characters on one line");
    require!(
        !super::RESERVED.contains(&id),
        ["id"],
        "exports have a column of their own named {id}; choose another id, and set column = {} if the pilot uses that \
         name",
        quoted(id)
    );
    require!(
        ids.insert(id.into()),
        ["id"],
        "the id {} is used twice; give each question and scale its own",
        quoted(id)
    );
    Ok(())
}

fn translated(survey: &Survey, text: Option<&Text>, keys: &[&dyn ToString]) -> Checked {
    let check = || {
        let Some(Text::Translated(texts)) = text else { return Ok(()) };
        for tag in texts.keys() {
            require!(
                survey.languages.contains(tag),
                [],
                "this text is in {}; add that to `languages` at the top",
                quoted(tag)
            );
        }
        for tag in &survey.languages {
            require!(texts.contains_key(tag), [], "this text has no translation; add {tag} = \"…\"");
        }
        Ok(())
    };
    under(check(), keys)
}

fn is_web_address(url: &str) -> bool {
    ["https://", "http://"].iter().any(|scheme| url.strip_prefix(scheme).is_some_and(|rest| !rest.is_empty()))
        && !url.contains(' ')
}
