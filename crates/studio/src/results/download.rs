use super::Scope;
use crate::call::{Context, Nothing};
use crate::failure::{Failure, Result};
use crate::job::Job;
use askfew_study::project::{ResultKind, ResultSettings};
use serde::Deserialize;
use ts_rs::TS;

/// As for `askfew export`.
const MAX_IMPUTATIONS: u16 = 1000;

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub(crate) struct DownloadResult {
    /// Such as tables.xlsx, shares.csv, wide.sav or report.html.
    name: String,
    scope: Option<Scope>,
    answers_only: Option<bool>,
    /// Predicts every interview under the newest model.
    newest_model: Option<bool>,
    imputations: Option<u16>,
    /// Whether differences are between shares, and not between means.
    shares: Option<bool>,
}

pub(crate) fn download(context: &mut Context, request: DownloadResult) -> Result<Job<Nothing>> {
    let name = request.name;
    let kind = ResultKind::of_file(&name).ok_or_else(|| Failure::bad_request("There is no such download."))?;
    if kind.needs_crowd() && context.call.collector.is_none() {
        return Err(Failure::needs_collector("Reading crowd questions"));
    } else if request.imputations.is_some_and(|count| !(1..=MAX_IMPUTATIONS).contains(&count)) {
        return Err(Failure::bad_request(format!("Choose from 1 to {MAX_IMPUTATIONS} imputations.")));
    }
    let scope = request.scope.unwrap_or_default();
    let groups = scope.request();
    let settings = ResultSettings {
        previews: scope.keep().previews,
        by: groups.by,
        weight: groups.weight,
        unweighted: groups.unweighted,
        shares: request.shares == Some(true),
        answers_only: request.answers_only == Some(true),
        newest_model: request.newest_model == Some(true),
        spss: name.ends_with(".sav"),
        imputations: request.imputations,
        ..ResultSettings::default()
    };
    let job = scope.job(context, kind.keep(settings.previews), move |interviews| {
        let project = interviews.project;
        let progress = interviews.progress;
        let (dataset, downloader) = interviews.with_downloader();
        let notices = {
            let analysis = project.results(dataset, &settings, progress);
            let outcome = analysis.make(kind)?;
            let output = outcome.outputs.first().ok_or_else(|| match kind {
                ResultKind::Differences => {
                    Failure::bad_request("Differences need two groups. Choose a variable to split by.")
                }
                _ => Failure::bad_request("This study has no such result yet."),
            })?;
            downloader.send(output, &name)?;
            outcome.notices.clone()
        };
        interviews.notices.extend(notices);
        Ok(Nothing {})
    })?;
    Ok(job.with_themes(kind == ResultKind::Report))
}
