//! Measurements on public data sets. ASKFEW_TEST_DATA names the folder that holds them.

mod coverage;
mod designs;
mod false_alarms;
mod imputation;
mod learning;
mod prediction;

use crate::support::survey_of;
use askfew_study::sample::Sample;
use askfew_study::survey::Survey;

pub const NAMES: [&str; 4] = ["cces12", "cces16", "bfi", "spi"];

/// A table of numbers with a heading.
pub fn read(name: &str) -> Sample {
    let path = format!("{}/{name}.csv", std::env::var("ASKFEW_TEST_DATA").unwrap());
    let rows: Vec<Vec<Option<f64>>> = csv::Reader::from_path(path).unwrap().deserialize().map(Result::unwrap).collect();
    let answers = rows.iter().flatten().map(|cell| cell.unwrap_or(f64::NAN)).collect();
    Sample { width: rows[0].len(), answers, covariates: vec![Vec::new(); rows.len()] }
}

pub fn survey_for(table: &Sample, settings: &str) -> Survey {
    let codes = |item| {
        let ends = crate::support::column(table, item)
            .fold((f64::MAX, f64::MIN), |ends, code| (ends.0.min(code), ends.1.max(code)));
        (ends.0 as i32..=ends.1 as i32).map(f64::from).collect()
    };
    survey_of((0..table.width).map(codes), settings)
}

/// Even rows are the pilot, and odd rows the field.
pub fn halves(table: &Sample) -> [Sample; 2] {
    [0, 1].map(|first| table.select(&(first..table.len()).step_by(2).collect::<Vec<_>>()))
}

pub fn first(sample: &Sample, rows: usize) -> Sample {
    sample.select(&(0..rows.min(sample.len())).collect::<Vec<_>>())
}
