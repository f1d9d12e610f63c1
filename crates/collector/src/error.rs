use askfew_study::error::{printable, quoted};
use std::io::Write;

pub type Result<T> = std::result::Result<T, Error>;

/// A database is named as in its address, less the password.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the database failed: {0}")]
    Database(String),
    #[error("cannot open the database {name}: {cause}")]
    Open { name: String, cause: String },
    #[error(
        "the researcher's token needs {least} characters or more; unset ASKFEW_TOKEN or delete {} to get a new one",
        file.display()
    )]
    ShortToken { least: usize, file: std::path::PathBuf },
    #[error("{variable} needs {least} characters or more")]
    ShortKey { variable: &'static str, least: usize },
    #[error("there is no study in the database {name}; check its address")]
    NoDatabase { name: String },
    #[error(
        "the database {name} belongs to another study, {}. Give each study a database of its own. If this is the \
         same study, add the line {id} to the file study-id in its folder",
        quoted(title)
    )]
    OtherStudy { name: String, title: String, id: String },
    #[error(
        "the database {name} holds the interviews of {}. This folder has that study's id, but another title and \
         other questions, so it looks like a copy. Give a new study a database of its own, and an id of its own with \
         `askfew check STUDY --new-id`. If this is the same study, publish its new questions before its new title",
        quoted(title)
    )]
    CopiedStudy { name: String, title: String },
    #[error(
        "this study's interviews have moved to {to}; set ASKFEW_DATABASE to use it. To open the old copy all the \
         same, give --database {name}"
    )]
    Moved { name: String, to: String },
    #[error(
        "this address is a connection pooler that askfew cannot work through ({cause}). Use the database's direct \
         address, usually on port 5432. On Supabase that is the direct connection or the session pooler, and not the \
         transaction pooler on port 6543. PgBouncer works with pool_mode = session and \
         ignore_startup_parameters = extra_float_digits"
    )]
    Pooler { cause: String },
    #[error(
        "this study has published crowd items from a database that is not {name}, or from a later copy of it. Going on \
         would lose the approved items, and ratings of them would not count. Copy responses.db here from the original \
         folder, or set ASKFEW_DATABASE. To start a new bank from the seeds, delete {file}"
    )]
    BankElsewhere { name: String, file: String },
    #[error("the study was published again meanwhile; look at what is live, and try again")]
    Overtaken,
    #[error(transparent)]
    Study(#[from] askfew_study::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// PostgreSQL's codes for a prepared statement that exists already or not at all. Either means that a pooler has
/// handed this connection to another client in between.
const STATEMENT_MIXED_UP: [&str; 2] = ["42P05", "26000"];

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let is_from_pooler = error.as_database_error().is_some_and(|error| {
            error.code().is_some_and(|code| STATEMENT_MIXED_UP.contains(&&*code))
                || error.message().contains("unsupported startup parameter")
        });
        match error.as_database_error() {
            Some(error) if is_from_pooler => Self::Pooler { cause: error.message().into() },
            _ => Self::Database(error.to_string()),
        }
    }
}

/// Tells the collector's log of something that went well.
pub(crate) fn remark(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{}", printable(&message.to_string()));
}

/// Writes to the collector's log, which may be on the very disk that is full.
pub(crate) fn log(message: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "error: {}", printable(&message.to_string()));
}
