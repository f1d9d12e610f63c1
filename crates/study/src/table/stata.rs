//! Stata files, which carry wording, value labels and the missing values .a to .z.

use super::grid::Grid;
use super::{Column, Table, Unfit, damaged, no_rows};
use crate::error::Result;
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::value::Value;
use dta::stata::dta::variable_type::VariableType;
use dta::stata::missing_value::MissingValue;
use dta::stata::{stata_byte::StataByte, stata_int::StataInt, stata_long::StataLong};
use dta::stata::{stata_double::StataDouble, stata_float::StataFloat};
use std::io::Cursor;
use std::path::Path;

/// A label of `.` has this code, and those of `.a` to `.z` have the next ones.
const FIRST_MISSING_CODE: i32 = 2_147_483_621;

pub(super) fn read(bytes: &[u8], path: &Path) -> Result<Table> {
    let fail = |error| damaged(path, error);
    let header = DtaReader::new().from_reader(Cursor::new(bytes)).read_header().map_err(fail)?;
    let mut notes = header.read_schema().map_err(fail)?;
    notes.skip_to_end().map_err(fail)?;
    let mut records = notes.into_record_reader().map_err(fail)?;
    let schema = records.schema().clone();
    let mut grid = Grid::new(path);
    let mut rows = 0;
    while let Some(record) = records.read_record().map_err(fail)? {
        rows += 1;
        grid.start_row(rows)?;
        record.values().iter().try_for_each(|value| push(&mut grid, value))?;
    }
    if rows == 0 {
        return Err(no_rows(path));
    }
    let mut table = grid.finish(false);
    for (column, variable) in table.columns.iter_mut().zip(schema.variables()) {
        column.name = variable.name().into();
        column.wording = Some(variable.label().to_string()).filter(|label| !label.is_empty());
        let is_date = variable.format().trim_start_matches(['%', '-']).starts_with(['t', 'd']);
        column.unfit = match variable.variable_type() {
            VariableType::LongString => Some(Unfit::FreeText),
            _ => is_date.then_some(Unfit::Date),
        };
    }

    let mut long_texts = records.into_long_string_reader().map_err(fail)?;
    long_texts.skip_to_end().map_err(fail)?;
    let mut label_sets = long_texts.into_value_label_reader().map_err(fail)?;
    while let Some(set) = label_sets.read_value_label_set().map_err(fail)? {
        for (column, variable) in table.columns.iter_mut().zip(schema.variables()) {
            if variable.value_label_name() == set.name() {
                set.entries().iter().for_each(|entry| add_label(column, entry.value(), entry.label()));
            }
        }
    }
    Ok(table)
}

fn push(grid: &mut Grid, value: &Value) -> Result<()> {
    match value {
        Value::Byte(StataByte::Present(number)) => grid.push_number((*number).into()),
        Value::Int(StataInt::Present(number)) => grid.push_number((*number).into()),
        Value::Long(StataLong::Present(number)) => grid.push_number((*number).into()),
        // Going by its shortest spelling keeps 0.1 from becoming 0.10000000149.
        Value::Float(StataFloat::Present(number)) => grid.push(&number.to_string()),
        Value::Double(StataDouble::Present(number)) => grid.push_number(*number),
        Value::Byte(StataByte::Missing(kind))
        | Value::Int(StataInt::Missing(kind))
        | Value::Long(StataLong::Missing(kind))
        | Value::Float(StataFloat::Missing(kind))
        | Value::Double(StataDouble::Missing(kind)) => match kind {
            MissingValue::System => grid.push(""),
            lettered => grid.push(&lettered.to_string()),
        },
        Value::String(text) => grid.push(text),
        Value::LongStringRef(_) => grid.push(""),
    }
}

fn add_label(column: &mut Column, code: i32, label: &str) {
    if code < FIRST_MISSING_CODE {
        column.labels.push((code.into(), label.into()));
        return;
    }
    let letter = char::from(b'a' - 1 + (code - FIRST_MISSING_CODE) as u8);
    let spelling = format!(".{letter}");
    for level in column.levels.iter_mut().filter(|level| *level.text == spelling) {
        level.text = label.into();
        level.is_declared_missing = true;
    }
}
