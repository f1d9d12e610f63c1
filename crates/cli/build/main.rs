//! Builds the wasm and the JS bundles, and lists them for the binary to embed. Doing it here is what lets
//! `cargo install` work with nothing but Rust.

mod bundle;
mod wasm;

use anyhow::{Context, Result};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<()> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let (www, out) = (root.join("www"), PathBuf::from(env::var("OUT_DIR")?));
    for input in ["www", "src", "Cargo.toml"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    let (module, bindings) = wasm::build(&root, &out)?;
    let mut files = BTreeMap::from([("askfew.wasm".to_string(), module)]);
    for name in list(&www, "")? {
        let path = www.join(&name);
        let is_verbatim = name.starts_with("pages/") || name.starts_with("package/");
        let bytes = match path.extension().and_then(|extension| extension.to_str()) {
            _ if is_verbatim => fs::read(&path)?,
            Some("js") if !name.contains('/') => bundle::script(&www, &name, &bindings).context(name.clone())?.into(),
            Some("css") if !name.contains('/') => bundle::style(&www, &name).context(name.clone())?.into(),
            Some("js" | "ts" | "css") => continue,
            _ => fs::read(&path)?,
        };
        files.insert(name, bytes);
    }

    let mut hasher = DefaultHasher::new();
    files.hash(&mut hasher);
    let mut source = format!(
        "pub const BUILD: &str = \"{:08x}\";\npub static FILES: &[(&str, &[u8])] = &[\n",
        hasher.finish() as u32
    );
    for (name, bytes) in files {
        let path = out.join(name.replace('/', "-"));
        fs::write(&path, bytes)?;
        source += &format!("({name:?}, include_bytes!({path:?})),\n");
    }
    Ok(fs::write(out.join("assets.rs"), source + "];")?)
}

/// Every file under `folder`, by its path from `www`.
fn list(www: &Path, folder: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(www.join(folder))? {
        let entry = entry?;
        let name = format!("{folder}{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() { names.extend(list(www, &format!("{name}/"))?) } else { names.push(name) }
    }
    Ok(names)
}
