//! Joining an answer to the items that it belongs to, or making it a new one.

use crate::Pipeline;
use crate::bank::{Bank, Subject};
use crate::draft::{Draft, Reading, Worded};
use crate::language::words::words;
use crate::matching::{CLEAR_MATCH, Evidence, Match};
use crate::readers::Tone;
use askfew_study::crowd::{Item, Mention, Origin, State, Verdict, item_id};
use askfew_study::survey::Mode;
use serde::Serialize;

/// Unrelated texts score about this or less.
const RELEVANT_COSINE: f32 = 0.25;
/// With fewer approved items than this, nothing can be said to be unlike them.
const FEWEST_ITEMS_FOR_RELEVANCE: usize = 5;
/// A model's vocabulary breaks a word into more pieces than this only if it is very rare.
const MOST_PIECES_OF_A_WORD: usize = 3;
/// An answer is less typical of a theme for each further thing that it says.
const FIT_LOST_PER_STATEMENT: f32 = 0.05;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub reason: String,
    /// What the respondent rates as their own, if their words make an item.
    pub wording: Option<String>,
    /// The wording of the first item that the text became or joined.
    pub item: Option<String>,
    /// The wordings of all of them.
    pub items: Vec<String>,
    #[serde(skip)]
    pub mentions: Vec<Mention>,
    /// The items to add to the bank, waiting for review. One that is held has its reason.
    #[serde(skip)]
    pub new_items: Vec<Item>,
}

/// Where one of an answer's subjects belongs.
pub(crate) enum Home {
    Joins(Match),
    /// It becomes an item in these words.
    Founds(String),
}

impl Pipeline {
    /// Sets a draft against the bank as it now stands.
    pub fn place(&self, draft: &Draft, bank: &Bank) -> Outcome {
        match &draft.0 {
            Reading::Rejected(reason) => without_item(Verdict::Rejected, reason),
            Reading::Unfit { text, reason } => unfit(text, reason, bank),
            Reading::Worded(worded) => self.place_worded(worded, bank),
        }
    }

    fn place_worded(&self, worded: &Worded, bank: &Bank) -> Outcome {
        let mut doubts = worded.doubts.clone();
        let homes = self.homes(worded, bank, &mut doubts);
        let mut outcome = Outcome { wording: Some(worded.wording.clone()), ..without_item(Verdict::Same, "") };
        for home in &homes {
            let (mention, text) = mention(home, worded, bank);
            if outcome.mentions.iter().any(|known| known.item == mention.item) {
                continue;
            }
            if let Home::Founds(text) = home {
                // A mild topic can come from an abusive answer.
                if self.readers.tone(&worded.answer) == Ok(Tone::Abusive) {
                    return unfit(&worded.answer, "it reads as abuse", bank);
                }
                let doubts = doubts.iter().cloned().chain(self.tone_doubt(&worded.answer));
                let doubts = doubts.chain(self.relevance_doubt(worded, bank)).collect();
                outcome.new_items.push(self.new_item(text, doubts, worded.answer.as_str()));
            }
            outcome.mentions.push(mention);
            outcome.items.push(text);
        }
        outcome.item = outcome.items.first().cloned();
        (outcome.verdict, outcome.reason) = match (outcome.new_items.first(), &homes[0]) {
            (None, Home::Joins(found)) => (Verdict::Same, found.reason()),
            (Some(item), _) if !item.reason.is_empty() => (Verdict::Held, item.reason.clone()),
            _ => (Verdict::New, "it passed every filter".into()),
        };
        outcome
    }

    /// At least one home, and the main one first.
    pub(crate) fn homes(&self, worded: &Worded, bank: &Bank, doubts: &mut Vec<String>) -> Vec<Home> {
        let same_words = |text: &str| {
            let places = bank.worded_as(text).iter().copied().filter(|&place| bank.takes_suggestions(place));
            places.min_by_key(|&place| bank.entries[place].item.state != State::Active).map(Match::same_words)
        };
        let mut homes = Vec::new();
        for topic in &worded.topics {
            let found = same_words(&topic.text).or_else(|| self.matching_topics(topic, bank).into_iter().next());
            homes.push(found.map_or_else(|| Home::Founds(topic.text.clone()), Home::Joins));
        }
        if homes.is_empty() {
            homes.extend(same_words(&worded.wording).map(Home::Joins));
        }
        if self.crowd.mode == Mode::Topic {
            let mut found: Vec<_> = worded.statements.iter().flat_map(|one| self.statement_topics(one, bank)).collect();
            found.sort_by(|a, b| b.strength().total_cmp(&a.strength()));
            // Of the clear matches the oldest item leads. It is a seed or a large theme, and seldom a side issue.
            let clear = found.partition_point(|one| one.strength() >= CLEAR_MATCH);
            found[..clear].sort_by_key(|one| bank.current_place(one.place));
            // An aside matches something weakly, so only a clear match counts beside the first.
            for found in found {
                if homes.is_empty() || found.strength() >= CLEAR_MATCH {
                    homes.push(Home::Joins(found));
                }
            }
        } else if homes.is_empty() {
            match self.matching_claim(&worded.statements[0], bank) {
                Ok(found) => homes.extend(found.map(Home::Joins)),
                Err(outage) => doubts.push(format!("redundancy was not checked: {outage}")),
            }
        }
        if homes.is_empty() {
            homes.push(Home::Founds(worded.wording.clone()));
        }
        homes
    }

    /// A statement's strongest topic, and any others that it names in words of their own.
    fn statement_topics(&self, statement: &Subject, bank: &Bank) -> Vec<Match> {
        let mut chosen: Vec<Match> = Vec::new();
        for found in self.matching_topics(statement, bank) {
            let is_apart = |known: &Match| match (&known.evidence, &found.evidence) {
                (Evidence::Names(known), Evidence::Names(run)) => run.end <= known.start || run.start >= known.end,
                (_, evidence) => matches!(evidence, Evidence::Names(_)),
            };
            if chosen.iter().all(is_apart) {
                chosen.push(found);
            }
        }
        chosen
    }

    /// An item that waits for review. `checked` is a text that has been through the toxicity filter already.
    pub(crate) fn new_item(&self, text: &str, mut doubts: Vec<String>, checked: &str) -> Item {
        if !checked.to_lowercase().contains(&text.to_lowercase()) {
            doubts.extend(self.tone_doubt(text));
        }
        let is_rare = |word: &str| self.readers.pieces(word).is_some_and(|pieces| pieces > MOST_PIECES_OF_A_WORD);
        if words(text).iter().all(|word| word.plain.is_ascii() && is_rare(&word.plain)) {
            doubts.push("its words are unfamiliar".into());
        }
        if doubts.is_empty() {
            doubts = self.outages();
        }
        doubts.dedup();
        Item { reason: doubts.join("; "), ..Item::new(text, State::Pending, Origin::Respondent) }
    }

    fn tone_doubt(&self, text: &str) -> Option<String> {
        match self.readers.tone(text) {
            Ok(Tone::Civil) => None,
            Ok(Tone::Doubtful | Tone::Abusive) => Some("it may be offensive".into()),
            Err(outage) => Some(format!("toxicity was not checked: {outage}")),
        }
    }

    /// Doubts an answer that is unlike the question and every approved item. A chat model judges this itself.
    fn relevance_doubt(&self, worded: &Worded, bank: &Bank) -> Option<String> {
        let approved = bank.entries.iter().filter(|entry| entry.item.state == State::Active);
        let mut known: Vec<_> = approved.filter_map(|entry| entry.subject.vector.clone()).collect();
        if known.len() < FEWEST_ITEMS_FOR_RELEVANCE || self.crowd.pipeline.model.is_some() {
            return None;
        }
        let questions: Vec<_> = self.crowd.open.iter().map(|open| open.text.first()).collect();
        known.extend(self.readers.embed(&questions).ok()??);
        let mut own = worded.topics.iter().chain(&worded.statements).filter_map(|subject| subject.vector.as_ref());
        let is_relevant = own.any(|own| known.iter().any(|vector| own.cosine(vector) >= RELEVANT_COSINE));
        (!is_relevant).then(|| "it may be beside the question".into())
    }
}

/// What a home adds to an answer's mentions, and the wording of that item.
pub(crate) fn mention(home: &Home, worded: &Worded, bank: &Bank) -> (Mention, String) {
    let (text, cosine) = match home {
        Home::Founds(text) => (text, 1.0),
        Home::Joins(found) => {
            let item = &bank.entries[found.place].item;
            (&bank.current(&item.id).unwrap_or(item).text, found.cosine)
        }
    };
    let further_subjects = (worded.topics.len() + worded.statements.len()).saturating_sub(1);
    (Mention::new(item_id(text), cosine - FIT_LOST_PER_STATEMENT * further_subjects as f32), text.clone())
}

fn without_item(verdict: Verdict, reason: &str) -> Outcome {
    Outcome {
        verdict,
        reason: reason.into(),
        wording: None,
        item: None,
        items: Vec::new(),
        mentions: Vec::new(),
        new_items: Vec::new(),
    }
}

/// Text for the review queue that must not be an item as it stands.
fn unfit(text: &str, reason: &str, bank: &Bank) -> Outcome {
    let item = Item { reason: reason.into(), ..Item::new(text, State::Pending, Origin::Respondent) };
    let mentions = vec![Mention::new(item.id.clone(), 1.0)];
    match bank.current(&item.id) {
        Some(_) => Outcome { mentions, ..without_item(Verdict::Same, reason) },
        None => Outcome { mentions, new_items: vec![item], ..without_item(Verdict::Held, reason) },
    }
}
