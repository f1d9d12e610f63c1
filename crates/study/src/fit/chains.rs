//! An unordered choice is fitted as a chain of yes/no items: "the commonest option?", "if not, the next?", and so on.
//! A sample has a 1 for the option chosen and a 0 for the others, and only the links up to the chosen one are fitted.

use crate::sample::Sample;
use crate::survey::{Kind, Survey};
use askfew_engine::{Item, Model};
use std::ops::Range;

/// Each bank question's columns in a sample.
pub(crate) fn item_ranges(survey: &Survey) -> Vec<Range<usize>> {
    let mut end = 0;
    let range = |width: usize| {
        end += width;
        end - width..end
    };
    survey.bank.iter().map(|question| question.kind.coding().width()).map(range).collect()
}

/// Gives each option its place in its chain, the commonest first. An adaptive survey's counts are not the
/// population's, so a refit keeps the order of the `previous` model.
pub(super) fn link(items: &mut [Item], survey: &Survey, sample: &Sample, previous: Option<&Model>) {
    let ranges = survey.bank.iter().zip(item_ranges(survey));
    for (_, range) in ranges.filter(|(question, _)| matches!(question.kind, Kind::Nominal(_))) {
        let earlier_link = |item: &Item| previous?.items.iter().find(|earlier| earlier.id == item.id)?.link;
        let earlier: Option<Vec<usize>> = items[range.clone()].iter().map(earlier_link).collect();
        let mut order: Vec<usize> = range.clone().collect();
        match earlier {
            Some(links) => order.sort_by_key(|&item| links[item - range.start]),
            None => {
                order.sort_by_cached_key(|&item| (0..sample.len()).filter(|&row| sample.row(row)[item] != 1.0).count())
            }
        }
        order.into_iter().enumerate().for_each(|(link, item)| items[item].link = Some(link));
    }
}

/// Which items an answer leaves no choice about.
#[derive(Debug, Clone)]
pub(crate) struct Chains {
    /// For each item, those that rule it out by being 1.
    ruled_out_by: Vec<Vec<usize>>,
    /// For each item, whether it is the end of a chain. Whoever gets that far has chosen it.
    is_last: Vec<bool>,
}

impl Chains {
    pub fn new(survey: &Survey, items: &[Item]) -> Self {
        let mut chains = Self { ruled_out_by: vec![Vec::new(); items.len()], is_last: vec![false; items.len()] };
        let ranges = survey.bank.iter().zip(item_ranges(survey));
        for (_, range) in ranges.filter(|(question, _)| matches!(question.kind, Kind::Nominal(_))) {
            let mut order: Vec<usize> = range.collect();
            order.sort_by_key(|&item| items[item].link);
            for (link, &item) in order.iter().enumerate() {
                chains.ruled_out_by[item] = order[..link].to_vec();
                chains.is_last[item] = link + 1 == order.len();
            }
        }
        chains
    }

    /// Also puts "None of these" before the boxes that it rules out. An imputed answer must be one that could be given.
    pub fn with_exclusive_boxes(mut self, survey: &Survey) -> Self {
        for (question, range) in survey.bank.iter().zip(item_ranges(survey)) {
            let Kind::Multiple(choices) = &question.kind else { continue };
            let (exclusive, ordinary): (Vec<_>, Vec<_>) =
                range.clone().partition(|item| choices.exclusive.contains(&choices.codes[item - range.start]));
            for (place, item) in exclusive.iter().chain(&ordinary).enumerate() {
                self.ruled_out_by[*item] = exclusive[..place.min(exclusive.len())].to_vec();
            }
        }
        self
    }

    /// The code that the question's other `codes` force on an item, if they do.
    #[inline]
    pub fn forced(&self, item: usize, codes: &[f64]) -> Option<f64> {
        if self.ruled_out_by[item].iter().any(|&earlier| codes[earlier] == 1.0) {
            Some(0.0)
        } else {
            self.is_last[item].then_some(1.0)
        }
    }

    /// A question's items, each after those that can rule it out.
    pub fn in_order(&self, items: Range<usize>) -> Vec<usize> {
        let mut order: Vec<usize> = items.collect();
        order.sort_by_key(|&item| self.ruled_out_by[item].len());
        order
    }

    /// The answers in a row that the model is fitted to.
    pub fn evidence<'a>(&'a self, sample: &'a Sample, row: usize) -> impl Iterator<Item = (usize, f64)> {
        sample.answered(row).filter(move |&(item, _)| self.forced(item, sample.row(row)).is_none())
    }
}
