//! From a dataset's interviews to the ranking.

use super::{Item, ItemEstimate, Members, Rating, RatingRange, State, Weighting, estimates};
use crate::counted as count_of;
use crate::dataset::{Case, Dataset};
use crate::error::quoted;
use crate::meaning::{changed_label, is_same_wording};
use crate::notice::{Notice, Subject};
use crate::record::{Entry, Via};
use crate::survey::Crowd;
use rustc_hash::FxHashMap;
use serde::Serialize;

/// The rating in a log entry, if it counts. A rating of one's own words does not, however it came about.
pub fn counted(entry: &Entry, interview: &str, item: &Item) -> Option<f64> {
    entry.answer.as_ref()?.code().filter(|_| entry.via == Via::Crowd && item.author.as_deref() != Some(interview))
}

/// How a rating scale has changed, and what to do if that was not meant. None if its ratings mean what they did.
pub fn scale_change(earlier: &Crowd, later: &Crowd) -> Option<String> {
    if earlier.codes != later.codes {
        return Some("its codes were changed".into());
    }
    let change = changed_label(&earlier.labels, &later.labels, &later.formerly)?;
    Some(format!("{change}. {}", change.remedy()))
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RankedItem {
    #[serde(flatten)]
    pub item: Item,
    #[serde(flatten)]
    pub estimate: ItemEstimate,
}

/// The items in the bank by rank, and then those that left it with ratings.
pub fn ranking(crowd: &Crowd, items: &[Item], ratings: &[Rating], weighting: Weighting) -> Vec<RankedItem> {
    let in_bank: Vec<_> = items.iter().map(|item| item.state == State::Active).collect();
    let found = estimates(&in_bank, ratings, RatingRange::of(&crowd.codes), crowd.top, weighting);
    let mut ranking: Vec<_> = (items.iter().zip(found))
        .filter(|(item, estimate)| item.state == State::Active || estimate.ratings > 0)
        .map(|(item, estimate)| RankedItem { item: item.clone(), estimate })
        .collect();
    ranking.sort_by_key(|ranked| ranked.estimate.rank.unwrap_or(usize::MAX));
    ranking
}

/// A dataset's ratings of crowd items on one scale.
pub struct Results<'a> {
    pub dataset: &'a Dataset,
    /// The newest block with this scale.
    pub crowd: &'a Crowd,
    /// For a scale that has since been changed, the start of its newest version's id.
    pub earlier_version: Option<&'a str>,
    /// The ratings that count, for each of the dataset's cases.
    pub(super) by_case: Vec<Vec<Rating>>,
    /// Ratings of an item or from a snapshot that the database does not know.
    unverified: usize,
}

impl<'a> Results<'a> {
    /// The ratings on the current scale. None if the study has no crowd block.
    pub fn of(dataset: &'a Dataset) -> Option<Self> {
        Self::on_each_scale(dataset).into_iter().next()
    }

    /// The current scale, and then each earlier one that has ratings.
    pub fn on_each_scale(dataset: &'a Dataset) -> Vec<Self> {
        let mut scales: Vec<Self> = Vec::new();
        let mut scale_of_version = Vec::new();
        for version in &dataset.versions {
            scale_of_version.push(version.survey.crowd.as_ref().map(|crowd| {
                scales.iter().position(|later| scale_change(crowd, later.crowd).is_none()).unwrap_or_else(|| {
                    let earlier_version = (!scales.is_empty()).then(|| version.id.get(..6).unwrap_or(&version.id));
                    let by_case = vec![Vec::new(); dataset.cases.len()];
                    scales.push(Self { dataset, crowd, earlier_version, by_case, unverified: 0 });
                    scales.len() - 1
                })
            }));
        }
        let places = dataset.crowd.items.iter().enumerate().map(|(place, item)| (item.id.as_str(), place)).collect();
        for (index, case) in dataset.cases.iter().enumerate().filter(|(_, case)| !case.screened_out) {
            if let Some(scale) = case.version.and_then(|version| scale_of_version[version]) {
                scales[scale].add(index, case, &places);
            }
        }
        scales.retain(|scale| scale.earlier_version.is_none() || scale.raters() + scale.unverified > 0);
        scales
    }

    fn add(&mut self, index: usize, case: &Case, places: &FxHashMap<&str, usize>) {
        for entry in case.ratings.iter().filter(|entry| entry.via == Via::Crowd && entry.answer.is_some()) {
            let Some((&item, chance)) = places.get(entry.question.as_str()).zip(entry.probability) else {
                self.unverified += 1;
                continue;
            };
            let value = counted(entry, &case.id, &self.dataset.crowd.items[item]);
            self.by_case[index].extend(value.map(|value| Rating { item, value, chance, weight: 1.0 }));
        }
    }

    /// What was left out or kept apart, given the results of `on_each_scale`.
    pub fn notices(scales: &[Self]) -> Vec<Notice> {
        let Some((current, earlier)) = scales.split_first() else { return Vec::new() };
        let mut texts = Vec::new();
        let unverified: usize = scales.iter().map(|scale| scale.unverified).sum();
        if unverified > 0 {
            texts.push(format!(
                "{} of crowd items did not count, because this database did not publish the items that they were \
                 drawn from. If the study has another database, use that one",
                count_of(unverified, "rating")
            ));
        }
        for scale in earlier {
            texts.push(format!(
                "The ratings of {} on an earlier crowd scale (version {}) are kept apart, because {}",
                count_of(scale.raters(), "respondent"),
                scale.earlier_version.unwrap_or_default(),
                scale_change(scale.crowd, current.crowd).unwrap_or_default(),
            ));
        }
        let blocks = current.dataset.versions.iter().filter_map(|version| version.survey.crowd.as_ref());
        let mut pooled = blocks.filter(|block| scale_change(block, current.crowd).is_none());
        if let Some(block) = pooled.find(|block| !is_same_wording(&block.text, &current.crowd.text)) {
            let then = quoted(block.text.first());
            texts.push(format!("The crowd's question was once {then}. Ratings under both wordings count together"));
        }
        texts.into_iter().map(|text| Notice::warning(Subject::Setting("crowd".into()), text + ".")).collect()
    }

    /// `weight` gives a case's survey weight by its index, and 0 leaves it out, as for a subgroup.
    pub fn ranking(&self, weight: impl Fn(usize) -> f64, weighting: Weighting) -> Vec<RankedItem> {
        let mut ratings = Vec::new();
        for (case, own) in self.by_case.iter().enumerate() {
            ratings.extend(own.iter().map(|&rating| Rating { weight: weight(case), ..rating }));
        }
        ranking(self.crowd, &self.dataset.crowd.items, &ratings, weighting)
    }

    /// The number of interviews with a rating that counts.
    pub fn raters(&self) -> usize {
        self.by_case.iter().filter(|ratings| !ratings.is_empty()).count()
    }

    pub fn members(&self) -> FxHashMap<&'a str, Members<'a>> {
        Members::of_each(&self.dataset.crowd.items, &self.dataset.crowd.submissions)
    }

    /// "1 = Low; 2 = High".
    pub fn scale_in_words(&self) -> String {
        let label = |(place, code): (usize, &f64)| match self.crowd.labels.get(place).map(|label| label.first().trim())
        {
            None | Some("") => code.to_string(),
            Some(label) => format!("{code} = {label}"),
        };
        self.crowd.codes.iter().enumerate().map(label).collect::<Vec<_>>().join("; ")
    }
}
