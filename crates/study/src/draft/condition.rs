//! Who is shown a question, as a draft works it out.

use crate::error::listed;
use crate::survey::Value;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Condition {
    Test(Tested, Comparison),
    /// With no parts, this always holds.
    All(Vec<Condition>),
    /// With no parts, this never holds.
    Any(Vec<Condition>),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Tested {
    Question(String),
    Parameter(String),
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Comparison {
    Is(Vec<Value>),
    /// Holds with no answer too.
    IsNot(Vec<Value>),
    AtLeast(f64),
    AtMost(f64),
    Answered(bool),
}

impl Comparison {
    /// survey.toml has no strict comparisons, and no answer is as fine as this.
    const NUDGE: f64 = 1e-6;

    pub fn above(number: f64) -> Self {
        Self::AtLeast(Self::rounded(number + Self::NUDGE))
    }

    pub fn below(number: f64) -> Self {
        Self::AtMost(Self::rounded(number - Self::NUDGE))
    }

    fn rounded(number: f64) -> f64 {
        (number / Self::NUDGE).round() / Self::NUDGE.recip().round()
    }

    pub fn is(codes: impl IntoIterator<Item = f64>) -> Self {
        Self::Is(codes.into_iter().map(Value::Number).collect())
    }

    pub fn is_not(codes: impl IntoIterator<Item = f64>) -> Self {
        Self::IsNot(codes.into_iter().map(Value::Number).collect())
    }
}

impl Condition {
    pub const ALWAYS: Self = Self::All(Vec::new());
    pub const NEVER: Self = Self::Any(Vec::new());

    pub fn on(question: &str, comparison: Comparison) -> Self {
        match comparison {
            Comparison::Is(values) if values.is_empty() => Self::NEVER,
            Comparison::IsNot(values) if values.is_empty() => Self::ALWAYS,
            _ => Self::Test(Tested::Question(question.into()), comparison),
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::All(inner) => kept.extend(inner),
                _ if part == Self::NEVER => return Self::NEVER,
                _ if kept.contains(&part) => {}
                _ => kept.push(part),
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { Self::All(kept) }
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::Any(inner) => kept.extend(inner),
                _ if part == Self::ALWAYS => return Self::ALWAYS,
                _ if kept.contains(&part) => {}
                _ => kept.push(part),
            }
        }
        if kept.len() == 1 { kept.remove(0) } else { Self::Any(kept) }
    }

    pub fn negated(self) -> Self {
        match self {
            Self::All(parts) => Self::any(parts.into_iter().map(Self::negated)),
            Self::Any(parts) => Self::all(parts.into_iter().map(Self::negated)),
            Self::Test(tested, Comparison::Is(values)) => Self::Test(tested, Comparison::IsNot(values)),
            Self::Test(tested, Comparison::IsNot(values)) => Self::Test(tested, Comparison::Is(values)),
            Self::Test(tested, Comparison::Answered(is_so)) => Self::Test(tested, Comparison::Answered(!is_so)),
            Self::Test(tested, Comparison::AtLeast(number)) => Self::unless_given(tested, Comparison::below(number)),
            Self::Test(tested, Comparison::AtMost(number)) => Self::unless_given(tested, Comparison::above(number)),
        }
    }

    /// A number that was not given is within no bound, so the opposite of a bound takes it in.
    fn unless_given(tested: Tested, comparison: Comparison) -> Self {
        Self::Any(vec![Self::Test(tested.clone(), comparison), Self::Test(tested, Comparison::Answered(false))])
    }

    /// Whether it holds for somebody who has answered nothing.
    pub fn holds_unanswered(&self) -> bool {
        match self {
            Self::Test(_, comparison) => matches!(comparison, Comparison::IsNot(_) | Comparison::Answered(false)),
            Self::All(parts) => parts.iter().all(Self::holds_unanswered),
            Self::Any(parts) => parts.iter().any(Self::holds_unanswered),
        }
    }

    pub fn tested(&self) -> Vec<&Tested> {
        match self {
            Self::Test(tested, _) => vec![tested],
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::tested).collect(),
        }
    }

    pub fn questions(&self) -> impl Iterator<Item = &str> {
        self.tested().into_iter().filter_map(|tested| match tested {
            Tested::Question(id) => Some(id.as_str()),
            Tested::Parameter(_) => None,
        })
    }
}

/// In words, such as "Q20 is 2".
impl std::fmt::Display for Condition {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let joined = |parts: &[Self], word: &str| {
            let part =
                |part: &Self| if matches!(part, Self::Test(..)) { part.to_string() } else { format!("({part})") };
            parts.iter().map(part).collect::<Vec<_>>().join(word)
        };
        let values = |values: &[Value]| listed(values.iter().map(super::literal::value));
        match self {
            Self::All(parts) => out.write_str(&joined(parts, " and ")),
            Self::Any(parts) => out.write_str(&joined(parts, " or ")),
            Self::Test(Tested::Question(name) | Tested::Parameter(name), comparison) => match comparison {
                Comparison::Is(codes) => write!(out, "{name} is {}", values(codes)),
                Comparison::IsNot(codes) => write!(out, "{name} is not {}", values(codes)),
                Comparison::AtLeast(number) => write!(out, "{name} is at least {number}"),
                Comparison::AtMost(number) => write!(out, "{name} is at most {number}"),
                Comparison::Answered(true) => write!(out, "{name} is answered"),
                Comparison::Answered(false) => write!(out, "{name} is not answered"),
            },
        }
    }
}
