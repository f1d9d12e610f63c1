//! Reading and writing one file.

use crate::screen::ForScreen;
use askfew_study::error::{InFile, Result};
use std::fs::File;
use std::io::{BufWriter, IsTerminal, Write};
use std::path::Path;

const BUFFER_BYTES: usize = 1 << 16;

/// A file's text: UTF-8, or what its byte order mark says.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(decoded(&std::fs::read(path).in_file(path)?))
}

pub(crate) fn decoded(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Writes beside the file and then renames, so that a failure leaves the old file whole.
pub fn write_file(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> Result<()>) -> Result<()> {
    let fill = |file: &File| {
        let mut out: Box<dyn Write + Send> = match file.is_terminal() {
            true => Box::new(ForScreen::new(file)),
            false => Box::new(BufWriter::with_capacity(BUFFER_BYTES, file)),
        };
        write(&mut out)?;
        out.flush().in_file(path)
    };
    // A link or a device, such as /dev/stdout, must be written through and not replaced.
    if path.symlink_metadata().is_ok_and(|file| !file.is_file()) {
        return fill(&File::create(path).in_file(path)?);
    }
    let folder = folder_of(path);
    std::fs::create_dir_all(folder).in_file(folder)?;
    let scratch = tempfile::Builder::new().make_in(folder, |path| File::create_new(path)).in_file(path)?;
    fill(scratch.as_file())?;
    scratch.persist(path).map(drop).in_file(path)
}

pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    write_file(path, |out| out.write_all(bytes).in_file(path))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
