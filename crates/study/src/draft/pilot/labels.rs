//! Scales for columns whose labels are known.

use super::missing_codes::is_gap;
use super::{Plan, Role, places_where};
use crate::draft::outline::{OptOut, Options, Order, Scale};
use crate::draft::vocabulary::{Family, KnownScale, grade, is_aside, known_scale};
use crate::table::words::{folded, means_unticked, plain};
use crate::table::{Column, Unfit};
use indexmap::IndexMap;

/// With this many answers, a point that nobody chose was not on offer, unless it is at an end.
const MANY_ANSWERS: usize = 100;
/// The same for the answers of all the columns on a scale.
const MANY_POOLED_ANSWERS: usize = 300;
/// No more labels than this may stand outside a known scale.
const MAX_STRAY_LABELS: usize = 2;

#[derive(Debug, Clone, Copy)]
pub(super) struct Wording<'a> {
    pub text: &'a str,
    pub rows: usize,
}

/// Each label once, in its commonest spelling. Case and spacing never tell two labels apart. Punctuation does if
/// both spellings are common, and they are on no known scale.
pub(super) fn wordings(column: &Column) -> Vec<Wording<'_>> {
    /// A spelling this many times rarer than another is a slip.
    const SLIP_RATIO: usize = 10;
    let answers = column.answers().filter(|level| !is_gap(level));
    let spellings =
        merged(answers.map(|level| Wording { text: &level.text, rows: level.count }).collect(), |wording| {
            folded(wording.text)
        });
    let unpunctuated = merged(spellings.clone(), |wording| plain(wording.text));
    if unpunctuated.len() == spellings.len() || (unpunctuated.len() > 1 && known_scale(&texts(&unpunctuated)).is_some())
    {
        return unpunctuated;
    }
    merged(spellings, |wording| {
        let commonest = unpunctuated.iter().find(|other| plain(other.text) == plain(wording.text)).unwrap_or(wording);
        folded(if SLIP_RATIO * wording.rows < commonest.rows { commonest.text } else { wording.text })
    })
}

fn merged<'a>(mut wordings: Vec<Wording<'a>>, key: impl Fn(&Wording<'a>) -> String) -> Vec<Wording<'a>> {
    wordings.sort_by_key(|wording| std::cmp::Reverse(wording.rows));
    let mut found = IndexMap::new();
    for wording in wordings {
        found.entry(key(&wording)).or_insert(Wording { rows: 0, ..wording }).rows += wording.rows;
    }
    found.into_values().collect()
}

pub(super) fn texts<'a>(wordings: &[Wording<'a>]) -> Vec<&'a str> {
    wordings.iter().map(|wording| wording.text).collect()
}

#[derive(Clone)]
struct Point {
    score: f64,
    label: String,
}

/// A column whose labels are on a known scale.
struct Known<'a> {
    place: usize,
    answers: usize,
    scale: KnownScale,
    points: Vec<Point>,
    /// Labels that step outside the scale, such as "Have not used it".
    asides: Vec<&'a str>,
}

impl<'a> Known<'a> {
    fn of(place: usize, column: &'a Column) -> Option<Self> {
        let all = wordings(column);
        let answers: usize = all.iter().map(|wording| wording.rows).sum();
        let attempt = |least_rows: usize, has_asides: bool| {
            let (asides, mut kept): (Vec<Wording>, Vec<Wording>) =
                all.iter().partition(|wording| has_asides && is_aside(wording.text));
            // A label that almost nobody has may be a slip.
            kept.retain(|wording| wording.rows >= least_rows);
            let is_enough = kept.len() == all.len() || (kept.len() > 2 && kept.len() + MAX_STRAY_LABELS >= all.len());
            let scale = known_scale(&texts(&kept)).filter(|_| is_enough)?;
            let point = |(wording, &score): (&Wording, &f64)| Point {
                score,
                label: wording.text.split_whitespace().collect::<Vec<_>>().join(" "),
            };
            let points = kept.iter().zip(&scale.scores).map(point).collect();
            Some(Self { place, answers, scale, points, asides: texts(&asides) })
        };
        attempt(1, false)
            .or_else(|| [1, 2, 1 + answers / 100].into_iter().find_map(|least_rows| attempt(least_rows, true)))
    }
}

/// One scale, as the labels of its columns together show it.
struct Pool<'a> {
    family: Family,
    points: Vec<Point>,
    columns: Vec<Known<'a>>,
}

impl Pool<'_> {
    fn has(&self, score: f64) -> bool {
        self.points.iter().any(|point| point.score == score)
    }

    fn takes(&self, column: &Known) -> bool {
        let scores = &column.scale.scores;
        let agrees = |own: &Point| {
            self.points.iter().all(|point| (point.score == own.score) == (plain(&point.label) == plain(&own.label)))
        };
        let is_inside = |score: f64| scores.iter().any(|&own| own < score) && scores.iter().any(|&own| own > score);
        let skips_a_point = self.points.iter().any(|point| !scores.contains(&point.score) && is_inside(point.score));
        let adds_a_point = scores.iter().any(|&score| !self.has(score));
        let is_much_shorter = scores.len() + 1 < self.points.len();
        let looks_whole = !matches!(self.family, Family::Degrees(_)) || column.scale.is_balanced();
        let is_another_scale =
            column.answers >= MANY_ANSWERS && looks_whole && (skips_a_point || adds_a_point || is_much_shorter);
        self.family == column.scale.family
            && self.family != Family::Own
            && column.points.iter().all(agrees)
            && !is_another_scale
    }

    /// The opposite of a label that somebody chose, where nobody chose the opposite.
    fn unchosen_opposite(&self) -> Option<Point> {
        let word = |sign: f64| {
            let mut side = self.points.iter().filter(|point| point.score * sign > 0.0);
            side.find_map(|point| Some(grade(&plain(&point.label))?.word.to_string()))
        };
        let lone: Vec<_> = self.points.iter().filter(|point| !self.has(-point.score)).collect();
        // With more than one, the scale was written lopsided.
        let [lone] = lone[..] else { return None };
        let own_word = word(lone.score.signum())?;
        let other_word = word(-lone.score.signum()).filter(|word| *word != own_word)?;
        let answers: usize = self.columns.iter().map(|column| column.answers).sum();
        let is_at_end = self.points.iter().all(|point| point.score.abs() <= lone.score.abs());
        let lower = lone.label.to_lowercase();
        if !matches!(self.family, Family::Degrees(_))
            || (answers >= MANY_POOLED_ANSWERS && !is_at_end)
            || !lower.contains(&own_word)
        {
            return None;
        }
        let mut label = lower.replace(&own_word, &other_word);
        label.get_mut(..1).map(str::make_ascii_uppercase);
        Some(Point { score: -lone.score, label })
    }

    fn scale(&self) -> Scale {
        let mut points: Vec<_> = self.points.iter().cloned().chain(self.unchosen_opposite()).collect();
        points.sort_by(|a, b| a.score.total_cmp(&b.score));
        let labels: Vec<_> = points.iter().map(|point| point.label.as_str()).collect();
        let is_no_and_yes = labels.len() == 2 && means_unticked(labels[0]) && !labels[0].contains(' ');
        // In "None", "1", "2 or more", a label that is a number is also its code.
        let mut offsets = labels
            .iter()
            .enumerate()
            .filter_map(|(place, label)| Some(label.parse::<usize>().ok()?.checked_sub(place)));
        let offset = offsets.next().flatten().filter(|&first| offsets.all(|other| other == Some(first)));
        Scale::numbered(&labels, offset.unwrap_or(if is_no_and_yes { 0 } else { 1 }), Order::Known)
    }
}

pub(super) fn plan(plans: &mut [Plan]) {
    let worded = places_where(plans, |role| matches!(role, Role::Words));
    let mut known: Vec<_> = worded.into_iter().filter_map(|place| Known::of(place, plans[place].column)).collect();
    known.sort_by_key(|column| std::cmp::Reverse(column.points.len()));
    let mut pools: Vec<Pool> = Vec::new();
    for column in known {
        let place = pools.iter().position(|pool| pool.takes(&column)).unwrap_or_else(|| {
            pools.push(Pool { family: column.scale.family.clone(), points: Vec::new(), columns: Vec::new() });
            pools.len() - 1
        });
        let pool = &mut pools[place];
        for point in &column.points {
            if !pool.has(point.score) {
                pool.points.push(point.clone());
            }
        }
        pool.columns.push(column);
    }
    for pool in pools {
        let scale = pool.scale();
        for column in pool.columns {
            let opt_outs =
                column.asides.iter().map(|&label| OptOut { label: label.into(), pilot_code: None }).collect();
            plans[column.place].role = match scale.codes.len() {
                0 | 1 => Role::LeftOut(Unfit::Constant),
                _ => Role::Choice(Options { opt_outs, ..scale.clone().into() }),
            };
        }
    }
}
