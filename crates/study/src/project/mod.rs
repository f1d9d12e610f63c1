//! A study in memory, and all that can be done with one. The command line, the server and the browser differ only in
//! where they get its parts and where they put the outputs.

mod builder;
mod check;
mod exclusions;
mod fit;
mod from_files;
mod init;
mod learn;
mod model_file;
mod output;
mod pilot;
mod results;
mod simulate;
mod site;
mod wave;

pub use builder::{Arrival, DatasetBuilder, Remainder};
pub use exclusions::{Exclusions, parse_exclusions};
pub use fit::FitSettings;
pub use init::{IGNORE_FILE, SCHEMA_FILE, TEMPLATES, init, template};
pub use model_file::ModelFile;
pub use output::{Content, Outcome, Output, WriteTable};
pub use results::{Analysis, ResultKind, ResultSettings};
pub use site::SiteSettings;

use crate::error::{Error, InFile, Result, quoted};
use crate::identity::Identity;
use crate::survey::Survey;
use crate::version::{Experience, Version, mismatch};
use std::collections::BTreeMap;
use std::path::Path;

pub use crate::survey::SURVEY_FILE;
pub const MODEL_FILE: &str = "model.json";
pub const EXCLUSIONS_FILE: &str = "exclude.csv";

/// Where a version is kept, in a study's folder and on its site.
pub fn version_file(id: &str) -> String {
    format!("versions/{id}.json")
}

#[derive(Debug, Clone)]
pub struct Project {
    pub identity: Identity,
    pub survey: Survey,
    pub model: Option<ModelFile>,
    /// The JSON of each version that has been published, by its id. One is parsed only when an interview names it.
    pub versions: BTreeMap<String, String>,
    pub exclusions: Exclusions,
}

impl Project {
    /// A study that has published nothing and has no model.
    pub fn new(identity: Identity, survey: Survey) -> Self {
        Self { identity, survey, model: None, versions: BTreeMap::new(), exclusions: Exclusions::default() }
    }

    /// The survey and model as they stand.
    pub fn current(&self) -> Result<Version> {
        current_version(&self.survey, self.model.as_ref())
    }

    /// Keeps a version for as long as interviews name it.
    pub fn archive(&mut self, version: &Version) {
        self.versions.insert(version.id.clone(), version.json.clone());
    }
}

/// The version that a survey and its model make, if they agree.
pub fn current_version(survey: &Survey, model: Option<&ModelFile>) -> Result<Version> {
    let Some(file) = model else { return Version::new(survey, None) };
    let answers_to = |question: &_| file.answers_to(question);
    let experience = Experience { answers_to: &answers_to, maturity: file.maturity.unwrap_or(1.0) };
    let version = match Version::with_experience(survey, Some(&file.model), experience) {
        Err(damage @ Error::Engine(_)) => Err(damage).in_file(Path::new(MODEL_FILE)),
        other => other,
    }?;
    // A survey that learns takes such a question as new.
    for question in survey.bank.iter().filter(|_| !survey.adaptive.learn) {
        if let Some(label) = file.moved_label(question) {
            let id = quoted(&question.id);
            return Err(mismatch(format!("{id} was fitted with another code for {}", quoted(&label))));
        }
    }
    Ok(version)
}
