//! `askfew serve`.

use super::{Stored, publish};
use crate::bundle::BUNDLE;
use crate::say;
use crate::terminal::{tell, warn};
use anyhow::{Context, Result};
use askfew_collector::server;
use askfew_collector::store::Store;
use askfew_folder::Study;
use askfew_study::site::Host;
use std::net::IpAddr;
use std::num::NonZeroU32;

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
            let settings = publish::site_settings(&study, Host::Collector)?;
            let pin = settings.pin.clone();
            let site = publish::make_site(&study, settings)?;
            tell(&site.notices);
            let files =
                site.outputs.iter().map(|file| Ok((file.name.clone(), file.to_bytes()?))).collect::<Result<_>>()?;
            say!("Survey:     http://{address}/");
            // A log may be read by others, so only a person at a terminal is shown the token.
            let secret = match std::io::IsTerminal::is_terminal(&std::io::stdout()) {
                true => format!("#token={token}"),
                false => format!(" (the token is ASKFEW_TOKEN, or in {})", study.path("token").display()),
            };
            say!("Researcher: http://{address}/researcher{secret}");
            say!("Kiosk:      http://{address}/kiosk.html (its staff PIN is {pin})");
            let limits = server::Limits { rate: self.rate, public_proxies: self.public_proxies };
            let store = store.clone();
            let config = server::Config { study, version, store, files, build: BUNDLE.build, token, limits };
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
        let pin = store.agreed("kiosk_pin", &publish::fresh_pin()?).await?;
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
