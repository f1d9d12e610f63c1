//! `askfew import`.

use super::Stored;
use crate::say;
use crate::terminal::warn;
use anyhow::{Result, ensure};
use askfew_collector::import::{Imported, import};
use askfew_study::dataset::{Dataset, Variable};
use askfew_study::error::InFile;
use askfew_study::folder::Study;
use askfew_study::incoming::Join;
use std::path::{Path, PathBuf};

const MOST_FAULTS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Import {
    #[command(flatten)]
    stored: Stored,
    /// Records (JSON, JSON lines, or an endpoint's or Qualtrics's table), folders of them, or a table to join
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What a table joins on: interview_id, a URL parameter or a fixed question. NAME=COLUMN if its column has another name
    #[arg(long, value_name = "NAME")]
    key: Option<String>,
    /// The table's columns to keep
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    columns: Vec<String>,
}

impl Import {
    pub fn run(self) -> Result<()> {
        let files = self.files.iter().map(|path| files_at(path)).collect::<Result<Vec<_>>>()?.concat();
        let (key, key_column) = self.key.as_deref().map(|key| key.split_once('=').unwrap_or((key, key))).unzip();
        let join = Join { key, key_column, columns: &self.columns };
        self.stored.with(async |study, store| {
            if let Ok(version) = study.current() {
                store.keep_version(&version).await?;
            }
            let (mut refused, mut records, mut cells) = (Vec::new(), 0, 0);
            for path in &files {
                match import(store, &study, path, join).await {
                    Ok(found) => {
                        describe(&study, path, &found);
                        (records, cells) = (records + found.records, cells + found.cells);
                        refused.extend(found.refused);
                    }
                    Err(askfew_collector::Error::Study(error)) => refused.push(error.to_string()),
                    Err(error) => return Err(error.into()),
                }
            }
            super::crowd::process(&study, store).await?;
            if cells > 0 {
                count_matches(&store.dataset(&study, true).await?);
            }
            let shown = refused[..refused.len().min(MOST_FAULTS_SHOWN)].join("\n");
            let rest = if records + cells > 0 { "; everything else was" } else { "" };
            ensure!(refused.is_empty(), "{shown}\n{} could not be imported{rest}", refused.len());
            Ok(())
        })
    }
}

/// A folder's visible files, or else the path itself.
fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let entries = path.read_dir().in_file(path)?.flatten();
    let visible = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut files: Vec<_> = visible.map(|entry| entry.path()).filter(|path| path.is_file()).collect();
    files.sort();
    Ok(files)
}

fn describe(study: &Study, path: &Path, found: &Imported) {
    let Imported { records, added, unknown_version, cells, changed, .. } = *found;
    let joined = (cells > 0).then(|| format!("{cells} joined values, {changed} new or changed"));
    let stored = (records > 0 || cells == 0).then(|| format!("{records} records, {added} new"));
    say!("{}: {}", path.display(), stored.into_iter().chain(joined).collect::<Vec<_>>().join("; "));
    if unknown_version > 0 {
        let folder = study.path("versions").display().to_string();
        warn(format!("{unknown_version} records name a version that is not in {folder}; they are stored and flagged"));
    }
}

/// A wrong key joins nothing, and only this shows it.
fn count_matches(dataset: &Dataset) {
    for (name, column) in &dataset.joined {
        let matched = dataset.cases.iter().filter(|case| dataset.value(Variable::Joined(column), case).is_some());
        say!("  {name} is known for {} of {} interviews", matched.count(), dataset.cases.len());
    }
}
