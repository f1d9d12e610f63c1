//! A definition's list of choices, as a question's options.

use crate::draft::outline::{MAX_OPT_OUTS, OptOut, Options, Order, Scale};
use crate::draft::vocabulary::{are_unordered, is_aside, is_none_of_these, known_scale, sound_graded};
use crate::survey::{Text, Value};
use crate::table::words;

#[derive(Debug, Clone)]
pub(super) struct Choice {
    /// What the definition's logic calls it.
    pub key: String,
    pub label: Text,
    /// What an export holds for it.
    pub exported: Value,
    /// Whether the author chose that value, and it is not just the tool's own numbering.
    pub is_recoded: bool,
    pub has_text_box: bool,
    pub is_exclusive: bool,
    pub is_anchored: bool,
}

impl Choice {
    pub fn new(key: &str, label: Text) -> Self {
        let label = if label.all().iter().all(|text| text.is_empty()) { key.into() } else { label };
        let exported = key
            .parse()
            .ok()
            .filter(|number: &f64| number.abs() < 1e14)
            .map_or_else(|| Value::Text(key.into()), Value::Number);
        Self {
            key: key.into(),
            label,
            exported,
            is_recoded: false,
            has_text_box: false,
            is_exclusive: false,
            is_anchored: false,
        }
    }

    fn number(&self) -> Option<f64> {
        if let Value::Number(number) = self.exported { Some(number) } else { None }
    }

    fn words(&self) -> &str {
        self.label.all().into_iter().find(|text| !text.is_empty()).unwrap_or_default()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// One answer from a list, which may or may not be a scale.
    Single,
    /// The columns of a grid, which nearly always are a scale.
    Rating,
    /// Select all, or a ranking.
    Several,
}

/// Options, and what became of each choice.
pub(super) struct Coded {
    pub options: Options,
    /// Each choice's key with its code, or with None for an opt-out.
    pub codes: Vec<(String, Option<f64>)>,
    pub remarks: Vec<String>,
}

pub(super) fn code(choices: &[Choice], purpose: Purpose, is_shuffled: bool) -> Coded {
    let points = if purpose == Purpose::Several { choices.len() } else { count_points(choices) };
    let (points, opt_outs) = choices.split_at(points);
    let mut points: Vec<_> = points.iter().collect();
    let mut remarks = Vec::new();
    let labels: Vec<_> = points.iter().map(|choice| choice.words()).collect();
    let order = if purpose == Purpose::Several || (is_shuffled && labels.len() > 2) {
        Order::Unordered
    } else {
        order_of(&labels, purpose)
    };

    let numbers: Option<Vec<_>> = points.iter().map(|choice| choice.number()).collect();
    let numbers = numbers.filter(|numbers| (0..numbers.len()).all(|place| !numbers[..place].contains(&numbers[place])));
    let are_recoded = points.iter().any(|choice| choice.is_recoded);
    let labels_as_numbers: Option<Vec<_>> = labels.iter().map(|label| words::number(label, false)).collect();
    let own_codes = match numbers {
        // The tool's numbering of "0" to "10" would put every mean out by one.
        _ if !are_recoded && labels_as_numbers.as_ref().is_some_and(|numbers| numbers.is_sorted_by(|a, b| a < b)) => {
            labels_as_numbers
        }
        Some(numbers) if order == Order::Unordered => Some(numbers),
        // A scale's points are evenly spaced, whatever gaps editing has left in the tool's numbering.
        Some(numbers) if numbers.is_sorted_by(|a, b| if are_recoded { a < b } else { *b == a + 1.0 }) => Some(numbers),
        Some(mut numbers) if are_recoded && numbers.is_sorted_by(|a, b| a > b) => {
            remarks.push(
                "its answers now run from the lowest code to the highest, the other way round from before".into(),
            );
            points.reverse();
            numbers.reverse();
            Some(numbers)
        }
        _ if are_recoded && points.iter().all(|choice| choice.number().is_some()) => {
            let mut remark =
                "its recodes repeat or are out of order, so its answers are coded 1, 2, 3… as they are shown"
                    .to_string();
            if numbers.is_none() {
                remark += ". An export of its recodes would be misread, so use one of its labels";
            }
            remarks.push(remark);
            None
        }
        _ => None,
    };
    let codes = own_codes.unwrap_or_else(|| (1..=points.len()).map(|code| code as f64).collect());
    let exported: Vec<_> = points.iter().map(|choice| choice.exported.clone()).collect();
    let are_distinct = (0..exported.len()).all(|place| !exported[..place].contains(&exported[place]));
    let differ = exported.iter().zip(&codes).any(|(exported, &code)| *exported != Value::Number(code));
    let codes_where = |is_so: &dyn Fn(&Choice) -> bool| {
        points.iter().zip(&codes).filter(|(choice, _)| is_so(choice)).map(|(_, &code)| code).collect::<Vec<_>>()
    };
    let mut options = Options {
        scale: Scale {
            codes: codes.clone(),
            labels: points.iter().map(|choice| choice.label.clone()).collect(),
            pilot_codes: if differ && are_distinct { exported } else { Vec::new() },
            order,
        },
        opt_outs: opt_outs
            .iter()
            .map(|choice| OptOut { label: choice.label.clone(), pilot_code: Some(choice.exported.clone()) })
            .collect(),
        is_shuffled,
        anchored: codes_where(&|choice| choice.is_anchored),
        other: codes_where(&|choice| choice.has_text_box),
        exclusive: codes_where(&|choice| {
            purpose == Purpose::Several
                && (choice.is_exclusive
                    || (!are_recoded && is_none_of_these(choice.words()))
                    || words::is_opt_out(choice.words()))
        }),
    };
    if purpose != Purpose::Several {
        options.promote_undecided();
    }
    let code_of = |choice: &Choice| match points.iter().position(|point| point.key == choice.key) {
        Some(place) => Some(codes[place]),
        None => options
            .scale
            .labels
            .iter()
            .rposition(|label| *label == choice.label)
            .map(|place| options.scale.codes[place]),
    };
    let codes = choices.iter().map(|choice| (choice.key.clone(), code_of(choice))).collect();
    Coded { options, codes, remarks }
}

/// How many choices come before the opt-outs at the end of the list.
fn count_points(choices: &[Choice]) -> usize {
    let is_opt_out = |place: usize| {
        let choice = &choices[place];
        let earlier: Vec<_> = choices[..place].iter().map(Choice::words).collect();
        let is_coded_apart = choice.is_recoded
            && choice.number().is_some_and(|code| code < 0.0 || words::is_conventional_gap(code))
            && choices[..2].iter().all(|point| point.number().is_some_and(|code| (0.0..50.0).contains(&code)))
            && choices[0].number() < choices[1].number()
            && !choice.has_text_box
            && !crate::draft::vocabulary::is_other(choice.words());
        let is_past_scale = || {
            is_aside(choice.words())
                && !choice.has_text_box
                && known_scale(&earlier).is_some_and(|scale| scale.is_balanced())
        };
        let is_stock = words::means_missing(choice.words()) && choice.words().contains(char::is_alphabetic);
        is_stock || is_coded_apart || is_past_scale()
    };
    (2..choices.len()).rev().take(MAX_OPT_OUTS).take_while(|&place| is_opt_out(place)).last().unwrap_or(choices.len())
}

fn order_of(labels: &[&str], purpose: Purpose) -> Order {
    let are_numbers = 2 * labels.iter().filter(|label| words::number(label, false).is_some()).count() > labels.len();
    let has_opt_out_inside = labels.iter().any(|label| words::is_opt_out(label));
    match known_scale(labels) {
        _ if labels.len() <= 2 => Order::Known,
        Some(scale) if scale.is_monotone() => Order::Known,
        // As in "Yes, No, Maybe".
        Some(_) => Order::Unordered,
        None if are_unordered(labels) || has_opt_out_inside => Order::Unordered,
        None if are_numbers || purpose == Purpose::Rating || sound_graded(labels) => Order::Known,
        None => Order::Unordered,
    }
}
