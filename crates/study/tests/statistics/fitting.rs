use crate::support::{blank, dataset, fitted, given, mean, pushed, respondents, survey, truth, whole_error};
use askfew_engine::{Effect, Item, Likelihood, Model};
use askfew_study::fit::{Options, fit};

fn offsets(item: &Item) -> Vec<f64> {
    match &item.likelihood {
        Likelihood::Ordinal { cutpoints } => cutpoints.clone(),
        Likelihood::Gaussian { intercept, noise } => vec![*intercept, noise.sqrt()],
    }
}

/// Root mean square errors of the covariances of `η`, which no rotation changes, and of the other parameters.
fn errors(found: &Model, truth: &Model) -> (f64, f64) {
    let shared = |model: &Model, a: usize, b: usize| -> f64 {
        model.items[a].loadings.iter().zip(&model.items[b].loadings).map(|(a, b)| a * b).sum()
    };
    let pairs = (0..truth.items.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    let offsets = found.items.iter().flat_map(offsets).zip(truth.items.iter().flat_map(offsets));
    (
        mean(pairs.map(|(a, b)| (shared(found, a, b) - shared(truth, a, b)).powi(2))).sqrt(),
        mean(offsets.map(|(a, b)| (a - b).powi(2))).sqrt(),
    )
}

#[test]
fn it_recovers_an_ordinal_model_and_its_rank() {
    let truth = truth(18, 3);
    let found = fitted(&survey(&truth, ""), &respondents(&truth, 5000, 1));
    let (shared, cutpoints) = errors(&found, &truth);
    assert_eq!(found.rank(), 3);
    assert!(shared < 0.13 && cutpoints < 0.07, "{shared} {cutpoints}");
}

#[test]
fn it_recovers_a_mixed_model_from_a_table_with_blanks() {
    let mut truth = truth(12, 2);
    let mut survey = survey(&truth, "[model]\nrank = 2");
    for (item, question) in truth.items.iter_mut().zip(&mut survey.bank).step_by(3) {
        item.loadings.iter_mut().for_each(|loading| *loading *= 0.1);
        (item.codes, item.continuous) = (vec![0.0, 100.0], true);
        item.likelihood = Likelihood::Gaussian { intercept: 0.1, noise: 0.04 };
        question.kind = askfew_engine::Kind::Number(askfew_engine::Bounds::between(0.0, 100.0));
    }
    let mut sample = respondents(&truth, 6000, 1);
    blank(&mut sample, 0.3);
    let found = fitted(&survey, &sample);
    let (shared, rest) = errors(&found, &truth);
    assert!(shared < 0.12 && rest < 0.07, "{shared} {rest}");
    assert!(
        found
            .items
            .iter()
            .step_by(3)
            .all(|item| (offsets(item)[0] - 0.1).abs() < 0.02 && (offsets(item)[1] - 0.2).abs() < 0.02)
    );
}

#[test]
fn it_recovers_a_model_from_adaptive_interviews_that_a_wrong_one_led() {
    let truth = truth(18, 2);
    let (survey, mut stale) = (survey(&truth, "[adaptive]\nlength = 5\n[model]\nrank = 2"), truth.clone());
    for (index, item) in stale.items.iter_mut().enumerate() {
        item.loadings.iter_mut().for_each(|loading| *loading *= [0.6, 1.4, 1.0][index % 3]);
        let Likelihood::Ordinal { cutpoints } = &mut item.likelihood else { unreachable!() };
        cutpoints.iter_mut().for_each(|cutpoint| *cutpoint += [0.7, -0.7][index % 2]);
    }
    let sample = dataset(&survey, Some(&stale), &respondents(&truth, 12_000, 2), |_, _| {}).sample();
    let refit = fit(&survey, &sample, Options { collected_with: Some(&stale), ..Options::default() }).unwrap();
    let (shared, cutpoints) = errors(&refit.model, &truth);
    assert!(
        refit.converged && shared < 0.25 && cutpoints < 0.1,
        "{shared} {cutpoints} from {:?}",
        errors(&stale, &truth)
    );

    let paper = crate::support::survey(&truth, "preset = 'paper'");
    let refusal = fit(&paper, &sample, Options { collected_with: Some(&stale), ..Options::default() }).unwrap_err();
    assert!(refusal.to_string().contains("adaptively collected"));
}

#[test]
fn a_refit_finds_far_more_factors_than_the_previous_model_had() {
    let previous = truth(60, 1);
    let truth = truth(60, 12);
    let options = Options { collected_with: Some(&previous), ..Options::default() };
    let rank = fit(&survey(&truth, ""), &respondents(&truth, 1000, 1), options).unwrap().model.rank();
    assert!((12..=14).contains(&rank), "{rank}");
}

#[test]
fn awkward_columns_and_rows_leave_the_rest_alone() {
    let truth = truth(10, 2);
    let (survey, mut sample) = (survey(&truth, ""), respondents(&truth, 1500, 3));
    for (index, row) in sample.answers.chunks_mut(10).enumerate() {
        // An unused middle category, a constant, a column of blanks, and an exact copy.
        (row[0], row[1], row[2], row[9]) = (if row[0] == 3.0 { 4.0 } else { row[0] }, 2.0, f64::NAN, row[4]);
        row.iter_mut().filter(|_| index % 10 == 0).for_each(|answer| *answer = f64::NAN);
    }
    let found = fit(&survey, &sample, Options::default()).unwrap();
    assert!(found.converged && found.rows == 1350);
    assert_eq!(found.uninformative, ["q1", "q2"]);
    let shares = |model: &Model, item: usize| {
        let item = &model.items[item];
        item.predict(askfew_engine::Normal { mean: 0.0, variance: item.loadings.iter().map(|v| v * v).sum() }).shares
    };
    assert!(shares(&found.model, 0)[2] < 0.005 && shares(&found.model, 1)[1] > 0.99);
    for (item, category) in [(0, 4), (0, 0), (5, 1), (7, 3)] {
        assert!((shares(&found.model, item)[category] - shares(&truth, item)[category]).abs() < 0.04);
    }
}

#[test]
fn a_tiny_pilot_is_refused() {
    let truth = truth(6, 1);
    let refusal = fit(&survey(&truth, ""), &respondents(&truth, 12, 1), Options::default()).unwrap_err();
    assert!(refusal.to_string().contains("too small"));
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let truth = truth(12, 2);
    let sample = respondents(&truth, 1500, 1);
    for method in ["marginal", "softimpute", "frobenius"] {
        let survey = survey(&truth, &format!("[model]\nmethod = '{method}'"));
        let on = |threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| fitted(&survey, &sample))
        };
        assert_eq!(on(1), on(3));
    }
}

#[test]
fn every_method_predicts_nearly_as_well_as_the_truth() {
    let truth = truth(20, 3);
    let (mut pilot, later) = (respondents(&truth, 1000, 1), respondents(&truth, 500, 2));
    blank(&mut pilot, 0.1);
    for (method, allowed) in [("marginal", 1.02), ("softimpute", 1.15), ("frobenius", 1.15)] {
        let survey = survey(&truth, &format!("[model]\nmethod = '{method}'"));
        let ratio = whole_error(&survey, &fitted(&survey, &pilot), &later, 6) / whole_error(&survey, &truth, &later, 6);
        assert!(ratio < allowed, "{method}: {ratio}");
    }
}

#[test]
fn a_covariate_helps_in_each_of_its_three_uses_and_noise_is_shrunk_away() {
    let truth = truth(10, 1);
    let sample = |seed| {
        let mut sample = pushed(&truth, 1500, seed, |row, item| truth.items[item].loadings[0] * (row % 3) as f64);
        sample.covariates = (0..1500).map(|row| vec![given(row % 3), given(row % 7)]).collect();
        sample
    };
    let (pilot, later) = (sample(1), sample(2));
    let plain = survey(&truth, "");
    let before = whole_error(&plain, &fitted(&plain, &pilot), &later, 0);
    for usage in ["subgroup", "regression", "answer"] {
        let covariates = format!("[[covariate]]\nid = 'a'\nuse = '{usage}'\n[[covariate]]\nid = 'b'\nuse = 'subgroup'");
        let survey = survey(&truth, &format!("url_parameters = ['a', 'b']\n{covariates}"));
        let model = fitted(&survey, &pilot);
        assert!(whole_error(&survey, &model, &later, 0) < 0.85 * before, "{usage}");
        let noise = &model.covariates.iter().find(|covariate| covariate.id == "b").unwrap().effect;
        assert!(
            matches!(noise, Effect::Subgroup { shifts, .. } if shifts.iter().flatten().all(|shift| shift.abs() < 0.08))
        );
    }
}

#[test]
fn questions_that_were_hardly_asked_do_not_cost_the_others_their_factors() {
    let truth = truth(120, 4);
    let mut sample = respondents(&truth, 500, 1);
    let is_rare = |place: usize| place % 120 >= 24 && place / 120 != place % 120;
    sample.answers.iter_mut().enumerate().filter(|(place, _)| is_rare(*place)).for_each(|(_, code)| *code = f64::NAN);
    assert!((4..=6).contains(&fitted(&survey(&truth, ""), &sample).rank()));
}

#[test]
fn a_refit_tells_a_skip_from_a_question_that_was_never_asked() {
    let truth = truth(16, 2);
    let survey = survey(&truth, "[adaptive]\nlength = 3\n[model]\nrank = 2");
    let mut people = respondents(&truth, 3000, 1);
    people.answers.iter_mut().skip(5).step_by(16 * 3).for_each(|answer| *answer = f64::NAN);
    let field = dataset(&survey, Some(&truth), &people, |_, _| {});
    for pilot_rows in [0, 300] {
        let mut sample = people.select(&(0..pilot_rows).collect::<Vec<_>>());
        sample.append(field.sample());
        let options = Options { collected_with: Some(&truth), field: Some(&field), ..Options::default() };
        for (index, item) in fit(&survey, &sample, options).unwrap().model.items.iter().enumerate() {
            assert!((item.skip_rate - if index == 5 { 0.33 } else { 0.0 }).abs() < 0.06, "{item:?}");
        }
    }
}
