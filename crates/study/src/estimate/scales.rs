//! What respondents' own scale scores add to a scale's topline. These figures rest on the model.

use super::interval::{Estimate, Withheld};
use super::{Group, Usable};
use crate::dataset::Dataset;
use crate::spread::Moments;
use askfew_engine::Score;
use rayon::prelude::*;

/// This many scores fix a reliability to its second decimal.
const ENOUGH_FOR_RELIABILITY: usize = 5000;

/// Gives each scale its reliability among everyone, and its mean by the model where no check could measure that.
pub(super) fn add_scores(dataset: &Dataset, groups: &mut [Group]) {
    let scales = dataset.scales();
    if scales.is_empty() {
        return;
    }
    let first = dataset.questions.len();
    let lacks_checks = |group: &Group, scale: usize| group.toplines[first + scale].withheld == Some(Withheld::NoChance);
    let needs_all = (0..scales.len()).any(|scale| lacks_checks(&groups[0], scale));
    let stride = if needs_all { 1 } else { dataset.cases.len().div_ceil(ENOUGH_FOR_RELIABILITY).max(1) };
    let scores_of = |(index, case)| -> Vec<Option<Score>> {
        let is_scored = index % stride == 0 && matches!(Usable::of(case), Usable::Checked | Usable::Unchecked);
        let predicted = is_scored.then(|| dataset.predict_whole(case)).flatten();
        scales.iter().map(|scale| is_scored.then(|| dataset.scale_score(case, predicted.as_ref(), scale))?).collect()
    };
    let scores: Vec<_> = dataset.cases.par_iter().enumerate().map(scores_of).collect();

    for scale in 0..scales.len() {
        let weighted = |group: &Group| -> Vec<(Score, f64)> {
            group.cases.iter().filter_map(|&(index, weight)| Some((scores[index][scale]?, weight))).collect()
        };
        groups[0].toplines[first + scale].reliability = reliability(&weighted(&groups[0]));
        for group in groups.iter_mut().filter(|group| needs_all && lacks_checks(group, scale)) {
            let scores = weighted(group);
            let total: f64 = scores.iter().map(|(_, weight)| weight).sum();
            if total > 0.0 {
                let mean = scores.iter().map(|(score, weight)| weight * score.value).sum::<f64>() / total;
                let topline = &mut group.toplines[first + scale];
                topline.mean = Some(Estimate::unbounded(mean, None));
                topline.withheld = Some(Withheld::RestsOnModel);
                topline.interviews = scores.len();
            }
        }
    }
}

/// The share of the variance of the full scale's scores that the short survey's scores hold.
fn reliability(scores: &[(Score, f64)]) -> Option<f64> {
    let mut values = Moments::default();
    let mut errors = Moments::default();
    for (score, _) in scores {
        values.add(score.value);
        errors.add(score.se * score.se);
    }
    // With no error at all, everyone answered the full scale, and there is nothing to compare.
    (errors.mean() > 0.0).then(|| values.variance() / (values.variance() + errors.mean()))
}
