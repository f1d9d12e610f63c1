//! Orders unknown labels by how their respondents answered everything else (reciprocal averaging).

use super::labels::wordings;
use super::{Plan, Role, Scale};
use crate::survey::Usage;
use crate::table::words::plain;
use rustc_hash::FxHashMap;

const MAX_POINTS: usize = 11;
const MAX_ROWS: usize = 5000;
const ROUNDS: usize = 30;
/// A lone column that explains less of the other answers than this, beyond chance, is taken for a grouping.
const MIN_EXPLAINED: f64 = 0.1;

/// Each row's category in one column, numbered from 0.
struct Coded {
    cells: Vec<Option<usize>>,
    categories: usize,
    /// For a column whose order is known, the value of each category.
    known: Option<Vec<f64>>,
}

impl Coded {
    fn new(plan: &Plan, labels: &[String], known: Option<Vec<f64>>) -> Self {
        let place = |level: &crate::table::Level| {
            let by_code = known.as_ref().and_then(|codes| codes.iter().position(|code| Some(*code) == level.number));
            by_code.or_else(|| {
                labels.iter().position(|label| plain(label) == plain(&level.text)).filter(|_| !level.text.is_empty())
            })
        };
        let places: Vec<_> = plan.column.levels.iter().map(place).collect();
        let cells = plan.column.cells.iter().take(MAX_ROWS).map(|&cell| places[cell as usize]).collect();
        Self { cells, categories: known.as_ref().map_or(labels.len(), Vec::len), known }
    }

    /// Each category's mean score, held to a straight line if the order is known, and its count.
    fn quantify(&self, scores: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let (mut means, mut counts) = (vec![0.0; self.categories], vec![0.0; self.categories]);
        for (category, score) in self.cells.iter().zip(scores).filter_map(|(cell, score)| Some(((*cell)?, score))) {
            means[category] += score;
            counts[category] += 1.0;
        }
        if let Some(codes) = &self.known {
            let sum = |term: &dyn Fn(usize) -> f64| (0..codes.len()).map(term).sum::<f64>();
            let centre = sum(&|c| counts[c] * codes[c]) / sum(&|c| counts[c]).max(1.0);
            let slope =
                sum(&|c| means[c] * (codes[c] - centre)) / sum(&|c| counts[c] * (codes[c] - centre).powi(2)).max(1e-9);
            return (codes.iter().map(|code| slope * (code - centre)).collect(), counts);
        }
        (means.iter().zip(&counts).map(|(sum, count)| sum / (count + 1.0)).collect(), counts)
    }

    fn add_to(&self, scores: &mut [f64], values: &[f64], sign: f64) {
        scores
            .iter_mut()
            .zip(&self.cells)
            .for_each(|(score, cell)| *score += cell.map_or(0.0, |category| sign * values[category]));
    }
}

fn standardised(mut scores: Vec<f64>) -> Vec<f64> {
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    let spread =
        (scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / scores.len() as f64).sqrt().max(1e-12);
    scores.iter_mut().for_each(|score| *score = (*score - mean) / spread);
    scores
}

/// Columns that share most of their labels, with those labels.
fn groups(plans: &[Plan], unknown: &[usize]) -> Vec<(Vec<String>, Vec<usize>)> {
    let mut sets: Vec<_> = unknown.iter().map(|&index| (index, wordings(&plans[index]))).collect();
    sets.sort_by_key(|(_, labels)| std::cmp::Reverse(labels.len()));
    let mut groups: Vec<(Vec<String>, Vec<usize>)> = Vec::new();
    for (index, labels) in sets {
        let new_to = |pooled: &[String]| -> Vec<String> {
            labels
                .iter()
                .filter(|(label, _)| !pooled.iter().any(|other| plain(other) == plain(label)))
                .map(|(label, _)| label.to_string())
                .collect()
        };
        match groups.iter_mut().find(|(pooled, _)| new_to(pooled).len() * 3 <= labels.len()) {
            Some((pooled, columns)) => {
                pooled.extend(new_to(pooled));
                columns.push(index);
            }
            None => groups.push((new_to(&[]), vec![index])),
        }
    }
    groups
}

pub(super) fn plan(plans: &mut [Plan], unknown: &[usize]) {
    let mut groups = groups(plans, unknown);
    for (labels, columns) in groups.extract_if(.., |(labels, _)| !(2..=MAX_POINTS).contains(&labels.len())) {
        let role = if labels.len() < 2 {
            Role::LeftOut("everyone gave the same answer")
        } else {
            Role::Covariate(Usage::Subgroup)
        };
        columns.into_iter().for_each(|index| plans[index].role = role.clone());
    }
    let mut coded: FxHashMap<_, _> = groups
        .iter()
        .flat_map(|(labels, columns)| columns.iter().map(|&index| (index, Coded::new(&plans[index], labels, None))))
        .collect();
    let Some(rows) = coded.values().next().map(|column| column.cells.len()) else { return };
    for (index, plan) in plans.iter().enumerate() {
        if let Role::Choice(scale) = &plan.role {
            coded.insert(index, Coded::new(plan, &scale.labels, Some(scale.codes.clone())));
        }
    }
    let mut sums: Vec<f64> = (0..rows).map(|row| (row * 7919 % 101) as f64).collect();
    let mut scores = Vec::new();
    for _ in 0..ROUNDS {
        scores = standardised(std::mem::replace(&mut sums, vec![0.0; rows]));
        coded.values().for_each(|column| column.add_to(&mut sums, &column.quantify(&scores).0, 1.0));
    }
    for (labels, columns) in groups {
        let (mut order, mut explained) = (vec![0.0; labels.len()], 0.0);
        for column in columns.iter().map(|index| &coded[index]) {
            let mut others = sums.clone();
            column.add_to(&mut others, &column.quantify(&scores).0, -1.0);
            let (means, counts) = column.quantify(&standardised(others));
            explained = (means.iter().zip(&counts).map(|(mean, count)| count * mean * mean).sum::<f64>()
                - labels.len() as f64)
                / rows as f64;
            // A reversed question runs the other way.
            let sign = order.iter().zip(&means).map(|(a, b)| a * b).sum::<f64>().signum();
            order.iter_mut().zip(&means).for_each(|(total, mean)| *total += sign * mean);
        }
        let role = if columns.len() == 1 && labels.len() > 2 && explained < MIN_EXPLAINED {
            Role::Covariate(Usage::Subgroup)
        } else {
            let mut ranked: Vec<_> = order.into_iter().zip(labels).collect();
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            let codes = (1..=ranked.len()).map(|code| code as f64).collect();
            Role::Choice(Scale {
                codes,
                labels: ranked.into_iter().map(|(_, label)| label).collect(),
                unconfirmed: true,
            })
        };
        columns.into_iter().for_each(|index| plans[index].role = role.clone());
    }
}
