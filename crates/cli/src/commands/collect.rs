//! The commands that write to a study's database.

use super::Stored;
use crate::terminal::warn;
use crate::{say, site};
use anyhow::{Context, Result, bail, ensure};
use askfew_collector::store::{DATABASE_FILE, Store};
use askfew_collector::{import, server};
use askfew_study::error::InFile;
use askfew_study::folder::Study;
use askfew_study::incoming::Join;
use std::net::IpAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Serve {
    #[command(flatten)]
    stored: Stored,
    /// 0 takes any free port
    #[arg(long, env = "PORT", default_value_t = 8080)]
    port: u16,
    /// The address to listen on. 0.0.0.0 lets other machines in
    #[arg(long, default_value = "127.0.0.1")]
    host: IpAddr,
    /// Requests a second from one address. It may send a hundred times as many at once
    #[arg(long, default_value = "50")]
    rate: NonZeroU32,
    /// How many of the proxies in front have a public address, as a CDN does. Private ones are found without this
    #[arg(long, default_value_t = 0, value_name = "N")]
    public_proxies: usize,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        self.stored.with(async |mut study, store| {
            let version = study.current()?;
            if store.is_shared() {
                prepare_to_share(&mut study, store).await?;
            } else {
                study.archive(&version)?;
            }
            let token = server::token(&study, std::env::var("ASKFEW_TOKEN").ok())?;
            let listener = tokio::net::TcpListener::bind((self.host, self.port)).await;
            let taken = || format!("cannot listen on port {}; choose another with --port", self.port);
            let listener = listener.with_context(taken)?;
            let address = listener.local_addr()?;
            super::warn_if_unfitted(&version);
            let files = site::served_files(&study, &version)?;
            say!("Survey:     http://{address}/");
            // A log may be read by others, so only a person at a terminal is shown the token.
            let secret = match std::io::IsTerminal::is_terminal(&std::io::stdout()) {
                true => format!("#token={token}"),
                false => format!(" (the token is ASKFEW_TOKEN, or in {})", study.path("token").display()),
            };
            say!("Researcher: http://{address}/researcher{secret}");
            let limits = server::Limits { rate: self.rate, public_proxies: self.public_proxies };
            let store = store.clone();
            let config = server::Config { study, version, store, files, build: site::BUILD, token, limits };
            Ok(server::serve(config, listener, interrupted()).await?)
        })
    }
}

/// Collectors that share a database must agree, and their folders may be read-only.
async fn prepare_to_share(study: &mut Study, store: &Store) -> Result<()> {
    if std::env::var_os("ASKFEW_TOKEN").is_none() {
        warn("set ASKFEW_TOKEN, or each collector makes a token of its own and keeps it on its own disk");
    }
    if study.survey.kiosk.pin.is_none() && !study.path("kiosk-pin").exists() {
        let pin = store.agreed("kiosk_pin", &site::fresh_pin()?).await?;
        eprintln!("The kiosk's staff PIN is {pin}.");
        study.survey.kiosk.pin = Some(pin);
    }
    Ok(())
}

async fn interrupted() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! { _ = terminate.recv() => {}, _ = tokio::signal::ctrl_c() => {} };
    }
    drop(tokio::signal::ctrl_c().await);
}

#[derive(clap::Args)]
pub struct Import {
    #[command(flatten)]
    stored: Stored,
    /// Records (JSON, JSON lines, or an endpoint's or Qualtrics's table), folders of them, or a table to join
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What a table joins on: interview_id, a URL parameter or a fixed question. NAME=COLUMN if its column has another name
    #[arg(long, value_name = "NAME")]
    key: Option<String>,
    /// The table's columns to keep
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    columns: Vec<String>,
}

impl Import {
    pub fn run(self) -> Result<()> {
        let mut files = Vec::new();
        for path in &self.files {
            let inside = || {
                Ok::<_, std::io::Error>(
                    path.read_dir()?.flatten().map(|entry| entry.path()).collect::<std::collections::BTreeSet<_>>(),
                )
            };
            let is_data = |path: &PathBuf| {
                path.is_file() && path.file_name().is_some_and(|name| !name.to_string_lossy().starts_with('.'))
            };
            if path.is_dir() {
                files.extend(inside().in_file(path)?.into_iter().filter(is_data))
            } else {
                files.push(path.clone())
            }
        }
        let (key, key_column) = self.key.as_deref().map(|key| key.split_once('=').unwrap_or((key, key))).unzip();
        self.stored.with(async |study, store| {
            if let Ok(version) = study.current() {
                store.keep_version(&version).await?;
            }
            let (mut refused, mut joined, mut took_some) = (Vec::new(), false, false);
            for path in &files {
                let found =
                    match import::import(store, &study, path, Join { key, key_column, columns: &self.columns }).await {
                        Err(askfew_collector::Error::Study(error)) => {
                            refused.push(error.to_string());
                            continue;
                        }
                        other => other?,
                    };
                let cells = if found.cells > 0 {
                    format!("; {} joined values, {} new or changed", found.cells, found.changed)
                } else {
                    String::new()
                };
                say!("{}: {} records, {} new{cells}", path.display(), found.records, found.added);
                if found.unknown_version > 0 {
                    warn(format!(
                        "{} records name a version that is not in {}; they are stored and flagged",
                        found.unknown_version,
                        study.path("versions").display()
                    ));
                }
                refused.extend(found.refused);
                joined |= found.cells > 0;
                took_some |= found.cells + found.records > 0;
            }
            super::crowd::process(&study, store).await?;
            if joined {
                let field = store.field(&study, true).await?;
                for (name, column) in &field.joined {
                    let matched = field
                        .cases
                        .iter()
                        .filter(|case| field.value(askfew_study::field::Variable::Joined(column), case).is_some());
                    say!("  {name} is known for {} of {} interviews", matched.count(), field.cases.len());
                }
            }
            if !refused.is_empty() {
                let rest = if took_some { "; everything else was" } else { "" };
                bail!("{}\n{} could not be imported{rest}", refused[..refused.len().min(20)].join("\n"), refused.len());
            }
            Ok(())
        })
    }
}

#[derive(clap::Args)]
pub struct Erase {
    #[command(flatten)]
    stored: Stored,
    #[arg(required = true, value_name = "INTERVIEW_ID")]
    ids: Vec<String>,
}

impl Erase {
    pub fn run(self) -> Result<()> {
        if let Some(id) = self.ids.iter().find(|id| !askfew_study::record::is_id(id)) {
            bail!("{id} is not an interview id, which is 32 hexadecimal digits");
        }
        self.stored.with(async |_, store| {
            for id in &self.ids {
                say!(
                    "{id}: {}",
                    if store.erase(id).await? { "erased" } else { "not here, and will not be stored if it arrives" }
                );
            }
            Ok(())
        })
    }
}

#[derive(clap::Args)]
pub struct Backup {
    #[command(flatten)]
    stored: Stored,
    /// A new folder, which becomes a study of its own
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Backup {
    pub fn run(self) -> Result<()> {
        ensure!(
            self.out.read_dir().map_or(true, |mut entries| entries.next().is_none()),
            "{} is not empty; back up into a new folder",
            self.out.display()
        );
        self.stored.with(async |study, store| {
            std::fs::create_dir_all(&self.out).in_file(&self.out)?;
            for name in [
                "survey.toml",
                "survey.schema.json",
                "model.json",
                "exclude.csv",
                "theme.css",
                "kiosk-pin",
                ".gitignore",
            ]
            .into_iter()
            .filter(|name| study.path(name).exists())
            {
                std::fs::copy(study.path(name), self.out.join(name)).in_file(&study.path(name))?;
            }
            let copy = Study { folder: self.out.clone(), ..study.clone() };
            study.versions()?.iter().try_for_each(|version| copy.archive(version))?;
            let count = store.back_up(&copy.path(DATABASE_FILE)).await?;
            say!("Copied the study and its {count} records to {}.", self.out.display());
            Ok(())
        })
    }
}

#[derive(clap::Args)]
pub struct Move {
    #[command(flatten)]
    stored: Stored,
    /// The PostgreSQL URL or SQLite file to copy into. The old database is left as it is
    #[arg(long, value_name = "URL")]
    to: String,
}

impl Move {
    pub fn run(self) -> Result<()> {
        ensure!(
            self.stored.database.as_ref() != Some(&self.to),
            "that is the database in use; unset ASKFEW_DATABASE to move from the study's own"
        );
        self.stored.with(async |study, store| {
            let target = Store::open(&study, Some(&self.to)).await?;
            for version in study.versions()? {
                target.keep_version(&version).await?;
            }
            say!("The new database holds {} records. Set ASKFEW_DATABASE to use it.", store.copy_to(&target).await?);
            target.close().await;
            Ok(())
        })
    }
}
