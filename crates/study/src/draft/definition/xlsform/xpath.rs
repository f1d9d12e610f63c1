//! The part of XPath that forms use to say who is shown a question, and which numbers it takes.

use crate::draft::condition::Condition;
use crate::draft::definition::Definition;
use crate::draft::definition::subjects::{Operator, Translation};
use crate::draft::outline::Bounds;
use crate::error::quoted;
use crate::table::words::pattern;
use regex::Regex;
use std::sync::LazyLock;

/// No form nests its brackets this deep.
const MAX_DEPTH: usize = 50;

#[derive(Debug, Clone, PartialEq)]
enum Expression<'a> {
    /// `${name}`.
    Answer(&'a str),
    /// `.`, the question's own answer.
    Own,
    /// A string or a number.
    Literal(&'a str),
    Call(&'a str, Vec<Expression<'a>>),
    Compare(Box<Expression<'a>>, Operator, Box<Expression<'a>>),
    All(Vec<Expression<'a>>),
    Any(Vec<Expression<'a>>),
}

struct Parser<'a> {
    tokens: std::iter::Peekable<std::vec::IntoIter<&'a str>>,
    depth: usize,
}

fn parse(source: &str) -> Option<Expression<'_>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"\$\{[^}]*\}|['‘’][^'‘’]*['‘’]|["“”][^"“”]*["“”]|-?\d+(\.\d+)?|[A-Za-z][\w:-]*|[!<>]=|\S"#)
    });
    let tokens: Vec<_> = TOKEN.find_iter(source).map(|token| token.as_str()).collect();
    let mut parser = Parser { tokens: tokens.into_iter().peekable(), depth: 0 };
    parser.any().filter(|_| parser.tokens.next().is_none())
}

impl<'a> Parser<'a> {
    fn takes(&mut self, token: &str) -> bool {
        self.tokens.next_if_eq(&token).is_some()
    }

    fn separated(
        &mut self,
        separator: &str,
        part: fn(&mut Self) -> Option<Expression<'a>>,
    ) -> Option<Vec<Expression<'a>>> {
        let mut parts = vec![part(self)?];
        while self.takes(separator) {
            parts.push(part(self)?);
        }
        Some(parts)
    }

    fn any(&mut self) -> Option<Expression<'a>> {
        self.depth += 1;
        let mut parts = (self.depth < MAX_DEPTH).then(|| self.separated("or", Self::all))??;
        self.depth -= 1;
        Some(if parts.len() == 1 { parts.remove(0) } else { Expression::Any(parts) })
    }

    fn all(&mut self) -> Option<Expression<'a>> {
        let mut parts = self.separated("and", Self::comparison)?;
        Some(if parts.len() == 1 { parts.remove(0) } else { Expression::All(parts) })
    }

    fn comparison(&mut self) -> Option<Expression<'a>> {
        let left = self.operand()?;
        let operator = match self.tokens.peek().copied() {
            Some("=") => Operator::Equal,
            Some("!=") => Operator::NotEqual,
            Some("<") => Operator::Less,
            Some("<=") => Operator::AtMost,
            Some(">") => Operator::Greater,
            Some(">=") => Operator::AtLeast,
            _ => return Some(left),
        };
        self.tokens.next();
        Some(Expression::Compare(left.into(), operator, self.operand()?.into()))
    }

    fn operand(&mut self) -> Option<Expression<'a>> {
        let is_quote = |c: char| "'‘’\"“”".contains(c);
        let token = self.tokens.next()?;
        if let Some(name) = token.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')) {
            return Some(Expression::Answer(name.trim()));
        }
        if let Some(text) = token.strip_prefix(is_quote).and_then(|rest| rest.strip_suffix(is_quote)) {
            return Some(Expression::Literal(text));
        }
        match token {
            "." => Some(Expression::Own),
            "(" => self.any().filter(|_| self.takes(")")),
            _ if token.ends_with(|c: char| c.is_ascii_digit()) && token.parse::<f64>().is_ok() => {
                Some(Expression::Literal(token))
            }
            _ if !self.takes("(") => None,
            _ if self.takes(")") => Some(Expression::Call(token, Vec::new())),
            _ => Some(Expression::Call(token, self.separated(",", Self::any).filter(|_| self.takes(")"))?)),
        }
    }
}

/// A `relevant` expression as a condition.
pub(super) fn relevance(source: &str, definition: &Definition) -> Translation {
    let beyond = || format!("askfew has no test like {}", quoted(source));
    match source.trim().to_lowercase().as_str() {
        "" | "yes" | "true" => Ok(Condition::ALWAYS),
        "no" | "false" => Ok(Condition::NEVER),
        _ => condition(&parse(source).ok_or_else(beyond)?, definition).unwrap_or_else(|| Err(beyond())),
    }
}

/// None for an expression of a kind that conditions lack.
fn condition(expression: &Expression, definition: &Definition) -> Option<Translation> {
    use Expression::{All, Answer, Any, Call, Compare, Literal};
    let each = |parts: &[Expression]| {
        parts.iter().map(|part| condition(part, definition)).collect::<Option<Result<Vec<_>, _>>>()
    };
    Some(match expression {
        All(parts) => each(parts)?.map(Condition::all),
        Any(parts) => each(parts)?.map(Condition::any),
        Answer(name) => definition.is_answered(name),
        Call(function, arguments) => match (*function, &arguments[..]) {
            ("true", []) => Ok(Condition::ALWAYS),
            ("false", []) => Ok(Condition::NEVER),
            ("not", [inner]) => condition(inner, definition)?.map(Condition::negated),
            ("selected", [Answer(name), Literal(key)]) => definition.is_selected(name, key.trim()),
            _ => return None,
        },
        Compare(left, operator, right) => match (&**left, &**right) {
            (Answer(name), Literal(value)) => definition.compare(name, *operator, value),
            (Literal(value), Answer(name)) => definition.compare(name, operator.mirrored(), value),
            (Call("count-selected" | "string-length", arguments), Literal(count)) => {
                match (&arguments[..], operator, *count) {
                    ([Answer(name)], Operator::Greater | Operator::NotEqual, "0")
                    | ([Answer(name)], Operator::AtLeast, "1") => definition.is_answered(name),
                    ([Answer(name)], Operator::Equal, "0") => definition.is_answered(name).map(Condition::negated),
                    _ => return None,
                }
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// Takes a `constraint` such as `. >= 0 and . < 120` into the bounds. Returns whether that was all of it.
pub(super) fn narrow(bounds: &mut Bounds, constraint: &str) -> bool {
    let parts = match parse(constraint) {
        Some(Expression::All(parts)) => parts,
        Some(one) => vec![one],
        None => return false,
    };
    let mut apply = |part: &Expression| {
        let Expression::Compare(left, operator, right) = part else { return None };
        let (operator, number) = match (&**left, &**right) {
            (Expression::Own, Expression::Literal(number)) => (*operator, number),
            (Expression::Literal(number), Expression::Own) => (operator.mirrored(), number),
            _ => return None,
        };
        let number = number.parse().ok().filter(|number: &f64| number.abs() < 1e14)?;
        let step = bounds.step.unwrap_or(0.0);
        match operator {
            Operator::AtLeast => bounds.min = Some(number),
            Operator::Greater => bounds.min = Some(number + step),
            Operator::AtMost => bounds.max = Some(number),
            Operator::Less => bounds.max = Some(number - step),
            Operator::Equal | Operator::NotEqual => return None,
        }
        Some(())
    };
    let applied = parts.iter().filter_map(&mut apply).count();
    let is_empty = bounds.min.zip(bounds.max).is_some_and(|(min, max)| max - min < 1e-3);
    if is_empty {
        bounds.max = None;
    }
    applied == parts.len() && !is_empty
}
