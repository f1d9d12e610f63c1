//! The report's account of the fieldwork: who finished, where others left, and what they skipped.

use crate::dataset::{Case, Dataset, Timing};
use crate::estimate::{Estimate, Group, Toplines};
use crate::page::{Block, Chart, Entry, Series, Table, counted, decimal, grouped, percent};
use crate::record::Status;
use crate::spread::quantile;

fn broke_off(case: &Case) -> bool {
    !case.finished && !case.screened_out
}

/// Of every question and rating that was shown.
fn statuses(case: &Case) -> impl Iterator<Item = Status> {
    case.log.iter().map(|seen| seen.status).chain(case.ratings.iter().map(|rating| rating.status))
}

pub fn median_minutes<'a>(cases: impl Iterator<Item = &'a Case>) -> f64 {
    let finished = cases.filter(|case| case.finished && !case.screened_out);
    quantile(&mut finished.filter_map(Case::seconds).collect::<Vec<_>>(), 0.5) / 60.0
}

pub(super) fn overview(dataset: &Dataset, toplines: &Toplines) -> Vec<Block> {
    let read = Block::Text(format!("This report covers {}.", dataset.counts));
    if dataset.cases.is_empty() {
        return vec![Block::Lead("There are no interviews to report on yet.".into()), read];
    }
    let left = dataset.cases.iter().filter(|case| broke_off(case)).count();
    let minutes = median_minutes(dataset.cases.iter());
    let mut figures = vec![
        (grouped(dataset.cases.len()), if dataset.cases.len() == 1 { "interview" } else { "interviews" }.into()),
        (percent(1.0 - left as f64 / dataset.cases.len() as f64), "reached the end".into()),
    ];
    figures.extend(minutes.is_finite().then(|| (decimal(minutes, 1), "minutes, at the median".into())));
    let notes = toplines.notes.iter().cloned().chain(dataset.notices()).map(|notice| notice.text);
    [Block::Figures(figures), read].into_iter().chain(notes.map(Block::Text)).collect()
}

/// The share who have not broken off after each number of questions.
fn staying<'a>(name: &str, cases: impl Iterator<Item = &'a Case>) -> Series {
    let mut left_after = vec![0.0];
    let mut all = 0.0;
    for case in cases {
        let done = statuses(case).filter(|&status| status != Status::Shown).count();
        left_after.resize(left_after.len().max(done + 2), 0.0);
        left_after[done + 1] += f64::from(broke_off(case));
        all += 1.0;
    }
    let mut left = 0.0;
    let point = |(questions, leaving): (usize, &f64)| {
        left += leaving;
        (questions as f64, 100.0 * (1.0 - left / all))
    };
    Series::new(name, left_after.iter().enumerate().map(point))
}

fn staying_chart(series: &[Series]) -> Block {
    Block::Charts(vec![Chart::new("Respondents who have not broken off", ["Questions", "Per cent"], series, false)])
}

pub(super) fn drop_off(dataset: &Dataset) -> Vec<Block> {
    let left = dataset.cases.iter().filter(|case| broke_off(case)).count();
    vec![
        Block::Text(format!(
            "{} did not reach the end, or had not yet when this was made. People who left before their first answer may have sent nothing.",
            counted(left, "interview")
        )),
        staying_chart(&[staying("", dataset.readable())]),
    ]
}

pub(super) fn arms(dataset: &Dataset, groups: &[Group]) -> Vec<Block> {
    let cases = |group: &'_ Group| group.cases.iter().map(|&(index, _)| &dataset.cases[index]).collect::<Vec<_>>();
    let row = |group: &Group| {
        let cases = cases(group);
        let size = cases.len() as f64;
        let left = Estimate::proportion(cases.iter().filter(|case| broke_off(case)).count() as f64 / size, size);
        vec![
            Entry::Name(group.level.clone(), String::new()),
            Entry::count(cases.len()),
            Entry::Number(format!("{} ({} to {})", percent(left.value), percent(left.low), percent(left.high))),
            Entry::decimal(median_minutes(cases.into_iter()), 1),
        ]
    };
    let series: Vec<_> = groups.iter().map(|group| staying(&group.level, cases(group).into_iter())).collect();
    vec![
        Block::Table(Table::new(
            &["Arm", "Interviews", "Broke off (95% interval)", "Median minutes"],
            groups.iter().map(row).collect(),
        )),
        staying_chart(&series),
    ]
}

pub(super) fn questions(dataset: &Dataset) -> Vec<Block> {
    let mut counts = vec![[0; 4]; dataset.questions.len()];
    for case in dataset.readable() {
        case.log.iter().for_each(|seen| counts[seen.question as usize][seen.status as usize] += 1);
    }
    let row = |((question, counts), timing): ((_, [usize; 4]), Timing)| {
        let shown: usize = counts.iter().sum();
        let share = |status: Status| Entry::Number(decimal(100.0 * counts[status as usize] as f64 / shown as f64, 1));
        let shares = [Status::Skipped, Status::DontKnow, Status::Shown].map(share);
        [
            &[Entry::question(question), Entry::count(shown)],
            &shares[..],
            &[Entry::decimal(timing.median_ms / 1000.0, 1)],
        ]
        .concat()
    };
    let rows = dataset.questions.iter().zip(counts).zip(dataset.timings()).map(row).collect();
    let headings = ["Question", "Shown", "Skipped, %", "Don't know, %", "Left here, %", "Median seconds"];
    vec![Block::Table(Table::new(&headings, rows).folded_if_long())]
}
