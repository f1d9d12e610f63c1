//! All that a collector holds of one publication. Publishing makes another, and requests under way keep the old one.

use super::app::{App, Shared};
use super::assets::{self, Assets};
use super::guard::{self, Guard};
use super::quotas::Quotas;
use super::submit;
use super::versions::Versions;
use crate::crowd;
use crate::error::Result;
use crate::store::Store;
use crate::writer::Writer;
use askfew_folder::{Study, fresh_pin};
use askfew_study::notice::Notice;
use askfew_study::project::SiteSettings;
use askfew_study::site::{Bundle, Host};
use axum::Router;
use axum::http::header;
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};
use std::sync::Arc;
use std::time::Duration;
use tokio::task::JoinSet;
use tower_http::cors::{AllowHeaders, Any, CorsLayer};

/// What is the same for every publication.
pub(super) struct Fixtures {
    pub bundle: Bundle,
    pub guard: Arc<Guard>,
    /// Served whatever is published.
    pub assets: Arc<Assets>,
}

pub(super) struct Live {
    pub app: Shared,
    pub router: Router,
    pub kiosk_pin: String,
    /// About the site.
    pub notices: Vec<Notice>,
    assets: Arc<Assets>,
    crowd: Crowd,
}

#[derive(Clone)]
struct Crowd {
    api: Arc<crowd::Api>,
    /// They stop when the last publication that uses them is dropped.
    _tasks: Arc<JoinSet<()>>,
}

impl Live {
    /// What is costly to make, and no different, is taken from the `earlier` one.
    pub async fn new(
        fixtures: &Fixtures,
        number: i64,
        study: Study,
        store: &Store,
        earlier: Option<&Self>,
    ) -> Result<Self> {
        let store = store.for_study(&study);
        let version = Arc::new(study.current()?);
        let kiosk_pin = kiosk_pin(&study, &store).await?;
        let (assets, notices) = tokio::task::block_in_place(|| site(fixtures, &study, &kiosk_pin, earlier))?;

        let writer = Writer::start(store.clone());
        let versions = match earlier {
            Some(earlier) => earlier.app.versions.clone(),
            None => Arc::new(Versions::new(study.clone(), store.clone())),
        };
        let quotas = match earlier.filter(|earlier| earlier.app.study.survey == study.survey) {
            Some(earlier) => earlier.app.quotas.clone(),
            None => Arc::new(Quotas::new(study.clone(), version.clone(), store.clone(), versions.clone())),
        };
        let has_same_crowd = |earlier: &&Self| {
            let survey = &earlier.app.study.survey;
            survey.crowd == study.survey.crowd && survey.languages == study.survey.languages
        };
        let crowd = match earlier.filter(has_same_crowd) {
            Some(Self { crowd, .. }) => Crowd { api: crowd.api.for_version(&version), ..crowd.clone() },
            None => {
                let mut tasks = JoinSet::new();
                let api = crowd::Api::start(&study, &version, &store, &writer, &mut tasks).await?;
                Crowd { api, _tasks: tasks.into() }
            }
        };
        let app = Arc::new(App { number, identity: study.identity(), study, version, versions, quotas, store, writer });
        let router = routes(&app, &assets, &crowd.api, &fixtures.guard);
        Ok(Self { app, router, kiosk_pin, notices, assets, crowd })
    }
}

/// Collectors that share a database must agree, and their folders may be read-only.
async fn kiosk_pin(study: &Study, store: &Store) -> Result<String> {
    if store.is_shared() && !study.has_kiosk_pin() {
        return store.agreed("kiosk_pin", &fresh_pin()?).await;
    }
    Ok(study.kiosk_pin()?)
}

fn site(fixtures: &Fixtures, study: &Study, pin: &str, earlier: Option<&Live>) -> Result<(Arc<Assets>, Vec<Notice>)> {
    let bundle = fixtures.bundle;
    let study_files = study.site_files()?;
    let settings = SiteSettings { bundle, host: Host::Collector, pin: pin.into(), study_files, url: None };
    let site = study.project_with(study.model_file()?)?.site(settings)?;
    let files = site.outputs.iter().map(|file| Ok((file.name.clone(), file.to_bytes()?))).collect::<Result<_>>()?;
    let compressed = earlier.map_or(&fixtures.assets, |earlier| &earlier.assets);
    Ok((Assets::new(files, bundle.build, Some(compressed)).with(&fixtures.assets).into(), site.notices))
}

fn routes(app: &Shared, assets: &Arc<Assets>, crowd: &Arc<crowd::Api>, guard: &Arc<Guard>) -> Router {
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
        .fallback(get(assets::file).with_state(assets.clone()))
        .layer(cors.expose_headers([header::RETRY_AFTER]).max_age(Duration::from_secs(86_400)));
    let review = crowd.for_review().route_layer(from_fn_with_state(guard.clone(), guard::require_token));
    public.nest("/api/admin", review).with_state(app.clone())
}
