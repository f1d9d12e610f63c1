//! How the answers to one question go with all the others.

use super::guess::LabelSet;
use super::{Plan, seriation};
use crate::draft::outline::{Order, Scale};
use crate::survey::Value;
use crate::table::words::Labels;
use crate::table::{Column, Level};
use std::collections::BTreeMap;

const MAX_ROWS: usize = 5000;
const MAX_PEERS: usize = 200;
const ROUNDS: usize = 30;
/// A column goes with the others if it explains this share of their variance, beyond chance.
const MIN_EXPLAINED: f64 = 0.04;

/// Each row's category in one column, numbered from 0.
struct Coded {
    cells: Vec<Option<usize>>,
    categories: usize,
    /// For a column whose order is known, the value of each category.
    codes: Option<Vec<f64>>,
}

/// The mean score of each category's respondents, and their number.
struct CategoryMeans {
    means: Vec<f64>,
    counts: Vec<f64>,
}

impl Coded {
    fn new(column: &Column, categories: usize, category_of: impl Fn(&Level) -> Option<usize>) -> Self {
        let by_level: Vec<_> = column.levels.iter().map(category_of).collect();
        Self {
            cells: column.cells.iter().take(MAX_ROWS).map(|&cell| by_level[cell as usize]).collect(),
            categories,
            codes: None,
        }
    }

    fn of_labels(column: &Column, labels: &[String]) -> Self {
        let finder = Labels::with_places(labels.iter().map(String::as_str).zip(0..));
        Self::new(column, labels.len(), |level| finder.find(&level.text))
    }

    fn of_scale(column: &Column, scale: &Scale) -> Self {
        let finder = Labels::new(&scale.words());
        let by_code = |code: f64| match scale.pilot_codes.is_empty() {
            true => scale.codes.iter().position(|&own| own == code),
            false => scale.pilot_codes.iter().position(|own| *own == Value::Number(code)),
        };
        let coded =
            Self::new(column, scale.codes.len(), |level| finder.find(&level.text).or_else(|| by_code(level.code()?)));
        Self { codes: (scale.order != Order::Unordered).then(|| scale.codes.clone()), ..coded }
    }

    /// The means are shrunk by one respondent, so that a rare category does not stand out by chance.
    fn means(&self, scores: &[f64]) -> CategoryMeans {
        let mut sums = vec![0.0; self.categories];
        let mut counts = vec![0.0; self.categories];
        for (category, score) in self.cells.iter().zip(scores).filter_map(|(cell, score)| Some(((*cell)?, score))) {
            sums[category] += score;
            counts[category] += 1.0;
        }
        CategoryMeans { means: sums.iter().zip(&counts).map(|(sum, count)| sum / (count + 1.0)).collect(), counts }
    }

    /// Each category's mean score, held to a straight line if the order is known.
    fn quantify(&self, scores: &[f64]) -> Vec<f64> {
        let CategoryMeans { means, counts } = self.means(scores);
        let Some(codes) = &self.codes else { return means };
        let weighted = |term: &dyn Fn(usize) -> f64| {
            (0..codes.len()).map(|category| counts[category] * term(category)).sum::<f64>()
        };
        let centre = weighted(&|category| codes[category]) / weighted(&|_| 1.0).max(1.0);
        let spread = weighted(&|category| (codes[category] - centre).powi(2)).max(f64::EPSILON);
        let slope = weighted(&|category| means[category] * (codes[category] - centre)) / spread;
        codes.iter().map(|code| slope * (code - centre)).collect()
    }

    /// Adds `sign` times what this column says of each row's score.
    fn add_to(&self, sums: &mut [f64], scores: &[f64], sign: f64) {
        let values = self.quantify(scores);
        for (sum, cell) in sums.iter_mut().zip(&self.cells) {
            *sum += cell.map_or(0.0, |category| sign * values[category]);
        }
    }
}

fn standardised(mut scores: Vec<f64>) -> Vec<f64> {
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    let variance = scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / scores.len() as f64;
    scores.iter_mut().for_each(|score| *score = (*score - mean) / variance.sqrt().max(f64::EPSILON));
    scores
}

/// The columns by their places, and each row's score on their strongest common dimension, by reciprocal averaging.
pub(super) struct Scaling {
    columns: BTreeMap<usize, Coded>,
    scores: Vec<f64>,
    /// What the columns say of each row's score, added up.
    sums: Vec<f64>,
}

impl Scaling {
    pub fn new(plans: &[Plan], sets: &[LabelSet]) -> Self {
        let mut columns = BTreeMap::new();
        for set in sets {
            columns.extend(set.places.iter().map(|&place| (place, Coded::of_labels(plans[place].column, &set.labels))));
        }
        for (place, plan) in plans.iter().enumerate() {
            columns.extend(plan.options().map(|options| (place, Coded::of_scale(plan.column, &options.scale))));
        }
        let rows = plans[0].column.cells.len().min(MAX_ROWS);
        // Any start will do that does not follow the order of the rows.
        let mut sums: Vec<f64> = (0..rows).map(|row| (row * 7919 % 101) as f64).collect();
        let mut scores = Vec::new();
        for _ in 0..ROUNDS {
            scores = standardised(std::mem::replace(&mut sums, vec![0.0; rows]));
            columns.values().for_each(|column| column.add_to(&mut sums, &scores, 1.0));
        }
        Self { columns, scores, sums }
    }

    /// The rows' scores from every column but this one.
    fn without(&self, place: usize) -> Vec<f64> {
        let mut others = self.sums.clone();
        self.columns[&place].add_to(&mut others, &self.scores, -1.0);
        standardised(others)
    }

    /// The mean score of each of a column's categories, if it goes with the others, or with any one of them.
    pub fn related(&self, place: usize) -> Option<Vec<f64>> {
        let column = &self.columns[&place];
        let rows = self.scores.len();
        let by_one_peer = self.columns.iter().filter(|(other, _)| **other != place).take(MAX_PEERS).map(|(_, peer)| {
            let mut scores = vec![0.0; rows];
            peer.add_to(&mut scores, &self.scores, 1.0);
            standardised(scores)
        });
        let explained = |fit: &CategoryMeans| {
            fit.means.iter().zip(&fit.counts).map(|(mean, count)| count * mean * mean).sum::<f64>()
        };
        let fits = std::iter::once(self.without(place)).chain(by_one_peer).map(|scores| column.means(&scores));
        let best = fits.max_by(|a, b| explained(a).total_cmp(&explained(b)))?;
        // By chance alone the sum is chi-squared, and this is far into its tail.
        let chance = column.categories as f64 + 6.0 * (column.categories as f64).sqrt();
        (explained(&best) > chance + MIN_EXPLAINED * rows as f64).then_some(best.means)
    }

    /// These columns' categories from one end of their scale to the other.
    pub fn order(&self, places: &[usize]) -> Vec<usize> {
        let first = &self.columns[&places[0]];
        if places.len() > 1 {
            let cells: Vec<_> = places.iter().map(|place| &self.columns[place].cells[..]).collect();
            return seriation::order(&cells, first.categories);
        }
        let means = self.related(places[0]).unwrap_or_else(|| first.quantify(&self.without(places[0])));
        let mut order: Vec<_> = (0..first.categories).collect();
        order.sort_by(|&a, &b| means[a].total_cmp(&means[b]));
        order
    }
}
