//! The site, the public routes that take records, and the researcher's routes behind a token.

mod admin;
mod app;
mod assets;
mod collector;
mod connections;
mod downloads;
mod drafts;
mod guard;
mod history;
mod learner;
mod live;
mod pages;
mod quotas;
mod results;
mod studio;
mod submit;
mod versions;

pub use collector::{Collector, Config, Published, Start};
pub use drafts::drafted_files;
pub use guard::{Limits, token};

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::{HeaderValue, header};
use axum::middleware::{from_fn, from_fn_with_state};
use axum::response::Response;
use axum::routing::get;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use std::sync::Arc;
use std::time::Duration;
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::timeout::RequestBodyTimeoutLayer;

const POLL: Duration = Duration::from_millis(500);

/// Serves until `stop` resolves, then lets requests under way finish.
pub async fn serve(collector: Arc<Collector>, listener: tokio::net::TcpListener, stop: impl Future<Output = ()>) {
    let mut tasks = tokio::task::JoinSet::new();
    tasks.spawn(collector.clone().keep_following());
    tasks.spawn(learner::keep_learning(collector.clone()));
    tasks.spawn(look_after_store(collector.clone()));

    let guard = collector.fixtures.guard.clone();
    let private = admin::routes().merge(history::routes()).merge(studio::routes());
    let mut router = Router::new()
        .nest("/api/admin", private.route_layer(from_fn_with_state(guard, guard::require_token)))
        .fallback(to_publication);
    if collector.is_local_studio {
        router = router.layer(from_fn(studio::own_pages_only));
    }
    let router = router
        .layer(DefaultBodyLimit::max(askfew_study::record::MAX_BYTES))
        .layer(RequestBodyTimeoutLayer::new(Duration::from_secs(30)))
        .layer(SetResponseHeaderLayer::overriding(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")))
        .with_state(collector.clone());
    connections::run(listener, router, stop).await;
    tasks.shutdown().await;
    collector.close().await;
}

/// Hands a request to the routes of the publication that is live.
async fn to_publication(State(collector): State<Arc<Collector>>, request: Request) -> Response {
    let live = collector.current();
    let router = match &live {
        Some(live) => live.router.clone(),
        None => Router::new()
            .route("/api/health", get(|| async { "ok" }))
            .fallback(get(assets::file))
            .with_state(collector.fixtures.assets.clone()),
    };
    let Ok(response) = TowerToHyperService::new(router).call(request).await;
    response
}

/// Finishes purges and renews pages, once there is a database. It never returns.
async fn look_after_store(collector: Arc<Collector>) {
    let store = loop {
        match collector.open_store() {
            Some(store) => break store,
            None => tokio::time::sleep(POLL).await,
        }
    };
    let tend_results = async {
        loop {
            tokio::time::sleep(POLL).await;
            // A database that fails is reported by the requests that need it.
            drop(collector.results.tend(store).await);
        }
    };
    tokio::join!(store.clone().purge_when_due(), tend_results);
}
