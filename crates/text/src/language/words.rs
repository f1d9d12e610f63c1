//! Words, their stems and their opposites, and tidying text.

use regex::Regex;
use rust_stemmers::{Algorithm, Stemmer};
use std::collections::HashSet;
use std::sync::LazyLock;

/// Fewer capitals than this, with no small letters, are taken for an acronym and not for shouting.
const FEWEST_SHOUTED_LETTERS: usize = 6;

/// Embeddings put opposites close together, since they turn up in the same places.
const OPPOSITES: &[(&str, &str)] = &[
    (
        "more high higher raise raised rise rising rose increase up expand grow growing grew hike doubled",
        "less fewer low lower lowered cut fall falling fell decrease reduce down shrink drop halved",
    ),
    ("for pro support allow legalize legalise approve fund", "against anti oppose ban block reject defund"),
    ("men man male boy father mens", "women woman female girl mother womens"),
    ("left liberal democrat democratic", "right conservative republican"),
    ("public", "private"),
    ("young youth child children", "old elderly elder senior adult"),
    ("rich wealthy", "poor"),
    ("urban", "rural"),
    ("black", "white"),
    ("before", "after"),
    ("last", "next"),
    ("won win", "lost lose"),
    ("open", "close"),
    ("minimum", "maximum"),
    ("import", "export"),
    ("inflation", "deflation"),
    ("immigration", "emigration"),
];

const NEGATING_PREFIXES: [&str; 8] = ["un", "in", "im", "il", "ir", "dis", "non", "anti"];

/// So are places and faiths that share the news. No two of these are the same.
static RIVALS: LazyLock<WordList> = LazyLock::new(|| {
    WordList::new(
        "afghanistan africa asia australia bangladesh belarus brazil canada china colombia cuba egypt europe france \
         germany greece haiti india iran iraq ireland israel italy japan korea lebanon libya mexico nigeria pakistan \
         palestine poland russia scotland serbia somalia spain sudan syria taiwan turkey ukraine venezuela wales yemen \
         israelis palestinians russians ukrainians christians hindus jews muslims catholics protestants",
    )
});

/// A word and where it is in its text.
#[derive(Debug, Clone)]
pub struct Word {
    /// In lower case, without apostrophes.
    pub plain: String,
    pub start: usize,
    pub end: usize,
}

pub struct WordList(HashSet<&'static str>);

impl WordList {
    pub fn new(words: &'static str) -> Self {
        Self(words.split_whitespace().collect())
    }

    pub fn has(&self, word: &Word) -> bool {
        self.0.contains(word.plain.as_str())
    }

    /// Whether a word is one of these with "-ing".
    pub fn has_verb_of(&self, word: &Word) -> bool {
        word.plain
            .strip_suffix("ing")
            .is_some_and(|root| self.0.contains(root) || self.0.contains(&*format!("{root}e")))
    }
}

pub fn words(text: &str) -> Vec<Word> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let decimal = r"\d+(?:[.,]\d+)+";
        let french_elision = r"(?i:[cdjlmns]|qu)['’]";
        let word = r"[\w--_]+(?:['’&][\w--_]+)*";
        Regex::new(&format!("{decimal}|{french_elision}|{word}")).expect("the pattern is constant")
    });
    let word = |found: regex::Match| Word {
        plain: found.as_str().to_lowercase().replace(['\'', '’', ','], ""),
        start: found.start(),
        end: found.end(),
    };
    WORD.find_iter(text).map(word).collect()
}

/// Whether only a space, a hyphen or the like stands between two words of a text.
pub fn flows(text: &str, left: &Word, right: &Word) -> bool {
    matches!(&text[left.end..right.start], "" | " " | "-" | "' " | "’ " | " & " | "+ ")
}

impl Word {
    /// Joins "taxation" to "taxes", but also "parking" to "parks".
    pub fn stem(&self) -> String {
        stem(&self.plain)
    }

    /// A form that a noun shares with its plural and little else. It need not be a word.
    pub fn singular(&self) -> &str {
        let word = self.plain.as_str();
        let endings = ["ies", "es", "s", "e", "y"];
        let shortened = endings.iter().filter_map(|ending| word.strip_suffix(ending));
        let mut stems = shortened.filter(|stem| stem.len() >= 3 && !word.ends_with("ss"));
        stems.next().unwrap_or(word)
    }
}

fn stem(word: &str) -> String {
    Stemmer::create(Algorithm::English).stem(word).into_owned()
}

/// Whether one text has a word whose opposite the other has instead.
pub fn opposed(a: &[Word], b: &[Word]) -> bool {
    static STEMMED: LazyLock<Vec<[HashSet<String>; 2]>> = LazyLock::new(|| {
        OPPOSITES.iter().map(|&(up, down)| [up, down].map(|words| words.split(' ').map(stem).collect())).collect()
    });
    fn unshared<'a>(own: &'a [Word], others: &[Word]) -> Vec<(&'a Word, String)> {
        let others: HashSet<_> = others.iter().map(Word::stem).collect();
        own.iter().map(|word| (word, word.stem())).filter(|(_, stem)| !others.contains(stem)).collect()
    }
    let one_way = |own: &[(&Word, String)], others: &[(&Word, String)]| {
        let has = |words: &[(&Word, String)], stems: &HashSet<String>| words.iter().any(|word| stems.contains(&word.1));
        let has_rival = |words: &[(&Word, String)]| words.iter().any(|(word, _)| RIVALS.has(word));
        let is_negated_there = |(word, _): &(&Word, String)| {
            let roots = NEGATING_PREFIXES.iter().filter_map(|prefix| word.plain.strip_prefix(prefix));
            roots.filter(|root| root.len() > 3).any(|root| others.iter().any(|other| other.1 == stem(root)))
        };
        STEMMED.iter().any(|[up, down]| has(own, up) && has(others, down))
            || (has_rival(own) && has_rival(others))
            || own.iter().any(is_negated_there)
    };
    let only_in_a = unshared(a, b);
    let only_in_b = unshared(b, a);
    one_way(&only_in_a, &only_in_b) || one_way(&only_in_b, &only_in_a)
}

/// One line, free of control characters and of those that hide or reorder text.
pub fn tidy(text: &str) -> String {
    let hidden = |c: &char| matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    let lines = text.lines().map(|line| {
        let shown: String = line.chars().filter(|c| !hidden(c)).map(|c| if c.is_control() { ' ' } else { c }).collect();
        shown.split_whitespace().collect::<Vec<_>>().join(" ")
    });
    lines.filter(|line| !line.is_empty()).fold(String::new(), |all, line| match all.chars().last() {
        None => line,
        Some(last) => format!("{all}{} {line}", if last.is_alphanumeric() { "." } else { "" }),
    })
}

/// In lower case, if it was all in capitals.
pub fn unshouted(text: &str) -> String {
    let capitals = text.chars().filter(|letter| letter.is_uppercase()).count();
    if capitals >= FEWEST_SHOUTED_LETTERS && !text.contains(char::is_lowercase) {
        let pronoun = |word: &str| word == "i" || word.starts_with("i'") || word.starts_with("i’");
        let lowered = text.to_lowercase();
        let words = lowered.split(' ').map(|word| if pronoun(word) { capitalised(word) } else { word.into() });
        words.collect::<Vec<_>>().join(" ")
    } else {
        text.into()
    }
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// Starts with a capital, and stops shouting.
pub fn sentence_case(text: &str) -> String {
    let quiet = unshouted(text);
    if quiet == text { capitalised(text) } else { quiet.split(". ").map(capitalised).collect::<Vec<_>>().join(". ") }
}

pub fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        None => text.into(),
        Some((end, _)) => format!("{}…", text[..end].rsplit_once(' ').map_or(&text[..end], |(whole, _)| whole)),
    }
}
