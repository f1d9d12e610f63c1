//! A study's files as one request sees them: as they are kept, with the request's own changes on top.

use crate::failure::{Failure, Result};
use crate::files::{Change, Files, Listed, revision};
use crate::paths::{THEME_FILE, is_picture, version_id};
use askfew_study::identity::{self, Identity, derived_id};
use askfew_study::project::{EXCLUSIONS_FILE, MODEL_FILE, ModelFile, Output, Project, SURVEY_FILE, parse_exclusions};
use askfew_study::site;
use askfew_study::survey::{Mistake, Survey};
use askfew_study::version::Version;
use std::borrow::Cow;
use std::path::Path;

pub(crate) const MAX_SURVEY_BYTES: usize = 16 << 20;

pub(crate) struct Workspace<'a> {
    files: &'a dyn Files,
    listed: Vec<Listed>,
    changes: Vec<Change>,
}

impl<'a> Workspace<'a> {
    pub fn new(files: &'a dyn Files) -> Result<Self> {
        Ok(Self { files, listed: files.list()?, changes: Vec::new() })
    }

    pub fn into_changes(self) -> Vec<Change> {
        self.changes
    }

    pub fn listed(&self) -> &[Listed] {
        &self.listed
    }

    pub fn has(&self, path: &str) -> bool {
        self.listed.iter().any(|file| file.path == path)
    }

    pub fn is_changed(&self, path: &str) -> bool {
        self.changes.iter().any(|change| change.path == path)
    }

    /// The paths that start like this.
    pub fn under(&self, folder: &str) -> Vec<String> {
        self.listed.iter().map(|file| file.path.clone()).filter(|path| path.starts_with(folder)).collect()
    }

    pub fn read(&self, path: &str) -> Result<Option<Cow<'_, [u8]>>> {
        match self.changes.iter().find(|change| change.path == path) {
            Some(change) => Ok(change.bytes.as_deref().map(Cow::Borrowed)),
            None => self.files.read(path),
        }
    }

    /// UTF-8, or what a byte order mark says.
    pub fn text(&self, path: &str) -> Result<Option<String>> {
        Ok(self.read(path)?.map(|bytes| decoded(&bytes)))
    }

    /// A file's text, which is empty if there is no file, and its revision.
    pub fn text_to_edit(&self, path: &str) -> Result<(String, String)> {
        let bytes = self.read(path)?;
        Ok((decoded(bytes.as_deref().unwrap_or_default()), revision(bytes.as_deref())))
    }

    pub fn write(&mut self, path: &str, bytes: impl Into<Vec<u8>>) {
        self.change(Change { path: path.into(), bytes: Some(bytes.into()), base: None });
    }

    /// As `write`, but the request fails if the file has left this revision by the time that it is written.
    pub fn replace(&mut self, path: &str, base: &str, bytes: impl Into<Vec<u8>>) {
        self.change(Change { path: path.into(), bytes: Some(bytes.into()), base: Some(base.into()) });
    }

    pub fn remove(&mut self, path: &str) {
        if self.has(path) {
            self.change(Change { path: path.into(), bytes: None, base: None });
        }
    }

    pub fn write_all(&mut self, outputs: &[Output]) -> Result<()> {
        for output in outputs {
            self.write(&output.name, output.to_bytes()?);
        }
        Ok(())
    }

    fn change(&mut self, change: Change) {
        self.listed.retain(|file| file.path != change.path);
        if let Some(bytes) = &change.bytes {
            let place = self.listed.partition_point(|file| file.path < change.path);
            self.listed.insert(place, Listed { path: change.path.clone(), size: bytes.len() as u64, stamp: 0 });
        }
        self.changes.retain(|earlier| earlier.path != change.path);
        self.changes.push(change);
    }

    pub fn survey(&self) -> Result<Survey> {
        let text = self.text(SURVEY_FILE)?.ok_or_else(no_study)?;
        read_survey(&text).map_err(|Mistake { line, cause, .. }| {
            Failure::new("BadSurvey", format!("The survey has an error to mend first, on line {line}: {cause}"))
        })
    }

    pub fn model(&self) -> Result<Option<ModelFile>> {
        Ok(self.text(MODEL_FILE)?.map(|json| ModelFile::parse(&json, Path::new(MODEL_FILE))).transpose()?)
    }

    pub fn version_ids(&self) -> impl Iterator<Item = &str> {
        self.listed.iter().filter_map(|file| version_id(&file.path))
    }

    /// With no versions and no exclusions. A damaged model counts as none.
    pub fn bare_project(&self) -> Result<Project> {
        self.project_of(self.survey()?)
    }

    pub fn project_of(&self, survey: Survey) -> Result<Project> {
        let mut project = Project::new(Identity::new(String::new()), survey);
        project.model = self.model().unwrap_or_default();
        project.identity = match (self.text(identity::FILE)?, self.version_ids().next()) {
            (Some(text), _) => Identity::parse(&text, Path::new(identity::FILE))?,
            (None, Some(version)) => Identity::new(derived_id(version)),
            (None, None) => Identity::new(derived_id(&current_or_unfitted(&project)?.id)),
        };
        Ok(project)
    }

    pub fn project(&self) -> Result<Project> {
        let mut project = self.bare_project()?;
        for id in self.version_ids() {
            let json = self.text(&askfew_study::project::version_file(id))?;
            project.versions.extend(json.map(|json| (id.into(), json)));
        }
        let exclusions = self.text(EXCLUSIONS_FILE)?.unwrap_or_default();
        project.exclusions = parse_exclusions(&exclusions, Path::new(EXCLUSIONS_FILE))?;
        Ok(project)
    }

    /// Keeps a version for as long as interviews name it, and the id that they will carry.
    pub fn archive(&mut self, project: &Project, version: &Version) {
        if !self.has(identity::FILE) {
            self.write(identity::FILE, format!("{}\n", project.identity.id));
        }
        self.write(&askfew_study::project::version_file(&version.id), version.json.as_bytes());
    }

    /// theme.css and the pictures.
    pub fn site_files(&self) -> Result<site::Files> {
        let mut files = site::Files::new();
        files.extend(self.text(THEME_FILE)?.map(|css| (THEME_FILE.into(), css.into())));
        for file in self.listed.iter().filter(|file| is_picture(&file.path)) {
            files.extend(self.read(&file.path)?.map(|bytes| (file.path.clone(), bytes.into())));
        }
        Ok(files)
    }
}

fn decoded(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

pub(crate) fn no_study() -> Failure {
    Failure::new("NoStudy", "There is no study here yet.")
}

/// With the same refusals as a command has.
pub(crate) fn read_survey(text: &str) -> std::result::Result<Survey, Mistake> {
    let mistake = |line, cause: &str| Err(Mistake { keys: Vec::new(), line, cause: cause.into() });
    if text.len() > MAX_SURVEY_BYTES {
        return mistake(1, "a survey is at most 16 MB");
    }
    match text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)) {
        Some(index) => mistake(index + 1, "a character here is unreadable; retype it"),
        None => Survey::read(text),
    }
}

pub(crate) fn current_or_unfitted(project: &Project) -> Result<Version> {
    Ok(project.current().or_else(|_| Version::new(&project.survey, None))?)
}
