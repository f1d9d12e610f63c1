//! The graph of ES modules that an entry reaches, as oxc reads it.

use anyhow::{Context, Result, bail, ensure};
use oxc::allocator::Allocator;
use oxc::ast::ast::{Statement, StringLiteral};
use oxc::parser::{ParseOptions, Parser, ParserReturn};
use oxc::span::{SourceType, Span};
use oxc::syntax::module_record::{ExportExportName, ExportImportName, ImportImportName, ModuleRecord};
use std::collections::BTreeMap;

/// The text of each source file, by its path from `www/`.
pub type Sources = BTreeMap<String, String>;

/// What a name in a module stands for.
pub enum Binding {
    /// A declaration in the module itself.
    Local(String),
    Imported {
        module: String,
        export: String,
    },
    /// `import * as name`.
    Namespace {
        module: String,
    },
}

/// A call of `import()`.
pub struct DynamicImport {
    pub module: String,
    pub call: Span,
}

pub struct Module {
    pub source: String,
    /// The modules that run before this one, in order.
    pub dependencies: Vec<String>,
    pub imports: BTreeMap<String, Binding>,
    pub exports: BTreeMap<String, Binding>,
    pub dynamic_imports: Vec<DynamicImport>,
    /// Whether it has a top-level `let`, so that two copies of it could disagree.
    pub has_state: bool,
}

impl Module {
    pub fn read(sources: &Sources, path: &str) -> Result<Self> {
        let source = sources.get(path).context("there is no such module")?;
        let allocator = Allocator::default();
        let parsed = parse(&allocator, source)?;
        let record = parsed.module_record.as_ref().context("the parser listed no imports")?;
        let mut dependencies = Vec::new();
        let mut has_state = false;
        for statement in &parsed.program.body {
            match statement {
                Statement::ImportDeclaration(import) => dependencies.push(named(path, &import.source)),
                Statement::ExportFromDeclaration(export) => dependencies.push(named(path, &export.source)),
                Statement::ExportAllDeclaration(_) | Statement::ExportDefaultDeclaration(_) => bail!("export by name"),
                Statement::VariableDeclaration(variable) => has_state |= !variable.kind.is_const(),
                _ => {}
            }
        }
        Ok(Self {
            source: source.clone(),
            dependencies,
            imports: imports(path, record)?,
            exports: exports(path, record)?,
            dynamic_imports: dynamic_imports(path, source, record)?,
            has_state,
        })
    }
}

pub fn parse<'a>(allocator: &'a Allocator, source: &'a str) -> Result<ParserReturn<'a>> {
    let options = ParseOptions { build_module_record: true, ..ParseOptions::default() };
    let parsed = Parser::new(allocator, source, SourceType::mjs()).with_options(options).parse();
    ensure!(parsed.diagnostics.is_empty(), "{:?}", parsed.diagnostics);
    Ok(parsed)
}

fn named(importer: &str, literal: &StringLiteral) -> String {
    resolve(importer, &literal.value.display().to_string())
}

/// The path from `www/` of a file that `importer` names.
pub fn resolve(importer: &str, relative: &str) -> String {
    let mut parts: Vec<_> = importer.split('/').collect();
    parts.pop();
    for part in relative.split('/') {
        match part {
            "." => {}
            ".." => _ = parts.pop(),
            name => parts.push(name),
        }
    }
    parts.join("/")
}

fn imports(path: &str, record: &ModuleRecord) -> Result<BTreeMap<String, Binding>> {
    let mut imports = BTreeMap::new();
    for entry in &record.import_entries {
        let module = resolve(path, &entry.module_request.name);
        let binding = match &entry.import_name {
            ImportImportName::Name(export) => Binding::Imported { module, export: export.name.to_string() },
            ImportImportName::Default(_) => Binding::Imported { module, export: "default".into() },
            ImportImportName::NamespaceObject => Binding::Namespace { module },
            ImportImportName::Source(_) => bail!("`import source` is not supported"),
        };
        imports.insert(entry.local_name.name.to_string(), binding);
    }
    Ok(imports)
}

fn exports(path: &str, record: &ModuleRecord) -> Result<BTreeMap<String, Binding>> {
    let mut exports = BTreeMap::new();
    for entry in record.local_export_entries.iter().chain(&record.indirect_export_entries) {
        let name = match &entry.export_name {
            ExportExportName::Name(export) => export.name.to_string(),
            _ => "default".into(),
        };
        let binding = match (&entry.module_request, &entry.import_name) {
            (Some(request), ExportImportName::Name(export)) => {
                Binding::Imported { module: resolve(path, &request.name), export: export.name.to_string() }
            }
            _ => Binding::Local(entry.local_name.name().context("export by name")?.to_string()),
        };
        exports.insert(name, binding);
    }
    Ok(exports)
}

fn dynamic_imports(path: &str, source: &str, record: &ModuleRecord) -> Result<Vec<DynamicImport>> {
    let mut imports = Vec::new();
    for import in &record.dynamic_imports {
        let argument = import.module_request.source_text(source);
        let relative = argument.strip_prefix(['\'', '"']).and_then(|rest| rest.strip_suffix(['\'', '"']));
        let relative = relative.with_context(|| format!("import({argument}) needs a path in quotes"))?;
        imports.push(DynamicImport { module: resolve(path, relative), call: import.span });
    }
    Ok(imports)
}
