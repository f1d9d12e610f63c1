//! An XLSForm's sheets, and the languages that their headings name.

use crate::table::Table;
use crate::table::words::pattern;
use regex::Regex;
use std::sync::LazyLock;

const MAX_TITLE_ROWS: usize = 10;

/// Languages that forms name without a tag.
const LANGUAGES: [(&str, &str); 20] = [
    ("english", "en"),
    ("spanish español", "es"),
    ("french français", "fr"),
    ("german deutsch", "de"),
    ("portuguese português", "pt"),
    ("arabic العربية", "ar"),
    ("chinese 中文", "zh"),
    ("hindi", "hi"),
    ("swahili kiswahili", "sw"),
    ("russian русский", "ru"),
    ("ukrainian українська", "uk"),
    ("dutch nederlands", "nl"),
    ("italian italiano", "it"),
    ("japanese 日本語", "ja"),
    ("bengali bangla", "bn"),
    ("amharic", "am"),
    ("indonesian", "id"),
    ("turkish türkçe", "tr"),
    ("urdu", "ur"),
    ("somali", "so"),
];

/// The tag of a language that is named as in "English (en)", "english" or "en".
pub(super) fn language_tag(name: &str) -> Option<String> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|\()([a-z]{2,3}(?:-[A-Za-z0-9]{2,8})*)\)?$"));
    let lower = name.to_lowercase();
    let by_name = LANGUAGES.iter().find(|(names, _)| names.split(' ').any(|known| known == lower)).map(|(_, tag)| *tag);
    by_name.or_else(|| Some(TAG.captures(name)?.get(1)?.as_str())).map(String::from)
}

/// A heading such as `label::English (en)`.
pub(super) struct Heading {
    /// In lower case, with underscores for spaces.
    pub field: String,
    /// Empty for the form's default.
    pub language: String,
}

impl Heading {
    fn parse(heading: &str) -> Self {
        let heading =
            ["media::", "bind::", "body::"].iter().find_map(|prefix| heading.strip_prefix(prefix)).unwrap_or(heading);
        let (field, language) = heading.split_once("::").or(heading.split_once(':')).unwrap_or((heading, ""));
        let field = match field.trim().to_lowercase().replace(' ', "_").as_str() {
            "relevance" => "relevant".into(),
            "value" => "name".into(),
            "caption" => "label".into(),
            "readonly" => "read_only".into(),
            other => other.into(),
        };
        Self { field, language: language.trim().into() }
    }
}

#[derive(Default)]
pub(super) struct Sheet {
    cells: Table,
    /// The row of the headings.
    header: usize,
    pub headings: Vec<Heading>,
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    sheet: &'a Sheet,
    place: usize,
}

impl Sheet {
    /// Every sheet of a form has a column `name`, but for the settings. A title may stand above it.
    pub fn new(cells: Table) -> Self {
        let headings_in = |row: usize| cells.columns.iter().map(move |column| Heading::parse(&column.cell(row).text));
        let is_header = |&row: &usize| headings_in(row).any(|heading| heading.field == "name");
        let header = (0..cells.rows.len().min(MAX_TITLE_ROWS)).find(is_header).unwrap_or(0);
        Self { headings: headings_in(header).collect(), header, cells }
    }

    pub fn has(&self, field: &str) -> bool {
        self.headings.iter().any(|heading| heading.field == field)
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (self.header + 1..self.cells.rows.len()).map(|place| Row { sheet: self, place })
    }
}

impl<'a> Row<'a> {
    /// As a spreadsheet shows it.
    pub fn number(self) -> u32 {
        self.sheet.cells.rows[self.place]
    }

    pub fn get_where(self, is_wanted: impl Fn(&Heading) -> bool) -> &'a str {
        let columns =
            self.sheet.headings.iter().zip(&self.sheet.cells.columns).filter(|(heading, _)| is_wanted(heading));
        columns.map(|(_, column)| &*column.cell(self.place).text).find(|text| !text.is_empty()).unwrap_or_default()
    }

    /// The field in any language. Empty if it is blank or absent.
    pub fn get(self, field: &str) -> &'a str {
        self.get_where(|heading| heading.field == field)
    }

    pub fn is_yes(self, field: &str) -> bool {
        ["yes", "true", "true()"].contains(&self.get(field).to_lowercase().as_str())
    }
}
