//! `init`: decides what each column of a pilot is, and drafts survey.toml.

mod guess;
mod labels;
mod numbers;
mod purpose;
mod seriation;
mod vocabulary;
mod write;

pub mod published;

use crate::error::{Error, Result};
use crate::survey::{Preset, Usage};
use crate::table::{Column, Table};

/// The answers that a bank question offers.
#[derive(Debug, Clone, Default, PartialEq)]
struct Scale {
    codes: Vec<f64>,
    labels: Vec<String>,
    /// What the pilot holds for each answer, if not its code.
    pilot_codes: Vec<f64>,
    unconfirmed: bool,
}

impl Scale {
    fn numbered(labels: Vec<String>, first: usize) -> Self {
        Self { codes: (first..first + labels.len()).map(|code| code as f64).collect(), labels, ..Self::default() }
    }
}

#[derive(Debug, Clone, PartialEq)]
enum Role {
    Choice(Scale),
    Range { min: f64, max: f64, whole: bool },
    Covariate(Usage),
    LeftOut(&'static str),
}

struct Plan<'a> {
    column: &'a Column,
    role: Role,
    /// Codes that stand for no answer.
    missing: Vec<f64>,
}

pub struct Draft {
    pub survey: String,
    /// Each column's heading, and what became of it.
    pub columns: Vec<(String, String)>,
    pub questions: usize,
    pub unconfirmed: usize,
}

pub fn draft(table: &Table, title: &str, preset: Option<Preset>) -> Result<Draft> {
    let from_tool = purpose::is_tool_export(table);
    let mut plans: Vec<_> =
        table.columns.iter().map(|column| Plan { column, role: Role::LeftOut("empty"), missing: Vec::new() }).collect();
    let (mut numeric, mut worded) = (Vec::new(), Vec::new());
    for (index, plan) in plans.iter_mut().enumerate() {
        match purpose::of(plan.column, from_tool) {
            purpose::Purpose::Settled(role) => plan.role = role,
            purpose::Purpose::Ages => {
                (plan.role, plan.missing) = (Role::Covariate(Usage::Regression), numbers::impossible_ages(plan.column));
            }
            purpose::Purpose::Numbers => numeric.push(index),
            purpose::Purpose::Words => {
                plan.missing = plan
                    .column
                    .answers()
                    .filter(|level| purpose::is_gap(level))
                    .flat_map(|level| level.number)
                    .collect();
                worded.push(index);
            }
        }
    }
    numbers::plan(&mut plans, &numeric);
    let unknown = labels::plan(&mut plans, &worded);
    guess::plan(&mut plans, &unknown);
    numbers::drop_amounts(&mut plans);
    numbers::fill_blanks(&mut plans);

    let in_bank = || plans.iter().filter(|plan| matches!(plan.role, Role::Choice(_) | Role::Range { .. }));
    let columns: Vec<_> = plans.iter().map(|plan| (plan.column.name.clone(), write::summary(plan))).collect();
    if in_bank().count() == 0 {
        let reasons =
            crate::error::listed(columns.iter().map(|(name, fate)| format!("{} ({fate})", crate::error::quoted(name))));
        return Err(Error::file(
            &table.path,
            format!(
                "no column holds answers on a scale: {reasons}. askfew needs a row for each respondent and a column \
                 for each question"
            ),
        ));
    }
    let unconfirmed = in_bank().filter(|plan| matches!(&plan.role, Role::Choice(scale) if scale.unconfirmed)).count();
    Ok(Draft { survey: write::survey(&plans, title, preset), columns, questions: in_bank().count(), unconfirmed })
}
