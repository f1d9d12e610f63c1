//! What the routes share for as long as one publication is live.

use super::quotas::Quotas;
use super::versions::Versions;
use crate::store::Store;
use crate::writer::Writer;
use askfew_folder::Study;
use askfew_study::identity::Identity;
use askfew_study::version::Version;
use std::sync::Arc;

pub(super) struct App {
    /// Of the publication.
    pub number: i64,
    /// As it was published, whatever the folder now holds.
    pub study: Study,
    pub identity: Identity,
    /// The one that new respondents get.
    pub version: Arc<Version>,
    pub versions: Arc<Versions>,
    pub quotas: Arc<Quotas>,
    pub store: Store,
    pub writer: Writer,
}

pub(super) type Shared = Arc<App>;
