//! www/studio/protocol.d.ts, from the Rust types.

use crate::failure::Failure;
use crate::job::Download;
use crate::operations::{SIGNATURES, Signature, visit_types};
use std::collections::BTreeMap;
use ts_rs::{Config, TS, TypeVisitor};

/// formats.d.ts declares these.
const IMPORTED: [&str; 2] = ["Endpoint", "StoredRecord"];

/// Each type that it meets, and those that they hold, by name. The order of meeting differs from build to build.
#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + ?Sized + 'static>(&mut self) {
        let config = Config::new().with_large_int("number");
        // Only a type of our own has a file.
        if T::output_path().is_none() {
            return;
        }
        let name = T::name(&config);
        if !IMPORTED.contains(&name.as_str()) && !self.0.contains_key(&name) {
            self.0.insert(name, format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&config)));
            T::visit_dependencies(self);
        }
    }
}

pub fn declarations() -> String {
    let operation = |Signature { op, doc, request, reply }: &Signature| {
        let doc = if doc.is_empty() { String::new() } else { format!("  /**{doc} */\n") };
        format!("{doc}  {op}: {{ request: {request}; reply: {reply} }};\n")
    };
    let operations: String = SIGNATURES.iter().map(operation).collect();
    let mut types = Declarations::default();
    types.visit::<Download>();
    types.visit::<Failure>();
    visit_types(&mut types);
    let types: Vec<_> = types.0.into_values().collect();
    format!("{}\nexport type Operations = {{\n{operations}}};\n\n{}", include_str!("envelope.d.ts"), types.join("\n"))
}
