//! The commands that read the interviews.

use super::{Collected, beside};
use crate::say;
use anyhow::Result;
use askfew_study::export;
use std::path::PathBuf;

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
}

impl Export {
    pub fn run(self) -> Result<()> {
        let (_, field) = self.collected.load()?;
        let sheet = if self.long { export::long(&field) } else { export::wide(&field) };
        sheet.save(&self.out)?;
        // A pipe has no place beside it.
        if self.out.symlink_metadata()?.is_file() {
            super::crowd_results::export(&field, &self.out)?;
            let codebook = beside(&self.out, "codebook");
            export::codebook(&field, &sheet).save(&codebook)?;
            say!(
                "Wrote {} and {}. For means and shares use `askfew estimate`: averages of these columns are biased.",
                self.out.display(),
                codebook.display()
            );
        }
        Ok(())
    }
}
