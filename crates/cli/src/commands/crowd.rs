//! The commands for crowd questions.

use super::Stored;
use super::crowd_try::{NO_BLOCK, warn_of_outages};
use crate::terminal::{bar, warn};
use crate::{note, say};
use anyhow::{Context, Result, anyhow};
use askfew_collector::crowd::{Chances, Decision, Moderator};
use askfew_collector::store::Store;
use askfew_folder::Study;
use askfew_study::crowd::{Item, State, TextThemes};
use askfew_study::dataset::Dataset;
use askfew_text::tidy;

#[derive(clap::Subcommand)]
pub enum Crowd {
    /// Run lines of text through the pipeline, on a scratch copy of the bank
    Try(super::crowd_try::Try),
    /// Compare samplers and study sizes on made-up or past ratings
    Simulate(super::crowd_plan::Simulate),
    /// List the items that wait for review, the most suggested first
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
    /// List the answers that count towards an item, the most typical first
    Show {
        #[command(flatten)]
        stored: Stored,
        item: String,
    },
    /// Take some of an item's answers into a new item, which waits for review
    Split {
        #[command(flatten)]
        stored: Stored,
        item: String,
        /// The new item's wording
        text: String,
        /// Their ids, from `crowd show`. If left out, those that are closer to the new wording
        answers: Vec<String>,
    },
    /// Take answers from one item to another
    Move {
        #[command(flatten)]
        stored: Stored,
        item: String,
        into: String,
        /// Their ids, from `crowd show`
        #[arg(required = true)]
        answers: Vec<String>,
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
            Self::List { stored, all } => moderate(&stored, async |moderator| list(moderator, all).await),
            Self::Show { stored, item } => moderate(&stored, async |moderator| {
                let themes = moderator.themes().await?;
                for answer in themes.answers_of(themes.named(&item)?) {
                    say!("{}  {}", answer.id, tidy(&answer.text));
                }
                Ok(())
            }),
            Self::Approve { stored, mut items, passed } => moderate(&stored, async |moderator| {
                let has_passed = |item: &Item| passed && item.state == State::Pending && item.reason.is_empty();
                items.extend(moderator.themes().await?.items.into_iter().filter(has_passed).map(|item| item.id));
                carry_out(moderator, items.into_iter().map(|item| Decision::Approve { item })).await
            }),
            Self::Retire { stored, items } => decide(&stored, items.into_iter().map(|item| Decision::Retire { item })),
            Self::Reword { stored, item, text } => decide(&stored, [Decision::Reword { item, text }]),
            Self::Merge { stored, item, into } => decide(&stored, [Decision::Merge { item, into }]),
            Self::Add { stored, texts } => decide(&stored, texts.into_iter().map(|text| Decision::Add { text })),
            Self::Move { stored, item, into, answers } => {
                decide(&stored, [Decision::Move { item, into: Some(into), answers }])
            }
            Self::Split { stored, item, text, mut answers } => moderate(&stored, async |moderator| {
                if answers.is_empty() {
                    let themes = moderator.themes().await?;
                    answers = themes.better_under(themes.named(&item)?, &text, &*moderator.pipeline().await?);
                }
                let count = answers.len();
                carry_out(moderator, [Decision::Split { item, text, answers }]).await?;
                note!("It has {}.", askfew_study::counted(count, "answer"));
                Ok(())
            }),
        }
    }
}

fn moderate<T>(stored: &Stored, job: impl AsyncFnOnce(&Moderator) -> Result<T>) -> Result<T> {
    stored.with(async |study, store| job(&Moderator::open(&study, store).await?.context(NO_BLOCK)?).await)
}

fn line(item: &Item) -> String {
    let is_held = item.state == State::Pending && !item.reason.is_empty();
    let reason = if is_held { format!("  (held: {})", item.reason) } else { String::new() };
    format!("{}  {:8}  {}{reason}", item.id, item.state.name(), item.text)
}

fn summary(items: &[Item]) -> String {
    let count = |state| items.iter().filter(|item| item.state == state).count();
    format!("Crowd items: {} in the bank, {} waiting for review.", count(State::Active), count(State::Pending))
}

async fn list(moderator: &Moderator, all: bool) -> Result<()> {
    let themes = moderator.themes().await?;
    for (item, members) in themes.by_size().into_iter().filter(|(item, _)| all || item.state == State::Pending) {
        match members.respondents() {
            0 => say!("{}", line(item)),
            count => say!("{}  (suggested by {count})", line(item)),
        }
    }
    note!("{}", summary(&themes.items));
    Ok(())
}

fn decide(stored: &Stored, decisions: impl IntoIterator<Item = Decision>) -> Result<()> {
    moderate(stored, async |moderator| carry_out(moderator, decisions).await)
}

async fn carry_out(moderator: &Moderator, decisions: impl IntoIterator<Item = Decision>) -> Result<()> {
    let decided = moderator.decide(&Vec::from_iter(decisions)).await?;
    for item in decided.map_err(|cause| anyhow!("{cause}. Nothing was changed"))?.items {
        say!("{}", line(&item));
    }
    moderator.publish(Chances::Keep).await?;
    note!("{}", summary(&moderator.themes().await?.items));
    Ok(())
}

/// Runs the pipeline on whatever text has arrived, as `import` does where no collector runs.
pub async fn process(study: &Study, store: &Store) -> Result<()> {
    let Some(moderator) = Moderator::open(study, store).await? else { return Ok(()) };
    let waiting = moderator.take_in().await?;
    if waiting > 0 {
        warn_of_outages(&*moderator.pipeline().await?);
        let progress = bar("Reading suggestions", waiting as u64);
        moderator.drain(|| progress.inc(1)).await?;
        progress.finish_and_clear();
    }
    moderator.publish(Chances::Renew).await?;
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
        Ok(serde_json::to_string(&moderator.publish_for_site().await?)?)
    };
    study.survey.crowd.is_some().then(|| stored.with(publish)).transpose()
}

/// Groups the answers to ordinary text questions, for the report.
pub fn add_text_themes(study: &Study, dataset: &mut Dataset) {
    let questions = TextThemes::ungrouped(dataset);
    let progress = bar("Finding themes", questions.iter().map(|question| question.answers.len() as u64).sum());
    let (themes, outage) = askfew_text::text_themes(&study.survey, &study.folder, questions, || progress.inc(1));
    progress.finish_and_clear();
    if let Some(outage) = outage {
        warn(format!("{outage}. Written answers are grouped by their words alone"));
    }
    dataset.crowd.text_themes = themes;
}
