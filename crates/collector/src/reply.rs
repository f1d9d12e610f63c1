//! What every route needs for its replies.

use crate::error::{Error, log};
use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use std::io::Write;

/// A failed request, as `{"error": …}`.
#[derive(Debug, Clone)]
pub(crate) struct Refusal(pub StatusCode, pub String);

impl Refusal {
    /// For the researcher, who can mend the study's files or the request, and so is told the cause.
    pub fn explained(error: askfew_study::Error) -> Self {
        Self(StatusCode::UNPROCESSABLE_ENTITY, error.to_string())
    }

    /// As `explained`, where the fault may be the collector's own.
    pub fn for_researcher(error: Error) -> Self {
        match error {
            Error::Study(error) => Self::explained(error),
            Error::Overtaken | Error::OtherStudy { .. } | Error::CopiedStudy { .. } | Error::BankElsewhere { .. } => {
                Self(StatusCode::CONFLICT, error.to_string())
            }
            other => other.into(),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let passing = matches!(self.0, StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE);
        (self.0, passing.then_some([(header::RETRY_AFTER, "2")]), Json(serde_json::json!({ "error": self.1 })))
            .into_response()
    }
}

impl From<Error> for Refusal {
    /// The cause may name files and hosts, so it goes to the log and not to the public.
    fn from(error: Error) -> Self {
        log(error);
        Self(StatusCode::SERVICE_UNAVAILABLE, "the collector cannot do this now; its log says why".into())
    }
}

impl From<askfew_study::Error> for Refusal {
    fn from(error: askfew_study::Error) -> Self {
        Error::from(error).into()
    }
}

pub(crate) fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory cannot fail")
}
