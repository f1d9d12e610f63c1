use crate::banks::{Mix, answers, bank, model, ordinal, play, seeded};
use crate::reference::{batch, distance, integrate, likelihood, prior};
use askfew_engine::{Design, Item, Likelihood, Model, Normal, Rule, ScoringKey};
use proptest::prelude::*;

fn pairs<'a>(model: &'a Model, codes: &[f64]) -> Vec<(&'a Item, f64)> {
    model.items.iter().zip(codes.iter().copied()).collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn gaussian_updates_match_the_batch_formula(seed: u64, rank in 1..9usize) {
        let model = model(seed, 15, rank, Mix::Gaussian);
        let given = pairs(&model, &answers(&model, seed));
        let (mut stepped, mut settled, exact) = (prior(&model), prior(&model), batch(&prior(&model), &given));
        given.iter().for_each(|&(item, code)| stepped.update(item, code));
        settled.settle(&given);
        prop_assert!(distance(&stepped, &exact) < 1e-10 && distance(&settled, &exact) < 1e-10);
    }

    #[test]
    fn an_ordinal_update_matches_integration(seed: u64, rank in 1..4usize) {
        let model = model(seed, 1, rank, Mix::Ordinal);
        let (item, code) = (&model.items[0], answers(&model, seed)[0]);
        let (mut updated, (chance, exact)) = (prior(&model), integrate(&prior(&model), &[(item, code)]));
        let belief = updated.belief(&item.loadings);
        updated.update(item, code);
        prop_assert!(distance(&updated, &exact) < 1e-5, "{updated:?} {exact:?}");
        prop_assert!((item.log_probability(code, belief) - chance.ln()).abs() < 1e-5);
        prop_assert!((item.predict(belief).shares[item.category(code)] - chance).abs() < 1e-6);
    }

    #[test]
    fn many_mixed_answers_settle_near_the_exact_posterior_in_any_order(seed: u64, rank in 1..4usize) {
        let model = model(seed, 8, rank, Mix::Both);
        let mut given = pairs(&model, &answers(&model, seed));
        let (mut forwards, mut backwards, (_, exact)) = (prior(&model), prior(&model), integrate(&prior(&model), &given));
        forwards.settle(&given);
        given.reverse();
        backwards.settle(&given);
        prop_assert!(distance(&forwards, &exact) < 0.02, "{forwards:?} {exact:?}");
        prop_assert!(distance(&forwards, &backwards) < 1e-3);
    }

    #[test]
    fn leaving_out_each_answer_matches_refitting_without_it(seed: u64) {
        let model = model(seed, 10, 3, Mix::Gaussian);
        let given: Vec<_> = answers(&model, seed).into_iter().enumerate().collect();
        let bank = bank(model, Design::default());
        for (left, cavity) in bank.without_each(&[], &given).into_iter().enumerate() {
            let others = bank.posterior(&[], given.iter().copied().filter(|answer| answer.0 != left));
            let Normal { mean, variance } = others.belief(&bank.items()[left].loadings);
            prop_assert!((cavity.mean - mean).abs() < 1e-9 && (cavity.variance - variance).abs() < 1e-9);
        }
    }

    #[test]
    fn any_belief_gives_finite_evidence(mean in -1e4..1e4f64, variance in 0.0..1000.0f64, code in 1..4u8, gap in 1e-6..50.0f64) {
        let (item, belief) = (ordinal(&[1.0], &[-gap, gap]), Normal { mean, variance });
        let (evidence, shares) = (item.evidence(code.into(), belief), item.predict(belief).shares);
        prop_assert!(evidence.slope.abs() <= 1.0 + 1e-9 && (0.0..=1.0 / variance).contains(&evidence.curvature));
        prop_assert!(item.log_probability(code.into(), belief).is_finite() && (shares.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn a_steep_question_is_integrated_as_well_as_a_flat_one() {
    for loading in [0.01, 1.0, 5.0, 20.0] {
        let model = Model::standard(vec![ordinal(&[loading], &[-2.0, 0.5, 3.0])]);
        for code in [1.0, 2.0, 3.0, 4.0] {
            let mut updated = prior(&model);
            updated.update(&model.items[0], code);
            assert!(
                distance(&updated, &integrate(&prior(&model), &[(&model.items[0], code)]).1) < 1e-5,
                "{loading} {code}"
            );
        }
    }
}

#[test]
fn a_thousand_extreme_answers_stay_finite() {
    let mut model = model(3, 1000, 4, Mix::Both);
    model.items.iter_mut().flat_map(|item| &mut item.loadings).for_each(|loading| *loading = loading.abs());
    for (rule, end) in [(Rule::Adaptive, 0), (Rule::Adaptive, 1), (Rule::Fisher, 1)] {
        let codes: Vec<_> = model.items.iter().map(|item| item.codes[end * (item.codes.len() - 1)]).collect();
        let length = if rule == Rule::Fisher { 100 } else { 998 };
        let interview = play(&bank(model.clone(), Design { length, arms: vec![rule], ..Design::default() }), 1, &codes);
        assert_eq!(interview.steps().len(), length + 2);
        assert!(interview.scores().0.iter().all(|score| score.value.abs() < 20.0 && score.se > 1e-3 && score.se < 1.0));
        assert!(interview.predictions().iter().all(|prediction| (prediction.mean + prediction.variance).is_finite()));
    }
}

#[test]
fn a_question_with_no_loading_teaches_nothing() {
    let model = Model::standard(vec![ordinal(&[0.0, 0.0], &[-1.0, 1.0])]);
    let (item, mut posterior) = (&model.items[0], prior(&model));
    posterior.update(item, 3.0);
    assert_eq!(posterior, prior(&model));
    assert!((item.predict(posterior.belief(&item.loadings)).shares[1] - likelihood(item, 2.0, 0.0)).abs() < 1e-12);
}

#[test]
fn a_scale_score_has_the_mean_and_error_of_its_keyed_sum() {
    let model = model(5, 6, 2, Mix::Gaussian);
    let keys = vec![(0, 1.0), (1, -1.0), (4, 1.0), (5, 0.5)];
    let scales = vec![ScoringKey { id: "sum".into(), offset: 3.0, keys: keys.clone() }];
    let design = Design { length: 1, checks: 0, arms: vec![Rule::Fixed], scales, ..Design::default() };
    let score = play(&bank(model.clone(), design), 1, &[2.0; 6]).scores().1[0];

    let posterior = batch(&prior(&model), &[(&model.items[0], 2.0)]);
    let (mut value, mut own, mut shared) = (3.0 + 2.0, 0.0, nalgebra::DVector::zeros(2));
    for &(index, key) in &keys[1..] {
        let (item, loadings) = (&model.items[index], crate::reference::loadings(&model.items[index]));
        let Likelihood::Gaussian { intercept, noise } = item.likelihood else { unreachable!() };
        value += key * item.unscaled(intercept + loadings.dot(&posterior.mean));
        own += (key * item.half_range()).powi(2) * noise;
        shared += loadings * key * item.half_range();
    }
    assert!((score.value - value).abs() < 1e-9);
    assert!((score.se.powi(2) - own - shared.dot(&(&posterior.covariance * &shared))).abs() < 1e-9);
}
