//! The page's types for versions and records, generated from the Rust types that read and write them.

use askfew_engine::{Answer, Condition, CrowdItem, Entry, FlowState, KindName, Score, Snapshot, Status, Value, Via};
use askfew_study::record::Record;
use askfew_study::survey::{EndpointKind, Text};
use askfew_study::version::format;
use ts_rs::{Config, TS};

fn declaration<T: TS>() -> String {
    format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&Config::new()))
}

/// The content of www/package/formats.d.ts.
fn declarations() -> String {
    let declarations = [
        declaration::<format::Published>(),
        declaration::<format::Survey>(),
        declaration::<format::Question>(),
        declaration::<KindName>(),
        declaration::<Text>(),
        declaration::<format::Image>(),
        declaration::<format::Grid>(),
        declaration::<Condition>(),
        declaration::<Value>(),
        declaration::<format::Screen>(),
        declaration::<format::Endpoint>(),
        declaration::<EndpointKind>(),
        declaration::<format::Kiosk>(),
        declaration::<format::Quota>(),
        declaration::<format::Crowd>(),
        declaration::<format::OpenQuestion>(),
        declaration::<Record>(),
        declaration::<FlowState>(),
        declaration::<Entry>(),
        declaration::<Via>(),
        declaration::<Status>(),
        declaration::<Answer>(),
        declaration::<Snapshot>(),
        declaration::<CrowdItem>(),
        declaration::<Score>(),
    ];
    format!("// Generated from askfew's Rust types. Do not edit.\n\n{}", declarations.join("\n"))
}

#[test]
fn the_page_has_the_present_types() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../www/package/formats.d.ts");
    if std::env::var_os("ASKFEW_WRITE_TYPES").is_some() {
        std::fs::write(path, declarations()).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == declarations();
    assert!(is_current, "the types have changed; run this test with ASKFEW_WRITE_TYPES=1");
}
