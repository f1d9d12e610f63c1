//! A whole study in memory, with its records as files. The browser's worker holds one.

use crate::call::Call;
use crate::failure::{Failure, Result};
use crate::files::{Files, Listed, revision};
use crate::job::{Job, Response};
use crate::operations::{Step, Studio};
use crate::paths::{RECORDS, VERSIONS, is_study_file};
use crate::records;
use crate::workspace::Workspace;
use askfew_study::counts::Keep;
use askfew_study::dataset::Dataset;
use askfew_study::identity;
use askfew_study::notice::{Notice, Subject};
use askfew_study::project::{EXCLUSIONS_FILE, MODEL_FILE, SURVEY_FILE};
use std::borrow::Cow;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct MemoryStudy {
    studio: Studio,
    files: MemoryFiles,
    /// Until a file changes that it depends on.
    interviews: Option<ReadInterviews>,
}

#[derive(Default)]
struct MemoryFiles {
    /// Each with the count of writes when it was written.
    by_path: BTreeMap<String, (Vec<u8>, u128)>,
    writes: u128,
}

struct ReadInterviews {
    keep: Keep,
    dataset: Dataset,
    notices: Vec<Notice>,
}

impl Files for MemoryFiles {
    fn list(&self) -> Result<Vec<Listed>> {
        let files = self.by_path.iter();
        Ok(files
            .map(|(path, (bytes, stamp))| Listed { path: path.clone(), size: bytes.len() as u64, stamp: *stamp })
            .collect())
    }

    fn read(&self, path: &str) -> Result<Option<Cow<'_, [u8]>>> {
        Ok(self.by_path.get(path).map(|(bytes, _)| bytes.into()))
    }
}

impl ReadInterviews {
    /// Whether a dataset that keeps these would be the same.
    fn serves(&self, keep: Keep) -> bool {
        let counts = &self.dataset.counts;
        let is_same = |own: bool, wanted: bool, left_out: usize| own == wanted || (wanted && left_out == 0);
        is_same(self.keep.previews, keep.previews, counts.previews)
            && is_same(self.keep.unknown_versions, keep.unknown_versions, counts.unknown_versions)
    }
}

impl MemoryStudy {
    pub fn file(&self, path: &str) -> Option<&[u8]> {
        self.files.by_path.get(path).map(|(bytes, _)| &bytes[..])
    }

    /// None removes it. A file that is no part of a study is passed over.
    pub fn set_file(&mut self, path: &str, bytes: Option<Vec<u8>>) {
        if !is_study_file(path) || self.file(path) == bytes.as_deref() {
            return;
        }
        let is_named = [SURVEY_FILE, MODEL_FILE, EXCLUSIONS_FILE, identity::FILE].contains(&path);
        if is_named || path.starts_with(RECORDS) || path.starts_with(VERSIONS) {
            self.interviews = None;
        }
        self.files.writes += 1;
        match bytes {
            Some(bytes) => self.files.by_path.insert(path.into(), (bytes, self.files.writes)),
            None => self.files.by_path.remove(path),
        };
    }

    /// Carries out a request and makes its changes. Their bytes are then in `file`, and no longer in the response.
    pub fn call(&mut self, call: Call) -> Result<Response> {
        let progress = call.progress;
        let download = call.download;
        let mut response = match self.studio.call(&self.files, Call { download: &mut *download, ..call })? {
            Step::Done(response) => response,
            Step::NeedsInterviews(job) => self.run(*job, progress, download)?,
        };
        for change in &response.changes {
            if change.base.as_ref().is_some_and(|base| *base != revision(self.file(&change.path))) {
                return Err(Failure::conflict(&change.path));
            }
        }
        for change in &mut response.changes {
            self.set_file(&change.path, change.bytes.take());
        }
        Ok(response)
    }

    fn run(
        &mut self,
        job: Job,
        progress: askfew_study::fit::Progress,
        download: &mut dyn std::io::Write,
    ) -> Result<Response> {
        let project = &job.project;
        let read = match self.interviews.take().filter(|read| read.serves(job.keep)) {
            Some(read) => read,
            None => {
                let (dataset, notices) = records::dataset(&Workspace::new(&self.files)?, project, job.keep)?;
                ReadInterviews { keep: job.keep, dataset, notices }
            }
        };
        let read = self.interviews.insert(read);
        let lacks_themes = job.wants_themes && read.dataset.questions.iter().any(|question| question.is_text());
        let mut response = job.run(project, &mut read.dataset, &read.notices, progress, download)?;
        if lacks_themes {
            let text = "Written answers are not grouped into themes here. That needs the askfew program.";
            response.notices.push(Notice::info(Subject::Study, text));
        }
        Ok(response)
    }
}
