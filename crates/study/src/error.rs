//! Why a job could not be done. The wording suits any front end, and each adds its own way to mend the cause.

use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error, strum::IntoStaticStr)]
pub enum Error {
    // Files.
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: String },
    #[error("{}, {place}: {cause}", path.display())]
    Place { path: PathBuf, place: String, cause: String },
    #[error("this file is damaged: {cause}")]
    Damaged { cause: String },
    #[error("this is format {format}, from a later askfew; upgrade to open it")]
    LaterFormat { format: u32 },
    #[error("question {question} shows {src}, but there is no picture of exactly that name, capitals included")]
    MissingPicture { question: String, src: String },
    #[error(transparent)]
    Engine(#[from] askfew_engine::Error),

    // The model.
    #[error("there is no model yet")]
    NoModel,
    #[error("model.json does not match the survey: {cause}")]
    ModelMismatch { cause: String },
    #[error("a model needs at least two [[question]] entries in survey.toml")]
    BankTooSmall,
    #[error("a model holds at most {most} ratings, numbers and options, and this bank has {items}")]
    BankTooLarge { items: usize, most: usize },
    #[error(
        "the order of the answers to {} is a guess. Check their labels in survey.toml, then delete each \
         `unconfirmed = true`",
        listed(questions)
    )]
    UnconfirmedOrder { questions: Vec<String> },
    /// `label` is one that has moved in the first question, and `old_values` what the pilot held for each of its labels.
    #[error(
        "the answers to {} have other codes than when the model was fitted ({} has moved), and the pilot holds \
         numbers. Say in survey.toml what it holds for each label: if it is the same pilot, {} takes \
         pilot_codes = [{}]",
        listed(questions), quoted(label), questions[0], old_values.join(", ")
    )]
    PilotCodesNeeded { questions: Vec<String>, label: String, old_values: Vec<String> },
    #[error(
        "the pilot is too small: {usable} respondents answered two or more questions, and it takes at least {least}. \
         Aim for 200 or more. A study can also start with no model, and be fitted on its first respondents"
    )]
    PilotTooSmall { usable: usize, least: usize },
    #[error("the budget leaves no room for a check; this survey needs at least {needed}")]
    BudgetTooSmall { needed: String },
    #[error("there are no scales to aim at; add a [[scale]] to survey.toml")]
    NoScales,
    #[error("with {questions} questions the rank is from 1 to {most}")]
    RankOutOfRange { questions: usize, most: usize },
    #[error("the pilot is too small for rank {rank}: it has {usable} usable respondents")]
    RankTooHigh { rank: usize, usable: usize },
    #[error("matrix completion is biased on adaptively collected answers; use method = \"marginal\"")]
    BiasedMethod,
    #[error("the fit diverged. Try a lower rank, or remove questions that repeat each other")]
    Diverged,

    // Results.
    #[error("no interviews have been collected yet")]
    NoInterviews,
    #[error("imputing takes {least} interviews with a bank answer, and there are {found}")]
    TooFewToImpute { found: usize, least: usize },
    #[error("the variable {} is not known. Choose from {}", quoted(name), listed(known))]
    UnknownVariable { name: String, known: Vec<String> },
    #[error(
        "the variable {} is asked only of some. It needs `always = true` in every version whose interviews count. \
         Choose from {}",
        quoted(name),
        listed(known)
    )]
    AdaptiveVariable { name: String, known: Vec<String> },
    #[error("{variable} has more than {most} values")]
    TooManyGroups { variable: String, most: usize },
    #[error(
        "the variable {} is the same for everyone, or is text with too many values; leave it out, or group its values",
        quoted(variable)
    )]
    UselessPredictor { variable: String },
    #[error("{} have more than {most} values between them; name fewer, or group them", listed(variables))]
    TooManyPredictors { variables: Vec<String>, most: usize },
    #[error("interview {interview} has the {variable} {}, and a weight is a number from 0 up", quoted(value))]
    BadWeight { variable: String, interview: String, value: String },
    #[error("no interview has a {variable} above 0; check what its table was joined on")]
    NoWeights { variable: String },
    #[error(
        "[weighting.targets] gives {variable} a target for {}, and no interview has that value. They have: {}. \
         Correct the name, merge it with another value, or wait for more interviews",
        quoted(value), listed(found.iter().map(|label| quoted(label)))
    )]
    EmptyTarget { variable: String, value: String, found: Vec<String> },
    #[error("in {name}, {cause}")]
    InEarlierWave { name: String, cause: Box<Error> },

    // Joining an outside table.
    #[error("{cause}. The file holds no records, so name what to join on")]
    NoKey { cause: Box<Error> },
    #[error("{} is not in the records; join on interview_id, a URL parameter or a fixed question", quoted(key))]
    UnknownKey { key: String },
    #[error("{}: this is an export; name the columns that you added", path.display())]
    JoiningAnExport { path: PathBuf },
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
