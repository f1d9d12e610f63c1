//! The report's account of crowd questions: the ranking, its subgroups, and what was suggested.

use super::themes::{QUOTATIONS, THEMES_SHOWN, quoted};
use crate::crowd::{ItemEstimate, Members, RankedItem, Results, State, Weighting};
use crate::estimate::Group;
use crate::page::{Block, Entry, Mark, Table, counted, decimal};
use rustc_hash::FxHashMap;

const ITEMS_SHOWN: usize = 100;
/// Among subgroups an item is shown if it is this high overall, or in any group's top.
const ITEMS_COMPARED: usize = 20;

/// `scales` has the current one first.
pub(super) fn rankings(scales: &[Results], everyone: &Group) -> Vec<Block> {
    let Some((current, earlier)) = scales.split_first() else { return Vec::new() };
    let mut blocks = ranking(current, everyone);
    blocks.extend(Results::notices(scales).into_iter().map(|notice| Block::Text(notice.text)));
    blocks.extend(earlier.iter().flat_map(|scale| ranking(scale, everyone)));
    blocks.extend(suggestions(current));
    blocks
}

fn figure(estimate: &ItemEstimate) -> String {
    let [mean, low, high] =
        [estimate.mean, estimate.low, estimate.high].map(|part| decimal(part.unwrap_or(f64::NAN), 2));
    if estimate.low.is_some() { format!("{mean} ({low} to {high})") } else { mean }
}

fn mark(results: &Results, estimate: &ItemEstimate, group: &str) -> Mark {
    let codes = &results.crowd.codes;
    let values = [estimate.low, estimate.mean, estimate.high].map(|part| part.unwrap_or(f64::NAN));
    Mark::between((codes[0], codes[codes.len() - 1]), values, format!("{group} {}", figure(estimate)).trim().into())
}

/// The words at the two ends of the scale.
fn ends(results: &Results) -> [String; 2] {
    let crowd = results.crowd;
    let label = |place: usize| crowd.labels.get(place).map(|label| label.first()).filter(|label| !label.is_empty());
    [0, crowd.codes.len() - 1].map(|place| label(place).map_or_else(|| crowd.codes[place].to_string(), String::from))
}

fn ranked(results: &Results, group: &Group) -> Vec<RankedItem> {
    let mut items = results.ranking(group.weights(results.dataset), Weighting::Stabilised);
    items.retain(|item| item.estimate.rank.is_some());
    items
}

fn ranking(results: &Results, everyone: &Group) -> Vec<Block> {
    let question = results.crowd.text.first();
    let asked = match results.earlier_version {
        None => format!("Respondents were asked of each item: “{question}”"),
        Some(version) => format!("Up to version {version} they were asked: “{question}”"),
    };
    let mut blocks = vec![Block::Text(format!("{asked} The answers were {}.", results.scale_in_words()))];
    let items = ranked(results, everyone);
    if items.is_empty() {
        blocks.push(Block::Text("No item in the bank has a rating that counts.".into()));
        return blocks;
    }
    let members = results.members();
    let row = |RankedItem { item, estimate }: &RankedItem| {
        vec![
            Entry::Name(format!("{}. {}", estimate.rank.unwrap_or_default(), item.text), String::new()),
            Entry::Marks(vec![mark(results, estimate, "")], ends(results)),
            Entry::Noted(figure(estimate), ""),
            Entry::percent(estimate.top_chance.unwrap_or(f64::NAN)),
            Entry::count(estimate.ratings),
            Entry::count(members.get(&*item.id).map_or(0, Members::respondents)),
        ]
    };
    blocks.push(Block::Text(format!(
        "{}, rated by {}. They are ranked by posterior mean, which holds back an item with few ratings.",
        counted(items.len(), "item"),
        counted(results.raters(), "respondent")
    )));
    let top = format!("Chance of top {}", results.crowd.top);
    let headings = ["Item", "Mean rating", "Estimate (95% interval)", &top, "Ratings", "Suggested by"];
    let table = Table::new(&headings, items.iter().take(ITEMS_SHOWN).map(row).collect());
    blocks.push(Block::Table(if results.earlier_version.is_some() {
        table.folded("Show that ranking")
    } else {
        table
    }));
    blocks
}

/// The items that were suggested most, whether or not they have been approved.
fn suggestions(results: &Results) -> Vec<Block> {
    let members = results.members();
    let items = results.dataset.crowd.items.iter().filter(|item| item.is_listed() && item.state != State::Retired);
    let suggested = items.filter_map(|item| Some((item, members.get(&*item.id)?)));
    let mut suggested: Vec<_> = suggested.filter(|(_, members)| members.respondents() > 1).collect();
    suggested.sort_by_cached_key(|(_, members)| std::cmp::Reverse(members.respondents()));
    let row = |&(item, members): &(&crate::crowd::Item, &Members)| {
        vec![
            Entry::Name(item.text.clone(), String::new()),
            Entry::count(members.respondents()),
            quoted(&members.quotations(QUOTATIONS)),
            Entry::Flag(if item.state == State::Pending { "not reviewed" } else { "" }.into()),
        ]
    };
    if suggested.is_empty() {
        return Vec::new();
    }
    let questions: Vec<_> = results.crowd.open.iter().map(|open| format!("“{}”", open.text.first())).collect();
    let text = format!(
        "These were suggested most in answer to {} Someone who raised several counts towards each. The counts are not weighted.",
        questions.join(" and ")
    );
    let rows = suggested.iter().take(THEMES_SHOWN).map(row).collect();
    vec![Block::Text(text), Block::Table(Table::new(&["Theme", "Suggested by", "Typical answers", ""], rows))]
}

/// Each group of one variable ranks the items by its own ratings.
pub(super) fn compared(results: &Results, everyone: &Group, groups: &[Group]) -> Vec<Block> {
    let by_id = |items: Vec<RankedItem>| items.into_iter().map(|one| (one.item.id, one.estimate)).collect();
    let by_group: Vec<FxHashMap<_, _>> = groups.iter().map(|group| by_id(ranked(results, group))).collect();
    let estimates = |id: &String| -> Vec<Option<&ItemEstimate>> {
        by_group.iter().map(|group| group.get(id).filter(|estimate| estimate.ratings > 0)).collect()
    };
    let is_within = |estimate: &ItemEstimate, places: usize| estimate.rank.is_some_and(|rank| rank <= places);
    let is_notable = |one: &RankedItem| {
        is_within(&one.estimate, ITEMS_COMPARED)
            || estimates(&one.item.id).into_iter().flatten().any(|estimate| is_within(estimate, results.crowd.top))
    };
    let row = |RankedItem { item, estimate }: RankedItem| {
        let estimates = estimates(&item.id);
        let group_mark = |(lane, estimate): (usize, &Option<&ItemEstimate>)| {
            Some(Mark { lane, colour: lane, ..mark(results, (*estimate)?, &groups[lane].level) })
        };
        let place = |estimate: &Option<&ItemEstimate>| match estimate.and_then(|one| one.rank.zip(one.mean)) {
            Some((rank, mean)) => Entry::Number(format!("{rank} ({})", decimal(mean, 2))),
            None => Entry::Number("–".into()),
        };
        let name = Entry::Name(format!("{}. {}", estimate.rank.unwrap_or_default(), item.text), String::new());
        let marks = Entry::Marks(estimates.iter().enumerate().filter_map(group_mark).collect(), ends(results));
        [name, marks].into_iter().chain(estimates.iter().map(place)).collect()
    };
    let rows: Vec<_> = ranked(results, everyone).into_iter().filter(is_notable).map(row).collect();
    if rows.is_empty() {
        return Vec::new();
    }
    let levels = || groups.iter().map(|group| group.level.as_str());
    let headings: Vec<_> = ["Crowd item", "Mean rating"].into_iter().chain(levels()).collect();
    let text = format!(
        "“{}” Each cell has the item's rank in that group, and its mean rating. A group has few ratings of each item, \
         so look at the bars before you trust a difference in rank.",
        results.crowd.text.first()
    );
    let table = Table { legend: levels().map(String::from).collect(), ..Table::new(&headings, rows) };
    vec![Block::Text(text), Block::Table(table.folded_if_long())]
}
