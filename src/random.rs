use rand::seq::SliceRandom;
use rand::{Rng, RngExt, SeedableRng};

/// A generator that gives the same numbers natively and in wasm.
pub type Stream = rand_pcg::Pcg32;

// The streams of an interview's seed. The low indices belong to the adaptive steps.
pub(crate) const ARM_STREAM: u64 = u64::MAX;
pub(crate) const CHECK_STREAM: u64 = u64::MAX - 1;
pub(crate) const CROWD_STREAM: u64 = 1 << 32;
/// Each question's options are shuffled by the stream that lies its index beyond this one.
pub(crate) const FIRST_ORDER_STREAM: u64 = 2 << 32;

/// One of many independent streams under a seed, so that no draw depends on how many came before it.
pub fn stream(seed: u64, index: u64) -> Stream {
    Stream::seed_from_u64(Stream::seed_from_u64(seed).next_u64() ^ index)
}

/// Chances in proportion to `weights` that sum to `slots`, none above 1. Zero weights stay at zero
/// unless there are too few others to fill the slots.
pub fn inclusion_chances(weights: &[f64], slots: usize) -> Vec<f64> {
    let mut chances = vec![0.0; weights.len()];
    loop {
        let open = || weights.iter().zip(&chances).filter(|&(_, &chance)| chance < 1.0);
        let (count, total) = (open().count(), open().map(|(weight, _)| weight).sum::<f64>());
        let left = slots.saturating_sub(weights.len() - count) as f64;
        let mut capped = false;
        for (chance, weight) in chances.iter_mut().zip(weights).filter(|(chance, _)| **chance < 1.0) {
            *chance = (left * if total > 0.0 { weight / total } else { 1.0 / count as f64 }).min(1.0);
            capped |= *chance >= 1.0;
        }
        if !capped {
            return chances;
        }
    }
}

/// Systematic sampling: index `i` is drawn with exactly `chances[i]`. The result is shuffled, so its
/// first `n` of `k` entries hold `i` with `n / k` of that chance.
pub fn draw_with_chances(chances: &[f64], random: &mut Stream) -> Vec<usize> {
    let mut order: Vec<usize> = (0..chances.len()).collect();
    order.shuffle(random);
    // Keeping clear of 0 and 1 stops rounding in the sum from adding or losing a draw.
    let mut gap = random.random::<f64>().clamp(1e-9, 1.0 - 1e-9);
    order.retain(|&index| {
        gap -= chances[index];
        let drawn = gap < 0.0;
        gap += f64::from(drawn);
        drawn
    });
    order.shuffle(random);
    order
}
