//! Whether answers have moved away from the model. Each is set against its prediction from the answers before
//! it, so that who was asked does not matter.

use crate::dataset::{Case, Dataset};
use crate::estimate::Estimate;
use crate::spread::{Z, bonferroni};
use rayon::prelude::*;

const MIN_ANSWERS: f64 = 20.0;
/// No model is exact, so in a large study a smaller share of the range than this is not worth a flag.
const MIN_SHARE: f64 = 0.03;

#[derive(Debug, Clone)]
pub struct Drift {
    pub question: usize,
    /// The answers less their predictions, on the question's own scale.
    pub difference: Estimate,
    pub range: f64,
    /// Larger than chance, allowing for the number of questions.
    pub is_clear: bool,
}

fn misses(dataset: &Dataset, case: &Case) -> Vec<(usize, f64)> {
    let Some(version) = case.version.filter(|&version| dataset.versions[version].is_fitted()) else {
        return Vec::new();
    };
    let bank = &dataset.versions[version].bank;
    let (mut posterior, mut misses) =
        (bank.posterior(&dataset.covariates(case, bank.model()), std::iter::empty()), Vec::new());
    for (question, code) in case.bank_log().filter_map(|seen| Some((seen.question as usize, seen.code()?))) {
        let Some(item) = dataset.place(version, question).map(|place| &bank.items()[place]) else { continue };
        misses.push((question, code - item.predict(posterior.belief(&item.loadings)).mean));
        posterior.update(item, code);
    }
    misses
}

/// The questions with enough answers, the clearest drift first.
pub fn drifts(dataset: &Dataset) -> Vec<Drift> {
    let mut sums = vec![[0.0f64; 3]; dataset.questions.len()];
    for cases in dataset.cases.chunks(4096) {
        for (question, miss) in cases.par_iter().map(|case| misses(dataset, case)).collect::<Vec<_>>().concat() {
            let [count, sum, squares] = sums[question];
            sums[question] = [count + 1.0, sum + miss, squares + miss * miss];
        }
    }
    let measured = || sums.iter().enumerate().filter(|(_, sums)| sums[0] >= MIN_ANSWERS);
    let bar = bonferroni(measured().count());
    let drift = |(question, &[count, sum, squares]): (usize, &[f64; 3])| {
        let (span, value) = (dataset.questions[question].span(), sum / count);
        let range = span[span.len() - 1] - span[0];
        // A rare answer that never came would otherwise leave the error near zero.
        let se = ((squares - sum * value + 0.25 * range * range) / (count - 1.0) / count).sqrt();
        let difference = Estimate { value, se, low: value - Z * se, high: value + Z * se };
        Drift { question, difference, range, is_clear: value.abs() > (bar * se).max(MIN_SHARE * range) }
    };
    let mut drifts: Vec<_> = measured().map(drift).collect();
    let size = |drift: &Drift| drift.difference.value.abs() / drift.range + f64::from(drift.is_clear);
    drifts.sort_by(|a, b| size(b).total_cmp(&size(a)));
    drifts
}
