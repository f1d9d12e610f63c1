//! The commands that come before the field.

use super::{Collected, distinct, project_with_any_model, read_pilot};
use crate::say;
use crate::terminal::{report, tell, with_progress};
use anyhow::{Context, Result, bail, ensure};
use askfew_folder::save;
use askfew_folder::{Study, write_bytes, write_file};
use askfew_study::counts::Keep;
use askfew_study::error::InFile;
use askfew_study::project::{FitSettings, MODEL_FILE};
use askfew_study::sample::OffScale;
use askfew_study::sheet::{Cell, Heading, Sheet};
use askfew_study::survey::Survey;
use askfew_study::{Error, replay};
use rayon::prelude::*;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Check {
    /// The study's folder
    study: PathBuf,
    /// Also write survey.schema.json afresh, for editors
    #[arg(long)]
    schema: bool,
    /// Make a copied folder a study of its own, by giving it a new id
    #[arg(long)]
    new_id: bool,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let study = Study::open(&self.study)?;
        if self.new_id {
            let database = study.path(askfew_collector::store::DATABASE_FILE);
            ensure!(!database.exists(), "{} holds the old study's interviews; remove it first", database.display());
            askfew_folder::give_new_id(&study.folder)?;
            say!("The study has a new id, and no longer takes records that carry the old one.");
        }
        if self.schema {
            write_bytes(&study.path("survey.schema.json"), format!("{:#}\n", Survey::schema()).as_bytes())?;
        }
        report(&study.project()?.check()?);
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Fit {
    #[command(flatten)]
    collected: Collected,
    /// The pilot table. Without one, the model is fitted to the interviews collected so far
    pilot: Option<PathBuf>,
    /// Use the interviews collected so far as well as the pilot
    #[arg(long)]
    field: bool,
    /// The number of factors. Chosen from the data if left out
    #[arg(long, value_name = "R")]
    rank: Option<usize>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Fit {
    pub fn run(self) -> Result<()> {
        let study = self.collected.stored.study()?;
        let mut project = project_with_any_model(&study)?;
        let pilot = self.pilot.map(|path| read_pilot(&project, &path, OffScale::Refuse)).transpose()?;
        let keep = Keep { previews: self.collected.previews, ..Keep::default() };
        let interviews =
            (self.field || pilot.is_none()).then(|| self.collected.load(&mut project, keep)).transpose()?;
        let settings = FitSettings { pilot, interviews: interviews.as_ref(), rank: self.rank, seed: self.seed };
        let outcome = match with_progress("Fitting", |progress| project.fit(settings, progress)) {
            Err(error @ Error::NoInterviews) => bail!("{error}; give a pilot alone: askfew fit STUDY PILOT"),
            outcome => outcome?,
        };
        outcome.outputs.iter().try_for_each(|output| save(output, &study.path(&output.name)))?;
        report(&outcome.notices);
        say!("Wrote {}.", study.path(MODEL_FILE).display());
        Ok(())
    }
}

#[derive(clap::Args)]
pub struct Replay {
    /// The study's folder
    study: PathBuf,
    /// The table whose rows are played. A blank is a skip that uses up its turn
    table: PathBuf,
    /// The number of adaptive questions, in place of the survey's
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16))]
    length: Option<u16>,
    /// The number of checks, in place of the survey's
    #[arg(long, value_name = "N")]
    checks: Option<u16>,
    /// Write each answer where asked, and its expected value elsewhere. To the terminal if no file is named
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
    /// Write one record a line
    #[arg(long, value_name = "JSONL")]
    record: Option<PathBuf>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Replay {
    pub fn run(self) -> Result<()> {
        let study = Study::open(&self.study)?;
        self.out.iter().chain(&self.record).try_for_each(|path| distinct(path, &self.table))?;
        // Another length makes another version, so that its records are ones that their version could have made.
        let mut resized = study.clone();
        let adaptive = &mut resized.survey.adaptive;
        adaptive.minutes = adaptive.minutes.filter(|_| self.length.is_none());
        adaptive.length = self.length.map_or(adaptive.length, usize::from);
        adaptive.checks = self.checks.map_or(adaptive.checks, usize::from);
        let (version, survey) = (resized.current()?, &resized.survey);
        let project = study.project()?;
        let table = askfew_folder::read_table(&self.table)?;
        let answers = project.read_answers(&table)?;
        tell(&table.notices);
        tell(&answers.notices);
        let rehearsal = replay::Rehearsal::new(&version, |question| answers.covers(question))?;
        let script = |row| answers.row(row);

        if let Some(path) = &self.record {
            let own = ["survey.toml", "model.json", "responses.db", "exclude.csv"];
            own.into_iter().try_for_each(|name| distinct(path, &study.path(name)))?;
            study.archive(&version)?;
            let line = |&row: &usize| {
                anyhow::Ok(serde_json::to_string(&rehearsal.record(&study.id, self.seed, row, &script(row))?)? + "\n")
            };
            write_file(path, |out| {
                for rows in (0..table.rows.len()).collect::<Vec<_>>().chunks(4096) {
                    let lines: Vec<_> = rows.par_iter().map(line).collect::<Result<_, _>>().in_file(path)?;
                    lines.iter().try_for_each(|line| out.write_all(line.as_bytes())).in_file(path)?;
                }
                Ok(())
            })?;
            crate::note!("Wrote {} to {}.", askfew_study::counted(table.rows.len(), "record"), path.display());
        }
        let items = survey.items();
        let headings = items.iter().map(|item| Heading::new(&item.id, item.wording())).collect();
        let filled = Sheet::new(headings, table.rows.len(), |row, cells| {
            let flow = rehearsal.play(replay::row_seed(self.seed, row), &script(row));
            let predictions = flow.and_then(|flow| Ok(flow.with_pass(|pass| pass.predictions())?));
            cells.extend(predictions.iter().flatten().map(|known| Cell::Number(known.mean)))
        });
        match (&self.out, &self.record) {
            (Some(path), _) => Ok(askfew_folder::save_table(&filled, path)?),
            (None, None) => crate::terminal::print_table(&filled).context("cannot print the table"),
            (None, Some(_)) => Ok(()),
        }
    }
}

#[derive(clap::Args)]
pub struct Order {
    /// The study's folder
    study: PathBuf,
    /// The table to write. To the terminal if left out
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
    /// Give the best fixed short form for this pilot, in place of the model's order
    #[arg(long, value_name = "TABLE")]
    pilot: Option<PathBuf>,
    /// Stop after this many questions, besides follow-ups and those that everyone is asked
    #[arg(long, value_name = "N")]
    length: Option<u16>,
}

impl Order {
    pub fn run(self) -> Result<()> {
        let study = Study::open(&self.study)?;
        let length = self.length.map_or(usize::MAX, usize::from);
        let out = self.out.as_deref();
        let Some(path) = &self.pilot else {
            return super::save_or_print(&askfew_study::order::fixed_order(&study.current()?, length)?, out);
        };
        out.map(|out| distinct(out, path)).transpose()?;
        let project = project_with_any_model(&study)?;
        let pilot = read_pilot(&project, path, OffScale::Refuse)?;
        super::save_or_print(&askfew_study::order::short_form(&project.survey, &pilot, length)?, out)
    }
}
