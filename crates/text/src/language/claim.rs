//! Finding a claim's sentence in an answer, and the differences that keep two claims apart.

use super::lexicon::Lexicon;
use super::statements::sentences;
use super::words::{Word, WordList, opposed, sentence_case, words};
use regex::Regex;
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// A sentence in a script with no spaces needs this many letters to be a claim.
const FEWEST_UNSPACED_LETTERS: usize = 5;

static HEARSAY: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = "(?i)^(?:(?:i|we)(?:['’]ve| have)? (?:heard|read|think|believe|was told)(?: somewhere| online)?\
        (?: that)?|(?:someone|people|they) (?:said|say|told me)(?: that)?|apparently,?|supposedly,?) ";
    Regex::new(pattern).expect("the pattern is constant")
});

static OPINION: LazyLock<WordList> = LazyLock::new(|| {
    WordList::new(
        "should shouldnt must ought need needs deserve deserves best worst good bad great terrible awful horrible evil \
         stupid dumb corrupt crazy suck sucks hate love wonderful amazing disgusting useless liar liars wish hope",
    )
});

static DENIAL: LazyLock<WordList> =
    LazyLock::new(|| WordList::new("wrong lie lies nonsense rubbish fake myth hoax nope hardly joking kidding"));

/// The sentence that makes an answer's claim, whole but for any "I heard that". If there are several, or another
/// may take it back, the whole answer stands.
pub fn sentence(text: &str, lexicon: &Lexicon) -> Option<String> {
    let is_sentence = |text: &str| {
        let words = words(text);
        let unspaced = text.chars().filter(|&letter| letter > '\u{0e00}' && letter.is_alphabetic()).count();
        let is_subject_and_verb = words.len() == 2 && words[1].plain.ends_with("ed");
        words.len() >= 3 || is_subject_and_verb || unspaced >= FEWEST_UNSPACED_LETTERS
    };
    let may_matter = |text: &str| {
        is_sentence(text) || words(text).iter().any(|word| lexicon.negations.has(word) || DENIAL.has(word))
    };
    let weighty: Vec<_> = sentences(text).into_iter().filter(|sentence| may_matter(sentence)).collect();
    let claim = match weighty[..] {
        [only] if is_sentence(only) && !only.contains(" but ") => HEARSAY.replace(only, ""),
        _ => text.into(),
    };
    is_sentence(&claim).then(|| sentence_case(claim.trim_end_matches(['.', '!', ' '])))
}

/// Why a sentence may not be something that can be checked.
pub fn doubt(claim: &str) -> Option<&'static str> {
    if claim.ends_with('?') {
        Some("it is a question")
    } else {
        words(claim).iter().any(|word| OPINION.has(word)).then_some("it may be an opinion")
    }
}

/// What two sentences share if they differ only in articles, contractions, case and punctuation.
pub fn key(text: &str) -> String {
    let text = text.to_lowercase().replace('’', "'");
    let spelt_out = text.replace("can't", "cannot").replace("won't", "will not").replace("n't", " not");
    let words = words(&spelt_out).into_iter().map(|word| word.plain);
    let words = words.filter(|word| !matches!(word.as_str(), "a" | "an" | "the"));
    let signs = spelt_out.matches(['%', '$', '€', '£', '<', '>']).map(String::from);
    words.chain(signs).collect::<Vec<_>>().join(" ")
}

/// The numbers in a text, in thousandths and in order of size, whether in digits or in words.
fn numbers(words: &[Word]) -> Vec<u64> {
    const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve";
    const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
    let mut numbers: Vec<f64> = Vec::new();
    let mut follows_number = false;
    for word in words {
        let place = |list: &str| list.split(' ').position(|name| name == word.plain).map(|at| at as f64);
        let digits = word.plain.trim_end_matches(char::is_alphabetic);
        let value = digits.parse().ok().filter(|_| digits.starts_with(char::is_numeric));
        let value = value.or(place(SMALL)).or(place(TENS).map(|at| 20.0 + 10.0 * at));
        numbers.extend(value);
        let unit = match (&word.plain[digits.len()..], value.is_some() || follows_number) {
            ("hundred" | "hundreds", _) => Some(1e2),
            ("thousand" | "thousands", _) | ("k", true) => Some(1e3),
            ("million" | "millions", _) | ("m", true) => Some(1e6),
            ("billion" | "billions", _) | ("bn", true) => Some(1e9),
            ("trillion" | "trillions", _) => Some(1e12),
            _ => None,
        };
        match (unit, numbers.last_mut().filter(|_| value.is_some() || follows_number)) {
            (Some(unit), Some(last)) => *last *= unit,
            (unit, _) => numbers.extend(unit),
        }
        follows_number = value.is_some() || unit.is_some();
    }
    let mut numbers: Vec<_> = numbers.iter().map(|number| (number * 1e3).round() as u64).collect();
    numbers.sort();
    numbers
}

/// Whether two words trade places around a third, as in "A sued B" and "B sued A".
fn roles_swap(a: &[Word], b: &[Word], lexicon: &Lexicon) -> bool {
    let content =
        |words: &[Word]| words.iter().filter(|word| !lexicon.is_grammar(word)).map(Word::stem).collect::<Vec<_>>();
    let first = content(a);
    let second = content(b);
    let places: Vec<_> = first.iter().filter_map(|stem| second.iter().position(|other| other == stem)).collect();
    let swapped = (0..places.len()).any(|at| {
        places[..at].iter().any(|&place| place > places[at]) && places[at + 1..].iter().any(|&place| place < places[at])
    });
    let ends_verb = |word: &str| word.ends_with(['d', 'n', 't']) || matches!(word, "off" | "up" | "over" | "away");
    let passive = |words: &[Word]| words.windows(2).any(|pair| pair[1].plain == "by" && ends_verb(&pair[0].plain));
    // The same frame with its slots exchanged, as in "from 5 to 3" and "from 3 to 5".
    let stems = |words: &[Word]| words.iter().map(Word::stem).collect::<Vec<_>>();
    let x = stems(a);
    let y = stems(b);
    let moved: Vec<_> = (0..x.len().min(y.len())).filter(|&at| x[at] != y[at]).collect();
    let exchanged = matches!(moved[..], [i, j] if j > i + 1 && x[i] == y[j] && x[j] == y[i] && !matches!(x[j - 1].as_str(), "and" | "or"));
    exchanged || (swapped && passive(a) == passive(b))
}

/// Whether the two differ in a way that small models overlook.
pub fn differ(a: &str, b: &str, lexicon: &Lexicon) -> bool {
    let first = words(a);
    let second = words(b);
    let negations = |words: &[Word]| words.iter().filter(|word| lexicon.negations.has(word)).count() % 2;
    let lacks_name = |text: &str, own: &[Word], other: &[Word]| {
        let others: BTreeSet<_> = other.iter().map(Word::stem).collect();
        let named = |word: &&Word| text[word.start..].starts_with(char::is_uppercase) && !lexicon.is_grammar(word);
        own.iter().skip(1).filter(named).any(|name| !others.contains(&name.stem()))
    };
    let extent = |words: &[Word]| {
        let marks =
            ["all every always", "some sometimes", "most", "few", "only", "may might could", "will next tomorrow"];
        marks.map(|marks| words.iter().any(|word| marks.split(' ').any(|mark| mark == word.plain)))
    };
    negations(&first) != negations(&second)
        || numbers(&first) != numbers(&second)
        || extent(&first) != extent(&second)
        || opposed(&first, &second)
        || (lacks_name(a, &first, &second) && lacks_name(b, &second, &first))
        || roles_swap(&first, &second, lexicon)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::lexicon::english;

    #[test]
    fn a_claim_is_a_whole_sentence_that_nothing_takes_back() {
        let denied = "They say the dam is safe. Rubbish";
        assert_eq!(sentence(denied, english()).as_deref(), Some(denied));
        let found = sentence("Hmm. I heard that U.S. tolls rose 2.5% in May. Awful!", english());
        assert_eq!(found.as_deref(), Some("U.S. tolls rose 2.5% in May"));
        assert_eq!(sentence("Taxes", english()), None);
        assert_eq!(doubt("The mayor should resign"), Some("it may be an opinion"));
    }

    #[test]
    fn small_changes_of_meaning_keep_claims_apart() {
        for (a, b) in [
            ("The dam is safe", "The dam isn't safe"),
            ("The dam is safe", "The dam is unsafe"),
            ("The dam cost 3 million", "The dam cost 3 billion"),
            ("The city sued the county", "The county sued the city"),
            ("Fares went from 5 to 3", "Fares went from 3 to 5"),
            ("A plant closed in Ohio", "A plant closed in Iowa"),
            ("All wells are dry", "Some wells are dry"),
        ] {
            assert!(differ(a, b, english()), "{b}");
        }
        for (a, b) in [
            ("The dam cost three million", "The dam cost 3,000,000"),
            ("The city sued the county", "The county was sued by the city"),
            ("Fares rose in May", "In May fares rose"),
            ("The mill laid off ten men", "Ten men were laid off by the mill"),
        ] {
            assert!(!differ(a, b, english()), "{b}");
        }
    }
}
