//! Builds the wasm, the scripts and the styles, and lists them for the binary to embed. Doing it here is what
//! lets `cargo install` work with nothing but Rust.

mod modules;
mod scripts;
mod styles;
mod trim;
mod wasm;

use anyhow::{Context, Result};
use modules::Sources;
use scripts::Splitting;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// By path.
type Files = BTreeMap<String, Vec<u8>>;

/// The name under which modules import wasm-bindgen's output.
const BINDINGS: &str = "engine/bindings.js";
/// The kiosk runs with no network, and as one file.
const UNSPLIT_ENTRY: &str = "kiosk.js";

fn main() -> Result<()> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for input in ["www", "src", "Cargo.toml"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    let (module, bindings) = wasm::build(&root, &out)?;
    let mut files = Files::from([("askfew.wasm".into(), module)]);
    let mut sources = Sources::from([(BINDINGS.into(), bindings)]);
    for (path, bytes) in read_folder(&root.join("www"), "")? {
        if is_source(&path) {
            sources.insert(path, String::from_utf8(bytes)?);
        } else {
            files.insert(path, bytes);
        }
    }
    // The scripts and stylesheets directly in www/ are the entries.
    for entry in sources.keys().filter(|path| !path.contains('/')) {
        files.extend(bundle(&sources, entry).with_context(|| format!("cannot bundle {entry}"))?);
    }
    embed(&files, &out)
}

/// Whether a file reaches browsers only as part of a bundle. Pages and the npm package's files go as they are.
fn is_source(path: &str) -> bool {
    let is_verbatim = path.starts_with("pages/") || path.starts_with("package/");
    !is_verbatim && [".js", ".ts", ".css"].iter().any(|extension| path.ends_with(extension))
}

fn bundle(sources: &Sources, entry: &str) -> Result<Files> {
    if entry.ends_with(".css") {
        return Ok(Files::from([(entry.into(), styles::bundle(sources, entry)?.into())]));
    }
    let splitting = if entry == UNSPLIT_ENTRY { Splitting::None } else { Splitting::Chunks };
    scripts::bundle(sources, entry, splitting)
}

/// Writes assets.rs, which the binary includes.
fn embed(files: &Files, out: &Path) -> Result<()> {
    let mut source = format!("pub const BUILD: &str = {:?};\n", digest(files));
    source += "pub static FILES: &[(&str, &[u8])] = &[\n";
    for (name, bytes) in files {
        let path = out.join(name.replace('/', "-"));
        fs::write(&path, bytes)?;
        source += &format!("({name:?}, include_bytes!({path:?})),\n");
    }
    Ok(fs::write(out.join("assets.rs"), source + "];")?)
}

/// Every file under `folder`, by its path from `www`.
fn read_folder(www: &Path, folder: &str) -> Result<Files> {
    let mut files = Files::new();
    for entry in fs::read_dir(www.join(folder))? {
        let entry = entry?;
        let path = format!("{folder}{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            files.extend(read_folder(www, &format!("{path}/"))?);
        } else {
            files.insert(path, fs::read(entry.path())?);
        }
    }
    Ok(files)
}

/// Eight hex digits that tell one content from another.
fn digest(content: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:08x}", hasher.finish() as u32)
}
