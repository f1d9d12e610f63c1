//! Which files belong to a study. The studio reads and writes no others, so never the token or the database.

use askfew_study::identity;
use askfew_study::project::{EXCLUSIONS_FILE, IGNORE_FILE, MODEL_FILE, SCHEMA_FILE, SURVEY_FILE};
use askfew_study::site::IMAGES;

pub(crate) const THEME_FILE: &str = "theme.css";
pub(crate) const PIN_FILE: &str = "kiosk-pin";
pub(crate) const VERSIONS: &str = "versions/";
pub(crate) const PILOT: &str = "pilot/";
pub(crate) const DICTIONARY: &str = "pilot/dictionary/";
/// The columns whose guess the researcher has confirmed, one on each line.
pub(crate) const CHECKED_FILE: &str = "pilot/.checked";
/// Records and tables to join, for a study that has no database.
pub const RECORDS: &str = "records/";
/// How each table there is joined.
pub const JOINS_FILE: &str = "records/.joins.json";
pub const FOLDERS: [&str; 4] = [IMAGES, PILOT, RECORDS, VERSIONS];

const NAMED: [&str; 10] = [
    SURVEY_FILE,
    SCHEMA_FILE,
    identity::FILE,
    MODEL_FILE,
    EXCLUSIONS_FILE,
    THEME_FILE,
    PIN_FILE,
    IGNORE_FILE,
    CHECKED_FILE,
    JOINS_FILE,
];
/// Most file systems take 255.
const MAX_NAME_BYTES: usize = 200;
const MAX_DEPTH: usize = 8;

pub fn is_study_file(path: &str) -> bool {
    let is_in_folder =
        is_picture(path) || version_id(path).is_some() || [PILOT, RECORDS].iter().any(|own| path.starts_with(own));
    NAMED.contains(&path)
        || (is_in_folder && path.split('/').count() <= MAX_DEPTH && path.split('/').all(is_plain_name))
}

pub(crate) fn is_picture(path: &str) -> bool {
    path.starts_with(IMAGES) && mime_guess::from_path(path).first().is_some_and(|kind| kind.type_() == "image")
}

pub(crate) fn version_id(path: &str) -> Option<&str> {
    let id = path.strip_prefix(VERSIONS)?.strip_suffix(".json")?;
    (!id.is_empty() && id.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(id)
}

/// Whether some system gives the character a meaning in a path.
fn is_special(character: char) -> bool {
    character.is_control() || r#"/\:*?"<>|"#.contains(character)
}

fn is_plain_name(name: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.starts_with('.') && !name.contains(is_special)
}

/// An upload's name, as a study can keep it. A long one keeps its end, which has the extension.
pub(crate) fn plain_name(name: &str) -> String {
    let name = name.replace(is_special, "-");
    let start = name.ceil_char_boundary(name.len().saturating_sub(MAX_NAME_BYTES / 2));
    match name[start..].trim_matches(['.', ' ']) {
        "" => "file".into(),
        name => name.into(),
    }
}
