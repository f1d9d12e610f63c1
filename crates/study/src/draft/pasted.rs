//! Questions as they stand in a document: each on a line, perhaps numbered, with any options under it.

use super::demographics::Demographic;
use super::outline::{Block, Bounds, Kind, MAX_OPT_OUTS, OptOut, Options, Order, Outline, Question, Scale};
use super::vocabulary::{are_unordered, is_none_of_these, is_other, known_scale, sound_graded};
use crate::error::{Error, Result, listed, quoted};
use crate::notice::{Notice, Subject};
use crate::survey::MAX_QUESTIONS;
use crate::table::words::{self, pattern};
use regex::Regex;
use std::path::Path;
use std::sync::LazyLock;

const AGREEMENT: [&str; 5] = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"];

/// What a line starts with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Marker {
    None,
    /// As in "Q1.".
    Name,
    Number(u32),
    Letter,
    Bullet,
    TickBox,
}

struct Line<'a> {
    marker: Marker,
    /// As in "3" or "3b", if its marker has one.
    number: Option<&'a str>,
    indent: usize,
    text: &'a str,
    follows_blank: bool,
}

/// A question's line and those of its options.
struct Pasted<'a> {
    line: Line<'a>,
    options: Vec<Line<'a>>,
}

pub(super) fn outline(text: &str, labels: &[String]) -> Result<Outline> {
    let mut pasted = questions(text);
    let is_numbered = 2 * pasted.iter().filter(|one| one.line.number.is_some()).count() > pasted.len();
    let is_heading = |one: &mut Pasted| {
        let is_bare = one.line.marker == Marker::None && !one.line.is_sentence();
        one.options.is_empty() && (one.line.starts_section() || (is_numbered && is_bare))
    };
    let opens_with_title = pasted.first_mut().is_some_and(|first| is_heading(first) && !first.line.starts_section());
    let mut headings: Vec<_> = pasted.extract_if(.., is_heading).map(|heading| heading.line.text).collect();
    if !(1..=MAX_QUESTIONS).contains(&pasted.len()) {
        let cause = format!("write from 1 to {MAX_QUESTIONS} questions, each on a line of its own");
        return Err(Error::file(Path::new("the pasted text"), cause));
    }

    let mut outline = Outline::default();
    outline.title = opens_with_title.then(|| headings.remove(0).into());
    if !headings.is_empty() {
        let text = format!("took these for headings, and left them out: {}", listed(headings.into_iter().map(quoted)));
        outline.notices.push(Notice::warning(Subject::Study, text));
    }
    for (place, pasted) in (1..).zip(&pasted) {
        let text = pasted.line.text;
        let kind = if pasted.options.is_empty() { without_options(text, labels) } else { with_options(pasted) };
        let is_background = text.ends_with('?') && Demographic::of(text, Some(text)).is_some();
        let block = if is_background { Block::Before } else { Block::Bank };
        let id = outline.new_id(&pasted.line.number.map_or(format!("q{place}"), |number| format!("q{number}")));
        outline.questions.push(Question { id, text: text.into(), kind, block, ..Question::default() });
    }
    Ok(outline)
}

fn questions(text: &str) -> Vec<Pasted<'_>> {
    let mut found: Vec<Pasted> = Vec::new();
    let mut follows_blank = false;
    for raw in text.lines() {
        let line = Line::read(raw, follows_blank);
        follows_blank = line.text.is_empty();
        match found.last_mut() {
            _ if line.text.is_empty() => {}
            Some(question) if question.takes(&line) => question.options.push(line),
            _ => found.push(Pasted { line, options: Vec::new() }),
        }
    }
    found
}

impl<'a> Line<'a> {
    fn read(raw: &'a str, follows_blank: bool) -> Self {
        static MARKER: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?x)^(?:
                    [Qq](?<name>\d+[a-z]?)[.):]?\s | \(?(?<number>\d{1,4})[.):]\s | (?<letter>\(?[a-zA-Z][.)]\s)
                    | (?<tick>\[\s?\]|[☐□▢]) | [-*–o]\s | [•◦○◯●·] | \(\s?\)
                )",
            )
        });
        let whole = raw.trim();
        let found = MARKER.captures(whole);
        let marker = match &found {
            None => Marker::None,
            Some(found) if found.name("name").is_some() => Marker::Name,
            Some(found) if found.name("letter").is_some() => Marker::Letter,
            Some(found) if found.name("tick").is_some() => Marker::TickBox,
            Some(found) => found
                .name("number")
                .and_then(|number| number.as_str().parse().ok())
                .map_or(Marker::Bullet, Marker::Number),
        };
        let number = found.as_ref().and_then(|found| found.name("name").or(found.name("number")));
        let number = number.map(|number| number.as_str());
        let text = whole[found.map_or(0, |found| found[0].len())..].trim();
        Self { marker, number, indent: raw.len() - raw.trim_start().len(), text, follows_blank }
    }

    fn starts_section(&self) -> bool {
        static SECTION: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^(?i:section|part) (\d+|[A-Z]|[IVX]+)($|[\s:.)])"));
        self.marker == Marker::None && SECTION.is_match(self.text)
    }

    fn is_sentence(&self) -> bool {
        self.text.ends_with(['.', ':', '…']) || self.text.contains('?')
    }
}

impl Pasted<'_> {
    /// Whether the line is one more of its options.
    fn takes(&self, line: &Line) -> bool {
        match (self.line.marker, line.marker) {
            _ if line.text.ends_with('?') || line.starts_section() || self.line.starts_section() => false,
            (_, Marker::Name) => false,
            _ if line.indent > self.line.indent => true,
            // Options count from 1 again, where the next question would count on.
            (Marker::Number(own), Marker::Number(number)) => {
                number as usize == self.options.len() + 1 && !(number == own + 1 && line.is_sentence())
            }
            (own, marker) if marker != Marker::None => {
                own != marker && (self.line.is_sentence() || !line.is_sentence())
            }
            (own, _) => {
                let is_asking = own != Marker::None || self.line.is_sentence();
                is_asking && !line.is_sentence() && !(line.follows_blank && !self.options.is_empty())
            }
        }
    }
}

fn with_options(pasted: &Pasted) -> Kind {
    static SEVERAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)all that apply|(select|tick|check|choose) all"));
    let is_opt_out = |label: &&str| words::is_opt_out(label);
    let (opt_outs, mut labels): (Vec<_>, Vec<_>) = pasted.options.iter().map(|line| line.text).partition(is_opt_out);
    if labels.is_empty() {
        labels = opt_outs.clone();
    }
    let is_scale = known_scale(&labels).map_or_else(
        || labels.len() == 2 || (sound_graded(&labels) && !are_unordered(&labels)),
        |known| known.is_monotone(),
    );
    let scale = Scale::numbered(&labels, 1, if is_scale { Order::Known } else { Order::Unordered });
    let codes_of = |is_wanted: fn(&str) -> bool| -> Vec<f64> {
        labels.iter().zip(&scale.codes).filter(|(label, _)| is_wanted(label)).map(|(_, &code)| code).collect()
    };
    let opt_out = |label: &str| OptOut { label: label.into(), pilot_code: None };
    let opt_outs = opt_outs.into_iter().filter(|label| !labels.contains(label)).take(MAX_OPT_OUTS).map(opt_out);
    let options = Options { opt_outs: opt_outs.collect(), other: codes_of(is_other), ..scale.clone().into() };
    if SEVERAL.is_match(pasted.line.text) || (pasted.options[0].marker == Marker::TickBox && !is_scale) {
        return Kind::Multiple(Options { exclusive: codes_of(is_none_of_these), ..options });
    }
    Kind::Single(options)
}

/// The wording says what a question takes. A statement is rated.
fn without_options(text: &str, labels: &[String]) -> Kind {
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^(how (old|many)|what is your age)\b"));
    static OPEN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)^(what|why|where|who|which|describe|tell us|please|any(thing)? (other|else)|is there anything)\b")
    });
    static YES_OR_NO: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)^(do|does|did|is|are|was|were|have|has|will|would|should|can|could)\b.*\?$"));
    let choice = |scale: Scale| Kind::Single(scale.into());
    if let Some(codes) = stated_scale(text) {
        choice(Scale::of_codes(codes))
    } else if AMOUNT.is_match(text) {
        Kind::Number(Bounds { min: Some(0.0), ..Bounds::default() })
    } else if OPEN.is_match(text) {
        Kind::Text
    } else if !labels.is_empty() {
        choice(Scale::numbered(labels, 1, Order::Known))
    } else if YES_OR_NO.is_match(text) {
        choice(Scale::numbered(&["Yes", "No"], 1, Order::Known))
    } else if text.ends_with('?') {
        Kind::Text
    } else {
        choice(Scale::numbered(&AGREEMENT, 1, Order::Known))
    }
}

/// The points of "On a scale of 0 to 10".
fn stated_scale(text: &str) -> Option<Vec<f64>> {
    static SCALE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i)\b(scale (of |from )?|rate .*from )(?<low>[01]) ?(to|[-–]) ?(?<high>10|[3-9])\b")
    });
    let found = SCALE.captures(text)?;
    let [low, high] = ["low", "high"].map(|end| found[end].parse::<u8>().ok());
    Some((low?..=high?).map(f64::from).collect())
}
