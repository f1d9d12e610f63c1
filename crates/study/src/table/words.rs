//! What the text of a cell means.

use regex::Regex;
use std::sync::LazyLock;

/// Lower-case words with single spaces, so that spelling slips in case, spacing and punctuation vanish.
pub fn plain(text: &str) -> String {
    let lower = text.to_lowercase().replace(['\'', '’', '`', '´', '\u{fffd}'], "");
    let signs = |c: char| c.is_alphanumeric() || "<>+%$€£".contains(c);
    let words: Vec<_> = lower.split(|c| !signs(c)).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { lower.trim().into() } else { words.join(" ") }
}

/// As `plain`, with words that were run together, as in "WorkTime", taken apart.
pub fn spaced(text: &str) -> String {
    static JOINT: LazyLock<Regex> = LazyLock::new(|| Regex::new("([a-z])([A-Z])").expect("the pattern is valid"));
    plain(&JOINT.replace_all(text, "$1 $2"))
}

/// A number as people and spreadsheets write it. A comma is a decimal mark unless it could group thousands
/// in a file that does not use `decimal_commas`.
pub fn number(text: &str, decimal_commas: bool) -> Option<f64> {
    let text =
        text.strip_prefix("=\"").and_then(|text| text.strip_suffix('"')).unwrap_or(text).trim_start_matches('\'');
    // East Asian keyboards type full-width digits.
    if text.starts_with(|c| ('０'..='９').contains(&c)) {
        let narrow = |c: char| if ('！'..='～').contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c };
        return number(&text.chars().map(narrow).collect::<String>(), decimal_commas);
    }
    if text.len() > 40 || !text.starts_with(|c: char| c.is_ascii_digit() || "+-−–.,".contains(c)) {
        return None;
    }
    let grouped = text
        .split_once(',')
        .is_some_and(|(whole, rest)| rest.len() == 3 && !whole.trim_start_matches(['0', '-']).is_empty());
    let text = text.strip_suffix('%').map_or(text, str::trim_end).replacen(['−', '–'], "-", 1);
    let text = if decimal_commas || !grouped { text.replacen(',', ".", 1) } else { text };
    text.parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number + 0.0)
}

pub fn means_missing(text: &str) -> bool {
    static MISSING: LazyLock<Regex> = LazyLock::new(|| {
        let phrase = "n ?a|<na>|n ?k|d ?k|nan|null|missing( values?| data)?|system missing|sysmis|unknown|blank\
            |skipped|not (asked|answered|displayed|shown)|(seen but )?unanswered|item nonresponse\
            |no (answer|response|opinion|basis to judge)|(i )?(dont|do not) know( enough.*)?\
            |(im |i am )?not sure|unsure|havent heard( enough| of).*|never heard of.*\
            |(unable to|cant|cannot|can not) (say|choose|remember|answer|tell|judge|rate|assess)\
            |not (applicable|relevant)|inapplicable|inap|(does not|doesnt) apply( to me)?\
            |refused?|refusal|declined?( to (answer|say|state))?|(i )?(dont|do not) (want|wish) to (say|answer)\
            |(i |id |i would |would )?(prefer|rather) not( to)?( (say|answer|respond|disclose))?";
        Regex::new(&format!("^({phrase})(( or)? ({phrase}))*$")).expect("the pattern is valid")
    });
    let stata = matches!(text.as_bytes(), [b'.', b'a'..=b'z']);
    let spreadsheet_error = text.starts_with('#') && text.ends_with(['!', '?']);
    let dashes = text.chars().all(|c| ".-–—?_ ".contains(c)) && !matches!(text, "--");
    dashes || stata || spreadsheet_error || text == "\\N" || (text.len() < 80 && MISSING.is_match(&plain(text)))
}

/// Codes such as -99 and 998, which by convention stand for no answer.
pub fn is_conventional_gap(code: f64) -> bool {
    let nines = |last: f64| [90.0, 990.0, 9990.0, 99990.0].contains(&(code.abs() - last));
    [6.0, 7.0, 8.0, 9.0].into_iter().any(nines)
        || [66.0, 77.0, 88.0, 777.0, 888.0, 7777.0, 8888.0].contains(&code.abs())
}

/// The code inside a label such as "4 - Agree", "Agree (4)", "5+" or LimeSurvey's "AO04", and the words beside it.
pub fn embedded_code(text: &str) -> Option<(f64, &str)> {
    static FORMS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r"(?i)^(?<words>(?<code>\d{1,3})(?: ?\+| (?:or|and) (?:more|over|above|less|fewer|under)))$",
            r"^[(\[]?(?<code>[-+]?\d{1,3})(?:[)\].:=,]\s*|\s*[-–—=]\s*|\s+)\(?(?<words>\p{L}(?s:.*?))\)?$",
            r"^(?<words>\D+?)\s*(?:[(\[=:\n]|\s[-–—]\s)\s*(?<code>[-+]?\d{1,3})[)\]]?$",
            r"^(?:AO|A|L)(?<code>\d{1,3})(?<words>)$",
        ]
        .map(|form| Regex::new(form).expect("the pattern is valid"))
    });
    let found = FORMS
        .iter()
        .filter(|_| text.len() < 200 && text.contains(|c: char| c.is_ascii_digit()))
        .find_map(|form| form.captures(text))?;
    let words = found.name("words")?.as_str();
    // "1 to 2 times" is an amount, and its number is no code.
    let is_range = words.starts_with("to ") || words.starts_with("or ") && words.contains(|c: char| c.is_ascii_digit());
    Some((found["code"].parse().ok().filter(|_| !is_range)?, words))
}

/// Survey tools' editors save wording as HTML.
pub fn without_tags(html: &str) -> String {
    static TAG: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("(?i)</?(a|b|br|div|em|font|h[1-6]|i|img|li|ol|p|span|strong|u|ul)( [^<>]*)?/?>|&nbsp;")
            .expect("the pattern is valid")
    });
    let text = TAG.replace_all(html, " ").replace("&#39;", "'").replace("&quot;", "\"").replace("&amp;", "&");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
