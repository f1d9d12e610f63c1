//! What the labels of common English answer scales mean.

use crate::table::words::{plain, spaced};
use regex::Regex;
use std::sync::LazyLock;

/// Scales that are plain lists, one to a paragraph, from low to high. The words on one line mean the same.
const LISTS: &str = include_str!("scales.txt");

/// Opposites that no prefix gives away.
const POLES: [(&str, &str); 16] = [
    ("conservative", "liberal"),
    ("easy", "hard"),
    ("good", "poor"),
    ("high", "low"),
    ("happy", "sad"),
    ("support", "oppose"),
    ("favor", "oppose"),
    ("favour", "oppose"),
    ("for", "against"),
    ("true", "false"),
    ("good", "bad"),
    ("better", "worse"),
    ("easy", "difficult"),
    ("positive", "negative"),
    ("increase", "decrease"),
    ("accept", "reject"),
];

const STRENGTHS: [(&str, f64); 13] = [
    ("not at all", -4.0),
    ("not", -2.0),
    ("not very|not too|not so|not that|not really|not especially|not particularly", -1.0),
    ("slightly|a little|a bit|mildly|only a little", 1.0),
    ("somewhat|tend to|kind of|sort of|partly|partially|lean|rather|probably|more or less", 1.2),
    ("moderately|fairly", 1.5),
    ("mostly|quite|pretty", 1.8),
    ("", 2.0),
    ("very|much|a lot|highly|very much", 3.0),
    ("strongly", 3.2),
    ("very strongly", 3.6),
    ("extremely|definitely|most|critically", 4.0),
    ("completely|totally|entirely|fully|absolutely", 4.5),
];

fn is_neutral(label: &str) -> bool {
    label.starts_with("neither")
        || label.starts_with("neutral")
        || [
            "undecided",
            "moderate",
            "middle of the road",
            "no preference",
            "about the same",
            "the same",
            "no change",
            "mixed",
            "indifferent",
            "uncertain",
        ]
        .contains(&label)
}

/// The one word that a label grades, and how strongly, as in "somewhat agree" or "agree a little".
pub(super) fn graded(label: &str) -> Option<(&str, f64)> {
    if let Some(word) = label.strip_prefix("not ").and_then(|rest| rest.strip_suffix(" at all")) {
        return Some((word, -4.0));
    }
    let adverbs =
        STRENGTHS.iter().flat_map(|(adverbs, strength)| adverbs.split('|').map(move |adverb| (adverb, *strength)));
    let splits = |(adverb, strength): (&str, f64)| match adverb {
        "" => Some((label, strength)),
        _ => label
            .strip_prefix(adverb)
            .and_then(|rest| rest.strip_prefix(' '))
            .or_else(|| label.strip_suffix(adverb)?.strip_suffix(' '))
            .map(|word| (word, strength)),
    };
    adverbs.filter_map(splits).find(|(word, _)| !word.contains(' '))
}

fn are_opposites(high: &str, low: &str) -> bool {
    POLES.contains(&(high, low))
        || ["dis", "un", "in", "im", "ir"].iter().any(|prefix| low.strip_prefix(prefix) == Some(high))
}

/// A label in the plain words that the tables above know.
fn usual(label: &str) -> String {
    static REWRITES: LazyLock<[(Regex, &str); 11]> = LazyLock::new(|| {
        [
            ("^i | (of |for |to )?me\\b", ""),
            ("^(do not|dont) ", "not "),
            ("some what", "somewhat"),
            ("^to (a |an )?(.+) (extent|degree)$", "$2 extent"),
            ("^(of )?no importance$", "not at all important"),
            ("^(of )?(little|low) importance$", "not very important"),
            ("^(of )?some importance$", "somewhat important"),
            ("^(of )?(average|medium|moderate) importance$", "moderately important"),
            ("^(of )?(great|high) importance$", "very important"),
            ("^(absolutely )?(essential|critical)$", "absolutely important"),
            ("(day|week|month|year) or (less|more)( often)?$", "$1"),
        ]
        .map(|(form, usual)| (Regex::new(form).expect("the pattern is valid"), usual))
    });
    let unlettered = label.get(1..).and_then(|rest| rest.strip_prefix(") ").or(rest.strip_prefix(". ")));
    let label = unlettered.unwrap_or(label);
    let label = if label.contains(' ') { plain(label) } else { spaced(label) };
    REWRITES.iter().fold(label, |label, (form, usual)| form.replace_all(&label, *usual).into())
}

/// Whether labels that are no known scale still read as degrees of something.
pub(super) fn sound_graded(labels: &[String]) -> bool {
    const DEGREES: &str = "very somewhat slightly strongly extremely fairly quite mostly barely hardly totally not no \
        yes little lot bit much more less most least too never always sometimes rarely often once agree disagree \
        good bad great poor better worse high low same love like dislike hate";
    let is_degree = |word: &str| DEGREES.split(' ').any(|degree| degree == word);
    let graded = labels
        .iter()
        .filter(|label| label.starts_with(|c: char| c.is_ascii_digit()) || plain(label).split(' ').any(is_degree));
    graded.count() >= 2.max(labels.len() / 3)
}

/// Times a year, for a label such as "2-3 times a week".
fn rate(label: &str) -> Option<f64> {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        let form = "^(?<bound>less than|more than|at least|about|almost|nearly)? ?\
            (?<count>once|twice|\\d+|a few|several|many)?(?<range>( to| or)? (\\d+|twice|more))? ?(times|days)? ?\
            ((a|per|each|every) )?(?<period>day|dai|week|month|year)(ly)?$";
        Regex::new(form).expect("the pattern is valid")
    });
    let Some(found) = FORM.captures(label) else { return (label == "never").then_some(0.0) };
    let part = |name| found.name(name).map_or("", |part| part.as_str());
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
    Some(
        count
            * shade
            * [("year", 1.0), ("month", 12.0), ("week", 52.0)]
                .iter()
                .find(|(name, _)| *name == part("period"))
                .map_or(365.0, |(_, times)| *times),
    )
}

/// The family of a set of labels and a score for each, if they are a scale that we know.
pub(super) fn ordered(labels: &[&str]) -> Option<(String, Vec<f64>)> {
    let labels: Vec<_> = labels.iter().map(|label| usual(label)).collect();
    let distinct = |scores: Vec<f64>| {
        let clash = |a: usize| (0..a).any(|b| scores[a] == scores[b] && labels[a] != labels[b]);
        (!(0..scores.len()).any(clash)).then_some(scores)
    };
    let listed = LISTS.split("\n\n").enumerate().find_map(|(family, list)| {
        let place = |label: &String| {
            list.lines().position(|same| same.split('|').any(|word| word == label)).map(|place| place as f64)
        };
        Some((format!("list {family}"), distinct(labels.iter().map(place).collect::<Option<_>>()?)?))
    });
    let rates =
        || Some(("list of rates".into(), distinct(labels.iter().map(|label| rate(label)).collect::<Option<_>>()?)?));
    listed.or_else(rates).or_else(|| {
        let often = ["often", "frequently"].into_iter().find(|word| labels.iter().any(|label| label.ends_with(word)));
        let grade = |label: &'_ String| match (label.as_str(), often) {
            ("never", Some(word)) => Some((word, -9.0)),
            ("almost never", Some(word)) => Some((word, -8.0)),
            ("almost always", Some(word)) => Some((word, 8.0)),
            ("always", Some(word)) => Some((word, 9.0)),
            _ => is_neutral(label).then_some(("", 0.0)),
        };
        let grades: Vec<_> =
            labels.iter().map(|label| grade(label).or_else(|| graded(label))).collect::<Option<_>>()?;
        let words = || grades.iter().map(|(word, _)| *word).filter(|word| !word.is_empty());
        let high = words().find(|high| words().all(|word| word == *high || are_opposites(high, word)))?;
        // With only the low pole in sight, as when nobody agreed, it still names the family.
        let stem = ["dis", "un"]
            .iter()
            .find_map(|prefix| high.strip_prefix(prefix))
            .filter(|stem| stem.len() > 3 && !stem.starts_with("der"));
        let high = stem.or(POLES.iter().find(|(_, low)| *low == high).map(|(high, _)| *high)).unwrap_or(high);
        let is_graded = high == "agree" || grades.iter().any(|(word, strength)| *word != high || *strength != 2.0);
        let scores = grades.iter().map(|(word, strength)| if *word == high { *strength } else { -strength }).collect();
        Some((high.to_string(), distinct(scores).filter(|_| is_graded)?))
    })
}

/// Labels that follow a known scale, as "Have not used it" follows "Very satisfied".
pub(super) struct Tail {
    pub start: usize,
    /// Otherwise they may be further points.
    pub is_off_scale: bool,
}

/// `labels` are in the order of their codes.
pub(super) fn tail(labels: &[&str]) -> Option<Tail> {
    static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
        let form = "^(i )?((have|did|do) ?(not|nt) |never |(it )?depends|other)| vol(unteered)?$";
        Regex::new(form).expect("the pattern is valid")
    });
    let mut starts = (labels.len().saturating_sub(2).max(3)..=labels.len()).rev();
    let (start, (family, scores)) = starts.find_map(|start| Some((start, ordered(&labels[..start])?)))?;
    let is_balanced = !family.starts_with("list") && scores.iter().all(|score| scores.contains(&-score));
    let are_asides = labels[start..].iter().all(|label| ASIDE.is_match(&plain(label)));
    (start < labels.len() && (is_balanced || are_asides))
        .then_some(Tail { start, is_off_scale: is_balanced && are_asides })
}

/// Whether the labels have the form of people's names, and not of places'.
pub(super) fn could_be_names(labels: &[String]) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        let form = r"^\p{Lu}(\p{Ll}[\p{L}'’-]*,?|\.)( \p{Lu}(\.?|[\p{L}'’-]+)){1,2}$";
        Regex::new(form).expect("the pattern is valid")
    });
    let is_place =
        |label: &str| ["North", "South", "East", "West", "New ", "United"].iter().any(|word| label.starts_with(word));
    2 * labels.iter().filter(|label| NAME.is_match(label) && !is_place(label)).count() > labels.len()
}

/// Whether the labels are plainly categories with no order.
pub(super) fn are_unordered(labels: &[&str]) -> bool {
    const CATEGORIES: &str = "male|female|man|woman|non binary|north|south|east|west|northeast|midwest\
        |white|black|asian|hispanic|married|single|divorced|widowed|catholic|protestant|muslim|jewish\
        |employed|unemployed|retired|student|control|treatment|democrat|republican|independent\
        |urban|suburban|rural|england|scotland|wales|europe|asia|africa|other";
    let known = labels.iter().filter(|label| CATEGORIES.split('|').any(|word| word == plain(label))).count();
    known >= 2 || (labels.len() > 2 && labels.iter().any(|label| plain(label).split(' ').next() == Some("other")))
}
