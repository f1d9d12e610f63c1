//! Finding a topic's phrase in an answer, and comparing two phrases.

use super::words::{List, Word, list, opposed, sentence_case, shortened, words};
use std::sync::LazyLock;

const MOST_WORDS: usize = 5;

/// Words that frame a concern without naming it.
static FRAME: List = LazyLock::new(|| {
    list(
        "think believe feel feels guess say said suppose worry worried worries worrying concerned concern concerns \
         afraid scared scares bothers upset tired sick issue issues problem problems topic thing things stuff matter \
         matters important importance biggest main top huge serious definitely probably honestly personally maybe \
         mostly mainly especially absolutely currently today nowadays lately days always often already enough \
         need needs needed want wants wish hope love hate get gets getting got go goes going gone keep keeps make \
         makes making made take takes see seems seem know let lets put give bring come become becoming stop fix \
         please people everyone everybody anyone someone something anything everything nothing lot lots way ways \
         bad worse worst terrible awful horrible ridiculous insane crazy good great nice wonderful able facing \
         stupid dumb boring pointless useless sucks \
         preocupa problema creo importante pense problème inquiète denke sorgen",
    )
});

/// These can sit inside a phrase, as in "cost of living".
static JOINER: List = LazyLock::new(|| list("of for to in on at against with and the de del la da du des"));

fn names_something(words: &[Word], at: usize) -> bool {
    let plain = |at: usize| words.get(at).map_or("", |word| word.plain.as_str());
    let idiom = match plain(at) {
        "care" => plain(at + 1) == "about",
        "right" => plain(at + 1) == "now",
        "control" | "hand" => at >= 2 && plain(at - 2) == "out" && plain(at - 1) == "of",
        "live" => at >= 1 && matches!(plain(at - 1), "i" | "we"),
        "country" | "nation" | "opinion" => at >= 1 && matches!(plain(at - 1), "this" | "our" | "my" | "the"),
        _ => false,
    };
    let compound =
        matches!((plain(at), plain(at + 1)), ("hate", "crime" | "crimes" | "speech") | ("sick", "pay" | "leave"));
    compound || !(idiom || words[at].is_function() || FRAME.contains(plain(at)))
}

/// The phrases that could name the answer's topic, in order. A short answer is its own phrase.
pub fn phrases(text: &str) -> Vec<String> {
    let words = words(text);
    let named: Vec<_> = (0..words.len()).map(|at| names_something(&words, at)).collect();
    let (Some(first), Some(last)) = (named.iter().position(|&is| is), named.iter().rposition(|&is| is)) else {
        return Vec::new();
    };
    let slice = |from: usize, to: usize| shortened(&sentence_case(&text[words[from].start..words[to].end]), 60);
    // Whether only a space, a hyphen or a possessive's apostrophe comes before a word.
    let flows =
        |at: usize| matches!(&text[words[at - 1].end..words[at].start], " " | "-" | "' " | "’ " | " & " | "/" | "+ ");
    let joins = |at: usize| flows(at) && (named[at] || JOINER.contains(words[at].plain.as_str()));
    // "Fewer guns" must not become "Guns".
    let qualified =
        |at: usize| at > 0 && flows(at) && matches!(words[at - 1].plain.as_str(), "no" | "less" | "against");
    if last - first < MOST_WORDS && (first + 1..=last).all(joins) {
        return vec![slice(first - usize::from(qualified(first)), last)];
    }
    let starts = |at: usize| named[at] && (at == 0 || !named[at - 1] || !flows(at));
    let ends = |at: usize| named[at] && (at == last || !named[at + 1] || !flows(at + 1));
    let mut found = Vec::new();
    for from in (first..=last).filter(|&at| named[at]) {
        for to in (from..=last).take(MOST_WORDS).take_while(|&to| to == from || joins(to)).filter(|&to| named[to]) {
            // A run of words is kept whole unless it is too long, since a part of it is seldom a phrase.
            let solid = to - from == 3 && named[from..to].iter().all(|&is| is);
            let too_long = |at: usize| {
                let (start, end) = ((0..=at).rfind(|&at| starts(at)), (at..=last).find(|&at| ends(at)));
                end.zip(start).is_some_and(|(end, start)| end - start >= MOST_WORDS)
            };
            if (starts(from) && ends(to)) || (solid && too_long(from)) {
                found.push(slice(from, to));
            }
        }
    }
    found.truncate(40);
    found
}

/// The words that carry a phrase's meaning.
fn content(phrase: &str) -> Vec<Word> {
    let words = words(phrase);
    let kept = |&at: &usize| names_something(&words, at) || words[at].is_negation() || words[at].plain == "less";
    let content: Vec<_> = (0..words.len()).filter(kept).map(|at| words[at].clone()).collect();
    if content.is_empty() { words } else { content }
}

/// A phrase prepared for comparing.
pub struct Phrase {
    all: Vec<Word>,
    words: Vec<Word>,
    stems: Vec<String>,
}

impl Phrase {
    pub fn new(text: &str) -> Self {
        let content = content(text);
        Self { all: words(text), stems: content.iter().map(Word::stem).collect(), words: content }
    }

    pub fn size(&self) -> usize {
        self.words.len()
    }

    fn joined(&self) -> String {
        self.words.iter().map(|word| word.plain.as_str()).collect()
    }

    /// The words that the other phrase lacks.
    fn apart<'a>(&'a self, other: &Self) -> Vec<&'a str> {
        let own = self.words.iter().zip(&self.stems).filter(|(_, stem)| !other.stems.contains(stem));
        own.map(|(word, _)| word.plain.as_str()).collect()
    }

    /// The same words, whatever their case, order, spacing or number.
    pub fn reads_as(&self, other: &Self) -> bool {
        let singular = |phrase: &Self| {
            let mut words: Vec<_> =
                phrase.words.iter().map(|word| word.plain.trim_end_matches(['s', 'e', 'i', 'y']).to_owned()).collect();
            words.sort();
            words
        };
        let same_stems = self.apart(other).is_empty() && other.apart(self).is_empty();
        self.joined() == other.joined() || (same_stems && singular(self) == singular(other))
    }

    /// Whether the stems agree. That is not enough by itself: "communism" and "community" share one.
    pub fn shares_stems(&self, other: &Self) -> bool {
        self.apart(other).is_empty() && other.apart(self).is_empty()
    }

    /// Whether the two differ by a slip of the finger. Two real words, such as "Iran" and "Iraq", never do.
    pub fn misspells(&self, other: &Self, is_word: &dyn Fn(&str) -> Option<bool>) -> bool {
        fn spelt_apart<'a>(one: &'a Phrase, other: &Phrase) -> Vec<&'a str> {
            let spellings = one.words.iter().map(|word| word.plain.as_str());
            spellings.filter(|&spelling| other.words.iter().all(|word| word.plain != spelling)).collect()
        }
        // A slip can leave the stem as it was, as in "employement".
        let (own, others) = match self.shares_stems(other) {
            true => (spelt_apart(self, other), spelt_apart(other, self)),
            false => (self.apart(other), other.apart(self)),
        };
        let (a, b) = (own.concat(), others.concat());
        let known = |words: &[&str]| words.iter().map(|word| is_word(word)).collect::<Option<Vec<_>>>();
        let slips = strsim::damerau_levenshtein(&a, &b);
        let length = a.chars().count().max(b.chars().count());
        if slips > 2
            || length < 5
            || a.chars().next() != b.chars().next()
            || (a.clone() + &b).contains(char::is_numeric)
        {
            return false;
        }
        match known(&own).zip(known(&others)) {
            Some((own, others)) => own.iter().chain(&others).any(|known| !known) && (slips == 1 || length >= 9),
            None => slips == 1 && length >= 8,
        }
    }

    /// Whether the two name opposite things, or different numbers.
    pub fn contradicts(&self, other: &Self) -> bool {
        let negated = |phrase: &Self| phrase.all.iter().any(Word::is_negation);
        let numbered = |a: &Self, b| a.apart(b).iter().any(|word| word.contains(char::is_numeric));
        opposed(&self.all, &other.all)
            || negated(self) != negated(other)
            || (numbered(self, other) && numbered(other, self))
    }

    /// What is left of each once the shared words go, if they share some and both have more.
    pub fn leftovers(&self, other: &Self) -> Option<(String, String)> {
        let (own, others) = (self.apart(other), other.apart(self));
        (!own.is_empty() && !others.is_empty() && own.len() < self.words.len())
            .then(|| (own.join(" "), others.join(" ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_come_from_the_respondents_words() {
        assert_eq!(phrases("I think the cost of living is the biggest problem"), ["Cost of living"]);
        assert_eq!(phrases("POTHOLES!!!"), ["Potholes"]);
        assert_eq!(phrases("Hate crimes"), ["Hate crimes"]);
        assert_eq!(phrases("bus fares are too high, and rents"), ["Bus fares", "High", "Rents"]);
        assert!(phrases("I am worried").is_empty());
    }

    #[test]
    fn spelling_joins_phrases_and_meaning_parts_them() {
        let pair = |a, b| (Phrase::new(a), Phrase::new(b));
        for (a, b) in
            [pair("Child care", "childcare"), pair("Price of food", "food prices"), pair("the libraries", "Library")]
        {
            assert!(a.reads_as(&b));
        }
        let (a, b) = pair("Communism", "Community");
        assert!(!a.reads_as(&b));
        let (a, b) = pair("Public education", "public educaton");
        assert!(a.misspells(&b, &|_| None) && !a.misspells(&b, &|_| Some(true)));
        for (a, b) in [
            pair("Legal migration", "Illegal migration"),
            pair("Higher taxes", "Lower taxes"),
            pair("Route 9", "Route 12"),
            pair("Aid to India", "Aid to Pakistan"),
        ] {
            assert!(a.contradicts(&b));
        }
    }
}
