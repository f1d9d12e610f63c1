//! The questions whose results an edit would split.

use askfew_study::dataset::{FormChange, form_change};
use askfew_study::meaning::LabelChange;
use askfew_study::survey::{Question, Survey};
use askfew_study::version::Version;
use serde::Serialize;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use ts_rs::TS;

#[derive(Debug, Serialize, TS)]
pub(crate) struct Split {
    question: String,
    cause: String,
    /// If a label was replaced, the `formerly` that says that the two mean the same.
    #[ts(type = "{ [old: string]: string } | null")]
    formerly: Option<BTreeMap<String, String>>,
}

/// Versions by id. One never changes.
#[derive(Default)]
pub(crate) struct VersionCache(Mutex<HashMap<String, Arc<Version>>>);

impl VersionCache {
    /// None if its JSON is missing or damaged.
    pub fn get(&self, id: &str, json: impl FnOnce() -> Option<String>) -> Option<Arc<Version>> {
        let mut known = self.0.lock().ok()?;
        if !known.contains_key(id) {
            known.insert(id.into(), Version::parse(json()?).ok()?.into());
        }
        known.get(id).cloned()
    }
}

fn questions(survey: &Survey) -> impl Iterator<Item = &Question> {
    survey.bank.iter().chain(survey.fixed())
}

/// What sets `new` apart from the `fielded` versions, and did not already set `old` apart.
pub(super) fn new_splits(old: Option<&Survey>, new: &Survey, fielded: &[Arc<Version>]) -> Vec<Split> {
    let old: HashMap<_, _> = old.into_iter().flat_map(questions).map(|question| (&question.id, question)).collect();
    let change_from = |version: &Version, question: &Question| {
        form_change(&version.questions[version.place(&question.id)?], question, &question.formerly)
    };
    let split = |question: &Question| {
        let was_pooled =
            |version: &&Arc<Version>| old.get(&question.id).is_none_or(|old| change_from(version, old).is_none());
        let (cause, formerly) =
            match fielded.iter().filter(was_pooled).find_map(|version| change_from(version, question))? {
                FormChange::Scale => ("its type, codes or ends differ".into(), None),
                FormChange::Label(change) => match &change {
                    LabelChange::Replaced { old, new } => {
                        (change.to_string(), Some([(old.clone(), new.clone())].into()))
                    }
                    LabelChange::Moved { .. } => (change.to_string(), None),
                },
            };
        Some(Split { question: question.id.clone(), cause, formerly })
    };
    questions(new).filter_map(split).collect()
}
