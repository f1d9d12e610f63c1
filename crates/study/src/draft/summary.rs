//! What `init` says that each question, and each column of a pilot, became.

use super::literal;
use super::outline::{Block, Kind, Options, Order, Question, Scale};
use crate::counted;
use crate::error::{listed, quoted};
use crate::table::Column;

/// `column` is the pilot's, for a question that has just one.
pub(super) fn of_question(question: &Question, column: Option<&Column>) -> String {
    let role = match (question.block, &question.grid) {
        (Block::Before, _) if question.is_covariate => "asked first, as a covariate".into(),
        (Block::Before, _) => "asked first".into(),
        (Block::After, _) => "asked last".into(),
        (Block::Always, _) => "question that everyone is asked".into(),
        (Block::Bank, Some(grid)) => format!("row of the grid {}", grid.id),
        (Block::Bank, None) => "question".into(),
    };
    let count = |options: &Options| counted(options.scale.codes.len(), "option");
    let answers = match &question.kind {
        Kind::Single(options) => of_scale(&options.scale, column),
        Kind::Multiple(options) => format!("select all ({}) of {}", question.id, count(options)),
        Kind::Ranking(options) => format!("a ranking ({}) of {}", question.id, count(options)),
        Kind::Number(bounds) | Kind::Slider(bounds, _) => match bounds.min.zip(bounds.max) {
            Some((min, max)) => format!("any number from {min} to {max}"),
            None => "a number".into(),
        },
        Kind::Text => "text".into(),
        Kind::Info => "a screen of text".into(),
    };
    let mut parts = vec![format!("{role}, {answers}")];
    if let Some(options) = question.options().filter(|options| !options.opt_outs.is_empty()) {
        parts.push(format!("offers {}", listed(options.opt_outs.iter().map(|opt_out| quoted(opt_out.label.first())))));
    }
    if !question.missing.is_empty() {
        parts.push(format!("{} means no answer", listed(question.missing.iter().map(literal::value))));
    }
    parts.extend(question.show_if.iter().map(|condition| format!("only if {condition}")));
    parts.extend(question.screen_out_if.iter().map(|condition| format!("screens out if {condition}")));
    if column.is_some_and(has_unreadable_letters) {
        parts.push("some letters were unreadable, so save the file as UTF-8".into());
    }
    parts.join("; ")
}

fn has_unreadable_letters(column: &Column) -> bool {
    let texts = column.values().map(|level| &*level.text);
    column.names().chain(texts).any(|text| text.contains(char::REPLACEMENT_CHARACTER))
}

fn of_scale(scale: &Scale, column: Option<&Column>) -> String {
    let labels = scale.words();
    match scale.order {
        Order::Guessed => format!("in an UNCONFIRMED order: {}", labels.join(" < ")),
        Order::Unordered if labels.is_empty() => format!("unordered, with no labels: {}", listed(&scale.codes)),
        Order::Unordered => format!("unordered: {}", listed(labels.into_iter().map(quoted))),
        Order::Known => {
            let point = |place: usize| match labels.get(place).filter(|label| !label.is_empty()) {
                Some(label) => format!("{} ({label})", scale.codes[place]),
                None => scale.codes[place].to_string(),
            };
            let is_unchosen = |code: &&f64| {
                let held = |column: &Column| column.values().any(|level| level.code() == Some(**code));
                labels.is_empty() && column.is_some_and(|column| !held(column))
            };
            let unchosen: Vec<_> = scale.codes.iter().filter(is_unchosen).collect();
            let span = format!("{} to {}", point(0), point(scale.codes.len() - 1));
            if unchosen.is_empty() { span } else { format!("{span}, though nobody chose {}", listed(unchosen)) }
        }
    }
}
