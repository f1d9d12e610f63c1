//! Telling keyboard noise from rare, foreign and misspelt words.

use super::words::{Word, words};

const KEY_ROWS: [&str; 4] = ["qwertyuiop", "asdfghjkl", "zxcvbnm", "abcdefghijklmnopqrstuvwxyz"];
/// Real words hold runs of four neighbouring keys, as "poverty" does, but not of five.
const KEYS_IN_A_SLIDE: usize = 5;
/// A whole word along one row can be shorter than that. Three letters could be an acronym.
const KEYS_IN_A_WHOLE_SLIDE: usize = 4;
const LONGEST_REPEATED_UNIT: usize = 4;
/// "Latchstring" has six consonants in a row.
const UNSAYABLE_CONSONANTS: usize = 7;
/// Anything as short as this may be an acronym, in capitals or not.
const LONGEST_ACRONYM: usize = 7;
const LONGEST_LOWER_CASE_ACRONYM: usize = 5;
/// A model's vocabulary breaks real words into long pieces, and noise into pieces of this many letters or fewer.
const LETTERS_IN_A_SHARD: f64 = 2.5;
const CONSONANTS_IN_A_CLUSTER: usize = 4;

/// Whether most of a text's letters are in words that nobody could mean. `pieces` counts a word's tokens in a
/// model's vocabulary, if there is a model.
pub fn is_noise(text: &str, pieces: &dyn Fn(&str) -> Option<usize>) -> bool {
    let words: Vec<_> = words(text).into_iter().filter(|word| word.plain.contains(char::is_alphabetic)).collect();
    let is_mashed = |word: &&Word| {
        let letters = word.plain.as_str();
        let pieces = pieces(letters);
        let in_capitals = !text[word.start..word.end].contains(char::is_lowercase);
        let may_be_acronym = letters.len() <= if in_capitals { LONGEST_ACRONYM } else { LONGEST_LOWER_CASE_ACRONYM };
        let is_in_vocabulary = pieces == Some(1);
        letters.is_ascii()
            && !is_in_vocabulary
            && (slides(letters) || repeats(letters) || (!may_be_acronym && is_unsayable(letters, pieces)))
    };
    let mashed: usize = words.iter().filter(is_mashed).map(|word| word.plain.len()).sum();
    let all: usize = words.iter().map(|word| word.plain.len()).sum();
    2 * mashed > all
}

/// "asdf", "hjklhj".
fn slides(word: &str) -> bool {
    let is_along_a_row = |run: &str| {
        let backwards: String = run.chars().rev().collect();
        KEY_ROWS.iter().any(|row| row.contains(run) || row.contains(&backwards))
    };
    (word.len() >= KEYS_IN_A_WHOLE_SLIDE && is_along_a_row(word))
        || (KEYS_IN_A_SLIDE..=word.len()).any(|end| is_along_a_row(&word[end - KEYS_IN_A_SLIDE..end]))
}

/// "zzz", "jkjkjk". Real words say a syllable twice, as "couscous" does, but not three times.
fn repeats(word: &str) -> bool {
    (1..=LONGEST_REPEATED_UNIT).any(|unit| word.len() > 2 * unit && word[unit..] == word[..word.len() - unit])
}

fn is_unsayable(word: &str, pieces: Option<usize>) -> bool {
    let consonants = word.split(|letter| "aeiouy".contains(letter)).map(str::len).max().unwrap_or(0);
    let is_shattered = pieces.is_some_and(|pieces| word.len() as f64 / pieces as f64 <= LETTERS_IN_A_SHARD);
    consonants >= UNSAYABLE_CONSONANTS
        || consonants == word.len()
        || (consonants >= CONSONANTS_IN_A_CLUSTER && is_shattered)
}

#[cfg(test)]
#[test]
fn noise_is_told_from_rare_words() {
    for text in ["qwerty", "zzzzzz", "jkjkjkjk", "sdkfjhsdkfjh"] {
        assert!(is_noise(text, &|_| None), "{text}");
    }
    for text in ["Poverty", "AI", "lgbtq rights", "NHS", "WWII", "Couscous", "Strengths", "住房", "5G"] {
        assert!(!is_noise(text, &|_| None), "{text}");
    }
}
