//! From a field's interviews to the ranking.

use super::{Estimate, Item, Rating, Scale, State, Submission, Weighting, estimates};
use crate::dataset::{Case, Dataset};
use crate::record::{Entry, Via};
use crate::survey::Crowd;
use askfew_engine::Model;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

/// What the collector knows of the crowd block, beyond the records.
#[derive(Debug, Default)]
pub struct Ledger {
    pub items: Vec<Item>,
    pub submissions: Vec<Submission>,
    /// The study's model, which may cover crowd items that no version's model does.
    pub model: Option<Model>,
}

/// The rating in a log entry, if it counts. A rating of one's own words does not, however it came about.
pub fn counted(entry: &Entry, interview: &str, item: &Item) -> Option<f64> {
    entry.answer.as_ref()?.code().filter(|_| entry.via == Via::Crowd && item.author.as_deref() != Some(interview))
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Standing {
    #[serde(flatten)]
    pub item: Item,
    #[serde(flatten)]
    pub estimate: Estimate,
}

/// The items in the bank by rank, and then those that left it with ratings.
pub fn standings(crowd: &Crowd, items: &[Item], ratings: &[Rating], weighting: Weighting) -> Vec<Standing> {
    let ranked: Vec<_> = items.iter().map(|item| item.state == State::Active).collect();
    let found = estimates(&ranked, ratings, Scale::of(&crowd.codes), crowd.top, weighting);
    let mut standings: Vec<_> = (items.iter().zip(found))
        .filter(|(_, estimate)| estimate.rank.is_some() || estimate.ratings > 0)
        .map(|(item, estimate)| Standing { item: item.clone(), estimate })
        .collect();
    standings.sort_by_key(|standing| standing.estimate.rank.unwrap_or(usize::MAX));
    standings
}

/// A field's ratings of crowd items.
pub struct Results<'a> {
    pub dataset: &'a Dataset,
    pub crowd: &'a Crowd,
    /// The ratings that count, for each of the field's cases.
    pub(super) by_case: Vec<Vec<Rating>>,
    /// Ratings left out because they are on another scale, or name an unknown item or snapshot.
    pub unusable: usize,
}

impl<'a> Results<'a> {
    /// None if the study has no crowd block.
    pub fn of(dataset: &'a Dataset) -> Option<Self> {
        let crowd = dataset.versions.iter().find_map(|version| version.survey.crowd.as_ref())?;
        let items = &dataset.crowd.items;
        let places: FxHashMap<_, _> = items.iter().enumerate().map(|(place, item)| (&item.id, place)).collect();
        let mut unusable = 0;
        let ratings = |case: &Case| {
            let then = case.version.and_then(|version| dataset.versions[version].survey.crowd.as_ref());
            let comparable = then.is_some_and(|then| then.codes == crowd.codes);
            let rating = |entry: &Entry| {
                let known = places.get(&entry.question).zip(entry.probability).filter(|_| comparable);
                unusable += usize::from(known.is_none());
                let (&item, chance) = known?;
                Some(Rating { item, value: counted(entry, &case.id, &items[item])?, chance, weight: 1.0 })
            };
            let drawn = |entry: &&Entry| entry.via == Via::Crowd && entry.answer.is_some() && !case.screened_out;
            case.ratings.iter().filter(drawn).filter_map(rating).collect()
        };
        let by_case = dataset.cases.iter().map(ratings).collect();
        Some(Self { dataset, crowd, by_case, unusable })
    }

    /// `weight` gives a case's survey weight by its index, and 0 leaves it out, as for a subgroup.
    pub fn standings(&self, weight: impl Fn(usize) -> f64, weighting: Weighting) -> Vec<Standing> {
        let weighted = |(case, ratings): (usize, &'_ Vec<Rating>)| {
            let weight = weight(case);
            ratings.iter().map(|&rating| Rating { weight, ..rating }).collect::<Vec<_>>()
        };
        let ratings: Vec<_> = self.by_case.iter().enumerate().flat_map(weighted).collect();
        standings(self.crowd, &self.dataset.crowd.items, &ratings, weighting)
    }

    /// The number of interviews with a rating that counts.
    pub fn raters(&self) -> usize {
        self.by_case.iter().filter(|ratings| !ratings.is_empty()).count()
    }

    /// For each item's id, how many of the field's respondents suggested it or an item that was merged into it.
    pub fn suggestions(&self) -> FxHashMap<&'a str, usize> {
        let Ledger { items, submissions, .. } = &self.dataset.crowd;
        let current: FxHashMap<_, _> = items.iter().map(|item| (&item.id, item.current(items).id.as_str())).collect();
        let kept: FxHashSet<&str> = self.dataset.cases.iter().map(|case| &*case.id).collect();
        let pairs: FxHashSet<_> = (submissions.iter().filter(|one| kept.contains(&*one.interview)))
            .filter_map(|one| Some((*current.get(one.item.as_ref()?)?, &one.interview)))
            .collect();
        let mut counts = FxHashMap::default();
        pairs.into_iter().for_each(|(item, _)| *counts.entry(item).or_default() += 1);
        counts
    }
}
