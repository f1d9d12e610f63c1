//! Bundles a stylesheet.

use crate::modules::{Sources, resolve};
use anyhow::{Context, Result};

/// The entry with each `@import` put in place, minified.
pub fn bundle(sources: &Sources, entry: &str) -> Result<String> {
    let css = with_imports(sources, entry)?;
    Ok(minifier::css::minify(&css).map_err(anyhow::Error::msg)?.to_string())
}

fn with_imports(sources: &Sources, path: &str) -> Result<String> {
    let mut css = String::new();
    for line in sources.get(path).with_context(|| format!("there is no {path}"))?.lines() {
        match line.strip_prefix("@import '").and_then(|rest| rest.strip_suffix("';")) {
            Some(relative) => css += &with_imports(sources, &resolve(path, relative))?,
            None => css += &format!("{line}\n"),
        }
    }
    Ok(css)
}
