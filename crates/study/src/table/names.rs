//! Ids and wording from headings.

use super::{Column, Malformed, Table, Unfit, words};
use crate::error::{Error, Result, quoted};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::LazyLock;

/// A longer heading with no spaces is a sentence, as in Chinese.
const MAX_CODE_BYTES: usize = 64;
const SHORT_ID_WORDS: usize = 5;
const LONG_ID_WORDS: usize = 9;
const MAX_ID_CHARACTERS: usize = 48;

/// The ids that a panel or a researcher knows a person by.
pub(crate) const PERSON_IDS: &str = "^(respondent|response|resp|case|record|participant|subject|user|person|worker|panel|panelist|prolific) ?(p?id|no|number)$\
    |^(id|idno|uu?id|rid)$";

impl Table {
    /// The column that identifies each respondent, a panel's id before the survey tool's own.
    pub fn participant_column(&self) -> Option<&Column> {
        // Among pollsters `pid` is as often party identification, so it is not in the list of sure ids.
        static PERSON: LazyLock<Regex> = LazyLock::new(|| words::pattern(&format!("{PERSON_IDS}|^pid$")));
        static TOOLS_OWN: LazyLock<Regex> = LazyLock::new(|| words::pattern("^(response|record) ?id$"));
        let is_id = |column: &&Column| column.is_named(&PERSON) && 2 * column.values().count() > self.rows.len();
        self.columns.iter().filter(is_id).min_by_key(|column| column.is_named(&TOOLS_OWN))
    }
}

/// Gives each column an id, and splits wording from headings that are sentences.
pub(super) fn name_columns(table: &mut Table, malformed: Malformed) -> Result<()> {
    let mut candidates = Vec::new();
    for (place, column) in table.columns.iter_mut().enumerate() {
        if column.name.is_empty() {
            column.name = format!("column {}", place + 1);
            column.unfit = Some(Unfit::NoHeading);
        }
        let name = column.name.clone();
        let heading = Heading::split(&name);
        read_wording(column, heading.sentence);
        candidates.push(heading.ids());
    }
    // Each column takes the shortest of its ids that no other could take.
    let mut claims = FxHashMap::<&String, usize>::default();
    for id in candidates.iter().flat_map(|ids| ids.iter().collect::<FxHashSet<_>>()) {
        *claims.entry(id).or_default() += 1;
    }
    let mut uses = FxHashMap::<&String, usize>::default();
    for (column, ids) in table.columns.iter_mut().zip(&candidates) {
        let id = ids.iter().find(|id| claims[id] == 1).unwrap_or(&ids[ids.len() - 1]);
        let count = uses.entry(id).and_modify(|count| *count += 1).or_insert(1);
        // Forms repeat headings such as "Comments", but two columns of codes could not be told apart.
        if *count > 1 && column.wording.is_none() && holds_codes(column) && malformed == Malformed::Refuse {
            return Err(Error::file(
                &table.path,
                format!("two columns are named {}; rename one", quoted(&column.name)),
            ));
        }
        // A second `Q1` cannot be `Q1_2` if a grid's row is.
        while *count > 1 && claims.contains_key(&format!("{id}_{count}")) {
            *count += 1;
        }
        column.id = if *count == 1 { id.clone() } else { format!("{id}_{count}") };
    }
    Ok(())
}

fn holds_codes(column: &Column) -> bool {
    let numbers: usize = column.answers().filter(|level| level.number.is_some()).map(|level| level.count).sum();
    2 * numbers > column.answers().map(|level| level.count).sum() && words::plain(&column.name) != "other"
}

fn read_wording(column: &mut Column, sentence: Option<&str>) {
    let mut wording = column.wording.take();
    if let (None, Some(sentence)) = (&wording, sentence) {
        // REDCap writes a tick box as "Question (choice=Answer)".
        let tick_box = sentence.strip_suffix(')').and_then(|sentence| sentence.split_once("(choice="));
        column.is_tick_box |= tick_box.is_some();
        let parts = tick_box.or(bracketed(sentence));
        column.row_wording = parts.map(|(_, row)| words::without_tags(row)).filter(|row| !row.is_empty());
        wording = Some(parts.map_or(sentence.into(), |(stem, row)| format!("{stem} {row}")));
    }
    column.is_tick_box |= column.name.contains("___");
    let wording = wording.map(|text| words::without_tags(&text).replace(" - Selected Choice", ""));
    column.wording = wording.filter(|text| !text.is_empty());
    // LimeSurvey heads an equation's column with the equation.
    if column.names().any(|name| name.starts_with('{') && name.ends_with('}') && name.matches('{').count() == 1) {
        column.unfit = Some(Unfit::Calculated);
    }
}

/// The two parts of "Question [Row]".
fn bracketed(text: &str) -> Option<(&str, &str)> {
    text.strip_suffix(']')?.rsplit_once('[')
}

/// An id made of the first words of a text.
pub(crate) fn slug(text: &str, most_words: usize) -> String {
    const MAX_WORD_CHARACTERS: usize = 20;
    let plain = words::plain(text);
    let words: Vec<String> =
        plain.split(' ').take(most_words).map(|word| word.chars().take(MAX_WORD_CHARACTERS).collect()).collect();
    words.join("_").chars().take(MAX_ID_CHARACTERS).collect()
}

/// A heading is a code, a sentence, or as LimeSurvey can write it, "code. sentence".
struct Heading<'a> {
    code: Option<&'a str>,
    sentence: Option<&'a str>,
}

impl<'a> Heading<'a> {
    fn split(heading: &'a str) -> Self {
        let is_code = |text: &str| {
            (1..=MAX_CODE_BYTES).contains(&text.len()) && !text.contains(char::is_whitespace) && !text.ends_with('?')
        };
        let is_numbered = |code: &str| code.contains(|c: char| c.is_ascii_digit() || c == '[');
        match heading.split_once(". ") {
            Some((code, sentence)) if is_code(code) && is_numbered(code) && code.starts_with(char::is_alphabetic) => {
                Self { code: Some(code), sentence: Some(sentence) }
            }
            _ if is_code(heading) => Self { code: Some(heading), sentence: None },
            _ => Self { code: None, sentence: Some(heading) },
        }
    }

    /// The ids that the column could have, the best first.
    fn ids(&self) -> Vec<String> {
        let Some(code) = self.code else {
            let sentence = self.sentence.unwrap_or_default();
            let row = bracketed(sentence).map(|(_, row)| row).filter(|row| !row.trim().is_empty()).unwrap_or(sentence);
            let short = slug(row, SHORT_ID_WORDS);
            let digest = &askfew_engine::id_of(sentence)[..4];
            return vec![short.clone(), slug(row, LONG_ID_WORDS), format!("{short}_{digest}")];
        };
        match bracketed(code) {
            // LimeSurvey's own SQ001 says nothing, but a name that the author gave a row does.
            Some((stem, row)) if !row.starts_with("SQ") && row.starts_with(char::is_alphabetic) => {
                vec![row.into(), format!("{stem}_{row}")]
            }
            Some((stem, row)) => vec![format!("{stem}_{row}")],
            None => vec![code.into()],
        }
    }
}
