//! model.json.

use crate::error::{InFile, Result};
use crate::fit::Provenance;
use crate::survey::Survey;
use crate::versioned::parse_versioned;
use askfew_engine::Model;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::path::Path;

const FORMAT: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ModelFile {
    format: u32,
    /// How the model was made, for the reader and the methods paragraph.
    #[serde(default)]
    source: String,
    /// The number of answers that each item was fitted to.
    #[serde(default)]
    answers: IndexMap<String, usize>,
    /// What the codes meant, by question.
    #[serde(default)]
    pub(super) labels: IndexMap<String, Vec<String>>,
    /// How a pilot was last read, by question. A fit with no pilot carries it over.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub(super) pilot: IndexMap<String, PilotKey>,
    #[serde(flatten)]
    pub model: Model,
}

/// What a pilot's numbers were taken to mean.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct PilotKey {
    pub labels: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pilot_codes: Vec<f64>,
}

impl ModelFile {
    pub fn new(survey: &Survey, model: Model, Provenance { source, answers }: Provenance) -> Self {
        let labels = survey.bank.iter().map(|question| (question.id.clone(), question.code_labels()));
        let labels = labels.filter(|(_, labels)| !labels.is_empty()).collect();
        Self { format: FORMAT, source, answers, labels, pilot: IndexMap::new(), model }
    }

    /// `path` is for messages.
    pub fn parse(json: &str, path: &Path) -> Result<Self> {
        let fix = |cause| format!("{cause}. Restore it from git or a backup, or fit the model again");
        parse_versioned(json, FORMAT).map_err(fix).in_file(path)
    }

    pub fn provenance(&self) -> Provenance {
        Provenance { source: self.source.clone(), answers: self.answers.clone() }
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a model has only string keys")
    }
}
