//! Choosing a length, and fitting the model.

use crate::call::{Context, Nothing};
use crate::editing::{Opened, Saved};
use crate::failure::{Failure, Result};
use crate::job::{Eventual, Job};
use crate::overview::{Overview, overview};
use crate::pilot::pilot_name;
use askfew_engine::Target;
use askfew_study::counts::Keep;
use askfew_study::learn::Verdict;
use askfew_study::project::{FitSettings, Project};
use askfew_study::sample::{OffScale, Sample};
use askfew_study::simulate::{self, Budget, Choice, Form, Lengths, Settings, Trade};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The commands' own, so that both give the same numbers.
pub(crate) const SEED: u64 = 1;

#[derive(Debug, Clone, Copy, Default, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
enum Aim {
    #[default]
    Balance,
    Toplines,
    Individuals,
    Scales,
}

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub(crate) struct Simulate {
    aim: Option<Aim>,
    /// The planned sample size. 1,000 if left out.
    respondents: Option<u32>,
    /// A budget of bank questions, or of minutes.
    questions: Option<u16>,
    minutes: Option<f64>,
    /// The wanted margin of error on shares, such as 0.03.
    margin: Option<f64>,
}

#[derive(Debug, Serialize, TS)]
pub(crate) struct Designs {
    /// What `askfew simulate` recommends.
    advised: Design,
    /// From short to long, each divided as the aim says. The advised one is among them.
    lengths: Vec<Design>,
    /// Other ways to divide the advised number of questions, from the fewest checks up.
    divisions: Vec<Design>,
    respondents: usize,
    subgroup: usize,
    whole: WholeSurvey,
    unpredictable: Vec<String>,
}

/// Asking every question.
#[derive(Debug, Serialize, TS)]
struct WholeSurvey {
    questions: usize,
    minutes: f64,
    margin: Option<f64>,
}

#[derive(Debug, Serialize, TS)]
struct Design {
    length: usize,
    checks: usize,
    minutes: f64,
    /// The share of the information about individuals that is kept, from 0 to 1.
    kept: f64,
    /// The margin of error on shares, such as 0.03, for nine questions in ten. Null with no checks.
    margin: Option<f64>,
    subgroup_margin: Option<f64>,
    /// The share of questions that get an interval.
    with_interval: f64,
    /// What the toplines are worth in full interviews.
    full_interviews: Option<f64>,
    /// The mean correlation of scale scores with the full scales.
    scale_correlation: Option<f64>,
}

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub(crate) struct Choose {
    base: String,
    length: u16,
    checks: u16,
    aim: Option<Aim>,
}

/// It fits the pilot, or the interviews if there is none. With `field` it fits both.
#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub(crate) struct Fit {
    field: Option<bool>,
    rank: Option<usize>,
}

/// The notices say what was found.
#[derive(Debug, Serialize, TS)]
pub(crate) struct Learnt {
    is_improved: bool,
}

pub(crate) fn finite(number: f64) -> Option<f64> {
    number.is_finite().then_some(number)
}

impl Simulate {
    fn settings(&self) -> Result<Settings> {
        if self.minutes.is_some_and(|minutes| !(0.1..=600.0).contains(&minutes)) {
            return Err(Failure::bad_request("Choose from 0.1 to 600 minutes."));
        } else if self.margin.is_some_and(|margin| !(1e-4..=1.0).contains(&margin)) || self.respondents == Some(0) {
            return Err(Failure::bad_request("The margin and the number of respondents must be above 0."));
        }
        let usual = Settings::default();
        Ok(Settings {
            aim: match self.aim.unwrap_or_default() {
                Aim::Balance => simulate::Aim::Balance,
                Aim::Toplines => simulate::Aim::Toplines,
                Aim::Individuals => simulate::Aim::Individuals,
                Aim::Scales => simulate::Aim::Scales,
            },
            budget: self.questions.map(|count| Budget::Questions(count.into())).or(self.minutes.map(Budget::Minutes)),
            respondents: self.respondents.map_or(usual.respondents, |count| count as usize),
            margin: self.margin,
            ..usual
        })
    }
}

fn read_pilot(context: &mut Context, project: &Project) -> Result<Sample> {
    let (sample, notices) = project.read_pilot(&context.pilots.get(&context.files)?.table, OffScale::Refuse)?;
    context.notices.extend(notices);
    Ok(sample)
}

pub(crate) fn simulate(context: &mut Context, request: Simulate) -> Result<Designs> {
    let settings = request.settings()?;
    let project = context.files.bare_project()?;
    let pilot = read_pilot(context, &project)?;
    let version = project.current().ok().filter(|version| version.is_fitted());
    let model = version.as_ref().map(|version| version.bank.model());
    let found = Lengths::run(&project.survey, &pilot, model, &settings, context.call.progress)?;
    let design = |trade: &Trade| {
        let precision = trade.toplines.at(settings.respondents);
        Design {
            length: trade.length,
            checks: trade.checks,
            minutes: trade.minutes,
            kept: trade.kept,
            margin: finite(precision.margin),
            subgroup_margin: finite(trade.toplines.at(settings.subgroup_size()).margin),
            with_interval: finite(precision.with_interval).unwrap_or_default(),
            full_interviews: finite(precision.full_interviews),
            scale_correlation: finite(trade.scale_correlation()),
        }
    };
    Ok(Designs {
        advised: design(&found.advised),
        lengths: found.lengths.iter().map(design).collect(),
        divisions: found.divisions.iter().map(design).collect(),
        respondents: settings.respondents,
        subgroup: settings.subgroup_size(),
        whole: WholeSurvey {
            questions: project.survey.bank.len(),
            minutes: found.whole_minutes,
            margin: finite(found.advised.toplines.of_random_split(1.0).at(settings.respondents).margin),
        },
        unpredictable: found.unpredictable.clone(),
    })
}

pub(crate) fn design_report(context: &mut Context, request: Simulate) -> Result<Nothing> {
    let settings = request.settings()?;
    let project = context.files.bare_project()?;
    let pilot = read_pilot(context, &project)?;
    let (outcome, _) = project.simulate(&pilot, settings, context.call.progress)?;
    context.download(&outcome.outputs[0].name, &outcome.outputs[0].to_bytes()?)?;
    Ok(Nothing {})
}

pub(crate) fn choose(context: &mut Context, request: Choose) -> Result<Saved> {
    let opened = Opened::at(context, request.base)?;
    let survey = context.files.survey()?;
    let target = match request.aim.unwrap_or_default() {
        Aim::Scales => Target::Scales,
        Aim::Individuals => Target::Questions,
        Aim::Balance | Aim::Toplines => survey.adaptive.target,
    };
    let choice = Choice {
        length: request.length.into(),
        checks: request.checks.into(),
        target,
        minutes: None,
        short_form: Vec::new(),
    };
    let text = choice.written_into(&opened.text, Form::Adaptive)?;
    opened.save(context, text, None)
}

pub(crate) fn fit_pilot(context: &mut Context, rank: Option<usize>) -> Result<()> {
    let mut project = context.files.bare_project()?;
    let pilot = Some(read_pilot(context, &project)?);
    let outcome = project.fit(FitSettings { pilot, interviews: None, rank, seed: SEED }, context.call.progress)?;
    context.notices.extend(outcome.notices);
    // A version is kept when it is published, so the model that this one replaces needs no keeping.
    context.files.write_all(outcome.outputs.last().map(std::slice::from_ref).unwrap_or_default())
}

pub(crate) fn fit(context: &mut Context, Fit { field, rank }: Fit) -> Result<Eventual<Overview>> {
    let has_pilot = pilot_name(&context.files).is_some();
    if has_pilot && field != Some(true) {
        fit_pilot(context, rank)?;
        return Ok(overview(context, Nothing {})?.into());
    }
    let project = context.files.project()?;
    let pilot = has_pilot.then(|| read_pilot(context, &project)).transpose()?;
    let before = overview(context, Nothing {})?;
    let job = Job::new(project, Keep::default(), move |interviews| {
        let mut project = interviews.project.clone();
        let settings = FitSettings { pilot: pilot.clone(), interviews: Some(interviews.dataset), rank, seed: SEED };
        let outcome = project.fit(settings, interviews.progress)?;
        interviews.write_all(&outcome.outputs)?;
        interviews.notices.extend(outcome.notices);
        let mut overview = before.clone();
        overview.describe(&project)?;
        Ok(overview)
    });
    Ok(job.into())
}

pub(crate) fn learn(context: &mut Context, _: Nothing) -> Result<Job<Learnt>> {
    Ok(Job::new(context.files.project()?, Keep::default(), |interviews| {
        let (outcome, refit) = interviews.project.clone().learn(interviews.dataset, SEED, interviews.progress)?;
        interviews.write_all(&outcome.outputs)?;
        interviews.notices.extend(outcome.notices);
        Ok(Learnt { is_improved: refit.verdict == Verdict::Better })
    }))
}
