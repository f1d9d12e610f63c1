use super::{NAMES, first, halves, read, survey_for};
use crate::support::{dataset, fitted, given, whole_error};
use askfew_study::fit::{Options, fit};
use askfew_study::simulate::{Settings, Simulation};

#[test]
#[ignore = "needs the public data sets"]
fn predicted_chances_are_calibrated() {
    println!("\n| Data | Expected calibration error | Information kept by 8 | By 8 at random |");
    for name in NAMES {
        let (table, settings) = (read(name), Settings { length: Some(8), ..Settings::default() });
        let found = Simulation::run(&survey_for(&table, ""), &table, None, settings, &|_| {}).unwrap();
        let (error, kept) = (found.calibration.error(), found.chosen);
        println!("| {name} | {error:.4} | {:.0}% | {:.0}% |", 100.0 * kept.share, 100.0 * kept.share_at_random);
        assert!(error <= 0.02);
    }
}

/// Gender or sex, education, and age.
#[test]
#[ignore = "needs the public data sets"]
fn side_information_lowers_the_error() {
    println!("\n| Data | Covariates used as | Change in error with no question | With 2 | With 8 |");
    for (name, columns) in [("bfi", [0, 1, 2]), ("spi", [1, 2, 0])] {
        let (mut table, known) = (read(name), read(&format!("{name}-covariates")));
        let value = |code: f64| if code.is_nan() { given("") } else { given(code) };
        table.covariates =
            (0..known.len()).map(|row| columns.map(|column| value(known.row(row)[column])).into()).collect();
        let [pilot, people] = halves(&table);
        let errors = |uses: &[&str]| {
            let covariate = |(id, usage)| format!("[[covariate]]\nid = '{id}'\nuse = '{usage}'\n");
            let covariates: String = ["a", "b", "c"].into_iter().zip(uses).map(covariate).collect();
            let survey = survey_for(&table, &format!("url_parameters = ['a', 'b', 'c']\n{covariates}"));
            let model = fitted(&survey, &pilot);
            [0, 2, 8].map(|length| whole_error(&survey, &model, &people, length))
        };
        let plain = errors(&[]);
        for uses in [["subgroup", "subgroup", "regression"], ["regression"; 3], ["answer"; 3]] {
            let changes: Vec<_> =
                errors(&uses).iter().zip(plain).map(|(error, plain)| 100.0 * (error / plain - 1.0)).collect();
            println!("| {name} | {} | {:.1}% | {:.1}% | {:.1}% |", uses[0], changes[0], changes[1], changes[2]);
            assert!(changes[0] < 0.0);
        }
    }
}

#[test]
#[ignore = "needs the public data sets"]
fn a_study_with_no_pilot_catches_up() {
    println!("\n| Respondents | Error after a random split of 10 | After a full pilot | With no model |");
    let table = read("cces12");
    let (survey, [pilot, people]) = (survey_for(&table, ""), halves(&table));
    let error = |model: &askfew_engine::Model, length| whole_error(&survey, model, &first(&people, 5000), length);
    for size in [200, 500, 2000, 5000] {
        let (start, rows) = (dataset(&survey, None, &first(&pilot, size), |_, _| {}), first(&pilot, size));
        let (split, full) = (fitted(&survey, &start.sample()), fitted(&survey, &rows));
        let mut means_only = full.clone();
        for item in &mut means_only.items {
            let widening =
                (1.0 + item.loadings.iter().map(|v| v * v).sum::<f64>() * std::f64::consts::FRAC_PI_8).sqrt();
            let askfew_engine::Likelihood::Ordinal { cutpoints } = &mut item.likelihood else { unreachable!() };
            cutpoints.iter_mut().for_each(|cutpoint| *cutpoint /= widening);
            item.loadings.fill(0.0);
        }
        let errors = [&split, &full, &means_only].map(|model| error(model, 8));
        println!("| {size} | {:.3} | {:.3} | {:.3} |", errors[0], errors[1], errors[2]);
        assert!(errors[0] < errors[1] * if size < 2000 { 1.25 } else { 1.06 });
    }
}

#[test]
#[ignore = "needs the public data sets"]
fn a_mostly_blank_table_converges() {
    let votes = read("polis-votes");
    let survey = crate::support::survey_of(std::iter::repeat_n(vec![-1.0, 0.0, 1.0], votes.width), "");
    for sample in halves(&votes).iter().chain([&votes]) {
        assert!(fit(&survey, sample, Options::default()).unwrap().converged);
    }
}
