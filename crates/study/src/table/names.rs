//! Ids and wording from headings.

use super::{Table, words};
use crate::error::{Error, Result, quoted};
use rustc_hash::{FxHashMap, FxHashSet};

/// Gives each column an id, and splits wording from headings that are sentences.
pub(super) fn name_columns(table: &mut Table) -> Result<()> {
    let mut candidates = Vec::new();
    for (index, column) in table.columns.iter_mut().enumerate() {
        if column.name.is_empty() {
            column.name = format!("column {}", index + 1);
            column.unfit = Some("it has no heading");
        }
        let (ids, wording) = split_heading(&column.name);
        let wording = column.wording.take().or(wording).map(|text| words::without_tags(&text));
        column.wording =
            wording.map(|text| text.trim_end_matches(" - Selected Choice").to_string()).filter(|text| !text.is_empty());
        candidates.push(ids);
    }
    // Each column takes the shortest of its ids that no other could take.
    let mut uses = FxHashMap::<&String, usize>::default();
    candidates
        .iter()
        .flat_map(|ids| ids.iter().collect::<FxHashSet<_>>())
        .for_each(|id| *uses.entry(id).or_default() += 1);
    let mut taken = FxHashMap::<&String, usize>::default();
    for (column, ids) in table.columns.iter_mut().zip(&candidates) {
        let id = ids.iter().find(|id| uses[id] == 1).unwrap_or(&ids[ids.len() - 1]);
        let count = taken.entry(id).and_modify(|count| *count += 1).or_insert(1);
        // Forms repeat headings such as "Comments", but two columns of codes could not be told apart.
        if *count > 1 && column.wording.is_none() && column.answers().any(|level| level.number.is_some()) {
            return Err(Error::file(
                &table.path,
                format!("two columns are named {}; rename one", quoted(&column.name)),
            ));
        }
        column.id = if *count == 1 { id.clone() } else { format!("{id}_{count}") };
    }
    Ok(())
}

/// The ids that a heading could have, the best first, and its wording.
fn split_heading(heading: &str) -> (Vec<String>, Option<String>) {
    let is_code = |text: &str| {
        !text.is_empty() && text.len() <= 64 && !text.contains(char::is_whitespace) && !text.ends_with('?')
    };
    let slug = |text: &str, most: usize| {
        let words: Vec<_> =
            words::plain(text).split(' ').take(most).map(|word| word.chars().take(20).collect::<String>()).collect();
        words.join("_").chars().take(48).collect::<String>()
    };
    // LimeSurvey can write "code. wording".
    let coded = heading.split_once(". ").filter(|(code, _)| {
        is_code(code)
            && code.contains(|c: char| c.is_ascii_digit() || c == '[')
            && code.starts_with(char::is_alphabetic)
    });
    let (code, sentence) = coded.map_or_else(
        || if is_code(heading) { (Some(heading), None) } else { (None, Some(heading)) },
        |(code, rest)| (Some(code), Some(rest)),
    );
    let bracketed = |text| str::strip_suffix(text, ']').and_then(|text| text.rsplit_once('['));
    let wording =
        sentence.map(|text| bracketed(text).map_or(text.into(), |(stem, row)| format!("{} {row}", stem.trim())));
    let ids = match code {
        Some(code) => match bracketed(code) {
            Some((stem, row)) if !row.starts_with("SQ") && row.starts_with(char::is_alphabetic) => {
                vec![row.into(), format!("{stem}_{row}")]
            }
            Some((stem, row)) => vec![format!("{stem}_{row}")],
            None => vec![code.into()],
        },
        None => {
            let row = bracketed(heading).map(|(_, row)| row).filter(|row| !row.trim().is_empty()).unwrap_or(heading);
            let digest = &askfew_engine::id_of(heading)[..4];
            vec![slug(row, 5), slug(row, 9), format!("{}_{digest}", slug(row, 5))]
        }
    };
    (ids, wording)
}
