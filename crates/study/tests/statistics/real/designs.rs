use super::{NAMES, first, halves, read, survey_for};
use crate::support::{collect, empty_dataset, fitted, mean};
use askfew_engine::Model;
use askfew_study::estimate::{Estimate, Request, Topline, Toplines};
use askfew_study::simulate::{Budget, Settings, Simulation};

const RESPONDENTS: usize = 6000;

fn width(estimate: &Estimate) -> f64 {
    estimate.high - estimate.low
}

/// Ten questions in all, in the field, against plain means from a random split.
#[test]
#[ignore = "needs the public data sets"]
fn the_drafted_design_is_nearly_as_precise_as_a_random_split() {
    println!("\n| Data | Design | Kept | Means | Shares | Shares, as forecast | Fixed short form that keeps as much |");
    let mut of_means = Vec::new();
    for name in NAMES {
        let table = read(name);
        let [pilot, people] = halves(&table);
        let pilot = first(&pilot, 2500);
        let survey = survey_for(&table, "");
        let model = fitted(&survey, &pilot);
        let rows: Vec<_> = (0..RESPONDENTS).map(|place| place % people.len()).collect();
        let toplines = |checks: usize, model: Option<&Model>| {
            let survey = survey_for(&table, &format!("[adaptive]\nlength = {}\nchecks = {checks}", 10 - checks));
            let mut dataset = empty_dataset(&survey, model);
            collect(&mut dataset, 0, &people, &rows, |_, _| {});
            Toplines::new(&dataset, &Request::default()).unwrap().groups.remove(0).toplines
        };
        let split = toplines(10, None);
        let settings =
            Settings { budget: Some(Budget::Questions(10)), rank: Some(model.rank()), ..Settings::default() };
        let found = Simulation::run(&survey, &pilot, None, settings, &|_| {}).unwrap();
        for trade in found.trades.iter().filter(|trade| [2, 5, 10].contains(&trade.checks)) {
            let own = toplines(trade.checks, Some(&model));
            let ratio = |of: fn(&Topline) -> f64| mean(own.iter().zip(&split).map(|(own, split)| of(own) / of(split)));
            let means = ratio(|topline| topline.mean.as_ref().map_or(f64::NAN, width));
            let shares = ratio(|topline| topline.shares.iter().map(width).sum());
            let matched = found.short_form.length_to_keep(trade.kept).unwrap();
            let (length, checks, kept, forecast) =
                (trade.length, trade.checks, 100.0 * trade.kept, trade.relative_width());
            println!(
                "| {name} | {length} + {checks} | {kept:.0}% | {means:.3} | {shares:.3} | {forecast:.3} | {matched:.1} |"
            );
            of_means.push((trade.checks, means));
        }
    }
    let average = |checks: usize| mean(of_means.iter().filter(|one| one.0 == checks).map(|one| one.1));
    assert!(average(5) <= 1.2 && average(10) <= 0.95, "{of_means:?}");
}
