use crate::support::{dataset, respondents, survey, truth};
use askfew_study::record::{Answer, Record};
use askfew_study::report::order::{PairEffect, PositionEffect, position_effects, previous_effects, runs};

fn effects(
    design: &str,
    rows: usize,
    seed: u64,
    plant: fn(usize, &mut Record),
) -> (Vec<PositionEffect>, Option<Vec<PairEffect>>) {
    let truth = truth(10, 2);
    let dataset = dataset(
        &survey(&truth, &format!("[adaptive]\n{design}")),
        Some(&truth),
        &respondents(&truth, rows, seed),
        plant,
    );
    let runs = runs(&dataset);
    let clear = position_effects(&runs, 10, seed).into_iter().filter(|effect| effect.p <= 0.05).collect();
    (clear, previous_effects(&runs, seed).map(|found| found.kept))
}

fn raise(record: &mut Record, place: usize) {
    if let Some(Answer::Code(code)) = &mut record.log[place].answer {
        *code = (*code + 1.0).min(5.0);
    }
}

#[test]
fn planted_effects_are_found() {
    let plant = |row: usize, record: &mut Record| {
        for place in 1..record.log.len() {
            let (previous, question) = (&*record.log[place - 1].question, &*record.log[place].question);
            if (question == "q0" && row % 9 < place) || (previous, question) == ("q7", "q4") {
                raise(record, place);
            }
        }
    };
    let (positions, pairs) = effects("arms = ['adaptive', 'random']\nlength = 10\nchecks = 0", 6000, 1, plant);
    // One point, for those who are not at the top already, is about half a standard deviation.
    assert!(matches!(positions[..], [PositionEffect { question: 0, effect: 0.45..0.75, .. }]), "{positions:?}");
    assert!(
        matches!(pairs.as_deref(), Some([PairEffect { question: 4, previous: 7, unshrunk: 0.3..0.75, .. }])),
        "{pairs:?}"
    );
}

#[test]
fn checks_alone_show_a_position_effect() {
    let plant = |_, record: &mut Record| {
        if let Some(place) = (5..7).find(|&place| record.log[place].question == "q5") {
            raise(record, place);
        }
    };
    let (positions, pairs) = effects("length = 3\nchecks = 4", 3000, 1, plant);
    assert!(
        matches!(positions[..], [PositionEffect { question: 5, effect: 0.3..1.0, places: 3.0, .. }]) && pairs.is_none(),
        "{positions:?}"
    );
}

/// Adaptive order ties a question's position to the answers, which must not pass for an effect.
#[test]
fn none_are_found_where_there_are_none() {
    let (mut positions, mut pairs) = (0, 0);
    for seed in 0..12 {
        let found = effects("arms = ['adaptive', 'random']\nlength = 6\nepsilon = 0.2", 1500, seed, |_, _| {});
        (positions, pairs) = (positions + found.0.len(), pairs + found.1.unwrap().len());
    }
    assert!(positions <= 2 && pairs <= 2, "{positions} {pairs}");
}

#[test]
fn a_few_checks_say_nothing_of_the_whole_interview() {
    let truth = truth(30, 2);
    let survey = survey(&truth, "[adaptive]\nlength = 20\nchecks = 3");
    let dataset = dataset(&survey, Some(&truth), &respondents(&truth, 400, 1), |_, _| {});
    let effects = position_effects(&runs(&dataset), 30, 1);
    assert!(effects.len() > 5 && effects.iter().all(|one| one.effect.abs() < 1.2), "{effects:?}");
}
