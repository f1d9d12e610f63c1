//! Toplines for everyone, and for each subgroup.

use super::levels::{Level, levels};
use super::sampling::SamplingDesign;
use super::weights::Weighted;
use super::{Estimator, Topline, Usable, lines, scales, waves};
use crate::dataset::Dataset;
use crate::error::{Result, listed};
use crate::notice::{Notice, Subject};
use crate::page::counted;
use crate::set_aside::outlying_answers;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

#[derive(Debug, Clone, Default)]
pub struct Request {
    /// The variables to split by, one at a time.
    pub by: Vec<String>,
    /// The variable that holds the weights, in place of the survey's own weighting.
    pub weight: Option<String>,
    /// Sets that weighting aside.
    pub unweighted: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Group {
    /// Both are empty for everyone.
    pub variable: String,
    pub level: String,
    /// Indices into the dataset's cases, with their weights.
    pub cases: Vec<(usize, f64)>,
    /// One for each of the dataset's questions, then one for each scale.
    pub toplines: Vec<Topline>,
    /// The same in the earlier wave, with blank ones for what it lacks. Empty if there is no such wave.
    pub earlier: Vec<Topline>,
}

#[derive(Debug, Clone)]
pub struct Toplines {
    /// Everyone first.
    pub groups: Vec<Group>,
    /// Who and what was left out, and why.
    pub notes: Vec<Notice>,
    /// As in "raked to sex, age" or "weighted by w". None if they are unweighted.
    pub weighting: Option<String>,
    pub earlier_name: Option<String>,
}

impl Group {
    /// The weight of each of the dataset's cases, which is zero outside the group.
    pub fn weights(&self, dataset: &Dataset) -> impl Fn(usize) -> f64 + use<> {
        let mut weights = vec![0.0; dataset.cases.len()];
        self.cases.iter().for_each(|&(index, weight)| weights[index] = weight);
        move |index| weights[index]
    }
}

impl Toplines {
    pub fn new(dataset: &Dataset, request: &Request) -> Result<Self> {
        Self::with_estimator(&Estimator::new(dataset), request)
    }

    pub fn with_estimator(estimator: &Estimator, request: &Request) -> Result<Self> {
        let dataset = estimator.dataset;
        let weighted = Weighted::new(dataset, request)?;
        let design = SamplingDesign::new(dataset, &weighted.cases, &weighted.margins)?;
        let mut notes = [unusable_interviews(dataset), outlying_answers(dataset), weighted.notes].concat();
        let mut groups = vec![Group { cases: weighted.cases, ..Group::default() }];
        for name in &request.by {
            let subgroups = subgroups(dataset, name, &groups[0])?;
            let placed: FxHashSet<_> =
                subgroups.iter().flat_map(|group| &group.cases).map(|&(index, _)| index).collect();
            let unknown = groups[0].cases.len() - placed.len();
            notes.extend(note(unknown, &format!("had no value for {name}, and joined none of its groups")));
            groups.extend(subgroups);
        }
        groups.iter_mut().for_each(|group| group.toplines = estimator.toplines_under(&group.cases, design.as_ref()));
        scales::add_scores(dataset, &mut groups);
        let mut toplines = Self { groups, notes, weighting: weighted.description, earlier_name: None };
        if let Some(wave) = &dataset.pooled {
            waves::pool(&mut toplines, dataset, wave, request)?;
        }
        if let Some(wave) = &dataset.earlier {
            waves::add_earlier(&mut toplines, dataset, wave, request)?;
        }
        Ok(toplines)
    }

    /// The subgroups of each variable in turn.
    pub fn by_variable(&self) -> impl Iterator<Item = &[Group]> {
        self.groups[1..].chunk_by(|a, b| a.variable == b.variable)
    }

    /// For each reason that something was withheld from everyone's toplines, a sentence naming the questions.
    pub fn gaps(&self, dataset: &Dataset) -> Vec<Notice> {
        let mut ids = IndexMap::<_, IndexSet<_>>::new();
        for line in lines(dataset, false).into_iter().chain(lines(dataset, true)) {
            if let Some(withheld) = self.groups[0].toplines[line.index].withheld {
                ids.entry(withheld.reason()).or_default().insert(line.id);
            }
        }
        let warning = |(reason, ids): (&str, IndexSet<&str>)| {
            Notice::warning(Subject::questions(&ids), format!("{reason} ({})", listed(&ids)))
        };
        ids.into_iter().map(warning).collect()
    }
}

fn note(interviews: usize, what: &str) -> Option<Notice> {
    (interviews > 0).then(|| Notice::info(Subject::Study, format!("{} {what}.", counted(interviews, "interview"))))
}

fn unusable_interviews(dataset: &Dataset) -> Vec<Notice> {
    let count = |usable| dataset.cases.iter().filter(|case| Usable::of(case) == usable).count();
    let impossible = dataset.cases.iter().filter(|case| case.fault.is_some()).count();
    let mut notes = Vec::new();
    if !dataset.versions[0].survey.bank.is_empty() {
        notes.extend(note(count(Usable::BrokeOff), "broke off before the first check, so only fixed questions count"));
        notes.extend(note(
            count(Usable::Unchecked),
            "finished with no check, so only questions that all of them saw count",
        ));
    }
    let over_quota = dataset.readable().filter(|case| case.screened_out && !case.over_quota.is_empty()).count();
    notes.extend(note(over_quota, "met a full quota, and did not count"));
    notes.extend(note(count(Usable::ScreenedOut) - over_quota, "ended in a screen-out, and did not count"));
    notes.extend(note(
        count(Usable::Unreadable) - impossible,
        "named a version that this study lacks, and did not count",
    ));
    notes
}

/// A group for each level of a variable, with no toplines yet.
fn subgroups(dataset: &Dataset, name: &str, everyone: &Group) -> Result<Vec<Group>> {
    let weight = everyone.weights(dataset);
    let indices: Vec<_> = everyone.cases.iter().map(|&(index, _)| index).collect();
    let group = |level: Level| Group {
        variable: name.into(),
        level: level.label,
        cases: level.cases.into_iter().map(|index| (index, weight(index))).collect(),
        ..Group::default()
    };
    Ok(levels(dataset, name, &indices)?.into_iter().map(group).collect())
}
