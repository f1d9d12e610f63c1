//! A study on disk.

use crate::error::{Error, InFile, Result, quoted};
use crate::fit::Provenance;
use crate::survey::Survey;
use crate::version::{Version, mismatch};
use askfew_engine::Model;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::io::Write;
use std::path::{Path, PathBuf};

const MODEL_FORMAT: u32 = 1;
const MAX_SURVEY_BYTES: u64 = 16 << 20;

#[derive(Serialize, Deserialize)]
struct ModelFile {
    format: u32,
    /// How the model was made, for the reader and the methods paragraph.
    #[serde(default)]
    source: String,
    /// The number of answers that each item was fitted to.
    #[serde(default)]
    answers: IndexMap<String, usize>,
    /// What the codes meant, by question.
    #[serde(default)]
    labels: IndexMap<String, Vec<String>>,
    #[serde(flatten)]
    model: Model,
}

#[derive(Debug, Clone)]
pub struct Study {
    pub folder: PathBuf,
    /// Tells this study's records and databases from those of others, whatever its title.
    pub id: String,
    pub survey: Survey,
}

impl Study {
    /// Takes the folder, or the survey.toml in it.
    pub fn open(folder: &Path) -> Result<Self> {
        let folder = folder.parent().filter(|_| folder.ends_with("survey.toml")).unwrap_or(folder);
        let path = folder.join("survey.toml");
        let size = path
            .metadata()
            .map_err(|_| Error::file(folder, "there is no survey.toml here; `askfew init` starts a study"))?
            .len();
        if size > MAX_SURVEY_BYTES {
            return Err(Error::file(&path, "a survey is at most 16 MB"));
        }
        let source = read_text(&path)?;
        if let Some(line) = source.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(Error::place(
                &path,
                format!("line {}", line + 1),
                "a character here is unreadable; retype it, and save the file as UTF-8",
            ));
        }
        let survey = Survey::parse(&source, &path)?;
        Ok(Self { folder: folder.into(), id: study_id(folder)?, survey })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    fn model_file(&self) -> Result<Option<ModelFile>> {
        let path = self.path("model.json");
        path.exists().then(|| parse_versioned(&read_text(&path)?, MODEL_FORMAT).in_file(&path)).transpose()
    }

    /// The model and where it came from, if there is one yet.
    pub fn model(&self) -> Result<Option<(Model, Provenance)>> {
        Ok(self.model_file()?.map(|file| (file.model, Provenance { source: file.source, answers: file.answers })))
    }

    pub fn provenance(&self) -> Result<Provenance> {
        Ok(self.model()?.map(|(_, provenance)| provenance).unwrap_or_default())
    }

    pub fn save_model(&self, model: &Model, Provenance { source, answers }: Provenance) -> Result<()> {
        let labels = self.survey.bank.iter().map(|question| (question.id.clone(), question.code_labels()));
        let labels = labels.filter(|(_, labels)| !labels.is_empty()).collect();
        let file = ModelFile { format: MODEL_FORMAT, source, answers, labels, model: model.clone() };
        let path = self.path("model.json");
        write_file(&path, |out| serde_json::to_writer_pretty(out, &file).in_file(&path))
    }

    /// The survey and model as they stand.
    pub fn current(&self) -> Result<Version> {
        let (file, path) = (self.model_file()?, self.path("model.json"));
        let version = Version::new(&self.survey, file.as_ref().map(|file| &file.model)).in_file(&path)?;
        for question in &self.survey.bank {
            if let Some(label) = file.as_ref().and_then(|file| question.moved_label(file.labels.get(&question.id)?)) {
                let cause = format!("{} was fitted with another code for {}", quoted(&question.id), quoted(label));
                return Err(mismatch(cause)).in_file(&path);
            }
        }
        Ok(version)
    }

    /// The ids in exclude.csv, wherever on a line they stand.
    pub fn exclusions(&self) -> Result<FxHashSet<String>> {
        let path = self.path("exclude.csv");
        let text = if path.exists() { read_text(&path)? } else { String::new() };
        let mut ids = FxHashSet::default();
        for (index, line) in text.split(['\n', '\r']).filter(|line| line.contains(char::is_alphanumeric)).enumerate() {
            let is_id = |word: &&str| crate::record::is_id(&word.to_lowercase());
            match line.split(|c: char| !c.is_alphanumeric()).find(is_id) {
                _ if line.trim_start().starts_with('#') => {}
                Some(id) => drop(ids.insert(id.to_lowercase())),
                None if index == 0 || line.contains("interview_id") => {}
                None => {
                    return Err(Error::file(
                        &path,
                        format!("the line {} has no interview_id; correct it, or start it with #", quoted(line)),
                    ));
                }
            }
        }
        Ok(ids)
    }

    /// Keeps a version for as long as interviews name it.
    pub fn archive(&self, version: &Version) -> Result<()> {
        let path = self.path("versions").join(&version.id).with_extension("json");
        if path.exists() { Ok(()) } else { write_bytes(&path, version.json.as_bytes()) }
    }

    /// `id` may come from anyone, so only the form of a version's name reaches the disk.
    pub fn archived(&self, id: &str) -> Result<Option<Version>> {
        let path = self.path("versions").join(format!("{id}.json"));
        let is_there = id.bytes().all(|byte| byte.is_ascii_hexdigit()) && path.exists();
        is_there.then(|| Version::parse(read_text(&path)?).in_file(&path)).transpose()
    }

    /// Every archived version, the newest first.
    pub fn versions(&self) -> Result<Vec<Version>> {
        let folder = self.path("versions");
        let mut paths = Vec::new();
        if folder.exists() {
            for entry in folder.read_dir().in_file(&folder)? {
                paths.push(entry.in_file(&folder)?.path());
            }
        }
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        paths.sort_by_cached_key(|path| {
            std::cmp::Reverse((path.metadata().and_then(|file| file.modified()).ok(), path.clone()))
        });
        paths.iter().map(|path| Version::parse(read_text(path)?).in_file(path)).collect()
    }
}

/// The id in the folder's `study-id` file, which is made if there is none.
fn study_id(folder: &Path) -> Result<String> {
    let path = folder.join("study-id");
    if !path.exists() {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes).in_file(&path)?;
        write_bytes(&path, format!("{}\n", askfew_engine::hex(&bytes)).as_bytes())?;
    }
    Ok(read_text(&path)?.trim().into())
}

/// Reads JSON of a known format, and says so if a later askfew wrote it.
pub(crate) fn parse_versioned<T: DeserializeOwned>(json: &str, known: u32) -> std::result::Result<T, String> {
    #[derive(Deserialize)]
    struct Stamp {
        format: u32,
    }
    match serde_json::from_str::<Stamp>(json).map_err(|error| format!("this file is damaged: {error}"))?.format {
        format if format > known => Err(format!("this is format {format}, from a later askfew; upgrade to open it")),
        _ => serde_json::from_str(json).map_err(|error| format!("this file is damaged: {error}")),
    }
}

/// A file's text: UTF-8, or what its byte order mark says.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(encoding_rs::UTF_8.decode(&std::fs::read(path).in_file(path)?).0.into_owned())
}

/// Writes beside the file and then renames, so that a failure leaves the old file whole.
pub fn write_file(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
    let buffered = |file: &std::fs::File| {
        let mut out = std::io::BufWriter::with_capacity(1 << 16, file);
        write(&mut out)?;
        out.flush().in_file(path)
    };
    // A link or a device, such as /dev/stdout, must be written through and not replaced.
    if path.symlink_metadata().is_ok_and(|file| !file.is_file()) {
        return buffered(&std::fs::File::create(path).in_file(path)?);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder).in_file(folder)?;
    let scratch = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path)).in_file(path)?;
    buffered(scratch.as_file())?;
    scratch.persist(path).map(drop).in_file(path)
}

pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    write_file(path, |out| out.write_all(bytes).in_file(path))
}
