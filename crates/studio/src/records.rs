//! Records and tables that are dropped in. They become files under records/, which a collector imports.

use crate::call::{Context, Nothing, Upload};
use crate::failure::{Failure, Result};
use crate::length::SEED;
use crate::paths::{JOINS_FILE, RECORDS, plain_name};
use crate::workspace::Workspace;
use askfew_study::counted;
use askfew_study::counts::Keep;
use askfew_study::dataset::Dataset;
use askfew_study::error::Error;
use askfew_study::incoming::{self, Incoming, Join};
use askfew_study::notice::{Notice, Subject};
use askfew_study::project::Project;
use askfew_study::replay::Rehearsal;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::io::Cursor;
use ts_rs::TS;

const REHEARSAL_FILE: &str = "records/rehearsal.jsonl";
const MOST_FAULTS_SHOWN: usize = 20;

/// How tables are joined, by path. Any other file is joined in the usual way.
pub type Joins = BTreeMap<String, Join>;

#[derive(Debug, Deserialize, TS)]
#[ts(optional_fields)]
pub(crate) struct AddRecords {
    /// What a table joins on.
    key: Option<String>,
    /// Its column, if that has another name.
    key_column: Option<String>,
    columns: Option<Vec<String>>,
}

/// What could not be read is in the notices. If nothing could, the request fails.
#[derive(Debug, Default, Serialize, TS)]
pub(crate) struct Added {
    records: usize,
    joined_values: usize,
}

fn joins(files: &Workspace) -> Result<Joins> {
    let parse = |json: String| serde_json::from_str(&json).map_err(|cause| Error::file(JOINS_FILE.as_ref(), cause));
    Ok(files.text(JOINS_FILE)?.map(parse).transpose()?.unwrap_or_default())
}

fn keep_joins(files: &mut Workspace, joins: &Joins) {
    match joins.is_empty() {
        true => files.remove(JOINS_FILE),
        false => files.write(JOINS_FILE, crate::job::raw(joins).get()),
    }
}

pub(crate) fn forget_join(files: &mut Workspace, path: &str) -> Result<()> {
    let mut joins = joins(files)?;
    if joins.remove(path).is_some() {
        keep_joins(files, &joins);
    }
    Ok(())
}

pub(crate) fn add_records(context: &mut Context, request: AddRecords) -> Result<Added> {
    let project = context.files.project()?;
    let key_column = request.key_column.or(request.key.clone());
    let join = Join { key: request.key, key_column, columns: request.columns.unwrap_or_default() };
    let mut joins = joins(&context.files)?;
    let mut added = Added::default();
    let mut faults = Vec::new();
    for upload in context.take_uploads()? {
        let found = inspect(&upload, &project, &join, &mut faults, &mut context.notices);
        if found.records + found.joined_values == 0 {
            continue;
        }
        added.records += found.records;
        added.joined_values += found.joined_values;
        let path = next_path(&mut context.files, &upload)?;
        if found.joined_values > 0 {
            joins.insert(path.clone(), join.clone());
        }
        context.files.write(&path, upload.bytes);
    }
    if added.records + added.joined_values == 0 {
        let nothing = || Failure::new("File", "There are no records in this, and nothing to join.");
        return Err(faults.into_iter().next().map_or_else(nothing, Failure::from));
    }
    joins.retain(|path, _| context.files.has(path));
    keep_joins(&mut context.files, &joins);
    let warning = |text: String| Notice::warning(Subject::Study, text);
    context.notices.extend(faults.iter().take(MOST_FAULTS_SHOWN).map(|fault| warning(fault.to_string())));
    if faults.len() > MOST_FAULTS_SHOWN {
        context.notices.push(warning(format!("{} more could not be read.", faults.len() - MOST_FAULTS_SHOWN)));
    }
    Ok(added)
}

/// Counts what the study can take from a file.
fn inspect(
    upload: &Upload,
    project: &Project,
    join: &Join,
    faults: &mut Vec<Error>,
    notices: &mut Vec<Notice>,
) -> Added {
    let name = upload.name.as_ref();
    let survey = &project.survey;
    let is_question = |id: &str| survey.bank.iter().chain(survey.fixed()).any(|question| question.id == id);
    let mut found = Added::default();
    let mut foreign = BTreeMap::<_, usize>::new();
    let outcome = incoming::read(Cursor::new(&upload.bytes), name, survey, join, &mut |item| {
        match item {
            Incoming::Record(incoming) => match incoming.parse() {
                Ok(record) => {
                    match project.identity.check(&record, project.versions.contains_key(&record.version), is_question) {
                        Ok(()) => found.records += 1,
                        Err(whose) => *foreign.entry(whose).or_default() += 1,
                    }
                }
                Err(cause) => faults.push(Error::file(incoming.place.as_ref(), cause)),
            },
            Incoming::Attribute(_) => found.joined_values += 1,
            Incoming::Unreadable(error) | Incoming::PassedOver(error) => faults.push(error),
            Incoming::Notice(notice) => notices.push(notice),
        }
        Ok(())
    });
    faults.extend(
        foreign.into_iter().map(|(whose, count)| Error::file(name, format!("{} {whose}", counted(count, "record")))),
    );
    match outcome {
        Ok(()) => found,
        Err(error) => {
            faults.push(error);
            Added::default()
        }
    }
}

/// Files are numbered, since a later value replaces an earlier one. One that is dropped again takes its own place.
fn next_path(files: &mut Workspace, upload: &Upload) -> Result<String> {
    let number = |path: &str| path[RECORDS.len()..].split_once('-')?.0.parse::<u32>().ok();
    let last = files.under(RECORDS).iter().filter_map(|path| number(path)).max().unwrap_or(0);
    for file in files.listed().to_vec() {
        let is_alike = file.path.starts_with(RECORDS) && file.size == upload.bytes.len() as u64;
        if is_alike && files.read(&file.path)?.is_some_and(|bytes| *bytes == *upload.bytes) {
            files.remove(&file.path);
        }
    }
    Ok(format!("{RECORDS}{:04}-{}", last.saturating_add(1), plain_name(&upload.name)))
}

pub(crate) fn rehearse(context: &mut Context, _: Nothing) -> Result<Added> {
    let project = context.files.bare_project()?;
    let version = project.current()?;
    let pilot = context.pilots.get(&context.files)?;
    let answers = project.read_answers(&pilot.table)?;
    let rehearsal = Rehearsal::new(&version, |question| answers.covers(question))?;
    let rows = pilot.table.rows.len();
    let mut lines = String::new();
    for row in 0..rows {
        lines += crate::job::raw(&rehearsal.record(&project.identity.id, SEED, row, &answers.row(row))?).get();
        lines.push('\n');
        (context.call.progress)(row as f64 / rows as f64);
    }
    context.notices.extend(answers.notices);
    context.files.archive(&project, &version);
    context.files.write(REHEARSAL_FILE, lines);
    Ok(Added { records: rows, joined_values: 0 })
}

/// The interviews in the study's own files.
pub(crate) fn dataset(files: &Workspace, project: &Project, keep: Keep) -> Result<(Dataset, Vec<Notice>)> {
    let joins = joins(files)?;
    let usual = Join::default();
    let mut read = Vec::new();
    for path in files.under(RECORDS).into_iter().filter(|path| path != JOINS_FILE) {
        read.extend(files.read(&path)?.map(|bytes| (path, bytes)));
    }
    let sources: Vec<_> =
        read.iter().map(|(path, bytes)| (path.as_str(), &**bytes, joins.get(path).unwrap_or(&usual))).collect();
    Ok(project.dataset(&sources, keep)?)
}
