//! The commands that read the interviews.

use super::{Collected, beside, crowd_results, page_path, save_or_print};
use crate::say;
use crate::terminal::{tell, warn, with_progress};
use anyhow::{Result, ensure};
use askfew_study::counts::Keep;
use askfew_study::crowd::Weighting;
use askfew_study::dataset::Dataset;
use askfew_study::error::listed;
use askfew_study::estimate::{self, MAX_PAIRED_GROUPS, Pairs, Request, Toplines};
use askfew_study::folder::write_bytes;
use askfew_study::impute::Imputations;
use askfew_study::sheet::Sheet;
use askfew_study::{export, report};
use std::path::{Path, PathBuf};

/// A pipe has no place beside it.
fn has_room_beside(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| file.is_file())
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
        let keep = Keep { previews: self.collected.previews, unknown_versions: self.imputations.is_none() };
        let (_, dataset) = self.collected.load_with(keep, askfew_study::folder::Study::project)?;
        let Some(count) = self.imputations else {
            self.save(&dataset, &if self.long { export::long(&dataset) } else { export::wide(&dataset) })?;
            crate::note!("For means and shares use `askfew estimate`: averages of these columns are biased.");
            return if has_room_beside(&self.out) { crowd_results::export(&dataset, &self.out) } else { Ok(()) };
        };
        let tables = with_progress("Refitting", |progress| {
            Imputations::new(&dataset, &self.with, count.into(), self.seed, progress)
        })?;
        let variables = Some(listed(tables.variables())).filter(|names| !names.is_empty());
        crate::note!(
            "Imputing the {} interviews that answered a bank question, conditioning on {}.",
            tables.interviews(),
            variables.as_deref().unwrap_or("no other variable")
        );
        if !tables.left_out.is_empty() {
            warn(format!(
                "there was no room for {}; name the variables of your analysis with --with",
                listed(&tables.left_out)
            ));
        }
        self.save(&dataset, &tables.sheet())
    }

    fn save(&self, dataset: &Dataset, sheet: &Sheet) -> Result<()> {
        sheet.save(&self.out)?;
        if has_room_beside(&self.out) {
            let codebook = beside(&self.out, "codebook");
            export::codebook(dataset, sheet).save(&codebook)?;
            say!("Wrote {} and {}.", self.out.display(), codebook.display());
        }
        Ok(())
    }
}

#[derive(clap::Args)]
struct Groups {
    /// Also estimate for each value of these: fixed questions, URL parameters, imported columns, arm, version, language or device
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    by: Vec<String>,
    /// The imported column or URL parameter that holds survey weights
    #[arg(long, value_name = "NAME")]
    weight: Option<String>,
}

impl Groups {
    fn request(self) -> Request {
        Request { by: self.by, weight: self.weight }
    }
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
    /// Write the difference between each two groups, however many there are
    #[arg(long)]
    all_pairs: bool,
    /// Weight ratings of crowd items by the plain inverse of their probability, as Velez does
    #[arg(long)]
    inverse_probability: bool,
}

impl Estimate {
    pub fn run(self) -> Result<()> {
        let (_, dataset) = self.collected.load()?;
        ensure!(!dataset.cases.is_empty(), "there are no interviews to estimate from");
        let toplines = Toplines::new(&dataset, &self.groups.request())?;
        tell(&toplines.notes);
        tell(&toplines.gaps(&dataset));
        save_or_print(&estimate::table(&dataset, &toplines, self.shares), self.out.as_deref())?;
        let Some(out) = self.out.filter(|out| has_room_beside(out)) else { return Ok(()) };
        say!("Wrote {}.", out.display());
        if toplines.groups.len() > 2 {
            let path = beside(&out, "differences");
            let pairs = if self.all_pairs { Pairs::All } else { Pairs::Usual };
            if !self.all_pairs && toplines.by_variable().any(|groups| groups.len() > MAX_PAIRED_GROUPS) {
                crate::note!(
                    "With more than {MAX_PAIRED_GROUPS} groups, each is compared with the largest. --all-pairs compares each two."
                );
            }
            estimate::differences(&dataset, &toplines, self.shares, pairs).save(&path)?;
            say!("Wrote the differences between groups to {}.", path.display());
        }
        let weighting = if self.inverse_probability { Weighting::InverseProbability } else { Weighting::Stabilised };
        crowd_results::estimate(&dataset, &toplines, weighting, &out)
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
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Report {
    pub fn run(self) -> Result<()> {
        let (study, dataset) = self.collected.load()?;
        let page = page_path(self.out, &study, "report.html");
        write_bytes(
            &page,
            report::html(&dataset, &study.provenance()?, &self.groups.request(), self.seed)?.as_bytes(),
        )?;
        let (suspects, path) = (report::suspects(&dataset), beside(&page, "suspects"));
        report::suspects_sheet(&dataset, &suspects).save(&path)?;
        say!("Wrote {}, and {} with the suspect interviews ({}).", page.display(), path.display(), suspects.len());
        Ok(())
    }
}
