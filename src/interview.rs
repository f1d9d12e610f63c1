use crate::bank::Bank;
use crate::checks::check_chances;
use crate::covariate::CovariateValue;
use crate::design::Rule;
use crate::error::Error;
use crate::log::Via;
use crate::outlook::Outlook;
use crate::posterior::Posterior;
use crate::prediction::Prediction;
use crate::random::{ARM_STREAM, CHECK_STREAM, draw_with_chances, stream};
use crate::scoring::Score;
use crate::selection::Selector;
use crate::step::{Applies, Response, Step};
use rand::RngExt;
use rand::seq::SliceRandom;
use std::sync::Arc;

/// More rows of a grid than this are too many for one screen.
const MAX_GRID_ROWS: usize = 10;

/// One respondent's pass through the bank: the questions always asked, then the adaptive ones, then the checks, each
/// with its follow-ups. All of its state follows from the seed, the covariates and the steps, so `restore` and
/// `respond` rebuild it from a log.
#[derive(Debug, Clone)]
pub struct Interview {
    bank: Arc<Bank>,
    seed: u64,
    covariates: Vec<CovariateValue>,
    steps: Vec<Step>,
    /// For each item, its code, or NaN while it has none.
    codes: Vec<f64>,
    selector: Option<Selector>,
    checks: Option<Vec<Step>>,
}

impl Interview {
    /// `covariates` are in the model's order.
    pub fn new(bank: Arc<Bank>, seed: u64, covariates: &[CovariateValue]) -> Self {
        let codes = vec![f64::NAN; bank.items().len()];
        Self { bank, seed, covariates: covariates.to_vec(), steps: Vec::new(), codes, selector: None, checks: None }
    }

    /// The rule that this respondent was randomised to.
    pub fn arm(&self) -> Rule {
        let arms = &self.bank.design().arms;
        arms[stream(self.seed, ARM_STREAM).random_range(0..arms.len() as u32) as usize]
    }

    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The item and the code of each answer given at these steps.
    pub fn answers_at(&self, steps: &[Step]) -> Vec<(usize, f64)> {
        let items = steps.iter().flat_map(|step| self.bank.items_of(step.question));
        items.map(|item| (item, self.codes[item])).filter(|(_, code)| !code.is_nan()).collect()
    }

    /// As `next_page_where`, for a bank whose questions all apply to everyone.
    pub fn next_page(&mut self) -> &[Step] {
        self.next_page_where(&|_| true)
    }

    /// The questions to show now, chosen if none is waiting. Empty when the interview is over.
    pub fn next_page_where(&mut self, applies: Applies) -> &[Step] {
        let start = self.steps.iter().position(|step| step.response == Response::Waiting).unwrap_or(self.steps.len());
        let is_checking = self.first_check() < self.steps.len();
        if start == self.steps.len() {
            self.show_follow_ups(applies);
        }
        if start == self.steps.len() && !is_checking {
            self.show_always(applies);
        }
        if start == self.steps.len() && !is_checking {
            self.show_adaptive(applies);
        }
        if start == self.steps.len() {
            self.show_checks(applies);
        }
        &self.steps[start..]
    }

    /// Answers a question that is waiting, with a code for each of its items. NaN for them all skips it.
    pub fn respond(&mut self, question: usize, item_codes: &[f64]) -> Result<(), Error> {
        let id = || self.bank.items()[self.bank.items_of(question).start].id.clone();
        if question >= self.bank.question_count() {
            return Err(Error::NoSuchQuestion);
        }
        let step = self.steps.iter_mut().rfind(|step| step.question == question && step.response == Response::Waiting);
        let step = step.ok_or_else(|| Error::NotWaiting(id()))?;
        let items = self.bank.items_of(question);
        let is_on_scale = |(item, &code): (usize, &f64)| code.is_nan() || self.bank.items()[item].accepts(code);
        if item_codes.len() != items.len() || !items.clone().zip(item_codes).all(is_on_scale) {
            return Err(Error::NotOffered(id()));
        }
        let is_skipped = item_codes.iter().all(|code| code.is_nan());
        step.response = if is_skipped { Response::Skipped } else { Response::Answered };
        self.codes[items].copy_from_slice(item_codes);
        Ok(())
    }

    /// Shows a question because a log says that it was shown. Choosing again could differ in a near tie,
    /// since native and wasm arithmetic differ in the last digit.
    pub fn restore(&mut self, question: usize, via: Via) -> Result<(), Error> {
        let id = || self.bank.items()[self.bank.items_of(question).start].id.clone();
        if question >= self.bank.question_count() {
            return Err(Error::NoSuchQuestion);
        }
        if self.was_shown(question) {
            return Err(Error::Repeated(id()));
        }
        if !matches!(via, Via::Check | Via::FollowUp) && self.first_check() < self.steps.len() {
            return Err(Error::AfterCheck(id()));
        }
        self.steps.push(Step::shown(question, via, None));
        Ok(())
    }

    /// Every item's distribution, given all answers so far.
    pub fn predictions(&self) -> Vec<Prediction> {
        self.predict_from(&self.steps).1
    }

    /// The factor scores, and the score on each of the design's scales.
    pub fn scores(&self) -> (Vec<Score>, Vec<Score>) {
        let (posterior, predictions) = self.predict_from(&self.steps);
        self.bank.scores(&posterior, &predictions)
    }

    fn predict_from(&self, steps: &[Step]) -> (Posterior, Vec<Prediction>) {
        self.bank.predict(&self.covariates, &self.answers_at(steps))
    }

    /// The number of steps before the first check.
    fn first_check(&self) -> usize {
        self.steps.iter().position(|step| step.via == Via::Check).unwrap_or(self.steps.len())
    }

    fn was_shown(&self, question: usize) -> bool {
        self.steps.iter().any(|step| step.question == question)
    }

    /// As many of the `due` steps as fit on a page: `page_size` of them, and then any further rows of the last one's
    /// grid. A question with follow-ups ends its page, so that they come straight after it.
    fn page_of(&self, due: &mut dyn Iterator<Item = Step>, page_size: usize) -> Vec<Step> {
        let grid_of = |step: &Step| self.bank.design().questions[step.question].grid;
        let mut page: Vec<Step> = Vec::new();
        for step in due.filter(|step| !self.was_shown(step.question)) {
            let fits = page.last().is_none_or(|last| {
                let is_next_row = grid_of(last).is_some() && grid_of(last) == grid_of(&step);
                let has_room = page.len() < page_size || (is_next_row && page.len() < MAX_GRID_ROWS);
                has_room && self.bank.structure.follow_ups[last.question].is_empty()
            });
            if !fits {
                break;
            }
            page.push(step);
        }
        page
    }

    /// The latest question's follow-ups come first, so a follow-up's own come before its siblings.
    fn show_follow_ups(&mut self, applies: Applies) {
        let follow_ups = self.steps.iter().rev().flat_map(|step| &self.bank.structure.follow_ups[step.question]);
        let mut due =
            follow_ups.filter(|&&question| applies(question)).map(|&due| Step::shown(due, Via::FollowUp, None));
        let page = self.page_of(&mut due, 1);
        self.steps.extend(page);
    }

    fn show_always(&mut self, applies: Applies) {
        let always = self.bank.structure.always.iter().filter(|&&question| applies(question));
        let mut due = always.map(|&question| Step::shown(question, Via::Always, None));
        let page = self.page_of(&mut due, self.bank.design().page_size);
        self.steps.extend(page);
    }

    fn show_adaptive(&mut self, applies: Applies) {
        if self.steps.iter().filter(|step| step.via.is_adaptive()).count() >= self.bank.design().length {
            return;
        }
        let selector = match &mut self.selector {
            Some(selector) => selector,
            None => {
                let outlook = match self.covariates[..] {
                    [] => self.bank.opening.clone(),
                    _ => Outlook::new(&self.bank.layout, self.bank.posterior(&self.covariates, std::iter::empty())),
                };
                let selector = Selector::new(&self.bank, self.arm(), self.seed, outlook, applies);
                self.selector.insert(selector)
            }
        };
        selector.extend(&self.bank, &mut self.steps, &self.codes);
    }

    fn show_checks(&mut self, applies: Applies) {
        let design = self.bank.design();
        let shown = self.steps.iter().filter(|step| step.via == Via::Check).count();
        if shown < design.checks {
            let checks = self.checks.take().unwrap_or_else(|| self.draw_checks(applies));
            let mut page = self.page_of(&mut checks.iter().copied(), design.page_size);
            page.truncate(design.checks - shown);
            self.steps.extend(page);
            self.checks = Some(checks);
        }
    }

    /// All checks are drawn at once, from what was known before the first.
    fn draw_checks(&self, applies: Applies) -> Vec<Step> {
        let before = &self.steps[..self.first_check()];
        let (_, predictions) = self.predict_from(before);
        let mut unasked: Vec<bool> = (0..self.bank.question_count()).map(applies).collect();
        for step in before {
            unasked[step.question] = false;
        }
        let mut chances = check_chances(&self.bank, &predictions, &unasked, self.bank.design().checks);
        for (chance, settings) in chances.iter_mut().zip(&self.bank.design().questions) {
            if settings.parent.is_some() {
                *chance = 0.0;
            }
        }
        let mut random = stream(self.seed, CHECK_STREAM);
        let drawn = draw_with_chances(&chances, &mut random);

        // Rows of one grid go together. Shuffling again keeps large grids from tending to come first.
        let grid_of = |question: usize| self.bank.design().questions[question].grid;
        let goes_with = |first: usize, other: usize| {
            first == other || grid_of(first).is_some_and(|grid| grid_of(other) == Some(grid))
        };
        let mut leaders = drawn.clone();
        leaders.retain(|&question| drawn.iter().find(|&&first| goes_with(first, question)) == Some(&question));
        if leaders.len() < drawn.len() {
            leaders.shuffle(&mut random);
        }
        let grouped = leaders.iter().flat_map(|&first| drawn.iter().filter(move |&&other| goes_with(first, other)));
        grouped.map(|&question| Step::shown(question, Via::Check, Some(chances[question]))).collect()
    }
}
