//! From a respondent's words to a verdict: rewrite, relevance, toxicity, redundancy.

use super::chat::{self, Allowance};
use super::language::topic::{self, Phrase};
use super::language::{claim, screen, words};
use super::readers::{Readers, Tone};
use super::{Outage, redundancy};
use askfew_study::crowd::{Item, Origin, State, Verdict, item_id};
use askfew_study::survey::{Crowd, Mode, OpenQuestion};
use serde::Serialize;
use std::path::Path;

/// A rewording less like its answer than this may be the chat model's own invention.
const FAITHFUL_COSINE: f32 = 0.25;

/// Unrelated texts score about this or less.
const RELEVANT_COSINE: f32 = 0.25;

/// The outcome of the slow steps, which stands however the bank changes meanwhile.
#[derive(Debug, Clone, PartialEq)]
pub enum Draft {
    Rejected(&'static str),
    /// The researcher may find an item in it, but it is not one as it stands.
    Unfit {
        text: String,
        reason: &'static str,
    },
    Worded {
        wording: String,
        doubts: Vec<String>,
    },
}

impl Draft {
    /// For a text that the models cannot be run on.
    pub fn unread(text: &str) -> Self {
        let text = words::tidy(text);
        Self::Unfit {
            text: screen::without_contacts(&text).unwrap_or(text),
            reason: "the pipeline stopped while reading it",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub reason: String,
    /// The respondent's words as an item, if they make one.
    pub wording: Option<String>,
    /// The wording of the item that the text became or joined.
    pub item: Option<String>,
    /// Text for the review queue that must not be an item as it stands.
    #[serde(skip)]
    pub unfit: Option<String>,
}

impl Outcome {
    /// The wording to add to the bank, if the text is new to it.
    pub fn candidate(&self) -> Option<&str> {
        self.item.as_deref().or(self.unfit.as_deref()).filter(|_| self.verdict != Verdict::Same)
    }
}

pub struct Pipeline {
    crowd: Crowd,
    readers: Readers,
}

impl Pipeline {
    /// Blocks while any models are fetched, and says on the terminal which could not be had.
    pub fn load(crowd: &Crowd, study: &Path, allowance: Allowance) -> Self {
        let readers = Readers::load(crowd, study, allowance);
        for outage in readers.outages() {
            eprintln!("warning: {outage}. Suggestions are still collected, and each new one is held for review");
        }
        Self { crowd: crowd.clone(), readers }
    }

    /// The models that could not be loaded. Text is still processed, and every new item is held.
    pub fn outages(&self) -> Vec<String> {
        self.readers.outages()
    }

    /// Runs texts in order against a copy of the bank, as if each new item were approved.
    pub fn rehearse(&self, texts: &[String], question: &str, mut bank: Vec<Item>, done: impl Fn()) -> Vec<Outcome> {
        let rehearse = |text: &String| {
            let outcome = self.place(&self.draft(text, question, None, &bank), &bank);
            let new = outcome.candidate().filter(|_| outcome.unfit.is_none());
            bank.extend(new.map(|text| Item::new(text, State::Active, Origin::Respondent)));
            done();
            outcome
        };
        texts.iter().map(rehearse).collect()
    }

    /// The items most like a text, best first.
    pub fn nearest<'a>(&self, text: &str, bank: &[&'a Item]) -> Vec<&'a Item> {
        let texts: Vec<_> = bank.iter().map(|item| item.text.as_str()).collect();
        redundancy::nearest(&self.readers, text, &texts).unwrap_or_default().iter().map(|&(at, _)| bank[at]).collect()
    }

    /// `prompt` replaces the study's, for trying one out.
    pub fn draft(&self, text: &str, question: &str, prompt: Option<&str>, bank: &[Item]) -> Draft {
        let text = words::shortened(&words::tidy(text), OpenQuestion::MAX_LENGTH);
        // Before anything else, so that contact details never go to a server.
        if let Some(text) = screen::without_contacts(&text) {
            return Draft::Unfit { text, reason: "it has contact details or a link" };
        }
        if screen::says_nothing(&text) {
            return Draft::Rejected("it gives no answer");
        }
        if screen::is_noise(&text, &|word| self.readers.pieces(word)) {
            return Draft::Rejected("it is not words");
        }
        let question = self.crowd.open.iter().find(|open| open.id == question);
        let planted = screen::is_planted(&text).then_some("it reads as markup, an order or an advertisement");
        let mut doubts = Vec::from_iter(planted.map(String::from));
        let wording = match self.by_chat(&text, question, prompt, bank, &mut doubts) {
            Some(None) => return Draft::Rejected("the chat model found it irrelevant"),
            Some(wording) => wording,
            None => match planted {
                Some(reason) => return Draft::Unfit { text, reason },
                None => self.in_own_words(&text, question, bank, &mut doubts),
            },
        };
        let Some(wording) = wording else {
            return Draft::Rejected(if self.crowd.mode == Mode::Topic {
                "it names no topic"
            } else {
                "it makes no claim"
            });
        };
        // A mild phrase can come from an abusive answer, and a chat model can add abuse of its own.
        let added = !text.to_lowercase().contains(&wording.to_lowercase());
        for part in [&text].into_iter().chain(added.then_some(&wording)) {
            match self.readers.tone(part) {
                Ok(Tone::Civil) => {}
                Ok(Tone::Doubtful) => doubts.push("it may be offensive".into()),
                Ok(Tone::Abusive) => return Draft::Unfit { text: text.clone(), reason: "it reads as abuse" },
                Err(outage) => doubts.push(format!("toxicity was not checked: {outage}")),
            }
        }
        Draft::Worded { wording, doubts }
    }

    /// The chat model's wording or refusal, if there is a model and it gave a usable reply.
    fn by_chat(
        &self,
        text: &str,
        question: Option<&OpenQuestion>,
        prompt: Option<&str>,
        bank: &[Item],
        doubts: &mut Vec<String>,
    ) -> Option<Option<String>> {
        let client = self.readers.client.as_ref().filter(|_| self.crowd.pipeline.model.is_some())?;
        // Only approved items: the model may repeat one, and its reply goes to the respondent.
        let approved: Vec<_> = bank.iter().filter(|item| item.state == State::Active).collect();
        let existing: Vec<_> = self.nearest(text, &approved).iter().map(|item| item.text.as_str()).collect();
        let prompt = prompt.unwrap_or(chat::prompt(&self.crowd));
        let checked = |wording: Option<String>| match wording.as_deref().and_then(screen::without_contacts) {
            Some(_) => Err(Outage::Malformed),
            None => Ok(wording),
        };
        let wording = match chat::rewrite(client, &self.crowd, prompt, question, text, &existing).and_then(checked) {
            Ok(Some(wording)) => wording,
            Ok(None) => return Some(None),
            Err(outage) => {
                doubts.push(format!("it was not rewritten: {outage}"));
                return None;
            }
        };
        if self.crowd.mode == Mode::Claim {
            let own = claim::sentence(text).unwrap_or(text.into());
            let differs = claim::differ(&own, &wording) && claim::differ(text, &wording);
            if existing.iter().any(|item| claim::reads_as(item, &wording))
                && (differs || !self.may_repeat(&own, &wording))
            {
                // The model's word alone does not merge claims. The respondent's own sentence goes on instead.
                return None;
            } else if differs {
                doubts.push("the rewording may have changed its meaning".into());
            }
        }
        if matches!(self.readers.likeness(text, &[&wording]), Ok(Some(cosines)) if cosines[0] < FAITHFUL_COSINE) {
            doubts.push("the rewording is unlike the answer".into());
        }
        Some(Some(wording))
    }

    fn may_repeat(&self, own: &str, item: &str) -> bool {
        matches!(redundancy::twin(&self.readers, Mode::Claim, own, &[item]), Ok(Some(_)))
    }

    fn in_own_words(
        &self,
        text: &str,
        question: Option<&OpenQuestion>,
        bank: &[Item],
        doubts: &mut Vec<String>,
    ) -> Option<String> {
        let wording = match self.crowd.mode {
            Mode::Claim => claim::sentence(text).inspect(|claim| doubts.extend(claim::doubt(claim).map(String::from))),
            Mode::Topic => self.phrase(text, bank),
        }?;
        let strange = |word: &words::Word| {
            word.plain.is_ascii() && self.readers.pieces(&word.plain).is_some_and(|pieces| pieces > 3)
        };
        if words::words(&wording).iter().all(strange) {
            doubts.push("its words are unfamiliar".into());
        }
        if self.is_far_afield(text, question, bank) {
            doubts.push("it may be beside the question".into());
        }
        Some(wording)
    }

    /// Whether a text is unlike both the question and every approved item, once there are enough to tell.
    fn is_far_afield(&self, text: &str, question: Option<&OpenQuestion>, bank: &[Item]) -> bool {
        let approved = bank.iter().filter(|item| item.state == State::Active).map(|item| item.text.as_str());
        let subject: Vec<_> = approved.chain(question.map(|open| open.text.first())).collect();
        let cosines = (subject.len() > 5).then(|| self.readers.likeness(text, &subject).ok()?).flatten();
        cosines.is_some_and(|cosines| cosines.iter().all(|&cosine| cosine < RELEVANT_COSINE))
    }

    /// The phrase closest in meaning to the whole answer.
    fn phrase(&self, text: &str, bank: &[Item]) -> Option<String> {
        let phrases: Vec<_> = topic::phrases(text).into_iter().filter(|phrase| !screen::says_nothing(phrase)).collect();
        if phrases.len() < 2 {
            return phrases.into_iter().next();
        }
        let cosines =
            self.readers.likeness(text, &phrases.iter().map(String::as_str).collect::<Vec<_>>()).ok().flatten();
        let known: Vec<_> = bank.iter().map(|item| Phrase::new(&item.text)).collect();
        let merit = |at: usize| {
            let phrase = Phrase::new(&phrases[at]);
            // Longer phrases are closer by sheer overlap, people lead with their subject, and a topic
            // that others have named is more likely to be one.
            let closeness = cosines.as_ref().map_or(0.1 * phrase.size().min(2) as f32, |cosines| cosines[at]);
            let named = known.iter().any(|item| item.reads_as(&phrase));
            // A proper name weighs heavily in an embedding, but in a sentence it is mostly the setting.
            let proper = phrase.size() > 1 && phrases[at].split(' ').all(|word| word.starts_with(char::is_uppercase));
            closeness - 0.04 * phrase.size().saturating_sub(2) as f32 - 0.05 * at as f32 / phrases.len() as f32
                + if proper {
                    -0.2
                } else if named {
                    0.12
                } else {
                    0.0
                }
        };
        let best = (0..phrases.len()).map(|at| (at, merit(at))).max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(phrases[best.0].clone())
    }

    /// Sets a draft against the bank as it now stands.
    pub fn place(&self, draft: &Draft, bank: &[Item]) -> Outcome {
        let bare =
            |verdict, reason: &str| Outcome { verdict, reason: reason.into(), wording: None, item: None, unfit: None };
        let (wording, mut doubts) = match draft.clone() {
            Draft::Rejected(reason) => return bare(Verdict::Rejected, reason),
            Draft::Unfit { text, reason } => {
                let id = item_id(&text);
                let verdict = if bank.iter().any(|item| item.id == id) { Verdict::Same } else { Verdict::Held };
                return Outcome { unfit: Some(text), ..bare(verdict, reason) };
            }
            Draft::Worded { wording, doubts } => (wording, doubts),
        };
        // Retired items count too, or whatever the researcher turned down would keep coming back.
        let mut known: Vec<_> = bank.iter().filter(|item| !item.text.contains(screen::REMOVED)).collect();
        known.sort_by_key(|item| item.state != State::Active);
        let (texts, id): (Vec<_>, _) = (known.iter().map(|item| item.text.as_str()).collect(), item_id(&wording));
        let twin = match known.iter().position(|item| item.id == id) {
            Some(at) => Ok(Some((at, "it has the same words".into()))),
            None => redundancy::twin(&self.readers, self.crowd.mode, &wording, &texts),
        };
        doubts.extend(twin.as_ref().err().map(|outage| format!("redundancy was not checked: {outage}")));
        if doubts.is_empty() {
            doubts = self.outages();
        }
        doubts.dedup();
        let (outcome, item) = match twin {
            Ok(Some((at, reason))) => (bare(Verdict::Same, &reason), known[at].current(bank).text.clone()),
            _ if doubts.is_empty() => (bare(Verdict::New, "it passed every filter"), wording.clone()),
            _ => (bare(Verdict::Held, &doubts.join("; ")), wording.clone()),
        };
        Outcome { wording: Some(wording), item: Some(item), ..outcome }
    }
}
