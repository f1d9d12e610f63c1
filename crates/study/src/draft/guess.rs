//! Orders unknown labels by how their respondents answered everything else.

use super::labels::wordings;
use super::vocabulary::{could_be_names, ordered, sound_graded};
use super::{Plan, Role, Scale, seriation};
use crate::survey::Usage;
use crate::table::words::plain;
use std::collections::BTreeMap;

const MAX_POINTS: usize = 11;
const MAX_ROWS: usize = 5000;
const MAX_PEERS: usize = 200;
const ROUNDS: usize = 30;
/// A lone column that explains less of the other answers than this, beyond chance, is taken for a grouping.
const MIN_EXPLAINED: f64 = 0.04;

/// Each row's category in one column, numbered from 0.
struct Coded {
    cells: Vec<Option<usize>>,
    categories: usize,
    /// For a column whose order is known, the value of each category.
    known: Option<Vec<f64>>,
}

impl Coded {
    fn new(plan: &Plan, labels: &[String], scale: Option<&Scale>) -> Self {
        let known = scale.map(|scale| scale.codes.clone());
        let held = scale.map(|scale| if scale.pilot_codes.is_empty() { &scale.codes } else { &scale.pilot_codes });
        let place = |level: &crate::table::Level| {
            let by_code = held.and_then(|codes| codes.iter().position(|code| Some(*code) == level.number));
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
        // Unrelated scales share their numbers, so only words count.
        let is_word = |label: &str| label.parse::<u8>().is_err();
        let words = labels.iter().filter(|(label, _)| is_word(label)).count();
        let is_like = |pooled: &[String]| {
            let new = new_to(pooled);
            new.len() * 3 <= labels.len() && new.iter().filter(|label| is_word(label)).count() * 2 <= words
        };
        match groups.iter_mut().find(|(pooled, _)| is_like(pooled)) {
            Some((pooled, columns)) => {
                pooled.extend(new_to(pooled));
                columns.push(index);
            }
            None => groups.push((new_to(&[]), vec![index])),
        }
    }
    groups
}

/// The columns that share no labels with another, and whose labels do not read as a scale. If such columns
/// are the rule, the file is taken at its word.
fn lone_labelled(plans: &[Plan]) -> Vec<usize> {
    let scales: Vec<_> = plans
        .iter()
        .enumerate()
        .filter_map(|(index, plan)| if let Role::Choice(scale) = &plan.role { Some((index, scale)) } else { None })
        .collect();
    let is_lone = |(_, scale): &&(usize, &Scale)| {
        let texts: Vec<_> = scale.labels.iter().map(String::as_str).collect();
        texts.len() > 2
            && !texts.contains(&"")
            && !sound_graded(&scale.labels)
            && ordered(&texts).is_none()
            && scales.iter().filter(|(_, other)| other.labels == scale.labels).count() == 1
    };
    let lone: Vec<_> = scales.iter().filter(is_lone).map(|(index, _)| *index).collect();
    if lone.len() * 2 < scales.len() { lone } else { Vec::new() }
}

/// The columns, and each row's place on their strongest common dimension, by reciprocal averaging.
struct Scaling {
    columns: BTreeMap<usize, Coded>,
    scores: Vec<f64>,
    sums: Vec<f64>,
}

impl Scaling {
    fn new(columns: BTreeMap<usize, Coded>, rows: usize) -> Self {
        let mut sums: Vec<f64> = (0..rows).map(|row| (row * 7919 % 101) as f64).collect();
        let mut scores = Vec::new();
        for _ in 0..ROUNDS {
            scores = standardised(std::mem::replace(&mut sums, vec![0.0; rows]));
            columns.values().for_each(|column| column.add_to(&mut sums, &column.quantify(&scores).0, 1.0));
        }
        Self { columns, scores, sums }
    }

    /// The rows' scores from every column but this one.
    fn without(&self, index: usize) -> Vec<f64> {
        let (column, mut others) = (&self.columns[&index], self.sums.clone());
        column.add_to(&mut others, &column.quantify(&self.scores).0, -1.0);
        standardised(others)
    }

    /// The value of each of a lone column's categories, if it goes with the others, or with any one of them.
    fn related(&self, index: usize) -> Option<Vec<f64>> {
        let (column, rows) = (&self.columns[&index], self.scores.len());
        let alone = self.columns.iter().filter(|(other, _)| **other != index).take(MAX_PEERS).map(|(_, other)| {
            let mut scores = vec![0.0; rows];
            other.add_to(&mut scores, &other.quantify(&self.scores).0, 1.0);
            standardised(scores)
        });
        let fits = std::iter::once(self.without(index)).chain(alone).map(|scores| {
            let (means, counts) = column.quantify(&scores);
            (means.iter().zip(counts).map(|(mean, count)| count * mean * mean).sum::<f64>(), means)
        });
        // By chance alone the sum is chi-squared, and this is far into its tail.
        let chance = column.categories as f64 + 6.0 * (column.categories as f64).sqrt();
        let (explained, means) = fits.max_by(|a, b| a.0.total_cmp(&b.0))?;
        (explained > chance + MIN_EXPLAINED * rows as f64).then_some(means)
    }

    /// These columns' categories from one end of their scale to the other.
    fn order(&self, indices: &[usize]) -> Vec<usize> {
        let first = &self.columns[&indices[0]];
        if indices.len() > 1 {
            let cells: Vec<_> = indices.iter().map(|index| &self.columns[index].cells[..]).collect();
            return seriation::order(&cells, first.categories);
        }
        let means = self.related(indices[0]).unwrap_or_else(|| first.quantify(&self.without(indices[0])).0);
        let mut order: Vec<_> = (0..first.categories).collect();
        order.sort_by(|&a, &b| means[a].total_cmp(&means[b]));
        order
    }
}

/// Unordered answers are subgroups, unless they look like something that people typed, or like names.
fn unordered(plan: &Plan, labels: &[String]) -> Role {
    let is_sparse = plan.column.levels[0].count * 2 > plan.column.cells.len();
    let are_sentences = labels.iter().map(|label| label.split(' ').count()).sum::<usize>() > 4 * labels.len();
    match () {
        _ if is_sparse || are_sentences => Role::LeftOut("free text"),
        _ if could_be_names(labels) => Role::LeftOut("it may hold people's names"),
        _ => Role::Covariate(Usage::Subgroup),
    }
}

pub(super) fn plan(plans: &mut [Plan], unknown: &[usize]) {
    let mut groups = groups(plans, unknown);
    for (labels, columns) in groups.extract_if(.., |(labels, _)| !(2..=MAX_POINTS).contains(&labels.len())) {
        for index in columns {
            plans[index].role = if labels.len() < 2 {
                Role::LeftOut("everyone gave the same answer")
            } else {
                unordered(&plans[index], &labels)
            };
        }
    }
    let lone = lone_labelled(plans);
    if groups.is_empty() && lone.is_empty() {
        return;
    }
    let mut coded: BTreeMap<_, _> = groups
        .iter()
        .flat_map(|(labels, columns)| columns.iter().map(|&index| (index, Coded::new(&plans[index], labels, None))))
        .collect();
    for (index, plan) in plans.iter().enumerate() {
        if let Role::Choice(scale) = &plan.role {
            coded.insert(index, Coded::new(plan, &scale.labels, Some(scale)));
        }
    }
    let scaling = Scaling::new(coded, plans[0].column.cells.len().min(MAX_ROWS));
    for index in lone.into_iter().filter(|&index| scaling.related(index).is_none()) {
        plans[index].role = Role::Covariate(Usage::Subgroup);
    }
    for (labels, columns) in groups {
        if columns.len() == 1 && !sound_graded(&labels) && scaling.related(columns[0]).is_none() {
            plans[columns[0]].role = unordered(&plans[columns[0]], &labels);
            continue;
        }
        let labels = numbered(scaling.order(&columns).into_iter().map(|place| labels[place].clone()).collect());
        let first = first_code(&labels);
        let unconfirmed = first.is_none() || columns.len() == 1;
        let scale = Scale { unconfirmed, ..Scale::numbered(labels, first.unwrap_or(1)) };
        columns.into_iter().for_each(|index| plans[index].role = Role::Choice(scale.clone()));
    }
}

/// Some tools write a scale with words at its ends alone as "Never", "2", "3", "4", "Always". If the data put
/// the words there, no guess is left. Returns the first word's code.
fn first_code(labels: &[String]) -> Option<usize> {
    let [low, between @ .., high] = labels else { return None };
    let first = (0..=1).find(|first| between.iter().zip(first + 1..).all(|(label, code)| *label == code.to_string()));
    first.filter(|_| between.len() > 1 && [low, high].iter().all(|end| end.contains(char::is_alphabetic)))
}

/// Labels that hold numbers, as "2", "3-5 times" and "6 or more" do, take their places in that order.
fn numbered(mut labels: Vec<String>) -> Vec<String> {
    let number = |label: &String| {
        label.replace(',', "").split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse::<u64>().ok())
    };
    let numbers: Vec<_> = labels.iter().filter_map(number).collect();
    if numbers.first() > numbers.last() {
        labels.reverse();
    }
    let mut sorted: Vec<_> = labels.iter().filter(|label| number(label).is_some()).cloned().collect();
    sorted.sort_by_key(number);
    labels.iter_mut().filter(|label| number(label).is_some()).zip(sorted).for_each(|(label, next)| *label = next);
    labels
}
