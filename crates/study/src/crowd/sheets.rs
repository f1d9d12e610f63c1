//! The crowd block's tables.

use super::{Results, Standing};
use crate::cells;
use crate::dataset::Seen;
use crate::error::Result;
use crate::sheet::{Cell, Heading, Sheet};
use askfew_engine::{Bank, Design};
use rustc_hash::FxHashMap;

/// A row for each item in each group. A group is named by its variable and value, both empty for everyone.
pub fn standings_sheet(results: &Results, groups: Vec<([String; 2], Vec<Standing>)>) -> Sheet<'static> {
    let suggestions = results.suggestions();
    let mut rows = Vec::new();
    for ([by, group], standings) in groups {
        for Standing { item, estimate: found } in standings {
            let suggested = by.is_empty().then(|| suggestions.get(&*item.id).copied().unwrap_or(0));
            let about = cells![by.clone(), group.clone(), found.rank, item.id, item.text];
            let figures = cells![found.score, found.top_chance, found.mean, found.se, found.low, found.high];
            let counts = cells![found.ratings, suggested, item.state.name(), item.origin.name()];
            rows.push([&about[..], &figures, &counts].concat());
        }
    }
    let names = "by group rank item text score top_chance mean se low high ratings suggested state origin";
    Sheet::of_rows(&names.split(' ').collect::<Vec<_>>(), rows)
}

/// A row for each open answer, with what came of it.
pub fn submissions_sheet<'a>(results: &Results<'a>) -> Sheet<'a> {
    let ledger = &results.dataset.crowd;
    let current: FxHashMap<_, _> = ledger.items.iter().map(|item| (&item.id, item.current(&ledger.items))).collect();
    let names = ["interview_id", "question", "text", "verdict", "reason", "wording", "item", "item_text", "item_state"];
    Sheet::new(Heading::plain(&names), ledger.submissions.len(), move |row, cells| {
        let one = &ledger.submissions[row];
        let item = one.item.as_ref().and_then(|id| current.get(id).copied());
        cells.extend(cells![&*one.interview, &*one.question, &*one.text, one.verdict.name(), &*one.reason]);
        cells.push(one.wording.as_deref().into());
        cells.extend(cells![item.map(|it| &*it.id), item.map(|it| &*it.text), item.map(|it| it.state.name())]);
    })
}

/// A row for each interview and a column for each item in the model: the rating, or else its expected
/// value. None until `fit` has taken crowd items in.
pub fn predictions_sheet<'a>(results: &'a Results) -> Result<Option<Sheet<'a>>> {
    let (dataset, Some(model)) = (results.dataset, &results.dataset.crowd.model) else { return Ok(None) };
    let place = |id: &String, codes: &[f64]| model.items.iter().position(|item| item.id == *id && item.codes == codes);
    let items: Vec<_> = dataset.crowd.items.iter().map(|item| place(&item.id, &results.crowd.codes)).collect();
    let questions: Vec<_> = dataset.questions.iter().map(|question| place(&question.id, &question.span())).collect();
    if items.iter().all(Option::is_none) {
        return Ok(None);
    }
    let bank = Bank::new(model.clone(), Design::default())?;
    let modelled = dataset.crowd.items.iter().zip(&items).filter(|(_, place)| place.is_some());
    let headings = [Heading::new("interview_id", "The interview's id")];
    let headings = headings.into_iter().chain(modelled.map(|(item, _)| Heading::new(&item.id, &item.text))).collect();
    Ok(Some(Sheet::new(headings, dataset.cases.len(), move |row, cells| {
        let case = &dataset.cases[row];
        let answer = |seen: &Seen| {
            let code = seen.code().filter(|&code| dataset.questions[seen.question as usize].accepts(code));
            Some((questions[seen.question as usize]?, code?))
        };
        let ratings = results.by_case[row].iter().filter_map(|rating| Some((items[rating.item]?, rating.value)));
        let answers: Vec<_> = case.bank_log().filter_map(answer).chain(ratings).collect();
        let (_, predictions) = bank.predict(&dataset.covariates(case, model), &answers);
        cells.push((*case.id).into());
        cells.extend(
            items.iter().flatten().map(|&place| Cell::from((!answers.is_empty()).then(|| predictions[place].mean))),
        );
    })))
}
