//! The results, as data for charts and as the files that the commands write.

mod download;
mod fieldwork;
mod scope;
mod suspects;
mod toplines;

pub(crate) use download::{DownloadResult, download};
pub(crate) use fieldwork::{Fieldwork, fieldwork};
pub(crate) use scope::Scope;
pub(crate) use suspects::{Exclude, Suspects, exclude, suspects};
pub(crate) use toplines::{Toplines, toplines};
