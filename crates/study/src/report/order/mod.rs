//! Order effects, as in section 7 of Zhang et al. An adaptive order depends on the answers, so only questions
//! that chance alone put in order count, and only in finished interviews.

mod position;
mod previous;

pub use position::{PERMUTATIONS, PositionEffect, position_effects};
pub use previous::{PairEffect, previous_effects};

use crate::dataset::{Dataset, Seen};
use crate::record::Via;

/// Questions that were shown one after another, in an order that was as likely as any other.
#[derive(Debug, Clone)]
pub struct Run {
    /// Each question, with its answer in standard deviations from its mean, or NaN.
    pub answers: Vec<(usize, f64)>,
    /// The share of the interview that one step is.
    pub step: f64,
    /// Whether chance also chose which questions they are. Checks after adaptive questions depend on the answers.
    pub unselected: bool,
}

pub fn runs(dataset: &Dataset) -> Vec<Run> {
    let mut runs = Vec::new();
    for case in dataset.cases.iter().filter(|case| case.finished) {
        let Some(version) = case.version else { continue };
        let log: Vec<_> = case.bank_log().filter(|seen| seen.via != Via::Always).collect();
        let random = log.iter().take_while(|seen| seen.via == Via::Random).count();
        let checks = log.iter().position(|seen| seen.via == Via::Check).unwrap_or(log.len());
        let answer = |seen: &&Seen| (seen.question as usize, seen.code().unwrap_or(f64::NAN));
        let uniform_checks =
            checks == 0 && (!dataset.versions[version].is_fitted() || log.len() == case.bank_log().count());
        for (part, unselected) in [(&log[..random], true), (&log[checks..], uniform_checks)] {
            let step = 1.0 / (log.len() as f64 - 1.0);
            runs.extend((part.len() > 1).then(|| Run { answers: part.iter().map(answer).collect(), step, unselected }));
        }
    }
    standardise(&mut runs, dataset.questions.len());
    runs
}

fn standardise(runs: &mut [Run], questions: usize) {
    let mut tallies = vec![[0.0; 3]; questions];
    for &(question, answer) in runs.iter().flat_map(|run| &run.answers).filter(|answer| !answer.1.is_nan()) {
        let [count, mean, squares] = &mut tallies[question];
        let gap = answer - *mean;
        (*count, *mean) = (*count + 1.0, *mean + gap / (*count + 1.0));
        *squares += gap * (answer - *mean);
    }
    for (question, answer) in runs.iter_mut().flat_map(|run| &mut run.answers) {
        let [count, mean, squares] = tallies[*question];
        *answer = (*answer - mean) / (squares / count).sqrt();
    }
}
