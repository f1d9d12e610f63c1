//! Between JSON and the parts of a TOML document.

use crate::json::{Json, Object};
use toml_edit::{Array, ArrayOfTables, InlineTable, Item, Table, TableLike, Value};

/// A longer list has a line for each item, as in a drafted survey.
const MAX_LINE: usize = 110;
/// Whole numbers below this are exact in a float.
const MAX_EXACT: f64 = 9e15;

pub(crate) fn json_of(item: &Item) -> Json {
    match item {
        Item::None => Json::Null,
        Item::Value(value) => json_of_value(value),
        Item::Table(table) => json_of_table(table),
        Item::ArrayOfTables(tables) => tables.iter().map(|table| json_of_table(table)).collect(),
    }
}

fn json_of_table(table: &dyn TableLike) -> Json {
    let present = table.iter().filter(|(_, item)| !item.is_none());
    Json::Object(present.map(|(key, item)| (key.into(), json_of(item))).collect())
}

fn json_of_value(value: &Value) -> Json {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Integer(number) => Json::Number(*number.value() as f64),
        Value::Float(number) if number.value().is_finite() => Json::Number(*number.value()),
        Value::Float(_) => Json::Null,
        Value::Boolean(flag) => Json::Boolean(*flag.value()),
        Value::Datetime(time) => Json::Text(time.value().to_string()),
        Value::Array(items) => items.iter().map(json_of_value).collect(),
        Value::InlineTable(table) => json_of_table(table),
    }
}

/// On one line, unless it is a long list. TOML has no null, so one is left out.
pub(super) fn value_of(json: &Json) -> Value {
    let mut value = inline(json);
    if let Value::Array(list) = &mut value
        && list.to_string().len() > MAX_LINE
        && !list.iter().all(|item| item.is_integer() || item.is_float())
    {
        list.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n  "));
        list.set_trailing_comma(true);
        list.set_trailing("\n");
    }
    value
}

fn inline(json: &Json) -> Value {
    match json {
        Json::Null => "".into(),
        Json::Boolean(flag) => (*flag).into(),
        Json::Number(number) if number.fract() == 0.0 && number.abs() < MAX_EXACT => (*number as i64).into(),
        Json::Number(number) => (*number).into(),
        Json::Text(text) => text.into(),
        Json::List(items) => items.iter().filter(|item| **item != Json::Null).map(inline).collect::<Array>().into(),
        Json::Object(object) => present(object).map(|(key, json)| (key, inline(json))).collect::<InlineTable>().into(),
    }
}

fn present(object: &Object) -> impl Iterator<Item = (&str, &Json)> {
    object.iter().filter(|(_, json)| **json != Json::Null).map(|(key, json)| (key.as_str(), json))
}

pub(super) fn table_of(object: &Object) -> Table {
    present(object).map(|(key, json)| (key, Item::Value(value_of(json)))).collect()
}

/// Whether survey.toml usually gives the setting at this path a [heading].
pub(super) fn has_heading(keys: &[&str]) -> bool {
    match keys {
        [key] => *key != "title",
        ["options" | "topics", _] | ["weighting", "targets"] | ["crowd", "open" | "pipeline"] => true,
        _ => false,
    }
}

/// A new setting, in the form that is usual at this path.
pub(super) fn item_of(json: &Json, keys: &[&str]) -> Item {
    let table = |json: &Json| if let Json::Object(object) = json { Some(table_of(object)) } else { None };
    match json {
        Json::Object(object) if has_heading(keys) => {
            let setting = |(key, json)| (key, item_of(json, &[keys, &[key]].concat()));
            let mut table: Table = present(object).map(setting).collect();
            table.set_implicit(!table.is_empty());
            Item::Table(table)
        }
        Json::List(items) if has_heading(keys) && !items.is_empty() => {
            items.iter().map(table).collect::<Option<ArrayOfTables>>().map_or_else(|| value_of(json).into(), Item::from)
        }
        _ => value_of(json).into(),
    }
}
