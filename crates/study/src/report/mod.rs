//! The results report.

mod axis;
mod change;
mod crowd;
mod drift;
mod fieldwork;
mod line;
mod methods;
pub mod order;
mod quality;
mod shares;
mod subgroups;
mod suspects;
mod themes;
mod toplines;

pub use drift::{Drift, drifts};
pub use fieldwork::median_minutes;
pub use subgroups::differing_groups;
pub use suspects::{Reason, suspects, suspects_sheet};

use crate::dataset::Dataset;
use crate::error::Result;
use crate::estimate::{Estimator, Request, Toplines};
use crate::fit::Provenance;
use crate::page::Page;
use crate::survey::Usage;

/// A subgroup covariate is shown unasked if it has no more values than a plot has colours.
const MAX_DEFAULT_LEVELS: usize = 8;

/// The seed is for the permutations of order effects.
pub fn html(dataset: &Dataset, provenance: &Provenance, request: &Request, seed: u64) -> Result<String> {
    let estimator = Estimator::new(dataset);
    let toplines = Toplines::with_estimator(&estimator, &with_defaults(dataset, request))?;
    let mut page = Page { kind: "Results", title: dataset.versions[0].survey.title.first().into(), ..Page::default() };
    page.add("Interviews", fieldwork::overview(dataset, &toplines));
    if dataset.cases.is_empty() {
        return Ok(page.html());
    }
    page.add("Toplines", toplines::toplines(dataset, &toplines.groups[0], toplines.weighting.as_deref()));
    if let Some(name) = &toplines.earlier_name {
        page.add(format!("Change since {name}"), change::since(dataset, &toplines.groups[0], name));
    }
    let crowd_scales = crate::crowd::Results::on_each_scale(dataset);
    page.add("Crowd questions", crowd::rankings(&crowd_scales, &toplines.groups[0]));
    page.add("Themes of written answers", themes::of_each_question(dataset, &toplines.groups[0]));
    for groups in toplines.by_variable().filter(|groups| groups.len() > 1) {
        let mut blocks = subgroups::compared(dataset, groups);
        if groups[0].variable == "arm" {
            blocks.splice(..0, fieldwork::arms(dataset, groups));
        }
        blocks.extend(
            crowd_scales.first().map(|scale| crowd::compared(scale, &toplines.groups[0], groups)).unwrap_or_default(),
        );
        blocks.extend(themes::compared(dataset, &toplines.groups[0], groups));
        page.add(format!("By {}", groups[0].variable), blocks);
    }
    page.add("Drop-off", fieldwork::drop_off(dataset));
    page.add("Skips and timings", fieldwork::questions(dataset));
    // The model was fitted without weights.
    let unweighted = toplines
        .weighting
        .as_ref()
        .map(|_| Toplines::with_estimator(&estimator, &Request { unweighted: true, ..Request::default() }))
        .transpose()?;
    let everyone = &unweighted.as_ref().unwrap_or(&toplines).groups[0];
    page.add("Drift from the model", quality::drift(dataset, &drifts(dataset, &everyone.toplines, provenance)));
    page.add("Suspect interviews", quality::suspect_interviews(dataset));
    page.add("Order effects", quality::order_effects(dataset, seed));
    page.add("Methods", methods::paragraph(dataset, toplines.weighting.as_deref(), &provenance.source));
    Ok(page.html())
}

/// Adds the experimental arms, and the subgroup covariates if no variable is named.
fn with_defaults(dataset: &Dataset, request: &Request) -> Request {
    let covariates = dataset.versions[0].survey.covariates.iter().filter(|one| one.usage == Usage::Subgroup);
    let names = covariates.filter(|_| request.by.is_empty()).map(|covariate| &*covariate.id);
    let is_experiment = dataset.versions.iter().any(|version| version.bank.design().arms.len() > 1);
    let mut request = request.clone();
    for name in names.chain(is_experiment.then_some("arm")) {
        let Ok(variable) = dataset.variable(name) else { continue };
        let values: rustc_hash::FxHashSet<_> =
            dataset.readable().filter_map(|case| dataset.value(variable, case)).collect();
        if values.len() <= MAX_DEFAULT_LEVELS && !request.by.iter().any(|named| named == name) {
            request.by.push(name.into());
        }
    }
    request
}
