//! The crowd block's tables.

use super::{Members, RankedItem, Results, Weighting, current_items};
use crate::cells;
use crate::error::Result;
use crate::estimate::Group;
use crate::sheet::{Cell, Heading, Sheet};

/// A row for each item in each group, on each of these scales. It states the question and its labels, so that it can
/// stand alone in a workbook.
pub fn ranking_sheet(scales: &[Results], groups: &[Group], weighting: Weighting) -> Sheet<'static> {
    let members = scales.first().map(Results::members).unwrap_or_default();
    let mut rows = Vec::new();
    for (results, group) in scales.iter().flat_map(|results| groups.iter().map(move |group| (results, group))) {
        let asked = cells![results.crowd.text.first().to_owned(), results.scale_in_words()];
        for RankedItem { item, estimate: found } in results.ranking(group.weights(results.dataset), weighting) {
            let suggested = group.variable.is_empty().then(|| members.get(&*item.id).map_or(0, Members::respondents));
            let about = cells![group.variable.clone(), group.level.clone(), found.rank, item.id, item.text];
            let figures = cells![found.score, found.top_chance, found.mean, found.se, found.low, found.high];
            let counts = cells![found.ratings, suggested, item.state.name(), item.origin.name()];
            rows.push([&about[..], &figures, &counts, &asked].concat());
        }
    }
    let names =
        "by group rank item text score top_chance mean se low high ratings suggested state origin question labels";
    Sheet::of_rows(&names.split(' ').collect::<Vec<_>>(), rows)
}

/// A row for each open answer, with what came of it.
pub fn submissions_sheet<'a>(results: &Results<'a>) -> Sheet<'a> {
    let ledger = &results.dataset.crowd;
    let current = current_items(&ledger.items);
    let names = "interview_id question text verdict reason wording item item_text item_state items answer_id";
    Sheet::new(Heading::plain(&names.split(' ').collect::<Vec<_>>()), ledger.submissions.len(), move |row, cells| {
        let one = &ledger.submissions[row];
        let items = one.mentions.iter().filter_map(|mention| current.get(&*mention.item).copied());
        let texts: indexmap::IndexSet<_> = items.clone().map(|item| item.text.as_str()).collect();
        let first = items.clone().next();
        cells.extend(cells![&*one.interview, &*one.question, &*one.text, one.verdict.name(), &*one.reason]);
        cells.push(one.wording.as_deref().into());
        cells.extend(cells![first.map(|it| &*it.id), first.map(|it| &*it.text), first.map(|it| it.state.name())]);
        cells.extend(cells![Vec::from_iter(texts).join(" | "), &*one.id]);
    })
}

/// A row for each interview and a column for each item in the model: the rating, or else its expected
/// value. None until `fit` has taken crowd items in.
pub fn predictions_sheet<'a>(results: &'a Results) -> Result<Option<Sheet<'a>>> {
    let dataset = results.dataset;
    let Some(model) = &dataset.crowd.model else { return Ok(None) };
    let place = |id: &String, codes: &[f64]| model.items.iter().position(|item| item.id == *id && item.codes == codes);
    let items: Vec<_> = dataset.crowd.items.iter().map(|item| place(&item.id, &results.crowd.codes)).collect();
    if items.iter().all(Option::is_none) {
        return Ok(None);
    }
    let (bank, questions) = super::factors::as_bank(model, &dataset.versions[0].bank)?;
    let modelled = dataset.crowd.items.iter().zip(&items).filter(|(_, place)| place.is_some());
    let headings = [Heading::new("interview_id", "The interview's id")];
    let headings = headings.into_iter().chain(modelled.map(|(item, _)| Heading::new(&item.id, &item.text))).collect();
    Ok(Some(Sheet::new(headings, dataset.cases.len(), move |row, cells| {
        let case = &dataset.cases[row];
        let mut answers = Vec::new();
        for seen in case.bank_log() {
            let Some(&Some(question)) = questions.get(seen.question as usize) else { continue };
            let is_offered = seen.is_offered_by(&dataset.questions[seen.question as usize]);
            answers.extend(bank.item_answers(question, seen.answer.as_ref().filter(|_| is_offered)));
        }
        answers.extend(results.by_case[row].iter().filter_map(|rating| Some((items[rating.item]?, rating.value))));
        let (_, predictions) = bank.predict(&dataset.covariates(case, model), &answers);
        cells.push((*case.id).into());
        cells.extend(
            items.iter().flatten().map(|&place| Cell::from((!answers.is_empty()).then(|| predictions[place].mean))),
        );
    })))
}
