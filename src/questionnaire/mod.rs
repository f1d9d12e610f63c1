//! The whole questionnaire, less its wording: fixed questions, the bank and the crowd block, with the logic that
//! leads through them. The page, `replay` and the readers of records all follow this one account.

mod audit;
mod condition;
mod flow;
mod kind;

pub use audit::Flaw;
pub use condition::{Condition, Logged, Respondent};
pub use flow::{CrowdItem, Flow, FlowState, Need, Progress, Snapshot};
pub use kind::{Bounds, Choices, DEFAULT_TEXT_LENGTH, Kind, KindFields, KindName, MAX_NUMBER};

use crate::answer::Answer;
use crate::bank::Bank;
use crate::covariate::CovariateValue;
use crate::error::Error;
use crate::log::{Entry, Via};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::ops::Range;
use std::sync::Arc;

/// The most characters that can be typed beside "Other, please say".
pub const MAX_OTHER_LENGTH: usize = 500;

/// What a question takes, and when it is asked.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct QuestionLogic {
    pub id: String,
    pub kind: Kind,
    #[serde(default)]
    pub required: bool,
    #[serde(default)]
    pub dont_know: bool,
    /// The number of opt-outs in the author's own words.
    #[serde(default)]
    pub opt_outs: u32,
    /// Whether a fixed question joins the screen of the one before it.
    #[serde(default)]
    pub same_screen: bool,
    /// The id of the grid that it is a row of.
    pub grid: Option<String>,
    pub show_if: Option<Condition>,
    pub screen_out_if: Option<Condition>,
}

/// A group of respondents of which the study wants only so many.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct QuotaLogic {
    pub id: String,
    pub when: Condition,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct CrowdLogic {
    pub open: Vec<QuestionLogic>,
    /// The question asked about each item.
    pub rating: QuestionLogic,
    /// The number of items that a respondent usually rates.
    pub ratings: usize,
}

/// The parts of a questionnaire, as a version lists them.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
pub struct Outline {
    /// Whether respondents may go back.
    pub back: bool,
    pub before: Vec<QuestionLogic>,
    pub bank: Vec<QuestionLogic>,
    pub crowd: Option<CrowdLogic>,
    pub after: Vec<QuestionLogic>,
    pub quotas: Vec<QuotaLogic>,
}

/// A stretch of the questionnaire. The numbers are indices of questions.
#[derive(Debug, Clone, PartialEq)]
enum Stage {
    /// Fixed questions that share a screen.
    Screen(Range<usize>),
    Bank,
    /// A crowd block's open question.
    Open(usize),
    /// The rating of the item made from the answer to that question.
    Own(usize),
    /// The ratings of the crowd items drawn.
    Ratings,
}

#[derive(Debug)]
pub struct Questionnaire {
    bank: Arc<Bank>,
    /// The bank's questions, then those before it, those after it, the open ones, and last the crowd's rating.
    questions: Vec<QuestionLogic>,
    indices: FxHashMap<String, usize>,
    stages: Vec<Stage>,
    /// For each question, its stage.
    stage_of: Vec<usize>,
    bank_stage: usize,
    back: bool,
    quotas: Vec<QuotaLogic>,
    /// The number of crowd items that a respondent usually rates, if there is a crowd block.
    ratings: Option<usize>,
}

impl Questionnaire {
    pub fn new(outline: Outline, bank: Arc<Bank>) -> Result<Self, Error> {
        let fits = |(index, question): (usize, &QuestionLogic)| question.kind.coding() == *bank.coding(index);
        if outline.bank.len() != bank.question_count() || !outline.bank.iter().enumerate().all(fits) {
            return Err(Error::Design("the survey's bank is not the model's"));
        }
        let mut questions = outline.bank;
        let mut stages = add_screens(&mut questions, outline.before);
        let bank_stage = stages.len();
        stages.push(Stage::Bank);
        let closing_stages = add_screens(&mut questions, outline.after);
        let mut rating = None;
        let ratings = outline.crowd.as_ref().map(|crowd| crowd.ratings);
        if let Some(crowd) = outline.crowd {
            for open in crowd.open {
                stages.push(Stage::Open(questions.len()));
                stages.push(Stage::Own(questions.len()));
                questions.push(open);
            }
            stages.push(Stage::Ratings);
            rating = Some(crowd.rating);
        }
        stages.extend(closing_stages);

        let mut indices = FxHashMap::default();
        for (index, question) in questions.iter().enumerate() {
            indices.insert(question.id.clone(), index);
        }
        questions.extend(rating);
        let mut stage_of = vec![bank_stage; questions.len()];
        for (number, stage) in stages.iter().enumerate() {
            match stage {
                Stage::Screen(screen) => stage_of[screen.clone()].fill(number),
                Stage::Open(question) => stage_of[*question] = number,
                Stage::Ratings => stage_of[questions.len() - 1] = number,
                Stage::Bank | Stage::Own(_) => {}
            }
        }
        let Outline { back, quotas, .. } = outline;
        Ok(Self { bank, questions, indices, stages, stage_of, bank_stage, back, quotas, ratings })
    }

    pub fn bank(&self) -> &Arc<Bank> {
        &self.bank
    }

    /// The bank's questions, then those before it, those after it, the open ones, and last the crowd's rating.
    pub fn questions(&self) -> &[QuestionLogic] {
        &self.questions
    }

    pub fn index_of(&self, id: &str) -> Option<usize> {
        self.indices.get(id).copied()
    }

    /// The index of the question that an entry showed. Every crowd item is shown by the crowd's rating.
    pub fn question_of(&self, entry: &Entry) -> Option<usize> {
        if entry.via.is_rating() {
            self.ratings.map(|_| self.questions.len() - 1)
        } else {
            self.index_of(&entry.question)
        }
    }

    /// Whether a question's `show_if` lets this respondent see it. A follow-up also needs its parent to be asked.
    pub fn applies(&self, question: usize, respondent: &dyn Respondent) -> bool {
        self.questions[question].show_if.as_ref().is_none_or(|condition| condition.holds(respondent))
    }

    /// The ids of the quotas that this respondent counts towards.
    pub fn quotas_of(&self, respondent: &dyn Respondent) -> impl Iterator<Item = &str> {
        self.quotas.iter().filter(|quota| quota.when.holds(respondent)).map(|quota| quota.id.as_str())
    }

    /// A covariate's value: the answer to the opening question of that id if there is one, or else the URL parameter.
    pub fn covariate(&self, id: &str, respondent: &dyn Respondent) -> CovariateValue {
        let is_opening = self.index_of(id).is_some_and(|question| self.stage_of[question] < self.bank_stage);
        match respondent.answer(id).and_then(Answer::code).filter(|_| is_opening) {
            Some(code) => CovariateValue::of_code(code),
            None => CovariateValue::of_text(respondent.parameter(id).unwrap_or_default()),
        }
    }

    /// The value of each of the model's covariates.
    pub fn covariates(&self, respondent: &dyn Respondent) -> Vec<CovariateValue> {
        self.bank.model().covariates.iter().map(|covariate| self.covariate(&covariate.id, respondent)).collect()
    }

    fn is_in_bank(&self, question: usize) -> bool {
        question < self.bank.question_count()
    }

    /// The number of the stage that logged an entry.
    fn stage_of(&self, entry: &Entry) -> usize {
        let stage = |question: Option<usize>| question.map_or(self.bank_stage, |question| self.stage_of[question]);
        match entry.via {
            via if via.in_bank() => self.bank_stage,
            Via::Own => stage(self.index_of(&entry.question)) + 1,
            _ => stage(self.question_of(entry)),
        }
    }
}

/// Appends fixed questions to `questions`, and returns their screens.
fn add_screens(questions: &mut Vec<QuestionLogic>, fixed: Vec<QuestionLogic>) -> Vec<Stage> {
    let mut screens = Vec::new();
    for question in fixed {
        match screens.last_mut() {
            Some(Stage::Screen(screen)) if question.same_screen => screen.end += 1,
            _ => screens.push(Stage::Screen(questions.len()..questions.len() + 1)),
        }
        questions.push(question);
    }
    screens
}
