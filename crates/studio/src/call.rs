//! One request, with all that its front end supplies.

use crate::editing::VersionCache;
use crate::failure::{Failure, Result};
use crate::paths::PIN_FILE;
use crate::pilot::PilotCache;
use crate::workspace::Workspace;
use askfew_study::fit::Progress;
use askfew_study::notice::Notice;
use askfew_study::site::{Bundle, pin};
use askfew_study::survey::Survey;
use askfew_study::version::Version;
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::sync::Arc;
use ts_rs::TS;

pub struct Call<'a> {
    /// JSON, with the operation's name as `op`.
    pub request: &'a str,
    pub uploads: Vec<Upload>,
    /// The files of a respondent's site.
    pub bundle: Bundle,
    /// None in a browser.
    pub collector: Option<CollectorState>,
    /// For ids and PINs, so from the system's own source.
    pub random: [u8; 16],
    pub progress: Progress<'a>,
    /// Takes the download, if there is one.
    pub download: &'a mut dyn Write,
}

#[derive(Debug)]
pub struct Upload {
    pub name: String,
    pub bytes: Vec<u8>,
}

/// What only a collector knows.
#[derive(Debug, Default)]
pub struct CollectorState {
    /// The version that new respondents get.
    pub live_version: Option<String>,
    /// Whether the folder's survey, model, theme and pictures are those that are live.
    pub is_folder_live: bool,
    /// The PIN of the collector's own kiosk page.
    pub kiosk_pin: Option<String>,
    /// Whether it holds a real interview.
    pub has_interviews: bool,
    /// The versions on which someone has been interviewed.
    pub answered_versions: Vec<Arc<Version>>,
    /// crowd.json, for a static site.
    pub crowd_snapshot: Option<String>,
    /// The finished interviews in each quota, by its id.
    pub quota_counts: Vec<(String, usize)>,
}

/// A request or a reply that holds nothing.
#[derive(Debug, Serialize, Deserialize, TS)]
#[ts(type = "Record<never, never>")]
pub(crate) struct Nothing {}

/// What an operation works with.
pub(crate) struct Context<'a> {
    pub call: Call<'a>,
    pub files: Workspace<'a>,
    pub pilots: &'a PilotCache,
    pub versions: &'a VersionCache,
    pub notices: Vec<Notice>,
    /// The name of what was written to `call.download`.
    pub download: Option<String>,
}

impl Context<'_> {
    pub fn download(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        self.download = Some(name.into());
        self.call.download.write_all(bytes).map_err(|error| Failure::new("File", error))
    }

    pub fn take_uploads(&mut self) -> Result<Vec<Upload>> {
        let uploads = std::mem::take(&mut self.call.uploads);
        if uploads.is_empty() { Err(Failure::bad_request("Choose a file.")) } else { Ok(uploads) }
    }

    /// survey.toml's PIN, or one made once for the study.
    pub fn kiosk_pin(&mut self, survey: &Survey) -> Result<String> {
        let kept = self.files.text(PIN_FILE)?.map(|text| text.replace(|c: char| c.is_whitespace() || c == '-', ""));
        let agreed = self.call.collector.as_ref().and_then(|collector| collector.kiosk_pin.clone());
        let agreed = agreed.filter(|pin| pin.len() >= pin::SAFE_LENGTH);
        if let Some(pin) = survey.kiosk.pin.clone().or(kept).or(agreed).filter(|pin| !pin.is_empty()) {
            return Ok(pin);
        }
        let pin = pin::from_random(u128::from_le_bytes(self.call.random) as u64);
        self.files.write(PIN_FILE, format!("{pin}\n"));
        Ok(pin)
    }

    /// 32 hexadecimal digits.
    pub fn random_id(&self) -> String {
        askfew_engine::hex(&self.call.random)
    }
}
