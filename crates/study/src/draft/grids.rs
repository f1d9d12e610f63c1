//! survey.toml gives a grid's rows one set of settings. Rows that have come to differ are parted here.

use super::outline::{Grid, Outline, Question};
use crate::survey::Text;

fn are_alike(one: &Question, next: &Question) -> bool {
    one.grid == next.grid
        && one.kind == next.kind
        && one.block == next.block
        && one.show_if == next.show_if
        && one.is_required == next.is_required
        && one.hint == next.hint
        && one.options().is_some_and(|options| options.other.is_empty())
        && one.screen_out_if.is_none()
        && next.screen_out_if.is_none()
}

/// Each run of like rows becomes a grid of its own, and a row that is alone becomes a plain question.
pub(super) fn split(outline: &mut Outline) {
    let mut questions = std::mem::take(&mut outline.questions);
    for rows in questions.chunk_by_mut(are_alike) {
        let Some(grid) = rows[0].grid.clone() else { continue };
        if let [row] = rows {
            row.text = joined(&grid.text, &row.text);
            row.grid = None;
        } else {
            let grid = Grid { id: outline.new_id(&grid.id), ..grid };
            rows.iter_mut().for_each(|row| row.grid = Some(grid.clone()));
        }
    }
    outline.questions = questions;
}

/// A question and one of its rows as one wording, in each language.
pub(super) fn joined(stem: &Text, row: &Text) -> Text {
    let join = |stem: &str, row: &str| match stem.trim_end() {
        "" => row.to_string(),
        stem if row.trim().is_empty() => stem.to_string(),
        stem if stem.ends_with(['?', ':', '.', '…', '？']) => format!("{stem} {row}"),
        stem => format!("{stem}: {row}"),
    };
    let in_language = |text: &'_ Text, tag: &str| match text {
        Text::Translated(texts) if texts.contains_key(tag) => texts[tag].clone(),
        _ => text.first().to_string(),
    };
    match (stem, row) {
        (Text::Translated(texts), _) | (_, Text::Translated(texts)) => {
            let translate = |tag: &String| (tag.clone(), join(&in_language(stem, tag), &in_language(row, tag)));
            Text::Translated(texts.keys().map(translate).collect())
        }
        _ => Text::Plain(join(stem.first(), row.first())),
    }
}
