//! The report's toplines, and the rows that its comparisons of subgroups share.

use super::axis::Axis;
use super::shares::{Stacker, labels, palette};
use crate::dataset::Dataset;
use crate::estimate::{Figure, Group, Line, lines};
use crate::page::{Block, Entry, Table, Title, percent};
use crate::shape::Shape;
use crate::survey::Kind;

/// Every mean that has a meaning, and the shares of the questions that have none.
pub(super) fn shown(dataset: &Dataset) -> Vec<Line<'_>> {
    let mut shown = lines(dataset, false);
    shown.retain(|line| line.question.is_none() || Shape::of(dataset, line.index) != Shape::Categories);
    let has_mean: Vec<_> = shown.iter().map(|line| line.index).collect();
    shown.extend(lines(dataset, true).into_iter().filter(|line| !has_mean.contains(&line.index)));
    shown.sort_by_key(|line| line.index);
    shown
}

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

/// A row for each line: its title, then its `figures`. The options of a question and the rows of a grid stand under
/// one heading. `everyone` gives the size of each base, if that is wanted.
pub(super) fn titled_rows(
    dataset: &Dataset,
    lines: &[Line],
    everyone: Option<&Group>,
    figures: impl Fn(usize, &Line) -> Vec<Entry>,
) -> Vec<Vec<Entry>> {
    let mut rows = Vec::new();
    let mut last_heading = None;
    for (place, line) in lines.iter().enumerate() {
        let (heading, title) = titles(dataset, line, everyone);
        if heading != last_heading {
            rows.extend(heading.clone().map(|heading| vec![Entry::Heading(heading)]));
            last_heading = heading;
        }
        rows.push([vec![Entry::Title(title)], figures(place, line)].concat());
    }
    rows
}

/// Whom a question is for, if not everyone. `everyone` gives the size of that base, if it is wanted.
pub(super) fn base_note(dataset: &Dataset, line: &Line, everyone: Option<&Group>) -> Option<String> {
    let share =
        everyone.and_then(|group| group.toplines[line.index].base_share).filter(|_| dataset.is_in_bank(line.index));
    let size = share.map(|share| format!(" ({} of respondents)", percent(share))).unwrap_or_default();
    dataset.base(line.index).map(|base| format!("Base: {base}{size}."))
}

/// The heading that a line stands under, if any, and its own title.
fn titles(dataset: &Dataset, line: &Line, everyone: Option<&Group>) -> (Option<Title>, Title) {
    let Some(question) = line.question else {
        return (None, Title { text: "Scale score".into(), id: line.id.into(), ..Title::default() });
    };
    let base = base_note(dataset, line, everyone);
    let holds = match question.kind {
        Kind::Multiple(_) => Some("More than one could be chosen.".into()),
        Kind::Ranking(_) => Some("Mean place, where 1 is first.".into()),
        _ => None,
    };
    let note = holds.into_iter().chain(base).collect::<Vec<String>>().join(" ");
    let whole = Title { note, ..Title::of(question) };
    match (line.label(), &question.grid) {
        (Some(label), _) => (Some(whole), Title { text: label, is_part: true, ..Title::default() }),
        (None, Some(grid)) => (
            Some(Title { text: grid.text.first().into(), id: grid.id.clone(), ..Title::default() }),
            Title { text: question.text.first().into(), is_part: true, ..whole },
        ),
        (None, None) => (None, whole),
    }
}

/// A row for each line, with its estimate and interval as a plot and in figures.
fn with_intervals(dataset: &Dataset, lines: &[Line], everyone: &Group) -> Table {
    let figures = |_, line: &Line| {
        let axis = axis(dataset, line, std::slice::from_ref(everyone));
        let why = everyone.toplines[line.index].withheld.map_or("", |why| why.reason());
        let Some(estimate) = line.of(everyone) else {
            return vec![Entry::Text(String::new()), Entry::Noted(String::new(), why)];
        };
        let ends = if line.figure == Figure::Mean { axis.words.clone() } else { Default::default() };
        vec![Entry::Marks(vec![axis.mark(estimate, "")], ends), Entry::Noted(axis.with_interval(estimate), why)]
    };
    Table::new(&["", "", "Estimate (95% interval)"], titled_rows(dataset, lines, Some(everyone), figures))
}

/// Ratings are stacked bars. All else is listed with its intervals. `weighting` is as in "weighted by w".
pub(super) fn toplines(dataset: &Dataset, everyone: &Group, weighting: Option<&str>) -> Vec<Block> {
    let shown = shown(dataset);
    if shown.is_empty() {
        return Vec::new();
    }
    let mut blocks = vec![Block::Text(format!(
        "Estimates for all respondents, asked or not, {}. Shares are in per cent, and brackets hold 95% intervals. \
         The checks correct them for any error in the model's predictions.",
        weighting.unwrap_or("unweighted")
    ))];
    let is_rating = |line: &Line| line.question.is_some() && Shape::of(dataset, line.index).is_rating();
    let look = |line: &Line| {
        let question = line.question.filter(|_| is_rating(line))?;
        Some((palette(dataset, line)?, labels(question), question.grid.as_ref().map(|grid| grid.id.clone())))
    };
    let stacker = Stacker::new(dataset);
    for alike in shown.chunk_by(|one, next| look(one) == look(next)) {
        blocks.push(match look(&alike[0]) {
            Some((palette, ..)) => Block::Battery(stacker.of_questions(alike, everyone, palette)),
            None => Block::Table(with_intervals(dataset, alike, everyone)),
        });
    }
    let of_ratings: Vec<_> = lines(dataset, true).into_iter().filter(is_rating).collect();
    if !of_ratings.is_empty() {
        let table = with_intervals(dataset, &of_ratings, everyone);
        blocks.push(Block::Table(table.folded("Show each share of the ratings, with its interval")));
    }
    blocks
}
