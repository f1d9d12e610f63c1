//! The report's toplines, and the rows that its comparisons of subgroups share.

use super::axis::Axis;
use crate::dataset::Dataset;
use crate::estimate::{Estimate, Figure, Group, Line, lines};
use crate::page::{Block, Entry, Table, Title, percent};
use crate::survey::{Kind, Question};

/// Every mean, and the shares of the questions that have none.
pub(super) fn shown(dataset: &Dataset) -> Vec<Line<'_>> {
    let mut shown = lines(dataset, false);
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

/// The heading that a line stands under, if any, and its own title.
fn titles(dataset: &Dataset, line: &Line, everyone: Option<&Group>) -> (Option<Title>, Title) {
    let Some(question) = line.question else {
        return (None, Title { text: "Scale score".into(), id: line.id.into(), ..Title::default() });
    };
    let share =
        everyone.and_then(|group| group.toplines[line.index].base_share).filter(|_| dataset.is_in_bank(line.index));
    let size = share.map(|share| format!(" ({} of respondents)", percent(share))).unwrap_or_default();
    let base = dataset.base(line.index).map(|base| format!("Base: {base}{size}."));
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

fn stack(question: &Question, shares: &[Estimate]) -> Entry {
    let axis = Axis::of_shares();
    let part = |(share, &code): (&Estimate, _)| {
        (share.value, format!("{}: {}", question.label(code), axis.with_interval(*share)))
    };
    Entry::Stack(shares.iter().zip(question.codes()).map(part).collect())
}

pub(super) fn toplines(dataset: &Dataset, everyone: &Group, weight: Option<&str>) -> Vec<Block> {
    let figures = |_, line: &Line| {
        let topline = &everyone.toplines[line.index];
        let axis = axis(dataset, line, std::slice::from_ref(everyone));
        let why = topline.withheld.map_or("", |why| why.reason());
        let blank = || Entry::Text(String::new());
        let Some(estimate) = line.of(everyone) else { return vec![blank(), Entry::Noted(String::new(), why), blank()] };
        let rating = line.question.filter(|question| question.is_single() && line.figure == Figure::Mean);
        vec![
            Entry::Marks(vec![axis.mark(estimate, "")], axis.words.clone()),
            Entry::Noted(axis.with_interval(estimate), why),
            rating.map_or_else(blank, |question| stack(question, &topline.shares)),
        ]
    };
    let rows = titled_rows(dataset, &shown(dataset), Some(everyone), figures);
    if rows.is_empty() {
        return Vec::new();
    }
    vec![
        Block::Text(format!(
            "Estimates for all respondents, asked or not, {}, with 95% intervals. The checks correct them for any error in the model's predictions.",
            weight.map_or("unweighted".into(), String::from)
        )),
        Block::Table(Table::new(
            &["Question", "Mean or share", "Estimate (95% interval)", "Answers, in per cent"],
            rows,
        )),
    ]
}
