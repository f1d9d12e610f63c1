//! What the researcher's page calls.

use super::{Refusal, Shared};
use crate::error::Error;
use askfew_study::counts::Keep;
use askfew_study::dataset::Dataset;
use askfew_study::estimate::{self, Request, Toplines};
use askfew_study::folder::{Study, write_bytes};
use askfew_study::{export, report};
use axum::body::{Body, Bytes};
use axum::extract::{Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get, put};
use axum::{Json, Router};
use serde_json::{Value, json};

pub(super) fn routes() -> Router<Shared> {
    Router::new()
        .route("/progress", get(progress))
        .route("/report", get(|app| download(app, Path("report.html".into()))))
        .route("/download/{name}", get(download))
        .route("/closed", put(set_closed))
        .route("/interviews/{id}", delete(erase))
}

/// The researcher can mend what is wrong with the study's files or with a request, and so is told the cause.
fn researchers_fault(error: askfew_study::Error) -> Refusal {
    Refusal(StatusCode::UNPROCESSABLE_ENTITY, error.to_string())
}

async fn progress(State(app): State<Shared>) -> Result<Json<Value>, Refusal> {
    let mut reply = json!(app.store.progress(&app.study.exclusions().map_err(researchers_fault)?).await?);
    reply["title"] = app.version.survey.title.first().into();
    reply["version"] = app.version.id.as_str().into();
    reply["closed"] = app.store.is_closed().await?.into();
    reply["crowd"] = app.version.survey.crowd.is_some().into();
    Ok(Json(reply))
}

type Make = fn(&Study, &Dataset, &std::path::Path) -> askfew_study::Result<()>;

/// Written to a scratch file and streamed from there, so that a large table is never held in memory.
async fn download(State(app): State<Shared>, Path(name): Path<String>) -> Result<Response, Refusal> {
    let make: Make = match name.as_str() {
        "wide.csv" | "wide.xlsx" | "wide.sav" => |_, dataset, path| export::wide(dataset).save(path),
        "long.csv" => |_, dataset, path| export::long(dataset).save(path),
        "codebook.csv" => |_, dataset, path| export::codebook(dataset, &export::wide(dataset)).save(path),
        "toplines.csv" => {
            |_, dataset, path| estimate::table(dataset, &Toplines::new(dataset, &Request::default())?, false).save(path)
        }
        "shares.csv" => {
            |_, dataset, path| estimate::table(dataset, &Toplines::new(dataset, &Request::default())?, true).save(path)
        }
        "report.html" => |study, dataset, path| {
            write_bytes(path, report::html(dataset, &study.provenance()?, &Request::default(), 1)?.as_bytes())
        },
        _ => return Err(Refusal(StatusCode::NOT_FOUND, "there is no such download".into())),
    };
    let _turn = app.analysis.lock().await;
    let keep = Keep { unknown_versions: name.starts_with("wide") || name == "long.csv", ..Keep::default() };
    let (dataset, _) = app.store.dataset(&mut app.study.project().map_err(researchers_fault)?, keep).await?;
    let scratch = tempfile::tempdir().map_err(Error::from)?;
    let path = scratch.path().join(&name);
    tokio::task::block_in_place(|| make(&app.study, &dataset, &path))?;
    let file = tokio::fs::File::open(&path).await.map_err(Error::from)?;
    let kind = mime_guess::from_path(&name).first_or_octet_stream();
    let headers = [
        (header::CONTENT_TYPE, kind.to_string()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
    ];
    Ok((headers, Body::from_stream(tokio_util::io::ReaderStream::with_capacity(file, 1 << 16))).into_response())
}

async fn set_closed(State(app): State<Shared>, body: Bytes) -> Result<Json<Value>, Refusal> {
    let closed =
        serde_json::from_slice(&body).map_err(|_| Refusal(StatusCode::BAD_REQUEST, "send true or false".into()))?;
    app.store.set_closed(closed).await?;
    Ok(Json(json!({ "closed": closed })))
}

async fn erase(State(app): State<Shared>, Path(id): Path<String>) -> Result<Json<Value>, Refusal> {
    if !askfew_study::record::is_id(&id) {
        return Err(Refusal(StatusCode::BAD_REQUEST, "an interview id is 32 hexadecimal digits".into()));
    }
    let found = app.store.erase(&id).await?;
    let leftover = app.store.purge().await?.map(|leftover| leftover.to_string());
    let elsewhere =
        app.store.moved_to().await?.map(|to| format!("this database was copied to {to}; erase it there too"));
    Ok(Json(json!({ "erased": true, "found": found, "warning": elsewhere.or(leftover) })))
}
