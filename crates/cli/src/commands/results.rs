//! The commands that read the interviews. Each writes one result, and others beside it.

use super::{Collected, page_path, save_or_print};
use crate::terminal::{Meter, tell};
use crate::{note, say};
use anyhow::{Result, ensure};
use askfew_folder::save;
use askfew_study::Error;
use askfew_study::project::{Content, ResultKind, ResultSettings};
use askfew_study::sheet::Format;
use std::path::{Path, PathBuf};

/// Which results a command writes, and where.
struct Plan<'a> {
    main: ResultKind,
    /// Those of these that the study has go beside the main one.
    others: &'a [ResultKind],
    /// None for the terminal.
    out: Option<&'a Path>,
    settings: ResultSettings,
}

impl Plan<'_> {
    fn run(&self, collected: &Collected) -> Result<()> {
        let study = collected.stored.study()?;
        let mut project = study.project()?;
        let mut dataset = collected.load(&mut project, self.main.keep(collected.previews))?;
        if dataset.cases.is_empty() && matches!(self.main, ResultKind::Toplines | ResultKind::Shares) {
            return Err(Error::NoInterviews.into());
        }
        if self.main == ResultKind::Report && self.settings.themes {
            super::crowd::add_text_themes(&study, &mut dataset);
        }
        if let Some(path) = &self.settings.pool {
            ensure!(self.settings.since.as_ref() != Some(path), "{} cannot be in both waves", path.display());
            dataset.pooled = Some(super::wave::from_table(path, &project, &dataset)?.into());
        }
        if let Some(path) = &self.settings.since {
            dataset.earlier = Some(super::wave::read(path, &project, &dataset)?.into());
        }
        // Only imputations take long enough to move it.
        let meter = Meter::new("Refitting");
        let progress = |done| meter.show(done);
        let analysis = project.results(&dataset, &self.settings, &progress);
        let outcome = analysis.make(self.main)?;
        meter.clear();
        tell(&outcome.notices);
        for output in &outcome.outputs {
            match (&output.content, self.out) {
                (Content::Table(sheet), out) => save_or_print(&**sheet, out)?,
                (Content::Bytes(_), Some(out)) => save(output, out)?,
                (Content::Bytes(bytes), None) => say!("{}", String::from_utf8_lossy(bytes)),
            }
        }
        // A pipe has no place beside it.
        let Some(out) = self.out.filter(|out| out.symlink_metadata().is_ok_and(|file| file.is_file())) else {
            return Ok(());
        };
        say!("Wrote {} to {}.", self.main.description(), out.display());
        let told = outcome.notices;
        for &kind in self.others {
            let mut outcome = analysis.make(kind)?;
            outcome.notices.retain(|notice| !told.contains(notice));
            tell(&outcome.notices);
            for output in &outcome.outputs {
                let path = beside(out, &output.name);
                save(output, &path)?;
                say!("Wrote {} to {}.", kind.description(), path.display());
            }
        }
        Ok(())
    }
}

/// `results.xlsx` and `codebook.csv` give `results-codebook.csv`.
fn beside(path: &Path, name: &str) -> PathBuf {
    path.with_file_name(format!("{}-{name}", path.file_stem().unwrap_or_default().to_string_lossy()))
}

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    collected: Collected,
    /// The table to write: .csv, .xlsx or .sav. Its codebook goes beside it
    #[arg(long, value_name = "CSV")]
    out: PathBuf,
    /// A row for each interview and question
    #[arg(long)]
    long: bool,
    /// Leave out every prediction, and write only what respondents said
    #[arg(long, conflicts_with = "imputations")]
    answers_only: bool,
    /// Predict every interview under the newest model, and not under the one that its respondent had
    #[arg(long, conflicts_with_all = ["answers_only", "imputations"])]
    newest_model: bool,
    /// The imported column or URL parameter to write as the column `weight` [default: the raked weights, if any]
    #[arg(long, value_name = "NAME", conflicts_with = "long")]
    weight: Option<String>,
    /// Write this many completed tables, in the long form that R's mice reads
    #[arg(long, value_name = "M", conflicts_with = "long", value_parser = clap::value_parser!(u16).range(1..=1000))]
    imputations: Option<u16>,
    /// The analysis variables that the imputations condition on [default: all that are known of everyone]
    #[arg(long, value_delimiter = ',', value_name = "A,B", requires = "imputations")]
    with: Vec<String>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Export {
    pub fn run(self) -> Result<()> {
        use ResultKind::{Codebook, Crowd, CrowdAnswers, CrowdEarlier, CrowdPredicted, Imputations, Long, Wide};
        let Self { collected, out, long, answers_only, newest_model, weight, imputations, with, seed } = self;
        let spss = Format::of(&out)? == Format::Spss;
        let settings = ResultSettings {
            long,
            answers_only,
            newest_model,
            spss,
            weight,
            imputations,
            with,
            seed,
            ..ResultSettings::default()
        };
        if imputations.is_some() {
            return Plan { main: Imputations, others: &[Codebook], out: Some(&out), settings }.run(&collected);
        }
        let main = if long { Long } else { Wide };
        let others = &[Codebook, Crowd, CrowdAnswers, CrowdEarlier, CrowdPredicted];
        Plan { main, others, out: Some(&out), settings }.run(&collected)?;
        note!("For means and shares use `askfew estimate`: averages of these columns are biased.");
        Ok(())
    }
}

#[derive(clap::Args)]
struct Groups {
    /// Also estimate for each value of these: fixed questions, URL parameters, imported columns, arm, version, language or device. age:30:65 makes bands, and sex+region crosses two
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    by: Vec<String>,
    /// The imported column or URL parameter that holds survey weights
    #[arg(long, value_name = "NAME")]
    weight: Option<String>,
    /// Set aside the [weighting] in survey.toml
    #[arg(long, conflicts_with = "weight")]
    unweighted: bool,
    /// Also give the change since this: the pilot, another table of the same questions, or an earlier study's folder
    #[arg(long, value_name = "WAVE")]
    since: Option<PathBuf>,
}

impl Groups {
    fn settings(self) -> ResultSettings {
        ResultSettings {
            by: self.by,
            weight: self.weight,
            unweighted: self.unweighted,
            since: self.since,
            ..ResultSettings::default()
        }
    }
}

#[derive(clap::Args)]
struct Pool {
    /// Also count this table's rows as respondents, such as a pilot from the same fieldwork
    #[arg(long, value_name = "TABLE")]
    pool: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct Estimate {
    #[command(flatten)]
    collected: Collected,
    /// The table to write: .csv, .xlsx or .sav. Differences between groups go beside it. To the terminal if left out
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
    /// A row for each answer with its share, in place of a row for each question with its mean
    #[arg(long)]
    shares: bool,
    #[command(flatten)]
    groups: Groups,
    #[command(flatten)]
    pool: Pool,
    /// Write the difference between each two groups, however many there are
    #[arg(long)]
    all_pairs: bool,
    /// Weight ratings of crowd items by the plain inverse of their probability, as Velez does
    #[arg(long)]
    inverse_probability: bool,
}

impl Estimate {
    pub fn run(self) -> Result<()> {
        let Self { collected, out, shares, groups, pool: Pool { pool }, all_pairs, inverse_probability } = self;
        let plan = Plan {
            main: if shares { ResultKind::Shares } else { ResultKind::Toplines },
            others: &[ResultKind::Differences, ResultKind::Crowd, ResultKind::CrowdEarlier],
            out: out.as_deref(),
            settings: ResultSettings { shares, pool, all_pairs, inverse_probability, ..groups.settings() },
        };
        plan.run(&collected)
    }
}

#[derive(clap::Args)]
pub struct Tables {
    #[command(flatten)]
    collected: Collected,
    /// The workbook to write [default: tables.xlsx in the study]
    #[arg(long, value_name = "XLSX")]
    out: Option<PathBuf>,
    #[command(flatten)]
    groups: Groups,
    #[command(flatten)]
    pool: Pool,
}

impl Tables {
    pub fn run(self) -> Result<()> {
        let Self { collected, out, groups, pool: Pool { pool } } = self;
        let out = out.unwrap_or_else(|| collected.stored.study.join(ResultKind::Tables.file_name()));
        ensure!(
            out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx")),
            "{} must end in .xlsx; for the same figures as CSV or SPSS, use `askfew estimate --shares`",
            out.display()
        );
        let settings = ResultSettings { pool, ..groups.settings() };
        Plan { main: ResultKind::Tables, others: &[], out: Some(&out), settings }.run(&collected)
    }
}

#[derive(clap::Args)]
pub struct Report {
    #[command(flatten)]
    collected: Collected,
    /// The page to write. The list of suspect interviews goes beside it [default: report.html in the study]
    #[arg(long, value_name = "HTML")]
    out: Option<PathBuf>,
    #[command(flatten)]
    groups: Groups,
    /// Do not group the answers to text questions, which takes a language model and some time
    #[arg(long)]
    no_themes: bool,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Report {
    pub fn run(self) -> Result<()> {
        let Self { collected, out, groups, no_themes, seed } = self;
        let page = page_path(out, &collected.stored.study()?, "report.html");
        let settings = ResultSettings { seed, themes: !no_themes, ..groups.settings() };
        Plan { main: ResultKind::Report, others: &[ResultKind::Suspects], out: Some(&page), settings }.run(&collected)
    }
}
