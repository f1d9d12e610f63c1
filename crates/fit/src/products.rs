//! Sums over the answers of a block of respondents. Think of one number for each answer as a table `X`, with a row
//! for each respondent, a column for each item, and zeros for blanks. Most of a fit's time goes on products with it.
//!
//! A table that is mostly filled goes to the library's matrix product. Any other is walked answer by answer.

use crate::cells::Block;
use crate::lanes::{LANES, Lanes, Rows, ZERO, add_scaled, flat, flat_mut};
use multiversion::multiversion;
use nalgebra::{DMatrixView, DMatrixViewMut, Dyn};

/// The matrix product is quicker from this share of answers.
const DENSE_SHARE: f64 = 0.4;

/// Space for `X` with its blanks, which the next block reuses.
#[derive(Default)]
pub(crate) struct Products {
    table: Vec<f32>,
}

impl Products {
    /// `X · of_items`: each respondent's sum of their answers' `factors` times the items' rows.
    pub fn by_respondent(&mut self, block: &Block, factors: &[Lanes], of_items: &Rows, sums: &mut Rows) {
        if !is_dense(block) {
            return walk_by_respondent(block, flat(factors), of_items, sums);
        }
        self.fill(block, flat(factors));
        let table = DMatrixView::from_slice(&self.table, block.items, block.len());
        columns_mut(sums, block.len()).gemm(1.0, &columns(of_items, block.items), &table, 0.0);
    }

    /// Adds `Xᵀ · of_respondents` to the items' `sums`.
    pub fn add_by_item(&mut self, block: &Block, factors: &[Lanes], of_respondents: &Rows, sums: &mut Rows) {
        if !is_dense(block) {
            return walk_by_item(block, flat(factors), of_respondents, sums);
        }
        self.fill(block, flat(factors));
        let table = row_major(&self.table, block.len(), block.items);
        columns_mut(sums, block.items).gemm(1.0, &columns(of_respondents, block.len()), &table, 1.0);
    }

    /// For each answer, the dot product of its item's row and its respondent's.
    pub fn dots(&mut self, block: &Block, of_items: &Rows, of_respondents: &Rows, dots: &mut [Lanes]) {
        let dots = flat_mut(dots);
        if !is_dense(block) {
            return walk_dots(block, of_items, of_respondents, dots);
        }
        self.table.resize(block.items * block.len(), 0.0);
        let items = row_major(flat(&of_items.values), block.items, of_items.width * LANES);
        let mut table = DMatrixViewMut::from_slice(&mut self.table, block.items, block.len());
        table.gemm(1.0, &items, &columns(of_respondents, block.len()), 0.0);
        for (span, row) in block.spans().zip(self.table.chunks_exact(block.items)) {
            for (dot, cell) in dots[span.clone()].iter_mut().zip(&block.cells[span]) {
                *dot = row[cell.item as usize];
            }
        }
    }

    fn fill(&mut self, block: &Block, factors: &[f32]) {
        self.table.resize(block.items * block.len(), 0.0);
        for (span, row) in block.spans().zip(self.table.chunks_exact_mut(block.items)) {
            if span.len() == row.len() {
                row.copy_from_slice(&factors[span]);
                continue;
            }
            row.fill(0.0);
            for (&factor, cell) in factors[span.clone()].iter().zip(&block.cells[span]) {
                row[cell.item as usize] = factor;
            }
        }
    }
}

fn is_dense(block: &Block) -> bool {
    let is_large = block.len().min(block.items) >= LANES;
    is_large && block.cells.len() as f64 >= DENSE_SHARE * (block.len() * block.items) as f64
}

/// The first `count` rows, as the columns of a matrix.
fn columns(rows: &Rows, count: usize) -> DMatrixView<'_, f32> {
    DMatrixView::from_slice(flat(&rows.values), rows.width * LANES, count)
}

fn columns_mut(rows: &mut Rows, count: usize) -> DMatrixViewMut<'_, f32> {
    DMatrixViewMut::from_slice(flat_mut(&mut rows.values), rows.width * LANES, count)
}

fn row_major(values: &[f32], rows: usize, columns: usize) -> DMatrixView<'_, f32, Dyn, Dyn> {
    DMatrixView::from_slice_with_strides(values, rows, columns, columns, 1)
}

/// Calls a kernel with the rows' width as a constant if it is small, since a short loop costs more than its work.
#[inline(always)]
pub(crate) fn with_width(width: usize, mut kernel: impl FnMut(usize)) {
    match width {
        1 => kernel(1),
        2 => kernel(2),
        _ => kernel(width),
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn walk_by_respondent(block: &Block, factors: &[f32], of_items: &Rows, sums: &mut Rows) {
    for (respondent, span) in block.spans().enumerate() {
        let answers = || block.cells[span.clone()].iter().zip(&factors[span.clone()]);
        // A few sums at a time stay in registers.
        let (strips, rest) = sums.at_mut(respondent).as_chunks_mut::<4>();
        for (place, strip) in strips.iter_mut().enumerate() {
            let mut sum = [ZERO; 4];
            for (cell, &factor) in answers() {
                add_scaled(&mut sum, factor, &of_items.values[cell.item as usize * of_items.width + 4 * place..][..4]);
            }
            *strip = sum;
        }
        for (place, target) in (4 * strips.len()..).zip(rest) {
            let mut sum = ZERO;
            for (cell, &factor) in answers() {
                sum += of_items.values[cell.item as usize * of_items.width + place] * factor;
            }
            *target = sum;
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn walk_by_item(block: &Block, factors: &[f32], of_respondents: &Rows, sums: &mut Rows) {
    with_width(
        sums.width,
        #[inline(always)]
        |width: usize| {
            for (span, row) in block.spans().zip(of_respondents.values.chunks_exact(width)) {
                for (cell, &factor) in block.cells[span.clone()].iter().zip(&factors[span]) {
                    add_scaled(&mut sums.values[cell.item as usize * width..][..width], factor, row);
                }
            }
        },
    )
}

#[multiversion(targets("x86_64+avx2"))]
fn walk_dots(block: &Block, of_items: &Rows, of_respondents: &Rows, dots: &mut [f32]) {
    with_width(
        of_items.width,
        #[inline(always)]
        |width: usize| {
            for (span, row) in block.spans().zip(of_respondents.values.chunks_exact(width)) {
                for (cell, dot) in block.cells[span.clone()].iter().zip(&mut dots[span]) {
                    let mut sum = ZERO;
                    for (&left, &right) in of_items.values[cell.item as usize * width..][..width].iter().zip(row) {
                        sum += left * right;
                    }
                    *dot = sum.sum();
                }
            }
        },
    )
}
