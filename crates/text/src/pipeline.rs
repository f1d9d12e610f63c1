//! A study's settings and models, and how they turn a wording into something to compare.

use crate::Outage;
use crate::bank::{Bank, Subject};
use crate::chat::Allowance;
use crate::draft::cleaned;
use crate::language::lexicon::Lexicon;
use crate::language::phrase::Phrase;
use crate::language::screen::without_contacts;
use crate::language::statements::statements;
use crate::language::topic::is_topic;
use crate::language::words::{Word, words};
use crate::readers::{Readers, Vector};
use askfew_study::crowd::Item;
use askfew_study::survey::{Admit, Crowd, Mode};
use regex::Regex;
use std::collections::HashSet;
use std::path::Path;
use std::sync::{Arc, LazyLock};

/// How many like items a chat model or a reviewer is offered.
const NEAREST: usize = 5;

pub struct Pipeline {
    pub(crate) crowd: Crowd,
    pub(crate) readers: Arc<Readers>,
    /// The languages that answers are likely to be in, the likeliest first.
    languages: Vec<&'static Lexicon>,
    /// The words of the open questions, in the singular. Every answer could have them, so they say nothing of
    /// its subject.
    question_words: HashSet<String>,
}

/// A question's words, less any examples or alternatives that it offers, since those are real answers.
fn setting_words(question: &str) -> Vec<Word> {
    static OFFERED: LazyLock<Regex> = LazyLock::new(|| {
        let examples = r"\(.*?\)|(?:\b(?:e\.g\.|for example|for instance|such as|por ejemplo|par exemple)|[:?]).*";
        let alternatives = r"(?:\w+, )*\w+(?: \w+)?,? (?:or|o|ou|oder) \w+(?: \w+)?";
        Regex::new(&format!("(?i){examples}|{alternatives}")).expect("the pattern is constant")
    });
    words(&OFFERED.replace_all(question, " "))
}

/// What people shorten a question's names to: "nyc" for New York City.
fn initials(question: &str) -> Vec<String> {
    static NAME: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?: \p{Lu}\p{Ll}+){2,}").expect("the pattern is constant"));
    NAME.find_iter(question)
        .map(|name| name.as_str().matches(char::is_uppercase).collect::<String>().to_lowercase())
        .collect()
}

impl Pipeline {
    /// Blocks while any models are fetched. `languages` are the survey's, and `study` is its folder.
    pub fn load(crowd: &Crowd, languages: &[String], study: &Path, allowance: Allowance) -> Self {
        Self::with_readers(crowd, languages, Readers::load(crowd, study, allowance).into())
    }

    pub(crate) fn with_readers(crowd: &Crowd, languages: &[String], readers: Arc<Readers>) -> Self {
        let mut languages: Vec<_> = languages.iter().map(|code| Lexicon::for_code(code)).collect();
        let questions = || crowd.open.iter().flat_map(|open| open.text.all());
        // A survey in one language often leaves `languages` at its default.
        if let Some(question) = questions().next().filter(|_| languages.iter().all(|known| known.code == "en")) {
            languages.insert(0, Lexicon::of(question, &languages));
        }
        let is_grammar = |word: &Word| languages.iter().any(|lexicon| lexicon.is_grammar(word));
        let question_words = questions().flat_map(setting_words).filter(|word| !is_grammar(word));
        let question_words = question_words.map(|word| word.singular().to_owned());
        let question_words = question_words.chain(questions().flat_map(initials)).collect();
        Self { crowd: crowd.clone(), readers, languages, question_words }
    }

    /// The models that could not be loaded. Text is still processed, and every new item is held.
    pub fn outages(&self) -> Vec<String> {
        self.readers.outages()
    }

    /// Whether a new item goes to respondents unreviewed. Among topics a sentence does not: it waits to be
    /// gathered into a theme, or the bank would fill with many wordings of one subject.
    pub fn admits(&self, item: &Item) -> bool {
        let is_finished = self.crowd.mode == Mode::Claim || is_topic(&item.text, self.lexicon(&item.text));
        self.crowd.admit == Admit::Auto && item.reason.is_empty() && is_finished
    }

    pub(crate) fn lexicon(&self, text: &str) -> &'static Lexicon {
        Lexicon::of(text, &self.languages)
    }

    pub(crate) fn is_question_word(&self, word: &Word) -> bool {
        self.crowd.mode == Mode::Topic && self.question_words.contains(word.singular())
    }

    pub(crate) fn only_repeats_question(&self, phrase: &Phrase) -> bool {
        phrase.content().iter().all(|word| self.is_question_word(word))
    }

    /// What the model is given for a wording. Among topics that is its subject alone: grammar and demands are much
    /// the same whatever the subject, and so are the question's words.
    fn gist(&self, text: &str) -> String {
        if self.crowd.mode == Mode::Claim {
            return text.into();
        }
        let lexicon = self.lexicon(text);
        let is_kept = |word: &Word| {
            let is_grammar = lexicon.is_grammar(word) && !lexicon.joiners.has(word);
            !is_grammar && !lexicon.stances.has(word) && !self.is_question_word(word)
        };
        let mut rest = text.to_owned();
        for word in words(text).iter().rev().filter(|word| !is_kept(word)) {
            rest.replace_range(word.start..word.end, "");
        }
        let rest = rest.trim_matches(|letter: char| !letter.is_alphanumeric());
        let gist = if rest.is_empty() { text } else { rest }.split_whitespace().collect::<Vec<_>>().join(" ");
        // Small models take a word with a capital for a name, and all names look alike to them.
        if self.crowd.pipeline.embedding_model.is_none() { gist.to_lowercase() } else { gist }
    }

    pub(crate) fn vectors<'a>(&self, texts: impl Iterator<Item = &'a str>) -> Result<Option<Vec<Vector>>, Outage> {
        let texts: Vec<_> = texts.map(|text| self.gist(text)).collect();
        self.readers.embed(&texts.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// Gives each subject its vector, if there is a model.
    pub(crate) fn embed<'a>(&self, subjects: impl IntoIterator<Item = &'a mut Subject>) -> Result<(), Outage> {
        let subjects: Vec<_> = subjects.into_iter().collect();
        let vectors = self.vectors(subjects.iter().map(|subject| subject.text.as_str()))?;
        for (subject, vector) in subjects.into_iter().zip(vectors.into_iter().flatten()) {
            subject.vector = Some(vector);
        }
        Ok(())
    }

    /// An item's wording, with no vector yet.
    pub(crate) fn subject(&self, text: &str) -> Subject {
        let lexicon = self.lexicon(text);
        let is_topic = self.crowd.mode == Mode::Topic && is_topic(text, lexicon);
        Subject { text: text.into(), phrase: Phrase::new(text, lexicon), is_topic, vector: None }
    }

    /// Brings a bank up to date with new items, and new states of old ones, in order.
    pub fn update(&self, bank: &mut Bank, items: impl IntoIterator<Item = Item>) {
        for item in items {
            if !bank.restate(&item) {
                let subject = self.subject(&item.text);
                let needs_vector = subject.is_topic || self.crowd.mode == Mode::Claim;
                let place = bank.add(item, subject);
                bank.unembedded.extend(needs_vector.then_some(place));
            }
        }
        let texts = bank.unembedded.iter().map(|&place| bank.entries[place].subject.text.as_str());
        // After a failure the entries stay listed, and the next update tries again.
        let Ok(vectors) = self.vectors(texts) else { return };
        for (place, vector) in std::mem::take(&mut bank.unembedded).into_iter().zip(vectors.into_iter().flatten()) {
            Arc::make_mut(&mut bank.entries[place].subject).vector = Some(vector);
            bank.embedded.push(place);
        }
    }

    /// How like `text` each of the others is: their cosine, or without a model their share of letter pairs.
    fn likeness(&self, text: &str, others: &[&str]) -> Vec<f32> {
        match self.vectors(std::iter::once(text).chain(others.iter().copied())) {
            Ok(Some(vectors)) => vectors[1..].iter().map(|other| vectors[0].cosine(other)).collect(),
            _ => {
                let text = text.to_lowercase();
                others.iter().map(|other| strsim::sorensen_dice(&text, &other.to_lowercase()) as f32).collect()
            }
        }
    }

    /// For each answer, whether one of its statements belongs with `name` better than with `current`.
    pub fn prefer(&self, answers: &[&str], name: &str, current: &str) -> Vec<bool> {
        let name_key = self.subject(name).phrase.key();
        let threshold = self.readers.thresholds().same_subject;
        let suits = |statement: &str, lexicon| {
            let said = Phrase::new(statement, lexicon);
            let has_name = said.runs().any(|(key, _)| key == name_key);
            let cosines = self.vectors([statement, name, current].into_iter()).ok().flatten();
            has_name || cosines.is_some_and(|all| all[0].cosine(&all[1]) >= all[0].cosine(&all[2]).max(threshold))
        };
        let prefers = |answer: &&str| {
            let Some(answer) = Some(cleaned(answer)).filter(|answer| without_contacts(answer).is_none()) else {
                return false;
            };
            let lexicon = self.lexicon(&answer);
            statements(&answer, lexicon).into_iter().any(|statement| suits(statement, lexicon))
        };
        answers.iter().map(prefers).collect()
    }

    /// The items most like a text, best first.
    pub fn nearest<'a>(&self, text: &str, items: &[&'a Item]) -> Vec<&'a Item> {
        let texts: Vec<_> = items.iter().map(|item| item.text.as_str()).collect();
        let mut ranked: Vec<_> = items.iter().zip(self.likeness(text, &texts)).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.into_iter().take(NEAREST).map(|(&item, _)| item).collect()
    }
}
