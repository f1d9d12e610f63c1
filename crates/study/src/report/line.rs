//! What a line of the report is drawn on, and whom it is of.

use super::axis::Axis;
use crate::dataset::Dataset;
use crate::estimate::{Figure, Group, Line};
use crate::page::percent;

/// The line that a figure is drawn on.
pub(super) fn axis(dataset: &Dataset, line: &Line, groups: &[Group]) -> Axis {
    let numbered = |ends| Axis::new(ends, |end| ((end * 100.0).round() / 100.0).to_string());
    let Some(question) = line.question else { return numbered(scale_ends(dataset, line)) };
    match (line.figure, question.kind.bounds()) {
        (Figure::Share(_) | Figure::Net(_) | Figure::DontKnow, _) => Axis::of_shares(),
        (Figure::MeanPlace(_), _) => {
            Axis::new((1.0, question.codes().len() as f64), |end| if end == 1.0 { "first" } else { "last" }.into())
        }
        (Figure::Mean, None) => Axis::new(ends(question.codes().iter().copied()), |end| question.label(end)),
        (Figure::Mean, Some(bounds)) => {
            let found =
                groups.iter().filter_map(|group| line.of(group)).flat_map(|mean| [mean.low, mean.value, mean.high]);
            numbered(ends(found.chain(bounds.min).chain(bounds.max)))
        }
    }
}

fn ends(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::NAN, f64::NAN), |(low, high), value| (low.min(value), high.max(value)))
}

/// The lowest and the highest possible score.
fn scale_ends(dataset: &Dataset, line: &Line) -> (f64, f64) {
    let bank = &dataset.versions[0].bank;
    let scale = &bank.design().scales[line.index - dataset.questions.len()];
    let parts = || scale.keys.iter().map(|&(item, key)| (&bank.items()[item], key));
    let middle = scale.offset + parts().map(|(item, key)| key * item.unscaled(0.0)).sum::<f64>();
    let reach: f64 = parts().map(|(item, key)| key.abs() * item.half_range()).sum();
    (middle - reach, middle + reach)
}

/// Whom a question is for, if not everyone. `everyone` gives the size of that base, if it is wanted.
pub(super) fn base_note(dataset: &Dataset, line: &Line, everyone: Option<&Group>) -> Option<String> {
    let share =
        everyone.and_then(|group| group.toplines[line.index].base_share).filter(|_| dataset.is_in_bank(line.index));
    let size = share.map(|share| format!(" ({} of respondents)", percent(share))).unwrap_or_default();
    dataset.base(line.index).map(|base| format!("Base: {base}{size}."))
}
