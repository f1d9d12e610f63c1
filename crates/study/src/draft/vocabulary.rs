//! What the labels of common answer scales mean. Most of it is English.

use super::amounts;
use crate::table::words::{pattern, plain, spaced};
use regex::Regex;
use std::sync::LazyLock;

/// Scales that are plain lists, one to a paragraph, from low to high. The words on one line mean the same.
const LISTS: &str = include_str!("scales.txt");

/// Opposites that no prefix gives away, the high one first.
const POLES: [(&str, &str); 17] = [
    ("increased", "decreased"),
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

/// The strength of a word with no adverb, such as "agree". Only the order of the strengths matters.
const PLAIN_STRENGTH: f64 = 2.0;
const NOT_AT_ALL: f64 = -4.0;
const STRENGTHS: [(&str, f64); 13] = [
    ("not at all", NOT_AT_ALL),
    ("not", -PLAIN_STRENGTH),
    ("not very|not too|not so|not that|not really|not especially|not particularly", -1.0),
    ("slightly|a little|a bit|mildly|only a little", 1.0),
    ("somewhat|tend to|kind of|sort of|partly|partially|lean|rather|probably|more or less", 1.2),
    ("moderately|fairly", 1.5),
    ("mostly|quite|pretty", 1.8),
    ("", PLAIN_STRENGTH),
    ("very|much|a lot|highly|very much", 3.0),
    ("strongly", 3.2),
    ("very strongly", 3.6),
    ("extremely|definitely|most|critically", 4.0),
    ("completely|totally|entirely|fully|absolutely", 4.5),
];
/// The ends of a scale such as "Never, Not very often, Very often, Always", beyond every adverb.
const FREQUENCY_ENDS: [(&str, f64); 4] =
    [("never", -9.0), ("almost never", -8.0), ("almost always", 8.0), ("always", 9.0)];

/// A scale that the labels of a question are all on.
pub(super) struct KnownScale {
    pub family: Family,
    /// One for each label, rising from the low end of the scale to the high.
    pub scores: Vec<f64>,
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Family {
    /// One of `LISTS`.
    List(usize),
    /// Such as "2-3 times a week".
    Rates,
    /// Bands of an amount, or school marks. No two questions are taken to share them.
    Own,
    /// Degrees of this word and of its opposite, with scores either side of 0.
    Degrees(String),
}

impl KnownScale {
    /// Whether each degree has its opposite.
    pub fn is_balanced(&self) -> bool {
        matches!(self.family, Family::Degrees(_)) && self.scores.iter().all(|score| self.scores.contains(&-score))
    }

    pub fn is_monotone(&self) -> bool {
        self.scores.is_sorted() || self.scores.iter().rev().is_sorted()
    }
}

pub(super) fn known_scale(labels: &[&str]) -> Option<KnownScale> {
    let usual: Vec<_> = labels.iter().map(|label| usual(label)).collect();
    let checked = |family: Family, scores: Option<Vec<f64>>| {
        let scores = scores?;
        let clashes = |one: usize| (0..one).any(|other| scores[one] == scores[other] && usual[one] != usual[other]);
        (!(0..scores.len()).any(clashes)).then_some(KnownScale { family, scores })
    };
    let listed = LISTS.split("\n\n").enumerate().find_map(|(number, list)| {
        let place = |label: &String| list.lines().position(|same| same.split('|').any(|word| word == label));
        checked(Family::List(number), usual.iter().map(|label| Some(place(label)? as f64)).collect())
    });
    listed
        .or_else(|| checked(Family::Rates, usual.iter().map(|label| amounts::times_a_year(label)).collect()))
        .or_else(|| checked(Family::Own, amounts::bands(labels).or_else(|| amounts::marks(labels))))
        .or_else(|| degrees(&usual).and_then(|scale| checked(scale.family, Some(scale.scores))))
}

/// A label in the plain words that the tables above know.
fn usual(label: &str) -> String {
    static REWRITES: LazyLock<[(Regex, &str); 12]> = LazyLock::new(|| {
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
            // Arabic's mark of an adverb is often left off.
            ("\u{64b}", ""),
        ]
        .map(|(form, usual)| (pattern(form), usual))
    });
    let unlettered = label.get(1..).and_then(|rest| rest.strip_prefix(") ").or(rest.strip_prefix(". ")));
    let label = unlettered.unwrap_or(label);
    let label = if label.contains(' ') { plain(label) } else { spaced(label) };
    REWRITES.iter().fold(label, |label, (form, usual)| form.replace_all(&label, *usual).into())
}

/// The one word that a label grades, and how strongly, as in "somewhat agree" or "agree a little".
pub(super) struct Grade<'a> {
    /// Empty for the middle of a scale.
    pub word: &'a str,
    pub strength: f64,
}

pub(super) fn grade(label: &str) -> Option<Grade<'_>> {
    if let Some(word) = label.strip_prefix("not ").and_then(|rest| rest.strip_suffix(" at all")) {
        return Some(Grade { word, strength: NOT_AT_ALL });
    }
    let without = |adverb: &str| match adverb {
        "" => Some(label),
        _ => {
            let after = label.strip_prefix(adverb).and_then(|rest| rest.strip_prefix(' '));
            after.or_else(|| label.strip_suffix(adverb)?.strip_suffix(' '))
        }
    };
    STRENGTHS.iter().find_map(|&(adverbs, strength)| {
        let word = adverbs.split('|').filter_map(without).find(|word| !word.contains(' '))?;
        Some(Grade { word, strength })
    })
}

fn is_neutral(label: &str) -> bool {
    const MIDDLES: &str = "undecided|moderate|middle of the road|no preference|about the same|the same|no change|mixed\
        |indifferent|uncertain|stayed the same|stayed about the same|average";
    label.starts_with("neither") || label.starts_with("neutral") || MIDDLES.split('|').any(|middle| middle == label)
}

fn are_opposites(high: &str, low: &str) -> bool {
    POLES.contains(&(high, low))
        || ["dis", "un", "in", "im", "ir"].iter().any(|prefix| low.strip_prefix(prefix) == Some(high))
}

fn degrees(labels: &[String]) -> Option<KnownScale> {
    let often = ["often", "frequently"].into_iter().find(|word| labels.iter().any(|label| label.ends_with(word)));
    let mut grades = Vec::new();
    for label in labels {
        grades.push(match FREQUENCY_ENDS.iter().find(|(end, _)| end == label).zip(often) {
            Some((&(_, strength), word)) => Grade { word, strength },
            None if is_neutral(label) => Grade { word: "", strength: 0.0 },
            None => grade(label)?,
        });
    }
    let words = || grades.iter().map(|grade| grade.word).filter(|word| !word.is_empty());
    let high = words().find(|high| words().all(|word| word == *high || are_opposites(high, word)))?;
    // With only the low pole in sight, as when nobody agreed, it still names the family.
    let unprefixed = ["dis", "un"].iter().find_map(|prefix| high.strip_prefix(prefix));
    let unprefixed = unprefixed.filter(|stem| stem.len() > 3 && !stem.starts_with("der"));
    let high = unprefixed.or(POLES.iter().find(|(_, low)| *low == high).map(|(high, _)| *high)).unwrap_or(high);
    let is_graded =
        high == "agree" || grades.iter().any(|grade| grade.word != high || grade.strength != PLAIN_STRENGTH);
    let scores = grades.iter().map(|grade| if grade.word == high { grade.strength } else { -grade.strength }).collect();
    is_graded.then(|| KnownScale { family: Family::Degrees(high.into()), scores })
}

/// Whether labels that are no known scale still read as degrees of something.
pub(super) fn sound_graded(labels: &[&str]) -> bool {
    const DEGREES: &str = "very somewhat slightly slight strongly strong extremely fairly quite mostly barely hardly \
        totally not no yes little lot bit much more less most least too never always sometimes rarely often once some \
        none agree disagree good bad great poor awful better worse high low same love like dislike hate neither neutral \
        middle moderate increased decreased muy poco mucho nada muito pouco très peu tout plutôt sehr eher wenig gar";
    let is_degree = |word: &str| DEGREES.split(' ').any(|degree| degree == word);
    let is_graded =
        |label: &&&str| label.starts_with(|c: char| c.is_ascii_digit()) || plain(label).split(' ').any(is_degree);
    2 * labels.iter().filter(is_graded).count() >= labels.len().max(4)
}

/// Whether a label steps outside the question, as "Have not used it" does.
pub(super) fn is_aside(label: &str) -> bool {
    static ASIDE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            "^(i |ive )?((have|did|do) ?(not|nt) |(have )?never [a-z]|(it )?depends|other|undecided$)| vol(unteered)?$",
        )
    });
    ASIDE.is_match(&plain(label))
}

/// Labels that follow a known scale, as "Have not used it" follows "Very satisfied".
pub(super) struct Tail {
    pub start: usize,
    /// Otherwise they may be further points.
    pub is_off_scale: bool,
}

/// Whether two wordings of one kind of scale run opposite ways, as from agreement and from disagreement.
pub(crate) fn run_opposite_ways(one: &[&str], other: &[&str]) -> bool {
    let rises = |scale: &KnownScale| scale.scores.first() < scale.scores.last();
    let both = known_scale(one).zip(known_scale(other));
    both.is_some_and(|(one, other)| one.family == other.family && rises(&one) != rises(&other))
}

/// `labels` are in the order of their codes.
pub(super) fn tail(labels: &[&str]) -> Option<Tail> {
    const MAX_TAIL: usize = 2;
    const MIN_POINTS: usize = 3;
    let mut starts = (labels.len().saturating_sub(MAX_TAIL).max(MIN_POINTS)..=labels.len()).rev();
    let (start, scale) = starts.find_map(|start| Some((start, known_scale(&labels[..start])?)))?;
    let are_asides = labels[start..].iter().all(|label| is_aside(label));
    let is_tail = start < labels.len() && (scale.is_balanced() || are_asides);
    is_tail.then_some(Tail { start, is_off_scale: scale.is_balanced() && are_asides })
}

pub(super) fn is_undecided(label: &str) -> bool {
    static UNDECIDED: LazyLock<Regex> = LazyLock::new(|| pattern("unsure|not sure|undecided|segur[oa]|certeza|متأكد"));
    UNDECIDED.is_match(&plain(label))
}

/// The catch-all of a list, as opposed to "Other Christian".
pub(super) fn is_other(label: &str) -> bool {
    static OTHER: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            "^(others?|something else|otr[oa]s?|outr[oa]s?|autres?|sonstiges?|andere|أخرى)( (please|specify|write).*)?$",
        )
    });
    OTHER.is_match(&plain(label))
}

/// An option of a select-all question that rules out the rest.
pub(super) fn is_none_of_these(label: &str) -> bool {
    static NONE: LazyLock<Regex> =
        LazyLock::new(|| pattern("^(none|neither|ningun[oa]|nenhuma?|aucune?|keine[rs]?)( (of|de|das|der|dos) .*)?$"));
    NONE.is_match(&plain(label)) || crate::table::words::is_opt_out(label)
}

/// Whether the labels have the form of people's names, and not of places'.
pub(super) fn could_be_names(labels: &[&str]) -> bool {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^\p{Lu}(\p{Ll}[\p{L}'’-]*,?|\.)( \p{Lu}(\.?|[\p{L}'’-]+)){1,2}$"));
    let is_place =
        |label: &str| ["North", "South", "East", "West", "New ", "United"].iter().any(|word| label.starts_with(word));
    // "Basket A" and "Basket B" name things.
    let first_word = |label: &'_ str| label.split(' ').next().map(String::from);
    let share_first_word = labels.iter().all(|label| first_word(label) == first_word(labels[0]));
    2 * labels.iter().filter(|label| NAME.is_match(label) && !is_place(label)).count() > labels.len()
        && !share_first_word
        && !sound_graded(labels)
        && !labels.iter().any(|label| label.ends_with(" Party"))
}

/// Whether the labels are plainly categories with no order.
pub(super) fn are_unordered(labels: &[&str]) -> bool {
    const CATEGORIES: &str = "male|female|man|woman|non binary|north|south|east|west|northeast|midwest\
        |white|black|asian|hispanic|married|single|divorced|widowed|catholic|protestant|muslim|jewish\
        |employed|unemployed|retired|student|control|treatment|democrat|republican|independent|labour|green\
        |urban|suburban|rural|england|scotland|wales|europe|asia|africa|other";
    let known = labels.iter().filter(|label| CATEGORIES.split('|').any(|word| word == plain(label))).count();
    let is_catch_all = |label: &&str| is_other(label) || plain(label).starts_with("other ");
    known >= 2 || (labels.len() > 2 && labels.iter().any(is_catch_all))
}
