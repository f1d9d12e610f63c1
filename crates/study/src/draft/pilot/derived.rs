//! Columns that were calculated from others: totals, reverse-scored copies, and bands of a number.

use super::{Plan, Role};
use crate::draft::outline::ScoredScale;
use crate::draft::selection::Wish;
use crate::table::words::{self, pattern};
use crate::table::{Level, Unfit};
use nalgebra::{DMatrix, DVector};
use regex::Regex;
use std::sync::LazyLock;

/// Fewer rows could agree by chance.
const MIN_ROWS: usize = 20;
/// Enough complete rows to see an exact sum.
const MAX_ROWS: usize = 400;
const MAX_SEARCHED_ROWS: usize = 20_000;
/// How many of the nearest ratings are tried as the parts of a total. Fewer leave more complete rows.
const REACHES: [usize; 2] = [150, 25];
/// A total that was rounded, or made from the answers that there were, leaves this much unexplained.
const MAX_UNEXPLAINED: f64 = 0.005;

pub(super) fn find(plans: &mut [Plan]) {
    for place in 0..plans.len() {
        if plans[place].wish != Wish::Take && plans.iter().any(|source| is_copy(&plans[place], source)) {
            plans[place].role = Role::LeftOut(Unfit::Calculated);
        }
    }
    let is_rating = |plan: &Plan| {
        plan.options().is_some()
            && plan.demographic.is_none()
            && !could_be_total(plan)
            && plan.column.answers().all(|level| level.number.is_some())
    };
    let mut ratings: Vec<_> = (0..plans.len()).filter(|&place| is_rating(&plans[place])).collect();
    for place in 0..plans.len() {
        if !could_be_total(&plans[place]) || ratings.len() < 2 {
            continue;
        }
        ratings.sort_by_key(|&other| other.abs_diff(place));
        let attempt = |&reach: &usize| {
            let mut parts = ratings[..reach.min(ratings.len())].to_vec();
            parts.sort_unstable();
            total(&plans[place], &parts.iter().map(|&part| &plans[part]).collect::<Vec<_>>())
        };
        if let Some(role) = REACHES.iter().find_map(attempt) {
            plans[place].role = role;
        }
    }
}

fn is_answered(plan: &Plan) -> bool {
    matches!(plan.role, Role::Choice(_) | Role::Slider(_) | Role::Number(_))
}

fn could_be_total(plan: &Plan) -> bool {
    static TOTAL: LazyLock<Regex> = LazyLock::new(|| pattern("(^| )(score|total|tot|sum|mean|avg|index|scale)( |$)"));
    let is_range = matches!(plan.role, Role::Slider(_) | Role::Number(_));
    is_answered(plan)
        && plan.demographic.is_none()
        && plan.wish != Wish::Take
        && (is_range || TOTAL.is_match(&words::spaced(&plan.column.id)))
}

/// A copy is named after its source, as `Rcalm8` is after `calm8`, or is about the same thing, as an age band
/// and an age are. And each answer in the source always goes with the same answer in the copy.
fn is_copy(copy: &Plan, source: &Plan) -> bool {
    let is_named_after = copy.column.id.split_once(source.column.id.as_str()).is_some_and(|(before, after)| {
        !(before.is_empty() && after.is_empty())
            && source.column.id.len() > 1
            && !after.starts_with(|c: char| c.is_ascii_digit())
    });
    let is_coarser = copy.demographic.zip(source.demographic).is_some_and(|(one, other)| std::ptr::eq(one, other))
        && copy.column.values().count() < source.column.values().count();
    if !(is_named_after || is_coarser) || !is_answered(copy) || !is_answered(source) {
        return false;
    }
    let mut partners = vec![None; source.column.levels.len()];
    let mut confirmed = 0;
    for row in (0..copy.column.cells.len()).filter(|&row| !copy.column.is_blank(row) && !source.column.is_blank(row)) {
        match partners[source.column.cells[row] as usize].replace(copy.column.cells[row]) {
            Some(earlier) if earlier != copy.column.cells[row] => return false,
            Some(_) => confirmed += 1,
            None => {}
        }
    }
    // A follow-up may be named after its parent, but it does not vary while the parent stays the same.
    confirmed >= MIN_ROWS && copy.column.answers().nth(1).is_some()
}

fn number_at(plan: &Plan, by_level: &[Option<f64>], row: usize) -> Option<f64> {
    by_level[plan.column.cells[row] as usize]
}

fn numbers_by_level(plan: &Plan) -> Vec<Option<f64>> {
    let number =
        |level: &Level| level.number.filter(|code| !plan.missing.contains(code) && !plan.column.is_missing(level));
    plan.column.levels.iter().map(number).collect()
}

/// Regresses a column on the ratings. If nothing is left over, it was calculated from them.
fn total(candidate: &Plan, parts: &[&Plan]) -> Option<Role> {
    let columns: Vec<_> =
        [candidate].into_iter().chain(parts.iter().copied()).map(|plan| (plan, numbers_by_level(plan))).collect();
    let complete =
        |row| columns.iter().map(|(plan, numbers)| number_at(plan, numbers, row)).collect::<Option<Vec<_>>>();
    let rows: Vec<_> =
        (0..candidate.column.cells.len().min(MAX_SEARCHED_ROWS)).filter_map(complete).take(MAX_ROWS).collect();
    if rows.len() < parts.len() + MIN_ROWS {
        return None;
    }
    let totals = DVector::from_fn(rows.len(), |row, _| rows[row][0]);
    // The first column is the intercept.
    let design =
        DMatrix::from_fn(rows.len(), columns.len(), |row, column| if column == 0 { 1.0 } else { rows[row][column] });
    let ridge = DMatrix::identity(columns.len(), columns.len()) * 1e-8;
    let weights = (design.tr_mul(&design) + ridge).cholesky()?.solve(&design.tr_mul(&totals));
    let residual_variance = (&totals - &design * &weights).norm_squared() / (rows.len() - columns.len()) as f64;
    if totals.variance() == 0.0 || residual_variance > MAX_UNEXPLAINED * totals.variance() {
        return None;
    }
    Some(keyed_sum(parts, weights[0], &weights.as_slice()[1..]).map_or(Role::LeftOut(Unfit::Calculated), Role::Total))
}

/// The `[[scale]]` that these weights are, if they are a plain sum or mean with some questions reversed.
fn keyed_sum(parts: &[&Plan], intercept: f64, weights: &[f64]) -> Option<ScoredScale> {
    const TOLERANCE: f64 = 0.1;
    let largest = weights.iter().fold(0.0, |largest: f64, weight| largest.max(weight.abs()));
    let members: Vec<_> = parts.iter().zip(weights).filter(|(_, weight)| weight.abs() > TOLERANCE * largest).collect();
    let is_average = largest < 1.0 - TOLERANCE;
    let unit = if is_average { 1.0 / members.len() as f64 } else { 1.0 };
    let mut scale = ScoredScale { is_average, ..ScoredScale::default() };
    let mut expected_intercept = 0.0;
    for (part, weight) in &members {
        let own = &part.options().filter(|_| (weight.abs() / unit - 1.0).abs() < TOLERANCE)?.scale;
        if !own.pilot_codes.is_empty() || own.order != crate::draft::outline::Order::Known {
            return None;
        } else if **weight > 0.0 {
            scale.questions.push(part.column.id.clone());
        } else {
            scale.reversed.push(part.column.id.clone());
            expected_intercept += unit * (own.codes[0] + own.codes[own.codes.len() - 1]);
        }
    }
    (members.len() > 1 && (intercept - expected_intercept).abs() < TOLERANCE).then_some(scale)
}
