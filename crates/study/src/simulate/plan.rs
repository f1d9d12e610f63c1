//! From a budget and an aim to a number of adaptive questions and of checks.

use super::Settings;
use super::folds::{Folds, Subject};
use super::precision::{COVERED, Precision};
use super::trade::Trade;
use crate::error::{Error, Result};
use crate::sample::Sample;
use crate::survey::Survey;
use crate::version::{design, fixed_seconds};
use askfew_engine::Model;
use std::collections::BTreeMap;

/// The range of the number of checks is shown in about this many steps.
const TRADE_STEPS: usize = 5;

/// What matters most in the results.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Aim {
    /// Every question is a check.
    Toplines,
    /// As few checks as give the toplines intervals.
    Individuals,
    /// The same, with questions chosen for the scales' scores.
    Scales,
    /// Half are checks.
    #[default]
    Balance,
}

/// What each respondent can be asked for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Budget {
    /// Bank questions, counting those that everyone is asked but not follow-ups.
    Questions(usize),
    /// The whole interview, with its fixed questions.
    Minutes(f64),
}

impl Budget {
    /// The adaptive questions and checks that it leaves room for.
    pub(super) fn room(self, survey: &Survey, pilot: &Sample, model: Option<&Model>) -> Result<usize> {
        let questions = design(survey, model).questions;
        let open = questions.iter().filter(|settings| settings.is_open()).count();
        let always = questions.iter().filter(|settings| settings.always).count();
        let least = (least_length(survey) + 1).min(open);
        let (room, needed) = match self {
            Self::Questions(questions) => (questions.saturating_sub(always), format!("{} questions", always + least)),
            Self::Minutes(minutes) => {
                let (taken, each) = seconds(survey, pilot, model);
                let needed = ((taken + least as f64 * each) / 6.0).ceil() / 10.0;
                (((60.0 * minutes - taken) / each + 1e-9) as usize, format!("{needed} minutes"))
            }
        };
        if room < least { Err(Error::BudgetTooSmall { needed }) } else { Ok(room.min(open)) }
    }
}

/// The expected time of all that everyone is asked, and of one more bank question with its follow-ups.
pub(super) fn seconds(survey: &Survey, pilot: &Sample, model: Option<&Model>) -> (f64, f64) {
    let questions = design(survey, model).questions;
    let items = crate::fit::item_ranges(survey);
    let mut taken = fixed_seconds(survey);
    let mut of_open = 0.0;
    for (place, question) in survey.bank.iter().enumerate() {
        let has_answer = |&row: &usize| pilot.row(row)[items[place].clone()].iter().any(|code| !code.is_nan());
        let share_shown = match question.show_if {
            Some(_) if !questions[place].is_open() => {
                (0..pilot.len()).filter(has_answer).count() as f64 / pilot.len() as f64
            }
            _ => 1.0,
        };
        let root = survey.ancestors_of(question).last().copied().unwrap_or(place);
        *(if questions[root].always { &mut taken } else { &mut of_open }) += share_shown * questions[place].seconds;
    }
    (taken, of_open / questions.iter().filter(|settings| settings.is_open()).count().max(1) as f64)
}

/// The adaptive questions that the topics' minimums call for.
pub(super) fn least_length(survey: &Survey) -> usize {
    let always = |topic| survey.bank.iter().filter(|one| one.always && one.topic.as_ref() == Some(topic)).count();
    survey.topics.iter().map(|(name, topic)| topic.min.saturating_sub(always(name))).sum()
}

/// Tries designs on the same subjects, each once.
pub(super) struct Planner<'a> {
    folds: &'a Folds<'a>,
    subjects: &'a [Subject],
    settings: &'a Settings,
    least_length: usize,
    tried: BTreeMap<(usize, usize), Trade>,
}

impl<'a> Planner<'a> {
    pub fn new(folds: &'a Folds<'a>, subjects: &'a [Subject], settings: &'a Settings) -> Self {
        Self { folds, subjects, settings, least_length: least_length(folds.survey), tried: BTreeMap::new() }
    }

    /// `room` is what the budget allows, if there is one. `length` is the one that the user asked for, or the knee.
    pub fn recommend(&mut self, room: Option<usize>, length: usize) -> Trade {
        let Settings { aim, keep, .. } = *self.settings;
        let is_length_given = self.settings.length.is_some() || keep.is_some();
        let (length, checks) = match room {
            Some(total) => self.within(total),
            None if is_length_given || matches!(aim, Aim::Individuals | Aim::Scales) => self.add_checks(length),
            None => self.shortest(length),
        };
        self.trade(length, checks).clone()
    }

    /// Other ways to divide as many questions, from no checks up.
    pub fn alternatives(&mut self, advised: &Trade) -> Vec<Trade> {
        let total = advised.total();
        let most = total.saturating_sub(self.least_length);
        let spacing = total.div_ceil(TRADE_STEPS).max(1);
        let landmarks = [1, total.div_ceil(2), advised.checks, most];
        let shown = (0..=most).filter(|checks| checks % spacing == 0 || landmarks.contains(checks));
        shown.map(|checks| self.trade(total - checks, checks).clone()).collect()
    }

    fn trade(&mut self, length: usize, checks: usize) -> &Trade {
        self.tried.entry((length, checks)).or_insert_with(|| Trade::play(self.folds, self.subjects, length, checks))
    }

    fn precision(&mut self, length: usize, checks: usize) -> Precision {
        let respondents = self.settings.respondents;
        self.trade(length, checks).toplines.at(respondents)
    }

    /// The wanted margin, unless not even the whole questionnaire meets it.
    fn reachable_margin(&mut self) -> Option<f64> {
        let Settings { margin, respondents, .. } = *self.settings;
        margin.filter(|&margin| {
            self.trade(self.least_length, 0).toplines.of_random_split(1.0).at(respondents).margin <= margin
        })
    }

    /// Whether nine questions in ten get an interval, and meet the margin.
    fn suffices(&mut self, length: usize, checks: usize, margin: Option<f64>) -> bool {
        let found = self.precision(length, checks);
        let falls_short = found.with_interval < COVERED || margin.is_some_and(|margin| found.margin > margin);
        !falls_short
    }

    /// How many of `total` questions the aim gives to checks.
    fn usual_checks(&mut self, total: usize) -> usize {
        let most = total.saturating_sub(self.least_length);
        let half = total.div_ceil(2).min(most);
        match self.settings.aim {
            Aim::Toplines => most,
            Aim::Balance => half,
            Aim::Individuals | Aim::Scales => first(1, half, |checks| self.suffices(total - checks, checks, None)),
        }
    }

    /// The aim's division of the budget, with more checks if they can meet the wanted margin.
    fn within(&mut self, total: usize) -> (usize, usize) {
        let most = total.saturating_sub(self.least_length);
        let mut checks = self.usual_checks(total);
        let margin = self.settings.margin;
        if margin.is_some() && self.suffices(total - most, most, margin) {
            checks = first(checks, most, |checks| self.suffices(total - checks, checks, margin));
        }
        (total - checks, checks)
    }

    /// The fewest checks that suffice on top of a given length.
    fn add_checks(&mut self, length: usize) -> (usize, usize) {
        let length = length.max(self.least_length);
        let margin = self.reachable_margin();
        let keeps_own = margin.is_none() && self.settings.aim == Aim::Balance;
        let least = if keeps_own { self.folds.survey.adaptive.checks.max(1) } else { 1 };
        let most = self.folds.open().saturating_sub(length);
        (length, first(least, most, |checks| self.suffices(length, checks, margin)))
    }

    /// The shortest survey that suffices when divided by the aim. With no margin to meet, it reaches the knee.
    fn shortest(&mut self, knee: usize) -> (usize, usize) {
        let margin = self.reachable_margin();
        let least = if margin.is_some() { 0 } else { knee }.max(self.least_length + 2);
        let total = first(least, self.folds.open(), |total| {
            let checks = self.usual_checks(total);
            self.suffices(total - checks, checks, margin)
        });
        let checks = self.usual_checks(total);
        (total - checks, checks)
    }
}

/// The first number from `least` that is enough, or `most`. It tries small ones first, since they are quick to play.
fn first(least: usize, most: usize, mut is_enough: impl FnMut(usize) -> bool) -> usize {
    let mut low = least.min(most);
    let mut high = low;
    while high < most && !is_enough(high) {
        low = high + 1;
        high = (2 * high + 1).min(most);
    }
    low + (low..high).collect::<Vec<_>>().partition_point(|&number| !is_enough(number))
}
