//! The design report.

use super::{distinct, page_path, project_with_any_model, read_pilot};
use crate::say;
use crate::terminal::{report, with_progress};
use anyhow::{Result, ensure};
use askfew_folder::{Study, read_text, save, write_bytes};
use askfew_study::project::SURVEY_FILE;
use askfew_study::sample::OffScale;
use askfew_study::simulate::{Aim, Budget, Form, Holdout, Settings};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Simulate {
    /// The study's folder
    study: PathBuf,
    /// The pilot table
    pilot: PathBuf,
    /// The page to write. Its numbers go beside it as CSV [default: design.html in the study]
    #[arg(long, value_name = "HTML")]
    out: Option<PathBuf>,
    /// The bank questions that each respondent can be asked, checks included
    #[arg(long, value_name = "N", conflicts_with_all = ["keep", "length", "minutes"])]
    questions: Option<u16>,
    /// The time that a whole interview can take
    #[arg(long, value_name = "M", value_parser = minutes, conflicts_with_all = ["keep", "length"])]
    minutes: Option<f64>,
    /// What matters most in the results
    #[arg(long, value_enum, default_value_t = AimName::Balance)]
    aim: AimName,
    /// Put the recommended design into survey.toml
    #[arg(long)]
    write: bool,
    /// With --write, ask everyone the best fixed short form in place of the adaptive questions
    #[arg(long, requires = "write")]
    short_form: bool,
    /// The planned sample size
    #[arg(long, default_value_t = 1000, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    respondents: u32,
    /// The size of a subgroup to give margins for [default: a quarter of the respondents]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    subgroup: Option<u32>,
    /// The wanted margin of error on shares, in percentage points, such as 3
    #[arg(long, value_name = "POINTS", value_parser = per_cent)]
    margin: Option<f64>,
    /// The share of the information to keep, in per cent. By default, questions are added while they pay
    #[arg(long, value_name = "PERCENT", value_parser = per_cent)]
    keep: Option<f64>,
    /// Study this number of adaptive questions, in place of a recommended one
    #[arg(long, value_name = "N", conflicts_with = "keep")]
    length: Option<u16>,
    /// Which answers are hidden to test the predictions
    #[arg(long, value_enum, default_value_t = Hidden::Sparse)]
    holdout: Hidden,
    /// The number of factors. Chosen from the data if left out
    #[arg(long, value_name = "R")]
    rank: Option<usize>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum AimName {
    /// Precise shares and means: every question is a check
    Toplines,
    /// Each respondent's own answers: as few checks as give intervals
    Individuals,
    /// Each respondent's scale scores
    Scales,
    /// Half adaptive questions and half checks
    Balance,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Hidden {
    /// A random fifth of each respondent's answers
    Sparse,
    /// Each question in turn
    Question,
    /// Each fifth of the questions in turn
    Folds,
}

/// Below 1 is refused, since 0.5 could be meant as a half or as half a per cent.
fn per_cent(text: &str) -> Result<f64, &'static str> {
    match text.trim_end_matches('%').parse::<f64>() {
        Ok(number) if number <= 100.0 && number >= if text.ends_with('%') { 0.01 } else { 1.0 } => Ok(number / 100.0),
        _ => Err("give it in per cent, such as 3 or 60, and write a smaller one as 0.5%"),
    }
}

fn minutes(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|minutes| (0.1..=600.0).contains(minutes)).ok_or("choose from 0.1 to 600 minutes")
}

impl Simulate {
    pub fn run(self) -> Result<()> {
        ensure!(
            self.aim != AimName::Toplines || (self.length.is_none() && self.keep.is_none()),
            "--aim toplines asks no adaptive questions; give --questions or --minutes in place of --length or --keep"
        );
        let questions = self.questions.map(|questions| Budget::Questions(questions.into()));
        let study = Study::open(&self.study)?;
        let page = page_path(self.out, &study, "design.html");
        let table = page.with_extension("csv");
        distinct(&table, &self.pilot)?;
        let project = project_with_any_model(&study)?;
        let pilot = read_pilot(&project, &self.pilot, OffScale::Refuse)?;
        let settings = Settings {
            rank: self.rank,
            seed: self.seed,
            holdout: match self.holdout {
                Hidden::Sparse => Holdout::Sparse,
                Hidden::Question => Holdout::Question,
                Hidden::Folds => Holdout::Folds,
            },
            aim: match self.aim {
                AimName::Toplines => Aim::Toplines,
                AimName::Individuals => Aim::Individuals,
                AimName::Scales => Aim::Scales,
                AimName::Balance => Aim::Balance,
            },
            budget: questions.or(self.minutes.map(Budget::Minutes)),
            subgroup: self.subgroup.map(|size| size as usize),
            keep: self.keep,
            length: self.length.map(usize::from),
            respondents: self.respondents as usize,
            margin: self.margin,
        };
        let (outcome, choice) = with_progress("Simulating", |progress| project.simulate(&pilot, settings, progress))?;
        outcome.outputs.iter().zip([&page, &table]).try_for_each(|(output, path)| save(output, path))?;
        report(&outcome.notices);
        say!("Wrote {} and {}.", page.display(), table.display());
        if !self.write {
            say!("To put this design into {SURVEY_FILE}, add --write.");
            return Ok(());
        }
        let path = study.path(SURVEY_FILE);
        let form = if self.short_form { Form::Fixed } else { Form::Adaptive };
        write_bytes(&path, choice.written_into(&read_text(&path)?, form)?.as_bytes())?;
        let before_checks = if self.short_form { "a fixed short form of" } else { "length =" };
        say!("{} now has {before_checks} {} and checks = {}.", path.display(), choice.length, choice.checks);
        Ok(())
    }
}
