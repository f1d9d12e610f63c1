//! Select-all questions and rankings, which a pilot holds in a column for each option.

use super::{Plan, Role, headings, lists, places_where};
use crate::draft::outline::{Kind, MAX_OPTIONS, MAX_RANKED, Options, Order, Question, Scale};
use crate::draft::vocabulary::is_none_of_these;
use crate::survey::Value;
use crate::table::words::pattern;
use crate::table::{Column, Level};
use regex::Regex;
use rustc_hash::FxHashSet;
use std::sync::LazyLock;

/// Fewer rows could rank their answers by chance.
const MIN_RANKING_ROWS: usize = 10;

pub(super) fn find(plans: &mut [Plan]) {
    let open = places_where(plans, |role| matches!(role, Role::Open));
    let columns: Vec<_> = plans.iter().map(|plan| plan.column).collect();
    for family in open.chunk_by(|&one, &next| are_kin(columns[one], columns[next])) {
        let members = |places: &[usize]| places.iter().map(|&place| columns[place]).collect::<Vec<_>>();
        if let Some(question) = ranking(&members(family)) {
            carry(plans, family, question);
            continue;
        }
        for run in family.chunk_by(|&one, &next| could_be_box(columns[one]) && could_be_box(columns[next])) {
            let listed = || lists::select_all(columns[run[0]]).filter(|_| run.len() == 1);
            if let Some(question) = tick_boxes(&members(run)).or_else(listed) {
                carry(plans, run, question);
            }
        }
    }
}

fn carry(plans: &mut [Plan], places: &[usize], question: Question) {
    places.iter().for_each(|&place| plans[place].role = Role::InGroup);
    plans[places[0]].role = Role::Group(question.into());
}

/// Typeform heads each box's column with its option, and writes the option again for a tick.
fn echoes_heading(column: &Column) -> bool {
    column.values().next().is_some() && column.values().all(|level| *level.text == column.name)
}

fn are_kin(one: &Column, next: &Column) -> bool {
    let family = headings::family(one);
    (!family.is_empty() && family == headings::family(next)) || (echoes_heading(one) && echoes_heading(next))
}

fn could_be_box(column: &Column) -> bool {
    let few: Vec<_> = column.answers().take(3).collect();
    few.len() <= 2 && (few.iter().filter(|level| column.is_tick(level)).count() <= 1 || is_one_or_two(column))
}

/// Some files write 1 for a tick and 2 for none.
fn is_one_or_two(column: &Column) -> bool {
    column.labels.is_empty() && column.answers().all(|level| matches!(level.number, Some(1.0 | 2.0)))
}

/// Whether the file's own words call this a tick box.
fn is_called_box(column: &Column) -> bool {
    static SELECT_ALL: LazyLock<Regex> =
        LazyLock::new(|| pattern("(?i)all that apply|(select|check|tick|mark|choose) (all|any|up to)"));
    static TICK: LazyLock<Regex> =
        LazyLock::new(|| pattern("(?i)^(not |un)?(selected|checked|ticked|mentioned|quoted|marked|chosen)$"));
    let labels = column.labels.iter().map(|(_, label)| label.as_str());
    let says_tick = labels.chain(column.answers().map(|level| &*level.text)).any(|text| TICK.is_match(text));
    column.is_tick_box || says_tick || column.wording.as_ref().is_some_and(|wording| SELECT_ALL.is_match(wording))
}

fn tick_boxes(columns: &[&Column]) -> Option<Question> {
    if !(2..=MAX_OPTIONS).contains(&columns.len()) {
        return None;
    }
    // Yes and no, or 1 and 0, are also what a battery of separate questions holds, so they prove nothing.
    let is_tick_or_blank = |column: &&Column| column.labels.len() <= 1 && column.values().count() <= 1;
    let has_gaps = |column: &&Column| column.blanks() > 0 && column.values().next().is_some();
    let is_signed = |column: &&Column| {
        column.labels.is_empty() && column.answers().all(|level| level.number.is_some_and(|sign| sign.abs() == 1.0))
    };
    let has_minus = |column: &&Column| column.answers().any(|level| level.number == Some(-1.0));
    let shares_blanks =
        |column: &&Column| (0..column.cells.len()).all(|row| column.is_blank(row) == columns[0].is_blank(row));
    let are_boxes = columns.iter().any(|column| is_called_box(column))
        || (columns.iter().all(is_tick_or_blank)
            && 2 * columns.iter().copied().filter(|column| has_gaps(column)).count() > columns.len())
        || (columns.iter().all(is_signed) && columns.iter().any(has_minus) && columns.iter().all(shares_blanks));
    if !are_boxes {
        return None;
    }
    let mut question = grouped(columns, "Select all that apply.", Kind::Multiple);
    if columns.iter().any(|column| column.answers().filter(|level| column.is_tick(level)).count() > 1) {
        question.ticked = vec![Value::Number(1.0)];
    }
    Some(question)
}

/// Columns in which nearly everyone who filled them all used each place once.
fn ranking(columns: &[&Column]) -> Option<Question> {
    let places = columns.len();
    let is_place = |level: &Level| {
        level.number.is_some_and(|place| place.fract() == 0.0 && (1.0..=places as f64).contains(&place))
    };
    let holds_places =
        |column: &&Column| column.answers().all(|level| is_place(level) || super::missing_codes::is_gap(level));
    if !(3..=MAX_RANKED).contains(&places) || !columns.iter().all(holds_places) {
        return None;
    }
    let mut whole = 0;
    let mut faulty = 0;
    for row in 0..columns[0].cells.len() {
        let given: Vec<_> = columns
            .iter()
            .map(|column| column.cell(row))
            .filter(|cell| is_place(cell))
            .flat_map(|cell| cell.number)
            .collect();
        let distinct: FxHashSet<_> = given.iter().map(|&place| place as usize).collect();
        whole += usize::from(distinct.len() == places);
        faulty += usize::from(distinct.len() != places && !given.is_empty());
    }
    (whole >= MIN_RANKING_ROWS && 10 * faulty <= whole).then(|| grouped(columns, "Put these in order.", Kind::Ranking))
}

fn grouped(columns: &[&Column], instruction: &str, kind: fn(Options) -> Kind) -> Question {
    let shared = headings::shared_wording(columns);
    // With no wording, a box's label is the best name that it has.
    let own_words = |column: &&Column| {
        let ticks: Vec<_> = column
            .answers()
            .filter(|level| column.is_tick(level))
            .filter_map(|level| column.words_for(level))
            .collect();
        let is_own = |words: &str| {
            columns.iter().filter(|other| other.answers().any(|level| other.words_for(level) == Some(words))).count()
                == 1
        };
        let tick = ticks.first().copied().filter(|words| ticks.len() == 1 && is_own(words));
        tick.or(column.wording.as_deref()).unwrap_or(&column.name).to_string()
    };
    let labels = shared.as_ref().map_or_else(|| columns.iter().map(own_words).collect(), |shared| shared.rows.clone());
    let same_wording = columns[0].wording.clone().filter(|_| columns[0].wording == columns[1].wording);
    let text = shared.map(|shared| shared.question).or(same_wording).unwrap_or(instruction.into());
    let mut question = Question {
        id: if echoes_heading(columns[0]) {
            format!("{}_etc", columns[0].id)
        } else {
            headings::shared_id(columns, &text)
        },
        text: text.as_str().into(),
        kind: kind(Scale::numbered(&labels, 1, Order::Unordered).into()),
        columns: columns.iter().map(|column| column.id.clone()).collect(),
        ..Question::default()
    };
    if let Kind::Multiple(options) = &mut question.kind {
        let is_ticked = |place: usize, row: usize| {
            let cell = columns[place].cell(row);
            !columns[place].is_blank(row) && !cell.is_declared_missing && columns[place].is_tick(cell)
        };
        let stands_alone = |place: usize| {
            let is_with_others =
                |row| is_ticked(place, row) && (0..columns.len()).any(|other| other != place && is_ticked(other, row));
            !(0..columns[0].cells.len()).any(is_with_others)
        };
        let exclusive = (0..labels.len()).filter(|&place| is_none_of_these(&labels[place]) && stands_alone(place));
        options.exclusive = exclusive.map(|place| options.scale.codes[place]).collect();
    }
    question
}
