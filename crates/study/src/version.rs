use crate::crowd::is_item_id;
use crate::error::{Error, Result, listed, quoted};
use crate::survey::{Question, Survey};
use askfew_engine::{Bank, Design, Item, Likelihood, Model, QuestionSettings, Rule, ScoringKey, TopicLimit, hex};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::sync::Arc;

pub const FORMAT: u32 = 1;

/// All that a page needs to run an interview, and that a reader needs to understand its record.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Published {
    format: u32,
    version: String,
    survey: Survey,
    model: Model,
    design: Design,
}

/// A survey and its model, named by their content.
#[derive(Debug)]
pub struct Version {
    pub id: String,
    pub survey: Survey,
    pub bank: Arc<Bank>,
    /// As archived in `versions/`.
    pub json: String,
    /// The bank's questions in order, then the fixed and open ones.
    pub questions: Vec<Question>,
    places: FxHashMap<String, usize>,
}

impl Version {
    /// Without a model the bank is a random split questionnaire: every question asked is a check.
    pub fn new(survey: &Survey, model: Option<&Model>) -> Result<Self> {
        let mut design = design(survey);
        let model = match model.filter(|_| !survey.bank.is_empty()) {
            Some(model) => matched(survey, model)?,
            None => {
                design =
                    Design { length: 0, checks: design.length + design.checks, arms: vec![Rule::Random], ..design };
                Model::standard(survey.bank.iter().map(unfitted).collect())
            }
        };
        let mut published =
            Published { format: FORMAT, version: String::new(), survey: survey.published(), model, design };
        let json = |published: &Published| serde_json::to_string(published).expect("a version has only string keys");
        published.version = hex(&Sha256::digest(json(&published))[..8]);
        Self::assemble(json(&published), published)
    }

    pub fn parse(json: String) -> Result<Self> {
        let published: Published = crate::folder::parse_versioned(&json, FORMAT).map_err(Error::Refused)?;
        Self::assemble(json, published)
    }

    fn assemble(json: String, Published { version, survey, model, design, .. }: Published) -> Result<Self> {
        if !model.items.iter().map(|item| &item.id).eq(survey.bank.iter().map(|question| &question.id)) {
            return Err(Error::Refused("its model does not match its survey".into()));
        }
        let open = survey.crowd.iter().flat_map(|crowd| &crowd.open).map(|open| open.question());
        let questions: Vec<_> = survey.bank.iter().chain(survey.fixed()).cloned().chain(open).collect();
        let places = questions.iter().enumerate().map(|(place, question)| (question.id.clone(), place)).collect();
        Ok(Self { id: version, survey, bank: Bank::new(model, design)?.into(), json, questions, places })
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

/// A question about which nothing is known: every answer is as likely as any other.
pub(crate) fn unfitted(question: &Question) -> Item {
    let codes = question.span();
    let likelihood = if question.is_choice() {
        Likelihood::Ordinal {
            cutpoints: (1..codes.len()).map(|m| (m as f64 / (codes.len() - m) as f64).ln()).collect(),
        }
    } else {
        Likelihood::Gaussian { intercept: 0.0, noise: 1.0 / 3.0 }
    };
    Item { continuous: !question.is_choice(), ..Item::new(&question.id, codes, Vec::new(), likelihood) }
}

pub(crate) fn mismatch(cause: String) -> Error {
    Error::Refused(format!("the model does not match the survey: {cause}. Run `askfew fit` again"))
}

/// The model's items in the survey's order. Ids and codes must agree; wording and order may differ.
fn matched(survey: &Survey, model: &Model) -> Result<Model> {
    let by_id: FxHashMap<_, _> = model.items.iter().map(|item| (&item.id, item)).collect();
    let item = |question: &Question| match by_id.get(&question.id) {
        None => Err(mismatch(format!("it has no question {}", quoted(&question.id)))),
        Some(item) if item.codes != question.span() || item.continuous == question.is_choice() => {
            let (fitted, asked) = (listed(&item.codes), listed(question.span()));
            Err(mismatch(format!("{} was fitted with the codes {fitted} but now has {asked}", quoted(&question.id))))
        }
        Some(&item) => {
            Ok(Item { skip_rate: if survey.adaptive.skip_rates { item.skip_rate } else { 0.0 }, ..item.clone() })
        }
    };
    let items: Vec<_> = survey.bank.iter().map(item).collect::<Result<_>>()?;
    // Crowd items in the model serve predictions only.
    let is_extra = |item: &&Item| !is_item_id(&item.id) && !items.iter().any(|kept| kept.id == item.id);
    if let Some(extra) = model.items.iter().filter(|_| items.len() < model.items.len()).find(is_extra) {
        return Err(mismatch(format!("it has a question {} that the survey lacks", quoted(&extra.id))));
    }
    if let Some(extra) =
        model.covariates.iter().find(|fitted| !survey.covariates.iter().any(|named| named.id == fitted.id))
    {
        return Err(mismatch(format!("it has a covariate {} that the survey lacks", quoted(&extra.id))));
    }
    Ok(Model { items, ..model.clone() })
}

/// The engine's view of the survey's settings.
pub fn design(survey: &Survey) -> Design {
    let adaptive = &survey.adaptive;
    let term = |question: &Question| QuestionSettings {
        importance: question.importance.unwrap_or(1.0),
        always: question.always,
        topic: question.topic.as_ref().and_then(|topic| survey.topics.get_index_of(topic)),
    };
    let all = survey.bank.len();
    Design {
        length: adaptive.length,
        min_length: adaptive.min_length,
        stop_at: adaptive.stop_at,
        checks: adaptive.checks,
        arms: if adaptive.arms.is_empty() { vec![adaptive.rule] } else { adaptive.arms.clone() },
        epsilon: adaptive.epsilon,
        page_size: adaptive.page_size.min(all.max(1)),
        same_order: adaptive.same_order,
        target: adaptive.target,
        terms: survey.bank.iter().map(term).collect(),
        quotas: survey
            .topics
            .values()
            .map(|topic| TopicLimit { min: topic.min, max: topic.max.unwrap_or(all).min(all) })
            .collect(),
        scales: survey.scales.iter().map(|one| scale(survey, one)).collect(),
    }
}

fn scale(survey: &Survey, scale: &crate::survey::Scale) -> ScoringKey {
    let weight = if scale.average { 1.0 / (scale.questions.len() + scale.reversed.len()) as f64 } else { 1.0 };
    let (mut keys, mut offset) = (Vec::new(), 0.0);
    for (item, question) in survey.bank.iter().enumerate() {
        if scale.questions.contains(&question.id) {
            keys.push((item, weight));
        } else if scale.reversed.contains(&question.id) {
            let codes = question.span();
            keys.push((item, -weight));
            offset += weight * (codes[0] + codes[codes.len() - 1]);
        }
    }
    ScoringKey { id: scale.id.clone(), offset, keys }
}
