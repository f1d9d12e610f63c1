//! Works out a questionnaire from a pilot alone.
//!
//! Each column gets a `Plan`. The passes below settle the plans in turn: what is no question, which columns are
//! one question together, the scales of numbers and of words, and what was calculated. `questions` then turns
//! the plans into an outline.

mod categories;
mod derived;
mod groups;
mod guess;
mod headings;
mod labels;
mod lists;
mod missing_codes;
mod numbers;
mod purpose;
mod questions;
mod scaling;
mod seriation;

pub(super) use purpose::left_out_by_heading;

use super::demographics::Demographic;
use super::outline::{Bounds, Options, Outline, Question, ScoredScale};
use super::selection::{Selection, Wish};
use crate::error::Result;
use crate::table::{Column, Table, Unfit};

#[derive(Debug, Clone)]
enum Role {
    /// Not settled yet.
    Open,
    /// Every answer is a number, or holds one. Its scale is not settled yet.
    Numbers,
    /// Its scale is not settled yet.
    Words,
    Choice(Options),
    Slider(Bounds),
    Number(Bounds),
    Text,
    /// A select-all question or a ranking, which the first of its columns carries.
    Group(Box<Question>),
    InGroup,
    /// A covariate that nobody is asked, such as an experiment's arm.
    Parameter,
    /// The sum or mean of other columns, which it lists by their ids in the table.
    Total(ScoredScale),
    LeftOut(Unfit),
}

struct Plan<'a> {
    column: &'a Column,
    wish: Wish,
    role: Role,
    demographic: Option<&'static Demographic>,
    /// Codes that stand for no answer.
    missing: Vec<f64>,
}

impl Plan<'_> {
    fn options(&self) -> Option<&Options> {
        if let Role::Choice(options) = &self.role { Some(options) } else { None }
    }

    fn is_left_out_as(&self, reason: Unfit) -> bool {
        matches!(self.role, Role::LeftOut(own) if own == reason)
    }
}

fn places_where(plans: &[Plan], is_wanted: impl Fn(&Role) -> bool) -> Vec<usize> {
    (0..plans.len()).filter(|&place| is_wanted(&plans[place].role)).collect()
}

/// Also says, for each column, why it was left out.
pub(super) fn outline(table: &Table, selection: &Selection) -> Result<(Outline, Vec<Option<Unfit>>)> {
    let names: Vec<_> = table.columns.iter().map(|column| column.names().collect()).collect();
    let wishes = selection.wishes(&names, &table.path)?;
    let plan = |(column, wish)| Plan { column, wish, role: Role::Open, demographic: None, missing: Vec::new() };
    let mut plans: Vec<_> = table.columns.iter().zip(wishes).map(plan).collect();

    purpose::by_heading(&mut plans, table);
    groups::find(&mut plans);
    purpose::by_content(&mut plans, table);
    numbers::plan(&mut plans);
    labels::plan(&mut plans);
    guess::plan(&mut plans);
    derived::find(&mut plans);
    numbers::drop_amounts(&mut plans);
    numbers::fill_blanks(&mut plans);

    let outline = questions::outline(&mut plans, table);
    let reason = |plan: &Plan| match plan.role {
        Role::LeftOut(reason) => Some(reason),
        Role::Total(_) => Some(Unfit::Calculated),
        _ => None,
    };
    Ok((outline, plans.iter().map(reason).collect()))
}
