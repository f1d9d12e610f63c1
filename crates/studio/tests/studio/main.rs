//! The studio's core, through its protocol, on studies in memory.

mod columns;
mod editing;
mod results;
mod starting;
mod support;

#[test]
fn the_pages_have_the_present_types() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../www/studio/protocol.d.ts");
    if std::env::var_os("ASKFEW_WRITE_TYPES").is_some() {
        std::fs::write(path, askfew_studio::declarations()).unwrap();
    }
    let is_current = std::fs::read_to_string(path).unwrap() == askfew_studio::declarations();
    assert!(is_current, "the types have changed; run this test with ASKFEW_WRITE_TYPES=1");
}
