//! Qualtrics writes its JSON loosely. A number may be in quotes, and a table with the keys 0, 1, 2… may be a list.

use serde_json::Value;

/// A string or a number as text. Anything else is empty.
pub(super) fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => String::new(),
    }
}

pub(super) fn number(value: &Value) -> Option<f64> {
    text(value).trim().parse().ok().filter(|number: &f64| number.abs() < 1e14)
}

pub(super) fn is_on(value: &Value) -> bool {
    *value == true || ["true", "on", "ON", "1"].contains(&text(value).as_str())
}

/// The entries of a table or a list, with those that are numbered in their order.
pub(super) fn entries(value: &Value) -> Vec<(String, &Value)> {
    let mut entries: Vec<_> = match value {
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), value)).collect(),
        Value::Array(items) => items.iter().enumerate().map(|(place, value)| (place.to_string(), value)).collect(),
        _ => Vec::new(),
    };
    entries.sort_by_key(|(key, _)| key.parse::<u64>().unwrap_or(u64::MAX));
    entries
}

pub(super) fn items(value: &Value) -> impl Iterator<Item = &Value> {
    entries(value).into_iter().map(|(_, item)| item)
}

/// The entries whose keys are numbers.
pub(super) fn numbered(value: &Value) -> impl Iterator<Item = &Value> {
    entries(value).into_iter().filter(|(key, _)| key.parse::<u64>().is_ok()).map(|(_, item)| item)
}

pub(super) fn get<'a>(value: &'a Value, key: &str) -> &'a Value {
    match key.parse::<usize>() {
        Ok(place) if value.is_array() => &value[place],
        _ => &value[key],
    }
}

pub(super) fn is_filled(value: &Value) -> bool {
    !entries(value).is_empty() || !text(value).trim().is_empty()
}
