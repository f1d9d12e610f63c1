pub mod crowd;
mod crowd_plan;
mod crowd_try;
pub mod design;
pub mod import;
pub mod init;
pub mod publish;
pub mod results;
pub mod serve;
pub mod simulate;
pub mod studio;
pub mod upkeep;
mod wave;

use crate::terminal::{tell, warn};
use anyhow::{Context, Result, ensure};
use askfew_collector::store::{DATABASE_FILE, IfMissing, Store};
use askfew_folder::Study;
use askfew_folder::save_table;
use askfew_study::counts::Keep;
use askfew_study::dataset::Dataset;
use askfew_study::project::{Project, WriteTable};
use askfew_study::sample::{OffScale, Sample};
use std::path::{Path, PathBuf};

/// A study and its database.
#[derive(clap::Args)]
pub struct Stored {
    /// The study's folder
    pub study: PathBuf,
    /// A PostgreSQL URL or a SQLite file, in place of the study's responses.db
    #[arg(long, env = "ASKFEW_DATABASE", hide_env_values = true, value_name = "URL")]
    pub database: Option<String>,
}

impl Stored {
    /// The folder's study. Where it is behind what collectors have published or learned, the database's files stand in.
    pub fn study(&self) -> Result<Study> {
        let study = Study::open(&self.study)?;
        if !self.has_database(&study) {
            return Ok(study);
        }
        tokio::runtime::Runtime::new()?.block_on(async {
            let store = match Store::open(&mut study.clone(), self.database.as_deref(), IfMissing::Refuse).await {
                Ok(store) => store,
                // Nothing has been published to it.
                Err(askfew_collector::Error::NoDatabase { .. }) => return Ok(study),
                Err(error) => {
                    warn(format!("this folder may be behind what is live, since {error}"));
                    return Ok(study);
                }
            };
            let merged = store.merged(study).await;
            store.close().await;
            let (study, notice) = merged?;
            tell(notice.as_slice());
            Ok(study)
        })
    }

    fn has_database(&self, study: &Study) -> bool {
        self.database.as_ref().is_some_and(|name| !name.is_empty()) || study.path(DATABASE_FILE).exists()
    }

    /// Opens both, runs `job`, and closes the database. It is created if need be.
    pub fn with<T>(&self, job: impl AsyncFnOnce(Study, &Store) -> Result<T>) -> Result<T> {
        self.open(IfMissing::Create, job)
    }

    /// As `with`, for a command that has no use for a new database.
    pub fn with_existing<T>(&self, job: impl AsyncFnOnce(Study, &Store) -> Result<T>) -> Result<T> {
        self.open(IfMissing::Refuse, job)
    }

    fn open<T>(&self, if_missing: IfMissing, job: impl AsyncFnOnce(Study, &Store) -> Result<T>) -> Result<T> {
        let mut study = Study::open(&self.study)?;
        tokio::runtime::Runtime::new()?.block_on(async {
            let database = self.database.as_deref();
            let store = match if_missing {
                IfMissing::Create => Store::open_to_write(&mut study, database).await?,
                IfMissing::Refuse => Store::open(&mut study, database, if_missing).await?,
            };
            study.keep_id();
            tell(store.move_notice().await?.as_slice());
            let result = async { job(store.merged(study).await?.0, &store).await }.await;
            store.close().await;
            result
        })
    }

    /// The study for a command that publishes it. If it has a database, that settles its id and mends its versions.
    pub fn study_to_publish(&self) -> Result<Study> {
        let study = self.study()?;
        let is_whole = study.has_id_file() && study.version_ids()?.iter().all(|id| study.archived(id).is_ok());
        if is_whole || !self.has_database(&study) {
            study.version_ids()?.iter().filter_map(|id| study.archived(id).err()).for_each(warn);
            return Ok(study);
        }
        self.with(async |study, store| {
            tell(&store.mend_archive(&study).await?);
            Ok(study)
        })
    }
}

/// Which interviews a command reads.
#[derive(clap::Args)]
pub struct Collected {
    #[command(flatten)]
    pub stored: Stored,
    /// Keep previews, which are otherwise left out along with the ids in exclude.csv
    #[arg(long)]
    pub previews: bool,
}

impl Collected {
    /// The project gains its exclusions, and what the database knows of its identity and its versions.
    pub fn load(&self, project: &mut Project, keep: Keep) -> Result<Dataset> {
        self.stored.with_existing(async |study, store| {
            project.identity = study.identity();
            project.exclusions = study.exclusions()?;
            let (dataset, notices) = store.dataset(project, keep).await?;
            tell(&notices);
            Ok(dataset)
        })
    }
}

/// The project, for a command that can do without a model that is damaged.
pub fn project_with_any_model(study: &Study) -> Result<Project> {
    let model = study.model_file().inspect_err(|damage| warn(damage)).unwrap_or_default();
    Ok(study.project_with(model)?)
}

pub fn read_pilot(project: &Project, path: &Path, off_scale: OffScale) -> Result<Sample> {
    let (sample, notices) = project.read_pilot(&askfew_folder::read_table(path)?, off_scale)?;
    tell(&notices);
    Ok(sample)
}

/// Stops a slip of the keyboard from writing over the data that a command reads.
pub fn distinct(output: &Path, input: &Path) -> Result<()> {
    let same = output.canonicalize().is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output));
    ensure!(!same, "{} is also the input; write to another file", output.display());
    Ok(())
}

/// Writes the table to a file, or to the terminal if none is named.
pub fn save_or_print(sheet: &dyn WriteTable, path: Option<&Path>) -> Result<()> {
    match path {
        Some(path) => Ok(save_table(sheet, path)?),
        None => crate::terminal::print_table(sheet).context("cannot print the table"),
    }
}

/// Where a report goes: to the named file, or under its usual name in the named folder or the study's.
pub fn page_path(out: Option<PathBuf>, study: &Study, name: &str) -> PathBuf {
    match out {
        None => study.path(name),
        Some(out) if out.is_dir() || out.extension().is_none() => out.join(name),
        Some(out) if out.extension().is_some_and(|extension| extension == "htm") => out,
        Some(out) => out.with_extension("html"),
    }
}
