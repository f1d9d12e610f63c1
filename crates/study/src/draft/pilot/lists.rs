//! Select-all questions that a pilot holds as lists in one column.

use super::categories;
use super::labels::Wording;
use crate::draft::outline::{Kind, Options, Question, Scale};
use crate::draft::vocabulary::{is_none_of_these, known_scale};
use crate::table::{Column, Level, words};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

/// A column with more distinct values is not searched for lists.
const MAX_LISTS: usize = 20_000;
const MAX_LISTED_OPTIONS: usize = 60;

/// One column whose cells list several answers, as in "1,3" or "Bus;Train".
pub(super) fn select_all(column: &Column) -> Option<Question> {
    let answers: Vec<_> = column.answers().take(MAX_LISTS + 1).collect();
    if answers.len() > MAX_LISTS || !column.labels.is_empty() {
        return None;
    }
    let mut parts = [';', '|', ','].into_iter().find_map(|separator| listed_parts(&answers, separator))?;
    let codes: Option<Vec<f64>> = parts.iter().map(|part| words::number(part.text, false)).collect();
    let mut options: Options = match codes {
        Some(mut codes) => {
            codes.sort_by(f64::total_cmp);
            codes.dedup();
            Scale::of_codes(codes).into()
        }
        None => {
            let has_typed = categories::remove_typed(&mut parts);
            categories::options(parts.iter().map(|part| part.text).collect(), has_typed)
        }
    };
    let stands_alone = |label: &str| answers.iter().all(|level| *level.text == *label || !level.text.contains(label));
    let labels = options.scale.words();
    let exclusive = (0..labels.len()).filter(|&place| is_none_of_these(labels[place]) && stands_alone(labels[place]));
    options.exclusive = exclusive.map(|place| options.scale.codes[place]).collect();
    (2..=MAX_LISTED_OPTIONS).contains(&options.scale.codes.len()).then(|| Question {
        id: column.id.clone(),
        text: column.wording.as_ref().unwrap_or(&column.name).as_str().into(),
        kind: Kind::Multiple(options),
        columns: vec![column.id.clone()],
        ..Question::default()
    })
}

/// An option as the lists show it.
struct Listed<'a> {
    wording: Wording<'a>,
    /// The number of different lists that it is in.
    combinations: usize,
    /// How far along its list it stands, from 0 to 1, summed over the rows.
    summed_position: f64,
}

/// The options in a column's lists, in the order that the lists give them. None if it holds no lists.
fn listed_parts<'a>(answers: &[&'a Level], separator: char) -> Option<Vec<Wording<'a>>> {
    if !answers.iter().any(|level| level.text.contains(separator)) || are_decimals(answers) {
        return None;
    }
    let texts: Vec<_> = answers.iter().map(|level| &*level.text).collect();
    let lists = split_lists(&texts, separator);
    let mut options = IndexMap::<String, Listed>::new();
    for (level, list) in answers.iter().zip(&lists) {
        for (place, &text) in list.iter().enumerate() {
            let unseen = Listed { wording: Wording { text, rows: 0 }, combinations: 0, summed_position: 0.0 };
            let option = options.entry(words::folded(text)).or_insert(unseen);
            option.wording.rows += level.count;
            option.combinations += 1;
            option.summed_position += level.count as f64 * (place as f64 + 0.5) / list.len() as f64;
        }
    }
    // In true lists the same few options turn up in many combinations, and somebody picks one alone.
    let alone: FxHashSet<_> = lists.iter().filter(|list| list.len() == 1).map(|list| words::folded(list[0])).collect();
    let is_recombined =
        |text: &&&str| alone.contains(&words::folded(text)) || options[&words::folded(text)].combinations > 2;
    let is_true_list = |list: &Vec<&str>| list.iter().filter(is_recombined).count() > 1;
    let rows = |is_counted: &dyn Fn(&Vec<&str>) -> bool| {
        answers.iter().zip(&lists).filter(|(_, list)| is_counted(list)).map(|(level, _)| level.count).sum::<usize>()
    };
    let listing_rows = rows(&is_true_list);
    let is_scale = answers.len() <= MAX_LISTED_OPTIONS && known_scale(&texts).is_some();
    if 50 * listing_rows <= rows(&|_| true) || 2 * listing_rows < rows(&|list| list.len() > 1) || is_scale {
        return None;
    }
    let mean_position = |option: &Listed| option.summed_position / option.wording.rows as f64;
    options.sort_by(|_, a, _, b| mean_position(a).total_cmp(&mean_position(b)));
    Some(options.into_values().map(|option| option.wording).collect())
}

/// With decimal commas there would be numbers such as 3,2 as well, or else only halves.
fn are_decimals(answers: &[&Level]) -> bool {
    let with_comma: Vec<_> = answers.iter().filter(|level| level.text.contains(',')).collect();
    let is_rising =
        |level: &&&Level| level.text.split(',').map(|part| part.trim().parse::<u32>().ok()).is_sorted_by(|a, b| a < b);
    let are_halves = with_comma.iter().all(|level| level.number.is_some_and(|number| number.fract().abs() == 0.5));
    let are_grouped = with_comma
        .iter()
        .all(|level| level.text.split(',').skip(1).all(|part| part.len() == 3 && part.parse::<u32>().is_ok()));
    !with_comma.is_empty()
        && (are_grouped
            || are_halves
            || (with_comma.iter().all(|level| level.number.is_some()) && !with_comma.iter().all(is_rising)))
}

/// Splits at the separator, but not inside an option. Two pieces are one option if neither occurs without the other.
fn split_lists<'a>(texts: &[&'a str], separator: char) -> Vec<Vec<&'a str>> {
    let mut alone = IndexMap::<&str, usize>::new();
    let mut together = IndexMap::<(&str, &str), usize>::new();
    for text in texts {
        let pieces: Vec<_> = text.split(separator).map(str::trim).collect();
        pieces.iter().for_each(|piece| *alone.entry(piece).or_default() += 1);
        pieces.windows(2).for_each(|pair| *together.entry((pair[0], pair[1])).or_default() += 1);
    }
    let are_inseparable = |one: &str, next: &str| {
        let count = together[&(one, next)];
        let is_bound = count == alone[one] && count == alone[next];
        let is_bracket_open = one.matches('(').count() > one.matches(')').count();
        separator == ',' && one.parse::<f64>().is_err() && (is_bound || is_bracket_open)
    };
    let split = |text: &'a str| {
        let pieces: Vec<_> = text.split(separator).collect();
        let mut start = 0;
        let mut list = Vec::new();
        for option in pieces.chunk_by(|one, next| are_inseparable(one.trim(), next.trim())) {
            let length = option.iter().map(|piece| piece.len() + 1).sum::<usize>();
            list.extend(Some(text[start..start + length - 1].trim()).filter(|option| !option.is_empty()));
            start += length;
        }
        list
    };
    texts.iter().copied().map(split).collect()
}
