//! The studio's core. It takes a request in JSON and a view of a study's files, and gives a reply, the files to change
//! and perhaps a download. It touches no disk and no clock, so the collector and the browser's worker run it alike.
//!
//! `operations` lists the requests. www/studio/protocol.d.ts is generated from their types.

mod archive;
mod call;
mod columns;
mod editing;
mod failure;
mod files;
mod job;
mod json;
mod length;
mod memory;
mod operations;
mod overview;
mod own_files;
mod paths;
mod pilot;
mod publishing;
mod records;
mod results;
mod start;
mod typescript;
mod workspace;

pub use archive::{pack_kit, unpack_kit};
pub use call::{Call, CollectorState, Upload};
pub use failure::{Failure, Result};
pub use files::{Change, Files, Listed, revision};
pub use job::{Job, Response};
pub use memory::MemoryStudy;
pub use operations::{Step, Studio};
pub use paths::{FOLDERS, JOINS_FILE, RECORDS, is_study_file};
pub use records::Joins;
pub use typescript::declarations;
