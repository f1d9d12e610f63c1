//! SPSS files (.sav and .zsav), which carry wording, value labels and declared missing values.

mod dictionary;
pub(crate) mod layout;

use super::grid::Grid;
use super::{Column, MAX_FILE_BYTES, Measure, Table, Unfit, damaged, no_rows};
use crate::error::Result;
use dictionary::{Cursor, Dictionary, Variable, invalid};
use layout::{SLOT, SYSTEM_MISSING, code};
use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

pub(super) fn read(bytes: &[u8], path: &Path) -> Result<Table> {
    let fail = |error| damaged(path, error);
    let mut file = Cursor { rest: bytes, is_big_endian: false };
    let dictionary = dictionary::read(&mut file).map_err(fail)?;
    let is_zipped = bytes.starts_with(b"$FL3");
    let data = if is_zipped { Cow::Owned(inflate(file, bytes.len()).map_err(fail)?) } else { file.rest.into() };
    let mut slots = Slots { data: Cursor { rest: &data, ..file }, dictionary: &dictionary, codes: &[] };

    let mut grid = Grid::new(path);
    let mut rows = 0;
    let mut text = Vec::new();
    while dictionary.rows != Some(rows) && (dictionary.rows.is_some() || !slots.is_at_end()) {
        let cut_short = || damaged(path, format!("it ends in row {}", rows + 1));
        grid.start_row(rows + 1)?;
        for variable in &dictionary.variables {
            if variable.width > 0 {
                slots.read_text(variable.width, &mut text).ok_or_else(cut_short)?;
                grid.push(&decode(&dictionary, &text))?;
                continue;
            }
            match slots.next().map(|slot| file.number_in(&slot)).ok_or_else(cut_short)? {
                number if number == SYSTEM_MISSING || !number.is_finite() => grid.push("")?,
                number => grid.push_number(number)?,
            }
        }
        rows += 1;
    }
    if rows == 0 {
        return Err(no_rows(path));
    }
    let mut table = grid.finish(false);
    // Some programs call every variable nominal. Only a file that tells them apart says anything by it.
    let numeric = || dictionary.variables.iter().filter(|variable| variable.width == 0);
    let labelled = || numeric().filter(|variable| variable.value_labels.len() > 2);
    let measures_differ = labelled().filter(|variable| variable.is_nominal).count() * 2 <= labelled().count();
    for (column, variable) in table.columns.iter_mut().zip(&dictionary.variables) {
        column.name = decode(&dictionary, variable.name).into();
        column.wording = Some(decode(&dictionary, variable.label).into_owned()).filter(|label| !label.is_empty());
        column.unfit = variable.is_date.then_some(Unfit::Date);
        if variable.width > 0 {
            label_texts(column, variable, &dictionary);
            continue;
        }
        label_numbers(column, variable, &dictionary, file);
        if variable.is_ordinal {
            column.measure = Some(Measure::Ordinal);
        } else if variable.is_nominal && measures_differ {
            column.measure = Some(Measure::Nominal);
        }
    }
    Ok(table)
}

fn decode<'a>(dictionary: &Dictionary, bytes: &'a [u8]) -> Cow<'a, str> {
    let length = bytes.iter().rposition(|&byte| byte != b' ' && byte != 0).map_or(0, |last| last + 1);
    dictionary.encoding.decode_without_bom_handling(&bytes[..length]).0
}

fn label_numbers(column: &mut Column, variable: &Variable, dictionary: &Dictionary, file: Cursor) {
    let is_declared = |number: f64| {
        variable.missing_range.as_ref().is_some_and(|range| range.contains(&number))
            || variable.missing_values.iter().any(|value| file.number_in(value) == number)
    };
    for level in &mut column.levels {
        level.is_declared_missing = level.number.is_some_and(is_declared);
    }
    for (value, label) in variable.value_labels.iter() {
        let code = file.number_in(value);
        let labels = if is_declared(code) { &mut column.missing_labels } else { &mut column.labels };
        if code.is_finite() && code != SYSTEM_MISSING {
            labels.push((code + 0.0, decode(dictionary, label).into()));
        }
    }
}

fn label_texts(column: &mut Column, variable: &Variable, dictionary: &Dictionary) {
    for level in column.levels.iter_mut().skip(1) {
        let is_level = |value: &[u8]| decode(dictionary, value).trim() == &*level.text;
        let label = variable.value_labels.iter().find(|(value, _)| is_level(value));
        level.is_declared_missing = variable.missing_values.iter().any(|value| is_level(value));
        if let Some((_, label)) = label {
            level.text = decode(dictionary, label).into();
            level.number = None;
        }
    }
}

/// A .zsav holds its compressed rows in zlib blocks, one after another, up to a trailer.
fn inflate(mut file: Cursor, file_length: usize) -> io::Result<Vec<u8>> {
    let _own_offset = file.take(8)?;
    let trailer_offset = file.take(8).map(|field| u64::from_le_bytes(file.in_order(field)))?;
    let _trailer_length = file.take(8)?;
    let blocks_offset = (file_length - file.rest.len()) as u64;
    let mut blocks = file.take(trailer_offset.wrapping_sub(blocks_offset).try_into().unwrap_or(usize::MAX))?;
    let mut data = Vec::new();
    while !blocks.is_empty() {
        let room = MAX_FILE_BYTES - data.len() as u64;
        if flate2::bufread::ZlibDecoder::new(&mut blocks).take(room).read_to_end(&mut data)? as u64 == room {
            return Err(invalid("it unpacks to more than the limit of 2 GB"));
        }
    }
    Ok(data)
}

/// The slots of the rows, with compression undone.
struct Slots<'a> {
    data: Cursor<'a>,
    dictionary: &'a Dictionary<'a>,
    /// What is left of the current group of eight codes.
    codes: &'a [u8],
}

impl Slots<'_> {
    fn peek_code(&mut self) -> Option<u8> {
        loop {
            match self.codes {
                [] => self.codes = self.data.rest.split_off(..SLOT)?,
                [code::PADDING, rest @ ..] => self.codes = rest,
                [code::END, ..] => return None,
                [code, ..] => return Some(*code),
            }
        }
    }

    fn is_at_end(&mut self) -> bool {
        if self.dictionary.is_compressed { self.peek_code().is_none() } else { self.data.rest.is_empty() }
    }

    fn next(&mut self) -> Option<[u8; SLOT]> {
        let mut code = code::LITERAL;
        if self.dictionary.is_compressed {
            code = self.peek_code()?;
            self.codes = &self.codes[1..];
        }
        let number = match code {
            code::LITERAL => return self.data.rest.split_off(..SLOT)?.try_into().ok(),
            code::SPACES => return Some([b' '; SLOT]),
            code::MISSING => SYSTEM_MISSING,
            _ => f64::from(code) - self.dictionary.bias,
        };
        Some(self.data.in_order(&number.to_le_bytes()))
    }

    fn read_text(&mut self, width: usize, text: &mut Vec<u8>) -> Option<()> {
        text.clear();
        for segment_width in layout::segment_widths(width) {
            let end = text.len() + segment_width;
            for _ in 0..layout::slots(segment_width) {
                text.extend(self.next()?);
            }
            text.truncate(end);
        }
        text.truncate(width);
        Some(())
    }
}
