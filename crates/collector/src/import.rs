//! Takes records and outside tables from files into the store.

use crate::admission::Admission;
use crate::error::Result;
use crate::store::{Row, Store};
use askfew_folder::Study;
use askfew_study::error::InFile;
use askfew_study::identity::{Foreign, Identity};
use askfew_study::incoming::{self, Incoming, IncomingRecord, Join};
use askfew_study::notice::Notice;
use askfew_study::record::Record;
use askfew_study::version::Version;
use rayon::prelude::*;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use tokio::sync::mpsc;

/// Records or joined cells in one transaction.
const BATCH: usize = 8192;

#[derive(Debug, Default)]
pub struct Imported {
    pub records: usize,
    pub added: u64,
    pub unknown_version: usize,
    pub cells: usize,
    pub changed: u64,
    /// What could not be read, each with its place and cause. The rest is stored all the same.
    pub refused: Vec<askfew_study::Error>,
    /// The files that hold neither records nor anything to join, each with the cause.
    pub passed_over: Vec<askfew_study::Error>,
    /// The number of records that were refused as another study's, by what showed it.
    pub foreign: BTreeMap<Foreign, usize>,
    pub notices: Vec<Notice>,
}

impl Imported {
    pub fn add(&mut self, other: Self) {
        self.records += other.records;
        self.added += other.added;
        self.unknown_version += other.unknown_version;
        self.cells += other.cells;
        self.changed += other.changed;
        self.refused.extend(other.refused);
        self.passed_over.extend(other.passed_over);
        for (foreign, records) in other.foreign {
            *self.foreign.entry(foreign).or_default() += records;
        }
        self.notices.extend(other.notices);
    }
}

pub async fn import(store: &Store, study: &Study, current: &Version, path: &Path, join: &Join) -> Result<Imported> {
    // Reading runs on its own thread, a batch ahead of the database.
    let (sender, mut batches) = mpsc::channel(1);
    let reader = tokio::task::spawn_blocking({
        let study = study.clone();
        let path = path.to_owned();
        let join = join.clone();
        move || read_in_batches(&study, &path, &join, &sender)
    });
    let mut importer = Importer {
        store,
        study,
        identity: study.identity(),
        current,
        versions: HashMap::new(),
        imported: Imported::default(),
    };
    while let Some(batch) = batches.recv().await {
        importer.store_batch(batch).await?;
    }
    if let Err(error) = reader.await.map_err(std::io::Error::from)? {
        importer.imported.refused.push(error);
    }
    Ok(importer.imported)
}

/// What was read before a failure is sent all the same.
fn read_in_batches(
    study: &Study,
    path: &Path,
    join: &Join,
    sender: &mpsc::Sender<Vec<Incoming>>,
) -> askfew_study::Result<()> {
    let send = |batch| sender.blocking_send(batch).map_err(|_| "the import was stopped").in_file(path);
    let mut batch = Vec::new();
    let file = std::fs::File::open(path).in_file(path)?;
    let outcome = incoming::read(file, path, &study.survey, join, &mut |item| {
        batch.push(item);
        if batch.len() == BATCH { send(std::mem::take(&mut batch)) } else { Ok(()) }
    });
    send(batch).and(outcome)
}

struct Importer<'a> {
    store: &'a Store,
    study: &'a Study,
    identity: Identity,
    current: &'a Version,
    /// None for a version that the study does not have.
    versions: HashMap<String, Option<Version>>,
    imported: Imported,
}

impl Importer<'_> {
    async fn store_batch(&mut self, batch: Vec<Incoming>) -> Result<()> {
        let mut records = Vec::new();
        let mut attributes = Vec::new();
        for item in batch {
            match item {
                Incoming::Record(record) => records.push(record),
                Incoming::Attribute(attribute) => attributes.push(attribute),
                Incoming::Unreadable(error) => self.imported.refused.push(error),
                Incoming::PassedOver(error) => self.imported.passed_over.push(error),
                Incoming::Notice(notice) => self.imported.notices.push(notice),
            }
        }
        self.store_records(&records).await?;
        self.imported.cells += attributes.len();
        self.imported.changed += self.store.join(&attributes).await?;
        Ok(())
    }

    async fn store_records(&mut self, incoming: &[IncomingRecord]) -> Result<()> {
        let records: Vec<_> = incoming.par_iter().map(IncomingRecord::parse).collect();
        for record in records.iter().flatten() {
            if !self.versions.contains_key(&record.version) {
                self.versions.insert(record.version.clone(), self.store.version(self.study, &record.version).await?);
            }
        }
        let outcomes: Vec<_> = records.into_par_iter().map(|record| self.admit(record)).collect();
        let mut rows = Vec::new();
        for (outcome, IncomingRecord { place, .. }) in outcomes.into_iter().zip(incoming) {
            match outcome {
                Admission::Admitted { row, is_version_known } => {
                    self.imported.unknown_version += usize::from(!is_version_known);
                    rows.push(row);
                }
                Admission::Foreign(foreign) => *self.imported.foreign.entry(foreign).or_default() += 1,
                Admission::Faulty(cause) => {
                    self.imported.refused.push(askfew_study::Error::file(place.as_ref(), cause))
                }
            }
        }
        rows.iter_mut().for_each(Row::arrive);
        self.imported.records += rows.len();
        self.imported.added += self.store.insert(rows, false).await?;
        Ok(())
    }

    fn admit(&self, record: std::result::Result<Record, String>) -> Admission {
        match record {
            Ok(record) => {
                let version = self.versions[&record.version].as_ref();
                Admission::of(record, version, &self.identity, self.current)
            }
            Err(cause) => Admission::Faulty(cause),
        }
    }
}
