//! What an operation has to say besides its result.

use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Notice {
    pub level: Level,
    pub subject: Subject,
    /// Plain text that stands by itself, but for the place in a table that `subject` gives.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// What was done.
    Info,
    /// What is allowed, but may not be what the researcher meant.
    Warning,
}

/// What a notice concerns, so that a front end can point at it.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// The study as a whole.
    Study,
    /// A setting of survey.toml, such as `adaptive.checks`.
    Setting(String),
    /// By id.
    Questions(Vec<String>),
    /// A covariate, URL parameter or joined column.
    Variable(String),
    /// By id.
    Interviews(Vec<String>),
    /// A file, or a place in it. Rows count as a spreadsheet shows them.
    Table { file: String, row: Option<usize>, column: Option<String> },
}

impl Subject {
    pub fn file(name: impl ToString) -> Self {
        Self::Table { file: name.to_string(), row: None, column: None }
    }

    pub fn column(file: impl ToString, column: impl ToString) -> Self {
        Self::Table { file: file.to_string(), row: None, column: Some(column.to_string()) }
    }

    pub fn questions(ids: impl IntoIterator<Item = impl ToString>) -> Self {
        Self::Questions(ids.into_iter().map(|id| id.to_string()).collect())
    }
}

impl Notice {
    pub fn info(subject: Subject, text: impl Into<String>) -> Self {
        Self { level: Level::Info, subject, text: text.into() }
    }

    pub fn warning(subject: Subject, text: impl Into<String>) -> Self {
        Self { level: Level::Warning, subject, text: text.into() }
    }
}

impl std::fmt::Display for Notice {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if let Subject::Table { file, row, column } = &self.subject {
            let row = row.map(|row| format!(", row {row}")).unwrap_or_default();
            let column = column.as_ref().map(|column| format!(", column {column}")).unwrap_or_default();
            write!(out, "{file}{row}{column}: ")?;
        }
        out.write_str(&self.text)
    }
}
