//! Raking, strata and clusters, subgroups, and change since an earlier wave.

use crate::support::{column, dataset, mean, pushed, resample, rows, survey, truth};
use askfew_engine::Model;
use askfew_study::dataset::{Dataset, Wave};
use askfew_study::estimate::{Request, Toplines, table};
use askfew_study::record::Record;
use askfew_study::sample::Sample;
use nalgebra::{DMatrix, DVector};

const PARAMETERS: &str = "url_parameters = ['sex', 'age', 'region', 'school']";
const TARGETS: &str = "[weighting.targets]\nsex = { Female = 0.5, Male = 0.5 }\nage = { '18-39' = 40, '40+' = 60 }";

/// The sample is a quarter female, and half under 40. Pupils of a school are alike.
fn is_female(row: usize) -> bool {
    row.is_multiple_of(4)
}

fn age(row: usize) -> usize {
    20 + row / 4 % 10 * 4
}

fn school(row: usize) -> usize {
    row / 7
}

fn describe(row: usize, record: &mut Record) {
    let sex = if is_female(row) { "female" } else { "male" };
    let values = [sex.into(), age(row).to_string(), (school(row) % 3).to_string(), school(row).to_string()];
    record.parameters = ["sex", "age", "region", "school"].map(String::from).into_iter().zip(values).collect();
}

fn people(truth: &Model, count: usize, seed: u64) -> Sample {
    let push = |row| 2.0 * f64::from(is_female(row)) + 0.04 * age(row) as f64 - 2.0 + (school(row) % 2) as f64;
    pushed(truth, count, seed, |row, _| push(row))
}

fn by(names: &[&str]) -> Request {
    Request { by: names.iter().map(|&name| name.into()).collect(), ..Request::default() }
}

/// Everyone is asked everything.
fn census(settings: &str, count: usize) -> (Sample, Dataset) {
    let truth = truth(3, 1);
    let people = people(&truth, count, 1);
    let survey = survey(&truth, &format!("{PARAMETERS}\n[adaptive]\nlength = 3\nchecks = 0\n{settings}"));
    let dataset = dataset(&survey, Some(&truth), &people, describe);
    (people, dataset)
}

/// The textbook's way: regress, take residuals, total them by cluster, and compare those within each stratum.
fn standard_error(answers: &[f64], weights: &[f64], is_member: impl Fn(usize) -> bool, is_clustered: bool) -> f64 {
    let count = answers.len();
    let members = || (0..count).filter(|&row| is_member(row));
    let total: f64 = members().map(|row| weights[row]).sum();
    let centre = members().map(|row| weights[row] * answers[row]).sum::<f64>() / total;
    let scores = DVector::from_fn(count, |row, _| f64::from(is_member(row)) * (answers[row] - centre) / total);
    let x = DMatrix::from_fn(count, 3, |row, term| f64::from([true, is_female(row), age(row) < 40][term]));
    let weighted = x.transpose() * DMatrix::from_diagonal(&DVector::from_column_slice(weights));
    let residuals = &scores - &x * (&weighted * &x).try_inverse().unwrap() * (&weighted * &scores);
    let mut strata = [(); 3].map(|_| std::collections::BTreeMap::<usize, f64>::new());
    for row in 0..count {
        let (stratum, cluster) = if is_clustered { (school(row) % 3, school(row)) } else { (0, row) };
        *strata[stratum].entry(cluster).or_default() += weights[row] * residuals[row];
    }
    let variance = |totals: &std::collections::BTreeMap<usize, f64>| {
        let centre = mean(totals.values().copied());
        totals.values().map(|total| (total - centre).powi(2)).sum::<f64>() * totals.len() as f64
            / (totals.len() as f64 - 1.0)
    };
    strata.iter().map(variance).sum::<f64>().sqrt()
}

#[test]
fn raking_meets_its_targets_and_its_errors_are_the_textbooks() {
    for design in ["", "[weighting]\nstrata = 'region'\nclusters = 'school'"] {
        let (people, dataset) = census(&format!("{design}\n{TARGETS}"), 605);
        let toplines = Toplines::new(&dataset, &by(&["age"])).unwrap();
        assert_eq!(toplines.weighting.as_deref(), Some("raked to sex, age"));
        let weights: Vec<_> = toplines.groups[0].cases.iter().map(|&(_, weight)| weight).collect();
        let share = |holds: fn(usize) -> bool| mean((0..605).map(|row| weights[row] * f64::from(holds(row))));
        assert!((share(is_female) - 0.5).abs() < 1e-8 && (share(|row| age(row) < 40) - 0.4).abs() < 1e-8);

        let answers: Vec<_> = column(&people, 0).collect();
        for (group, youngest) in [(0, 0), (2, 40)] {
            let expected = standard_error(&answers, &weights, |row| age(row) >= youngest, !design.is_empty());
            let found = toplines.groups[group].toplines[0].mean.unwrap().se;
            assert!((found / expected - 1.0).abs() < 1e-6, "{found} for {expected} under {design:?}");
        }
    }
}

#[test]
fn raked_intervals_cover_the_population_when_most_answers_are_predicted() {
    let truth = truth(8, 2);
    let people = people(&truth, 30_000, 1);
    let survey = survey(&truth, &format!("{PARAMETERS}\n[adaptive]\nlength = 2\nchecks = 2\n{TARGETS}"));
    let mut dataset = dataset(&survey, Some(&truth), &people, describe);
    let weight = |row| if is_female(row) { 2.0 } else { 2.0 / 3.0 } * if age(row) < 40 { 0.8 } else { 1.2 };
    let truths: Vec<_> =
        (0..8).map(|item| mean(column(&people, item).enumerate().map(|(row, y)| weight(row) * y))).collect();
    let population = std::mem::take(&mut dataset.cases);
    let mut hits = Vec::new();
    for seed in 0..200 {
        dataset.cases = resample(30_000, 500, seed).into_iter().map(|row| population[row].clone()).collect();
        let found = Toplines::new(&dataset, &Request::default()).unwrap().groups.remove(0).toplines;
        let means = found.iter().map(|topline| topline.mean.unwrap());
        hits.extend(means.zip(&truths).map(|(mean, truth)| f64::from((mean.low..=mean.high).contains(truth))));
    }
    let covered = mean(hits.into_iter());
    println!("raked: {covered}");
    assert!((0.93..0.975).contains(&covered), "{covered}");
}

#[test]
fn raking_trims_and_says_what_it_could_not_do() {
    let (_, dataset) = census(&format!("[weighting]\nmax_weight = 1.5\n{TARGETS}"), 200);
    let toplines = Toplines::new(&dataset, &Request::default()).unwrap();
    assert!(toplines.groups[0].cases.iter().all(|&(_, weight)| weight < 1.5 + 1e-6), "{:?}", toplines.notes);
    assert!(toplines.notes.iter().any(|note| note.text.contains("missed the targets of sex by 12.5 points")));
    let unweighted = Toplines::new(&dataset, &Request { unweighted: true, ..Request::default() }).unwrap();
    assert!(unweighted.weighting.is_none() && (unweighted.groups[0].toplines[0].effective_base - 200.0).abs() < 1e-6);

    let (_, dataset) = census(&TARGETS.replace("Female", "Women"), 200);
    let refusal = Toplines::new(&dataset, &Request::default()).unwrap_err().to_string();
    assert!(refusal.contains("\"Women\"") && refusal.contains("\"female\", \"male\""), "{refusal}");
}

#[test]
fn a_target_beyond_the_limits_piles_no_weight_on_those_without_one() {
    // A tenth are 20, and they would need weights of 7. The three tenths over 45 have no target.
    let (_, dataset) = census("[weighting]\nmax_weight = 3\ntargets.age = { '20' = 90, '21-45' = 10 }", 400);
    let toplines = Toplines::new(&dataset, &Request::default()).unwrap();
    let untargeted = toplines.groups[0].cases.iter().filter(|&&(row, _)| age(row) > 45);
    let weight = mean(untargeted.map(|&(_, weight)| weight));
    assert!(weight < 2.0 && toplines.notes.iter().any(|note| note.text.contains("missed")), "{weight}");
}

#[test]
fn bands_are_read_as_people_write_them() {
    let (_, dataset) = census("[weighting]\ntargets.age = { 'Up to 27' = 30, '28' = 10, 'Over 28' = 60 }", 400);
    let toplines = Toplines::new(&dataset, &by(&["age"])).unwrap();
    assert_eq!(toplines.groups[1..].iter().map(|group| group.cases.len()).collect::<Vec<_>>(), [80, 40, 280]);

    let (_, dataset) = census("[weighting]\ntargets.age = { '18-39' = 40, 'Older' = 60 }", 400);
    let refusal = Toplines::new(&dataset, &Request::default()).unwrap_err().to_string();
    assert!(refusal.contains("\"Older\""), "{refusal}");
}

#[test]
fn subgroups_come_from_bands_and_from_crossed_variables() {
    let (_, dataset) = census("", 400);
    let toplines = Toplines::new(&dataset, &by(&["age:30:50", "sex+age:40"])).unwrap();
    let groups: Vec<_> = toplines.groups[1..].iter().map(|group| (&*group.level, group.cases.len())).collect();
    let bands = [("Under 30", 120), ("30 to 49", 200), ("50 or over", 80)];
    let crossed =
        [("female, Under 40", 50), ("female, 40 or over", 50), ("male, Under 40", 150), ("male, 40 or over", 150)];
    assert_eq!(groups, [&bands[..], &crossed].concat());
}

#[test]
fn change_is_found_where_there_is_some_and_one_time_in_twenty_where_there_is_none() {
    let truth = truth(8, 2);
    let survey = survey(&truth, &format!("{PARAMETERS}\n[adaptive]\nlength = 2\nchecks = 2\n{TARGETS}"));
    let wave = |seed, swing: f64| {
        let people = pushed(&truth, 600, seed, |_, item| if item == 0 { swing } else { 0.0 });
        dataset(&survey, Some(&truth), &people, describe)
    };
    let mut alarms = Vec::new();
    for seed in 0..25 {
        let mut now = wave(seed, 2.5);
        now.earlier = Some(Box::new(Wave::new("May", wave(100 + seed, 0.0))));
        let rows = rows(&table(&now, &Toplines::new(&now, &by(&["sex"])).unwrap(), false));
        let end = |row: usize, name: &str| rows[row][name].parse::<f64>().unwrap();
        assert!(end(0, "change_low") > 0.0);
        alarms.extend(
            (3..rows.len()).map(|row| f64::from(end(row, "change_low") > 0.0 || end(row, "change_high") < 0.0)),
        );
    }
    let rate = mean(alarms.into_iter());
    println!("false changes: {rate}");
    assert!((0.015..0.08).contains(&rate), "{rate}");
}

#[test]
fn a_pooled_pilot_narrows_intervals_that_still_cover() {
    let truth = truth(8, 2);
    let adaptive = survey(&truth, "[adaptive]\nlength = 2\nchecks = 2");
    let whole = survey(&truth, "[adaptive]\nlength = 8\nchecks = 0");
    let people = |count, seed| pushed(&truth, count, seed, |_, _| 0.0);
    let population = people(100_000, 1000);
    let true_means: Vec<_> = (0..8).map(|item| mean(column(&population, item))).collect();
    let means = |dataset: &Dataset| {
        let everyone = Toplines::new(dataset, &by(&[])).unwrap().groups.remove(0);
        everyone.toplines.iter().map(|topline| topline.mean.unwrap()).collect::<Vec<_>>()
    };
    let mut covered = Vec::new();
    for seed in 0..100 {
        let pilot = dataset(&whole, Some(&truth), &people(200, 100 + seed), |_, _| {});
        let mut field = dataset(&adaptive, Some(&truth), &people(400, seed), |_, _| {});
        let [of_pilot, of_field] = [means(&pilot), means(&field)];
        field.pooled = Some(Box::new(Wave::new("pilot", pilot)));
        for (item, pooled) in means(&field).into_iter().enumerate() {
            assert!(pooled.se < 1.02 * of_pilot[item].se.min(of_field[item].se));
            covered.push(f64::from((pooled.low..pooled.high).contains(&true_means[item])));
        }
    }
    let coverage = mean(covered.into_iter());
    println!("coverage with a pooled pilot: {coverage}");
    assert!((0.93..0.975).contains(&coverage), "{coverage}");
}
