//! Turns records into a dataset, whether they come from a database or from files.

use super::{Project, version_file};
use crate::counts::{Counts, Keep, Marks, Standing};
use crate::dataset::{Case, Dataset, Joined, Plan};
use crate::error::{Error, Result, listed};
use crate::incoming::Attribute;
use crate::notice::{Notice, Subject};
use crate::record::Record;
use crate::version::Version;
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// One revision of an interview, as it reached the study.
pub struct Arrival {
    pub record: Record,
    /// Microseconds since 1970.
    pub received: i64,
    /// Whether the study was closed by then.
    pub late: bool,
}

struct Revision {
    case: Case,
    number: u32,
    standing: Standing,
}

impl Revision {
    /// The least is the interview's last word: a finished record before an unfinished one, then the highest
    /// revision, then the first to arrive. So the order in which they were sent does not matter.
    fn precedence(&self) -> (Reverse<bool>, Reverse<u32>, i64) {
        (Reverse(self.case.finished), Reverse(self.number), self.case.received)
    }
}

pub struct DatasetBuilder<'a> {
    project: &'a Project,
    /// With its versions, and no cases yet.
    dataset: Dataset,
    revisions: Vec<Revision>,
    joined: BTreeMap<String, Joined>,
    notices: Vec<Notice>,
}

impl<'a> DatasetBuilder<'a> {
    /// `named` has the ids of the versions that the records name, the newest first.
    pub fn new(project: &'a Project, named: &[String]) -> Result<Self> {
        let mut notices = Vec::new();
        let current = match project.current() {
            // An edit that still awaits its fit must not lock the researcher out of their data.
            Err(mismatch @ Error::ModelMismatch { .. }) => {
                notices.push(Notice::warning(Subject::Study, mismatch.to_string()));
                Version::new(&project.survey, None)?
            }
            other => other?,
        };
        let mut versions = Vec::new();
        for (id, json) in
            named.iter().filter(|id| **id != current.id).filter_map(|id| project.versions.get_key_value(id))
        {
            match Version::parse(json.clone()) {
                Ok(version) => versions.push(version),
                Err(error) => notices.push(Notice::warning(Subject::file(version_file(id)), error.to_string())),
            }
        }
        versions.insert(0, current);
        Ok(Self { project, dataset: Dataset::new(versions), revisions: Vec::new(), joined: BTreeMap::new(), notices })
    }

    /// Takes any revisions, in any order.
    pub fn add(&mut self, arrivals: Vec<Arrival>) {
        let revisions: Vec<_> = arrivals.into_par_iter().map(|arrival| self.revision(arrival)).collect();
        self.revisions.extend(revisions);
    }

    fn revision(&self, Arrival { record, received, late }: Arrival) -> Revision {
        let versions = &self.dataset.versions;
        let is_version_known = versions.iter().any(|version| version.id == record.version);
        let is_question = |id: &str| versions.iter().any(|version| version.place(id).is_some());
        let marks = Marks {
            other_study: self.project.identity.check(&record, is_version_known, is_question).is_err(),
            excluded: self.project.exclusions.contains(&record.id),
            preview: record.preview,
            replayed: record.replayed,
            unknown_version: !is_version_known,
        };
        Revision {
            number: record.revision,
            standing: marks.standing(),
            case: self.dataset.case(record, received, late),
        }
    }

    /// Takes a cell of an outside table. A later value replaces an earlier one.
    pub fn join(&mut self, Attribute { key, id, name, value }: Attribute) {
        self.joined.entry(name).or_default().by_key.entry(key).or_default().insert(id.into(), value.into());
    }

    /// Every interview that counts, at its last revision, in order of arrival.
    pub fn finish(self, keep: Keep) -> (Dataset, Vec<Notice>) {
        let Self { project, mut dataset, mut revisions, joined, mut notices } = self;
        revisions.par_sort_unstable_by(|a, b| (&a.case.id, a.precedence()).cmp(&(&b.case.id, b.precedence())));
        revisions.dedup_by(|later, first| later.case.id == first.case.id);

        let has_real_interviews = revisions.iter().any(|revision| revision.standing == Standing::Real);
        let mut counts = Counts::default();
        let mut unknown = Unknown::default();
        revisions.retain(|Revision { case, standing, .. }| {
            let is_kept = keep.keeps(*standing, has_real_interviews);
            if is_kept {
                counts.kept += 1;
                counts.late += usize::from(case.late);
                counts.kept_replayed += usize::from(*standing == Standing::Replayed);
            } else {
                counts.leave_out(*standing, 1);
            }
            if *standing == Standing::UnknownVersion {
                unknown.interviews.push(case.id.to_string());
                unknown.versions.insert(dataset.version_name(case).into());
            }
            is_kept
        });
        counts.unmatched = project.exclusions.len() - counts.excluded;
        notices.insert(0, Notice::info(Subject::Study, format!("Read {counts}.")));
        notices.extend(unknown.notice());

        dataset.cases = revisions.into_iter().map(|revision| revision.case).collect();
        dataset.cases.par_sort_unstable_by(|a, b| (a.received, &a.id).cmp(&(b.received, &b.id)));
        dataset.counts = counts;
        dataset.plan = Plan::of(&project.survey);
        dataset.join(joined);
        notices.extend(dataset.notices());
        (dataset, notices)
    }
}

/// The interviews whose versions the study lacks.
#[derive(Default)]
struct Unknown {
    interviews: Vec<String>,
    versions: BTreeSet<String>,
}

impl Unknown {
    fn notice(self) -> Option<Notice> {
        let text = format!(
            "interviews on a version that the study lacks are only exported, and count in no result: {}. If they are \
             this study's, copy each version's file from the published site into the study's versions folder",
            listed(&self.versions)
        );
        (!self.interviews.is_empty()).then(|| Notice::warning(Subject::Interviews(self.interviews), text))
    }
}
