//! Scales for columns of numbers.

use super::missing_codes::{self, Tally};
use super::{Plan, Role, headings, places_where};
use crate::draft::demographics::Subject;
use crate::draft::outline::MAX_OPTIONS;
use crate::draft::outline::{Bounds, OptOut, Options, Order, Scale};
use crate::draft::selection::Wish;
use crate::draft::vocabulary;
use crate::survey::{Text, Value};
use crate::table::{Unfit, words};
use indexmap::IndexMap;

/// A wider run of whole numbers is a slider.
const MAX_POINTS: usize = 12;
/// Larger numbers are amounts or ids, not ratings.
const MAX_RATING: f64 = 1000.0;
const MAX_PERCENT: f64 = 100.0;
/// A measurement's limits lie this share of the pilot's range beyond each of its ends.
const ROOM_BEYOND_PILOT: f64 = 0.25;
/// No more distinct numbers than this are a choice, however they are spaced.
const MAX_SPACED_POINTS: usize = 7;
/// With this many columns, a family of headings is a battery that speaks for its members.
const MIN_BATTERY: usize = 3;

/// A column of whole numbers with no labels, whose scale its neighbours help to settle.
struct Bare {
    place: usize,
    tally: Tally,
}

pub(super) fn plan(plans: &mut [Plan]) {
    let numeric = places_where(plans, |role| matches!(role, Role::Numbers));
    let tallies: Vec<_> = numeric.iter().map(|&place| Tally::of(plans[place].column)).collect();
    let is_unbroken =
        |tally: &&Tally| tally.0.len() <= MAX_POINTS && tally.high() - tally.low() + 1.0 == tally.0.len() as f64;
    let widest = tallies.iter().filter(is_unbroken).map(Tally::high).fold(0.0, f64::max);
    let mut bare = Vec::new();
    for (&place, mut tally) in numeric.iter().zip(tallies) {
        let plan = &mut plans[place];
        plan.missing = missing_codes::of(plan.column, &tally, widest);
        tally.remove(&plan.missing);
        drop_slips(&mut tally);
        match labelled(plan, &tally).map(Role::Choice).or_else(|| unlabelled(plan, &tally)) {
            Some(role) => plan.role = role,
            None => bare.push(Bare { place, tally }),
        }
    }
    drop_zeros_for_skips(plans, &mut bare);
    share_spans(plans, &bare);
    share_labels(plans, &numeric);
}

/// A rare fraction on a short scale is no point of it.
fn drop_slips(tally: &mut Tally) {
    let whole = Tally(tally.0.iter().copied().filter(|count| count.code.fract() == 0.0).collect());
    if tally.0.len() <= MAX_SPACED_POINTS && 100 * (tally.rows() - whole.rows()) < whole.rows() {
        *tally = whole;
    }
}

fn run(low: f64, high: f64) -> Vec<f64> {
    (low as i64..=high as i64).map(|code| code as f64).collect()
}

/// The scale that the file's own labels describe, with unlabelled points between them.
fn labelled(plan: &mut Plan, tally: &Tally) -> Option<Options> {
    let column = plan.column;
    let embedded = column.answers().filter_map(|level| words::embedded_code(&level.text));
    let mut named: Vec<(f64, &str)> =
        column.labels.iter().map(|(code, label)| (*code, label.as_str())).chain(embedded).collect();
    named.retain(|(_, label)| !label.trim().is_empty() && !words::means_missing(label));
    named.sort_by(|a, b| a.0.total_cmp(&b.0));
    named.dedup_by_key(|(code, _)| *code);

    // A labelled code that stands apart from the scale was still on offer.
    let mut asides: Vec<_> = named.extract_if(.., |(code, _)| plan.missing.contains(code)).collect();
    let mut tail = vocabulary::tail(&named.iter().map(|(_, label)| *label).collect::<Vec<_>>());
    if let Some(tail) = tail.take_if(|tail| tail.is_off_scale) {
        asides.extend(named.drain(tail.start..));
    }
    let is_aside = |code: &f64| asides.iter().any(|(aside, _)| aside == code);
    let mut codes: Vec<f64> =
        named.iter().map(|(code, _)| *code).chain(tally.codes().filter(|code| !is_aside(code))).collect();
    codes.sort_by(f64::total_cmp);
    codes.dedup();
    if named.is_empty() || !(2..=MAX_OPTIONS).contains(&codes.len()) {
        return None;
    }
    // Labels at its ends alone say that a scale runs between them.
    let low = codes[0];
    let high = codes[codes.len() - 1];
    let is_nearly_labelled = named.len() > 2 && 5 * named.len() >= 4 * codes.len();
    if named.len() < codes.len() && high - low < MAX_POINTS as f64 && tally.is_whole() {
        codes = run(low, high);
    } else if named.len() < codes.len() && !is_nearly_labelled {
        return None;
    }
    plan.missing.retain(|code| !is_aside(code));

    let label = |code: &f64| named.iter().find(|(other, _)| other == code).map_or("", |(_, label)| *label);
    let labels: Vec<_> = codes.iter().map(label).collect();
    let scale = match vocabulary::known_scale(&labels).filter(|known| !known.is_monotone()) {
        // Codes are often only the order in which a tool met the labels.
        Some(known) => {
            let mut order: Vec<_> = (0..codes.len()).collect();
            order.sort_by(|&a, &b| known.scores[a].total_cmp(&known.scores[b]));
            let labels: Vec<_> = order.iter().map(|&place| labels[place]).collect();
            let pilot_codes = order.iter().map(|&place| Value::Number(codes[place])).collect();
            Scale { pilot_codes, ..Scale::numbered(&labels, 1, Order::Known) }
        }
        None => {
            let order = if tail.is_some() { Order::Guessed } else { Order::Known };
            Scale { labels: labels.into_iter().map(Text::from).collect(), order, ..Scale::of_codes(codes) }
        }
    };
    let opt_out = |&(code, label): &(f64, &str)| OptOut { label: label.into(), pilot_code: Some(Value::Number(code)) };
    Some(Options { opt_outs: asides.iter().map(opt_out).collect(), ..scale.into() })
}

/// None for a short run of whole numbers.
fn unlabelled(plan: &Plan, tally: &Tally) -> Option<Role> {
    /// With more rows than this, numbers that all differ are ids. So are those of a shorter unbroken run.
    const SURE_ID_ROWS: usize = 30;
    let rows = plan.column.cells.len();
    let distinct = tally.0.len();
    let width = tally.high() - tally.low();
    let is_id = distinct == rows && rows > MAX_SPACED_POINTS && (rows > SURE_ID_ROWS || width == (rows - 1) as f64);
    let is_wanted = plan.wish == Wish::Take;
    let choice = |order| Role::Choice(Scale { order, ..Scale::of_codes(tally.codes().collect()) }.into());
    let subject = plan.demographic.map(|demographic| demographic.subject);
    let is_category = matches!(subject, Some(Subject::Place | Subject::Sex | Subject::Other));
    Some(match distinct {
        0 => Role::LeftOut(Unfit::Empty),
        1 if words::is_conventional_gap(tally.low()) => Role::LeftOut(Unfit::Empty),
        _ if tally.low().abs().max(tally.high().abs()) >= 1e14 => Role::LeftOut(Unfit::TooLarge),
        1 if subject.is_some() => Role::LeftOut(Unfit::Constant),
        _ if is_category && tally.is_whole() && distinct <= MAX_OPTIONS && !is_id => choice(Order::Unordered),
        _ if is_category && !is_wanted => Role::LeftOut(Unfit::TooManyCategories),
        _ if subject == Some(Subject::Income) && distinct > MAX_POINTS => Role::Number(Bounds::default()),
        _ if subject.is_some() && distinct <= MAX_POINTS => choice(Order::Known),
        _ if is_id && tally.is_whole() && !is_wanted => Role::LeftOut(Unfit::Id),
        _ if tally.low().abs().max(tally.high().abs()) > MAX_RATING && !is_wanted => Role::LeftOut(Unfit::TooLarge),
        _ if tally.is_whole() && width < MAX_POINTS as f64 => return None,
        2..=MAX_SPACED_POINTS
            if rows >= 10 * distinct && tally.0.windows(2).all(|pair| pair[1].code - pair[0].code > 1e-3) =>
        {
            choice(Order::Known)
        }
        _ => range(tally),
    })
}

/// Round ends that take in every answer.
fn range(tally: &Tally) -> Role {
    let low = tally.low();
    let high = tally.high();
    let (min, max) = if low >= 0.0 && high <= MAX_PERCENT && high > MAX_PERCENT / 2.0 {
        (0.0, MAX_PERCENT)
    } else {
        // A rating starts from 1 or below. A measurement, such as a height, may go beyond what the pilot met.
        let room = if low > 1.0 { ROOM_BEYOND_PILOT * (high - low) } else { 0.0 };
        let least = (low - room).max(low.min(0.0));
        let unit = if high - low >= 10.0 { 10.0 } else { 1.0 };
        let min = (least / unit).floor() * unit;
        let max = ((high + room) / unit).ceil() * unit;
        // Adding zero takes the sign off −0.
        (min + 0.0, max.max(low.floor() + 1.0) + 0.0)
    };
    let bounds = Bounds { min: Some(min), max: Some(max), step: None };
    if tally.is_whole() && max - min <= MAX_RATING { Role::Slider(bounds) } else { Role::Number(bounds) }
}

/// Groups columns by their family of headings. Those in no battery are one group.
fn batteries<'a>(plans: &[Plan], bare: &'a [Bare]) -> Vec<Vec<&'a Bare>> {
    let mut families = IndexMap::<_, Vec<_>>::new();
    for column in bare {
        families.entry(headings::family(plans[column.place].column)).or_default().push(column);
    }
    let (mut batteries, loose): (Vec<_>, Vec<_>) =
        families.into_values().partition(|family| family.len() >= MIN_BATTERY);
    batteries.push(loose.concat());
    batteries
}

fn drop_zeros_for_skips(plans: &mut [Plan], bare: &mut [Bare]) {
    let mut skipping = Vec::new();
    for mut battery in batteries(plans, bare) {
        battery.sort_by(|a, b| a.tally.high().total_cmp(&b.tally.high()));
        for alike in battery.chunk_by(|a, b| a.tally.high() == b.tally.high()) {
            if missing_codes::has_zeros_for_skips(&alike.iter().map(|column| &column.tally).collect::<Vec<_>>()) {
                skipping.extend(alike.iter().map(|column| column.place));
            }
        }
    }
    for column in bare.iter_mut().filter(|column| skipping.contains(&column.place)) {
        let below_one: Vec<_> = column.tally.codes().filter(|&code| code < 1.0).collect();
        column.tally.remove(&below_one);
        plans[column.place].missing.extend(below_one);
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct Span {
    low: i64,
    high: i64,
}

impl Span {
    fn of(tally: &Tally) -> Self {
        Self { low: tally.low() as i64, high: tally.high() as i64 }
    }

    fn steps(self) -> i64 {
        self.high - self.low
    }

    /// Scales start at 0 or 1, or run either side of 0.
    fn is_usual(self) -> bool {
        self.high > self.low && (self.low == 0 || self.low == 1 || self.low == -self.high)
    }
}

fn share_spans(plans: &mut [Plan], bare: &[Bare]) {
    let users_of_spans = |columns: &mut dyn Iterator<Item = &Bare>| {
        let mut users = IndexMap::<Span, usize>::new();
        columns.for_each(|column| *users.entry(Span::of(&column.tally)).or_default() += 1);
        users
    };
    let everywhere = users_of_spans(&mut bare.iter());
    let batteries = batteries(plans, bare);
    for (number, battery) in (1..).zip(&batteries) {
        let among_namesakes = users_of_spans(&mut battery.iter().copied());
        // A battery borrows from the rest of the table only if its own answers show no whole scale.
        let is_self_sufficient = number < batteries.len() && among_namesakes.keys().any(|span| span.is_usual());
        for column in battery {
            let span = widened(&column.tally, if is_self_sufficient { &among_namesakes } else { &everywhere });
            plans[column.place].role = Role::Choice(Scale::of_codes(run(span.low as f64, span.high as f64)).into());
        }
    }
}

/// A small pilot misses rare answers, so a column takes the wider scale of its peers where its own counts make
/// that likely. A popular answer at its end shows that the scale really stops there.
fn widened(tally: &Tally, users: &IndexMap<Span, usize>) -> Span {
    /// An end that more people chose would have had company beyond it.
    const FEW: usize = 10;
    /// The same, where the wider scale is far commoner. It is shared among the points that would be added.
    const FEW_IF_OUTNUMBERED: usize = 40;
    let own = Span::of(tally);
    let is_likely = |&(&wider, &wider_users): &(&Span, &usize)| {
        let added = (wider.steps() - own.steps()).clamp(1, 4) as usize;
        let few = if wider_users >= 3 * users[&own] { FEW_IF_OUTNUMBERED / added } else { FEW };
        let is_yes_no = own.steps() == 1 && wider.steps() > 2 && (users[&own] > 1 || tally.rows_with(tally.high()) > 3);
        let may_go_higher = wider.high == own.high || tally.rows_with(tally.high()) <= few;
        let may_start_lower = own.low != 1 || wider.high == own.high || wider_users > users[&own];
        let may_go_lower = wider.low == own.low || (tally.rows_with(tally.low()) <= few && may_start_lower);
        let contains_own = wider != own && wider.low <= own.low && wider.high >= own.high;
        contains_own && (!own.is_usual() || (!is_yes_no && may_go_higher && may_go_lower))
    };
    let best = users.iter().filter(is_likely).max_by_key(|&(wider, &users)| (wider.is_usual(), users, -wider.steps()));
    match best.map_or(own, |(&wider, _)| wider) {
        Span { low, high } if low == high && low > 1 => Span { low: low - 1, high },
        Span { low, high } if low == high => Span { low, high: high + 1 },
        Span { low: 2..=3, high } => Span { low: 1, high },
        span => span,
    }
}

/// Labels such as "1 - Never" are seen only where somebody chose them, so columns that agree pool theirs.
fn share_labels(plans: &mut [Plan], numeric: &[usize]) {
    let embedded = |place: usize| {
        let plan = &plans[place];
        let scale = &plan.options()?.scale;
        (plan.column.labels.is_empty() && scale.pilot_codes.is_empty() && !scale.labels.is_empty())
            .then(|| (place, scale.clone()))
    };
    let scales: Vec<_> = numeric.iter().copied().filter_map(embedded).collect();
    let contains = |whole: &Scale, part: &Scale| {
        part.codes
            .iter()
            .zip(&part.labels)
            .all(|point| whole.codes.iter().zip(&whole.labels).any(|other| other == point))
    };
    for (place, own) in &scales {
        let fullest = scales
            .iter()
            .map(|(_, other)| other)
            .filter(|other| contains(other, own))
            .max_by_key(|other| other.codes.len());
        if let (Role::Choice(options), Some(fullest)) = (&mut plans[*place].role, fullest) {
            options.scale = fullest.clone();
        }
    }
}

/// Among ratings, a column of large numbers is an amount or a duration.
pub(super) fn drop_amounts(plans: &mut [Plan]) {
    let ratings = plans.iter().filter(|plan| plan.options().is_some()).count();
    let is_large = |plan: &Plan| match plan.role {
        Role::Slider(bounds) | Role::Number(bounds) if plan.demographic.is_none() && plan.wish != Wish::Take => {
            bounds.min.into_iter().chain(bounds.max).any(|end| end.abs() > MAX_PERCENT)
        }
        _ => false,
    };
    if plans.iter().filter(|plan| is_large(plan)).count() * 2 < ratings {
        plans.iter_mut().filter(|plan| is_large(plan)).for_each(|plan| plan.role = Role::LeftOut(Unfit::TooLarge));
    }
}

/// A column that nobody answered is still a question if it stands among questions on one scale, or the
/// table is mostly blank.
pub(super) fn fill_blanks(plans: &mut [Plan]) {
    let blanks: usize = plans.iter().map(|plan| plan.column.blanks()).sum();
    let cells: usize = plans.iter().map(|plan| plan.column.cells.len()).sum();
    let is_empty = |plan: &Plan| plan.is_left_out_as(Unfit::Empty);
    let is_all_questions = plans.iter().all(|plan| is_empty(plan) || !matches!(plan.role, Role::LeftOut(_)));
    let is_mostly_blank = blanks * 2 > cells && is_all_questions;
    for place in places_where(plans, |role| matches!(role, Role::LeftOut(Unfit::Empty))) {
        let before = plans[..place].iter().rfind(|plan| !is_empty(plan));
        let after = plans[place..].iter().find(|plan| !is_empty(plan));
        let is_among_like =
            before.and_then(Plan::options) == after.and_then(Plan::options) && plans[place].column.wording.is_none();
        if let Some(options) = before.or(after).and_then(Plan::options).filter(|_| is_among_like || is_mostly_blank) {
            plans[place].role = Role::Choice(options.clone());
        }
    }
}
