//! How good each respondent's scale scores are.

use super::folds::{Folds, Subject, gather};
use super::player::{Player, answered};
use askfew_engine::{Model, Normal, ScoringKey, Step};
use nalgebra::{DMatrix, DVector};

#[derive(Debug, Clone, Copy)]
pub struct ScaleQuality {
    /// Marginal reliability: the share of the true score's variance that the answers account for, by the model.
    pub reliability: f64,
    /// Between the score and the full scale's, among those who answered all of it in the pilot.
    pub correlation: f64,
    /// The root mean square of the standard errors that interviews report, in the scale's units.
    pub standard_error: f64,
}

/// Every scale after some number of adaptive questions.
#[derive(Debug, Clone)]
pub struct ScalesAtLength {
    pub length: usize,
    pub scales: Vec<ScaleQuality>,
}

/// The sums for Pearson's correlation.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Correlation {
    count: f64,
    x: f64,
    y: f64,
    xx: f64,
    yy: f64,
    xy: f64,
}

impl Correlation {
    /// Leaves out a pair with a NaN.
    pub fn add(&mut self, x: f64, y: f64) {
        if !(x + y).is_nan() {
            self.merge(Self { count: 1.0, x, y, xx: x * x, yy: y * y, xy: x * y });
        }
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.x += other.x;
        self.y += other.y;
        self.xx += other.xx;
        self.yy += other.yy;
        self.xy += other.xy;
    }

    pub fn value(&self) -> f64 {
        let Self { count, x, y, xx, yy, xy } = *self;
        (count * xy - x * y) / ((count * xx - x * x) * (count * yy - y * y)).sqrt()
    }
}

/// NaN unless every question of the scale has an answer.
pub(super) fn full_score(scale: &ScoringKey, codes: &[f64]) -> f64 {
    scale.offset + scale.keys.iter().map(|&(item, key)| key * codes[item]).sum::<f64>()
}

/// Sums over the subjects, for each scale.
#[derive(Debug, Clone)]
pub(super) struct ScaleSums(Vec<OneScale>);

#[derive(Debug, Clone, Copy, Default)]
struct OneScale {
    subjects: f64,
    reliability: f64,
    error_variance: f64,
    with_full_score: Correlation,
}

impl ScaleSums {
    pub fn new(folds: &Folds) -> Self {
        Self(vec![OneScale::default(); folds.design.scales.len()])
    }

    pub fn merge(&mut self, other: Self) {
        for (sums, part) in self.0.iter_mut().zip(other.0) {
            sums.subjects += part.subjects;
            sums.reliability += part.reliability;
            sums.error_variance += part.error_variance;
            sums.with_full_score.merge(part.with_full_score);
        }
    }

    pub fn qualities(&self) -> Vec<ScaleQuality> {
        let quality = |sums: &OneScale| ScaleQuality {
            reliability: sums.reliability / sums.subjects,
            correlation: sums.with_full_score.value(),
            standard_error: (sums.error_variance / sums.subjects).sqrt(),
        };
        self.0.iter().map(quality).collect()
    }
}

/// A scale's true score is its expected score given the factors. This is that score, to first order.
struct TrueScore {
    loadings: Vec<f64>,
    variance: f64,
}

impl TrueScore {
    fn of(scale: &ScoringKey, model: &Model) -> Self {
        let rank = model.rank();
        let mean = DVector::from_column_slice(&model.prior.mean);
        let covariance = DMatrix::from_fn(rank, rank, |row, column| model.prior.covariance[row][column]);
        let variance = |loadings: &DVector<f64>| loadings.dot(&(&covariance * loadings));
        let mut loadings = DVector::zeros(rank);
        for &(item, key) in &scale.keys {
            let item = &model.items[item];
            let own = DVector::from_column_slice(&item.loadings);
            let slope = item.predict(Normal { mean: own.dot(&mean), variance: variance(&own) }).slope;
            loadings += own * (key * slope);
        }
        Self { variance: variance(&loadings), loadings: loadings.as_slice().into() }
    }
}

pub(super) struct ScaleScorer<'a> {
    folds: &'a Folds<'a>,
    /// For each fold and scale.
    true_scores: Vec<Vec<TrueScore>>,
}

impl<'a> ScaleScorer<'a> {
    pub fn new(folds: &'a Folds<'a>) -> Self {
        let of_model = |model| folds.design.scales.iter().map(|scale| TrueScore::of(scale, model)).collect();
        Self { folds, true_scores: folds.models.iter().map(of_model).collect() }
    }

    pub fn add(&self, sums: &mut ScaleSums, player: &Player, subject: Subject, steps: &[Step]) {
        if sums.0.is_empty() {
            return;
        }
        let bank = player.bank(subject);
        let answers = player.answers(subject, answered(steps));
        let (posterior, predictions) = bank.predict(&player.covariates(subject), &answers);
        let scales = self.folds.design.scales.iter().zip(&self.true_scores[subject.fold]);
        for (sums, (scale, true_score)) in sums.0.iter_mut().zip(scales) {
            let score = scale.score(bank.items(), &posterior, &predictions);
            sums.subjects += 1.0;
            sums.reliability += 1.0 - posterior.belief(&true_score.loadings).variance / true_score.variance;
            sums.error_variance += score.se * score.se;
            sums.with_full_score.add(score.value, full_score(scale, self.folds.pilot.row(subject.row)));
        }
    }
}

/// `lengths` rise.
pub(super) fn by_length(folds: &Folds, subjects: &[Subject], lengths: Vec<usize>) -> Vec<ScalesAtLength> {
    if folds.design.scales.is_empty() || lengths.is_empty() {
        return Vec::new();
    }
    let player = Player::own(folds, 0, lengths.clone());
    let scorer = ScaleScorer::new(folds);
    let visit = |all: &mut Vec<ScaleSums>, subject| {
        for (sums, steps) in all.iter_mut().zip(player.paths(subject, &[])) {
            scorer.add(sums, &player, subject, &steps);
        }
    };
    let merge =
        |all: &mut Vec<ScaleSums>, parts: Vec<_>| all.iter_mut().zip(parts).for_each(|(sum, part)| sum.merge(part));
    let sums = gather(subjects, vec![ScaleSums::new(folds); lengths.len()], visit, merge);
    lengths.into_iter().zip(sums).map(|(length, sums)| ScalesAtLength { length, scales: sums.qualities() }).collect()
}
