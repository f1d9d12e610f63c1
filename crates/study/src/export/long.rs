//! A row for each interview and question, and for each rating of a crowd item.

use super::filled::{Filled, STATUSES};
use super::{FINISHED, Filling, INTERVIEW_ID, VERSION, joined};
use crate::cells;
use crate::dataset::{Case, Dataset};
use crate::record::{Entry, Via};
use crate::sheet::{Cell, Heading, Sheet};

const HEADINGS: [(&str, &str); 17] = [
    INTERVIEW_ID,
    ("question", "The question's id"),
    ("status", STATUSES),
    ("answer", "The respondent's own answer"),
    ("expected", "The model's expected value, where there is no answer"),
    ("sd", "The standard deviation of that prediction"),
    (
        "via",
        "Why it was shown: fixed, always, rule, random, check, follow_up, crowd, or own (a rating of the \
         respondent's own item)",
    ),
    ("page", "The screen that it was on, from 1"),
    ("position", "Its place among the questions shown, from 1"),
    ("ms", "The milliseconds spent on it"),
    ("item_text", "A crowd item's wording"),
    VERSION,
    FINISHED,
    ("expected_by_option", "Where a choice has no expected value: each option's chance, or its expected place"),
    ("other", "What was typed beside \"Other\""),
    ("opt_out", "The way of giving no answer that was chosen"),
    ("order_shown", "The codes in the order shown, where they were shuffled"),
];

/// The cells that differ between the rows of one interview.
#[derive(Default)]
struct Row<'a> {
    question: Option<Cell<'a>>,
    status: &'static str,
    answer: Option<Cell<'a>>,
    expected: Option<f64>,
    sd: Option<f64>,
    via: Option<Via>,
    page: Option<u32>,
    position: Option<usize>,
    ms: Option<u32>,
    item_text: Option<&'a str>,
    expected_by_option: Option<String>,
    other: Option<&'a str>,
    opt_out: Option<&'a str>,
    order_shown: Option<String>,
}

impl<'a> Row<'a> {
    fn of_question(dataset: &'a Dataset, case: &'a Case, filled: &Filled<'a>, index: usize) -> Self {
        let question = &dataset.questions[index];
        let state = filled.question(index);
        let prediction = state.prediction(&question.kind);
        Self {
            question: Some(question.id.as_str().into()),
            status: state.status,
            answer: Some(state.answer()),
            expected: prediction.map(|known| known.mean),
            sd: prediction.map(|known| known.variance.sqrt()),
            via: state.seen.map(|seen| seen.via),
            page: state.seen.map(|seen| seen.page),
            position: case.log.iter().position(|seen| seen.question as usize == index).map(|place| place + 1),
            ms: state.seen.and_then(|seen| seen.ms),
            item_text: None,
            expected_by_option: if prediction.is_none() { state.expected_by_option().map(joined) } else { None },
            other: state.other(),
            opt_out: state.seen.and_then(|seen| filled.opt_out(seen)),
            order_shown: state.order_shown(),
        }
    }

    fn of_rating(entry: &'a Entry) -> Self {
        // The open question has a row of its own under that id.
        let suffix = if entry.via == Via::Own { ":own" } else { "" };
        Self {
            question: Some(format!("{}{suffix}", entry.question).into()),
            status: entry.status.name(),
            answer: entry.answer.as_ref().map(|answer| answer.code().into()),
            via: Some(entry.via),
            page: Some(entry.page),
            ms: entry.ms,
            item_text: entry.text.as_deref(),
            ..Self::default()
        }
    }

    fn cells(self, dataset: &'a Dataset, case: &'a Case) -> [Cell<'a>; HEADINGS.len()] {
        cells![
            &*case.id,
            self.question,
            self.status,
            self.answer,
            self.expected,
            self.sd,
            self.via.map(Via::name),
            self.page.map(f64::from),
            self.position,
            self.ms.map(f64::from),
            self.item_text,
            dataset.version_name(case),
            case.finished,
            self.expected_by_option,
            self.other,
            self.opt_out,
            self.order_shown,
        ]
    }
}

pub fn long(dataset: &Dataset, filling: Filling) -> Sheet<'_> {
    Sheet::new(
        HEADINGS.map(|(name, about)| Heading::new(name, about)).into(),
        dataset.cases.len(),
        move |row, cells| {
            let case = &dataset.cases[row];
            let filled = Filled::new(dataset, case, filling);
            let of_questions =
                (0..dataset.questions.len()).map(|index| Row::of_question(dataset, case, &filled, index));
            for row in of_questions.chain(case.ratings.iter().map(Row::of_rating)) {
                cells.extend(row.cells(dataset, case));
            }
        },
    )
}
