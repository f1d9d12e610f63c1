//! A row for each interview.

use super::filled::{Filled, STATUSES, State};
use super::{
    FINISHED, Filling, INTERVIEW_ID, Predictions, Predictor, VERSION, Weights, joined, option_headings,
    question_heading,
};
use crate::cells;
use crate::dataset::{Case, Dataset, Variable};
use crate::sheet::{Cell, Heading, Sheet, unique};
use crate::survey::{Kind, Question};
use rustc_hash::FxHashSet;

const ABOUT: [(&str, &str); 14] = [
    INTERVIEW_ID,
    VERSION,
    FINISHED,
    ("screened_out", "1 if a screen-out or a full quota ended it"),
    ("over_quota", "The full quota that ended it"),
    (
        "flag",
        "preview, replayed (played from a table), late (it arrived after the study closed), unknown_version or \
         impossible_log (the last two count towards no estimate)",
    ),
    ("started", "When it began, by the respondent's clock"),
    ("received", "When its last revision arrived"),
    ("seconds", "The time spent on questions"),
    ("language", "The language that it was shown in"),
    ("device", "The kiosk's name"),
    ("arm", "The rule that chose its questions"),
    ("order", "The questions shown, in order"),
    ("order_ms", "The milliseconds spent on each of them"),
];

fn about<'a>(dataset: &'a Dataset, case: &'a Case) -> [Cell<'a>; ABOUT.len()] {
    let flags = [
        ("preview", case.preview),
        ("replayed", case.replayed),
        ("late", case.late),
        ("unknown_version", case.version.is_none() && case.fault.is_none()),
        ("impossible_log", case.fault.is_some()),
    ];
    let times = case.log.iter().map(|seen| seen.ms.map(|ms| ms.to_string()).unwrap_or_default());
    cells![
        &*case.id,
        dataset.version_name(case),
        case.finished,
        case.screened_out,
        &*case.over_quota,
        joined(flags.iter().filter(|(_, is_set)| *is_set).map(|(name, _)| name)),
        &*case.started,
        jiff::Timestamp::from_second(case.received / 1_000_000).ok().map(|time| time.to_string()),
        case.seconds(),
        &*case.language,
        &*case.device,
        &*case.arm,
        joined(case.log.iter().map(|seen| &dataset.questions[seen.question as usize].id)),
        case.seconds().map(|_| joined(times)),
    ]
}

/// A URL parameter or a joined column.
struct Outside<'a> {
    heading: Heading,
    variable: Variable<'a>,
    is_numeric: bool,
}

impl<'a> Outside<'a> {
    fn all(dataset: &'a Dataset) -> Vec<Self> {
        // Text that would not come back the same from a number, such as an id with leading zeros, stays text.
        let is_number = |text: &str| {
            let comes_back = |number: f64| number.is_finite() && (text.contains('.') || number.to_string() == text);
            text.parse().is_ok_and(comes_back)
        };
        let new = |name: &str, about: &str, variable| {
            let mut values = dataset.cases.iter().filter_map(|case| dataset.value(variable, case));
            Self { heading: Heading::new(name, about), variable, is_numeric: values.all(|text| is_number(&text)) }
        };
        let parameters =
            dataset.parameters().into_iter().map(|name| new(name, "URL parameter", Variable::Parameter(name)));
        let imported = "Imported from another table";
        parameters
            .chain(dataset.joined.iter().map(|(name, joined)| new(name, imported, Variable::Joined(joined))))
            .collect()
    }

    fn cell(&self, dataset: &'a Dataset, case: &'a Case) -> Cell<'a> {
        match dataset.value(self.variable, case) {
            Some(text) if self.is_numeric => text.parse::<f64>().ok().into(),
            text => text.map_or(Cell::Blank, Cell::Text),
        }
    }
}

/// Columns that only some questions have.
#[derive(Debug, Clone, Copy)]
enum Extra {
    /// One column for each option: the answer, or else the prediction.
    Options,
    /// The same, with only answers.
    AnsweredOptions,
    /// The same, with only predictions.
    PredictedOptions,
    Predicted,
    Other,
    OptOut,
    OrderShown,
}

impl Extra {
    fn of(dataset: &Dataset, index: usize, predictions: Predictions) -> impl Iterator<Item = Self> {
        let has_options = match dataset.questions[index].kind {
            Kind::Multiple(_) | Kind::Ranking(_) => true,
            Kind::Nominal(_) => dataset.is_in_bank(index),
            _ => false,
        };
        let choices = || dataset.forms(index).filter_map(|form| form.kind.choices());
        let is_apart = predictions == Predictions::Apart && dataset.is_in_bank(index);
        let wanted = [
            has_options.then_some(if is_apart { Self::AnsweredOptions } else { Self::Options }),
            is_apart.then_some(if has_options { Self::PredictedOptions } else { Self::Predicted }),
            choices().any(|choices| !choices.other.is_empty()).then_some(Self::Other),
            dataset.forms(index).any(|form| !form.opt_outs.is_empty()).then_some(Self::OptOut),
            choices().any(|choices| choices.shuffle).then_some(Self::OrderShown),
        ];
        wanted.into_iter().flatten()
    }

    fn headings(self, question: &Question) -> Vec<Heading> {
        let predicted = |Heading { name, description, .. }| {
            Heading::new(format!("{name}_predicted"), format!("Predicted, where there is no answer: {description}"))
        };
        let one = |suffix: &str, about: &str| vec![Heading::new(format!("{}_{suffix}", question.id), about)];
        match self {
            Self::Options | Self::AnsweredOptions => option_headings(question),
            Self::PredictedOptions => option_headings(question).into_iter().map(predicted).collect(),
            Self::Predicted => vec![predicted(question_heading(question))],
            Self::Other => one("other", "What was typed beside \"Other\""),
            Self::OptOut => one("opt_out", "The way of giving no answer that was chosen"),
            Self::OrderShown => one("order", "The codes in the order shown"),
        }
    }

    fn fill<'a>(self, question: &Question, filled: &Filled<'a>, state: &State<'a, '_>, cells: &mut Vec<Cell<'a>>) {
        let blanks = || vec![f64::NAN; question.codes().len()];
        let answered = || {
            let mut codes = blanks();
            question.kind.coding().encode(state.seen.and_then(|seen| seen.answer.as_ref()), &mut codes);
            codes
        };
        let numbers = |values: Vec<f64>| values.into_iter().map(Cell::from);
        match self {
            Self::Options => cells.extend(numbers(state.expected_by_option().unwrap_or_else(answered))),
            Self::AnsweredOptions => cells.extend(numbers(answered())),
            Self::PredictedOptions => cells.extend(numbers(state.expected_by_option().unwrap_or_else(blanks))),
            Self::Predicted => cells.push(state.prediction(&question.kind).map(|known| known.mean).into()),
            Self::Other => cells.push(state.other().into()),
            Self::OptOut => cells.push(state.seen.and_then(|seen| filled.opt_out(seen)).into()),
            Self::OrderShown => cells.push(state.order_shown().into()),
        }
    }
}

pub fn wide(dataset: &Dataset, filling: Filling, weights: Option<Weights>) -> Sheet<'_> {
    let predictions = filling.predictions;
    let questions = &dataset.questions;
    let outside = Outside::all(dataset);
    let extras_of = |index| Extra::of(dataset, index, predictions).map(move |extra| (index, extra));
    let extras: Vec<_> = (0..questions.len()).flat_map(extras_of).collect();
    let scales = dataset.scales();
    let predicting = if filling.predictor == Predictor::Newest { &dataset.versions[..1] } else { &dataset.versions };
    let ranks = predicting.iter().map(|version| version.bank.model().rank());
    let rank = ranks.max().filter(|_| predictions != Predictions::Omitted).unwrap_or(0);

    // Questions keep their own names, and other columns give way.
    let mut taken: FxHashSet<String> = questions.iter().map(|question| question.id.clone()).collect();
    let mut give_way = |heading: Heading| {
        let name = unique(&heading.name, |name| taken.contains(name));
        taken.insert(name.clone());
        Heading { name, ..heading }
    };
    let mut headings = Vec::from(ABOUT.map(|(name, about)| give_way(Heading::new(name, about))));
    headings.extend(weights.as_ref().map(|weights| give_way(weights.heading())));
    headings.extend(outside.iter().map(|one| give_way(one.heading.clone())));
    headings.extend(questions.iter().map(question_heading));
    headings
        .extend(questions.iter().map(|question| give_way(Heading::new(format!("{}_status", question.id), STATUSES))));
    headings.extend(extras.iter().flat_map(|&(index, extra)| extra.headings(&questions[index])).map(&mut give_way));
    let scale_names = scales.iter().map(|scale| (scale.id.clone(), "Scale score, from answers and predictions"));
    let about_factors = match filling.predictor {
        Predictor::Own => "Factor score, comparable within one version",
        Predictor::Newest => "Factor score, under the newest model",
    };
    let factor_names = (1..=rank).map(|factor| (format!("factor_{factor}"), about_factors));
    for (name, about) in scale_names.chain(factor_names) {
        headings.push(give_way(Heading::new(&name, about)));
        headings.push(give_way(Heading::new(format!("{name}_se"), "Its standard error")));
    }

    Sheet::new(headings, dataset.cases.len(), move |row, cells| {
        let case = &dataset.cases[row];
        let filled = Filled::new(dataset, case, filling);
        let states: Vec<_> = (0..questions.len()).map(|question| filled.question(question)).collect();
        cells.extend(about(dataset, case));
        cells.extend(weights.as_ref().map(|weights| Cell::from(weights.of(row))));
        cells.extend(outside.iter().map(|one| one.cell(dataset, case)));
        for (question, state) in questions.iter().zip(&states) {
            let prediction = state.prediction(&question.kind).filter(|_| predictions == Predictions::InPlace);
            cells.push(prediction.map_or_else(|| state.answer(), |known| known.mean.into()));
        }
        cells.extend(states.iter().map(|state| Cell::from(state.status)));
        for &(index, extra) in &extras {
            extra.fill(&questions[index], &filled, &states[index], cells);
        }
        let factors = filled.factor_scores();
        let scale_scores = scales.iter().map(|scale| filled.scale_score(scale));
        for score in scale_scores.chain((0..rank).map(|factor| factors.get(factor).copied())) {
            cells.extend(cells![score.map(|score| score.value), score.map(|score| score.se)]);
        }
    })
}
