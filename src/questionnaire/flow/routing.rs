//! What comes next, given the log so far.

use super::{Flow, Need};
use crate::error::Error;
use crate::interview::Interview;
use crate::log::{Entry, Via};
use crate::questionnaire::{Logged, Questionnaire, Respondent, Stage};
use crate::random::{FIRST_ORDER_STREAM, stream};
use rand::seq::SliceRandom;

pub(super) enum Next {
    /// A page was appended to the log.
    Page,
    Need(Need),
    End(Ending),
}

#[derive(PartialEq)]
pub(super) enum Ending {
    Complete,
    ScreenedOut,
    OverQuota(String),
}

impl Flow {
    /// Appends the page that follows a log whose every entry has its reply, or says why there is none.
    pub(super) fn append_next(&mut self) -> Result<Next, Error> {
        if self.is_screened_out() {
            return Ok(Next::End(Ending::ScreenedOut));
        }
        if let Some(quota) = self.full_quota_after(&self.state.log) {
            return Ok(Next::End(Ending::OverQuota(quota)));
        }
        let logged = self.state.log.len();
        for stage in self.questionnaire.next_stage(&self.state.log)..self.questionnaire.stages.len() {
            match self.questionnaire.stages[stage].clone() {
                Stage::Screen(questions) => self.append_fixed(questions),
                Stage::Open(question) => self.append_fixed(question..question + 1),
                Stage::Bank => self.append_from_bank()?,
                Stage::Own(question) if self.wants_wording(question) => {
                    return Ok(Next::Need(Need::Wording { question }));
                }
                Stage::Own(_) => {}
                Stage::Ratings if self.state.drawn.is_none() => return Ok(Next::Need(Need::Snapshot)),
                Stage::Ratings => self.append_rating(),
            }
            if self.state.log.len() > logged {
                return Ok(Next::Page);
            }
        }
        Ok(Next::End(Ending::Complete))
    }

    /// Whether a question of the last page screens the respondent out.
    fn is_screened_out(&self) -> bool {
        let log = &self.state.log;
        let last_page =
            log.iter().rev().take_while(|entry| entry.via == Via::Fixed && entry.page == log[log.len() - 1].page);
        let mut questions = last_page.filter_map(|entry| self.questionnaire.index_of(&entry.question));
        questions.any(|question| {
            let rule = &self.questionnaire.questions[question].screen_out_if;
            rule.as_ref().is_some_and(|rule| rule.holds(&self.respondent()))
        })
    }

    /// A full quota that the respondent is known to be in after this much of the log. Nobody is turned away once they
    /// have replied beyond the opening questions.
    pub(super) fn full_quota_after(&self, log: &[Entry]) -> Option<String> {
        let questionnaire = &*self.questionnaire;
        let is_past_opening = |entry: &Entry| questionnaire.stage_of(entry) >= questionnaire.bank_stage;
        if self.full_quotas.is_empty() || log.last().is_some_and(is_past_opening) {
            return None;
        }
        let respondent = Logged { log, parameters: &self.parameters };
        let has_something_to_ask = |&stage: &usize| match &questionnaire.stages[stage] {
            Stage::Screen(screen) => screen.clone().any(|question| questionnaire.applies(question, &respondent)),
            _ => true,
        };
        let coming = (questionnaire.next_stage(log)..).find(has_something_to_ask)?;
        let is_behind =
            |id: &&str| questionnaire.index_of(id).is_none_or(|tested| questionnaire.stage_of[tested] < coming);
        let mut full = questionnaire.quotas.iter().filter(|quota| self.full_quotas.contains(&quota.id));
        let quota = full.find(|quota| quota.when.questions().iter().all(is_behind) && quota.when.holds(&respondent))?;
        Some(quota.id.clone())
    }

    fn wants_wording(&self, question: usize) -> bool {
        let respondent = self.respondent();
        let answer = respondent.answer(&self.questionnaire.questions[question].id);
        let has_text = matches!(answer, Some(crate::Answer::Text(text)) if !text.is_empty());
        has_text && !self.unworded.contains(&question)
    }

    fn append_fixed(&mut self, screen: std::ops::Range<usize>) {
        let page = self.next_page_number();
        for question in screen {
            if self.is_due(question) {
                self.state.log.push(self.entry_for(question, Via::Fixed, page));
            }
        }
    }

    /// A fixed question that follows up a bank question is asked only of those who were asked that one.
    fn is_due(&self, question: usize) -> bool {
        let Some(condition) = &self.questionnaire.questions[question].show_if else { return true };
        let was_left_out = |id: &&str| {
            let is_in_bank =
                self.questionnaire.index_of(id).is_some_and(|tested| self.questionnaire.is_in_bank(tested));
            is_in_bank && self.state.log.iter().all(|entry| entry.question != *id)
        };
        let tested = condition.questions();
        let is_moot = !tested.is_empty() && tested.iter().all(was_left_out);
        !is_moot && condition.holds(&self.respondent())
    }

    fn append_from_bank(&mut self) -> Result<(), Error> {
        let mut pass = match self.pass.take() {
            Some(pass) => pass,
            None => self.rebuild_pass()?,
        };
        let page = self.next_page_number();
        for step in pass.next_page_where(&|question| self.questionnaire.applies(question, &self.respondent())) {
            let entry = Entry { probability: step.chance, ..self.entry_for(step.question, step.via, page) };
            self.state.log.push(entry);
        }
        self.pass = Some(pass);
        Ok(())
    }

    fn append_rating(&mut self) {
        let Some(drawn) = &self.state.drawn else { return };
        let is_rated = |id: &str| self.state.log.iter().any(|entry| entry.via == Via::Crowd && entry.question == id);
        let Some(item) = drawn.items.iter().find(|item| !is_rated(&item.id)) else { return };
        self.state.log.push(Entry {
            question: item.id.clone(),
            via: Via::Crowd,
            probability: Some(item.chance),
            page: self.next_page_number(),
            snapshot: Some(drawn.snapshot),
            text: Some(item.text.clone()),
            ..Entry::default()
        });
    }

    pub(super) fn entry_for(&self, question: usize, via: Via, page: u32) -> Entry {
        let id = self.questionnaire.questions[question].id.clone();
        Entry { question: id, via, page, order: self.questionnaire.order_for(question, self.seed), ..Entry::default() }
    }

    pub(super) fn next_page_number(&self) -> u32 {
        self.state.log.last().map_or(1, |entry| entry.page.saturating_add(1))
    }

    /// Follows the log and never chooses again, since a near tie could fall the other way on another machine.
    pub(super) fn rebuild_pass(&self) -> Result<Interview, Error> {
        let questionnaire = &self.questionnaire;
        let covariates = questionnaire.covariates(&self.respondent());
        let mut pass = Interview::new(questionnaire.bank.clone(), self.seed.into(), &covariates);
        for entry in self.state.log.iter().filter(|entry| entry.via.in_bank()) {
            pass.restore(questionnaire.index_of(&entry.question).ok_or(Error::NoSuchQuestion)?, entry.via)?;
            if entry.has_reply() {
                questionnaire.tell(&mut pass, entry)?;
            }
        }
        Ok(pass)
    }

    /// How many questions are likely to follow those in the log.
    pub(super) fn questions_left(&self) -> usize {
        let questionnaire = &*self.questionnaire;
        let count = |test: fn(Via) -> bool| self.state.log.iter().filter(|entry| test(entry.via)).count();
        let left_in = |stage: &Stage| match stage {
            Stage::Screen(screen) => screen.clone().filter(|&question| self.is_due(question)).count(),
            Stage::Open(_) | Stage::Own(_) => 1,
            Stage::Ratings => {
                let drawn = self.state.drawn.as_ref().map(|drawn| drawn.items.len());
                drawn.or(questionnaire.ratings).unwrap_or(0).saturating_sub(count(|via| via == Via::Crowd))
            }
            Stage::Bank => {
                let design = questionnaire.bank.design();
                let shown = count(|via| via.in_bank() && via != Via::FollowUp);
                let most = questionnaire.usual_bank_length().saturating_sub(shown);
                match count(|via| via == Via::Check) {
                    0 if design.seconds > 0.0 => most.max(design.checks),
                    0 => most,
                    checks if design.seconds > 0.0 => design.checks.saturating_sub(checks),
                    checks => most.min(design.checks.saturating_sub(checks)),
                }
            }
        };
        questionnaire.stages.iter().skip(questionnaire.next_stage(&self.state.log)).map(left_in).sum()
    }
}

impl Questionnaire {
    /// The first stage that may have more to ask after this log.
    fn next_stage(&self, log: &[Entry]) -> usize {
        let Some(last) = log.last() else { return 0 };
        let has_many_pages = last.via.in_bank() || last.via == Via::Crowd;
        self.stage_of(last) + usize::from(!has_many_pages)
    }

    /// The number of bank questions in an interview, not counting follow-ups.
    fn usual_bank_length(&self) -> usize {
        let design = self.bank.design();
        let open = design.questions.iter().filter(|settings| settings.is_open()).count();
        let most = self.bank.structure.always.len() + open.min(design.length + design.checks);
        if design.seconds > 0.0 { most.min((design.seconds / self.bank.structure.mean_seconds) as usize) } else { most }
    }

    /// Gives the bank the reply in an entry.
    pub(super) fn tell(&self, pass: &mut Interview, entry: &Entry) -> Result<(), Error> {
        let question = self.index_of(&entry.question).ok_or(Error::NoSuchQuestion)?;
        let coding = self.bank.coding(question);
        let mut item_codes = vec![f64::NAN; coding.width()];
        coding.encode(entry.answer.as_ref(), &mut item_codes);
        pass.respond(question, &item_codes)
    }

    /// The order in which one respondent sees a question's options, if they are shuffled.
    fn order_for(&self, question: usize, seed: u32) -> Option<Vec<f64>> {
        let logic = &self.questions[question];
        let choices = logic.kind.choices().filter(|choices| choices.shuffle)?;
        // The rows of a grid share their columns, and so their order.
        let first_row = self.questions.iter().position(|other| other.grid.is_some() && other.grid == logic.grid);
        let mut random = stream(seed.into(), FIRST_ORDER_STREAM + first_row.unwrap_or(question) as u64);
        let is_anchored = |place: usize| choices.anchored.contains(&choices.codes[place]);
        let mut moving: Vec<usize> = (0..choices.codes.len()).filter(|&place| !is_anchored(place)).collect();
        moving.shuffle(&mut random);
        let source = |place: usize| if is_anchored(place) { place } else { moving.pop().unwrap_or(place) };
        Some((0..choices.codes.len()).map(source).map(|place| choices.codes[place]).collect())
    }
}
