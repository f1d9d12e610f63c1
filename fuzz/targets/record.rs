//! Whatever the collector accepts must read back the same, and export.
#![no_main]

use askfew_study::{dataset::Dataset, export, record::Record, survey::Survey, version::Version};
use std::sync::LazyLock;

static SURVEY: LazyLock<Survey> =
    LazyLock::new(|| Survey::parse(include_str!("../seeds/survey/whole.toml"), "seed".as_ref()).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(mut record) = Record::parse(bytes) else { return };
    assert_eq!(Record::parse(&serde_json::to_vec(&record).unwrap()).as_ref(), Ok(&record));
    let version = Version::new(&SURVEY, None).unwrap();
    record.version = version.id.clone();
    let mut dataset = Dataset::new(vec![version]);
    dataset.cases.push(dataset.case(record, 0, false));
    export::wide(&dataset).csv(&mut std::io::sink()).unwrap();
    export::long(&dataset).csv(&mut std::io::sink()).unwrap();
});
