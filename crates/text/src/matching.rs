//! Finding the items that a topic, a statement or a claim belongs to.
//!
//! Only a neutral topic gathers answers by their subject. An item that is a sentence is joined by the same
//! sentence alone, since embeddings cannot tell a demand from its opposite.

use crate::bank::{Bank, Subject};
use crate::language::claim;
use crate::language::phrase::Phrase;
use crate::{Outage, Pipeline};
use std::collections::BTreeMap;
use std::ops::Range;

/// Added to the cosine of a statement that has a topic's own words, when ranking its topics.
const WORDS_BONUS: f32 = 0.2;
/// A statement that has a topic's words is about something else if their cosine is below this.
const COSINE_WITH_WORDS: f32 = 0.3;
/// The same for a short topic that holds a shorter one: "Traffic lights" is about traffic, but "Power cuts"
/// is not about "Cuts".
const COSINE_WITHIN_TOPIC: f32 = 0.5;
/// A match of this strength is seldom wrong.
pub(crate) const CLEAR_MATCH: f32 = 0.6;
/// Stands in for the cosine where there is no model.
const UNMEASURED: f32 = 0.5;
/// Words that share a stem are one topic at a lower cosine than others.
const STEM_ALLOWANCE: f32 = 0.15;
/// Single words are less alike than the phrases that hold them.
const LEFTOVER_ALLOWANCE: f32 = 0.15;
/// Claims further apart than this are not worth the entailment model's time.
const CLAIM_COSINE: f32 = 0.7;
const MOST_CLAIMS_TRIED: usize = 5;
/// The odds of entailment at which claims merge.
const ODDS: f32 = 9.0;
/// Where the words differ, the model takes "fines" for "fees" at lower odds than these.
const REWORDED_ODDS: f32 = 100.0;

/// How a wording is known to belong to an item.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Evidence {
    SameWords,
    Misspelling,
    /// These of its content words are the item's.
    Names(Range<usize>),
    Meaning,
    Entailment,
}

#[derive(Debug, Clone)]
pub(crate) struct Match {
    /// The item's place in the bank.
    pub place: usize,
    pub evidence: Evidence,
    pub cosine: f32,
}

impl Match {
    pub fn same_words(place: usize) -> Self {
        Self { place, evidence: Evidence::SameWords, cosine: 1.0 }
    }

    /// For ranking the items that one wording matches.
    pub fn strength(&self) -> f32 {
        self.cosine + if self.evidence == Evidence::Meaning { 0.0 } else { WORDS_BONUS }
    }

    pub fn reason(&self) -> String {
        match self.evidence {
            Evidence::SameWords => "it has the same words".into(),
            Evidence::Misspelling => "only the spelling differs".into(),
            Evidence::Names(_) => "it names the topic".into(),
            Evidence::Meaning => format!("it is on the same subject (cosine {:.2})", self.cosine),
            Evidence::Entailment => "each follows from the other".into(),
        }
    }
}

pub(crate) fn cosine(a: &Subject, b: &Subject) -> Option<f32> {
    Some(a.vector.as_ref()?.cosine(b.vector.as_ref()?))
}

/// The entries at this cosine from a subject or nearer.
fn within(bank: &Bank, subject: &Subject, least: f32) -> impl Iterator<Item = (usize, f32)> {
    let measured =
        bank.embedded.iter().filter_map(|&place| Some((place, cosine(subject, &bank.entries[place].subject)?)));
    measured.filter(move |&(_, cosine)| cosine >= least)
}

impl Pipeline {
    /// Every topic in the bank that a subject belongs to, the strongest first.
    pub(crate) fn matching_topics(&self, subject: &Subject, bank: &Bank) -> Vec<Match> {
        let thresholds = self.readers.thresholds();
        let least = if subject.is_topic { thresholds.same_topic - STEM_ALLOWANCE } else { thresholds.same_subject };
        // Each candidate, with the run of the subject's words that spells it.
        let mut candidates: BTreeMap<usize, Option<Range<usize>>> =
            within(bank, subject, least).map(|(place, _)| (place, None)).collect();
        if subject.is_topic {
            candidates.extend(bank.topics_spelt_like(&subject.phrase).into_iter().map(|place| (place, None)));
        }
        for (key, run) in subject.phrase.runs() {
            candidates.extend(bank.topics_with_key(&key).iter().map(|&place| (place, Some(run.clone()))));
        }
        let matched = |(place, run): (usize, Option<Range<usize>>)| {
            let topic = &bank.entries[place].subject;
            let cosine = cosine(subject, topic);
            let evidence = match subject.is_topic {
                true => self.compare_topics(&subject.phrase, &topic.phrase, run, cosine),
                false => self.compare_statement(&subject.phrase, &topic.phrase, run, cosine),
            }?;
            let is_same = matches!(evidence, Evidence::SameWords | Evidence::Misspelling);
            Some(Match { place, evidence, cosine: if is_same { 1.0 } else { cosine.unwrap_or(UNMEASURED) } })
        };
        let is_open = |&(place, _): &(usize, _)| {
            bank.takes_suggestions(place) && !self.only_repeats_question(&bank.entries[place].subject.phrase)
        };
        let mut matches: Vec<_> = candidates.into_iter().filter(is_open).filter_map(matched).collect();
        matches.sort_by(|a, b| b.strength().total_cmp(&a.strength()));
        matches
    }

    fn compare_statement(
        &self,
        said: &Phrase,
        topic: &Phrase,
        run: Option<Range<usize>>,
        cosine: Option<f32>,
    ) -> Option<Evidence> {
        match run {
            Some(run) if said.forbids(&run) => None,
            Some(run) => cosine.is_none_or(|cosine| cosine >= COSINE_WITH_WORDS).then_some(Evidence::Names(run)),
            None => (!said.opposes(topic)).then_some(Evidence::Meaning),
        }
    }

    /// Someone who names a topic outright means that topic, and not its neighbour: Medicare is not Medicaid.
    fn compare_topics(
        &self,
        said: &Phrase,
        topic: &Phrase,
        run: Option<Range<usize>>,
        cosine: Option<f32>,
    ) -> Option<Evidence> {
        if said.opposes(topic) {
            return None;
        }
        if said.reads_as(topic) {
            return Some(Evidence::SameWords);
        }
        if said.misspells(topic, &|word| self.readers.pieces(word).map(|pieces| pieces == 1)) {
            return Some(Evidence::Misspelling);
        }
        if let Some(run) = run {
            return cosine.is_none_or(|cosine| cosine >= COSINE_WITHIN_TOPIC).then_some(Evidence::Names(run));
        }
        let threshold = self.readers.thresholds().same_topic;
        let own = said.apart(topic);
        let others = topic.apart(said);
        let is_same = match (own.is_empty(), others.is_empty()) {
            (true, true) => cosine? >= threshold - STEM_ALLOWANCE,
            // "Immigration" must not become "Illegal immigration".
            (true, false) => false,
            _ if cosine? < threshold => false,
            _ if others.is_empty() || own.len() == said.content().len() => true,
            // Shared words inflate the cosine, so what differs must be alike too: "cost" and "price" are, and
            // "medical" and "recreational" are not.
            _ => {
                self.readers.likeness(&own.join(" "), &[&others.join(" ")]).ok()??[0] >= threshold - LEFTOVER_ALLOWANCE
            }
        };
        is_same.then_some(Evidence::Meaning)
    }

    /// The claim in the bank that says the same in other words.
    pub(crate) fn matching_claim(&self, subject: &Subject, bank: &Bank) -> Result<Option<Match>, Outage> {
        let mut near: Vec<_> = within(bank, subject, CLAIM_COSINE).collect();
        near.retain(|&(place, _)| bank.takes_suggestions(place));
        near.sort_by(|a, b| b.1.total_cmp(&a.1));
        for (place, cosine) in near.into_iter().take(MOST_CLAIMS_TRIED) {
            if self.same_claim(&subject.text, &bank.entries[place].subject.text)? {
                return Ok(Some(Match { place, evidence: Evidence::Entailment, cosine }));
            }
        }
        Ok(None)
    }

    pub(crate) fn same_claim(&self, a: &str, b: &str) -> Result<bool, Outage> {
        let lexicon = self.lexicon(a);
        let odds = if Phrase::new(a, lexicon).shares_stems(&Phrase::new(b, lexicon)) { ODDS } else { REWORDED_ODDS };
        Ok(!claim::differ(a, b, lexicon) && self.readers.equivalent(a, b, odds)?)
    }
}
