//! The options of a single choice, with what the pilot holds for each.

use super::usage::Held;
use crate::json::Json;
use askfew_study::sample::{Reading, Source, readings};
use askfew_study::survey::{Question, Text, Value};
use askfew_study::table::{Column, Level, words};
use indexmap::IndexMap;

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Answer {
    pub code: f64,
    /// The code that it has in the survey now, unless it is new.
    pub old_code: Option<f64>,
    pub label: Option<Text>,
    pub held: Held,
    /// Every value that is read as it, with other spellings.
    pub spellings: Vec<Held>,
    pub count: usize,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(super) struct Answers(pub Vec<Answer>);

impl Answer {
    /// Its code is settled by `Answers::number`.
    fn new(column: &Column, level: &Level) -> Self {
        let label = if level.number.is_some() { column.words_for(level) } else { Some(&*level.text) };
        let held = Held::of(level);
        Self {
            code: f64::NAN,
            old_code: None,
            label: label.map(Text::from),
            spellings: vec![held.clone()],
            held,
            count: level.count,
        }
    }

    pub fn is(&self, value: &Held) -> bool {
        self.spellings.iter().chain([&self.held]).any(|own| own.is_same(&value.0))
    }

    fn number(&self) -> Option<f64> {
        if let Value::Number(number) = self.held.0 { Some(number) } else { None }
    }

    pub fn words(&self) -> String {
        let label = self.label.as_ref().map(Text::first).filter(|label| !label.is_empty());
        label.map_or_else(|| self.held.text(), String::from)
    }
}

impl Answers {
    /// As questions that share these options read their columns. There is at least one question.
    pub fn of_questions(source: Source, readers: &[(&Question, &Column)]) -> Self {
        let question = readers[0].0;
        let mut levels = vec![Vec::new(); question.codes().len()];
        for (reader, column) in readers {
            for (level, reading) in column.levels.iter().zip(readings(reader, source, column).unwrap_or_default()) {
                let place = question.codes().iter().position(|&code| reading == Reading::Answer(Some(code)));
                place.into_iter().for_each(|place| levels[place].push(level));
            }
        }
        let holds_words = levels.iter().flatten().any(|level| level.code().is_none());
        let answer = |(place, (mut levels, &code)): (usize, (Vec<&Level>, &f64))| {
            levels.sort_by_key(|level| std::cmp::Reverse(level.count));
            let label = question.labels.get(place).cloned();
            let held = match (question.pilot.codes.get(place), levels.first(), &label) {
                (Some(stated), ..) => stated.clone(),
                (_, Some(level), _) if holds_words || level.code() != Some(code) => level.value(),
                (_, None, Some(label)) if holds_words && !label.first().is_empty() => Value::Text(label.first().into()),
                _ => Value::Number(code),
            };
            let spellings = levels.iter().map(|level| Held::of(level)).collect();
            let count = levels.iter().map(|level| level.count).sum();
            Answer { code, old_code: Some(code), label, held: Held(held), spellings, count }
        };
        Self(levels.into_iter().zip(question.codes()).enumerate().map(answer).collect())
    }

    /// Every answer that the columns hold, with numbers in order and then words by the alphabet.
    pub fn of_values(columns: &[&Column], is_missing: impl Fn(&Level) -> bool) -> Self {
        let mut found = IndexMap::new();
        for column in columns {
            for level in column.answers().filter(|level| !is_missing(level)) {
                found.entry(words::folded(&Held::of(level).text())).or_insert_with(|| Answer::new(column, level));
            }
        }
        let leading_number = |text: &str| text.parse().ok().or_else(|| Some(words::embedded_code(text)?.0));
        let number = |text: &str| leading_number(text).unwrap_or(f64::INFINITY);
        found.sort_by(|a, _, b, _| number(a).total_cmp(&number(b)).then_with(|| a.cmp(b)));
        Self(found.into_values().collect())
    }

    /// A number takes its place among numbers, and anything else goes last.
    pub fn add(&mut self, column: &Column, level: &Level) {
        let answer = Answer::new(column, level);
        if !self.0.iter().any(|other| other.is(&answer.held)) {
            let is_higher = |other: &Answer| other.number().zip(level.number).is_some_and(|(other, own)| other > own);
            let are_in_order = self.0.iter().map(Answer::number).is_sorted();
            let place = self.0.iter().position(is_higher).filter(|_| are_in_order);
            self.0.insert(place.unwrap_or(self.0.len()), answer);
        }
    }

    /// Those that are not listed go last.
    pub fn order(&mut self, order: &[Held]) {
        self.0.sort_by_cached_key(|answer| order.iter().position(|value| answer.is(value)).unwrap_or(usize::MAX));
    }

    /// Gives each answer a code. A scale's must rise, and otherwise an answer keeps the one that it has.
    pub fn number(&mut self, is_scale: bool) {
        let mut highest = self.0.iter().filter_map(|answer| answer.old_code).fold(0.0, f64::max);
        let mut codes: Vec<_> = self.0.iter().filter_map(|answer| answer.old_code).collect();
        for answer in &mut self.0 {
            answer.code = answer.old_code.unwrap_or_else(|| {
                let code = answer.number().filter(|code| !codes.contains(code)).unwrap_or(highest.floor() + 1.0);
                highest = highest.max(code);
                codes.push(code);
                code
            });
        }
        if is_scale {
            codes.sort_by(f64::total_cmp);
            self.0.iter_mut().zip(codes).for_each(|(answer, code)| answer.code = code);
        }
    }

    /// Each old code that has changed, with its new one.
    pub fn recoded(&self) -> Vec<(f64, f64)> {
        let pairs = self.0.iter().filter_map(|answer| Some((answer.old_code?, answer.code)));
        pairs.filter(|(old, new)| old != new).collect()
    }

    pub fn codes(&self) -> Json {
        self.0.iter().map(|answer| answer.code).collect()
    }

    fn are_held_as_codes(&self) -> bool {
        self.0.iter().all(|answer| answer.number() == Some(answer.code))
    }

    /// Null if the codes can stand by themselves. A bare number that has moved is labelled with what it was.
    pub fn labels(&self) -> Json {
        if self.0.iter().all(|answer| answer.label.is_none()) && self.are_held_as_codes() {
            return Json::Null;
        }
        let label = |answer: &Answer| match &answer.label {
            Some(label) if !label.first().is_empty() || answer.number() == Some(answer.code) => Json::from(label),
            _ => Json::Text(answer.held.text()),
        };
        self.0.iter().map(label).collect()
    }

    /// Null if the pilot holds the codes, or the labels.
    pub fn pilot_codes(&self) -> Json {
        let is_label = |answer: &Answer| words::folded(&answer.words()) == words::folded(&answer.held.text());
        let are_labels = self.0.iter().all(is_label) && self.0.iter().any(|answer| answer.number().is_none());
        if are_labels || self.are_held_as_codes() {
            Json::Null
        } else {
            self.0.iter().map(|answer| &answer.held).collect()
        }
    }
}
