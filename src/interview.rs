use crate::bank::Bank;
use crate::checks::check_chances;
use crate::covariate::CovariateValue;
use crate::design::Rule;
use crate::error::Error;
use crate::posterior::Posterior;
use crate::prediction::{Prediction, Score};
use crate::random::{draw_with_chances, stream};
use crate::selection::{Outlook, Selector};
use rand::RngExt;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

// Streams for whole-interview draws. The low indices belong to the steps.
const ARM_STREAM: u64 = u64::MAX;
const CHECK_STREAM: u64 = u64::MAX - 1;

/// Why a bank question was shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    Always,
    Rule,
    Random,
    Check,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Response {
    Waiting,
    Skipped,
    Answered(f64),
}

/// One showing of a bank question.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Step {
    pub item: usize,
    pub via: Via,
    /// For a check, its chance of being among the checks. For a random pick, its chance at that turn.
    pub chance: Option<f64>,
    pub response: Response,
}

impl Step {
    pub(crate) fn shown(item: usize, via: Via, chance: Option<f64>) -> Self {
        Self { item, via, chance, response: Response::Waiting }
    }

    pub fn code(&self) -> Option<f64> {
        if let Response::Answered(code) = self.response { Some(code) } else { None }
    }
}

/// One respondent's pass through the bank. All of its state follows from the seed, the covariates and
/// the steps, so `restore` and `respond` rebuild it from a log.
#[derive(Debug, Clone)]
pub struct Interview {
    bank: Arc<Bank>,
    seed: u64,
    covariates: Vec<CovariateValue>,
    steps: Vec<Step>,
    selector: Option<Selector>,
    checks: Option<Vec<Step>>,
}

impl Interview {
    /// `covariates` are in the model's order.
    pub fn new(bank: Arc<Bank>, seed: u64, covariates: &[CovariateValue]) -> Self {
        Self { bank, seed, covariates: covariates.to_vec(), steps: Vec::new(), selector: None, checks: None }
    }

    /// The rule that this respondent was randomised to.
    pub fn arm(&self) -> Rule {
        let arms = &self.bank.design().arms;
        arms[stream(self.seed, ARM_STREAM).random_range(0..arms.len() as u32) as usize]
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The questions to show now, chosen if none is waiting. Empty when the interview is over.
    pub fn next_page(&mut self) -> &[Step] {
        let start = self.steps.iter().position(|step| step.response == Response::Waiting).unwrap_or(self.steps.len());
        let checking = self.steps.last().is_some_and(|step| step.via == Via::Check);
        if start == self.steps.len() && !checking {
            self.show_always();
        }
        if start == self.steps.len() && !checking {
            self.show_adaptive();
        }
        if start == self.steps.len() {
            self.show_checks();
        }
        &self.steps[start..]
    }

    /// Answers a question that is waiting, or skips it with `None`.
    pub fn respond(&mut self, item: usize, code: Option<f64>) -> Result<(), Error> {
        let question = self.bank.items().get(item).ok_or(Error::NoSuchItem)?;
        let step = self.steps.iter_mut().rfind(|step| step.item == item && step.response == Response::Waiting);
        let step = step.ok_or_else(|| Error::NotWaiting(question.id.clone()))?;
        if code.is_some_and(|code| !question.accepts(code)) {
            return Err(Error::OffScale(question.id.clone()));
        }
        step.response = code.map_or(Response::Skipped, Response::Answered);
        Ok(())
    }

    /// Shows a question because a log says that it was shown. Choosing again could differ in a near tie,
    /// since native and wasm arithmetic differ in the last digit.
    pub fn restore(&mut self, item: usize, via: Via) -> Result<(), Error> {
        let id = &self.bank.items().get(item).ok_or(Error::NoSuchItem)?.id;
        if self.was_shown(item) {
            return Err(Error::Repeated(id.clone()));
        }
        if via != Via::Check && self.steps.last().is_some_and(|step| step.via == Via::Check) {
            return Err(Error::AfterCheck(id.clone()));
        }
        self.steps.push(Step::shown(item, via, None));
        Ok(())
    }

    /// Every question's distribution, given all answers so far.
    pub fn predictions(&self) -> Vec<Prediction> {
        self.predict(|_| true).1
    }

    /// The factor scores, and the score on each of the design's scales.
    pub fn scores(&self) -> (Vec<Score>, Vec<Score>) {
        let (posterior, predictions) = self.predict(|_| true);
        self.bank.scores(&posterior, &predictions)
    }

    fn predict(&self, counted: impl Fn(&&Step) -> bool) -> (Posterior, Vec<Prediction>) {
        let answers: Vec<_> =
            self.steps.iter().filter(counted).filter_map(|step| Some((step.item, step.code()?))).collect();
        self.bank.predict(&self.covariates, &answers)
    }

    fn was_shown(&self, item: usize) -> bool {
        self.steps.iter().any(|step| step.item == item)
    }

    fn show_always(&mut self) {
        let due = self.bank.always.iter().filter(|&&item| !self.was_shown(item)).take(self.bank.design().page_size);
        let page: Vec<_> = due.map(|&item| Step::shown(item, Via::Always, None)).collect();
        self.steps.extend(page);
    }

    fn show_adaptive(&mut self) {
        let selector = match &mut self.selector {
            Some(selector) => selector,
            None => {
                let outlook = match self.covariates[..] {
                    [] => self.bank.opening.clone(),
                    _ => Outlook::new(&self.bank.layout, self.bank.posterior(&self.covariates, std::iter::empty())),
                };
                let selector = Selector::new(self.arm(), self.seed, outlook);
                self.selector.insert(selector)
            }
        };
        selector.extend(&self.bank, &mut self.steps);
    }

    fn show_checks(&mut self) {
        let design = self.bank.design();
        let shown = self.steps.iter().filter(|step| step.via == Via::Check).count();
        if shown < design.checks {
            let checks = self.checks.take().unwrap_or_else(|| self.draw_checks());
            let due = checks.iter().filter(|check| !self.was_shown(check.item));
            let page: Vec<_> = due.take(design.page_size.min(design.checks - shown)).copied().collect();
            self.steps.extend(page);
            self.checks = Some(checks);
        }
    }

    /// All checks are drawn at once, from what was known before the first.
    fn draw_checks(&self) -> Vec<Step> {
        let (_, predictions) = self.predict(|step| step.via != Via::Check);
        let mut unasked = vec![true; predictions.len()];
        self.steps.iter().for_each(|step| unasked[step.item] = step.via == Via::Check);
        let chances = check_chances(&self.bank, &predictions, &unasked, self.bank.design().checks);
        let drawn = draw_with_chances(&chances, &mut stream(self.seed, CHECK_STREAM));
        drawn.into_iter().map(|item| Step::shown(item, Via::Check, Some(chances[item]))).collect()
    }
}
