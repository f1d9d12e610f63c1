use super::{first, halves, read, survey_for};
use crate::support::{collect, column, empty_dataset, fitted, mean, pool, regress, resample};
use askfew_study::impute::Imputations;
use askfew_study::sample::Sample;

const SURVEYS: u64 = 40;
const RESPONDENTS: usize = 1000;
const TABLES: usize = 10;

/// The table's first question leaves the bank, and plays a variable that is known of everyone.
#[test]
#[ignore = "needs the public data sets"]
fn pooled_estimates_match_the_full_table() {
    println!("\n| Data | Estimate | Slope on the true values | Root mean square error | 95% intervals that cover |");
    for name in ["cces12", "cces16", "bfi"] {
        let whole = read(name);
        let outside: Vec<_> = column(&halves(&whole)[1], 0).collect();
        let answers = whole.answers.chunks(whole.width).flat_map(|row| &row[1..]).copied().collect();
        let table = Sample { width: whole.width - 1, answers, ..whole };
        let (survey, [pilot, people]) = (survey_for(&table, "url_parameters = ['x']"), halves(&table));
        let model = fitted(&survey, &first(&pilot, 2000));
        let pairs: Vec<_> = (0..table.width).flat_map(|a| (0..a).map(move |b| (a, b))).collect();
        let true_correlations: Vec<_> =
            pairs.iter().map(|&(a, b)| regress(column(&people, a).zip(column(&people, b)))[1]).collect();

        // Each result is the truth, the pooled estimate, and whether its interval covers.
        let (mut correlations, mut slopes) = (Vec::new(), Vec::new());
        for seed in 0..SURVEYS {
            let (mut dataset, rows) = (empty_dataset(&survey, Some(&model)), resample(people.len(), RESPONDENTS, seed));
            collect(&mut dataset, 0, &people, &rows, |row, record| {
                record.parameters.extend((!outside[row].is_nan()).then(|| ("x".into(), outside[row].to_string())));
            });
            dataset.cases.retain(|case| case.log.iter().any(|seen| seen.answer.is_some()));
            let known = dataset
                .cases
                .iter()
                .map(|case| case.parameters.first().map_or(f64::NAN, |pair| pair.1.parse().unwrap()));
            let imputations = Imputations::new(&dataset, &[], TABLES, seed, &|_| {}).unwrap();
            let table = |table| (0..dataset.cases.len()).map(|row| imputations.completed(table, row)).collect();
            let tables: Vec<Vec<_>> = (1..=TABLES).map(table).collect();
            for (&(a, b), &truth) in pairs.iter().zip(&true_correlations) {
                let fits = tables.iter().map(|table| regress(table.iter().map(|row| (row[a], row[b]))));
                let (centre, reach) =
                    pool(&fits.map(|[count, r, ..]| (r.atanh(), 1.0 / (count - 3.0))).collect::<Vec<_>>());
                correlations.push((truth, centre.tanh(), (centre - truth.atanh()).abs() <= reach));
            }
            for item in 0..people.width {
                let [_, standardised, truth, _] = regress(outside.iter().copied().zip(column(&people, item)));
                let fits = tables.iter().map(|table| regress(known.clone().zip(table.iter().map(|row| row[item]))));
                let (centre, reach) = pool(&fits.map(|[.., slope, variance]| (slope, variance)).collect::<Vec<_>>());
                slopes.push((standardised, centre * standardised / truth, (centre - truth).abs() <= reach));
            }
        }
        for (what, results, least) in [("Correlations", correlations, 0.91), ("Standardised slopes", slopes, 0.88)] {
            let slope = regress(results.iter().map(|one| (one.0, one.1)))[2];
            let error = mean(results.iter().map(|one| (one.0 - one.1).powi(2))).sqrt();
            let coverage = mean(results.iter().map(|one| one.2.into()));
            println!("| {name} | {what} | {slope:.2} | {error:.3} | {:.0}% |", 100.0 * coverage);
            assert!(coverage > least && coverage < 0.98 && (slope - 1.0).abs() < 0.1);
        }
    }
}
