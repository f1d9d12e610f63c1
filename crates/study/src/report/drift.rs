//! Whether opinion has moved away from the model. Each topline is set against the answers that the model was fitted
//! to, allowing for the sampling error of both.

use crate::dataset::Dataset;
use crate::estimate::{Estimate, Figure, Topline};
use crate::fit::Provenance;
use crate::spread::bonferroni;
use askfew_engine::{Coding, CovariateValue, Item};

/// No model is exact, so in a large study a smaller share of the range than this is not worth a flag.
const MIN_SHARE_OF_RANGE: f64 = 0.01;

#[derive(Debug, Clone)]
pub struct Drift {
    pub question: usize,
    pub figure: Figure,
    /// The topline less the model's expectation, on the figure's own scale.
    pub difference: Estimate,
    pub range: f64,
    /// Larger than chance, allowing for the number of figures.
    pub is_clear: bool,
}

impl Drift {
    fn share_of_range(&self) -> f64 {
        self.difference.value.abs() / self.range
    }
}

/// One for each item whose topline has an interval, the clearest drift first. `toplines` are everyone's, unweighted
/// as the pilot was.
pub fn drifts(dataset: &Dataset, toplines: &[Topline], provenance: &Provenance) -> Vec<Drift> {
    let version = &dataset.versions[0];
    let bank = &version.bank;
    if !version.is_fitted() {
        return Vec::new();
    }
    let unknown = vec![CovariateValue::default(); bank.model().covariates.len()];
    let (_, expected) = bank.predict(&unknown, &[]);
    let drift = |(index, item): (usize, &Item)| {
        let question = bank.question_of(index);
        let option = index - bank.items_of(question).start;
        let figure = match bank.coding(question) {
            Coding::Direct => Figure::Mean,
            Coding::Choice(_) | Coding::Boxes(_) => Figure::Share(option),
            Coding::Places(_) => Figure::MeanPlace(option),
        };
        let found = figure.of(&toplines[question]).filter(Estimate::has_interval)?;
        // The model speaks for everyone, even those who skip the question or are outside its base. The pilot's own
        // mean is therefore better, and for a question with a condition nothing else will do.
        let is_for_everyone = version.survey.bank[question].show_if.is_none();
        let mean = provenance.pilot_mean(item).or(is_for_everyone.then_some(expected[index].mean))?;
        let baseline = baseline(item, mean, expected[index].variance, provenance.answers_to(item));
        let range = 2.0 * item.half_range();
        Some(Drift { question, figure, difference: found.minus(baseline), range, is_clear: false })
    };
    let mut drifts: Vec<_> = bank.items().iter().enumerate().filter_map(drift).collect();
    let critical = bonferroni(drifts.len());
    for drift in &mut drifts {
        drift.is_clear = drift.difference.z_score() > critical && drift.share_of_range() > MIN_SHARE_OF_RANGE;
    }
    drifts.sort_by(|a, b| b.is_clear.cmp(&a.is_clear).then(b.share_of_range().total_cmp(&a.share_of_range())));
    drifts
}

/// The mean of this many answers, with its interval. An item with two codes is a share, which may be rare.
fn baseline(item: &Item, mean: f64, variance: f64, answers: f64) -> Estimate {
    match item.codes[..] {
        [low, high] if !item.continuous && answers.is_finite() => {
            Estimate::proportion((mean - low) / (high - low), answers).rescaled(low, high - low)
        }
        _ => Estimate::normal(mean, (variance / answers).sqrt()),
    }
}
