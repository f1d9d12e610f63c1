//! The figures of `askfew estimate`, for charts.

use super::Scope;
use crate::call::Context;
use crate::failure::Result;
use crate::job::Job;
use crate::length::finite;
use askfew_study::dataset::Dataset;
use askfew_study::estimate::{self, Group, Line, lines};
use askfew_study::survey::Kind;
use serde::Serialize;
use std::collections::BTreeMap;
use ts_rs::TS;

#[derive(Debug, Serialize, TS)]
pub(crate) struct Toplines {
    /// Everyone first, with an empty variable and level.
    groups: Vec<Subgroup>,
    questions: Vec<QuestionToplines>,
    weights: Option<Weights>,
}

#[derive(Debug, Serialize, TS)]
struct Subgroup {
    variable: String,
    level: String,
    interviews: usize,
}

#[derive(Debug, Serialize, TS)]
struct Weights {
    /// As in "raked to sex, age".
    description: String,
    /// This and `max` are multiples of the mean.
    min: f64,
    max: f64,
    design_effect: f64,
    effective_interviews: f64,
}

#[derive(Debug, Serialize, TS)]
struct QuestionToplines {
    id: String,
    text: String,
    kind: QuestionKind,
    /// To whom it applies, if not to everyone.
    base: Option<String>,
    /// The lowest and highest mean, if it has such.
    range: Option<(f64, f64)>,
    figures: Vec<Figure>,
    /// One for each group.
    bases: Vec<Base>,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "snake_case")]
enum QuestionKind {
    Scale,
    Categories,
    Multiple,
    Ranking,
    Number,
    Score,
}

#[derive(Debug, Serialize, TS)]
struct Base {
    answers: usize,
    effective_base: f64,
    /// Why an estimate or an interval is withheld.
    note: Option<&'static str>,
}

#[derive(Debug, Serialize, TS)]
struct Figure {
    kind: FigureKind,
    label: String,
    /// One for each group. Shares run from 0 to 1.
    estimates: Vec<Option<Estimate>>,
    /// The same for the change since the pilot. Empty unless it was asked for.
    changes: Vec<Option<Estimate>>,
}

#[derive(Debug, Serialize, TS)]
#[serde(rename_all = "snake_case")]
enum FigureKind {
    Mean,
    Share,
    Net,
    DontKnow,
    MeanPlace,
}

/// With a 95% interval, unless that is withheld.
#[derive(Debug, Serialize, TS)]
struct Estimate {
    value: f64,
    low: Option<f64>,
    high: Option<f64>,
}

pub(crate) fn toplines(context: &mut Context, scope: Scope) -> Result<Job<Toplines>> {
    let request = scope.request();
    let job = scope.job(context, scope.keep(), move |interviews| {
        let dataset = &*interviews.dataset;
        if dataset.cases.is_empty() {
            return Err(askfew_study::Error::NoInterviews.into());
        }
        let found = estimate::Toplines::new(dataset, &request)?;
        interviews.notices.extend(found.notes.iter().cloned().chain(found.gaps(dataset)));
        let mut by_question = BTreeMap::<_, Vec<_>>::new();
        for line in lines(dataset, true).into_iter().chain(lines(dataset, false)) {
            by_question.entry(line.index).or_default().push(line);
        }
        let subgroup = |group: &Group| Subgroup {
            variable: group.variable.clone(),
            level: group.level.clone(),
            interviews: group.cases.iter().filter(|&&(index, _)| !dataset.cases[index].screened_out).count(),
        };
        Ok(Toplines {
            groups: found.groups.iter().map(subgroup).collect(),
            questions: by_question.values().map(|lines| of_question(dataset, &found, lines)).collect(),
            weights: found.weighting.clone().and_then(|description| weights(description, &found.groups[0])),
        })
    })?;
    Ok(job.into_view())
}

/// Kish's design effect.
fn weights(description: String, everyone: &Group) -> Option<Weights> {
    let weights: Vec<_> = everyone.cases.iter().map(|&(_, weight)| weight).filter(|&weight| weight > 0.0).collect();
    let count = weights.len() as f64;
    let mean = weights.iter().sum::<f64>() / count;
    let design_effect = finite(weights.iter().map(|weight| (weight / mean).powi(2)).sum::<f64>() / count)?;
    Some(Weights {
        description,
        min: weights.iter().copied().fold(f64::INFINITY, f64::min) / mean,
        max: weights.iter().copied().fold(0.0, f64::max) / mean,
        design_effect,
        effective_interviews: count / design_effect,
    })
}

fn of_question(dataset: &Dataset, found: &estimate::Toplines, lines: &[Line]) -> QuestionToplines {
    let Line { index, id, question, .. } = lines[0];
    let kind = match question.map(|question| &question.kind) {
        None => QuestionKind::Score,
        Some(Kind::Ordinal(_)) => QuestionKind::Scale,
        Some(Kind::Nominal(_)) => QuestionKind::Categories,
        Some(Kind::Multiple(_)) => QuestionKind::Multiple,
        Some(Kind::Ranking(_)) => QuestionKind::Ranking,
        Some(_) => QuestionKind::Number,
    };
    let range = question.and_then(|question| match &question.kind {
        Kind::Ordinal(choices) => {
            let codes = || choices.codes.iter().copied();
            codes().reduce(f64::min).zip(codes().reduce(f64::max))
        }
        Kind::Ranking(choices) => Some((1.0, choices.codes.len() as f64)),
        Kind::Number(bounds) | Kind::Slider(bounds) => bounds.min.zip(bounds.max),
        _ => None,
    });
    let base = |group: &Group| {
        let topline = &group.toplines[index];
        let note = topline.withheld.map(|why| why.reason());
        Base { answers: topline.asked + topline.checks, effective_base: topline.effective_base, note }
    };
    QuestionToplines {
        id: id.into(),
        text: question.map_or_else(|| id.into(), |question| question.wording()),
        kind,
        base: question.and_then(|_| dataset.base(index)),
        range,
        figures: lines.iter().map(|line| figure(found, line)).collect(),
        bases: found.groups.iter().map(base).collect(),
    }
}

fn figure(found: &estimate::Toplines, line: &Line) -> Figure {
    let shown = |estimate: Option<estimate::Estimate>| {
        let estimate = estimate?;
        Some(Estimate { value: finite(estimate.value)?, low: finite(estimate.low), high: finite(estimate.high) })
    };
    let changes = found.groups.iter().filter(|_| found.earlier_name.is_some()).map(|group| shown(line.change(group)));
    Figure {
        kind: match line.figure {
            estimate::Figure::Mean => FigureKind::Mean,
            estimate::Figure::MeanPlace(_) => FigureKind::MeanPlace,
            estimate::Figure::Share(_) => FigureKind::Share,
            estimate::Figure::Net(_) => FigureKind::Net,
            estimate::Figure::DontKnow => FigureKind::DontKnow,
        },
        label: line.label().unwrap_or("Mean".into()),
        estimates: found.groups.iter().map(|group| shown(line.of(group))).collect(),
        changes: changes.collect(),
    }
}
