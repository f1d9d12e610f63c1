//! Wording and labels from a second file: REDCap's data dictionary, or a table of `id`, `text` and `labels`.

use super::{Column, Table, words};
use crate::error::{Error, Result};
use std::path::{Path, PathBuf};

const NAMES: [&str; 3] = ["Variable / Field Name", "field_name", "id"];
const WORDING: [&str; 3] = ["Field Label", "field_label", "text"];
const CHOICES: [&str; 3] = ["Choices, Calculations, OR Slider Labels", "select_choices_or_calculations", "labels"];

impl Table {
    /// The REDCap dictionary in the same folder that describes most of this table's columns, if there is one.
    pub fn find_dictionary(&self) -> Option<PathBuf> {
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let is_named = |path: &PathBuf| {
            path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains("dict"))
        };
        let mut paths: Vec<_> = folder.read_dir().ok()?.flatten().map(|entry| entry.path()).filter(is_named).collect();
        paths.sort();
        paths.into_iter().rfind(|path| {
            let Ok(dictionary) = Table::read(path) else { return false };
            let Some(names) = NAMES[..2].iter().find_map(|name| dictionary.column(name)) else { return false };
            let described = |column: &&Column| names.levels.iter().any(|level| *level.text == column.name);
            self.columns.iter().filter(described).count() * 2 > self.columns.len()
        })
    }

    pub fn describe(&mut self, dictionary: &Table) -> Result<()> {
        let find = |names: &[&str]| names.iter().find_map(|name| dictionary.column(name));
        let needs = || {
            Error::file(&dictionary.path, "a dictionary is REDCap's, or has the columns id, text and optionally labels")
        };
        let (names, wording) = (find(&NAMES).ok_or_else(needs)?, find(&WORDING).ok_or_else(needs)?);
        let (choices, kinds, identifiers) =
            (find(&CHOICES), find(&["Field Type", "field_type"]), find(&["Identifier?", "identifier"]));
        for row in 0..dictionary.rows.len() {
            let cell =
                |column: Option<&'_ Column>| column.map(|column| column.cell(row).text.to_string()).unwrap_or_default();
            let name = cell(Some(names));
            // REDCap writes a checkbox field as one column for each box.
            let described = |column: &&mut Column| column.name.split("___").next() == Some(&name) || column.id == name;
            for column in self.columns.iter_mut().filter(described) {
                column.wording = Some(without_tags(&cell(Some(wording)))).filter(|text| !text.is_empty());
                column.unfit = match cell(kinds).as_str() {
                    _ if cell(identifiers) == "y" => Some("a personal detail"),
                    "notes" | "file" => Some("free text"),
                    "calc" => Some("calculated from other answers"),
                    "checkbox" => Some("one box of a multiple choice"),
                    _ => None,
                };
                column.labels = match cell(kinds).as_str() {
                    "yesno" => labels("0, No | 1, Yes"),
                    "truefalse" => labels("0, False | 1, True"),
                    "radio" | "dropdown" | "" => labels(&cell(choices)),
                    _ => Vec::new(),
                };
            }
        }
        Ok(())
    }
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

/// REDCap's editor saves labels as HTML.
fn without_tags(html: &str) -> String {
    static TAG: std::sync::LazyLock<regex::Regex> =
        std::sync::LazyLock::new(|| regex::Regex::new("</?[a-zA-Z][^>]*>|&nbsp;").expect("the pattern is valid"));
    TAG.replace_all(html, " ").split_whitespace().collect::<Vec<_>>().join(" ")
}
