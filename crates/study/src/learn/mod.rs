//! Learning in the field: whether a new model would predict better than the present one, and when to ask again.
//!
//! The present model has seen none of the interviews that came after it. Those are split into folds, and each fold's
//! checks are predicted by a candidate that was fitted without it.

mod graft;
mod held_out;
mod trial;

pub(crate) use trial::{Candidate, Present, Trial};

use crate::dataset::Dataset;
use crate::page::{counted, decimal};
use serde::{Deserialize, Serialize};

/// The interviews that the first refit waits for, and the fewest between two.
pub const FIRST_REFIT: usize = 50;
/// A refit waits for the interviews to grow by this share. Less would give too few checks to judge it by.
const GROWTH: f64 = 0.2;

/// What came of one step.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Refit {
    pub verdict: Verdict,
    pub interviews: usize,
    /// The held-out checks that it was judged by.
    pub checks: usize,
    /// The share by which the best candidate lowered their squared error. None if none was tried.
    pub gain: Option<f64>,
    /// How many more interviews make it worth trying again.
    pub wait: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Better,
    NoBetter,
    TooFew,
}

/// What model.json keeps of the refit that made it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    pub interviews: usize,
    pub checks: usize,
    pub gain: f64,
}

/// `unknown` has the places in the bank of the questions that are still to be learned. For them the study is only as
/// large as it has grown since they were added.
pub(crate) fn wait(dataset: &Dataset, verdict: Verdict, unknown: impl Iterator<Item = usize>) -> usize {
    let mut by_version = vec![0; dataset.versions.len()];
    dataset.cases.iter().filter_map(|case| case.version).for_each(|version| by_version[version] += 1);
    let since_added = |question: usize| {
        let versions = (0..by_version.len()).filter(|&version| dataset.place(version, question).is_some());
        versions.map(|version| by_version[version]).sum::<usize>()
    };
    let size = unknown.map(since_added).min().unwrap_or(dataset.cases.len());
    // The interviews that did not settle it are held out again next time, so fewer new ones will do.
    let growth = if verdict == Verdict::Better { GROWTH } else { GROWTH / 2.0 };
    FIRST_REFIT.max((growth * size as f64) as usize)
}

impl std::fmt::Display for Refit {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let interviews = counted(self.interviews, "interview");
        let checks = counted(self.checks, "held-out check");
        match self.verdict {
            Verdict::Better => {
                let gain = decimal(100.0 * self.gain.unwrap_or(0.0), 1);
                write!(out, "A model from {interviews} has {gain}% less squared error on {checks}.")
            }
            Verdict::NoBetter => {
                write!(out, "A model from {interviews} did no better on {checks}, so the present one stays.")
            }
            Verdict::TooFew => write!(out, "There are too few new interviews with checks to learn from."),
        }
    }
}
