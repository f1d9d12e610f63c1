//! The themes of ordinary text questions, with shares and quotations.

use crate::crowd::{TextTheme, TextThemes};
use crate::dataset::Dataset;
use crate::estimate::Group;
use crate::page::{Block, Entry, Table, counted};
use rustc_hash::FxHashSet;

pub(super) const THEMES_SHOWN: usize = 25;
pub(super) const QUOTATIONS: usize = 3;
/// Further themes are folded away, up to this many in all.
const MOST_THEMES: usize = 200;

pub(super) fn quoted(quotations: &[&str]) -> Entry {
    Entry::Text(quotations.iter().map(|text| format!("“{text}”")).collect::<Vec<_>>().join(" "))
}

/// The share of a group's written answers that are among `members`.
fn share(question: &TextThemes, members: &[usize], weight: &impl Fn(usize) -> f64) -> f64 {
    let part: f64 = members.iter().map(|&member| weight(question.answers[member].case)).sum();
    part / question.answers.iter().map(|answer| weight(answer.case)).sum::<f64>()
}

/// The themes of two answers or more, the largest first.
fn by_size<'a>(question: &'a TextThemes, weight: &impl Fn(usize) -> f64) -> Vec<&'a TextTheme> {
    let themes = question.themes.iter().filter(|theme| theme.members.len() > 1);
    let mut themes: Vec<_> = themes.map(|theme| (theme, share(question, &theme.members, weight))).collect();
    themes.sort_by(|a, b| b.1.total_cmp(&a.1));
    themes.into_iter().take(MOST_THEMES).map(|(theme, _)| theme).collect()
}

pub(super) fn of_each_question(dataset: &Dataset, everyone: &Group) -> Vec<Block> {
    let weight = everyone.weights(dataset);
    let mut blocks: Vec<_> =
        dataset.crowd.text_themes.iter().flat_map(|question| of_question(question, &weight)).collect();
    if !blocks.is_empty() {
        let text = "A program grouped these answers, and it misplaces some, so read them before you publish a share. An \
            answer that raises several subjects counts towards each. Shares are of those who wrote something, and are \
            weighted as the toplines are.";
        blocks.insert(0, Block::Text(text.into()));
    }
    blocks
}

fn of_question(question: &TextThemes, weight: &impl Fn(usize) -> f64) -> Vec<Block> {
    let themes = by_size(question, weight);
    if themes.is_empty() {
        return Vec::new();
    }
    let row = |name: &str, members: &[usize], quotations: &[&str]| {
        let share = Entry::percent(share(question, members, weight));
        vec![Entry::Name(name.into(), String::new()), share, Entry::count(members.len()), quoted(quotations)]
    };
    let mut rows: Vec<_> =
        themes.iter().map(|theme| row(&theme.name, &theme.members, &question.quotations(theme, QUOTATIONS))).collect();
    let smaller = rows.split_off(rows.len().min(THEMES_SHOWN));
    let placed: FxHashSet<_> = themes.iter().flat_map(|theme| &theme.members).chain(&question.declined).collect();
    let alone: Vec<_> = (0..question.answers.len()).filter(|answer| !placed.contains(answer)).collect();
    for (name, members) in [("In no theme", &alone), ("No real answer", &question.declined)] {
        rows.extend((!members.is_empty()).then(|| row(name, members, &[])));
    }
    let headings = ["Theme", "Share", "Answers", "Typical answers"];
    let count = counted(question.answers.len(), "answer");
    let mut blocks = vec![
        Block::Lead(format!("{} ({}, {count})", question.wording.first(), question.question)),
        Block::Table(Table::new(&headings, rows)),
    ];
    if !smaller.is_empty() {
        let summary = format!("Show {}", counted(smaller.len(), "smaller theme"));
        blocks.push(Block::Table(Table::new(&headings, smaller).folded(summary)));
    }
    blocks
}

/// The larger themes' shares in each group of one variable.
pub(super) fn compared(dataset: &Dataset, everyone: &Group, groups: &[Group]) -> Vec<Block> {
    let weights: Vec<_> = groups.iter().map(|group| group.weights(dataset)).collect();
    let headings: Vec<_> = ["Theme"].into_iter().chain(groups.iter().map(|group| &*group.level)).collect();
    let table = |question: &TextThemes| {
        let row = |theme: &TextTheme| {
            let shares = weights.iter().map(|weight| Entry::percent(share(question, &theme.members, weight)));
            [Entry::Name(theme.name.clone(), String::new())].into_iter().chain(shares).collect()
        };
        let mut rows: Vec<Vec<_>> =
            by_size(question, &everyone.weights(dataset)).into_iter().take(THEMES_SHOWN).map(row).collect();
        if rows.is_empty() {
            return None;
        }
        let base =
            |weight: &dyn Fn(usize) -> f64| question.answers.iter().filter(|answer| weight(answer.case) > 0.0).count();
        let bases = weights.iter().map(|weight| Entry::count(base(weight)));
        rows.push([Entry::Name("Answers".into(), String::new())].into_iter().chain(bases).collect());
        Some(Block::Table(Table::new(&headings, rows).folded(format!("Show the themes of {}", question.question))))
    };
    dataset.crowd.text_themes.iter().filter_map(table).collect()
}
