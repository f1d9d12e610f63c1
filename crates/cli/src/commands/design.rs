//! The commands that come before the field.

use super::{Collected, distinct, read_sample};
use crate::say;
use crate::terminal::{warn, with_progress};
use anyhow::{Context, Result, ensure};
use askfew_engine::{Bank, Design};
use askfew_study::counted;
use askfew_study::error::{InFile, listed};
use askfew_study::folder::{Study, write_bytes, write_file};
use askfew_study::sample::{OffScale, Sample};
use askfew_study::sheet::{Cell, Heading, Sheet};
use askfew_study::survey::{Method, Survey};
use askfew_study::{crowd, fit, replay};
use rayon::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;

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
            askfew_study::folder::give_new_id(&study.folder)?;
            say!("The study has a new id, and no longer takes records that carry the old one.");
        }
        if self.schema {
            write_bytes(&study.path("survey.schema.json"), format!("{:#}\n", Survey::schema()).as_bytes())?;
        }
        let (version, survey) = (study.current()?, &study.survey);
        study.exclusions()?;
        let (design, always) = (version.bank.design(), survey.bank.iter().filter(|question| question.always).count());
        say!("{} is sound. Its version is {}.", study.path("survey.toml").display(), version.id);
        say!(
            "It has {} fixed questions and a bank of {}, with {always} always asked.",
            survey.fixed().count(),
            survey.bank.len()
        );
        let open = survey.bank.len() - always;
        if version.is_fitted() {
            say!(
                "The model has {}. Respondents get up to {} and {}.",
                counted(version.bank.model().rank(), "factor"),
                counted(design.length.min(open), "adaptive question"),
                counted(design.checks.min(open.saturating_sub(design.length)), "check")
            );
        } else if !survey.bank.is_empty() {
            say!(
                "There is no model yet, so respondents get up to {} bank questions at random.",
                design.checks.min(open)
            );
        }
        if let Some(crowd) = &survey.crowd {
            say!(
                "In the crowd block they make their own suggestions, and rate up to {} of other people's.",
                crowd.ratings
            );
        }
        for doubt in doubts(survey, &version) {
            warn(doubt);
        }
        Ok(())
    }
}

/// What is allowed, but probably not meant.
fn doubts(survey: &Survey, version: &askfew_study::version::Version) -> Vec<String> {
    let mut doubts = Vec::new();
    let mut about = |what: &str, test: fn(&askfew_study::survey::Question) -> bool| {
        let ids: Vec<_> = survey.bank.iter().filter(|question| test(question)).map(|question| &question.id).collect();
        doubts.extend((!ids.is_empty()).then(|| format!("{what}: {}", listed(ids))));
    };
    about("these questions show their id in place of wording", |question| question.text.first() == question.id);
    about("these questions show codes in place of labels", |question| {
        question.is_choice() && question.labels.is_empty()
    });
    about("the order of these questions' answers is unconfirmed", |question| question.unconfirmed);
    let design = version.bank.design();
    if design.checks == 0 && design.length < survey.bank.len() {
        doubts.push("with checks = 0 there are no toplines, except for questions that everyone is asked".into());
    }
    let unfitted = survey
        .covariates
        .iter()
        .filter(|named| !version.bank.model().covariates.iter().any(|fitted| fitted.id == named.id));
    doubts.extend(
        unfitted.filter(|_| version.is_fitted()).map(|named| {
            format!("the model does not use the covariate {}; fit it on a pilot with that column", named.id)
        }),
    );
    for (language, keys) in survey.untranslated() {
        doubts.push(format!(
            "in {language}, these of the page's own words are in English until [interface] gives them: {}",
            listed(keys)
        ));
    }
    doubts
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
        let study = Study::open(&self.collected.stored.study)?;
        let (mut sample, mut sources) = (Sample { width: study.survey.bank.len(), ..Sample::default() }, Vec::new());
        if let Some(pilot) = &self.pilot {
            sample = read_sample(&study, pilot, OffScale::Refuse)?;
            sources.push(format!("a pilot of {} respondents", sample.len()));
        }
        let dataset = (self.field || self.pilot.is_none())
            .then(|| self.collected.load())
            .transpose()?
            .map(|(_, dataset)| dataset);
        let (mut collected_with, mut survey) = (None, study.survey.clone());
        if let Some(dataset) = &dataset {
            ensure!(
                !dataset.cases.is_empty(),
                "no interviews have been collected yet; give a pilot: askfew fit STUDY PILOT"
            );
            sample.append(dataset.sample());
            sources.push(format!("{} interviews from the field", dataset.cases.len()));
            if let Some(results) = crowd::Results::of(dataset) {
                let (added, least) = (crowd::widen(&mut survey, &mut sample, &results), crowd::MIN_MODELLED_RATINGS);
                say!("{added} crowd items have {least} ratings or more, and join the model.");
            }
            let newest_fitted = dataset
                .cases
                .iter()
                .filter_map(|case| case.version)
                .filter(|&version| dataset.versions[version].is_fitted())
                .min();
            collected_with = newest_fitted.map(|version| dataset.versions[version].bank.model());
        }
        let fitted = with_progress("Fitting", |progress| {
            fit::fit(
                &survey,
                &sample,
                fit::Options { rank: self.rank, seed: self.seed, collected_with, field: dataset.as_ref(), progress },
            )
        })?;
        let method = match study.survey.model.method {
            Method::Marginal => "marginal likelihood",
            Method::SoftImpute => "SoftImpute",
            Method::Frobenius => "Frobenius-penalised least squares",
        };
        // Interviews may still arrive for the model that this one replaces.
        if let Some(old) = study.current().ok().filter(|old| old.is_fitted()) {
            study.archive(&old)?;
        }
        let source = format!("The model was fitted by {method} to {}.", sources.join(" and "));
        study.save_model(&fitted.model, fit::Provenance { source, answers: fitted.answers })?;
        crate::terminal::tell(&fitted.notices);
        if !fitted.uninformative.is_empty() {
            warn(format!(
                "nobody answered these, or everyone gave the same answer, so they say nothing of other questions: {}",
                listed(&fitted.uninformative)
            ));
        }
        say!(
            "Fitted {} to {} respondents by {method}, and wrote {}.",
            counted(fitted.model.rank(), "factor"),
            fitted.rows,
            study.path("model.json").display()
        );
        match fitted.converged {
            true => say!("It converged in {} iterations.", fitted.iterations),
            false => warn(format!(
                "the fit did not converge in {} iterations; try a lower --rank or more respondents",
                fitted.iterations
            )),
        }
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
        let (version, survey) = (study.current()?, &study.survey);
        let sample = read_sample(&study, &self.table, OffScale::Clamp)?;
        let (length, checks) = (
            self.length.map_or(survey.adaptive.length, usize::from),
            self.checks.map_or(survey.adaptive.checks, usize::from),
        );
        let (length, checks) = if version.is_fitted() { (length, checks) } else { (0, length + checks) };
        let bank = Arc::new(Bank::new(
            version.bank.model().clone(),
            Design { length, checks, ..version.bank.design().clone() },
        )?);
        let play = |row| replay::play_row(survey, &bank, &sample, self.seed, row);

        if let Some(path) = &self.record {
            let own = ["survey.toml", "model.json", "responses.db", "exclude.csv"];
            own.into_iter().try_for_each(|name| distinct(path, &study.path(name)))?;
            study.archive(&version)?;
            let line = |&row: &usize| {
                serde_json::to_string(&replay::record(&version, &sample, self.seed, row, &play(row)))
                    .map(|json| json + "\n")
            };
            write_file(path, |out| {
                for rows in (0..sample.len()).collect::<Vec<_>>().chunks(4096) {
                    let lines: Vec<_> = rows.par_iter().map(line).collect::<Result<_, _>>().in_file(path)?;
                    lines.iter().try_for_each(|line| out.write_all(line.as_bytes())).in_file(path)?;
                }
                Ok(())
            })?;
            crate::note!("Wrote {} records to {}.", sample.len(), path.display());
        }
        let headings = survey.bank.iter().map(|question| Heading::new(&question.id, question.text.first())).collect();
        let filled = Sheet::new(headings, sample.len(), |row, cells| {
            cells.extend(play(row).predictions().iter().map(|known| Cell::Number(known.mean)))
        });
        match (&self.out, &self.record) {
            (Some(path), _) => Ok(filled.save(path)?),
            (None, None) => filled.csv(&mut crate::terminal::TableOutput::default()).context("cannot print the table"),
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
}

impl Order {
    pub fn run(self) -> Result<()> {
        let version = Study::open(&self.study)?.current()?;
        let sheet = replay::fixed_order(&version)?;
        super::save_or_print(&sheet, self.out.as_deref())
    }
}
