//! Integrals of the logistic function against a normal density.
//!
//! Gauss–Hermite nodes spread with the variance and step over the logistic's slope. An even grid that
//! is never coarser than 1 does not, and on it every exponential follows from the last by a product.

use crate::normal::{Evidence, Normal};
use std::f64::consts::TAU;
use std::sync::LazyLock;

/// Terms below this share of the sum end the walk.
const NEGLIGIBLE: f64 = 1e-8;
/// Beyond this distance a logistic tail is a pure exponential, and `exp` cannot overflow within it.
const FAR: f64 = 300.0;

/// The grid's spacing is `√(v / (v + SPACING_VARIANCE))` for a belief of variance `v`: about 0.9 of a narrow belief's
/// standard deviation, and never more than 1, the logistic's own scale.
const SPACING_VARIANCE: f64 = 1.2;

/// Two walks outward from a centre, one up and one down, side by side so that they share vector registers.
#[derive(Clone, Copy)]
struct Grid {
    /// The normal density at the node, up to a constant.
    weight: [f64; 2],
    /// `exp(node - centre)`.
    rise: [f64; 2],
    weight_step: [f64; 2],
    rise_step: [f64; 2],
    curvature: f64,
}

impl Grid {
    /// `pull` is `(centre - mean) / variance`.
    #[inline(always)]
    fn new(variance: f64, pull: f64) -> Self {
        let narrowing = 1.0 / (variance + SPACING_VARIANCE);
        let half_spacing = 0.5 * (variance * narrowing).sqrt();
        let (up, curvature) = (half_spacing.exp(), (-narrowing).exp());
        let down = 1.0 / up;
        let lean = match pull {
            0.0 => [1.0, 1.0],
            1.0 => [down, up],
            -1.0 => [up, down],
            _ => {
                let lean = (pull * half_spacing).exp();
                [1.0 / lean, lean]
            }
        };
        Self {
            weight: lean,
            rise: [up, down],
            weight_step: lean.map(|lean| lean * lean * curvature),
            rise_step: [up * up, down * down],
            curvature,
        }
    }

    #[inline(always)]
    fn advance(&mut self) {
        for side in 0..2 {
            self.weight[side] *= self.weight_step[side];
            self.weight_step[side] *= self.curvature;
            self.rise[side] *= self.rise_step[side];
        }
    }
}

/// The belief about `η` after an answer that lies between two cutpoints, as moments of
/// `below = σ(lower − η)` and `above = σ(η − upper)`. Updating and fitting both need only these.
#[derive(Debug, Clone, Copy)]
pub struct Tilted {
    pub below: f64,
    pub above: f64,
    pub below_squared: f64,
    pub above_squared: f64,
    pub product: f64,
    /// `exp(lower − upper)`.
    pub overlap: f64,
    mass: f64,
    log_scale: f64,
    variance: f64,
}

impl Tilted {
    #[inline]
    pub fn evidence(&self) -> Evidence {
        let slope = self.below - self.above;
        let squares = self.below_squared + self.above_squared;
        let spread = squares - 2.0 * self.product - slope * slope;
        Evidence { slope, curvature: (self.below + self.above - squares - spread).max(0.0) }
    }

    /// The log of the answer's probability.
    pub fn log_probability(&self) -> f64 {
        let widened = self.variance + SPACING_VARIANCE;
        (self.mass * (1.0 - self.overlap) / (TAU * widened).sqrt()).ln() + self.log_scale - 0.125 / widened
    }
}

/// Weighs `belief` by the chance of an answer between the cutpoints `lower` and `upper`, either of
/// which may be infinite.
#[inline]
pub fn tilt(belief: Normal, lower: f64, upper: f64) -> Tilted {
    let Normal { mean, variance } = belief;
    // The answer drags the mass towards its interval, by at most the variance.
    let shortfall = mean.max(lower).min(upper) - mean;
    let pull = if shortfall == 0.0 { 0.0 } else { (shortfall / variance).clamp(-1.0, 1.0) };
    let centre = mean + pull * variance;
    let excess = (centre - upper - FAR).max(0.0) + (lower - centre - FAR).max(0.0);
    let odds = |gap: f64| if gap == f64::NEG_INFINITY { 0.0 } else { (gap - excess).exp() };
    let (over, under) = (odds(centre - upper), odds(lower - centre));
    let overlap = if excess > 0.0 { (lower - upper).exp() } else { over * under };

    let mut grid = Grid::new(variance, pull);
    let mut fall = [grid.rise[1] * under, grid.rise[0] * under];
    let mut sums = [[0.0; 2]; 6];
    loop {
        let mut terms = [0.0; 2];
        for side in 0..2 {
            let (high, low) = (over * grid.rise[side], fall[side]);
            let inside = 1.0 / (1.0 + overlap + high + low);
            let (below, above) = ((low + overlap) * inside, (high + overlap) * inside);
            terms[side] = grid.weight[side] * inside;
            let (term_below, term_above) = (terms[side] * below, terms[side] * above);
            let parts =
                [terms[side], term_below, term_above, term_below * below, term_above * above, term_below * above];
            for (sum, part) in sums.iter_mut().zip(parts) {
                sum[side] += part;
            }
            fall[side] *= grid.rise_step[1 - side];
        }
        if terms[0] + terms[1] > NEGLIGIBLE * (sums[0][0] + sums[0][1]) {
            grid.advance();
        } else {
            break;
        }
    }
    let [mass, below, above, below_squared, above_squared, product] = sums.map(|[up, down]| up + down);
    let share = 1.0 / mass;
    Tilted {
        below: below * share,
        above: above * share,
        below_squared: below_squared * share,
        above_squared: above_squared * share,
        product: product * share,
        overlap,
        mass,
        log_scale: -0.5 * pull * pull * variance - excess,
        variance,
    }
}

/// For each cutpoint `c`, the means of `σ(c − η)` and of its derivative.
pub(crate) fn cumulative(belief: Normal, cutpoints: &[f64]) -> impl Iterator<Item = (f64, f64)> {
    let start = Grid::new(belief.variance, 0.0);
    cutpoints.iter().map(move |cutpoint| {
        let odds = (belief.mean - cutpoint).clamp(-FAR, FAR).exp();
        let (mut grid, mut sums) = (start, [[0.0; 2]; 3]);
        while grid.weight[0] > NEGLIGIBLE {
            for side in 0..2 {
                let (weight, at_most) = (grid.weight[side], 1.0 / (1.0 + odds * grid.rise[side]));
                for (sum, part) in sums.iter_mut().zip([weight, weight * at_most, weight * at_most * (1.0 - at_most)]) {
                    sum[side] += part;
                }
            }
            grid.advance();
        }
        let [mass, at_most, density] = sums.map(|[up, down]| up + down);
        (at_most / mass, density / mass)
    })
}

const TABLE_REACH: f64 = 16.0;
const TABLE_STEPS: usize = 2048;

/// The logistic function to within 3e-6, which is enough for ranking questions and far cheaper than `exp`.
pub(crate) struct Sigmoid([[f64; 2]; TABLE_STEPS]);

pub(crate) static SIGMOID: LazyLock<Sigmoid> = LazyLock::new(|| {
    let at = |step: usize| 1.0 / (1.0 + (TABLE_REACH * (1.0 - 2.0 * step as f64 / TABLE_STEPS as f64)).exp());
    Sigmoid(std::array::from_fn(|step| [at(step), at(step + 1) - at(step)]))
});

impl Sigmoid {
    #[inline(always)]
    pub(crate) fn at(&self, x: f64) -> f64 {
        let place = (x + TABLE_REACH) * (TABLE_STEPS as f64 / (2.0 * TABLE_REACH));
        let step = place as i32;
        match self.0.get(step as usize) {
            Some([value, rise]) => value + rise * (place - step as f64),
            None => f64::from(step > 0),
        }
    }
}
