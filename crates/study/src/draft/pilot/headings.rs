//! What neighbouring columns' headings have in common.

use crate::table::Column;

/// Where a question's wording may end and a row's begin.
const JOINTS: [&str; 9] = [" - ", " – ", "? ", ": ", "… ", ". ", ") ", "？", "："];

/// What is left of a heading without its own number or row: `Q2` for `Q2_7`, `mood` for `mood5`, and `Why?` for
/// `Why? [Cost]`. Columns of one battery share it.
pub(super) fn family(column: &Column) -> &str {
    let name = column.name.as_str();
    if let Some((stem, _)) = name.split_once("(choice=").or_else(|| name.strip_suffix(']')?.split_once('[')) {
        return stem;
    }
    if name.contains(' ') {
        let ends = JOINTS.iter().filter_map(|joint| name.find(joint));
        return ends.min().map_or(name, |end| &name[..end]);
    }
    let is_digit = |c: char| c.is_ascii_digit();
    let lettered = name.strip_suffix(|c: char| c.is_ascii_alphabetic()).filter(|stem| stem.ends_with(is_digit));
    let separated = name.rsplit_once(['_', '.', '/']).map(|(stem, _)| stem.trim_end_matches('_'));
    // As in Q5r1 and Q5r2.
    let unnumbered = name.trim_end_matches(is_digit);
    let row_marked = unnumbered.strip_suffix('r').filter(|stem| stem.ends_with(is_digit));
    lettered.or(row_marked).or(separated).unwrap_or(unnumbered)
}

/// Columns' wording as one question and a row for each.
pub(super) struct SharedWording {
    pub question: String,
    pub rows: Vec<String>,
}

pub(super) fn shared_wording(columns: &[&Column]) -> Option<SharedWording> {
    let wordings: Vec<&str> = columns.iter().map(|column| column.wording.as_deref()).collect::<Option<_>>()?;
    let first = *wordings.first()?;
    let marked = || {
        let rows: Vec<_> = columns.iter().map(|column| column.row_wording.as_deref()).collect::<Option<_>>()?;
        Some((first.strip_suffix(rows[0])?, rows))
    };
    let leading = || {
        let ends = JOINTS.iter().flat_map(|joint| first.match_indices(joint).map(|(start, joint)| start + joint.len()));
        let is_shared =
            |&end: &usize| wordings.iter().all(|wording| wording.len() > end && wording.starts_with(&first[..end]));
        let end = ends.filter(is_shared).max()?;
        Some((&first[..end], wordings.iter().map(|wording| &wording[end..]).collect()))
    };
    // Some tools put the row first.
    let trailing = || {
        let starts =
            [" - ", " : ", ": "].into_iter().flat_map(|joint| first.match_indices(joint).map(|(start, _)| start));
        let start = starts.filter(|&start| wordings.iter().all(|wording| wording.ends_with(&first[start..]))).min()?;
        let rows = wordings.iter().map(|wording| &wording[..wording.len() - first[start..].len()]);
        Some((first[start..].trim_start_matches([' ', '-', ':']), rows.collect()))
    };
    let (question, rows): (&str, Vec<&str>) = marked().or_else(leading).or_else(trailing)?;
    let question = question.trim_end_matches([' ', '-', '–']);
    let are_distinct =
        (0..rows.len()).all(|place| !rows[place].trim().is_empty() && !rows[..place].contains(&rows[place]));
    let rows = rows.iter().map(|row| row.trim().into()).collect();
    (are_distinct && !question.is_empty()).then(|| SharedWording { question: question.into(), rows })
}

/// An id for the question that these columns are together.
pub(super) fn shared_id(columns: &[&Column], wording: &str) -> String {
    const ID_WORDS: usize = 5;
    match family(columns[0]) {
        stem if stem.is_empty() || columns[0].name.split('[').next().is_some_and(|code| code.contains(' ')) => {
            crate::table::slug(wording, ID_WORDS)
        }
        stem => stem.into(),
    }
}
