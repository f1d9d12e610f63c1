//! How a request and its reply travel. The top of www/studio/protocol.d.ts describes it.

use crate::reply::Refusal;
use askfew_studio::{Failure, Upload};
use axum::body::{Body, Bytes};
use axum::http::StatusCode;
use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use tokio::sync::mpsc;
use tokio_util::io::ReaderStream;

const MAX_BODY_BYTES: usize = 1 << 30;
const CHUNK_BYTES: usize = 1 << 16;
const PROGRESS_STEPS: f64 = 200.0;
/// Chunks that may wait for a slow reader.
const BACKLOG: usize = 16;

#[derive(Deserialize)]
struct Heading {
    request: Box<RawValue>,
    #[serde(default)]
    uploads: Vec<Announced>,
}

#[derive(Deserialize)]
struct Announced {
    name: String,
    size: usize,
}

/// The request's JSON, and its uploads.
pub(super) async fn read(body: Body) -> Result<(String, Vec<Upload>), Refusal> {
    let malformed = || Refusal(StatusCode::BAD_REQUEST, "this request is malformed, or did not arrive whole".into());
    let mut bytes = Vec::new();
    let mut chunks = body.into_data_stream();
    while let Some(chunk) = chunks.next().await {
        bytes.extend_from_slice(&chunk.map_err(|_| malformed())?);
        if bytes.len() > MAX_BODY_BYTES {
            return Err(Refusal(StatusCode::PAYLOAD_TOO_LARGE, "the studio takes at most 1 GB at a time".into()));
        }
    }
    let end = bytes.iter().position(|&byte| byte == b'\n').map_or(bytes.len(), |newline| newline + 1);
    let heading: Heading = serde_json::from_slice(&bytes[..end]).map_err(|_| malformed())?;
    let mut uploads = Vec::new();
    for Announced { name, size } in heading.uploads.into_iter().rev() {
        let start = bytes.len().checked_sub(size).filter(|&start| start >= end).ok_or_else(malformed)?;
        uploads.push(Upload { name, bytes: bytes.split_off(start) });
    }
    uploads.reverse();
    if bytes.len() == end { Ok((heading.request.get().into(), uploads)) } else { Err(malformed()) }
}

/// The reply, while it is being written.
#[derive(Clone)]
pub(super) struct Line {
    sender: mpsc::Sender<std::io::Result<Bytes>>,
    last_step: Arc<AtomicU32>,
}

/// What unwinds work that nobody waits for.
struct Cancelled;

impl Line {
    pub fn new() -> (Self, Body) {
        let (sender, mut receiver) = mpsc::channel(BACKLOG);
        let body = Body::from_stream(futures_util::stream::poll_fn(move |context| receiver.poll_recv(context)));
        (Self { sender, last_step: Arc::default() }, body)
    }

    pub fn check_wanted(&self) -> askfew_studio::Result<()> {
        if self.sender.is_closed() { Err(Failure::new("Cancelled", "This was cancelled.")) } else { Ok(()) }
    }

    /// Runs work that reports its progress. If the reader hangs up, it stops at its next report.
    pub fn watch<T>(
        &self,
        work: impl FnOnce(askfew_study::fit::Progress) -> askfew_studio::Result<T>,
    ) -> askfew_studio::Result<T> {
        let progress = |done: f64| {
            if self.sender.is_closed() {
                resume_unwind(Box::new(Cancelled));
            }
            let step = (done * PROGRESS_STEPS) as u32;
            if self.last_step.swap(step, Ordering::Relaxed) != step {
                drop(self.sender.try_send(Ok(format!("{}\n", serde_json::json!({ "progress": done })).into())));
            }
        };
        let crashed =
            || Failure::new("Crashed", "The studio stopped, and changed nothing. The collector's log says why.");
        catch_unwind(AssertUnwindSafe(|| work(&progress))).unwrap_or_else(|_| self.check_wanted().and(Err(crashed())))
    }

    pub async fn answer(self, answer: &[u8], download: Option<File>) {
        drop(self.sender.send(Ok([br#"{"answer":"#, answer, b"}\n"].concat().into())).await);
        let Some(file) = download else { return };
        let mut chunks = ReaderStream::with_capacity(tokio::fs::File::from_std(file), CHUNK_BYTES);
        while let Some(chunk) = chunks.next().await {
            if self.sender.send(chunk).await.is_err() {
                return;
            }
        }
    }

    pub async fn fail(self, failure: Failure) {
        drop(self.sender.send(Ok(format!("{}\n", serde_json::json!({ "failure": failure })).into())).await);
    }
}

/// A download on its way, in a scratch file that is made at the first write. A large table is then never held in
/// memory, and a slow reader holds up no other request.
#[derive(Default)]
pub(super) struct Spool {
    file: Option<std::io::BufWriter<File>>,
    pub size: usize,
}

impl std::io::Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(std::io::BufWriter::with_capacity(CHUNK_BYTES, tempfile::tempfile()?)),
        };
        file.write(bytes).inspect(|written| self.size += written)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.file.as_mut().map_or(Ok(()), |file| file.flush())
    }
}

impl Spool {
    pub fn into_file(self) -> std::io::Result<Option<File>> {
        let Some(buffered) = self.file else { return Ok(None) };
        let mut file = buffered.into_inner()?;
        std::io::Seek::rewind(&mut file)?;
        Ok(Some(file))
    }
}
