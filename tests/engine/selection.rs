use crate::banks::{Mix, answers, bank, model, order, ordinal, play, seeded};
use crate::reference::{batch, forecast, likelihood, loadings, prior};
use askfew_engine::{
    Design, Item, Likelihood, Model, Posterior, QuestionSettings, Rule, ScoringKey, Target, TopicLimit, Via,
};
use nalgebra::{DMatrix, DVector};
use proptest::prelude::*;

fn design(rule: Rule, length: usize) -> Design {
    Design { length, checks: 0, arms: vec![rule], ..Design::default() }
}

fn forecast_under(item: &Item, posterior: &Posterior) -> [f64; 3] {
    let v = loadings(item);
    forecast(item, v.dot(&posterior.mean), v.dot(&(&posterior.covariance * &v)))
}

fn narrowed(item: &Item, posterior: &Posterior) -> DMatrix<f64> {
    let direction = &posterior.covariance * loadings(item);
    &posterior.covariance - &direction * direction.transpose() * forecast_under(item, posterior)[2]
}

/// What the rule hopes to gain from `candidate`, straight from its definition.
fn gain(rule: Rule, model: &Model, design: &Design, given: &[(usize, f64)], candidate: usize) -> f64 {
    let mut posterior = prior(model);
    given.iter().for_each(|&(item, code)| posterior.update(&model.items[item], code));
    let (item, before) = (&model.items[candidate], &posterior.covariance);
    let after = narrowed(item, &posterior);
    let gain = match rule {
        Rule::AOptimal => before.trace() - after.trace(),
        Rule::DOptimal => 1.0 - after.determinant() / before.determinant(),
        Rule::EOptimal => before.symmetric_eigenvalues().max() - after.symmetric_eigenvalues().max(),
        Rule::Fisher => {
            let at = |item: &Item| loadings(item).dot(&posterior.mean);
            let mut precision = prior(model).covariance.try_inverse().unwrap();
            for (item, code) in given.iter().map(|&(item, code)| (&model.items[item], code)) {
                let log = |shift: f64| likelihood(item, code, at(item) + shift).ln();
                precision +=
                    loadings(item) * loadings(item).transpose() * (2.0 * log(0.0) - log(1e-4) - log(-1e-4)) / 1e-8;
            }
            let more = &precision + loadings(item) * loadings(item).transpose() * forecast(item, at(item), 0.0)[2];
            precision.try_inverse().unwrap().trace() - more.try_inverse().unwrap().trace()
        }
        _ => {
            let others =
                (0..model.items.len()).filter(|&other| other != candidate && given.iter().all(|one| one.0 != other));
            let fall = |other: usize| {
                let (v, slope) = (loadings(&model.items[other]), forecast_under(&model.items[other], &posterior)[1]);
                design.questions[other].importance * slope * slope * v.dot(&((before - &after) * &v))
            };
            design.questions[candidate].importance * forecast_under(item, &posterior)[0] + others.map(fall).sum::<f64>()
        }
    };
    gain * (1.0 - item.skip_rate)
}

/// The exact variance of keyed sums of a Gaussian bank's unanswered questions, each on [-1, 1], added up.
fn exact_error(model: &Model, asked: &[usize], sums: &[Vec<(usize, f64)>]) -> f64 {
    let given: Vec<_> = asked.iter().map(|&item| (&model.items[item], 1.0)).collect();
    let covariance = batch(&prior(model), &given).covariance;
    let variance = |keys: &Vec<(usize, f64)>| {
        let reach: f64 = keys.iter().map(|&(item, key)| (key * model.items[item].half_range()).abs()).sum();
        let (mut shared, mut own) = (DVector::zeros(model.rank()), 0.0);
        for (item, key) in keys.iter().filter(|key| !asked.contains(&key.0)).map(|key| (&model.items[key.0], key.1)) {
            let Likelihood::Gaussian { noise, .. } = item.likelihood else { unreachable!() };
            shared += loadings(item) * key * item.half_range() / reach;
            own += noise * (key * item.half_range() / reach).powi(2);
        }
        own + shared.dot(&(&covariance * &shared))
    };
    sums.iter().map(variance).sum()
}

fn assert_greedy(model: &Model, picks: &[usize], sums: &[Vec<(usize, f64)>]) {
    for (turn, &pick) in picks.iter().enumerate() {
        let after = |item: usize| exact_error(model, &[&picks[..turn], &[item]].concat(), sums);
        let best =
            (0..model.items.len()).filter(|item| !picks[..turn].contains(item)).map(after).fold(f64::MAX, f64::min);
        assert!(after(pick) < best + 1e-10, "turn {turn}");
    }
}

fn singly(count: usize) -> Vec<Vec<(usize, f64)>> {
    (0..count).map(|item| vec![(item, 1.0)]).collect()
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn each_rule_picks_what_its_definition_does(seed: u64, rank in 1..7usize) {
        let mut model = model(seed, 12, rank, Mix::Both);
        model.items[seed as usize % 12].skip_rate = 0.4;
        let (codes, importance) = (answers(&model, seed), |item: usize| [1.0, 3.0, 0.0][item % 3]);
        for rule in [Rule::Adaptive, Rule::AOptimal, Rule::DOptimal, Rule::EOptimal, Rule::Fisher] {
            let questions = (0..12).map(|item| QuestionSettings { importance: importance(item), ..QuestionSettings::default() }).collect();
            let (design, mut given) = (Design { questions, ..design(rule, 6) }, Vec::new());
            for pick in order(&play(&bank(model.clone(), design.clone()), seed, &codes)) {
                let open = (0..12).filter(|&item| given.iter().all(|one: &(usize, f64)| one.0 != item));
                let best = open.map(|item| gain(rule, &model, &design, &given, item)).fold(0.0, f64::max);
                prop_assert!(gain(rule, &model, &design, &given, pick) > best * 0.999 - 1e-5, "{rule:?} after {given:?}");
                given.push((pick, codes[pick]));
            }
        }
    }

    #[test]
    fn on_a_gaussian_bank_the_default_rule_minimises_the_exact_error(seed: u64, page_size in 1..4usize) {
        let model = model(seed, 10, 3, Mix::Gaussian);
        let bank = bank(model.clone(), Design { page_size, ..design(Rule::Adaptive, 6) });
        assert_greedy(&model, &order(&play(&bank, seed, &answers(&model, seed))), &singly(10));
    }

    #[test]
    fn scales_can_be_the_target(seed: u64) {
        let (model, sums) = (model(seed, 10, 3, Mix::Gaussian), [vec![(0, 1.0), (3, -1.0), (4, 1.0)], vec![(4, 1.0), (7, 2.0)]]);
        let scales = sums.iter().map(|keys| ScoringKey { id: "s".into(), offset: 0.0, keys: keys.clone() }).collect();
        let bank = bank(model.clone(), Design { scales, target: Target::Scales, ..design(Rule::Adaptive, 4) });
        assert_greedy(&model, &order(&play(&bank, seed, &answers(&model, seed))), &sums);
    }

    #[test]
    fn an_interview_stops_once_the_error_is_low_enough(seed: u64, share in 0.2..1.1f64, min_length in 0..4usize) {
        let model = model(seed, 12, 2, Mix::Gaussian);
        let error = |asked: &[usize]| exact_error(&model, asked, &singly(12)) / 12.0;
        let stop_at = share * error(&[]);
        let bank = bank(model.clone(), Design { stop_at, min_length, checks: 2, ..design(Rule::Adaptive, 7) });
        let asked = order(&play(&bank, seed, &answers(&model, seed)));
        let due = (min_length..7).find(|&length| length > asked.len() || error(&asked[..length]) <= stop_at).unwrap_or(7);
        prop_assert_eq!(asked.len(), due + 2);
    }

    #[test]
    fn an_interview_stops_once_each_scale_is_known_well_enough(seed: u64, share in 0.05..0.95f64) {
        let model = model(seed, 12, 2, Mix::Gaussian);
        let key = |items: std::ops::Range<usize>| ScoringKey { id: "s".into(), offset: 0.0, keys: items.map(|item| (item, 0.5)).collect() };
        let design = Design { scales: vec![key(0..6), key(6..12)], target: Target::Scales, min_length: 0, ..design(Rule::Adaptive, 12) };
        let played = |design: Design| play(&bank(model.clone(), design), seed, &answers(&model, seed));
        let errors = |design: Design| played(design).scores().1.iter().map(|score| score.se).collect::<Vec<_>>();
        let stops: Vec<f64> = errors(Design { length: 0, ..design.clone() }).iter().map(|se| share * se).collect();
        let design = Design { stop_at_se: stops.clone(), ..design };
        let length = played(design.clone()).steps().len();
        let meets = |length| errors(Design { length, ..design.clone() }).iter().zip(&stops).all(|(se, stop)| se <= stop);
        prop_assert!(meets(length) && !meets(length - 1));
    }

    #[test]
    fn topics_keep_to_their_limits(seed: u64, page_size in 1..4usize, epsilon in 0.0..1.0f64) {
        let model = model(seed, 15, 3, Mix::Both);
        let questions = (0..15).map(|item| QuestionSettings { topic: Some(item % 3), always: item == 2, ..QuestionSettings::default() }).collect();
        let topics = vec![TopicLimit { min: 3, max: 5 }, TopicLimit { min: 0, max: 1 }, TopicLimit { min: 2, max: 2 }];
        let design = Design { questions, topics, page_size, epsilon, stop_at: 9.0, ..design(Rule::Adaptive, 6) };
        let asked = order(&play(&bank(model.clone(), design), seed, &answers(&model, seed)));
        let count = |topic: usize| asked.iter().filter(|&item| item % 3 == topic).count();
        prop_assert!(asked[0] == 2 && count(0) >= 3 && count(1) <= 1 && count(2) == 2, "{asked:?}");
    }
}

/// Two near copies on the first factor, and a weaker question on the second.
fn twins() -> Model {
    let items =
        [[3.0, 0.0], [2.9, 0.0], [0.0, 2.0], [1.0, 0.0], [0.0, 1.0]].map(|loadings| ordinal(&loadings, &[-1.0, 1.0]));
    Model::standard(items.into())
}

#[test]
fn a_page_does_not_ask_one_thing_twice() {
    let bank = bank(twins(), Design { page_size: 2, ..design(Rule::Adaptive, 2) });
    assert_eq!(order(&play(&bank, 1, &[2.0; 5])), [0, 2]);
}

#[test]
fn after_a_skip_the_next_best_on_that_factor_is_asked_unless_the_order_is_kept() {
    let codes = [f64::NAN, 2.0, 2.0, 2.0, 2.0];
    assert_eq!(order(&play(&bank(twins(), design(Rule::Adaptive, 2)), 1, &codes)), [0, 1]);
    assert_eq!(
        order(&play(&bank(twins(), Design { same_order: true, ..design(Rule::Adaptive, 2) }), 1, &codes)),
        [0, 2]
    );
}

#[test]
fn a_question_that_is_always_asked_informs_the_next_choice() {
    let questions = (0..5).map(|item| QuestionSettings { always: item == 1, ..QuestionSettings::default() }).collect();
    let interview = play(&bank(twins(), Design { questions, ..design(Rule::Adaptive, 1) }), 1, &[3.0; 5]);
    assert_eq!(order(&interview), [1, 2]);
    assert!(interview.predictions()[0].mean > 2.5);
}

#[test]
fn arms_and_epsilon_come_as_often_as_they_should() {
    let arms = vec![Rule::Adaptive, Rule::Random, Rule::Fixed];
    let bank = bank(twins(), Design { arms: arms.clone(), epsilon: 0.25, ..design(Rule::Adaptive, 1) });
    let interviews: Vec<_> = (0..6000).map(|seed| play(&bank, seed, &[2.0; 5])).collect();
    for (arm, expected) in arms.into_iter().zip([0.25, 1.0, 0.25]) {
        let firsts: Vec<_> = interviews.iter().filter(|one| one.arm() == arm).map(|one| one.steps()[0]).collect();
        let share = |test: &dyn Fn(&&askfew_engine::Step) -> bool| {
            firsts.iter().filter(test).count() as f64 / firsts.len() as f64
        };
        assert!(firsts.len().abs_diff(2000) < 130);
        assert!((share(&|step| step.via == Via::Random) - expected).abs() < 0.035);
        assert!((share(&|step| step.question == 4) - expected / 5.0).abs() < 0.03);
    }
}
