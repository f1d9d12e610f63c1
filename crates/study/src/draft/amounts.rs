//! Labels that are put in order by the numbers in them.

use crate::table::words::{pattern, plain};
use regex::Regex;
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// More labels than this are typed answers, and no set of bands.
const MAX_BANDS: usize = 30;
/// A scale has no more points than this.
const MAX_CODES: usize = 12;
/// Puts "under 5" before "5", and "5 to 9" and "over 5" after it.
const NUDGE: f64 = 1e-3;
/// Units of time by their first letters, in minutes.
const TIME_UNITS: [(&str, f64); 9] = [
    ("sec", 1.0 / 60.0),
    ("min", 1.0),
    ("hr", 60.0),
    ("hour", 60.0),
    ("day", 1440.0),
    ("week", 10_080.0),
    ("month", 43_800.0),
    ("year", 525_600.0),
    ("yr", 525_600.0),
];

/// For a label in plain words, such as "2 3 times a week".
pub(super) fn times_a_year(label: &str) -> Option<f64> {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            "^(?<bound>less than|more than|at least|about|almost|nearly)? ?\
             (?<count>once|twice|\\d+|a few|several|many)?(?<range>( to| or)? (\\d+|twice|more))? ?(?<times>times|days)? ?\
             (?<each>(a|per|each|every) )?(?<period>day|dai|week|month|year)(?<adverb>ly)?$",
        )
    });
    let Some(found) = FORM.captures(label) else { return (label == "never").then_some(0.0) };
    let part = |name| found.name(name).map_or("", |part| part.as_str());
    // "1 day" is a length of time.
    if part("each").is_empty() && part("adverb").is_empty() {
        return None;
    }
    // Vague counts fall just short of a whole number, so that they tie with no exact one.
    let count = match part("count") {
        "" | "once" => 1.0,
        "twice" => 2.0,
        "a few" => 2.9,
        "several" => 3.9,
        "many" => 5.9,
        digits => digits.parse().ok()?,
    };
    let shade = match part("bound") {
        "less than" => 0.5,
        "almost" | "nearly" => 0.9,
        "more than" => 1.1,
        _ if part("range").is_empty() => 1.0,
        _ => 1.05,
    };
    let periods = match part("period") {
        "year" => 1.0,
        "month" => 12.0,
        "week" => 52.0,
        _ => 365.0,
    };
    Some(count * shade * periods)
}

/// Such as "Under $40k", "18 - 29 anos" or "2 hours or more".
struct Band {
    /// Where it starts.
    low: f64,
    /// The word after its number, if it has one.
    unit: Option<String>,
}

impl Band {
    fn parse(label: &str) -> Option<Self> {
        static FORM: LazyLock<Regex> = LazyLock::new(|| {
            let number = |name| {
                format!(
                    r"(?:[A-Z]{{0,2}}\p{{Sc}} ?)?(?<{name}>\d+(?:[,. ]\d{{3}})*(?:\.\d+)?) ?(?<{name}_k>[kK]\b)? ?[\p{{Sc}}%]?"
                )
            };
            let below =
                "<=?|≤|less than|fewer than|under|below|up to|younger than|menos de|até|hasta|moins de|unter|bis";
            let above = ">=?|≥|more than|greater than|over|above|at least|older than|más de|mais de|plus de|über";
            let between = r" ?(?:[-–—]|to|a|à|bis|and) ?(?:less than |under |< ?)?";
            let ending = r"(?<plus>\+)|(?:or|and|ou|o|y|et|und|oder) (?<ending>\p{Ll}+)";
            let unit = r"(?<unit>\p{Ll}+)(?: old| ago)?";
            let low = number("low");
            let high = number("high");
            pattern(&format!(
                r"^(?i:(?<below>{below})|(?<above>{above})|between|from|de)? ?{low}(?:{between}{high})? ?(?:\+ ?)?(?:{unit})?? ?(?:{ending})?(?: (?<late_unit>\p{{Ll}}+))?$"
            ))
        });
        static GROUPING: LazyLock<Regex> = LazyLock::new(|| pattern(r"[,. ](\d{3})"));
        if ["none", "never", "zero", "nothing", "no change"].contains(&plain(label).as_str()) {
            return Some(Self { low: -NUDGE / 2.0, unit: None });
        }
        let found = FORM.captures(label.trim())?;
        let has = |name| found.name(name).is_some();
        let number = |name| GROUPING.replace_all(found.name(name)?.as_str(), "$1").parse::<f64>().ok();
        let thousands = |is_marked: bool| if is_marked { 1000.0 } else { 1.0 };
        let high = number("high").map(|high| high * thousands(has("high_k")));
        // In "40-75k" both numbers are thousands.
        let low = number("low")?;
        let low = low * thousands(has("low_k") || (has("high_k") && high.is_some_and(|high| 1000.0 * low < high)));
        if high.is_some_and(|high| high <= low) {
            return None;
        }
        let ending = found.name("ending").map_or("", |ending| ending.as_str());
        let is_below =
            has("below") || ["less", "fewer", "under", "younger", "below", "menos", "moins"].contains(&ending);
        let is_above = has("above") || high.is_some() || !ending.is_empty() || label.contains('+');
        let nudge = if is_below {
            -NUDGE
        } else if is_above {
            NUDGE
        } else {
            0.0
        };
        let unit = found.name("unit").or(found.name("late_unit")).map(|unit| unit.as_str().into());
        Some(Self { low: low + nudge, unit })
    }
}

fn minutes_in(unit: &str) -> Option<f64> {
    TIME_UNITS.iter().find(|(start, _)| unit.starts_with(start)).map(|(_, minutes)| *minutes)
}

/// Whether the labels count time in more than one unit, so that their numbers alone give the wrong order.
pub(super) fn mix_units(labels: &[&str]) -> bool {
    let mut units = labels.iter().filter_map(|label| minutes_in(&Band::parse(label)?.unit?));
    units.next().is_some_and(|first| units.any(|unit| unit != first))
}

/// Whether labels such as "6 meses" and "2 años" are amounts, whose numbers alone would merge them or put them out of
/// order. "1 Agree" and "2 Disagree" are codes, and "2 nights" and "5 nights" count one thing.
pub(super) fn are_unlike_amounts(labels: &[&str]) -> bool {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?<number>\d{1,3}) (?<unit>\p{L}.*)$"));
    let Some(amounts) = labels.iter().map(|label| AMOUNT.captures(label)).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let numbers: BTreeSet<usize> = amounts.iter().filter_map(|amount| amount["number"].parse().ok()).collect();
    let units: BTreeSet<_> = amounts.iter().map(|amount| plain(&amount["unit"])).collect();
    let Some(span) = numbers.last().zip(numbers.first()).map(|(high, low)| high - low + 1) else { return false };

    // A singular and its plural start alike.
    let stem = |unit: &String| unit.split(' ').flat_map(|word| word.chars().take(2)).collect::<String>();
    let is_lower_case = amounts.iter().all(|amount| amount["unit"].starts_with(char::is_lowercase));
    let has_one_unit = is_lower_case && units.iter().map(stem).collect::<BTreeSet<_>>().len() == 1;

    let is_frequency = labels.iter().any(|label| times_a_year(&plain(label)).is_some());
    let could_be_codes = if is_lower_case { span == numbers.len() } else { span <= MAX_CODES };
    let are_codes = could_be_codes && units.len() == numbers.len() && !is_frequency;
    !has_one_unit && !are_codes
}

/// Where each label starts, if all are bands of one amount.
pub(super) fn bands(labels: &[&str]) -> Option<Vec<f64>> {
    let are_bare_numbers = labels.iter().all(|label| crate::table::words::number(label, true).is_some());
    if labels.len() > MAX_BANDS || are_bare_numbers {
        return None;
    }
    let bands: Vec<_> = labels.iter().map(|label| Band::parse(label)).collect::<Option<_>>()?;
    let units: Vec<_> = bands.iter().filter_map(|band| band.unit.as_deref()).collect();
    // A singular and its plural start alike.
    if units.iter().all(|unit| unit.chars().take(2).eq(units[0].chars().take(2))) {
        return Some(bands.iter().map(|band| band.low).collect());
    }
    let in_minutes = |band: &Band| match &band.unit {
        Some(unit) => Some(band.low * minutes_in(unit)?),
        None => Some(band.low).filter(|&low| low <= 0.0),
    };
    bands.iter().map(in_minutes).collect()
}

/// School marks from F to A+. With no plus or minus among them, the letters may only be names.
pub(super) fn marks(labels: &[&str]) -> Option<Vec<f64>> {
    let score = |label: &&str| {
        let mut characters = label.trim().chars();
        let letter = "FEDCBA".find(characters.next()?.to_ascii_uppercase())?;
        let sign = ["-", "", "+"].iter().position(|sign| *sign == characters.as_str().replace(['−', '–'], "-"))?;
        Some((3 * letter + sign) as f64)
    };
    let scores = labels.iter().map(score).collect::<Option<Vec<_>>>()?;
    labels.iter().any(|label| label.trim().len() > 1).then_some(scores)
}

/// The first number in a label, whatever stands round it.
pub(super) fn first_number(label: &str) -> Option<u64> {
    label.replace(',', "").split(|c: char| !c.is_ascii_digit()).find_map(|digits| digits.parse().ok())
}
