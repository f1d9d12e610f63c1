//! exclude.csv: the interviews that the researcher leaves out.

use crate::error::{Error, Result, quoted};
use crate::record::is_id;
use rustc_hash::FxHashSet;
use std::path::Path;

pub type Exclusions = FxHashSet<String>;

/// Reads the id on each line, wherever it stands. `path` is for messages.
pub fn parse_exclusions(text: &str, path: &Path) -> Result<Exclusions> {
    let text = text.replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']).enumerate().filter(|(_, line)| line.contains(char::is_alphanumeric));
    let lines = lines.filter(|(_, line)| !line.trim_start().starts_with('#'));
    let mut ids = Exclusions::default();
    for (count, (index, line)) in lines.enumerate() {
        let words: Vec<_> = line.split(|c: char| !c.is_alphanumeric()).map(str::to_lowercase).collect();
        let may_be_heading = count == 0 || line.contains("interview_id");
        if let Some(id) = words.iter().find(|word| is_id(word)) {
            ids.insert(id.clone());
        } else if !may_be_heading || words.iter().any(|word| is_mistyped_id(word)) {
            let cause = format!("{} has no interview_id; correct it, or start the line with #", quoted(line));
            return Err(Error::place(path, format!("line {}", index + 1), cause));
        }
    }
    Ok(ids)
}

/// Whether a word is likelier to be an id that was cut short, mistyped or turned into a number than a column's name.
fn is_mistyped_id(word: &str) -> bool {
    /// A shorter word may be a name, such as `q12` or a year.
    const SHORTEST: usize = 5;
    /// Names such as `wave2024` have a lower share of hexadecimal digits.
    const HEXADECIMAL_SHARE: f64 = 0.85;
    let hexadecimal = word.bytes().filter(u8::is_ascii_hexdigit).count();
    let is_exponent = word.strip_suffix('e').is_some_and(|digits| digits.parse::<u32>().is_ok());
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    is_exponent || (has_digit && word.len() >= SHORTEST && hexadecimal as f64 >= HEXADECIMAL_SHARE * word.len() as f64)
}
