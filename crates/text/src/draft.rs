//! Screening an answer and wording it. This stands however the bank changes meanwhile.

use crate::bank::{Bank, Subject};
use crate::chat::{self, Rewrite};
use crate::language::phrase::Phrase;
use crate::language::statements::statements;
use crate::language::{claim, noise, screen, topic, words};
use crate::{Outage, Pipeline};
use askfew_study::crowd::State;
use askfew_study::survey::{Mode, OpenQuestion};

/// A rewording less like its answer than this may be the chat model's own invention.
const FAITHFUL_COSINE: f32 = 0.25;

#[derive(Clone)]
pub struct Draft(pub(crate) Reading);

#[derive(Clone)]
pub(crate) enum Reading {
    Rejected(&'static str),
    /// The researcher may find an item in it, but it is not one as it stands.
    Unfit {
        text: String,
        reason: &'static str,
    },
    Worded(Worded),
}

#[derive(Clone)]
pub(crate) struct Worded {
    pub answer: String,
    /// What its author rates, and what it becomes if it joins no item.
    pub wording: String,
    /// Topics that it names outright. Each joins an item or becomes one.
    pub topics: Vec<Subject>,
    /// The parts of an answer in sentences. Each may join an item, and none becomes one.
    pub statements: Vec<Subject>,
    /// Reasons to hold an item made from it.
    pub doubts: Vec<String>,
}

impl Worded {
    pub fn subjects_mut(&mut self) -> impl Iterator<Item = &mut Subject> {
        self.topics.iter_mut().chain(&mut self.statements)
    }
}

impl Draft {
    /// For a text that the models cannot be run on.
    pub fn unread(text: &str) -> Self {
        let text = cleaned(text);
        let text = screen::without_contacts(&text).unwrap_or(text);
        Self(Reading::Unfit { text, reason: "the pipeline stopped while reading it" })
    }
}

pub(crate) fn cleaned(text: &str) -> String {
    words::shortened(&words::tidy(text), OpenQuestion::MAX_LENGTH)
}

impl Pipeline {
    /// `question` is an open question's id. `prompt` replaces the study's, for trying one out.
    pub fn draft(&self, text: &str, question: &str, prompt: Option<&str>, bank: &Bank) -> Draft {
        let mut reading = self.read(cleaned(text), question, prompt, bank);
        if let Reading::Worded(worded) = &mut reading
            && let Err(outage) = self.embed(worded.subjects_mut())
        {
            worded.doubts.push(format!("redundancy was not checked: {outage}"));
        }
        Draft(reading)
    }

    fn read(&self, text: String, question: &str, prompt: Option<&str>, bank: &Bank) -> Reading {
        // Before anything else, so that contact details never go to a server.
        if let Some(text) = screen::without_contacts(&text) {
            return Reading::Unfit { text, reason: "it has contact details or a link" };
        }
        if let Some(reason) = self.reason_to_reject(&text, bank) {
            return Reading::Rejected(reason);
        }
        let planted = screen::is_planted(&text).then_some("it reads as markup, an order or an advertisement");
        let mut doubts = Vec::from_iter(planted.map(String::from));
        let mut rewording = None;
        match self.ask_chat_model(&text, question, prompt, bank) {
            Ok(Some(Rewrite::Irrelevant)) => return Reading::Rejected("the chat model found it irrelevant"),
            Ok(Some(Rewrite::Wording(wording))) if self.is_faithful(&text, &wording, bank) => {
                let cosines = self.readers.likeness(&text, &[&wording]);
                if matches!(cosines, Ok(Some(cosines)) if cosines[0] < FAITHFUL_COSINE) {
                    doubts.push("the rewording is unlike the answer".into());
                }
                rewording = Some(wording);
            }
            Ok(_) => {}
            Err(outage) => doubts.push(format!("it was not rewritten: {outage}")),
        }
        if let Some(reason) = planted.filter(|_| rewording.is_none()) {
            return Reading::Unfit { text, reason };
        }
        match self.word(text, rewording) {
            Some(worded) => Reading::Worded(Worded { doubts: [doubts, worded.doubts].concat(), ..worded }),
            None => Reading::Rejected("it makes no claim"),
        }
    }

    fn reason_to_reject(&self, text: &str, bank: &Bank) -> Option<&'static str> {
        let is_in_use = |&place: &usize| bank.entries[place].item.state == State::Active;
        if bank.worded_as(text).iter().any(is_in_use) {
            None
        } else if screen::declines(text) {
            Some("it gives no answer")
        } else if noise::is_noise(text, &|word| self.readers.pieces(word)) {
            Some("it is not words")
        } else {
            let phrase = Phrase::new(text, self.lexicon(text));
            self.only_repeats_question(&phrase).then_some("it only repeats the question")
        }
    }

    /// An answer in a chat model's wording, or else in its own. None if claims are wanted and it makes none.
    pub(crate) fn word(&self, answer: String, rewording: Option<String>) -> Option<Worded> {
        let lexicon = self.lexicon(&answer);
        let mut doubts = Vec::new();
        if rewording.is_none() && screen::names_nothing(&answer, lexicon) {
            doubts.push("it may name no subject".to_owned());
        }
        if self.crowd.mode == Mode::Claim {
            let is_own = rewording.is_none();
            let wording = rewording.or_else(|| claim::sentence(&answer, lexicon))?;
            doubts.extend(claim::doubt(&wording).filter(|_| is_own).map(String::from));
            let statements = vec![self.subject(&wording)];
            return Some(Worded { answer, wording, topics: Vec::new(), statements, doubts });
        }
        let subjects = |texts: Vec<&str>, is_topic: bool| {
            let subject =
                |text: &str| Subject { text: text.into(), phrase: Phrase::new(text, lexicon), is_topic, vector: None };
            let subjects = texts.into_iter().map(subject);
            subjects.filter(|subject| !self.only_repeats_question(&subject.phrase)).collect::<Vec<_>>()
        };
        let named = match &rewording {
            Some(wording) => topic::is_topic(wording, lexicon).then(|| vec![wording.clone()]),
            None => topic::listed_topics(&answer, lexicon),
        };
        let topics = subjects(named.iter().flatten().map(String::as_str).collect(), true);
        let mut statements = subjects(statements(&words::unshouted(&answer), lexicon), false);
        // A chat model names one topic, so an answer with several statements may have more to it.
        if !topics.is_empty() && (rewording.is_none() || statements.len() == 1) {
            statements.clear();
        }
        let whole = || words::sentence_case(answer.trim_end_matches(['.', '!', ' ']));
        let wording = topics.first().map(|topic| topic.text.clone()).or(rewording).unwrap_or_else(whole);
        Some(Worded { answer, wording, topics, statements, doubts })
    }

    /// None if the study has no chat model.
    fn ask_chat_model(
        &self,
        text: &str,
        question: &str,
        prompt: Option<&str>,
        bank: &Bank,
    ) -> Result<Option<Rewrite>, Outage> {
        let Some(client) = self.readers.client.as_ref().filter(|_| self.crowd.pipeline.model.is_some()) else {
            return Ok(None);
        };
        // Only approved items: the model may repeat one, and its reply goes to the respondent.
        let approved: Vec<_> = bank.items().filter(|item| item.state == State::Active).collect();
        let existing: Vec<_> = self.nearest(text, &approved).iter().map(|item| item.text.as_str()).collect();
        let question = self.crowd.open.iter().find(|open| open.id == question);
        let prompt = prompt.unwrap_or(chat::prompt(&self.crowd));
        chat::rewrite(client, &self.crowd, prompt, question, text, &existing).map(Some)
    }

    /// Whether a chat model's wording is safe to put in the respondent's mouth. If not, their own words stand.
    fn is_faithful(&self, answer: &str, wording: &str, bank: &Bank) -> bool {
        let lexicon = self.lexicon(answer);
        if self.crowd.mode == Mode::Claim {
            let own = claim::sentence(answer, lexicon).unwrap_or(answer.into());
            // The model's word alone does not merge two claims.
            let merges = !bank.worded_as(wording).is_empty() && claim::key(&own) != claim::key(wording);
            return !claim::differ(&own, wording, lexicon) && (!merges || self.same_claim(&own, wording) == Ok(true));
        }
        let said = Phrase::new(answer, lexicon);
        let worded = Phrase::new(wording, lexicon);
        if self.only_repeats_question(&worded) {
            false
        } else if topic::is_topic(wording, lexicon) {
            !said.runs().any(|(key, run)| key == worded.key() && said.forbids(&run))
        } else {
            // A demand or a judgement must be the respondent's own, and all of theirs.
            !claim::differ(answer, wording, lexicon) && worded.stances_are_in(&said) && said.stances_are_in(&worded)
        }
    }
}
