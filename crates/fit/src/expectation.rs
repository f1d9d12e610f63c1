//! The E step: each respondent's posterior from their answers' sites, fresh sites from the engine's
//! update, and the sums that the M step needs.
//!
//! It takes a block of respondents at a time, and each stage runs over all of the block's answers. So the stages
//! that cost `r²` an answer are matrix products, and the others fill wide registers.

use crate::cells::{BLOCK_ROWS, Block};
use crate::lanes::{LANES, Lanes, ONE, Rows, ZERO, add_scaled, flat, flat_mut, zeros};
use crate::parameters::{Category, Parameters, Sums};
use crate::posteriors::{self, Posteriors};
use crate::products::{Products, with_width};
use crate::quadrature::{GRIDS, Intervals, Moments, moments};
use askfew_engine::{Likelihood, Normal, SiteApproximation, tilt};
use multiversion::multiversion;
use rayon::prelude::*;

/// All of a respondent's sites move at once, which overshoots unless damped.
const DAMPING: f32 = 0.7;

/// For each answer of a block, the normal factor in `η` that stands in for its likelihood.
#[derive(Debug, Clone)]
pub(crate) struct Sites {
    pub precisions: Vec<Lanes>,
    /// Precision times mean. The mean is measured from the question's cutpoints, so that it moves with them.
    pub shifts: Vec<Lanes>,
}

impl Sites {
    /// Each answer's site as if it were its respondent's only one, which depends on its category alone.
    pub fn first(model: &Parameters, runs: &[Vec<Block>]) -> Vec<Vec<Self>> {
        let mut of_categories = vec![SiteApproximation::default(); model.categories.len()];
        for (item, &first_edge) in model.items.iter().zip(&model.first_edge) {
            let Likelihood::Ordinal { cutpoints } = &item.likelihood else { continue };
            let prior = Normal { mean: 0.0, variance: item.loadings.iter().map(|loading| loading * loading).sum() };
            for edge in first_edge..=first_edge + cutpoints.len() {
                let Category { lower, upper, origin } = model.categories[edge];
                let site = SiteApproximation::matching(prior, tilt(prior, lower.into(), upper.into()).evidence());
                of_categories[edge] =
                    SiteApproximation { shift: site.shift - site.precision * f64::from(origin), ..site };
            }
        }
        let of_block = |block: &Block| {
            let mut sites = Self { precisions: zeros(block.cells.len()), shifts: zeros(block.cells.len()) };
            let targets = flat_mut(&mut sites.precisions).iter_mut().zip(flat_mut(&mut sites.shifts));
            for (cell, (precision, shift)) in block.cells.iter().zip(targets) {
                let site = of_categories[model.first_edge[cell.item as usize] + cell.category as usize];
                *precision = site.precision as f32;
                *shift = site.shift as f32;
            }
            sites
        };
        runs.par_iter().map(|blocks| blocks.iter().map(of_block).collect()).collect()
    }
}

/// What is worked out for eight answers.
#[derive(Clone, Copy, Default)]
struct Answers {
    lower: Lanes,
    upper: Lanes,
    origin: Lanes,
    /// The derivatives of the log-likelihood in the lower edge and the upper one.
    gradients: [Lanes; 2],
    /// Each edge's share of the precision.
    curvatures: [Lanes; 2],
}

/// Space for one block's work, which the next block reuses.
struct Work {
    products: Products,
    posteriors: Posteriors,
    /// A row for each respondent: first the direct predictors alone, and later the mean times the weight.
    rows: Rows,
    answers: Vec<Answers>,
    /// For each answer, the belief about its `η`.
    means: Vec<Lanes>,
    variances: Vec<Lanes>,
    /// For each answer, `τ` and `g + τ μ`.
    precisions: Vec<Lanes>,
    pulls: Vec<Lanes>,
}

/// The E step for some blocks. `weights` has one for each row of all the cells.
pub(crate) fn pass(model: &Parameters, blocks: &[Block], sites: &mut [Sites], weights: &[f64]) -> Sums {
    let most = blocks.iter().map(|block| block.cells.len()).max().unwrap_or(0);
    let mut work = Work {
        products: Products::default(),
        posteriors: Posteriors::new(model.rank, model.size),
        rows: Rows::new(BLOCK_ROWS, model.size),
        answers: vec![Answers::default(); most.div_ceil(LANES)],
        means: zeros(most),
        variances: zeros(most),
        precisions: zeros(most),
        pulls: zeros(most),
    };
    let mut sums = Sums::zero(model);
    for (block, sites) in blocks.iter().zip(sites) {
        let weights = &weights[block.rows.clone()];
        look_up(model, block, sites, &mut work.answers);
        infer(model, block, sites, weights, &mut work);
        refresh(sites, &mut work);
        if model.has_gaussian_items {
            score_gaussian_answers(model, block, weights, &mut work, &mut sums);
        }
        add_respondents(model, block, weights, &mut work, &mut sums);
        add_answers(model, block, weights, &mut work, &mut sums);
    }
    sums
}

/// Finds each answer's cutpoints. A Gaussian answer has none, and its site is exact.
fn look_up(model: &Parameters, block: &Block, sites: &mut Sites, answers: &mut [Answers]) {
    for (cells, answers) in block.cells.chunks(LANES).zip(answers) {
        for (cell, lane) in cells.iter().zip(0..LANES) {
            let category = model.categories[model.first_edge[cell.item as usize] + cell.category as usize];
            answers.lower.0[lane] = category.lower;
            answers.upper.0[lane] = category.upper;
            answers.origin.0[lane] = category.origin;
        }
    }
    if model.has_gaussian_items {
        let sites = flat_mut(&mut sites.precisions).iter_mut().zip(flat_mut(&mut sites.shifts));
        for (cell, (precision, shift)) in block.cells.iter().zip(sites) {
            if let Likelihood::Gaussian { intercept, noise } = model.items[cell.item as usize].likelihood {
                *precision = (1.0 / noise) as f32;
                *shift = ((f64::from(cell.value) - intercept) / noise) as f32;
            }
        }
    }
}

/// Finds the posteriors that the prior and the sites imply, and from them the belief about each answer's `η`.
fn infer(model: &Parameters, block: &Block, sites: &Sites, weights: &[f64], work: &mut Work) {
    let Work { products, posteriors, rows, answers, means, variances, pulls, .. } = work;
    let &Parameters { rank, size, .. } = model;
    let predictors = model.regressors.values.columns_range(block.rows.clone());
    let direct_effects = &mut means[..];
    if size > rank {
        for (respondent, own) in predictors.column_iter().enumerate() {
            rows.set(respondent, std::iter::repeat_n(0.0, rank).chain(own.iter().skip(1).copied()));
        }
        products.dots(block, &model.loadings, rows, direct_effects);
    } else {
        direct_effects.fill(ZERO);
    }
    for (group, (&precision, &shift)) in sites.precisions.iter().zip(&sites.shifts).enumerate() {
        pulls[group] = shift + precision * (answers[group].origin - direct_effects[group]);
    }
    products.by_respondent(block, &sites.precisions, &model.expected_outer, &mut posteriors.precisions);
    products.by_respondent(block, pulls, &model.loadings, &mut posteriors.shifts);
    if size > rank {
        for respondent in 0..block.len() {
            flat_mut(posteriors.shifts.at_mut(respondent))[rank..].copy_from_slice(&rows.row(respondent)[rank..]);
        }
    } else if predictors.nrows() > 1 {
        let prior_means = model.shifts.transpose() * predictors;
        for (respondent, prior_mean) in prior_means.column_iter().enumerate() {
            let shift = flat_mut(posteriors.shifts.at_mut(respondent));
            shift.iter_mut().zip(prior_mean).for_each(|(shift, &mean)| *shift += mean as f32);
        }
    }
    posteriors::solve(posteriors, weights);
    products.dots(block, &model.loadings, &posteriors.means, means);
    products.dots(block, &model.outer, &posteriors.covariances, variances);
    // The spare lanes must not ask for a finer grid.
    flat_mut(variances)[block.cells.len()..block.cells.len().next_multiple_of(LANES)].fill(0.0);
}

/// Moves each site towards what the engine's update gives. This is `SiteApproximation`'s arithmetic, in lanes.
#[multiversion(targets("x86_64+avx2"))]
fn refresh(sites: &mut Sites, work: &mut Work) {
    let grids = &GRIDS[..];
    let mut tilted = Moments::default();
    for (group, (site_precision, site_shift)) in sites.precisions.iter_mut().zip(&mut sites.shifts).enumerate() {
        let answers = &mut work.answers[group];
        let mean = work.means[group];
        let variance = work.variances[group].max(ZERO);
        let widening = ONE / (ONE - *site_precision * variance).max(Lanes::splat(1e-6));
        let cavity = Intervals {
            mean: (mean - variance * (*site_shift + *site_precision * answers.origin)) * widening,
            variance: variance * widening,
            lower: answers.lower,
            upper: answers.upper,
        };
        moments(&cavity, grids, &mut tilted);

        let slope = tilted.below - tilted.above;
        let density_below = (tilted.below - tilted.below_squared).max(ZERO);
        let density_above = (tilted.above - tilted.above_squared).max(ZERO);
        let spread = tilted.below_squared + tilted.above_squared - tilted.product * 2.0 - slope * slope;
        let curvature = (density_below + density_above - spread).max(ZERO);
        let gain = ONE / (ONE - curvature * cavity.variance).max(Lanes::splat(1e-6));
        let precision = curvature * gain;
        let shift = (slope + curvature * (cavity.mean - answers.origin)) * gain;
        *site_precision += (precision - *site_precision) * DAMPING;
        *site_shift += (shift - *site_shift) * DAMPING;

        // The two edges share the precision in proportion to the logistic density at each.
        let per_density = precision / (density_below + density_above + Lanes::splat(1e-20));
        answers.gradients = [ZERO - tilted.below, tilted.above];
        answers.curvatures = [density_below * per_density, density_above * per_density];
        work.precisions[group] = precision;
        work.pulls[group] = slope + precision * mean;
    }
}

/// Overwrites what `refresh` found for the answers that are not ordinal.
fn score_gaussian_answers(model: &Parameters, block: &Block, weights: &[f64], work: &mut Work, sums: &mut Sums) {
    for (span, weight) in block.spans().zip(weights) {
        for (place, cell) in span.clone().zip(&block.cells[span]) {
            let Likelihood::Gaussian { intercept, noise } = model.items[cell.item as usize].likelihood else {
                continue;
            };
            let centred = f64::from(cell.value) - intercept;
            let residual = centred - f64::from(flat(&work.means)[place]);
            let variance = f64::from(flat(&work.variances)[place].max(0.0));
            sums.squared_residuals[cell.item as usize] += weight * (residual * residual + variance);
            flat_mut(&mut work.precisions)[place] = (1.0 / noise) as f32;
            flat_mut(&mut work.pulls)[place] = (centred / noise) as f32;
            let Answers { gradients, curvatures, .. } = &mut work.answers[place / LANES];
            gradients[0].0[place % LANES] = (residual / noise) as f32;
            curvatures[0].0[place % LANES] = (1.0 / noise) as f32;
            gradients[1].0[place % LANES] = 0.0;
            curvatures[1].0[place % LANES] = 0.0;
        }
    }
}

/// Adds to the sums about the factors, and leaves the weighted means in `work.rows`.
fn add_respondents(model: &Parameters, block: &Block, weights: &[f64], work: &mut Work, sums: &mut Sums) {
    let Posteriors { means, second_moments, .. } = &work.posteriors;
    for (respondent, &weight) in weights.iter().enumerate() {
        for (weighted, &mean) in work.rows.at_mut(respondent).iter_mut().zip(means.at(respondent)) {
            *weighted = mean * weight as f32;
        }
        for (sum, &moment) in sums.factor_squares.iter_mut().zip(second_moments.row(respondent)) {
            *sum += f64::from(moment);
        }
        let predictors = model.regressors.values.column(block.rows.start + respondent);
        let columns = sums.predictors_by_factors.as_mut_slice().chunks_exact_mut(predictors.len());
        for (column, &factor) in columns.zip(work.rows.row(respondent)) {
            column.iter_mut().zip(predictors.as_slice()).for_each(|(sum, value)| *sum += f64::from(factor) * value);
        }
    }
}

/// Adds to the sums about the items and their edges.
#[multiversion(targets("x86_64+avx2"))]
fn add_answers(model: &Parameters, block: &Block, weights: &[f64], work: &mut Work, sums: &mut Sums) {
    work.products.add_by_item(block, &work.precisions, &work.posteriors.second_moments, &mut sums.curvature);
    work.products.add_by_item(block, &work.pulls, &work.rows, &mut sums.pull);
    with_width(
        work.rows.width,
        #[inline(always)]
        |width: usize| {
            for ((span, &weight), mean) in block.spans().zip(weights).zip(work.rows.values.chunks_exact(width)) {
                for (place, cell) in span.clone().zip(&block.cells[span]) {
                    let Answers { gradients, curvatures, .. } = &work.answers[place / LANES];
                    let edge = model.first_edge[cell.item as usize] + cell.category as usize;
                    let category = &mut sums.categories[edge];
                    let cross = &mut sums.cross.values[edge * width..][..2 * width];
                    category.count += weight;
                    for side in 0..2 {
                        let curvature = curvatures[side].0[place % LANES];
                        category.gradients[side] += weight * f64::from(gradients[side].0[place % LANES]);
                        category.curvatures[side] += weight * f64::from(curvature);
                        add_scaled(&mut cross[side * width..][..width], curvature, mean);
                    }
                }
            }
        },
    )
}
