//! Finding neutral topics in a text. A topic is a noun phrase: it demands nothing and judges nothing, so it
//! cannot say the opposite of what its author said.

use super::lexicon::Lexicon;
use super::statements::{list_entries, statements};
use super::words::{Word, flows, sentence_case, unshouted, words};
use regex::Regex;
use std::sync::LazyLock;

/// Counting the joiners, as in "cost of the school bus".
pub const MOST_WORDS: usize = 5;
/// Without joiners, a longer run of words is seldom one noun phrase.
const MOST_WORDS_IN_A_RUN: usize = 3;
/// For scripts that put no spaces between words.
const MOST_LETTERS_IN_A_WORD: usize = 30;
const MOST_IDEOGRAPHS: usize = 8;
/// In a language that has no lists, shorter words are mostly grammar.
const FEWEST_LETTERS_OF_A_NOUN: usize = 4;

/// Ways of saying "my issue is", before and after the issue.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    let issue = "(?:the|a|my|our) (?:(?:biggest|main|top|big|huge|major|most important) )?(?:issue|problem|concern)";
    let hedge = "i think|i believe|i guess|i would say|i['’]?d say|probably|definitely|for me,?|to me,?";
    let worry = "(?:i|we|i['’]?m|i am|we are) (?:most |very |really )?(?:worry|worried|concerned|care) (?:most )?about";
    let pattern = format!("(?i)^(?:(?:{hedge}) )*(?:(?:{worry}|{issue} is) )?(?<topic>.+?)(?: (?:is|are) {issue})?$");
    Regex::new(&pattern).expect("the pattern is constant")
});

/// Whether a wording is a bare noun phrase.
pub fn is_topic(text: &str, lexicon: &Lexicon) -> bool {
    let words = words(text);
    let words = without_article(&words, lexicon);
    let (Some(first), Some(last)) = (words.first(), words.last()) else { return false };
    let is_content = |word: &Word| !lexicon.is_grammar(word) && !lexicon.stances.has(word);
    // "Cost of the bus" and "Leaving the union" are topics, but "Sack the mayor" is a demand.
    let may_follow = |pair: &[Word]| {
        let takes_article = lexicon.joiners.has(&pair[0]) || pair[0].plain.ends_with("ing");
        let is_allowed =
            is_content(&pair[1]) || lexicon.joiners.has(&pair[1]) || (takes_article && lexicon.articles.has(&pair[1]));
        is_allowed && flows(text, &pair[0], &pair[1])
    };
    let longest_run = words.split(|word| !is_content(word)).map(<[Word]>::len).max().unwrap_or(0);
    let most_words = if lexicon.code.is_empty() { 2 } else { MOST_WORDS };
    words.len() <= most_words
        && longest_run <= MOST_WORDS_IN_A_RUN
        && is_content(first)
        && is_content(last)
        && !is_past_tense(last, lexicon)
        && !matches!(words, [verb, on, ..] if lexicon.vague.has(verb) && on.plain == "on")
        && words.iter().all(is_one_word)
        && words.windows(2).all(may_follow)
        && !text.contains(['?', '？'])
}

fn is_one_word(word: &Word) -> bool {
    let is_unspaced =
        word.plain.contains(|letter: char| matches!(letter, '\u{0e00}'..='\u{0eff}' | '\u{3040}'..='\u{9fff}'));
    word.plain.chars().count() <= if is_unspaced { MOST_IDEOGRAPHS } else { MOST_LETTERS_IN_A_WORD }
}

fn is_past_tense(word: &Word, lexicon: &Lexicon) -> bool {
    lexicon.code == "en" && word.plain.len() > 3 && word.plain.ends_with("ed") && !word.plain.ends_with("eed")
}

fn without_article<'a>(words: &'a [Word], lexicon: &Lexicon) -> &'a [Word] {
    match words {
        [article, rest @ ..] if !rest.is_empty() && lexicon.articles.has(article) => rest,
        _ => words,
    }
}

/// The topic that a text consists of, less its article and any "I worry about".
fn whole_topic(text: &str, lexicon: &Lexicon) -> Option<String> {
    let text = FRAME.captures(text.trim_end_matches(['.', '!', '。', ' ']))?.name("topic")?.as_str();
    let words = words(text);
    let first = without_article(&words, lexicon).first().filter(|_| is_topic(text, lexicon))?;
    Some(sentence_case(&text[first.start..]))
}

/// The topics of an answer that is one topic or a list of them, and nothing else.
pub fn listed_topics(answer: &str, lexicon: &Lexicon) -> Option<Vec<String>> {
    // "Law and order" is one topic, so it takes punctuation to make a list.
    if let Some(topic) = whole_topic(answer, lexicon).filter(|_| !answer.contains('/')) {
        return Some(vec![topic]);
    }
    let entries = statements(answer, lexicon);
    let has_nothing_else = {
        let count = |text: &str| words(text).iter().filter(|word| word.plain.contains(char::is_alphabetic)).count();
        let total = |pieces: &[&str]| pieces.iter().map(|piece| count(piece)).sum::<usize>();
        total(&entries) == total(&list_entries(answer, lexicon))
    };
    let topics: Vec<_> = entries.iter().map(|entry| whole_topic(entry, lexicon)).collect::<Option<_>>()?;
    // In "free buses and trains" the first word covers both, so only single words make a list with no comma.
    let is_list = answer.contains([',', ';', '/', '.', '、', '，']) || topics.iter().all(|topic| !topic.contains(' '));
    (has_nothing_else && is_list && !topics.is_empty() && !answer.contains(['?', '？'])).then_some(topics)
}

/// The noun phrases of a statement, as they are written there. Any of them may come to name a theme.
///
/// There is no parser. A run of words is taken for a noun phrase by what stands beside it: "the bus fares",
/// "fix bus fares", "bus fares are".
pub fn noun_phrases(statement: &str, lexicon: &Lexicon) -> Vec<String> {
    let text = unshouted(statement);
    let words = words(&text);
    let written = |phrase: &[Word]| sentence_case(&text[phrase[0].start..phrase[phrase.len() - 1].end]);
    if lexicon.code.is_empty() {
        let is_noun = |word: &&Word| {
            is_one_word(word) && (word.plain.chars().count() >= FEWEST_LETTERS_OF_A_NOUN || words.len() == 1)
        };
        return words.iter().filter(is_noun).map(|word| written(std::slice::from_ref(word))).collect();
    }
    let is_adverb = |word: &Word| lexicon.code == "en" && word.plain.ends_with("ly") && !word.plain.ends_with("mily");
    let in_run = |word: &Word| {
        let is_verb = lexicon.stances.has(word) || lexicon.stances.has_verb_of(word) || is_past_tense(word, lexicon);
        !lexicon.is_grammar(word) && !is_verb && !is_adverb(word)
    };
    let neighbour = |left: usize| words.get(left + 1).filter(|right| flows(&text, &words[left], right));
    let mut phrases = Vec::new();
    let mut start = 0;
    for run in words.chunk_by(|left, right| in_run(left) && in_run(right) && flows(&text, left, right)) {
        let end = start + run.len();
        let before = start.checked_sub(1).filter(|&left| neighbour(left).is_some()).map(|left| &words[left]);
        let after = neighbour(end - 1);
        let is_nominal = match before {
            Some(word) => {
                lexicon.articles.has(word)
                    || lexicon.noun_markers.has(word)
                    || lexicon.stances.has(word)
                    || lexicon.stances.has_verb_of(word)
            }
            None if run.len() > MOST_WORDS_IN_A_RUN => false,
            None => after.is_none_or(|word| lexicon.auxiliaries.has(word) || lexicon.joiners.has(word)),
        };
        if in_run(&run[0]) && is_nominal {
            // A statement may begin with a verb that no list has.
            let may_be_demand = before.is_none() && !after.is_some_and(|word| lexicon.auxiliaries.has(word));
            let is_safe = |core: &&[Word]| !(may_be_demand && core.len() > 2);
            phrases.extend(cores(run, lexicon).into_iter().filter(is_safe).map(written));
            let object = after.filter(|word| matches!(word.plain.as_str(), "of" | "de")).and(neighbour(end));
            phrases.extend(object.filter(|word| in_run(word)).map(|_| written(&words[end - 1..end + 2])));
        }
        start = end;
    }
    phrases
}

/// The parts of a run of words that keep its head noun, which comes first in Romance languages and else last.
fn cores<'a>(run: &'a [Word], lexicon: &Lexicon) -> Vec<&'a [Word]> {
    let head_first = matches!(lexicon.code, "es" | "pt" | "fr");
    // "Traffic problems" are about traffic, whereas "water rates" may be a topic of their own.
    let trimmed = &run[..run.iter().rposition(|word| lexicon.names_something(word)).map_or(0, |last| last + 1)];
    let mut cores = Vec::new();
    for run in if trimmed.len() < run.len() { vec![run, trimmed] } else { vec![run] } {
        for length in 1..=run.len().min(MOST_WORDS_IN_A_RUN) {
            cores.push(if head_first { &run[..length] } else { &run[run.len() - length..] });
        }
    }
    cores.retain(|core| core.len() > 1 || lexicon.names_something(&core[0]));
    cores.retain(|core| core.iter().any(|word| lexicon.names_something(word)));
    cores
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::lexicon::english;

    #[test]
    fn only_an_answer_that_is_a_topic_is_shortened() {
        let listed = |text| listed_topics(text, english()).unwrap_or_default();
        assert_eq!(listed("I think the cost of living is the biggest problem"), ["Cost of living"]);
        assert_eq!(listed("POTHOLES!!!"), ["Potholes"]);
        assert_eq!(listed("Leaving the EU"), ["Leaving the EU"]);
        assert_eq!(listed("Law and order"), ["Law and order"]);
        assert_eq!(listed("rents, the buses and litter"), ["Rents", "Buses", "Litter"]);
        for text in [
            "We must not sell the park",
            "Sack the mayor",
            "No tolls, fees or fines",
            "Fewer guns",
            "Tolls. Not that!",
            "I don't worry about crime",
            "Great job!",
        ] {
            assert_eq!(listed_topics(text, english()), None, "{text}");
        }
    }

    #[test]
    fn noun_phrases_leave_the_verbs_behind() {
        assert_eq!(noun_phrases("DO NOT DEMOLISH THE TOWN LIBRARY", english()), ["Library", "Town library"]);
        assert_eq!(noun_phrases("Rents are absurd", english()), ["Rents"]);
        let spanish = noun_phrases("No queremos el transporte público", Lexicon::for_code("es-MX"));
        assert_eq!(spanish, ["Transporte", "Transporte público"]);
    }
}
