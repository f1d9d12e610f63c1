//! Works out from a pilot's blanks who was shown each question.
//!
//! A question follows an earlier one if nobody with certain answers to the earlier one saw it, and nearly
//! everybody else did. Where one question does not explain the blanks, two are tried together.

use super::condition::{Comparison, Condition};
use super::outline::{Block, Kind, Outline, Question};
use crate::sample::Answers;
use crate::table::{Column, Level, Table, words};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// A pilot with more answers than this has its rows thinned evenly, but not below `MIN_ROWS`.
const MAX_ANSWERS: usize = 1_000_000;
const MIN_ROWS: usize = 1000;
/// How many earlier questions are tried, besides those that are asked first.
const MAX_PARENTS: usize = 80;
/// How many of the conditions that explain part of the blanks are tried in pairs.
const MAX_PAIRED: usize = 6;
/// People skip, so a condition explains the blanks if this share of those whom it lets in saw the question.
const GOOD_RESPONSE: f64 = 0.8;
/// Failing that, this share will do.
const POOR_RESPONSE: f64 = 0.5;
/// Back buttons and editing leave a few answers where the routing allows none.
const MAX_STRAY_SHARE: f64 = 0.01;
/// The log-likelihood ratio that a condition must reach: about a million to one against chance.
const MIN_EVIDENCE: f64 = 14.0;
/// A question that this share never saw is remarked on, if no condition explains it.
const MANY_BLANKS: f64 = 0.3;

/// An earlier question's answers, as the options that each row chose.
struct Parent<'a> {
    question: &'a Question,
    /// Its codes, or the numbers that were given, rising.
    values: Vec<f64>,
    /// For each row, its places among `values`.
    chosen: Vec<Vec<u16>>,
}

#[derive(Clone)]
struct Candidate {
    condition: Condition,
    holds: Vec<bool>,
    /// The log of the number of conditions that were searched to find this one.
    search_cost: f64,
}

/// Rows, and how many of them saw the question.
#[derive(Debug, Clone, Copy, Default)]
struct Response {
    rows: f64,
    seen: f64,
}

impl Response {
    fn add(&mut self, is_seen: bool) {
        self.rows += 1.0;
        self.seen += f64::from(is_seen);
    }

    fn rate(self) -> f64 {
        self.seen / self.rows.max(1.0)
    }

    fn log_likelihood(self) -> f64 {
        let term = |count: f64| if count > 0.0 { count * (count / self.rows).ln() } else { 0.0 };
        term(self.seen) + term(self.rows - self.seen)
    }
}

/// How a condition divides the rows.
struct Split {
    let_in: Response,
    kept_out: Response,
}

impl Split {
    fn of(holds: &[bool], seen: &[bool], rows: impl Iterator<Item = usize>) -> Self {
        let mut split = Self { let_in: Response::default(), kept_out: Response::default() };
        for row in rows {
            if holds[row] { split.let_in.add(seen[row]) } else { split.kept_out.add(seen[row]) }
        }
        split
    }

    fn evidence(&self) -> f64 {
        let whole =
            Response { rows: self.let_in.rows + self.kept_out.rows, seen: self.let_in.seen + self.kept_out.seen };
        self.let_in.log_likelihood() + self.kept_out.log_likelihood() - whole.log_likelihood()
    }

    /// Whether next to nobody saw the question outside the condition.
    fn is_necessary(&self) -> bool {
        self.kept_out.seen <= MAX_STRAY_SHARE * self.let_in.seen.min(self.kept_out.rows)
    }
}

/// Gives `show_if` to each question that has none and whose blanks follow earlier answers.
pub(super) fn find(outline: &mut Outline, table: &Table, answers: &Answers) {
    let most_rows = MIN_ROWS.max(MAX_ANSWERS / outline.questions.len().max(1));
    let rows: Vec<_> = (0..table.rows.len()).step_by(table.rows.len().div_ceil(most_rows).max(1)).collect();
    let columns: FxHashMap<_, _> = table.columns.iter().map(|column| (&column.id, column)).collect();
    let questions = &outline.questions;
    let seen_rows = |question: &Question| {
        let own: Vec<_> = question.columns.iter().filter_map(|id| columns.get(id).copied()).collect();
        seen_by(question, &own, &rows)
    };
    let seen: Vec<_> = questions.par_iter().map(seen_rows).collect();
    let parent = |place: usize| Parent::new(&questions[place], answers, &rows);
    let parents: Vec<std::sync::OnceLock<Option<Parent>>> = questions.iter().map(|_| Default::default()).collect();

    let condition_for = |child: usize| {
        let blanks = seen[child].iter().filter(|&&is_seen| !is_seen).count();
        let is_open = questions[child].show_if.is_none() && questions[child].kind != Kind::Text;
        if !is_open || (blanks as f64) < MIN_EVIDENCE / 2.0 || blanks == rows.len() {
            return None;
        }
        // Questions that are asked first often stand last in a file.
        let comes_first = |&place: &usize| {
            questions[place].block == Block::Before && (place < child || questions[child].block != Block::Before)
        };
        let earlier = (0..child).rev().filter(|place| !comes_first(place)).take(MAX_PARENTS);
        let places = earlier.chain((0..questions.len()).rev().filter(comes_first));
        let parents: Vec<_> =
            places.filter_map(|place| parents[place].get_or_init(|| parent(place)).as_ref()).collect();
        best_condition(&parents, &seen[child])
    };
    let conditions: Vec<_> = (0..questions.len()).into_par_iter().map(condition_for).collect();
    drop(parents);

    let blank_share = |seen: &Vec<bool>| seen.iter().filter(|&&is_seen| !is_seen).count() as f64 / rows.len() as f64;
    let is_mostly_complete = seen.iter().filter(|seen| blank_share(seen) > MANY_BLANKS / 2.0).count() * 2 < seen.len();
    let mut unexplained = Vec::new();
    for ((question, condition), seen) in outline.questions.iter_mut().zip(conditions).zip(&seen) {
        if condition.is_some() {
            question.show_if = condition;
            withdraw_not_applicable(question, &columns);
        } else if question.show_if.is_none()
            && question.suits_bank()
            && !question.columns.is_empty()
            && blank_share(seen) > MANY_BLANKS
        {
            unexplained.push(question.id.clone());
        }
    }
    if is_mostly_complete && !unexplained.is_empty() {
        let text = "often blank, and no earlier answer explains it. If it is not for everyone, give it a `show_if`";
        outline.warn_of_all(&unexplained, text);
    }
}

/// Whether a value shows that its question was on the screen. "Refused" does, and "Not asked" does not.
fn was_seen(column: &Column, level: &Level, question: &Question) -> bool {
    let is_stated_missing = column.is_missing(level) || crate::sample::is_listed(&question.missing, level);
    !is_stated_missing || column.words_for(level).is_some_and(words::implies_asked)
}

fn seen_by(question: &Question, columns: &[&Column], rows: &[usize]) -> Vec<bool> {
    let mut seen = vec![false; rows.len()];
    for column in columns {
        let by_level: Vec<_> = column.levels.iter().map(|level| was_seen(column, level, question)).collect();
        seen.iter_mut().zip(rows).for_each(|(seen, &row)| *seen |= by_level[column.cells[row] as usize]);
    }
    seen
}

/// Where "Not applicable" stands in place of blanks for those who were routed past, it was never on offer.
fn withdraw_not_applicable(question: &mut Question, columns: &FxHashMap<&String, &Column>) {
    let Some(column) = question.columns.first().and_then(|id| columns.get(id)) else { return };
    let is_marker = |level: &&Level| {
        column.words_for(level).is_some_and(|words| words::is_opt_out(words) && !words::implies_asked(words))
    };
    let marked: usize = column.values().filter(is_marker).map(|level| level.count).sum();
    if let Some(options) = question.options_mut().filter(|_| marked > column.blanks()) {
        options.opt_outs.retain(|opt_out| words::implies_asked(opt_out.label.first()));
    }
}

fn best_condition(parents: &[&Parent], seen: &[bool]) -> Option<Condition> {
    let split = |candidate: &Candidate| Split::of(&candidate.holds, seen, 0..seen.len());
    let merit = |candidate: &Candidate| split(candidate).evidence() - candidate.search_cost;
    // The sort is stable, so of two equal parents the nearer wins.
    let ranked = |candidates: Vec<Candidate>| {
        let mut scored: Vec<_> = candidates.into_iter().map(|candidate| (merit(&candidate), candidate)).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, candidate)| candidate).collect::<Vec<_>>()
    };
    let mut singles = ranked(parents.iter().flat_map(|parent| parent.candidates(seen)).collect());
    let necessary: Vec<_> =
        singles.extract_if(.., |candidate| split(candidate).is_necessary()).take(MAX_PAIRED).collect();
    singles.retain(|candidate| split(candidate).let_in.rate() >= GOOD_RESPONSE);
    singles.truncate(MAX_PAIRED);

    let mut candidates = necessary.clone();
    if !necessary.first().is_some_and(|best| split(best).let_in.rate() >= (1.0 + GOOD_RESPONSE) / 2.0) {
        candidates.extend(pairs(&necessary, Condition::all, |one, other| one && other));
        candidates.extend(pairs(&singles, Condition::any, |one, other| one || other));
    }
    candidates.retain(|candidate| split(candidate).is_necessary() && split(candidate).let_in.rate() >= POOR_RESPONSE);
    ranked(candidates).into_iter().next().map(|best| best.condition)
}

fn pairs(parts: &[Candidate], join: fn([Condition; 2]) -> Condition, holds: fn(bool, bool) -> bool) -> Vec<Candidate> {
    let pair = |one: &Candidate, other: &Candidate| Candidate {
        condition: join([one.condition.clone(), other.condition.clone()]),
        holds: one.holds.iter().zip(&other.holds).map(|(&one, &other)| holds(one, other)).collect(),
        search_cost: one.search_cost + other.search_cost + MIN_EVIDENCE,
    };
    let later = |first: usize| parts[first + 1..].iter().map(move |other| pair(&parts[first], other));
    (0..parts.len()).flat_map(later).collect()
}

impl<'a> Parent<'a> {
    fn new(question: &'a Question, answers: &Answers, rows: &[usize]) -> Option<Self> {
        let given: Vec<_> = rows.iter().map(|&row| answers.codes(row, &question.id)).collect();
        let mut values = match &question.kind {
            Kind::Single(options) | Kind::Multiple(options) => options.scale.codes.clone(),
            Kind::Number(_) | Kind::Slider(..) => given.concat(),
            _ => return None,
        };
        values.sort_by(f64::total_cmp);
        values.dedup();
        let place = |code: &f64| values.partition_point(|value| value < code) as u16;
        let chosen = given.iter().map(|codes| codes.iter().map(place).collect()).collect();
        Some(Self { question, values, chosen })
    }

    /// The tests of this question that go with seeing the other beyond chance.
    fn candidates(&self, seen: &[bool]) -> Vec<Candidate> {
        let mut by_value = vec![Response::default(); self.values.len()];
        for (row, chosen) in self.chosen.iter().enumerate() {
            chosen.iter().for_each(|&place| by_value[usize::from(place)].add(seen[row]));
        }
        let all_seen: f64 = by_value.iter().map(|response| response.seen).sum();
        let is_closed = |response: &Response| {
            response.rows > 0.0 && response.seen <= MAX_STRAY_SHARE * all_seen.min(5.0 * response.rows)
        };
        let places = |test: &dyn Fn(&Response) -> bool| {
            (0..by_value.len()).filter(|&place| test(&by_value[place])).collect::<Vec<_>>()
        };
        let open = places(&|response| response.rows > 0.0 && !is_closed(response));
        let sure = places(&|response| response.rate() >= GOOD_RESPONSE);
        // Most pairs of questions show no contrast at all, and need no closer look.
        if !by_value.iter().any(is_closed) && (sure.is_empty() || sure == open) {
            return Vec::new();
        }
        let candidates = match self.question.kind {
            // The first two differ in whether those who skipped this question are let in.
            Kind::Single(_) => vec![self.one_of(&open), self.none_of(&places(&is_closed)), self.one_of(&sure)],
            Kind::Multiple(_) => {
                // A box can look sure only because those who tick it tick a sure one too, so the surest go first.
                let surest = by_value.iter().map(|response| response.rate()).fold(0.0, f64::max);
                let nearly_surest = places(&|response| response.rate() >= surest - (1.0 - GOOD_RESPONSE) / 4.0);
                vec![self.one_of(&nearly_surest), self.one_of(&sure), self.none_of(&places(&is_closed))]
            }
            _ => self.bounded(&places(&|response| response.seen > 0.0)),
        };
        // Those who broke off or missed a page leave both questions blank, which is no routing.
        let answering = || (0..seen.len()).filter(|&row| !self.chosen[row].is_empty());
        let is_beyond_chance = |candidate: &Candidate| {
            let split = Split::of(&candidate.holds, seen, answering());
            split.let_in.rate() > split.kept_out.rate() && split.evidence() - candidate.search_cost >= MIN_EVIDENCE
        };
        let mut found: Vec<Candidate> = Vec::new();
        for candidate in candidates.into_iter().filter(is_beyond_chance) {
            if found.iter().all(|other| other.holds != candidate.holds) {
                found.push(candidate);
            }
        }
        found
    }

    fn candidate(&self, comparison: Comparison, holds: impl Fn(&[u16]) -> bool) -> Candidate {
        let choices = self.values.len() as f64;
        Candidate {
            condition: Condition::on(&self.question.id, comparison),
            holds: self.chosen.iter().map(|chosen| holds(chosen)).collect(),
            search_cost: if self.question.options().is_some() { choices * 2f64.ln() } else { choices.ln() },
        }
    }

    fn one_of(&self, places: &[usize]) -> Candidate {
        let codes = places.iter().map(|&place| self.values[place]);
        self.candidate(Comparison::is(codes), |chosen| chosen.iter().any(|&place| places.contains(&place.into())))
    }

    fn none_of(&self, places: &[usize]) -> Candidate {
        let codes = places.iter().map(|&place| self.values[place]);
        self.candidate(Comparison::is_not(codes), |chosen| !chosen.iter().any(|&place| places.contains(&place.into())))
    }

    fn bounded(&self, open: &[usize]) -> Vec<Candidate> {
        let (Some(&lowest), Some(&highest)) = (open.first(), open.last()) else { return Vec::new() };
        let passes = |chosen: &[u16], range: std::ops::RangeInclusive<usize>| {
            chosen.iter().any(|&place| range.contains(&place.into()))
        };
        vec![
            self.candidate(Comparison::AtLeast(self.values[lowest]), |chosen| passes(chosen, lowest..=usize::MAX)),
            self.candidate(Comparison::AtMost(self.values[highest]), |chosen| passes(chosen, 0..=highest)),
        ]
    }
}
