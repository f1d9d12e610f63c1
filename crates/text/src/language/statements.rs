//! Dividing an answer into its statements, so that one which raises three issues counts towards each.
//!
//! A statement is only ever compared. It is never shown as an item, since a part can say the opposite of the whole.

use super::lexicon::Lexicon;
use super::words::{Word, words};
use regex::Regex;
use std::sync::LazyLock;

/// A sentence is a list if none of its pieces has more naming words than this.
const MOST_WORDS_IN_A_LIST_ENTRY: usize = 4;
/// Bounds the work on one answer.
const MOST_STATEMENTS: usize = 12;
/// A point after one of these, or after an initial, ends no sentence.
const ABBREVIATIONS: &str = "mr mrs ms dr st rd ave sen rep gov gen jr vs";

/// The sentences of a text, with their punctuation.
pub fn sentences(text: &str) -> Vec<&str> {
    let mut sentences = Vec::new();
    let mut start = 0;
    for pair in words(text).windows(2) {
        let gap = &text[pair[0].end..pair[1].start];
        let is_abbreviation =
            pair[0].plain.chars().count() == 1 || ABBREVIATIONS.split(' ').any(|short| short == pair[0].plain);
        if gap.contains(['!', '?', '。', '！', '？']) || (gap.contains('.') && !is_abbreviation) {
            let end = pair[0].end + gap.rfind(' ').unwrap_or(gap.len());
            sentences.push(text[start..end].trim());
            start = end;
        }
    }
    sentences.push(text[start..].trim());
    sentences
}

/// The pieces of a text between its commas, slashes and conjunctions.
pub fn list_entries<'a>(text: &'a str, lexicon: &Lexicon) -> Vec<&'a str> {
    let words = words(text);
    let is_separated =
        |before: &Word, after: &Word| text[before.end..after.start].contains([',', '/', '&', '、', '，']);
    let belong_together = |before: &Word, after: &Word| {
        !is_separated(before, after) && !lexicon.conjunctions.has(before) && !lexicon.conjunctions.has(after)
    };
    let entries = words.chunk_by(belong_together).filter(|entry| !lexicon.conjunctions.has(&entry[0]));
    entries.map(|entry| &text[entry[0].start..entry[entry.len() - 1].end]).collect()
}

/// An answer's sentences and numbered points, with any list divided into its entries.
pub fn statements<'a>(text: &'a str, lexicon: &Lexicon) -> Vec<&'a str> {
    static BREAK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"[;•；]| [-–—]+ |--+|(?:^|\s)\(?\d[).](?:\s|$)").expect("the pattern is constant")
    });
    let size = |piece: &str| words(piece).iter().filter(|word| lexicon.names_something(word)).count();
    let mut statements = Vec::new();
    for sentence in BREAK.split(text).flat_map(sentences) {
        let entries = list_entries(sentence, lexicon);
        if entries.len() > 1 && entries.iter().all(|entry| size(entry) <= MOST_WORDS_IN_A_LIST_ENTRY) {
            statements.extend(entries);
        } else {
            statements.push(sentence);
        }
    }
    statements.retain(|statement| words(statement).iter().any(|word| !lexicon.is_grammar(word)));
    statements.truncate(MOST_STATEMENTS);
    statements
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::lexicon::english;

    #[test]
    fn sentences_points_and_lists_are_divided() {
        let divided = |text| statements(text, english());
        assert_eq!(divided("Fix the roads, cut rents and hire nurses."), ["Fix the roads", "cut rents", "hire nurses"]);
        assert_eq!(divided("(1) Bins. (2) U.S. tolls rose 2.5%"), ["Bins.", "U.S. tolls rose 2.5%"]);
        let long = "When the river floods the lower village school in winter, parents drive for hours";
        assert_eq!(divided(long), [long]);
    }
}
