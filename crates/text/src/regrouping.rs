//! Gathering the answers that nobody has reviewed into themes.
//!
//! One answer cannot show what its theme is, so at first it waits in its own words. From time to time the waiting
//! items are dissolved, and their answers placed again under the topics that `naming` picks. Whatever the
//! researcher has touched is left alone.

use crate::bank::Bank;
use crate::draft::{Worded, cleaned};
use crate::naming::Name;
use crate::placing::{Home, mention};
use crate::{Outage, Pipeline};
use askfew_study::crowd::{Item, Mention, Origin, State, Submission, Verdict};
use askfew_study::survey::Mode;
use std::collections::{BTreeSet, HashMap, HashSet};

/// The most answers that are placed again at once, which keeps the cost of a regrouping fixed.
const MOST_ANSWERS: usize = 1500;
/// A backlog is regrouped after this many answers, or after a tenth more if that is longer.
const ANSWERS_BETWEEN_REGROUPINGS: usize = 500;

/// Whether to pause a backlog for a regrouping, so that its later answers find their themes waiting.
pub fn regrouping_is_due(since_last: usize, in_all: usize) -> bool {
    since_last >= ANSWERS_BETWEEN_REGROUPINGS.max(in_all / 10)
}

#[derive(Debug, Default)]
pub struct Regrouping {
    /// The items that arise, and those that are withdrawn.
    pub items: Vec<Item>,
    /// The answers whose items change, by their place among those given.
    pub moves: Vec<(usize, Vec<Mention>)>,
}

/// The answers to place again, and the items that may be dissolved.
struct Pool<'a> {
    answers: BTreeSet<usize>,
    items: HashSet<&'a str>,
}

fn can_move(answer: &Submission) -> bool {
    answer.wording.is_some() && !answer.moved_by_hand
}

/// The smallest waiting items come first, and among them the newest. Any room left goes to the newest answers.
fn pool<'a>(bank: &'a Bank, answers: &[Submission], reviewed: &HashSet<String>) -> Pool<'a> {
    let mut members = HashMap::<&str, Vec<usize>>::new();
    for (index, answer) in answers.iter().enumerate() {
        answer.mentions.iter().for_each(|mention| members.entry(&mention.item).or_default().push(index));
    }
    let merged_into: HashSet<_> = bank.items().filter_map(|item| item.successor.as_ref()).collect();
    let is_untouched = |item: &&Item| {
        (item.state, item.origin) == (State::Pending, Origin::Respondent)
            && !reviewed.contains(&item.id)
            && !merged_into.contains(&item.id)
    };
    let waiting = bank.items().filter(is_untouched).filter_map(|item| Some((&*item.id, members.get(&*item.id)?)));
    let mut waiting: Vec<_> = waiting.filter(|(_, members)| members.iter().all(|&at| can_move(&answers[at]))).collect();
    waiting.sort_by_key(|(_, members)| (members.len(), std::cmp::Reverse(members[0])));

    let mut pool = Pool { answers: BTreeSet::new(), items: HashSet::new() };
    for (id, members) in waiting {
        if pool.answers.len() + members.iter().filter(|at| !pool.answers.contains(at)).count() <= MOST_ANSWERS {
            pool.answers.extend(members);
            pool.items.insert(id);
        }
    }
    let others = (0..answers.len()).rev().filter(|at| can_move(&answers[*at]) && !pool.answers.contains(at));
    let others: Vec<_> = others.take(MOST_ANSWERS - pool.answers.len()).collect();
    pool.answers.extend(others);
    pool
}

impl Pipeline {
    /// `reviewed` has the ids of the items that have ever been decided on.
    pub fn regroup(
        &self,
        bank: &Bank,
        answers: &[Submission],
        reviewed: &HashSet<String>,
    ) -> Result<Regrouping, Outage> {
        if self.crowd.mode == Mode::Claim {
            return Ok(Regrouping::default());
        }
        let pool = pool(bank, answers, reviewed);
        let reworded = |&index: &usize| {
            let rewording = answers[index].wording.clone().filter(|_| self.crowd.pipeline.model.is_some());
            self.word(cleaned(&answers[index].text), rewording).expect("any answer words a topic")
        };
        let mut drafts: Vec<Worded> = pool.answers.iter().map(reworded).collect();
        self.embed(drafts.iter_mut().flat_map(Worded::subjects_mut))?;

        let withdrawn = |item: &Item| Item { state: State::Withdrawn, ..item.clone() };
        let dissolved = || bank.items().filter(|item| pool.items.contains(item.id.as_str()));
        let mut scratch = bank.without(&pool.items);
        for name in self.name_themes(&drafts, &scratch)? {
            self.add_theme(name, &mut scratch);
        }

        let mut regrouping = Regrouping::default();
        let mut in_use = HashSet::new();
        for (&index, worded) in pool.answers.iter().zip(&drafts) {
            let answer = &answers[index];
            let mentions = self.place_again(answer, worded, &pool, &mut scratch);
            for mention in mentions.iter().filter(|mention| in_use.insert(mention.item.clone())) {
                if bank.current(&mention.item).is_none() {
                    let text = &scratch.get(&mention.item).expect("it was just placed there").text;
                    regrouping.items.push(self.arisen(text, worded, answer, answers));
                }
            }
            if !mentions.iter().map(|new| &new.item).eq(answer.mentions.iter().map(|old| &old.item)) {
                regrouping.moves.push((index, mentions));
            }
        }
        regrouping.items.extend(dissolved().filter(|item| !in_use.contains(&item.id)).map(withdrawn));
        Ok(regrouping)
    }

    /// The synonyms go in as if they had been merged into the theme. They have no vector, so only their words match,
    /// and they are never stored.
    fn add_theme(&self, name: Name, scratch: &mut Bank) {
        let theme = Item::new(&name.text, State::Pending, Origin::Respondent);
        let successor = Some(theme.id.clone());
        if scratch.current(&theme.id).is_none() {
            self.update(scratch, [theme]);
        }
        for text in name.synonyms {
            let synonym =
                Item { successor: successor.clone(), ..Item::new(&text, State::Replaced, Origin::Respondent) };
            if scratch.get(&synonym.id).is_none() {
                scratch.add(synonym, self.subject(&text));
            }
        }
    }

    /// An answer keeps its place in each item that is not dissolved.
    fn place_again(&self, answer: &Submission, worded: &Worded, pool: &Pool, scratch: &mut Bank) -> Vec<Mention> {
        let is_kept = |old: &&Mention| !pool.items.contains(old.item.as_str()) && scratch.current(&old.item).is_some();
        let kept: Vec<_> = answer.mentions.iter().filter(is_kept).cloned().collect();
        let current = |mention: &Mention, bank: &Bank| bank.current(&mention.item).map(|item| item.id.clone());
        let mut mentions: Vec<Mention> = Vec::new();
        for home in self.homes(worded, scratch, &mut Vec::new()) {
            if let Home::Founds(text) = &home {
                // It has a place for everything that it named, though perhaps under other words.
                if kept.len() == answer.mentions.len() && !kept.is_empty() {
                    continue;
                }
                self.update(scratch, [Item::new(text, State::Pending, Origin::Respondent)]);
            }
            let (new, _) = mention(&home, worded, scratch);
            let new = kept.iter().find(|old| current(old, scratch).as_ref() == Some(&new.item)).cloned().unwrap_or(new);
            if mentions.iter().all(|known| known.item != new.item) {
                mentions.push(new);
            }
        }
        let left: Vec<_> = kept.into_iter().filter(|old| !mentions.contains(old)).collect();
        [mentions, left].concat()
    }

    /// An item that a regrouping made. Its author is the first who wrote its words.
    fn arisen(&self, text: &str, worded: &Worded, first_member: &Submission, answers: &[Submission]) -> Item {
        let is_own = worded.wording == text;
        let doubts = match first_member.verdict {
            Verdict::Held if is_own => vec![first_member.reason.clone()],
            _ if is_own => worded.doubts.clone(),
            _ => Vec::new(),
        };
        let sought = text.to_lowercase();
        let writer = answers.iter().find(|answer| !is_own && answer.text.to_lowercase().contains(&sought));
        Item { author: Some(writer.unwrap_or(first_member).interview.clone()), ..self.new_item(text, doubts, "") }
    }
}
