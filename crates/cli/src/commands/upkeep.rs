//! Erasing, backing up and moving.

use super::Stored;
use crate::say;
use anyhow::{Result, bail, ensure};
use askfew_collector::store::{DATABASE_FILE, Store};
use askfew_study::error::InFile;
use askfew_study::folder::Study;
use std::path::PathBuf;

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
            bail!("{id} is not an interview id, which is 32 hexadecimal digits");
        }
        self.stored.with(async |_, store| {
            for id in &self.ids {
                say!(
                    "{id}: {}",
                    if store.erase(id).await? { "erased" } else { "not here, and will not be stored if it arrives" }
                );
            }
            Ok(())
        })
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
        ensure!(
            self.out.read_dir().map_or(true, |mut entries| entries.next().is_none()),
            "{} is not empty; back up into a new folder",
            self.out.display()
        );
        self.stored.with(async |study, store| {
            std::fs::create_dir_all(&self.out).in_file(&self.out)?;
            for name in [
                "study-id",
                "survey.toml",
                "survey.schema.json",
                "model.json",
                "exclude.csv",
                "theme.css",
                "kiosk-pin",
                ".gitignore",
            ]
            .into_iter()
            .filter(|name| study.path(name).exists())
            {
                std::fs::copy(study.path(name), self.out.join(name)).in_file(&study.path(name))?;
            }
            let copy = Study { folder: self.out.clone(), ..study.clone() };
            study.versions()?.iter().try_for_each(|version| copy.archive(version))?;
            let count = store.back_up(&copy.path(DATABASE_FILE)).await?;
            say!("Copied the study and its {count} records to {}.", self.out.display());
            Ok(())
        })
    }
}

#[derive(clap::Args)]
pub struct Move {
    #[command(flatten)]
    stored: Stored,
    /// The PostgreSQL URL or SQLite file to copy into. The old database is left as it is
    #[arg(long, value_name = "URL")]
    to: String,
}

impl Move {
    pub fn run(self) -> Result<()> {
        ensure!(
            self.stored.database.as_ref() != Some(&self.to),
            "that is the database in use; unset ASKFEW_DATABASE to move from the study's own"
        );
        self.stored.with(async |study, store| {
            let target = Store::open(&study, Some(&self.to)).await?;
            for version in study.versions()? {
                target.keep_version(&version).await?;
            }
            say!("The new database holds {} records. Set ASKFEW_DATABASE to use it.", store.copy_to(&target).await?);
            target.close().await;
            Ok(())
        })
    }
}
