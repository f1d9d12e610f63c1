//! The posteriors of a block of respondents. Eight are inverted at once, each in its own lane.

use crate::cells::BLOCK_ROWS;
use crate::lanes::{LANES, Lanes, ONE, Rows, ZERO, packed, sweep};
use multiversion::multiversion;

/// A row for each respondent. `z` is the factors, followed by the predictors that act directly.
pub(crate) struct Posteriors {
    rank: usize,
    size: usize,
    /// Going in: the sum of the sites' precisions, packed.
    pub precisions: Rows,
    /// Going in: precision times mean, followed by the direct predictors.
    pub shifts: Rows,
    /// `E[z]`
    pub means: Rows,
    /// The factors' covariance. Its entries off the diagonal are doubled, so that `vᵀ S v` is a dot product.
    pub covariances: Rows,
    /// `E[z zᵀ]`, times the respondent's weight.
    pub second_moments: Rows,
}

impl Posteriors {
    pub fn new(rank: usize, size: usize) -> Self {
        Self {
            rank,
            size,
            precisions: Rows::new(BLOCK_ROWS, packed(rank)),
            shifts: Rows::new(BLOCK_ROWS, size),
            means: Rows::new(BLOCK_ROWS, size),
            covariances: Rows::new(BLOCK_ROWS, packed(rank)),
            second_moments: Rows::new(BLOCK_ROWS, packed(size)),
        }
    }
}

/// Finds the moments under a standard prior, for as many respondents as there are `weights`.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn solve(posteriors: &mut Posteriors, weights: &[f64]) {
    let &mut Posteriors { rank, size, .. } = posteriors;
    // The shift lies under the precision as one more row, so that sweeping turns it into the mean.
    let mut system = vec![ZERO; packed(rank) + size + 1];
    let mut second_moments = vec![ZERO; packed(size)];
    let mut pivot_column = vec![ZERO; rank + 1];
    for (first, weights) in (0..).step_by(LANES).zip(weights.chunks(LANES)) {
        posteriors.precisions.read_across(first, &mut system[..packed(rank)]);
        posteriors.shifts.read_across(first, &mut system[packed(rank)..][..size]);
        for factor in 0..rank {
            system[packed(factor) + factor] += ONE;
        }
        for pivot in 0..rank {
            sweep(&mut system, pivot, &mut pivot_column);
        }

        let (covariance, mean) = system[..packed(rank) + size].split_at_mut(packed(rank));
        let weight = Lanes::from_fn(|lane| weights.get(lane).map_or(0.0, |&weight| weight as f32));
        for a in 0..size {
            let moments = &mut second_moments[packed(a)..][..=a];
            let weighted_mean = mean[a] * weight;
            for (moment, &other) in moments.iter_mut().zip(&*mean) {
                *moment = weighted_mean * other;
            }
            if a < rank {
                let row = &mut covariance[packed(a)..][..=a];
                for (moment, entry) in moments.iter_mut().zip(&mut *row) {
                    *moment = *moment - *entry * weight;
                    *entry = *entry * -2.0;
                }
                row[a] = row[a] * 0.5;
            }
        }
        posteriors.means.write_across(first, mean);
        posteriors.covariances.write_across(first, covariance);
        posteriors.second_moments.write_across(first, &second_moments);
    }
}
