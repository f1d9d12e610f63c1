//! A study on disk.

use crate::files::{decoded, read_text, write_bytes};
use crate::published::{THEME_FILE, published_files};
use askfew_study::error::{Error, InFile, Result};
use askfew_study::identity::{self, Identity, derived_id};
use askfew_study::project::{
    EXCLUSIONS_FILE, Exclusions, MODEL_FILE, ModelFile, Project, SURVEY_FILE, current_version, parse_exclusions,
    version_file,
};
use askfew_study::site::{Files, pin};
use askfew_study::survey::Survey;
use askfew_study::version::Version;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_SURVEY_BYTES: u64 = 16 << 20;
const PIN_FILE: &str = "kiosk-pin";
const VERSIONS_FOLDER: &str = "versions";

/// Only the survey and the id are read at once, so that a fault in another file stops only what needs that file.
#[derive(Debug, Clone)]
pub struct Study {
    pub folder: PathBuf,
    /// Tells this study's records and databases from those of others, whatever its title.
    pub id: String,
    /// Other ids that it has gone by.
    pub aliases: Vec<String>,
    pub survey: Survey,
    /// If set, these stand in for the folder's survey, model, theme and pictures.
    pub stand_ins: Option<Arc<Files>>,
}

impl Study {
    /// Takes the folder, or the survey.toml in it. Nothing is written.
    pub fn open(folder: &Path) -> Result<Self> {
        let folder = Self::folder_at(folder);
        Self::new(folder, read_survey(folder)?, None)
    }

    /// The folder, given it or the survey.toml in it.
    pub fn folder_at(path: &Path) -> &Path {
        path.parent().filter(|_| path.ends_with(SURVEY_FILE)).unwrap_or(path)
    }

    /// The study in a folder, with these files in place of its own survey, model, theme and pictures.
    pub fn with_files(folder: &Path, files: Files) -> Result<Self> {
        let source = files.get(SURVEY_FILE).ok_or_else(|| no_survey(folder))?;
        let path = folder.join(SURVEY_FILE);
        check_size(source.len() as u64, &path)?;
        Self::new(folder, parse_survey(&decoded(source), &path)?, Some(files.into()))
    }

    fn new(folder: &Path, survey: Survey, stand_ins: Option<Arc<Files>>) -> Result<Self> {
        let mut study = Self { folder: folder.into(), id: String::new(), aliases: Vec::new(), survey, stand_ins };
        let path = study.path(identity::FILE);
        let identity = if path.exists() {
            Identity::parse(&read_text(&path)?, &path)?
        } else if let Some(version_id) = study.version_ids()?.first() {
            Identity::new(derived_id(version_id))
        } else {
            Identity::new(derived_id(&study.current_or_unfitted()?.id))
        };
        study.set_identity(identity);
        Ok(study)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// Everything in the folder, for the operations of a project.
    pub fn project(&self) -> Result<Project> {
        Ok(Project { exclusions: self.exclusions()?, ..self.project_with(self.model_file()?)? })
    }

    /// The project with this model and no exclusions, for what must not be stopped by a fault in either file.
    pub fn project_with(&self, model: Option<ModelFile>) -> Result<Project> {
        let read = |id: String| Some((id.clone(), read_text(&self.version_path(&id)).ok()?));
        let versions = self.version_ids()?.into_iter().filter_map(read).collect();
        Ok(Project { model, versions, ..Project::new(self.identity(), self.survey.clone()) })
    }

    pub fn identity(&self) -> Identity {
        Identity { id: self.id.clone(), aliases: self.aliases.clone() }
    }

    pub fn set_identity(&mut self, identity: Identity) {
        self.id = identity.id;
        self.aliases = identity.aliases;
    }

    /// Whether the folder states its id, or has only derived one so far.
    pub fn has_id_file(&self) -> bool {
        self.path(identity::FILE).exists()
    }

    /// Writes down an id that was derived or taken from the database, so that it outlasts edits to the survey.
    pub fn keep_id(&self) {
        if !self.has_id_file() {
            // A read-only folder gets the same id again from its database or its versions.
            drop(write_bytes(&self.path(identity::FILE), format!("{}\n", self.id).as_bytes()));
        }
    }

    pub fn model_file(&self) -> Result<Option<ModelFile>> {
        let path = self.path(MODEL_FILE);
        let json = match &self.stand_ins {
            Some(files) => files.get(MODEL_FILE).map(|bytes| decoded(bytes)),
            None => path.exists().then(|| read_text(&path)).transpose()?,
        };
        json.map(|json| ModelFile::parse(&json, &path)).transpose()
    }

    /// Its survey, model, theme and pictures.
    pub fn published_files(&self) -> Result<Files> {
        self.stand_ins.as_deref().cloned().map_or_else(|| published_files(&self.folder), Ok)
    }

    /// Its theme and pictures, as a site holds them.
    pub fn site_files(&self) -> Result<Files> {
        let mut files = self.published_files()?;
        files.retain(|name, _| name != SURVEY_FILE && name != MODEL_FILE);
        files.entry(THEME_FILE.into()).and_modify(|theme| *theme = decoded(theme).into());
        Ok(files)
    }

    pub fn has_kiosk_pin(&self) -> bool {
        self.survey.kiosk.pin.is_some() || self.path(PIN_FILE).exists()
    }

    /// survey.toml's PIN, or one made once for the study. A kiosk with none would show anyone its records.
    pub fn kiosk_pin(&self) -> Result<String> {
        if let Some(pin) = &self.survey.kiosk.pin {
            return Ok(pin.clone());
        }
        let path = self.path(PIN_FILE);
        if !path.exists() {
            write_bytes(&path, format!("{}\n", fresh_pin()?).as_bytes())?;
        }
        // The kiosk ignores spaces and dashes in what staff type.
        let pin = read_text(&path)?.replace(|c: char| c.is_whitespace() || c == '-', "");
        if pin.is_empty() {
            return Err(Error::file(&path, "this file is empty; delete it, and a new PIN is made"));
        }
        Ok(pin)
    }

    /// The survey and model as they stand.
    pub fn current(&self) -> Result<Version> {
        current_version(&self.survey, self.model_file()?.as_ref())
    }

    /// For what needs only the survey.
    pub fn current_or_unfitted(&self) -> Result<Version> {
        self.current().or_else(|_| Version::new(&self.survey, None))
    }

    pub fn exclusions(&self) -> Result<Exclusions> {
        let path = self.path(EXCLUSIONS_FILE);
        if path.exists() { parse_exclusions(&read_text(&path)?, &path) } else { Ok(Exclusions::default()) }
    }

    fn version_path(&self, id: &str) -> PathBuf {
        self.path(&version_file(id))
    }

    /// Keeps a version for as long as interviews name it, and the id that they will carry. A damaged copy is replaced.
    pub fn archive(&self, version: &Version) -> Result<()> {
        self.keep_id();
        let path = self.version_path(&version.id);
        let is_there = read_text(&path).is_ok_and(|json| json == version.json);
        if is_there { Ok(()) } else { write_bytes(&path, version.json.as_bytes()) }
    }

    /// An error if its file is damaged. `id` may come from anyone, so only the form of a version's id reaches the disk.
    pub fn archived(&self, id: &str) -> Result<Option<Version>> {
        let path = self.version_path(id);
        if !is_version_id(id) || !path.exists() {
            return Ok(None);
        }
        let version = Version::parse(read_text(&path)?).in_file(&path)?;
        if version.id != id {
            return Err(Error::file(&path, format!("this file holds the version {}", version.id)));
        }
        Ok(Some(version))
    }

    /// The ids of the archived versions, in alphabetical order.
    pub fn version_ids(&self) -> Result<Vec<String>> {
        let folder = self.path(VERSIONS_FOLDER);
        let mut ids = Vec::new();
        if folder.exists() {
            for entry in folder.read_dir().in_file(&folder)? {
                let name = entry.in_file(&folder)?.file_name();
                let id = name.to_str().and_then(|name| name.strip_suffix(".json"));
                ids.extend(id.filter(|id| is_version_id(id)).map(String::from));
            }
        }
        ids.sort();
        Ok(ids)
    }

    /// Every archived version that is not damaged.
    pub fn versions(&self) -> Result<Vec<Version>> {
        Ok(self.version_ids()?.iter().filter_map(|id| self.archived(id).ok().flatten()).collect())
    }
}

fn is_version_id(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn no_survey(folder: &Path) -> Error {
    Error::file(folder, "there is no survey.toml here; `askfew init` starts a study")
}

fn check_size(bytes: u64, path: &Path) -> Result<()> {
    if bytes > MAX_SURVEY_BYTES { Err(Error::file(path, "a survey is at most 16 MB")) } else { Ok(()) }
}

fn read_survey(folder: &Path) -> Result<Survey> {
    let path = folder.join(SURVEY_FILE);
    check_size(path.metadata().map_err(|_| no_survey(folder))?.len(), &path)?;
    parse_survey(&read_text(&path)?, &path)
}

fn parse_survey(source: &str, path: &Path) -> Result<Survey> {
    if let Some(index) = source.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)) {
        let cause = "a character here is unreadable; retype it, and save the file as UTF-8";
        return Err(Error::place(path, format!("line {}", index + 1), cause));
    }
    Survey::parse(source, path)
}

pub fn fresh_pin() -> Result<String> {
    Ok(pin::from_random(getrandom::u64().in_file(Path::new(PIN_FILE))?))
}

/// Makes the folder a study of its own, whatever it was copied from.
pub fn give_new_id(folder: &Path) -> Result<()> {
    let path = folder.join(identity::FILE);
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).in_file(&path)?;
    write_bytes(&path, format!("{}\n", askfew_engine::hex(&bytes)).as_bytes())
}
