//! What the routes share.

use super::quotas::Quotas;
use super::versions::Versions;
use crate::store::Store;
use crate::writer::Writer;
use askfew_folder::Study;
use askfew_study::identity::Identity;
use askfew_study::version::Version;
use std::sync::Arc;

pub(super) struct App {
    pub study: Study,
    pub identity: Identity,
    /// The one that new respondents get.
    pub version: Arc<Version>,
    pub versions: Arc<Versions>,
    pub quotas: Arc<Quotas>,
    pub store: Store,
    pub writer: Writer,
    /// Reports and downloads hold the whole dataset in memory, so they take turns.
    pub analysis: tokio::sync::Mutex<()>,
}

pub(super) type Shared = Arc<App>;
