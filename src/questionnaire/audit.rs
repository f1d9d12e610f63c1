//! Whether a reply or a log could have come from this questionnaire. A record can claim anything.

use super::{Kind, MAX_OTHER_LENGTH, QuestionLogic, Questionnaire, Respondent, Stage};
use crate::answer::Answer;
use crate::error::Malformed;
use crate::log::{Entry, Reply, Status, Via};

/// Why a log that can be read is not one that this version could have made.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    #[error("it is marked as finished, but lacks questions that it must have been asked")]
    Incomplete,
    #[error("its checks come before questions that it must have been asked first")]
    EarlyCheck,
    #[error("it has more bank questions than anyone is asked")]
    TooLong,
    #[error("it has a question that did not apply, or that could not have come up in that way")]
    Misrouted,
}

impl QuestionLogic {
    /// Whether a respondent could reply so, if the question were not required.
    pub fn takes(&self, reply: &Reply) -> bool {
        let is_offered = match reply.status {
            Status::Shown => false,
            Status::DontKnow => reply.opt_out.is_some() || self.dont_know,
            Status::Answered | Status::Skipped => true,
        };
        is_offered && self.agrees(reply.status, reply.answer.as_ref(), reply.other.as_deref(), reply.opt_out)
    }

    /// Whether the parts of a reply agree with each other and with the question.
    fn agrees(&self, status: Status, answer: Option<&Answer>, other: Option<&str>, opt_out: Option<u32>) -> bool {
        let other_codes = self.kind.choices().map_or(&[][..], |choices| &choices.other);
        let chose_other = answer.is_some_and(|answer| answer.codes().iter().any(|code| other_codes.contains(code)));
        answer.is_some() == (status == Status::Answered)
            && answer.is_none_or(|answer| self.kind.offers(answer))
            && other.is_none_or(|text| chose_other && text.chars().count() <= MAX_OTHER_LENGTH)
            && opt_out.is_none_or(|index| status == Status::DontKnow && index < self.opt_outs)
    }

    /// Whether an order shown lists each of the question's codes once.
    fn could_show(&self, order: &[f64]) -> bool {
        let codes = self.kind.choices().map_or(&[][..], |choices| &choices.codes);
        order.len() == codes.len() && codes.iter().all(|code| order.contains(code))
    }
}

impl Questionnaire {
    /// Checks that each entry is of a question of this version, with an answer that it offers.
    pub fn check_log(&self, log: &[Entry]) -> Result<(), Malformed> {
        let mut is_logged = vec![false; self.questions.len()];
        let mut is_checking = false;
        for (place, entry) in log.iter().enumerate() {
            let fail = |cause| Err(Malformed { question: entry.question.chars().take(60).collect(), cause });
            let Some(index) = self.question_of(entry) else { return fail("is not in this version of the survey") };
            let is_repeat = match entry.via.is_rating() {
                true => log[..place].iter().any(|earlier| earlier.is_same_question(entry)),
                false => std::mem::replace(&mut is_logged[index], true),
            };
            let question = &self.questions[index];
            if is_repeat {
                return fail("appears twice in the log");
            }
            if entry.via.in_bank() != self.is_in_bank(index) {
                return fail("is logged in the wrong block");
            }
            if is_checking && (entry.via.is_adaptive() || entry.via == Via::Always) {
                return fail("follows a check, and checks come last");
            }
            if entry.answer.is_some() != (entry.status == Status::Answered) {
                return fail("has an answer and a status that disagree");
            }
            if !question.agrees(entry.status, entry.answer.as_ref(), entry.other.as_deref(), entry.opt_out) {
                return fail("has an answer that it does not offer");
            }
            if !entry.order.as_ref().is_none_or(|order| question.could_show(order)) {
                return fail("has an order that is not of its options");
            }
            is_checking |= entry.via == Via::Check;
        }
        Ok(())
    }

    /// What this version could not have done, in a log that `check_log` passes. Estimates lean on the design: who was
    /// asked outright, and how many checks were drawn. Which question the rule chose cannot be told, since a near tie
    /// may fall either way. A fixed question that is missing only lacks its answer, so that passes too.
    pub fn flaw(&self, log: &[Entry], respondent: &dyn Respondent, is_complete: bool) -> Option<Flaw> {
        let design = self.bank.design();
        let mut is_logged = vec![false; self.bank.question_count()];
        for entry in log.iter().filter(|entry| !entry.via.is_rating()) {
            let question = self.index_of(&entry.question)?;
            if !self.applies(question, respondent) {
                return Some(Flaw::Misrouted);
            }
            let Some(settings) = design.questions.get(question) else { continue };
            let is_right_way = match settings.parent {
                Some(parent) => entry.via == Via::FollowUp && is_logged[parent],
                None if settings.always => entry.via == Via::Always,
                None => entry.via.is_adaptive() || entry.via == Via::Check,
            };
            if !is_right_way {
                return Some(Flaw::Misrouted);
            }
            is_logged[question] = true;
        }

        let adaptive = log.iter().filter(|entry| entry.via.is_adaptive()).count();
        let checks = log.iter().filter(|entry| entry.via == Via::Check).count();
        if adaptive > design.length || checks > design.checks {
            return Some(Flaw::TooLong);
        }
        let is_due = |&question: &usize| !is_logged[question] && self.applies(question, respondent);
        let is_open = |&question: &usize| design.questions[question].is_open() && self.applies(question, respondent);
        let open: Vec<usize> = (0..is_logged.len()).filter(is_open).collect();
        let is_ready_for_checks =
            adaptive >= self.fewest_adaptive(&open) && !self.bank.structure.always.iter().any(is_due);
        if checks > 0 && !is_ready_for_checks {
            return Some(Flaw::EarlyCheck);
        }
        // A survey tool can field the crowd block alone, through the collector's routes for it.
        let is_of_crowd =
            |entry: &Entry| entry.via.is_rating() || matches!(self.stages[self.stage_of(entry)], Stage::Open(_));
        if !is_complete || (!log.is_empty() && log.iter().all(is_of_crowd)) {
            return None;
        }
        let has_all_checks = checks >= design.checks.min(open.len().saturating_sub(adaptive));
        let logged = (0..is_logged.len()).filter(|&question| is_logged[question]);
        let lacks_follow_up = logged.flat_map(|question| &self.bank.structure.follow_ups[question]).any(is_due);
        let asks_everyone = |question: &QuestionLogic| question.show_if.is_none() && question.kind != Kind::Info;
        let is_hollow = log.is_empty() && self.questions[is_logged.len()..].iter().any(asks_everyone);
        (!is_ready_for_checks || !has_all_checks || lacks_follow_up || is_hollow).then_some(Flaw::Incomplete)
    }

    /// The fewest adaptive questions of anyone to whom the `open` questions apply.
    fn fewest_adaptive(&self, open: &[usize]) -> usize {
        let design = self.bank.design();
        let may_stop_early = design.stops_on_precision() || design.seconds > 0.0;
        let wanted = if may_stop_early { design.min_length.min(design.length) } else { design.length };
        if design.topics.is_empty() {
            return wanted.min(open.len());
        }
        // The limits of topics can leave nothing to pick, so at most the first pick is certain.
        let is_free = |&question: &usize| {
            let topic = design.questions[question].topic;
            let taken = self.bank.structure.always.iter().filter(|&&always| design.questions[always].topic == topic);
            topic.is_none_or(|topic| taken.count() < design.topics[topic].max)
        };
        wanted.min(usize::from(open.iter().any(is_free)))
    }
}
