//! The engine's update for an ordinal answer, for eight answers at once. A fit averages over thousands of answers, so
//! three or four digits are enough, and those take a third of the nodes.

use crate::lanes::{LANES, Lanes, ONE, ZERO};
use askfew_engine::{Normal, tilt};
use std::sync::LazyLock;

/// A grid covers this many standard deviations on each side.
const REACH: f32 = 3.9;
const MIN_NODES: usize = 6;
const MAX_NODES: usize = 22;
/// For a belief of variance `v`, nodes lie at most `MAX_SPACING · √(v / (v + SPACING_VARIANCE))` apart. That follows
/// a narrow belief, and never steps over the logistic's slope.
const MAX_SPACING: f32 = 1.5;
const SPACING_VARIANCE: f32 = 1.2;
/// A wider belief, or an answer further from it, would overflow. Such answers are rare, and go to the engine.
const MAX_VARIANCE: f32 = 16.0;
const MAX_SURPRISE: f32 = 10.0;
/// A cutpoint this far away might as well be infinite.
const FAR: f32 = 22.0;

/// Evenly spaced nodes, with the normal density at each.
pub(crate) struct Grid {
    /// In standard deviations.
    spacing: f32,
    weights: Vec<f32>,
    /// The largest variance that it is fine enough for.
    max_variance: f32,
}

/// From the coarsest to the finest.
pub(crate) static GRIDS: LazyLock<Vec<Grid>> = LazyLock::new(|| (MIN_NODES..=MAX_NODES).map(Grid::new).collect());

impl Grid {
    fn new(nodes: usize) -> Self {
        let spacing = 2.0 * REACH / nodes as f32;
        let weight = |node: usize| (-0.5 * ((node as f32 + 0.5) * spacing - REACH).powi(2)).exp();
        let max_variance = (MAX_SPACING / spacing).powi(2) - SPACING_VARIANCE;
        Self { spacing, weights: (0..nodes).map(weight).collect(), max_variance }
    }
}

/// Beliefs about `η`, and the cutpoints that the answers lie between.
#[derive(Clone, Copy)]
pub(crate) struct Intervals {
    pub mean: Lanes,
    pub variance: Lanes,
    pub lower: Lanes,
    pub upper: Lanes,
}

/// As the engine's `Tilted`: moments of `below = σ(lower − η)` and `above = σ(η − upper)`, given the answer.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moments {
    pub below: Lanes,
    pub above: Lanes,
    pub below_squared: Lanes,
    pub above_squared: Lanes,
    pub product: Lanes,
}

#[inline(always)]
pub(crate) fn moments(intervals: &Intervals, grids: &[Grid], moments: &mut Moments) {
    let &Intervals { mean, variance, lower, upper } = intervals;
    // The answer drags the mass towards its interval, by at most the variance.
    let shortfall = mean.max(lower).min(upper) - mean;
    let pull = (shortfall / variance.max(Lanes::splat(1e-12))).max(Lanes::splat(-1.0)).min(ONE);
    let centre = mean + pull * variance;

    let is_too_coarse = |grid: &&Grid| variance.0.iter().fold(false, |any, &one| any | (one > grid.max_variance));
    let grid = &grids[grids[..grids.len() - 1].iter().take_while(is_too_coarse).count()];
    let spacing = variance.sqrt() * grid.spacing;
    let to_first_node = spacing * (0.5 * (grid.weights.len() - 1) as f32);
    // From node to node, each exponential changes by a constant factor.
    let mut high = ((centre - upper).max(Lanes::splat(-FAR)) - to_first_node).exp();
    let mut low = ((lower - centre).max(Lanes::splat(-FAR)) + to_first_node).exp();
    let mut lean = ONE;
    let rise = spacing.exp();
    let fall = ONE / rise;
    let lean_step = (ZERO - pull * spacing).exp();
    let overlap = high * low;

    let mut mass = ZERO;
    let mut sums = Moments::default();
    for &weight in &grid.weights {
        let inside = ONE / ((ONE + overlap) + (high + low));
        let below = (low + overlap) * inside;
        let above = (high + overlap) * inside;
        let term = lean * weight * inside;
        mass += term;
        sums.below += term * below;
        sums.above += term * above;
        sums.below_squared += term * below * below;
        sums.above_squared += term * above * above;
        sums.product += term * below * above;
        high = high * rise;
        low = low * fall;
        lean = lean * lean_step;
    }
    let share = ONE / mass;
    moments.below = sums.below * share;
    moments.above = sums.above * share;
    moments.below_squared = sums.below_squared * share;
    moments.above_squared = sums.above_squared * share;
    moments.product = sums.product * share;

    let excess =
        (variance - Lanes::splat(MAX_VARIANCE)).max((centre - upper).max(lower - centre) - Lanes::splat(MAX_SURPRISE));
    if excess.0.iter().fold(false, |any, &one| any | (one > 0.0)) {
        ask_the_engine(intervals, &excess, moments);
    }
}

#[cold]
fn ask_the_engine(intervals: &Intervals, excess: &Lanes, moments: &mut Moments) {
    for lane in (0..LANES).filter(|&lane| excess.0[lane] > 0.0) {
        let belief = Normal { mean: intervals.mean.0[lane].into(), variance: intervals.variance.0[lane].into() };
        let exact = tilt(belief, intervals.lower.0[lane].into(), intervals.upper.0[lane].into());
        moments.below.0[lane] = exact.below as f32;
        moments.above.0[lane] = exact.above as f32;
        moments.below_squared.0[lane] = exact.below_squared as f32;
        moments.above_squared.0[lane] = exact.above_squared as f32;
        moments.product.0[lane] = exact.product as f32;
    }
}
