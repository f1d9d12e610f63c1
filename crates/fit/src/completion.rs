//! The first paper's fits, which complete the table as `people × questionsᵀ`: SoftImpute, and least squares
//! with a Frobenius penalty. The people's mean and covariance become the prior.

use crate::cells::{BLOCK_ROWS, Cell, Cells};
use crate::lanes::{Rows, flat_mut, zeros};
use crate::products::Products;
use crate::regressors::Regressors;
use crate::rotation::principal_axes;
use crate::solution::{Convergence, Progress, Solution};
use crate::start::components;
use askfew_engine::{Item, Likelihood, Model, Prior, stream};
use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rayon::prelude::*;

/// The search tries this many penalties, from a fifth of the largest singular value down to a hundredth of that.
const PENALTIES: usize = 8;
const FIRST_PENALTY: f64 = 0.2;
const PENALTY_RANGE: f64 = 0.01;
const VALIDATION_SHARE: f64 = 0.2;
const POWER_STEPS: usize = 30;
const MAX_ITERATIONS: usize = 500;
const TOLERANCE: f64 = 1e-4;
/// The power method crawls if the last factor is hardly stronger than the next, so SoftImpute tracks some more.
const SPARE_FACTORS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Penalty {
    /// As in SoftImpute.
    Nuclear,
    Frobenius,
}

#[derive(Clone, Copy)]
pub struct Completion<'a> {
    pub kind: Penalty,
    pub rank: usize,
    /// One noise variance for every question, in place of each one's own.
    pub noise: Option<f64>,
    pub seed: u64,
    pub progress: Progress<'a>,
}

/// A column for each person, and one for each question. Any rows past the rank are spare, and zero for the people.
struct Factors {
    rank: usize,
    people: DMatrix<f64>,
    questions: DMatrix<f64>,
}

impl Factors {
    fn residual(&self, row: usize, cell: &Cell) -> f64 {
        let rank = self.people.nrows();
        let person = &self.people.as_slice()[row * rank..][..rank];
        let question = &self.questions.as_slice()[cell.item as usize * rank..];
        f64::from(cell.value) - person.iter().zip(question).map(|(a, b)| a * b).sum::<f64>()
    }

    /// One step of the power method on the filled-in table, with its singular values shrunk by `penalty`.
    /// The questions stay orthonormal, and the table is never formed.
    fn soft_impute(&self, cells: &Cells, penalty: f64) -> Self {
        let size = self.people.nrows();
        let mut questions = Rows::new(cells.margins.len(), size);
        self.questions.column_iter().enumerate().for_each(|(item, column)| questions.set(item, column.iter().copied()));
        let part = |run: std::ops::Range<usize>| {
            let mut products = Products::default();
            let mut people = Rows::new(BLOCK_ROWS, size);
            let mut changes = people.clone();
            let mut scores = Vec::new();
            let mut cross = Rows::new(cells.margins.len(), size);
            for block in cells.blocks(run) {
                for (respondent, person) in self.people.columns_range(block.rows.clone()).column_iter().enumerate() {
                    people.set(respondent, person.iter().copied());
                }
                let mut residuals = zeros(block.cells.len());
                products.dots(&block, &questions, &people, &mut residuals);
                for (residual, cell) in flat_mut(&mut residuals).iter_mut().zip(block.cells) {
                    *residual = cell.value - *residual;
                }
                products.by_respondent(&block, &residuals, &questions, &mut changes);
                people.values.iter_mut().zip(&changes.values).for_each(|(score, &change)| *score += change);
                products.add_by_item(&block, &residuals, &people, &mut cross);
                for respondent in 0..block.len() {
                    scores.extend(people.row(respondent)[..size].iter().map(|&score| f64::from(score)));
                }
            }
            (scores, DMatrix::from_fn(size, cells.margins.len(), |factor, item| f64::from(cross.row(item)[factor])))
        };
        let (scores, crosses): (Vec<_>, Vec<_>) = cells.runs().into_par_iter().map(part).unzip();
        let scores = DMatrix::from_vec(size, cells.len(), scores.concat());
        let cross = crosses.into_iter().sum::<DMatrix<f64>>() + &scores * self.people.transpose() * &self.questions;

        let (mut axes, squares) = principal_axes(&scores * scores.transpose());
        // This QR keeps each direction's sign.
        let questions = (cross.transpose() * &axes).qr().q().transpose();
        for (factor, (mut axis, square)) in axes.column_iter_mut().zip(squares).enumerate() {
            axis *= if factor < self.rank { (1.0 - penalty / square.max(1e-18).sqrt()).max(0.0) } else { 0.0 };
        }
        Self { rank: self.rank, people: axes.transpose() * scores, questions }
    }

    /// One round of alternating ridge regressions.
    fn alternate(&self, cells: &Cells, penalty: f64) -> Self {
        let rank = self.rank;
        let empty = (DMatrix::identity(rank, rank) * penalty, DVector::zeros(rank));
        let solve = |(gram, cross): (DMatrix<f64>, DVector<f64>)| {
            gram.cholesky().map_or_else(|| &cross * 0.0, |gram| gram.solve(&cross))
        };
        let add = |(gram, cross): &mut (DMatrix<f64>, DVector<f64>), other: nalgebra::DVectorView<f64>, cell: &Cell| {
            gram.syger(1.0, &other, &other, 1.0);
            cross.axpy(cell.value.into(), &other, 1.0);
        };
        let person = |row| {
            let mut sums = empty.clone();
            cells.row(row).iter().for_each(|cell| add(&mut sums, self.questions.column(cell.item as usize), cell));
            solve(sums)
        };
        let people = DMatrix::from_columns(&(0..cells.len()).into_par_iter().map(person).collect::<Vec<_>>());
        let mut sums = vec![empty.clone(); cells.margins.len()];
        for row in 0..cells.len() {
            cells.row(row).iter().for_each(|cell| add(&mut sums[cell.item as usize], people.column(row), cell));
        }
        Self { rank, people, questions: DMatrix::from_columns(&sums.into_iter().map(solve).collect::<Vec<_>>()) }
    }

    /// The Frobenius inner product of two completed tables.
    fn inner_product(&self, other: &Self) -> f64 {
        (&self.people * other.people.transpose()).dot(&(&self.questions * other.questions.transpose()))
    }

    fn converge(&mut self, cells: &Cells, kind: Penalty, penalty: f64) -> Option<usize> {
        (1..=MAX_ITERATIONS).find(|_| {
            let next = if kind == Penalty::Nuclear {
                self.soft_impute(cells, penalty)
            } else {
                self.alternate(cells, penalty)
            };
            let before = std::mem::replace(self, next);
            let size = self.inner_product(self);
            size + before.inner_product(&before) - 2.0 * self.inner_product(&before) <= TOLERANCE * TOLERANCE * size
        })
    }
}

pub fn complete(mut items: Vec<Item>, cells: &Cells, regressors: &Regressors, settings: Completion) -> Solution {
    let Completion { kind, rank, noise, seed, progress } = settings;
    let (training, held) = hold_out(cells, seed);
    let spare = if kind == Penalty::Nuclear { SPARE_FACTORS } else { 0 };
    let size = items.len().min(rank + spare);
    let (vectors, values) = components(cells, size, seed, POWER_STEPS, |cell| cell.value.into());
    let fresh = || Factors { rank, people: DMatrix::zeros(size, cells.len()), questions: vectors.transpose() };
    // Each penalty's fit starts where the last ended.
    let mut factors = fresh();
    let mut least_error = f64::INFINITY;
    let mut best_penalty = 0.0;
    for step in 0..PENALTIES {
        let penalty =
            values[0].max(1e-9).sqrt() * FIRST_PENALTY * PENALTY_RANGE.powf(step as f64 / (PENALTIES - 1) as f64);
        factors.converge(&training, kind, penalty);
        let error: f64 = held.iter().map(|(row, cell)| factors.residual(*row, cell).abs()).sum();
        if error < least_error {
            least_error = error;
            best_penalty = penalty;
        }
        if kind == Penalty::Frobenius && factors.questions.clone().rank(1e-3) < rank {
            // Alternating steps cannot revive a factor that a heavier penalty emptied.
            factors = fresh();
        }
        progress((step + 1) as f64 / (PENALTIES + 1) as f64);
    }
    let mut factors = fresh();
    let iterations = factors.converge(cells, kind, best_penalty);
    factors.people = factors.people.rows(0, rank).into();
    factors.questions = factors.questions.rows(0, rank).into();

    let mut squares = vec![0.0; items.len()];
    (0..cells.len()).for_each(|row| {
        cells.row(row).iter().for_each(|cell| squares[cell.item as usize] += factors.residual(row, cell).powi(2))
    });
    let rotation = principal_axes(&factors.people * factors.people.transpose()).0.transpose();
    for (((item, loadings), squares), margin) in
        items.iter_mut().zip((&rotation * factors.questions).column_iter()).zip(squares).zip(&cells.margins)
    {
        item.loadings = loadings.iter().copied().collect();
        item.likelihood = Likelihood::Gaussian {
            intercept: 0.0,
            noise: noise.unwrap_or(((squares + 1.0) / (margin.count + 1.0)).max(1e-3)),
        };
    }
    let (prior, shifts) = empirical_prior(&(rotation * factors.people), regressors);
    let convergence = Convergence { iterations: iterations.unwrap_or(MAX_ITERATIONS), converged: iterations.is_some() };
    Solution { model: Model { prior, items, covariates: Vec::new() }, shifts, convergence }
}

fn empirical_prior(people: &DMatrix<f64>, regressors: &Regressors) -> (Prior, DMatrix<f64>) {
    let values = &regressors.values;
    let mut penalties = regressors.first_penalties();
    // The regression's shrinkage expects factors of unit variance.
    let spreads = people.column_variance().map(|variance| variance.sqrt().max(1e-6));
    let gram = values * values.transpose();
    let cross = values * people.transpose() * DMatrix::from_diagonal(&spreads.map(f64::recip));
    // Each regression brings the penalties nearer to where they settle.
    for _ in 0..20 {
        regressors.regress(&gram, &cross, &mut penalties);
    }
    let shifts = regressors.regress(&gram, &cross, &mut penalties) * DMatrix::from_diagonal(&spreads);
    let residuals = people - shifts.transpose() * values;
    let covariance = &residuals * residuals.transpose() / (people.ncols() - 1) as f64
        + DMatrix::identity(people.nrows(), people.nrows()) * 1e-9;
    let covariance = covariance.row_iter().map(|row| row.iter().copied().collect()).collect();
    (Prior { mean: shifts.row(0).iter().copied().collect(), covariance }, shifts)
}

/// The cells to train on, and the others with their rows. Every row keeps at least one.
fn hold_out(cells: &Cells, seed: u64) -> (Cells, Vec<(usize, Cell)>) {
    let mut training = Cells { starts: vec![0], cells: Vec::new(), ..cells.clone() };
    let mut held = Vec::new();
    let mut random = stream(seed, 1);
    for row in 0..cells.len() {
        for (place, &cell) in cells.row(row).iter().enumerate() {
            let last_chance = place + 1 == cells.row(row).len() && training.cells.len() == training.starts[row];
            if random.random_bool(VALIDATION_SHARE) && !last_chance {
                held.push((row, cell))
            } else {
                training.cells.push(cell)
            }
        }
        training.starts.push(training.cells.len());
    }
    (training, held)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{cells, items};

    #[test]
    fn soft_impute_ends_at_a_fixed_point_of_the_shrunken_svd() {
        let mut random = stream(4, 0);
        let cells = cells(&items(20, 1, &mut random), 200, 0.8, &mut random);
        let (vectors, _) = components(&cells, 3 + SPARE_FACTORS, 1, POWER_STEPS, |cell| cell.value.into());
        let people = DMatrix::zeros(vectors.ncols(), cells.len());
        let mut factors = Factors { rank: 3, people, questions: vectors.transpose() };
        assert!(factors.converge(&cells, Penalty::Nuclear, 4.0).is_some());

        let completed = factors.people.transpose() * &factors.questions;
        let mut filled = completed.clone();
        for row in 0..cells.len() {
            cells.row(row).iter().for_each(|cell| filled[(row, cell.item.into())] = cell.value.into());
        }
        let mut parts = filled.svd(true, true);
        for (factor, value) in parts.singular_values.iter_mut().enumerate() {
            *value = if factor < 3 { *value - 4.0 } else { 0.0 };
        }
        assert!((parts.recompose().unwrap() - &completed).norm() < 2e-3 * completed.norm());
    }
}
