//! The crowd block's tables, which `export` and `estimate` write beside their own.

use super::beside;
use crate::say;
use crate::terminal::warn;
use anyhow::Result;
use askfew_study::crowd::{Results, Weighting, predictions_sheet, standings_sheet, submissions_sheet};
use askfew_study::dataset::Dataset;
use askfew_study::estimate::{Group, Toplines};
use askfew_study::sheet::Sheet;
use std::path::Path;

fn results(dataset: &Dataset) -> Option<Results<'_>> {
    let results = Results::of(dataset)?;
    if results.unusable > 0 {
        warn(format!(
            "{} ratings of crowd items were left out: they are on another scale, or from a snapshot that this database did not publish",
            results.unusable
        ));
    }
    Some(results)
}

fn save(sheet: &Sheet, out: &Path, suffix: &str, what: &str) -> Result<()> {
    let path = beside(out, suffix);
    sheet.save(&path)?;
    say!("Wrote {what} to {}.", path.display());
    Ok(())
}

pub fn estimate(dataset: &Dataset, toplines: &Toplines, weighting: Weighting, out: &Path) -> Result<()> {
    let Some(results) = results(dataset) else { return Ok(()) };
    let standings = |group: &Group| {
        ([group.variable.clone(), group.level.clone()], results.standings(group.weights(dataset), weighting))
    };
    let sheet = standings_sheet(&results, toplines.groups.iter().map(standings).collect());
    save(&sheet, out, "crowd", "the ranking of crowd items")
}

pub fn export(dataset: &Dataset, out: &Path) -> Result<()> {
    let Some(results) = results(dataset) else { return Ok(()) };
    let everyone = (Default::default(), results.standings(|_| 1.0, Weighting::Stabilised));
    save(&standings_sheet(&results, vec![everyone]), out, "crowd", "the ranking of crowd items")?;
    save(&submissions_sheet(&results), out, "crowd-answers", "the suggestions")?;
    predictions_sheet(&results)?.map_or(Ok(()), |sheet| save(&sheet, out, "crowd-predicted", "predicted ratings"))
}
