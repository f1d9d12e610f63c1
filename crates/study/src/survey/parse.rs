use super::entry::{Entry, numbered};
use super::validate::{Fault, validate};
use super::{MAX_QUESTIONS, Survey};
use crate::error::{Error, Result};
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// The first mistake in survey.toml.
#[derive(Debug, Clone)]
pub struct Mistake {
    /// The way from the top of the file to the setting, with places in lists as numbers.
    pub keys: Vec<String>,
    /// From 1.
    pub line: usize,
    pub cause: String,
}

impl Survey {
    /// Reads and checks the text of survey.toml. `path` is only for messages.
    pub fn parse(source: &str, path: &Path) -> Result<Self> {
        Self::read(source).map_err(|Mistake { line, cause, .. }| {
            let text = source.lines().nth(line - 1).unwrap_or_default().trim();
            let shown: String = text.chars().take(100).collect();
            Error::place(path, format!("line {line}"), format!("{cause}\n    {shown}"))
        })
    }

    /// As `parse`, for an editor that points at the mistake.
    pub fn read(source: &str) -> std::result::Result<Self, Mistake> {
        let line_at = |offset: usize| {
            1 + source.as_bytes()[..offset.min(source.len())].iter().filter(|&&byte| byte == b'\n').count()
        };
        let misread = |error: toml::de::Error| {
            let offset = error.span().unwrap_or_default().start;
            let cause = explain(error.message(), source, offset);
            Mistake { keys: keys_at(source, offset), line: line_at(offset), cause }
        };
        let mut file: Survey<Entry> = toml::from_str(source).map_err(misread)?;
        if let Some(preset) = file.preset {
            file = with_defaults(source, preset.settings()).map_err(misread)?;
        }
        if let Some(crowd) = &mut file.crowd {
            crowd.codes = numbered(&crowd.codes, &crowd.labels);
        }
        if file.adaptive.minutes.is_some() && !states_length(source) {
            file.adaptive.length = MAX_QUESTIONS;
        }
        validate(file).map_err(|fault| Mistake {
            line: line_at(locate(source, &fault)),
            keys: fault.keys,
            cause: fault.cause,
        })
    }
}

/// The way to the innermost setting that stands at this offset. Empty if the text is not TOML.
fn keys_at(source: &str, offset: usize) -> Vec<String> {
    fn within(value: &Spanned<DeValue>, offset: usize) -> Option<Vec<String>> {
        let under = |key: String, rest: Vec<String>| [vec![key], rest].concat();
        let inner = match value.get_ref() {
            DeValue::Table(table) => table.iter().find_map(|(key, value)| {
                let rest = within(value, offset).or_else(|| key.span().contains(&offset).then(Vec::new))?;
                Some(under(key.get_ref().to_string(), rest))
            }),
            DeValue::Array(items) => {
                items.iter().enumerate().find_map(|(index, item)| Some(under(index.to_string(), within(item, offset)?)))
            }
            _ => None,
        };
        inner.or_else(|| value.span().contains(&offset).then(Vec::new))
    }
    let Ok(root) = DeTable::parse(source) else { return Vec::new() };
    within(&Spanned::new(0..0, DeValue::Table(root.into_inner())), offset).unwrap_or_default()
}

/// With `minutes`, a `length` is a further limit only if the author wrote one.
fn states_length(source: &str) -> bool {
    let table = source.parse::<toml::Table>().unwrap_or_default();
    table.get("adaptive").is_some_and(|adaptive| adaptive.get("length").is_some())
}

fn with_defaults(source: &str, defaults: &str) -> std::result::Result<Survey<Entry>, toml::de::Error> {
    let mut table: toml::Table = source.parse()?;
    for (name, mut section) in defaults.parse::<toml::Table>()? {
        if let (Some(merged), Some(toml::Value::Table(own))) = (section.as_table_mut(), table.remove(&name)) {
            merged.extend(own);
        }
        table.insert(name, section);
    }
    table.try_into()
}

/// The parser's message, with the fix where the cause is a common slip.
fn explain(message: &str, source: &str, offset: usize) -> String {
    let start =
        source.as_bytes()[..offset.min(source.len())].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    let line = source[start..].lines().next().unwrap_or_default();
    let names: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let nearest = names.get(1..).and_then(|known| known.iter().min_by_key(|name| strsim::osa_distance(name, names[0])));
    let fix = match nearest {
        Some(name) if message.starts_with("unknown") && strsim::osa_distance(name, &names[0].to_lowercase()) <= 2 => {
            return format!("there is no `{}` here; did you mean `{name}`?", names[0]);
        }
        _ if message.starts_with("unknown field") => "; a setting belongs to the nearest [heading] above it",
        _ if message.starts_with("missing field") => "; add it under this heading",
        _ if message.starts_with("invalid type: string") && !message.contains("sequence") => "; leave out the quotes",
        _ if message.contains("expected a sequence") => "; write a list in [square brackets], or a heading in [[two]]",
        _ if message.contains("expected a string") => "; put it in \"quotes\"",
        _ if message.contains("duplicate") => "; keep only one",
        _ if line.contains(['“', '”', '‘', '’']) => "; use straight quotes (\") around text, not curly ones",
        _ if line.contains('\u{a0}') => "; this line holds a no-break space, so retype its spaces",
        _ if line.contains('\\') => "; write a backslash twice, or put the text in 'single quotes'",
        _ if line.split_once('=').is_some_and(|(_, value)| value.trim_start().starts_with(char::is_alphabetic))
            && !message.contains("unknown") =>
        {
            "; put text in \"quotes\", and write true and false in lower case"
        }
        _ => "",
    };
    message.replace("usize", "a whole number, 0 or more").replace("f64", "a number").replace("u32", "a whole number")
        + fix
}

/// Where the fault's setting stands in the source, or else the nearest table that would hold it.
fn locate(source: &str, fault: &Fault) -> usize {
    let Ok(root) = DeTable::parse(source) else { return 0 };
    let root = Spanned::new(0..0, DeValue::Table(root.into_inner()));
    let mut value = &root;
    for key in &fault.keys {
        let next = match key.parse::<usize>() {
            Ok(index) if value.get_ref().is_array() => value.get_ref().get(index),
            _ => value.get_ref().get(key.as_str()),
        };
        let shared = || {
            root.get_ref()
                .get("options")?
                .get_ref()
                .get(value.get_ref().get("options")?.get_ref().as_str()?)?
                .get_ref()
                .get(key.as_str())
        };
        let Some(next) = next.or_else(shared) else { break };
        value = next;
    }
    value.span().start
}
