//! Why a request was not carried out.

use askfew_study::Error;
use serde::Serialize;
use ts_rs::TS;

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug, Clone, Serialize, TS)]
pub struct Failure {
    /// `Conflict`: the file changed since `base`. `NoStudy`, `StudyExists`, `NoPilot`, `BadSurvey`, `BadRequest`,
    /// `NeedsCollector`, or one of the core's own, such as `UnconfirmedOrder`, `PilotTooSmall` or `NoInterviews`.
    pub kind: String,
    /// A sentence for the researcher.
    pub message: String,
}

impl Failure {
    pub fn new(kind: &str, message: impl ToString) -> Self {
        Self { kind: kind.into(), message: message.to_string() }
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new("BadRequest", message)
    }

    pub fn conflict(path: &str) -> Self {
        Self::new("Conflict", format!("{path} was changed in another tab or editor, so this change was not saved."))
    }

    pub(crate) fn needs_collector(what: &str) -> Self {
        let remedy = "Save the study as a zip, unpack it, and open it with `askfew studio FOLDER`.";
        Self::new("NeedsCollector", format!("{what} needs the askfew program, and cannot run in a browser. {remedy}"))
    }
}

impl From<Error> for Failure {
    /// Where the core's words send the researcher to a file, these send them to the studio's screens.
    fn from(error: Error) -> Self {
        let message = match &error {
            Error::UnconfirmedOrder { questions } => format!(
                "The order of the answers to {} is a guess. Check it among the columns first.",
                askfew_study::error::listed(questions)
            ),
            Error::EmptyTarget { variable, value, .. } => format!(
                "No interview has “{value}” for {variable}, so the results cannot be weighted yet. Wait for one, or \
                 change that target under Weights."
            ),
            Error::ModelMismatch { cause } => format!("The model no longer matches the survey: {cause}. Fit it again."),
            Error::File { .. } | Error::Place { .. } | Error::JoiningAnExport { .. } => error.to_string(),
            _ => sentence(&error.to_string()),
        };
        Self::new(<&str>::from(&error), message)
    }
}

/// With a capital and a full stop.
pub(crate) fn sentence(text: &str) -> String {
    let mut text = text.to_string();
    text.get_mut(..1).map(str::make_ascii_uppercase);
    if text.ends_with(['.', '?']) { text } else { text + "." }
}
