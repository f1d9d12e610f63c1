//! One respondent's way through the questionnaire: replying, and going back and forth. `routing` says what comes next.

mod routing;
mod state;

pub use state::{CrowdItem, FlowState, Snapshot};

use super::{Logged, Questionnaire, Stage};
use crate::error::Error;
use crate::interview::Interview;
use crate::log::{Entry, Reply, Status, Via};
use crate::random::{CROWD_STREAM, draw_with_chances, stream};
use routing::{Ending, Next};
use std::ops::Range;
use std::sync::Arc;

/// What the crowd block is waiting for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// The item made from the answer to this open question.
    Wording { question: usize },
    /// The crowd's items, to draw from.
    Snapshot,
}

/// How far the interview has come, in questions. The total may change on the way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    pub done: usize,
    pub total: usize,
}

#[derive(Debug, Clone)]
pub struct Flow {
    questionnaire: Arc<Questionnaire>,
    seed: u32,
    parameters: Vec<(String, String)>,
    state: FlowState,
    /// The entries of the log that are on the screen.
    page: Range<usize>,
    need: Option<Need>,
    /// On a page that was gone back to, the new replies so far. They count once the page is complete.
    revisions: Vec<Revision>,
    /// The pass through the bank. It is rebuilt from the log whenever an earlier answer has changed.
    pass: Option<Interview>,
    /// The open questions whose answers gave no item to rate.
    unworded: Vec<usize>,
    full_quotas: Vec<String>,
}

#[derive(Debug, Clone)]
struct Revision {
    /// An index into the log.
    entry: usize,
    reply: Reply,
    ms: Option<u32>,
}

impl Flow {
    /// Starts an interview, or with a record's `state` takes it up where it was.
    pub fn new(
        questionnaire: Arc<Questionnaire>,
        seed: u32,
        parameters: Vec<(String, String)>,
        state: Option<FlowState>,
    ) -> Result<Self, Error> {
        let state = state.unwrap_or_else(|| FlowState { revision: 1, ..FlowState::default() });
        questionnaire.check_log(&state.log)?;
        let current = match state.position {
            Some(position) => Some(position),
            None => state.log.iter().find(|entry| !entry.has_reply()).map(|entry| entry.page),
        };
        let end = state.log.len();
        let start = state.log.iter().position(|entry| Some(entry.page) == current).unwrap_or(end);
        let mut flow = Self {
            questionnaire,
            seed,
            parameters,
            state,
            page: end..end,
            need: None,
            revisions: Vec::new(),
            pass: None,
            unworded: Vec::new(),
            full_quotas: Vec::new(),
        };
        if !flow.state.finished {
            flow.go_to(start)?;
        }
        Ok(flow)
    }

    pub fn questionnaire(&self) -> &Questionnaire {
        &self.questionnaire
    }

    pub fn state(&self) -> &FlowState {
        &self.state
    }

    pub fn into_state(self) -> FlowState {
        self.state
    }

    /// The entries on the screen. Empty at the end, and while there is a need.
    pub fn page(&self) -> &[Entry] {
        &self.state.log[self.page.clone()]
    }

    pub fn need(&self) -> Option<Need> {
        self.need
    }

    /// The reply already given to a question of the page, if the respondent has been there before.
    pub fn earlier_reply(&self, place: usize) -> Option<&Entry> {
        let entry = self.page().get(place)?;
        if entry.has_reply() {
            Some(entry)
        } else {
            self.state.displaced.iter().find(|old| old.is_same_question(entry))
        }
    }

    /// Notes a change to a part of the record that the flow does not hold, such as the language.
    pub fn touch(&mut self) {
        self.state.revision = self.state.revision.saturating_add(1);
    }

    /// Replies to the question at this place on the page, and turns the page if that was its last. A reply that the
    /// question does not take changes nothing.
    pub fn respond(&mut self, place: usize, reply: Reply, ms: Option<u32>) -> Result<(), Error> {
        let entry = self.page().get(place).ok_or(Error::NoSuchQuestion)?;
        let question = self.questionnaire.question_of(entry).ok_or(Error::NoSuchQuestion)?;
        if self.questionnaire.questions[question].required && reply.status == Status::Skipped {
            return Err(Error::Required(entry.question.clone()));
        }
        self.reply_freely(place, reply, ms)
    }

    /// As `respond`, but a required question can be skipped, as a blank in a table does.
    pub fn reply_freely(&mut self, place: usize, reply: Reply, ms: Option<u32>) -> Result<(), Error> {
        let entry = self.page().get(place).ok_or(Error::NoSuchQuestion)?;
        let question = self.questionnaire.question_of(entry).ok_or(Error::NoSuchQuestion)?;
        let index = self.page.start + place;
        let is_revisit = self.state.position.is_some();
        let is_waiting =
            if is_revisit { self.revisions.iter().all(|new| new.entry != index) } else { !entry.has_reply() };
        if !is_waiting {
            return Err(Error::NotWaiting(entry.question.clone()));
        }
        if !self.questionnaire.questions[question].takes(&reply) {
            return Err(Error::NotOffered(entry.question.clone()));
        }
        self.touch();
        if is_revisit {
            self.revisions.push(Revision { entry: index, reply, ms });
            if self.revisions.len() < self.page.len() {
                return Ok(());
            }
            self.revise();
        } else {
            self.enter(index, reply, ms)?;
            if !self.page().iter().all(Entry::has_reply) {
                return Ok(());
            }
        }
        self.go_to(self.page.end)
    }

    pub fn can_go_back(&self) -> bool {
        let earlier = &self.state.log[..self.page.start];
        let (Some(previous), Some(current)) = (earlier.last(), self.page().first()) else { return false };
        // Checks were drawn for the answers before them, and an open answer has gone to the crowd.
        let is_first_check = current.via == Via::Check && earlier.iter().all(|entry| entry.via != Via::Check);
        let stage = self.questionnaire.stages.get(self.questionnaire.stage_of(previous));
        let is_sent = previous.answer.is_some() && matches!(stage, Some(Stage::Open(_)));
        self.questionnaire.back && !is_first_check && !is_sent
    }

    /// Shows the previous page again. Every answer stays in the log.
    pub fn back(&mut self) -> Result<(), Error> {
        if !self.can_go_back() {
            return Err(Error::CannotGoBack);
        }
        let earlier = &self.state.log[..self.page.start];
        let previous = earlier[earlier.len() - 1].page;
        let start = earlier.iter().rposition(|entry| entry.page != previous).map_or(0, |before| before + 1);
        self.touch();
        self.go_to(start)
    }

    /// Meets a need for a wording. With `None`, no item came of the text and none is rated.
    pub fn supply_wording(&mut self, wording: Option<String>) -> Result<(), Error> {
        let Some(Need::Wording { question }) = self.need else { return Err(Error::NotNeeded("a wording")) };
        let start = self.state.log.len();
        match wording {
            Some(text) => {
                let entry = self.entry_for(question, Via::Own, self.next_page_number());
                self.state.log.push(Entry { text: Some(text), ..entry });
            }
            None => self.unworded.push(question),
        }
        self.touch();
        self.go_to(start)
    }

    /// Meets a need for a snapshot, by drawing from it.
    pub fn supply_snapshot(&mut self, from: &Snapshot) -> Result<(), Error> {
        if self.need != Some(Need::Snapshot) {
            return Err(Error::NotNeeded("a snapshot"));
        }
        let chances: Vec<f64> = from.items.iter().map(|item| item.chance).collect();
        let drawn = draw_with_chances(&chances, &mut stream(self.seed.into(), CROWD_STREAM));
        let items = drawn.into_iter().map(|place| from.items[place].clone()).collect();
        self.state.drawn = Some(Snapshot { snapshot: from.snapshot, items });
        self.touch();
        self.go_to(self.state.log.len())
    }

    /// Says which quotas are full. A respondent who is in one is screened out, unless they are past the opening
    /// questions already.
    pub fn set_full_quotas(&mut self, ids: Vec<String>) {
        self.full_quotas = ids;
        let replied = self.state.log.iter().take_while(|entry| entry.has_reply()).count();
        let is_at_new_page = self.state.position.is_none() && replied == self.page.start;
        if self.state.finished || !is_at_new_page {
            return;
        }
        if let Some(quota) = self.full_quota_after(&self.state.log[..replied]) {
            self.state.log.truncate(replied);
            self.pass = None;
            self.touch();
            self.finish(Ending::OverQuota(quota));
        }
    }

    pub fn progress(&self) -> Progress {
        let left = if self.state.finished { 0 } else { self.questions_left() };
        Progress { done: self.page.start, total: self.state.log.len() + left }
    }

    /// Reads the pass through the bank as it stands, for predictions and scores.
    pub fn with_pass<T>(&self, read: impl FnOnce(&Interview) -> T) -> Result<T, Error> {
        match &self.pass {
            Some(pass) => Ok(read(pass)),
            None => Ok(read(&self.rebuild_pass()?)),
        }
    }

    pub fn respondent(&self) -> Logged<'_> {
        Logged { log: &self.state.log, parameters: &self.parameters }
    }

    /// Writes a first reply into the log, and tells the bank.
    fn enter(&mut self, index: usize, reply: Reply, ms: Option<u32>) -> Result<(), Error> {
        let entry = &mut self.state.log[index];
        entry.enter(reply, ms);
        self.state.displaced.retain(|old| !old.is_same_question(entry));
        match &mut self.pass {
            Some(pass) if entry.via.in_bank() => self.questionnaire.tell(pass, entry),
            _ => Ok(()),
        }
    }

    /// Writes the new replies to a page that was gone back to. If one differs, what followed may no longer be what
    /// would have been asked, so it is taken out of the log.
    fn revise(&mut self) {
        let mut has_changed = false;
        for Revision { entry, reply, ms } in std::mem::take(&mut self.revisions) {
            has_changed |= !self.state.log[entry].holds(&reply);
            self.state.log[entry].enter(reply, ms);
        }
        if has_changed {
            let later = self.state.log.split_off(self.page.end);
            self.state.displaced.extend(later.into_iter().filter(Entry::has_reply));
            self.pass = None;
        }
    }

    /// Shows the page that starts at this index of the log. At the log's end, that is whatever comes next.
    fn go_to(&mut self, start: usize) -> Result<(), Error> {
        self.need = None;
        self.revisions.clear();
        if start == self.state.log.len() {
            self.extend_log()?;
        }
        let rest = &self.state.log[start..];
        let length = rest.iter().take_while(|entry| entry.page == rest[0].page).count();
        self.page = start..start + length;
        let is_complete = length > 0 && rest[..length].iter().all(Entry::has_reply);
        self.state.position = is_complete.then(|| rest[0].page);
        Ok(())
    }

    /// Appends the next page. While the displaced replies fill it, the page after it is appended too, so that they are
    /// back in the record at once. A need or the end waits until the respondent has looked through those pages.
    fn extend_log(&mut self) -> Result<(), Error> {
        let start = self.state.log.len();
        loop {
            let first = self.state.log.len();
            match self.append_next()? {
                Next::Page if self.bring_back(first)? => continue,
                Next::Need(need) if first == start => self.need = Some(need),
                Next::End(ending) if first == start => self.finish(ending),
                _ => {}
            }
            return Ok(());
        }
    }

    /// Fills the log from `first` on with the displaced replies, if there is one for every entry.
    fn bring_back(&mut self, first: usize) -> Result<bool, Error> {
        let displaced = &self.state.displaced;
        let earlier = |entry: &Entry| displaced.iter().find(|old| old.is_same_question(entry)).cloned();
        let Some(replies) = self.state.log[first..].iter().map(earlier).collect::<Option<Vec<Entry>>>() else {
            return Ok(false);
        };
        for (index, old) in (first..).zip(replies) {
            let ms = old.ms;
            self.enter(index, old.into_reply(), ms)?;
        }
        Ok(true)
    }

    fn finish(&mut self, ending: Ending) {
        self.state.finished = true;
        self.state.screened_out = ending != Ending::Complete;
        if let Ending::OverQuota(quota) = ending {
            self.state.over_quota = Some(quota);
        }
        self.state.drawn = None;
        self.state.displaced.clear();
        self.need = None;
        self.page = self.state.log.len()..self.state.log.len();
    }
}
