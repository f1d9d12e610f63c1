//! Answers, and the themes that they count towards.

use super::{Item, Submission, TextAnswer, TextTheme, TextThemes, current_items};
use crate::dataset::{Case, Dataset};
use crate::record::Answer;
use crate::survey::Question;
use rustc_hash::{FxHashMap, FxHashSet};

/// An answer of fewer words mostly repeats its theme's name, so it is quoted last.
const FEWEST_WORDS_TO_QUOTE: usize = 4;
/// With fewer written answers than this, the reader does better to read them all.
const FEWEST_ANSWERS_FOR_THEMES: usize = 10;

/// The answers that count towards an item. Every count of suggestions comes from here.
#[derive(Debug, Default)]
pub struct Members<'a> {
    /// The most typical first.
    pub answers: Vec<&'a Submission>,
}

impl<'a> Members<'a> {
    /// By the id of the item that now stands for those mentioned.
    pub fn of_each(items: &'a [Item], submissions: &'a [Submission]) -> FxHashMap<&'a str, Self> {
        let current = current_items(items);
        let mut found = FxHashMap::<&str, Vec<(&Submission, f32)>>::default();
        for answer in submissions.iter().filter(|answer| !answer.left_out) {
            for (item, fit) in answer.mentions.iter().filter_map(|one| Some((current.get(&*one.item)?, one.fit))) {
                let members = found.entry(&item.id).or_default();
                if !members.last().is_some_and(|(last, _)| std::ptr::eq(*last, answer)) {
                    members.push((answer, fit));
                }
            }
        }
        let sorted = |(id, mut members): (_, Vec<(&'a Submission, f32)>)| {
            members.sort_by(|a, b| b.1.total_cmp(&a.1));
            (id, Self { answers: members.into_iter().map(|(answer, _)| answer).collect() })
        };
        found.into_iter().map(sorted).collect()
    }

    pub fn respondents(&self) -> usize {
        self.answers.iter().map(|answer| &answer.interview).collect::<FxHashSet<_>>().len()
    }

    /// Answers that show what the theme is. Those with contact details or abuse have no wording, and are passed over.
    pub fn quotations(&self, count: usize) -> Vec<&'a str> {
        let fit_to_show = self.answers.iter().filter(|answer| answer.wording.is_some());
        quotations(fit_to_show.map(|answer| answer.text.as_str()), count)
    }
}

/// The first few distinct texts, preferring those that say something beyond a name.
fn quotations<'a>(most_typical_first: impl Iterator<Item = &'a str> + Clone, count: usize) -> Vec<&'a str> {
    let says_more = |text: &&str| text.split_whitespace().count() >= FEWEST_WORDS_TO_QUOTE;
    let preferred = most_typical_first.clone().filter(says_more).chain(most_typical_first);
    let mut seen = FxHashSet::default();
    let letters = |text: &str| text.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    preferred.filter(|text| seen.insert(letters(text))).take(count).collect()
}

impl TextThemes {
    /// Each text question that is worth grouping, with no themes yet. Ids, codes and addresses are not.
    pub fn ungrouped(dataset: &Dataset) -> Vec<Self> {
        let surveys = || dataset.versions.iter().map(|version| &version.survey);
        let has_other_use = |question: &Question| {
            let mut open = surveys().flat_map(|survey| &survey.crowd).flat_map(|crowd| &crowd.open);
            open.any(|open| open.id == question.id)
                || surveys().any(|survey| survey.participant_id.as_ref() == Some(&question.id))
        };
        let mut answers = vec![Vec::new(); dataset.questions.len()];
        let counts = |(_, case): &(usize, &Case)| case.version.is_some() && !case.screened_out;
        for (index, case) in dataset.cases.iter().enumerate().filter(counts) {
            for seen in &case.log {
                if let Some(Answer::Text(text)) = &seen.answer {
                    answers[seen.question as usize].push(TextAnswer { case: index, text: text.trim().into() });
                }
            }
        }
        let is_word =
            |word: &str| word.contains(char::is_alphabetic) && !word.contains(|c: char| c.is_numeric() || c == '@');
        let is_prose = |answers: &[TextAnswer]| {
            let with_words = answers.iter().filter(|answer| answer.text.split_whitespace().any(is_word)).count();
            with_words >= FEWEST_ANSWERS_FOR_THEMES && 2 * with_words > answers.len()
        };
        let questions = dataset.questions.iter().zip(answers);
        let ungrouped = |(question, answers): (&Question, _)| Self {
            question: question.id.clone(),
            wording: question.text.clone(),
            answers,
            themes: Vec::new(),
            declined: Vec::new(),
        };
        questions.filter(|(question, answers)| is_prose(answers) && !has_other_use(question)).map(ungrouped).collect()
    }

    pub fn quotations(&self, theme: &TextTheme, count: usize) -> Vec<&str> {
        quotations(theme.members.iter().map(|&member| self.answers[member].text.as_str()), count)
    }
}
