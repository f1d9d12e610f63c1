use crate::support::{dataset, fitted, pushed, respondents, survey, truth, whole_error};
use askfew_study::estimate::{Request, Toplines};
use askfew_study::simulate::{Holdout, Settings, Simulation};

#[test]
fn its_forecasts_come_true_in_a_later_survey() {
    let mut truth = truth(14, 2);
    truth.items[6].loadings.fill(0.1);
    let (pilot, later) = (respondents(&truth, 1000, 1), respondents(&truth, 2000, 2));
    let settings = Settings { respondents: 2000, margin: Some(0.03), keep: Some(0.55), ..Settings::default() };
    let found = Simulation::run(&survey(&truth, ""), &pilot, None, settings, &|_| {}).unwrap();
    let (length, checks) = (found.chosen.length, found.advice.checks);
    assert!(found.chosen.share >= 0.55 && found.kept[length - 1].share < 0.55 && found.advice.precision.margin <= 0.03);
    assert!(found.calibration.error() < 0.02);
    assert!(found.questions[6].must_be_asked() && !found.questions[0].must_be_asked());
    assert!(found.chosen.share > found.chosen.share_at_random + 0.03);
    assert_eq!(found.needed_at_random(found.curves[1].points[3].1.squared()), Some(3.0));

    let survey = survey(&truth, &format!("[adaptive]\nlength = {length}\nchecks = {checks}"));
    let model = fitted(&survey, &pilot);
    assert!((whole_error(&survey, &model, &later, length) / found.chosen.error - 1.0).abs() < 0.05);
    let toplines = Toplines::new(&dataset(&survey, Some(&model), &later, |_, _| {}), &Request::default()).unwrap();
    let margins = toplines.groups[0].toplines.iter().zip(&truth.items);
    let mut margins: Vec<_> =
        margins.map(|(topline, item)| 0.98 * topline.mean.unwrap().se / item.half_range()).collect();
    margins.sort_by(f64::total_cmp);
    assert!((margins[12] / found.advice.precision.margin - 1.0).abs() < 0.15, "{margins:?} {:?}", found.advice);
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
