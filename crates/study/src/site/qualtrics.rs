//! What the Qualtrics snippet needs to know about a survey.

use crate::survey::{Kind, Question};
use crate::version::Version;

/// The characters that the snippet puts in one field of embedded data.
const FIELD_LENGTH: usize = 14_000;
/// The snippet may write one character as `\uXXXX`.
const ESCAPED: usize = 6;
/// A log entry's keys, times and probabilities.
const ENTRY_OVERHEAD: usize = 160;
/// A code and its comma.
const CODE_LENGTH: usize = 8;
/// An open answer, a crowd item, the text of "Other" or a URL parameter.
const SHORT_TEXT: usize = ESCAPED * 500;

/// How many fields hold the longest record that this version could make.
pub fn fields_needed(version: &Version) -> usize {
    let survey = &version.survey;
    let design = version.bank.design();
    let (bank, fixed) = version.questions.split_at(survey.bank.len());
    let is_extra = |question: &&Question| question.always || question.show_if.is_some();
    let asked = bank.iter().filter(is_extra).count() + design.length + design.checks;
    let mut bank_entries: Vec<_> = bank.iter().map(longest_entry).collect();
    bank_entries.sort_unstable();
    let rated = survey.crowd.as_ref().map_or(0, |crowd| crowd.open.len() + crowd.ratings + crowd.fixed.len());
    let length = bank_entries.iter().rev().take(asked).sum::<usize>()
        + fixed.iter().map(longest_entry).sum::<usize>()
        + (1 + rated + survey.url_parameters.len()) * SHORT_TEXT;
    length.div_ceil(FIELD_LENGTH)
}

fn longest_entry(question: &Question) -> usize {
    let mut length = ENTRY_OVERHEAD + ESCAPED * question.id.len();
    if let Kind::Text { max_length } = question.kind {
        length += ESCAPED * max_length;
    }
    if let Some(choices) = question.kind.choices() {
        // The answer may list every code, and so does the order that they were shown in.
        let lists = if choices.shuffle { 2 } else { 1 };
        length += lists * CODE_LENGTH * choices.codes.len();
        length += if choices.other.is_empty() { 0 } else { SHORT_TEXT };
    }
    length
}
