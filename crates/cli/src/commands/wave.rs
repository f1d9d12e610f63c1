//! The other sample that `--since` or `--pool` names.

use super::{Collected, Stored};
use crate::terminal::tell;
use anyhow::Result;
use askfew_study::counts::Keep;
use askfew_study::dataset::{Dataset, Wave};
use askfew_study::project::Project;
use std::path::Path;

/// A table is read and weighted as `project` says, and a study as its own survey.toml says.
pub fn read(path: &Path, project: &Project, now: &Dataset) -> Result<Wave> {
    if !path.is_dir() {
        return from_table(path, project, now);
    }
    let earlier = Collected { stored: Stored { study: path.into(), database: None }, previews: false };
    let dataset = earlier.load(&mut earlier.stored.study()?.project()?, Keep::default())?;
    Ok(Wave::new(path.file_name().unwrap_or(path.as_os_str()).to_string_lossy(), dataset))
}

pub fn from_table(path: &Path, project: &Project, now: &Dataset) -> Result<Wave> {
    let (wave, notices) = project.wave_from_table(&askfew_folder::read_table(path)?, now)?;
    tell(&notices);
    Ok(wave)
}
