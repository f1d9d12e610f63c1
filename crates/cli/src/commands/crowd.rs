//! The commands for crowd questions.

use super::{Stored, distinct};
use crate::say;
use crate::terminal::{bar, warn};
use anyhow::{Context, Result, anyhow, ensure};
use askfew_collector::crowd::{Decision, Moderator, seeded};
use askfew_collector::store::{DATABASE_FILE, Store};
use askfew_study::cells;
use askfew_study::crowd::{Item, State};
use askfew_study::error::{listed, quoted};
use askfew_study::folder::{Study, read_text};
use askfew_study::sheet::Sheet;
use askfew_study::table::Table;
use askfew_text::{Outcome, Pipeline};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

const NO_BLOCK: &str = "this survey has no [crowd] block; `askfew init --template issues` writes one";
const MAX_TEXT_BYTES: u64 = 64 << 20;

#[derive(clap::Subcommand)]
pub enum Crowd {
    /// Run lines of text through the pipeline, on a scratch copy of the bank
    Try(Try),
    /// Compare samplers and study sizes on made-up or past ratings
    Simulate(super::crowd_plan::Simulate),
    /// List the items that wait for review
    List {
        #[command(flatten)]
        stored: Stored,
        /// List every item, whatever its state
        #[arg(long)]
        all: bool,
    },
    /// Let respondents see these items
    Approve {
        #[command(flatten)]
        stored: Stored,
        /// Ids or exact wordings
        #[arg(required_unless_present = "passed")]
        items: Vec<String>,
        /// Approve every waiting item that passed all the filters
        #[arg(long)]
        passed: bool,
    },
    /// Stop showing these items. Their ratings are kept
    Retire {
        #[command(flatten)]
        stored: Stored,
        /// Ids or exact wordings
        #[arg(required = true)]
        items: Vec<String>,
    },
    /// Approve an item in other words, as a new item
    Reword {
        #[command(flatten)]
        stored: Stored,
        item: String,
        text: String,
    },
    /// Count an item's suggestions towards another, and stop showing it
    Merge {
        #[command(flatten)]
        stored: Stored,
        item: String,
        into: String,
    },
    /// Add items of your own
    Add {
        #[command(flatten)]
        stored: Stored,
        #[arg(required = true)]
        texts: Vec<String>,
    },
}

impl Crowd {
    pub fn run(self) -> Result<()> {
        match self {
            Self::Try(command) => command.run(),
            Self::Simulate(command) => command.run(),
            Self::List { stored, all } => stored.with(async |study, store| {
                Moderator::open(&study, store).await?.context(NO_BLOCK)?;
                let items = store.crowd_items().await?;
                items.iter().filter(|item| all || item.state == State::Pending).for_each(show);
                eprintln!("{}", summary(&items));
                Ok(())
            }),
            Self::Approve { stored, items, passed } => decide(&stored, |bank| {
                let clean = bank.iter().filter(|item| passed && item.state == State::Pending && item.reason.is_empty());
                items
                    .into_iter()
                    .chain(clean.map(|item| item.id.clone()))
                    .map(|item| Decision::Approve { item })
                    .collect()
            }),
            Self::Retire { stored, items } => {
                decide(&stored, |_| items.into_iter().map(|item| Decision::Retire { item }).collect())
            }
            Self::Reword { stored, item, text } => decide(&stored, |_| vec![Decision::Reword { item, text }]),
            Self::Merge { stored, item, into } => decide(&stored, |_| vec![Decision::Merge { item, into }]),
            Self::Add { stored, texts } => {
                decide(&stored, |_| texts.into_iter().map(|text| Decision::Add { text }).collect())
            }
        }
    }
}

fn show(item: &Item) {
    let held = item.state == State::Pending && !item.reason.is_empty();
    let reason = if held { format!("  (held: {})", item.reason) } else { String::new() };
    say!("{}  {:8}  {}{reason}", item.id, item.state.name(), item.text);
}

fn summary(items: &[Item]) -> String {
    let count = |state| items.iter().filter(|item| item.state == state).count();
    format!("Crowd items: {} in the bank, {} waiting for review.", count(State::Active), count(State::Pending))
}

fn decide(stored: &Stored, decisions: impl FnOnce(&[Item]) -> Vec<Decision>) -> Result<()> {
    stored.with(async |study, store| {
        let moderator = Moderator::open(&study, store).await?.context(NO_BLOCK)?;
        let changed = moderator.decide(&decisions(&store.crowd_items().await?)).await?;
        changed.map_err(|cause| anyhow!("{cause}. Nothing was changed"))?.iter().for_each(show);
        eprintln!("{}", summary(&store.crowd_items().await?));
        Ok(())
    })
}

/// Runs the pipeline on whatever text has arrived, as `import` does where no collector runs.
pub async fn process(study: &Study, store: &Store) -> Result<()> {
    let Some(moderator) = Moderator::open(study, store).await? else { return Ok(()) };
    let waiting = moderator.take_in().await?;
    if waiting > 0 {
        let progress = bar("Reading suggestions", waiting as u64);
        moderator.drain(|| progress.inc(1)).await?;
        progress.finish_and_clear();
    }
    moderator.publish(true).await?;
    say!("{}", summary(&store.crowd_items().await?));
    match moderator.take_in().await? {
        0 => {}
        left => warn(format!("{left} suggestions are with another process; if it has stopped, import again")),
    }
    Ok(())
}

/// crowd.json for a static site, if the survey has a crowd block.
pub fn snapshot(stored: &Stored, study: &Study) -> Result<Option<String>> {
    let publish = async |study: Study, store: &Store| {
        let moderator = Moderator::open(&study, store).await?.context(NO_BLOCK)?;
        moderator.take_in().await?;
        say!("{}", summary(&store.crowd_items().await?));
        Ok(serde_json::to_string(&moderator.publish(true).await?)?)
    };
    study.survey.crowd.is_some().then(|| stored.with(publish)).transpose()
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
    fn run(self) -> Result<()> {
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
        let (calls, most) = (AtomicU32::new(0), crowd.pipeline.max_calls);
        let pipeline =
            Pipeline::load(crowd, &study.folder, Box::new(move || calls.fetch_add(1, Ordering::Relaxed) < most));
        let progress = bar("Reading", texts.len() as u64);
        let outcomes = pipeline.rehearse(&texts, question, seeded(crowd, bank), || progress.inc(1));
        progress.finish_and_clear();

        let row = |(text, outcome): (String, Outcome)| {
            cells![text, outcome.verdict.name(), outcome.item, outcome.reason].into()
        };
        let sheet =
            Sheet::of_rows(&["text", "verdict", "item", "reason"], texts.into_iter().zip(outcomes).map(row).collect());
        super::save_or_print(&sheet, self.out.as_deref())
    }
}

fn answers(path: &Path, column: Option<&str>) -> Result<Vec<String>> {
    if let Some(name) = column {
        let table = Table::read(path)?;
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
