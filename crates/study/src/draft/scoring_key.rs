//! A table that says which questions make up each scale, and which are reversed.

use super::outline::{Kind, Order, Outline, ScoredScale};
use crate::error::{Error, Result, quoted};
use crate::table::{Column, Table, words};
use indexmap::IndexMap;

const SCALE_HEADINGS: [&str; 6] = ["scale", "subscale", "factor", "trait", "dimension", "domain"];
const QUESTION_HEADINGS: [&str; 6] = ["question", "item", "id", "item_id", "variable", "name"];
const SIGN_HEADINGS: [&str; 7] = ["key", "keying", "keyed", "sign", "direction", "weight", "scoring"];
const REVERSED_HEADINGS: [&str; 4] = ["reversed", "reverse", "reverse_scored", "reverse_coded"];

/// One question's part in one scale, and the cell that names it.
struct Member<'a> {
    scale: &'a str,
    row: usize,
    names: &'a Column,
    is_reversed: bool,
}

pub(super) fn apply(outline: &mut Outline, key: &Table) -> Result<()> {
    let mut scales = IndexMap::<String, ScoredScale>::new();
    for member in members(key)? {
        let cell = &*member.names.cell(member.row).text;
        // R's psych writes a reversed item with a minus before its name.
        let unsigned = cell.strip_prefix(['-', '−']).map(str::trim);
        let id = question_named(outline, unsigned.unwrap_or(cell))
            .map_err(|cause| key.fault(member.row, member.names, cause))?;
        // A slip in case or punctuation must not split a scale in two.
        let unseen = ScoredScale { id: member.scale.into(), ..ScoredScale::default() };
        let scale = scales.entry(words::plain(member.scale)).or_insert(unseen);
        if scale.questions.contains(&id) || scale.reversed.contains(&id) {
            return Err(key.fault(
                member.row,
                member.names,
                format!("{} is in this scale twice; keep one", quoted(cell)),
            ));
        }
        if member.is_reversed || unsigned.is_some() { scale.reversed.push(id) } else { scale.questions.push(id) }
    }
    if scales.is_empty() {
        return Err(Error::file(
            &key.path,
            "this key puts no question in a scale; give it the columns scale and question",
        ));
    }
    for scale in scales.into_values() {
        let name = scale.id.as_str();
        // The key outranks a scale of the same name that was worked out from a column of totals.
        let replaced = outline.scales.extract_if(.., |found| found.id == name).next();
        let id = replaced.map_or_else(|| outline.new_id(name), |replaced| replaced.id);
        outline.scales.push(ScoredScale { id, ..scale });
    }
    Ok(())
}

fn members(key: &Table) -> Result<Vec<Member<'_>>> {
    let find = |headings: &[&str]| headings.iter().find_map(|heading| key.column(heading));
    let filled = |column: &Column| (0..key.rows.len()).filter(|&row| !column.is_blank(row)).collect::<Vec<_>>();
    let mut members = Vec::new();
    // A row for each question of each scale.
    if let (Some(scales), Some(names)) = (find(&SCALE_HEADINGS), find(&QUESTION_HEADINGS)) {
        for row in filled(scales) {
            let is_reversed = match (find(&REVERSED_HEADINGS), find(&SIGN_HEADINGS)) {
                (Some(flags), _) => {
                    read_cell(key, flags, row, &["1", "yes", "y", "true", "r", "x"], &["0", "no", "n", "false"])?
                }
                (_, Some(signs)) => read_cell(
                    key,
                    signs,
                    row,
                    &["-1", "-", "r", "reversed", "negative"],
                    &["1", "+1", "+", "positive"],
                )?,
                _ => false,
            };
            members.push(Member { scale: &scales.cell(row).text, row, names, is_reversed });
        }
        return Ok(members);
    }
    let is_signs = |column: &Column| {
        column.answers().all(|level| level.number.is_some_and(|sign| [-1.0, 0.0, 1.0].contains(&sign)))
    };
    match &key.columns[..] {
        // A row for each question, and a column of 1, -1 and 0 for each scale.
        [names, scales @ ..] if !scales.is_empty() && scales.iter().all(is_signs) => {
            for scale in scales {
                let signs = (0..key.rows.len()).filter_map(|row| Some((row, scale.cell(row).number?)));
                let keyed = signs.filter(|(_, sign)| *sign != 0.0);
                members.extend(keyed.map(|(row, sign)| Member {
                    scale: &scale.name,
                    row,
                    names,
                    is_reversed: sign < 0.0,
                }));
            }
        }
        // A column for each scale, which lists its questions.
        scales => {
            for names in scales {
                let rows = filled(names).into_iter().filter(|&row| !names.is_missing(names.cell(row)));
                members.extend(rows.map(|row| Member { scale: &names.name, row, names, is_reversed: false }));
            }
        }
    }
    Ok(members)
}

/// Whether a cell says that its question is reversed. A blank says that it is not.
fn read_cell(key: &Table, column: &Column, row: usize, reversed: &[&str], forward: &[&str]) -> Result<bool> {
    let cell = column.cell(row);
    let word = cell.number.map_or_else(|| words::folded(&cell.text), |number| number.to_string());
    if word.is_empty() || forward.contains(&word.as_str()) || reversed.contains(&word.as_str()) {
        return Ok(reversed.contains(&word.as_str()));
    }
    let cause = format!("write {} here for a reversed question, and {} for another", reversed[0], forward[0]);
    Err(key.fault(row, column, cause))
}

fn question_named(outline: &Outline, name: &str) -> std::result::Result<String, String> {
    let by_column = || outline.questions.iter().find(|question| question.columns == [name]);
    let by_case = || outline.questions.iter().find(|question| question.id.eq_ignore_ascii_case(name));
    let question = outline.position(name).map(|place| &outline.questions[place]).or_else(by_column).or_else(by_case);
    let question = question.filter(|question| question.is_in_bank());
    let question = question.ok_or_else(|| format!("the bank has no question {}; correct the name", quoted(name)))?;
    match &question.kind {
        Kind::Single(options) if options.scale.order != Order::Unordered => Ok(question.id.clone()),
        Kind::Number(_) | Kind::Slider(..) => Ok(question.id.clone()),
        _ => Err(format!("the answers to {} have no order, so they cannot be added up", quoted(name))),
    }
}
