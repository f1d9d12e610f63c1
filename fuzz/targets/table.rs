//! Any bytes give a table, a questionnaire or an error, and a draft fits the table that it came from.
#![no_main]

use askfew_study::draft::{Settings, Source, draft};
use askfew_study::sample::{OffScale, Sample};
use askfew_study::{survey::Survey, table::Table};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(source) = Source::parse(bytes, "fuzzed".as_ref()) else { return };
    match draft(source, &Settings::default()) {
        Ok(draft) if draft.rows.is_some() => {
            let survey = Survey::parse(&draft.survey, "draft".as_ref()).unwrap();
            Sample::read(&survey, &Table::parse(bytes, "fuzzed".as_ref()).unwrap(), OffScale::Refuse).unwrap();
        }
        Ok(_) => {}
        Err(error) => assert!(!error.to_string().starts_with("the drafted survey.toml"), "{error}"),
    }
});
