use crate::support::{column, dataset, fitted, mean, pool, pushed, regress, respondents, survey, truth};
use askfew_engine::Likelihood;
use askfew_study::impute::Imputations;
use askfew_study::survey::Kind;

#[test]
fn a_treatment_effect_on_a_rarely_asked_question_survives_only_if_it_is_conditioned_on() {
    let mut truth = truth(16, 2);
    truth.items[5].loadings.iter_mut().for_each(|loading| *loading *= 0.5);
    let people = pushed(&truth, 3000, 1, |row, item| if item == 5 { (row % 2) as f64 } else { 0.0 });
    let survey = survey(&truth, "url_parameters = ['treated', 'other']\n[adaptive]\nlength = 4");
    let dataset = dataset(&survey, Some(&truth), &people, |row, record| {
        record.parameters = [("treated".into(), (row % 2).to_string()), ("other".into(), (row % 3).to_string())].into();
    });
    assert!(dataset.cases.iter().filter(|case| case.seen(5).is_some()).count() < 750);

    let slope = |answers: &mut dyn Iterator<Item = f64>| regress((0..).map(|row| f64::from(row % 2)).zip(answers));
    let pooled = |names: &[String]| {
        let tables = Imputations::new(&dataset, names, 8, 1, &|_| {}).unwrap();
        let slopes = (1..=8).map(|table| slope(&mut (0..3000).map(|row| tables.completed(table, row)[5])));
        pool(&slopes.map(|[.., slope, variance]| (slope, variance)).collect::<Vec<_>>())
    };
    let (whole, (kept, reach), (shrunk, _)) =
        (slope(&mut column(&people, 5))[2], pooled(&[]), pooled(&["other".into()]));
    assert!((kept - whole).abs() < reach && reach < 0.6 * whole, "{kept} ± {reach} for {whole}");
    assert!(shrunk < 0.4 * whole, "{shrunk} for {whole}");
}

#[test]
fn completed_tables_keep_the_answers_and_follow_the_field_and_not_the_pilot() {
    let truth = truth(12, 2);
    let people = pushed(&truth, 2000, 2, |_, item| if item % 2 == 0 { 1.5 } else { 0.0 });
    for model in [Some(&truth), None] {
        let dataset = dataset(&survey(&truth, "[adaptive]\nlength = 4"), model, &people, |_, _| {});
        let tables = Imputations::new(&dataset, &[], 3, 1, &|_| {}).unwrap();
        let rows = |table| (0..2000).map(|row| tables.completed(table, row)).collect::<Vec<_>>();
        let (given, filled) = (rows(0), [rows(1), rows(2), rows(3)].concat());
        for (row, answers) in filled.iter().enumerate() {
            let kept = answers.iter().zip(&given[row % 2000]).zip(&truth.items);
            assert!(
                kept.into_iter().all(|((code, given), item)| item.accepts(*code) && (given.is_nan() || given == code))
            );
        }
        for item in 0..12 {
            assert!((mean(filled.iter().map(|row| row[item])) - mean(column(&people, item))).abs() < 0.12, "q{item}");
            let next = (item + 2) % 12;
            let whole = regress(column(&people, item).zip(column(&people, next)))[1];
            assert!((regress(filled.iter().map(|row| (row[item], row[next])))[1] - whole).abs() < 0.1, "q{item}");
        }
    }
}

#[test]
fn a_number_that_is_skewed_and_often_zero_keeps_its_shape() {
    let mut truth = truth(10, 2);
    let mut survey = survey(&truth, "[adaptive]\nlength = 3");
    let (number, question) = (&mut truth.items[0], &mut survey.bank[0]);
    (number.codes, number.continuous, number.loadings) = (vec![-5.0, 5.0], true, vec![0.14, 0.0]);
    number.likelihood = Likelihood::Gaussian { intercept: 0.0, noise: 0.02 };
    question.kind = Kind::Number(askfew_engine::Bounds::between(0.0, 500.0));
    let [pilot, people] = [(500, 1), (4000, 2)].map(|(rows, seed)| {
        let mut sample = respondents(&truth, rows, seed);
        sample.answers.iter_mut().step_by(10).for_each(|hours| *hours = (3.0 * hours.exp() - 3.0).max(0.0).round());
        sample
    });
    let dataset = dataset(&survey, Some(&fitted(&survey, &pilot)), &people, |_, _| {});
    let tables = Imputations::new(&dataset, &[], 4, 1, &|_| {}).unwrap();
    let filled: Vec<_> = (0..16000).map(|at| tables.completed(1 + at / 4000, at % 4000)).collect();
    let shape = |pairs: Vec<(f64, f64)>| {
        let share = |holds: fn(f64) -> bool| mean(pairs.iter().map(|pair| holds(pair.0).into()));
        [share(|hours| hours == 0.0), share(|hours| hours > 10.0), regress(pairs.iter().copied())[1]]
    };
    let whole = shape(column(&people, 0).zip(column(&people, 2)).collect());
    let found = shape(filled.iter().map(|row| (row[0], row[2])).collect());
    assert!((0..3).all(|at| (found[at] - whole[at]).abs() < 0.05), "{found:?} for {whole:?}");
    assert!((mean(filled.iter().map(|row| row[0])) - mean(column(&people, 0))).abs() < 0.3);
    assert!(filled.iter().all(|row| row[0].fract() == 0.0));
}

#[test]
fn too_few_interviews_are_refused() {
    let truth = truth(6, 1);
    let dataset = dataset(&survey(&truth, ""), Some(&truth), &respondents(&truth, 5, 1), |_, _| {});
    assert!(Imputations::new(&dataset, &[], 2, 1, &|_| {}).err().unwrap().to_string().contains("there are 5"));
}
