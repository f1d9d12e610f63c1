//! How the fieldwork is going, and what its results can be split and weighted by.

use super::Scope;
use crate::call::Context;
use crate::failure::Result;
use crate::job::Job;
use crate::length::finite;
use askfew_study::dataset::{self, Case, Dataset, Timing};
use askfew_study::estimate::level_sizes;
use askfew_study::project::ResultKind;
use askfew_study::record::Status;
use askfew_study::report::median_minutes;
use askfew_study::survey::Question;
use serde::Serialize;
use std::collections::BTreeMap;
use ts_rs::TS;

/// Whether a variable holds weights is judged from this many interviews.
const WEIGHTS_TRIED: usize = 200;

#[derive(Debug, Serialize, TS)]
pub(crate) struct Fieldwork {
    /// Those that count. The next four divide them.
    interviews: usize,
    finished: usize,
    screened_out: usize,
    over_quota: usize,
    broke_off: usize,
    /// Of those that count, the number that were played from the pilot.
    rehearsed: usize,
    left_out: LeftOut,
    median_minutes: Option<f64>,
    days: Vec<Day>,
    quotas: Vec<QuotaCount>,
    versions: Vec<VersionCount>,
    questions: Vec<QuestionFieldwork>,
    /// What `by` and `weight` may name.
    variables: Vec<Variable>,
    downloads: Vec<Offered>,
}

#[derive(Debug, Serialize, TS)]
struct LeftOut {
    previews: usize,
    excluded: usize,
    rehearsed: usize,
    unknown_versions: usize,
    other_studies: usize,
}

/// The interviews that started on a day, such as "2027-03-01".
#[derive(Debug, Default, Serialize, TS)]
struct Day {
    day: String,
    started: usize,
    finished: usize,
}

#[derive(Debug, Serialize, TS)]
struct QuotaCount {
    id: String,
    limit: u32,
    count: usize,
}

#[derive(Debug, Serialize, TS)]
struct VersionCount {
    id: String,
    interviews: usize,
}

#[derive(Debug, Default, Serialize, TS)]
struct QuestionFieldwork {
    id: String,
    text: String,
    shown: usize,
    skipped: usize,
    dont_know: usize,
    left_here: usize,
    median_seconds: Option<f64>,
}

#[derive(Debug, Serialize, TS)]
struct Variable {
    name: String,
    label: String,
    source: VariableSource,
    can_split: bool,
    can_weight: bool,
    /// Its values, as weighting targets name them. Empty unless it can split.
    levels: Vec<String>,
    /// The number of interviews at each of them.
    sizes: Vec<usize>,
}

#[derive(Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
enum VariableSource {
    Question,
    Parameter,
    Joined,
    Own,
}

/// A result that the study has. A name that ends in .csv may end in .xlsx or .sav too.
#[derive(Debug, Serialize, TS)]
struct Offered {
    name: String,
    description: &'static str,
}

fn is_complete(case: &Case) -> bool {
    case.finished && !case.screened_out
}

pub(crate) fn fieldwork(context: &mut Context, scope: Scope) -> Result<Job<Fieldwork>> {
    let counted_quotas =
        context.call.collector.as_ref().map(|collector| collector.quota_counts.clone()).unwrap_or_default();
    let other_inputs = format!("{counted_quotas:?}");
    let project = context.files.project()?;
    let has_crowd = project.survey.crowd.is_some() && context.call.collector.is_some();
    let job = Job::new(project, scope.keep(), move |interviews| {
        let dataset = &*interviews.dataset;
        let count = |holds: &dyn Fn(&Case) -> bool| dataset.cases.iter().filter(|case| holds(case)).count();
        let counts = &dataset.counts;
        let version = |(index, version): (usize, &askfew_study::version::Version)| VersionCount {
            id: version.id.clone(),
            interviews: count(&|case| case.version == Some(index)),
        };
        let offered = ResultKind::all().filter(|kind| has_crowd || !kind.needs_crowd());
        Ok(Fieldwork {
            interviews: dataset.cases.len(),
            finished: count(&is_complete),
            screened_out: count(&|case| case.screened_out && case.over_quota.is_empty()),
            over_quota: count(&|case| case.screened_out && !case.over_quota.is_empty()),
            broke_off: count(&|case| !case.finished && !case.screened_out),
            rehearsed: counts.kept_replayed,
            left_out: LeftOut {
                previews: counts.previews,
                excluded: counts.excluded,
                rehearsed: counts.replayed,
                unknown_versions: counts.unknown_versions,
                other_studies: counts.other_studies,
            },
            median_minutes: finite(median_minutes(dataset.cases.iter())),
            days: days(dataset),
            quotas: quotas(dataset, &counted_quotas),
            versions: dataset.versions.iter().enumerate().map(version).filter(|one| one.interviews > 0).collect(),
            questions: questions(dataset),
            variables: dataset.variable_names().into_iter().filter_map(|name| variable(dataset, name)).collect(),
            downloads: offered
                .map(|kind| Offered { name: kind.file_name(), description: kind.description() })
                .collect(),
        })
    });
    Ok(job.into_view().with_other_inputs(other_inputs))
}

fn days(dataset: &Dataset) -> Vec<Day> {
    let is_date = |day: &&str| {
        day.bytes().enumerate().all(|(at, byte)| if at == 4 || at == 7 { byte == b'-' } else { byte.is_ascii_digit() })
    };
    let mut days = BTreeMap::<&str, Day>::new();
    for case in &dataset.cases {
        let Some(date) = case.started.get(.."2027-03-01".len()).filter(is_date) else { continue };
        let day = days.entry(date).or_insert_with(|| Day { day: date.into(), ..Day::default() });
        day.started += 1;
        day.finished += usize::from(is_complete(case));
    }
    days.into_values().collect()
}

/// A collector's own counts stand, since those are what turn people away.
fn quotas(dataset: &Dataset, counted: &[(String, usize)]) -> Vec<QuotaCount> {
    let quota = |quota: &askfew_study::survey::Quota| {
        let is_in = |case: &&Case| is_complete(case) && !case.preview && quota.when.holds(&dataset.respondent(case));
        let own = counted.iter().find(|(id, _)| *id == quota.id).map(|(_, count)| *count);
        let count = own.unwrap_or_else(|| dataset.cases.iter().filter(is_in).count());
        QuotaCount { id: quota.id.clone(), limit: quota.limit, count }
    };
    dataset.versions[0].survey.quotas.iter().map(quota).collect()
}

fn questions(dataset: &Dataset) -> Vec<QuestionFieldwork> {
    let unseen = |(question, timing): (&Question, Timing)| QuestionFieldwork {
        id: question.id.clone(),
        text: question.wording(),
        median_seconds: finite(timing.median_ms / 1000.0),
        ..QuestionFieldwork::default()
    };
    let mut questions: Vec<_> = dataset.questions.iter().zip(dataset.timings()).map(unseen).collect();
    for seen in dataset.cases.iter().filter(|case| case.version.is_some()).flat_map(|case| &case.log) {
        let question = &mut questions[seen.question as usize];
        question.shown += 1;
        question.skipped += usize::from(seen.status == Status::Skipped);
        question.dont_know += usize::from(seen.status == Status::DontKnow);
        question.left_here += usize::from(seen.status == Status::Shown);
    }
    questions
}

/// None if it is of no use.
fn variable(dataset: &Dataset, name: &str) -> Option<Variable> {
    let variable = dataset.variable(name).ok()?;
    let (source, label) = match variable {
        dataset::Variable::Question(index) if dataset.questions[index].is_text() => return None,
        dataset::Variable::Question(index) => (VariableSource::Question, dataset.questions[index].wording()),
        dataset::Variable::Parameter(_) => (VariableSource::Parameter, name.into()),
        dataset::Variable::Joined(_) => (VariableSource::Joined, name.into()),
        dataset::Variable::Own(_) => (VariableSource::Own, name.into()),
    };
    let (levels, sizes): (Vec<_>, Vec<_>) = level_sizes(dataset, name).unwrap_or_default().into_iter().unzip();
    if source == VariableSource::Own && levels.len() < 2 {
        return None;
    }
    let values: Vec<_> =
        dataset.cases.iter().filter_map(|case| dataset.value(variable, case)).take(WEIGHTS_TRIED).collect();
    let weights = values.iter().filter(|value| value.trim().parse::<f64>().is_ok_and(|weight| weight >= 0.0)).count();
    let can_weight = matches!(source, VariableSource::Parameter | VariableSource::Joined) && 2 * weights > values.len();
    Some(Variable { name: name.into(), label, source, can_split: !levels.is_empty(), can_weight, levels, sizes })
}
