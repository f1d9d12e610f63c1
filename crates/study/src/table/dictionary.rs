//! Wording and labels from a second file: REDCap's data dictionary, or a table of `id`, `text` and `labels`.

use super::words::{self, without_tags};
use super::{Column, TICK_BOX, Table};
use crate::error::{Error, Result};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

const NAMES: [&str; 3] = ["Variable / Field Name", "field_name", "id"];
const WORDING: [&str; 3] = ["Field Label", "field_label", "text"];
const CHOICES: [&str; 3] = ["Choices, Calculations, OR Slider Labels", "select_choices_or_calculations", "labels"];

/// How REDCap's dictionary starts, as downloaded and as its API gives it.
fn starts_as_dictionary(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = path.is_file() && File::open(path).and_then(|file| file.take(40).read_to_end(&mut start)).is_ok();
    read && NAMES[..2].iter().any(|name| String::from_utf8_lossy(&start).contains(name))
}

impl Table {
    /// The REDCap dictionary in the same folder that describes most of this table's columns, if there is one.
    pub fn find_dictionary(&self) -> Option<PathBuf> {
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let mut paths: Vec<_> = folder.read_dir().ok()?.flatten().map(|entry| entry.path()).collect();
        paths.sort();
        paths.into_iter().filter(|path| starts_as_dictionary(path)).rfind(|path| {
            let fields = Table::read(path).and_then(|dictionary| fields(&dictionary)).unwrap_or_default();
            let described = self.columns.iter().filter(|column| field_of(&fields, column).is_some());
            described.count() * 2 > self.columns.len()
        })
    }

    pub fn describe(&mut self, dictionary: &Table) -> Result<()> {
        let fields = fields(dictionary)?;
        for column in &mut self.columns {
            let Some(field) = field_of(&fields, column) else { continue };
            if !field.wording.is_empty() {
                column.wording = Some(field.wording.clone());
            }
            column.unfit = column.unfit.or(field.unfit);
            if !field.labels.is_empty() {
                column.labels = field.labels.clone();
            }
            // An export of labels gets its codes back.
            for level in column.levels.iter_mut().filter(|level| level.count > 0 && !level.text.is_empty()).take(1000) {
                let coded = field.labels.iter().find(|(_, label)| words::plain(label) == words::plain(&level.text));
                level.number = level.number.or(coded.map(|(code, _)| *code));
            }
        }
        Ok(())
    }
}

struct Field {
    name: String,
    wording: String,
    plain_wording: String,
    labels: Vec<(f64, String)>,
    unfit: Option<&'static str>,
}

/// REDCap heads a column with its field's name or its wording, and gives each tick box a column.
fn field_of<'a>(fields: &'a [Field], column: &Column) -> Option<&'a Field> {
    let name = column.name.split("___").next().unwrap_or_default();
    let wording = words::plain(column.name.split("(choice=").next().unwrap_or_default());
    let by_name = fields.iter().find(|field| field.name == name || field.name == column.id);
    by_name.or_else(|| fields.iter().find(|field| field.plain_wording == wording))
}

fn fields(dictionary: &Table) -> Result<Vec<Field>> {
    let find = |names: &[&str]| names.iter().find_map(|name| dictionary.column(name));
    let needs =
        || Error::file(&dictionary.path, "a dictionary is REDCap's, or has the columns id, text and optionally labels");
    let (names, wordings) = (find(&NAMES).ok_or_else(needs)?, find(&WORDING).ok_or_else(needs)?);
    let (choices, kinds, identifiers) =
        (find(&CHOICES), find(&["Field Type", "field_type"]), find(&["Identifier?", "identifier"]));
    let field = |row: usize| {
        let cell = |column: Option<&Column>| column.map(|column| column.cell(row).text.to_string()).unwrap_or_default();
        let wording = without_tags(&cell(Some(wordings)));
        let unfit = match cell(kinds).as_str() {
            "" => None,
            _ if row == 0 && cell(kinds) == "text" => Some("an id"),
            _ if cell(identifiers).eq_ignore_ascii_case("y") => Some("a personal detail"),
            "notes" | "file" => Some("free text"),
            "calc" => Some("calculated from other answers"),
            "checkbox" => Some(TICK_BOX),
            _ => None,
        };
        let labels = match cell(kinds).as_str() {
            "yesno" => labels("0, No | 1, Yes"),
            "truefalse" => labels("0, False | 1, True"),
            "radio" | "dropdown" | "" => labels(&cell(choices)),
            _ => Vec::new(),
        };
        Field { name: cell(Some(names)), plain_wording: words::plain(&wording), wording, labels, unfit }
    };
    Ok((0..dictionary.rows.len()).map(field).collect())
}

/// "1, Never | 2, Often", or "Never | Often" for the codes 1, 2…
fn labels(choices: &str) -> Vec<(f64, String)> {
    let label = |(place, choice): (usize, &str)| {
        let coded = choice.split_once(',').and_then(|(code, label)| Some((words::number(code.trim(), false)?, label)));
        let (code, label) = coded.unwrap_or((place as f64 + 1.0, choice));
        (code, without_tags(label))
    };
    choices.split('|').filter(|choice| !choice.trim().is_empty()).enumerate().map(label).collect()
}
