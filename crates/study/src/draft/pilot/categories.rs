//! Options for a column of words that have no order.

use super::labels::{Wording, texts, wordings};
use super::purpose::is_private;
use super::{Plan, Role};
use crate::draft::demographics::{Subject, education_ranks};
use crate::draft::outline::{MAX_OPTIONS, Options, Order, Scale};
use crate::draft::selection::Wish;
use crate::draft::vocabulary::{could_be_names, is_none_of_these, is_other};
use crate::table::{Unfit, words};

/// Among fewer answers, an option that was on offer may well be chosen only once.
const MIN_ANSWERS_TO_SPOT_TYPING: usize = 50;
/// A question may name this many candidates. A longer list of names is one of staff or the like.
const MAX_CANDIDATES: usize = 12;

/// Forms put what was typed beside "Other" in the cell itself. Takes out the answers that look typed, and says
/// whether there were any.
pub(super) fn remove_typed(wordings: &mut Vec<Wording>) -> bool {
    let answers: usize = wordings.iter().map(|wording| wording.rows).sum();
    let lone = wordings.iter().filter(|wording| wording.rows == 1).count();
    // A long list of real options has answers that two people gave as well.
    let twice = wordings.iter().filter(|wording| wording.rows == 2).count();
    let are_typed = answers >= MIN_ANSWERS_TO_SPOT_TYPING && lone > 1 && lone > 3 * twice;
    let before = wordings.len();
    wordings.retain(|wording| !(is_private(wording.text) || (are_typed && wording.rows == 1)));
    wordings.len() < before
}

/// In the given order, but with "Other" and "None" last. With `has_typed`, "Other" asks for words.
pub(super) fn options(mut labels: Vec<&str>, has_typed: bool) -> Options {
    if has_typed && !labels.iter().any(|label| is_other(label)) {
        labels.push("Other");
    }
    labels.sort_by_key(|label| (is_none_of_these(label), is_other(label)));
    let scale = Scale::numbered(&labels, 1, Order::Unordered);
    let other = labels.iter().position(|label| is_other(label)).filter(|_| has_typed).map(|place| scale.codes[place]);
    Options { other: other.into_iter().collect(), ..scale.into() }
}

/// `suggested` is the order to show the labels in, if the data suggest one.
pub(super) fn role(plan: &Plan, suggested: Option<&[String]>) -> Role {
    let mut found = wordings(plan.column);
    let subject = plan.demographic.map(|demographic| demographic.subject);
    let has_typed = subject != Some(Subject::Place) && remove_typed(&mut found);
    let mut labels = texts(&found);
    let is_asked =
        plan.column.wording.as_ref().is_some_and(|wording| wording.ends_with('?') || wording.split(' ').count() > 3);
    let may_name_people = plan.wish == Wish::Take || subject.is_some() || (is_asked && labels.len() <= MAX_CANDIDATES);
    if labels.len() < 2 {
        return Role::LeftOut(if has_typed { Unfit::FreeText } else { Unfit::Constant });
    } else if labels.len() >= MAX_OPTIONS {
        return Role::LeftOut(Unfit::TooManyCategories);
    } else if could_be_names(&labels) && !may_name_people {
        return Role::LeftOut(Unfit::Names);
    }
    if let Some(ranks) = education_ranks(&labels).filter(|_| subject == Some(Subject::Education) && !has_typed) {
        let mut ranked: Vec<_> = ranks.into_iter().zip(labels).collect();
        ranked.sort_unstable();
        let labels: Vec<_> = ranked.into_iter().map(|(_, label)| label).collect();
        return Role::Choice(Scale::numbered(&labels, 1, Order::Known).into());
    }
    let place = |label: &str| suggested.and_then(|order| order.iter().position(|other| other == label));
    labels.sort_by_cached_key(|label| (place(label), crate::draft::amounts::first_number(label), words::folded(label)));
    let mut options = options(labels, has_typed);
    // Two answers are in order either way round.
    if options.scale.codes.len() == 2 && subject.is_none() {
        options.scale.order = Order::Known;
    }
    Role::Choice(options)
}
