use crate::design::Design;
use crate::forecast::Shape;
use crate::model::Model;
use crate::normal::{Evidence, Normal};
use crate::posterior::{Posterior, add_scaled, dot};
use crate::structure::Structure;
use nalgebra::DMatrix;

/// The bank, arranged for sums over all of its items.
#[derive(Debug, Clone)]
pub(crate) struct Layout {
    /// A row for each item.
    pub loadings: DMatrix<f64>,
    pub shapes: Vec<Shape>,
    /// For each item, the chance that an answer to its question puts it. That is 1 outside a chain.
    pub reach: Vec<f64>,
    /// For each item, its part of its question's importance.
    pub importance: Vec<f64>,
    /// For each question, its chance of being answered over the time that it takes.
    pub answers_per_second: Vec<f64>,
}

impl Layout {
    pub fn new(model: &Model, design: &Design, structure: &Structure, prior: &Posterior) -> Self {
        let mut reach = vec![1.0; model.items.len()];
        for chain in &structure.chains {
            let shares = crate::chain::shares(chain.iter().map(|&item| &model.items[item]), prior);
            let mut left = 1.0;
            for (&item, share) in chain.iter().zip(shares) {
                reach[item] = left;
                left -= share;
            }
            reach[chain[chain.len() - 1]] = 0.0;
        }
        let mut importance = Vec::new();
        let mut answers_per_second = Vec::new();
        for (settings, items) in design.questions.iter().zip(&structure.item_ranges) {
            let total = reach[items.clone()].iter().sum::<f64>().max(1.0);
            importance.extend(reach[items.clone()].iter().map(|reach| settings.importance * reach / total));
            let skip_rate = model.items[items.clone()].iter().map(|item| item.skip_rate).fold(1.0, f64::min);
            answers_per_second.push((1.0 - skip_rate) / settings.seconds);
        }
        let loadings =
            DMatrix::from_fn(model.items.len(), model.rank(), |item, factor| model.items[item].loadings[factor]);
        Self { loadings, shapes: model.items.iter().map(Shape::of).collect(), reach, importance, answers_per_second }
    }
}

/// A posterior together with what it implies for every question, kept current by rank-one updates.
#[derive(Debug, Clone)]
pub(crate) struct Outlook {
    pub posterior: Posterior,
    /// Loadings times covariance: row `q` is the direction in which an answer to `q` moves the factors.
    pub directions: DMatrix<f64>,
    pub means: Vec<f64>,
    pub variances: Vec<f64>,
    direction: Vec<f64>,
    shared: Vec<f64>,
}

impl Outlook {
    pub fn new(layout: &Layout, posterior: Posterior) -> Self {
        let (count, rank) = layout.loadings.shape();
        let mut directions = DMatrix::zeros(count, rank);
        let (mut means, mut variances) = (vec![0.0; count], vec![0.0; count]);
        combine(&mut means, &layout.loadings, posterior.mean.as_slice());
        for (factor, target) in directions.as_mut_slice().chunks_exact_mut(count.max(1)).enumerate() {
            combine(target, &layout.loadings, column(&posterior.covariance, factor));
            add_products(&mut variances, target, column(&layout.loadings, factor));
        }
        Self { posterior, directions, means, variances, direction: vec![0.0; rank], shared: vec![0.0; count] }
    }

    #[inline]
    pub fn belief(&self, item: usize) -> Normal {
        let variance = self.variances[item];
        Normal { mean: self.means[item], variance: if variance > 0.0 { variance } else { 0.0 } }
    }

    pub fn absorb(&mut self, layout: &Layout, item: usize, evidence: Evidence) {
        self.direction.iter_mut().enumerate().for_each(|(factor, entry)| *entry = self.directions[(item, factor)]);
        self.posterior.absorb(&self.direction, evidence);
        combine(&mut self.shared, &layout.loadings, &self.direction);
        for ((mean, variance), shared) in self.means.iter_mut().zip(&mut self.variances).zip(&self.shared) {
            *mean += evidence.slope * shared;
            *variance -= evidence.curvature * shared * shared;
        }
        for (target, entry) in self.directions.as_mut_slice().chunks_exact_mut(self.shared.len()).zip(&self.direction) {
            add_scaled(target, -evidence.curvature * entry, &self.shared);
        }
    }
}

#[inline]
pub(crate) fn column(matrix: &DMatrix<f64>, index: usize) -> &[f64] {
    &matrix.as_slice()[index * matrix.nrows()..][..matrix.nrows()]
}

#[inline]
pub(crate) fn add_products(target: &mut [f64], left: &[f64], right: &[f64]) {
    target.iter_mut().zip(left).zip(right).for_each(|((target, left), right)| *target += left * right);
}

/// The dot product of two columns. Natively, the compiler may keep as many running sums as suit the processor.
#[cfg_attr(target_arch = "x86_64", multiversion::multiversion(targets("x86_64+avx2")))]
pub(crate) fn dot_of_columns(left: &[f64], right: &[f64]) -> f64 {
    if cfg!(target_arch = "wasm32") {
        return dot(left, right);
    }
    left.iter().zip(right).map(|(left, right)| left * right).fold(0.0, f64::algebraic_add)
}

/// Sets `target` to the weighted sum of the first columns. Taking four at a time saves most of the
/// loads and stores, which are what wasm spends its time on.
#[cfg_attr(target_arch = "x86_64", multiversion::multiversion(targets("x86_64+avx2")))]
pub(crate) fn combine(target: &mut [f64], matrix: &DMatrix<f64>, weights: &[f64]) {
    target.fill(0.0);
    let (fours, rest) = weights.as_chunks::<4>();
    for (group, &[p, q, r, s]) in fours.iter().enumerate() {
        let at = |offset| column(matrix, 4 * group + offset);
        for ((((target, a), b), c), d) in target.iter_mut().zip(at(0)).zip(at(1)).zip(at(2)).zip(at(3)) {
            *target += (p * a + q * b) + (r * c + s * d);
        }
    }
    for (offset, &weight) in rest.iter().enumerate() {
        add_scaled(target, weight, column(matrix, 4 * fours.len() + offset));
    }
}
