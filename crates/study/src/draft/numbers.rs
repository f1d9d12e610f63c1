//! Scales for columns of numbers.

use super::{Plan, Role, Scale, vocabulary};
use crate::survey::Usage;
use crate::table::{Column, words};

/// A wider run of whole numbers is a slider.
const MAX_POINTS: f64 = 12.0;
/// Larger numbers are amounts or ids, not ratings.
const MAX_RATING: f64 = 1000.0;
const TOO_LARGE: &str = "numbers too large for a rating";

/// Each value that occurs, in rising order, with its count.
type Tally = Vec<(f64, usize)>;

pub(super) fn tally(column: &Column) -> Tally {
    let coded = |level: &crate::table::Level| {
        Some((level.number.or_else(|| Some(words::embedded_code(&level.text)?.0))?, level.count))
    };
    let mut values: Tally = column.answers().filter_map(coded).collect();
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    values.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(|value| value.1).sum())).collect()
}

/// Removes and returns the codes that lie so far from the rest that they must mean no answer. `widest` is
/// the highest point of any unbroken scale in the table.
fn peel(values: &mut Tally, widest: f64) -> Vec<f64> {
    let total: usize = values.iter().map(|value| value.1).sum();
    let is_mark = |code: f64| words::is_conventional_gap(code) || (7.0..=9.0).contains(&code.abs()) || code < 0.0;
    let mut missing = Vec::new();
    for top in [true, false, true] {
        for count in (1..values.len().min(5)).rev() {
            let split = if top { values.len() - count } else { count };
            let (kept, outer) =
                if top { (&values[..split], &values[split..]) } else { (&values[split..], &values[..split]) };
            let (gap, low, high) = (values[split].0 - values[split - 1].0, kept[0].0, kept[kept.len() - 1].0);
            let all = |test: &dyn Fn(f64) -> bool| outer.iter().all(|value| test(value.0));
            let is_rare = outer.iter().map(|value| value.1).sum::<usize>() * 5 < total;
            let marks = if all(&words::is_conventional_gap) {
                // A heap on 99, with nobody near it.
                let is_heap = outer[0].0 > 96.0 && outer.iter().any(|value| value.1 >= 3) && 8.0 * gap > high - low;
                gap > high - low || if top { is_heap || outer[0].0 > 900.0 && high <= 100.0 } else { low >= 0.0 }
            } else if top {
                // In a small pilot, 9 may be a true point of another column's longer scale.
                let is_sure = total >= 100 && outer[0].1 >= 3 || widest < outer[0].0;
                (all(&is_mark)
                    && outer[outer.len() - 1].0 >= 8.0
                    && kept.windows(2).all(|pair| pair[0].0 < 0.0 || pair[1].0 - pair[0].0 < gap)
                    && high <= 7.0
                    && kept.len() > 1
                    && is_sure)
                    || (gap > 3.0 * (high - low).max(4.0) && is_rare)
            } else {
                // Negative codes under a scale that they do not mirror.
                (low == -high && high > 0.0 && gap >= 3.0 && all(&|code| (-9.0..=-7.0).contains(&code)))
                    || all(&|code| code < 0.0)
                        && low >= 0.0
                        && kept.len() > 1
                        && (high > 3.0 || outer[0].0 < -3.0 || gap >= 2.0)
                        && outer[0].0 != -high
                        && (gap >= 2.0 || high > 5.0)
            };
            if marks && (kept.iter().all(|value| value.0.fract() == 0.0) || all(&words::is_conventional_gap)) {
                missing.extend(outer.iter().map(|value| value.0));
                *values = kept.to_vec();
                break;
            }
        }
    }
    missing.sort_by(f64::total_cmp);
    missing
}

/// As `peel`, but a code with a label stays unless the labels show a gap as well.
fn missing_codes(column: &Column, values: &mut Tally, widest: f64) -> Vec<f64> {
    let answers = || column.labels.iter().filter(|(_, label)| !words::means_missing(label));
    let mut missing = peel(&mut values.clone(), widest);
    let mut named: Tally = answers().map(|(code, _)| (*code, 1)).collect();
    named.sort_by(|a, b| a.0.total_cmp(&b.0));
    let is_known = vocabulary::ordered(&answers().map(|(_, label)| label.as_str()).collect::<Vec<_>>()).is_some();
    let is_full = values.iter().all(|value| column.label(value.0).is_some() || missing.contains(&value.0));
    missing.retain(|&code| column.label(code).is_none() || words::is_conventional_gap(code));
    if is_full && !is_known {
        missing.extend(peel(&mut named, 0.0));
    }
    if values.iter().any(|value| !missing.contains(&value.0)) {
        values.retain(|value| !missing.contains(&value.0));
    }
    missing
}

/// The codes among ages or years of birth that can be neither.
pub(super) fn impossible_ages(column: &Column) -> Vec<f64> {
    let mut values = tally(column);
    let are_years = values.iter().any(|value| (1900.0..2100.0).contains(&value.0));
    let possible = if are_years { 1850.0..2100.0 } else { 0.0..125.0 };
    let mut missing: Vec<_> =
        values.extract_if(.., |value| !possible.contains(&value.0)).map(|value| value.0).collect();
    missing.extend(peel(&mut values, 0.0).into_iter().filter(|&code| code > 96.0 && words::is_conventional_gap(code)));
    missing
}

/// The scale that the file's own labels describe, with unlabelled points between them.
fn labelled(plan: &mut Plan, values: &Tally) -> Option<Scale> {
    let column = plan.column;
    let embedded =
        column.answers().filter_map(|level| words::embedded_code(&level.text)).filter(|(_, words)| !words.is_empty());
    let mut named: Vec<(f64, &str)> =
        column.labels.iter().map(|(code, label)| (*code, label.as_str())).chain(embedded).collect();
    plan.missing.extend(named.iter().filter(|(_, label)| words::means_missing(label)).map(|(code, _)| code));
    named.retain(|(code, _)| !plan.missing.contains(code) && !words::is_conventional_gap(*code));
    named.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut tail = vocabulary::tail(&named.iter().map(|(_, label)| *label).collect::<Vec<_>>());
    if let Some(tail) = tail.take_if(|tail| tail.is_off_scale) {
        plan.missing.extend(named.drain(tail.start..).map(|(code, _)| code));
    }
    let mut codes: Vec<f64> = named
        .iter()
        .map(|(code, _)| *code)
        .chain(values.iter().map(|value| value.0))
        .filter(|code| !plan.missing.contains(code))
        .collect();
    codes.sort_by(f64::total_cmp);
    codes.dedup();
    let (&low, &high) =
        codes.first().zip(codes.last()).filter(|_| !named.is_empty() && (2..=30).contains(&codes.len()))?;
    if named.len() < codes.len() || (named.len() == 2 && values.len() > 2) {
        codes = (high - low < MAX_POINTS).then(|| run(low, high))?;
    }
    let label = |code: &f64| {
        named.iter().find(|(other, _)| other == code).map_or(String::new(), |(_, label)| label.to_string())
    };
    let labels: Vec<_> = codes.iter().map(label).collect();
    // Codes are often only the order in which a tool met the labels.
    let scores = vocabulary::ordered(&labels.iter().map(String::as_str).collect::<Vec<_>>())
        .map_or(Vec::new(), |(_, scores)| scores);
    if scores.is_sorted() || scores.iter().rev().is_sorted() {
        return Some(Scale { codes, labels, unconfirmed: tail.is_some(), ..Scale::default() });
    }
    let mut points: Vec<_> = scores.into_iter().zip(codes.into_iter().zip(labels)).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (pilot_codes, labels) = points.into_iter().map(|(_, point)| point).unzip();
    Some(Scale { pilot_codes, ..Scale::numbered(labels, 1) })
}

/// A rare fraction on a short scale is no point of it, and `fit` reports its row.
fn drop_slips(values: &mut Tally) {
    let count = |whole: bool| {
        values.iter().filter(|value| (value.0.fract() == 0.0) == whole).map(|value| value.1).sum::<usize>()
    };
    if values.len() <= 7 && 100 * count(false) < count(true) {
        values.retain(|value| value.0.fract() == 0.0);
    }
}

fn run(low: f64, high: f64) -> Vec<f64> {
    (low as i64..=high as i64).map(|code| code as f64).collect()
}

pub(super) fn plan(plans: &mut [Plan], numeric: &[usize]) {
    let mut tallies: Vec<_> = numeric.iter().map(|&index| tally(plans[index].column)).collect();
    let is_unbroken = |values: &&Tally| {
        values.len() <= MAX_POINTS as usize && values.windows(2).all(|pair| pair[1].0 - pair[0].0 == 1.0)
    };
    let widest =
        tallies.iter().filter(is_unbroken).filter_map(|values| values.last()).map(|value| value.0).fold(0.0, f64::max);
    let mut bare = Vec::new();
    for (&index, values) in numeric.iter().zip(&mut tallies) {
        let plan = &mut plans[index];
        plan.missing = missing_codes(plan.column, values, widest);
        drop_slips(values);
        let (low, high) = (values[0].0, values[values.len() - 1].0);
        let whole = values.iter().all(|value| value.0.fract() == 0.0);
        let rows = plan.column.cells.len();
        plan.role = match labelled(plan, values) {
            Some(scale) => Role::Choice(scale),
            None if plan.column.labels.len() > 30 => Role::Covariate(Usage::Subgroup),
            None if values.len() == 1 && words::is_conventional_gap(low) => Role::LeftOut("empty"),
            None if whole && values.len() == rows && rows > 7 && (rows > 30 || high - low == (rows - 1) as f64) => {
                Role::LeftOut("an id")
            }
            None if low.abs().max(high.abs()) > MAX_RATING => Role::LeftOut(TOO_LARGE),
            None if whole && high - low < MAX_POINTS => {
                bare.push((index, &*values));
                continue;
            }
            None if values.len() <= 7 && rows >= 10 * values.len() && values.len() > 1 => {
                Role::Choice(Scale { codes: values.iter().map(|value| value.0).collect(), ..Scale::default() })
            }
            None => range(low, high, whole),
        };
        plan.missing.sort_by(f64::total_cmp);
        plan.missing.dedup();
    }
    let span = |values: &Tally| (values[0].0 as i64, values[values.len() - 1].0 as i64);
    let mut spans = indexmap::IndexMap::<_, usize>::new();
    bare.iter().for_each(|(_, values)| *spans.entry(span(values)).or_default() += 1);
    for &(index, values) in &bare {
        let (low, high) = widened(values, span(values), &spans);
        plans[index].role = Role::Choice(Scale { codes: run(low as f64, high as f64), ..Scale::default() });
    }
    share_labels(plans, numeric);
}

/// Among ratings, a column of large numbers is an amount or a duration.
pub(super) fn drop_amounts(plans: &mut [Plan]) {
    let ratings = plans.iter().filter(|plan| matches!(plan.role, Role::Choice(_))).count();
    let is_large = |plan: &Plan| matches!(plan.role, Role::Range { min, max, .. } if min < -100.0 || max > 100.0);
    if plans.iter().filter(|plan| is_large(plan)).count() * 2 < ratings {
        plans.iter_mut().filter(|plan| is_large(plan)).for_each(|plan| plan.role = Role::LeftOut(TOO_LARGE));
    }
}

fn range(low: f64, high: f64, whole: bool) -> Role {
    if low >= 0.0 && high <= 100.0 && high > 50.0 {
        return Role::Range { min: 0.0, max: 100.0, whole };
    }
    let unit = 10f64.powf((high - low).max(1.0).log10().floor()).min(10.0);
    Role::Range { min: (low / unit).floor() * unit, max: ((high / unit).ceil() * unit).max(low.floor() + 1.0), whole }
}

/// A small pilot misses rare answers, so a column takes the wider scale of its neighbours where its own
/// counts make that likely. A popular answer at its end shows that the scale really stops there.
fn widened(values: &Tally, own: (i64, i64), spans: &indexmap::IndexMap<(i64, i64), usize>) -> (i64, i64) {
    let starts_well = |(low, high): (i64, i64)| high > low && (low == 0 || low == 1 || low == -high);
    let is_likely = |&(&wider, &users): &(&(i64, i64), &usize)| {
        let added = (wider.1 - wider.0) - (own.1 - own.0);
        let few = |count: usize| count <= if users >= 3 * spans[&own] { 40 / added.clamp(1, 4) as usize } else { 10 };
        let is_yes_no = own.1 - own.0 == 1 && wider.1 - wider.0 > 2 && (spans[&own] > 1 || values[1].1 > 3);
        let rarely_higher = wider.1 == own.1 || few(values[values.len() - 1].1);
        let rarely_lower =
            wider.0 == own.0 || (few(values[0].1) && (own.0 != 1 || wider.1 == own.1 || users > spans[&own]));
        wider != own
            && wider.0 <= own.0
            && wider.1 >= own.1
            && (!starts_well(own) || (!is_yes_no && rarely_higher && rarely_lower))
    };
    let chosen =
        spans.iter().filter(is_likely).max_by_key(|&(&wider, &users)| (starts_well(wider), users, wider.0 - wider.1));
    match chosen.map_or(own, |(&wider, _)| wider) {
        (low, high) if low == high => {
            if low > 1 {
                (low - 1, high)
            } else {
                (low, high + 1)
            }
        }
        (2..=3, high) => (1, high),
        span => span,
    }
}

/// Labels such as "1 - Never" are seen only where somebody chose them, so columns that agree pool theirs.
fn share_labels(plans: &mut [Plan], numeric: &[usize]) {
    let pairs = |plan: &Plan| match &plan.role {
        Role::Choice(scale) if plan.column.labels.is_empty() && scale.pilot_codes.is_empty() => {
            scale.codes.iter().copied().zip(scale.labels.iter().cloned()).collect()
        }
        _ => Vec::new(),
    };
    let all: Vec<Vec<(f64, String)>> = numeric.iter().map(|&index| pairs(&plans[index])).collect();
    for (&index, own) in numeric.iter().zip(&all).filter(|(_, own)| !own.is_empty()) {
        let fullest =
            all.iter().filter(|other| own.iter().all(|pair| other.contains(pair))).max_by_key(|other| other.len());
        let (codes, labels) = fullest.unwrap_or(own).iter().cloned().unzip();
        if let Role::Choice(scale) = &mut plans[index].role {
            (scale.codes, scale.labels) = (codes, labels);
        }
    }
}

/// A column that nobody answered is still a question if it stands among questions on one scale, or the
/// table is mostly blank.
pub(super) fn fill_blanks(plans: &mut [Plan]) {
    let answered: usize = plans.iter().map(|plan| plan.column.cells.len() - plan.column.levels[0].count).sum();
    let mostly_blank = answered * 2 < plans.len() * plans[0].column.cells.len()
        && !plans.iter().any(|plan| matches!(plan.role, Role::LeftOut(reason) if reason != "empty"));
    let is_empty = |plan: &&Plan| plan.role == Role::LeftOut("empty");
    for index in 0..plans.len() {
        let (before, after) =
            (plans[..index].iter().rfind(|plan| !is_empty(plan)), plans[index..].iter().find(|plan| !is_empty(plan)));
        let among_like = before.zip(after).is_some_and(|(before, after)| before.role == after.role)
            && plans[index].column.wording.is_none();
        if let Some(role @ Role::Choice(_)) = before
            .or(after)
            .map(|plan| plan.role.clone())
            .filter(|_| is_empty(&&plans[index]) && (among_like || mostly_blank))
        {
            plans[index].role = role;
        }
    }
}
