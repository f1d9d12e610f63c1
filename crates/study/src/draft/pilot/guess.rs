//! Decides whether unknown labels have an order, and guesses it from how their respondents answered everything else.

use super::labels::{texts, wordings};
use super::scaling::Scaling;
use super::{Plan, Role, categories, places_where};
use crate::draft::amounts::first_number;
use crate::draft::outline::{Order, Scale};
use crate::draft::vocabulary::{are_unordered, could_be_names, known_scale, sound_graded};
use crate::table::Measure;
use crate::table::words::folded;

const MAX_POINTS: usize = 11;

pub(super) fn plan(plans: &mut [Plan]) {
    let mut shared = shared_labels(plans);
    let unordered: Vec<_> = shared.extract_if(.., |set| !could_be_scale(set, plans)).collect();
    for set in unordered {
        for place in set.places {
            plans[place].role = categories::role(&plans[place], None);
        }
    }
    let doubtful = settle_plain_cases(plans);
    if shared.is_empty() && doubtful.is_empty() {
        return;
    }
    let scaling = Scaling::new(plans, &shared);
    for place in doubtful {
        let is_monotone = |means: Vec<f64>| means.len() > 3 && (means.is_sorted() || means.iter().rev().is_sorted());
        set_order(
            &mut plans[place],
            if scaling.related(place).is_some_and(is_monotone) { Order::Guessed } else { Order::Unordered },
        );
    }
    for LabelSet { labels, places } in shared {
        let is_graded = sound_graded(&labels.iter().map(String::as_str).collect::<Vec<_>>());
        let labels =
            in_order_of_numbers(scaling.order(&places).into_iter().map(|category| labels[category].clone()).collect());
        // Taking a scale for categories loses a mean. Taking categories for a scale would give a false one.
        if let (&[place], false) = (&places[..], is_graded) {
            plans[place].role = categories::role(&plans[place], scaling.related(place).map(|_| &labels[..]));
            continue;
        }
        let first_code = first_code(&labels);
        let order = if first_code.is_some() && places.len() > 1 { Order::Known } else { Order::Guessed };
        for place in places {
            plans[place].role = Role::Choice(Scale::numbered(&labels, first_code.unwrap_or(1), order).into());
        }
    }
}

fn set_order(plan: &mut Plan, order: Order) {
    if let Role::Choice(options) = &mut plan.role {
        options.scale.order = order;
    }
}

/// Marks the columns with a file's own codes that are plainly unordered, and returns those that may be.
fn settle_plain_cases(plans: &mut [Plan]) -> Vec<usize> {
    let mut doubtful = Vec::new();
    for place in 0..plans.len() {
        let plan = &plans[place];
        let Some(scale) = plan.options().map(|options| &options.scale) else { continue };
        let labels = scale.words();
        let is_taken_as_ordered = labels.contains(&"") || plan.column.measure == Some(Measure::Ordinal);
        if labels.len() <= 2 || scale.order != Order::Known || is_taken_as_ordered || known_scale(&labels).is_some() {
            continue;
        }
        let is_shared =
            || plans.iter().filter(|other| other.options().is_some_and(|other| other.scale == *scale)).count() > 1;
        let is_banded = plan.demographic.is_some_and(|demographic| demographic.has_order());
        let is_nominal = plan.column.measure == Some(Measure::Nominal) || labels.len() > MAX_POINTS;
        if are_unordered(&labels)
            || could_be_names(&labels)
            || (!is_banded && (is_nominal || plan.demographic.is_some()))
        {
            set_order(&mut plans[place], Order::Unordered);
        } else if !is_banded && !sound_graded(&labels) && !is_shared() {
            doubtful.push(place);
        }
    }
    doubtful
}

/// Columns of words that share most of their labels.
pub(super) struct LabelSet {
    pub labels: Vec<String>,
    pub places: Vec<usize>,
}

fn could_be_scale(set: &LabelSet, plans: &[Plan]) -> bool {
    let labels: Vec<_> = set.labels.iter().map(String::as_str).collect();
    let is_demographic = set.places.iter().any(|&place| plans[place].demographic.is_some());
    (3..=MAX_POINTS).contains(&labels.len()) && !is_demographic && !are_unordered(&labels) && !could_be_names(&labels)
}

fn shared_labels(plans: &[Plan]) -> Vec<LabelSet> {
    /// If this many people used only two labels, the question offered no others.
    const SHOWS_EVERY_OPTION: usize = 100;
    let worded = places_where(plans, |role| matches!(role, Role::Words));
    let mut columns: Vec<_> = worded.into_iter().map(|place| (place, texts(&wordings(plans[place].column)))).collect();
    columns.sort_by_key(|(_, labels)| std::cmp::Reverse(labels.len()));
    let mut sets: Vec<LabelSet> = Vec::new();
    for (place, labels) in columns {
        let new_to = |set: &LabelSet| {
            let pooled: Vec<_> = set.labels.iter().map(|label| folded(label)).collect();
            labels
                .iter()
                .filter(|label| !pooled.contains(&folded(label)))
                .map(|label| label.to_string())
                .collect::<Vec<_>>()
        };
        // Unrelated scales share their numbers, so only words count.
        let is_word = |label: &str| label.parse::<u8>().is_err();
        let words = labels.iter().filter(|label| is_word(label)).count();
        let is_like = |set: &&mut LabelSet| {
            let new = new_to(set);
            new.len() * 3 <= labels.len() && new.iter().filter(|label| is_word(label)).count() * 2 <= words
        };
        let answers: usize = plans[place].column.answers().map(|level| level.count).sum();
        let is_binary = labels.len() == 2 && answers >= SHOWS_EVERY_OPTION;
        match sets.iter_mut().filter(|set| !is_binary && set.labels.len() <= MAX_POINTS).find(is_like) {
            Some(set) => {
                set.labels.extend(new_to(set));
                set.places.push(place);
            }
            None => sets
                .push(LabelSet { labels: labels.iter().map(|label| label.to_string()).collect(), places: vec![place] }),
        }
    }
    sets
}

/// Some tools write a scale with words at its ends alone as "Never", "2", "3", "4", "Always". If the data put
/// the words there, no guess is left. Returns the first word's code.
fn first_code(labels: &[String]) -> Option<usize> {
    let [low, between @ .., high] = labels else { return None };
    let first = (0..=1).find(|first| between.iter().zip(first + 1..).all(|(label, code)| *label == code.to_string()));
    first.filter(|_| between.len() > 1 && [low, high].iter().all(|end| end.contains(char::is_alphabetic)))
}

/// Labels that hold numbers, as "2", "3-5 times" and "6 or more" do, take their places in that order.
fn in_order_of_numbers(mut labels: Vec<String>) -> Vec<String> {
    let numbers: Vec<_> = labels.iter().filter_map(|label| first_number(label)).collect();
    if numbers.first() > numbers.last() {
        labels.reverse();
    }
    let mut sorted: Vec<_> = labels.iter().filter(|label| first_number(label).is_some()).cloned().collect();
    sorted.sort_by_key(|label| first_number(label));
    for (label, next) in labels.iter_mut().filter(|label| first_number(label).is_some()).zip(sorted) {
        *label = next;
    }
    labels
}
