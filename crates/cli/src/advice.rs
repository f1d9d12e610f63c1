//! How to mend an error at the command line. The errors themselves name no command or flag.

use askfew_study::Error;

/// The words that complete an error's message.
fn advice(error: &Error) -> &'static str {
    match error {
        Error::NoModel => "; run `askfew fit` first",
        Error::ModelMismatch { .. } => ". Run `askfew fit` again",
        Error::UnknownVariable { .. } | Error::AdaptiveVariable { .. } => ", or add one with `askfew import`",
        Error::TooManyGroups { .. } => "; group them, and join the groups with `askfew import`",
        Error::NoKey { .. } | Error::UnknownKey { .. } => " with --key, as in --key pid=id",
        Error::JoiningAnExport { .. } => " with --columns",
        _ => "",
    }
}

pub fn with_advice(error: &Error) -> String {
    format!("{error}{}", advice(error))
}

/// A command's failure, with its chain of causes.
pub fn explain(failure: &anyhow::Error) -> String {
    let cause = match failure.downcast_ref() {
        Some(askfew_collector::Error::Study(cause)) => Some(cause),
        _ => failure.downcast_ref(),
    };
    format!("{failure:#}{}", cause.map_or("", advice))
}
