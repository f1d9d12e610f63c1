//! The items that survey.toml lists.

use askfew_study::crowd::{Item, Origin, State};
use askfew_study::survey::Crowd;
use std::collections::{HashMap, HashSet};

pub(super) const DROPPED: &str = "it was taken out of survey.toml";

/// The changes that bring the bank into line with the survey's seeds and fixed items. A seed that the
/// researcher has retired stays so.
pub(super) fn seeding(crowd: &Crowd, bank: &[Item]) -> Vec<Item> {
    let known: HashMap<_, _> = bank.iter().map(|item| (&item.id, item)).collect();
    let fixed = crowd.fixed.iter().map(|text| Item::new(text, State::Active, Origin::Fixed));
    let seeds = crowd.seeds.iter().map(|text| Item::new(text, State::Active, Origin::Seed));
    let mut listed = HashSet::new();
    let mut changes: Vec<_> = (fixed.chain(seeds).filter(|item| listed.insert(item.id.clone())))
        .filter(|item| {
            known.get(&item.id).is_none_or(|old| old.origin != item.origin || old.reason == DROPPED || !old.is_listed())
        })
        .collect();
    let dropped = |item: &&Item| {
        matches!(item.origin, Origin::Seed | Origin::Fixed) && item.state == State::Active && !listed.contains(&item.id)
    };
    let retired = |item: &Item| Item { state: State::Retired, reason: DROPPED.into(), ..item.clone() };
    changes.extend(bank.iter().filter(dropped).map(retired));
    changes
}

/// The bank as it will be once it has the survey's seeds and fixed items.
pub fn seeded(crowd: &Crowd, bank: Vec<Item>) -> Vec<Item> {
    let changes = seeding(crowd, &bank);
    // The last state of an item is the one in force.
    let latest: indexmap::IndexMap<_, _> =
        bank.into_iter().chain(changes).map(|item| (item.id.clone(), item)).collect();
    latest.into_values().collect()
}
