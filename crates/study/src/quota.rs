//! Which quotas an interview counts towards.

use crate::meaning::changed_label;
use crate::record::{Answer, Record};
use crate::survey::{Question, Text};
use crate::version::Version;
use std::slice::from_ref;

/// The ids of today's quotas that the record counts towards. `own` is the version that it names. Only a real
/// respondent who finished counts, and a quota that was added in mid-field counts the earlier ones too.
pub fn quotas_met<'a>(mut record: Record, own: &Version, current: &'a Version) -> Vec<&'a str> {
    let is_real = !record.preview && !record.replayed && record.check(own).is_ok() && record.flaw(own).is_none();
    if !is_real || !record.finished || record.screened_out {
        return Vec::new();
    }
    if own.id != current.id {
        for entry in &mut record.log {
            if let (Some(then), Some(now)) = (own.place(&entry.question), current.place(&entry.question)) {
                let recode = |answer| recoded(answer, &own.questions[then], &current.questions[now]);
                entry.answer = entry.answer.take().and_then(recode);
            }
        }
    }
    current.questionnaire.quotas_of(&record).collect()
}

/// An answer in the codes that its labels have now, since a condition tests codes.
fn recoded(answer: Answer, then: &Question, now: &Question) -> Option<Answer> {
    let is_labelled = |question: &Question| question.is_choice() && !question.labels.is_empty();
    if !is_labelled(then) || !is_labelled(now) {
        return Some(answer);
    }
    let recode = |code: f64| {
        let (_, label) = then.codes().iter().zip(&then.labels).find(|(other, _)| **other == code)?;
        let means_the_same = |other: &Text| changed_label(from_ref(label), from_ref(other), &now.formerly).is_none();
        let options = now.codes().iter().zip(&now.labels).filter(|(_, other)| means_the_same(other));
        options.map(|(&other, _)| other).min_by_key(|&other| other != code)
    };
    match answer {
        Answer::Code(code) => recode(code).map(Answer::Code),
        Answer::Codes(codes) => Some(Answer::Codes(codes.iter().copied().filter_map(recode).collect())),
        Answer::Text(_) => Some(answer),
    }
}
