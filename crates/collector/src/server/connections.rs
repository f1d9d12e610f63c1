//! Accepts connections. axum's own loop never closes a silent one, and phones that lose their signal leave many.

use axum::Router;
use axum::extract::ConnectInfo;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use std::pin::pin;
use std::time::Duration;
use tokio::net::TcpListener;

/// Longer than the minute for which proxies keep an idle connection, so that they close it first.
const IDLE: Duration = Duration::from_secs(75);
const GRACE: Duration = Duration::from_secs(8);
const MAX_HEADER_BYTES: usize = 64 << 10;

/// Serves until `stop` resolves, then gives requests under way a moment to finish.
pub(super) async fn run(mut listener: TcpListener, router: Router, stop: impl Future<Output = ()>) {
    // The usual limit of 1,024 open files is fewer than the respondents of a large launch.
    drop(rlimit::increase_nofile_limit(65_536));
    let (mut stop, stopping) = (pin!(stop), tokio::sync::watch::Sender::new(()));
    loop {
        let (stream, peer) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            () = &mut stop => break,
        };
        drop(stream.set_nodelay(true));
        let (routes, mut told) = (TowerToHyperService::new(router.clone()), stopping.subscribe());
        let service = service_fn(move |mut request: hyper::Request<_>| {
            request.extensions_mut().insert(ConnectInfo(peer));
            routes.call(request)
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(IDLE)
            .max_buf_size(MAX_HEADER_BYTES)
            .serve_connection(TokioIo::new(stream), service);
        tokio::spawn(async move {
            let mut connection = pin!(connection);
            tokio::select! {
                _ = &mut connection => return,
                _ = told.changed() => connection.as_mut().graceful_shutdown(),
            }
            drop(connection.await);
        });
    }
    drop(listener);
    stopping.send_replace(());
    drop(tokio::time::timeout(GRACE, stopping.closed()).await);
}
