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
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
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
    facts: Facts,
}

/// What a record said that its case does not.
struct Facts {
    revision: u32,
    /// All but `excluded`, since that list may change.
    marks: Marks,
}

/// What a builder knew besides its dataset. The two together can take more records, with none read again.
pub struct Remainder {
    /// One for each of the dataset's cases.
    kept: Vec<Facts>,
    left_out: Vec<Revision>,
    notices: Vec<Notice>,
}

impl Revision {
    /// The least is the interview's last word: a finished record before an unfinished one, then the highest
    /// revision, then the first to arrive. So the order in which they were sent does not matter.
    fn precedence(&self) -> (Reverse<bool>, Reverse<u32>, i64) {
        (Reverse(self.case.finished), Reverse(self.facts.revision), self.case.received)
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

    /// Goes on from `pause`. The project may have other exclusions, but must be otherwise the same.
    pub fn resume(project: &'a Project, mut dataset: Dataset, remainder: Remainder) -> Self {
        let Remainder { kept, left_out, notices } = remainder;
        let cases = std::mem::take(&mut dataset.cases).into_iter();
        let revisions = cases.zip(kept).map(|(case, facts)| Revision { case, facts }).chain(left_out).collect();
        Self { project, dataset, revisions, joined: BTreeMap::new(), notices }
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
            excluded: false,
            preview: record.preview,
            replayed: record.replayed,
            unknown_version: !is_version_known,
        };
        Revision { facts: Facts { revision: record.revision, marks }, case: self.dataset.case(record, received, late) }
    }

    /// Takes a cell of an outside table. A later value replaces an earlier one.
    pub fn join(&mut self, Attribute { key, id, name, value }: Attribute) {
        self.joined.entry(name).or_default().by_key.entry(key).or_default().insert(id.into(), value.into());
    }

    /// Every interview that counts, at its last revision, in order of arrival.
    pub fn finish(self, keep: Keep) -> (Dataset, Vec<Notice>) {
        let (dataset, notices, _) = self.pause(keep);
        (dataset, notices)
    }

    /// As `finish`, with what it takes to `resume`.
    pub fn pause(self, keep: Keep) -> (Dataset, Vec<Notice>, Remainder) {
        let Self { project, mut dataset, revisions, joined, notices } = self;
        let revisions = last_of_each(revisions);
        let standing_of = |Revision { case, facts }: &Revision| {
            Marks { excluded: project.exclusions.contains(&*case.id), ..facts.marks }.standing()
        };
        let has_real_interviews = revisions.iter().any(|revision| standing_of(revision) == Standing::Real);

        let mut remainder = Remainder { kept: Vec::new(), left_out: Vec::new(), notices };
        let mut counts = Counts::default();
        let mut unknown = Unknown::default();
        dataset.cases.reserve_exact(revisions.len());
        for revision in revisions {
            let standing = standing_of(&revision);
            if standing == Standing::UnknownVersion {
                unknown.interviews.push(revision.case.id.to_string());
                unknown.versions.insert(dataset.version_name(&revision.case).into());
            }
            if keep.keeps(standing, has_real_interviews) {
                counts.kept += 1;
                counts.late += usize::from(revision.case.late);
                counts.kept_replayed += usize::from(standing == Standing::Replayed);
                dataset.cases.push(revision.case);
                remainder.kept.push(revision.facts);
            } else {
                counts.leave_out(standing, 1);
                remainder.left_out.push(revision);
            }
        }
        counts.unmatched = project.exclusions.len() - counts.excluded;

        let mut notices = vec![Notice::info(Subject::Study, format!("Read {counts}."))];
        notices.extend(remainder.notices.iter().cloned());
        notices.extend(unknown.notice());
        let used: FxHashSet<_> = dataset.cases.iter().filter_map(|case| case.version).collect();
        dataset.unused_versions = (1..dataset.versions.len()).filter(|version| !used.contains(version)).collect();
        dataset.counts = counts;
        dataset.plan = Plan::of(&project.survey);
        dataset.join(joined);
        notices.extend(dataset.notices());
        (dataset, notices, remainder)
    }
}

/// Each interview's last word, in order of arrival.
fn last_of_each(mut revisions: Vec<Revision>) -> Vec<Revision> {
    let mut last = FxHashMap::with_capacity_and_hasher(revisions.len(), FxBuildHasher);
    let mut is_last = vec![true; revisions.len()];
    for (index, revision) in revisions.iter().enumerate() {
        let best = last.entry(&revision.case.id).or_insert(index);
        if revision.precedence() < revisions[*best].precedence() {
            is_last[*best] = false;
            *best = index;
        } else if *best != index {
            is_last[index] = false;
        }
    }
    let mut is_last = is_last.into_iter();
    revisions.retain(|_| is_last.next() == Some(true));
    // This sort is quick on a list that is nearly in order, as a resumed one is.
    revisions.par_sort_by(|a, b| (a.case.received, &a.case.id).cmp(&(b.case.received, &b.case.id)));
    revisions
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
