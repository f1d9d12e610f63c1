//! Bank questions as the model and the selection see them: their items, their times and their parents.

use super::{LikelihoodName, Question, Survey};
use askfew_engine::{Choices, Kind};

/// About 240 words a minute.
const CHARACTERS_READ_PER_SECOND: f64 = 22.0;
/// Making up one's mind and pressing Next, on any question.
const SECONDS_TO_REPLY: f64 = 3.0;
const SECONDS_TO_WEIGH_A_POINT: f64 = 0.1;
const SECONDS_TO_WEIGH_AN_OPTION: f64 = 0.2;
const SECONDS_TO_DECIDE_A_BOX: f64 = 0.6;
const SECONDS_TO_PLACE_AN_OPTION: f64 = 2.0;
const SECONDS_TO_SET_A_NUMBER: f64 = 2.0;
const SECONDS_TO_WRITE: f64 = 25.0;

impl Question {
    /// The model's items for this question, each as a rating or a number of its own. A rating or a number is its own
    /// item. The other kinds have one for each option, whose codes `Kind::coding` describes.
    pub fn items(&self) -> Vec<Question> {
        let item_codes = match &self.kind {
            Kind::Nominal(_) | Kind::Multiple(_) => vec![0.0, 1.0],
            Kind::Ranking(choices) => (1..=choices.codes.len()).map(|place| place as f64).collect(),
            Kind::Ordinal(_) | Kind::Number(_) | Kind::Slider(_) | Kind::Text { .. } | Kind::Info => {
                return vec![self.clone()];
            }
        };
        let item = |&code: &f64| Question {
            text: format!("{}: {}", self.wording(), self.label(code)).as_str().into(),
            show_if: self.show_if.clone(),
            always: self.always,
            topic: self.topic.clone(),
            likelihood: Some(LikelihoodName::Ordinal),
            ..Question::new(&format!("{}[{code}]", self.id), Kind::Ordinal(Choices::of(item_codes.clone())))
        };
        self.codes().iter().map(item).collect()
    }

    /// A guess at the time that it takes, from its words and its options.
    pub fn guessed_seconds(&self) -> f64 {
        let reading = |text: &str| text.chars().count() as f64 / CHARACTERS_READ_PER_SECOND;
        let options = self.codes().len() as f64;
        // The points of a scale are taken in at a glance, whereas each of a list's options is read.
        let list: f64 = self.labels.iter().map(|label| reading(label.first())).sum();
        let answering = match self.kind {
            Kind::Ordinal(_) => SECONDS_TO_WEIGH_A_POINT * options,
            Kind::Nominal(_) => SECONDS_TO_WEIGH_AN_OPTION * options + list.min(SECONDS_TO_WRITE),
            Kind::Multiple(_) => SECONDS_TO_DECIDE_A_BOX * options + list,
            Kind::Ranking(_) => SECONDS_TO_PLACE_AN_OPTION * options + list,
            Kind::Number(_) | Kind::Slider(_) => SECONDS_TO_SET_A_NUMBER,
            Kind::Text { .. } => SECONDS_TO_WRITE,
            Kind::Info => 0.0,
        };
        // A fixed grid's question is read once, above its first row.
        let wording = if self.same_screen { self.text.first().into() } else { self.wording() };
        let hint = self.hint.as_ref().map_or(0.0, |hint| reading(hint.first()));
        ((SECONDS_TO_REPLY + reading(&wording) + hint + answering) * 10.0).round() / 10.0
    }
}

impl Survey {
    /// The items of every bank question, in the model's order.
    pub fn items(&self) -> Vec<Question> {
        self.bank.iter().flat_map(Question::items).collect()
    }

    /// The index of the bank question that `question` comes straight after, if it is a follow-up. That is the last one
    /// that its condition tests, and those asked of everyone come before all others.
    pub fn parent_of(&self, question: &Question) -> Option<usize> {
        let tested = question.tested();
        if tested.is_empty() {
            return None;
        }
        let tested = self.bank.iter().enumerate().filter(|(_, other)| tested.contains(&other.id.as_str()));
        tested.max_by_key(|&(index, other)| (!other.always, index)).map(|(index, _)| index)
    }

    /// The indices of a follow-up's parent, that one's parent, and so on.
    pub fn ancestors_of(&self, question: &Question) -> Vec<usize> {
        std::iter::successors(self.parent_of(question), |&parent| self.parent_of(&self.bank[parent])).collect()
    }
}
