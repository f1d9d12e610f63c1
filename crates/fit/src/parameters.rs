//! What goes into an E step, and what comes out of it.

use crate::lanes::{Rows, add_scaled, flat_mut, packed};
use crate::regressors::Regressors;
use askfew_engine::{Item, Likelihood};
use nalgebra::DMatrix;

/// The cutpoints on both sides of one answer.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Category {
    pub lower: f32,
    pub upper: f32,
    /// The mean of the item's cutpoints.
    pub origin: f32,
}

/// The current parameters, laid out for a pass. Symmetric matrices are packed.
pub(crate) struct Parameters<'a> {
    pub items: &'a [Item],
    pub rank: usize,
    /// The rank, plus the predictors that act directly.
    pub size: usize,
    pub loadings: Rows,
    /// `v vᵀ`.
    pub outer: Rows,
    /// `v vᵀ` plus the loadings' own covariance.
    pub expected_outer: Rows,
    /// An item's edges are its cutpoints between -∞ and ∞. All are numbered, one item after another.
    pub first_edge: Vec<usize>,
    /// For each edge, the category just above it.
    pub categories: Vec<Category>,
    pub has_gaussian_items: bool,
    pub regressors: &'a Regressors,
    pub shifts: &'a DMatrix<f64>,
}

impl<'a> Parameters<'a> {
    pub fn new(
        items: &'a [Item],
        loading_covariances: &Rows,
        regressors: &'a Regressors,
        shifts: &'a DMatrix<f64>,
    ) -> Self {
        let rank = shifts.ncols();
        let size = items[0].loadings.len();
        let mut loadings = Rows::new(items.len(), size);
        let mut outer = Rows::new(items.len(), packed(rank));
        let mut first_edge = Vec::new();
        let mut categories = Vec::new();
        for (index, item) in items.iter().enumerate() {
            loadings.set(index, item.loadings.iter().copied());
            let v = loadings.row(index);
            let products = flat_mut(outer.at_mut(index));
            for a in 0..rank {
                products[packed(a)..].iter_mut().zip(&v[..=a]).for_each(|(product, other)| *product = v[a] * other);
            }

            let cutpoints = if let Likelihood::Ordinal { cutpoints } = &item.likelihood { &cutpoints[..] } else { &[] };
            let origin = (cutpoints.iter().sum::<f64>() / cutpoints.len().max(1) as f64) as f32;
            let mut lower = f32::NEG_INFINITY;
            first_edge.push(categories.len());
            for upper in cutpoints.iter().map(|&cutpoint| cutpoint as f32).chain([f32::INFINITY; 2]) {
                categories.push(Category { lower, upper, origin });
                lower = upper;
            }
        }
        let mut expected_outer = outer.clone();
        add_scaled(&mut expected_outer.values, 1.0, &loading_covariances.values);
        let has_gaussian_items = items.iter().any(|item| matches!(item.likelihood, Likelihood::Gaussian { .. }));
        Self {
            items,
            rank,
            size,
            loadings,
            outer,
            expected_outer,
            first_edge,
            categories,
            has_gaussian_items,
            regressors,
            shifts,
        }
    }
}

/// Sums over the answers in one category. A Gaussian item has one, whose lower edge stands for its intercept.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct CategorySums {
    pub count: f64,
    /// The derivatives of the log-likelihood in the lower edge and the upper one.
    pub gradients: [f64; 2],
    /// Each edge's share of `Σ τ`.
    pub curvatures: [f64; 2],
}

/// Sums over respondents. `u` is the factors, `x` the predictors, and `z` the factors followed by the direct
/// predictors. An answer's site has the precision `τ`, and its log-likelihood the slope `g` at `μ`, the mean of `η`.
pub(crate) struct Sums {
    /// For each item, `Σ τ E[z zᵀ]`.
    pub curvature: Rows,
    /// For each item, `Σ (g + τ μ) E[z]`.
    pub pull: Rows,
    /// For each edge, its share of `Σ τ E[z]`.
    pub cross: Rows,
    /// For each edge, the category just above it.
    pub categories: Vec<CategorySums>,
    /// For each Gaussian item, its expected squared residuals.
    pub squared_residuals: Vec<f64>,
    /// `Σ E[u uᵀ]`, packed.
    pub factor_squares: Vec<f64>,
    /// `Σ x E[u]ᵀ`.
    pub predictors_by_factors: DMatrix<f64>,
}

impl Sums {
    pub fn zero(model: &Parameters) -> Self {
        let &Parameters { rank, size, items, .. } = model;
        Self {
            curvature: Rows::new(items.len(), packed(size)),
            pull: Rows::new(items.len(), size),
            cross: Rows::new(model.categories.len(), size),
            categories: vec![CategorySums::default(); model.categories.len()],
            squared_residuals: vec![0.0; items.len()],
            factor_squares: vec![0.0; packed(rank)],
            predictors_by_factors: DMatrix::zeros(model.regressors.values.nrows(), rank),
        }
    }

    pub fn add(mut self, other: Self) -> Self {
        let add = |sums: &mut [f64], parts: &[f64]| sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
        add_scaled(&mut self.curvature.values, 1.0, &other.curvature.values);
        add_scaled(&mut self.pull.values, 1.0, &other.pull.values);
        add_scaled(&mut self.cross.values, 1.0, &other.cross.values);
        for (sums, part) in self.categories.iter_mut().zip(other.categories) {
            sums.count += part.count;
            add(&mut sums.gradients, &part.gradients);
            add(&mut sums.curvatures, &part.curvatures);
        }
        add(&mut self.squared_residuals, &other.squared_residuals);
        add(&mut self.factor_squares, &other.factor_squares);
        self.predictors_by_factors += other.predictors_by_factors;
        self
    }
}
