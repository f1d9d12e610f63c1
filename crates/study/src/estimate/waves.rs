//! The same toplines in another sample: an earlier wave, or more respondents of this one. The two are independent.

use super::{Group, Request, Topline, Toplines};
use crate::dataset::{Dataset, Wave, form_change};
use crate::error::{Error, Result, listed};
use crate::notice::{Notice, Subject};
use crate::page::counted;

/// Gives each group its toplines in the earlier wave.
pub(super) fn add_earlier(toplines: &mut Toplines, dataset: &Dataset, wave: &Wave, request: &Request) -> Result<()> {
    let earlier = counterparts(toplines, dataset, wave, request)?;
    for (group, earlier) in toplines.groups.iter_mut().zip(earlier) {
        group.earlier = earlier;
    }
    toplines.earlier_name = Some(wave.name.clone());
    Ok(())
}

/// Counts the other sample's respondents in each group's toplines.
pub(super) fn pool(toplines: &mut Toplines, dataset: &Dataset, wave: &Wave, request: &Request) -> Result<()> {
    let others = counterparts(toplines, dataset, wave, request)?;
    for (group, others) in toplines.groups.iter_mut().zip(others) {
        group.toplines.iter_mut().zip(others).for_each(|(own, other)| *own = own.pooled_with(&other));
    }
    let interviews = counted(wave.dataset.cases.len(), "interview");
    let text = format!("The {interviews} in {} count too. Each sample counts by its precision.", wave.name);
    toplines.notes.push(Notice::info(Subject::Study, text));
    Ok(())
}

/// For each group, its toplines in the other sample under the same request, with blank ones for what that lacks.
fn counterparts(
    toplines: &mut Toplines,
    dataset: &Dataset,
    wave: &Wave,
    request: &Request,
) -> Result<Vec<Vec<Topline>>> {
    let in_wave = |cause| Error::InEarlierWave { name: wave.name.clone(), cause: Box::new(cause) };
    let theirs = Toplines::new(&wave.dataset, request).map_err(in_wave)?;
    let places = places(dataset, wave);
    let of_group = |group: &Group| {
        let is_same = |other: &&Group| other.variable == group.variable && other.level == group.level;
        let same_group = theirs.groups.iter().find(is_same);
        let topline = |(index, place): (usize, &Option<usize>)| {
            let mut topline = same_group?.toplines[(*place)?].clone();
            let nets = |dataset: &'_ Dataset, at: usize| Some(dataset.plan.nets(dataset.questions.get(at)?).to_vec());
            if nets(dataset, index) != nets(&wave.dataset, (*place)?) {
                topline.nets.clear();
            }
            Some(topline)
        };
        places.iter().enumerate().map(|place| topline(place).unwrap_or_default()).collect()
    };
    let found = toplines.groups.iter().map(of_group).collect();

    if theirs.weighting != toplines.weighting {
        let how = theirs.weighting.as_deref().unwrap_or("unweighted");
        let text = format!("{} is {how}, and this wave is not, so the two may stand for different people.", wave.name);
        toplines.notes.push(Notice::warning(Subject::Setting("weighting".into()), text));
    }
    // The counts of who reached a check are the present wave's business.
    let is_worth_saying = |note: &Notice| note.subject != Subject::Study;
    let of_wave = |note: Notice| Notice { text: format!("In {}: {}", wave.name, note.text), ..note };
    toplines.notes.extend(theirs.notes.into_iter().filter(is_worth_saying).map(of_wave));

    let questions = dataset.questions.iter().zip(&places);
    let changed =
        questions.filter(|(question, place)| place.is_none() && (question.is_choice() || question.is_numeric()));
    let changed: Vec<_> = changed.map(|(question, _)| &question.id).collect();
    if !changed.is_empty() {
        let text =
            format!("{} lacks these questions, or offered other answers to them: {}.", wave.name, listed(&changed));
        toplines.notes.push(Notice::info(Subject::questions(changed), text));
    }
    Ok(found)
}

/// For each of the dataset's questions and scales, its place among the earlier toplines if it meant the same then.
fn places(dataset: &Dataset, wave: &Wave) -> Vec<Option<usize>> {
    let earlier = &wave.dataset;
    let mut places = Vec::new();
    for now in &dataset.questions {
        let is_same = |then| !wave.unlike.contains(&now.id) && form_change(then, now, &now.formerly).is_none();
        places.push(earlier.questions.iter().position(|then| then.id == now.id && is_same(then)));
    }
    let earlier_scales = &earlier.versions[0].survey.scales;
    for (scale, key) in dataset.versions[0].survey.scales.iter().zip(dataset.scales()) {
        let has_same_questions = key.keys.iter().all(|&(question, _)| places[question].is_some());
        let place = earlier_scales.iter().position(|then| then == scale).filter(|_| has_same_questions);
        places.push(place.map(|place| earlier.questions.len() + place));
    }
    places
}
