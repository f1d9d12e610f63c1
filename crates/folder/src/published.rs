//! The files of a study that decide what respondents get: its survey, model, theme and pictures.

use askfew_study::error::{InFile, Result};
use askfew_study::project::{MODEL_FILE, SURVEY_FILE};
use askfew_study::site::{Files, IMAGES};
use std::path::Path;

pub(crate) const THEME_FILE: &str = "theme.css";
const NAMES: [&str; 3] = [SURVEY_FILE, MODEL_FILE, THEME_FILE];

/// Of the pictures' folder only pictures count, since whatever else lies there was not meant to be public.
pub fn is_published_file(name: &str) -> bool {
    let stays_inside = || name.split(['/', '\\']).all(|part| !["", ".", ".."].contains(&part));
    let is_picture = || mime_guess::from_path(name).first().is_some_and(|kind| kind.type_() == "image");
    NAMES.contains(&name) || (name.starts_with(IMAGES) && stays_inside() && is_picture())
}

/// Those that the folder has, whether or not they are sound.
pub fn published_files(folder: &Path) -> Result<Files> {
    let mut names: Vec<_> = NAMES.into_iter().filter(|name| folder.join(name).exists()).map(String::from).collect();
    if folder.join(IMAGES).is_dir() {
        list_pictures(folder, IMAGES, &mut names)?;
    }
    let read = |name: String| {
        let path = folder.join(&name);
        Ok((name, std::fs::read(&path).in_file(&path)?))
    };
    names.into_iter().map(read).collect()
}

fn list_pictures(study: &Path, within: &str, names: &mut Vec<String>) -> Result<()> {
    let folder = study.join(within);
    for entry in folder.read_dir().in_file(&folder)? {
        let entry = entry.in_file(&folder)?;
        let name = format!("{within}{}", entry.file_name().to_string_lossy());
        if entry.file_type().in_file(&folder)?.is_dir() {
            list_pictures(study, &format!("{name}/"), names)?;
        } else if is_published_file(&name) {
            names.push(name);
        }
    }
    Ok(())
}
