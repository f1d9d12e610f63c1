//! The items, indexed so that matching an answer does not slow down as the bank grows.

use crate::language::claim;
use crate::language::phrase::Phrase;
use crate::readers::Vector;
use askfew_study::crowd::{Item, State};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// A wording, ready to be compared.
#[derive(Clone)]
pub(crate) struct Subject {
    pub text: String,
    pub phrase: Phrase,
    /// Whether it is a bare noun phrase, and not a sentence or a demand.
    pub is_topic: bool,
    /// None without a model, and for sentences that are only compared by their words.
    pub vector: Option<Vector>,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub item: Item,
    pub subject: Arc<Subject>,
}

/// Fill it with [`Pipeline::update`](crate::Pipeline::update). Its indexes hold places in `entries`.
#[derive(Clone, Default)]
pub struct Bank {
    pub(crate) entries: Vec<Entry>,
    /// The entries that should have a vector, and were added while the model was out of reach.
    pub(crate) unembedded: Vec<usize>,
    /// The entries with a vector.
    pub(crate) embedded: Vec<usize>,
    by_id: HashMap<String, usize>,
    by_sentence: HashMap<String, Vec<usize>>,
    by_topic: HashMap<String, Vec<usize>>,
    by_spelling: HashMap<String, Vec<usize>>,
}

impl Bank {
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.entries.iter().map(|entry| &entry.item)
    }

    /// False while some items wait for a model that was out of reach.
    pub fn is_embedded(&self) -> bool {
        self.unembedded.is_empty()
    }

    pub fn get(&self, id: &str) -> Option<&Item> {
        self.by_id.get(id).map(|&place| &self.entries[place].item)
    }

    /// The item that now stands for this one, unless that is withdrawn or has nothing left of it.
    pub fn current(&self, id: &str) -> Option<&Item> {
        let chain = std::iter::successors(self.get(id), |item| self.get(item.successor.as_ref()?));
        chain.take(self.entries.len()).last().filter(|item| item.is_listed())
    }

    /// The place of the item that now stands for an entry.
    pub(crate) fn current_place(&self, place: usize) -> usize {
        self.current(&self.entries[place].item.id).map_or(place, |item| self.by_id[&item.id])
    }

    /// Records a new state of an item. False if the item is not here in those words.
    pub(crate) fn restate(&mut self, item: &Item) -> bool {
        let entry = self.by_id.get(&item.id).map(|&place| &mut self.entries[place]);
        let entry = entry.filter(|entry| item.is_erased() || entry.subject.text == item.text);
        entry.map(|entry| entry.item = item.clone()).is_some()
    }

    /// Returns the item's place.
    pub(crate) fn add(&mut self, item: Item, subject: Subject) -> usize {
        let place = self.entries.len();
        self.by_id.insert(item.id.clone(), place);
        self.by_sentence.entry(claim::key(&subject.text)).or_default().push(place);
        if subject.is_topic {
            self.by_topic.entry(subject.phrase.key()).or_default().push(place);
            for spelling in subject.phrase.spellings() {
                self.by_spelling.entry(spelling).or_default().push(place);
            }
        }
        if subject.vector.is_some() {
            self.embedded.push(place);
        }
        self.entries.push(Entry { item, subject: subject.into() });
        place
    }

    /// A copy that lacks these items.
    pub(crate) fn without(&self, ids: &HashSet<&str>) -> Self {
        let mut copy = Self::default();
        for entry in
            self.entries.iter().filter(|entry| entry.item.state != State::Withdrawn && !ids.contains(&*entry.item.id))
        {
            copy.add(entry.item.clone(), Subject::clone(&entry.subject));
        }
        copy
    }

    /// The entries with the same words in the same order.
    pub(crate) fn worded_as(&self, text: &str) -> &[usize] {
        self.by_sentence.get(&claim::key(text)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn topics_with_key(&self, key: &str) -> &[usize] {
        self.by_topic.get(key).map_or(&[], Vec::as_slice)
    }

    /// The topics that may be one slip of the finger from this phrase.
    pub(crate) fn topics_spelt_like(&self, phrase: &Phrase) -> Vec<usize> {
        phrase.spellings().iter().filter_map(|spelling| self.by_spelling.get(spelling)).flatten().copied().collect()
    }

    /// Whether suggestions can still join an entry. They join a retired one, or it would keep coming back.
    pub(crate) fn takes_suggestions(&self, place: usize) -> bool {
        let item = &self.entries[place].item;
        item.is_listed() && self.current(&item.id).is_some()
    }
}
