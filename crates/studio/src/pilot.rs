//! The pilot that a study keeps in its folder, with its dictionary if it has one.

use crate::call::Upload;
use crate::failure::{Failure, Result};
use crate::files::Listed;
use crate::paths::{CHECKED_FILE, DICTIONARY, PILOT, plain_name};
use crate::workspace::Workspace;
use askfew_study::draft::{Draft, Settings, Source, draft};
use askfew_study::table::Table;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

pub(crate) struct Pilot {
    pub table: Table,
    /// The files that it was read from.
    pub sources: Vec<Listed>,
    draft: OnceLock<Option<Draft>>,
}

#[derive(Default)]
pub(crate) struct PilotCache(Mutex<Option<Arc<Pilot>>>);

fn directly_in<'a>(files: &'a Workspace, folder: &str) -> Option<&'a Listed> {
    let is_inside = |file: &&Listed| file.path.strip_prefix(folder).is_some_and(|name| !name.contains('/'));
    files.listed().iter().filter(|file| file.path != CHECKED_FILE).find(is_inside)
}

fn name_of(file: &Listed) -> &str {
    file.path.rsplit('/').next().unwrap_or_default()
}

pub(crate) fn pilot_name<'a>(files: &'a Workspace) -> Option<&'a str> {
    directly_in(files, PILOT).map(name_of)
}

/// Takes the place of any other.
pub(crate) fn keep_pilot(files: &mut Workspace, pilot: Upload, dictionary: Option<Upload>) {
    for path in files.under(PILOT) {
        files.remove(&path);
    }
    files.write(&format!("{PILOT}{}", plain_name(&pilot.name)), pilot.bytes);
    if let Some(dictionary) = dictionary {
        files.write(&format!("{DICTIONARY}{}", plain_name(&dictionary.name)), dictionary.bytes);
    }
}

impl PilotCache {
    pub fn get(&self, files: &Workspace) -> Result<Arc<Pilot>> {
        let no_pilot = || Failure::new("NoPilot", "This needs a pilot, and the study has none.");
        let file = directly_in(files, PILOT).ok_or_else(no_pilot)?;
        let sources: Vec<_> = [Some(file), directly_in(files, DICTIONARY)].into_iter().flatten().cloned().collect();
        let kept = self.0.lock().ok().and_then(|kept| kept.clone());
        if let Some(pilot) = kept.filter(|pilot| pilot.sources == sources) {
            return Ok(pilot);
        }
        let table = Table::parse(&files.read(&file.path)?.ok_or_else(no_pilot)?, Path::new(name_of(file)))?;
        let pilot = Arc::new(Pilot { table, sources, draft: OnceLock::new() });
        if let Ok(mut kept) = self.0.lock()
            && !files.is_changed(&file.path)
        {
            *kept = Some(pilot.clone());
        }
        Ok(pilot)
    }
}

impl Pilot {
    /// What a new study would make of it. None if it would make nothing.
    pub fn draft(&self, files: &Workspace) -> Option<&Draft> {
        let source = |file: &Listed| Source::parse(&files.read(&file.path).ok()??, Path::new(name_of(file))).ok();
        let afresh = || {
            let settings = Settings { dictionary: self.sources.get(1).and_then(source), ..Settings::default() };
            draft(source(&self.sources[0])?, &settings).ok()
        };
        self.draft.get_or_init(afresh).as_ref()
    }
}
