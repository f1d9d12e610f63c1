//! Moves questions between blocks until every answer that a question depends on is sure to come before it.

use super::condition::Condition;
use super::outline::{Block, Kind, Outline, Question};
use rustc_hash::FxHashMap;

/// Follow-ups are all asked whenever their parent is. A question with more than this many is a gate to a part of
/// the questionnaire. It is asked first, so that the engine can choose among the questions behind it.
const MAX_FOLLOW_UPS: usize = 5;

pub(super) fn place(outline: &mut Outline) {
    for question in &mut outline.questions {
        if question.screen_out_if.is_some() {
            question.block = Block::Before;
        } else if question.is_in_bank() && !question.suits_bank() {
            question.block = Block::After;
        }
    }
    let places: FxHashMap<_, _> = outline.questions.iter().map(|question| question.id.clone()).zip(0..).collect();
    let mut follow_ups = vec![0; outline.questions.len()];
    for question in outline.questions.iter().filter(|question| question.is_in_bank()) {
        let parent =
            question.show_if.iter().flat_map(Condition::questions).filter_map(|id| places.get(id).copied()).max();
        parent.into_iter().for_each(|parent: usize| follow_ups[parent] += 1);
    }
    for (question, _) in outline.questions.iter_mut().zip(follow_ups).filter(|(_, count)| *count > MAX_FOLLOW_UPS) {
        question.block = Block::Before;
    }
    // A question only ever moves forward, so this ends.
    let mut has_moved = true;
    while std::mem::take(&mut has_moved) {
        for place in (0..outline.questions.len()).rev() {
            for (needed, block) in moves_for(&outline.questions, place, &places) {
                outline.questions[needed].block = block;
                has_moved = true;
            }
        }
    }
}

/// The questions that this one needs sooner, each with the block that it must go to.
fn moves_for(questions: &[Question], place: usize, places: &FxHashMap<String, usize>) -> Vec<(usize, Block)> {
    let question = &questions[place];
    let is_pending = |&other: &usize| other != place && questions[other].block != Block::Before;
    let conditions = question.show_if.iter().chain(&question.screen_out_if);
    let tested = conditions.flat_map(Condition::questions).filter_map(|id| places.get(id).copied());
    let tested: Vec<_> = tested.filter(is_pending).collect();
    let piped = piped_ids(question).filter_map(|id| places.get(id).copied()).filter(is_pending);

    // A bank question may test its parent, that one's parent, and so on.
    let parent_of = |child: &usize| {
        let tested =
            questions[*child].show_if.iter().flat_map(Condition::questions).filter_map(|id| places.get(id).copied());
        tested.filter(|&other| other < *child && questions[other].is_in_bank()).max()
    };
    let ancestors: Vec<_> = std::iter::successors(parent_of(&place), parent_of).collect();
    // Words are not estimated, so it does no harm to ask for them only of those who were given the parent.
    let may_wait = matches!(question.kind, Kind::Text | Kind::Info)
        && !question.show_if.as_ref().is_some_and(Condition::holds_unanswered);
    let block_for = |other: usize, is_piped: bool| match (question.block, questions[other].block) {
        (Block::Bank, _) if ancestors.contains(&other) => None,
        (Block::After, Block::After | Block::Always) => None,
        (Block::After, Block::Bank) if may_wait && !is_piped && tested.len() == 1 => None,
        (Block::After, Block::Bank) if questions[other].show_if.is_none() => Some(Block::Always),
        _ => Some(Block::Before),
    };
    let needed = tested.iter().map(|&other| (other, false)).chain(piped.map(|other| (other, true)));
    needed.filter_map(|(other, is_piped)| Some((other, block_for(other, is_piped)?))).collect()
}

/// What stands in braces in a question's wording.
fn piped_ids(question: &Question) -> impl Iterator<Item = &str> {
    let labels = question.options().into_iter().flat_map(|options| &options.scale.labels);
    let texts = [&question.text].into_iter().chain(&question.hint).chain(question.grid.iter().map(|grid| &grid.text));
    texts.chain(labels).flat_map(|text| text.marks())
}
