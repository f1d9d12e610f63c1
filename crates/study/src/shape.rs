//! How a question's results are best shown, in the report and in the banner tables.

use crate::dataset::Dataset;
use crate::survey::{Kind, Question, Usage};
use rustc_hash::FxHashSet;

/// Words that mark the middle of a two-sided scale.
const NEUTRAL_WORDS: [&str; 8] = ["neither", "neutral", "same", "moderate", "weder", "ni", "nem", "noch"];
/// What turns a word into its opposite, as in "disagree".
const NEGATING_PREFIXES: [&str; 6] = ["dis", "un", "in", "im", "des", "dés"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    /// A scale that runs from one side to its opposite, such as disagree to agree.
    TwoSided,
    /// A scale that runs from little to much.
    OneSided,
    /// One answer from a list whose codes have no mean worth showing.
    Categories,
    /// A number, a ranking or a select-all question, whose figures are not parts of one whole.
    Other,
}

impl Shape {
    pub fn of(dataset: &Dataset, index: usize) -> Self {
        let question = &dataset.questions[index];
        let covariates = &dataset.versions[0].survey.covariates;
        let is_grouping = covariates.iter().any(|named| named.id == question.id && named.usage == Usage::Subgroup);
        // A choice counts as ordered unless its author says otherwise, so a fixed one, such as party, needs more.
        let has_bare_numbers = question.codes().iter().any(|&code| question.label(code) == code.to_string());
        let is_rating = dataset.is_in_bank(index) || question.grid.is_some() || has_bare_numbers;
        match question.kind {
            Kind::Nominal(_) => Self::Categories,
            Kind::Ordinal(_) if is_grouping => Self::Categories,
            Kind::Ordinal(_) if is_two_sided(question) => Self::TwoSided,
            Kind::Ordinal(_) if is_rating && question.codes().len() > 2 => Self::OneSided,
            Kind::Ordinal(_) => Self::Categories,
            _ => Self::Other,
        }
    }

    pub fn is_rating(self) -> bool {
        matches!(self, Self::TwoSided | Self::OneSided)
    }
}

fn is_two_sided(question: &Question) -> bool {
    let codes = question.codes();
    let is_about_zero = codes.len() > 1 && codes[0] == -codes[codes.len() - 1];
    is_about_zero || has_two_sides(&question.code_labels())
}

/// Whether the labels have a neutral middle, opposite ends, or a word of its own for each side.
fn has_two_sides(labels: &[String]) -> bool {
    let words_of = |label: &String| -> FxHashSet<String> {
        let words = label.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty());
        words.map(str::to_lowercase).collect()
    };
    let words: Vec<_> = labels.iter().map(words_of).collect();
    let [first, .., last] = &words[..] else { return false };

    let is_negation = |one: &String, other: &String| {
        one.strip_suffix(other.as_str()).is_some_and(|prefix| NEGATING_PREFIXES.contains(&prefix))
    };
    let are_opposite =
        first.iter().any(|one| last.iter().any(|other| is_negation(one, other) || is_negation(other, one)));
    let middle = &words[words.len() / 2];
    let has_neutral = words.len() % 2 == 1 && NEUTRAL_WORDS.iter().any(|&word| middle.contains(word));
    let low_side = &words[..words.len() / 2];
    let high_side = &words[words.len().div_ceil(2)..];
    let has_own_word = |side: &[FxHashSet<String>], other: &[FxHashSet<String>]| {
        let is_own = |word: &String| {
            side.iter().all(|label| label.contains(word)) && other.iter().all(|label| !label.contains(word))
        };
        side.len() > 1 && side[0].iter().any(is_own)
    };
    are_opposite || has_neutral || (has_own_word(low_side, high_side) && has_own_word(high_side, low_side))
}

#[cfg(test)]
mod tests {
    #[test]
    fn two_sided_scales_are_told_from_others() {
        let is_two_sided =
            |labels: &str| super::has_two_sides(&labels.split('/').map(String::from).collect::<Vec<_>>());
        for labels in [
            "Strongly agree/Somewhat agree/Somewhat disagree/Strongly disagree",
            "Very poor/Poor/Fair/Good/Very good",
            "Worse/About the same/Better",
            "Very unlikely/2/3/4/Very likely",
            "Zdecydowanie tak/Raczej tak/Raczej nie/Zdecydowanie nie",
        ] {
            assert!(is_two_sided(labels), "{labels}");
        }
        for labels in [
            "Never/Rarely/Sometimes/Often/Always",
            "Very important/Somewhat important/Not so important/Not at all important",
            "Conservative/Labour/Green",
            "Male/Female",
            "",
        ] {
            assert!(!is_two_sided(labels), "{labels}");
        }
    }
}
