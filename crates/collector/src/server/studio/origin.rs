//! Keeps a studio on the researcher's own machine from answering other sites' pages.

use crate::reply::Refusal;
use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use std::net::IpAddr;

/// Another site can point a name of its own at this machine, so the host must be this machine's own name.
fn is_own_page(headers: &HeaderMap) -> bool {
    let Some(host) = headers.get(header::HOST).and_then(|host| host.to_str().ok()) else { return false };
    let is_loopback = |name: &str| {
        name == "localhost" || name.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
    };
    host.parse().is_ok_and(|authority: Authority| is_loopback(authority.host()))
        && headers.get(header::ORIGIN).is_none_or(|origin| *origin == format!("http://{host}"))
}

pub(in crate::server) async fn own_pages_only(request: Request, next: Next) -> Result<Response, Refusal> {
    if request.uri().path().starts_with("/api/admin") && !is_own_page(request.headers()) {
        return Err(Refusal(StatusCode::FORBIDDEN, "this studio answers only its own pages, on this machine".into()));
    }
    Ok(next.run(request).await)
}
