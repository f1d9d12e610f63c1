//! `askfew import`.

use super::Stored;
use crate::advice::with_advice;
use crate::say;
use crate::terminal::{tell, warn};
use anyhow::{Result, ensure};
use askfew_collector::import::{Imported, import};
use askfew_folder::Study;
use askfew_study::counted;
use askfew_study::dataset::{Dataset, Variable};
use askfew_study::error::{Error, InFile};
use askfew_study::identity::Foreign;
use askfew_study::incoming::{Join, is_hidden};
use std::path::{Path, PathBuf};

const MOST_FAULTS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Import {
    #[command(flatten)]
    stored: Stored,
    /// Records (JSON, JSON lines, or an endpoint's or Qualtrics's table), folders or zips of them, or a table to join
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
        let (key, key_column) = self.key.as_deref().map(|key| key.split_once('=').unwrap_or((key, key))).unzip();
        let join = Join { key: key.map(String::from), key_column: key_column.map(String::from), columns: self.columns };
        self.stored.with(async |study, store| {
            if let Ok(version) = study.current() {
                store.keep_version(&version).await?;
            }
            let current = study.current_or_unfitted()?;
            let mut total = Imported::default();
            let mut failures = 0;
            for path in &self.files {
                let mut found = Imported::default();
                for file in files_at(path)? {
                    found.add(import(store, &study, &current, &file, &join).await?);
                }
                describe(&study, path, &mut found);
                // One line stands for all of another study's records.
                failures += found.refused.len() - found.foreign.len() + found.foreign.values().sum::<usize>();
                total.add(found);
            }
            super::crowd::process(&study, store).await?;
            if total.cells > 0 {
                let keep = askfew_study::counts::Keep { previews: true, unknown_versions: true };
                count_matches(&store.dataset(&mut study.project()?, keep).await?.0);
            }
            let shown = total.refused.iter().take(MOST_FAULTS_SHOWN).map(with_advice).collect::<Vec<_>>().join("\n");
            let rest = if total.records + total.cells > 0 { "; everything else was" } else { "" };
            ensure!(total.refused.is_empty(), "{shown}\n{failures} could not be imported{rest}");
            Ok(())
        })
    }
}

/// The visible files in a folder and in the folders under it, or else the path itself.
fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for entry in path.read_dir().in_file(path)? {
        let entry = entry.in_file(path)?;
        // A link to a folder is not followed, since it could lead in a circle.
        let is_wanted = entry.file_type().in_file(path)?.is_dir() || entry.path().is_file();
        if is_wanted && !is_hidden(&entry.file_name().to_string_lossy()) {
            files.extend(files_at(&entry.path())?);
        }
    }
    files.sort();
    Ok(files)
}

/// Says what one argument gave. One that gave nothing counts as refused, unless it is an empty file.
fn describe(study: &Study, path: &Path, found: &mut Imported) {
    let Imported { records, added, unknown_version, cells, changed, .. } = *found;
    tell(&found.notices);
    for (foreign, &records) in &found.foreign {
        let remedy = match foreign {
            Foreign::Id(_) => format!("add that id as a line of {}", study.path("study-id").display()),
            Foreign::Questions(_) => format!("copy that version's file into {}", study.path("versions").display()),
        };
        let records = counted(records, "record");
        found.refused.push(Error::file(path, format!("{records} {foreign}. If it is this study after all, {remedy}")));
    }
    if records + cells == 0 && (path.is_dir() || !found.passed_over.is_empty() || !found.refused.is_empty()) {
        found.refused.append(&mut found.passed_over);
        if found.refused.is_empty() {
            found.refused.push(Error::file(path, "this folder holds no records"));
        }
        return;
    }
    let joined = (cells > 0).then(|| format!("{}, {changed} new or changed", counted(cells, "joined value")));
    let stored = (records > 0 || cells == 0).then(|| format!("{}, {added} new", counted(records, "record")));
    say!("{}: {}", path.display(), stored.into_iter().chain(joined).collect::<Vec<_>>().join("; "));
    if let Some(first) = found.passed_over.first().map(with_advice) {
        let files = counted(found.passed_over.len(), "file");
        warn(format!("passed over {files} with no records and nothing to join. The first is {first}"));
    }
    if unknown_version > 0 {
        let folder = study.path("versions").display().to_string();
        let records = counted(unknown_version, "record");
        warn(format!("stored and flagged {records} of a version that is not in {folder}"));
    }
}

/// A wrong key joins nothing, and only this shows it.
fn count_matches(dataset: &Dataset) {
    for (name, column) in &dataset.joined {
        let matched = dataset.cases.iter().filter(|case| dataset.value(Variable::Joined(column), case).is_some());
        let matched = matched.count();
        say!("  {name} is known for {matched} of {} interviews", dataset.cases.len());
        if matched == 0 && !dataset.cases.is_empty() {
            warn(format!("{name} matches no interview yet; check its ids, or choose their column with --key"));
        }
    }
}
