//! The researcher's token, and the limit on each address's rate.

use super::{Refusal, Shared};
use askfew_engine::{hex, id_of};
use askfew_study::error::InFile;
use askfew_study::folder::{Study, read_text};
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use std::io::Write;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

/// An address may send this many seconds' worth at once, which covers a kiosk's backlog.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(100).unwrap();
const MIN_TOKEN_LENGTH: usize = 16;

/// The token that was given, or else the one in the study's folder, which is made at first start.
pub fn token(study: &Study, given: Option<String>) -> askfew_study::Result<String> {
    let path = study.path("token");
    if given.is_none() && !path.exists() {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes).in_file(&path)?;
        // A temporary file can be read by its owner alone.
        let mut file = tempfile::NamedTempFile::new_in(study.path(".")).in_file(&path)?;
        writeln!(file, "{}", hex(&bytes)).in_file(&path)?;
        file.persist(&path).in_file(&path)?;
    }
    let token = given.map_or_else(|| read_text(&path), Ok)?.trim().to_string();
    let short = || {
        askfew_study::Error::Refused(format!(
            "the researcher's token needs {MIN_TOKEN_LENGTH} characters or more; unset ASKFEW_TOKEN or delete {} to get a new one",
            path.display()
        ))
    };
    Some(token).filter(|token| token.len() >= MIN_TOKEN_LENGTH).ok_or_else(short)
}

pub(super) struct Guard {
    /// Comparing digests gives nothing away through timing.
    token_digest: String,
    /// Addresses live only here, in memory, until their allowance has refilled.
    limiter: DefaultKeyedRateLimiter<IpAddr>,
    requests: AtomicU32,
}

impl Guard {
    pub fn new(token: &str, rate: NonZeroU32) -> Self {
        let limiter = RateLimiter::keyed(Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS)));
        Self { token_digest: id_of(token), limiter, requests: AtomicU32::new(0) }
    }
}

fn is_local(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_loopback() || address.is_private() || address.is_link_local(),
        IpAddr::V6(address) => address.is_loopback() || address.is_unique_local() || address.is_unicast_link_local(),
    }
}

/// Whom to count a request against: the nearest address that is not one of our own proxies, since a
/// client can forge any further ones. Programs on this machine are not limited.
fn client(peer: IpAddr, headers: &HeaderMap) -> Option<IpAddr> {
    let forwarded = headers
        .get_all("x-forwarded-for")
        .iter()
        .rev()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|list| list.rsplit(','));
    let parse =
        |hop: &str| hop.trim().parse().or_else(|_| hop.trim().parse().map(|socket: SocketAddr| socket.ip())).ok();
    let mut nearest = peer.to_canonical();
    for hop in forwarded.map_while(parse) {
        if is_local(&nearest) {
            nearest = hop.to_canonical();
        }
    }
    match nearest {
        _ if nearest.is_loopback() => None,
        // One subscriber holds a whole /64.
        IpAddr::V6(address) => Some(Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into()),
        address => Some(address),
    }
}

pub(super) async fn limit_rate(
    State(app): State<Shared>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let Guard { limiter, requests, .. } = &app.guard;
    if requests.fetch_add(1, Ordering::Relaxed) % 4096 == 0 {
        limiter.retain_recent();
    }
    match client(peer.ip(), request.headers()) {
        Some(address) if limiter.check_key(&address).is_err() => {
            Err(Refusal(StatusCode::TOO_MANY_REQUESTS, "too many requests from this address".into()))
        }
        _ => Ok(next.run(request).await),
    }
}

pub(super) async fn require_token(
    State(app): State<Shared>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let offered =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    if offered.is_none_or(|token| id_of(token) != app.guard.token_digest) {
        return Err(Refusal(
            StatusCode::UNAUTHORIZED,
            "this needs the researcher's token, which is in the study's `token` file".into(),
        ));
    }
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}
