//! `askfew studio`.

use super::Stored;
use super::serve::{self, Listen};
use crate::say;
use crate::studio_files::{PAGE, for_browser};
use anyhow::{Result, ensure};
use askfew_collector::server::Start;
use askfew_folder::{Study, write_bytes};
use askfew_study::error::InFile;
use askfew_study::project::SURVEY_FILE;
use std::path::{Path, PathBuf};

/// Only the studio's own page has this.
const MARK: &str = "data-backend=\"browser\"";

#[derive(clap::Args)]
pub struct Studio {
    /// The study's folder. It may be empty or new
    #[arg(default_value = "study")]
    study: PathBuf,
    /// A PostgreSQL URL or a SQLite file, in place of the study's responses.db
    #[arg(long, env = "ASKFEW_DATABASE", hide_env_values = true, value_name = "URL")]
    database: Option<String>,
    #[command(flatten)]
    listen: Listen,
    /// Write the studio as static files, which keep studies in the browser, and do not serve it
    #[arg(long, value_name = "DIR", conflicts_with = "study")]
    out: Option<PathBuf>,
}

impl Studio {
    pub fn run(self) -> Result<()> {
        if let Some(out) = &self.out {
            return write(out);
        }
        let folder = Study::folder_at(&self.study);
        std::fs::create_dir_all(folder).in_file(folder)?;
        let stored = Stored { study: self.study, database: self.database };
        serve::run(&stored, &self.listen, Start::Follow, |address, secret| {
            say!("Studio:     http://{address}/studio{secret}");
        })
    }
}

fn write(out: &Path) -> Result<()> {
    ensure!(
        !out.join(SURVEY_FILE).exists(),
        "{} holds a study, and publishing it would publish the responses; write the studio to a folder of its own",
        out.display()
    );
    let page = out.join(PAGE);
    ensure!(
        std::fs::read(&page).ok().is_none_or(|html| String::from_utf8_lossy(&html).contains(MARK)),
        "{} is another page; move it, or choose another --out",
        page.display()
    );
    for (name, bytes) in for_browser()? {
        write_bytes(&out.join(name), &bytes)?;
    }
    say!("Wrote the studio to {}. Put that folder on any static host.", out.display());
    Ok(())
}
