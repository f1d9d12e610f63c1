//! Error by length.

use super::Kept;
use super::folds::{FOLDS, Folds, Subject, gather};
use super::metrics::Errors;
use super::player::Player;
use crate::fit::Progress;
use askfew_engine::{Design, Model, Rule, stream};
use rand::seq::SliceRandom;

const HIDDEN_SHARE: f64 = 0.2;
/// No short survey is longer.
pub(super) const MAX_LENGTH: usize = 120;
/// The plots run at least this far.
const MIN_PLOTTED: usize = 20;

/// Which answers are hidden, to be predicted from the rest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holdout {
    /// A random fifth of each respondent's.
    Sparse,
    /// Each question in turn.
    Question,
    /// Each fifth of the questions in turn.
    Folds,
}

#[derive(Debug, Clone)]
pub struct Curve {
    /// A rule's name, or "paper".
    pub strategy: &'static str,
    pub points: Vec<(usize, Errors)>,
}

impl Holdout {
    /// The sets of questions that are hidden together.
    fn masks(self, folds: &Folds, subject: Subject) -> Vec<Vec<usize>> {
        let mut answered: Vec<_> = folds.answered(subject.row).collect();
        match self {
            Self::Sparse => {
                answered.shuffle(&mut stream(!folds.seed, subject.row as u64));
                answered.truncate(((HIDDEN_SHARE * answered.len() as f64).round() as usize).max(1));
                vec![answered]
            }
            Self::Question => answered.into_iter().map(|question| vec![question]).collect(),
            Self::Folds => {
                let mut places: Vec<_> = (0..folds.survey.bank.len()).collect();
                let mut masks = vec![Vec::new(); FOLDS];
                places.shuffle(&mut stream(folds.seed, 1));
                answered.into_iter().for_each(|question| masks[places[question] % FOLDS].push(question));
                masks
            }
        }
    }
}

/// Every length while they are short, then ever fewer, and always `wanted` and `longest`.
pub(super) fn grid(longest: usize, wanted: usize) -> Vec<usize> {
    let spacing = |length: usize| match length {
        ..=12 => 1,
        13..=24 => 2,
        25..=60 => 5,
        _ => 10,
    };
    (0..=longest).filter(|&length| length % spacing(length) == 0 || length == wanted || length == longest).collect()
}

/// The information kept at each length of the grid, and at every length that could be the first to keep `keep`.
pub(super) fn kept(folds: &Folds, wanted: Option<usize>, keep: Option<f64>) -> Vec<Kept> {
    let wanted = wanted.unwrap_or(folds.design.length);
    let lengths = grid(folds.open().min(MAX_LENGTH.max(wanted)), wanted);
    let subjects = folds.affordable(lengths[lengths.len() - 1]);
    let mut kept = kept_at(folds, subjects, lengths);
    let first_enough = kept.iter().position(|point| keep.is_some_and(|keep| point.share >= keep));
    if let Some(place) = first_enough.filter(|&place| place > 0) {
        let between: Vec<_> = (kept[place - 1].length + 1..kept[place].length).collect();
        if !between.is_empty() {
            kept.splice(place..place, kept_at(folds, subjects, between));
        }
    }
    kept
}

/// The point of `kept` at this length, which is added if the grid passed it by.
pub(super) fn point_at(folds: &Folds, kept: &mut Vec<Kept>, length: usize) -> Kept {
    let place = kept.partition_point(|point| point.length < length);
    if kept.get(place).is_none_or(|point| point.length != length) {
        let subjects = folds.affordable(kept[kept.len() - 1].length.max(length));
        kept.splice(place..place, kept_at(folds, subjects, vec![length]));
    }
    kept[place]
}

fn kept_at(folds: &Folds, subjects: &[Subject], lengths: Vec<usize>) -> Vec<Kept> {
    // The last sum is the error before any answer.
    let errors = |player: Player| {
        let visit = |sums: &mut Vec<f64>, subject| {
            let paths = player.paths(subject, &[]).into_iter().chain([Vec::new()]);
            sums.iter_mut().zip(paths).for_each(|(sum, steps)| *sum += player.whole_error(subject, &steps));
        };
        let merge =
            |sums: &mut Vec<f64>, parts: Vec<f64>| sums.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
        gather(subjects, vec![0.0; lengths.len() + 1], visit, merge)
    };
    let own = errors(Player::own(folds, 0, lengths.clone()));
    let random = errors(Player::new(folds, &folds.models, &folds.under(Rule::Random), lengths.clone()));
    let answers: usize = subjects.iter().map(|subject| folds.answered(subject.row).count()).sum();
    let point = |(place, &length): (usize, &usize)| Kept {
        length,
        error: own[place] / answers as f64,
        share: 1.0 - own[place] / own[lengths.len()],
        share_at_random: 1.0 - random[place] / own[lengths.len()],
    };
    lengths.iter().enumerate().map(point).collect()
}

/// The error on hidden answers under each strategy: the survey's own, then random order, then the others.
pub(super) fn curves(folds: &Folds, holdout: Holdout, chosen: usize, progress: Progress) -> Vec<Curve> {
    let own = folds.under(folds.own_rule());
    let others = [Rule::Adaptive, Rule::Fixed, Rule::AOptimal, Rule::DOptimal, Rule::EOptimal, Rule::Fisher];
    let rules = [Rule::Random].into_iter().chain(others.into_iter().filter(|&rule| rule != own.arms[0]));
    let mut strategies = vec![(own.arms[0].name(), own.clone(), &folds.models)];
    strategies.extend(rules.map(|rule| (rule.name(), folds.under(rule), &folds.models)));
    strategies.push(("paper", Design { same_order: true, ..folds.under(Rule::AOptimal) }, &folds.paper_models));

    let longest = folds.open().min(chosen.max(MIN_PLOTTED));
    let passes = match holdout {
        Holdout::Sparse => 1,
        Holdout::Question => longest + 2,
        Holdout::Folds => FOLDS + 1,
    };
    let subjects = folds.affordable(2 * longest * passes);
    let curve = |(index, (strategy, design, models)): (usize, &(&'static str, Design, &Vec<Model>))| {
        progress(index as f64 / strategies.len() as f64);
        // Random order goes further, to show how many questions it needs to catch up.
        let longest = if index == 1 { folds.open().min(3 * longest) } else { longest };
        let player = Player::new(folds, models, design, grid(longest, chosen));
        let visit = |errors: &mut Vec<Errors>, subject: Subject| {
            player.hide(subject, holdout.masks(folds, subject), |place, _, found| errors[place] += found);
        };
        let merge =
            |all: &mut Vec<Errors>, parts: Vec<_>| all.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
        let errors = gather(subjects, vec![Errors::default(); player.lengths.len()], visit, merge);
        Curve { strategy, points: player.lengths.iter().copied().zip(errors).collect() }
    };
    strategies.iter().enumerate().map(curve).collect()
}
