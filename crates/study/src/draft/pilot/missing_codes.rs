//! Which of a column's numbers stand for no answer.

use crate::draft::vocabulary;
use crate::table::words::{self, is_conventional_gap};
use crate::table::{Column, Level};
use std::ops::RangeInclusive;

/// A file uses no more codes than this for the kinds of no answer at one end of a scale.
const MAX_MARKS: usize = 4;
/// Above a short scale, 7, 8 and 9 are the usual marks.
const SHORT_MARKS: RangeInclusive<f64> = 7.0..=9.0;
/// The least of 97, 98 and 99, which may mark no answer on a scale to 100.
const LOWEST_HEAP: f64 = 97.0;
const AGES: RangeInclusive<f64> = 0.0..=120.0;
const BIRTH_YEARS: RangeInclusive<f64> = 1900.0..=2100.0;

#[derive(Debug, Clone, Copy)]
pub(super) struct Count {
    pub code: f64,
    pub rows: usize,
}

/// Each code that occurs, in rising order.
#[derive(Debug, Clone, Default)]
pub(super) struct Tally(pub Vec<Count>);

impl Tally {
    pub fn of(column: &Column) -> Self {
        Self::new(column.answers().filter_map(|level| Some(Count { code: level.code()?, rows: level.count })))
    }

    fn new(counts: impl Iterator<Item = Count>) -> Self {
        let mut counts: Vec<_> = counts.collect();
        counts.sort_by(|a, b| a.code.total_cmp(&b.code));
        let merged = |same: &[Count]| Count { code: same[0].code, rows: rows_in(same) };
        Self(counts.chunk_by(|a, b| a.code == b.code).map(merged).collect())
    }

    pub fn codes(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map(|count| count.code)
    }

    pub fn low(&self) -> f64 {
        self.0.first().map_or(0.0, |count| count.code)
    }

    pub fn high(&self) -> f64 {
        self.0.last().map_or(0.0, |count| count.code)
    }

    pub fn rows(&self) -> usize {
        rows_in(&self.0)
    }

    pub fn rows_with(&self, code: f64) -> usize {
        self.0.iter().find(|count| count.code == code).map_or(0, |count| count.rows)
    }

    pub fn is_whole(&self) -> bool {
        self.codes().all(|code| code.fract() == 0.0)
    }

    /// Leaves the tally as it is if nothing would remain.
    pub fn remove(&mut self, codes: &[f64]) {
        if self.codes().any(|code| !codes.contains(&code)) {
            self.0.retain(|count| !codes.contains(&count.code));
        }
    }
}

fn rows_in(counts: &[Count]) -> usize {
    counts.iter().map(|count| count.rows).sum()
}

/// A code for no answer, among words.
pub(super) fn is_gap(level: &Level) -> bool {
    level.number.is_some_and(|code| is_conventional_gap(code) || code <= -SHORT_MARKS.start())
}

/// The codes at one end of a tally, and the rest.
struct Cut<'a> {
    outer: &'a [Count],
    kept: &'a [Count],
    /// The distance between the two.
    gap: f64,
    low: f64,
    high: f64,
}

impl<'a> Cut<'a> {
    fn new(counts: &'a [Count], outer_count: usize, is_top: bool) -> Self {
        let split = if is_top { counts.len() - outer_count } else { outer_count };
        let (below, above) = counts.split_at(split);
        let outer = if is_top { above } else { below };
        let kept = if is_top { below } else { above };
        Self {
            outer,
            kept,
            gap: above[0].code - below[split - 1].code,
            low: kept[0].code,
            high: kept[kept.len() - 1].code,
        }
    }

    fn all_outer(&self, is_so: impl Fn(f64) -> bool) -> bool {
        self.outer.iter().all(|count| is_so(count.code))
    }

    fn width(&self) -> f64 {
        self.high - self.low
    }

    /// `widest` is the highest point of any unbroken scale in the table.
    fn marks_no_answer(&self, widest: f64) -> bool {
        let is_top = self.outer[0].code > self.high;
        if self.all_outer(is_conventional_gap) {
            return self.gap > self.width() || if is_top { self.is_heap() } else { self.low >= 0.0 };
        }
        let is_whole = self.kept.iter().all(|count| count.code.fract() == 0.0);
        is_whole
            && if is_top { self.is_above_short_scale(widest) || self.is_far_and_rare() } else { self.is_below_scale() }
    }

    /// Several people on 99 with nobody near it, or 999 above a scale to 100.
    fn is_heap(&self) -> bool {
        let first = self.outer[0].code;
        let is_piled = self.outer.iter().any(|count| count.rows >= 3);
        (first >= LOWEST_HEAP && is_piled && 8.0 * self.gap > self.width()) || (first > 900.0 && self.high <= 100.0)
    }

    /// 8 or 9, after the widest gap in a short scale.
    fn is_above_short_scale(&self, widest: f64) -> bool {
        let first = self.outer[0];
        // In a small pilot, 9 may be a true point of another column's longer scale.
        let is_sure = (rows_in(self.kept) + rows_in(self.outer) >= 100 && first.rows >= 3) || widest < first.code;
        let is_widest_gap =
            self.kept.windows(2).all(|pair| pair[0].code < 0.0 || pair[1].code - pair[0].code < self.gap);
        let are_marks = self.all_outer(|code| SHORT_MARKS.contains(&code) || is_conventional_gap(code));
        let reaches_eight = self.outer[self.outer.len() - 1].code > *SHORT_MARKS.start();
        is_sure
            && is_widest_gap
            && are_marks
            && reaches_eight
            && self.high <= *SHORT_MARKS.start()
            && self.kept.len() > 1
    }

    /// Three times the scale's length beyond it, and under a fifth of the answers.
    fn is_far_and_rare(&self) -> bool {
        self.gap > 3.0 * self.width().max(4.0) && 4 * rows_in(self.outer) < rows_in(self.kept)
    }

    /// Negative codes under a scale that they do not mirror.
    fn is_below_scale(&self) -> bool {
        let lowest = self.outer[0].code;
        if self.low == -self.high && self.high > 0.0 {
            return self.gap >= 3.0 && self.all_outer(|code| SHORT_MARKS.contains(&-code));
        }
        // With no gap, -1 to 3 may be a scale, but -1 to 10 is none.
        let stands_apart = self.gap >= 2.0 || self.high > 5.0;
        self.all_outer(|code| code < 0.0)
            && self.low >= 0.0
            && self.kept.len() > 1
            && lowest != -self.high
            && stands_apart
    }
}

/// The codes that lie so far from the rest that they must mean no answer.
fn outlying(tally: &Tally, widest: f64) -> Vec<f64> {
    let mut counts = &tally.0[..];
    let mut missing = Vec::new();
    // Once -99 is gone, the scale is short enough for a 9 to stand out, so the top is tried twice.
    for is_top in [true, false, true] {
        let mut cuts = (1..counts.len().min(MAX_MARKS + 1)).rev().map(|count| Cut::new(counts, count, is_top));
        if let Some(cut) = cuts.find(|cut| cut.marks_no_answer(widest)) {
            missing.extend(cut.outer.iter().map(|count| count.code));
            counts = cut.kept;
        }
    }
    missing
}

/// As `outlying`, but a code with a label stays unless the labels show a gap as well.
pub(super) fn of(column: &Column, tally: &Tally, widest: f64) -> Vec<f64> {
    let labels: Vec<_> = column.labels.iter().filter(|(_, label)| !words::means_missing(label)).collect();
    let mut missing = outlying(tally, widest);
    let is_fully_labelled = tally.codes().all(|code| column.label(code).is_some() || missing.contains(&code));
    missing.retain(|&code| column.label(code).is_none());
    let texts: Vec<_> = labels.iter().map(|(_, label)| label.as_str()).collect();
    if is_fully_labelled && vocabulary::known_scale(&texts).is_none() {
        let labelled = Tally::new(labels.iter().map(|&&(code, _)| Count { code, rows: 1 }));
        // "Other" is often coded 97, and is an answer like the rest.
        let is_catch_all = |code: &f64| {
            column.label(*code).is_some_and(|label| vocabulary::is_other(label) || vocabulary::is_none_of_these(label))
        };
        missing.extend(outlying(&labelled, 0.0).into_iter().filter(|code| !is_catch_all(code)));
    }
    missing
}

/// Some tools write 0 or -1 for a skip on a scale from 1. A true scale from 0 thins out towards it gradually, so
/// a sudden drop from the ones to the zeros gives them away. `battery` holds columns that end at the same point.
pub(super) fn has_zeros_for_skips(battery: &[&Tally]) -> bool {
    /// Skips are rarer than this.
    const MAX_SHARE: f64 = 0.03;
    /// With fewer ones than this, the drop may be chance.
    const MIN_ONES: f64 = 30.0;
    /// A bell curve's tail steepens by much less than this from one point to the next.
    const MIN_STEEPENING: f64 = 5.0;
    let sum = |rows: &dyn Fn(&Tally) -> usize| battery.iter().map(|tally| rows(tally)).sum::<usize>() as f64;
    let below_one = sum(&|tally| tally.0.iter().filter(|count| count.code < 1.0).map(|count| count.rows).sum());
    let zeros = sum(&|tally| tally.rows_with(0.0));
    let ones = sum(&|tally| tally.rows_with(1.0));
    let twos = sum(&|tally| tally.rows_with(2.0));
    let is_short_scale = battery.iter().all(|tally| tally.low() >= -2.0 && (4.0..=7.0).contains(&tally.high()));
    let fall_to_ones = (ones / twos.max(1.0)).min(1.0);
    is_short_scale
        && ones >= MIN_ONES
        && below_one < MAX_SHARE * sum(&Tally::rows)
        && MIN_STEEPENING * zeros / ones < fall_to_ones
}

pub(super) struct Ages {
    pub possible: RangeInclusive<f64>,
    pub missing: Vec<f64>,
}

/// Takes a column for ages or for years of birth, whichever most of it is. None if it holds the codes of bands.
pub(super) fn ages(column: &Column) -> Option<Ages> {
    /// Codes of age bands go no higher.
    const MAX_BAND_CODE: f64 = 9.0;
    let mut tally = Tally::of(column);
    let rows_within = |range: &RangeInclusive<f64>| {
        tally.0.iter().filter(|count| range.contains(&count.code)).map(|count| count.rows).sum::<usize>()
    };
    let possible = if rows_within(&BIRTH_YEARS) > rows_within(&AGES) { BIRTH_YEARS } else { AGES };
    let mut missing: Vec<_> = tally.codes().filter(|code| !possible.contains(code)).collect();
    tally.remove(&missing);
    missing.extend(outlying(&tally, 0.0).into_iter().filter(|&code| code >= LOWEST_HEAP && is_conventional_gap(code)));
    tally.remove(&missing);
    (tally.high() > MAX_BAND_CODE && possible.contains(&tally.high())).then_some(Ages { possible, missing })
}
