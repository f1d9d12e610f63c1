//! model.json.

use crate::draft::run_opposite_ways;
use crate::error::{Error, Result};
use crate::fit::Provenance;
use crate::learn::Learned;
use crate::meaning::is_same_text;
use crate::survey::{Question, Survey};
use crate::versioned::parse_versioned;
use askfew_engine::Model;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use std::path::Path;

const FORMAT: u32 = 1;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ModelFile {
    format: u32,
    /// How the model was made, for the reader and the methods paragraph.
    #[serde(default)]
    source: String,
    /// What each item was fitted to.
    #[serde(default)]
    answers: IndexMap<String, crate::fit::FittedAnswers>,
    /// What the codes meant, by question.
    #[serde(default)]
    labels: IndexMap<String, Vec<String>>,
    /// How a pilot was last read, by question. A fit with no pilot carries it over.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pilot: IndexMap<String, PilotKey>,
    /// How many of the field's interviews there were when it was fitted.
    #[serde(default)]
    pub(super) interviews: usize,
    /// Set if it was learned in the field.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub learned: Option<Learned>,
    /// Set, from 0 to 1, while it is young and the survey still draws most of its questions at random.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) maturity: Option<f64>,
    #[serde(flatten)]
    pub model: Model,
}

/// What a pilot's numbers were taken to mean for one question.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct PilotKey {
    /// What the pilot held for each answer, with the answer's label.
    pub answers: Vec<(String, String)>,
    /// Whether survey.toml stated those values as `pilot_codes`. Otherwise they were the question's codes.
    pub is_stated: bool,
}

impl PilotKey {
    pub fn of(question: &Question) -> Self {
        let is_stated = !question.pilot.codes.is_empty();
        let values = if is_stated { written(&question.pilot.codes) } else { written(question.codes()) };
        Self { answers: values.into_iter().zip(question.code_labels()).collect(), is_stated }
    }

    pub fn stated_values(&self) -> Vec<&String> {
        self.answers.iter().filter(|_| self.is_stated).map(|(value, _)| value).collect()
    }

    /// What the pilot held for a label.
    pub fn value_of(&self, label: &str) -> Option<&String> {
        self.answers.iter().find(|(_, known)| is_same_text(known, label)).map(|(value, _)| value)
    }
}

/// Values as survey.toml writes them.
fn written(values: &[impl Serialize]) -> Vec<String> {
    let write = |value| serde_json::to_string(value).unwrap_or_default().trim_end_matches(".0").into();
    values.iter().map(write).collect()
}

/// A label that both lists have, but under different values, or else the first of a scale that was reworded and turned
/// round.
pub(super) fn moved_label<'a, T: PartialEq>(old: &'a [(T, String)], new: &[(T, String)]) -> Option<&'a String> {
    let has_moved = |(old_value, label): &&(T, String)| {
        let mut namesakes = new.iter().filter(|(_, other)| is_same_text(label, other)).peekable();
        namesakes.peek().is_some() && namesakes.all(|(value, _)| value != old_value)
    };
    let is_turned = |_: &&(T, String)| {
        let [was, is] = [old, new].map(|list| list.iter().map(|(_, label)| label.as_str()).collect::<Vec<_>>());
        old.iter().map(|(value, _)| value).eq(new.iter().map(|(value, _)| value))
            && was != is
            && run_opposite_ways(&was, &is)
    };
    old.iter().find(has_moved).or_else(|| old.first().filter(is_turned)).map(|(_, label)| label)
}

impl ModelFile {
    pub fn new(survey: &Survey, model: Model, Provenance { source, answers }: Provenance) -> Self {
        let labels = survey.bank.iter().map(|question| (question.id.clone(), question.code_labels()));
        let labels = labels.filter(|(_, labels)| !labels.is_empty()).collect();
        Self {
            format: FORMAT,
            source,
            answers,
            labels,
            pilot: IndexMap::new(),
            interviews: 0,
            learned: None,
            maturity: None,
            model,
        }
    }

    /// `path` is for messages.
    pub fn parse(json: &str, path: &Path) -> Result<Self> {
        parse_versioned(json, FORMAT).map_err(|error| match error {
            Error::Damaged { .. } => Error::file(path, format!("{error}. Restore it, or fit the model again")),
            other => Error::file(path, other),
        })
    }

    pub fn provenance(&self) -> Provenance {
        Provenance { source: self.source.clone(), answers: self.answers.clone() }
    }

    /// The answers to the question, as it now stands, that the model was fitted to. None if that was not recorded.
    pub(super) fn answers_to(&self, question: &Question) -> Option<usize> {
        if self.moved_label(question).is_some() {
            return Some(0);
        }
        question.items().iter().map(|item| Some(self.answers.get(&item.id)?.count)).max()?
    }

    /// A label of the question that had another code when the model was fitted.
    pub(super) fn moved_label(&self, question: &Question) -> Option<String> {
        let placed = |labels: Vec<String>| labels.into_iter().enumerate().collect::<Vec<_>>();
        let labels = placed(question.code_labels());
        if let Some(fitted) = self.labels.get(&question.id) {
            return moved_label(&placed(fitted.clone()), &labels).cloned();
        }
        // With no labels, its answers were known by their codes. Those may since have become labels, or pilot codes.
        let codes = placed(written(&self.model.items.iter().find(|item| item.id == question.id)?.codes));
        let pilot_codes = placed(written(&question.pilot.codes));
        // Labels from 0 on codes from 1 move every number, and change no order.
        let is_reordered = |now: &&Vec<(usize, String)>| {
            !now.iter().filter_map(|(_, value)| codes.iter().position(|(_, code)| code == value)).is_sorted()
        };
        let reordered = [&labels, &pilot_codes].into_iter().filter(|_| !labels.is_empty()).find(is_reordered)?;
        moved_label(&codes, reordered).cloned()
    }

    /// A model of askfew 0.1 has no key, and is taken to have read its pilot by the codes.
    pub(super) fn pilot_key(&self, id: &str) -> Option<PilotKey> {
        self.pilot.get(id).cloned().or_else(|| {
            let codes = written(&self.model.items.iter().find(|item| item.id == id)?.codes);
            Some(PilotKey { answers: codes.into_iter().zip(self.labels.get(id)?.clone()).collect(), is_stated: false })
        })
    }

    pub(super) fn remember_pilot(&mut self, survey: &Survey) {
        let labelled = survey.bank.iter().filter(|question| self.labels.contains_key(&question.id));
        self.pilot = labelled.map(|question| (question.id.clone(), PilotKey::of(question))).collect();
    }

    pub(super) fn remember_pilot_of(&mut self, earlier: &Self) {
        self.pilot = self.labels.keys().filter_map(|id| Some((id.clone(), earlier.pilot_key(id)?))).collect();
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a model has only string keys")
    }
}
