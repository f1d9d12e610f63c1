//! What a survey does with each column of a pilot.

use crate::json::Json;
use askfew_study::sample::column_of;
use askfew_study::survey::{Kind, Question, Survey, Value};
use askfew_study::table::{Column, Level, Table, words};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use ts_rs::TS;

/// `multiple` and `ranking` may span several columns. No correction gives them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ColumnKind {
    Scale,
    Categories,
    Number,
    Text,
    Multiple,
    Ranking,
}

/// `covariate` is asked first and informs the model. `parameter` comes from the link, and is not asked.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Bank,
    Always,
    Before,
    Covariate,
    After,
    Parameter,
    ParticipantId,
    #[default]
    LeftOut,
}

/// A value as the pilot holds it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[ts(type = "number | string")]
pub(crate) struct Held(pub Value);

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Usage<'a> {
    pub role: Role,
    pub question: Option<&'a Question>,
    /// The name of the URL parameter.
    pub parameter: Option<&'a str>,
}

impl ColumnKind {
    pub fn of(question: &Question) -> Self {
        match question.kind {
            Kind::Ordinal(_) => Self::Scale,
            Kind::Nominal(_) => Self::Categories,
            Kind::Multiple(_) => Self::Multiple,
            Kind::Ranking(_) => Self::Ranking,
            Kind::Number(_) | Kind::Slider(_) => Self::Number,
            Kind::Text { .. } | Kind::Info => Self::Text,
        }
    }

    pub fn is_single_choice(self) -> bool {
        matches!(self, Self::Scale | Self::Categories)
    }
}

impl Role {
    /// The list in survey.toml that holds its question. None if it is not asked.
    pub fn block(self) -> Option<&'static str> {
        match self {
            Self::Bank | Self::Always => Some("question"),
            Self::Before | Self::Covariate => Some("before"),
            Self::After => Some("after"),
            Self::Parameter | Self::ParticipantId | Self::LeftOut => None,
        }
    }

    pub fn is_in_bank(self) -> bool {
        matches!(self, Self::Bank | Self::Always)
    }
}

impl Held {
    pub fn of(level: &Level) -> Self {
        Self(level.value())
    }

    /// Case and spacing tell no two values apart.
    pub fn is_same(&self, other: &Value) -> bool {
        match (&self.0, other) {
            (Value::Text(own), Value::Text(other)) => words::folded(own) == words::folded(other),
            (own, other) => own == other,
        }
    }

    pub fn text(&self) -> String {
        match &self.0 {
            Value::Number(number) => number.to_string(),
            Value::Text(text) => text.clone(),
        }
    }
}

impl From<&Held> for Json {
    fn from(held: &Held) -> Self {
        (&held.0).into()
    }
}

/// The columns that a question reads.
pub(crate) fn columns_of<'a>(question: &Question, table: &'a Table) -> Vec<&'a Column> {
    let own: Vec<_> = question.pilot.columns.iter().filter_map(|name| table.column(name)).collect();
    if own.is_empty() && question.kind != Kind::Info { column_of(table, question).into_iter().collect() } else { own }
}

/// By the column's id. A column that the survey has no use for is absent.
pub(super) fn usages<'a>(survey: &'a Survey, table: &'a Table) -> HashMap<&'a str, Usage<'a>> {
    let covariate = |id: &str| survey.covariates.iter().find(|covariate| covariate.id == id);
    let mut usages = HashMap::new();
    for name in &survey.url_parameters {
        let is_participant = survey.participant_id.as_ref() == Some(name);
        let heading = covariate(name).and_then(|covariate| covariate.column.as_ref()).unwrap_or(name);
        let column = table.column(heading).or_else(|| table.participant_column().filter(|_| is_participant));
        let role = if is_participant { Role::ParticipantId } else { Role::Parameter };
        usages.extend(column.map(|column| (&*column.id, Usage { role, question: None, parameter: Some(name) })));
    }
    for (block, questions) in [(Role::After, &survey.after), (Role::Before, &survey.before), (Role::Bank, &survey.bank)]
    {
        for question in questions {
            let role = match block {
                Role::Before if covariate(&question.id).is_some() => Role::Covariate,
                Role::Bank if question.always => Role::Always,
                role => role,
            };
            let usage = Usage { role, question: Some(question), parameter: None };
            usages.extend(columns_of(question, table).into_iter().map(|column| (&*column.id, usage)));
        }
    }
    usages
}
