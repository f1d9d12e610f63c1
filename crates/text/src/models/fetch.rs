//! Finding a model's files, in a folder or by name on Hugging Face.

use crate::Outage;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use ureq::tls::{RootCerts, TlsConfig};

/// A client that trusts the system's certificates, and leaves error statuses to its caller.
#[expect(
    deprecated,
    reason = "the database driver uses ring too, and the other provider needs a C toolchain of its own"
)]
pub fn agent(timeout: Duration) -> ureq::Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .timeout_connect(Some(timeout.min(Duration::from_secs(15))))
        .timeout_recv_response(Some(timeout.min(Duration::from_secs(600))))
        .timeout_global(Some(timeout))
        .build()
        .into()
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn cache() -> PathBuf {
    variable("ASKFEW_MODELS").map(PathBuf::from).unwrap_or_else(|| {
        let named = variable("XDG_CACHE_HOME").or_else(|| variable("LOCALAPPDATA")).map(PathBuf::from);
        named.unwrap_or_else(|| std::env::home_dir().unwrap_or_default().join(".cache")).join("askfew/models")
    })
}

/// The folder of a model. `name` is a folder, absolute or in the study, or else a name to download once.
pub fn folder(name: &str, study: &Path) -> Result<PathBuf, Outage> {
    if study.join(name).is_dir() {
        return Ok(study.join(name));
    }
    let plain = |part: &str| {
        part.starts_with(char::is_alphanumeric) && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if !name.split_once('/').is_some_and(|(owner, model)| plain(owner) && plain(model)) {
        return Err(Outage::Model("it is neither a folder nor a name such as owner/model".into()));
    }
    let folder = cache().join(name);
    // The weights come last, so they stand for a whole download.
    if !folder.join("model.safetensors").exists() {
        if variable("HF_HUB_OFFLINE").is_some_and(|value| value != "0") {
            return Err(Outage::Model("it has not been fetched, and HF_HUB_OFFLINE is set".into()));
        }
        download(name, "config.json", &folder)?;
        download(name, "tokenizer.json", &folder).or_else(|_| download(name, "vocab.txt", &folder))?;
        download(name, "model.safetensors", &folder)?;
    }
    Ok(folder)
}

fn download(name: &str, file: &str, folder: &Path) -> Result<(), Outage> {
    let hub = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let failed = |cause: &dyn ToString| Outage::Model(format!("{file} could not be fetched ({})", cause.to_string()));
    let address = format!("{}/{name}/resolve/main/{file}", hub.trim_end_matches('/'));
    let response = agent(Duration::from_secs(3600)).get(address).call().map_err(|error| failed(&error))?;
    if !response.status().is_success() {
        return Err(failed(&response.status()));
    }
    if file.ends_with("safetensors") && !std::io::stderr().is_terminal() {
        eprintln!("Fetching the model {name}, once, into {}", folder.display());
    }
    let style = ProgressStyle::with_template("Fetching {msg} {wide_bar} {bytes}/{total_bytes}");
    let bar = ProgressBar::new(response.body().content_length().unwrap_or(0)).with_message(name.to_owned());
    let bar = bar.with_style(style.expect("the template is constant"));
    let save = || -> std::io::Result<()> {
        std::fs::create_dir_all(folder)?;
        let mut scratch = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        std::io::copy(&mut bar.wrap_read(response.into_body().into_reader()), &mut scratch)?;
        scratch.persist(folder.join(file))?;
        Ok(())
    };
    let saved = save();
    bar.finish_and_clear();
    saved.map_err(|error| failed(&error))
}
