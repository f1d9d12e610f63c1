use super::validate::{Fault, validate};
use super::{Survey, Text};
use crate::error::{Error, Result};
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

impl Survey {
    /// Reads and checks the text of survey.toml. `path` is only for messages.
    pub fn parse(source: &str, path: &Path) -> Result<Self> {
        let at = |offset: usize, cause: String| {
            let line = source.as_bytes()[..offset.min(source.len())].iter().filter(|&&byte| byte == b'\n').count();
            let text = source.lines().nth(line).unwrap_or_default().trim();
            let shown: String = text.chars().take(100).collect();
            Error::place(path, format!("line {}", line + 1), format!("{cause}\n    {shown}"))
        };
        let mut survey: Self = toml::from_str(source).map_err(|error| {
            let span = error.span().unwrap_or_default();
            at(span.start, explain(error.message(), source, span.start))
        })?;
        if let Some(preset) = survey.preset {
            survey = with_defaults(source, preset.settings()).map_err(|error| Error::file(path, error))?;
        }
        survey.resolve();
        validate(&survey).map_err(|fault| at(locate(source, &fault), fault.cause))?;
        Ok(survey)
    }

    /// Copies shared options into the questions that name them, and numbers labels that have no codes.
    fn resolve(&mut self) {
        let number = |codes: &mut Vec<f64>, labels: &[Text]| {
            if codes.is_empty() {
                *codes = (1..=labels.len()).map(|code| code as f64).collect();
            }
        };
        for question in self.before.iter_mut().chain(&mut self.bank).chain(&mut self.after) {
            if let Some(shared) = question.options.as_ref().and_then(|name| self.options.get(name)) {
                if question.codes.is_empty() {
                    question.codes = shared.codes.clone();
                }
                if question.labels.is_empty() {
                    question.labels = shared.labels.clone();
                }
                if question.pilot_codes.is_empty() {
                    question.pilot_codes = shared.pilot_codes.clone();
                }
                question.unconfirmed |= shared.unconfirmed;
            }
            if question.is_choice() {
                number(&mut question.codes, &question.labels);
            }
            if let Some(condition) = &mut question.screen_out_if {
                condition.default_to(&question.id);
            }
        }
        if let Some(crowd) = &mut self.crowd {
            number(&mut crowd.codes, &crowd.labels);
        }
    }
}

impl super::Condition {
    fn default_to(&mut self, id: &str) {
        if self.question.is_none() && self.parameter.is_none() && self.all.is_empty() && self.any.is_empty() {
            self.question = Some(id.into());
        }
        self.all.iter_mut().chain(&mut self.any).for_each(|part| part.default_to(id));
    }
}

fn with_defaults(source: &str, defaults: &str) -> std::result::Result<Survey, toml::de::Error> {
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
