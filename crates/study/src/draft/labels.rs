//! Scales for columns of known labels.

use super::purpose::is_gap;
use super::vocabulary::{graded, ordered};
use super::{Plan, Role, Scale};
use crate::table::words::plain;

/// Each label once, in its commonest spelling, with its count.
pub(super) fn wordings<'a>(plan: &Plan<'a>) -> Vec<(&'a str, usize)> {
    let mut levels: Vec<_> = plan.column.answers().filter(|level| !is_gap(level)).collect();
    levels.sort_by_key(|level| std::cmp::Reverse(level.count));
    let mut found = indexmap::IndexMap::new();
    levels.into_iter().for_each(|level| found.entry(plain(&level.text)).or_insert((&*level.text, 0)).1 += level.count);
    found.into_values().collect()
}

/// One scale, as the labels of its columns together show it.
struct Pool {
    family: String,
    points: Vec<(f64, String)>,
    columns: Vec<usize>,
    answers: usize,
}

/// Plans the columns whose labels are known scales, and returns the others.
pub(super) fn plan(plans: &mut [Plan], worded: &[usize]) -> Vec<usize> {
    let (mut known, mut unknown) = (Vec::new(), Vec::new());
    for &index in worded {
        let all = wordings(&plans[index]);
        let total: usize = all.iter().map(|(_, count)| count).sum();
        let texts =
            |least: usize| all.iter().filter(|(_, count)| *count >= least).map(|(text, _)| *text).collect::<Vec<_>>();
        // A label that almost nobody has may be a slip, which `fit` reports with its row.
        let found = [1, 2, 1 + total / 100]
            .into_iter()
            .map(texts)
            .filter(|texts| texts.len() + 3 > all.len() && (texts.len() > 2 || texts.len() == all.len()));
        match found
            .filter_map(|texts| {
                ordered(&texts).map(|(family, scores)| (family, scores.into_iter().zip(texts).collect::<Vec<_>>()))
            })
            .next()
        {
            Some((family, points)) => known.push((index, total, family, points)),
            None => unknown.push(index),
        }
    }
    known.sort_by_key(|(.., points)| std::cmp::Reverse(points.len()));
    let mut pools: Vec<Pool> = Vec::new();
    for (index, total, family, points) in known {
        let fits = |pool: &Pool| {
            let same = |(score, text): &(f64, &str)| {
                pool.points.iter().all(|(other, label)| (other == score) == (plain(label) == plain(text)))
            };
            let has = |score: f64| points.iter().any(|point| point.0 == score);
            // In a large pilot, a missing middle means another scale and not a rare answer.
            let skips = pool.points.iter().any(|(score, _)| {
                !has(*score) && points.iter().any(|p| p.0 < *score) && points.iter().any(|p| p.0 > *score)
            });
            let adds = points.iter().any(|point| pool.points.iter().all(|(score, _)| *score != point.0));
            let is_balanced = family.starts_with("list") || points.iter().all(|point| has(-point.0));
            pool.family == family
                && points.iter().all(same)
                && !(total >= 100 && is_balanced && (skips || adds || points.len() + 1 < pool.points.len()))
        };
        let place = pools.iter().position(fits).unwrap_or_else(|| {
            pools.push(Pool { family, points: Vec::new(), columns: Vec::new(), answers: 0 });
            pools.len() - 1
        });
        let pool = &mut pools[place];
        pool.columns.push(index);
        pool.answers += total;
        for (score, text) in points {
            if pool.points.iter().all(|point| point.0 != score) {
                pool.points.push((score, text.split_whitespace().collect::<Vec<_>>().join(" ")));
            }
        }
    }
    for mut pool in pools {
        mirror(&mut pool);
        pool.points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let labels: Vec<_> = pool.points.into_iter().map(|(_, label)| label).collect();
        let first = if labels.len() == 2 && ["no", "n", "false", "unchecked"].contains(&plain(&labels[0]).as_str()) {
            0
        } else {
            1
        };
        let scale = Scale::numbered(labels, first);
        let role =
            if scale.codes.len() > 1 { Role::Choice(scale) } else { Role::LeftOut("everyone gave the same answer") };
        pool.columns.iter().for_each(|&index| plans[index].role = role.clone());
    }
    unknown
}

/// Adds the opposite of a label that somebody chose, where nobody chose the opposite.
fn mirror(pool: &mut Pool) {
    let word = |sign: f64| {
        pool.points
            .iter()
            .filter(|point| point.0 * sign > 0.0)
            .find_map(|point| Some(graded(&plain(&point.1))?.0.to_string()))
    };
    let (Some(high), Some(low)) = (word(1.0), word(-1.0)) else { return };
    let lone: Vec<_> =
        pool.points.iter().filter(|(score, _)| pool.points.iter().all(|point| point.0 != -score)).collect();
    // With more than one, the scale was written lopsided.
    let (&[(score, label)], true) = (&lone[..], high != low) else { return };
    // Among many answers, only an end of the scale can go unchosen.
    if pool.answers >= 300 && pool.points.iter().any(|point| point.0.abs() > score.abs()) {
        return;
    }
    let (from, to) = if *score > 0.0 { (&high, &low) } else { (&low, &high) };
    let mut opposite = label.to_lowercase().replace(from, to);
    opposite.get_mut(..1).map(str::make_ascii_uppercase);
    if label.to_lowercase().contains(from) {
        pool.points.push((-score, opposite));
    }
}
