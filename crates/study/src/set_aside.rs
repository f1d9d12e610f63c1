//! Records and values that stay stored, but are left out of the results that they would spoil. Each is named.

use crate::dataset::{Case, Dataset};
use crate::edits;
use crate::error::{listed, quoted};
use crate::notice::{Notice, Subject};
use crate::outliers::plausible_range;
use crate::page::counted;
use crate::survey::Usage;
use std::ops::RangeInclusive;

impl Dataset {
    /// What every command that reads the dataset must say: which questions were edited, and what was set aside.
    pub fn notices(&self) -> Vec<Notice> {
        let mut notices = edits::changed_forms(self);
        notices.extend(edits::reworded(self));
        notices.extend(edits::rerouted(self));
        notices.extend(impossible_logs(self));
        notices.extend(outlying_covariates(self));
        notices
    }
}

/// The answers to a number that count towards its mean. Limits that the author set are always believed.
pub(crate) fn plausible_answers(dataset: &Dataset, question: usize) -> Option<RangeInclusive<f64>> {
    let forms = || dataset.forms(question).filter_map(|form| form.kind.bounds());
    if !dataset.questions[question].is_numeric() || forms().all(|form| form.min.is_some() && form.max.is_some()) {
        return None;
    }
    let found = plausible_range(dataset.readable().filter_map(|case| case.seen(question)?.code()));
    let low = forms().filter_map(|form| form.min).fold(*found.start(), f64::min);
    let high = forms().filter_map(|form| form.max).fold(*found.end(), f64::max);
    Some(low..=high)
}

/// A warning that names each interview and its odd value, if there are any. `sentence` is handed that list.
pub(crate) fn naming<'a>(
    odd: impl Iterator<Item = (&'a Case, String)>,
    sentence: impl FnOnce(String) -> String,
) -> Option<Notice> {
    let (ids, named): (Vec<_>, Vec<_>) =
        odd.map(|(case, value)| (case.id.to_string(), format!("{} in {}", quoted(&value), case.id))).unzip();
    (!ids.is_empty()).then(|| Notice::warning(Subject::Interviews(ids), sentence(listed(named))))
}

pub(crate) fn impossible_logs(dataset: &Dataset) -> Option<Notice> {
    let describe = |case: &Case| Some((case.id.to_string(), format!("{} ({})", case.id, case.fault.as_ref()?)));
    let (ids, named): (Vec<_>, Vec<_>) = dataset.cases.iter().filter_map(describe).unzip();
    let text = format!(
        "{} could not have come from the survey, and did not count towards any estimate: {}.",
        counted(ids.len(), "interview"),
        listed(named)
    );
    (!ids.is_empty()).then(|| Notice::warning(Subject::Interviews(ids), text))
}

pub(crate) fn outlying_covariates(dataset: &Dataset) -> Vec<Notice> {
    let describe = |id: &str| {
        let values = dataset.readable().map(|case| (case, dataset.covariate(case, id)));
        let values: Vec<_> = values.filter(|(_, value)| !value.text.is_empty()).collect();
        let plausible = plausible_range(values.iter().filter_map(|(_, value)| value.number));
        let odd = values.into_iter().filter(|(_, value)| !value.number.is_some_and(|n| plausible.contains(&n)));
        naming(odd.map(|(case, value)| (case, value.text)), |list| {
            format!("The covariate {id} counts as unknown where it is no number or lies far beyond all others: {list}.")
        })
    };
    let numeric = dataset.versions[0].survey.covariates.iter().filter(|one| one.usage != Usage::Subgroup);
    numeric.filter_map(|covariate| describe(&covariate.id)).collect()
}

/// For each number that has them, the answers that are left out of its mean.
pub(crate) fn outlying_answers(dataset: &Dataset) -> Vec<Notice> {
    let describe = |question: usize| {
        let plausible = plausible_answers(dataset, question)?;
        let answers = dataset.readable().filter_map(|case| Some((case, case.seen(question)?.code()?)));
        let odd = answers.filter(|(_, number)| !plausible.contains(number));
        naming(odd.map(|(case, number)| (case, number.to_string())), |list| {
            format!(
                "The mean of {} leaves out what lies far beyond all other answers: {list}. To count such an answer, \
                 give the question a min and a max that take it in.",
                dataset.questions[question].id
            )
        })
    };
    (0..dataset.questions.len()).filter_map(describe).collect()
}
