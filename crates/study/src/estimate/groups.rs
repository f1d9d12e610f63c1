//! Toplines for everyone, and for each subgroup.

use super::weights::Weighted;
use super::{Estimator, Topline, Usable, lines};
use crate::dataset::{Dataset, Variable};
use crate::error::{Error, Result, listed};
use crate::notice::{Notice, Subject};
use crate::page::counted;
use crate::set_aside::outlying_answers;
use indexmap::{IndexMap, IndexSet};

/// A variable with more values is an id or a measurement, and not a grouping.
const MAX_LEVELS: usize = 100;

#[derive(Debug, Clone, Default)]
pub struct Request {
    /// The variables to split by, one at a time.
    pub by: Vec<String>,
    pub weight: Option<String>,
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
}

#[derive(Debug, Clone)]
pub struct Toplines {
    /// Everyone first.
    pub groups: Vec<Group>,
    /// Who and what was left out, and why.
    pub notes: Vec<Notice>,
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
        let weighted = match &request.weight {
            Some(name) => Weighted::by(dataset, name)?,
            None => Weighted::equally(dataset),
        };
        let mut notes = [unusable_interviews(dataset), outlying_answers(dataset), weighted.notes].concat();
        let mut groups = vec![Group { cases: weighted.cases, ..Group::default() }];
        for name in &request.by {
            let subgroups = subgroups(dataset, name, &groups[0].cases)?;
            let unknown = groups[0].cases.len() - subgroups.iter().map(|group| group.cases.len()).sum::<usize>();
            notes.extend(note(unknown, &format!("had no value for {name}, and joined none of its groups")));
            groups.extend(subgroups);
        }
        groups.iter_mut().for_each(|group| group.toplines = estimator.toplines(&group.cases));
        Ok(Self { groups, notes })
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

/// A group for each value of a variable, with no toplines yet: numbers in order, then text.
fn subgroups(dataset: &Dataset, name: &str, cases: &[(usize, f64)]) -> Result<Vec<Group>> {
    let variable = dataset.variable(name)?;
    let mut levels = IndexMap::<String, Vec<_>>::new();
    for &(index, weight) in cases {
        let case = &dataset.cases[index];
        let Some(text) = dataset.value(variable, case).filter(|_| case.version.is_some()) else { continue };
        levels.entry(text.trim().into()).or_default().push((index, weight));
        if levels.len() > MAX_LEVELS {
            return Err(Error::TooManyGroups { variable: name.into(), most: MAX_LEVELS });
        }
    }
    let number = |text: &str| text.parse().unwrap_or(f64::INFINITY);
    levels.sort_by(|a, _, b, _| number(a).total_cmp(&number(b)).then_with(|| a.cmp(b)));
    let label = |level: String| match (variable, level.parse()) {
        (Variable::Question(question), Ok(code)) => dataset.questions[question].label(code),
        _ => level,
    };
    let group = |(level, cases)| Group { variable: name.into(), level: label(level), cases, toplines: Vec::new() };
    Ok(levels.into_iter().map(group).collect())
}
