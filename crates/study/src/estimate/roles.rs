//! How one interview stands to each question: asked, checked, or left to be predicted.

use crate::dataset::{Applies, Case, Dataset, Seen};
use crate::record::{Answer, Status, Via};
use crate::set_aside::plausible_answers;
use std::ops::RangeInclusive;

/// A follow-up has the role of the question that it follows, whether or not it then applied.
#[derive(Debug, Clone, Copy)]
pub(super) enum Role<'a> {
    /// The interview does not count towards it.
    Out,
    /// It was settled before the checks.
    Asked(Response<'a>),
    /// It could have been drawn as a check, and was not.
    Unasked,
    Checked(Response<'a>),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Response<'a> {
    Answered(&'a Answer),
    OptedOut,
    /// A skip or a break-off.
    Unanswered,
    /// The respondent is outside a bank question's base.
    NotApplicable,
}

impl Role<'_> {
    /// The role for the question "Did they opt out?", which everyone answers who gives an answer or opts out.
    pub fn about_opting_out(self) -> Self {
        static YES: Answer = Answer::Code(1.0);
        static NO: Answer = Answer::Code(0.0);
        let recoded = |response| match response {
            Response::OptedOut => Response::Answered(&YES),
            Response::Answered(_) => Response::Answered(&NO),
            other => other,
        };
        match self {
            Self::Asked(response) => Self::Asked(recoded(response)),
            Self::Checked(response) => Self::Checked(recoded(response)),
            other => other,
        }
    }
}

impl<'a> Response<'a> {
    pub fn answer(self) -> Option<&'a Answer> {
        if let Self::Answered(answer) = self { Some(answer) } else { None }
    }

    pub fn applies(self) -> bool {
        !matches!(self, Self::NotApplicable)
    }
}

/// Whether an interview can count towards the bank's toplines.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Usable {
    Checked,
    /// It finished without a check, so it counts only for questions that all such interviews were shown.
    Unchecked,
    BrokeOff,
    ScreenedOut,
    /// The study lacks its version, or that version could not have made its log.
    Unreadable,
}

impl Usable {
    pub fn of(case: &Case) -> Self {
        match case.version {
            None => Self::Unreadable,
            _ if case.screened_out => Self::ScreenedOut,
            _ if case.log.iter().any(|seen| seen.via == Via::Check) => Self::Checked,
            _ if case.finished => Self::Unchecked,
            _ => Self::BrokeOff,
        }
    }
}

pub(super) struct Roles<'a> {
    dataset: &'a Dataset,
    /// For each question that is a number, the answers that count.
    plausible: Vec<Option<RangeInclusive<f64>>>,
    /// For each version and place in its bank, whether the interviews that had no checks were all shown it.
    shown_to_all: Vec<Vec<bool>>,
}

impl<'a> Roles<'a> {
    pub fn new(dataset: &'a Dataset) -> Self {
        Self {
            dataset,
            plausible: (0..dataset.questions.len()).map(|question| plausible_answers(dataset, question)).collect(),
            shown_to_all: (0..dataset.versions.len()).map(|version| shown_to_all(dataset, version)).collect(),
        }
    }

    /// Writes the interview's role for each of the dataset's questions.
    pub fn fill(&self, case: &'a Case, roles: &mut [Role<'a>]) {
        roles.fill(Role::Out);
        let usable = Usable::of(case);
        let Some(version) = case.version.filter(|_| usable != Usable::ScreenedOut) else { return };
        let own = &self.dataset.versions[version];
        let index = |place: usize| self.dataset.question_at(version, place);

        for place in 0..own.questions.len() {
            roles[index(place)] = match usable {
                _ if place >= own.survey.bank.len() => Role::Asked(Response::Unanswered),
                Usable::Checked => Role::Unasked,
                _ => Role::Out,
            };
        }
        let counts_in_bank = |place: usize| match usable {
            Usable::Unchecked => self.shown_to_all[version][place],
            _ => usable == Usable::Checked,
        };
        for seen in case.log.iter().filter(|seen| seen.via != Via::FollowUp) {
            let question = seen.question as usize;
            if seen.via == Via::Check {
                roles[question] = Role::Checked(self.response(seen));
            } else if !seen.via.in_bank() || self.dataset.place(version, question).is_some_and(counts_in_bank) {
                roles[question] = Role::Asked(self.response(seen));
            }
        }

        // Parents come before their follow-ups in the bank.
        for (place, _) in own.survey.bank.iter().enumerate().filter(|(_, question)| question.show_if.is_some()) {
            let response = || match case.seen(index(place)) {
                Some(seen) => self.response(seen),
                None if self.dataset.applies(case, version, place) == Applies::No => Response::NotApplicable,
                None => Response::Unanswered,
            };
            roles[index(place)] = match own.bank.design().questions[place].parent.map(|parent| roles[index(parent)]) {
                Some(Role::Asked(_)) => Role::Asked(response()),
                Some(Role::Checked(_)) => Role::Checked(response()),
                Some(same) => same,
                None if counts_in_bank(place) && !response().applies() => Role::Asked(Response::NotApplicable),
                None => roles[index(place)],
            };
        }
    }

    fn response(&self, seen: &'a Seen) -> Response<'a> {
        let plausible = self.plausible[seen.question as usize].as_ref();
        let is_outlier = plausible.zip(seen.code()).is_some_and(|(range, number)| !range.contains(&number));
        match &seen.answer {
            Some(answer) if !is_outlier => Response::Answered(answer),
            _ if seen.status == Status::DontKnow => Response::OptedOut,
            _ => Response::Unanswered,
        }
    }
}

/// For each of a version's bank questions, whether the interviews with no checks were all shown it where it applied.
/// One exception among many is let pass, so that no single record can blank a topline.
fn shown_to_all(dataset: &Dataset, version: usize) -> Vec<bool> {
    /// With this many shown it, the exception moves a mean by no more than any respondent does.
    const MANY: usize = 10;
    let is_unchecked = |case: &&Case| case.version == Some(version) && Usable::of(case) == Usable::Unchecked;
    let unchecked: Vec<_> = dataset.cases.iter().filter(is_unchecked).collect();
    let mut shown = vec![0; dataset.questions.len()];
    unchecked.iter().flat_map(|case| case.bank_log()).for_each(|seen| shown[seen.question as usize] += 1);
    let is_shown_to_all = |place: usize| {
        let shown = shown[dataset.question_at(version, place)];
        let due = unchecked.iter().filter(|case| dataset.applies(case, version, place) == Applies::Yes).count();
        shown == due || (shown + 1 == due && shown >= MANY)
    };
    (0..dataset.versions[version].survey.bank.len()).map(is_shown_to_all).collect()
}
