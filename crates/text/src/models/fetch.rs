//! Finding a model's files, in a folder or by name on Hugging Face.

use crate::Outage;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use ureq::http::StatusCode;
use ureq::tls::{RootCerts, TlsConfig};

pub const ENGLISH: &str = "sentence-transformers/all-MiniLM-L6-v2";
pub const MULTILINGUAL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
pub const ENTAILMENT: &str = "cross-encoder/nli-MiniLM2-L6-H768";

/// The commits of the default models that the thresholds were measured on.
const PINNED: [(&str, &str); 4] = [
    (ENGLISH, "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"),
    (MULTILINGUAL, "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"),
    (ENTAILMENT, "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d"),
    ("unitary/toxic-bert", "4d6c22e74ba2fdd26bc4f7238f50766b045a0d94"),
];

pub const POOLING_FILE: &str = "1_Pooling/config.json";
const WEIGHTS_FILE: &str = "model.safetensors";

#[derive(PartialEq)]
pub enum Kind {
    Embedder,
    Classifier,
}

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

/// The folder of a model. `name` is a folder, absolute or in the study, or else `owner/model` or
/// `owner/model@commit` to download once.
pub fn folder(name: &str, study: &Path, kind: Kind) -> Result<PathBuf, Outage> {
    if study.join(name).is_dir() {
        return Ok(study.join(name));
    }
    let pinned = PINNED.iter().copied().find(|&(known, _)| known == name);
    let (repository, revision) = name.split_once('@').or(pinned).unwrap_or((name, "main"));
    let is_plain = |part: &str| {
        part.starts_with(char::is_alphanumeric) && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    if !repository.split_once('/').is_some_and(|(owner, model)| [owner, model, revision].into_iter().all(is_plain)) {
        return Err(Outage::Model("it is neither a folder nor a name such as owner/model".into()));
    }
    let mut source = Source { repository, revision: revision.into(), folder: cache().join(name) };
    let is_offline = variable("HF_HUB_OFFLINE").is_some_and(|value| value != "0");
    // The weights come last, so they stand for a whole download.
    if !source.folder.join(WEIGHTS_FILE).exists() {
        if is_offline {
            return Err(Outage::Model("it has not been fetched, and HF_HUB_OFFLINE is set".into()));
        }
        source.require("config.json")?;
        if source.download("tokenizer.json")? == Fetched::NotThere {
            source.require("vocab.txt")?;
        }
        source.require(WEIGHTS_FILE)?;
    }
    // The default models pool by the mean.
    let lacks_pooling = kind == Kind::Embedder && pinned.is_none() && !source.folder.join(POOLING_FILE).exists();
    if lacks_pooling && !is_offline && source.download(POOLING_FILE)? == Fetched::NotThere {
        source.save(POOLING_FILE, &b"{}"[..]).map_err(|error| Outage::Model(error.to_string()))?;
    }
    Ok(source.folder)
}

#[derive(PartialEq)]
enum Fetched {
    Saved,
    NotThere,
}

struct Source<'a> {
    repository: &'a str,
    revision: String,
    folder: PathBuf,
}

impl Source<'_> {
    fn require(&mut self, file: &str) -> Result<(), Outage> {
        match self.download(file)? {
            Fetched::Saved => Ok(()),
            Fetched::NotThere => Err(Outage::Model(format!("{file} could not be fetched (404 Not Found)"))),
        }
    }

    fn download(&mut self, file: &str) -> Result<Fetched, Outage> {
        let hub = variable("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
        let failed =
            |cause: &dyn ToString| Outage::Model(format!("{file} could not be fetched ({})", cause.to_string()));
        let address = format!("{}/{}/resolve/{}/{file}", hub.trim_end_matches('/'), self.repository, self.revision);
        let response = agent(Duration::from_secs(3600)).get(address).call().map_err(|error| failed(&error))?;
        match response.status() {
            StatusCode::NOT_FOUND => return Ok(Fetched::NotThere),
            status if !status.is_success() => return Err(failed(&status)),
            _ => {}
        }
        // The other files then come from the same commit, even if the branch moves meanwhile.
        let commit = response.headers().get("x-repo-commit").and_then(|value| value.to_str().ok());
        if let Some(commit) = commit.filter(|commit| commit.bytes().all(|byte| byte.is_ascii_hexdigit())) {
            self.revision = commit.into();
        }
        if file == WEIGHTS_FILE && !std::io::stderr().is_terminal() {
            eprintln!("Fetching the model {}@{}, once, into {}", self.repository, self.revision, self.folder.display());
        }
        let style = ProgressStyle::with_template("Fetching {msg} {wide_bar} {bytes}/{total_bytes}");
        let bar = ProgressBar::new(response.body().content_length().unwrap_or(0));
        let bar = bar.with_message(self.repository.to_owned()).with_style(style.expect("the template is constant"));
        let saved = self.save(file, bar.wrap_read(response.into_body().into_reader()));
        bar.finish_and_clear();
        saved.map(|()| Fetched::Saved).map_err(|error| failed(&error))
    }

    fn save(&self, file: &str, mut content: impl std::io::Read) -> std::io::Result<()> {
        let path = self.folder.join(file);
        let folder = path.parent().unwrap_or(&self.folder);
        std::fs::create_dir_all(folder)?;
        let mut scratch = tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        std::io::copy(&mut content, &mut scratch)?;
        scratch.persist(&path)?;
        Ok(())
    }
}
