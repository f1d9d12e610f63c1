//! What is known of every interview, and so can make subgroups and weights.

use super::{Case, Dataset};
use crate::error::{Error, Result};
use crate::record::Answer;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// A column of an outside table: its values by the interview id or other variable that it was joined on.
#[derive(Debug, Default)]
pub struct Joined {
    pub by_key: IndexMap<String, FxHashMap<Box<str>, Box<str>>>,
}

/// Something known of each interview, for subgroups, weights and imputation.
#[derive(Debug, Clone, Copy)]
pub enum Variable<'a> {
    Joined(&'a Joined),
    Question(usize),
    Parameter(&'a str),
    Own(for<'b> fn(&'b Dataset, &'b Case) -> &'b str),
}

impl Dataset {
    pub fn variable<'a>(&'a self, name: &'a str) -> Result<Variable<'a>> {
        self.joined
            .get(name)
            .map(Variable::Joined)
            .or_else(|| self.recorded(name))
            .ok_or_else(|| self.no_variable(name))
    }

    /// All that `variable` takes, but for the interview's id.
    pub fn variable_names(&self) -> Vec<&str> {
        let mut known: Vec<&str> = self.joined.keys().map(String::as_str).collect();
        let asked_of_all = (0..self.questions.len()).filter(|&question| self.is_put_to_all(question));
        known.extend(asked_of_all.map(|question| self.questions[question].id.as_str()));
        known.extend(self.parameters());
        known.extend(["arm", "version", "language", "device"]);
        known
    }

    fn no_variable(&self, name: &str) -> Error {
        let known = self.variable_names().into_iter().map(String::from).collect();
        match self.catalogue.ids.contains_key(name) {
            true => Error::AdaptiveVariable { name: name.into(), known },
            false => Error::UnknownVariable { name: name.into(), known },
        }
    }

    /// Whether no version in use leaves it to the rule or to chance who is asked.
    fn is_put_to_all(&self, question: usize) -> bool {
        self.versions_in_use().all(|version| {
            let bank = &self.versions[version].bank;
            self.bank_place(version, question).is_none_or(|place| bank.design().questions[bank.root_of(place)].always)
        })
    }

    /// A variable that the records themselves hold.
    pub fn recorded<'a>(&'a self, name: &'a str) -> Option<Variable<'a>> {
        let is_parameter =
            || self.versions.iter().flat_map(|version| &version.survey.url_parameters).any(|known| known == name);
        Some(match (name, self.catalogue.ids.get(name)) {
            ("interview_id", _) => Variable::Own(|_, case| &case.id),
            (_, Some(&question)) if self.is_put_to_all(question) => Variable::Question(question),
            _ if is_parameter() => Variable::Parameter(name),
            ("arm", None) => Variable::Own(|_, case| &case.arm),
            ("version", None) => Variable::Own(Dataset::version_name),
            ("language", None) => Variable::Own(|_, case| &case.language),
            ("device", None) => Variable::Own(|_, case| &case.device),
            _ => return None,
        })
    }

    /// An answer to an older form of the question counts too, if its label is still offered.
    fn answer<'a>(&self, case: &'a Case, question: usize) -> Option<Cow<'a, Answer>> {
        if let Some(seen) = case.seen(question) {
            return seen.answer.as_ref().map(Cow::Borrowed);
        }
        let seen = case.log.iter().find(|seen| self.catalogue.newest[seen.question as usize] == question)?;
        let label = self.questions[seen.question as usize].label(seen.code()?);
        let now = &self.questions[question];
        now.codes().iter().find(|&&code| now.label(code) == label).map(|&code| Cow::Owned(Answer::Code(code)))
    }

    pub fn value<'a>(&'a self, variable: Variable<'a>, case: &'a Case) -> Option<Cow<'a, str>> {
        let text: Cow<str> = match variable {
            Variable::Joined(joined) => {
                let find = |(key, values): (&'a String, &'a FxHashMap<Box<str>, Box<str>>)| {
                    values.get(self.value(self.recorded(key)?, case)?.trim())
                };
                (**joined.by_key.iter().find_map(find)?).into()
            }
            Variable::Question(question) => self.answer(case, question)?.to_string().into(),
            Variable::Parameter(name) => case.parameters.iter().find(|(key, _)| key == name)?.1.as_str().into(),
            Variable::Own(read) => read(self, case).into(),
        };
        Some(text).filter(|text| !text.is_empty())
    }
}
