use super::words;
use crate::survey::Value;

/// Survey columns repeat a few values, so each value is kept and understood once, as a level.
#[derive(Debug, Default)]
pub struct Column {
    /// The heading as the file has it.
    pub name: String,
    /// A short, unique name that does not depend on the order of the columns.
    pub id: String,
    pub wording: Option<String>,
    /// The end of the wording, where the heading sets it apart as a grid's row or a tick box.
    pub row_wording: Option<String>,
    /// Qualtrics's own name for the column, such as `QID3_2`.
    pub import_id: Option<String>,
    /// The labels that the file or its dictionary gives to codes.
    pub labels: Vec<(f64, String)>,
    /// The labels of the codes that the file declares missing.
    pub missing_labels: Vec<(f64, String)>,
    pub measure: Option<Measure>,
    /// Why the file itself says that this is no question, if it does.
    pub unfit: Option<Unfit>,
    /// Whether the file says that this is one box of a select-all question.
    pub is_tick_box: bool,
    /// Whether the file says that this was recorded about the respondent, and not asked.
    pub is_embedded_data: bool,
    /// The first is the blank.
    pub levels: Vec<Level>,
    /// Each row's level.
    pub cells: Vec<u32>,
}

#[derive(Debug, Clone, Default)]
pub struct Level {
    pub text: Box<str>,
    pub number: Option<f64>,
    pub count: usize,
    pub is_declared_missing: bool,
}

/// SPSS's level of measurement.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Nominal,
    Ordinal,
}

/// Why a column is no question.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unfit {
    Empty,
    NoHeading,
    Id,
    IdOrDuration,
    Date,
    Personal,
    FreeText,
    Calculated,
    Paradata,
    EmbeddedData,
    AttentionCheck,
    Constant,
    TooLarge,
    TooManyCategories,
    NotChosen,
    NotInQuestionnaire,
    OtherText,
    Names,
}

impl Unfit {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Empty => "empty",
            Self::NoHeading => "it has no heading",
            Self::Id => "an id",
            Self::IdOrDuration => "an id or a duration",
            Self::Date => "a date or duration",
            Self::Personal => "a personal detail",
            Self::FreeText => "free text",
            Self::Calculated => "calculated from other answers",
            Self::Paradata => "about the response, not an answer",
            Self::EmbeddedData => "embedded data, not an answer",
            Self::AttentionCheck => "an attention check",
            Self::Constant => "everyone gave the same answer",
            Self::TooLarge => "numbers too large for a rating",
            Self::TooManyCategories => "too many categories",
            Self::NotChosen => "not chosen",
            Self::NotInQuestionnaire => "not in the questionnaire",
            Self::OtherText => "what was typed beside \"Other\", which its question now asks for",
            Self::Names => "it may hold people's names",
        }
    }
}

impl Level {
    /// The number, or the code inside a label such as "4 - Agree".
    pub fn code(&self) -> Option<f64> {
        self.number.or_else(|| Some(words::embedded_code(&self.text)?.0))
    }

    /// The value as an id. pandas writes 7 as "7.0" in a column that has a blank.
    pub fn as_id(&self) -> &str {
        self.text.strip_suffix(".0").filter(|_| self.number.is_some()).unwrap_or(&self.text)
    }

    /// The value as survey.toml would list it.
    pub fn value(&self) -> Value {
        self.number.map_or_else(|| Value::Text(self.text.to_string()), Value::Number)
    }
}

impl Column {
    pub fn cell(&self, row: usize) -> &Level {
        &self.levels[self.cells[row] as usize]
    }

    pub fn is_blank(&self, row: usize) -> bool {
        self.cells[row] == 0
    }

    /// The first row that holds the level at this place.
    pub fn first_row(&self, level: usize) -> usize {
        self.cells.iter().position(|&cell| cell as usize == level).unwrap_or(0)
    }

    pub fn blanks(&self) -> usize {
        self.levels[0].count
    }

    /// The values that occur, less the blank.
    pub fn values(&self) -> impl Iterator<Item = &Level> {
        self.levels.iter().skip(1).filter(|level| level.count > 0)
    }

    /// The values that occur and are answers.
    pub fn answers(&self) -> impl Iterator<Item = &Level> {
        self.values().filter(|level| !self.is_missing(level))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        [Some(&self.id), Some(&self.name), self.wording.as_ref()].into_iter().flatten().map(String::as_str)
    }

    /// Whether a pattern of plain words matches its id, heading or wording.
    pub(crate) fn is_named(&self, pattern: &regex::Regex) -> bool {
        self.names().any(|name| pattern.is_match(&words::plain(name)) || pattern.is_match(&words::spaced(name)))
    }

    pub fn label(&self, code: f64) -> Option<&str> {
        let mut labels = self.labels.iter().chain(&self.missing_labels);
        labels.find(|(other, _)| *other == code).map(|(_, label)| label.as_str())
    }

    /// What a value says in words: the label of its code, the words beside its code, or else its text.
    pub fn words_for<'a>(&'a self, level: &'a Level) -> Option<&'a str> {
        match level.number {
            Some(code) => self.label(code).filter(|label| !label.is_empty()),
            None => {
                let beside = words::embedded_code(&level.text).map(|(_, words)| words);
                Some(beside.filter(|words| !words.is_empty()).unwrap_or(&level.text))
            }
        }
    }

    /// Whether the file, the value or the label of its code says that there is no answer.
    pub fn is_missing(&self, level: &Level) -> bool {
        level.is_declared_missing || (self.words_for(level).is_some_and(words::means_missing) && !self.is_symbol(level))
    }

    /// Whether an answer in a tick box's column is a tick. Tools write 1, "Selected", or the option's own words.
    pub fn is_tick(&self, level: &Level) -> bool {
        match self.words_for(level) {
            Some(words) => !words::means_unticked(words) || self.is_own_wording(level),
            None => level.number.is_some_and(|number| number > 0.0),
        }
    }

    /// An option's own words may start with "Not", but then its column holds nothing else.
    fn is_own_wording(&self, level: &Level) -> bool {
        let is_stock = ["not selected", "not checked", "not mentioned"].contains(&words::plain(&level.text).as_str());
        level.text.contains(' ') && !is_stock && self.values().count() == 1
    }

    /// A dash is a point of a scale that has a plus. Among codes of places, `NA` is North America or Namibia.
    fn is_symbol(&self, level: &Level) -> bool {
        let others = || self.values().filter(|other| other.text != level.text).map(|other| &*other.text);
        let is_two_letters = |text: &str| text.len() == 2 && text.bytes().all(|byte| byte.is_ascii_uppercase());
        match &*level.text {
            "-" | "--" | "---" | "–" => others().any(|text| text == "+" || text == "++"),
            "NA" => {
                let beside = |codes: &[&str]| others().filter(|text| codes.contains(text)).count();
                let is_among_codes = others().filter(|text| is_two_letters(text)).count() > 1;
                (is_among_codes && beside(&["EU", "AS", "AF", "OC", "ZA"]) > 0)
                    || beside(&["EMEA", "APAC", "LATAM"]) > 0
            }
            _ => false,
        }
    }
}
