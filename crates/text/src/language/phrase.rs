//! Comparing two wordings by their words.

use super::lexicon::Lexicon;
use super::topic::MOST_WORDS;
use super::words::{Word, opposed, words};
use std::ops::Range;

/// In shorter words one letter makes another word.
const FEWEST_LETTERS_FOR_A_SLIP: usize = 5;
/// With no vocabulary to say which spelling is a word, only long words are taken for slips.
const FEWEST_LETTERS_WITHOUT_A_VOCABULARY: usize = 8;
const FEWEST_LETTERS_FOR_TWO_SLIPS: usize = 9;

/// A wording prepared for comparing.
#[derive(Clone)]
pub struct Phrase {
    pub lexicon: &'static Lexicon,
    all: Vec<Word>,
    /// The words that are not grammar.
    content: Vec<Word>,
    stems: Vec<String>,
}

/// What phrases share if they have the same words, in any order or number.
fn key_of(words: &[Word]) -> String {
    let mut singulars: Vec<_> = words.iter().map(Word::singular).collect();
    singulars.sort_unstable();
    singulars.join(" ")
}

impl Phrase {
    pub fn new(text: &str, lexicon: &'static Lexicon) -> Self {
        let all = words(text);
        let mut content: Vec<_> = all.iter().filter(|word| !lexicon.is_grammar(word)).cloned().collect();
        if content.is_empty() {
            content = all.clone();
        }
        Self { lexicon, all, stems: content.iter().map(Word::stem).collect(), content }
    }

    pub fn content(&self) -> &[Word] {
        &self.content
    }

    pub fn key(&self) -> String {
        key_of(&self.content)
    }

    /// The key of each short run of content words, with its place among them. A topic that has one of these keys
    /// is named in this phrase.
    pub fn runs(&self) -> impl Iterator<Item = (String, Range<usize>)> {
        let count = self.content.len();
        let places =
            (0..count).flat_map(move |start| (start + 1..=count.min(start + MOST_WORDS)).map(move |end| start..end));
        places.map(|place| (key_of(&self.content[place.clone()]), place))
    }

    /// The content words with no spaces, so that "child care" is "childcare".
    fn joined(&self) -> String {
        self.content.iter().map(|word| word.plain.as_str()).collect()
    }

    /// The letters, and the letters less each one. Two phrases that are one slip apart share one of these.
    pub fn spellings(&self) -> Vec<String> {
        let joined = self.joined();
        let less_one = joined.char_indices().filter(|(_, letter)| letter.is_alphabetic());
        let less_one = less_one.map(|(at, letter)| [&joined[..at], &joined[at + letter.len_utf8()..]].concat());
        let has_number = joined.contains(char::is_numeric);
        less_one.filter(|_| !has_number).chain([joined.clone()]).collect()
    }

    /// The words that the other phrase lacks.
    pub fn apart<'a>(&'a self, other: &Self) -> Vec<&'a str> {
        let own = self.content.iter().zip(&self.stems).filter(|(_, stem)| !other.stems.contains(stem));
        own.map(|(word, _)| word.plain.as_str()).collect()
    }

    /// The same words, whatever their case, order, spacing or number.
    pub fn reads_as(&self, other: &Self) -> bool {
        self.joined() == other.joined() || (self.shares_stems(other) && self.key() == other.key())
    }

    /// Whether the stems agree. That is not enough by itself: "communism" and "community" share one.
    pub fn shares_stems(&self, other: &Self) -> bool {
        self.apart(other).is_empty() && other.apart(self).is_empty()
    }

    /// Whether the two differ by a slip of the finger. Two real words, such as "Iran" and "Iraq", never do.
    pub fn misspells(&self, other: &Self, is_word: &dyn Fn(&str) -> Option<bool>) -> bool {
        fn spelt_apart<'a>(one: &'a Phrase, other: &Phrase) -> Vec<&'a str> {
            let differs = |word: &&Word| other.content.iter().all(|known| known.singular() != word.singular());
            one.content.iter().filter(differs).map(|word| word.plain.as_str()).collect()
        }
        let own_words = spelt_apart(self, other);
        let other_words = spelt_apart(other, self);
        let own = own_words.concat();
        let others = other_words.concat();
        let slips = strsim::damerau_levenshtein(&own, &others);
        let length = own.chars().count().max(others.chars().count());
        let has_number = own.contains(char::is_numeric) || others.contains(char::is_numeric);
        if length < FEWEST_LETTERS_FOR_A_SLIP || own.chars().next() != others.chars().next() || has_number {
            return false;
        }
        let known: Option<Vec<bool>> = own_words.iter().chain(&other_words).map(|word| is_word(word)).collect();
        match known {
            Some(known) => {
                known.contains(&false) && (slips == 1 || (slips == 2 && length >= FEWEST_LETTERS_FOR_TWO_SLIPS))
            }
            None => slips == 1 && length >= FEWEST_LETTERS_WITHOUT_A_VOCABULARY,
        }
    }

    /// Whether one has a word whose opposite the other has instead, or they have different numbers.
    pub fn opposes(&self, other: &Self) -> bool {
        let has_own_number = |one: &Self, other| one.apart(other).iter().any(|word| word.contains(char::is_numeric));
        opposed(&self.all, &other.all) || (has_own_number(self, other) && has_own_number(other, self))
    }

    /// Whether the other phrase has each of this one's demands and judgements.
    pub fn stances_are_in(&self, other: &Self) -> bool {
        let mut stances = self.content.iter().zip(&self.stems).filter(|(word, _)| self.lexicon.stances.has(word));
        stances.all(|(_, stem)| other.stems.contains(stem))
    }

    /// Whether "not" stands just before these content words, which shows that they begin with a verb.
    pub fn forbids(&self, run: &Range<usize>) -> bool {
        let before = self.all.iter().rfind(|word| word.end <= self.content[run.start].start);
        run.len() > 1 && before.is_some_and(|word| matches!(word.plain.as_str(), "not" | "dont" | "never" | "shouldnt"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::lexicon::english;

    #[test]
    fn spelling_joins_phrases_and_meaning_parts_them() {
        let pair = |a, b| (Phrase::new(a, english()), Phrase::new(b, english()));
        for (a, b) in
            [pair("Child care", "childcare"), pair("Price of food", "food prices"), pair("the libraries", "Library")]
        {
            assert!(a.reads_as(&b));
        }
        let (a, b) = pair("Communism", "Community");
        assert!(!a.reads_as(&b));
        let (a, b) = pair("Public education", "public educaton");
        assert!(a.misspells(&b, &|_| None) && !a.misspells(&b, &|_| Some(true)));
        assert!(a.spellings().iter().any(|spelling| b.spellings().contains(spelling)));
        for (a, b) in [
            pair("Legal migration", "Illegal migration"),
            pair("Higher taxes", "Lower taxes"),
            pair("Route 9", "Route 12"),
            pair("Aid to India", "Aid to Pakistan"),
        ] {
            assert!(a.opposes(&b));
        }
    }
}
