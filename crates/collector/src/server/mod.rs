//! The site, the public routes that take records, and the researcher's routes behind a token.

mod admin;
mod app;
mod assets;
mod connections;
mod downloads;
mod guard;
mod quotas;
mod submit;
mod versions;

pub use guard::{Limits, token};

use crate::crowd;
use crate::error::Result;
use crate::store::Store;
use crate::writer::Writer;
use app::App;
use askfew_folder::Study;
use askfew_study::version::Version;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, header};
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use std::sync::Arc;
use std::time::Duration;
use tower_http::cors::{AllowHeaders, Any, CorsLayer};
use tower_http::set_header::SetResponseHeaderLayer;
use tower_http::timeout::RequestBodyTimeoutLayer;

pub struct Config {
    pub study: Study,
    pub version: Version,
    pub store: Store,
    /// Everything that is served without a token, by path. No file is read from the disk for a request.
    pub files: Vec<(String, Vec<u8>)>,
    /// The value of `?v=` that marks a file as never changing.
    pub build: &'static str,
    pub token: String,
    pub limits: Limits,
}

/// Serves until `stop` resolves, then lets requests under way finish.
pub async fn serve(config: Config, listener: tokio::net::TcpListener, stop: impl Future<Output = ()>) -> Result<()> {
    let Config { study, version, store, files, build, token, limits } = config;
    store.keep_version(&version).await?;
    let mut tasks = tokio::task::JoinSet::new();
    tasks.spawn(store.clone().purge_when_due());
    let version = Arc::new(version);
    let writer = Writer::start(store.clone());
    let crowd = crowd::Api::start(&study, &version, &store, &writer, &mut tasks).await?;
    let versions = Arc::new(versions::Versions::new(study.clone(), store.clone()));
    let quotas = Arc::new(quotas::Quotas::new(study.clone(), version.clone(), store.clone(), versions.clone()));
    let app = Arc::new(App {
        identity: study.identity(),
        study,
        version,
        versions,
        quotas,
        writer,
        analysis: tokio::sync::Mutex::default(),
        store,
    });
    let assets = Arc::new(assets::Assets::new(files, build));
    let guard = Arc::new(guard::Guard::new(&token, limits));
    let cors = CorsLayer::new().allow_origin(Any).allow_methods(Any).allow_headers(AllowHeaders::mirror_request());
    let public = Router::new()
        .route("/api/interviews", post(submit::submit))
        .merge(crowd.for_suggestions())
        .route("/api/status", get(submit::status))
        .route_layer(from_fn_with_state(guard.clone(), guard::limit_rate))
        .merge(crowd.for_draws())
        .route("/api/health", get(|| async { "ok" }))
        .route("/versions/{file}", get(assets::version))
        .route("/images/{*name}", get(assets::file).with_state(assets.clone()))
        .fallback(get(assets::file).with_state(assets))
        .layer(cors.expose_headers([header::RETRY_AFTER]).max_age(Duration::from_secs(86_400)));
    let private =
        admin::routes().merge(crowd.for_review()).route_layer(from_fn_with_state(guard.clone(), guard::require_token));
    let router = public
        .nest("/api/admin", private)
        .layer(DefaultBodyLimit::max(askfew_study::record::MAX_BYTES))
        .layer(RequestBodyTimeoutLayer::new(Duration::from_secs(30)))
        .layer(SetResponseHeaderLayer::overriding(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")))
        .with_state(app.clone());
    connections::run(listener, router, stop).await;
    tasks.shutdown().await;
    app.store.close().await;
    Ok(())
}
