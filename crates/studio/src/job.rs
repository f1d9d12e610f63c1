//! How a request ends: at once, or once its front end has fetched the interviews.

use crate::failure::{Failure, Result};
use crate::files::Change;
use askfew_study::counts::Keep;
use askfew_study::dataset::Dataset;
use askfew_study::fit::Progress;
use askfew_study::notice::Notice;
use askfew_study::project::{Output, Project};
use serde::Serialize;
use serde_json::value::RawValue;
use std::io::Write;
use ts_rs::TS;

#[derive(Debug)]
pub struct Response {
    pub reply: Box<RawValue>,
    pub notices: Vec<Notice>,
    pub changes: Vec<Change>,
    /// The name of the download, if one was written.
    pub download: Option<String>,
}

#[derive(Serialize, TS)]
pub(crate) struct Download {
    name: String,
    r#type: String,
    size: usize,
}

impl Response {
    /// The protocol's `Answer`, as JSON on one line.
    pub fn answer(&self, download_size: usize) -> String {
        #[derive(Serialize)]
        struct Answer<'a> {
            reply: &'a RawValue,
            notices: &'a [Notice],
            changed: Vec<&'a str>,
            download: Option<Download>,
        }
        let download = self.download.clone().map(|name| Download {
            r#type: mime_guess::from_path(&name).first_or_octet_stream().to_string(),
            name,
            size: download_size,
        });
        let changed = self.changes.iter().map(|change| change.path.as_str()).collect();
        raw(&Answer { reply: &self.reply, notices: &self.notices, changed, download }).to_string()
    }
}

pub(crate) fn raw(reply: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(reply).expect("a reply has only string keys")
}

/// What an operation on the interviews works with.
pub(crate) struct Interviews<'a> {
    pub project: &'a Project,
    pub dataset: &'a mut Dataset,
    pub progress: Progress<'a>,
    /// Starts with what there was to say of reading the interviews.
    pub notices: Vec<Notice>,
    sink: &'a mut dyn Write,
    download: Option<String>,
    changes: Vec<Change>,
}

/// Writes a download under the name that was asked for, whose extension decides the format of a table.
pub(crate) struct Downloader<'a> {
    sink: &'a mut dyn Write,
    name: &'a mut Option<String>,
}

impl Downloader<'_> {
    pub fn send(self, output: &Output, name: &str) -> Result<()> {
        *self.name = Some(name.into());
        Ok(output.write_as(name.as_ref(), self.sink)?)
    }
}

impl Interviews<'_> {
    /// The dataset, and a way to download what borrows from it.
    pub fn with_downloader(&mut self) -> (&Dataset, Downloader<'_>) {
        (self.dataset, Downloader { sink: self.sink, name: &mut self.download })
    }

    pub fn write_all(&mut self, outputs: &[Output]) -> Result<()> {
        for output in outputs {
            self.changes.push(Change { path: output.name.clone(), bytes: Some(output.to_bytes()?), base: None });
        }
        Ok(())
    }
}

type Work<R> = Box<dyn Fn(&mut Interviews) -> Result<R> + Send + Sync>;

/// The part of a request that needs the interviews. They come from a database or from files, and are slow to read,
/// so the front end keeps them between requests.
pub struct Job<R = Box<RawValue>> {
    pub project: Project,
    pub keep: Keep,
    /// Whether the answers to text questions should first be grouped, where that can be done.
    pub wants_themes: bool,
    /// Whether it only looks, so that its answer can be kept while the study and its interviews stay the same.
    pub is_view: bool,
    /// What else its answer depends on.
    pub other_inputs: String,
    work: Work<R>,
}

impl<R: Serialize + 'static> Job<R> {
    pub(crate) fn new(
        project: Project,
        keep: Keep,
        work: impl Fn(&mut Interviews) -> Result<R> + Send + Sync + 'static,
    ) -> Self {
        Self { project, keep, wants_themes: false, is_view: false, other_inputs: String::new(), work: Box::new(work) }
    }

    pub(crate) fn into_view(self) -> Self {
        Self { is_view: true, ..self }
    }

    pub(crate) fn with_other_inputs(self, other_inputs: String) -> Self {
        Self { other_inputs, ..self }
    }

    pub(crate) fn with_themes(self, wants_themes: bool) -> Self {
        Self { wants_themes, ..self }
    }

    pub(crate) fn into_json(self) -> Job {
        let Self { project, keep, wants_themes, is_view, other_inputs, work } = self;
        Job {
            project,
            keep,
            wants_themes,
            is_view,
            other_inputs,
            work: Box::new(move |interviews| Ok(raw(&work(interviews)?))),
        }
    }
}

impl Job {
    /// `project` is the job's own, with whatever the database adds. `dataset` is left as it was.
    pub fn run(
        &self,
        project: &Project,
        dataset: &mut Dataset,
        notices: &[Notice],
        progress: Progress,
        download: &mut dyn Write,
    ) -> std::result::Result<Response, Failure> {
        let mut interviews = Interviews {
            project,
            dataset,
            progress,
            notices: notices.into(),
            sink: download,
            download: None,
            changes: Vec::new(),
        };
        interviews.dataset.earlier = None;
        let reply = (self.work)(&mut interviews);
        let Interviews { dataset, notices, download, changes, .. } = interviews;
        dataset.earlier = None;
        Ok(Response { reply: reply?, notices, changes, download })
    }
}

/// An operation's reply, or the job that will give it.
pub(crate) enum Eventual<R> {
    Now(R),
    Later(Box<Job<R>>),
}

impl<R> From<R> for Eventual<R> {
    fn from(reply: R) -> Self {
        Self::Now(reply)
    }
}

impl<R> From<Job<R>> for Eventual<R> {
    fn from(job: Job<R>) -> Self {
        Self::Later(job.into())
    }
}
