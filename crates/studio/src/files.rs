//! A study's files, wherever they are kept.

use crate::failure::Result;
use std::borrow::Cow;

pub trait Files {
    /// Those for which `is_study_file` holds, in the order of their paths.
    fn list(&self) -> Result<Vec<Listed>>;
    /// None if there is no such file.
    fn read(&self, path: &str) -> Result<Option<Cow<'_, [u8]>>>;
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Listed {
    pub path: String,
    pub size: u64,
    /// Changes whenever the file does, so that what was read from it can be kept until then.
    pub stamp: u128,
}

/// A file to write or remove. A request's changes are made in their order.
#[derive(Debug)]
pub struct Change {
    pub path: String,
    /// None removes it.
    pub bytes: Option<Vec<u8>>,
    /// The revision that the change was made from. If the file has another by now, no change may be made.
    pub base: Option<String>,
}

/// Names a file's content. It is empty for no file.
pub fn revision(bytes: Option<&[u8]>) -> String {
    bytes.map(|bytes| askfew_engine::id_of(&String::from_utf8_lossy(bytes))).unwrap_or_default()
}
