use crate::banks::{Mix, answers, bank, finish, model, order, play, seeded};
use crate::reference::{batch, distance, loadings, prior};
use askfew_engine::{
    Bank, Covariate, CovariateValue, Design, Effect, Error, Interview, Model, QuestionSettings, TopicLimit, Via,
    draw_with_chances, inclusion_chances, stream,
};
use nalgebra::DVector;
use proptest::prelude::*;
use serde_json::Value;

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(values) => values.iter_mut().flat_map(numbers).collect(),
        Value::Object(values) => values.values_mut().flat_map(numbers).collect(),
        Value::Number(_) => vec![value],
        _ => Vec::new(),
    }
}

fn with_covariates(seed: u64) -> Model {
    let mut model = model(seed, 6, 2, Mix::Gaussian);
    let shifts = vec![vec![0.5, 0.0], vec![-0.5, 0.25]];
    let effects = [
        Effect::Subgroup { levels: vec!["north".into(), "south".into()], shares: vec![0.5, 0.5], shifts },
        Effect::Regression { centre: 40.0, variance: 100.0, low: 20.0, high: 70.0, slopes: vec![0.01, -0.02] },
        Effect::Answer(model.items.pop().unwrap()),
    ];
    model.covariates = effects.map(|effect| Covariate { id: "c".into(), effect }).into();
    model
}

fn given(texts: [&str; 3]) -> [CovariateValue; 3] {
    texts.map(|text| CovariateValue { text: text.into(), number: text.parse().ok() })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_resumed_interview_goes_on_as_it_would_have(seed: u64, kept in 0..9usize, epsilon in 0.0..0.5f64) {
        let model = model(seed, 14, 3, Mix::Both);
        let mut codes = answers(&model, seed);
        codes[seed as usize % 14] = f64::NAN;
        let bank = bank(model, Design { length: 5, checks: 3, epsilon, ..Design::default() });
        let (whole, mut resumed) = (play(&bank, seed, &codes), Interview::new(bank.clone(), seed, &[]));
        for step in &whole.steps()[..kept] {
            resumed.restore(step.question, step.via).unwrap();
            resumed.respond(step.question, &[codes[step.question]]).unwrap();
        }
        let resumed = finish(resumed, &codes);
        prop_assert_eq!(order(&resumed), order(&whole));
        prop_assert_eq!(resumed.predictions(), whole.predictions());
    }

    #[test]
    fn a_damaged_model_is_refused_or_runs_to_its_end(
        seed: u64, place: prop::sample::Index, odd in prop::sample::select(&[0.0, -1.0, 1e-300, 30.0, 1e6, -1e6, 1e300][..]),
    ) {
        let mut whole = with_covariates(seed);
        whole.items.extend(model(seed, 4, 2, Mix::Ordinal).items);
        let mut json = serde_json::to_value(whole).unwrap();
        **place.get_mut(&mut numbers(&mut json)) = odd.into();
        let model: Model = serde_json::from_value(json).unwrap();
        if let Ok(bank) = Bank::new(model.clone(), Design { length: 5, ..Design::default() }) {
            let interview = finish(Interview::new(bank.into(), seed, &given(["north", "55", "1"])), &answers(&model, seed));
            prop_assert_eq!(interview.steps().len(), 7);
            prop_assert!(interview.predictions().iter().all(|prediction| prediction.mean.is_finite()));
        }
    }

    #[test]
    fn inclusion_chances_fill_the_slots(weights in prop::collection::vec(prop_oneof![Just(0.0), 0.0..1.0f64, 0.0..100.0f64], 1..30), slots in 0..35usize, seed: u64) {
        let (chances, filled) = (inclusion_chances(&weights, slots), slots.min(weights.len()));
        prop_assert!(chances.iter().all(|chance| (0.0..=1.0).contains(chance)));
        prop_assert!((chances.iter().sum::<f64>() - filled as f64).abs() < 1e-9);
        prop_assert_eq!(draw_with_chances(&chances, &mut stream(seed, 0)).len(), filled);
    }
}

#[test]
fn checks_come_as_often_as_their_logged_chances_say_whatever_the_caps() {
    let mut model = model(2, 12, 3, Mix::Ordinal);
    model.items[0].skip_rate = 1.0;
    let questions = (0..12)
        .map(|item| QuestionSettings { topic: (item == 1).then_some(0), ..QuestionSettings::default() })
        .collect();
    let design =
        Design { length: 4, checks: 3, questions, topics: vec![TopicLimit { min: 0, max: 0 }], ..Design::default() };
    let (codes, bank, rounds) = (answers(&model, 2), bank(model, design), 20_000);
    let (mut drawn, mut first, mut logged) = ([0.0; 12], [0.0; 12], [0.0; 12]);
    for seed in 0..rounds {
        for (place, step) in play(&bank, seed, &codes).steps()[4..].iter().enumerate() {
            assert_eq!(step.via, Via::Check);
            drawn[step.question] += 1.0 / rounds as f64;
            first[step.question] += f64::from(place == 0) / rounds as f64;
            logged[step.question] = step.chance.unwrap();
        }
    }
    let open: Vec<_> = (0..12).filter(|&item| logged[item] > 0.0).collect();
    assert!(open.len() == 8 && open.contains(&0) && open.contains(&1));
    for item in open {
        assert!((drawn[item] - logged[item]).abs() < 0.015 && (first[item] - logged[item] / 3.0).abs() < 0.01);
        assert!(logged[item] >= 0.5 * 3.0 / 8.0);
    }
}

#[test]
fn covariates_move_the_prior_and_unknown_ones_widen_it() {
    let model = with_covariates(1);
    let Effect::Answer(free) = &model.covariates[2].effect else { unreachable!() };
    let bank = bank(model.clone(), Design::default());
    let mut shifted = prior(&model);
    shifted.mean += DVector::from(vec![-0.5 + 30.0 * 0.01, 0.25 - 30.0 * 0.02]);
    assert!(
        distance(&bank.posterior(&given(["South", "900", "2"]), [].into_iter()), &batch(&shifted, &[(free, 2.0)]))
            < 1e-12
    );

    let mut widened = prior(&model);
    for (variance, direction) in [(0.5, [0.5, 0.0]), (0.5, [-0.5, 0.25]), (100.0, [0.01, -0.02])] {
        let direction = loadings(&crate::banks::ordinal(&direction, &[]));
        widened.covariance += &direction * direction.transpose() * variance;
    }
    assert!(distance(&bank.posterior(&given(["west", "NaN", "77"]), [].into_iter()), &widened) < 1e-12);
}

#[test]
fn impossible_steps_are_refused() {
    let mut interview = Interview::new(bank(model(1, 5, 2, Mix::Ordinal), Design::default()), 1, &[]);
    assert_eq!(interview.respond(0, &[1.0]), Err(Error::NotWaiting("q0".into())));
    assert_eq!(interview.restore(9, Via::Rule), Err(Error::NoSuchQuestion));
    interview.restore(0, Via::Check).unwrap();
    assert_eq!(interview.restore(0, Via::Check), Err(Error::Repeated("q0".into())));
    assert_eq!(interview.restore(1, Via::Rule), Err(Error::AfterCheck("q1".into())));
    for code in [1.5, 99.0, f64::INFINITY] {
        assert_eq!(interview.respond(0, &[code]), Err(Error::NotOffered("q0".into())));
    }
}
