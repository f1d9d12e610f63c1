//! Numbers are imputed as ordered bands, each standing for the answers that were given in it. A normal
//! draw would misplace a number that is skewed, heaped or often zero.

use crate::sample::Sample;
use crate::survey::Question;
use askfew_engine::Stream;
use rand::seq::IndexedRandom;
use statrs::distribution::{ContinuousCDF, Normal};
use statrs::statistics::Statistics;

/// With fewer answers, the study's model says more about a number than the field does.
const MIN_ANSWERS: usize = 20;
/// Edges lie this far apart in the log odds of a lower answer, which keeps the bands in a long tail narrow.
const SPACING: f64 = 0.6;
const EDGES_EACH_SIDE: i32 = 6;
const MIN_NORMALITY: f64 = 0.8;

pub(super) struct Bands {
    item: usize,
    /// In rising order.
    answers: Vec<f64>,
    /// The highest answer in each band.
    tops: Vec<f64>,
}

impl Bands {
    /// None if the answers are too few or too alike.
    pub fn new(sample: &Sample, item: usize) -> Option<Self> {
        let mut answers: Vec<_> =
            (0..sample.len()).map(|row| sample.row(row)[item]).filter(|answer| !answer.is_nan()).collect();
        if answers.len() < MIN_ANSWERS {
            return None;
        }
        answers.sort_by(f64::total_cmp);
        let shares = (-EDGES_EACH_SIDE..=EDGES_EACH_SIDE).map(|edge| 1.0 / (1.0 + (SPACING * f64::from(-edge)).exp()));
        let mut tops: Vec<_> = shares.chain([1.0]).map(|share| quantile(&answers, share)).collect();
        tops.dedup();
        (tops.len() > 1).then_some(Self { item, answers, tops })
    }

    /// An ordinal answer counts as the first code that is not below it, so the numbers need no recoding.
    pub fn question(&self, id: &str) -> Question {
        Question::ordinal(id, self.tops.clone())
    }

    /// The share of the answers' variance that their normal scores account for.
    fn normality(&self) -> f64 {
        let count = self.answers.len() as f64;
        let normal = Normal::standard();
        let scores: Vec<_> =
            (0..self.answers.len()).map(|rank| normal.inverse_cdf((rank as f64 + 0.5) / count)).collect();
        (&scores).covariance(&self.answers).powi(2) / ((&scores).variance() * (&self.answers).variance())
    }

    /// Gives a Gaussian model's draws the distribution of these answers, and keeps their order. Far from normal,
    /// that model took the skew for noise, so its draws would weaken every relation and are dropped.
    pub fn reshape(&self, other: &mut Sample) {
        let mut cells: Vec<_> = other.answers.iter_mut().skip(self.item).step_by(other.width).collect();
        if self.normality() < MIN_NORMALITY {
            return cells.into_iter().for_each(|cell| *cell = f64::NAN);
        }
        cells.sort_by(|a, b| a.total_cmp(b));
        let count = cells.len() as f64;
        for (rank, cell) in cells.into_iter().enumerate() {
            *cell = quantile(&self.answers, (rank as f64 + 0.5) / count);
        }
    }

    /// One of the answers in the band that ends at `top`.
    pub fn draw(&self, top: f64, random: &mut Stream) -> f64 {
        let floor = self.tops.iter().copied().rfind(|&other| other < top).unwrap_or(f64::NEG_INFINITY);
        let [from, to] = [floor, top].map(|edge| self.answers.partition_point(|&answer| answer <= edge));
        *self.answers[from..to].choose(random).expect("a band holds its top")
    }
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    sorted[((share * sorted.len() as f64) as usize).min(sorted.len() - 1)]
}
