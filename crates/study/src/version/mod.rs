//! A version is a survey and its model as respondents got them, named by a hash of the content.

mod design;
pub mod format;
mod learning;
mod publish;
mod read;

pub use design::{design, fixed_seconds, outline};
pub(crate) use design::{mismatch, unfitted};
pub use format::FORMAT;
pub use learning::Experience;
pub(crate) use learning::usual_answers;

use crate::error::{Error, Result};
use crate::survey::{Question, Survey};
use askfew_engine::{Bank, Kind, Model, Questionnaire, hex};
use format::Published;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};
use std::sync::Arc;

#[derive(Debug)]
pub struct Version {
    pub id: String,
    /// What was published of the survey.
    pub survey: Survey,
    pub bank: Arc<Bank>,
    /// The logic that leads through the survey.
    pub questionnaire: Arc<Questionnaire>,
    /// As archived in `versions/`.
    pub json: String,
    /// The bank's questions in order, then the fixed and open ones. Screens of text are no questions.
    pub questions: Vec<Question>,
    places: FxHashMap<String, usize>,
}

impl Version {
    /// Without a model the bank is a random split questionnaire.
    pub fn new(survey: &Survey, model: Option<&Model>) -> Result<Self> {
        Self::with_experience(survey, model, Experience::default())
    }

    /// A survey that learns takes its design from how well its model knows each question.
    pub fn with_experience(survey: &Survey, model: Option<&Model>, experience: Experience) -> Result<Self> {
        let (model, design) = match model.filter(|_| !survey.bank.is_empty()) {
            Some(model) if survey.adaptive.learn => learning::model_and_design(survey, model, experience),
            Some(model) => (design::matched(survey, model)?, design(survey, Some(model))),
            None => (design::unfitted_model(survey), design::random_split(design(survey, None))),
        };
        let mut published = Published { format: FORMAT, version: String::new(), survey: survey.into(), model, design };
        let json = |published: &Published| serde_json::to_string(published).expect("a version has only string keys");
        published.version = hex(&Sha256::digest(json(&published))[..8]);
        Self::assemble(json(&published), published)
    }

    pub fn parse(json: String) -> Result<Self> {
        let published: Published = crate::versioned::parse_versioned(&json, FORMAT)?;
        Self::assemble(json, published)
    }

    fn assemble(json: String, published: Published) -> Result<Self> {
        let survey = Survey::from(published.survey);
        if !published.model.items.iter().map(|item| &item.id).eq(survey.items().iter().map(|item| &item.id)) {
            return Err(Error::Damaged { cause: "its model does not match its survey".into() });
        }
        let bank = Arc::new(Bank::new(published.model, published.design)?);
        let questionnaire = Questionnaire::new(outline(&survey), bank.clone())?.into();
        let open = survey.crowd.iter().flat_map(|crowd| &crowd.open).map(|open| open.question());
        let asked = survey.bank.iter().chain(survey.fixed()).filter(|question| question.kind != Kind::Info);
        let questions: Vec<_> = asked.cloned().chain(open).collect();
        let places = questions.iter().enumerate().map(|(place, question)| (question.id.clone(), place)).collect();
        Ok(Self { id: published.version, survey, bank, questionnaire, json, questions, places })
    }

    /// survey.json: the version, and the study that publishes it.
    pub fn survey_json(&self, study_id: &str) -> String {
        let fields = self.json.trim_start().trim_start_matches('{');
        format!("{{\"study\":{},{fields}", serde_json::Value::from(study_id))
    }

    /// A question's index in `questions`.
    pub fn place(&self, id: &str) -> Option<usize> {
        self.places.get(id).copied()
    }

    pub fn is_fitted(&self) -> bool {
        self.bank.model().rank() > 0
    }
}
