//! Values as TOML spells them.

use crate::survey::Value;

pub(super) fn quote(text: &str) -> String {
    // A file in an old encoding loses its accents here, and survey.toml refuses the mark that is left.
    let text = text.replace(char::REPLACEMENT_CHARACTER, "?").replace('\u{7f}', " ");
    // JSON's escapes are TOML's too, and they keep a text on one line.
    serde_json::Value::from(text).to_string()
}

pub(super) fn value(value: &Value) -> String {
    match value {
        Value::Number(number) if number.abs() >= 1e15 => format!("{number:e}"),
        Value::Number(number) => number.to_string(),
        Value::Text(text) => quote(text),
    }
}
