//! A survey that passes its checks must make a version that reads back.
#![no_main]

use askfew_study::{survey::Survey, version::Version};

libfuzzer_sys::fuzz_target!(|source: &str| {
    if let Ok(survey) = Survey::parse(source, "fuzzed".as_ref()) {
        Version::parse(Version::new(&survey, None).unwrap().json).unwrap();
    }
});
