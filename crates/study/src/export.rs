//! The field as wide and long tables, with a codebook.

use crate::cells;
use crate::dataset::{Case, Dataset, Seen, Variable};
use crate::record::{Answer, Via};
use crate::sheet::{Cell, Heading, Sheet, unique};
use crate::survey::Question;
use askfew_engine::{Posterior, Prediction, Score, ScoringKey};
use rustc_hash::FxHashSet;

/// Names that no question may take.
pub const RESERVED: [&str; 1] = ["interview_id"];

const STATUSES: &str = "asked (the respondent's own answer), predicted (never shown; the model's expected value), skipped or broke_off \
    (shown but not answered; the expected value where there is a model), dont_know (blank), or not_shown (blank)";

const ABOUT: [(&str, &str); 13] = [
    ("interview_id", "The interview's id"),
    ("version", "The version of the survey and model that the respondent saw"),
    ("finished", "1 if the interview reached its last screen"),
    ("screened_out", "1 if a screen-out ended it"),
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

/// An interview with what its own version predicts for it.
struct Filled<'a> {
    dataset: &'a Dataset,
    case: &'a Case,
    predicted: Option<(usize, Posterior, Vec<Prediction>)>,
}

impl<'a> Filled<'a> {
    fn new(dataset: &'a Dataset, case: &'a Case) -> Self {
        let version =
            case.version.filter(|&version| dataset.versions[version].is_fitted() && case.bank_log().next().is_some());
        let predicted = version.map(|version| {
            let (posterior, predictions) = dataset.predict(case, version, |_| true);
            (version, posterior, predictions)
        });
        Self { dataset, case, predicted }
    }

    /// A question's status, its showing, and its prediction if it has no answer.
    fn question(&self, question: usize) -> (&'static str, Option<&'a Seen>, Option<&Prediction>) {
        let seen = self.case.seen(question);
        let wanted = seen.is_none_or(|seen| seen.answer.is_none() && seen.status != crate::record::Status::DontKnow);
        let predicted = self.predicted.as_ref().filter(|_| wanted);
        let prediction =
            predicted.and_then(|(version, _, predictions)| predictions.get(self.dataset.place(*version, question)?));
        (
            seen.map_or(if prediction.is_some() { "predicted" } else { "not_shown" }, |seen| seen.status.name()),
            seen,
            prediction,
        )
    }
}

fn answer(answer: Option<&Answer>) -> Cell<'_> {
    match answer {
        None => Cell::Blank,
        Some(Answer::Code(code)) => Cell::Number(*code),
        Some(Answer::Text(text)) => (**text).into(),
        Some(codes) => codes.to_string().into(),
    }
}

pub(crate) fn question_heading(question: &Question) -> Heading {
    let labelled = question.codes().iter().filter(|_| !question.labels.is_empty());
    Heading {
        labels: labelled.map(|&code| (code, question.label(code))).collect(),
        ..Heading::new(&question.id, question.text.first())
    }
}

/// URL parameters and joined columns, with whether each holds only numbers.
fn outside(dataset: &Dataset) -> Vec<(Heading, Variable<'_>, bool)> {
    let parameters =
        dataset.parameters().into_iter().map(|name| (Heading::new(name, "URL parameter"), Variable::Parameter(name)));
    let joined = dataset
        .joined
        .iter()
        .map(|(name, joined)| (Heading::new(name, "Imported from another table"), Variable::Joined(joined)));
    // Text that would not come back the same from a number, such as an id with leading zeros, stays text.
    let is_number = |text: &str| {
        text.parse::<f64>().is_ok_and(|number| number.is_finite() && (text.contains('.') || number.to_string() == text))
    };
    let numeric =
        |variable| dataset.cases.iter().filter_map(|case| dataset.value(variable, case)).all(|text| is_number(&text));
    parameters.chain(joined).map(|(heading, variable)| (heading, variable, numeric(variable))).collect()
}

/// Today's scales on a version's bank, so that a corrected key reaches every interview. None where it lacks a question.
fn scales_in(dataset: &Dataset, version: usize) -> Vec<Option<ScoringKey>> {
    let width = dataset.versions[version].survey.bank.len();
    let key = |&(item, key): &(usize, f64)| Some((dataset.place(version, item).filter(|&place| place < width)?, key));
    let moved = |scale: &ScoringKey| {
        Some(ScoringKey { keys: scale.keys.iter().map(key).collect::<Option<_>>()?, ..scale.clone() })
    };
    dataset.versions[0].bank.design().scales.iter().map(moved).collect()
}

/// A scale needs no model if each of its questions was answered.
fn score_from_answers(scale: &ScoringKey, case: &Case) -> Option<Score> {
    case.version?;
    let sum: Option<f64> = scale.keys.iter().map(|&(question, key)| Some(key * case.seen(question)?.code()?)).sum();
    Some(Score { value: scale.offset + sum?, se: 0.0 })
}

/// A row for each interview.
pub fn wide(dataset: &Dataset) -> Sheet<'_> {
    let outside = outside(dataset);
    let rank = dataset.versions.iter().map(|version| version.bank.model().rank()).max().unwrap_or(0);
    let scales: Vec<_> = (0..dataset.versions.len()).map(|version| scales_in(dataset, version)).collect();

    // Questions keep their own names, and other columns give way.
    let mut taken: FxHashSet<String> = dataset.questions.iter().map(|question| question.id.clone()).collect();
    let mut free = |heading: Heading| {
        let name = unique(&heading.name, |name| taken.contains(name));
        taken.insert(name.clone());
        Heading { name, ..heading }
    };
    let mut headings: Vec<_> = ABOUT
        .iter()
        .map(|&(name, about)| Heading::new(name, about))
        .chain(outside.iter().map(|(heading, ..)| heading.clone()))
        .map(&mut free)
        .collect();
    headings.extend(dataset.questions.iter().map(question_heading));
    headings.extend(
        dataset.questions.iter().map(|question| free(Heading::new(format!("{}_status", question.id), STATUSES))),
    );
    let factors = (1..=rank).map(|factor| (format!("factor_{factor}"), "Factor score, comparable within one version"));
    for (name, about) in dataset.versions[0]
        .survey
        .scales
        .iter()
        .map(|scale| (scale.id.clone(), "Scale score, from answers and predictions"))
        .chain(factors)
    {
        headings.extend(
            [Heading::new(&name, about), Heading::new(format!("{name}_se"), "Its standard error")].map(&mut free),
        );
    }

    Sheet::new(headings, dataset.cases.len(), move |row, cells| {
        let (case, filled) = (&dataset.cases[row], Filled::new(dataset, &dataset.cases[row]));
        let flags = [
            (case.preview, "preview"),
            (case.replayed, "replayed"),
            (case.late, "late"),
            (case.version.is_none() && case.fault.is_none(), "unknown_version"),
            (case.fault.is_some(), "impossible_log"),
        ];
        let list = |parts: &mut dyn Iterator<Item = String>| parts.collect::<Vec<_>>().join(";");
        cells.extend(cells![
            &*case.id,
            dataset.version_name(case),
            case.finished,
            case.screened_out,
            list(&mut flags.iter().filter(|flag| flag.0).map(|flag| flag.1.into())),
            &*case.started,
            jiff::Timestamp::from_second(case.received / 1_000_000).ok().map(|time| time.to_string()),
            case.seconds(),
            &*case.language,
            &*case.device,
            &*case.arm,
            list(&mut case.log.iter().map(|seen| dataset.questions[seen.question as usize].id.clone())),
            case.seconds()
                .map(|_| list(&mut case.log.iter().map(|seen| seen.ms.map(|ms| ms.to_string()).unwrap_or_default()))),
        ]);
        cells.extend(outside.iter().map(|&(_, variable, numeric)| match dataset.value(variable, case) {
            Some(text) if numeric => text.parse::<f64>().ok().into(),
            text => text.map_or(Cell::Blank, Cell::Text),
        }));
        let states: Vec<_> = (0..dataset.questions.len()).map(|question| filled.question(question)).collect();
        cells.extend(states.iter().map(|(_, seen, prediction)| {
            prediction.map_or_else(|| answer(seen.and_then(|seen| seen.answer.as_ref())), |known| known.mean.into())
        }));
        cells.extend(states.iter().map(|state| Cell::from(state.0)));
        let (mut scores, mut factors) = (Vec::new(), Vec::new());
        if let Some((version, posterior, predictions)) = &filled.predicted {
            let bank = &dataset.versions[*version].bank;
            let score = |scale: &Option<ScoringKey>| Some(scale.as_ref()?.score(bank.items(), posterior, predictions));
            (scores, factors) = (scales[*version].iter().map(score).collect(), bank.scores(posterior, predictions).0);
        }
        scores.resize(scales[0].len(), None);
        for (score, scale) in scores.iter_mut().zip(&dataset.versions[0].bank.design().scales) {
            *score = score.or_else(|| score_from_answers(scale, case));
        }
        for score in scores.into_iter().chain((0..rank).map(|factor| factors.get(factor).copied())) {
            cells.extend(cells![score.map(|score| score.value), score.map(|score| score.se)]);
        }
    })
}

/// A row for each interview and question, and for each rating of a crowd item.
pub fn long(dataset: &Dataset) -> Sheet<'_> {
    let headings = [
        ABOUT[0],
        ("question", "The question's id"),
        ("status", STATUSES),
        ("answer", "The respondent's own answer"),
        ("expected", "The model's expected value, where there is no answer"),
        ("sd", "The standard deviation of that prediction"),
        (
            "via",
            "Why it was shown: fixed, always, rule, random, check, crowd, or own (a rating of the respondent's own item)",
        ),
        ("page", "The screen that it was on, from 1"),
        ("position", "Its place among the questions shown, from 1"),
        ("ms", "The milliseconds spent on it"),
        ("item_text", "A crowd item's wording"),
        ABOUT[1],
        ABOUT[2],
    ];
    Sheet::new(headings.map(|(name, about)| Heading::new(name, about)).into(), dataset.cases.len(), |row, cells| {
        let (case, filled) = (&dataset.cases[row], Filled::new(dataset, &dataset.cases[row]));
        for (index, question) in dataset.questions.iter().enumerate() {
            let (status, seen, prediction) = filled.question(index);
            let position = case.log.iter().position(|seen| seen.question as usize == index).map(|place| place + 1);
            cells.extend(cells![&*case.id, &*question.id, status, answer(seen.and_then(|seen| seen.answer.as_ref()))]);
            cells.extend(cells![
                prediction.map(|known| known.mean),
                prediction.map(|known| known.variance.sqrt()),
                seen.map(|seen| seen.via.name())
            ]);
            cells.extend(cells![
                seen.map(|seen| f64::from(seen.page)),
                position,
                seen.and_then(|seen| seen.ms).map(f64::from),
                Cell::Blank
            ]);
            cells.extend(cells![dataset.version_name(case), case.finished]);
        }
        for entry in &case.ratings {
            cells.extend(cells![
                &*case.id,
                // The open question has a row of its own under that id.
                if entry.via == Via::Own { format!("{}:own", entry.question) } else { entry.question.clone() },
                entry.status.name(),
                answer(entry.answer.as_ref()),
                Cell::Blank,
                Cell::Blank,
                entry.via.name()
            ]);
            cells.extend(cells![
                f64::from(entry.page),
                Cell::Blank,
                entry.ms.map(f64::from),
                entry.text.as_deref(),
                dataset.version_name(case),
                case.finished
            ]);
        }
    })
}

/// What each of a table's columns holds. Questions that are not columns of it follow.
pub fn codebook(dataset: &Dataset, sheet: &Sheet) -> Sheet<'static> {
    let names: FxHashSet<_> = sheet.headings.iter().map(|heading| &heading.name).collect();
    let others = dataset.questions.iter().filter(|question| !names.contains(&question.id)).map(question_heading);
    let row = |Heading { name, description, labels }| {
        let values: Vec<_> = labels.iter().map(|(code, label)| format!("{code} = {label}")).collect();
        cells![name, description, values.join("; ")].into()
    };
    Sheet::of_rows(&["name", "description", "values"], sheet.headings.iter().cloned().chain(others).map(row).collect())
}
