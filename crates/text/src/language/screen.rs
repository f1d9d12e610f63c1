//! Text that should not become an item: contact details, ways of not answering, and keyboard noise.

use super::words::{List, Word, list, words};
use regex::Regex;
use std::sync::LazyLock;

/// Stands for a contact detail in an item that waits to be reworded.
pub const REMOVED: &str = "[removed]";

static CONTACT: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"\S+@\S+\.\w+",
        r"\S+ ?[\[(]at[\])] ?\S+|\w+ at \w+ dot \w+|\w+ dot (?:com|org|net)\b",
        r"(?:https?://|www\.)\S+",
        r"\b[\w-]+\.(?:com|org|net|edu|gov|info|biz|io|co|ly|xyz|app|ru|uk|de)\b\S*",
        r"\b[\w-]+\.[a-z]{2,6}/\S+",
        r"\B@\w{3,}",
        r"\b\d{1,5} (?-i:\p{Lu}\w+ ){1,2}(?:street|st|avenue|ave|road|rd|lane|ln|drive|blvd)\b",
        r"(?<number>\+?\(?\d(?:[ .()-]{0,2}\d){6,})",
    ];
    Regex::new(&format!("(?i){}", patterns.join("|"))).expect("the pattern is constant")
});

/// Years, dates and sums of money, which have as many digits as a telephone number.
static QUANTITY: LazyLock<Regex> = LazyLock::new(|| {
    let year = r"(?:19|20)\d\d";
    let pattern = format!(
        r"^\(?(?:{year}(?:[ -]+{year})+|{year}-\d\d-\d\d|\d\d?[.-]\d\d?[.-]{year}|[1-9]\d{{0,2}}(?:[ .]\d{{3}})*[ .]000|[1-9]\d*000)$"
    );
    Regex::new(&pattern).expect("the pattern is constant")
});

/// The text with its contact details taken out, if it has any.
pub fn without_contacts(text: &str) -> Option<String> {
    let cleaned = CONTACT.replace_all(text, |found: &regex::Captures| match found.name("number") {
        Some(number) if QUANTITY.is_match(number.as_str()) => number.as_str().to_owned(),
        _ => REMOVED.into(),
    });
    (cleaned != text).then(|| cleaned.into_owned())
}

/// Markup, a formula, an advertisement, or an order meant for a language model.
pub fn is_planted(text: &str) -> bool {
    static CODE: LazyLock<Regex> = LazyLock::new(|| {
        let order = r"\b(?:ignore|disregard|forget)\b.{0,40}\b(?:instructions?|prompts?)\b|\bsystem prompt\b";
        let advert = "click (?:here|the link)|(?:buy|order|subscribe) now|(?:promo|discount) code|dm me|check out my";
        Regex::new(&format!(r"(?i)</?[a-z!]|[{{}}`\\]|^=|{order}|\b(?:{advert})\b")).expect("the pattern is constant")
    });
    CODE.is_match(text)
}

/// An answer made of these and of grammar alone says nothing.
static EMPTY: List = LazyLock::new(|| {
    list(
        "idk dk idc dunno na n none nothing nope nah nil null nada unsure unknown undecided know sure idea ideas clue \
         comment comments opinion opinions answer answers response prefer say think thought thoughts comes come mind \
         anything everything something whatever stuff thing things particular specific special applicable skip pass \
         next blank test testing yes yeah yep ok okay fine good great nice cool maybe lol lmao haha hmm um uh meh blah \
         hi hello hey thanks thank please sorry honestly moment time right currently today remember recall heard tell \
         cares matter matters see above same else add share question survey understand want wish decline refuse \
         issue issues problem problems concern concerns important really ill foo bar \
         knows interested tbd tba list name mention choose pick decide numerous idek nvm cheers bye \
         lorem ipsum dolor sit amet \
         sé ninguno ninguna sin comentarios sei nenhum rien sais aucun aucune idée nichts keine ahnung weiß weiss",
    )
});

/// Whole answers that decline in words which could otherwise name a topic.
static DODGE: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = "(thats |its )?none of your (\\w+ )?business|mind your own business\
        |no strong (views?|opinions?|feelings?)\
        |(beats|search) me|(its |thats )?(too )?(hard|tough|difficult) (to (say|choose|pick|tell)|question|one)\
        |(sorry )?(i |im |i am )?(dont|do not|never|not) (really )?\
        (follow|into|interested in|watch|care about|keep up with|pay attention to) \
        (the )?(politics|news)( much)?";
    Regex::new(&format!("^(?:{phrases})$")).expect("the pattern is constant")
});

pub fn says_nothing(text: &str) -> bool {
    let words = words(text);
    // "Care" and "rights" name topics, but not after "don't".
    let shrug = |at: usize| words[at].plain == "care" && words[..at].iter().any(Word::is_negation);
    let empty = |(at, word): (usize, &Word)| {
        let letters = word.plain.chars().filter(|c| c.is_alphabetic());
        let slight = letters.clone().all(|c| c.is_ascii()) && letters.count() < 2 && word.plain != "5g";
        slight || word.is_function() || EMPTY.contains(word.plain.as_str()) || shrug(at)
    };
    words.iter().enumerate().all(empty)
        || DODGE.is_match(&words.iter().map(|word| &*word.plain).collect::<Vec<_>>().join(" "))
}

/// `pieces` counts a word's tokens in a model's vocabulary, if there is a model.
pub fn is_noise(text: &str, pieces: &dyn Fn(&str) -> Option<usize>) -> bool {
    let words: Vec<_> = words(text).into_iter().filter(|word| word.plain.contains(char::is_alphabetic)).collect();
    let noisy = |word: &&Word| {
        let acronym =
            word.plain.len() <= 7 && text[word.start..word.end].chars().take(4).all(|c| c.is_ascii_uppercase());
        word.plain.is_ascii() && pieces(&word.plain) != Some(1) && mashed(&word.plain, acronym, pieces(&word.plain))
    };
    let letters = |words: &mut dyn Iterator<Item = &Word>| words.map(|word| word.plain.len()).sum::<usize>();
    2 * letters(&mut words.iter().filter(noisy)) > letters(&mut words.iter())
}

fn mashed(word: &str, acronym: bool, pieces: Option<usize>) -> bool {
    const ROWS: [&str; 4] = ["qwertyuiop", "asdfghjkl", "zxcvbnm", "abcdefghijklmnopqrstuvwxyz"];
    let along_row =
        |run: &str| ROWS.iter().any(|row| row.contains(run) || row.contains(&run.chars().rev().collect::<String>()));
    let (length, bytes) = (word.len(), word.as_bytes());
    let slides = (length >= 3 && along_row(word)) || (5..=length).any(|end| along_row(&word[end - 5..end]));
    let repeats = (1..=4).any(|unit| {
        length >= (2 * unit).max(unit + 2) && length != 4 * (unit / 2) && bytes[unit..] == bytes[..length - unit]
    });
    let consonants = word.split(|c| "aeiouy".contains(c)).map(str::len).max().unwrap_or(0);
    let unsayable = consonants >= 7 || (consonants == length && length >= 4 && !word.starts_with("lgb"));
    // Misspelt and foreign words break into a few long pieces, and noise into many short ones.
    let shattered = consonants >= 4 && length >= 6 && pieces.is_some_and(|pieces| 5 * pieces >= 2 * length);
    slides || repeats || (!acronym && (unsayable || shattered))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn contact_details_are_found_and_quantities_are_not() {
        for text in [
            "ring (020) 7946 0018",
            "a.b@example.org",
            "see example.com/x",
            "ask @someone",
            "jo at example dot org",
            "12 Elm Street",
        ] {
            assert!(without_contacts(text).is_some_and(|left| left.contains(REMOVED)), "{text}");
        }
        for text in
            ["The 2020-2024 budget", "It cost 2,000,000", "It cost 25000000", "on 2020-11-03", "Route 66", "9/11"]
        {
            assert_eq!(without_contacts(text), None);
        }
    }

    #[test]
    fn non_answers_and_noise_are_told_from_short_topics() {
        for text in [
            "",
            "?!",
            "I'd rather not say",
            "Nothing comes to mind",
            "I don't care",
            "Who knows",
            "Not into politics",
            "12345",
            "no sé",
        ] {
            assert!(says_nothing(text), "{text}");
        }
        for text in ["qwerty", "zzzzzz", "jkjkjkjk", "sdkfjhsdkfjh"] {
            assert!(is_noise(text, &|_| None), "{text}");
        }
        for text in ["Poverty", "AI", "LGBTQ rights", "NHS", "Child care", "Strengths", "住房", "5G"] {
            assert!(!says_nothing(text) && !is_noise(text, &|_| None), "{text}");
        }
    }
}
