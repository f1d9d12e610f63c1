//! Order effects, as in section 7 of Zhang et al. An adaptive order depends on the answers, so only questions
//! that chance alone put in order count, and only in finished interviews.

mod position;
mod previous;

pub use position::{PositionEffect, position_effects};
pub use previous::{PairEffect, PreviousEffects, previous_effects};

use crate::dataset::{Dataset, Seen};
use crate::record::Via;
use crate::spread::Moments;
use crate::survey::Kind;

/// The shuffles that show what chance alone gives. With 199, a test at 5% is exact.
pub const PERMUTATIONS: usize = 199;
/// The share of studies with no effect in which a test raises an alarm.
pub const FALSE_ALARMS: f64 = 0.05;

/// Questions that were shown one after another, in an order that was as likely as any other.
#[derive(Debug, Clone)]
pub struct Run {
    pub answers: Vec<Scored>,
    /// Whether chance also chose which questions they are. Checks after adaptive questions depend on the answers.
    pub unselected: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Scored {
    pub question: usize,
    /// The answer in standard deviations from its question's mean, or NaN if it has no order.
    pub score: f64,
    /// Whether it has a `show_if`. Whoever is shown it is then not typical.
    pub is_routed: bool,
}

pub fn runs(dataset: &Dataset) -> Vec<Run> {
    let mut runs = Vec::new();
    for case in dataset.cases.iter().filter(|case| case.finished) {
        let Some(version) = case.version else { continue };
        let log: Vec<_> = case.bank_log().filter(|seen| !matches!(seen.via, Via::Always | Via::FollowUp)).collect();
        let random_picks = log.iter().take_while(|seen| seen.via == Via::Random).count();
        let first_check = log.iter().position(|seen| seen.via == Via::Check).unwrap_or(log.len());
        let follows_no_answer = case.bank_log().all(|seen| seen.via != Via::Always);
        let uniform_checks = first_check == 0 && (follows_no_answer || !dataset.versions[version].is_fitted());
        let scored = |seen: &&Seen| {
            let question = seen.question as usize;
            let form = &dataset.questions[question];
            let code = seen.code().filter(|_| !matches!(form.kind, Kind::Nominal(_)));
            Scored { question, score: code.unwrap_or(f64::NAN), is_routed: form.show_if.is_some() }
        };
        for (part, unselected) in [(&log[..random_picks], true), (&log[first_check..], uniform_checks)] {
            if part.len() > 1 {
                runs.push(Run { answers: part.iter().map(scored).collect(), unselected });
            }
        }
    }
    standardise(&mut runs, dataset.questions.len());
    runs
}

fn standardise(runs: &mut [Run], questions: usize) {
    let mut moments = vec![Moments::default(); questions];
    for answer in runs.iter().flat_map(|run| &run.answers).filter(|answer| !answer.score.is_nan()) {
        moments[answer.question].add(answer.score);
    }
    for answer in runs.iter_mut().flat_map(|run| &mut run.answers) {
        let moments = &moments[answer.question];
        answer.score = (answer.score - moments.mean()) / moments.variance().sqrt();
    }
}

/// The chance of a statistic this large, from the largest that each shuffle gave.
fn p_value(statistic: f64, largest_by_chance: &[f64]) -> f64 {
    let as_large = largest_by_chance.iter().filter(|&&largest| largest >= statistic).count();
    (1 + as_large) as f64 / (1 + largest_by_chance.len()) as f64
}
