//! The report's warnings: drift, suspect interviews and order effects.

use super::drift::Drift;
use super::order::{
    FALSE_ALARMS, PERMUTATIONS, PairEffect, PositionEffect, PreviousEffects, position_effects, previous_effects, runs,
};
use super::suspects::{Reason, joined, suspects};
use crate::dataset::Dataset;
use crate::estimate::{Figure, Line};
use crate::page::{Block, Entry, Mark, Table, Title, counted, decimal};
use std::collections::BTreeSet;

const SUSPECTS_SHOWN: usize = 200;
const PAIRS_SHOWN: usize = 40;

/// A plot centred on zero, just wide enough for `reach`.
fn about_zero(reach: f64, values: [f64; 3], title: String) -> Entry {
    Entry::Marks(vec![Mark::between((-reach, reach), values, title)], ["lower".into(), "higher".into()])
}

pub(super) fn drift(dataset: &Dataset, drifts: &[Drift]) -> Vec<Block> {
    if drifts.is_empty() {
        return Vec::new();
    }
    let reach = drifts.iter().map(|one| one.difference.high.max(-one.difference.low) / one.range).fold(0.0, f64::max);
    let row = |&Drift { question, figure, difference, range, is_clear }: &Drift| {
        let values = [difference.low, difference.value, difference.high];
        let [low, value, high] = values.map(|value| decimal(value, 2));
        let printed = format!("{value} ({low} to {high})");
        let mut title = Title::of(&dataset.questions[question]);
        title.note = match (figure, Line::of_question(dataset, question, figure).option()) {
            (Figure::MeanPlace(_), Some((_, label))) => format!("The mean place of {label}"),
            (_, Some((_, label))) => format!("The share of {label}"),
            (_, None) => String::new(),
        };
        vec![
            Entry::Title(title),
            about_zero(reach * range, values, printed.clone()),
            Entry::Number(printed),
            Entry::Flag(if is_clear { "drifted" } else { "" }.into()),
        ]
    };
    let (drifted, steady) = drifts.split_at(drifts.partition_point(|drift| drift.is_clear));
    let questions = |drifts: &[Drift]| drifts.iter().map(|drift| drift.question).collect::<BTreeSet<_>>().len();
    let text = match questions(drifted) {
        0 => format!(
            "On all {} with an interval, the field agrees with what the model expects, within the sampling error of both.",
            counted(questions(steady), "question")
        ),
        count => format!(
            "On {}, the field differs from what the model expects by more than the sampling error of both. Toplines and \
             imputations allow for that, and the exported predictions do not. A refit helps later interviews.",
            counted(count, "question")
        ),
    };
    let headings = ["Question", "The field against the model", "Difference (95% interval)", ""];
    findings(text, &headings, [drifted, steady].map(|part| part.iter().map(row).collect()))
}

/// The rows that stand out, and then the rest folded away.
fn findings(text: String, headings: &[&str], [clear, rest]: [Vec<Vec<Entry>>; 2]) -> Vec<Block> {
    let tables = [Table::new(headings, clear), Table::new(headings, rest).folded("Show the other questions")];
    [Block::Text(text)]
        .into_iter()
        .chain(tables.into_iter().filter(|table| !table.rows.is_empty()).map(Block::Table))
        .collect()
}

pub(super) fn suspect_interviews(dataset: &Dataset) -> Vec<Block> {
    let found = suspects(dataset);
    let count = |reason: Reason| {
        let count = found.iter().filter(|(_, reasons)| reasons.contains(&reason)).count();
        vec![Entry::Name(reason.name().into(), String::new()), Entry::Text(reason.rule().into()), Entry::count(count)]
    };
    let text = format!(
        "{} flagged. They still count in this report. To leave one out of every result, put its id on a line of exclude.csv in the study's folder.",
        counted(found.len(), "interview")
    );
    let mut blocks = vec![
        Block::Text(text),
        Block::Table(Table::new(&["Flag", "Rule", "Interviews"], Reason::ALL.map(count).into())),
    ];
    let row = |(index, reasons): &(usize, Vec<_>)| {
        vec![Entry::Text(dataset.cases[*index].id.to_string()), Entry::Text(joined(reasons))]
    };
    let table = Table::new(&["Interview", "Why"], found.iter().take(SUSPECTS_SHOWN).map(row).collect());
    let summary =
        if found.len() > SUSPECTS_SHOWN { format!("Show the first {SUSPECTS_SHOWN}") } else { "Show them".into() };
    blocks.extend((!found.is_empty()).then(|| Block::Table(table.folded(summary))));
    blocks
}

pub(super) fn order_effects(dataset: &Dataset, seed: u64) -> Vec<Block> {
    if dataset.versions.iter().all(|version| version.survey.bank.is_empty()) {
        return Vec::new();
    }
    let runs = runs(dataset);
    let mut blocks = positions(dataset, position_effects(&runs, dataset.questions.len(), seed));
    match previous_effects(&runs, seed) {
        None => blocks.push(Block::Text(
            "The effect of the previous question can be measured only where chance alone chose it, ten times or more. \
             For that, give some respondents a random order: arms = [\"adaptive\", \"random\"]."
                .into(),
        )),
        Some(effects) => blocks.extend(previous(dataset, &effects)),
    }
    blocks
}

fn positions(dataset: &Dataset, mut effects: Vec<PositionEffect>) -> Vec<Block> {
    if effects.is_empty() {
        return vec![Block::Text(
            "Too few questions have come in a random order to measure the effect of their position.".into(),
        )];
    }
    effects.sort_by(|a, b| a.p.total_cmp(&b.p));
    let reach = effects.iter().map(|one| one.effect.abs().max(one.null.1).max(-one.null.0)).fold(0.0, f64::max);
    let row = |one: &PositionEffect| {
        let title =
            format!("{}; by chance {} to {}", decimal(one.effect, 2), decimal(one.null.0, 2), decimal(one.null.1, 2));
        vec![
            Entry::question(&dataset.questions[one.question]),
            about_zero(reach, [one.null.0, one.effect, one.null.1], title),
            Entry::decimal(one.effect, 2),
            Entry::decimal(one.places, 0),
            Entry::count(one.answers),
            Entry::Flag(if one.p <= FALSE_ALARMS { "position effect" } else { "" }.into()),
        ]
    };
    let (clear, rest) = effects.split_at(effects.partition_point(|one| one.p <= FALSE_ALARMS));
    let text = format!(
        "Position changes the answers to {} of the {} tested. Only a run of questions in random order, such as the checks, can show this. \
         An effect is the answer at the end of such a run less the answer at its start, in standard deviations. \
         Its bar is the range that {PERMUTATIONS} shuffles gave.",
        if clear.is_empty() { "none".into() } else { clear.len().to_string() },
        counted(effects.len(), "question")
    );
    let headings = ["Question", "Effect, against chance", "Later less earlier", "Places apart", "Answers", ""];
    findings(text, &headings, [clear, rest].map(|part| part.iter().map(row).collect()))
}

fn previous(dataset: &Dataset, PreviousEffects { kept: pairs, tested }: &PreviousEffects) -> Vec<Block> {
    let row = |pair: &PairEffect| {
        let [question, previous] =
            [pair.question, pair.previous].map(|index| Entry::question(&dataset.questions[index]));
        vec![
            question,
            previous,
            Entry::decimal(pair.unshrunk, 2),
            Entry::decimal(pair.effect, 2),
            Entry::count(pair.answers),
        ]
    };
    let mut blocks = vec![Block::Text(format!(
        "The previous question changes the answer in {} of the {} tested, by a lasso.",
        if pairs.is_empty() { "none".into() } else { pairs.len().to_string() },
        counted(*tested, "pair")
    ))];
    let table = Table::new(
        &["Question", "When it follows", "Effect", "As the lasso shrinks it", "Answers"],
        pairs.iter().take(PAIRS_SHOWN).map(row).collect(),
    );
    blocks.extend((!pairs.is_empty()).then_some(Block::Table(table)));
    blocks
}
