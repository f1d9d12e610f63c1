//! Interviews that the researcher may want to exclude. Nothing is excluded for them.

use crate::cells;
use crate::dataset::{Case, Dataset, Seen, Timing};
use crate::record::{Status, Via};
use crate::sheet::Sheet;
use crate::spread::quantile;
use crate::survey::Kind;
use rustc_hash::FxHashMap;

/// A speeder takes less than this share of the usual time for the same questions.
const SPEEDING: f64 = 1.0 / 3.0;
const MIN_TIMED: usize = 3;
/// A straight line is this many answers, all in one place, on scales with at least `MIN_POINTS` points.
const MIN_LINE: usize = 6;
const MIN_POINTS: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Speeder,
    StraightLiner,
    FailedAttentionCheck,
    RepeatedParticipant,
}

impl Reason {
    pub const ALL: [Self; 4] =
        [Self::Speeder, Self::StraightLiner, Self::FailedAttentionCheck, Self::RepeatedParticipant];

    pub fn name(self) -> &'static str {
        match self {
            Self::Speeder => "speeder",
            Self::StraightLiner => "straight-liner",
            Self::FailedAttentionCheck => "failed attention check",
            Self::RepeatedParticipant => "repeated participant id",
        }
    }

    pub fn rule(self) -> &'static str {
        match self {
            Self::Speeder => "Took under a third of the median time for the same questions",
            Self::StraightLiner => "Gave the same answer to all of six or more scales with four or more points",
            Self::FailedAttentionCheck => "Did not give the expected answer to a question that has one",
            Self::RepeatedParticipant => "Shares a participant id with an interview that came earlier or got further",
        }
    }
}

/// Crowd items come and go, so their ratings share one median.
fn median_rating_time(dataset: &Dataset) -> f64 {
    quantile(&mut dataset.cases.iter().flat_map(rating_times).collect::<Vec<_>>(), 0.5)
}

fn rating_times(case: &Case) -> impl Iterator<Item = f64> {
    case.ratings.iter().filter(|rating| rating.status != Status::Shown).filter_map(|rating| rating.ms).map(f64::from)
}

fn is_speeder(case: &Case, timings: &[Timing], rating_median: f64) -> bool {
    let done = case.log.iter().filter(|seen| seen.status != Status::Shown);
    let on_questions = done.filter_map(|seen| Some((f64::from(seen.ms?), timings[seen.question as usize].median_ms)));
    let (own, usual): (Vec<_>, Vec<_>) = on_questions.chain(rating_times(case).map(|ms| (ms, rating_median))).unzip();
    own.len() >= MIN_TIMED && own.iter().sum::<f64>() < SPEEDING * usual.iter().sum::<f64>()
}

fn is_straight_liner(dataset: &Dataset, case: &Case) -> bool {
    let place =
        |codes: &[f64], code: f64| codes.iter().position(|&other| other == code).filter(|_| codes.len() >= MIN_POINTS);
    let of_answer = |seen: &Seen| match &dataset.questions[seen.question as usize].kind {
        Kind::Ordinal(scale) => place(&scale.codes, seen.code()?),
        _ => None,
    };
    let crowd = case.version.and_then(|version| dataset.versions[version].survey.crowd.as_ref());
    // People rate their own suggestion highly, which would hide a line drawn down the rest.
    let of_others = case.ratings.iter().filter(|rating| rating.via == Via::Crowd);
    let ratings = of_others.filter_map(|rating| place(&crowd?.codes, rating.answer.as_ref()?.code()?));
    let places: Vec<_> = case.bank_log().filter_map(of_answer).chain(ratings).collect();
    places.len() >= MIN_LINE && places.iter().all(|&place| place == places[0])
}

fn failed_attention(dataset: &Dataset, case: &Case) -> bool {
    let expected = |seen: &Seen| dataset.form(case.version?, seen.question as usize)?.expect;
    case.log
        .iter()
        .any(|seen| seen.status != Status::Shown && expected(seen).is_some_and(|code| seen.code() != Some(code)))
}

/// All but one interview of each participant: the first that finished, or else the first.
fn repeats(dataset: &Dataset) -> Vec<bool> {
    let mut repeated = vec![false; dataset.cases.len()];
    let name = dataset.versions.iter().find_map(|version| version.survey.participant_id.as_deref());
    let Some(variable) = name.and_then(|name| dataset.recorded(name)) else { return repeated };
    let mut kept = FxHashMap::<String, usize>::default();
    for (index, case) in dataset.cases.iter().enumerate() {
        let Some(id) = dataset.value(variable, case) else { continue };
        let first = kept.entry(id.trim().to_lowercase()).or_insert(index);
        if case.finished && !dataset.cases[*first].finished {
            repeated[std::mem::replace(first, index)] = true;
        } else {
            repeated[index] = *first != index;
        }
    }
    repeated
}

/// Indices into the dataset's cases, each with its reasons.
pub fn suspects(dataset: &Dataset) -> Vec<(usize, Vec<Reason>)> {
    let timings = dataset.timings();
    let rating_median = median_rating_time(dataset);
    let repeated = repeats(dataset);
    let reasons = |(index, case): (usize, &Case)| {
        let holds = |reason: &Reason| match reason {
            Reason::Speeder => case.version.is_some() && is_speeder(case, &timings, rating_median),
            Reason::StraightLiner => is_straight_liner(dataset, case),
            Reason::FailedAttentionCheck => failed_attention(dataset, case),
            Reason::RepeatedParticipant => repeated[index],
        };
        let reasons: Vec<_> = Reason::ALL.into_iter().filter(holds).collect();
        (!reasons.is_empty()).then_some((index, reasons))
    };
    dataset.cases.iter().enumerate().filter_map(reasons).collect()
}

pub(super) fn joined(reasons: &[Reason]) -> String {
    reasons.iter().map(|reason| reason.name()).collect::<Vec<_>>().join("; ")
}

/// Lines that exclude.csv takes as they are.
pub fn suspects_sheet<'a>(dataset: &'a Dataset, suspects: &[(usize, Vec<Reason>)]) -> Sheet<'a> {
    let row = |(index, reasons): &(usize, Vec<_>)| cells![&*dataset.cases[*index].id, joined(reasons)].into();
    Sheet::of_rows(&["interview_id", "reason"], suspects.iter().map(row).collect())
}
