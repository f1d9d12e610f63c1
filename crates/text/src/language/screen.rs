//! Text that should not become an item: contact details, markup, and ways of not answering.

use super::lexicon::Lexicon;
use super::words::{WordList, words};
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

/// Whole answers that decline. Each is a phrase, so no single word can sink a real topic.
static REFUSAL: LazyLock<Regex> = LazyLock::new(|| {
    let filler = "(?:sorry|honestly|really|um+|uh+|hm+|well|no|thanks|thank you|lol) ";
    let ending = " (?:really|sorry|yet|atm|lol|thanks|thank you|at all|right now|at (?:the moment|this time)\
        |in particular|specific|special|else|much|to (?:say|add)|comes to mind|that i can think of)";
    let english = "idk|dk|idc|dunno|na|n a|no|none|nothing|nope|nah|nil|null|unsure|skip|blank|not applicable\
        |no (?:idea|ideas|clue|comments?|opinion|answer|response|suggestions?)|i have no (?:idea|clue|opinion)\
        |(?:i |im |i am )?(?:really )?not (?:really |too )?sure|who knows|who cares|see above|same as above\
        |(?:i )?(?:really )?(?:dont|do not|cant|cannot) (?:really )?(?:know|care|say|remember|think of (?:any|anything|one))\
        |(?:id |i would |i )?(?:prefer|rather) not(?: to)?(?: say| answer)?";
    let others = "no s[eé]|no lo s[eé]|nada|ninguno|ninguna|ni idea|sin comentarios|n[aã]o sei|nenhum|nenhuma\
        |rien|aucun|aucune|aucune id[eé]e|(?:je )?(?:ne )?sais pas|nichts|keine ahnung|(?:ich )?wei(?:ß|ss) (?:es )?nicht";
    Regex::new(&format!("^(?:{filler})*(?:{english}|{others})(?:{ending})*$")).expect("the pattern is constant")
});

/// Small talk, and what people type to get past a question. Some of it can also be a topic.
static SMALL_TALK: LazyLock<WordList> = LazyLock::new(|| {
    WordList::new(
        "test yeah yep ok okay fine cool lol lmao haha hmm um uh meh blah hi hello hey bye thanks thank cheers sorry \
         whatever pass next unknown undecided sure clue comment comments answer question survey mind lorem ipsum",
    )
});

/// Whether an answer plainly declines, or has no word at all.
pub fn declines(text: &str) -> bool {
    let words = words(text);
    let phrase = words.iter().map(|word| word.plain.as_str()).collect::<Vec<_>>().join(" ");
    let is_stray_letter = phrase.len() == 1;
    let is_bare_number = words.len() == 1 && phrase.parse::<f64>().is_ok();
    words.is_empty() || is_stray_letter || is_bare_number || REFUSAL.is_match(&phrase)
}

/// Whether an answer has no word that names a subject. It may still be meant, so it is held and not rejected.
pub fn names_nothing(text: &str, lexicon: &Lexicon) -> bool {
    let words = words(text);
    // Vague words can make a topic between them, as in "quality of life".
    let vague_words = words.iter().filter(|word| lexicon.vague.has(word)).count();
    vague_words < 2 && words.iter().all(|word| !lexicon.names_something(word) || SMALL_TALK.has(word))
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
    fn only_a_plain_refusal_declines() {
        for text in ["", "?!", "x", "I'd rather not say", "Nothing comes to mind", "I don't care", "12345", "no sé"] {
            assert!(declines(text), "{text}");
        }
        for text in ["Right to die", "The EU", "Testing", "IT", "Care", "War", "9/11", "5G", "住房", "No tolls"] {
            assert!(!declines(text), "{text}");
        }
    }
}
