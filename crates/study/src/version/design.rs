//! What the engine is given for a survey: its design, its outline, and a model in the survey's order.

use crate::error::{Error, Result, listed, quoted};
use crate::survey::{Crowd, Question, Scale, Survey};
use askfew_engine::{
    CrowdLogic, Design, Item, Kind, Likelihood, Model, Outline, QuestionSettings, QuotaLogic, Rule, ScoringKey,
    TopicLimit,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The factor within which guessed times count as the same.
const ROUGHNESS: f64 = 1.75;
/// The least time left to the bank when the fixed questions use up the minutes, since zero would mean no limit.
const LEAST_BANK_SECONDS: f64 = 0.1;

/// The survey's settings, with each question's time as the author gave it, as the field measured it, or else guessed.
pub fn design(survey: &Survey, model: Option<&Model>) -> Design {
    let adaptive = &survey.adaptive;
    let measured: FxHashMap<&str, f64> =
        model.iter().flat_map(|model| &model.items).filter_map(|item| Some((&*item.id, item.seconds?))).collect();
    let first_rows: FxHashMap<&str, usize> = (survey.bank.iter().enumerate().rev())
        .filter_map(|(index, question)| Some((&*question.grid.as_ref()?.id, index)))
        .collect();
    let guesses = rough_guesses(&survey.bank);
    let settings = |(question, guess): (&Question, f64)| {
        let in_field = question.items().iter().find_map(|item| measured.get(&*item.id).copied());
        QuestionSettings {
            importance: question.importance.unwrap_or(1.0),
            always: question.always,
            topic: question.topic.as_ref().and_then(|topic| survey.topics.get_index_of(topic)),
            seconds: question.seconds.or(in_field).unwrap_or(guess),
            coding: question.kind.coding(),
            parent: survey.parent_of(question),
            grid: question.grid.as_ref().map(|grid| first_rows[&*grid.id]),
            boost: None,
        }
    };
    let stops: Vec<f64> = survey.scales.iter().map(|scale| scale.stop_at_se.unwrap_or(0.0)).collect();
    let all = survey.bank.len();
    let items = survey.items();
    Design {
        length: adaptive.length,
        min_length: adaptive.min_length,
        stop_at: adaptive.stop_at,
        stop_at_se: if stops.iter().any(|&stop| stop > 0.0) { stops } else { Vec::new() },
        seconds: adaptive
            .minutes
            .map_or(0.0, |minutes| (60.0 * minutes - fixed_seconds(survey)).max(LEAST_BANK_SECONDS)),
        checks: adaptive.checks,
        arms: if adaptive.arms.is_empty() { vec![adaptive.rule] } else { adaptive.arms.clone() },
        epsilon: adaptive.epsilon,
        page_size: adaptive.page_size.min(all.max(1)),
        same_order: adaptive.same_order,
        target: adaptive.target,
        questions: survey.bank.iter().zip(guesses).map(settings).collect(),
        topics: survey
            .topics
            .values()
            .map(|topic| TopicLimit { min: topic.min, max: topic.max.unwrap_or(all).min(all) })
            .collect(),
        scales: survey.scales.iter().map(|scale| scoring_key(&items, scale)).collect(),
        ..Design::default()
    }
}

/// Each question's guessed time. A guess is too rough to tell apart questions that are near the usual length, so those
/// all get the median, and rewording one does not change which are chosen.
fn rough_guesses(bank: &[Question]) -> Vec<f64> {
    let guesses: Vec<f64> = bank.iter().map(Question::guessed_seconds).collect();
    let mut sorted = guesses.clone();
    sorted.sort_by(f64::total_cmp);
    let median = sorted.get(sorted.len().saturating_sub(1) / 2).copied().unwrap_or_default();
    let usual = median / ROUGHNESS..=median * ROUGHNESS;
    guesses.into_iter().map(|guess| if usual.contains(&guess) { median } else { guess }).collect()
}

/// The expected time of everything outside the bank. A question that only some are shown counts for half.
pub fn fixed_seconds(survey: &Survey) -> f64 {
    let seconds = |question: &Question| {
        let share_shown = if question.show_if.is_some() { 0.5 } else { 1.0 };
        share_shown * question.seconds.unwrap_or_else(|| question.guessed_seconds())
    };
    let in_crowd = |crowd: &Crowd| {
        let ratings = crowd.open.len() + crowd.ratings + crowd.fixed.len();
        let writing: f64 = crowd.open.iter().map(|open| seconds(&open.question())).sum();
        writing + ratings as f64 * seconds(&crowd.rating("", ""))
    };
    survey.fixed().map(seconds).sum::<f64>() + survey.crowd.as_ref().map_or(0.0, in_crowd)
}

/// A random split questionnaire of the same length: every question asked is a check.
pub(super) fn random_split(design: Design) -> Design {
    let mut checks = design.length + design.checks;
    if design.seconds > 0.0 {
        let (open, always): (Vec<_>, Vec<_>) = design
            .questions
            .iter()
            .filter(|settings| settings.parent.is_none())
            .partition(|settings| settings.is_open());
        let total = |questions: &[&QuestionSettings]| questions.iter().map(|settings| settings.seconds).sum::<f64>();
        let affordable = (design.seconds - total(&always)) / total(&open) * open.len() as f64;
        checks = checks.min((affordable as usize).max(design.checks).max(1));
    }
    Design { length: 0, checks, arms: vec![Rule::Random], ..design }
}

fn scoring_key(items: &[Question], scale: &Scale) -> ScoringKey {
    let weight = if scale.average { 1.0 / (scale.questions.len() + scale.reversed.len()) as f64 } else { 1.0 };
    let mut key = ScoringKey { id: scale.id.clone(), offset: 0.0, keys: Vec::new() };
    for (index, item) in items.iter().enumerate() {
        if scale.questions.contains(&item.id) {
            key.keys.push((index, weight));
        } else if scale.reversed.contains(&item.id) {
            let codes = item.span();
            key.keys.push((index, -weight));
            key.offset += weight * (codes[0] + codes[codes.len() - 1]);
        }
    }
    key
}

/// The questionnaire, less its wording.
pub fn outline(survey: &Survey) -> Outline {
    let logic = |block: &[Question]| block.iter().map(Question::logic).collect();
    let crowd = |crowd: &Crowd| CrowdLogic {
        open: crowd.open.iter().map(|open| open.question().logic()).collect(),
        rating: crowd.rating("", "").logic(),
        ratings: crowd.ratings + crowd.fixed.len(),
    };
    Outline {
        back: survey.back,
        before: logic(&survey.before),
        bank: logic(&survey.bank),
        crowd: survey.crowd.as_ref().map(crowd),
        after: logic(&survey.after),
        quotas: survey
            .quotas
            .iter()
            .map(|quota| QuotaLogic { id: quota.id.clone(), when: quota.when.clone() })
            .collect(),
    }
}

/// The item for a rating or a number about which nothing is known: every answer is as likely as any other.
pub(crate) fn unfitted(item: &Question) -> Item {
    let codes = item.span();
    let likelihood = if item.is_choice() {
        let even_cutpoint = |below: usize| (below as f64 / (codes.len() - below) as f64).ln();
        Likelihood::Ordinal { cutpoints: (1..codes.len()).map(even_cutpoint).collect() }
    } else {
        // The variance of a uniform answer on [-1, 1].
        Likelihood::Gaussian { intercept: 0.0, noise: 1.0 / 3.0 }
    };
    Item { continuous: !item.is_choice(), ..Item::new(&item.id, codes, Vec::new(), likelihood) }
}

/// A question's items, with no loadings.
pub(super) fn unfitted_items(question: &Question) -> Vec<Item> {
    let mut items: Vec<Item> = question.items().iter().map(unfitted).collect();
    if matches!(question.kind, Kind::Nominal(_)) {
        // Each link is as likely as any one of those after it.
        for (later, item) in items.iter_mut().rev().enumerate().skip(1) {
            item.likelihood = Likelihood::Ordinal { cutpoints: vec![(later as f64).ln()] };
        }
    }
    items
}

/// A model of no factors, for a survey that has not been fitted.
pub(super) fn unfitted_model(survey: &Survey) -> Model {
    Model::standard(survey.bank.iter().flat_map(unfitted_items).collect())
}

pub(crate) fn mismatch(cause: String) -> Error {
    Error::ModelMismatch { cause }
}

/// A model's items, by id.
pub(super) struct FittedItems<'a>(FxHashMap<&'a str, &'a Item>);

impl<'a> FittedItems<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self(model.items.iter().map(|item| (&*item.id, item)).collect())
    }

    /// The items for one of the survey's questions. Ids and codes must agree, and wording may differ.
    pub fn of(&self, survey: &Survey, question: &Question) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        for asked in question.items() {
            let id = quoted(&asked.id);
            let item = *self.0.get(&*asked.id).ok_or_else(|| mismatch(format!("it has no question {id}")))?;
            if item.codes != asked.span() || item.continuous == asked.is_choice() {
                let fitted = listed(&item.codes);
                return Err(mismatch(format!(
                    "{id} was fitted with the codes {fitted} but now has {}",
                    listed(asked.span())
                )));
            }
            if item.link.is_some() && !matches!(question.kind, Kind::Nominal(_)) {
                return Err(mismatch(format!("{} was fitted as an unordered choice", quoted(&question.id))));
            }
            let skip_rate = if survey.adaptive.skip_rates { item.skip_rate } else { 0.0 };
            items.push(Item { skip_rate, ..item.clone() });
        }
        Ok(items)
    }
}

/// The model's items in the survey's order. Neither may have a question that the other lacks.
pub(super) fn matched(survey: &Survey, model: &Model) -> Result<Model> {
    let fitted = FittedItems::new(model);
    let mut items = Vec::new();
    for question in &survey.bank {
        items.extend(fitted.of(survey, question)?);
    }
    let kept: FxHashSet<&str> = items.iter().map(|item| &*item.id).collect();
    // Crowd items in the model serve predictions only.
    if let Some(extra) =
        model.items.iter().find(|item| !kept.contains(&*item.id) && !crate::ledger::bank::is_item_id(&item.id))
    {
        return Err(mismatch(format!("it has a question {} that the survey lacks", quoted(&extra.id))));
    }
    let is_named = |id: &String| survey.covariates.iter().any(|named| named.id == *id);
    if let Some(extra) = model.covariates.iter().find(|fitted| !is_named(&fitted.id)) {
        return Err(mismatch(format!("it has a covariate {} that the survey lacks", quoted(&extra.id))));
    }
    Ok(Model { items, ..model.clone() })
}
