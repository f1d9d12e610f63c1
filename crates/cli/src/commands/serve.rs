//! `askfew serve`.

use super::Stored;
use crate::bundle::BUNDLE;
use crate::say;
use crate::terminal::{tell, warn};
use anyhow::{Context, Result};
use askfew_collector::server::{self, Collector, Config, Limits, Start};
use askfew_folder::Study;
use std::io::IsTerminal;
use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;

#[derive(clap::Args)]
pub struct Serve {
    #[command(flatten)]
    stored: Stored,
    #[command(flatten)]
    listen: Listen,
    /// Publish the folder as it stands, even where that undoes a later publication or a learned model
    #[arg(long)]
    publish: bool,
}

#[derive(clap::Args)]
pub struct Listen {
    /// 0 takes any free port
    #[arg(long, env = "PORT", default_value_t = 8080)]
    pub port: u16,
    /// The address to listen on. 0.0.0.0 lets other machines in
    #[arg(long, default_value = "127.0.0.1")]
    pub host: IpAddr,
    /// Requests a second from one address. It may send a hundred times as many at once
    #[arg(long, default_value = "50")]
    rate: NonZeroU32,
    /// How many of the proxies in front have a public address, as a CDN does. Private ones are found without this
    #[arg(long, default_value_t = 0, value_name = "N")]
    public_proxies: usize,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        // A fault in the survey is reported before anything is written. One in a draft must not stop the fieldwork.
        if server::drafted_files(Study::folder_at(&self.stored.study)).is_empty() {
            Study::open(&self.stored.study)?;
        }
        let start = if self.publish { Start::PublishAll } else { Start::PublishEdits };
        run(&self.stored, &self.listen, start, |address, secret| {
            say!("Researcher: http://{address}/researcher{secret}");
        })
    }
}

/// Runs a collector until it is interrupted. `greet` prints the researcher's address, from the server's
/// and from what goes after its path: the token, or where to find it.
pub fn run(stored: &Stored, listen: &Listen, start: Start, greet: impl FnOnce(SocketAddr, &str)) -> Result<()> {
    let folder = Study::folder_at(&stored.study).to_path_buf();
    let given_token = std::env::var("ASKFEW_TOKEN").ok();
    let has_given_token = given_token.is_some();
    let token = server::token(&folder, given_token)?;
    // A log may be read by others, so only a person at a terminal is shown the token.
    let secret = match std::io::stdout().is_terminal() {
        true => format!("#token={token}"),
        false => format!(" (the token is ASKFEW_TOKEN, or in {})", folder.join("token").display()),
    };
    tokio::runtime::Runtime::new()?.block_on(async {
        let listener = tokio::net::TcpListener::bind((listen.host, listen.port)).await;
        let taken = || format!("cannot listen on port {}; choose another with --port", listen.port);
        let listener = listener.with_context(taken)?;
        let address = listener.local_addr()?;

        let limits = Limits { rate: listen.rate, public_proxies: listen.public_proxies };
        let database = stored.database.clone();
        let files = crate::studio_files::for_collector();
        // `serve` may stand behind a proxy, under any name.
        let is_local_studio = start == Start::Follow && listen.host.is_loopback();
        let collector =
            Collector::new(Config { folder, database, bundle: BUNDLE, files, token, limits, is_local_studio });
        tell(&collector.start(start).await?);
        if collector.is_shared() && !has_given_token {
            warn("set ASKFEW_TOKEN, or each collector makes a token of its own and keeps it on its own disk");
        }
        say!("Survey:     http://{address}/");
        greet(address, &secret);
        if let Some(pin) = collector.kiosk_pin() {
            say!("Kiosk:      http://{address}/kiosk.html (its staff PIN is {pin})");
        }
        server::serve(collector, listener, interrupted()).await;
        Ok(())
    })
}

async fn interrupted() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! { _ = terminate.recv() => {}, _ = tokio::signal::ctrl_c() => {} };
    }
    drop(tokio::signal::ctrl_c().await);
}
