//! Questions of several items, follow-ups and times, through whole questionnaires.

use crate::banks::seeded;
use askfew_engine::{
    Answer, Bank, Choices, Coding, Condition, Design, Flaw, Flow, Interview, Item, Kind, Likelihood, Model, Outline,
    QuestionLogic, QuestionSettings, Questionnaire, Reply, Status, Stream, Value, Via, check_chances, stream,
};
use proptest::prelude::*;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use std::sync::Arc;

const CODES: [f64; 3] = [1.0, 2.0, 3.0];

fn yes_no(loading: f64, cutpoint: f64) -> Item {
    Item::new("item", vec![0.0, 1.0], vec![loading], Likelihood::Ordinal { cutpoints: vec![cutpoint] })
}

fn three_points(loading: f64) -> Item {
    Item::new("item", CODES.into(), vec![loading], Likelihood::Ordinal { cutpoints: vec![-0.7, 0.7] })
}

fn coded(coding: Coding) -> QuestionSettings {
    QuestionSettings { coding, ..QuestionSettings::default() }
}

/// The mean of `of(factor)` under a standard normal prior.
fn integrate(of: impl Fn(f64) -> f64) -> f64 {
    let grid = (-800..=800).map(|step| f64::from(step) / 100.0);
    grid.map(|x| of(x) * (-0.5 * x * x).exp() / (100.0 * std::f64::consts::TAU.sqrt())).sum()
}

#[test]
fn an_unordered_choice_matches_integration_of_its_chain() {
    let link = |link, loading, cutpoint| Item { link: Some(link), ..yes_no(loading, cutpoint) };
    let model = Model::standard(vec![link(1, 1.5, 0.3), link(2, 9.0, 0.0), link(0, -1.2, 0.1)]);
    let bank =
        Bank::new(model, Design { questions: vec![coded(Coding::Choice(CODES.into()))], ..Design::default() }).unwrap();
    let yes = |loading: f64, cutpoint: f64, x: f64| 1.0 / (1.0 + (cutpoint - loading * x).exp());
    let chance = |option: usize, x: f64| {
        let (first, second) = (yes(-1.2, 0.1, x), yes(1.5, 0.3, x));
        [(1.0 - first) * second, (1.0 - first) * (1.0 - second), first][option]
    };
    let shares = bank.coding(0).predict(&bank.predict(&[], &[]).1).shares;
    assert!((shares.iter().sum::<f64>() - 1.0).abs() < 1e-12);
    for (option, share) in shares.iter().enumerate() {
        let exact = integrate(|x| chance(option, x));
        assert!((share - exact).abs() < 0.005, "{share} for {exact}");
        let one_hot = (0..3).map(|item| (item, f64::from(item == option)));
        let mean = integrate(|x| x * chance(option, x)) / exact;
        assert!((bank.posterior(&[], one_hot).mean[0] - mean).abs() < 0.01);
    }
}

#[test]
fn a_question_is_chosen_for_what_it_tells_per_second() {
    let first_pick = |seconds_of_list: f64| {
        let mut items = vec![yes_no(2.0, 0.0); 6];
        items.extend(vec![three_points(1.0); 8]);
        let list =
            QuestionSettings { seconds: seconds_of_list, ..coded(Coding::Boxes((1..=6).map(f64::from).collect())) };
        let questions = [vec![list], vec![QuestionSettings::default(); 8]].concat();
        let bank = Bank::new(Model::standard(items), Design { questions, ..Design::default() }).unwrap();
        Interview::new(bank.into(), 1, &[]).next_page()[0].question
    };
    assert_eq!(first_pick(1.0), 0);
    assert_ne!(first_pick(6.0), 0);
}

/// Twelve bank questions of every kind, some in a grid and some following others, after one fixed question.
fn questionnaire(random: &mut Stream) -> Arc<Questionnaire> {
    let logic = |id: String, kind, show_if| QuestionLogic {
        id,
        kind,
        required: false,
        dont_know: false,
        opt_outs: 0,
        same_screen: false,
        grid: None,
        show_if,
        screen_out_if: None,
    };
    let is_one = |id: String| Condition { question: Some(id), is: vec![Value::Number(1.0)], ..Condition::default() };
    let mut outline = Outline { back: true, ..Outline::default() };
    outline.before.push(logic("first".into(), Kind::Ordinal(Choices::of(CODES.into())), None));
    let mut items = Vec::new();
    let mut questions = Vec::new();
    for index in 0..12 {
        let choices = Choices { shuffle: random.random(), anchored: vec![3.0], ..Choices::of(CODES.into()) };
        let kind = [Kind::Ordinal, Kind::Nominal, Kind::Multiple, Kind::Ranking][index % 4](choices);
        let parent = (index > 0 && random.random_bool(0.3)).then(|| random.random_range(0..index));
        let on_fixed = random.random_bool(0.2).then(|| "first".into());
        for _ in 0..kind.coding().width() {
            let loading = random.random_range(-2.0..2.0);
            items.push(if matches!(index % 4, 1 | 2) { yes_no(loading, 0.2) } else { three_points(loading) });
        }
        questions.push(QuestionSettings {
            parent,
            always: parent.is_none() && random.random_bool(0.15),
            grid: (index % 4 == 0).then_some(0),
            seconds: random.random_range(2.0..9.0),
            ..coded(kind.coding())
        });
        outline.bank.push(logic(
            format!("q{index}"),
            kind,
            parent.map(|parent| format!("q{parent}")).or(on_fixed).map(is_one),
        ));
    }
    let design = Design {
        length: random.random_range(0..6),
        checks: random.random_range(0..5),
        page_size: random.random_range(1..3),
        seconds: if random.random() { 40.0 } else { 0.0 },
        questions,
        ..Design::default()
    };
    Questionnaire::new(outline, Bank::new(Model::standard(items), design).unwrap().into()).unwrap().into()
}

fn any_reply(kind: &Kind, random: &mut Stream) -> Reply {
    let mut codes = CODES.to_vec();
    codes.shuffle(random);
    match kind {
        _ if random.random_bool(0.1) => Reply::skipped(),
        Kind::Multiple(_) => Reply::answered(Answer::Codes(codes[..random.random_range(0..3)].into())),
        Kind::Ranking(_) => Reply::answered(Answer::Codes(codes.into())),
        _ => Reply::answered(Answer::Code(*[1.0, 1.0, 2.0, 3.0].choose(random).unwrap())),
    }
}

/// Replies to the page, and checks that each of its questions applies.
fn reply_to_page(flow: &mut Flow, questionnaire: &Questionnaire, random: &mut Stream) {
    for (place, entry) in flow.page().to_vec().iter().enumerate() {
        let question = questionnaire.question_of(entry).unwrap();
        assert!(questionnaire.applies(question, &flow.respondent()));
        assert!(entry.order.as_ref().is_none_or(|order| order[2] == 3.0));
        flow.respond(place, any_reply(&questionnaire.questions()[question].kind, random), Some(5)).unwrap();
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn nobody_is_misrouted_whatever_they_do(seed: u32) {
        let mut random = stream(seed.into(), 9);
        let questionnaire = questionnaire(&mut random);
        let mut flow = Flow::new(questionnaire.clone(), seed, Vec::new(), None).unwrap();
        while !flow.state().finished {
            let before = flow.state().clone();
            match random.random_range(0..8) {
                0 | 1 if flow.can_go_back() => {
                    flow.back().unwrap();
                    prop_assert_eq!(&flow.state().log, &before.log);
                }
                2 => {
                    let resumed = Flow::new(questionnaire.clone(), seed, Vec::new(), Some(before)).unwrap();
                    prop_assert_eq!((resumed.page(), resumed.state()), (flow.page(), flow.state()));
                    flow = resumed;
                }
                _ => reply_to_page(&mut flow, &questionnaire, &mut random),
            }
            let state = flow.state();
            prop_assert_eq!(questionnaire.check_log(&state.log), Ok(()));
            prop_assert_eq!(questionnaire.flaw(&state.log, &flow.respondent(), state.finished), None);
        }

        let log = &flow.state().log;
        let bank = questionnaire.bank();
        let root = |place: usize| bank.root_of(questionnaire.question_of(&log[place]).unwrap());
        for place in (0..log.len()).filter(|&place| log[place].via == Via::FollowUp) {
            prop_assert_eq!(root(place), root(place - 1));
        }
        if let Some(last) = log.iter().rposition(|entry| matches!(entry.via, Via::Check | Via::FollowUp)) {
            let cut = &log[..last];
            prop_assert_eq!(questionnaire.flaw(cut, &flow.respondent(), true), Some(Flaw::Incomplete));
        }
        prop_assert_eq!(questionnaire.flaw(&[], &flow.respondent(), true), Some(Flaw::Incomplete));
    }
}

#[test]
fn a_check_with_no_adaptive_question_before_it_is_a_flaw() {
    let found = (0..200).filter_map(|seed| {
        let mut random = stream(seed, 9);
        let questionnaire = questionnaire(&mut random);
        let mut flow = Flow::new(questionnaire.clone(), 1, Vec::new(), None).unwrap();
        while !flow.state().finished {
            reply_to_page(&mut flow, &questionnaire, &mut random);
        }
        let mut log = flow.state().log.clone();
        let has = |test: fn(Via) -> bool| log.iter().any(|entry| test(entry.via));
        let is_mixed = has(Via::is_adaptive) && has(|via| via == Via::Check);
        log.retain(|entry| entry.status != Status::Shown && !entry.via.is_adaptive() && entry.via != Via::FollowUp);
        is_mixed.then(|| questionnaire.flaw(&log, &flow.respondent(), false))
    });
    let found: Vec<_> = found.collect();
    assert!(found.len() > 50 && found.iter().all(|flaw| *flaw == Some(Flaw::EarlyCheck)));
}

#[test]
fn a_length_in_seconds_leaves_room_for_the_checks() {
    let questions =
        (0..20).map(|index| QuestionSettings { seconds: f64::from(3 + index % 5), ..QuestionSettings::default() });
    let design = Design { length: 20, checks: 2, seconds: 45.0, questions: questions.collect(), ..Design::default() };
    let model = Model::standard((0..20).map(|index| three_points(0.5 + 0.1 * f64::from(index))).collect());
    let bank = Arc::new(Bank::new(model, design).unwrap());
    let interview = crate::banks::play(&bank, 1, &[2.0; 20]);
    let adaptive = interview.steps().iter().filter(|step| step.via.is_adaptive());
    let seconds: f64 = adaptive.map(|step| bank.design().questions[step.question].seconds).sum();
    assert!((31.0..=35.0).contains(&seconds), "{seconds}");
}

#[test]
fn a_follow_up_has_its_parents_chance_of_being_checked() {
    let mut questions = vec![QuestionSettings::default(); 5];
    questions[3].parent = Some(1);
    let model = Model::standard((0..5).map(|index| three_points(f64::from(index))).collect());
    let bank = Arc::new(Bank::new(model, Design { length: 0, checks: 2, questions, ..Design::default() }).unwrap());
    let chances = check_chances(&bank, &bank.predict(&[], &[]).1, &[true; 5], 2);
    let mut shown = [0.0; 5];
    for seed in 0..4000 {
        crate::banks::play(&bank, seed, &[2.0; 5]).steps().iter().for_each(|step| shown[step.question] += 1.0 / 4000.0);
    }
    assert_eq!(chances[3], chances[1]);
    assert!(shown.iter().zip(&chances).all(|(share, chance)| (share - chance).abs() < 0.03), "{shown:?} {chances:?}");
}
