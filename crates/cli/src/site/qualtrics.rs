//! What the Qualtrics snippet needs to know about a survey.

use askfew_study::survey::{Kind, Question};
use askfew_study::version::Version;

/// The characters that the snippet puts in one field of embedded data.
const FIELD_LENGTH: usize = 14_000;
/// The snippet may write one character as `\uXXXX`.
const ESCAPED: usize = 6;
/// A log entry's keys, times and probabilities.
const ENTRY_OVERHEAD: usize = 160;
/// A code and its comma.
const CODE_LENGTH: usize = 8;
/// An open answer, a crowd item or a URL parameter.
const SHORT_TEXT: usize = ESCAPED * 500;

/// How many fields hold the longest record that this version could make.
pub fn fields_needed(version: &Version) -> usize {
    let survey = &version.survey;
    let design = version.bank.design();
    let (bank, fixed) = version.questions.split_at(survey.bank.len());
    let asked = bank.iter().filter(|question| question.always).count() + design.length + design.checks;
    let rated = survey.crowd.as_ref().map_or(0, |crowd| crowd.open.len() + crowd.ratings + crowd.fixed.len());
    let length = asked.min(bank.len()) * bank.iter().map(longest_entry).max().unwrap_or(0)
        + fixed.iter().map(longest_entry).sum::<usize>()
        + (1 + rated + survey.url_parameters.len()) * SHORT_TEXT;
    length.div_ceil(FIELD_LENGTH)
}

fn longest_entry(question: &Question) -> usize {
    let answer = if let Kind::Text { max_length } = question.kind {
        ESCAPED * max_length
    } else {
        CODE_LENGTH * question.codes().len()
    };
    ENTRY_OVERHEAD + ESCAPED * question.id.len() + answer
}
