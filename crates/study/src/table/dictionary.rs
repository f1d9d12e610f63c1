//! Wording and labels from a second table: REDCap's data dictionary, or one of `id`, `text` and `labels`.

use super::words::{self, without_tags};
use super::{Column, Table, Unfit};
use crate::error::{Error, Result};

/// Each column's heading in REDCap's download, in its API, and in a plain dictionary.
const NAMES: [&str; 3] = ["Variable / Field Name", "field_name", "id"];
const WORDING: [&str; 3] = ["Field Label", "field_label", "text"];
const CHOICES: [&str; 3] = ["Choices, Calculations, OR Slider Labels", "select_choices_or_calculations", "labels"];
const KINDS: [&str; 2] = ["Field Type", "field_type"];
const IDENTIFIERS: [&str; 2] = ["Identifier?", "identifier"];
/// A column with more distinct values holds no labels, and is not searched for any.
const MAX_LABELLED_LEVELS: usize = 1000;

pub fn starts_as_redcap_dictionary(start: &[u8]) -> bool {
    NAMES[..2].iter().any(|name| String::from_utf8_lossy(start).contains(name))
}

struct Field {
    name: String,
    wording: String,
    plain_wording: String,
    labels: Vec<(f64, String)>,
    unfit: Option<Unfit>,
    is_select_all: bool,
}

impl Table {
    /// Whether the dictionary has a field for most of the columns.
    pub fn is_described_by(&self, dictionary: &Table) -> bool {
        let fields = fields(dictionary).unwrap_or_default();
        self.columns.iter().filter(|column| field_of(&fields, column).is_some()).count() * 2 > self.columns.len()
    }

    pub fn describe(&mut self, dictionary: &Table) -> Result<()> {
        let fields = fields(dictionary)?;
        for column in &mut self.columns {
            match field_of(&fields, column) {
                Some(field) if field.is_select_all => describe_tick_box(column, field),
                Some(field) => describe(column, field),
                None => {}
            }
        }
        Ok(())
    }
}

fn describe(column: &mut Column, field: &Field) {
    column.unfit = column.unfit.or(field.unfit);
    if !field.wording.is_empty() {
        column.wording = Some(field.wording.clone());
        column.row_wording = None;
    }
    if field.labels.is_empty() {
        return;
    }
    column.labels = field.labels.clone();
    // An export of labels gets its codes back.
    let labels: Vec<_> = field.labels.iter().map(|(_, label)| label.as_str()).collect();
    let labels = words::Labels::new(&labels);
    for level in column.levels.iter_mut().skip(1).take(MAX_LABELLED_LEVELS) {
        level.number = level.number.or_else(|| Some(field.labels[labels.find(&level.text)?].0));
    }
}

/// REDCap names the column of the box with code 2 `field___2`.
fn describe_tick_box(column: &mut Column, field: &Field) {
    column.is_tick_box = true;
    let code = column.name.split_once("___").and_then(|(_, code)| code.replace('_', "-").parse::<f64>().ok());
    if let Some((_, label)) = field.labels.iter().find(|(other, _)| Some(*other) == code) {
        column.wording = Some(format!("{} {label}", field.wording));
        column.row_wording = Some(label.clone());
    }
}

/// REDCap heads a column with its field's name or its wording.
fn field_of<'a>(fields: &'a [Field], column: &Column) -> Option<&'a Field> {
    let name = column.name.split("___").next().unwrap_or_default();
    let wording = words::plain(column.name.split("(choice=").next().unwrap_or_default());
    let by_name = fields.iter().find(|field| field.name == name || field.name == column.id);
    by_name.or_else(|| fields.iter().find(|field| field.plain_wording == wording))
}

fn fields(dictionary: &Table) -> Result<Vec<Field>> {
    let find = |names: &[&str]| names.iter().find_map(|name| dictionary.column(name));
    let (Some(names), Some(wordings)) = (find(&NAMES), find(&WORDING)) else {
        let cause = "a dictionary is a Qualtrics .qsf, an XLSForm, REDCap's, or a table of id, text and labels";
        return Err(Error::file(&dictionary.path, cause));
    };
    let choices = find(&CHOICES);
    let kinds = find(&KINDS);
    let identifiers = find(&IDENTIFIERS);
    let field = |row: usize| {
        let cell = |column: Option<&Column>| column.map(|column| column.cell(row).text.to_string()).unwrap_or_default();
        let kind = cell(kinds);
        let wording = without_tags(&cell(Some(wordings)));
        let unfit = match kind.as_str() {
            "" => None,
            "text" if row == 0 => Some(Unfit::Id),
            _ if cell(identifiers).eq_ignore_ascii_case("y") => Some(Unfit::Personal),
            "notes" | "file" => Some(Unfit::FreeText),
            "calc" => Some(Unfit::Calculated),
            _ => None,
        };
        let labels = match kind.as_str() {
            "yesno" => labels("0, No | 1, Yes"),
            "truefalse" => labels("0, False | 1, True"),
            "radio" | "dropdown" | "checkbox" | "" => labels(&cell(choices)),
            _ => Vec::new(),
        };
        let plain_wording = words::plain(&wording);
        Field { name: cell(Some(names)), plain_wording, wording, labels, unfit, is_select_all: kind == "checkbox" }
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
