//! A sample's answers, laid out for fitting.

use askfew_engine::{Item, Likelihood};
use std::ops::Range;

/// Work is split into at most this many runs of rows, whatever the number of threads, so that sums are
/// always added in the same order.
const MAX_RUNS: usize = 16;
const MIN_RUN_CELLS: usize = 4096;
/// Each run has sums of its own, which take about as long to clear and add as ten rows do to fill.
const MIN_RUN_ROWS: usize = 400;
/// Rows enough for a matrix product to reach its speed, and few enough to stay in the cache.
pub(crate) const BLOCK_ROWS: usize = 128;

/// One answer.
#[derive(Debug, Clone, Copy)]
pub struct Cell {
    pub item: u16,
    pub category: u16,
    /// On [-1, 1].
    pub value: f32,
}

/// The answers to one question, on [-1, 1].
#[derive(Debug, Clone, Default)]
pub struct Margin {
    pub count: f64,
    pub mean: f64,
    pub variance: f64,
    pub categories: Vec<f64>,
}

/// A sample's answers without its blanks and empty rows.
#[derive(Debug, Clone)]
pub struct Cells {
    /// Each row's place in the sample.
    pub rows: Vec<usize>,
    pub starts: Vec<usize>,
    pub cells: Vec<Cell>,
    pub margins: Vec<Margin>,
}

/// Neighbouring rows that are worked on together.
#[derive(Clone)]
pub(crate) struct Block<'a> {
    pub rows: Range<usize>,
    /// The rows' answers, each row's in the order of the items.
    pub cells: &'a [Cell],
    pub items: usize,
    starts: &'a [usize],
}

impl Block<'_> {
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Each row's places in `cells`.
    #[inline(always)]
    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.starts.array_windows().map(|[start, end]| start - self.starts[0]..end - self.starts[0])
    }
}

impl Cells {
    /// Each of `rows` is a place in the sample with its answers: items in rising order, and their codes.
    pub fn new(items: &[Item], rows: impl Iterator<Item = (usize, impl Iterator<Item = (usize, f64)>)>) -> Self {
        let margin = |item: &Item| Margin { categories: vec![0.0; item.codes.len()], ..Margin::default() };
        let mut this =
            Self { rows: Vec::new(), starts: vec![0], cells: Vec::new(), margins: items.iter().map(margin).collect() };
        for (row, answers) in rows {
            for (index, code) in answers {
                let item = &items[index];
                let margin = &mut this.margins[index];
                let category =
                    if matches!(item.likelihood, Likelihood::Ordinal { .. }) { item.category(code) } else { 0 };
                let value = item.scaled(code);
                margin.count += 1.0;
                margin.mean += value;
                margin.variance += value * value;
                margin.categories[category] += 1.0;
                this.cells.push(Cell { item: index as u16, category: category as u16, value: value as f32 });
            }
            this.rows.push(row);
            this.starts.push(this.cells.len());
        }
        for margin in &mut this.margins {
            margin.mean /= margin.count.max(1.0);
            margin.variance = (margin.variance / margin.count.max(1.0) - margin.mean * margin.mean).max(0.0);
        }
        this
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn row(&self, row: usize) -> &[Cell] {
        &self.cells[self.starts[row]..self.starts[row + 1]]
    }

    /// Runs of rows with about the same number of answers.
    pub(crate) fn runs(&self) -> Vec<Range<usize>> {
        let most = (self.cells.len() / MIN_RUN_CELLS).min(self.len() / MIN_RUN_ROWS).clamp(1, MAX_RUNS);
        // A power of two keeps the usual numbers of cores equally busy.
        let count = 1 << most.ilog2();
        let edge = |run: usize| self.starts.partition_point(|&start| start < self.cells.len() * run / count);
        let end = |run: usize| if run + 1 == count { self.len() } else { edge(run + 1) };
        (0..count).map(|run| edge(run)..end(run)).collect()
    }

    /// A run's rows in blocks.
    pub(crate) fn blocks(&self, run: Range<usize>) -> Vec<Block<'_>> {
        let block = |first: usize| {
            let end = run.end.min(first + BLOCK_ROWS);
            let cells = &self.cells[self.starts[first]..self.starts[end]];
            Block { rows: first..end, cells, items: self.margins.len(), starts: &self.starts[first..=end] }
        };
        run.clone().step_by(BLOCK_ROWS).map(block).collect()
    }
}
