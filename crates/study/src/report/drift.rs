//! Whether opinion has moved away from the model. Each topline is set against what the model expects of a whole
//! population, allowing for the sampling error of both the field and the pilot.

use crate::dataset::Dataset;
use crate::estimate::{Estimate, Topline};
use crate::fit::Provenance;
use crate::spread::bonferroni;
use askfew_engine::CovariateValue;

/// No model is exact, so in a large study a smaller share of the range than this is not worth a flag.
const MIN_SHARE_OF_RANGE: f64 = 0.01;

#[derive(Debug, Clone)]
pub struct Drift {
    pub question: usize,
    /// The topline less the model's expectation, on the question's own scale.
    pub difference: Estimate,
    pub range: f64,
    /// Larger than chance, allowing for the number of questions.
    pub is_clear: bool,
}

/// The questions whose topline has an interval, the clearest drift first. `toplines` are everyone's, unweighted as
/// the pilot was.
pub fn drifts(dataset: &Dataset, toplines: &[Topline], provenance: &Provenance) -> Vec<Drift> {
    let version = &dataset.versions[0];
    if !version.is_fitted() {
        return Vec::new();
    }
    let unknown = vec![CovariateValue::default(); version.bank.model().covariates.len()];
    let (_, expected) = version.bank.predict(&unknown, &[]);
    let drift = |question: usize| {
        let item = &version.bank.items()[question];
        let found = toplines[question].mean.filter(Estimate::has_interval)?;
        let pilot_se = (expected[question].variance / provenance.answers_to(item)).sqrt();
        // The pilot's own mean is better than the model's, which also speaks for those who skip the question.
        let baseline = provenance.pilot_mean(item).unwrap_or(expected[question].mean);
        let difference = found.minus(Estimate::normal(baseline, pilot_se));
        Some(Drift { question, difference, range: 2.0 * item.half_range(), is_clear: false })
    };
    let mut drifts: Vec<_> = (0..expected.len()).filter_map(drift).collect();
    let critical = bonferroni(drifts.len());
    for drift in &mut drifts {
        drift.is_clear = drift.difference.z_score() > critical && drift.share_of_range() > MIN_SHARE_OF_RANGE;
    }
    drifts.sort_by(|a, b| b.is_clear.cmp(&a.is_clear).then(b.share_of_range().total_cmp(&a.share_of_range())));
    drifts
}

impl Drift {
    fn share_of_range(&self) -> f64 {
        self.difference.value.abs() / self.range
    }
}
