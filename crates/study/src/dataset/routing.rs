//! Whom a question with a `show_if` applies to.

use super::{Case, Dataset};
use crate::survey::Question;
use askfew_engine::{Condition, Value};
use indexmap::IndexSet;

/// Whether a bank question applies to one respondent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Applies {
    Yes,
    No,
    /// It follows a question that they were never shown.
    Unknown,
}

impl Dataset {
    /// `place` is the question's place in the bank of the interview's `version`.
    pub(crate) fn applies(&self, case: &Case, version: usize, place: usize) -> Applies {
        let own = &self.versions[version];
        if own.survey.bank[place].show_if.is_none() {
            return Applies::Yes;
        }
        let parent = own.bank.design().questions[place].parent;
        match parent.filter(|&parent| case.seen(self.question_at(version, parent)).is_none()) {
            Some(unseen) if self.applies(case, version, unseen) == Applies::No => Applies::No,
            Some(_) => Applies::Unknown,
            None if own.questionnaire.applies(place, &self.respondent(case)) => Applies::Yes,
            None => Applies::No,
        }
    }

    /// The base of a question that is not for everyone, as in "Those for whom vote is No".
    pub fn base(&self, question: usize) -> Option<String> {
        match &self.bases(question)[..] {
            [only] => only.clone(),
            several => {
                let names: Vec<_> = several.iter().map(|base| base.as_deref().unwrap_or("Everyone")).collect();
                let (newest, earlier) = names.split_first()?;
                Some(format!("{newest}. In earlier versions: {}", earlier.join("; ")))
            }
        }
    }

    /// Each different base that its versions have, the newest first. None is everyone.
    pub(crate) fn bases(&self, question: usize) -> Vec<Option<String>> {
        let bases: IndexSet<_> = self.forms(question).map(|form| self.base_of(form)).collect();
        bases.into_iter().collect()
    }

    fn base_of(&self, question: &Question) -> Option<String> {
        Some(format!("Those for whom {}", self.in_words(question.show_if.as_ref()?)))
    }

    fn in_words(&self, condition: &Condition) -> String {
        let name = condition.question.as_deref().or(condition.parameter.as_deref()).unwrap_or_default();
        let tested = condition.question.as_deref().and_then(|id| self.index(None, id)).map(|at| &self.questions[at]);
        let label = |value: &Value| match (value, tested) {
            (Value::Number(code), Some(question)) => question.label(*code),
            (Value::Number(number), None) => number.to_string(),
            (Value::Text(text), _) => text.clone(),
        };
        let labels = |values: &[Value], joint: &str| values.iter().map(label).collect::<Vec<_>>().join(joint);
        let is_list = tested.is_some_and(|question| question.is_choice() && !question.is_single());
        let [is, is_not] = if is_list { ["includes", "does not include"] } else { ["is", "is not"] };

        let mut parts = Vec::new();
        if !condition.is.is_empty() {
            parts.push(format!("{name} {is} {}", labels(&condition.is, " or ")));
        }
        if !condition.is_not.is_empty() {
            parts.push(format!("{name} {is_not} {}", labels(&condition.is_not, " or ")));
        }
        parts.extend(condition.at_least.map(|least| format!("{name} is at least {least}")));
        parts.extend(condition.at_most.map(|most| format!("{name} is at most {most}")));
        parts.extend(condition.answered.map(|was| format!("{name} was {}answered", if was { "" } else { "not " })));
        parts.extend(condition.all.iter().map(|part| self.in_words(part)));
        if !condition.any.is_empty() {
            let choices: Vec<_> = condition.any.iter().map(|part| self.in_words(part)).collect();
            parts.push(format!("({})", choices.join("; or ")));
        }
        parts.join(", and ")
    }
}
