//! The report's toplines, and the rows that its comparisons of subgroups share.

use super::line::{axis, base_note};
use super::shares::{Stacker, labels, palette};
use crate::dataset::Dataset;
use crate::estimate::{Figure, Group, Line, lines};
use crate::page::{Block, Entry, Table, Title};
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
