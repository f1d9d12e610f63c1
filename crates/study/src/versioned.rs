//! JSON files that state their format.

use crate::error::{Error, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Reads JSON of a known format, and says so if a later askfew wrote it.
pub(crate) fn parse_versioned<T: DeserializeOwned>(json: &str, known: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Stamp {
        format: u32,
    }
    let damaged = |error: serde_json::Error| Error::Damaged { cause: error.to_string() };
    let Stamp { format } = serde_json::from_str(json).map_err(damaged)?;
    if format > known {
        return Err(Error::LaterFormat { format });
    }
    serde_json::from_str(json).map_err(damaged)
}
