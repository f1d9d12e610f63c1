//! The design report.

use super::{Outcome, Output, Project};
use crate::error::Result;
use crate::fit::Progress;
use crate::notice::{Notice, Subject};
use crate::sample::Sample;
use crate::simulate::{Choice, Settings, Simulation};

impl Project {
    /// Finds from a pilot how short the survey can be. It gives a page, the page's numbers as a table, and
    /// the recommended settings.
    pub fn simulate(&self, pilot: &Sample, settings: Settings, progress: Progress) -> Result<(Outcome<'_>, Choice)> {
        // A model that no longer matches the survey is no reason to withhold the report.
        let version = self.current().ok().filter(|version| version.is_fitted());
        let model = version.as_ref().map(|version| version.bank.model());
        let found = Simulation::run(&self.survey, pilot, model, settings, progress)?;
        let page = Output::bytes("design.html", found.html());
        let numbers = Output::table("design.csv", found.sheet());
        let advice = |sentence| Notice::info(Subject::Setting("adaptive.length".into()), sentence);
        let notices = found.recommendation().into_iter().chain(found.trade_lines()).map(advice).collect();
        Ok((Outcome { outputs: vec![page, numbers], notices }, found.choice()))
    }
}
