//! Splits interviews by a variable.
//!
//! | Name | Gives a level for |
//! |---|---|
//! | `party` | Each value, or each box of a select-all question |
//! | `age:30:65` | Each band: under 30, 30 to 64, and 65 or over |
//! | `party+sex` | Each combination |

use crate::dataset::{Dataset, Variable};
use crate::error::{Error, Result};
use crate::meaning::is_same_text;
use crate::survey::Kind;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;

/// A variable with more values is an id or a measurement, and not a grouping.
const MAX_LEVELS: usize = 100;

pub(super) struct Level {
    pub label: String,
    /// The value as it is stored, which for a question is a code.
    pub value: String,
    /// Indices into the dataset's cases.
    pub cases: Vec<usize>,
}

/// Each level's label, with the number of interviews in it.
pub fn level_sizes(dataset: &Dataset, name: &str) -> Result<Vec<(String, usize)>> {
    let everyone: Vec<_> = (0..dataset.cases.len()).collect();
    Ok(levels(dataset, name, &everyone)?.into_iter().map(|level| (level.label, level.cases.len())).collect())
}

/// The levels that some of the `cases` are in.
pub(super) fn levels(dataset: &Dataset, name: &str, cases: &[usize]) -> Result<Vec<Level>> {
    let mut levels = match (dataset.variable(name), name.rsplit_once('+'), cuts(name)) {
        (Ok(variable), ..) => of_variable(dataset, name, variable, cases)?,
        (_, Some((first, second)), _) => crossed(&levels(dataset, first, cases)?, &levels(dataset, second, cases)?),
        (_, _, Some((number, cuts))) => between_cuts(dataset, dataset.variable(number)?, &cuts, cases),
        (Err(unknown), ..) => return Err(unknown),
    };
    levels.retain(|level| !level.cases.is_empty());
    if levels.len() > MAX_LEVELS {
        return Err(Error::TooManyGroups { variable: name.into(), most: MAX_LEVELS });
    }
    Ok(levels)
}

/// Each interview that has a value, with that value.
fn values<'a>(
    dataset: &'a Dataset,
    variable: Variable<'a>,
    cases: &'a [usize],
) -> impl Iterator<Item = (usize, String)> {
    let readable = cases.iter().filter(|&&index| dataset.cases[index].version.is_some());
    readable.filter_map(move |&index| Some((index, dataset.value(variable, &dataset.cases[index])?.trim().into())))
}

fn of_variable(dataset: &Dataset, name: &str, variable: Variable, cases: &[usize]) -> Result<Vec<Level>> {
    let question = if let Variable::Question(index) = variable { Some(&dataset.questions[index]) } else { None };
    let is_choice = question.is_some_and(|question| question.is_choice());
    // A number that is raked in bands is shown in the same bands.
    let names_a_range = |targets: &&IndexMap<String, f64>| targets.keys().any(|label| label.parse::<f64>().is_err());
    let targets = dataset.plan.weighting.targets.get(name).filter(|_| !is_choice).filter(names_a_range);
    if let Some(bands) = targets.and_then(|targets| targets.keys().map(|label| Band::parse(label)).collect()) {
        return Ok(in_bands(dataset, variable, bands, cases));
    }
    let has_boxes = question.is_some_and(|question| matches!(question.kind, Kind::Multiple(_)));
    let mut by_value = IndexMap::<String, Vec<usize>>::new();
    for (index, value) in values(dataset, variable, cases) {
        match has_boxes {
            true => value.split(';').for_each(|code| by_value.entry(code.into()).or_default().push(index)),
            false => by_value.entry(value).or_default().push(index),
        }
        if by_value.len() > MAX_LEVELS {
            return Err(Error::TooManyGroups { variable: name.into(), most: MAX_LEVELS });
        }
    }
    // Numbers in order, then text.
    let number = |text: &str| text.parse().unwrap_or(f64::INFINITY);
    by_value.sort_by(|a, _, b, _| number(a).total_cmp(&number(b)).then_with(|| a.cmp(b)));
    let level = |(value, cases): (String, Vec<usize>)| {
        let label =
            question.zip(value.parse().ok()).map_or_else(|| value.clone(), |(question, code)| question.label(code));
        Level { label, value, cases }
    };
    Ok(by_value.into_iter().map(level).collect())
}

fn crossed(first: &[Level], second: &[Level]) -> Vec<Level> {
    let mut levels = Vec::new();
    for outer in first {
        let members: FxHashSet<usize> = outer.cases.iter().copied().collect();
        levels.extend(second.iter().map(|inner| Level {
            label: format!("{}, {}", outer.label, inner.label),
            value: format!("{}, {}", outer.value, inner.value),
            cases: inner.cases.iter().copied().filter(|index| members.contains(index)).collect(),
        }));
    }
    levels
}

/// The numbers from `from` up to but not including `below`.
struct Band {
    label: String,
    from: f64,
    below: f64,
}

impl Band {
    /// Reads "12", "18-29", "30 to 44", "65+", "over 64", "under 30", "up to 29" and the like. Like an age, 29.5 is
    /// in "18-29".
    fn parse(label: &str) -> Option<Self> {
        let text = label.to_lowercase().replace(',', "");
        let numbers = text.split(|c: char| !c.is_ascii_digit() && c != '.').filter_map(|part| part.parse().ok());
        let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
        let just_above = |top: f64| if top.fract() == 0.0 { top + 1.0 } else { top.next_up() };
        let (from, below) = match numbers.collect::<Vec<f64>>()[..] {
            [from, to] => (from, just_above(to)),
            [from] if has(&["+", "≥", ">=", "or over", "and over", "or more", "or older", "or above", "and above"]) => {
                (from, f64::INFINITY)
            }
            [to] if has(&["≤", "<=", "up to", "or under", "and under", "or less", "or fewer", "or younger"]) => {
                (f64::NEG_INFINITY, just_above(to))
            }
            [above] if has(&[">", "over", "above", "more than"]) => (just_above(above), f64::INFINITY),
            [below] if has(&["<", "under", "below", "less than"]) => (f64::NEG_INFINITY, below),
            [only] if text.trim().parse() == Ok(only) => (only, just_above(only)),
            _ => return None,
        };
        Some(Self { label: label.into(), from, below })
    }
}

pub(super) fn is_band(label: &str) -> bool {
    Band::parse(label).is_some()
}

/// The variable and the rising cuts of a name such as `age:30:65`.
fn cuts(name: &str) -> Option<(&str, Vec<f64>)> {
    let (variable, cuts) = name.split_once(':')?;
    let mut cuts: Vec<f64> = cuts
        .split(':')
        .map(|cut| cut.trim().parse().ok().filter(|cut: &f64| cut.is_finite()))
        .collect::<Option<_>>()?;
    cuts.sort_by(f64::total_cmp);
    cuts.dedup();
    Some((variable, cuts))
}

fn between_cuts(dataset: &Dataset, variable: Variable, cuts: &[f64], cases: &[usize]) -> Vec<Level> {
    let numbers = values(dataset, variable, cases).filter_map(|(_, value)| value.parse().ok());
    let are_whole = numbers.chain(cuts.iter().copied()).all(|number: f64| number.fract() == 0.0);
    let edges = [&[f64::NEG_INFINITY], cuts, &[f64::INFINITY]].concat();
    let band = |pair: &[f64]| {
        let [from, below] = [pair[0], pair[1]];
        let label = match (from.is_finite(), below.is_finite()) {
            (false, _) => format!("Under {below}"),
            (_, false) => format!("{from} or over"),
            _ if are_whole => format!("{from} to {}", below - 1.0),
            _ => format!("{from} to under {below}"),
        };
        Band { label, from, below }
    };
    in_bands(dataset, variable, edges.windows(2).map(band).collect(), cases)
}

/// A value that is a band's own label is in that band. Where two bands share an end, the higher one takes it.
fn in_bands(dataset: &Dataset, variable: Variable, mut bands: Vec<Band>, cases: &[usize]) -> Vec<Level> {
    bands.sort_by(|a, b| a.from.total_cmp(&b.from));
    let empty = |band: &Band| Level { label: band.label.clone(), value: band.label.clone(), cases: Vec::new() };
    let mut levels: Vec<_> = bands.iter().map(empty).collect();
    for (index, value) in values(dataset, variable, cases) {
        let number = value.parse().unwrap_or(f64::NAN);
        let holds = |band: &Band| (band.from..band.below).contains(&number) || is_same_text(&band.label, &value);
        if let Some(place) = bands.iter().rposition(holds) {
            levels[place].cases.push(index);
        }
    }
    levels
}
