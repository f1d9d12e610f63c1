//! One way to divide an interview between adaptive questions and checks, and what it buys.

use super::folds::{Folds, Subject, gather};
use super::player::Player;
use super::precision::{Forecast, ToplineSums};
use super::scales::{ScaleQuality, ScaleScorer, ScaleSums};
use crate::version::fixed_seconds;

#[derive(Debug, Clone)]
pub struct Trade {
    pub length: usize,
    pub checks: usize,
    /// The share of the information about individuals that it keeps, checks included.
    pub kept: f64,
    /// The expected time of the whole interview.
    pub minutes: f64,
    pub toplines: Forecast,
    /// For plain means from as many questions drawn at random.
    pub random_split: Forecast,
    pub scales: Vec<ScaleQuality>,
}

#[derive(Clone)]
struct Sums {
    error_before: f64,
    error_after: f64,
    seconds: f64,
    toplines: ToplineSums,
    scales: ScaleSums,
}

impl Trade {
    pub(super) fn play(folds: &Folds, subjects: &[Subject], length: usize, checks: usize) -> Self {
        let player = Player::own(folds, checks, vec![length]);
        let scorer = ScaleScorer::new(folds);
        let empty = Sums {
            error_before: 0.0,
            error_after: 0.0,
            seconds: 0.0,
            toplines: ToplineSums::new(folds),
            scales: ScaleSums::new(folds),
        };
        let visit = |sums: &mut Sums, subject: Subject| {
            let steps = &player.paths(subject, &[])[0];
            sums.error_before +=
                folds.memos[subject.place].error_before.get_or_init(|| player.whole_error(subject, &[]));
            sums.error_after += player.whole_error(subject, steps);
            sums.seconds += steps.iter().map(|step| folds.design.questions[step.question].seconds).sum::<f64>();
            sums.toplines.add(&player, subject, steps);
            scorer.add(&mut sums.scales, &player, subject, steps);
        };
        let merge = |sums: &mut Sums, part: Sums| {
            sums.error_before += part.error_before;
            sums.error_after += part.error_after;
            sums.seconds += part.seconds;
            sums.toplines.merge(part.toplines);
            sums.scales.merge(part.scales);
        };
        let sums = gather(subjects, empty, visit, merge);
        let toplines = sums.toplines.forecast(folds);
        Self {
            length,
            checks,
            kept: 1.0 - sums.error_after / sums.error_before,
            minutes: (fixed_seconds(folds.survey) + sums.seconds / subjects.len() as f64) / 60.0,
            random_split: toplines.of_random_split((length + checks) as f64 / folds.open() as f64),
            toplines,
            scales: sums.scales.qualities(),
        }
    }

    pub fn total(&self) -> usize {
        self.length + self.checks
    }

    /// The width of its intervals over a plain random split's.
    pub fn relative_width(&self) -> f64 {
        self.toplines.width_against(&self.random_split)
    }

    /// The mean over scales of the score's correlation with the full scale.
    pub fn scale_correlation(&self) -> f64 {
        let known: Vec<_> = self.scales.iter().map(|scale| scale.correlation).filter(|r| r.is_finite()).collect();
        known.iter().sum::<f64>() / known.len() as f64
    }
}
