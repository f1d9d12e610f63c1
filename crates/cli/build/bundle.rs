//! Joins an entry and the modules it imports into one scope, and minifies the result. That is all the
//! bundling www/ needs, since its imports are plain and its top-level names are unique.

use anyhow::{Result, bail, ensure};
use oxc::allocator::Allocator;
use oxc::ast::ast::{ImportDeclarationSpecifier, Statement};
use oxc::codegen::{Codegen, CodegenOptions};
use oxc::minifier::{CompressOptions, MangleOptions, Minifier, MinifierOptions};
use oxc::parser::Parser;
use oxc::semantic::SemanticBuilder;
use oxc::span::{GetSpan, SourceType};
use std::path::Path;

/// The name under which modules import wasm-bindgen's output.
const BINDINGS: &str = "engine/bindings.js";

struct Bundle<'a> {
    www: &'a Path,
    bindings: &'a str,
    seen: Vec<String>,
    source: String,
}

impl Bundle<'_> {
    fn add(&mut self, name: String) -> Result<()> {
        if self.seen.contains(&name) {
            return Ok(());
        }
        let is_entry = self.seen.is_empty();
        self.seen.push(name.clone());
        let text = if name == BINDINGS { self.bindings.into() } else { std::fs::read_to_string(self.www.join(&name))? };
        let allocator = Allocator::default();
        let parsed = Parser::new(&allocator, &text, SourceType::mjs()).parse();
        ensure!(parsed.diagnostics.is_empty(), "{name}: {:?}", parsed.diagnostics);
        let mut own = String::new();
        for statement in &parsed.program.body {
            match statement {
                Statement::ImportDeclaration(import) => {
                    let is_plain = |specifier: &ImportDeclarationSpecifier| matches!(specifier, ImportDeclarationSpecifier::ImportSpecifier(named) if named.imported.name() == named.local.name);
                    ensure!(
                        import.specifiers.iter().flatten().all(is_plain),
                        "{name}: import by name, and without `as`"
                    );
                    self.add(resolve(&name, &import.source.value))?;
                }
                Statement::ExportFromDeclaration(export) => {
                    self.add(resolve(&name, &export.source.value))?;
                    let names: Vec<_> =
                        export.specifiers.iter().map(|specifier| specifier.span.source_text(&text)).collect();
                    if is_entry {
                        own += &format!("export {{ {} }}", names.join(", "));
                    }
                }
                Statement::ExportDeclaration(export) if !is_entry => {
                    own += export.declaration.span().source_text(&text)
                }
                Statement::ExportNamedDeclaration(_) if !is_entry => {}
                Statement::ExportAllDeclaration(_) => bail!("{name}: export by name"),
                other => own += other.span().source_text(&text),
            }
            own += ";\n";
        }
        self.source += &own;
        Ok(())
    }
}

fn resolve(importer: &str, relative: &str) -> String {
    let mut parts: Vec<_> = importer.split('/').collect();
    parts.pop();
    for part in relative.split('/').filter(|part| *part != ".") {
        if part == ".." { _ = parts.pop() } else { parts.push(part) }
    }
    parts.join("/")
}

pub fn script(www: &Path, entry: &str, bindings: &str) -> Result<String> {
    let mut bundle = Bundle { www, bindings, seen: Vec::new(), source: String::new() };
    bundle.add(entry.into())?;
    let allocator = Allocator::default();
    let mut program = Parser::new(&allocator, &bundle.source, SourceType::mjs()).parse().program;
    let clashes = SemanticBuilder::new().with_check_syntax_error(true).build(&program).diagnostics;
    ensure!(clashes.is_empty(), "top-level names must be unique within a bundle: {clashes:?}");

    let mut compress = CompressOptions::smallest();
    compress.target = oxc_compat::EngineTargets::from_target("safari15").map_err(anyhow::Error::msg)?;
    let options = MinifierOptions {
        mangle: Some(MangleOptions::default()),
        compress: Some(compress),
        ..MinifierOptions::default()
    };
    let minified = Minifier::new(options).minify(&allocator, &mut program);
    let codegen = Codegen::new().with_options(CodegenOptions::minify()).with_scoping(minified.scoping);
    Ok(codegen.with_private_member_mappings(minified.class_private_mappings).build(&program).code)
}

/// Puts each `@import` in place, and drops comments and indentation.
pub fn style(www: &Path, entry: &str) -> Result<String> {
    let mut css = String::new();
    for line in std::fs::read_to_string(www.join(entry))?.lines() {
        match line.strip_prefix("@import '").and_then(|rest| rest.strip_suffix("';")) {
            Some(name) => css += &style(www, &resolve(entry, name))?,
            None => css += &format!("{line}\n"),
        }
    }
    let code: String = format!("*/{css}").split("/*").filter_map(|part| Some(part.split_once("*/")?.1)).collect();
    let words = code.split_whitespace().collect::<Vec<_>>().join(" ");
    let spaces = [(" { ", "{"), ("; }", "}"), ("; ", ";"), ("} ", "}")];
    Ok(spaces.iter().fold(words, |css, (from, to)| css.replace(from, to)))
}
