//! Any bytes give a table or an error, and any draft is a sound survey.
#![no_main]

use askfew_study::draft::{draft, published};
use askfew_study::sample::{OffScale, Sample};
use askfew_study::{survey::Survey, table::Table};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(table) = Table::parse(bytes, "fuzzed".as_ref()) else { return };
    if published::is_parameters(&table) {
        return drop(published::import(&table, None, "Fuzzed", 1));
    }
    if let Ok(draft) = draft(&table, "Fuzzed", None) {
        let survey = Survey::parse(&draft.survey, "draft".as_ref()).unwrap();
        drop(Sample::read(&survey, &table, OffScale::Clamp));
    }
});
