//! The model and design of a survey that learns. It may have questions that its model lacks, and it draws more of its
//! questions at random while the model is young.

use super::design::{FittedItems, design, random_split, unfitted_items};
use crate::survey::{Question, Survey};
use askfew_engine::{Design, Item, Kind, Model};

/// A question is known once it has this many answers, or half as many as the usual question.
const KNOWN_ANSWERS: usize = 100;
/// With two checks among thirty questions, this gets a new question four times its share of them.
const BOOST: f64 = 8.0;
/// Exploring ends quickly as a model nears maturity. Half-adaptive interviews teach it nearly as little as adaptive ones.
const STEEPNESS: i32 = 6;

/// What a model has seen.
#[derive(Clone, Copy)]
pub struct Experience<'a> {
    /// The number of answers to a question that it was fitted to. None if that was not recorded.
    pub answers_to: &'a dyn Fn(&Question) -> Option<usize>,
    /// From 0 for a model that has only begun to learn, to 1.
    pub maturity: f64,
}

impl Default for Experience<'_> {
    fn default() -> Self {
        Self { answers_to: &|_| None, maturity: 1.0 }
    }
}

pub(super) fn model_and_design(survey: &Survey, model: &Model, experience: Experience) -> (Model, Design) {
    let Experience { answers_to, maturity } = experience;
    let fitted = FittedItems::new(model);
    let mut items = Vec::new();
    let mut answers = Vec::new();
    for question in &survey.bank {
        let count = answers_to(question).unwrap_or(usize::MAX);
        let own = fitted.of(survey, question).ok().filter(|own| count > 0 && has_whole_chain(question, own));
        answers.push(if own.is_some() { count } else { 0 });
        let unrelated = |item| Item { loadings: vec![0.0; model.rank()], ..item };
        items.extend(own.unwrap_or_else(|| unfitted_items(question).into_iter().map(unrelated).collect()));
    }
    let mut covariates = model.covariates.clone();
    covariates.retain(|fitted| survey.covariates.iter().any(|named| named.id == fitted.id));
    let model = Model { prior: model.prior.clone(), items, covariates };

    let mut design = design(survey, Some(&model));
    let usual = usual_answers(&answers);
    boost_unknown(&mut design, &answers, KNOWN_ANSWERS.min(usual / 2).max(1));
    explore(&mut design, survey, 1.0 - maturity.clamp(0.0, 1.0).powi(STEEPNESS));
    (model, design)
}

/// An unordered choice that has lost an option has a gap in its chain.
fn has_whole_chain(question: &Question, items: &[Item]) -> bool {
    !matches!(question.kind, Kind::Nominal(_))
        || items.iter().all(|item| item.link.is_none_or(|link| link < items.len()))
}

/// The median among the questions that have any.
pub(crate) fn usual_answers(answers: &[usize]) -> usize {
    let mut counts: Vec<usize> = answers.iter().copied().filter(|&count| count > 0).collect();
    counts.sort_unstable();
    counts.get(counts.len() / 2).copied().unwrap_or(0)
}

/// A follow-up may apply to few, so it draws attention to its parent only until it joins the model.
fn boost_unknown(design: &mut Design, answers: &[usize], enough: usize) {
    // Parents come before their follow-ups in the bank.
    for question in (0..answers.len()).rev() {
        let settings = &mut design.questions[question];
        if answers[question] < if settings.parent.is_some() { 1 } else { enough } {
            settings.boost = Some(BOOST);
        }
        if let (Some(parent), Some(boost)) = (settings.parent, settings.boost) {
            design.questions[parent].boost = Some(boost);
        }
    }
}

/// Turns this share of the adaptive questions into checks. An adaptive rule asks everyone much the same questions, so
/// it teaches a model little about the others.
fn explore(design: &mut Design, survey: &Survey, share: f64) {
    let open = design.questions.iter().filter(|settings| settings.is_open()).count();
    let adaptive = random_split(design.clone()).checks.min(open).saturating_sub(design.checks).min(design.length);
    let owed_to_topics: usize = survey.topics.values().map(|topic| topic.min).sum();
    let moved =
        ((share * adaptive as f64) as usize).min(adaptive.saturating_sub(owed_to_topics.max(design.min_length)));
    design.length -= moved;
    design.checks += moved;
}
