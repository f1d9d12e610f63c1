//! `askfew crowd try`.

use super::{Stored, distinct};
use crate::terminal::{bar, warn};
use anyhow::{Context, Result, ensure};
use askfew_collector::crowd::seeded;
use askfew_collector::store::DATABASE_FILE;
use askfew_folder::{Study, read_text};
use askfew_study::cells;
use askfew_study::error::{listed, quoted};
use askfew_study::sheet::Sheet;
use askfew_text::{Pipeline, Rehearsed};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

pub(super) const NO_BLOCK: &str = "this survey has no [crowd] block; `askfew init --template issues` writes one";
const MAX_TEXT_BYTES: u64 = 64 << 20;

pub(super) fn warn_of_outages(pipeline: &Pipeline) {
    for outage in pipeline.outages() {
        warn(format!("{outage}. Suggestions are still collected, and each new one is held for review"));
    }
}

#[derive(clap::Args)]
pub struct Try {
    #[command(flatten)]
    stored: Stored,
    /// A text file with an answer on each line, or a table with --column
    file: PathBuf,
    /// The table to write. To the terminal if left out
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
    /// Read the answers from this column of a table
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// The open question that the lines answer. The first if left out
    #[arg(long, value_name = "ID")]
    question: Option<String>,
}

impl Try {
    pub fn run(self) -> Result<()> {
        let study = Study::open(&self.stored.study)?;
        let crowd = study.survey.crowd.as_ref().context(NO_BLOCK)?;
        self.out.iter().try_for_each(|out| distinct(out, &self.file))?;
        let ids: Vec<_> = crowd.open.iter().map(|open| open.id.as_str()).collect();
        let question = self.question.as_deref().or(ids.first().copied()).unwrap_or_default();
        ensure!(self.question.is_none() || ids.contains(&question), "the open questions are {}", listed(&ids));
        let texts = answers(&self.file, self.column.as_deref())?;
        let bank = match self.stored.database.is_some() || study.path(DATABASE_FILE).exists() {
            true => self.stored.with(async |_, store| Ok(store.crowd_items().await?))?,
            false => Vec::new(),
        };
        let calls = AtomicU32::new(0);
        let most = crowd.pipeline.max_calls;
        let allowance = Box::new(move || calls.fetch_add(1, Ordering::Relaxed) < most);
        let pipeline = Pipeline::load(crowd, &study.survey.languages, &study.folder, allowance);
        warn_of_outages(&pipeline);
        let progress = bar("Reading", texts.len() as u64);
        let outcomes = pipeline.rehearse(&texts, question, seeded(crowd, bank), || progress.inc(1));
        progress.finish_and_clear();

        let row = |(text, outcome): (String, Rehearsed)| {
            let first = outcome.items.first().cloned();
            cells![text, outcome.verdict.name(), first, outcome.reason, outcome.items.join(" | ")].into()
        };
        let rows = texts.into_iter().zip(outcomes).map(row).collect();
        let sheet = Sheet::of_rows(&["text", "verdict", "item", "reason", "items"], rows);
        super::save_or_print(&sheet, self.out.as_deref())
    }
}

fn answers(path: &Path, column: Option<&str>) -> Result<Vec<String>> {
    if let Some(name) = column {
        let table = askfew_folder::read_table(path)?;
        let names = || listed(table.columns.iter().map(|column| &column.name));
        let column = table
            .column(name)
            .with_context(|| format!("{}: there is no column {}, only {}", path.display(), quoted(name), names()))?;
        return Ok((0..table.rows.len()).map(|row| column.cell(row).text.to_string()).collect());
    }
    ensure!(
        path.metadata().map_or(0, |file| file.len()) <= MAX_TEXT_BYTES,
        "{}: a text file is at most 64 MB",
        path.display()
    );
    let text = read_text(path)?.replace("\r\n", "\n");
    ensure!(
        !text.contains('\0'),
        "{}: this is not plain text; for a table, name its column with --column",
        path.display()
    );
    let lines: Vec<_> = text.trim_end().split_terminator(['\n', '\r']).map(String::from).collect();
    if let Some(line) = lines.iter().position(|line| line.contains(char::REPLACEMENT_CHARACTER)) {
        warn(format!("{}, line {}: a character is unreadable; save the file as UTF-8", path.display(), line + 1));
    }
    Ok(lines)
}
