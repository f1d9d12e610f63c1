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

/// The names under which modules import wasm-bindgen's output.
const ENGINE_BINDINGS: &str = "engine/bindings.js";
const CORE_BINDINGS: &str = "studio/core.js";
/// How the names of the studio's entries and pages start. They are kept apart, so that no respondent's site has them.
const STUDIO: &str = "studio";
/// The kiosk runs with no network, and as one file.
const UNSPLIT_ENTRY: &str = "kiosk.js";

fn main() -> Result<()> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for input in ["www", "src", "Cargo.toml"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    let engine = wasm::engine(&root, &out)?;
    let core = wasm::core(&root, &out)?;
    let mut site = Files::from([("askfew.wasm".into(), engine.wasm)]);
    let mut studio = Files::from([("studio-core.wasm".into(), core.wasm)]);
    let mut sources = Sources::new();
    for (path, bytes) in read_folder(&root.join("www"), "")? {
        let name = path.strip_prefix("pages/").unwrap_or(&path);
        if is_source(&path) {
            sources.insert(path, String::from_utf8(bytes)?);
        } else if name.starts_with(STUDIO) {
            studio.insert(name.into(), bytes);
        } else {
            site.insert(path, bytes);
        }
    }
    sources.extend([(ENGINE_BINDINGS.into(), engine.bindings), (CORE_BINDINGS.into(), core.bindings)]);
    // The scripts and stylesheets directly in www/ are the entries.
    for entry in sources.keys().filter(|path| !path.contains('/')) {
        let files = bundle(&sources, entry).with_context(|| format!("cannot bundle {entry}"))?;
        if entry.starts_with(STUDIO) { &mut studio } else { &mut site }.extend(files);
    }
    let source =
        embed("BUNDLE", &site, digest(&site), &out)? + &embed("STUDIO", &studio, digest((&site, &studio)), &out)?;
    Ok(fs::write(out.join("assets.rs"), source)?)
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

/// The source of a static `Bundle` with this name, for the binary to include.
fn embed(name: &str, files: &Files, build: String, out: &Path) -> Result<String> {
    let mut source = format!("pub static {name}: Bundle = Bundle {{ build: {build:?}, files: &[\n");
    for (name, bytes) in files {
        let path = out.join(name.replace('/', "-"));
        fs::write(&path, bytes)?;
        source += &format!("({name:?}, include_bytes!({path:?})),\n");
    }
    Ok(source + "] };\n")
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
