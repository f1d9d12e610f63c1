//! Where a study stands.

use crate::call::{Context, Nothing};
use crate::editing::{Document, Fault, Path};
use crate::failure::{Failure, Result};
use crate::json::Json;
use crate::paths::RECORDS;
use crate::pilot::pilot_name;
use crate::workspace::{current_or_unfitted, read_survey};
use askfew_study::incoming::is_hidden;
use askfew_study::notice::Level;
use askfew_study::project::{Project, SURVEY_FILE};
use askfew_study::version::{Version, fixed_seconds};
use serde::Serialize;
use ts_rs::TS;

#[derive(Debug, Clone, Default, Serialize, TS)]
pub(crate) struct Overview {
    /// False until `start`.
    exists: bool,
    id: Option<String>,
    title: String,
    /// The revision of survey.toml.
    revision: String,
    fault: Option<Fault>,
    model: ModelState,
    /// Why the model is stale, or else how it was made.
    model_note: Option<String>,
    /// The file's name.
    pilot: Option<String>,
    bank_questions: usize,
    fixed_questions: usize,
    length: usize,
    checks: usize,
    /// The expected time of an interview.
    minutes: Option<f64>,
    /// The ids of the questions whose order must be confirmed before a fit.
    unconfirmed: Vec<String>,
    learns: bool,
    has_crowd: bool,
    /// The version that the survey and model now make, if they make one.
    version: Option<String>,
    /// The versions that have been published.
    versions: Vec<String>,
    /// The version that the collector gives to new respondents.
    live_version: Option<String>,
    /// Whether `publish` would change anything, be it only the theme or a picture.
    has_unpublished: bool,
    /// Whether a collector serves the studio. Crowd review, themes and `publish` need one.
    has_collector: bool,
    files: Vec<StudyFile>,
}

/// `stale` no longer matches the survey, and blocks publishing until the next fit.
#[derive(Debug, Clone, Default, Serialize, TS)]
#[serde(rename_all = "snake_case")]
enum ModelState {
    #[default]
    None,
    Current,
    Stale,
}

#[derive(Debug, Clone, Serialize, TS)]
struct StudyFile {
    path: String,
    size: u64,
}

pub(crate) fn overview(context: &mut Context, _: Nothing) -> Result<Overview> {
    let files = &context.files;
    let collector = context.call.collector.as_ref();
    let (text, revision) = files.text_to_edit(SURVEY_FILE)?;
    // A collector's records are in its database.
    let is_shown = |path: &str| !is_hidden(path) && !(collector.is_some() && path.starts_with(RECORDS));
    let shown = files.listed().iter().filter(|file| is_shown(&file.path));
    let mut overview = Overview {
        exists: !revision.is_empty(),
        revision,
        pilot: pilot_name(files).map(String::from),
        versions: files.version_ids().map(String::from).collect(),
        live_version: collector.and_then(|collector| collector.live_version.clone()),
        has_unpublished: collector.is_some_and(|collector| !collector.is_folder_live),
        has_collector: collector.is_some(),
        files: shown.map(|file| StudyFile { path: file.path.clone(), size: file.size }).collect(),
        ..Overview::default()
    };
    match read_survey(&text) {
        _ if !overview.exists => {}
        Err(mistake) => {
            overview.fault = Some(mistake.into());
            overview.title = written_title(&text).unwrap_or_default();
        }
        Ok(survey) => {
            let project = files.project_of(survey)?;
            overview.describe(&project)?;
            if project.model.is_none()
                && let Err(damage) = files.model()
            {
                overview.set_stale(damage);
            }
            let warnings = project.check().unwrap_or_default().into_iter();
            context.notices.extend(warnings.filter(|notice| notice.level == Level::Warning));
        }
    }
    Ok(overview)
}

/// In its first language.
fn written_title(text: &str) -> Option<String> {
    match Document::parse(text).ok()?.get(&Path::of("title")) {
        Json::Object(texts) => texts.first()?.1.text().map(String::from),
        title => title.text().map(String::from),
    }
}

impl Overview {
    /// Fills in what depends on the survey and the model.
    pub fn describe(&mut self, project: &Project) -> Result<()> {
        let survey = &project.survey;
        self.id = Some(project.identity.id.clone());
        self.title = survey.title.first().into();
        self.bank_questions = survey.bank.len();
        self.fixed_questions = survey.fixed().count();
        self.length = survey.adaptive.length.min(survey.bank.len());
        self.checks = survey.adaptive.checks;
        self.learns = survey.adaptive.learn;
        self.has_crowd = survey.crowd.is_some();
        let unconfirmed = survey.bank.iter().filter(|question| question.pilot.unconfirmed);
        self.unconfirmed = unconfirmed.map(|question| question.id.clone()).collect();
        self.model = if project.model.is_some() { ModelState::Current } else { ModelState::None };
        self.model_note = project.model.as_ref().map(|model| model.provenance().source);
        match project.current() {
            Ok(version) => {
                self.minutes = Some(minutes(&version));
                self.has_unpublished |= self.live_version.as_ref().is_some_and(|live| *live != version.id);
                self.version = Some(version.id);
            }
            Err(mismatch) => {
                self.minutes = Some(minutes(&current_or_unfitted(project)?));
                self.set_stale(mismatch.into());
            }
        }
        Ok(())
    }

    fn set_stale(&mut self, cause: Failure) {
        self.model = ModelState::Stale;
        self.model_note = Some(cause.message);
        self.version = None;
    }
}

/// As if the bank's questions were drawn at random, and had no follow-ups.
fn minutes(version: &Version) -> f64 {
    let design = version.bank.design();
    let always: f64 = design.questions.iter().filter(|question| question.always).map(|question| question.seconds).sum();
    let open: Vec<_> = design.questions.iter().filter(|question| question.is_open()).map(|one| one.seconds).collect();
    let share_asked = ((design.length + design.checks) as f64 / open.len().max(1) as f64).min(1.0);
    let in_bank = always + share_asked * open.iter().sum::<f64>();
    let in_bank = if design.seconds > 0.0 { in_bank.min(design.seconds) } else { in_bank };
    (fixed_seconds(&version.survey) + in_bank) / 60.0
}
