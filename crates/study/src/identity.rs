//! What tells one study's records and databases from another's.
//!
//! `init` gives a study a random id. A study without one, being written by hand or made by askfew 0.1, derives its
//! id from one of its versions. Two clones of such a study may pick different versions, so it also answers to the id
//! that any of its other versions would give.

use crate::error::{Error, Result, quoted};
use crate::record::{Record, Via, is_id};
use crate::version::Version;
use askfew_engine::id_of;
use rustc_hash::FxHashSet;
use std::path::Path;

pub const FILE: &str = "study-id";

#[derive(Debug, Clone, PartialEq)]
pub struct Identity {
    /// What the study's pages put on their records.
    pub id: String,
    /// Other ids that the study has gone by.
    pub aliases: Vec<String>,
}

/// The id of a study that has none of its own, from one of its versions.
pub fn derived_id(version_id: &str) -> String {
    id_of(&format!("the study of version {version_id}"))
}

impl Identity {
    pub fn new(id: String) -> Self {
        Self { id, aliases: Vec::new() }
    }

    /// Reads the `study-id` file: the id, and then any aliases, one on each line.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let fix = "restore this file from git or a backup, or copy `study` from the survey.json that was published";
        let mut ids = Vec::new();
        for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
            let id = line.trim().to_lowercase();
            if !is_id(&id) {
                let cause = format!("{} is not an id of 32 hexadecimal digits; {fix}", quoted(line));
                return Err(Error::place(path, format!("line {}", index + 1), cause));
            }
            ids.push(id);
        }
        if ids.is_empty() {
            return Err(Error::file(path, format!("there is no id here; {fix}")));
        }
        Ok(Self { id: ids.remove(0), aliases: ids })
    }

    pub fn answers_to(&self, id: &str) -> bool {
        self.id == id || self.aliases.iter().any(|alias| alias == id)
    }

    /// If the id is derived from one of these versions of the study, those of all the others become aliases.
    pub fn add_clones<'a>(&mut self, version_ids: impl IntoIterator<Item = &'a String>) {
        let derived: Vec<_> = version_ids.into_iter().map(|version_id| derived_id(version_id)).collect();
        if derived.contains(&self.id) {
            self.aliases.extend(derived);
        }
    }

    /// Checks that a record is this study's. One from askfew 0.1 has no id, and goes by what it holds: it must name a
    /// version of the study, or else most of its questions must be the study's.
    pub fn check(
        &self,
        record: &Record,
        is_version_known: bool,
        is_question: impl Fn(&str) -> bool,
    ) -> std::result::Result<(), Foreign> {
        if !record.study.is_empty() {
            return match self.answers_to(&record.study) {
                true => Ok(()),
                false => Err(Foreign::Id(record.study.clone())),
            };
        }
        if is_version_known {
            return Ok(());
        }
        let questions = || record.log.iter().filter(|entry| entry.via != Via::Crowd);
        let known = questions().filter(|entry| is_question(&entry.question)).count();
        match 2 * known >= questions().count() {
            true => Ok(()),
            false => Err(Foreign::Questions(record.version.clone())),
        }
    }
}

/// How a record shows itself to be another study's.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Foreign {
    #[error("of another study, whose id is {}", quoted(.0))]
    Id(String),
    /// With the version that it names.
    #[error("of another study, with other questions and the version {}", quoted(.0))]
    Questions(String),
}

/// How far a survey resembles what a study has published. It decides where ids cannot.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// The same title, and mostly the same questions.
    Same,
    /// One of the two.
    Unclear,
    /// Neither.
    Different,
}

pub fn likeness(current: &Version, published: &[Version]) -> Likeness {
    let has_title = published.iter().any(|version| version.survey.title.first() == current.survey.title.first());
    let known: FxHashSet<_> = published.iter().flat_map(wordings).collect();
    let shared = wordings(current).filter(|wording| known.contains(wording)).count();
    let has_questions = 2 * shared > wordings(current).count();
    match (has_title, has_questions) {
        (true, true) => Likeness::Same,
        (false, false) => Likeness::Different,
        _ => Likeness::Unclear,
    }
}

/// Each question's id and wording. A crowd's seeds count as questions with no id.
fn wordings(version: &Version) -> impl Iterator<Item = (&str, &str)> {
    let questions = version.questions.iter().map(|question| (question.id.as_str(), question.text.first()));
    let seeds = version.survey.crowd.iter().flat_map(|crowd| &crowd.seeds);
    questions.chain(seeds.map(|seed| ("", seed.as_str())))
}
