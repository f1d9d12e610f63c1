//! Why each column of a pilot was taken for what it was, and what the researcher should check.

use super::literal;
use super::outline::{Block, Kind, Options, Order, Outline, Question};
use super::vocabulary::{are_unordered, could_be_names, known_scale};
use crate::error::listed;
use crate::survey::Value;
use crate::table::{Column, Unfit, words};

/// More categories than this are seldom a scale.
const MAX_SCALE_POINTS: usize = 7;

pub(super) struct Reason {
    pub why: String,
    pub doubt: Option<String>,
}

impl Reason {
    fn sure(why: impl Into<String>) -> Self {
        Self { why: why.into(), doubt: None }
    }

    fn unsure(why: impl Into<String>, doubt: &str) -> Self {
        Self { why: why.into(), doubt: Some(doubt.into()) }
    }
}

pub(super) fn of_question(outline: &Outline, question: &Question, column: &Column) -> Reason {
    let mut reason = match &question.kind {
        _ if outline.is_defined && question.options().is_none_or(|options| options.scale.order != Order::Guessed) => {
            Reason::sure("The questionnaire's definition says so.")
        }
        Kind::Single(options) => of_choice(outline, question, options, column),
        Kind::Multiple(_) if question.columns.len() > 1 => {
            Reason::sure("It holds ticks, as its neighbours do, so together they are one select-all question.")
        }
        Kind::Multiple(_) => Reason::sure("Its cells list several options."),
        Kind::Ranking(_) => Reason::sure("Each respondent gave every option a place of its own."),
        Kind::Number(_) | Kind::Slider(..) if question.is_in_bank() => Reason::unsure(
            "It holds more numbers than a scale has points.",
            "Check that it was a question, and not an amount, a time or a list of codes.",
        ),
        Kind::Number(_) | Kind::Slider(..) => Reason::sure("It holds numbers."),
        Kind::Text | Kind::Info => Reason::sure("It holds people's own words."),
    };
    if question.is_covariate {
        reason.why += " It looks like a background question, so it is asked first and informs the model.";
    } else if question.block == Block::Before && !outline.is_defined {
        reason.why += " Other questions depend on it, so it is asked first.";
    }
    if question.show_if.is_some() && !outline.is_defined {
        reason.why += " Only those who gave certain earlier answers have answered it, so only they are asked.";
    }
    reason.doubt = reason.doubt.or_else(|| doubtful_gaps(question, column));
    reason
}

fn of_choice(outline: &Outline, question: &Question, options: &Options, column: &Column) -> Reason {
    let scale = &options.scale;
    let labels = scale.words();
    let is_alike = |other: &&Question| other.options().is_some_and(|other| other.scale == *scale);
    let is_shared = || outline.questions.iter().filter(is_alike).nth(1).is_some();
    match scale.order {
        Order::Guessed => Reason::unsure(
            "Its answers look like a scale, but their order had to be guessed.",
            "Put the answers from low to high, or say that they have no order.",
        ),
        Order::Unordered if labels.is_empty() => {
            Reason::unsure("Its numbers look like codes of categories.", "The codes have no labels yet.")
        }
        Order::Unordered => {
            let why = "Its answers are on no known scale.";
            let are_plain_categories = question.is_covariate || are_unordered(&labels) || could_be_names(&labels);
            match are_plain_categories || !(3..=MAX_SCALE_POINTS).contains(&labels.len()) {
                true => Reason::sure(why),
                false => Reason::unsure(why, "If they run from low to high, make it a scale."),
            }
        }
        Order::Known if scale.codes.len() == 2 => Reason::sure("It has two answers."),
        Order::Known if labels.is_empty() && is_shared() => {
            Reason::sure("It holds the same few numbers as other columns.")
        }
        Order::Known if labels.is_empty() => Reason::unsure(
            "It holds a few numbers, with no labels.",
            "No other column has this scale. If the numbers stand for categories, say so.",
        ),
        Order::Known if known_scale(&labels).is_some() => Reason::sure("Its answers are the words of a known scale."),
        Order::Known if column.answers().all(|level| level.code().is_some()) => {
            Reason::sure("The file gives each answer a code, and those set the order.")
        }
        Order::Known => Reason::sure("Its answers have a natural order."),
    }
}

/// About the values that were taken for no answer, though neither the file nor custom says so.
fn doubtful_gaps(question: &Question, column: &Column) -> Option<String> {
    let is_doubtful = |value: &&Value| {
        let is_customary = matches!(value, Value::Number(code) if *code < 0.0 || words::is_conventional_gap(*code));
        !is_customary && column.answers().any(|level| level.value() == **value)
    };
    let values: Vec<_> = question.missing.iter().filter(is_doubtful).map(literal::value).collect();
    (!values.is_empty()).then(|| format!("Check that {} should count as no answer.", listed(values)))
}

/// For a column that no question reads.
pub(super) fn of_unasked(outline: &Outline, column: &Column, unfit: Option<Unfit>, is_participant: bool) -> Reason {
    if is_participant {
        return Reason::sure("Its heading names a participant's id, which then comes from the link.");
    }
    if outline.url_parameters.contains(&column.id) {
        return Reason::sure("It was recorded about each respondent and not asked, so it comes from the link.");
    }
    if outline.scales.iter().any(|scale| scale.id == column.id) {
        return Reason::sure("It is the sum or mean of other columns, so it is worked out as a scale.");
    }
    let unfit = unfit.unwrap_or(Unfit::NotChosen);
    let why = format!("Left out: {}.", unfit.reason());
    match unfit {
        Unfit::TooLarge | Unfit::TooManyCategories | Unfit::Names | Unfit::Calculated => {
            Reason::unsure(why, "If respondents were asked this, make it a question.")
        }
        _ => Reason::sure(why),
    }
}
