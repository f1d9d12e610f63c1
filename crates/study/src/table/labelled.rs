//! SPSS and Stata files, which carry wording, value labels and declared missing values.

use super::grid::Grid;
use super::{Table, damaged};
use crate::error::{Error, Result};
use ambers::MissingSpec;
use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, ArrayRef};
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::value::Value;
use std::io::Cursor;
use std::path::Path;

const BATCH_ROWS: usize = 4096;
const DATE: &str = "a date or time";

fn empty(path: &Path) -> Error {
    Error::file(path, "there are no rows of answers")
}

fn push_spss(grid: &mut Grid, array: &ArrayRef, row: usize, missing: &[MissingSpec]) -> Result<()> {
    if array.is_null(row) {
        return grid.push("");
    }
    if let Some(numbers) = array.as_primitive_opt::<Float64Type>() {
        let number = numbers.value(row);
        return if is_declared(missing, number) { grid.push("") } else { grid.push_number(number) };
    }
    let text = array
        .as_string_view_opt()
        .map(|texts| texts.value(row))
        .or_else(|| array.as_string_opt::<i32>().map(|texts| texts.value(row)));
    let declared = |text: &&str| {
        missing.iter().any(|spec| matches!(spec, MissingSpec::StringValue(value) if value.trim() == text.trim()))
    };
    grid.push(text.filter(|text| !declared(text)).unwrap_or_default())
}

pub(super) fn spss(bytes: &[u8], path: &Path) -> Result<Table> {
    let mut scanner =
        ambers::scan_sav_from_reader(Cursor::new(bytes), BATCH_ROWS).map_err(|error| damaged(path, error))?;
    let (about, schema) = (scanner.metadata().clone(), scanner.schema());
    let missing: Vec<_> = schema
        .fields()
        .iter()
        .map(|field| about.variable_missing_values.get(field.name()).map_or(&[][..], Vec::as_slice))
        .collect();
    let (mut grid, mut number) = (Grid::new(path), 0);
    while let Some(batch) = scanner.next_batch().map_err(|error| damaged(path, error))? {
        for row in 0..batch.num_rows() {
            number += 1;
            grid.start_row(number)?;
            batch
                .columns()
                .iter()
                .zip(&missing)
                .try_for_each(|(array, missing)| push_spss(&mut grid, array, row, missing))?;
        }
    }
    if about.number_rows.is_some_and(|rows| rows > number as i64) {
        return Err(damaged(path, format!("it ends after {number} rows")));
    }
    let mut table = (number > 0).then(|| grid.finish(false)).ok_or_else(|| empty(path))?;
    for ((column, field), missing) in table.columns.iter_mut().zip(schema.fields()).zip(missing) {
        column.name = field.name().clone();
        column.wording = about.variable_labels.get(field.name()).filter(|label| !label.is_empty()).cloned();
        column.unfit = field.data_type().is_temporal().then_some(DATE);
        for (value, label) in about.variable_value_labels.get(field.name()).into_iter().flatten() {
            match *value {
                ambers::Value::Numeric(code) if !is_declared(missing, code) => {
                    column.labels.push((code, label.clone()))
                }
                ambers::Value::Numeric(_) => {}
                ambers::Value::String(ref text) => {
                    let named = column.levels.iter_mut().skip(1).filter(|level| *level.text == *text.trim());
                    named.for_each(|level| (level.text, level.number) = (label.as_str().into(), None));
                }
            }
        }
    }
    Ok(table)
}

fn is_declared(missing: &[MissingSpec], number: f64) -> bool {
    missing.iter().any(|spec| match *spec {
        MissingSpec::Value(value) => value == number,
        MissingSpec::Range { lo, hi } => (lo..=hi).contains(&number),
        MissingSpec::StringValue(_) => false,
    })
}

/// Stata keeps the labels of its missing values (.a to .z) above this code.
const LARGEST_STATA_CODE: i32 = 2_147_483_620;

pub(super) fn stata(bytes: &[u8], path: &Path) -> Result<Table> {
    let fail = |error| damaged(path, error);
    let mut notes = DtaReader::new()
        .from_reader(Cursor::new(bytes))
        .read_header()
        .and_then(|file| file.read_schema())
        .map_err(fail)?;
    notes.skip_to_end().map_err(fail)?;
    let mut records = notes.into_record_reader().map_err(fail)?;
    let (schema, mut grid, mut number) = (records.schema().clone(), Grid::new(path), 0);
    while let Some(record) = records.read_record().map_err(fail)? {
        number += 1;
        grid.start_row(number)?;
        for value in record.values() {
            let number = match value {
                Value::Byte(value) => value.present().map(f64::from),
                Value::Int(value) => value.present().map(f64::from),
                Value::Long(value) => value.present().map(f64::from),
                // Going by its shortest spelling keeps 0.1 from becoming 0.10000000149.
                Value::Float(value) => value.present().and_then(|value| value.to_string().parse().ok()),
                Value::Double(value) => value.present(),
                Value::String(_) | Value::LongStringRef(_) => None,
            };
            match (number, value) {
                (Some(number), _) => grid.push_number(number),
                (None, Value::String(text)) => grid.push(text),
                (None, _) => grid.push(""),
            }?;
        }
    }
    let mut table = (number > 0).then(|| grid.finish(false)).ok_or_else(|| empty(path))?;
    let mut long_texts = records.into_long_string_reader().map_err(fail)?;
    long_texts.skip_to_end().map_err(fail)?;
    let mut label_sets = long_texts.into_value_label_reader().map_err(fail)?;
    while let Some(set) = label_sets.read_value_label_set().map_err(fail)? {
        let entries = set.entries().iter().filter(|entry| entry.value() <= LARGEST_STATA_CODE);
        let labels: Vec<_> = entries.map(|entry| (f64::from(entry.value()), entry.label().to_string())).collect();
        let users = table
            .columns
            .iter_mut()
            .zip(schema.variables())
            .filter(|(_, variable)| variable.value_label_name() == set.name());
        users.for_each(|(column, _)| column.labels = labels.clone());
    }
    for (column, variable) in table.columns.iter_mut().zip(schema.variables()) {
        column.name = variable.name().into();
        column.wording = Some(variable.label().to_string()).filter(|label| !label.is_empty());
        column.unfit = match variable.variable_type() {
            dta::stata::dta::variable_type::VariableType::LongString => Some("free text"),
            _ => variable.format().trim_start_matches(['%', '-']).starts_with(['t', 'd']).then_some(DATE),
        };
    }
    Ok(table)
}
