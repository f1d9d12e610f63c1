//! The researcher's token, and the limit on each address's rate.

use crate::error::Error;
use crate::reply::Refusal;
use askfew_engine::{hex, id_of};
use askfew_folder::read_text;
use askfew_study::error::InFile;
use askfew_study::record::MAX_BYTES;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use http_body_util::LengthLimitError;
use std::io::Write;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

/// An address may send this many seconds' worth at once, which covers a kiosk's backlog.
const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(100).unwrap();
/// A large body counts as one more request for each of these, which bounds how fast one address fills the disk.
const BYTES_PER_REQUEST: usize = 16 << 10;
/// How often the addresses whose allowance has refilled are forgotten.
const REQUESTS_BETWEEN_SWEEPS: u32 = 4096;
const MIN_TOKEN_LENGTH: usize = 16;

/// The token that was given, or else the one in the study's folder, which is made at first start.
pub fn token(folder: &Path, given: Option<String>) -> crate::Result<String> {
    let path = folder.join("token");
    if given.is_none() && !path.exists() {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes).in_file(&path)?;
        // A temporary file can be read by its owner alone.
        let mut file = tempfile::NamedTempFile::new_in(folder.join(".")).in_file(&path)?;
        writeln!(file, "{}", hex(&bytes)).in_file(&path)?;
        file.persist(&path).in_file(&path)?;
    }
    let token = given.map_or_else(|| read_text(&path), Ok)?.trim().to_string();
    if token.len() < MIN_TOKEN_LENGTH {
        return Err(Error::ShortToken { least: MIN_TOKEN_LENGTH, file: path });
    }
    Ok(token)
}

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Requests a second from one address.
    pub rate: NonZeroU32,
    /// How many public addresses on a request's way in are the host's own proxies.
    pub public_proxies: usize,
}

pub(super) struct Guard {
    /// Comparing digests gives nothing away through timing.
    token_digest: String,
    /// Addresses live only here, in memory, until their allowance has refilled.
    limiter: DefaultKeyedRateLimiter<IpAddr>,
    requests: AtomicU32,
    public_proxies: usize,
}

impl Guard {
    pub fn new(token: &str, Limits { rate, public_proxies }: Limits) -> Self {
        let limiter = RateLimiter::keyed(Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS)));
        Self { token_digest: id_of(token), limiter, requests: AtomicU32::new(0), public_proxies }
    }
}

fn is_local(address: &IpAddr) -> bool {
    match address {
        // The last is 100.64.0.0/10, which some hosts use inside their networks.
        IpAddr::V4(address) => {
            address.is_loopback()
                || address.is_private()
                || address.is_link_local()
                || matches!(address.octets(), [100, 64..128, ..])
        }
        IpAddr::V6(address) => address.is_loopback() || address.is_unique_local() || address.is_unicast_link_local(),
    }
}

/// Whom to count a request against: the nearest address that is not one of our own proxies, since a
/// client can forge any further ones. Programs on this machine are not limited.
fn client(peer: IpAddr, headers: &HeaderMap, mut public_proxies: usize) -> Option<IpAddr> {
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
        if !is_local(&nearest) {
            let Some(fewer) = public_proxies.checked_sub(1) else { break };
            public_proxies = fewer;
        }
        nearest = hop.to_canonical();
    }
    match nearest {
        _ if nearest.is_loopback() => None,
        // One subscriber holds a whole /64.
        IpAddr::V6(address) => Some(Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into()),
        address => Some(address),
    }
}

pub(super) async fn limit_rate(
    State(guard): State<Arc<Guard>>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let Guard { limiter, requests, public_proxies, .. } = &*guard;
    if requests.fetch_add(1, Ordering::Relaxed) % REQUESTS_BETWEEN_SWEEPS == 0 {
        limiter.retain_recent();
    }
    let address = client(peer.ip(), request.headers(), *public_proxies);
    let charge = |requests: usize| match address.zip(NonZeroU32::new(requests as u32)) {
        Some((address, cost)) if !matches!(limiter.check_key_n(&address, cost), Ok(Ok(()))) => {
            Err(Refusal(StatusCode::TOO_MANY_REQUESTS, "too many requests from this address".into()))
        }
        _ => Ok(()),
    };
    charge(1)?;
    let (head, body) = request.into_parts();
    let body = axum::body::to_bytes(body, MAX_BYTES).await.map_err(|error| {
        match error.into_inner().is::<LengthLimitError>() {
            true => Refusal(StatusCode::PAYLOAD_TOO_LARGE, "a record is at most 1 MB".into()),
            false => Refusal(StatusCode::REQUEST_TIMEOUT, "the request did not arrive whole".into()),
        }
    })?;
    charge(body.len() / BYTES_PER_REQUEST)?;
    Ok(next.run(Request::from_parts(head, body.into())).await)
}

pub(super) async fn require_token(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Result<Response, Refusal> {
    let offered =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.strip_prefix("Bearer "));
    if offered.is_none_or(|token| id_of(token) != guard.token_digest) {
        return Err(Refusal(
            StatusCode::UNAUTHORIZED,
            "this needs the researcher's token, which is in the study's `token` file".into(),
        ));
    }
    let mut response = next.run(request).await;
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_client_is_the_nearest_address_that_is_not_ours() {
        for (peer, forwarded, proxies, expected) in [
            ("127.0.0.1", "", 0, None),
            ("192.168.1.7", "", 0, Some("192.168.1.7")),
            ("192.0.2.1", "192.0.2.2", 0, Some("192.0.2.1")),
            ("::ffff:127.0.0.1", "192.0.2.3, 192.0.2.2:443, 100.64.0.1", 0, Some("192.0.2.2")),
            ("10.0.0.1", "127.0.0.1, 192.0.2.2", 0, Some("192.0.2.2")),
            ("10.0.0.1", "192.0.2.3, 192.0.2.2, 192.0.2.1", 1, Some("192.0.2.2")),
            ("::1", "2001:db8:0:1:2:3:4:5", 0, Some("2001:db8:0:1::")),
        ] {
            let headers = HeaderMap::from_iter([("x-forwarded-for".parse().unwrap(), forwarded.parse().unwrap())]);
            assert_eq!(client(peer.parse().unwrap(), &headers, proxies), expected.map(|ip| ip.parse().unwrap()));
        }
    }
}
