//! The studio's web files, for either place where it runs.

use crate::bundle::{BUNDLE, STUDIO};
use anyhow::{Result, anyhow};
use askfew_study::site::Files;

/// The page's name on a static host.
pub const PAGE: &str = "index.html";
const TEMPLATE: &str = "studio.html";
const OFFLINE_WORKER: &str = "studio-offline.js";
const CORE: &str = "studio-core.wasm";
/// The page's names on a collector. It opens on the results or the crowd by the last two.
const ADDRESSES: [&str; 3] = [TEMPLATE, "researcher.html", "review.html"];

/// The studio's own files, and those of a respondent's page for its preview.
fn unrendered() -> Files {
    BUNDLE.folder("").chain(STUDIO.folder("")).map(|(name, bytes)| (name.into(), bytes.into())).collect()
}

fn render(files: &mut Files, name: &str, backend: &str, listed: &[&str]) -> Vec<u8> {
    String::from_utf8_lossy(&files.remove(name).unwrap_or_default())
        .replace("{{ build }}", STUDIO.build)
        .replace("{{ backend }}", backend)
        .replace("{{ files }}", &serde_json::Value::from(listed).to_string())
        .into()
}

pub fn for_collector() -> Vec<(String, Vec<u8>)> {
    let mut files = unrendered();
    files.retain(|name, _| name != CORE && name != OFFLINE_WORKER);
    let page = render(&mut files, TEMPLATE, "server", &[]);
    files.into_iter().chain(ADDRESSES.map(|name| (name.into(), page.clone()))).collect()
}

/// The page is last, so that a host never has it without the files that it names.
pub fn for_browser() -> Result<Vec<(String, Vec<u8>)>> {
    let mut files = unrendered();
    files.insert("studio-kit.zip".into(), askfew_studio::pack_kit(BUNDLE).map_err(|failure| anyhow!(failure.message))?);
    let page = render(&mut files, TEMPLATE, "browser", &[]);
    let names: Vec<_> = files.keys().filter(|name| *name != OFFLINE_WORKER).cloned().collect();
    let listed: Vec<_> = names.iter().map(String::as_str).chain([PAGE]).collect();
    let worker = render(&mut files, OFFLINE_WORKER, "browser", &listed);
    Ok(files.into_iter().chain([(OFFLINE_WORKER.into(), worker), (PAGE.into(), page)]).collect())
}
