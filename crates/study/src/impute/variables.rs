//! The variables that imputations condition on. One that is left out has its slopes shrunk towards zero.

use crate::dataset::{Case, Dataset, Variable};
use crate::error::{Error, Result};
use crate::outliers::{are_few, plausible_range};
use crate::survey::Usage;
use askfew_engine::CovariateValue;
use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use std::ops::RangeInclusive;

/// Numbers with no more values than this may be mere labels, so each value gets its own effect.
const MAX_NUMBERED_LEVELS: usize = 8;
const MAX_LEVELS: usize = 60;
/// The most effects on one question. Each costs a rarely asked question one of its few answers.
const MAX_PREDICTORS: usize = 64;

pub(super) struct Conditioned<'a> {
    pub name: &'a str,
    pub usage: Usage,
    variable: Variable<'a>,
    /// For a variable that holds numbers, those that count.
    plausible: Option<RangeInclusive<f64>>,
    predictors: usize,
}

impl Conditioned<'_> {
    /// Among numbers, an outlier or a stray word counts as unknown.
    pub fn value(&self, dataset: &Dataset, case: &Case) -> CovariateValue {
        let value = dataset.value(self.variable, case).map(|text| CovariateValue::of_text(&text)).unwrap_or_default();
        let counts = |range: &RangeInclusive<f64>| value.number.is_some_and(|number| range.contains(&number));
        if self.plausible.as_ref().is_none_or(counts) { value } else { CovariateValue::default() }
    }
}

/// None if the variable is constant, or is text with too many values.
fn conditioned<'a>(dataset: &'a Dataset, name: &'a str, variable: Variable<'a>) -> Option<Conditioned<'a>> {
    let texts = || dataset.readable().filter_map(|case| dataset.value(variable, case));
    let numbers: Vec<f64> = texts().filter_map(|text| text.trim().parse().ok()).collect();
    let known = texts().count();
    let numeric = are_few(known - numbers.len(), known);
    let is_choice = matches!(variable, Variable::Question(index) if dataset.questions[index].is_choice());
    let plausible = (numeric && !is_choice).then(|| plausible_range(numbers.into_iter()));
    let unclassified = Conditioned { name, usage: Usage::Subgroup, variable, plausible, predictors: 0 };

    let mut levels = FxHashSet::default();
    for value in dataset.readable().map(|case| unclassified.value(dataset, case)) {
        if !value.text.is_empty() && levels.len() <= MAX_LEVELS {
            levels.insert(value.text.to_ascii_lowercase());
        }
    }
    let (usage, predictors) = match levels.len() {
        0 | 1 => return None,
        count if numeric && (count == 2 || (count > MAX_NUMBERED_LEVELS && !is_choice)) => (Usage::Regression, 1),
        count if count <= MAX_LEVELS && 2 * count <= known => (Usage::Subgroup, count),
        _ => return None,
    };
    Some(Conditioned { usage, predictors, ..unclassified })
}

/// The named variables, or else all that are known of everyone. Also returns the names of those that had no room.
pub(super) fn choose<'a>(dataset: &'a Dataset, names: &'a [String]) -> Result<(Vec<Conditioned<'a>>, Vec<&'a str>)> {
    let survey = &dataset.versions[0].survey;
    let mut chosen = Vec::new();
    for name in names.iter().collect::<IndexSet<_>>() {
        let variable = dataset.variable(name)?;
        // A bank question is in the model already.
        if !survey.bank.iter().any(|question| question.id == *name) {
            chosen.push(
                conditioned(dataset, name, variable)
                    .ok_or_else(|| Error::UselessPredictor { variable: name.to_string() })?,
            );
        }
    }
    // Covariates decided which questions were asked, so they always count.
    let mut wanted: IndexSet<&str> = survey.covariates.iter().map(|covariate| &*covariate.id).collect();
    if names.is_empty() {
        wanted.extend(dataset.joined.keys().map(String::as_str).chain(["arm"]).chain(dataset.parameters()));
        let coded = survey.fixed().filter(|question| question.is_single() || question.is_numeric());
        wanted.extend(coded.filter(|question| question.expect.is_none()).map(|question| &*question.id));
        wanted.retain(|name| survey.participant_id.as_deref() != Some(name));
    }
    let mut room = MAX_PREDICTORS
        .checked_sub(chosen.iter().map(|one| one.predictors).sum())
        .ok_or_else(|| Error::TooManyPredictors { variables: names.to_vec(), most: MAX_PREDICTORS })?;
    let mut left_out = Vec::new();
    for name in wanted.into_iter().filter(|name| !names.iter().any(|named| named == name)) {
        match dataset.variable(name).ok().and_then(|variable| conditioned(dataset, name, variable)) {
            Some(one) if one.predictors <= room => {
                room -= one.predictors;
                chosen.push(one);
            }
            Some(_) => left_out.push(name),
            None => {}
        }
    }
    Ok((chosen, left_out))
}
