//! Takes records and outside tables from files into the store.

use crate::error::Result;
use crate::store::{Row, Store};
use askfew_study::folder::Study;
use askfew_study::incoming::{self, Incoming, Join};
use askfew_study::record::Record;
use askfew_study::version::Version;
use rayon::prelude::*;
use std::collections::HashMap;
use std::path::Path;

const BATCH: usize = 8192;

#[derive(Debug, Default)]
pub struct Imported {
    pub records: usize,
    pub added: u64,
    pub unknown_version: usize,
    pub cells: usize,
    pub changed: u64,
    /// The records that could not be read, each with its place and cause. The others are stored all the same.
    pub refused: Vec<String>,
}

pub async fn import(store: &Store, study: &Study, path: &Path, join: Join<'_>) -> Result<Imported> {
    // Reading runs on its own thread, a batch ahead of the database.
    let (sender, mut batches) = tokio::sync::mpsc::channel::<Vec<Incoming>>(1);
    let (survey, file, columns) = (study.survey.clone(), path.to_owned(), join.columns.to_vec());
    let (key, key_column) = (join.key.map(String::from), join.key_column.map(String::from));
    let reader = tokio::task::spawn_blocking(move || {
        let send = |batch| {
            sender.blocking_send(batch).map_err(|_| askfew_study::Error::Refused("the import was stopped".into()))
        };
        let (join, mut batch) =
            (Join { key: key.as_deref(), key_column: key_column.as_deref(), columns: &columns }, Vec::new());
        incoming::read(&file, &survey, join, &mut |item| {
            batch.push(item);
            if batch.len() == BATCH { send(std::mem::take(&mut batch)) } else { Ok(()) }
        })?;
        send(batch)
    });

    let (mut imported, mut versions) = (Imported::default(), HashMap::<String, Option<Version>>::new());
    while let Some(batch) = batches.recv().await {
        let (mut texts, mut attributes) = (Vec::new(), Vec::new());
        for item in batch {
            match item {
                Incoming::Record(place, json) => texts.push((place, json)),
                Incoming::Attribute(attribute) => attributes.push(attribute),
            }
        }
        let records: Vec<_> = texts.par_iter().map(|(_, json)| Record::parse(json)).collect();
        for record in records.iter().flatten() {
            if !versions.contains_key(&record.version) {
                versions.insert(record.version.clone(), store.version(study, &record.version).await?);
            }
            imported.unknown_version += usize::from(versions[&record.version].is_none());
        }
        let checked = |record: Record| {
            versions[&record.version]
                .as_ref()
                .map_or(Ok(()), |version| record.check(version))
                .map(|()| Row::new(record))
        };
        let mut rows = Vec::new();
        for (row, (place, _)) in
            records.into_par_iter().map(|record| record.and_then(checked)).collect::<Vec<_>>().into_iter().zip(&texts)
        {
            match row {
                Ok(row) => rows.push(row),
                Err(cause) => imported.refused.push(format!("{}, {place}: {cause}", path.display())),
            }
        }
        rows.iter_mut().for_each(Row::arrive);
        imported.records += rows.len();
        imported.added += store.insert(rows, false).await?;
        imported.cells += attributes.len();
        imported.changed += store.join(&attributes).await?;
    }
    reader.await.map_err(std::io::Error::from)??;
    Ok(imported)
}
