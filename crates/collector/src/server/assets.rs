//! The site, from memory, compressed once.

use super::app::Shared;
use crate::reply::Refusal;
use crate::reply::gzip;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use std::collections::HashMap;
use std::sync::Arc;

const FOREVER: &str = "public, max-age=31536000, immutable";

#[derive(Clone)]
struct Asset {
    plain: Bytes,
    gzipped: Bytes,
    tag: String,
    kind: String,
}

pub(super) struct Assets {
    files: HashMap<String, Asset>,
    lasting_query: String,
}

impl Assets {
    /// What is as it was in the `earlier` ones is not compressed again.
    pub fn new(files: Vec<(String, Vec<u8>)>, build: &str, earlier: Option<&Self>) -> Self {
        let asset = |(name, bytes): (String, Vec<u8>)| {
            if let Some(same) = earlier.and_then(|earlier| earlier.files.get(&name)).filter(|old| old.plain == bytes) {
                return (name, same.clone());
            }
            let gzipped = gzip(&bytes);
            let kind = mime_guess::from_path(&name).first_or_octet_stream();
            let charset = if kind.type_() == "text" { "; charset=utf-8" } else { "" };
            let tag = format!("W/\"{}\"", askfew_engine::id_of(&askfew_engine::hex(&gzipped)));
            (name, Asset { plain: bytes.into(), gzipped: gzipped.into(), tag, kind: format!("{kind}{charset}") })
        };
        Self { files: files.into_iter().map(asset).collect(), lasting_query: format!("v={build}") }
    }

    /// Adds the files of `others` that it has no namesake for.
    pub fn with(mut self, others: &Self) -> Self {
        for (name, asset) in &others.files {
            self.files.entry(name.clone()).or_insert_with(|| asset.clone());
        }
        self
    }
}

fn not_found() -> Refusal {
    Refusal(StatusCode::NOT_FOUND, "there is nothing at this address".into())
}

pub(super) async fn file(
    State(assets): State<Arc<Assets>>,
    image: Option<Path<String>>,
    uri: Uri,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let Assets { files, lasting_query } = &*assets;
    // A page's own addresses are relative, so it cannot be served from under a slash. The redirect is relative too,
    // which keeps it right behind a proxy.
    let page = uri.path().strip_suffix('/').and_then(|path| path.strip_prefix('/'));
    if let Some(page) = page.filter(|page| files.contains_key(&format!("{page}.html"))) {
        let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
        return Ok(Redirect::temporary(&format!("../{page}{query}")).into_response());
    }
    // Only a picture's name may hold spaces or accents, which the route has decoded.
    let image = image.map(|Path(name)| format!("images/{name}"));
    let name = Some(image.as_deref().unwrap_or(uri.path().trim_start_matches('/')))
        .filter(|name| !name.is_empty())
        .unwrap_or("index");
    let asset = files.get(name).or_else(|| files.get(&format!("{name}.html"))).ok_or_else(not_found)?;
    let has = |name, value: &str| {
        headers.get(name).and_then(|offered| offered.to_str().ok()).is_some_and(|offered| offered.contains(value))
    };
    // The build's hash says nothing of the survey, which the pages and the JSON depend on.
    let lasting = uri.query() == Some(lasting_query) && !asset.kind.contains("html") && !asset.kind.contains("json");
    let common = [
        (header::CACHE_CONTROL, if lasting { FOREVER } else { "no-cache" }),
        (header::ETAG, &asset.tag),
        (header::CONTENT_TYPE, &asset.kind),
        (header::VARY, "accept-encoding"),
    ];
    Ok(if has(header::IF_NONE_MATCH, &asset.tag) {
        (StatusCode::NOT_MODIFIED, common).into_response()
    } else if has(header::ACCEPT_ENCODING, "gzip") {
        (common, [(header::CONTENT_ENCODING, "gzip")], asset.gzipped.clone()).into_response()
    } else {
        (common, asset.plain.clone()).into_response()
    })
}

/// Earlier versions, for interviews that began on one.
pub(super) async fn version(State(app): State<Shared>, Path(file): Path<String>) -> Result<Response, Refusal> {
    let id = file
        .strip_suffix(".json")
        .filter(|id| id.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .ok_or_else(not_found)?;
    let version = app.versions.find(id).await?.ok_or_else(not_found)?;
    Ok(([(header::CONTENT_TYPE, "application/json"), (header::CACHE_CONTROL, FOREVER)], version.json.clone())
        .into_response())
}
