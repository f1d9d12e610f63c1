//! Zips: of a study, of a site, and of the files that a site is made from.

use crate::failure::{Failure, Result};
use crate::paths::is_study_file;
use askfew_study::error::{Error, InFile, listed};
use askfew_study::incoming::is_hidden;
use askfew_study::notice::{Notice, Subject};
use askfew_study::project::SURVEY_FILE;
use askfew_study::site::{Bundle, Files};
use std::io::{Cursor, Read, Write};
use std::path::Path;
use zip::write::SimpleFileOptions;
use zip::{DateTime, ZipArchive, ZipWriter};

/// A browser's worker holds the zip and all that is in it, and has 4 GB at most.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
const MAX_FILES: usize = 20_000;
/// The file in a kit that names its build.
const BUILD_FILE: &str = "build";

type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub(crate) fn pack<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Result<Vec<u8>> {
    let name = Path::new("the zip");
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, bytes) in files {
        zip.start_file(path, SimpleFileOptions::DEFAULT.last_modified_time(DateTime::DEFAULT)).in_file(name)?;
        zip.write_all(bytes).in_file(name)?;
    }
    Ok(zip.finish().in_file(name)?.into_inner())
}

/// Each file's path, by its place in the zip.
fn paths(zip: &mut Archive) -> Vec<(usize, String)> {
    let places = 0..zip.len();
    let path = |place| {
        let entry = zip.by_index_raw(place).ok().filter(|entry| entry.is_file())?;
        Some((place, String::from_utf8_lossy(entry.name_raw()).replace('\\', "/")))
    };
    places.filter_map(path).collect()
}

/// Goes by what comes out, and not by the sizes that the zip states.
fn unpack(zip: &mut Archive, wanted: Vec<(usize, String)>, name: &Path) -> Result<Files> {
    let too_large = || Error::file(name, "a study is at most 1 GB when unpacked");
    let stated = wanted.iter().filter_map(|(place, _)| Some(zip.by_index_raw(*place).ok()?.size()));
    if stated.fold(0, u64::saturating_add) > MAX_UNPACKED_BYTES {
        return Err(too_large().into());
    }
    let mut files = Files::new();
    let mut room = MAX_UNPACKED_BYTES;
    for (place, path) in wanted {
        let mut bytes = Vec::new();
        zip.by_index(place).in_file(name)?.take(room + 1).read_to_end(&mut bytes).in_file(name)?;
        room = room.checked_sub(bytes.len() as u64).ok_or_else(too_large)?;
        files.insert(path, bytes);
    }
    Ok(files)
}

/// The study's own files, which may be in a folder. None unless this is a zip with a survey.toml.
pub(crate) fn unpack_study(bytes: &[u8], name: &Path, notices: &mut Vec<Notice>) -> Result<Option<Files>> {
    let Some(mut zip) = bytes.starts_with(b"PK").then(|| ZipArchive::new(Cursor::new(bytes)).ok()).flatten() else {
        return Ok(None);
    };
    if zip.len() > MAX_FILES {
        return Err(Error::file(name, format!("a zip holds at most {MAX_FILES} files")).into());
    }
    let paths = paths(&mut zip);
    let folders =
        paths.iter().filter(|(_, path)| !is_hidden(path)).filter_map(|(_, path)| path.strip_suffix(SURVEY_FILE));
    let folders = folders.filter(|folder| folder.is_empty() || folder.ends_with('/'));
    let Some(folder) = folders.min_by_key(|folder| folder.len()) else { return Ok(None) };

    let inside = paths.iter().filter_map(|(place, path)| Some((*place, path.strip_prefix(folder)?.to_string())));
    let (own, others): (Vec<_>, Vec<_>) = inside.partition(|(_, path)| is_study_file(path));
    let others: Vec<_> = others.into_iter().map(|(_, path)| path).filter(|path| !is_hidden(path)).collect();
    if !others.is_empty() {
        let text = format!("The studio has no use for these files, and did not take them: {}.", listed(others));
        notices.push(Notice::warning(Subject::file(name.display()), text));
    }
    unpack(&mut zip, own, name).map(Some)
}

/// The files of a respondent's site, from studio-kit.zip. They are kept for as long as the program runs.
pub fn unpack_kit(bytes: &[u8]) -> Result<Bundle> {
    let name = Path::new("studio-kit.zip");
    let mut zip = ZipArchive::new(Cursor::new(bytes)).in_file(name)?;
    let paths = paths(&mut zip);
    let mut files = unpack(&mut zip, paths, name)?;
    let build = files.remove(BUILD_FILE).ok_or_else(|| Failure::bad_request("This is no kit."))?;
    let files: Vec<_> = files.into_iter().map(|(path, bytes)| (&*path.leak(), &*bytes.leak())).collect();
    Ok(Bundle { build: String::from_utf8_lossy(&build).into_owned().leak(), files: files.leak() })
}

/// studio-kit.zip.
pub fn pack_kit(bundle: Bundle) -> Result<Vec<u8>> {
    pack(bundle.files.iter().copied().chain([(BUILD_FILE, bundle.build.as_bytes())]))
}
