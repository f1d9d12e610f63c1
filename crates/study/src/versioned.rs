//! JSON files that state their format.

use serde::Deserialize;
use serde::de::DeserializeOwned;

/// Reads JSON of a known format, and says so if a later askfew wrote it.
pub(crate) fn parse_versioned<T: DeserializeOwned>(json: &str, known: u32) -> Result<T, String> {
    #[derive(Deserialize)]
    struct Stamp {
        format: u32,
    }
    let damaged = |error| format!("this file is damaged: {error}");
    let Stamp { format } = serde_json::from_str(json).map_err(damaged)?;
    if format > known {
        return Err(format!("this is format {format}, from a later askfew; upgrade to open it"));
    }
    serde_json::from_str(json).map_err(damaged)
}
