//! Where the fit starts: principal components, or the model that collected the answers.

use crate::cells::{BLOCK_ROWS, Block, Cell, Cells};
use crate::lanes::{Lanes, Rows, flat_mut, zeros};
use crate::products::Products;
use askfew_engine::{Effect, Item, Likelihood, Model, stream};
use nalgebra::DMatrix;
use rand::RngExt;
use rayon::prelude::*;

const POWER_STEPS: usize = 6;
/// Rows enough for a start.
const MAX_ROWS: usize = 4000;
const BLOCKS_A_TASK: usize = 4;
/// Principal components count each question's unique variance as shared. About this much of an eigenvalue is that.
const UNIQUE_VARIANCE: f64 = 0.6;
/// No question starts with more of its variance explained, and no factor with a smaller eigenvalue.
const MAX_COMMUNALITY: f64 = 0.8;
const MIN_EIGENVALUE: f64 = 0.1;
/// The standard deviation of the logistic distribution.
const LOGISTIC_SD: f64 = 1.8;
/// At a refit, the factors that the previous model lacks start at this share of their principal components.
const NEW_FACTOR_SHARE: f64 = 0.2;

/// The leading eigenvectors (as columns) and eigenvalues of `XᵀX`, where `value` gives each cell's entry in `X`.
pub(crate) fn components(
    cells: &Cells,
    rank: usize,
    seed: u64,
    steps: usize,
    value: impl Fn(&Cell) -> f64 + Sync,
) -> (DMatrix<f64>, Vec<f64>) {
    let count = cells.margins.len();
    let width = (rank + 4).min(count);
    let stride = cells.len().div_ceil(MAX_ROWS);
    let blocks: Vec<_> = cells.blocks(0..cells.len()).into_iter().step_by(stride).collect();
    let share = blocks.iter().map(Block::len).sum::<usize>() as f64 / cells.len() as f64;
    let values_of = |block: &Block| {
        let mut values = zeros(block.cells.len());
        flat_mut(&mut values).iter_mut().zip(block.cells).for_each(|(target, cell)| *target = value(cell) as f32);
        values
    };
    let values: Vec<_> = blocks.par_iter().map(values_of).collect();
    let times_gram = |basis: &DMatrix<f64>| {
        let mut of_items = Rows::new(count, width);
        basis.row_iter().enumerate().for_each(|(item, row)| of_items.set(item, row.iter().copied()));
        let part = |(blocks, values): (&[Block], &[Vec<Lanes>])| {
            let mut products = Products::default();
            let mut scores = Rows::new(BLOCK_ROWS, width);
            let mut sums = Rows::new(count, width);
            for (block, values) in blocks.iter().zip(values) {
                products.by_respondent(block, values, &of_items, &mut scores);
                products.add_by_item(block, values, &scores, &mut sums);
            }
            DMatrix::from_fn(count, width, |item, axis| f64::from(sums.row(item)[axis]) / share)
        };
        let parts: Vec<_> = blocks.par_chunks(BLOCKS_A_TASK).zip(values.par_chunks(BLOCKS_A_TASK)).map(part).collect();
        parts.into_iter().sum::<DMatrix<f64>>()
    };
    let mut random = stream(seed, 0);
    let mut basis = DMatrix::from_fn(count, width, |_, _| random.random::<f64>() - 0.5);
    for _ in 0..steps {
        basis = times_gram(&basis).qr().q();
    }
    let (axes, values) = super::rotation::principal_axes(basis.transpose() * times_gram(&basis));
    ((basis * axes).columns(0, rank).into(), values[..rank].to_vec())
}

pub fn start(mut items: Vec<Item>, cells: &Cells, rank: usize, previous: Option<&Model>, seed: u64) -> Vec<Item> {
    let scales: Vec<_> = cells
        .margins
        .iter()
        .map(|margin| (margin.mean, 1.0 / (margin.count * margin.variance).max(1e-9).sqrt()))
        .collect();
    let (vectors, values) = components(cells, rank, seed, POWER_STEPS, |cell| {
        let (mean, scale) = scales[cell.item as usize];
        (f64::from(cell.value) - mean) * scale
    });
    let density = cells.cells.len() as f64 / (cells.len() * items.len()) as f64;
    for (index, (item, margin)) in items.iter_mut().zip(&cells.margins).enumerate() {
        let mut correlations: Vec<_> = (0..rank)
            .map(|f| vectors[(index, f)] * ((values[f] - UNIQUE_VARIANCE).max(MIN_EIGENVALUE) / density).sqrt())
            .collect();
        let communality: f64 = correlations.iter().map(|value| value * value).sum();
        correlations.iter_mut().for_each(|value| *value *= (MAX_COMMUNALITY / communality.max(MAX_COMMUNALITY)).sqrt());
        let uniqueness = 1.0 - communality.min(MAX_COMMUNALITY);
        let unit = match &mut item.likelihood {
            Likelihood::Ordinal { cutpoints } => {
                let total = margin.count + 0.5 * margin.categories.len() as f64;
                let mut below = 0.0;
                for (cutpoint, count) in cutpoints.iter_mut().zip(&margin.categories) {
                    below += count + 0.5;
                    *cutpoint = (below / (total - below)).ln() / uniqueness.sqrt();
                }
                LOGISTIC_SD / uniqueness.sqrt()
            }
            Likelihood::Gaussian { intercept, noise } => {
                *intercept = margin.mean;
                *noise = (margin.variance * uniqueness).max(1e-3);
                margin.variance.sqrt()
            }
        };
        item.loadings = correlations.iter().map(|value| value * unit).collect();
        if let Some(previous) = previous {
            inherit(item, previous);
        }
    }
    items
}

/// Margins and correlations are biased where earlier answers chose the questions, so they only seed the
/// factors that the previous model lacks.
fn inherit(item: &mut Item, previous: &Model) {
    let free = previous
        .covariates
        .iter()
        .filter_map(|covariate| if let Effect::Answer(item) = &covariate.effect { Some(item) } else { None });
    let same_kind =
        |other: &&Item| std::mem::discriminant(&other.likelihood) == std::mem::discriminant(&item.likelihood);
    let earlier = previous
        .items
        .iter()
        .chain(free)
        .filter(same_kind)
        .find(|other| other.id == item.id && other.codes == item.codes && other.link == item.link);
    item.loadings.iter_mut().for_each(|loading| *loading *= NEW_FACTOR_SHARE);
    if let Some(earlier) = earlier {
        let spreads = previous.prior.covariance.iter().enumerate().map(|(factor, row)| row[factor].sqrt());
        item.loadings
            .iter_mut()
            .zip(&earlier.loadings)
            .zip(spreads)
            .for_each(|((loading, earlier), spread)| *loading = earlier * spread);
        item.likelihood = earlier.likelihood.clone();
    }
}
