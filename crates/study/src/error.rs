use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("{}, {place}: {cause}", path.display())]
    Place { path: PathBuf, place: String, cause: String },
    #[error(transparent)]
    Engine(#[from] askfew_engine::Error),
    #[error("no interviews have been collected yet")]
    NoInterviews,
    /// `label` is one that has moved in the first question, and `old_values` what the pilot held for each of its labels.
    #[error(
        "the answers to {} have other codes than when the model was fitted, as {} does, but the pilot holds numbers. \
         Say in survey.toml what it holds for each label, as in pilot_codes = [{}] for {}",
        listed(questions), quoted(label), old_values.join(", "), questions[0]
    )]
    PilotCodesNeeded { questions: Vec<String>, label: String, old_values: Vec<String> },
    /// The inputs are well formed, but the job cannot be done with them.
    #[error("{0}")]
    Refused(String),
}

impl Error {
    pub fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }

    pub fn place(path: &Path, place: impl ToString, cause: impl ToString) -> Self {
        Self::Place { path: path.into(), place: place.to_string(), cause: cause.to_string() }
    }
}

/// Names the file that a failure concerns.
pub trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: ToString> InFile<T> for std::result::Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::file(path, cause))
    }
}

/// Users' text, short enough for a message and free of control characters.
pub fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(60).map(|c| if c.is_control() { ' ' } else { c }).collect();
    format!("\"{shown}{}\"", if text.chars().nth(60).is_some() { "…" } else { "" })
}

/// The first few of a list, for a message.
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.len() {
        0..=12 => items.join(", "),
        count => format!("{} and {} more", items[..10].join(", "), count - 10),
    }
}

/// Text that is safe for a terminal or a log. A control character could rewrite the screen, so each becomes a
/// replacement mark, except for tabs and the ends of lines.
pub fn printable(text: &str) -> String {
    let shown = |c: char| if c.is_control() && c != '\n' && c != '\t' { char::REPLACEMENT_CHARACTER } else { c };
    text.replace("\r\n", "\n").chars().map(shown).collect()
}
