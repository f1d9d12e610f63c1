//! Writes a recommended design into survey.toml, and leaves the rest of the file as it was.

use crate::error::{Error, Result};
use crate::survey::SURVEY_FILE;
use crate::survey::Survey;
use askfew_engine::Target;
use std::path::Path;
use toml_edit::{Array, DocumentMut, Item, Value};

/// Settings for `[adaptive]`.
#[derive(Debug, Clone, PartialEq)]
pub struct Choice {
    pub length: usize,
    pub checks: usize,
    pub target: Target,
    /// The budget, if it was a time.
    pub minutes: Option<f64>,
    /// The ids of the fixed short form that could take the adaptive questions' place.
    pub short_form: Vec<String>,
}

/// What comes before the checks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Adaptive,
    Fixed,
}

impl Choice {
    /// The new text of survey.toml.
    pub fn written_into(&self, source: &str, form: Form) -> Result<String> {
        let path = Path::new(SURVEY_FILE);
        let before = Survey::parse(source, path)?.adaptive;
        let mut document: DocumentMut = source.parse().map_err(|error| Error::file(path, error))?;
        let adaptive = document.entry("adaptive").or_insert(toml_edit::table());
        let length = if form == Form::Fixed { 0 } else { self.length };
        set(adaptive, "length", length as i64);
        set(adaptive, "checks", self.checks as i64);
        if self.target != before.target {
            set(adaptive, "target", if self.target == Target::Scales { "scales" } else { "questions" });
        }
        if before.stop_at > 0.0 && before.min_length > length {
            set(adaptive, "min_length", length as i64);
        }
        if let Some(minutes) = self.minutes.filter(|_| before.minutes.is_some()) {
            set(adaptive, "minutes", minutes);
        }
        match form {
            Form::Fixed => set(adaptive, "short_form", self.short_form.iter().collect::<Array>()),
            Form::Adaptive => drop(adaptive.as_table_like_mut().and_then(|table| table.remove("short_form"))),
        }
        let mut text = document.to_string();
        if source.contains("\r\n") {
            text = text.replace("\r\n", "\n").replace('\n', "\r\n");
        }
        Survey::parse(&text, path)?;
        Ok(text)
    }
}

/// Keeps the comment beside the old value.
fn set(table: &mut Item, key: &str, value: impl Into<Value>) {
    let mut value = value.into();
    if let Some(old) = table.get(key).and_then(Item::as_value) {
        *value.decor_mut() = old.decor().clone();
    }
    table[key] = Item::Value(value);
}
