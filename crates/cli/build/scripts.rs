//! Bundles an entry and the modules that it imports into one scope. oxc does the work that needs to understand
//! JavaScript: it finds each module's top-level names and their uses, renames them apart, and minifies.
//!
//! A ready-made bundler would add some eighty crates to every `cargo install`.

use crate::modules::{Binding, Module, Sources, parse};
use crate::{Files, digest};
use anyhow::{Context, Result, ensure};
use oxc::allocator::Allocator;
use oxc::ast::ast::Statement;
use oxc::codegen::{Codegen, CodegenOptions};
use oxc::minifier::{CompressOptions, MangleOptions, Minifier, MinifierOptions};
use oxc::semantic::SemanticBuilder;
use std::collections::BTreeMap;

/// What becomes of a module that is loaded with `import()`.
#[derive(Clone, Copy, PartialEq)]
pub enum Splitting {
    /// It is a file of its own, with its own copy of whatever it imports.
    Chunks,
    /// It is part of the entry's file.
    None,
}

/// The entry's file and its chunks.
pub fn bundle(sources: &Sources, entry: &str, splitting: Splitting) -> Result<Files> {
    let mut chunks = Files::new();
    let code = Bundle::read(sources, entry, splitting)?.write(&mut chunks)?;
    chunks.insert(entry.into(), code.into());
    Ok(chunks)
}

struct Bundle<'a> {
    sources: &'a Sources,
    entry: &'a str,
    splitting: Splitting,
    modules: BTreeMap<String, Module>,
    /// The modules' paths, in the order in which they run.
    order: Vec<String>,
}

impl<'a> Bundle<'a> {
    fn read(sources: &'a Sources, entry: &'a str, splitting: Splitting) -> Result<Self> {
        let mut bundle = Self { sources, entry, splitting, modules: BTreeMap::new(), order: Vec::new() };
        bundle.add(entry)?;
        Ok(bundle)
    }

    fn add(&mut self, path: &str) -> Result<()> {
        if self.modules.contains_key(path) {
            return Ok(());
        }
        let module = Module::read(self.sources, path).with_context(|| path.to_string())?;
        let dependencies = module.dependencies.clone();
        let loaded_later: Vec<_> = module.dynamic_imports.iter().map(|import| import.module.clone()).collect();
        self.modules.insert(path.into(), module);
        for dependency in &dependencies {
            self.add(dependency).with_context(|| path.to_string())?;
        }
        self.order.push(path.into());
        if self.splitting == Splitting::None {
            loaded_later.iter().try_for_each(|module| self.add(module))?;
        }
        Ok(())
    }

    fn write(&self, chunks: &mut Files) -> Result<String> {
        let mut code = String::new();
        for path in &self.order {
            code += &self.link(path, chunks).with_context(|| path.clone())?;
        }
        for (export, binding) in &self.modules[self.entry].exports {
            code += &format!("export {{ {} as {export} }};", self.global_name(self.entry, binding)?);
        }
        minify(&code)
    }

    /// One module's code, with no imports or exports, and with the names that it has in the bundle.
    fn link(&self, path: &str, chunks: &mut Files) -> Result<String> {
        let module = &self.modules[path];
        let mut source = module.source.clone();
        for import in module.dynamic_imports.iter().rev() {
            let call = match self.splitting {
                Splitting::Chunks => format!("import('./{}')", self.write_chunk(&import.module, chunks)?),
                Splitting::None => format!("Promise.resolve({})", self.namespace(&import.module)?),
            };
            source.replace_range(import.call.start as usize..import.call.end as usize, &call);
        }

        let allocator = Allocator::default();
        let mut program = parse(&allocator, &source)?.program;
        let mut scoping = SemanticBuilder::new().build(&program).semantic.into_scoping();
        let mut namespaces = String::new();
        for symbol in scoping.iter_bindings_in(scoping.root_scope_id()).collect::<Vec<_>>() {
            let name = scoping.symbol_name(symbol);
            let global = match module.imports.get(name) {
                Some(binding @ Binding::Imported { .. }) => self.global_name(path, binding)?,
                _ => unique_name(path, name),
            };
            if let Some(Binding::Namespace { module }) = module.imports.get(name) {
                namespaces += &format!("const {global} = {};", self.namespace(module)?);
            }
            scoping.set_symbol_name(symbol, global.as_str().into());
        }

        for statement in program.body.drain(..).collect::<Vec<_>>() {
            match statement {
                Statement::ExportDeclaration(export) => program.body.push(export.unbox().declaration.into()),
                other if other.is_module_declaration() => {}
                other => program.body.push(other),
            }
        }
        Ok(namespaces + &Codegen::new().with_scoping(Some(scoping)).build(&program).code)
    }

    /// Follows imports to the declaration, and gives the name that it has in the bundle.
    fn global_name(&self, path: &str, binding: &Binding) -> Result<String> {
        match binding {
            Binding::Local(name) => Ok(unique_name(path, name)),
            Binding::Imported { module, export } => {
                let declared = self.modules[module].exports.get(export);
                self.global_name(module, declared.with_context(|| format!("{module} does not export {export}"))?)
            }
            Binding::Namespace { .. } => unreachable!("a namespace is declared by the module that imports it"),
        }
    }

    /// An object literal with all of a module's exports.
    fn namespace(&self, path: &str) -> Result<String> {
        let mut getters = String::new();
        for (export, binding) in &self.modules[path].exports {
            getters += &format!("get {export}() {{ return {} }},", self.global_name(path, binding)?);
        }
        Ok(format!("{{ {getters} }}"))
    }

    /// Gives the chunk's file name. That holds a digest, so a cached chunk never meets a newer entry.
    fn write_chunk(&self, path: &str, chunks: &mut Files) -> Result<String> {
        let chunk = Bundle::read(self.sources, path, self.splitting)?;
        for (copied, module) in &chunk.modules {
            let is_shared = self.modules.contains_key(copied);
            ensure!(!(is_shared && module.has_state), "{path} would get its own copy of the state in {copied}");
        }
        let code = chunk.write(chunks)?;
        let name = format!("chunk-{}.js", digest(&code));
        chunks.insert(name.clone(), code.into());
        Ok(name)
    }
}

fn unique_name(path: &str, name: &str) -> String {
    format!("{name}${}", digest(path))
}

fn minify(code: &str) -> Result<String> {
    let allocator = Allocator::default();
    let mut program = parse(&allocator, code)?.program;
    let target = oxc_compat::EngineTargets::from_target("safari15").map_err(anyhow::Error::msg)?;
    let options = MinifierOptions {
        mangle: Some(MangleOptions::default()),
        compress: Some(CompressOptions { target, ..CompressOptions::smallest() }),
        ..MinifierOptions::default()
    };
    let minified = Minifier::new(options).minify(&allocator, &mut program);
    let codegen = Codegen::new().with_options(CodegenOptions::minify()).with_scoping(minified.scoping);
    Ok(codegen.with_private_member_mappings(minified.class_private_mappings).build(&program).code)
}
