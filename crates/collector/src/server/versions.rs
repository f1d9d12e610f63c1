//! The study's versions, each parsed once.

use crate::error::Result;
use crate::store::Store;
use askfew_folder::Study;
use askfew_study::version::Version;
use std::collections::HashMap;
use std::sync::{Arc, RwLock};

pub(super) struct Versions {
    study: Study,
    store: Store,
    found: RwLock<HashMap<String, Arc<Version>>>,
}

impl Versions {
    pub fn new(study: Study, store: Store) -> Self {
        Self { study, store, found: RwLock::default() }
    }

    /// Any version that this study has published, through whichever collector or static site.
    pub async fn find(&self, id: &str) -> Result<Option<Arc<Version>>> {
        if let Some(version) = self.found.read().expect("no holder panics").get(id) {
            return Ok(Some(version.clone()));
        }
        let Some(version) = self.store.version(&self.study, id).await? else { return Ok(None) };
        let version = Arc::new(version);
        self.found.write().expect("no holder panics").insert(id.into(), version.clone());
        Ok(Some(version))
    }
}
