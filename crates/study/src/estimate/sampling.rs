//! The variance under raking, strata and clusters.
//!
//! Raking fixes the sample's margins, so only the part of an influence `z` that they do not explain is left to vary.
//! With `x` an interview's indicators of the targets' values, that part is `z − w·x·B`, where
//! `B = (Σ w·x·xᵀ)⁻¹ Σ x·z`. With `t` for its total in a cluster, and `n` for the clusters in a stratum,
//!
//! ```text
//! variance = Σ strata n/(n − 1) · Σ clusters (t − mean t)²
//! ```
//!
//! An interview outside a subgroup has no influence on it, but still counts in these sums. They are expanded, so that
//! one pass over the subgroup's own interviews is enough.

use super::raking::Margin;
use crate::dataset::Dataset;
use crate::error::Result;
use indexmap::{IndexMap, IndexSet};
use nalgebra::{DMatrix, DVector};

/// Each variable's indicators sum to one, so their matrix is singular. Smaller singular values are that redundancy.
const RANK_TOLERANCE: f64 = 1e-9;

pub(super) struct SamplingDesign {
    /// For each of the dataset's cases.
    cluster_of: Vec<usize>,
    /// For each of the dataset's cases, the indicators that are 1.
    indicators: Vec<Vec<usize>>,
    clusters: Vec<Cluster>,
    strata: Vec<Stratum>,
    /// `(Σ w·x·xᵀ)⁻¹`
    inverse: DMatrix<f64>,
    /// The variance formula applied to `w·x`.
    indicator_variance: DMatrix<f64>,
}

struct Cluster {
    stratum: usize,
    /// `Σ w·x`, without its zeros.
    totals: IndexMap<usize, f64>,
}

#[derive(Clone)]
struct Stratum {
    clusters: f64,
    /// `Σ w·x`
    totals: DVector<f64>,
}

impl Stratum {
    /// `n/(n − 1)`
    fn correction(&self) -> f64 {
        if self.clusters > 1.0 { self.clusters / (self.clusters - 1.0) } else { 1.0 }
    }

    /// What the square of its total is multiplied by, to centre its clusters. A lone cluster is measured from zero.
    fn centring(&self) -> f64 {
        if self.clusters > 1.0 { self.correction() / self.clusters } else { 0.0 }
    }
}

/// Sums of influences. Each has a row for each figure. `Z` is a cluster's total of `z`, and `X` its total of `w·x`.
#[derive(Clone)]
pub(super) struct DesignSums {
    /// `Σ n/(n − 1)·Z²`
    squares: DVector<f64>,
    /// `Σ Z`, with a column for each stratum.
    by_stratum: DMatrix<f64>,
    /// `Σ z·xᵀ`
    by_indicator: DMatrix<f64>,
    /// `Σ n/(n − 1)·Z·Xᵀ`
    by_cluster_total: DMatrix<f64>,
}

impl DesignSums {
    pub fn merge(&mut self, other: Self) {
        self.squares += other.squares;
        self.by_stratum += other.by_stratum;
        self.by_indicator += other.by_indicator;
        self.by_cluster_total += other.by_cluster_total;
    }
}

impl SamplingDesign {
    /// None for independent interviews with fixed weights. An interview with no cluster is a cluster by itself.
    pub fn new(dataset: &Dataset, cases: &[(usize, f64)], margins: &[Margin]) -> Result<Option<Self>> {
        let weighting = &dataset.plan.weighting;
        let strata_by = weighting.strata.as_deref().map(|name| dataset.variable(name)).transpose()?;
        let clusters_by = weighting.clusters.as_deref().map(|name| dataset.variable(name)).transpose()?;
        if margins.is_empty() && strata_by.is_none() && clusters_by.is_none() {
            return Ok(None);
        }
        let width = margins.iter().map(Margin::width).sum();
        let mut cluster_of = vec![0; dataset.cases.len()];
        let mut indicators = vec![Vec::new(); dataset.cases.len()];
        let mut stratum_names = IndexSet::new();
        let mut clusters = IndexMap::new();
        let mut gram = DMatrix::zeros(width, width);
        for &(index, weight) in cases {
            let case = &dataset.cases[index];
            let (stratum, _) = stratum_names.insert_full(strata_by.and_then(|variable| dataset.value(variable, case)));
            let name = clusters_by.and_then(|variable| dataset.value(variable, case)).ok_or(index);
            let entry = clusters.entry((stratum, name));
            cluster_of[index] = entry.index();
            let cluster = entry.or_insert_with(|| Cluster { stratum, totals: IndexMap::new() });
            indicators[index] = indicators_of(margins, index);
            for &a in &indicators[index] {
                *cluster.totals.entry(a).or_default() += weight;
                indicators[index].iter().for_each(|&b| gram[(a, b)] += weight);
            }
        }
        let clusters: Vec<Cluster> = clusters.into_values().collect();
        let mut strata = vec![Stratum { clusters: 0.0, totals: DVector::zeros(width) }; stratum_names.len()];
        for cluster in &clusters {
            strata[cluster.stratum].clusters += 1.0;
            cluster.totals.iter().for_each(|(&a, total)| strata[cluster.stratum].totals[a] += total);
        }
        let indicator_variance = indicator_variance(&clusters, &strata, width);
        let inverse = match width {
            0 => gram,
            _ => gram.clone().pseudo_inverse(RANK_TOLERANCE * gram.trace()).expect("the tolerance is not negative"),
        };
        Ok(Some(Self { cluster_of, indicators, clusters, strata, inverse, indicator_variance }))
    }

    pub fn degrees_of_freedom(&self) -> f64 {
        (self.clusters.len() - self.strata.len()) as f64
    }

    pub fn cluster_of(&self, case: usize) -> usize {
        self.cluster_of[case]
    }

    pub fn empty_sums(&self, figures: usize) -> DesignSums {
        let by_indicator = DMatrix::zeros(figures, self.inverse.nrows());
        DesignSums {
            squares: DVector::zeros(figures),
            by_stratum: DMatrix::zeros(figures, self.strata.len()),
            by_cluster_total: by_indicator.clone(),
            by_indicator,
        }
    }

    pub fn add_interview(&self, sums: &mut DesignSums, case: usize, influences: &DVector<f64>) {
        self.indicators[case].iter().for_each(|&a| sums.by_indicator.column_mut(a).axpy(1.0, influences, 1.0));
    }

    /// `total` is the sum of the influences of the cluster's interviews.
    pub fn add_cluster(&self, sums: &mut DesignSums, cluster: usize, total: &DVector<f64>) {
        let Cluster { stratum, totals } = &self.clusters[cluster];
        let correction = self.strata[*stratum].correction();
        sums.squares.zip_apply(total, |sum, total| *sum += correction * total * total);
        sums.by_stratum.column_mut(*stratum).axpy(1.0, total, 1.0);
        for (&a, weight) in totals {
            sums.by_cluster_total.column_mut(a).axpy(correction * weight, total, 1.0);
        }
    }

    /// `Var(Z − X·B) = Var(Z) − 2·Cov(Z, X)·B + Bᵀ·Var(X)·B`, for each figure.
    pub fn variances(&self, sums: DesignSums) -> Vec<f64> {
        let mut variance = sums.squares;
        let mut covariance = sums.by_cluster_total;
        for (stratum, total) in self.strata.iter().zip(sums.by_stratum.column_iter()) {
            variance.zip_apply(&total, |sum, total| *sum -= stratum.centring() * total * total);
            covariance.ger(-stratum.centring(), &total, &stratum.totals, 1.0);
        }
        let slopes = sums.by_indicator * &self.inverse;
        let explained = (2.0 * covariance - &slopes * &self.indicator_variance).component_mul(&slopes).column_sum();
        (variance - explained).iter().map(|variance| variance.max(0.0)).collect()
    }
}

fn indicators_of(margins: &[Margin], case: usize) -> Vec<usize> {
    let mut first = 0;
    let mut indicators = Vec::new();
    for margin in margins {
        indicators.extend(margin.places[case].map(|place| first + place));
        first += margin.width();
    }
    indicators
}

fn indicator_variance(clusters: &[Cluster], strata: &[Stratum], width: usize) -> DMatrix<f64> {
    let mut variance = DMatrix::zeros(width, width);
    for Cluster { stratum, totals } in clusters {
        for (&a, first) in totals {
            totals.iter().for_each(|(&b, second)| variance[(a, b)] += strata[*stratum].correction() * first * second);
        }
    }
    for stratum in strata {
        variance.ger(-stratum.centring(), &stratum.totals, &stratum.totals, 1.0);
    }
    variance
}
