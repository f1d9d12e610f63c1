//! What the researcher is told of questions that were edited in the field.

use crate::dataset::{Dataset, FormChange};
use crate::error::listed;
use crate::meaning::is_same_wording;
use crate::notice::{Notice, Subject};
use crate::survey::Question;

/// One notice for each earlier form that is kept apart.
pub(crate) fn changed_forms(dataset: &Dataset) -> Vec<Notice> {
    let describe = |(older, id, change): (&str, &str, &FormChange)| {
        let (what, remedy) = match change {
            FormChange::Label(change) => (change.to_string(), change.remedy()),
            FormChange::Scale => (
                "its type, codes or ends differ".into(),
                "To go on adding to the earlier answers, put them back as they were".into(),
            ),
        };
        let text = format!(
            "The answers that {id} offers were changed after interviews began ({what}), so earlier ones are kept \
             apart as {older}. {remedy}."
        );
        Notice::warning(Subject::questions([id]), text)
    };
    dataset.superseded().map(describe).collect()
}

pub(crate) fn reworded(dataset: &Dataset) -> Option<Notice> {
    let reworded = dataset
        .questions
        .iter()
        .enumerate()
        .filter(|(index, question)| dataset.forms(*index).any(|form| is_reworded(form, question)));
    let ids: Vec<_> = reworded.map(|(_, question)| &question.id).collect();
    let text = format!(
        "The wording of {} changed after interviews began, and results show the newest, with all answers pooled. If a \
         question now asks something else, give it a new id.",
        listed(&ids)
    );
    (!ids.is_empty()).then(|| Notice::warning(Subject::questions(ids), text))
}

pub(crate) fn rerouted(dataset: &Dataset) -> Option<Notice> {
    let rerouted = (0..dataset.questions.len()).filter(|&question| dataset.bases(question).len() > 1);
    let ids: Vec<_> = rerouted.map(|question| &dataset.questions[question].id).collect();
    let text = format!(
        "Who is asked {} changed after interviews began, and the answers of both groups are pooled. To keep them \
         apart, give the question a new id.",
        listed(&ids)
    );
    (!ids.is_empty()).then(|| Notice::warning(Subject::questions(ids), text))
}

fn is_reworded(old: &Question, new: &Question) -> bool {
    let grids = old.grid.as_ref().zip(new.grid.as_ref());
    !is_same_wording(&old.text, &new.text) || grids.is_some_and(|(old, new)| !is_same_wording(&old.text, &new.text))
}
