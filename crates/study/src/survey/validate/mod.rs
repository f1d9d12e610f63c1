//! What survey.toml must satisfy beyond its types. Each fault says how to mend it.

use super::{FORMAT, MAX_QUESTIONS, Survey, Text};
use crate::error::quoted;
use crowd::crowd;
use delivery::{endpoint, screens};
use design::{adaptive, model, scales_and_covariates};
use questions::{bank_question, fixed_question, question};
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
mod questions;

fn under(checked: Checked, keys: &[&dyn ToString]) -> Checked {
    checked.map_err(|fault| Fault { keys: keys.iter().map(|key| key.to_string()).chain(fault.keys).collect(), ..fault })
}

pub(super) fn validate(survey: &Survey) -> Checked {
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
    let count = survey.bank.len() + survey.fixed().count();
    require!(count > 0 || survey.crowd.is_some(), [], "the survey has no questions; add a [[question]]");
    require!(count <= MAX_QUESTIONS, ["question", MAX_QUESTIONS], "a survey holds at most {MAX_QUESTIONS} questions");
    screens(survey)?;
    let mut ids = HashSet::new();
    let mut earlier = Vec::new();
    for (block, questions) in [("before", &survey.before), ("question", &survey.bank), ("after", &survey.after)] {
        for (index, one) in questions.iter().enumerate() {
            let role =
                if block == "question" { bank_question(survey, one) } else { fixed_question(survey, one, &earlier) };
            under(new_id(&one.id, &mut ids).and(question(survey, one)).and(role), &[&block, &index])?;
            earlier.push(one);
        }
    }
    if let Some(block) = &survey.crowd {
        under(crowd(survey, block, &mut ids), &[&"crowd"])?;
    }
    scales_and_covariates(survey, &mut ids)?;
    adaptive(survey)?;
    under(model(survey), &[&"model"])?;
    under(endpoint(survey), &[&"endpoint"])
}

fn new_id<'a>(id: &'a str, ids: &mut HashSet<&'a str>) -> Checked {
    let sound = !id.trim().is_empty() && id.len() <= 200 && !id.contains(char::is_control);
    require!(sound, ["id"], "an id needs 1 to 200 characters on one line");
    require!(
        !crate::export::RESERVED.contains(&id),
        ["id"],
        "exports have a column of their own named {id}; choose another id, and set column = {} if the pilot uses that \
         name",
        quoted(id)
    );
    require!(ids.insert(id), ["id"], "the id {} is used twice; give each question and scale its own", quoted(id));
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
