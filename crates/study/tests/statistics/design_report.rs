use crate::support::{column, dataset, fitted, mean, pushed, regress, respondents, survey, truth, whole_error};
use askfew_engine::{Model, stream};
use askfew_study::estimate::{Request, Topline, Toplines};
use askfew_study::replay::{play, row_seed};
use askfew_study::sample::Sample;
use askfew_study::simulate::{Aim, Budget, Choice, Form, Holdout, Settings, ShortForm, Simulation};
use askfew_study::version::{Version, design};
use rand::RngExt;
use rand_distr::StandardNormal;

fn simulated(truth: &Model, toml: &str, pilot: &Sample, settings: Settings) -> Simulation {
    let settings = Settings { rank: Some(truth.rank()), ..settings };
    Simulation::run(&survey(truth, toml), pilot, None, settings, &|_| {}).unwrap()
}

fn within(questions: usize, aim: Aim) -> Settings {
    Settings { budget: Some(Budget::Questions(questions)), aim, ..Settings::default() }
}

fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(share * (values.len() - 1) as f64).round() as usize]
}

fn normals(count: usize, seed: u64) -> Vec<f64> {
    let mut random = stream(seed, 0);
    (0..count).map(|_| random.sample(StandardNormal)).collect()
}

#[test]
fn its_forecasts_of_individuals_come_true_in_a_later_survey() {
    let mut truth = truth(14, 2);
    truth.items[6].loadings.fill(0.1);
    let pilot = respondents(&truth, 1000, 1);
    let settings = Settings { respondents: 2000, margin: Some(0.04), keep: Some(0.55), ..Settings::default() };
    let found = simulated(&truth, "", &pilot, settings);
    let length = found.chosen.length;
    assert!(found.chosen.share >= 0.55 && found.kept[length - 1].share < 0.55 && found.precision().margin <= 0.04);
    assert!(found.calibration.error() < 0.02);
    assert!(found.questions[6].must_be_asked() && !found.questions[0].must_be_asked());
    assert!(found.chosen.share > found.chosen.share_at_random + 0.03);
    assert_eq!(found.needed_at_random(found.curves[1].points[3].1.squared()), Some(3.0));
    assert!(found.pairs.is_empty(), "{:?}", found.pairs);

    let survey = survey(&truth, "");
    let later = whole_error(&survey, &fitted(&survey, &pilot), &respondents(&truth, 2000, 2), length);
    assert!((later / found.chosen.error - 1.0).abs() < 0.05);
}

#[test]
fn its_margins_are_those_that_estimate_gives() {
    let truth = truth(20, 2);
    let pilot = respondents(&truth, 1500, 1);
    let later = respondents(&truth, 4000, 2);
    let model = fitted(&survey(&truth, "[model]\nrank = 2"), &pilot);
    let toplines = |length: usize, checks: usize, model: Option<&Model>| {
        let survey = survey(&truth, &format!("[adaptive]\nlength = {length}\nchecks = {checks}"));
        let found = Toplines::new(&dataset(&survey, model, &later, |_, _| {}), &Request::default()).unwrap();
        found.groups[0].toplines.clone()
    };
    let variance = |topline: &Topline| topline.shares.iter().map(|share| share.se.powi(2)).sum::<f64>();
    let ninth_decile = |values| quantile(values, 0.9);
    let split = toplines(0, 8, None);
    let whole = toplines(0, 20, None);

    for (aim, checks) in [(Aim::Individuals, 1), (Aim::Balance, 4), (Aim::Toplines, 8)] {
        let found = simulated(&truth, "", &pilot, Settings { respondents: 4000, ..within(8, aim) });
        assert_eq!((found.advised.length, found.advised.checks), (8 - checks, checks));
        let real = toplines(8 - checks, checks, Some(&model));
        let forecast = found.precision();
        let widest =
            |topline: &Topline| topline.shares.iter().map(|one| (one.high - one.low) / 2.0).fold(0.0, f64::max);
        let of_means = real.iter().zip(&truth.items).map(|(one, item)| 0.98 * one.mean.unwrap().se / item.half_range());
        let worths: Vec<_> = real.iter().zip(&whole).map(|(own, whole)| variance(whole) / variance(own)).collect();
        let width = mean(real.iter().zip(&split).map(|(own, split)| (variance(own) / variance(split)).sqrt()));
        let ratios = [
            ninth_decile(real.iter().map(widest).collect()) / forecast.margin,
            ninth_decile(of_means.collect()) / forecast.margin_of_means,
            (forecast.full_interviews / 4000.0 / quantile(worths, 0.5)).sqrt(),
            width / found.advised.relative_width(),
        ];
        println!("{aim:?}: {ratios:.3?}");
        assert!(ratios.iter().all(|ratio| (ratio - 1.0).abs() < 0.1), "{aim:?}: {ratios:?}");
    }
}

#[test]
fn a_budget_counts_what_everyone_is_asked() {
    let truth = truth(12, 1);
    let pilot = respondents(&truth, 200, 1);
    let mut survey = survey(&truth, "");
    survey.bank.iter_mut().for_each(|question| question.seconds = Some(10.0));
    survey.bank[0].always = true;
    let run = |settings| Simulation::run(&survey, &pilot, None, Settings { rank: Some(1), ..settings }, &|_| {});
    let timed = run(Settings { budget: Some(Budget::Minutes(1.25)), ..Settings::default() }).unwrap().advised;
    assert!((timed.length, timed.checks) == (3, 3) && (timed.minutes - 70.0 / 60.0).abs() < 1e-9);
    assert_eq!(run(within(100, Aim::Balance)).unwrap().advised.total(), 11);
    assert!(run(within(1, Aim::Balance)).unwrap_err().to_string().contains("at least 2 questions"));
    assert!(run(within(6, Aim::Scales)).unwrap_err().to_string().contains("no scales"));

    let halved = run(within(7, Aim::Balance)).unwrap().precision().margin;
    let wanted = run(Settings { margin: Some(0.97 * halved), ..within(7, Aim::Balance) }).unwrap();
    assert!(wanted.advised.total() == 6 && wanted.advised.checks > 3 && wanted.precision().margin < halved);
}

/// The factor is pushed in from outside, so that each respondent's true score is known.
#[test]
fn scales_are_as_reliable_as_it_says() {
    let truth = truth(12, 1);
    let mut unloaded = truth.clone();
    unloaded.items.iter_mut().for_each(|item| item.loadings[0] = 0.0);
    let factors = normals(2000, 3);
    let pilot = pushed(&unloaded, 2000, 1, |row, item| truth.items[item].loadings[0] * factors[row]);
    let scale = "[[scale]]\nid = 's'\nquestions = ['q0', 'q1', 'q2', 'q4', 'q5', 'q6', 'q8', 'q9', 'q10']\nreversed = ['q3', 'q7', 'q11']";
    let found = simulated(&truth, scale, &pilot, within(6, Aim::Scales));
    let said = found.scales.iter().find(|at| at.length == 3).unwrap().scales[0];

    let survey = survey(&truth, &format!("[adaptive]\nlength = 3\nchecks = 0\ntarget = 'scales'\n{scale}"));
    let bank = Version::new(&survey, Some(&truth)).unwrap().bank;
    let score = |row: usize| play(&bank, row_seed(1, row), &[], pilot.row(row), &|_| true).scores().1[0].value;
    let key = &bank.design().scales[0];
    let full = |row: usize| key.offset + key.keys.iter().map(|&(item, key)| key * pilot.row(row)[item]).sum::<f64>();
    let with_truth = regress((0..2000).map(|row| (score(row), factors[row])))[1];
    let with_full = regress((0..2000).map(|row| (score(row), full(row))))[1];
    let error = mean((0..2000).map(|row| (score(row) - full(row)).powi(2))).sqrt();
    assert!((said.reliability - with_truth.powi(2)).abs() < 0.04, "{said:?} {with_truth}");
    assert!((said.correlation - with_full).abs() < 0.01 && (said.standard_error / error - 1.0).abs() < 0.1, "{said:?}");
    assert!((found.short_form.correlations[12][0] - 1.0).abs() < 1e-9);
}

#[test]
fn it_names_a_pair_that_shares_more_than_the_factors() {
    let truth = truth(12, 1);
    let shared = normals(800, 3);
    let pilot = pushed(&truth, 800, 1, |row, item| if item == 2 || item == 9 { 2.0 * shared[row] } else { 0.0 });
    let found = simulated(&truth, "", &pilot, within(4, Aim::Balance));
    assert_eq!(found.pairs.iter().map(|pair| pair.questions).collect::<Vec<_>>(), [[2, 9]]);
    assert!((found.pairs[0].in_pilot - regress(column(&pilot, 2).zip(column(&pilot, 9)))[1]).abs() < 1e-6);
}

#[test]
fn the_short_form_is_what_a_search_by_least_squares_finds() {
    use nalgebra::DMatrix;
    let truth = truth(10, 2);
    let survey = survey(&truth, "");
    let pilot = respondents(&truth, 3000, 1);
    let rows: Vec<_> = (0..3000).collect();
    let answers = DMatrix::from_fn(3000, 10, |row, item| truth.items[item].scaled(pilot.row(row)[item]));
    let error = |asked: &[usize]| {
        let given = answers.select_columns(asked).insert_column(0, 1.0);
        let slopes = given.tr_mul(&given).cholesky().unwrap().solve(&given.tr_mul(&answers));
        (&answers - given * slopes).norm_squared()
    };
    let mut design = design(&survey, None);
    design.questions.iter_mut().for_each(|settings| settings.seconds = 1.0);
    let form = ShortForm::fit(&survey, &design, &pilot, &rows, 5);
    let picked: Vec<_> = form.picked().collect();
    for (length, left) in form.error_left(&pilot, &rows).into_iter().enumerate() {
        let others = (0..10).filter(|item| !picked[..length].contains(item));
        let best = others.map(|item| error(&[&picked[..length], &[item]].concat())).fold(f64::MAX, f64::min);
        assert!(error(&picked[..=length]) < 1.002 * best && (left - best / error(&[])).abs() < 0.003);
    }
}

#[test]
fn a_choice_is_written_without_disturbing_the_file() {
    let questions = "[[question]]\nid = 'a' # First\ntext = 'A'\ncodes = [1, 2]\n[[question]]\nid = 'b'\ntext = 'B'\ncodes = [1, 2]\n";
    let choice =
        Choice { length: 1, checks: 1, target: Default::default(), minutes: None, short_form: vec!["b".into()] };
    let file = |length, checks| {
        format!("# Ours\n[adaptive]\n# Why\nlength = {length} # Few\nchecks = {checks}\n\n{questions}")
    };
    assert_eq!(choice.written_into(&file(8, 2), Form::Adaptive).unwrap(), file(1, 1));
    let windows = |text: String| text.replace('\n', "\r\n");
    assert_eq!(choice.written_into(&windows(file(8, 2)), Form::Adaptive).unwrap(), windows(file(1, 1)));
    for head in ["", "adaptive = { length = 2 }\n", "adaptive.checks = 0\n"] {
        let fixed = choice.written_into(&format!("{head}{questions}"), Form::Fixed).unwrap();
        let survey = crate::support::parse(&fixed);
        assert!((survey.adaptive.length, survey.adaptive.checks) == (0, 1) && survey.bank[1].always, "{fixed}");
        assert!(!crate::support::parse(&choice.written_into(&fixed, Form::Adaptive).unwrap()).bank[1].always);
    }
}

/// A model with this many factors fits the noise of its own respondents, and would seem to predict them.
#[test]
fn it_finds_nothing_to_predict_in_noise() {
    let mut truth = truth(16, 1);
    truth.items.iter_mut().for_each(|item| item.loadings[0] = 0.0);
    let (survey, pilot) =
        (survey(&truth, "[model]\nmethod = 'softimpute'\nrank = 8"), pushed(&truth, 60, 1, |_, _| 0.0));
    for holdout in [Holdout::Sparse, Holdout::Question, Holdout::Folds] {
        let found =
            Simulation::run(&survey, &pilot, None, Settings { holdout, ..Settings::default() }, &|_| {}).unwrap();
        let (first, last) = (found.curves[0].points[0].1, found.curves[0].points[14].1);
        assert_eq!(last.count, if holdout == Holdout::Sparse { 180.0 } else { 960.0 });
        assert!(last.squared() > 0.99 * first.squared());
    }
}

#[test]
fn keep_finds_the_shortest_length_where_the_grid_is_coarse() {
    let truth = truth(40, 2);
    let settings = Settings { keep: Some(0.85), rank: Some(2), ..Settings::default() };
    let found = Simulation::run(&survey(&truth, ""), &respondents(&truth, 100, 1), None, settings, &|_| {}).unwrap();
    let shorter = found.kept.iter().find(|point| point.length + 1 == found.chosen.length).unwrap();
    assert!(found.chosen.length > 24 && found.chosen.share >= 0.85 && shorter.share < 0.85, "{:?}", found.kept);
}
