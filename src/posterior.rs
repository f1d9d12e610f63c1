use crate::error::Error;
use crate::item::Item;
use crate::normal::{Evidence, Normal};
use nalgebra::{DMatrix, DVector};

const MAX_SWEEPS: usize = 12;
/// Sweeps end when no answer moves its own `η` by more than this. The next would move it far less.
const SETTLED: f64 = 2e-3;

/// A normal belief about one respondent's factors.
#[derive(Debug, Clone, PartialEq)]
pub struct Posterior {
    pub mean: DVector<f64>,
    pub covariance: DMatrix<f64>,
}

/// The normal factor in `η` that stands in for one answer's likelihood.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SiteApproximation {
    pub precision: f64,
    /// Precision times mean.
    pub shift: f64,
}

impl SiteApproximation {
    /// The site that moves `cavity` as the answer behind `evidence` does.
    #[inline]
    pub fn matching(cavity: Normal, Evidence { slope, curvature }: Evidence) -> Self {
        let gain = 1.0 / (1.0 - curvature * cavity.variance).max(1e-12);
        Self { precision: curvature * gain, shift: (slope + curvature * cavity.mean) * gain }
    }

    /// `belief` without this site: what all the other answers say.
    #[inline]
    pub fn cavity(self, belief: Normal) -> Normal {
        let widening = 1.0 / (1.0 - self.precision * belief.variance).max(1e-6);
        Normal { mean: (belief.mean - belief.variance * self.shift) * widening, variance: belief.variance * widening }
    }
}

impl Posterior {
    /// The belief about `loadings · factors`.
    pub fn belief(&self, loadings: &[f64]) -> Normal {
        let variance: f64 = self.columns().zip(loadings).map(|(column, loading)| loading * dot(column, loadings)).sum();
        Normal { mean: dot(self.mean.as_slice(), loadings), variance: variance.max(0.0) }
    }

    /// Checks that the arithmetic holds for this item under this prior.
    pub(crate) fn admits(&self, item: &Item) -> Result<(), Error> {
        item.validate(self.mean.len(), |loadings| self.belief(loadings).variance)
    }

    /// As `belief`, and writes the covariance of the factors with that projection to `direction`.
    pub(crate) fn project(&self, loadings: &[f64], direction: &mut [f64]) -> Normal {
        direction.iter_mut().zip(self.columns()).for_each(|(entry, column)| *entry = dot(column, loadings));
        Normal { mean: dot(self.mean.as_slice(), loadings), variance: dot(direction, loadings).max(0.0) }
    }

    /// The rank-one update that every answer makes.
    pub(crate) fn absorb(&mut self, direction: &[f64], evidence: Evidence) {
        add_scaled(self.mean.as_mut_slice(), evidence.slope, direction);
        for (column, entry) in self.covariance.as_mut_slice().chunks_exact_mut(direction.len().max(1)).zip(direction) {
            add_scaled(column, -evidence.curvature * entry, direction);
        }
    }

    /// Takes in one answer. This is exact for a Gaussian question, and has the exact mean and covariance
    /// for an ordinal one.
    pub fn update(&mut self, item: &Item, code: f64) {
        let mut direction = vec![0.0; self.mean.len()];
        let belief = self.project(&item.loadings, &mut direction);
        self.absorb(&direction, item.evidence(code, belief));
    }

    /// Narrows the belief as an answer to `item` is expected to, without knowing it.
    pub fn anticipate(&mut self, item: &Item) {
        let mut direction = vec![0.0; self.mean.len()];
        let belief = self.project(&item.loadings, &mut direction);
        let curvature_at = |code: f64| item.evidence(code, belief).curvature;
        let curvature = match item.continuous {
            true => curvature_at(item.codes[0]),
            false => item
                .predict(belief)
                .shares
                .iter()
                .zip(&item.codes)
                .map(|(share, &code)| share * curvature_at(code))
                .sum(),
        };
        self.absorb(&direction, Evidence { slope: 0.0, curvature });
    }

    /// Takes in all `answers`, then sweeps them again (expectation propagation) until their order no
    /// longer matters. Returns each answer's site.
    pub fn settle(&mut self, answers: &[(&Item, f64)]) -> Vec<SiteApproximation> {
        let mut direction = vec![0.0; self.mean.len()];
        let mut sites = vec![SiteApproximation::default(); answers.len()];
        for _ in 0..MAX_SWEEPS {
            let mut largest: f64 = 0.0;
            for (&(item, code), site) in answers.iter().zip(&mut sites) {
                let belief = self.project(&item.loadings, &mut direction);
                let cavity = site.cavity(belief);
                let fresh = SiteApproximation::matching(cavity, item.evidence(code, cavity));
                let (precision, shift) = (fresh.precision - site.precision, fresh.shift - site.shift);
                let gain = 1.0 / (1.0 + precision * belief.variance);
                let change = Evidence { slope: (shift - precision * belief.mean) * gain, curvature: precision * gain };
                self.absorb(&direction, change);
                largest = largest.max(change.slope.abs().max(change.curvature.abs()) * belief.variance);
                *site = fresh;
            }
            if largest < SETTLED {
                break;
            }
        }
        sites
    }

    fn columns(&self) -> impl Iterator<Item = &[f64]> {
        self.covariance.as_slice().chunks_exact(self.mean.len().max(1))
    }
}

/// Four running sums, so that the additions do not wait on each other.
#[inline]
pub(crate) fn dot(left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_rest), (right, right_rest)) = (left.as_chunks::<4>(), right.as_chunks::<4>());
    let mut sums = [0.0; 4];
    for (a, b) in left.iter().zip(right) {
        sums = [sums[0] + a[0] * b[0], sums[1] + a[1] * b[1], sums[2] + a[2] * b[2], sums[3] + a[3] * b[3]];
    }
    left_rest.iter().zip(right_rest).fold((sums[0] + sums[2]) + (sums[1] + sums[3]), |sum, (a, b)| sum + a * b)
}

#[inline]
pub(crate) fn add_scaled(target: &mut [f64], factor: f64, source: &[f64]) {
    target.iter_mut().zip(source).for_each(|(target, source)| *target += factor * source);
}
