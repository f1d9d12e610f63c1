//! Turns the tests in a definition's logic into conditions on the questions read so far.

use super::Definition;
use crate::draft::condition::{Comparison, Condition, Tested};
use crate::draft::outline::{Kind, Question};
use crate::error::quoted;
use crate::survey::Value;
use rustc_hash::FxHashMap;

/// Or why a piece of logic cannot be carried over.
pub(super) type Translation = Result<Condition, String>;

/// By the name that logic knows a question by.
pub(super) type Subjects = FxHashMap<String, Subject>;

pub(super) struct Subject {
    /// Among the outline's questions.
    place: usize,
    /// Each choice's key with its code, or with None for an opt-out.
    codes: Vec<(String, Option<f64>)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Operator {
    /// The same test with its two sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            same => same,
        }
    }

    fn comparison(self, value: Value) -> Result<Comparison, String> {
        let number = match &value {
            Value::Number(number) => Ok(*number),
            Value::Text(text) => text
                .trim()
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite())
                .ok_or_else(|| format!("{} is no number", quoted(text))),
        };
        Ok(match self {
            Self::Equal => Comparison::Is(vec![value]),
            Self::NotEqual => Comparison::IsNot(vec![value]),
            Self::Less => Comparison::below(number?),
            Self::AtMost => Comparison::AtMost(number?),
            Self::Greater => Comparison::above(number?),
            Self::AtLeast => Comparison::AtLeast(number?),
        })
    }

    fn holds(self, left: f64, right: f64) -> bool {
        match self {
            Self::Equal => left == right,
            Self::NotEqual => left != right,
            Self::Less => left < right,
            Self::AtMost => left <= right,
            Self::Greater => left > right,
            Self::AtLeast => left >= right,
        }
    }
}

pub(super) fn on_parameter(name: &str, operator: Operator, value: &str) -> Translation {
    Ok(Condition::Test(Tested::Parameter(name.into()), operator.comparison(Value::Text(value.into()))?))
}

impl Definition {
    /// Lets later logic test the question that was added last.
    pub(super) fn register(&mut self, name: &str, codes: Vec<(String, Option<f64>)>) {
        self.subjects.insert(name.into(), Subject { place: self.outline.questions.len() - 1, codes });
    }

    fn subject(&self, name: &str) -> Result<(&Question, &Subject), String> {
        let subject =
            self.subjects.get(name).ok_or_else(|| format!("it tests {name}, which is no earlier question here"))?;
        Ok((&self.outline.questions[subject.place], subject))
    }

    /// The first question whose opt-outs the condition cannot tell from each other, or from a skip.
    pub(super) fn blurred_by<'a>(&self, condition: &'a Condition) -> Option<&'a str> {
        match condition {
            Condition::Test(Tested::Question(id), Comparison::Answered(_)) => {
                let tested = &self.outline.questions[self.outline.position(id)?];
                let ways_out = tested.options()?.opt_outs.len();
                (ways_out > 1 || (ways_out == 1 && !tested.is_required)).then_some(id)
            }
            Condition::Test(..) => None,
            Condition::All(parts) | Condition::Any(parts) => parts.iter().find_map(|part| self.blurred_by(part)),
        }
    }

    /// `{id}`, which stands for an earlier answer in a wording.
    pub(super) fn piped(&self, name: &str) -> Option<String> {
        self.subject(name).ok().map(|(question, _)| format!("{{{}}}", question.id))
    }

    pub(super) fn is_shown(&self, name: &str) -> Translation {
        Ok(self.subject(name)?.0.show_if.clone().unwrap_or(Condition::ALWAYS))
    }

    pub(super) fn is_answered(&self, name: &str) -> Translation {
        let (question, subject) = self.subject(name)?;
        // To the other tool, "Don't know" is an answer like the rest.
        if subject.codes.iter().any(|(_, code)| code.is_none()) {
            return self.has_any(name, |_| true);
        }
        Ok(Condition::on(&question.id, Comparison::Answered(true)))
    }

    /// That any of the choices with these keys was picked.
    fn has_any(&self, name: &str, is_wanted: impl Fn(&str) -> bool) -> Translation {
        let (question, subject) = self.subject(name)?;
        if matches!(question.kind, Kind::Ranking(_)) {
            return Err(format!("it tests the ranking {name}"));
        }
        let wanted: Vec<_> = subject.codes.iter().filter(|(key, _)| is_wanted(key)).map(|(_, code)| *code).collect();
        let chosen = Condition::on(&question.id, Comparison::is(wanted.iter().flatten().copied()));
        if !wanted.contains(&None) {
            return Ok(chosen);
        }
        // An opt-out has no code, so those who saw the question and gave no answer stand in for it.
        let opted_out =
            Condition::all([self.is_shown(name)?, Condition::on(&question.id, Comparison::Answered(false))]);
        Ok(Condition::any([chosen, opted_out]))
    }

    pub(super) fn is_selected(&self, name: &str, key: &str) -> Translation {
        if !self.subject(name)?.1.codes.iter().any(|(own, _)| own == key) {
            return Err(format!("{name} has no choice {}", quoted(key)));
        }
        self.has_any(name, |own| own == key)
    }

    /// Compares an answer with a value. A choice is compared by its key.
    pub(super) fn compare(&self, name: &str, operator: Operator, value: &str) -> Translation {
        let (question, _) = self.subject(name)?;
        let number = value.trim().parse::<f64>().ok().filter(|number| number.is_finite());
        let comparison = match (&question.kind, operator, number) {
            (_, Operator::NotEqual, _) if value.is_empty() => return self.is_answered(name),
            (_, Operator::NotEqual, _) => return Ok(self.compare(name, Operator::Equal, value)?.negated()),
            (_, Operator::Equal, _) if value.is_empty() => Comparison::Answered(false),
            (Kind::Single(_), _, Some(number)) => {
                return self.has_any(name, |key| key.parse().is_ok_and(|key| operator.holds(key, number)));
            }
            (Kind::Single(_) | Kind::Multiple(_), Operator::Equal, _) => return self.is_selected(name, value),
            (Kind::Number(bounds) | Kind::Slider(bounds, _), _, Some(number)) => {
                let is_possible =
                    bounds.min.is_none_or(|min| min <= number) && bounds.max.is_none_or(|max| number <= max);
                match operator {
                    Operator::Equal if !is_possible || number.abs() > 1e14 => return Ok(Condition::NEVER),
                    Operator::Less if bounds.step == Some(1.0) => Comparison::AtMost(number.ceil() - 1.0),
                    Operator::Greater if bounds.step == Some(1.0) => Comparison::AtLeast(number.floor() + 1.0),
                    _ => operator.comparison(Value::Number(number))?,
                }
            }
            (Kind::Text, ..) => operator.comparison(Value::Text(value.into()))?,
            _ => return Err(format!("it compares {name} with {}", quoted(value))),
        };
        Ok(Condition::on(&question.id, comparison))
    }
}
