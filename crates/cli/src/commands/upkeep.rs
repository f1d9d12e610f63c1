//! Erasing, backing up and moving.

use super::Stored;
use crate::say;
use crate::terminal::tell;
use anyhow::{Context, Result, bail, ensure};
use askfew_collector::store::{Address, DATABASE_FILE, IfMissing, Store};
use askfew_folder::Study;
use askfew_study::error::{InFile, quoted};
use askfew_study::project::SURVEY_FILE;
use std::path::{Path, PathBuf};

/// What a backup copies as it is. The survey, the versions and the database have their own steps.
const BACKED_UP: [&str; 9] = [
    "study-id",
    "survey.schema.json",
    "model.json",
    "exclude.csv",
    "theme.css",
    "images",
    "pilot",
    "kiosk-pin",
    ".gitignore",
];
/// A backup is made in a folder of this name, and moved up out of it when it is whole.
const UNFINISHED: &str = "unfinished-backup";

#[derive(clap::Args)]
pub struct Erase {
    #[command(flatten)]
    stored: Stored,
    #[arg(required = true, value_name = "INTERVIEW_ID")]
    ids: Vec<String>,
}

impl Erase {
    pub fn run(self) -> Result<()> {
        if let Some(id) = self.ids.iter().find(|id| !askfew_study::record::is_id(id)) {
            bail!("{} is not an interview id, which is 32 hexadecimal digits", quoted(id));
        }
        self.stored.with_existing(async |study, store| {
            let outcome = self.erase_from(store).await;
            if let Some(old) = store.left_behind(&study).await {
                let outcome = self.erase_from(&old).await;
                old.close().await;
                outcome?;
            }
            outcome?;
            match store.moved_to().await? {
                Some(to) => bail!("{to} has a copy that is not erased; set ASKFEW_DATABASE to it, and erase again"),
                None => Ok(()),
            }
        })
    }

    async fn erase_from(&self, store: &Store) -> Result<()> {
        let items = store.crowd_items().await?;
        let mut found = Vec::new();
        for id in &self.ids {
            found.push(store.erase(id).await?);
        }
        askfew_study::crowd::erasure_notice(&items, &store.crowd_items().await?)
            .into_iter()
            .for_each(crate::terminal::warn);
        let leftover = store.purge().await?;
        let name = &store.address.name;
        for (id, was_there) in self.ids.iter().zip(found) {
            match (was_there, &leftover) {
                (true, None) => say!("{id}: erased from {name}"),
                (true, Some(_)) => say!("{id}: removed from the results in {name}"),
                (false, _) => say!("{id}: not here, in {name}, and will not be stored if it arrives"),
            }
        }
        leftover.map_or(Ok(()), |leftover| Err(leftover.into()))
    }
}

#[derive(clap::Args)]
pub struct Backup {
    #[command(flatten)]
    stored: Stored,
    /// A new folder, which becomes a study of its own
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Backup {
    pub fn run(self) -> Result<()> {
        let mut entries = self.out.read_dir().into_iter().flatten().flatten();
        let is_empty = entries.all(|entry| entry.file_name() == UNFINISHED);
        ensure!(is_empty, "{} is not empty; back up into a new folder", self.out.display());
        self.stored.with_existing(async |study, store| {
            let unfinished = self.out.join(UNFINISHED);
            drop(std::fs::remove_dir_all(&unfinished));
            tell(&store.mend_archive(&study).await?);
            let copied = copy_study(&study, store, &unfinished).await;
            if copied.is_err() {
                drop(std::fs::remove_dir_all(&unfinished));
            }
            let count = copied.with_context(|| format!("no backup was made in {}", self.out.display()))?;
            move_up(&unfinished, &self.out).in_file(&self.out)?;
            // Without this file the folder is no study, so nobody takes part of a backup for the whole.
            let survey = std::fs::read(study.path(SURVEY_FILE)).in_file(&study.path(SURVEY_FILE))?;
            askfew_folder::write_bytes(&self.out.join(SURVEY_FILE), &survey)?;
            say!("Copied the study and its {count} records to {}.", self.out.display());
            Ok(())
        })
    }
}

/// Everything but survey.toml. Returns the number of records.
async fn copy_study(study: &Study, store: &Store, folder: &Path) -> Result<i64> {
    std::fs::create_dir_all(folder).in_file(folder)?;
    for name in BACKED_UP.into_iter().filter(|name| study.path(name).exists()) {
        copy_all(&study.path(name), &folder.join(name)).in_file(&study.path(name))?;
    }
    let copy = Study { folder: folder.into(), ..study.clone() };
    for version in study.versions()?.iter().chain(&store.versions().await?) {
        copy.archive(version)?;
    }
    let database = copy.path(DATABASE_FILE);
    let count = store.back_up(&database).await?;
    std::fs::File::options().write(true).open(&database).and_then(|file| file.sync_all()).in_file(&database)?;
    Ok(count)
}

/// A file, or a folder with all that is in it.
fn copy_all(from: &Path, to: &Path) -> std::io::Result<()> {
    if !from.is_dir() {
        return std::fs::copy(from, to).map(drop);
    }
    std::fs::create_dir_all(to)?;
    for entry in from.read_dir()? {
        let name = entry?.file_name();
        copy_all(&from.join(&name), &to.join(&name))?;
    }
    Ok(())
}

fn move_up(inner: &Path, outer: &Path) -> std::io::Result<()> {
    for entry in inner.read_dir()?.collect::<std::io::Result<Vec<_>>>()? {
        std::fs::rename(entry.path(), outer.join(entry.file_name()))?;
    }
    std::fs::remove_dir(inner)
}

#[derive(clap::Args)]
pub struct Move {
    #[command(flatten)]
    stored: Stored,
    /// The PostgreSQL URL or SQLite file to copy into. The old database keeps its records
    #[arg(long, value_name = "URL")]
    to: String,
}

impl Move {
    pub fn run(self) -> Result<()> {
        self.stored.with_existing(async |mut study, store| {
            ensure!(
                !store.address.is_same(&Address::parse(&self.to)?),
                "that is the database in use; unset ASKFEW_DATABASE to move from the study's own"
            );
            tell(&store.mend_archive(&study).await?);
            let target = Store::open(&mut study, Some(&self.to), IfMissing::Create).await?;
            for version in study.versions()? {
                store.keep_version(&version).await?;
            }
            let count = store.move_to(&target).await?;
            target.close().await;
            say!("The new database holds {count} records. Set ASKFEW_DATABASE to use it.");
            Ok(())
        })
    }
}
